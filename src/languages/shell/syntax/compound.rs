//! Compound commands, function definitions and coprocesses.

use smallvec::SmallVec;

use super::ast::{CaseArm, Command, CommandKind, List, Part, Word};
use super::context::Context;
use super::keyword::{Keyword, Lookahead};
use super::parser::{Parsed, Parser};
use super::redirection::Redirections;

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
        let mut redirections = Redirections::new();
        while let Some(end) = self.redirection(&mut redirections)? {
            span.end = end;
        }
        Ok(Command { kind, redirections: self.keep(&redirections), span })
    }

    /// A command without redirections that ends here.
    pub(super) fn command_from(&self, start: usize, kind: CommandKind<'a>) -> Command<'a> {
        Command { kind, redirections: &[], span: self.span_from(start) }
    }

    fn after_keyword(&mut self, keyword: Keyword) -> Parsed<CommandKind<'a>> {
        match keyword {
            Keyword::OpenBrace => {
                let body = self.rest_of_group()?;
                Ok(CommandKind::Group(if self.is_zsh() { self.with_always(body)? } else { body }))
            }
            Keyword::OpenCondition => self.conditional(),
            Keyword::If => self.if_command(),
            Keyword::While | Keyword::Until => {
                let condition = self.body()?;
                let body = self.loop_body()?;
                Ok(CommandKind::While { until: keyword == Keyword::Until, condition, body })
            }
            Keyword::For => self.for_command(),
            Keyword::Case => self.case_command(),
            Keyword::Foreach => self.zsh_for(true),
            Keyword::Repeat => self.repeat_command(),
            Keyword::Function if self.is_zsh() => self.zsh_function_command(),
            Keyword::Function => self.function_command(),
            Keyword::Coproc => self.coprocess(),
            Keyword::Bang | Keyword::Time | Keyword::Closer => self.expected("a command"),
        }
    }

    fn parenthesized(&mut self) -> Parsed<CommandKind<'a>> {
        if self.is_zsh() && self.eat_token("()") {
            return self.zsh_function_body(&[]);
        }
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

    pub(super) fn rest_of_group(&mut self) -> Parsed<List<'a>> {
        let body = self.body()?;
        self.expect_word("`}`")?;
        Ok(body)
    }

    pub(super) fn loop_body(&mut self) -> Parsed<List<'a>> {
        if !self.eat_word("do") {
            return if self.is_zsh() { self.short_body() } else { self.expected("`do`") };
        }
        let body = self.body()?;
        self.expect_word("`done`")?;
        Ok(body)
    }

    fn if_command(&mut self) -> Parsed<CommandKind<'a>> {
        let mut branches = SmallVec::<[_; 2]>::new();
        let mut is_short = loop {
            let condition = self.body()?;
            let is_short = !self.eat_word("then");
            if is_short && !self.is_zsh() {
                return self.expected("`then`");
            }
            branches.push((condition, if is_short { self.short_body()? } else { self.body()? }));
            self.skip_blanks();
            if !self.eat_word("elif") {
                break is_short;
            }
        };
        let mut otherwise: List<'a> = &[];
        if self.eat_word("else") {
            is_short = is_short && self.skip_lines()? == b'{';
            otherwise = if is_short { self.short_body()? } else { self.body()? };
        }
        if !is_short {
            self.expect_word("`fi`")?;
        }
        Ok(CommandKind::If { branches: self.keep(&branches), otherwise })
    }

    fn for_command(&mut self) -> Parsed<CommandKind<'a>> {
        self.skip_blanks();
        if self.eat_token("((") {
            let start = self.position;
            self.parts(Context::Arithmetic)?;
            let header = self.reread(self.text_from(start), start, Self::for_clauses)?;
            self.expect("`))`")?;
            return Ok(CommandKind::ArithmeticFor { header, body: self.for_body()? });
        }
        if self.is_zsh() {
            return self.zsh_for(false);
        }
        let name = self.word()?;
        let name = self.name_in(name);
        self.skip_lines()?;
        let words = if self.eat_word("in") { Some(self.words()?) } else { None };
        Ok(CommandKind::For { name, words, body: self.for_body()? })
    }

    fn for_clauses(&mut self) -> Parsed<&'a [Word<'a>; 3]> {
        let start = self.word_in(Context::ForClause)?;
        self.expect("`;`")?;
        let test = self.word_in(Context::ForClause)?;
        self.expect("`;`")?;
        Ok(self.arena.alloc([start, test, self.word_in(Context::ForClause)?]))
    }

    pub(super) fn for_body(&mut self) -> Parsed<List<'a>> {
        self.skip_blanks();
        self.eat(b';');
        self.skip_lines()?;
        if self.eat_word("{") { self.rest_of_group() } else { self.loop_body() }
    }

    fn case_command(&mut self) -> Parsed<CommandKind<'a>> {
        let subject = self.word()?;
        self.skip_lines()?;
        let closer = if self.is_zsh() && self.eat(b'{') {
            "}"
        } else {
            self.expect_word("`in`")?;
            "esac"
        };
        let mut arms = SmallVec::<[_; 4]>::new();
        loop {
            self.skip_lines()?;
            if self.eat_word(closer) {
                break;
            }
            let patterns = if self.is_zsh() {
                self.zsh_case_patterns()?
            } else {
                self.eat(b'(');
                self.case_patterns()?
            };
            let body = self.list()?;
            let continues = self.eat_token(";;&")
                || self.eat_token(";&")
                || (self.is_zsh() && self.eat_token(";|"));
            arms.push(CaseArm { patterns, body, continues });
            if !continues && !self.eat_token(";;") {
                if !self.eat_word(closer) {
                    return self.expected("`;;` or `esac`");
                }
                break;
            }
        }
        Ok(CommandKind::Case { subject, arms: self.keep(&arms) })
    }

    pub(super) fn case_patterns(&mut self) -> Parsed<&'a [Word<'a>]> {
        let mut patterns = SmallVec::<[_; 4]>::new();
        loop {
            let is_empty = self.is_zsh() && matches!(self.skip_blanks(), b'|' | b')');
            patterns.push(if is_empty { self.word_in(Context::Word)? } else { self.word()? });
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

    pub(super) fn at_compound_command(&mut self) -> bool {
        use Keyword::{Case, For, Foreach, If, OpenBrace, OpenCondition, Repeat, Until, While};
        self.skip_blanks() == b'('
            || matches!(
                self.peek_keyword(),
                Some((
                    OpenBrace | OpenCondition | If | While | Until | For | Foreach | Repeat | Case,
                    _
                ))
            )
    }

    /// The shell checks a name only at run time; one with quotes or expansions is left empty.
    pub(super) fn name_in(&self, word: Word<'a>) -> &'a str {
        if let [Part::Literal(name)] = word.parts { name } else { "" }
    }

    fn coprocess(&mut self) -> Parsed<CommandKind<'a>> {
        if !self.at_compound_command() && !self.is_zsh() {
            let mark = self.mark();
            let name = self.word();
            match self.recover(name)? {
                Some(name) if self.at_compound_command() => {
                    let command = self.command(self.peek_keyword())?;
                    let command = self.after_expanding(name, command);
                    return Ok(CommandKind::Coprocess(self.arena.alloc(command)));
                }
                _ => self.rewind(mark)?,
            }
        }
        let command = self.command(self.peek_keyword())?;
        Ok(CommandKind::Coprocess(self.arena.alloc(command)))
    }

    /// The tree has no place for a name that is expanded, so one that may hold a substitution becomes
    /// `case name in *) command;; esac`.
    pub(super) fn after_expanding(&self, name: Word<'a>, mut command: Command<'a>) -> Command<'a> {
        if self.name_in(name).is_empty() {
            let patterns = self.keep(&[Word { parts: &[Part::Literal("*")], span: name.span }]);
            let arm = CaseArm { patterns, body: self.list_of(command), continues: false };
            let kind = CommandKind::Case { subject: name, arms: self.keep(&[arm]) };
            command = Command { kind, redirections: &[], span: command.span };
        }
        command
    }
}
