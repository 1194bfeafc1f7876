//! Words: runs of text, quotes and escapes, in each context that has its own rules for them.

use smallvec::SmallVec;

use super::ast::{Part, Word};
use super::class::{self, ACTIVE, DELIMITER};
use super::parser::{CONTINUATION, END, Parsed, Parser};

pub(super) type Parts<'a> = SmallVec<[Part<'a>; 6]>;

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
    /// The same, or up to `;`.
    ForClause,
    DoubleQuoted,
    /// The inner quotes of `"${name:-"word"}"`, where bash drops every backslash.
    DoubleQuotedTwice,
    HereDocument,
    /// A second reading of text in which single quotes hid its end but prevent no expansion.
    Reexpansion,
}

impl Context {
    /// Whether its plain text stands for itself.
    fn is_quoted(self) -> bool {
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
            Self::Word | Self::CommandName | Self::Regex | Self::Operand | Self::SearchPattern
        )
    }

    /// Whether `$'…'` and `$"…"` are quotes in it.
    pub(super) fn has_dollar_quotes(self) -> bool {
        !self.is_double_quoted() && self != Self::HereDocument
    }

    fn has_process_substitution(self) -> bool {
        !matches!(self, Self::Arithmetic | Self::ForClause | Self::Offset)
    }

    fn is_escapable(self, byte: u8) -> bool {
        match self {
            Self::HereDocument => byte != b'"' && ACTIVE.has(byte),
            Self::DoubleQuoted => ACTIVE.has(byte),
            Self::QuotedOperand | Self::Reexpansion => byte == b'}' || ACTIVE.has(byte),
            _ => byte != END,
        }
    }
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
        let mut open_brackets = 0;
        let mut needs_reexpansion = false;
        if self.is_zsh() && context == Context::Word && self.rest().starts_with(b"=(") {
            parts.push(self.process_substitution()?);
        }
        loop {
            self.check_memory()?;
            match self.text(context, start, &mut open_brackets) {
                "" => {}
                text if context.is_quoted() => parts.push(Part::Quoted(text)),
                text => parts.push(Part::Literal(text)),
            }
            let part_start = self.position;
            match self.byte_at(part_start) {
                b'\\' => parts.push(self.escaped()),
                b'\'' => {
                    let text = self.single_quoted()?;
                    needs_reexpansion |= context.expands_as_quoted() && text.contains(['$', '`']);
                    let keeps_quotes = context == Context::QuotedOperand;
                    parts.push(Part::Quoted(if keeps_quotes {
                        self.text_from(part_start)
                    } else {
                        text
                    }));
                }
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
                    needs_reexpansion |= context == Context::QuotedOperand;
                    parts.push(self.process_substitution()?);
                }
                END if open_brackets > 0 => return self.expected("a closing bracket"),
                _ => break,
            }
        }
        if needs_reexpansion {
            let text = self.text_from(start);
            return self.reread(text, start, |parser| parser.parts(Context::Reexpansion));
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
        let start = self.position;
        let part = match parse(self) {
            failure @ Err(_) if matches!(context, Context::HereDocument | Context::Reexpansion) => {
                self.recover(failure)?;
                Part::Quoted(self.text_from(start))
            }
            result => result?,
        };
        parts.push(part);
        Ok(())
    }

    /// Takes plain text, up to a quote, an escape, an expansion or the end of `context`.
    #[inline]
    fn text(&mut self, context: Context, word_start: usize, open_brackets: &mut usize) -> &'a str {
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
                    memchr::memchr3(b'$', b'`', b'\\', rest).unwrap_or(rest.len())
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
                byte => self.is_text(byte, context, word_start, open_brackets),
            };
            if !is_text {
                return if is_split { self.joined_from(start) } else { self.text_from(start) };
            }
            self.position += 1;
        }
    }

    /// Whether a delimiter or punctuation is plain text here. Keeps count of open brackets.
    #[inline]
    fn is_text(&self, byte: u8, context: Context, word_start: usize, open: &mut usize) -> bool {
        let mut within = |opener: u8, closer: u8| {
            if byte == closer && *open == 0 {
                return false;
            }
            *open = *open + usize::from(byte == opener) - usize::from(byte == closer);
            true
        };
        match context {
            Context::Word | Context::CommandName | Context::Regex => match byte {
                b'(' | b')' if context == Context::Regex => within(b'(', b')'),
                b'(' if *open > 0 || self.opens_pattern_group(context, word_start) => {
                    *open += 1;
                    true
                }
                b')' if *open > 0 => {
                    *open -= 1;
                    true
                }
                b'|' if context == Context::Regex => true,
                b';' | b'&' | b'<' | b'>' if self.is_zsh() => false,
                _ => *open > 0 || !DELIMITER.has(byte),
            },
            Context::Operand if self.is_zsh() => within(b'{', b'}'),
            Context::Operand | Context::QuotedOperand => byte != b'}',
            Context::SearchPattern => byte != b'}' && byte != b'/',
            Context::Offset => byte != b'}' && within(b'?', b':'),
            Context::Subscript => within(b'[', b']'),
            Context::SubscriptInWord => !DELIMITER.has(byte) && within(b'[', b']'),
            Context::SubscriptInBraces => byte != b'}' && within(b'[', b']'),
            Context::Arithmetic => within(b'(', b')'),
            Context::ForClause => byte != b';' && within(b'(', b')'),
            Context::DoubleQuoted
            | Context::DoubleQuotedTwice
            | Context::HereDocument
            | Context::Reexpansion => true,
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
        let Some(length) = memchr::memchr(b'\'', self.rest()) else {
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
