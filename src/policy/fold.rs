//! Comparing names whatever their letter case or Unicode form.
//!
//! ASCII is compared in place. Anything else goes through [`fold`] first, on both sides.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// One spelling for all that a case-insensitive file system takes for the same name, up to the
/// case of ASCII letters.
pub fn fold(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    // By way of upper case, so that both Greek sigmas and the long s fold too.
    let upper = text.nfd().flat_map(char::to_lowercase).flat_map(char::to_uppercase);
    Cow::Owned(upper.flat_map(char::to_lowercase).nfc().collect())
}

pub fn starts_with(text: &str, prefix: &str) -> bool {
    let start = text.as_bytes().get(..prefix.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

pub fn ends_with(text: &str, suffix: &str) -> bool {
    let start = text.len().checked_sub(suffix.len());
    start.is_some_and(|start| text.as_bytes()[start..].eq_ignore_ascii_case(suffix.as_bytes()))
}

pub fn contains(text: &str, part: &str) -> bool {
    part.is_empty()
        || text.as_bytes().windows(part.len()).any(|at| at.eq_ignore_ascii_case(part.as_bytes()))
}

/// What follows `directory` in `path`; empty if they are the same. Both must be normal.
pub fn relative_to<'p>(path: &'p str, directory: &str) -> Option<&'p str> {
    let directory = if directory == "/" { "" } else { directory };
    let rest = path.get(directory.len()..)?;
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
    starts_with(path, directory).then_some(rest)
}
