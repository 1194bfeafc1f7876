//! Shell arithmetic. `None` is a number that is not known.

use super::interpreter::Interpreter;
use super::variable::Value;
use super::variables::split_subscript;
use crate::model::value::{UNKNOWN, is_gap};

/// Binary operators with their precedence. A longer one comes before any that it starts with.
const BINARY: &[(&str, u8)] = &[
    ("||", 1),
    ("&&", 2),
    ("==", 6),
    ("!=", 6),
    ("<=", 7),
    (">=", 7),
    ("<<", 8),
    (">>", 8),
    ("**", 11),
    ("|", 3),
    ("^", 4),
    ("&", 5),
    ("<", 7),
    (">", 7),
    ("+", 9),
    ("-", 9),
    ("*", 10),
    ("/", 10),
    ("%", 10),
];

/// The most values of a variable for which an expression is still worked out.
const VALUES: usize = 16;

fn apply(operator: &str, left: i64, right: i64) -> Option<i64> {
    Some(match operator {
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<<" => left.wrapping_shl(right as u32),
        ">>" => left.wrapping_shr(right as u32),
        "**" => left.wrapping_pow(right.try_into().ok()?),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right)?,
        _ => left.checked_rem(right)?,
    })
}

fn literal(text: &str) -> Option<i64> {
    let (radix, digits) = match text.as_bytes() {
        _ if let Some((radix, digits)) = text.split_once('#') => (radix.parse().ok()?, digits),
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    (2..=36).contains(&radix).then(|| i64::from_str_radix(digits, radix).ok())?
}

impl<'a> Interpreter<'a> {
    /// Evaluates an expression, with its assignments and the substitutions in its subscripts.
    pub fn arithmetic(&mut self, expression: Value<'a>) -> Option<i64> {
        self.arithmetic_value(expression).known()?.parse().ok()
    }

    pub fn arithmetic_value(&mut self, expression: Value<'a>) -> Value<'a> {
        let is_certain = expression.texts.len() == 1;
        let value = expression.map(self.arena, |text| {
            let number = text.trim().parse().ok().filter(|_| !text.starts_with('0'));
            let number = number.or_else(|| Evaluator { shell: self, rest: text, is_certain }.all());
            number.map_or(UNKNOWN, |number: i64| self.number(number))
        });
        if value.texts.len() > VALUES { Value::UNKNOWN } else { Value { listed: false, ..value } }
    }
}

struct Evaluator<'s, 'a> {
    shell: &'s mut Interpreter<'a>,
    rest: &'a str,
    /// The part being read is surely evaluated, so its assignments surely happen.
    is_certain: bool,
}

impl<'a> Evaluator<'_, 'a> {
    fn all(&mut self) -> Option<i64> {
        if self.rest.trim().is_empty() {
            return Some(0);
        }
        let mut result = self.sequence();
        // Text that does not parse may still hold assignments and subscripts.
        while let Some(c) =
            self.rest.trim_start().chars().next().filter(|_| !self.shell.is_halted())
        {
            (self.rest, self.is_certain, result) =
                (&self.rest.trim_start()[c.len_utf8()..], false, None);
            self.sequence();
        }
        result
    }

    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn eat_step(&mut self) -> Option<i64> {
        if self.eat("++") { Some(1) } else { self.eat("--").then_some(-1) }
    }

    /// Reads a part that is one level deeper, and that may not be evaluated unless `is_certain`.
    fn nested(
        &mut self,
        is_certain: bool,
        read: impl FnOnce(&mut Evaluator<'_, 'a>) -> Option<i64>,
    ) -> Option<i64> {
        let (rest, is_certain) = (self.rest, self.is_certain && is_certain);
        let read = |shell: &mut Interpreter<'a>| {
            let mut inner = Evaluator { shell, rest, is_certain };
            (read(&mut inner), inner.rest)
        };
        let result;
        (result, self.rest) = self.shell.nest(read).unwrap_or((None, ""));
        result
    }

    fn sequence(&mut self) -> Option<i64> {
        let mut result = self.conditional();
        while self.eat(",") {
            result = self.conditional();
        }
        result
    }

    fn conditional(&mut self) -> Option<i64> {
        let condition = self.binary(0);
        if !self.eat("?") {
            return condition;
        }
        let then = self.nested(false, |inner| inner.sequence());
        self.eat(":");
        let otherwise = self.nested(false, |inner| inner.conditional());
        if condition? != 0 { then } else { otherwise }
    }

    fn binary(&mut self, above: u8) -> Option<i64> {
        let mut left = self.unary();
        while let Some(&(operator, precedence)) =
            BINARY.iter().find(|(operator, _)| self.rest.trim_start().starts_with(operator))
            && precedence > above
        {
            self.eat(operator);
            let right = self.nested(precedence > 2, |inner| {
                inner.binary(precedence - u8::from(operator == "**"))
            });
            left = left.zip(right).and_then(|(left, right)| apply(operator, left, right));
        }
        left
    }

    fn unary(&mut self) -> Option<i64> {
        if let Some(step) = self.eat_step() {
            let name = self.name();
            let new = self.load(name).map(|old| old.wrapping_add(step));
            return self.store(name, new);
        }
        if let Some(sign) = ["-", "+", "!", "~"].into_iter().find(|sign| self.eat(sign)) {
            let operand = self.nested(true, |inner| inner.unary())?;
            return Some(match sign {
                "-" => operand.wrapping_neg(),
                "!" => (operand == 0).into(),
                "~" => !operand,
                _ => operand,
            });
        }
        if self.eat("(") {
            let inner = self.nested(true, |inner| inner.sequence());
            return inner.filter(|_| self.eat(")"));
        }
        let name = self.name();
        if name.is_empty() || name.starts_with(|c: char| c.is_ascii_digit()) {
            return literal(name);
        }
        self.variable(name)
    }

    /// A name with its subscript, or a number.
    fn name(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '#' || is_gap(c);
        let mut end = text.find(|c| !is_in_name(c)).unwrap_or(text.len());
        if end > 0 && text[end..].starts_with('[') {
            let mut depth = 0;
            let closes = |byte: u8| {
                depth += i32::from(byte == b'[') - i32::from(byte == b']');
                depth == 0
            };
            end =
                text[end..].bytes().position(closes).map_or(text.len(), |length| end + length + 1);
        }
        self.rest = &text[end..];
        &text[..end]
    }

    fn variable(&mut self, name: &'a str) -> Option<i64> {
        if let Some(step) = self.eat_step() {
            let old = self.load(name);
            self.store(name, old.map(|old| old.wrapping_add(step)));
            return old;
        }
        let rest = self.rest.trim_start();
        let operators = ["", "+", "-", "*", "/", "%", "<<", ">>", "&", "^", "|"];
        let assigns = |operator: &&str| {
            rest.strip_prefix(operator)
                .is_some_and(|after| after.starts_with('=') && !after.starts_with("=="))
        };
        let Some(operator) = operators.into_iter().find(assigns) else { return self.load(name) };
        self.rest = &rest[operator.len() + 1..];
        let mut new = self.nested(true, |inner| inner.conditional());
        if !operator.is_empty() {
            new = self.load(name).zip(new).and_then(|(old, new)| apply(operator, old, new));
        }
        self.store(name, new)
    }

    fn load(&mut self, name: &'a str) -> Option<i64> {
        let shell = &mut *self.shell;
        let variable = match split_subscript(name) {
            Some((array, subscript)) => {
                let subscript = shell.expand_text(subscript);
                let slot = shell.nest(|shell| shell.slot(array, subscript))?;
                shell.element_at(shell.lookup(array), slot)
            }
            None if name.contains(is_gap) => return None,
            None => shell.lookup(name),
        };
        // A value is an expression in its turn. One that names its own variable is an error.
        let value = variable.value(shell.arena);
        if shell.active.contains(&name) {
            return None;
        }
        shell.active.push(name);
        let number = shell.nest(|shell| shell.arithmetic(value)).flatten();
        shell.active.pop();
        number
    }

    fn store(&mut self, name: &'a str, number: Option<i64>) -> Option<i64> {
        let stored = number.filter(|_| self.is_certain);
        let value =
            stored.map_or(Value::UNKNOWN, |number| self.shell.one(self.shell.number(number)));
        self.shell.nest(|shell| shell.assign_value(name, value));
        number
    }
}
