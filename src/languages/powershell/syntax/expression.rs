//! Operators and their operands.

use super::{DASHES, Member, Node, Parser, ends_word, is_name_char, is_quote, lower};
use crate::follow::text::is_among;

/// Operators that are not comparisons, loosest first.
const PRECEDENCE: [&str; 8] = ["and or xor", "band bor bxor", "", "??", "+ -", "* / %", "f", ".."];
const COMPARISON: usize = 2;

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Option<Node<'a>> {
        self.conditional(true)
    }

    /// Among a method's arguments, a comma makes no array.
    pub(super) fn conditional(&mut self, takes_commas: bool) -> Option<Node<'a>> {
        let condition = self.binary(0, takes_commas)?;
        if !self.eat("?") {
            return Some(condition);
        }
        let arm = |parser: &mut Self| parser.nested(|parser| parser.conditional(takes_commas));
        let yes = arm(self)?;
        self.expect(":")?;
        let no = arm(self)?;
        Some(Node::If(self.keep(&[(condition, yes), (Node::TRUE, no)])))
    }

    fn binary(&mut self, loosest: usize, takes_commas: bool) -> Option<Node<'a>> {
        let first = self.array(takes_commas)?;
        let mut rest = Vec::new();
        loop {
            self.skip_blanks();
            let start = self.at;
            let operator = self.operator().map(|operator| (operator, precedence(operator)));
            let Some((operator, level)) = operator.filter(|&(_, level)| level >= loosest) else {
                self.at = start;
                break;
            };
            rest.push((operator, self.binary(level + 1, takes_commas)?));
        }
        if rest.is_empty() {
            return Some(first);
        }
        Some(Node::Binary(self.arena.alloc(first), self.keep(&rest)))
    }

    fn operator(&mut self) -> Option<&'a str> {
        let symbol = ["..", "??", "+", "*", "/", "%"].into_iter().find(|symbol| self.eat(symbol));
        let operator = match symbol {
            Some(symbol) => symbol,
            None if !self.eat_any(&DASHES) => return None,
            None => match self.take_while(|c| c.is_ascii_alphabetic()) {
                "" => "-",
                word => return Some(lower(self.arena, word)),
            },
        };
        (!self.sees("=") && !self.sees(">")).then_some(operator)
    }

    fn array(&mut self, takes_commas: bool) -> Option<Node<'a>> {
        let first = self.unary()?;
        self.skip_blanks();
        if !takes_commas || !self.sees(",") {
            return Some(first);
        }
        let mut items = vec![first];
        while self.eat(",") {
            items.push(self.unary()?);
            self.skip_blanks();
        }
        Some(Node::Array(self.keep(&items)))
    }

    fn unary(&mut self) -> Option<Node<'a>> {
        self.skip_lines();
        self.nested(|parser| {
            let arena = parser.arena;
            if let Some(by) = parser.increment() {
                let target = arena.alloc(parser.unary()?);
                return Some(Node::Increment { target, by, gives_old: false });
            }
            let operator = match parser.peek()? {
                '[' => return parser.cast(),
                _ if parser.eat(",") => return Some(Node::Array(arena.alloc([parser.unary()?]))),
                _ if parser.eat("!") => "not",
                c if c == '+' || DASHES.contains(&c) => parser.operator()?,
                _ => {
                    let operand = parser.postfix()?;
                    let Some(by) = parser.increment() else { return Some(operand) };
                    let target = arena.alloc(operand);
                    return Some(Node::Increment { target, by, gives_old: true });
                }
            };
            Some(Node::Unary(operator, arena.alloc(parser.unary()?)))
        })
    }

    fn increment(&mut self) -> Option<i64> {
        if self.eat("++") { Some(1) } else { self.eat("--").then_some(-1) }
    }

    /// A type, which is a cast if an operand follows it.
    fn cast(&mut self) -> Option<Node<'a>> {
        let name = self.type_name()?;
        if self.sees_member() {
            return self.suffixes(Node::Type(name), self.at);
        }
        self.skip_blanks();
        let is_attribute = name.ends_with(')');
        let starts = |c: char| "$(@[!+".contains(c) || is_quote(c) || c.is_ascii_digit();
        let is_negative = self.sees("-") && self.second().is_some_and(|c| c.is_ascii_digit());
        if is_attribute || is_negative || self.peek().is_some_and(starts) || self.sees("{") {
            return Some(Node::Cast(name, self.arena.alloc(self.unary()?)));
        }
        Some(Node::Type(name))
    }

    /// A type or an attribute in its brackets, without `System.`.
    pub(super) fn type_name(&mut self) -> Option<&'a str> {
        self.next();
        let (start, mut open) = (self.at, 0);
        loop {
            match self.peek()? {
                ']' if open == 0 => break,
                c if is_quote(c) => drop(self.string()?),
                '{' => {
                    let block = self.nested(|parser| parser.block(&[]))?;
                    self.handlers.push(Node::Handler(self.arena.alloc(block)));
                }
                c => {
                    open += i32::from(c == '[') - i32::from(c == ']');
                    self.next();
                }
            }
        }
        let name = lower(self.arena, self.since(start).trim());
        self.next();
        Some(name.strip_prefix("system.").unwrap_or(name))
    }

    pub(super) fn postfix(&mut self) -> Option<Node<'a>> {
        let start = self.at;
        let operand = self.primary()?;
        self.suffixes(operand, start)
    }

    pub(super) fn sees_member(&self) -> bool {
        let rest = self.rest();
        let name = [".", "::", "?."].into_iter().find_map(|dot| rest.strip_prefix(dot));
        let starts = |c: char| is_name_char(c) || is_quote(c) || "$(\r\n".contains(c);
        name.is_some_and(|name| name.starts_with(starts))
    }

    fn suffixes(&mut self, mut target: Node<'a>, start: usize) -> Option<Node<'a>> {
        loop {
            if self.eat("[") || self.eat("?[") {
                let index = self.expression()?;
                self.expect("]")?;
                target = Node::Index(self.arena.alloc([target, index]));
            } else if self.sees_member() {
                self.take_while(|c| ".:?".contains(c));
                self.skip_lines();
                let name = match self.take_while(is_name_char) {
                    "" => self.primary()?,
                    name => Node::Text(name),
                };
                let arguments = match self.peek() {
                    Some('(') => Some(self.method_arguments()?),
                    Some('{') => Some(&self.arena.alloc([self.primary()?])[..]),
                    _ => None,
                };
                let member = Member { target, name, arguments, source: self.since(start) };
                target = Node::Member(self.arena.alloc(member));
            } else {
                return Some(target);
            }
            self.deepen()?;
        }
    }

    pub(super) fn method_arguments(&mut self) -> Option<&'a [Node<'a>]> {
        self.next();
        let mut arguments = Vec::new();
        while !self.eat_ahead(")") {
            arguments.push(self.conditional(false)?);
            self.eat_ahead(",");
        }
        Some(self.keep(&arguments))
    }

    fn primary(&mut self) -> Option<Node<'a>> {
        Some(match () {
            _ if self.sees_string() => self.string()?,
            _ if self.sees_variable() => self.variable()?,
            _ if self.eat("$(") => Node::Statements(self.statements_until(")")?),
            _ if self.eat("@(") => Node::Collect(self.statements_until(")")?),
            _ if self.eat("@{") => self.table()?,
            _ if self.sees("{") => Node::Block(self.arena.alloc(self.block(&[])?)),
            _ if self.sees("(") => Node::Parentheses(self.arena.alloc(self.parenthesized()?)),
            _ => self.number()?,
        })
    }

    fn table(&mut self) -> Option<Node<'a>> {
        let mut entries = Vec::new();
        loop {
            self.skip_separators();
            if self.eat("}") {
                return Some(Node::Table(self.keep(&entries)));
            }
            let key = match self.take_while(is_name_char) {
                "" => self.unary()?,
                name => Node::Text(name),
            };
            self.expect("=")?;
            self.skip_lines();
            entries.push((key, self.statement()?));
        }
    }

    /// A number, unless it is the start of a name such as `7z`.
    pub(super) fn number(&mut self) -> Option<Node<'a>> {
        let start = self.at;
        let sees_fraction =
            |parser: &Self| parser.sees(".") && parser.second().is_some_and(|c| c.is_ascii_digit());
        self.peek().filter(|c| c.is_ascii_digit() || sees_fraction(self))?;
        self.take_while(is_name_char);
        if sees_fraction(self) && self.eat(".") {
            self.take_while(is_name_char);
        }
        self.peek().is_none_or(|c| ends_word(c) || "+-*/%.]>=:#".contains(c)).then_some(())?;
        let text = lower(self.arena, self.since(start));
        if let Some(digits) = text.strip_prefix("0x") {
            return Some(i64::from_str_radix(digits, 16).map_or(Node::Fraction, Node::Number));
        }
        let units = ["kb", "mb", "gb", "tb", "pb", "l", "d", "u"];
        let digits = units.into_iter().find_map(|unit| text.strip_suffix(unit)).unwrap_or(text);
        text.parse().map(Node::Number).ok().or(digits.parse::<f64>().ok().map(|_| Node::Fraction))
    }
}

fn precedence(operator: &str) -> usize {
    let level = PRECEDENCE.iter().position(|level| is_among(operator, level));
    level.unwrap_or(COMPARISON)
}
