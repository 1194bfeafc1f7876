//! `package.json` and `deno.json`, as the call would find them.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::follow::Process;
use crate::model::path;
use crate::model::value::{Arg, is_known};

pub const PACKAGE: &[&str] = &["package.json"];
pub const DENO: &[&str] = &["deno.json", "deno.jsonc", "package.json"];

/// An object whose values are not parsed until they are asked for. Most never are.
type Object<'a> = BTreeMap<String, &'a RawValue>;

#[derive(Clone)]
pub struct Manifest<'a> {
    /// Absolute.
    pub file: &'a str,
    /// Each text that it may have, after what the call has written.
    versions: Vec<Object<'a>>,
}

/// A package script, or one of Deno's tasks.
pub struct Script {
    pub command: String,
    /// The tasks that run first.
    pub dependencies: Vec<String>,
}

impl<'a> Manifest<'a> {
    /// The first of `names` in `directory`. One that does not parse has no fields.
    pub fn at(process: &mut dyn Process<'a>, directory: &str, names: &[&str]) -> Option<Self> {
        names.iter().find_map(|name| {
            let file = &*process.arena().alloc_str(&path::join(directory, name));
            let content = process.contents(Arg::default().with(file))?;
            let versions = content.pieces.iter().filter_map(|text| parse(process, text)).collect();
            Some(Self { file, versions })
        })
    }

    /// The one in the working directory, or else the closest above it.
    pub fn nearest(process: &mut dyn Process<'a>, names: &[&str]) -> Option<Self> {
        let cwd = Some(process.cwd()).filter(|cwd| is_known(cwd))?;
        path::ancestors(cwd).find_map(|directory| Self::at(process, directory, names))
    }

    pub fn directory(&self) -> &'a str {
        path::parent(self.file)
    }

    pub fn is_denos(&self) -> bool {
        path::file_name(self.file) != "package.json"
    }

    /// A field of the latest version, if it has this type.
    pub fn field<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.versions.last()?.get(key)?.get()).ok()
    }

    /// The latest version, whole.
    pub fn to_value(&self) -> Value {
        let keys = self.versions.last().into_iter().flat_map(Object::keys);
        Value::Object(keys.filter_map(|key| Some((key.clone(), self.field(key)?))).collect())
    }

    pub fn scripts(&self) -> Scripts<'a> {
        let key = if self.is_denos() { "tasks" } else { "scripts" };
        let tables = self.versions.iter().filter_map(|version| version.get(key));
        Scripts(tables.filter_map(|table| serde_json::from_str(table.get()).ok()).collect())
    }
}

/// The scripts of each version of a manifest.
pub struct Scripts<'a>(Vec<Object<'a>>);

impl Scripts<'_> {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|table| table.contains_key(name))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|table| table.keys().map(String::as_str))
    }

    /// Each script that `name` may be.
    pub fn named(&self, name: &str) -> impl Iterator<Item = Script> {
        let texts = self.0.iter().filter_map(move |table| table.get(name));
        texts.filter_map(|text| serde_json::from_str(text.get()).ok()).map(|script: Value| Script {
            command: script.get("command").unwrap_or(&script).as_str().unwrap_or("").to_owned(),
            dependencies: strings(&script["dependencies"]),
        })
    }
}

/// The strings in an array.
pub fn strings(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}

/// Bun and Deno also accept comments and final commas.
fn parse<'a>(process: &dyn Process<'a>, text: &'a str) -> Option<Object<'a>> {
    let text = text.trim_start_matches('\u{FEFF}');
    serde_json::from_str(text).ok().or_else(|| {
        let loose: Value = jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()?;
        serde_json::from_str(process.arena().alloc_str(&loose.to_string())).ok()
    })
}
