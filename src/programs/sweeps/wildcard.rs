//! A program's own wildcard patterns, which may be only partly known.

use std::cell::OnceCell;

use crate::model::pattern::{Options, Pattern};
use crate::model::value::{self, Arg, Partial};

/// Ordered, so that "and" is the minimum and "or" the maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Truth {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Truth {
    fn from(known: bool) -> Self {
        if known { Self::Yes } else { Self::No }
    }
}

impl From<Option<bool>> for Truth {
    fn from(answer: Option<bool>) -> Self {
        answer.map_or(Self::Maybe, Self::from)
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Maybe => Self::Maybe,
            Self::Yes => Self::No,
        }
    }
}

/// Compiled on first use, since most commands never come to match anything.
#[derive(Clone, Debug)]
pub(super) struct Wildcard<'a> {
    text: &'a str,
    options: Options,
    compiled: OnceCell<Pattern>,
}

impl<'a> Wildcard<'a> {
    /// A pattern whose wildcards match `/` too.
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, options: Options::default(), compiled: OnceCell::new() }
    }

    pub(super) fn text(&self) -> &'a str {
        self.text
    }

    pub(super) fn ignoring_case(mut self, ignore_case: bool) -> Self {
        self.options.ignore_case = ignore_case;
        self
    }

    pub(super) fn stopping_at_slash(mut self, stop_at_slash: bool) -> Self {
        self.options.stop_at_slash = stop_at_slash;
        self
    }

    pub(super) fn matches(&self, text: &str) -> Truth {
        let compile = || Pattern::new(&Partial(self.text).to_glob(), self.options);
        match self.compiled.get_or_init(compile).matches(text) {
            true if !value::is_known(self.text) => Truth::Maybe,
            matches => matches.into(),
        }
    }

    /// As [`Self::matches_tail`], unless the pattern `is_anchored` at the start of `path`.
    pub(super) fn matches_path(&self, path: &str, is_anchored: bool) -> Truth {
        if is_anchored { self.matches(path) } else { self.matches_tail(path) }
    }

    /// Whether it matches `path`, or what follows any slash in it.
    pub(super) fn matches_tail(&self, path: &str) -> Truth {
        let tails = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
        tails.fold(self.matches(path), |found, tail| found.max(self.matches(tail)))
    }
}

pub(super) fn wildcards<'a>(words: impl IntoIterator<Item = Arg<'a>>) -> Vec<Wildcard<'a>> {
    words.into_iter().map(|word| Wildcard::new(word.text)).collect()
}

/// Whether one of `patterns` is sure to match.
pub(super) fn excludes(patterns: &[Wildcard<'_>], text: &str) -> bool {
    patterns.iter().any(|pattern| pattern.matches(text) == Truth::Yes)
}

/// Whether one of `patterns` may match, or there are none.
pub(super) fn may_select(patterns: &[Wildcard<'_>], text: &str) -> bool {
    patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(text) != Truth::No)
}
