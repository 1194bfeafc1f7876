//! POSIX regular expressions, translated for the `regex` crate.

use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Basic,
    Extended,
}

/// `None` if the pattern is invalid, has a gap or needs something that `regex` lacks.
pub fn compile(_pattern: &str, _syntax: Syntax, _ignore_case: bool) -> Option<Regex> {
    todo!()
}
