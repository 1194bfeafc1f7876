//! Scripts, lists and pipelines.

use smallvec::SmallVec;

use super::ast::{Command, Connector, List, Pipeline, Statement};
use super::keyword::{Keyword, Lookahead};
use super::parser::{END, Parsed, Parser};
use super::{Script, SyntaxError};

type Statements<'a> = SmallVec<[Statement<'a>; 8]>;

impl<'a> Parser<'a> {
    /// The shell runs each line before it reads the next, so an error spares those before it.
    pub(super) fn script(&mut self) -> Script<'a> {
        let mut statements = Statements::new();
        let mut error = None;
        while self.position < self.source.len() {
            let (complete, line_start) = (statements.len(), self.position);
            if self.line(&mut statements).is_err() {
                statements.truncate(complete);
                let (offset, unparsed_from) = match self.fixed_span {
                    Some(_) => (0, 0),
                    None => (self.position, line_start),
                };
                error = Some(SyntaxError { kind: self.error, offset, unparsed_from });
                break;
            }
        }
        Script { statements: self.keep(&statements), error }
    }

    /// Commands that the shell parses only when it runs them, so that an error in them is no
    /// error in the script. `text` and `start` are as for [`Self::reread`].
    pub(super) fn deferred_list(&mut self, text: &'a str, start: usize) -> Parsed<List<'a>> {
        let mut statements = Statements::new();
        let result = self.reread(text, start, |parser| {
            while parser.position < parser.source.len() {
                parser.nested(|parser| parser.line(&mut statements))?;
            }
            Ok(())
        });
        self.recover(result)?;
        Ok(self.keep(&statements))
    }

    fn line(&mut self, statements: &mut Statements<'a>) -> Parsed<()> {
        self.statements_on_line(statements)?;
        match self.peek() {
            b'\n' => self.newline(),
            END => Ok(()),
            _ => self.expected("a command or the end of the line"),
        }
    }

    /// Statements up to whatever cannot begin one, which is left for the caller.
    pub(super) fn list(&mut self) -> Parsed<List<'a>> {
        let mut statements = Statements::new();
        loop {
            self.statements_on_line(&mut statements)?;
            if self.peek() != b'\n' {
                return Ok(self.keep(&statements));
            }
            self.newline()?;
        }
    }

    /// The list in a compound command, which bash does not let be empty.
    pub(super) fn body(&mut self) -> Parsed<List<'a>> {
        match self.list()? {
            [] if !self.is_zsh() => self.expected("a command"),
            list => Ok(list),
        }
    }

    pub(super) fn list_of(&self, command: Command<'a>) -> List<'a> {
        let first = Pipeline { negated: false, commands: self.keep(&[command]) };
        self.keep(&[Statement { first, rest: &[], background: false }])
    }

    fn statements_on_line(&mut self, statements: &mut Statements<'a>) -> Parsed<()> {
        loop {
            match self.skip_blanks() {
                b';' if self.is_zsh() && self.at_semicolon() => {
                    self.position += 1;
                    continue;
                }
                END | b'\n' | b')' | b';' => break,
                _ => {}
            }
            let keyword = self.peek_keyword();
            if matches!(keyword, Some((Keyword::Closer, _))) {
                break;
            }
            let mut statement = self.statement(keyword)?;
            let separated = match self.peek() {
                b'&' => {
                    statement.background = true;
                    // zsh's `&|` and `&!` also disown the job.
                    if self.is_zsh() && matches!(self.rest(), [_, b'|' | b'!', ..]) {
                        self.position += 1;
                    }
                    true
                }
                b';' => self.at_semicolon(),
                _ => false,
            };
            statements.push(statement);
            if !separated {
                break;
            }
            self.position += 1;
        }
        Ok(())
    }

    fn at_end_of_list(&mut self, keyword: Lookahead) -> bool {
        matches!(self.peek(), END | b'\n' | b';' | b')')
            || matches!(keyword, Some((Keyword::Closer, _)))
    }

    /// Whether the `;` that comes next is not the start of what ends a `case` arm.
    pub(super) fn at_semicolon(&self) -> bool {
        !matches!(self.peek_second(), b';' | b'&' | b'|')
    }

    pub(super) fn statement(&mut self, keyword: Lookahead) -> Parsed<Statement<'a>> {
        let first = self.pipeline(keyword)?;
        let mut rest = SmallVec::<[_; 4]>::new();
        loop {
            let connector = match self.peek() {
                b'&' if self.eat_token("&&") => Connector::And,
                b'|' if self.eat_token("||") => Connector::Or,
                _ => return Ok(Statement { first, rest: self.keep(&rest), background: false }),
            };
            self.skip_lines()?;
            let keyword = self.peek_keyword();
            if !(self.is_zsh() && self.at_end_of_list(keyword)) {
                rest.push((connector, self.pipeline(keyword)?));
            }
        }
    }

    /// Takes the blanks after it too.
    fn pipeline(&mut self, mut keyword: Lookahead) -> Parsed<Pipeline<'a>> {
        let mut negated = false;
        while let Some((prefix @ (Keyword::Bang | Keyword::Time), end)) = keyword {
            if prefix == Keyword::Bang {
                negated = !negated;
                self.position = end;
            } else if !self.eat_time(end) {
                break;
            }
            self.skip_blanks();
            keyword = self.peek_keyword();
            if self.at_end_of_list(keyword) {
                return Ok(Pipeline { negated, commands: &[] });
            }
        }
        let mut commands = SmallVec::<[_; 4]>::new();
        loop {
            commands.push(self.command(keyword)?);
            if self.skip_blanks() != b'|' || self.peek_second() == b'|' {
                return Ok(Pipeline { negated, commands: self.keep(&commands) });
            }
            self.position += 1;
            self.eat(b'&');
            self.skip_lines()?;
            keyword = self.peek_keyword();
        }
    }

    /// Takes `time [-p] [--]`. With any other option it is left, since `sh` runs the program.
    fn eat_time(&mut self, end: usize) -> bool {
        let start = std::mem::replace(&mut self.position, end);
        self.skip_blanks();
        self.eat_word("-p");
        let is_keyword = self.skip_blanks() != b'-' || self.eat_word("--");
        if !is_keyword {
            self.position = start;
        }
        is_keyword
    }
}
