//! Reads a sed script, in GNU's syntax or BSD's, one command at a time and without allocating.

use crate::model::value::is_gap;

/// A regular expression as written, between two of `delimiter`.
#[derive(Clone, Copy, Debug)]
pub struct Pattern<'a> {
    pub text: &'a str,
    pub delimiter: char,
    pub ignore_case: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Address<'a> {
    Line(usize),
    Last,
    /// `first~step`.
    Every(usize, usize),
    /// `+count`, which only ends a range.
    Further(usize),
    Matching(Pattern<'a>),
    /// One with a gap, or `~multiple`.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub enum Verb<'a> {
    Substitute {
        pattern: Pattern<'a>,
        replacement: &'a str,
        flags: &'a str,
        file: Option<&'a str>,
    },
    Transliterate {
        from: Pattern<'a>,
        to: &'a str,
    },
    /// Any other command, with its file, label, text or shell command.
    Letter(char, &'a str),
    /// What sed would reject, or a gap where a command should be.
    Invalid(&'a str),
}

#[derive(Clone, Copy, Debug)]
pub struct Command<'a> {
    pub first: Option<Address<'a>>,
    pub last: Option<Address<'a>>,
    pub negated: bool,
    pub verb: Verb<'a>,
}

/// The commands of a script. Reading goes on after an invalid one.
pub struct Commands<'a> {
    rest: &'a str,
}

impl<'a> Commands<'a> {
    pub fn new(script: &'a str) -> Self {
        Self { rest: script }
    }

    fn eat(&mut self, expected: char) -> bool {
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn take_char(&mut self) -> Option<char> {
        let taken = self.rest.chars().next()?;
        self.rest = &self.rest[taken.len_utf8()..];
        Some(taken)
    }

    fn skip_blanks(&mut self) {
        self.take_while(|c| c == ' ' || c == '\t');
    }

    fn number(&mut self) -> usize {
        self.take_while(|c| c.is_ascii_digit()).parse().unwrap_or(usize::MAX)
    }

    fn rest_of_line(&mut self) -> &'a str {
        self.skip_blanks();
        self.take_while(|c| c != '\n').trim_end_matches('\r')
    }

    /// Text up to an unescaped `delimiter`. Inside a pattern's brackets the delimiter is ordinary.
    fn delimited(&mut self, delimiter: char, is_pattern: bool) -> Option<&'a str> {
        let start = self.rest;
        loop {
            let length = start.len() - self.rest.len();
            match self.take_char()? {
                c if c == delimiter => return Some(&start[..length]),
                '\\' => _ = self.take_char(),
                '[' if is_pattern => self.skip_bracket()?,
                _ => {}
            }
        }
    }

    fn skip_bracket(&mut self) -> Option<()> {
        self.eat('^');
        self.eat(']');
        loop {
            match self.take_char()? {
                ']' => return Some(()),
                '[' if self.eat(':') => {
                    self.take_while(|c| c != ']');
                    self.eat(']');
                }
                _ => {}
            }
        }
    }

    fn address(&mut self) -> Option<Address<'a>> {
        self.skip_blanks();
        let address = match self.rest.chars().next()? {
            '0'..='9' => match self.number() {
                first if self.eat('~') => Address::Every(first, self.number()),
                line => Address::Line(line),
            },
            '$' if self.eat('$') => Address::Last,
            '+' if self.eat('+') => Address::Further(self.number()),
            '~' if self.eat('~') => {
                self.number();
                Address::Unknown
            }
            '/' | '\\' => {
                self.eat('\\');
                let delimiter = self.take_char()?;
                let text = self.delimited(delimiter, true)?;
                let ignore_case = self.take_while(|c| c == 'I' || c == 'M').contains('I');
                Address::Matching(Pattern { text, delimiter, ignore_case })
            }
            c if is_gap(c) => Address::Unknown,
            _ => return None,
        };
        if !self.rest.starts_with(is_gap) {
            return Some(address);
        }
        self.take_while(|c| c.is_ascii_digit() || is_gap(c));
        Some(Address::Unknown)
    }

    /// The text of `a`, `i`, `c` or `e`, which a backslash continues over lines.
    fn text(&mut self) -> &'a str {
        self.skip_blanks();
        if self.eat('\\') {
            self.eat('\r');
            self.eat('\n');
        }
        let whole = self.rest;
        self.delimited('\n', false).unwrap_or(whole)
    }

    fn verb(&mut self) -> Option<Verb<'a>> {
        let letter = self.take_char()?;
        let argument = match letter {
            's' | 'y' => {
                let delimiter = self.take_char()?;
                let text = self.delimited(delimiter, letter == 's')?;
                let replacement = self.delimited(delimiter, false)?;
                let flags = self.take_while(|c| c.is_ascii_digit() || "gpiImMe ".contains(c));
                let pattern = Pattern { text, delimiter, ignore_case: flags.contains(['i', 'I']) };
                if letter == 'y' {
                    return Some(Verb::Transliterate { from: pattern, to: replacement });
                }
                let file = self.eat('w').then(|| self.rest_of_line());
                return Some(Verb::Substitute { pattern, replacement, flags, file });
            }
            'a' | 'i' | 'c' | 'e' => self.text(),
            'r' | 'R' | 'w' | 'W' | '#' => self.rest_of_line(),
            ':' | 'b' | 't' | 'T' | 'v' | 'q' | 'Q' | 'l' => {
                self.skip_blanks();
                self.take_while(|c| !c.is_whitespace() && c != ';' && c != '}')
            }
            '{' | '}' | '=' | 'd' | 'D' | 'F' | 'g' | 'G' | 'h' | 'H' | 'n' | 'N' | 'p' | 'P'
            | 'x' | 'z' => "",
            _ => return None,
        };
        Some(Verb::Letter(letter, argument))
    }
}

impl<'a> Iterator for Commands<'a> {
    type Item = Command<'a>;

    fn next(&mut self) -> Option<Command<'a>> {
        self.take_while(|c| c.is_ascii_whitespace() || c == ';');
        let start = self.rest;
        if start.is_empty() {
            return None;
        }
        let first = self.address();
        self.skip_blanks();
        let last = if self.eat(',') { self.address() } else { None };
        let negated = self.take_while(|c| matches!(c, '!' | ' ' | '\t')).contains('!');
        let ends_here = self.rest.starts_with([';', '\n']);
        let verb = if ends_here { None } else { self.verb() };
        let verb = verb.unwrap_or_else(|| {
            self.take_while(|c| c != ';' && c != '\n');
            Verb::Invalid(&start[..start.len() - self.rest.len()])
        });
        Some(Command { first, last, negated, verb })
    }
}
