//! File names as diff headers spell them.

use smallvec::{SmallVec, smallvec};

use crate::model::escapes::decode_escapes;

/// The names that one header may mean, since programs disagree about where a name ends.
pub type Readings = SmallVec<[String; 1]>;

/// No path has more spaces than this in earnest, and trying each would take quadratic time.
const MAX_SPLITS: usize = 64;

/// The name after `---`, `+++`, `***` or `Index:`, which a timestamp may follow.
pub fn of_header(text: &str) -> Readings {
    let text = text.trim_start();
    if let Some((name, _)) = unquote(text) {
        return smallvec![name];
    }
    if let Some((name, _)) = text.split_once('\t') {
        return smallvec![name.trim_end().to_owned()];
    }
    // With no tab, `patch` stops at the first space and git at a date.
    let is_date = |rest: &[u8]| matches!(rest, [b' ', b'1' | b'2', _, _, _, b'-', _, _, b'-', ..]);
    let date = (0..text.len()).find(|&at| is_date(&text.as_bytes()[at..]));
    let whole = text[..date.unwrap_or(text.len())].trim_end();
    let mut readings: Readings =
        [whole].into_iter().chain(whole.split_whitespace().next()).map(str::to_owned).collect();
    readings.dedup();
    readings.retain(|name| !name.is_empty());
    readings
}

/// A name that takes the rest of its line.
pub fn of_whole(text: &str) -> Readings {
    smallvec![unquote(text).map_or_else(|| text.to_owned(), |(name, _)| name)]
}

/// The two names after `diff --git`.
pub fn of_git_line(text: &str) -> (Readings, Readings) {
    if let Some((old, rest)) = unquote(text) {
        return (smallvec![old], of_whole(rest.trim_start()));
    }
    let split_at = |at: usize| Some((text.get(..at)?, text.get(at..)?.strip_prefix(' ')?));
    let spaces = text.match_indices(' ').map(|(at, _)| at).take(MAX_SPLITS);
    // Names with spaces can be told apart only because they are the same.
    let (old, new) = std::iter::once(text.len() / 2)
        .chain(spaces)
        .filter_map(split_at)
        .find(|(old, new)| strip(old, 1).unwrap_or(old) == strip(new, 1).unwrap_or(new))
        .or_else(|| text.split_once(' '))
        .unwrap_or((text, text));
    (of_whole(old), of_whole(new))
}

/// `name` without its first `count` directories, as `-p` leaves it.
pub fn strip(name: &str, count: usize) -> Option<&str> {
    (0..count).try_fold(name, |name, _| Some(name.split_once('/')?.1.trim_start_matches('/')))
}

/// A name in C's quotes, and what follows it.
fn unquote(text: &str) -> Option<(String, &str)> {
    let quoted = text.strip_prefix('"')?;
    let mut is_escaped = false;
    let (written, rest) = quoted.split_once(|c| {
        let ends = c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        ends
    })?;
    // Both programs hold the name as a C string.
    Some((decode_escapes(written).split('\0').next()?.to_owned(), rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_ends_at_a_quote_a_tab_a_date_or_a_space() {
        assert_eq!(of_header(r#""caf\303\251\t\"x" 2020"#)[..], ["café\t\"x"]);
        assert_eq!(of_header("a b\tMon Jan 1")[..], ["a b"]);
        assert_eq!(of_header("a b 2020-01-01 10:00")[..], ["a b", "a"]);
        assert_eq!(of_header(r#""a\é"#)[..], [r#""a\é"#]);
    }

    #[test]
    fn stripping_counts_runs_of_slashes() {
        assert_eq!(
            [0, 1, 2, 3].map(|count| strip("/a//b", count)),
            [Some("/a//b"), Some("a//b"), Some("b"), None]
        );
    }
}
