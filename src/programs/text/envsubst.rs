//! `envsubst`.

use crate::follow::{Arguments, Process};
use crate::model::secret_gap::holds_secret;

/// The name in `NAME…` or `{NAME}…`, which follows a `$`, and the text after it.
fn reference(text: &str) -> (&str, &str) {
    let end = |text: &str| text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    match text.strip_prefix('{').and_then(|inside| inside.split_once('}')) {
        Some(braced) => braced,
        None => text.split_at(end(text).unwrap_or(text.len())),
    }
}

/// Fills in the secrets that its input names. Without one, the output is left unknown.
pub fn envsubst<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let is_wanted = |name: &str| {
        let names = |format: &'a str| format.split('$').skip(1).map(|text| reference(text).0);
        arguments.raw.first().is_none_or(|format| names(format.text).any(|own| own == name))
    };
    let content = process.stdin().map(|piece| {
        let mut parts = piece.split('$');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (name, rest) = reference(part);
            let value = (!name.is_empty() && is_wanted(name)).then(|| process.env(name)).flatten();
            filled.extend(value.map_or(["$", part], |value| [value, rest]));
        }
        process.arena().alloc_str(&filled)
    });
    if content.pieces.iter().any(|piece| holds_secret(piece)) {
        process.print(content);
    }
}
