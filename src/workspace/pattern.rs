//! `fnmatch` patterns, as shells, `find`, `grep --include` and git pathspecs use them.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub ignore_case: bool,
    /// `?( )`, `*( )`, `+( )`, `@( )` and `!( )`.
    pub extglob: bool,
    /// Wildcards stop at `/`, except that `**` crosses it as in gitignore.
    pub stop_at_slash: bool,
}

/// A compiled pattern. A backslash quotes the next character.
#[derive(Clone, Debug)]
pub struct Pattern;

impl Pattern {
    pub fn new(_pattern: &str, _options: Options) -> Self {
        todo!()
    }

    /// Whether the whole of `text` matches. Never exponential.
    pub fn matches(&self, _text: &str) -> bool {
        todo!()
    }

    /// The length in bytes of each prefix of `text` that matches, shortest first.
    pub fn matching_prefixes(&self, _text: &str) -> Vec<usize> {
        todo!()
    }
}

/// Whether `pattern` can match anything but its own text.
pub fn has_wildcard(_pattern: &str, _extglob: bool) -> bool {
    todo!()
}

/// Appends a pattern that matches only `text`.
pub fn push_escaped(_pattern: &mut String, _text: &str) {
    todo!()
}
