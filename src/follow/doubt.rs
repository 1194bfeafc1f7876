//! What is assumed of code that is not followed. The rule is the same in every language.
//!
//! What it makes of a name that may not be read is obscured, so any use of the result as a path is
//! unresolved. A name that may be read but not written is a risk only to a write. So a program or
//! function that is in no table is taken to give it back, and what is done with it then decides.

use crate::follow::Process;
use crate::follow::effort::gap_in;
use crate::follow::source::Provenance;
use crate::model::access::{Operation, Permission};
use crate::model::secret_gap::secrets_in;
use crate::model::value::{OBSCURED, UNKNOWN};

/// The permissions that a protected name lacks at least one of.
pub const READ_OR_WRITE: &[Permission] = &[Permission::Read, Permission::Write];

/// Whether the policy refuses any of `permissions` on `name`.
pub fn is_refused<'a>(
    process: &mut dyn Process<'a>,
    name: &'a str,
    permissions: &[Permission],
) -> bool {
    !name.is_empty()
        && !process.is_finished()
        && permissions.iter().any(|&permission| process.is_denied(name, permission))
}

/// Whether a word of `text` that is written like a path lacks any of `permissions`.
pub fn mentions_refused<'a>(
    process: &mut dyn Process<'a>,
    text: &'a str,
    permissions: &[Permission],
) -> bool {
    // Nothing is unresolved there, and `text` may be every file that a build script reads.
    if process.provenance() == Provenance::Project {
        return false;
    }
    text.split(|c: char| !c.is_alphanumeric() && !"._-/".contains(c))
        .filter(|word| word.contains(['.', '/']))
        // A sentence may end in a name, and Windows drops final dots.
        .any(|word| is_refused(process, word.trim_end_matches('.'), permissions))
}

/// The gap for what an operation on text, which is not followed, makes of `text`.
pub fn gap_after<'a>(process: &mut dyn Process<'a>, text: &'a str) -> &'static str {
    if let Some(secret) = secrets_in(text).next() {
        let is_obscured = text.contains(OBSCURED) || mentions_refused(process, text, READ_OR_WRITE);
        return secret.derived(is_obscured);
    }
    match gap_in(text) {
        Some(gap) if gap != UNKNOWN => gap,
        _ if mentions_refused(process, text, READ_OR_WRITE) => OBSCURED,
        _ => UNKNOWN,
    }
}

/// Whether a program or function that is in no table is taken to give `argument` back.
pub fn may_come_back<'a>(process: &mut dyn Process<'a>, argument: &'a str) -> bool {
    !argument.starts_with('-')
        && !argument.contains(char::is_whitespace)
        && !argument.contains("://")
        && is_refused(process, argument, &[Permission::Write])
        && !is_refused(process, argument, &[Permission::Read])
}

/// Each word of shell text that does not parse, and what may be done to it as a path. The user's
/// own shell may accept what ours does not. `separators` are the language's own.
pub fn unparsed_words<'t>(
    text: &'t str,
    separators: &'t str,
) -> impl Iterator<Item = (&'t str, Operation)> {
    let is_separator = move |c: char| c.is_whitespace() || separators.contains(c);
    let mut next = Operation::Mention;
    text.split_inclusive(is_separator).filter_map(move |piece| {
        let word = piece.trim_end_matches(is_separator);
        let found =
            (!word.is_empty()).then(|| (word, std::mem::replace(&mut next, Operation::Mention)));
        if piece.ends_with('>') {
            next = Operation::Write;
        }
        found
    })
}
