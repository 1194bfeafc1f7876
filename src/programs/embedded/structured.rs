//! `jq`, and `yq`, a name shared by a Go program and a Python wrapper of `jq`.

use super::variables::secrets_taken;
use serde_json::Value;

use crate::follow::source;
use crate::follow::words::{derived, last_name, literals};
use crate::follow::{Arguments, Process, secret};
use crate::model::access::Operation;
use crate::model::bytes;
use crate::model::value::{Arg, Content, Source};
use crate::programs::common::Output;
use crate::programs::text;
use crate::workspace::Kind;

pub fn jq<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let filter = arguments.operands.first().filter(|_| !arguments.has("-f"));
    if let Some(secrets) = filter.and_then(|filter| secrets_taken(process, filter.text)) {
        process.print(Content::any_of([secrets], Source::Outside));
    }
    if let Some(&filter) = filter {
        read_imported_data(process, arguments, filter);
    }
    process.print_later(picked_strings, arguments);
}

/// `import "a" as $a` reads `a.json` from the search path, which the import itself can add to.
fn read_imported_data<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    filter: Arg<'a>,
) {
    let strings_after = |word: &'static str| {
        let follows_word = move |code: &str| code.trim_end_matches([' ', ':']).ends_with(word);
        literals(filter.text, '"').filter(move |(code, _)| follows_word(code)).map(|(_, text)| text)
    };
    for name in strings_after("import") {
        let given = arguments.values("-L").map(|directory| directory.text);
        for directory in given.chain(strings_after("search")).chain(["."]) {
            if process.is_finished() {
                return;
            }
            let file = derived(process, filter, &[directory, "/", name, ".json"]);
            process.touch(file, Operation::Read);
        }
    }
}

/// The strings that a filter made only of paths, such as `.files[] | .name`, picks out.
fn picked_strings<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let (filter, files) = arguments.operands.split_first()?;
    if !arguments.options.iter().all(|given| matches!(given.name, "-r" | "-c" | "-e")) {
        return None;
    }
    let input = text::input(process, files);
    let mut values = vec![serde_json::from_str::<Value>(&bytes::restore(input.known()?)).ok()?];
    for step in filter.text.split(['.', '[', '|', ' ', '?']).filter(|step| !step.is_empty()) {
        let is_member = filter.text.contains(&[".", step].concat())
            && step.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let pointer = match step.strip_suffix(']') {
            Some("") => None,
            Some(index) => Some(format!("/{}", index.parse::<usize>().ok()?)),
            None => Some(is_member.then(|| format!("/{step}"))?),
        };
        let below = |value: Value| match (&pointer, value) {
            (Some(pointer), value) => value.pointer(pointer).cloned().into_iter().collect(),
            (None, Value::Array(items)) => items,
            (None, Value::Object(members)) => members.into_values().collect(),
            (None, _) => Vec::new(),
        };
        values = values.into_iter().flat_map(below).collect();
    }
    let line = |value: &Value| {
        let text = value.as_str()?;
        Some(if arguments.has("-r") { format!("{text}\n") } else { format!("{value}\n") })
    };
    let lines: Option<String> = values.iter().map(line).collect();
    let lines = lines.filter(|lines| !lines.is_empty())?;
    Some(Content::exact(process.arena().alloc_str(&bytes::escape(lines)), input.source))
}

pub fn yq<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let (expression, files) = match (arguments.value("--expression"), &arguments.operands[..]) {
        (None, [first, rest @ ..])
            if !arguments.has("--from-file")
                && !is_taken_as_file(process, first.text, rest.len()) =>
        {
            (Some(*first), rest)
        }
        given => given,
    };
    let operation = if arguments.has("-i") { Operation::Edit } else { Operation::Read };
    for &file in files.iter().filter(|file| file.text != "-") {
        process.touch(file, operation);
    }
    let Some(expression) = expression else { return };
    match secrets_taken(process, expression.text) {
        Some(secrets) if arguments.has("-i") => secret::saved(process, secrets),
        Some(secrets) => process.print(Content::any_of([secrets], Source::Outside)),
        None => {}
    }
    for (before, literal) in literals(expression.text, '"') {
        if last_name(before).starts_with("load") || last_name(before) == "strload" {
            process.touch(expression.with(literal), Operation::Read);
        }
    }
}

/// The Go program reads a first operand that names a file, even if it looks like `.env`.
fn is_taken_as_file<'a>(process: &mut dyn Process<'a>, first: &'a str, others: usize) -> bool {
    let workspace = process.workspace();
    if workspace.kind(process.absolute(first)) != Some(Kind::File) {
        return false;
    }
    let has_other_input = others > 0 || process.has_stdin();
    let installed = which::which_in("yq", process.env("PATH"), process.cwd()).ok();
    let source = installed.and_then(|program| source::read_text(process, program.to_str()?).ok());
    let is_python =
        |source: &str| source.lines().next().is_some_and(|line| line.contains("python"));
    !(has_other_input && source.is_some_and(|source| is_python(&source)))
}
