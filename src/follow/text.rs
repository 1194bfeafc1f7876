//! Operations on text that several languages have.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

/// A path up to and including its last slash, and the rest.
pub fn split_name(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// A path up to the last dot in its last name, and the rest. All of `.env` is an extension.
pub fn split_extension(path: &str) -> (&str, &str) {
    let dot = path.rfind(['.', '/']).filter(|&at| path[at..].starts_with('.'));
    path.split_at(dot.unwrap_or(path.len()))
}

/// The decimal digits that `text` starts with, and the rest.
pub fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// Which of `count` items an offset and a length select. A negative one counts from the end.
pub fn window(count: usize, offset: i64, length: Option<i64>) -> Range<usize> {
    let count = count as i64;
    let start = if offset < 0 { count + offset } else { offset };
    let end = match length {
        Some(length @ ..0) => count + length,
        Some(length) => start.saturating_add(length).min(count),
        None => count,
    };
    if start < 0 || start >= end { 0..0 } else { start as usize..end as usize }
}

/// Blanks are skipped, padding is optional, and another block may follow it.
pub fn from_base64(code: impl IntoIterator<Item = u8>) -> Option<Vec<u8>> {
    let digits: Vec<_> = code.into_iter().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let blocks = digits.split(|&byte| byte == b'=').map(|block| STANDARD_NO_PAD.decode(block).ok());
    Some(blocks.collect::<Option<Vec<_>>>()?.concat())
}

/// Whether `word` is in a `list` that has a space between words.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The stretches of a template such as `{0}.{name}`, each with the field that follows it.
/// A doubled brace stands for one.
pub fn brace_fields(mut rest: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    std::iter::from_fn(move || {
        let whole = rest;
        let (before, from) = whole.split_at(whole.find(['{', '}']).unwrap_or(whole.len()));
        let (stretch, field, after) = match from.as_bytes() {
            [] => (before, None, from),
            [brace, next, ..] if brace == next => (&whole[..=before.len()], None, &from[2..]),
            [b'}', ..] => (&whole[..=before.len()], None, &from[1..]),
            _ => match from[1..].split_once('}') {
                Some((field, after)) => (before, Some(field), after),
                None => (whole, None, ""),
            },
        };
        rest = after;
        (!whole.is_empty()).then_some((stretch, field))
    })
}
