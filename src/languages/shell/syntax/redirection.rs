//! Redirections.

use smallvec::SmallVec;

use super::ErrorKind;
use super::ast::{Descriptor, Part, Redirection, RedirectionKind, Word};
use super::class::{self, NAME};
use super::parser::{Parsed, Parser};
use crate::model::limits;

pub(super) type Redirections<'a> = SmallVec<[Redirection<'a>; 2]>;

impl<'a> Parser<'a> {
    /// Skips blanks, and adds a redirection to `all` if one comes next. Gives its end.
    pub(super) fn redirection(&mut self, all: &mut Redirections<'a>) -> Parsed<Option<u32>> {
        let first = self.skip_blanks();
        let start = self.position;
        let descriptor = match first {
            b'&' => {
                self.position += 1;
                (self.peek() == b'>').then_some(Descriptor::Default)
            }
            _ => self.descriptor().filter(|_| {
                matches!(self.peek(), b'<' | b'>')
                    && self.peek_second() != b'('
                    && !(self.is_zsh() && self.numeric_range().is_some())
            }),
        };
        let Some(descriptor) = descriptor else {
            self.position = start;
            return Ok(None);
        };
        let kind = if self.eat(b'<') { self.input()? } else { self.output()? };
        // Until the command ends these are outside the arena, where no other check sees them.
        if all.len() == limits::WORDS {
            return self.fail(ErrorKind::TooLarge);
        }
        let span = self.span_from(start);
        all.push(Redirection { descriptor, kind, span });
        Ok(Some(span.end))
    }

    fn descriptor(&mut self) -> Option<Descriptor<'a>> {
        match self.peek() {
            b'0'..=b'9' if self.is_zsh() && self.peek_second().is_ascii_digit() => None,
            b'0'..=b'9' => {
                // A number too large for an `int` is an ordinary word.
                let number: i32 = self.take_while(|byte| byte.is_ascii_digit()).parse().ok()?;
                Some(Descriptor::Number(number.cast_unsigned()))
            }
            b'{' if class::starts_name(self.peek_second()) => {
                self.position += 1;
                let name = self.take_while(|byte| NAME.has(byte) || matches!(byte, b'[' | b']'));
                self.eat(b'}').then_some(Descriptor::Variable(name))
            }
            _ => Some(Descriptor::Default),
        }
    }

    /// What follows `<`.
    fn input(&mut self) -> Parsed<RedirectionKind<'a>> {
        if self.at_zsh_process_substitution() {
            self.file_word().map(RedirectionKind::Input)
        } else if self.eat_token("<<") {
            self.file_word().map(RedirectionKind::HereString)
        } else if self.eat(b'<') {
            self.here_document().map(RedirectionKind::HereDocument)
        } else if self.eat(b'&') {
            self.duplicated().map(RedirectionKind::DuplicateInput)
        } else if self.eat(b'>') {
            self.file_word().map(RedirectionKind::ReadWrite)
        } else {
            self.file_word().map(RedirectionKind::Input)
        }
    }

    fn output(&mut self) -> Parsed<RedirectionKind<'a>> {
        self.position += 1;
        let appends = !self.at_zsh_process_substitution() && self.eat(b'>');
        let duplicates = (!appends || self.is_zsh()) && self.eat(b'&');
        let clobbers = if self.is_zsh() {
            self.eat(b'|') || self.eat(b'!')
        } else {
            !appends && !duplicates && self.eat(b'|')
        };
        if appends {
            self.file_word().map(RedirectionKind::Append)
        } else if duplicates && !clobbers {
            self.duplicated().map(RedirectionKind::DuplicateOutput)
        } else {
            self.file_word().map(RedirectionKind::Output)
        }
    }

    /// zsh reads `<<(list)` as `< <(list)`.
    fn at_zsh_process_substitution(&self) -> bool {
        self.is_zsh() && matches!(self.rest(), [b'<' | b'>', b'(', ..])
    }

    /// A `-` here is a whole token: `cat <&-file` reads the file.
    fn duplicated(&mut self) -> Parsed<Word<'a>> {
        if self.skip_blanks() != b'-' || self.is_zsh() {
            return self.file_word();
        }
        self.position += 1;
        Ok(Word { parts: &[Part::Literal("-")], span: self.span_from(self.position - 1) })
    }
}
