//! Shell text to a syntax tree with byte spans. Knows nothing of files or policy.
//!
//! Recursive descent straight over the bytes, since what a token is depends on where it stands.
//! `grammar/shell.ebnf` states the language.

pub mod ast;
mod class;
mod compound;
mod condition;
mod context;
mod expansion;
mod here_document;
mod keyword;
mod list;
mod parameter;
mod parser;
mod redirection;
mod simple;
mod word;
mod zsh;

use bumpalo::Bump;

use ast::List;
use context::Context;
use parser::Parser;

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
    /// Nested deeper than [`crate::model::limits::NESTING`], or so deep in constructs that must be read
    /// twice that the time would not be linear.
    TooDeep,
    /// The tree would not fit in [`crate::model::limits::MEMORY_BYTES`].
    TooLarge,
}

/// Parses `source` in time linear in its length.
pub fn parse<'a>(arena: &'a Bump, source: &'a str, grammar: Grammar) -> Script<'a> {
    Parser::new(arena, source, grammar).script()
}

/// Parses `source` as the body of an unquoted here-document, as the shell does with a prompt
/// string or an array subscript that it meets at run time. `None` if it passes a limit.
pub fn parse_expansions<'a>(arena: &'a Bump, source: &'a str) -> Option<ast::Word<'a>> {
    Parser::new(arena, source, Grammar::Bash).word_in(Context::HereDocument).ok()
}
