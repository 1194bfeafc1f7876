//! Finding what a text tells a host to read or run.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::follow::report::LONGEST_PATH;
use crate::model::bytes;
use crate::model::call::Syntax;

/// What may follow a path in a sentence.
const PUNCTUATION: &[char] =
    &['.', ',', ';', ':', '!', '?', ')', ']', '>', '*', '_', '~', '"', '\''];

/// Something that a host would load, as the text spells it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    File(String),
    /// A file, or all the files in a directory.
    Tree(String),
    Glob(String),
    Command(String),
}

/// The references in `text`. A JSON or TOML file is read by its strings, as its host reads it.
pub fn find(syntax: Syntax, file: &str, text: &str) -> Vec<Reference> {
    let text = text.trim_start_matches('\u{FEFF}');
    let strings = |keys| settings(file, text, keys);
    let in_prompts = |find: fn(&str) -> Vec<Reference>| match is_json(file) {
        true => strings(&["template"]).iter().flat_map(|text| find(text)).collect(),
        false => find(text),
    };
    match syntax {
        Syntax::Import | Syntax::BacktickImport if !text.contains('@') => Vec::new(),
        Syntax::Import => mentions(text, &markdown_code(text)),
        Syntax::BacktickImport => mentions(text, &between_backticks(text)),
        Syntax::Mention => in_prompts(|text| mentions(text, &[])),
        Syntax::Command => in_prompts(commands),
        Syntax::Injection => {
            strings(&["prompt"]).iter().flat_map(|text| injections(text)).collect()
        }
        Syntax::Substitution => (text.lines())
            .filter(|line| !line.trim_start().starts_with("//"))
            .flat_map(|line| enclosed(line, "{file:", "}"))
            .map(|path| Reference::File(path.to_owned()))
            .collect(),
        Syntax::Setting(keys) => strings(keys)
            .into_iter()
            .filter(|glob| glob.len() < LONGEST_PATH)
            .map(Reference::Glob)
            .collect(),
    }
}

/// The references that `script` spells out, for a file that it writes in a way not followed.
pub fn spelled_in(syntax: Syntax, script: &str) -> Vec<Reference> {
    let text = script.replace("\\n", "\n");
    match syntax {
        Syntax::Import | Syntax::BacktickImport | Syntax::Mention => {
            // The script's own quotes end a path.
            mentions(&text.replace(['"', '\''], " "), &between_backticks(&text))
        }
        Syntax::Command => commands(&text),
        Syntax::Injection => injections(&text),
        Syntax::Substitution => find(syntax, "", &text),
        // As in `{"key": ["a", "b"]}`, `.key += ["a"]` and `s["key"].append("a")`.
        Syntax::Setting(keys) => (keys.iter())
            .flat_map(|key| text.split(key).skip(1))
            .filter_map(|rest| {
                rest.trim_start_matches(['"', '\'', '\\', ']']).split([']', ')', '}', ';']).next()
            })
            .flat_map(|value| value.split(['"', '\'', '\\']).skip(1))
            .filter(|word| (1..LONGEST_PATH).contains(&word.len()))
            .map(|word| Reference::Glob(word.to_owned()))
            .collect(),
    }
}

fn is_json(file: &str) -> bool {
    matches!(file.rsplit('.').next(), Some("json" | "jsonc"))
}

/// Each `@path` outside `code`, which is sorted. Hosts disagree on where a path ends, so each
/// reading is given.
fn mentions(text: &str, code: &[Range<usize>]) -> Vec<Reference> {
    let (mut found, mut done) = (Vec::new(), 0);
    for (at, _) in text.match_indices('@') {
        let is_code = (code.get(code.partition_point(|range| range.end <= at)))
            .is_some_and(|range| range.contains(&at));
        if is_code || text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '`') {
            continue;
        }
        let rest = &text[at + 1..];
        // Inside another mention, it ends at the next, so that no text is read many times.
        let rest = if at < done { rest.split('@').next().unwrap_or(rest) } else { rest };
        let rest = &rest[..rest.floor_char_boundary(LONGEST_PATH)];
        let ends_word = |&(end, c): &(usize, char)| {
            c.is_whitespace() && !(c == ' ' && rest[..end].ends_with('\\'))
        };
        let word = &rest[..rest.char_indices().find(ends_word).map_or(rest.len(), |(end, _)| end)];
        done = done.max(at + 1 + word.len());
        let quoted = rest.strip_prefix('"').and_then(|rest| Some(rest.split_once('"')?.0));
        let before = |ends: &[char]| word.split(ends).next().unwrap_or(word);
        let shortest = before(&['#', ',', '`', ')', ']', '*', '<', '\\']);
        let first =
            shortest.find("..").filter(|&dots| dots > 0 && !shortest[..dots].ends_with('/'));
        let mut readings = vec![
            word,
            before(&['#']),
            word.trim_end_matches(PUNCTUATION),
            shortest[..first.unwrap_or(shortest.len())].trim_end_matches(PUNCTUATION),
        ];
        readings.extend(quoted);
        readings.dedup();
        readings.retain(|path| !path.is_empty());
        found.extend(readings.iter().map(|path| Reference::File(path.replace("\\ ", " "))));
        if found.len() > crate::model::limits::WORDS {
            break;
        }
    }
    found
}

