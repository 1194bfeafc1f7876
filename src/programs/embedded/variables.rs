//! The environment variables that a `jq` or `yq` filter puts in its output.

use crate::follow::{Process, secret};
use crate::model::secret_gap::{changed, holds_secret};
use crate::model::value::{UNKNOWN, join};

/// What may follow a value so that none of it is left.
const TESTS: [&str; 10] =
    ["keys", "length", "has", "type", "test", "startswith", "endswith", "==", "!=", "then"];

/// Unknown text with the secrets that `filter` takes from `env`, `$ENV` or `strenv`, if any.
pub fn secrets_taken<'a>(process: &mut dyn Process<'a>, filter: &str) -> Option<&'a str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut taken = String::new();
    for (at, word) in ["env", "strenv", "$ENV"].iter().flat_map(|word| filter.match_indices(word)) {
        let (before, after) = (&filter[..at], &filter[at + word.len()..]);
        let is_other = before.ends_with(|c| is_word(c) || ".$".contains(c))
            || after.starts_with(|c| is_word(c) || c == ':');
        if is_other || is_in_string(before) {
            continue;
        }
        let name = after.trim_start_matches(['.', '[', '(', '"', ' ', '|']);
        let names_one = after[..after.len() - name.len()].contains(['.', '[', '(']);
        let length = if names_one { name.find(|c| !is_word(c)).unwrap_or(name.len()) } else { 0 };
        let (name, rest) = name.split_at(length);
        let next = rest.trim_start_matches(['"', ']', ')', ' ', '|']);
        if TESTS.iter().any(|test| next.starts_with(test)) {
            continue;
        }
        let value = match name {
            "" => secret::environment(process),
            _ => process.env(name).unwrap_or(""),
        };
        let is_whole = next.is_empty() || next.starts_with([',', '}', '+', '/']);
        if holds_secret(value) {
            taken.push_str(&if is_whole { value.into() } else { changed(value) });
        }
    }
    (!taken.is_empty()).then(|| join(process.arena(), &[UNKNOWN, &taken, "\n"]))
}

/// Whether `before` ends inside a string, and not in one of its interpolations.
fn is_in_string(before: &str) -> bool {
    let is_quoted = (before.matches('"').count() - before.matches("\\\"").count()) % 2 == 1;
    is_quoted && before.rfind("\\(") <= before.rfind(')')
}
