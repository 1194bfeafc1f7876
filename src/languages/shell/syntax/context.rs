//! The places where text can stand, each with its own rules.

use super::class::ACTIVE;
use super::parser::END;

/// Where text stands, which decides what ends it and what quotes mean in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Word,
    /// A command's first word, which `()` ends even after a pattern character.
    CommandName,
    /// After `=~`.
    Regex,
    /// Up to the `}` of `${…}`.
    Operand,
    /// The same, or up to the `/` of `${name/pattern/…}`.
    SearchPattern,
    /// The word of `"${name:-word}"`.
    QuotedOperand,
    /// Either number of `${name:offset:length}`.
    Offset,
    /// Up to the matching `]`.
    Subscript,
    /// The same, or up to whatever ends a word.
    SubscriptInWord,
    /// The same, or up to the `}` of `${…}`.
    SubscriptInBraces,
    /// Up to the matching `)`.
    Arithmetic,
    /// `$[…]`.
    BracketArithmetic,
    /// Up to a `;` in the header of `for ((…))`.
    ForClause,
    DoubleQuoted,
    /// The inner quotes of `"${name:-"word"}"`, where bash drops every backslash.
    DoubleQuotedTwice,
    HereDocument,
    /// A second reading of text whose end is known, in which single quotes prevent no expansion.
    Reexpansion,
    /// A second reading of a word with a pattern group in it.
    WholeWord,
}

impl Context {
    /// Whether its plain text stands for itself.
    pub(super) fn is_quoted(self) -> bool {
        self.is_double_quoted()
            || matches!(self, Self::QuotedOperand | Self::HereDocument | Self::Reexpansion)
    }

    pub(super) fn is_double_quoted(self) -> bool {
        matches!(self, Self::DoubleQuoted | Self::DoubleQuotedTwice)
    }

    /// Whether the shell expands it as if it stood in double quotes.
    pub(super) fn expands_as_quoted(self) -> bool {
        !matches!(
            self,
            Self::Word
                | Self::CommandName
                | Self::Regex
                | Self::Operand
                | Self::SearchPattern
                | Self::WholeWord
        )
    }

    /// Whether `$'…'` and `$"…"` are quotes in it.
    pub(super) fn has_dollar_quotes(self) -> bool {
        !self.is_double_quoted() && self != Self::HereDocument
    }

    pub(super) fn has_process_substitution(self) -> bool {
        !matches!(self, Self::Arithmetic | Self::BracketArithmetic | Self::ForClause | Self::Offset)
    }

    /// Whether the shell parses it only at run time, when an error no longer stops the script.
    pub(super) fn is_deferred(self) -> bool {
        matches!(self, Self::HereDocument | Self::Reexpansion | Self::WholeWord)
    }

    /// Whether bash, looking for the end, takes no notice of an expansion that `opener` begins.
    /// So `@(${a:-)` is a whole word, and what follows it is not part of any expansion.
    pub(super) fn overlooks(self, opener: u8, in_group: bool) -> bool {
        match self {
            Self::Arithmetic | Self::BracketArithmetic => matches!(opener, b'{' | b'['),
            Self::Word | Self::CommandName | Self::Regex => {
                in_group && matches!(opener, b'{' | b'[' | b'(')
            }
            _ => false,
        }
    }

    pub(super) fn is_escapable(self, byte: u8) -> bool {
        match self {
            Self::HereDocument => byte != b'"' && ACTIVE.has(byte),
            Self::DoubleQuoted => ACTIVE.has(byte),
            Self::QuotedOperand | Self::Reexpansion => byte == b'}' || ACTIVE.has(byte),
            _ => byte != END,
        }
    }
}
