//! Text that is only partly known.
//!
//! An unknown stretch is one Unicode noncharacter inside an ordinary string. So joining,
//! splitting and trimming need no special cases, and `secrets/$x` keeps its known part.

use std::ops::Deref;

use bumpalo::Bump;
use smallvec::{SmallVec, smallvec};

use crate::model::secret_gap::{SecretGap, is_secret, secrets_in};
use crate::model::span::Span;

/// Stands for text from outside the call: a program's output or an unset variable.
pub const UNKNOWN: &str = "\u{FDD0}";
/// Stands for text made from the call's own in a way that was not followed. Using it as a path
/// or as code leaves the call unresolved.
pub const OBSCURED: &str = "\u{FDD1}";
/// Stands for any item of a long range of numbers. It is a run of gaps, so that only what looks
/// for files need tell it from [`UNKNOWN`].
pub const ANY_NUMBER: &str = "\u{FDD0}\u{FDD0}\u{FDD0}";

/// Whether `c` is [`UNKNOWN`], [`OBSCURED`] or [a secret](super::secret_gap).
pub fn is_gap(c: char) -> bool {
    matches!(c, '\u{FDD0}' | '\u{FDD1}') || is_secret(c)
}

/// Whether `text` has no unknown stretch.
pub fn is_known(text: &str) -> bool {
    text.is_ascii() || !text.contains(is_gap)
}

/// Whether the only gaps in `text` are secrets. Each is taken to be one word, so the lines and
/// fields around it are known.
pub fn is_laid_out(text: &str) -> bool {
    text.is_ascii() || !text.contains(|c| is_gap(c) && !is_secret(c))
}

/// The gap that stands for anything computed from `text`.
pub fn gap_for(text: &str) -> &'static str {
    let is_obscured = text.contains(OBSCURED);
    match secrets_in(text).next() {
        Some(secret) => secret.derived(is_obscured),
        None if is_obscured => OBSCURED,
        None => UNKNOWN,
    }
}

/// Text that may have gaps.
#[derive(Clone, Copy, Debug)]
pub struct Partial<'a>(pub &'a str);

impl Partial<'_> {
    /// Whether it is empty if its gaps are. A whole secret never is.
    pub fn may_be_empty(self) -> bool {
        self.chars().all(|c| is_gap(c) && SecretGap::of(c).is_none_or(|gap| gap.is_changed))
    }

    /// What it is if its gaps are empty.
    pub fn with_gaps_emptied(self) -> String {
        self.replace(is_gap, "")
    }

    /// Taken as a glob, in which a gap matches anything.
    pub fn to_glob(self) -> String {
        self.replace(is_gap, "*")
    }

    /// For a message.
    pub fn shown(self) -> String {
        self.replace(is_gap, "…")
    }
}

impl Deref for Partial<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.0
    }
}

/// `parts`, one after another.
pub fn join<'a>(arena: &'a Bump, parts: &[&str]) -> &'a str {
    let length = parts.iter().map(|part| part.len()).sum();
    let mut joined = bumpalo::collections::String::with_capacity_in(length, arena);
    joined.extend(parts.iter().copied());
    joined.into_bump_str()
}

/// One expanded word, as a program receives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arg<'a> {
    pub text: &'a str,
    /// The word in the call's own text that it came from.
    pub span: Span,
    /// A glob or a listing came upon it; the call does not spell it out.
    pub listed: bool,
}

impl<'a> Arg<'a> {
    /// Other text from the same place, such as the value in `--file=value`.
    pub fn with(self, text: &'a str) -> Self {
        Self { text, ..self }
    }

    pub fn as_listed(self) -> Self {
        Self { listed: true, ..self }
    }
}

/// Where a stream's text comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// File names that a program came upon.
    Listing,
    /// A file's contents, or an outside program.
    Outside,
    /// The call's own text.
    Call,
}

/// What a stream or a file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content<'a> {
    /// One piece if `exact`. Otherwise any of the pieces may occur, in any order. Each keeps
    /// its own final newline or NUL.
    pub pieces: SmallVec<[&'a str; 1]>,
    pub exact: bool,
    pub source: Source,
}

impl<'a> Content<'a> {
    /// Exactly `text`, which may have gaps.
    pub fn exact(text: &'a str, source: Source) -> Self {
        Self { pieces: smallvec![text], exact: true, source }
    }

    /// Any selection of `pieces`.
    pub fn any_of(pieces: impl IntoIterator<Item = &'a str>, source: Source) -> Self {
        Self { pieces: pieces.into_iter().collect(), exact: false, source }
    }

    pub fn unknown() -> Self {
        Self::exact(UNKNOWN, Source::Outside)
    }

    /// The whole text, if it is exact and has no gaps.
    pub fn known(&self) -> Option<&'a str> {
        self.pieces.first().copied().filter(|text| self.exact && is_known(text))
    }

    /// Every record that may occur, without its terminator.
    pub fn records(&self, terminator: char) -> impl Iterator<Item = &'a str> {
        self.pieces.iter().flat_map(move |piece| piece.split_terminator(terminator))
    }

    /// Applies `change` to each piece.
    pub fn map(mut self, mut change: impl FnMut(&'a str) -> &'a str) -> Self {
        for piece in &mut self.pieces {
            *piece = change(piece);
        }
        self
    }
}
