//! zsh's short and alternative forms of compound commands.

use smallvec::SmallVec;

use crate::languages::shell::syntax::ErrorKind;
use crate::languages::shell::syntax::ast::{Command, CommandKind, List, Part, Redirection, Word};
use crate::languages::shell::syntax::class::NAME;
use crate::languages::shell::syntax::context::Context;
use crate::languages::shell::syntax::parser::{END, Parsed, Parser};
use crate::model::limits;

/// zsh's own name for an anonymous function.
const ANONYMOUS: &str = "(anon)";

impl<'a> Parser<'a> {
    /// `>file { … }`, whose `redirections` have been read from `start` on.
    pub fn redirected_compound(
        &mut self,
        start: u32,
        redirections: &[Redirection<'a>],
    ) -> Parsed<Command<'a>> {
        let mut command = self.command(self.peek_keyword())?;
        command.redirections = self.keep(&[redirections, command.redirections].concat());
        command.span.start = start;
        Ok(command)
    }

    /// `{ body } always { … }` runs both lists.
    pub fn with_always(&mut self, body: List<'a>) -> Parsed<List<'a>> {
        self.skip_blanks();
        if !self.eat_word("always") {
            return Ok(body);
        }
        self.skip_lines()?;
        self.expect("`{`")?;
        let always = self.rest_of_group()?;
        Ok(self.keep(&[body, always].concat()))
    }

    /// `{ list }`, or one statement, in place of `do … done` or `then … fi`.
    pub fn short_body(&mut self) -> Parsed<List<'a>> {
        if self.eat(b'{') {
            return self.rest_of_group();
        }
        if self.peek() == END {
            return Ok(&[]);
        }
        let statement = self.statement(self.peek_keyword())?;
        Ok(self.keep(&[statement]))
    }

    /// What follows `for` or `foreach`. With several names, each takes every word.
    pub fn zsh_for(&mut self, is_foreach: bool) -> Parsed<CommandKind<'a>> {
        let start = self.position;
        let mut names = SmallVec::<[_; 2]>::new();
        let words = loop {
            self.skip_blanks();
            if !names.is_empty() {
                let is_separated = matches!(self.peek(), b'\n' | b';');
                self.skip_lines()?;
                if self.eat_word("in") {
                    break Some(self.words()?);
                }
                if !is_separated && self.eat(b'(') {
                    break Some(self.rest_of_parentheses(Self::file_word)?);
                }
                if is_separated || self.peek_keyword().is_some() {
                    break None;
                }
            }
            match self.take_while(|byte| NAME.has(byte)) {
                "" => return self.expected("a name"),
                _ if names.len() == limits::NESTING => {
                    return self.fail(ErrorKind::TooDeep);
                }
                name => names.push(name),
            }
        };
        let mut body = if is_foreach { self.foreach_body()? } else { self.for_body()? };
        for name in names.drain(1..).rev() {
            body = self.list_of(self.command_from(start, CommandKind::For { name, words, body }));
        }
        Ok(CommandKind::For { name: names[0], words, body })
    }

    fn foreach_body(&mut self) -> Parsed<List<'a>> {
        self.skip_lines()?;
        if self.peek() == b'{' || self.end_of("do").is_some_and(|end| self.word_ends_at(end)) {
            return self.loop_body();
        }
        let body = self.list()?;
        self.expect_word("`end`")?;
        Ok(body)
    }

    /// `repeat count body` becomes `for ((count; RANDOM; )) body`, which runs any number of times.
    pub fn repeat_command(&mut self) -> Parsed<CommandKind<'a>> {
        let count = self.word()?;
        let test = Word { parts: &[Part::Literal("RANDOM")], ..count };
        let header = self.arena.alloc([count, test, Word { parts: &[], ..count }]);
        Ok(CommandKind::ArithmeticFor { header, body: self.for_body()? })
    }

    /// A `(` that begins an arm is either the optional one or the start of a group.
    pub fn zsh_case_patterns(&mut self) -> Parsed<&'a [Word<'a>]> {
        let mark = self.mark();
        let patterns = self.case_patterns();
        if let Some(patterns) = self.recover(patterns)? {
            return Ok(patterns);
        }
        self.rewind(mark)?;
        self.expect("`(`")?;
        self.case_patterns()
    }

    /// What follows `function`.
    pub fn zsh_function_command(&mut self) -> Parsed<CommandKind<'a>> {
        let mut names = SmallVec::<[_; 2]>::new();
        while !matches!(self.skip_blanks(), b'{' | b'(') && !self.word_ends_at(self.position) {
            names.push(self.word_in(Context::CommandName)?);
        }
        self.eat_empty_parentheses();
        self.zsh_function_body(&names)
    }

    /// Any command may be the body of any number of names. With none, it is called at once.
    pub fn zsh_function_body(&mut self, names: &[Word<'a>]) -> Parsed<CommandKind<'a>> {
        self.skip_lines()?;
        let start = self.position;
        let body = &*self.arena.alloc(self.nested(|parser| parser.command(parser.peek_keyword()))?);
        let define =
            |parser: &Self, name| parser.command_from(start, CommandKind::Function { name, body });
        let commands = match names {
            [name] if !self.name_in(*name).is_empty() => {
                return Ok(define(self, self.name_in(*name)).kind);
            }
            [] => {
                let name = Word { parts: &[Part::Quoted(ANONYMOUS)], span: body.span };
                let words = [&[name], self.words()?].concat();
                let call = CommandKind::Simple { assignments: &[], words: self.keep(&words) };
                vec![define(self, ANONYMOUS), self.command_from(start, call)]
            }
            _ => names
                .iter()
                .map(|&name| self.after_expanding(name, define(self, self.name_in(name))))
                .collect(),
        };
        let statements: Vec<_> =
            commands.into_iter().map(|command| self.list_of(command)[0]).collect();
        Ok(CommandKind::Group(self.keep(&statements)))
    }
}
