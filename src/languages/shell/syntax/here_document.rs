//! Here-documents, whose bodies follow the line that names them.

use std::borrow::Cow;
use std::cell::Cell;

use super::ast::{Part, Word};
use super::context::Context;
use super::parser::{Parsed, Parser};
use crate::model::span::Span;

/// A here-document whose body has not been reached.
#[derive(Clone, Copy)]
pub(super) struct Pending<'a> {
    delimiter: &'a str,
    strips_tabs: bool,
    expands: bool,
    body: &'a Cell<Word<'a>>,
}

impl<'a> Parser<'a> {
    /// What follows `<<`.
    pub(super) fn here_document(&mut self) -> Parsed<&'a Cell<Word<'a>>> {
        let strips_tabs = self.eat(b'-');
        self.skip_blanks();
        let start = self.position;
        let word = self.word()?;
        let expands =
            !word.parts.iter().any(|part| matches!(part, Part::Quoted(_) | Part::DoubleQuoted(_)));
        let delimiter = self.keep_text(constant_text(word.parts).unwrap_or_else(|| {
            let written = self.joined_from(start);
            if expands { written.into() } else { without_quotes(written).into() }
        }));
        let body = &*self.arena.alloc(Cell::new(Word { parts: &[], span: word.span }));
        self.pending.push(Pending { delimiter, strips_tabs, expands, body });
        Ok(body)
    }

    /// Takes a newline and the bodies that follow it.
    #[inline]
    pub(super) fn newline(&mut self) -> Parsed<()> {
        self.position += 1;
        let outside = self.pending_outside.unwrap_or(0);
        if self.pending.len() > outside { self.bodies(outside) } else { Ok(()) }
    }

    /// bash reads the bodies that a `$( )` leaves open from the next line at once, even if that
    /// line begins within quotes. The rest is parsed as if they had never been there.
    pub(super) fn cut_out_bodies(&mut self, first: usize) -> Parsed<()> {
        let (resume, length) = (self.position, self.source.len());
        self.charge(length)?;
        self.position = length.min(self.end_of_line(resume) + 1);
        let before = self.text_from(0);
        self.bodies(first)?;
        self.source = self.arena.alloc_str(&[before, &self.source[self.position..]].concat());
        self.fixed_span.get_or_insert(Span::new(0, length));
        self.position = resume;
        Ok(())
    }

    fn bodies(&mut self, first: usize) -> Parsed<()> {
        for index in first..self.pending.len() {
            let document = self.pending[index];
            let start = self.position;
            let (text, end) = self.body_text(document);
            let resume = std::mem::replace(&mut self.position, end);
            let parts = if document.expands {
                self.reread(text, start, |parser| parser.parts(Context::HereDocument))?
            } else {
                self.keep(&[Part::Quoted(text)])
            };
            document.body.set(Word { parts, span: self.span_from(start) });
            self.position = resume;
        }
        self.pending.truncate(first);
        Ok(())
    }

    /// Moves past the delimiter, and gives the body and where it ends.
    fn body_text(&mut self, document: Pending<'a>) -> (&'a str, usize) {
        let start = self.position;
        let mut end = start;
        // Made only once a line differs from its source.
        let mut copy: Option<String> = None;
        while end < self.source.len() {
            let whole = self.body_line(document.expands);
            let line = if document.strips_tabs { whole.trim_start_matches('\t') } else { &whole };
            let line_end = self.position;
            self.position = self.source.len().min(line_end + 1);
            if line == document.delimiter || whole == document.delimiter {
                break;
            }
            // Within `$( )`, bash also ends the body at `DELIMITER…)`, and parses what follows.
            if self.pending_outside.is_some()
                && !self.is_zsh()
                && let Some(rest) = line.strip_prefix(document.delimiter)
                && rest.contains(')')
            {
                self.position = end;
                for _ in rest.len()..whole.len() {
                    self.peek();
                    self.position += 1;
                }
                break;
            }
            if copy.is_some() || line.len() != line_end - end {
                copy.get_or_insert_with(|| self.source[start..end].to_owned()).extend([line, "\n"]);
            }
            end = self.position;
        }
        (self.keep_text(copy.map_or(self.source[start..end].into(), Cow::Owned)), end)
    }

    /// Takes a line up to its newline, with the lines that continue it if `joins`.
    fn body_line(&mut self, joins: bool) -> Cow<'a, str> {
        let mut joined = String::new();
        loop {
            let start = self.position;
            self.position = self.end_of_line(start);
            let line = self.text_from(start);
            let continues = joins
                && line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
                && self.position < self.source.len();
            if !continues {
                return if joined.is_empty() { line.into() } else { (joined + line).into() };
            }
            joined.push_str(&line[..line.len() - 1]);
            self.position += 1;
        }
    }
}

/// The text of parts that hold no expansion.
fn constant_text<'a>(parts: &[Part<'a>]) -> Option<Cow<'a, str>> {
    parts.iter().try_fold(Cow::Borrowed(""), |text, part| match *part {
        Part::Literal(more) | Part::Quoted(more) => Some(text + more),
        Part::DoubleQuoted(inner) => Some(text + constant_text(inner)?),
        _ => None,
    })
}

/// Quote removal alone, for a delimiter that looks like an expansion and is not expanded.
fn without_quotes(written: &str) -> String {
    let mut text = String::new();
    let mut open = None;
    let mut characters = written.chars().peekable();
    while let Some(character) = characters.next() {
        match (character, open) {
            ('\\', None) => text.extend(characters.next()),
            ('\\', Some('"')) => {
                text.push(characters.next_if(|&next| "$`\"\\".contains(next)).unwrap_or('\\'));
            }
            ('$', None) if matches!(characters.peek(), Some('\'' | '"')) => {}
            ('\'' | '"', None) => open = Some(character),
            _ if open == Some(character) => open = None,
            _ => text.push(character),
        }
    }
    text
}
