//! A script written again so that it tells whether a secret is set, where it would print it.

use bumpalo::Bump;
use regex::{Captures, Regex};

use super::{FILTERS, pipeline_at, quote, splice, texts_of};
use crate::follow::text::is_among;
use crate::languages::shell::syntax::{self, Grammar};
use crate::model::call::Dialect;
use crate::model::span::Span;

/// Besides [`FILTERS`], what a value is piped through only to be looked at.
const VIEWERS: &str = "base64 fold hexdump od rev xxd";
/// Commands that print every variable, if they have only options.
const LISTERS: &str = "declare env export printenv set typeset";
const ONLY_NAMES: &str = " | cut -d= -f1";

/// `script` with another pipeline in place of the one at `at`, which prints the secret `key`.
pub fn unshown(script: &str, at: Span, key: &str) -> Option<String> {
    // If the key is not named there, its value has been given some other name.
    (replaced(script, at, Some(key)).or_else(|| replaced(script, at, None)))
        .or_else(|| in_quoted_script(script, at, key))
}

fn replaced(script: &str, at: Span, key: Option<&str>) -> Option<String> {
    let arena = Bump::new();
    let pipeline = pipeline_at(syntax::parse(&arena, script, Grammar::Bash).statements, at)?;
    let (first, filters) = pipeline.split_first()?;
    let only_shows = filters.iter().all(|filter| {
        let program = texts_of(script, filter).first().copied().unwrap_or("");
        is_among(program, FILTERS) || is_among(program, VIEWERS)
    });
    let whole = first.span.range().start..pipeline.last()?.span.range().end;
    let (text, command) = (script.get(whole.clone())?, script.get(first.span.range())?);
    let words = texts_of(script, first);
    let last_operand = words.iter().rfind(|word| !word.starts_with('-'))?;
    let is_setting = words[0] == "set" && words.len() > 1;
    let told = if is_among(words[0], "echo printf") {
        Some(whether_set(command, key)?).filter(|told| told != command)?
    } else if is_among(last_operand, LISTERS) && !is_setting && !text.ends_with(ONLY_NAMES) {
        [text, ONLY_NAMES].concat()
    } else if words.contains(&"printenv") {
        [command, " | wc -c"].concat()
    } else {
        return None;
    };
    (only_shows && told != text).then(|| splice(script, whole, &told))
}

/// `command` with `${NAME:+set}` for each expansion of `key`, or else of any variable.
fn whether_set(command: &str, key: Option<&str>) -> Option<String> {
    let expansion = Regex::new(r"\$([A-Za-z_0-9]+)|\$\{(!?[A-Za-z_0-9]+)[^{}]*\}").ok()?;
    let tell = |found: &Captures<'_>| match found.extract() {
        (_, [name]) if key.is_none_or(|key| key == name) => format!("${{{name}:+set}}"),
        (written, _) => written.to_owned(),
    };
    Some(expansion.replace_all(command, tell).into_owned())
}

/// As in `shellfence run -c '…'`, where `at` does not say which command it is.
fn in_quoted_script(script: &str, at: Span, key: &str) -> Option<String> {
    let arena = Bump::new();
    let pipeline = pipeline_at(syntax::parse(&arena, script, Grammar::Bash).statements, at)?;
    let mut words = pipeline.iter().flat_map(|command| texts_of(script, command));
    let word = words.find(|&word| word == "-c").and(words.next())?;
    let inner = shell_words::split(word).ok().filter(|_| word.starts_with('\''))?.pop()?;
    let starts = ["echo", "printf", "env"].iter().flat_map(|name| inner.match_indices(name));
    let changed = (starts.map(|(start, _)| Span::new(start, start + 1)))
        .find_map(|at| replaced(&inner, at, Some(key)))?;
    let start = pipeline[0].span.range().start;
    let start = start + script[start..].find(word)?;
    Some(splice(script, start..start + word.len(), &quote(&changed, Dialect::Bash)))
}
