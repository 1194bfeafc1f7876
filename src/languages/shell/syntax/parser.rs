//! The parser's state: its place in the text, its limits, and reading a text a second time.

use std::borrow::Cow;
use std::mem;

use bumpalo::Bump;

use super::class::{self, DELIMITER, NAME};
use super::here_document::Pending;
use super::{ErrorKind, Grammar};
use crate::model::limits;
use crate::model::span::Span;

/// What [`Parser::peek`] gives at the end of the text, which never holds a NUL itself.
pub(super) const END: u8 = 0;
pub(super) const CONTINUATION: &str = "\\\n";

/// The parser gave up. [`Parser::error`] says why, and [`Parser::position`] where.
pub(super) struct Failed;
pub(super) type Parsed<T> = Result<T, Failed>;

pub(super) struct Parser<'a> {
    pub arena: &'a Bump,
    grammar: Grammar,
    pub source: &'a str,
    pub position: usize,
    pub error: ErrorKind,
    /// Here-documents whose bodies begin after the next newline.
    pub pending: Vec<Pending<'a>>,
    /// Within `$( )`: how many of `pending` belong to the line outside it.
    pub pending_outside: Option<usize>,
    /// The span of every node, while `source` is a decoded copy whose offsets mean nothing.
    pub fixed_span: Option<Span>,
    depth: usize,
    /// How many more bytes may be read a second time.
    rereads: usize,
}

/// A place to come back to.
#[derive(Clone, Copy)]
pub(super) struct Mark<'a> {
    source: &'a str,
    pub position: usize,
    pending: usize,
}

impl<'a> Parser<'a> {
    pub fn new(arena: &'a Bump, source: &'a str, grammar: Grammar) -> Self {
        // A shell drops the NULs in what it reads.
        let has_nul = crate::model::bytes::find(END, source.as_bytes()).is_some();
        Self {
            arena,
            grammar,
            source: if has_nul { arena.alloc_str(&source.replace('\0', "")) } else { source },
            position: 0,
            error: ErrorKind::Expected("a command"),
            pending: Vec::new(),
            pending_outside: None,
            fixed_span: has_nul.then(|| Span::new(0, source.len())),
            depth: 0,
            rereads: 8 * source.len() + (256 << 10),
        }
    }

    #[inline]
    pub fn is_zsh(&self) -> bool {
        self.grammar == Grammar::Zsh
    }

    #[inline]
    pub fn byte_at(&self, position: usize) -> u8 {
        self.source.as_bytes().get(position).copied().unwrap_or(END)
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.source.as_bytes()[self.position..]
    }

