//! The syntax tree. Names follow the bash manual.
//!
//! Every node lives in the arena given to the parser and borrows its text from the input where
//! it can, so a tree is `Copy` and costs nothing to drop.

use std::cell::Cell;

use crate::model::span::Span;

/// Statements run in order.
pub type List<'a> = &'a [Statement<'a>];

/// Pipelines joined by `&&` and `||`.
#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub first: Pipeline<'a>,
    pub rest: &'a [(Connector, Pipeline<'a>)],
    /// Ends in `&`.
    pub background: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connector {
    And,
    Or,
}

/// Commands joined by `|` or `|&`. A leading `time` is dropped; a bare `!` has no commands.
#[derive(Clone, Copy, Debug)]
pub struct Pipeline<'a> {
    pub negated: bool,
    pub commands: &'a [Command<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Command<'a> {
    pub kind: CommandKind<'a>,
    pub redirections: &'a [Redirection<'a>],
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum CommandKind<'a> {
    Simple {
        assignments: &'a [Assignment<'a>],
        words: &'a [Word<'a>],
    },
    Subshell(List<'a>),
    Group(List<'a>),
    If {
        /// The condition and body of the `if` and of each `elif`.
        branches: &'a [(List<'a>, List<'a>)],
        otherwise: List<'a>,
    },
    /// `while`, or `until`.
    While {
        until: bool,
        condition: List<'a>,
        body: List<'a>,
    },
    /// `for` and `select`. Without `in`, `words` is `None`.
    For {
        name: &'a str,
        words: Option<&'a [Word<'a>]>,
        body: List<'a>,
    },
    /// `for ((start; test; step))`.
    ArithmeticFor {
        header: &'a [Word<'a>; 3],
        body: List<'a>,
    },
    Case {
        subject: Word<'a>,
        arms: &'a [CaseArm<'a>],
    },
    /// `(( … ))`.
    Arithmetic(Word<'a>),
    /// `[[ … ]]`.
    Conditional(&'a Condition<'a>),
    /// A definition. Its redirections belong to `body`.
    Function {
        name: &'a str,
        body: &'a Command<'a>,
    },
    Coprocess(&'a Command<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct CaseArm<'a> {
    pub patterns: &'a [Word<'a>],
    pub body: List<'a>,
    /// Ends in `;&` or `;;&`.
    pub continues: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Condition<'a> {
    Word(Word<'a>),
    Unary(&'a str, Word<'a>),
    Binary(Word<'a>, &'a str, Word<'a>),
    Not(&'a Condition<'a>),
    /// Operands of `&&`. Flat, so that a long chain adds no depth.
    All(&'a [Condition<'a>]),
    /// Operands of `||`.
    Any(&'a [Condition<'a>]),
}

/// `name=value`, `name[index]=value` or `name+=value`.
#[derive(Clone, Copy, Debug)]
pub struct Assignment<'a> {
    pub name: &'a str,
    pub index: Option<Word<'a>>,
    pub append: bool,
    pub value: Assigned<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Assigned<'a> {
    Scalar(Word<'a>),
    /// `( value [key]=value … )`.
    Array(&'a [(Option<Word<'a>>, Word<'a>)]),
}

#[derive(Clone, Copy, Debug)]
pub struct Redirection<'a> {
    pub descriptor: Descriptor<'a>,
    pub kind: RedirectionKind<'a>,
    #[allow(dead_code, reason = "only the parser's tests read it")]
    pub span: Span,
}

/// What stands before a redirection operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptor<'a> {
    Default,
    Number(u32),
    /// `{name}>file`.
    Variable(&'a str),
}

#[derive(Clone, Copy, Debug)]
pub enum RedirectionKind<'a> {
    /// `<`.
    Input(Word<'a>),
    /// `>`, `>|` and `&>`.
    Output(Word<'a>),
    /// `>>` and `&>>`.
    Append(Word<'a>),
    /// `<>`.
    ReadWrite(Word<'a>),
    /// `<&`.
    DuplicateInput(Word<'a>),
    /// `>&`, whose word names a file unless it is a number or `-`.
    DuplicateOutput(Word<'a>),
    /// `<<<`.
    HereString(Word<'a>),
    /// `<<` and `<<-`: the body, with tabs stripped and all its text `Quoted`.
    /// A cell, because the body follows the rest of the line.
    HereDocument(&'a Cell<Word<'a>>),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Word<'a> {
    pub parts: &'a [Part<'a>],
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Part<'a> {
    /// Unquoted text, in which braces, `~` and pattern characters (extglob too) are active.
    Literal(&'a str),
    /// Text that stands for itself, with quotes removed and escapes decoded.
    Quoted(&'a str),
    /// `"…"`: `Quoted` text and expansions.
    DoubleQuoted(&'a [Part<'a>]),
    Parameter(&'a Parameter<'a>),
    /// `$( )` and backquotes.
    CommandSubstitution(List<'a>),
    /// `<( )`, and zsh's `=( )`.
    ProcessInput(List<'a>),
    /// `>( )`.
    ProcessOutput(List<'a>),
    /// `$(( ))` and `$[ ]`: the expression's text and expansions.
    Arithmetic(&'a [Part<'a>]),
    /// The whole of an assignment word given to `declare`, `export`, `local`, `readonly` or
    /// `typeset`.
    Assignment(&'a Assignment<'a>),
    /// zsh's trailing `(D.)`, without the parentheses. Always a word's last part.
    GlobQualifiers(&'a str),
}

impl<'a> Part<'a> {
    pub fn literal(&self) -> Option<&'a str> {
        if let Self::Literal(text) = *self { Some(text) } else { None }
    }
}

/// `$name` or `${…}`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parameter<'a> {
    /// A variable name, a number or one of `@*#?-$!`. Empty when `inner` is set, and in a
    /// substitution that the shell would reject at run time.
    pub name: &'a str,
    /// `[…]`; `[@]` and `[*]` are a single `Literal`.
    pub index: Option<Word<'a>>,
    /// `${!name}`.
    pub indirect: bool,
    pub operator: Operator<'a>,
    /// zsh's `${(flags)name}` without the parentheses, after any `=`, `~`, `^` or `+`.
    pub flags: &'a str,
    /// zsh's `${${inner}…}` and `${$(inner)…}`.
    pub inner: Option<Word<'a>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Operator<'a> {
    #[default]
    None,
    /// `${#name}`.
    Length,
    /// `${!name[@]}`.
    Keys,
    /// `${!prefix*}` and `${!prefix@}`.
    Names,
    /// `-`, `=`, `?` and `+`. With a colon, an empty value counts as unset.
    Fallback {
        kind: Fallback,
        colon: bool,
        word: Word<'a>,
    },
    /// `#`, `##`, `%` and `%%`.
    Remove {
        suffix: bool,
        longest: bool,
        pattern: Word<'a>,
    },
    /// `/`, `//`, `/#` and `/%`.
    Replace {
        scope: ReplaceScope,
        pattern: Word<'a>,
        replacement: Word<'a>,
    },
    Substring {
        offset: Word<'a>,
        length: Option<Word<'a>>,
    },
    /// `^`, `,` and `~`, doubled when `all`.
    ChangeCase {
        sign: char,
        all: bool,
        pattern: Word<'a>,
    },
    /// `@Q` and its like.
    Transform(char),
    /// zsh's `:h` and its like, colons included. Each letter is one of `aAcehlPqQrtu`; the last
    /// may be `s/old/new/`.
    Modifiers(&'a str),
    /// Anything else. The word is kept for the substitutions in it.
    Invalid(Word<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    UseDefault,
    AssignDefault,
    Error,
    UseAlternative,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplaceScope {
    First,
    All,
    Prefix,
    Suffix,
}
