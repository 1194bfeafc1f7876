//! Shell text to a syntax tree with byte spans. Knows nothing of files or policy.

pub mod ast;

use bumpalo::Bump;

use ast::List;

/// The shell whose grammar applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    Bash,
    Zsh,
}

/// What the shell would make of a text.
#[derive(Debug)]
pub struct Script<'a> {
    /// The complete lines before any error, which the shell would run.
    pub statements: List<'a>,
    pub error: Option<SyntaxError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub kind: ErrorKind,
    /// Where the parser gave up.
    pub offset: usize,
    /// Where the text that `statements` does not cover begins.
    pub unparsed_from: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// What the parser expected and did not find.
    Expected(&'static str),
    /// Nested deeper than [`crate::limits::NESTING`].
    TooDeep,
}

/// Parses `source` in time linear in its length.
pub fn parse<'a>(_arena: &'a Bump, _source: &'a str, _grammar: Grammar) -> Script<'a> {
    todo!()
}

/// Parses `source` as the body of an unquoted here-document, as the shell does with a prompt
/// string or an array subscript that it meets at run time.
pub fn parse_expansions<'a>(_arena: &'a Bump, _source: &'a str) -> Option<ast::Word<'a>> {
    todo!()
}
