//! `cmd` text to commands. Like `cmd` itself, it makes something of any text.

use crate::model::limits::{self, Limit};

pub enum Command<'a> {
    /// With its quotes, carets, variables and redirections.
    Simple(&'a str),
    /// Commands joined by `&` or line ends.
    Sequence(Vec<Command<'a>>),
    /// Each runs only if those before it have, and may not run then.
    Conditional(Vec<Command<'a>>),
    Pipeline(Vec<Command<'a>>),
    For {
        options: &'a str,
        variable: char,
        set: &'a str,
        body: Box<Command<'a>>,
    },
}

pub struct Parser<'a> {
    rest: &'a str,
    /// How many parentheses are open. Outside them `)` is text.
    groups: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, groups: 0, depth: 0 }
    }

    /// The next line, with the lines that its parentheses take in.
    pub fn line(&mut self) -> Result<Option<Command<'a>>, Limit> {
        self.rest = self.rest.trim_start();
        if self.rest.is_empty() { Ok(None) } else { self.sequence().map(Some) }
    }

    fn eat(&mut self, text: &str) -> bool {
        let rest = self.rest.trim_start_matches([' ', '\t', '\r']).strip_prefix(text);
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    fn keyword(&mut self, word: &str) -> bool {
        let rest = self.rest.trim_start_matches([' ', '\t']);
        let Some((start, after)) = rest.split_at_checked(word.len()) else { return false };
        let is_it = start.eq_ignore_ascii_case(word) && after.starts_with([' ', '\t', '(', '/']);
        self.rest = if is_it { after } else { self.rest };
        is_it
    }

    /// Text up to a character that `ends` it and is neither quoted nor escaped.
    fn until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        let (mut is_quoted, mut previous) = (false, ' ');
        let end = self.rest.find(|c| {
            let is_escaped = previous == '^' && !is_quoted || previous == '>' && c == '&';
            if !is_escaped || c != '\r' {
                previous = if is_escaped { ' ' } else { c };
            }
            is_quoted ^= c == '"' && !is_escaped;
            !is_escaped && (c == '\n' || !is_quoted && ends(c))
        });
        let text;
        (text, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        text
    }

    fn word(&mut self) -> &'a str {
        self.eat("");
        self.until(|c| c.is_whitespace() || c == '=')
    }

    fn sequence(&mut self) -> Result<Command<'a>, Limit> {
        let mut commands = Vec::new();
        loop {
            let mut chain = vec![self.pipeline()?];
            while self.eat("&&") || self.eat("||") {
                chain.push(self.pipeline()?);
            }
            commands.push(chain.remove(0));
            commands.extend((!chain.is_empty()).then_some(Command::Conditional(chain)));
            if !self.eat("&") {
                return Ok(Command::Sequence(commands));
            }
        }
    }

    fn pipeline(&mut self) -> Result<Command<'a>, Limit> {
        let mut stages = Vec::new();
        loop {
            self.depth += 1;
            if self.depth > limits::NESTING {
                return Err(Limit::Nesting);
            }
            stages.push(limits::with_stack(self.depth, || self.command())?);
            self.depth -= 1;
            if self.rest.trim_start().starts_with("||") || !self.eat("|") {
                break;
            }
        }
        Ok(if stages.len() == 1 { stages.remove(0) } else { Command::Pipeline(stages) })
    }

    fn simple(&mut self) -> Command<'a> {
        let in_group = self.groups > 0;
        Command::Simple(
            self.until(|c| c == '&' || c == '|' || c == ')' && in_group).trim_end_matches('\r'),
        )
    }

    fn command(&mut self) -> Result<Command<'a>, Limit> {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r', '@', ',', ';', '=']);
        if self.keyword("rem") || self.rest.starts_with(':') {
            self.until(|_| false);
            return Ok(Command::Simple(""));
        }
        if self.eat("(") {
            let mut lines = Vec::new();
            self.groups += 1;
            while !self.eat(")")
                && let Some(line) = self.line()?
            {
                lines.push(line);
            }
            self.groups -= 1;
            // What follows is a redirection, or `else`.
            lines.push(if self.keyword("else") {
                Command::Conditional(vec![self.sequence()?])
            } else {
                self.simple()
            });
            return Ok(Command::Sequence(lines));
        }
        if self.keyword("if") {
            self.keyword("/i");
            self.keyword("not");
            if !["exist", "defined", "errorlevel"].iter().any(|test| self.keyword(test)) {
                self.word();
                if !self.eat("==") {
                    self.word();
                }
            }
            self.word();
            return Ok(Command::Conditional(vec![self.sequence()?]));
        }
        if self.keyword("for") {
            let head = self.until(|c| c == '(').trim_end();
            let head = head.trim_end_matches("in").trim_end_matches("IN");
            let (options, variable) = head.rsplit_once('%').unwrap_or_default();
            let options = options.trim_end_matches('%');
            let variable = variable.chars().next().unwrap_or(' ');
            self.eat("(");
            let set = self.until(|c| c == ')');
            self.eat(")");
            self.keyword("do");
            return Ok(Command::For { options, variable, set, body: Box::new(self.sequence()?) });
        }
        Ok(self.simple())
    }
}

/// A simple command, taken apart.
#[derive(Default)]
pub struct Parts {
    /// Without carets or redirections.
    pub line: String,
    /// Each operator, without its stream's number, and its file.
    pub redirections: Vec<(&'static str, String)>,
}

impl Parts {
    pub fn of(text: &str) -> Self {
        let (mut parts, mut is_quoted, mut in_target) = (Self::default(), false, false);
        let mut chars = text.chars().peekable();
        while let Some(mut c) = chars.next() {
            is_quoted ^= c == '"';
            if !is_quoted && (c == '<' || c == '>') {
                let is_stream = parts.line.ends_with(" 1") || parts.line.ends_with(" 2");
                parts.line.truncate(parts.line.len() - usize::from(is_stream));
                let operator =
                    if c == '<' { "<" } else { chars.next_if_eq(&'>').map_or(">", |_| ">>") };
                in_target = chars.next_if_eq(&'&').and_then(|_| chars.next()).is_none();
                parts.redirections.extend(in_target.then(|| (operator, String::new())));
                continue;
            }
            let ends_target = !is_quoted && (c.is_whitespace() || ",;=".contains(c));
            if c == '^' && !is_quoted {
                while chars.next_if(|&c| c == '\r' || c == '\n').is_some() {}
                c = chars.next().unwrap_or(' ');
            }
            match parts.redirections.last_mut().filter(|_| in_target) {
                Some((_, target)) if ends_target => in_target = target.is_empty(),
                Some((_, target)) => target.extend((c != '"').then_some(c)),
                None => parts.line.push(c),
            }
        }
        parts
    }
}
