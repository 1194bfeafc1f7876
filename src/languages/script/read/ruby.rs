//! Ruby's statements, and what is peculiar to its expressions.

use super::operator::level;
use super::string::Escapes;
use super::{Context, Reader, is_word_byte};
use crate::languages::script::tree::{BLOCK, Function, Node, OLD, Operator};

fn ends_statements(word: &str) -> bool {
    matches!(word, "end" | "else" | "elsif" | "when" | "in" | "rescue" | "ensure")
}

impl<'a> Reader<'a> {
    /// Statements up to a closing bracket or keyword, which is left.
    pub(super) fn ruby_statements(&mut self) -> Node<'a> {
        let read_all = |reader: &mut Self| {
            while !matches!(reader.peek_past_lines(), b'}' | b')') && !reader.is_done() {
                match reader.peek_word() {
                    word if ends_statements(word) => break,
                    "__END__" => reader.at = reader.source.len(),
                    _ if reader.eat(";") => {}
                    _ => reader.push_next(Self::ruby_statement),
                }
            }
        };
        Node::Block(self.gather_within(Context::default(), read_all))
    }

    fn ruby_statement(&mut self) -> Node<'a> {
        let mut statement = self.expression();
        if self.eat(",") {
            statement = match (statement, self.bare_items()) {
                (Node::Assign([target, first]), others) => {
                    self.make.assign(*target, self.ruby_list(*first, others))
                }
                (first, items) => self.ruby_multiple_assignment(first, items),
            };
        }
        while let Some(modified) = self.modified(statement) {
            statement = modified;
        }
        statement
    }

    fn ruby_list(&self, first: Node<'a>, others: &[Node<'a>]) -> Node<'a> {
        Node::List(self.arena.alloc_slice_copy(&[&[first], others].concat()))
    }

    /// `a, b = c, d` has been read as the items `a`, `b = c` and `d`.
    fn ruby_multiple_assignment(&self, first: Node<'a>, items: &[Node<'a>]) -> Node<'a> {
        for (index, item) in items.iter().enumerate() {
            if let Node::Assign(&[target, value]) = *item {
                let (targets, others) =
                    ([&items[..index], &[target]].concat(), &items[index + 1..]);
                let value = if others.is_empty() { value } else { self.ruby_list(value, others) };
                return self.make.assign(self.ruby_list(first, &targets), value);
            }
        }
        self.ruby_list(first, items)
    }

    /// Statements up to `end`, with any `rescue`, `when` and such clauses among them.
    fn ruby_body(&mut self) -> Node<'a> {
        Node::Block(self.gather(|reader| {
            reader.push(Self::ruby_statements);
            while !reader.eat_word("end") && ends_statements(reader.peek_word()) {
                reader.word();
                reader.push(|reader| reader.make.maybe(reader.ruby_statements()));
            }
        }))
    }

    fn ruby_condition(&mut self) -> Node<'a> {
        let condition =
            self.within(Context { in_loop_head: true, ..Context::default() }, Self::expression);
        self.eat_word("do");
        condition
    }

    fn ruby_if(&mut self, is_negated: bool) -> Node<'a> {
        let read_arms = |reader: &mut Self| {
            let first = reader.ruby_condition();
            let mut condition = if is_negated { reader.make.not(first) } else { first };
            loop {
                let arm = [condition, reader.ruby_statements()];
                reader.pending.extend(arm);
                condition = if reader.eat_word("elsif") {
                    reader.ruby_condition()
                } else if reader.eat_word("else") {
                    Node::Bool(true)
                } else {
                    break;
                };
            }
            reader.eat_word("end");
        };
        Node::If(self.gather(read_arms))
    }

    fn ruby_name(&mut self) -> &'a str {
        let length = self.word().len();
        let is_marked = length > 0 && matches!(self.ahead(0), b'?' | b'!') && self.ahead(1) != b'=';
        let start = self.at - length;
        self.at += usize::from(is_marked);
        &self.source[start..self.at]
    }

    fn ruby_definition(&mut self) -> Node<'a> {
        self.eat("self.");
        let name = self.take_while(|byte| !b" (;\n".contains(&byte));
        let parameters = match self.peek() {
            b'(' => self.bracketed(),
            b'\n' | b';' | b'=' => &[],
            _ => self.bare_items(),
        };
        let body = if self.eat("=") { self.expression() } else { self.ruby_body() };
        let function =
            Function { parameters, body: Node::Return(self.make.keep(body)), is_method: true };
        self.make.assign(Node::Name(name), Node::Function(self.make.keep(function)))
    }

    pub(super) fn ruby_primary(&mut self, first: u8) -> Node<'a> {
        match (first, self.ahead(1)) {
            (b'\'' | b'"' | b'`', _) => self.shell_like_string(),
            (b'/', _) => self.regex(),
            (b'<', _) if self.sees_heredoc() => self.heredoc(),
            (b'%', kind) => {
                self.at += 1 + usize::from(kind.is_ascii_alphabetic());
                match kind {
                    b'q' => self.quoted(Escapes::Quotes, false),
                    b'w' | b'W' | b'i' => self.quoted_words(),
                    b'x' => self.backquoted(),
                    b'r' => self.regex(),
                    _ => self.quoted(Escapes::All, true),
                }
            }
            (b'(', _) => {
                self.at += 1;
                let inner = self.ruby_statements();
                self.eat(")");
                inner
            }
            (b'[', _) => Node::List(self.bracketed()),
            (b'{', _) => Node::Map(self.bracketed()),
            (b'&', b':') => {
                self.at += 2;
                let (item, method) = (Node::Name("it"), self.ruby_name());
                self.make.lambda(self.make.keep([item]), self.make.call_method(item, method, &[]))
            }
            (b'&', _) | (b':', b'"' | b':') => {
                self.at += 1;
                self.nested(Self::primary)
            }
            (b':', _) => {
                self.at += 1;
                Node::Text(self.ruby_name())
            }
            (b'?', _) => {
                self.at += 1;
                let start = self.at;
                self.skip_char();
                Node::Text(&self.source[start..self.at])
            }
            (b'$' | b'@', next) => {
                let start = self.at;
                self.at += 1 + usize::from(next.is_ascii_punctuation());
                self.take_while(is_word_byte);
                Node::Name(&self.source[start..self.at])
            }
            (b'-', b'>') => {
                self.at += 2;
                let parameters = match self.peek() {
                    b'(' => self.bracketed(),
                    _ => self.make.keep([Node::Name(self.word())]),
                };
                self.ruby_block(parameters).unwrap_or(Node::Unknown)
            }
            _ => self.ruby_word(),
        }
    }

    fn ruby_word(&mut self) -> Node<'a> {
        match self.ruby_name() {
            "" => self.stray(),
            "nil" | "then" => Node::Nothing,
            "true" => Node::Bool(true),
            "false" => Node::Bool(false),
            "not" => Node::Not(self.make.keep(self.binary(level::ASSIGN))),
            word @ ("if" | "unless") => self.ruby_if(word == "unless"),
            "while" => self.make.repeat(self.ruby_condition(), self.ruby_body()),
            "until" => self.make.repeat(self.make.not(self.ruby_condition()), self.ruby_body()),
            "for" => {
                let target = self.ruby_condition();
                self.eat_word("in");
                self.make.each(target, self.ruby_condition(), self.ruby_body())
            }
            "begin" | "case" => self.ruby_body(),
            // Methods are kept by name alone, whichever class they are in.
            "class" | "module" => {
                self.take_while(|byte| byte != b'\n' && byte != b';');
                self.ruby_body()
            }
            "def" => self.ruby_definition(),
            // Naming a method here does not call it.
            "alias" | "undef" => {
                self.take_while(|byte| byte != b'\n' && byte != b';');
                Node::Nothing
            }
            "break" => Node::Break,
            "next" => Node::Continue,
            "return" if self.starts_ruby_argument() => {
                Node::Return(self.make.keep(self.binary(level::ASSIGN)))
            }
            "return" => Node::Return(&Node::Nothing),
            "_1" => Node::Name("it"),
            word => {
                let callee = Node::Name(if word == "yield" { BLOCK } else { word });
                self.ruby_call(callee).unwrap_or(callee)
            }
        }
    }

    /// Whether an argument without brackets comes next.
    fn starts_ruby_argument(&mut self) -> bool {
        self.skip_space(false);
        let is_tight = !b" =\n".contains(&self.ahead(1));
        self.follows_space()
            && match self.ahead(0) {
                b'"' | b'\'' | b'`' | b'@' | b'$' | b'[' | b'(' => true,
                b':' | b'%' | b'/' | b'*' | b'!' | b'-' => is_tight,
                b'&' => is_tight && self.ahead(1) != b'&',
                b'<' => self.sees_heredoc(),
                first if !is_word_byte(first) => false,
                _ => match self.peek_word() {
                    "if" | "unless" | "while" | "until" | "do" | "then" | "and" | "or" => false,
                    word => !ends_statements(word),
                },
            }
    }

    /// A call of `callee`, if arguments or a block come next.
    fn ruby_call(&mut self, callee: Node<'a>) -> Option<Node<'a>> {
        let arguments = if self.ahead(0) == b'(' {
            Some(self.bracketed())
        } else {
            let context = Context { in_loop_head: true, ..self.context };
            self.starts_ruby_argument().then(|| self.within(context, Self::bare_items))
        };
        let arguments = match self.ruby_block(&[Node::Name("it")]) {
            Some(block) => {
                self.arena.alloc_slice_copy(&[arguments.unwrap_or_default(), &[block]].concat())
            }
            None => arguments?,
        };
        Some(self.make.apply(callee, arguments))
    }

    fn ruby_block(&mut self, mut parameters: &'a [Node<'a>]) -> Option<Node<'a>> {
        let is_braced = self.eat("{");
        if !is_braced && (self.context.in_loop_head || !self.eat_word("do")) {
            return None;
        }
        if !self.eat("||") && self.eat("|") {
            let context = Context { awaits_redirection: true, ..Context::default() };
            parameters = self.within(context, Self::bare_items);
            self.eat("|");
        }
        let body = if is_braced { self.ruby_statements() } else { self.ruby_body() };
        if is_braced {
            self.eat("}");
        }
        Some(self.make.lambda(parameters, body))
    }

    pub(super) fn ruby_suffix(&mut self, node: Node<'a>, first: u8) -> Option<Node<'a>> {
        if first == b'[' && !self.follows_space() {
            return Some(self.index_suffix(node));
        }
        let start = self.at;
        self.peek_past_lines();
        if self.rest().starts_with("..") || !(self.eat(".") || self.eat("&.") || self.eat("::")) {
            self.at = start;
            return None;
        }
        self.peek_past_lines();
        let name = self.ruby_name();
        // `text.strip!` is `text = text.strip`.
        let receiver = match name.strip_suffix('!') {
            Some(name) => Node::Member(&Node::Name(OLD), name),
            None => Node::Member(self.make.keep(node), if name.is_empty() { "call" } else { name }),
        };
        let is_constant = name.starts_with(|c: char| c.is_ascii_uppercase());
        let call = self.ruby_call(receiver).unwrap_or_else(|| match is_constant {
            true => receiver,
            false => self.make.apply(receiver, &[]),
        });
        Some(match call {
            _ if name.ends_with('!') => self.make.update(node, call),
            Node::Call(_, [text]) if name == "concat" => {
                self.make.combine(node, Operator::Add, *text)
            }
            _ => call,
        })
    }
}
