//! Python's statements, and what is peculiar to its expressions.

use super::operator::{Infix, level};
use super::string::{Escapes, Quoting};
use super::{Context, MODULE, Reader, is_word_byte};
use crate::languages::script::tree::{Node, OLD};

impl<'a> Reader<'a> {
    /// Moves to the next statement, and says whether there is one.
    fn next_python_statement(&mut self) -> bool {
        while self.eat(";") {}
        if self.peek() == b'\n' {
            self.peek_past_lines();
            // A form feed starts the count again.
            let before = self.source[..self.at].bytes().rev();
            self.indent = before.take_while(|byte| !matches!(byte, b'\n' | 0x0c)).count();
        }
        !self.is_done()
    }

    /// The statements that are indented further than `outer`.
    pub(super) fn python_suite(&mut self, outer: Option<usize>) -> Node<'a> {
        Node::Block(self.gather(|reader| {
            while reader.next_python_statement() && Some(reader.indent) > outer {
                reader.push_next(|reader| reader.nested(Self::python_statement));
            }
        }))
    }

    /// The rest of a heading, and the suite under it.
    fn python_body(&mut self, indent: usize) -> Node<'a> {
        while !self.eat(":") && !matches!(self.peek(), b'\n' | 0) {
            self.push_next(|reader| reader.binary(level::CHOICE));
            self.pending.pop();
        }
        self.indent = usize::MAX;
        self.python_suite(Some(indent))
    }

    fn eat_clause(&mut self, indent: usize, keyword: &str) -> bool {
        self.indent == indent && self.eat_word(keyword)
    }

    fn python_statement(&mut self) -> Node<'a> {
        let (start, indent) = (self.at, self.indent);
        if self.eat("@") {
            // The decorator may call what it is given.
            let decorator = self.expression();
            self.next_python_statement();
            let definition = self.nested(Self::python_statement);
            let Node::Assign([name, _]) = definition else {
                return self.make.block([decorator, definition]);
            };
            let decorated = self.make.apply(decorator, self.make.keep([*name]));
            return self.make.block([definition, decorated]);
        }
        match self.word() {
            "if" => self.python_if(indent),
            "for" => {
                let (target, collection) = (self.python_loop_target(), self.python_tuple());
                self.make.each(target, collection, self.python_body(indent))
            }
            "while" => self.make.repeat(self.expression(), self.python_body(indent)),
            "try" | "except" | "else" | "elif" => self.make.maybe(self.python_body(indent)),
            "finally" => self.python_body(indent),
            "with" => self.make.block([Node::Block(self.bare_items()), self.python_body(indent)]),
            "async" => self.nested(Self::python_statement),
            "def" => {
                let name = Node::Name(self.word());
                if self.peek() == b'[' {
                    self.bracketed();
                }
                let function = self.make.function(self.bracketed(), self.python_body(indent));
                self.make.assign(name, function)
            }
            "class" => {
                let name = Node::Name(self.word());
                let bases = if self.peek() == b'(' { self.bracketed() } else { &[] };
                let base = bases.first().copied().unwrap_or(Node::Nothing);
                let body = self.python_body(indent);
                self.make.assign(name, Node::Class(self.make.keep([base, body])))
            }
            "return" => Node::Return(self.make.keep(self.python_tuple())),
            "break" => Node::Break,
            "continue" => Node::Continue,
            "raise" | "assert" => self.python_tuple(),
            "del" => self.deletion(),
            "global" | "nonlocal" => {
                let names = self.bare_items().iter().map(|name| match *name {
                    Node::Name(name) => Node::Global(name),
                    other => other,
                });
                Node::Block(self.arena.alloc_slice_fill_iter(names))
            }
            "import" => self.python_imports(None),
            "from" => {
                let module = self.dotted_name();
                // `from .import name` needs no space.
                let module =
                    module.strip_suffix("import").filter(|it| it.ends_with('.')).unwrap_or(module);
                self.eat_word("import");
                self.python_imports(Some(module))
            }
            "match" | "case" if self.follows_keyword() => {
                let subject = self.binary(level::OR);
                self.make.block([subject, self.make.maybe(self.python_body(indent))])
            }
            _ => {
                self.at = start;
                self.python_assignment()
            }
        }
    }

    /// Whether the word just read is a soft keyword, and not a variable.
    fn follows_keyword(&mut self) -> bool {
        let next = self.peek();
        self.follows_space() && (is_word_byte(next) || b"'\"[({".contains(&next))
    }

    fn python_if(&mut self, indent: usize) -> Node<'a> {
        Node::If(self.gather(|reader| {
            loop {
                let arm = [reader.expression(), reader.python_body(indent)];
                reader.pending.extend(arm);
                if !reader.eat_clause(indent, "elif") {
                    break;
                }
            }
            if reader.eat_clause(indent, "else") {
                let arm = [Node::Bool(true), reader.python_body(indent)];
                reader.pending.extend(arm);
            }
        }))
    }

    fn dotted_name(&mut self) -> &'a str {
        self.peek();
        self.take_while(|byte| is_word_byte(byte) || byte == b'.')
    }

    fn python_imports(&mut self, module: Option<&'a str>) -> Node<'a> {
        if let Some(module) = module
            && self.eat("*")
        {
            return self.make.call("import *", &[Node::Text(module)]);
        }
        let context = if self.eat("(") { Context::brackets() } else { self.context };
        let make = self.make;
        let import = |name| make.call("__import__", &[Node::Text(name)]);
        let read_all = |reader: &mut Self| loop {
            let name = reader.dotted_name();
            let alias = reader.eat_word("as").then(|| reader.word());
            let (bound, value) = match (module, alias, name.split_once('.')) {
                (Some(_), ..) => (name, Node::Member(&MODULE, name)),
                (None, None, Some((package, _))) => {
                    (package, make.block([import(name), import(package)]))
                }
                _ => (name, import(name)),
            };
            reader.pending.push(make.assign(Node::Name(alias.unwrap_or(bound)), value));
            if !reader.eat(",") {
                reader.eat(")");
                break;
            }
        };
        let names = Node::Block(self.gather_within(context, read_all));
        module.map_or(names, |module| make.block([make.assign(MODULE, import(module)), names]))
    }

    fn python_assignment(&mut self) -> Node<'a> {
        let mut node = self.python_tuple();
        if self.peek() == b':' && self.ahead(1) != b'=' {
            self.at += 1;
            self.binary(level::CHOICE);
            // An annotation alone changes no value, but gives a record its next field.
            if matches!(node, Node::Name(_)) && self.peek() != b'=' {
                return self.make.assign(node, node);
            }
        }
        if let Some((Infix::Combine(operator), _, length)) = self.infix() {
            self.at += length;
            return self.make.combine(node, operator, self.python_tuple());
        }
        // A chain of targets is kept flat, so that it may have any length.
        let mut targets = Vec::new();
        while self.eat("=") {
            targets.push(std::mem::replace(&mut node, self.python_tuple()));
        }
        let make = self.make;
        match targets[..] {
            [] => node,
            [target] => make.assign(target, node),
            _ => Node::Block(self.gather(|reader| {
                reader.pending.push(make.assign(Node::Name(OLD), node));
                reader.pending.extend(targets.iter().map(|&it| make.assign(it, Node::Name(OLD))));
            })),
        }
    }

    /// One value, or several with commas between.
    fn python_tuple(&mut self) -> Node<'a> {
        let element = |reader: &mut Self| match reader.peek() {
            b'*' => reader.item(),
            _ => reader.binary(level::CHOICE),
        };
        let first = element(self);
        if self.peek() != b',' {
            return first;
        }
        Node::List(self.gather(|reader| {
            reader.pending.push(first);
            while reader.eat(",") && !matches!(reader.peek(), b'\n' | b'=') {
                reader.push(element);
            }
        }))
    }

    fn python_loop_target(&mut self) -> Node<'a> {
        let target =
            self.within(Context { in_loop_head: true, ..self.context }, Self::python_tuple);
        self.eat_word("in");
        target
    }

    /// An element, a named argument, a parameter, a `with` item or a whole comprehension.
    pub(super) fn python_item(&mut self) -> Node<'a> {
        let mut item = self.binary(level::CHOICE);
        if self.eat(":=") {
            item = self.make.block([self.make.assign(item, self.binary(level::CHOICE))]);
        }
        if self.context.multiline && self.eat(":") {
            item = self.make.pair(item, self.binary(level::CHOICE));
        }
        if self.eat("=") {
            let name = if let Node::Pair([name, _]) = item { *name } else { item };
            return self.make.assign(name, self.binary(level::CHOICE));
        }
        if !matches!(self.peek(), b'a' | b'f') {
            return item;
        }
        if self.eat_word("as") {
            return self.make.block([self.make.assign(self.binary(level::CHOICE), item)]);
        }
        match self.peek_word() {
            "for" | "async" => Node::Collect(self.make.keep(self.python_clauses(item))),
            _ => item,
        }
    }

    fn python_clauses(&mut self, item: Node<'a>) -> Node<'a> {
        self.nested(|reader| {
            reader.eat_word("async");
            if reader.eat_word("for") {
                let (target, collection) = (reader.python_loop_target(), reader.binary(level::OR));
                reader.make.each(target, collection, reader.python_clauses(item))
            } else if reader.eat_word("if") {
                reader.make.when(reader.binary(level::OR), reader.python_clauses(item))
            } else {
                Node::Yield(reader.make.keep(item))
            }
        })
    }

    pub(super) fn python_primary(&mut self, first: u8) -> Node<'a> {
        if self.python_string_prefix().is_some() {
            return self.python_strings();
        }
        if matches!(first, b'(' | b'[' | b'{') {
            let items = self.bracketed();
            let is_tuple = self.source[..self.at]
                .strip_suffix(')')
                .is_some_and(|inside| inside.trim_end().ends_with(','));
            return match (first, items) {
                (b'{', [pairs @ Node::Collect(_)]) => self.make.call("{for}", &[*pairs]),
                (_, [comprehension @ Node::Collect(_)]) => *comprehension,
                (b'(', [item]) if !is_tuple => *item,
                (b'{', [] | [Node::Spread(Node::Map(_)), ..]) => Node::Map(items),
                _ => Self::collection(items),
            };
        }
        match self.word() {
            "" => self.stray(),
            "None" => Node::Nothing,
            "True" => Node::Bool(true),
            "False" => Node::Bool(false),
            "not" => Node::Not(self.make.keep(self.binary(level::COMPARE))),
            "await" => self.binary(level::PREFIX),
            "yield" if self.eat_word("from") => self.make.yield_all(self.expression()),
            "yield" => Node::Yield(self.make.keep(self.python_tuple())),
            "lambda" => {
                let parameters = match self.peek() {
                    b':' => &[],
                    _ => self.within(Context::default(), Self::bare_items),
                };
                self.eat(":");
                self.make.lambda(parameters, self.binary(level::CHOICE))
            }
            name => Node::Name(name),
        }
    }

    /// The letters before the quote, if a string comes next.
    fn python_string_prefix(&self) -> Option<&'a str> {
        let is_prefix =
            |byte: u8| matches!(byte.to_ascii_lowercase(), b'r' | b'b' | b'f' | b'u' | b't');
        let length = (0..3).find(|&offset| !is_prefix(self.ahead(offset)))?;
        matches!(self.ahead(length), b'\'' | b'"').then(|| &self.rest()[..length])
    }

    fn python_strings(&mut self) -> Node<'a> {
        self.joined(|reader| {
            while let Some(prefix) = reader.python_string_prefix() {
                reader.at += prefix.len();
                let is_long = [reader.ahead(1), reader.ahead(2)] == [reader.ahead(0); 2];
                let close = &reader.rest()[..if is_long { 3 } else { 1 }];
                reader.at += close.len();
                let escapes =
                    if prefix.contains(['r', 'R']) { Escapes::Kept } else { Escapes::All };
                let interpolates = prefix.contains(['f', 'F', 't', 'T']);
                let string = reader.string(Quoting { close, open: None, escapes, interpolates });
                reader.pending.push(string);
                reader.peek();
            }
        })
    }

    pub(super) fn python_suffix(&mut self, node: Node<'a>, first: u8) -> Option<Node<'a>> {
        Some(match first {
            b'.' => {
                self.at += 1;
                self.member_suffix(node)
            }
            b'(' => {
                let make = self.make;
                let named = |argument: &Node<'a>| match *argument {
                    Node::Assign([Node::Name(name), value]) => make.pair(Node::Text(name), *value),
                    other => other,
                };
                let mut arguments = self.bracketed();
                if arguments.iter().any(|argument| matches!(argument, Node::Assign(_))) {
                    arguments = self.arena.alloc_slice_fill_iter(arguments.iter().map(named));
                }
                self.make.apply(node, arguments)
            }
            b'[' => self.python_subscript(node),
            _ => return None,
        })
    }

    fn python_subscript(&mut self, container: Node<'a>) -> Node<'a> {
        self.at += 1;
        let mut parts = [container, Node::Nothing, Node::Nothing, Node::Nothing];
        let mut count = 0;
        self.within(Context::brackets(), |reader| {
            for part in &mut parts[1..] {
                count += 1;
                if reader.peek() != b':' {
                    *part = reader.binary(level::CHOICE);
                }
                if !reader.eat(":") {
                    break;
                }
            }
        });
        match self.items_to_closer() {
            [] if count == 1 => Node::Index(self.make.keep([container, parts[1]])),
            [] => self.make.call("[:]", &parts),
            others => {
                let bounds = Node::Block(self.make.keep(parts));
                self.make.block([bounds, Node::Block(others), Node::Unknown])
            }
        }
    }
}
