//! Reserved words, which count only where a command may begin.

use super::class::{DELIMITER, KEYWORD_START};
use super::parser::{Parsed, Parser};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keyword {
    Bang,
    Time,
    OpenBrace,
    OpenCondition,
    If,
    While,
    Until,
    For,
    Case,
    Function,
    Coproc,
    Foreach,
    Repeat,
    /// `then`, `done`, `}` and the others that end a list and begin no command.
    Closer,
}

/// A reserved word that comes next, and where it ends.
pub(super) type Lookahead = Option<(Keyword, usize)>;

impl Parser<'_> {
    /// Blanks must have been skipped.
    #[inline]
    pub(super) fn peek_keyword(&self) -> Lookahead {
        if !KEYWORD_START.has(self.byte_at(self.position)) {
            return None;
        }
        if self.is_zsh() && self.byte_at(self.position) == b'{' {
            return Some((Keyword::OpenBrace, self.position + 1));
        }
        // No reserved word is longer than eight bytes, so one integer holds it.
        let mut packed = 0;
        let mut end = self.position;
        loop {
            let (byte, position) = self.visible_at(end);
            if DELIMITER.has(byte) {
                break;
            }
            if packed >> 56 != 0 {
                return None;
            }
            packed = packed << 8 | u64::from(byte);
            end = position + 1;
        }
        let keyword = self.keyword_for(packed)?;
        self.word_ends_at(end).then_some((keyword, end))
    }

    fn keyword_for(&self, packed: u64) -> Option<Keyword> {
        let bytes = packed.to_be_bytes();
        Some(match &bytes[packed.leading_zeros() as usize / 8..] {
            b"!" => Keyword::Bang,
            b"time" => Keyword::Time,
            b"{" => Keyword::OpenBrace,
            b"[[" => Keyword::OpenCondition,
            b"if" => Keyword::If,
            b"while" => Keyword::While,
            b"until" => Keyword::Until,
            b"for" | b"select" => Keyword::For,
            b"case" => Keyword::Case,
            b"function" => Keyword::Function,
            b"coproc" => Keyword::Coproc,
            b"foreach" if self.is_zsh() => Keyword::Foreach,
            b"repeat" if self.is_zsh() => Keyword::Repeat,
            b"end" if self.is_zsh() => Keyword::Closer,
            b"then" | b"elif" | b"else" | b"fi" | b"do" | b"done" | b"esac" | b"}" | b"]]"
            | b"in" => Keyword::Closer,
            _ => return None,
        })
    }

    /// Takes the reserved word that `quoted` gives between backquotes.
    pub(super) fn expect_word(&mut self, quoted: &'static str) -> Parsed<()> {
        if self.eat_word(&quoted[1..quoted.len() - 1]) { Ok(()) } else { self.expected(quoted) }
    }
}
