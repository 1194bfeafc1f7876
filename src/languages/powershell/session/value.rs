//! What an expression may be.

use crate::model::secret_gap::SecretGap;
use std::ptr;

use bumpalo::Bump;

use super::store::Scope;
use crate::follow::effort::{gap_in, is_gap};
use crate::languages::powershell::syntax::Block;
use crate::model::value::{Arg, OBSCURED, UNKNOWN};

/// How many texts one value may be before it is only a gap.
pub const ALTERNATIVES: usize = 256;

/// A file or a directory, as `Get-Item` gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Item<'a> {
    /// Absolute.
    pub path: Arg<'a>,
    pub is_directory: Option<bool>,
    /// It stands for everything in one of the session's listings, which is not yet walked.
    pub listing: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    /// In the store only: look in the next scope.
    Unset,
    Null,
    Bool(bool),
    Number(i64),
    /// A gap alone is an unknown value, or any number of them.
    Text(Arg<'a>),
    Item(&'a Item<'a>),
    /// An open file, by its absolute path.
    Stream(&'a str),
    /// A list in a list counts as its items, so adding to one copies nothing.
    List(&'a [Value<'a>]),
    /// Only in a list: whatever this table's `value` holds by then, which others may change.
    Shared(Scope),
    /// A hash table or an object.
    Table(Scope),
    Block(&'a Block<'a>),
    /// A type, or an instance of which only the type matters.
    Type(&'a str),
    /// One of two or more, none of which is an `Either`.
    Either(&'a [Value<'a>]),
}

impl<'a> Value<'a> {
    /// No output.
    pub const NOTHING: Self = Self::List(&[]);
    /// No item, but a list that holds it has no known order or length.
    pub const UNORDERED: Self = Self::Either(&[Self::NOTHING, Self::NOTHING]);

    pub fn text(text: &'a str) -> Self {
        Self::Text(Arg { text, ..Arg::default() })
    }

    pub fn unknown() -> Self {
        Self::text(UNKNOWN)
    }

    pub fn of_truth(truth: Option<bool>) -> Self {
        truth.map_or(Self::unknown(), Self::Bool)
    }

    pub fn list(arena: &'a Bump, items: &[Self]) -> Self {
        Self::List(arena.alloc_slice_copy(items))
    }

    /// A pipeline's output, in which one item is not a list.
    pub fn output(arena: &'a Bump, items: &[Self]) -> Self {
        if let [only] = items { *only } else { Self::list(arena, items) }
    }

    pub fn alternatives(&self) -> &[Self] {
        match self {
            Self::Either(alternatives) => alternatives,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::List([]))
    }

    /// Its own text's strongest gap.
    pub fn gap(&self) -> Option<&'static str> {
        match self {
            Self::Text(text) => gap_in(text.text),
            Self::Item(item) => gap_in(item.path.text),
            _ => None,
        }
    }

    /// Whether, as an item of a list, it is there exactly once.
    pub fn is_single(&self) -> bool {
        self.alternatives()
            .iter()
            .all(|one| !one.is_nothing() && (one.gap().is_none() || one.has_only_whole_secrets()))
    }

    fn has_only_whole_secrets(&self) -> bool {
        let is_whole = |c| SecretGap::of(c).is_some_and(|secret| !secret.is_changed);
        matches!(self, Self::Text(text) if text.text.chars().filter(|&c| is_gap(c)).all(is_whole))
    }

    pub fn known_text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { self.gap().is_none().then_some(text.text) } else { None }
    }

    pub fn number(self) -> Option<i64> {
        match self {
            Self::Number(number) => Some(number),
            Self::Bool(truth) => Some(truth.into()),
            Self::Null => Some(0),
            _ => self.known_text()?.trim().parse().ok(),
        }
    }

    /// Whether the two are surely the same. It does not look inside lists.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unset, Self::Unset) | (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => (a.text, a.listed) == (b.text, b.listed),
            (Self::Item(a), Self::Item(b)) => a == b,
            (Self::Stream(a), Self::Stream(b)) | (Self::Type(a), Self::Type(b)) => a == b,
            (Self::List(a), Self::List(b)) => ptr::eq(*a, *b) || a.is_empty() && b.is_empty(),
            (Self::Table(a), Self::Table(b)) | (Self::Shared(a), Self::Shared(b)) => a == b,
            (Self::Block(a), Self::Block(b)) => ptr::eq(*a, *b),
            (Self::Either(a), Self::Either(b)) => {
                let within = |a: &[Self], b: &[Self]| a.iter().all(|x| b.iter().any(|y| x.is(y)));
                a.len() == b.len() && within(a, b) && within(b, a)
            }
            _ => false,
        }
    }

    pub fn any_of(arena: &'a Bump, values: impl IntoIterator<Item = Self>) -> Self {
        let (mut kept, mut overflow) = (Vec::<Self>::new(), Vec::new());
        for value in values {
            for one in value.alternatives() {
                if kept.len() == ALTERNATIVES {
                    overflow.push(*one);
                } else if !kept.iter().any(|other| one.is(other)) {
                    kept.push(*one);
                }
            }
        }
        let is_list = |value: &Self| matches!(value, Self::List([_, ..]));
        if !overflow.is_empty() || kept.iter().filter(|value| is_list(value)).count() > 8 {
            kept.append(&mut overflow);
            return Self::summary(arena, kept);
        }
        match kept[..] {
            [] => Self::NOTHING,
            [only] => only,
            _ => Self::Either(arena.alloc_slice_copy(&kept)),
        }
    }

    /// One value for too many. Text is given up, and the rest becomes a list of any of them.
    fn summary(arena: &'a Bump, mut values: Vec<Self>) -> Self {
        let gap = values.iter().filter_map(|value| match value {
            Self::Number(_) => Some(UNKNOWN),
            Self::Text(_) => value.gap().max(Some(OBSCURED)),
            _ => None,
        });
        let gap = gap.max().map(Self::text);
        values.retain(|value| !matches!(value, Self::Number(_) | Self::Text(_)));
        values.extend(gap);
        if let [only] = values[..] {
            return only;
        }
        values.push(Self::NOTHING);
        Self::list(arena, &[Self::Either(arena.alloc_slice_copy(&values))])
    }

    /// It, or no output.
    pub fn optional(self, arena: &'a Bump) -> Self {
        Self::any_of(arena, [self, Self::NOTHING])
    }

    /// It, where it is known to be there.
    pub fn present(self, arena: &'a Bump) -> Self {
        Self::any_of(arena, self.alternatives().iter().copied().filter(|one| !one.is_nothing()))
    }
}
