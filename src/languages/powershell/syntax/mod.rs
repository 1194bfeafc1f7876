//! PowerShell text to a tree, in one pass. Knows nothing of files or policy.

mod command;
mod expression;
mod statement;
mod text;
mod tree;

use bumpalo::Bump;
pub use tree::*;

use crate::model::limits::{self, Limit};

/// PowerShell takes typographic quotes and dashes for the plain ones.
const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
const DOUBLE_QUOTES: [char; 4] = ['"', '“', '”', '„'];
pub const DASHES: [char; 4] = ['-', '–', '—', '―'];
const NEWLINES: [char; 2] = ['\n', '\r'];

pub struct Script<'a> {
    pub block: &'a Block<'a>,
    /// The text from the first statement that does not parse.
    pub unparsed: &'a str,
}

pub fn parse<'a>(arena: &'a Bump, text: &'a str) -> Result<Script<'a>, Limit> {
    let mut parser = Parser::new(arena, text);
    let (block, _) = parser.block_contents(&[]);
    let unparsed = parser.rest();
    parser.limit.map_or(Ok(Script { block: arena.alloc(block), unparsed }), Err)
}

/// Reads `text` as the inside of a string in double quotes.
pub fn parse_template<'a>(arena: &'a Bump, text: &'a str) -> Option<Node<'a>> {
    Parser::new(arena, text).expandable(text::Until::End)
}

/// Each rule gives `None` for a syntax error.
struct Parser<'a> {
    arena: &'a Bump,
    text: &'a str,
    at: usize,
    depth: usize,
    limit: Option<Limit>,
    /// Blocks met inside attributes, until their statement ends.
    handlers: Vec<Node<'a>>,
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn is_quote(c: char) -> bool {
    SINGLE_QUOTES.contains(&c) || DOUBLE_QUOTES.contains(&c)
}

/// Whether `c` ends a bare word. `>` and `#` do not.
fn ends_word(c: char) -> bool {
    c.is_whitespace() || ";|&(){},".contains(c)
}

/// `text` in lower case, copied only if it has to be.
pub fn lower<'a>(arena: &'a Bump, text: &'a str) -> &'a str {
    if text.chars().any(char::is_uppercase) { arena.alloc_str(&text.to_lowercase()) } else { text }
}

impl<'a> Parser<'a> {
    fn new(arena: &'a Bump, text: &'a str) -> Self {
        Self { arena, text, at: 0, depth: 0, limit: None, handlers: Vec::new() }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.at]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn second(&self) -> Option<char> {
        self.rest().chars().nth(1)
    }

    fn next(&mut self) -> Option<char> {
        self.peek().inspect(|c| self.at += c.len_utf8())
    }

    fn sees(&self, text: &str) -> bool {
        self.rest().starts_with(text)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.sees(text);
        self.at += if is_there { text.len() } else { 0 };
        is_there
    }

    fn eat_any(&mut self, chars: &[char]) -> bool {
        self.peek().is_some_and(|c| chars.contains(&c)) && self.next().is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let start = self.at;
        self.at += self.rest().find(|c| !wanted(c)).unwrap_or(self.rest().len());
        self.since(start)
    }

    /// Skips blanks, comments and continued lines.
    fn skip_blanks(&mut self) {
        loop {
            self.take_while(|c| c.is_whitespace() && !NEWLINES.contains(&c));
            if self.eat("<#") {
                self.at += self.rest().find("#>").map_or(self.rest().len(), |end| end + 2);
            } else if self.eat("#") {
                self.take_while(|c| !NEWLINES.contains(&c));
            } else if self.sees("`") && self.second().is_some_and(char::is_whitespace) {
                self.next();
                if !self.eat("\r\n") {
                    self.next();
                }
            } else {
                return;
            }
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat_any(&NEWLINES) {
            self.skip_blanks();
        }
    }

    fn skip_separators(&mut self) {
        self.skip_lines();
        while self.eat(";") {
            self.skip_lines();
        }
    }

    /// Takes `text` if it comes next, on this line or a later one.
    fn eat_ahead(&mut self, text: &str) -> bool {
        let start = self.at;
        self.skip_lines();
        self.eat(text) || self.back_to(start)
    }

    fn back_to(&mut self, start: usize) -> bool {
        self.at = start;
        false
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.eat_ahead(text).then_some(())
    }

    /// Takes `word` in any case, unless it is the start of a command's name.
    fn keyword(&mut self, word: &str) -> bool {
        let start = self.at;
        self.skip_lines();
        let is_whole = |next: char| ends_word(next) || is_quote(next) || "$[@".contains(next);
        self.take_while(is_name_char).eq_ignore_ascii_case(word) && self.peek().is_none_or(is_whole)
            || self.back_to(start)
    }

    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let depth = self.depth;
        let result = self.deepen().and_then(|()| limits::with_stack(depth, || rule(self)));
        self.depth = depth;
        result
    }

    /// A pair of brackets takes two levels: a statement and an operand.
    fn deepen(&mut self) -> Option<()> {
        self.depth += 1;
        if self.depth > 2 * limits::NESTING {
            self.limit = Some(Limit::Nesting);
        } else if self.arena.allocated_bytes() > limits::MEMORY_BYTES {
            self.limit = Some(Limit::Memory);
        }
        self.limit.is_none().then_some(())
    }

    fn keep<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(items)
    }
}
