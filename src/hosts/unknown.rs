//! MCP tools, and any other tool that a host's own file does not list.
//!
//! All that can be known is in the names: a string that is as a whole a path is checked, and the
//! tool's name says for what.

use std::borrow::Cow;

use super::Refusal;
use super::dialect::Shell;
use super::json::Json;
use super::lowering::{Lowered, Lowering, PATH_BYTES, WITH_HIDDEN, file_url_path, ripgrep};
use crate::model::access::Operation;
use crate::model::path;
use crate::workspace::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Effect {
    Access(Operation),
    Remove,
    /// The arguments of `mv` or `cp`.
    Transfer(&'static [&'static str]),
    /// Of names or of contents.
    Search,
    /// Of contents.
    Grep,
    Run,
}

/// The first word of a tool's name that is listed here decides.
const VERBS: &[(&[&str], Effect)] = &[
    (&["read", "get", "view", "open", "show", "fetch", "upload"], Effect::Access(Operation::Read)),
    (
        &["write", "create", "save", "append", "touch", "mkdir", "overwrite", "download"],
        Effect::Access(Operation::Write),
    ),
    (&["edit", "replace", "patch", "update", "modify", "insert"], Effect::Access(Operation::Edit)),
    (&["list", "ls", "tree", "glob", "find"], Effect::Access(Operation::List)),
    (&["delete", "remove", "rm", "unlink", "trash"], Effect::Remove),
    (&["move", "rename", "mv"], Effect::Transfer(&["mv"])),
    (&["copy", "cp"], Effect::Transfer(&["cp", "-r"])),
    (&["search"], Effect::Search),
    (&["grep", "ripgrep", "rg"], Effect::Grep),
    (&["run", "exec", "execute", "shell", "bash", "terminal", "process"], Effect::Run),
];

const PATH_WORDS: &[&str] = &[
    "path",
    "paths",
    "file",
    "files",
    "filename",
    "filepath",
    "dir",
    "directory",
    "folder",
    "uri",
];
const SOURCE_WORDS: &[&str] =
    &["source", "src", "from", "old", "input", "attachment", "attachments"];
const DESTINATION_WORDS: &[&str] = &["destination", "dest", "dst", "to", "new", "output", "out"];
const TEXT_WORDS: &[&str] = &[
    "body",
    "comment",
    "content",
    "contents",
    "description",
    "message",
    "pattern",
    "prompt",
    "query",
    "question",
    "regex",
    "str",
    "string",
    "summary",
    "text",
    "title",
];

pub fn lower(tool: &str, input: Json<'_>, to: &mut Lowering<'_>) -> Lowered {
    let effect = effect_of(tool);
    let mut transferred = [Vec::new(), Vec::new()];
    let mut argument = |key: &str, text: &str| {
        let words = words(key);
        let last = words.last().map_or("", String::as_str);
        let says = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
        if effect == Effect::Run && matches!(last, "command" | "commands" | "cmd") {
            return to.shell(text, Shell::Terminal);
        }
        if TEXT_WORDS.contains(&last) {
            return Ok(());
        }
        let (is_source, is_destination) = (says(SOURCE_WORDS), says(DESTINATION_WORDS));
        let is_transfer = matches!(effect, Effect::Transfer(_));
        let expected = PATH_WORDS.contains(&last) || is_transfer && (is_source || is_destination);
        let Some(path) = as_path(text, expected, to)? else { return Ok(()) };
        let operation = match effect {
            Effect::Transfer(_) => {
                let native = path::from_native(&path).into_owned();
                transferred[usize::from(is_destination)].push(native);
                if is_destination { Operation::Write } else { Operation::Read }
            }
            _ if is_destination => Operation::Write,
            Effect::Access(Operation::Write) if is_source => Operation::Read,
            Effect::Access(operation) => operation,
            Effect::Remove => Operation::Remove,
            Effect::Search => Operation::Search,
            Effect::Grep => return to.search(&ripgrep(WITH_HIDDEN, &[""; 0]), ".", &[path]),
            Effect::Run => Operation::Read,
        };
        to.file_or_home(&path, operation)?;
        match operation {
            Operation::Remove => to.remove(&path),
            Operation::Search => to.file_or_home(&path, Operation::Read),
            _ => Ok(()),
        }
    };
    input.each_string(|key, text| match Json::embedded(text) {
        // Several hosts send an argument that is not a string as its JSON.
        Some(inner)
            if !words(key).last().is_some_and(|last| TEXT_WORDS.contains(&last.as_str())) =>
        {
            inner.each_string(|inner_key, text| {
                argument(if inner_key.is_empty() { key } else { inner_key }, text)
            })
        }
        _ => argument(key, text),
    })?;
    match (effect, &transferred) {
        (Effect::Transfer(program), [sources, destinations]) if !sources.is_empty() => {
            let operands = sources.iter().chain(destinations.first()).map(String::as_str);
            to.spawn(&program.iter().copied().chain(["--"]).chain(operands).collect::<Vec<_>>())
        }
        _ => Ok(()),
    }
}

fn effect_of(tool: &str) -> Effect {
    let own_name = tool.rsplit("__").next().unwrap_or(tool);
    let verb = |word: &String| VERBS.iter().find(|(verbs, _)| verbs.contains(&word.as_str()));
    words(own_name)
        .iter()
        .find_map(verb)
        .map_or(Effect::Access(Operation::Read), |&(_, effect)| effect)
}

/// The first words of a name in snake, kebab or camel case, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars().take(128) {
        if c.is_uppercase() && after_lower {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The path that `text` is as a whole. Where none is `expected`, it has to look like one or be a file.
fn as_path<'t>(
    text: &'t str,
    expected: bool,
    to: &Lowering<'_>,
) -> Result<Option<Cow<'t, str>>, Refusal> {
    if text.is_empty() || text.len() > PATH_BYTES && !expected {
        return Ok(None);
    }
    if let Some(path) = file_url_path(text) {
        return Ok(Some(path.into()));
    }
    let is_path = !text.contains("://")
        && (expected
            || text.contains('/') && !text.contains(char::is_whitespace)
            || to.kind(text)? == Some(Kind::File));
    Ok(is_path.then_some(text.into()))
}
