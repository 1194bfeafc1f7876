//! Strings, bare words and variables' names.

use super::{
    DOUBLE_QUOTES, NEWLINES, Node, Parser, SINGLE_QUOTES, ends_word, is_name_char, is_quote,
};
use crate::model::bytes;
use crate::model::escapes::control;

/// What ends text in which `$` and backticks count.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Until {
    Quote,
    HereQuote,
    WordEnd,
    End,
}

impl<'a> Parser<'a> {
    pub(super) fn sees_string(&self) -> bool {
        let quote = if self.sees("@") { self.second() } else { self.peek() };
        quote.is_some_and(is_quote)
    }

    pub(super) fn string(&mut self) -> Option<Node<'a>> {
        let is_here = self.eat("@");
        let is_literal = SINGLE_QUOTES.contains(&self.next()?);
        if !is_here {
            return if is_literal { self.literal() } else { self.expandable(Until::Quote) };
        }
        self.take_while(|c| c.is_whitespace() && !NEWLINES.contains(&c));
        if self.eat_here_end(if is_literal { &SINGLE_QUOTES } else { &DOUBLE_QUOTES }) {
            return Some(Node::Text(""));
        }
        self.eat_newline().then_some(())?;
        if !is_literal {
            return self.expandable(Until::HereQuote);
        }
        let start = self.at;
        loop {
            let body = self.since(start);
            if self.eat_here_end(&SINGLE_QUOTES) {
                return Some(Node::Text(body));
            }
            self.next()?;
        }
    }

    fn eat_newline(&mut self) -> bool {
        self.eat("\r\n") || self.eat_any(&NEWLINES)
    }

    fn eat_here_end(&mut self, quotes: &[char]) -> bool {
        let start = self.at;
        self.eat_newline() && self.eat_any(quotes) && self.eat("@") || self.back_to(start)
    }

    /// What follows an opening single quote.
    fn literal(&mut self) -> Option<Node<'a>> {
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|c| !SINGLE_QUOTES.contains(&c)));
            self.next()?;
            match self.peek().filter(|c| SINGLE_QUOTES.contains(c)) {
                Some(_) => text.push(self.next()?),
                None => return Some(Node::Text(self.arena.alloc_str(&text))),
            }
        }
    }

    pub(super) fn expandable(&mut self, until: Until) -> Option<Node<'a>> {
        let (mut parts, mut text) = (Vec::new(), String::new());
        loop {
            let part = match (self.peek(), until) {
                (None, Until::Quote | Until::HereQuote) => return None,
                (None, _) => break,
                (Some(c), Until::WordEnd) if ends_word(c) => break,
                (Some(c), Until::WordEnd) if is_quote(c) => self.string()?,
                (Some(c), Until::Quote) if DOUBLE_QUOTES.contains(&c) => {
                    self.next();
                    if !self.peek().is_some_and(|c| DOUBLE_QUOTES.contains(&c)) {
                        break;
                    }
                    text.push(self.next()?);
                    continue;
                }
                (_, Until::HereQuote) if self.eat_here_end(&DOUBLE_QUOTES) => break,
                _ if self.eat("$(") => Node::Statements(self.statements_until(")")?),
                _ if self.sees_variable() => self.variable()?,
                _ => {
                    self.push_character(&mut text)?;
                    continue;
                }
            };
            if let Node::Text(quoted) = part {
                text.push_str(quoted);
                continue;
            }
            parts.extend([Node::Text(self.arena.alloc_str(&text)), part]);
            text.clear();
        }
        let last = Node::Text(self.arena.alloc_str(&text));
        if parts.is_empty() {
            return Some(last);
        }
        parts.push(last);
        Some(Node::Template(self.keep(&parts)))
    }

    /// Adds the next character to `text`, or what it stands for if it is escaped.
    fn push_character(&mut self, text: &mut String) -> Option<()> {
        if self.eat("`u{") {
            let code = u32::from_str_radix(self.take_while(|c| c.is_ascii_hexdigit()), 16).ok()?;
            text.push_str(&bytes::escape_char(char::from_u32(code).filter(|_| self.eat("}"))?));
        } else {
            text.push(if self.eat("`") { self.escape()? } else { self.next()? });
        }
        Some(())
    }

    /// What follows a backtick.
    fn escape(&mut self) -> Option<char> {
        let Some(c) = self.next() else { return Some('`') };
        Some(if c == '0' { '\0' } else { control(c).map_or(c, char::from) })
    }

    pub(super) fn sees_variable(&self) -> bool {
        self.sees("$") && self.second().is_some_and(|c| is_name_char(c) || "{?$^".contains(c))
    }

    /// A variable, from its `$` or `@`.
    pub(super) fn variable(&mut self) -> Option<Node<'a>> {
        self.next();
        if self.eat("{") {
            let mut name = String::new();
            while !self.eat("}") {
                self.push_character(&mut name)?;
            }
            return Some(Node::Variable(self.arena.alloc_str(&name)));
        }
        let start = self.at;
        if !self.eat_any(&['$', '^', '?']) {
            self.take_while(|c| is_name_char(c) || c == '?');
            while self.sees(":") && self.second().is_some_and(is_name_char) {
                self.next();
                self.take_while(is_name_char);
            }
        }
        Some(Node::Variable(self.since(start)))
    }
}
