//! Loads the examples in `grammar/programs/`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde::Deserialize;

/// A command, and what it is expected to touch.
pub struct Example {
    /// The table file's name.
    pub table: String,
    pub program: String,
    pub command: String,
    /// Such as `read:a`, `write:src/**` and `unresolved`.
    pub expected: BTreeSet<String>,
    /// Names and contents. A directory's name ends in `/`.
    pub files: BTreeMap<String, String>,
}

impl Example {
    pub fn create_files(&self, root: &Path) {
        for (name, contents) in &self.files {
            let (directory, file) = name.rsplit_once('/').unwrap_or(("", name));
            fs::create_dir_all(root.join(directory)).unwrap();
            if !file.is_empty() {
                fs::write(root.join(name), contents).unwrap();
            }
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    files: Option<Files>,
    examples: BTreeMap<String, String>,
    commands: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Files {
    Empty(String),
    WithContents(BTreeMap<String, String>),
}

const MACOS_TABLE: &str = "macos.toml";

/// The examples that hold on every platform.
pub fn all() -> Vec<Example> {
    load().into_iter().filter(|example| example.table != MACOS_TABLE).collect()
}

#[allow(dead_code, reason = "they cannot be traced")]
pub fn for_macos() -> Vec<Example> {
    load().into_iter().filter(|example| example.table == MACOS_TABLE).collect()
}

fn load() -> Vec<Example> {
    let mut examples = Vec::new();
    let tables = Path::new(env!("CARGO_MANIFEST_DIR")).join("grammar/programs");
    for file in fs::read_dir(tables).unwrap().map(Result::unwrap) {
        let table = file.file_name().into_string().unwrap();
        let programs: BTreeMap<String, Entry> =
            toml::from_str(&fs::read_to_string(file.path()).unwrap()).unwrap();
        for (program, entry) in programs {
            collect(&table, &program, entry, BTreeMap::new(), &mut examples);
        }
    }
    examples
}

fn collect(
    table: &str,
    program: &str,
    entry: Entry,
    mut files: BTreeMap<String, String>,
    examples: &mut Vec<Example>,
) {
    match entry.files {
        Some(Files::Empty(names)) => {
            files.extend(names.split_whitespace().map(|name| (name.to_owned(), String::new())));
        }
        Some(Files::WithContents(more)) => files.extend(more),
        None => {}
    }
    examples.extend(entry.examples.into_iter().map(|(command, pairs)| Example {
        table: table.to_owned(),
        program: program.to_owned(),
        command,
        expected: shell_words::split(&pairs).unwrap().into_iter().collect(),
        files: files.clone(),
    }));
    for command in entry.commands.into_values() {
        collect(table, program, command, files.clone(), examples);
    }
}
