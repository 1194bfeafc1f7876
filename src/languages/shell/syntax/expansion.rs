//! What `$`, a backquote, `<(` and `>(` begin.

use std::borrow::Cow;

use super::ast::{List, Part};
use super::class::{NAME, SPECIAL_PARAMETER};
use super::context::Context;
use super::parser::{END, Parsed, Parser};
use crate::model::escapes::decode_escapes;

impl<'a> Parser<'a> {
    /// Whether the `$` that comes next is more than a dollar sign.
    pub(super) fn at_expansion(&self, context: Context) -> bool {
        match self.peek_second() {
            b'(' | b'{' | b'[' => true,
            b'\'' | b'"' => context.has_dollar_quotes(),
            byte => {
                NAME.has(byte)
                    || SPECIAL_PARAMETER.has(byte)
                    || (self.is_zsh() && self.at_signed_parameter())
            }
        }
    }

    pub(super) fn dollar(&mut self, context: Context) -> Parsed<Part<'a>> {
        self.position += 1;
        self.after_dollar(context)
    }

    fn after_dollar(&mut self, context: Context) -> Parsed<Part<'a>> {
        match self.peek() {
            b'"' if context == Context::Reexpansion => {
                self.take_while(|byte| byte == b'"');
                if !matches!(self.peek(), b'(' | b'{') {
                    return Ok(Part::Quoted(""));
                }
                self.after_dollar(context)
            }
            b'"' => self.double_quoted(context),
            b'\'' => self.ansi_c_quoted(context),
            b'{' => self.nested(|parser| parser.braced_parameter(context)),
            b'(' => self.nested(Self::arithmetic_or_substitution),
            b'[' => {
                self.position += 1;
                let expression = self.nested(|parser| parser.parts(Context::BracketArithmetic))?;
                self.expect("`]`")?;
                Ok(Part::Arithmetic(expression))
            }
            _ => self.bare_parameter(),
        }
    }

    fn arithmetic_or_substitution(&mut self) -> Parsed<Part<'a>> {
        self.position += 1;
        let start = self.position;
        if !self.eat(b'(') {
            return self.substitution().map(Part::CommandSubstitution);
        }
        let expression = self.parts(Context::Arithmetic)?;
        if self.eat_token("))") {
            return Ok(match self.disguised_commands(start)? {
                [] => Part::Arithmetic(expression),
                commands => Part::CommandSubstitution(commands),
            });
        }
        self.expect("`)`")?;
        self.counted_substitution(start).map(Part::CommandSubstitution)
    }

    /// The commands in the `$((…))` just read, if bash would run them. It tells by counting the
    /// parentheses from `start`, even those within backquotes and `case`.
    fn disguised_commands(&mut self, start: usize) -> Parsed<List<'a>> {
        let text = &self.source[start..self.position - 1];
        self.charge(text.len())?;
        if is_one_group(text) && !text.contains("esac") {
            Ok(&[])
        } else {
            self.deferred_list(text, start)
        }
    }

    pub(super) fn process_substitution(&mut self) -> Parsed<Part<'a>> {
        let part = if self.peek() == b'>' { Part::ProcessOutput } else { Part::ProcessInput };
        self.position += 1;
        self.expect("`(`")?;
        let list = self.nested(|parser| match parser.peek() {
            b'(' => parser.counted_substitution(parser.position),
            _ => parser.substitution(),
        });
        list.map(part)
    }

    /// The commands after `$(`, and the `)`.
    fn substitution(&mut self) -> Parsed<List<'a>> {
        let outside = self.pending.len();
        let outer = self.pending_outside.replace(outside);
        let list = self.list();
        self.pending_outside = outer;
        let result = list.and_then(|list| {
            self.expect("`)`")?;
            if self.pending.len() > outside && !self.is_zsh() {
                self.cut_out_bodies(outside)?;
            }
            Ok(list)
        });
        self.pending.truncate(outside);
        result
    }

    /// The rest of a substitution that began with `((`. bash finds its end by counting
    /// parentheses, and parses the commands from `start` only at run time.
    fn counted_substitution(&mut self, start: usize) -> Parsed<List<'a>> {
        self.parts(Context::Arithmetic)?;
        let text = self.text_from(start);
        self.expect("`)`")?;
        self.deferred_list(text, start)
    }

    pub(super) fn backquoted(&mut self, context: Context) -> Parsed<Part<'a>> {
        let start = self.position + 1;
        let written = self.up_to_unescaped(b'`', "a closing backquote")?;
        let text = self.keep_text(unescape_backquoted(written, context.is_double_quoted()));
        self.deferred_list(text, start).map(Part::CommandSubstitution)
    }

    fn ansi_c_quoted(&mut self, context: Context) -> Parsed<Part<'a>> {
        let start = self.position;
        let text = decode_escapes(self.up_to_unescaped(b'\'', "`'`")?);
        // A NUL ends the value.
        let text = self.keep_text(text).split('\0').next().unwrap_or_default();
        if context.expands_as_quoted() && text.contains(['$', '`']) {
            // bash decodes these as it reads them, and later expands the result.
            let parts = self.reread(text, start, |parser| {
                parser.nested(|parser| parser.parts(Context::Reexpansion))
            });
            return parts.map(Part::DoubleQuoted);
        }
        Ok(Part::Quoted(text))
    }

    /// Takes an opening quote, the text and the closing `quote`, and gives the text.
    fn up_to_unescaped(&mut self, quote: u8, description: &'static str) -> Parsed<&'a str> {
        self.position += 1;
        let start = self.position;
        loop {
            let rest = self.rest();
            self.position += crate::model::bytes::find2(quote, b'\\', rest).unwrap_or(rest.len());
            match self.byte_at(self.position) {
                END => return self.expected(description),
                b'\\' => self.position = self.source.len().min(self.position + 2),
                _ => {
                    self.position += 1;
                    return Ok(&self.source[start..self.position - 1]);
                }
            }
        }
    }
}

/// Whether the first parenthesis is closed by the last, with none left over.
fn is_one_group(text: &str) -> bool {
    let mut bytes = text.bytes();
    let mut open = 0usize;
    let mut quote = None;
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', None | Some(b'"')) => drop(bytes.next()),
            (b'\'' | b'"', None) => quote = Some(byte),
            (b'(', None) => open += 1,
            (b')', None) if open <= 1 => return bytes.len() == 0,
            (b')', None) => open -= 1,
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
    }
    false
}

fn unescape_backquoted(written: &str, in_double_quotes: bool) -> Cow<'_, str> {
    if !written.contains('\\') {
        return written.into();
    }
    let mut text = String::with_capacity(written.len());
    let mut characters = written.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        match characters.next() {
            None | Some('\n') => {}
            Some(escaped @ ('$' | '`' | '\\')) => text.push(escaped),
            Some('"') if in_double_quotes => text.push('"'),
            Some(other) => text.extend(['\\', other]),
        }
    }
    text.into()
}
