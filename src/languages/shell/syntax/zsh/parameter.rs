//! zsh's parameter expansion: flags, nesting, bare subscripts and modifiers.

use crate::languages::shell::syntax::ast::{Operator, Parameter, Part, Word};
use crate::languages::shell::syntax::class::{NAME, SPECIAL_PARAMETER};
use crate::languages::shell::syntax::context::Context;
use crate::languages::shell::syntax::parameter::named;
use crate::languages::shell::syntax::parser::{Parsed, Parser};

const MODIFIERS: &[u8] = b"aAcehlPqQrtu";
/// The flags that take an argument between delimiters, as in `(s:,:)`.
const FLAGS_WITH_ARGUMENT: &str = "gIjlrsZ_";

/// The length of the `old/new/` that starts `text`, if both are plain names.
fn substitution_length(text: &[u8]) -> Option<usize> {
    let plain = text.iter().take_while(|&&byte| NAME.has(byte) || b"./-".contains(&byte));
    plain.enumerate().filter(|(_, byte)| **byte == b'/').nth(1).map(|(at, _)| at + 1)
}

fn is_sign(byte: u8) -> bool {
    matches!(byte, b'=' | b'~' | b'^' | b'+')
}

impl<'a> Parser<'a> {
    /// Whether the `$` that comes next begins `$=name`, `$~name`, `$^name` or `$+name`.
    pub fn at_signed_parameter(&self) -> bool {
        let after_signs = self.rest()[1..].iter().find(|&&byte| !is_sign(byte));
        after_signs.is_some_and(|&byte| NAME.has(byte) || matches!(byte, b'@' | b'*'))
    }

    /// What follows the `$` of `$=name[1]:h` and its like.
    pub fn zsh_bare_parameter(&mut self) -> Parsed<Parameter<'a>> {
        let flags = self.take_while(is_sign);
        let is_length = NAME.has(self.peek_second()) && self.eat(b'#');
        let mut parameter = Parameter { flags, ..named(self.parameter_name()) };
        if let Some(text) = self.bare_subscript() {
            let index = self.reread(text, self.position, |parser| {
                parser.nested(|parser| parser.word_in(Context::Subscript))
            });
            parameter.index = self.recover(index)?;
        }
        if is_length {
            parameter.operator = Operator::Length;
        } else if let Some(modifiers) = self.modifiers() {
            parameter.operator = modifiers;
        } else if self.end_of(":s").or_else(|| self.end_of(":gs")).is_some() {
            parameter.operator = Operator::Invalid(Word::default());
        }
        Ok(parameter)
    }

    /// Takes a `[…]` of names and numbers. Any other is left as text.
    fn bare_subscript(&mut self) -> Option<&'a str> {
        let inside = self.rest().strip_prefix(b"[")?;
        let fits = |byte| NAME.has(byte) || SPECIAL_PARAMETER.has(byte) || b",+.".contains(&byte);
        let length =
            inside.iter().position(|&byte| !fits(byte)).filter(|&at| inside[at] == b']')?;
        self.position += length + 2;
        Some(&self.source[self.position - length - 1..self.position - 1])
    }

    fn modifiers(&mut self) -> Option<Operator<'a>> {
        let start = self.position;
        while matches!(self.rest(), [b':', letter, ..] if MODIFIERS.contains(letter)) {
            self.position += 2;
        }
        if let Some(plain) = self.rest().strip_prefix(b":s/").or(self.rest().strip_prefix(b":gs/"))
            && let Some(length) = substitution_length(plain)
        {
            self.position += self.rest().len() - plain.len() + length;
        }
        (self.position > start).then(|| Operator::Modifiers(self.text_from(start)))
    }

    /// What is between the braces of `${…}`. An operator that bash lacks is `Invalid`.
    pub fn zsh_parameter(&mut self, operand: Context) -> Parsed<Parameter<'a>> {
        let letters = self.flags();
        let flags = match self.take_while(is_sign) {
            "" => letters,
            signs => self.arena.alloc_str(&[signs, letters].concat()),
        };
        let is_length = !matches!(self.peek_second(), b'}' | b':') && self.eat(b'#');
        let start = self.position;
        let mut parameter = match (self.peek(), self.peek_second()) {
            (b'$', b'{' | b'(') => {
                let inner = self.dollar(operand)?;
                self.around(start, inner)
            }
            (b'"', _) => {
                let inner = self.double_quoted(Context::DoubleQuoted)?;
                self.around(start, inner)
            }
            _ => named(self.parameter_name()),
        };
        self.subscripts(start, &mut parameter)?;
        parameter.flags = flags;
        parameter.operator = if is_length { Operator::Length } else { self.zsh_operator(operand)? };
        Ok(parameter)
    }

    fn around(&self, start: usize, inner: Part<'a>) -> Parameter<'a> {
        let inner = Word { parts: self.keep(&[inner]), span: self.span_from(start) };
        Parameter { inner: Some(inner), ..named("") }
    }

    /// `name[1][2]` is `${name[1]}[2]`.
    fn subscripts(&mut self, start: usize, parameter: &mut Parameter<'a>) -> Parsed<()> {
        if !self.eat(b'[') {
            return Ok(());
        }
        if parameter.index.is_some() {
            *parameter = self.around(start, Part::Parameter(self.arena.alloc(*parameter)));
        }
        parameter.index = Some(self.word_in(Context::SubscriptInBraces)?);
        self.eat(b']');
        self.nested(|parser| parser.subscripts(start, parameter))
    }

    /// Takes `(flags)` and gives what is in the parentheses. Flags that hold a quote, a brace or
    /// an expansion are left, so that the end of `${…}` is found as zsh finds it.
    fn flags(&mut self) -> &'a str {
        let Some(text) = self.source[self.position..].strip_prefix('(') else { return "" };
        let mut characters = text.char_indices().take_while(|&(_, it)| !"{}$`'\"".contains(it));
        while let Some((length, flag)) = characters.next() {
            if flag == ')' {
                self.position += length + 2;
                return &text[..length];
            }
            if FLAGS_WITH_ARGUMENT.contains(flag) {
                let closer = match characters.next() {
                    Some((_, '(')) => ')',
                    Some((_, '[')) => ']',
                    Some((_, '<')) => '>',
                    Some((_, opener)) => opener,
                    None => break,
                };
                if !characters.any(|(_, it)| it == closer) {
                    break;
                }
            }
        }
        ""
    }

    fn zsh_operator(&mut self, operand: Context) -> Parsed<Operator<'a>> {
        let start = self.position;
        match self.rest() {
            [b'}', ..] => return Ok(Operator::None),
            [b'-' | b'=' | b'?' | b'+', ..] | [b':', b'-' | b'=' | b'?' | b'+', ..] => {
                return Ok(self.operator(operand)?.unwrap_or(Operator::None));
            }
            _ => {}
        }
        // Whatever the operator, zsh finds the closing brace in the same way.
        let word = self.word_in(operand)?;
        let operator = self.reread(self.text_from(start), start, |parser| {
            let operator = match parser.rest() {
                [b':', b'#' | b'|' | b'*' | b'^' | b'/' | b':', ..] => None,
                [b':', letter, ..] if letter.is_ascii_alphabetic() => parser.modifiers(),
                _ => parser.operator(operand)?,
            };
            Ok(operator.filter(|_| parser.rest().is_empty()))
        });
        Ok(self.recover(operator)?.flatten().unwrap_or(Operator::Invalid(word)))
    }
}
