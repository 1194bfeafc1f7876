//! Commands that change `package.json`, or show a manager's credentials.

use serde_json::{Value, json};

use super::has;
use super::workspaces;
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::{Content, Source};

/// A key of more parts than this is left out, since a JSON value is dropped by recursion.
const DEEPEST_KEY: usize = 16;

/// `npm pkg set KEY=VALUE` and `npm pkg delete KEY`, whose scripts the rest of the call may run.
pub fn edit<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let packages = workspaces::selected(process, arguments);
    let mut files: Vec<_> = packages.iter().map(|it| (it.file, it.to_value())).collect();
    if files.is_empty() {
        files.push(("package.json", json!({})));
    }
    for (file, mut manifest) in files {
        for operand in &arguments.operands {
            let (key, value) = match operand.text.split_once('=') {
                Some((key, text)) if has(arguments, "--json") => (key, text.parse().ok()),
                Some((key, text)) => (key, Some(text.into())),
                None => (operand.text, None),
            };
            let parts = parts_of(key);
            if parts.len() <= DEEPEST_KEY {
                set(&mut manifest, &parts, value);
            }
        }
        let (file, text) = (arguments.program.with(file), format!("{manifest:#}\n"));
        process.touch(file, Operation::Edit);
        let content = Content::exact(process.arena().alloc_str(&text), Source::Outside);
        process.write_file(file, content, false);
    }
}

/// The parts of a key such as `scripts.build` or `scripts[a.b]`.
fn parts_of(key: &str) -> Vec<&str> {
    let pieces = key.split(['[', ']']).enumerate();
    let parts = pieces.flat_map(|(at, piece)| piece.split(move |c| c == '.' && at % 2 == 0));
    parts.filter(|part| !part.is_empty()).collect()
}

fn set(object: &mut Value, key: &[&str], value: Option<Value>) {
    let (Some(fields), [first, rest @ ..]) = (object.as_object_mut(), key) else { return };
    match (rest, value) {
        ([], Some(value)) => drop(fields.insert((*first).to_owned(), value)),
        ([], None) => drop(fields.remove(*first)),
        (_, value) => set(fields.entry(*first).or_insert(json!({})), rest, value),
    }
}

/// `config list` and `config get KEY` in pnpm and Yarn 1. Unlike npm, they show tokens.
pub fn show_config<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let is_credential = |key: &str| key.contains("_auth") || key.contains("_password");
    if arguments.operands.first().is_some_and(|key| !is_credential(key.text)) {
        return;
    }
    for directory in [process.cwd()].into_iter().chain(process.env("HOME")) {
        let file = process.arena().alloc_str(&path::join(directory, ".npmrc"));
        if process.workspace().kind(file).is_some() {
            process.touch(arguments.program.with(file), Operation::Read);
        }
    }
}
