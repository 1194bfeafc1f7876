//! MCP tools, and any other tool that a host's own file does not list.
//!
//! All that can be known is in the names: a string that is as a whole a path is checked, and the
//! tool's name says for what, or that it runs code or searches files.

mod code;
mod name;
mod search;

use std::borrow::Cow;

pub use self::code::command_line;
use self::code::{DIRECTORY_KEYS, Runner};
use self::name::{Effect, Name, Words};
use super::Refusal;
use super::json::Json;
use super::lowering::{Lowered, Lowering, PATH_BYTES, WITH_HIDDEN, file_url_path, ripgrep};
use crate::model::access::Operation;
use crate::model::path;
use crate::workspace::Kind;

const PATH_WORDS: &str = "path paths file files filename filepath dir directory folder uri";
const SOURCE_WORDS: &str = "source src from old input attachment attachments";
const DESTINATION_WORDS: &str = "destination dest dst to new output out";
const TEXT_WORDS: &str = "body comment content contents description message pattern prompt query \
                          question regex str string summary text title";

pub fn lower(tool: &str, input: Json<'_>, to: &mut Lowering<'_>) -> Lowered {
    let text = input.text();
    let input = text.as_deref().and_then(Json::embedded).unwrap_or(input);
    let name = Name::of(tool);
    if search::lower(&name, input, to)? {
        return Ok(());
    }
    let fields = input.object()?;
    let runner = Runner::of(&name, &fields);
    if let Some(runner) = &runner {
        runner.start(&fields, to)?;
    }
    let effect = name.effect.unwrap_or(Effect::Access(Operation::Read));
    let mut transferred = [Vec::new(), Vec::new()];
    let mut argument = |key: &str, text: &str| {
        let words = Words::of(key);
        if let Some(lowered) = runner.as_ref().and_then(|runner| runner.run(&words, text, to)) {
            return lowered;
        }
        if words.ends_in(TEXT_WORDS) || runner.is_some() && DIRECTORY_KEYS.contains(&key) {
            return Ok(());
        }
        let (is_source, is_destination) = (words.has(SOURCE_WORDS), words.has(DESTINATION_WORDS));
        let is_transfer = matches!(effect, Effect::Transfer(_));
        let expected = words.ends_in(PATH_WORDS) || is_transfer && (is_source || is_destination);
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
        Some(inner) if !Words::of(key).ends_in(TEXT_WORDS) => {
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
