//! Statements, script blocks and definitions.

use super::{
    Block, DASHES, Jump, Node, Nodes, Parameter, Parser, Stage, StageKind, Switch, Word, WordKind,
    ends_word, is_name_char, lower,
};

type Rule<'a> = fn(&mut Parser<'a>) -> Option<Node<'a>>;

impl<'a> Parser<'a> {
    /// Statements up to a closing bracket or the end, and whether that was reached. If not, the
    /// position is the start of the statement that failed.
    fn statements(&mut self) -> (Nodes<'a>, bool) {
        let mut statements = Vec::new();
        loop {
            self.skip_separators();
            let start = self.at;
            let is_over = self.peek().is_none_or(|c| c == ')' || c == '}');
            let Some(statement) = (!is_over).then(|| self.statement()).flatten() else {
                self.at = start;
                return (self.keep(&statements), is_over);
            };
            statements.append(&mut self.handlers);
            statements.push(statement);
            // A job in the background.
            self.eat("&");
        }
    }

    pub(super) fn statements_until(&mut self, close: &str) -> Option<Nodes<'a>> {
        let (statements, is_whole) = self.statements();
        (is_whole && self.eat(close)).then_some(statements)
    }

    pub(super) fn statement(&mut self) -> Option<Node<'a>> {
        self.nested(|parser| {
            if parser.sees(":") && parser.second().is_some_and(is_name_char) {
                parser.take_while(|c| c == ':' || is_name_char(c));
                parser.skip_lines();
            }
            let rules: [(&str, Rule<'a>); 18] = [
                ("if", Self::if_statement),
                ("foreach", Self::foreach),
                ("for", Self::for_loop),
                ("while", Self::while_loop),
                ("do", Self::do_loop),
                ("switch", Self::switch),
                ("try", Self::try_statement),
                ("trap", Self::trap),
                ("function", |parser| parser.function(false)),
                ("filter", |parser| parser.function(true)),
                ("class", Self::class),
                ("enum", Self::enumeration),
                ("data", Self::body),
                ("return", |parser| parser.jump(Jump::Return)),
                ("exit", |parser| parser.jump(Jump::Return)),
                ("break", |parser| parser.jump(Jump::Break)),
                ("continue", |parser| parser.jump(Jump::Continue)),
                // What follows may still run, after a `catch` or a `trap`.
                ("throw", Self::optional_pipeline),
            ];
            match rules.into_iter().find(|(word, _)| parser.keyword(word)) {
                Some((_, rule)) => rule(parser),
                None => parser.chain(),
            }
        })
    }

    fn body(&mut self) -> Option<Node<'a>> {
        self.expect("{")?;
        self.statements_until("}").map(Node::Statements)
    }

    pub(super) fn parenthesized(&mut self) -> Option<Node<'a>> {
        self.expect("(")?;
        self.skip_lines();
        let inner = self.statement()?;
        self.expect(")").map(|()| inner)
    }

    fn condition(&mut self) -> Option<Node<'a>> {
        Some(Node::Parentheses(self.arena.alloc(self.parenthesized()?)))
    }

    fn optional_pipeline(&mut self) -> Option<Node<'a>> {
        self.skip_blanks();
        let is_absent = self.peek().is_none_or(|c| ";)}\r\n".contains(c));
        if is_absent { Some(Node::EMPTY) } else { self.statement() }
    }

    fn jump(&mut self, jump: Jump) -> Option<Node<'a>> {
        let value = self.optional_pipeline()?;
        Some(match (jump, value) {
            (Jump::Return, _) | (_, Node::Statements([])) => {
                Node::Jump(jump, self.arena.alloc(value))
            }
            // Labels are not tracked, so everything after the jump is taken to run.
            _ => value,
        })
    }

    fn if_statement(&mut self) -> Option<Node<'a>> {
        let mut arms = vec![(self.condition()?, self.body()?)];
        while self.keyword("elseif") {
            arms.push((self.condition()?, self.body()?));
        }
        if self.keyword("else") {
            arms.push((Node::TRUE, self.body()?));
        }
        Some(Node::If(self.keep(&arms)))
    }

    fn foreach(&mut self) -> Option<Node<'a>> {
        self.expect("(")?;
        self.skip_lines();
        let variable = self.variable()?;
        self.keyword("in").then(|| self.skip_lines())?;
        let collection = self.statement()?;
        self.expect(")")?;
        Some(Node::ForEach(self.arena.alloc([variable, collection, self.body()?])))
    }

    fn for_loop(&mut self) -> Option<Node<'a>> {
        self.expect("(")?;
        let mut parts = [Node::EMPTY; 3];
        for part in &mut parts {
            self.skip_lines();
            *part = self.optional_pipeline()?;
            self.eat_ahead(";");
        }
        self.expect(")")?;
        let [start, condition, step] = parts;
        let condition = if let Node::Statements([]) = condition { Node::TRUE } else { condition };
        let parts = self.arena.alloc([condition, self.body()?, step]);
        Some(Node::Statements(self.keep(&[start, Node::While { parts, body_first: false }])))
    }

    fn while_loop(&mut self) -> Option<Node<'a>> {
        let parts = self.arena.alloc([self.condition()?, self.body()?, Node::EMPTY]);
        Some(Node::While { parts, body_first: false })
    }

    fn do_loop(&mut self) -> Option<Node<'a>> {
        let body = self.body()?;
        let condition = match self.keyword("until") {
            true => Node::Unary("not", self.arena.alloc(self.condition()?)),
            false => self.keyword("while").then(|| self.condition())??,
        };
        let parts = self.arena.alloc([condition, body, Node::EMPTY]);
        Some(Node::While { parts, body_first: true })
    }

    fn switch(&mut self) -> Option<Node<'a>> {
        let (mut operator, mut subject) = (0, None);
        let mut operators = ["eq", "match", "like"];
        self.skip_lines();
        while self.eat_any(&DASHES) {
            let initial = self.take_while(is_name_char).chars().next()?.to_ascii_lowercase();
            self.skip_lines();
            match initial {
                'r' => operator = 1,
                'w' => operator = 2,
                'c' => operators = ["ceq", "cmatch", "clike"],
                'f' => subject = Some(self.lines_of_file()?),
                _ => {}
            }
            self.skip_lines();
        }
        let subject = subject.or_else(|| self.condition())?;
        self.expect("{")?;
        let mut clauses = Vec::new();
        while !self.eat_ahead("}") {
            self.skip_lines();
            let label = if self.keyword("default") { None } else { Some(self.argument()?) };
            clauses.push((label, self.body()?));
            self.skip_separators();
        }
        let switch =
            Switch { subject, operator: operators[operator], clauses: self.keep(&clauses) };
        Some(Node::Switch(self.arena.alloc(switch)))
    }

    /// The file of `switch -File`, as the command that reads it.
    fn lines_of_file(&mut self) -> Option<Node<'a>> {
        let start = self.at;
        let (value, source) = (Some(self.argument()?), self.since(start));
        let (kind, head) = (StageKind::Command, Node::Text("Get-Content"));
        let words = self.keep(&[Word { kind: WordKind::Quoted, value, source }]);
        Some(Node::Pipeline(self.keep(&[Stage { kind, head, words, redirections: &[], source }])))
    }

    /// Any types and attributes that come next.
    fn types(&mut self) -> Option<Vec<&'a str>> {
        let mut names = Vec::new();
        self.skip_lines();
        while self.sees("[") {
            names.push(self.type_name()?);
            self.eat_ahead(",");
            self.skip_lines();
        }
        Some(names)
    }

    fn try_statement(&mut self) -> Option<Node<'a>> {
        let body = self.body()?;
        let mut handlers = Vec::new();
        while self.keyword("catch") {
            self.types()?;
            handlers.push(self.body()?);
        }
        let last = if self.keyword("finally") { self.body()? } else { Node::EMPTY };
        Some(Node::Try(self.arena.alloc(body), self.keep(&handlers), self.arena.alloc(last)))
    }

    fn trap(&mut self) -> Option<Node<'a>> {
        self.types()?;
        Some(Node::Handler(self.arena.alloc(self.block(&[])?)))
    }

    /// A definition is an assignment to `$function:name`.
    fn function(&mut self, is_filter: bool) -> Option<Node<'a>> {
        self.skip_lines();
        let name = self.take_while(|c| !ends_word(c)).rsplit(':').next()?;
        let parameters = if self.eat_ahead("(") { self.parameters()? } else { &[] };
        let mut block = self.block(parameters)?;
        if is_filter && block.process.is_empty() {
            block.process = std::mem::take(&mut block.end);
        }
        let target = Node::Variable(self.arena.alloc_str(&format!("function:{name}")));
        Some(Node::Assign("", self.arena.alloc([target, Node::Block(self.arena.alloc(block))])))
    }

    fn enumeration(&mut self) -> Option<Node<'a>> {
        self.take_while(|c| c != '}');
        self.expect("}").map(|()| Node::EMPTY)
    }

    /// Each method becomes a function whose name starts with a dot, and a handler.
    fn class(&mut self) -> Option<Node<'a>> {
        self.take_while(|c| c != '{');
        self.expect("{")?;
        let mut members = Vec::new();
        while !self.eat_ahead("}") {
            while self.keyword("static") || self.keyword("hidden") || !self.types()?.is_empty() {}
            if self.sees("$") {
                members.push(self.statement()?);
            } else {
                let name = format!("function:.{}", self.take_while(is_name_char));
                self.expect("(")?;
                let parameters = self.parameters()?;
                if self.eat_ahead(":") && self.keyword("base") {
                    self.skip_blanks();
                    members.push(Node::Array(self.method_arguments()?));
                }
                let block = &*self.arena.alloc(self.block(parameters)?);
                let parts = [Node::Variable(self.arena.alloc_str(&name)), Node::Block(block)];
                members.extend([Node::Assign("", self.arena.alloc(parts)), Node::Handler(block)]);
            }
            self.skip_separators();
        }
        Some(Node::Cast("void", self.arena.alloc(Node::Statements(self.keep(&members)))))
    }

    /// What follows the `(` of a parameter list.
    fn parameters(&mut self) -> Option<&'a [Parameter<'a>]> {
        let mut parameters = Vec::new();
        while !self.eat_ahead(")") {
            let types = self.types()?;
            let Node::Variable(name) = self.sees_variable().then(|| self.variable())?? else {
                return None;
            };
            let default = if self.eat_ahead("=") { Some(self.conditional(false)?) } else { None };
            parameters.push(Parameter {
                name: lower(self.arena, name),
                default,
                is_switch: types.contains(&"switch"),
                is_piped: types.iter().any(|name| name.contains("valuefrompipeline")),
            });
            self.eat_ahead(",");
        }
        Some(self.keep(&parameters))
    }

    pub(super) fn block(&mut self, parameters: &'a [Parameter<'a>]) -> Option<Block<'a>> {
        self.expect("{")?;
        let (block, is_whole) = self.block_contents(parameters);
        (is_whole && self.eat("}")).then_some(block)
    }

    /// As much of a script or a block as parses, and whether that is all of it.
    pub(super) fn block_contents(&mut self, parameters: &'a [Parameter<'a>]) -> (Block<'a>, bool) {
        let start = self.at;
        let mut block = Block { parameters, ..Block::default() };
        let is_whole = self.sections(&mut block).is_some();
        if !is_whole && block.end.is_empty() {
            self.at = start;
        }
        (Block { source: self.since(start), ..block }, is_whole)
    }

    fn sections(&mut self, block: &mut Block<'a>) -> Option<()> {
        self.skip_separators();
        while self.keyword("using") {
            self.take_while(|c| !";\r\n".contains(c));
            self.skip_separators();
        }
        // Only an attribute has parentheses, and only an attribute can come before `param`.
        let first = self.rest().strip_prefix('[').unwrap_or("");
        if first.trim_start_matches(|c| is_name_char(c) || c == '.').starts_with('(') {
            self.types()?;
        }
        let start = self.at;
        if self.keyword("param") && self.eat_ahead("(") {
            block.parameters = self.parameters()?;
        } else {
            self.at = start;
        }
        let mut last = Vec::new();
        loop {
            self.skip_separators();
            let start = self.at;
            let names = ["begin", "process", "end", "clean", "dynamicparam"];
            let name = names.into_iter().find(|name| self.keyword(name));
            let Some(name) = name.filter(|_| self.eat_ahead("{")) else {
                self.at = start;
                break;
            };
            let statements = self.statements_until("}")?;
            match name {
                "begin" => block.begin = statements,
                "process" => block.process = statements,
                _ => last.extend(statements),
            }
        }
        let (statements, is_whole) = self.statements();
        block.end =
            if last.is_empty() { statements } else { self.keep(&[&last, statements].concat()) };
        is_whole.then_some(())
    }
}
