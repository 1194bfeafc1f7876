//! What an expression may be.
//!
//! Most code never uses a directory's names or a file's contents as a path, so they are not
//! fetched at first: a gap of their own stands in for them. If such a gap does reach a path or a
//! command, the code is followed again with more [`Effort`].

use crate::languages::script::tree::Function;
use crate::model::value::{OBSCURED, UNKNOWN};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    Literals,
    /// Directories are listed, patterns compiled and commands' output worked out.
    Names,
    /// Files and standard input are read.
    Contents,
}

impl Effort {
    /// The gap for text that it takes this much effort to know.
    pub const fn gap(self) -> &'static str {
        match self {
            Self::Literals => UNKNOWN,
            Self::Names => "\u{FDD2}",
            Self::Contents => "\u{FDD3}",
        }
    }

    pub fn needed_for(gap: &str) -> Self {
        [Self::Contents, Self::Names]
            .into_iter()
            .find(|effort| effort.gap() == gap)
            .unwrap_or(Self::Literals)
    }
}

/// Every gap. Text made from several has the last of them, so their order is their strength.
const GAPS: [&str; 4] = [UNKNOWN, OBSCURED, Effort::Names.gap(), Effort::Contents.gap()];

pub fn is_gap(c: char) -> bool {
    ('\u{FDD0}'..='\u{FDD3}').contains(&c)
}

/// The strongest gap in `text`.
pub fn gap_in(text: &str) -> Option<&'static str> {
    if text.is_ascii() {
        return None;
    }
    text.chars().filter(|&c| is_gap(c)).max().map(|gap| GAPS[gap as usize - 0xFDD0])
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Text<'a> {
    pub text: &'a str,
    /// A listing came upon it.
    pub listed: bool,
    /// It has a path's methods.
    pub is_path: bool,
}

impl<'a> Text<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, listed: false, is_path: false }
    }

    /// Other text of the same kind.
    pub fn with(self, text: &'a str) -> Value<'a> {
        Value::Text(Self { text, ..self })
    }

    pub fn known(self) -> Option<&'a str> {
        gap_in(self.text).is_none().then_some(self.text)
    }

    /// Whether it is written as files' names are, and not as a word or a sentence.
    pub fn looks_like_path(self) -> bool {
        let text = self.text;
        text.len() < 1024
            && text.contains(['.', '/'])
            && !text.contains(['\n', '(', '<', '*', '\\'])
            && (!text.contains("://") || text.starts_with("file://"))
            && (!text.contains(' ') || text.contains('/'))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListId(pub usize);

#[derive(Clone, Copy, Debug)]
pub struct Closure<'a> {
    pub function: &'a Function<'a>,
    pub scope: ScopeId,
}

impl Closure<'_> {
    /// Tells one function's text from another's.
    pub fn identity(self) -> usize {
        std::ptr::from_ref(self.function).addr()
    }
}

impl PartialEq for Closure<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.identity(), self.scope) == (other.identity(), other.scope)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Regex<'a> {
    pub pattern: &'a str,
    pub ignores_case: bool,
    pub is_global: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stream<'a> {
    Stdin,
    Stdout,
    /// The files that the program's arguments name, or else standard input.
    Input,
    /// A file open for reading, by its absolute path.
    Reading(&'a str),
    /// A file open for writing, by its place among those written.
    Writing(usize),
    /// A connection to the SQLite database of this name.
    Database(&'a str),
    /// A command's standard input.
    Into(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    Unknown,
    Nothing,
    Bool(bool),
    Number(i64),
    Text(Text<'a>),
    Regex(Regex<'a>),
    List(ListId),
    /// A map, an object or a class.
    Object(ScopeId),
    Function(Closure<'a>),
    /// A library name.
    Symbol(&'a str),
    Stream(Stream<'a>),
    Environment,
    /// Python's `os.walk`, which its loop may prune.
    Walk(&'a Text<'a>),
    /// One of two or more, none of which is an `Either`.
    Either(&'a [Value<'a>]),
}

impl<'a> Value<'a> {
    pub fn text(text: &'a str) -> Self {
        Self::Text(Text::new(text))
    }

    /// Something of which only this gap is known.
    pub fn gap(gap: &'static str) -> Self {
        if gap == UNKNOWN { Self::Unknown } else { Self::text(gap) }
    }

    pub fn truth(truth: Option<bool>) -> Self {
        truth.map_or(Self::Unknown, Self::Bool)
    }

    pub fn alternatives(&self) -> &[Value<'a>] {
        if let Self::Either(alternatives) = self {
            alternatives
        } else {
            std::slice::from_ref(self)
        }
    }

    /// Whether not even its type is known.
    pub fn is_opaque(self) -> bool {
        match self {
            Self::Text(text) => !text.is_path && GAPS.contains(&text.text),
            _ => matches!(self, Self::Unknown | Self::Symbol(_)),
        }
    }

    pub fn known_text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { text.known() } else { None }
    }

    pub fn number(self) -> Option<i64> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }
}
