//! Compound commands, function definitions and coprocesses.

use smallvec::SmallVec;

use super::ast::{CaseArm, Command, CommandKind, List, Part, Word};
use super::keyword::{Keyword, Lookahead};
use super::parser::{Parsed, Parser};
use super::word::Context;

impl<'a> Parser<'a> {
    /// `keyword` is what [`Self::peek_keyword`] gives here.
    #[inline]
    pub(super) fn command(&mut self, keyword: Lookahead) -> Parsed<Command<'a>> {
        self.check_memory()?;
        match keyword {
            None if self.peek() != b'(' => self.simple_command(),
            Some((Keyword::Time, _)) => self.simple_command(),
            _ => self.nested(|parser| parser.compound_command(keyword)),
        }
    }

    fn compound_command(&mut self, keyword: Lookahead) -> Parsed<Command<'a>> {
        let start = self.position;
        let kind = match keyword {
            None => self.parenthesized()?,
            Some((keyword, end)) => {
                self.position = end;
                self.after_keyword(keyword)?
            }
        };
        let mut span = self.span_from(start);
        let mut redirections = SmallVec::<[_; 2]>::new();
        while let Some(redirection) = self.redirection()? {
            span.end = redirection.span.end;
            redirections.push(redirection);
        }
        Ok(Command { kind, redirections: self.keep(&redirections), span })
    }

    fn after_keyword(&mut self, keyword: Keyword) -> Parsed<CommandKind<'a>> {
        match keyword {
            Keyword::OpenBrace => self.rest_of_group().map(CommandKind::Group),
            Keyword::OpenCondition => self.conditional(),
            Keyword::If => self.if_command(),
            Keyword::While | Keyword::Until => {
                let condition = self.body()?;
                let body = self.do_group()?;
                Ok(CommandKind::While { until: keyword == Keyword::Until, condition, body })
            }
            Keyword::For => self.for_command(),
            Keyword::Case => self.case_command(),
            Keyword::Function => self.function_command(),
            Keyword::Coproc => self.coprocess(),
            Keyword::Bang | Keyword::Time | Keyword::Closer => self.expected("a command"),
        }
    }

    fn parenthesized(&mut self) -> Parsed<CommandKind<'a>> {
        let mark = self.mark();
        if self.eat_token("((") {
            let expression = self.word_in(Context::Arithmetic)?;
            if self.eat_token("))") {
                return Ok(CommandKind::Arithmetic(expression));
            }
            self.rewind(mark)?;
        }
        self.expect("`(`")?;
        let body = self.body()?;
        self.expect("`)`")?;
        Ok(CommandKind::Subshell(body))
    }

    fn rest_of_group(&mut self) -> Parsed<List<'a>> {
        let body = self.body()?;
        self.expect_word("`}`")?;
        Ok(body)
    }

    fn do_group(&mut self) -> Parsed<List<'a>> {
        self.expect_word("`do`")?;
        let body = self.body()?;
        self.expect_word("`done`")?;
        Ok(body)
    }

    fn if_command(&mut self) -> Parsed<CommandKind<'a>> {
        let mut branches = SmallVec::<[_; 2]>::new();
        loop {
            let condition = self.body()?;
            self.expect_word("`then`")?;
            branches.push((condition, self.body()?));
            if !self.eat_word("elif") {
                break;
            }
        }
        let otherwise = if self.eat_word("else") { self.body()? } else { &[] };
        self.expect_word("`fi`")?;
        Ok(CommandKind::If { branches: self.keep(&branches), otherwise })
    }

    fn for_command(&mut self) -> Parsed<CommandKind<'a>> {
        self.skip_blanks();
        if self.eat_token("((") {
            let mut header = [Word::default(); 3];
            for (clause, closer) in header.iter_mut().zip(["`;`", "`;`", "`))`"]) {
                *clause = self.word_in(Context::ForClause)?;
                self.expect(closer)?;
            }
            let header = self.arena.alloc(header);
            return Ok(CommandKind::ArithmeticFor { header, body: self.for_body()? });
        }
        let name = self.word()?;
        let name = self.name_in(name);
        self.skip_lines()?;
        let words = if self.eat_word("in") { Some(self.words()?) } else { None };
        Ok(CommandKind::For { name, words, body: self.for_body()? })
    }

    fn for_body(&mut self) -> Parsed<List<'a>> {
        self.skip_blanks();
        self.eat(b';');
        self.skip_lines()?;
        if self.eat_word("{") { self.rest_of_group() } else { self.do_group() }
    }

    fn case_command(&mut self) -> Parsed<CommandKind<'a>> {
        let subject = self.word()?;
        self.skip_lines()?;
        self.expect_word("`in`")?;
        let mut arms = SmallVec::<[_; 4]>::new();
        loop {
            self.skip_lines()?;
            if self.eat_word("esac") {
                break;
            }
            let (patterns, body) = (self.case_patterns()?, self.list()?);
            let continues = self.eat_token(";;&") || self.eat_token(";&");
            arms.push(CaseArm { patterns, body, continues });
            if !continues && !self.eat_token(";;") {
                self.expect_word("`esac`")?;
                break;
            }
        }
        Ok(CommandKind::Case { subject, arms: self.keep(&arms) })
    }

    fn case_patterns(&mut self) -> Parsed<&'a [Word<'a>]> {
        self.eat(b'(');
        let mut patterns = SmallVec::<[_; 4]>::new();
        loop {
            patterns.push(self.word()?);
            self.skip_blanks();
            if !self.eat(b'|') {
                self.expect("`)`")?;
                return Ok(self.keep(&patterns));
            }
        }
    }

    fn function_command(&mut self) -> Parsed<CommandKind<'a>> {
        let name = self.word()?;
        self.eat_empty_parentheses();
        self.function_body(name)
    }

    pub(super) fn eat_empty_parentheses(&mut self) -> bool {
        self.skip_blanks();
        let start = self.position;
        let found = self.eat(b'(') && self.skip_blanks() == b')';
        self.position = if found { self.position + 1 } else { start };
        found
    }

    pub(super) fn function_body(&mut self, name: Word<'a>) -> Parsed<CommandKind<'a>> {
        self.skip_lines()?;
        if !self.at_compound_command() {
            return self.expected("a function body");
        }
        let body = self.command(self.peek_keyword())?;
        Ok(CommandKind::Function { name: self.name_in(name), body: self.arena.alloc(body) })
    }

    fn at_compound_command(&mut self) -> bool {
        use Keyword::{Case, For, If, OpenBrace, OpenCondition, Until, While};
        self.skip_blanks() == b'('
            || matches!(
                self.peek_keyword(),
                Some((OpenBrace | OpenCondition | If | While | Until | For | Case, _))
            )
    }

    /// The shell checks a name only at run time; one with quotes or expansions is left empty.
    fn name_in(&self, word: Word<'a>) -> &'a str {
        if let [Part::Literal(name)] = word.parts { name } else { "" }
    }

    fn coprocess(&mut self) -> Parsed<CommandKind<'a>> {
        if !self.at_compound_command() {
            let mark = self.mark();
            let name = self.word();
            match self.recover(name)? {
                Some(name) if self.at_compound_command() => {
                    let command = self.command(self.peek_keyword())?;
                    return Ok(CommandKind::Coprocess(self.after_expanding(name, command)));
                }
                _ => self.rewind(mark)?,
            }
        }
        let command = self.command(self.peek_keyword())?;
        Ok(CommandKind::Coprocess(self.arena.alloc(command)))
    }

    /// The tree has no place for a coprocess's name, so one that may hold a substitution becomes
    /// `case name in *) command;; esac`.
    fn after_expanding(&self, name: Word<'a>, mut command: Command<'a>) -> &'a Command<'a> {
        if self.name_in(name).is_empty() {
            let patterns = self.keep(&[Word { parts: &[Part::Literal("*")], span: name.span }]);
            let arm = CaseArm { patterns, body: self.list_of(command), continues: false };
            let kind = CommandKind::Case { subject: name, arms: self.keep(&[arm]) };
            command = Command { kind, redirections: &[], span: command.span };
        }
        self.arena.alloc(command)
    }
}
