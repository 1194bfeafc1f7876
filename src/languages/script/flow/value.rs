//! What an expression may be.

use crate::follow::effort::gap_in;
pub use crate::follow::undo::ScopeId;
use crate::languages::script::tree::Function;
use crate::model::value::UNKNOWN;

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
        if let Self::Either(all) = self { all } else { std::slice::from_ref(self) }
    }

    /// Whether not even its type is known.
    pub fn is_opaque(self) -> bool {
        match self {
            Self::Text(text) => !text.is_path && gap_in(text.text) == Some(text.text),
            _ => matches!(self, Self::Unknown | Self::Symbol(_)),
        }
    }

    /// `default` if this is nothing.
    pub fn or(self, default: Self) -> Self {
        if self == Self::Nothing { default } else { self }
    }

    pub fn is_list(self) -> bool {
        matches!(self, Self::List(_))
    }

    pub fn as_text(self) -> Option<Text<'a>> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn known_text(self) -> Option<&'a str> {
        self.as_text()?.known()
    }

    pub fn number(self) -> Option<i64> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }
}
