//! What the languages' expressions have in common: operators, brackets, members and calls.

use super::operator::{Infix, level};
use super::{Context, Reader, is_word_byte};
use crate::languages::script::language::Language::{Awk, JavaScript, Perl, Php, Python, Ruby};
use crate::languages::script::tree::{Node, OLD, Operator};
use crate::model::value;

impl<'a> Reader<'a> {
    pub(super) fn expression(&mut self) -> Node<'a> {
        self.binary(level::ANY)
    }

    /// An expression whose operators bind at least as tightly as `loosest`.
    pub(super) fn binary(&mut self, loosest: u8) -> Node<'a> {
        self.nested(|reader| {
            let mut left = reader.prefixed();
            while let Some((infix, level, length)) = reader.infix() {
                // `a && b = c` assigns to b.
                let assigns = level == level::ASSIGN && reader.language != Python;
                if level < loosest && !assigns {
                    break;
                }
                let token = &reader.rest()[..length];
                reader.at += length;
                reader.peek_past_lines();
                left = reader.finish_infix(left, infix, level, token);
            }
            left
        })
    }

    fn finish_infix(
        &mut self,
        left: Node<'a>,
        infix: Infix,
        level: u8,
        token: &'a str,
    ) -> Node<'a> {
        match infix {
            Infix::Assign if self.language == Perl => {
                let right = self.binary(level::ASSIGN);
                self.perl_assign(left, right)
            }
            Infix::Assign => self.make.assign(left, self.binary(level::ASSIGN)),
            Infix::Combine(_) if token == ":=" => {
                self.make.block([self.make.assign(left, self.binary(level::ASSIGN))])
            }
            Infix::Combine(operator) => {
                self.make.combine(left, operator, self.binary(level::ASSIGN))
            }
            Infix::Choice if self.language == Python => {
                let condition = self.binary(level::OR);
                self.eat_word("else");
                self.make.choose(condition, left, self.binary(level::CHOICE))
            }
            Infix::Choice => {
                let context = Context { awaits_colon: true, multiline: true, ..self.context };
                let yes = self.within(context, |reader| reader.binary(level::ASSIGN));
                self.eat(":");
                self.peek_past_lines();
                self.make.choose(left, yes, self.binary(level::CHOICE))
            }
            Infix::Range => self.make.call(token, &[left, self.binary(level + 1)]),
            Infix::Pipe => {
                self.eat_word("getline");
                self.awk_getline(Some(left))
            }
            Infix::Cast => {
                self.skip_type();
                left
            }
            Infix::Plain(operator) | Infix::Negated(operator) => {
                let is_negated = match token {
                    "is" => self.eat_word("not"),
                    "not" => self.eat_word("in"),
                    _ => matches!(infix, Infix::Negated(_)),
                };
                let binds = self.language == Perl && operator == Operator::Match;
                self.subject = binds.then_some(left);
                let right = self.binary(level + 1);
                if binds && self.subject.take().is_none() {
                    return right;
                }
                if (self.language, operator) == (Ruby, Operator::Append)
                    && matches!(left, Node::Name(_))
                {
                    return self.make.combine(left, operator, right);
                }
                let node = Node::Binary(operator, self.make.keep([left, right]));
                if is_negated { self.make.not(node) } else { node }
            }
        }
    }

    fn prefixed(&mut self) -> Node<'a> {
        let first = self.peek();
        let second = self.ahead(1);
        let is_prefix = match first {
            b'-' if self.language == Perl && second.is_ascii_alphabetic() => {
                is_word_byte(self.ahead(2))
            }
            b'-' => second != b'>',
            b'!' | b'+' | b'~' => true,
            b'\\' => matches!(self.language, Perl | Php),
            b'@' | b'&' => self.language == Php,
            _ => false,
        };
        if !is_prefix {
            let primary = self.primary();
            return self.suffixed(primary);
        }
        let steps = second == first && matches!(first, b'+' | b'-');
        self.at += 1 + usize::from(steps);
        match (first, self.binary(level::PREFIX)) {
            (_, target) if steps => self.step(target, first),
            (b'!', operand) => self.make.not(operand),
            (b'-', Node::Number(number)) => Node::Number(-number),
            (b'-' | b'~', operand) => self.make.effects(operand),
            // A reference to a Perl array is not flattened into the list around it.
            (b'\\', Node::Spread(array)) => *array,
            (_, operand) => operand,
        }
    }

    pub(super) fn step(&self, target: Node<'a>, sign: u8) -> Node<'a> {
        self.make.combine(target, Operator::Add, Node::Number(if sign == b'+' { 1 } else { -1 }))
    }

    pub(super) fn primary(&mut self) -> Node<'a> {
        match self.peek() {
            b'0'..=b'9' => self.number(),
            b')' | b']' | b'}' | b',' | b';' | b'\n' | 0 => Node::Nothing,
            0xEF | 0xF4 if self.rest().starts_with(value::is_gap) => {
                let gap = value::gap_for(self.take_while(is_word_byte));
                self.make.call("eval", &[Node::Text(gap)])
            }
            first => match self.language {
                Python => self.python_primary(first),
                JavaScript => self.javascript_primary(first),
                Perl => self.perl_primary(first),
                Ruby => self.ruby_primary(first),
                Php => self.php_primary(first),
                Awk => self.awk_primary(first),
            },
        }
    }

    fn number(&mut self) -> Node<'a> {
        let digits = self.take_while(is_word_byte);
        if self.ahead(0) == b'.' && self.ahead(1).is_ascii_digit() {
            self.at += 1;
            self.take_while(is_word_byte);
            return Node::Unknown;
        }
        let parsed = match digits.split_at_checked(2) {
            Some(("0x" | "0X", hexadecimal)) => i64::from_str_radix(hexadecimal, 16),
            Some(("0o", octal)) => i64::from_str_radix(octal, 8),
            Some(("0b", binary)) => i64::from_str_radix(binary, 2),
            _ if digits.starts_with('0') => i64::from_str_radix(digits, 8),
            _ => digits.parse(),
        };
        parsed.map_or(Node::Unknown, Node::Number)
    }

    /// Members, calls and subscripts.
    fn suffixed(&mut self, mut node: Node<'a>) -> Node<'a> {
        loop {
            let first = self.peek();
            if matches!((first, self.ahead(1)), (b'+', b'+') | (b'-', b'-'))
                && !matches!(self.language, Python | Ruby)
            {
                self.at += 2;
                node = self.make.block([self.step(node, first), Node::Name(OLD)]);
                continue;
            }
            let longer = match self.language {
                Python => self.python_suffix(node, first),
                JavaScript => self.javascript_suffix(node, first),
                Perl => self.perl_suffix(node, first),
                Ruby => self.ruby_suffix(node, first),
                Php => self.php_suffix(node, first),
                Awk => None,
            };
            let Some(longer) = longer else { return node };
            node = longer;
        }
    }

    /// The items between the opening bracket that comes next and its partner.
    pub(super) fn bracketed(&mut self) -> &'a [Node<'a>] {
        self.skip_char();
        self.items_to_closer()
    }

    pub(super) fn items_to_closer(&mut self) -> &'a [Node<'a>] {
        self.listed_to_closer(Self::item)
    }

    /// What `read` gives for each place between commas, up to and past a closing bracket.
    pub(super) fn listed_to_closer(
        &mut self,
        read: impl Fn(&mut Self) -> Node<'a>,
    ) -> &'a [Node<'a>] {
        self.gather_within(Context::brackets(), |reader| {
            while !reader.eat_closer() {
                if !reader.eat(",") {
                    reader.push_next(&read);
                }
            }
        })
    }

    pub(super) fn eat_closer(&mut self) -> bool {
        let closes = matches!(self.peek(), b')' | b']' | b'}');
        self.at += usize::from(closes);
        closes || self.is_done()
    }

    /// Items with commas between them and no brackets around.
    pub(super) fn bare_items(&mut self) -> &'a [Node<'a>] {
        self.gather(|reader| {
            reader.push(Self::item);
            while reader.eat(",") {
                reader.peek_past_lines();
                reader.push(Self::item);
            }
        })
    }

    /// One element, argument or parameter.
    pub(super) fn item(&mut self) -> Node<'a> {
        let spreads = if matches!(self.language, Python | Ruby) { "*" } else { "..." };
        if self.language != Perl && self.eat(spreads) {
            let is_named = self.eat("*");
            let mut spread = Node::Spread(self.make.keep(self.binary(level::CHOICE)));
            if is_named {
                spread = Node::Spread(self.make.keep(Node::Map(self.make.keep([spread]))));
            }
            return spread;
        }
        let language = self.language;
        match language {
            Python => return self.python_item(),
            JavaScript => return self.javascript_item(),
            Ruby | Php if self.sees_label() => {
                let label = Node::Text(self.word());
                self.at += 1;
                return self.make.pair(label, self.binary(level::ASSIGN));
            }
            _ => {}
        }
        let item = self.binary(if self.language == Php { level::ANY } else { level::ASSIGN });
        let may_be_key = language == Ruby && !self.context.awaits_colon;
        if self.eat("=>") || (may_be_key && self.sees(": ") && self.eat(":")) {
            self.peek_past_lines();
            return self.make.pair(item, self.binary(level::ASSIGN));
        }
        if self.language == Perl { self.perl_flattened(item) } else { item }
    }

    /// Whether `name:` comes next.
    pub(super) fn sees_label(&mut self) -> bool {
        let length = self.peek_word().len();
        length > 0 && self.ahead(length) == b':' && self.ahead(length + 1) != b':'
    }

    /// The bracketed expression that comes next.
    pub(super) fn group(&mut self) -> Node<'a> {
        self.skip_char();
        let node = self.within(Context::brackets(), Self::expression);
        match self.items_to_closer() {
            [] => node,
            others => self.make.block([node, Node::Block(others)]),
        }
    }

    pub(super) fn index_suffix(&mut self, container: Node<'a>) -> Node<'a> {
        let key = match self.bracketed() {
            [] => Node::Nothing,
            [key] => *key,
            keys => Node::List(keys),
        };
        Node::Index(self.make.keep([container, key]))
    }

    pub(super) fn member_suffix(&mut self, receiver: Node<'a>) -> Node<'a> {
        Node::Member(self.make.keep(receiver), self.word())
    }

    /// A list, or a map if it has a pair.
    pub(super) fn collection(items: &'a [Node<'a>]) -> Node<'a> {
        let has_pair = items.iter().any(|item| matches!(item, Node::Pair(_)));
        if has_pair { Node::Map(items) } else { Node::List(items) }
    }

    /// What follows `del` or `delete`: an unknown change to a container.
    pub(super) fn deletion(&mut self) -> Node<'a> {
        match self.binary(level::PREFIX) {
            Node::Index(&[container, key]) => {
                self.make.call_method(container, "<delete>", &[self.make.not(key)])
            }
            Node::Member(&container, _) | Node::Call(Node::Library("[:]"), &[container, ..]) => {
                self.make.call_method(container, "<delete>", &[])
            }
            other => self.make.effects(other),
        }
    }

    /// Skips a character that starts no expression.
    pub(super) fn stray(&mut self) -> Node<'a> {
        self.skip_char();
        Node::Unknown
    }
}