fn markdown_code(text: &str) -> Vec<Range<usize>> {
    let is_code = |event: &Event<'_>| {
        matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))))
    };
    let events = Parser::new(text).into_offset_iter();
    events.filter(|(event, _)| is_code(event)).map(|(_, range)| range).collect()
}

/// From each run of backticks to the next that is as long. A run that none closes closes itself.
fn between_backticks(text: &str) -> Vec<Range<usize>> {
    let (mut code, mut position) = (Vec::new(), 0);
    while let Some(start) = text[position..].find('`').map(|offset| position + offset) {
        let run = text[start..].bytes().take_while(|&byte| byte == b'`').count();
        let (opening, rest) = text[start..].split_at(run);
        position = start + run + rest.find(opening).map_or(0, |end| end + run);
        code.push(start..position);
    }
    code
}

fn enclosed<'t>(mut text: &'t str, open: &str, close: &str) -> Vec<&'t str> {
    let mut found = Vec::new();
    while let Some((inside, rest)) =
        text.split_once(open).and_then(|(_, rest)| rest.split_once(close))
    {
        found.push(inside);
        text = rest;
    }
    found
}

fn commands(text: &str) -> Vec<Reference> {
    // In prose such as "`assert!` or `cat`", the `!` ends a code span.
    let inline = text.match_indices("!`").filter_map(|(at, _)| {
        let (command, _) = text[at + 2..].split_once('`')?;
        let ends_a_span =
            text[..at].trim_end_matches(|c: char| c != '`' && !c.is_whitespace()).ends_with('`')
                && command.starts_with(|c: char| c.is_whitespace() || PUNCTUATION.contains(&c));
        (!ends_a_span).then_some(command)
    });
    let all = inline.chain(enclosed(text, "```!", "```"));
    all.map(|command| Reference::Command(command.to_owned())).collect()
}

/// `@{path}` and `!{command}`, in which braces nest.
fn injections(prompt: &str) -> Vec<Reference> {
    let (mut open, mut closers) = (Vec::new(), FxHashMap::default());
    for (at, brace) in prompt.match_indices(['{', '}']) {
        match brace {
            "{" => open.push(at),
            _ => closers.extend(open.pop().map(|start| (start, at))),
        }
    }
    let mut found = Vec::new();
    for (sign, kind) in [("@{", Reference::Tree as fn(_) -> _), ("!{", Reference::Command)] {
        let mut done = 0;
        for (at, _) in prompt.match_indices(sign) {
            let Some(&end) = closers.get(&(at + 1)).filter(|_| at >= done) else { continue };
            found.push(kind(prompt[at + 2..end].trim().to_owned()));
            done = end;
        }
    }
    found
}

/// The strings under `keys`. A file that does not parse has none, for its host either.
fn settings(file: &str, text: &str, keys: &[&str]) -> Vec<String> {
    let text = &bytes::restore(text);
    let parsed: Option<Value> = match is_json(file) {
        true => jsonc_parser::parse_to_serde_value(text, &Default::default()).ok(),
        false => toml::from_str(text).ok(),
    };
    let mut found = Vec::new();
    let mut pending = Vec::from_iter(parsed.map(|value| (false, value)));
    while let Some((is_wanted, value)) = pending.pop() {
        match value {
            Value::String(text) if is_wanted => found.push(bytes::escape(text).into()),
            Value::Array(items) => pending.extend(items.into_iter().map(|item| (is_wanted, item))),
            Value::Object(fields) => pending
                .extend(fields.into_iter().map(|(key, value)| (keys.contains(&&*key), value))),
            _ => {}
        }
    }
    found
}