    #[inline]
    pub fn text_from(&self, start: usize) -> &'a str {
        &self.source[start..self.position]
    }

    #[inline]
    pub fn span_from(&self, start: usize) -> Span {
        self.fixed_span.unwrap_or(Span::new(start, self.position))
    }

    /// The first byte from `position` on that is no part of a line continuation, and its place.
    #[inline]
    pub fn visible_at(&self, mut position: usize) -> (u8, usize) {
        loop {
            let byte = self.byte_at(position);
            if byte != b'\\' || self.byte_at(position + 1) != b'\n' {
                return (byte, position);
            }
            position += 2;
        }
    }

    /// The next byte. Moves past line continuations, which may split any token.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        let (byte, position) = self.visible_at(self.position);
        self.position = position;
        byte
    }

    /// The byte after the one that [`Self::peek`] gave.
    #[inline]
    pub fn peek_second(&self) -> u8 {
        self.visible_at(self.position + 1).0
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        // Not `+= usize::from(found)`: rustc 1.95 miscompiles a comparison that is both cast and
        // branched on (rust-lang/rust#158206).
        if self.peek() != byte {
            return false;
        }
        self.position += 1;
        true
    }

    /// Where `token` ends, if it comes next.
    #[inline]
    pub fn end_of(&self, token: &str) -> Option<usize> {
        token.bytes().try_fold(self.position, |position, wanted| {
            let (byte, position) = self.visible_at(position);
            (byte == wanted).then_some(position + 1)
        })
    }

    #[inline]
    pub fn eat_token(&mut self, token: &str) -> bool {
        self.end_of(token).map(|end| self.position = end).is_some()
    }

    /// Takes `word` if it comes next, unquoted and whole.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let end = self.end_of(word).filter(|&end| self.word_ends_at(end));
        end.map(|end| self.position = end).is_some()
    }

    /// Whether an operator, a blank or the end of the text is at `position`.
    #[inline]
    pub fn word_ends_at(&self, position: usize) -> bool {
        match self.visible_at(position) {
            (b'<' | b'>', position) => self.visible_at(position + 1).0 != b'(',
            (byte, _) => DELIMITER.has(byte),
        }
    }

    /// Takes the longest run of `wanted` bytes, which must all be ASCII.
    #[inline]
    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let start = self.position;
        self.position += self.rest().iter().take_while(|&&byte| wanted(byte)).count();
        if self.byte_at(self.position) != b'\\' {
            return self.text_from(start);
        }
        while wanted(self.peek()) {
            self.position += 1;
        }
        self.joined_from(start)
    }

    /// Takes a variable's name. Empty if none comes next.
    #[inline]
    pub fn name(&mut self) -> &'a str {
        if class::starts_name(self.peek()) { self.take_while(|byte| NAME.has(byte)) } else { "" }
    }

    /// The text since `start` without its line continuations. It must hold no other escape.
    #[cold]
    pub fn joined_from(&self, start: usize) -> &'a str {
        let text = self.text_from(start).trim_end_matches(CONTINUATION);
        if text.contains(CONTINUATION) {
            self.arena.alloc_str(&text.replace(CONTINUATION, ""))
        } else {
            text
        }
    }

    /// Skips blanks and a comment, and gives the byte after them.
    #[inline]
    pub fn skip_blanks(&mut self) -> u8 {
        loop {
            match self.peek() {
                b' ' | b'\t' => self.position += 1,
                b'#' => self.position = self.end_of_line(self.position),
                byte => return byte,
            }
        }
    }

    /// Skips blanks, comments, newlines and the here-documents that follow those. To zsh a `;` is
    /// as good as a newline.
    #[inline]
    pub fn skip_lines(&mut self) -> Parsed<u8> {
        loop {
            match self.skip_blanks() {
                b'\n' => self.newline()?,
                b';' if self.is_zsh() && self.at_semicolon() => self.position += 1,
                byte => return Ok(byte),
            }
        }
    }

    pub fn end_of_line(&self, from: usize) -> usize {
        let rest = &self.source.as_bytes()[from..];
        from + crate::model::bytes::find(b'\n', rest).unwrap_or(rest.len())
    }

    #[cold]
    pub fn fail<T>(&mut self, error: ErrorKind) -> Parsed<T> {
        self.error = error;
        Err(Failed)
    }

    pub fn expected<T>(&mut self, what: &'static str) -> Parsed<T> {
        self.fail(ErrorKind::Expected(what))
    }

    /// Takes the token that `quoted` gives between backquotes.
    #[inline]
    pub fn expect(&mut self, quoted: &'static str) -> Parsed<()> {
        if self.eat_token(&quoted[1..quoted.len() - 1]) { Ok(()) } else { self.expected(quoted) }
    }

    /// Lets the caller go on after a syntax error, but not after a limit.
    pub fn recover<T>(&self, result: Parsed<T>) -> Parsed<Option<T>> {
        match (result, self.error) {
            (Err(Failed), ErrorKind::Expected(_)) => Ok(None),
            (result, _) => result.map(Some),
        }
    }

    #[inline]
    pub fn check_memory(&mut self) -> Parsed<()> {
        // The arena doubles as it grows.
        if self.arena.allocated_bytes() > limits::MEMORY_BYTES / 2 {
            return self.fail(ErrorKind::TooLarge);
        }
        Ok(())
    }

    /// Parses one level further in.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return self.fail(ErrorKind::TooDeep);
        }
        self.depth += 1;
        let result = limits::with_stack(self.depth, || parse(self));
        self.depth -= 1;
        result
    }

    #[inline]
    pub fn mark(&self) -> Mark<'a> {
        Mark { source: self.source, position: self.position, pending: self.pending.len() }
    }

    pub fn rewind(&mut self, mark: Mark<'a>) -> Parsed<()> {
        self.charge(self.position - mark.position)?;
        (self.source, self.position) = (mark.source, mark.position);
        self.pending.truncate(mark.pending);
        Ok(())
    }

    /// Nested second readings multiply, so all of them draw on one allowance.
    pub fn charge(&mut self, bytes: usize) -> Parsed<()> {
        let Some(left) = self.rereads.checked_sub(bytes) else {
            return self.fail(ErrorKind::TooDeep);
        };
        self.rereads = left;
        Ok(())
    }

    /// Parses `text` by itself, as the shell does at run time. It is a slice of the source, or
    /// was decoded from what lies between `start` and the current position.
    pub fn reread<T>(
        &mut self,
        text: &'a str,
        start: usize,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.charge(text.len())?;
        let outer = (self.source, self.position, self.fixed_span, self.pending_outside.take());
        let pending = mem::take(&mut self.pending);
        (self.source, self.position, self.fixed_span) = match Span::locate(text, self.source) {
            Some(span) => (&self.source[..span.range().end], span.range().start, self.fixed_span),
            None => (text, 0, Some(self.span_from(start))),
        };
        let result = parse(self);
        (self.source, self.position, self.fixed_span, self.pending_outside) = outer;
        self.pending = pending;
        result
    }

    /// Moves a list into the arena.
    #[inline]
    pub fn keep<T: Copy>(&self, items: &[T]) -> &'a [T] {
        match items {
            [] => &[],
            [only] => std::slice::from_ref(self.arena.alloc(*only)),
            _ => self.arena.alloc_slice_copy(items),
        }
    }

    pub fn keep_text(&self, text: Cow<'a, str>) -> &'a str {
        match text {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.arena.alloc_str(&text),
        }
    }
}
