//! Words: runs of text, quotes and escapes, in each context that has its own rules for them.

use smallvec::SmallVec;

use super::ast::{Part, Word};
use super::class::{self, ACTIVE, DELIMITER};
use super::context::Context;
use super::parser::{CONTINUATION, END, Parsed, Parser};

pub(super) type Parts<'a> = SmallVec<[Part<'a>; 6]>;

/// What is known of a word while it is being read.
struct Progress {
    start: usize,
    open_brackets: usize,
    /// It holds something that the shell passes over at first and expands at run time.
    needs_second_reading: bool,
}

impl<'a> Parser<'a> {
    /// Skips blanks and takes a word, which must be there.
    pub(super) fn word(&mut self) -> Parsed<Word<'a>> {
        self.skip_blanks();
        let word = self.word_in(Context::Word)?;
        self.required(word)
    }

    /// The same, where the word is expanded to file names.
    pub(super) fn file_word(&mut self) -> Parsed<Word<'a>> {
        self.skip_blanks();
        let word = self.argument(Context::Word)?;
        self.required(word)
    }

    fn required(&mut self, word: Word<'a>) -> Parsed<Word<'a>> {
        if word.parts.is_empty() { self.expected("a word") } else { Ok(word) }
    }

    /// A word that is expanded to file names. It has no parts if none comes next.
    #[inline]
    pub(super) fn argument(&mut self, context: Context) -> Parsed<Word<'a>> {
        let word = self.word_in(context)?;
        if !self.is_zsh() {
            return Ok(word);
        }
        let word = self.without_closing_brace(word);
        Ok(self.with_qualifiers(word))
    }

    /// The words up to the next operator or newline.
    pub(super) fn words(&mut self) -> Parsed<&'a [Word<'a>]> {
        let mut words = SmallVec::<[_; 8]>::new();
        loop {
            self.skip_blanks();
            match self.argument(Context::Word)? {
                Word { parts: [], .. } => return Ok(self.keep(&words)),
                word => words.push(word),
            }
        }
    }

    /// The text up to whatever ends `context`, which may be none.
    #[inline]
    pub(super) fn word_in(&mut self, context: Context) -> Parsed<Word<'a>> {
        let start = self.position;
        Ok(Word { parts: self.parts(context)?, span: self.span_from(start) })
    }

    pub(super) fn parts(&mut self, context: Context) -> Parsed<&'a [Part<'a>]> {
        let start = self.position;
        let mut parts = Parts::new();
        let mut progress = Progress { start, open_brackets: 0, needs_second_reading: false };
        if self.is_zsh() && context == Context::Word && self.rest().starts_with(b"=(") {
            parts.push(self.process_substitution()?);
        }
        loop {
            self.check_memory()?;
            match self.text(context, &mut progress) {
                "" => {}
                text if context.is_quoted() => parts.push(Part::Quoted(text)),
                text => parts.push(Part::Literal(text)),
            }
            let part_start = self.position;
            match self.byte_at(part_start) {
                b'\\' => parts.push(self.escaped()),
                b'\'' => {
                    let text = self.single_quoted()?;
                    progress.needs_second_reading |=
                        context.expands_as_quoted() && text.contains(['$', '`']);
                    let keeps_quotes = context == Context::QuotedOperand;
                    let text = if keeps_quotes { self.text_from(part_start) } else { text };
                    parts.push(Part::Quoted(text));
                }
                b'"' if context == Context::Reexpansion => self.position += 1,
                b'"' if !context.is_double_quoted() => {
                    self.push_leniently(&mut parts, context, |parser| {
                        parser.double_quoted(context)
                    })?;
                }
                b'$' => {
                    self.push_leniently(&mut parts, context, |parser| parser.dollar(context))?
                }
                b'`' => {
                    self.push_leniently(&mut parts, context, |parser| parser.backquoted(context))?;
                }
                b'<' | b'>' if self.peek_second() == b'(' => {
                    progress.needs_second_reading |= context == Context::QuotedOperand;
                    self.push_leniently(&mut parts, context, Self::process_substitution)?;
                }
                END if progress.open_brackets > 0 && !self.is_zsh() => {
                    return self.expected("a closing bracket");
                }
                _ => break,
            }
        }
        if progress.needs_second_reading
            || (context == Context::QuotedOperand && has_split_expansion(self.text_from(start)))
        {
            let second =
                if context.expands_as_quoted() { Context::Reexpansion } else { Context::WholeWord };
            return self.reread(self.text_from(start), start, |parser| parser.parts(second));
        }
        Ok(self.keep(&parts))
    }

    /// In text that is parsed at run time, a part that fails to parse is kept as plain text.
    #[inline]
    fn push_leniently(
        &mut self,
        parts: &mut Parts<'a>,
        context: Context,
        parse: impl FnOnce(&mut Self) -> Parsed<Part<'a>>,
    ) -> Parsed<()> {
        let mark = self.mark();
        let part = match parse(self) {
            failure @ Err(_) if context.is_deferred() => {
                self.recover(failure)?;
                // zsh runs the substitutions within an expansion before it finds the error.
                if self.is_zsh() {
                    self.rewind(mark)?;
                    self.position += 1;
                }
                Part::Quoted(self.text_from(mark.position))
            }
            result => result?,
        };
        parts.push(part);
        Ok(())
    }

    /// Takes plain text, up to a quote, an escape, an expansion or the end of `context`.
    #[inline]
    fn text(&mut self, context: Context, progress: &mut Progress) -> &'a str {
        let start = self.position;
        let mut is_split = false;
        loop {
            let rest = self.rest();
            self.position += match context {
                Context::Word | Context::CommandName => class::SPECIAL_IN_WORD.distance(rest),
                Context::DoubleQuoted | Context::DoubleQuotedTwice | Context::Reexpansion => {
                    ACTIVE.distance(rest)
                }
                Context::HereDocument => {
                    crate::model::bytes::find3(b'$', b'`', b'\\', rest).unwrap_or(rest.len())
                }
                _ => class::SPECIAL_ANYWHERE.distance(rest),
            };
            let is_text = match self.byte_at(self.position) {
                END | b'"' | b'`' => false,
                b'\'' => self.is_zsh() && context == Context::QuotedOperand,
                b'\\' => match self.byte_at(self.position + 1) {
                    b'\n' => {
                        is_split = true;
                        self.position += 1;
                        true
                    }
                    next => !context.is_escapable(next),
                },
                b'$' | b'<' | b'>' if self.is_overlooked(context, progress) => {
                    progress.needs_second_reading = true;
                    true
                }
                b'$' => !self.at_expansion(context),
                b'<' | b'>' if self.peek_second() == b'(' && context.has_process_substitution() => {
                    false
                }
                b'<' if self.is_zsh()
                    && let Some(length) = self.numeric_range() =>
                {
                    self.position += length - 1;
                    true
                }
                byte => self.is_text(byte, context, progress),
            };
            if !is_text {
                return if is_split { self.joined_from(start) } else { self.text_from(start) };
            }
            self.position += 1;
        }
    }

    #[inline]
    fn is_overlooked(&self, context: Context, progress: &Progress) -> bool {
        context.overlooks(self.peek_second(), progress.open_brackets > 0) && !self.is_zsh()
    }

    /// Whether a delimiter or punctuation is plain text here. Keeps count of open brackets.
    #[inline]
    fn is_text(&self, byte: u8, context: Context, progress: &mut Progress) -> bool {
        let is_in_group = progress.open_brackets > 0;
        let open = &mut progress.open_brackets;
        let mut within = |opener: u8, closer: u8| {
            match byte {
                _ if byte == opener => *open += 1,
                _ if byte != closer => {}
                _ if *open == 0 => return false,
                _ => *open -= 1,
            }
            true
        };
        match context {
            Context::Word | Context::CommandName | Context::Regex => match byte {
                b'(' if context == Context::Regex => within(b'(', b')'),
                b'(' if is_in_group || self.opens_pattern_group(context, progress.start) => {
                    within(b'(', b')')
                }
                b')' => within(b'(', b')'),
                b'|' if context == Context::Regex => true,
                b';' | b'&' | b'<' | b'>' if self.is_zsh() => false,
                _ => is_in_group || !DELIMITER.has(byte),
            },
            Context::Operand if self.is_zsh() => within(b'{', b'}'),
            Context::Operand | Context::QuotedOperand => byte != b'}',
            Context::SearchPattern => byte != b'}' && byte != b'/',
            Context::Offset => byte != b'}' && within(b'?', b':'),
            Context::Subscript | Context::BracketArithmetic => within(b'[', b']'),
            Context::SubscriptInWord => !DELIMITER.has(byte) && within(b'[', b']'),
            Context::SubscriptInBraces => byte != b'}' && within(b'[', b']'),
            Context::Arithmetic => within(b'(', b')'),
            Context::ForClause => byte != b';',
            Context::DoubleQuoted
            | Context::DoubleQuotedTwice
            | Context::HereDocument
            | Context::Reexpansion
            | Context::WholeWord => true,
        }
    }

    /// Whether the `(` that comes next belongs to an extended pattern such as `@(a|b)`.
    fn opens_pattern_group(&self, context: Context, word_start: usize) -> bool {
        if self.is_zsh() {
            return self.peek_second() != b')';
        }
        let before = self.text_from(word_start).trim_end_matches(CONTINUATION);
        let after = self.source[self.position + 1..].trim_start_matches([' ', '\t']);
        before.ends_with(['?', '*', '+', '@', '!'])
            && !(context == Context::CommandName && after.starts_with(')'))
    }

    fn escaped(&mut self) -> Part<'a> {
        let start = self.position + 1;
        self.position = self.source.ceil_char_boundary(start + 1);
        Part::Quoted(self.text_from(start))
    }

    fn single_quoted(&mut self) -> Parsed<&'a str> {
        self.position += 1;
        let start = self.position;
        let Some(length) = crate::model::bytes::find(b'\'', self.rest()) else {
            self.position = self.source.len();
            return self.expected("`'`");
        };
        self.position += length + 1;
        Ok(&self.source[start..start + length])
    }

    pub(super) fn double_quoted(&mut self, outer: Context) -> Parsed<Part<'a>> {
        self.position += 1;
        let is_twice = outer == Context::QuotedOperand && !self.is_zsh();
        let parts =
            self.parts(if is_twice { Context::DoubleQuotedTwice } else { Context::DoubleQuoted })?;
        self.expect("`\"`")?;
        Ok(Part::DoubleQuoted(parts))
    }
}

/// bash drops the inner quotes of `"${name:-"$"(command)}"` first, and so runs the command.
fn has_split_expansion(text: &str) -> bool {
    text.split("$\"").skip(1).any(|after| after.trim_start_matches('"').starts_with(['(', '{']))
}
