//! Pipelines, and commands with their arguments.

use super::text::Until;
use super::{
    DASHES, NEWLINES, Node, Parser, Redirection, Stage, StageKind, Word, WordKind, ends_word,
    is_name_char, is_quote,
};

impl<'a> Parser<'a> {
    /// Pipelines joined by `&&` and `||`.
    pub(super) fn chain(&mut self) -> Option<Node<'a>> {
        let mut links = vec![(false, self.pipeline()?)];
        while let Some(operator) = ["||", "&&"].into_iter().find(|operator| self.eat(operator)) {
            self.skip_lines();
            links.push((operator == "||", self.pipeline()?));
        }
        Some(if let [(_, only)] = links[..] { only } else { Node::Chain(self.keep(&links)) })
    }

    /// A pipeline, or an assignment.
    fn pipeline(&mut self) -> Option<Node<'a>> {
        let start = self.at;
        let first = if self.sees_expression() {
            let head = self.expression()?;
            if let Some(operator) = self.assignment_operator() {
                self.skip_lines();
                let value = self.statement()?;
                return Some(Node::Assign(operator, self.arena.alloc([head, value])));
            }
            self.stage(StageKind::Expression, head, start).filter(|stage| stage.words.is_empty())?
        } else {
            self.command()?
        };
        let mut stages = vec![first];
        while self.eat_pipe() {
            self.skip_lines();
            stages.push(self.command()?);
        }
        Some(match stages[..] {
            [Stage { kind: StageKind::Expression, head, redirections: [], .. }] => head,
            _ => Node::Pipeline(self.keep(&stages)),
        })
    }

    fn eat_pipe(&mut self) -> bool {
        let start = self.at;
        self.eat_ahead("|") && !self.sees("|") || self.back_to(start)
    }

    fn assignment_operator(&mut self) -> Option<&'a str> {
        self.skip_blanks();
        let operators = ["=", "+=", "-=", "*=", "/=", "%=", "??="];
        operators.into_iter().find(|operator| self.eat(operator)).map(|op| &op[..op.len() - 1])
    }

    fn sees_expression(&mut self) -> bool {
        let start = self.at;
        let is_number = self.number().is_some();
        self.at = start;
        let starts = |c: char| "$(@{[!+,".contains(c) || is_quote(c) || DASHES.contains(&c);
        is_number || self.peek().is_some_and(starts)
    }

    fn command(&mut self) -> Option<Stage<'a>> {
        let start = self.at;
        let follows_dot = |c: char| c.is_whitespace() || is_quote(c) || "$({".contains(c);
        let is_dotted = self.second().is_some_and(follows_dot) && self.eat(".");
        if is_dotted || self.eat("&") {
            self.skip_blanks();
        }
        let name = self.argument()?;
        self.stage(if is_dotted { StageKind::Dotted } else { StageKind::Command }, name, start)
    }

    fn sees_command_end(&self) -> bool {
        self.peek().is_none_or(|c| ";|&)}\r\n".contains(c))
    }

    /// The arguments and redirections that follow `head`.
    fn stage(&mut self, kind: StageKind, head: Node<'a>, start: usize) -> Option<Stage<'a>> {
        let (mut words, mut redirections) = (Vec::new(), Vec::new());
        let mut takes_parameters = true;
        loop {
            let source = self.since(start).trim_end();
            self.skip_blanks();
            if self.sees_command_end() {
                let (words, redirections) = (self.keep(&words), self.keep(&redirections));
                return Some(Stage { kind, head, words, redirections, source });
            }
            if self.sees(">") || self.second() == Some('>') && self.peek().is_some_and(is_stream) {
                redirections.extend(self.redirection()?);
            } else if self.eat("--%") {
                self.verbatim(&mut words);
            } else {
                let word = self.word(takes_parameters)?;
                takes_parameters &= word.source != "--";
                words.push(word);
            }
        }
    }

    /// Gives `Some(None)` for one such as `2>&1`, which opens no file.
    fn redirection(&mut self) -> Option<Option<Redirection<'a>>> {
        let takes_output = matches!(self.take_while(is_stream), "" | "1" | "*");
        self.next();
        if self.eat("&1") || self.eat("&2") {
            return Some(None);
        }
        let append = self.eat(">");
        self.skip_blanks();
        let start = self.at;
        let target = self.argument()?;
        Some(Some(Redirection { target, takes_output, append, source: self.since(start) }))
    }

    /// What follows `--%`, which goes to the program as it stands.
    fn verbatim(&mut self, words: &mut Vec<Word<'a>>) {
        let (start, mut is_quoted) = (self.at, false);
        while let Some(c) = self.peek().filter(|c| !NEWLINES.contains(c)) {
            if !is_quoted && (c == '|' || self.sees("&&")) {
                break;
            }
            is_quoted ^= c == '"';
            self.next();
        }
        let source = self.since(start);
        for text in crate::languages::windows::split_command_line(self.arena, source) {
            words.push(Word { kind: WordKind::Bare, value: Some(Node::Text(text)), source });
        }
    }

    fn word(&mut self, takes_parameters: bool) -> Option<Word<'a>> {
        let start = self.at;
        if takes_parameters && let Some(name) = self.parameter_name() {
            let has_colon = name.ends_with(':');
            if has_colon {
                self.skip_blanks();
            }
            let has_value = has_colon && !self.sees_command_end() || self.sees(".");
            let value = if has_value { Some(self.argument_list()?) } else { None };
            let kind = WordKind::Parameter(name);
            return Some(Word { kind, value, source: self.since(start) });
        }
        if self.sees("@") && self.second().is_some_and(is_name_char) {
            let value = self.variable();
            if self.peek().is_none_or(ends_word) {
                return Some(Word { kind: WordKind::Splat, value, source: self.since(start) });
            }
            self.at = start;
        }
        let kind = if self.sees_string() { WordKind::Quoted } else { WordKind::Bare };
        let (value, source) = (self.argument_list()?, self.since(start));
        let is_joined = matches!(value, Node::Array(_)) && !source.contains(char::is_whitespace);
        let kind = if is_joined { WordKind::Joined } else { kind };
        Some(Word { kind, value: Some(value), source })
    }

    fn parameter_name(&mut self) -> Option<&'a str> {
        let start = self.at;
        if self.eat_any(&DASHES) && self.peek().is_some_and(|c| c.is_alphabetic() || c == '_') {
            let name = self.at;
            self.take_while(|c| is_name_char(c) || c == '-');
            if self.eat(":") || self.peek().is_none_or(|c| c != ',' && ends_word(c) || c == '.') {
                return Some(self.since(name));
            }
        }
        self.at = start;
        None
    }

    fn eat_comma(&mut self) -> bool {
        let start = self.at;
        self.skip_blanks();
        self.eat(",") || self.back_to(start)
    }

    fn argument_list(&mut self) -> Option<Node<'a>> {
        let mut items = vec![self.argument()?];
        while self.eat_comma() {
            self.skip_lines();
            items.push(self.argument()?);
        }
        Some(if let [only] = items[..] { only } else { Node::Array(self.keep(&items)) })
    }

    pub(super) fn argument(&mut self) -> Option<Node<'a>> {
        let start = self.at;
        // `$a.b` is a member, but `$a\b` is one string.
        let is_lone_variable = self.sees_variable() && {
            self.variable()?;
            self.peek().is_none_or(ends_word) || self.sees_member() || self.sees("[")
        };
        self.at = start;
        let opens = ["(", "{", "$(", "@(", "@{"].iter().any(|open| self.sees(open));
        if is_lone_variable || opens || self.sees_string() {
            return self.nested(Self::postfix);
        }
        self.peek().filter(|&c| !ends_word(c) && c != '<')?;
        let word = self.expandable(Until::WordEnd)?;
        let number = self.since(start).parse().ok();
        let is_plain = |number: &i64| number.to_string() == self.since(start);
        Some(number.filter(is_plain).map_or(word, Node::Number))
    }
}

fn is_stream(c: char) -> bool {
    matches!(c, '1'..='6' | '*')
}
