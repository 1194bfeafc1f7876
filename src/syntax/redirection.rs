//! Redirections.

use super::ast::{Descriptor, Part, Redirection, RedirectionKind, Word};
use super::class::{self, NAME};
use super::parser::{Parsed, Parser};

impl<'a> Parser<'a> {
    /// Skips blanks, and takes a redirection if one comes next.
    pub(super) fn redirection(&mut self) -> Parsed<Option<Redirection<'a>>> {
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
        Ok(Some(Redirection { descriptor, kind, span: self.span_from(start) }))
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
