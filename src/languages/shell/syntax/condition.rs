//! `[[ … ]]`.

use smallvec::SmallVec;

use super::ast::{CommandKind, Condition, Part, Word};
use super::context::Context;
use super::parser::{Parsed, Parser};

const UNARY_LETTERS: &[u8] = b"abcdefghknoprstuvwxzGLNORS";
const BINARY_OPERATORS: [&str; 15] = [
    "==", "=", "!=", "=~", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef",
];

impl<'a> Parser<'a> {
    /// What follows `[[`.
    pub(super) fn conditional(&mut self) -> Parsed<CommandKind<'a>> {
        let condition = self.disjunction()?;
        self.expect_word("`]]`")?;
        Ok(CommandKind::Conditional(self.arena.alloc(condition)))
    }

    fn disjunction(&mut self) -> Parsed<Condition<'a>> {
        self.chain("||", Condition::Any, |parser| parser.chain("&&", Condition::All, Self::term))
    }

    fn chain(
        &mut self,
        operator: &str,
        join: fn(&'a [Condition<'a>]) -> Condition<'a>,
        operand: fn(&mut Self) -> Parsed<Condition<'a>>,
    ) -> Parsed<Condition<'a>> {
        let mut operands = SmallVec::<[_; 2]>::new();
        loop {
            operands.push(operand(self)?);
            self.skip_lines()?;
            if !self.eat_token(operator) {
                return Ok(if let [only] = *operands { only } else { join(self.keep(&operands)) });
            }
        }
    }

    fn term(&mut self) -> Parsed<Condition<'a>> {
        self.skip_lines()?;
        if self.eat_word("!") {
            return Ok(Condition::Not(self.arena.alloc(self.nested(Self::term)?)));
        }
        if self.eat(b'(') {
            let inner = self.nested(Self::disjunction)?;
            self.expect("`)`")?;
            return Ok(inner);
        }
        let left = self.operand(Context::Word)?;
        if let [Part::Literal(operator)] = left.parts
            && matches!(operator.as_bytes(), [b'-', letter] if UNARY_LETTERS.contains(letter))
        {
            return Ok(Condition::Unary(operator, self.operand(Context::Word)?));
        }
        self.skip_blanks();
        let operator = BINARY_OPERATORS.into_iter().find(|&operator| match operator {
            "<" | ">" => self.eat_token(operator),
            _ => self.eat_word(operator),
        });
        let Some(operator) = operator else { return Ok(Condition::Word(left)) };
        let context = if operator == "=~" { Context::Regex } else { Context::Word };
        Ok(Condition::Binary(left, operator, self.operand(context)?))
    }

    fn operand(&mut self, context: Context) -> Parsed<Word<'a>> {
        self.skip_blanks();
        match self.word_in(context)? {
            Word { parts: [] | [Part::Literal("]]")], .. } => self.expected("an operand"),
            word => Ok(word),
        }
    }
}
