//! `$name` and `${…}`.

use super::ast::{Fallback, Operator, Parameter, Part, ReplaceScope, Word};
use super::class::{NAME, SPECIAL_PARAMETER};
use super::context::Context;
use super::parser::{Parsed, Parser};
use super::word::Parts;

const FALLBACKS: [(u8, Fallback); 4] = [
    (b'-', Fallback::UseDefault),
    (b'=', Fallback::AssignDefault),
    (b'?', Fallback::Error),
    (b'+', Fallback::UseAlternative),
];

pub(super) fn named(name: &str) -> Parameter<'_> {
    Parameter { name, ..Parameter::default() }
}

impl<'a> Parser<'a> {
    /// What follows the `$` of `$name`, `$1` or `$@`.
    pub(super) fn bare_parameter(&mut self) -> Parsed<Part<'a>> {
        let parameter = match self.peek() {
            _ if self.is_zsh() => self.zsh_bare_parameter()?,
            b'0'..=b'9' => named(self.one_byte()),
            _ => named(self.parameter_name()),
        };
        Ok(Part::Parameter(self.arena.alloc(parameter)))
    }

    /// Takes a variable's name, a number or a special parameter. Empty if none comes next.
    pub(super) fn parameter_name(&mut self) -> &'a str {
        match self.peek() {
            b'0'..=b'9' => self.take_while(|byte| byte.is_ascii_digit()),
            byte if SPECIAL_PARAMETER.has(byte) => self.one_byte(),
            _ => self.name(),
        }
    }

    fn one_byte(&mut self) -> &'a str {
        self.position += 1;
        self.text_from(self.position - 1)
    }

    /// What follows the `$` of `${…}`.
    pub(super) fn braced_parameter(&mut self, context: Context) -> Parsed<Part<'a>> {
        self.position += 1;
        let mark = self.mark();
        let operand =
            if context.expands_as_quoted() { Context::QuotedOperand } else { Context::Operand };
        let parameter = if self.is_zsh() {
            Some(self.zsh_parameter(operand)?)
        } else {
            self.parameter(operand)?
        };
        if let Some(parameter) = parameter
            && self.eat(b'}')
        {
            return Ok(Part::Parameter(self.arena.alloc(parameter)));
        }
        self.rewind(mark)?;
        let word = self.word_in(operand)?;
        let text = self.text_from(mark.position);
        self.expect("`}`")?;
        // bash 5.3 runs `${ commands; }` and `${| commands; }`, which 5.2 rejects.
        if let Some(commands) = text.strip_prefix([' ', '\t', '\n', '|'])
            && commands.trim_end_matches([' ', '\t']).ends_with([';', '\n', '&', ')'])
        {
            return self.deferred_list(commands, mark.position).map(Part::CommandSubstitution);
        }
        let invalid = Parameter { operator: Operator::Invalid(word), ..named("") };
        Ok(Part::Parameter(self.arena.alloc(invalid)))
    }

    /// What is between the braces, unless the shell would reject it.
    fn parameter(&mut self, operand: Context) -> Parsed<Option<Parameter<'a>>> {
        let is_length = self.eat_prefix(b'#');
        let indirect = !is_length && self.eat_prefix(b'!');
        if self.peek() == b'$' && matches!(self.peek_second(), b'(' | b'{' | b'[' | b'\'') {
            return Ok(None);
        }
        let name = self.parameter_name();
        if name.is_empty() {
            return Ok(None);
        }
        let mut parameter = Parameter { indirect, ..named(name) };
        if self.eat(b'[') {
            parameter.index = Some(self.word_in(Context::SubscriptInBraces)?);
            if !self.eat(b']') {
                return Ok(None);
            }
        }
        let is_whole_array =
            matches!(parameter.index, Some(Word { parts: [Part::Literal("@" | "*")], .. }));
        parameter.operator = match self.peek() {
            _ if is_length => Operator::Length,
            b'}' if indirect && is_whole_array => Operator::Keys,
            b'}' => Operator::None,
            b'*' | b'@' if indirect && self.peek_second() == b'}' => {
                self.position += 1;
                Operator::Names
            }
            _ if let Some(operator) = self.operator(operand)? => operator,
            _ => return Ok(None),
        };
        parameter.indirect &= !matches!(parameter.operator, Operator::Keys | Operator::Names);
        Ok(Some(parameter))
    }

    /// Takes the `#` of `${#name}` or the `!` of `${!name}`, but not that of `${#}` or `${!:-x}`.
    fn eat_prefix(&mut self, prefix: u8) -> bool {
        if self.peek() != prefix {
            return false;
        }
        let (next, position) = self.visible_at(self.position + 1);
        let is_prefix = NAME.has(next)
            || (prefix == b'!' && matches!(next, b'#' | b'?' | b'@' | b'*'))
            || (SPECIAL_PARAMETER.has(next) && self.visible_at(position + 1).0 == b'}');
        is_prefix && self.eat(prefix)
    }

    pub(super) fn operator(&mut self, operand: Context) -> Parsed<Option<Operator<'a>>> {
        let colon = self.eat(b':');
        let sign = self.peek();
        if let Some(&(_, kind)) = FALLBACKS.iter().find(|row| row.0 == sign) {
            self.position += 1;
            return Ok(Some(Operator::Fallback { kind, colon, word: self.word_in(operand)? }));
        }
        if colon {
            let offset = self.word_in(Context::Offset)?;
            let length = if self.eat(b':') { Some(self.word_in(Context::Offset)?) } else { None };
            return Ok(Some(Operator::Substring { offset, length }));
        }
        if !b"#%^,~/@".contains(&sign) {
            return Ok(None);
        }
        self.position += 1;
        let doubled = self.eat(sign);
        Ok(Some(match sign {
            b'#' | b'%' => {
                let pattern = self.word_in(Context::Operand)?;
                Operator::Remove { suffix: sign == b'%', longest: doubled, pattern }
            }
            b'/' => self.replacement(doubled)?,
            b'@' if self.peek().is_ascii_alphabetic() && !doubled => {
                Operator::Transform(self.one_byte().as_bytes()[0].into())
            }
            b'@' => return Ok(None),
            _ => {
                let pattern = self.word_in(Context::Operand)?;
                Operator::ChangeCase { sign: sign.into(), all: doubled, pattern }
            }
        }))
    }

    /// What follows `${name/` or `${name//`.
    fn replacement(&mut self, all: bool) -> Parsed<Operator<'a>> {
        let scope = match () {
            () if all => ReplaceScope::All,
            () if self.eat(b'#') => ReplaceScope::Prefix,
            () if self.eat(b'%') => ReplaceScope::Suffix,
            () => ReplaceScope::First,
        };
        let start = self.position;
        let mut parts = Parts::new();
        // In `${name////x}` the third slash is the pattern.
        if all && self.eat(b'/') {
            parts.push(Part::Literal("/"));
        }
        parts.extend_from_slice(self.parts(Context::SearchPattern)?);
        let pattern = Word { parts: self.keep(&parts), span: self.span_from(start) };
        self.eat(b'/');
        Ok(Operator::Replace { scope, pattern, replacement: self.word_in(Context::Operand)? })
    }
}
