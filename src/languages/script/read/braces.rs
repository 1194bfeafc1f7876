//! The statements that JavaScript, PHP, Perl and awk share.

use super::operator::level;
use super::{Context, Reader};
use crate::languages::script::language::Language::{Awk, JavaScript, Perl, Php};
use crate::languages::script::tree::{Node, Operator};

impl<'a> Reader<'a> {
    /// Statements up to a closing brace, which is left. Functions are defined first.
    pub(super) fn statements(&mut self) -> Node<'a> {
        self.statements_until(|_| false)
    }

    fn statements_until(&mut self, is_end: fn(&str) -> bool) -> Node<'a> {
        let read_all = |reader: &mut Self| {
            let start = reader.pending.len();
            while reader.peek_past_lines() != b'}'
                && !reader.is_done()
                && !is_end(reader.peek_word())
            {
                if !reader.eat(";") {
                    reader.push_next(Self::statement);
                }
            }
            reader.pending[start..].sort_by_key(|node| !is_definition(node));
        };
        Node::Block(self.gather_within(Context::statements(self.language), read_all))
    }

    /// The statements in the braces that come next, if any do.
    pub(super) fn braced(&mut self) -> Node<'a> {
        if self.peek_past_lines() != b'{' {
            return Node::Nothing;
        }
        self.at += 1;
        let body = self.statements();
        self.eat("}");
        body
    }

    /// The body of a condition or a loop.
    fn body(&mut self) -> Node<'a> {
        if self.language == Php && self.eat(":") {
            return self.nested(|reader| {
                reader.statements_until(|word| word.starts_with("end") || word.starts_with("else"))
            });
        }
        self.peek_past_lines();
        let body = self.statement();
        self.eat(";");
        body
    }

    pub(super) fn statement(&mut self) -> Node<'a> {
        self.nested(|reader| {
            if reader.peek() == b'{' {
                return reader.braced();
            }
            let start = reader.at;
            let word = reader.word();
            if let Some(compound) = reader.compound(word) {
                return compound;
            }
            let simple = match reader.language {
                JavaScript => reader.javascript_statement(word),
                Php => reader.php_statement(word),
                Perl => reader.perl_statement(word),
                _ => reader.awk_statement(word),
            };
            simple.unwrap_or_else(|| {
                reader.at = start;
                let simple = reader.simple_statement();
                if reader.language == Perl { reader.perl_modified(simple) } else { simple }
            })
        })
    }

    fn simple_statement(&mut self) -> Node<'a> {
        if self.language != Perl {
            if self.eat_word("return") {
                self.skip_space(false);
                let value = if self.ahead(0) == b'\n' { Node::Nothing } else { self.expression() };
                return Node::Return(self.make.keep(value));
            } else if self.eat_word("break") {
                // With a label, it leaves more than is known here.
                let is_plain = self.peek() == b';' || self.language == Awk;
                return if is_plain { Node::Break } else { self.make.maybe(Node::Break) };
            } else if self.eat_word("continue") {
                return Node::Continue;
            }
        }
        let first = self.expression();
        if self.peek() != b',' {
            return first;
        }
        Node::Block(self.gather(|reader| {
            reader.pending.push(first);
            while reader.eat(",") {
                reader.push(Self::expression);
            }
        }))
    }

    fn compound(&mut self, word: &'a str) -> Option<Node<'a>> {
        Some(match (self.language, word) {
            (_, "if") | (Perl, "unless") => self.conditional(word == "unless"),
            (_, "while") | (Perl, "until") => {
                let (condition, mut body) = (self.condition(), self.body());
                if self.language == Perl && self.eat_word("continue") {
                    let once = self.make.each(Node::Unknown, Node::List(&[Node::Nothing]), body);
                    body = self.make.block([once, self.braced()]);
                }
                match self.language {
                    Perl => self.perl_while(word, condition, body),
                    _ => self.make.repeat(condition, body),
                }
            }
            (Perl, "for" | "foreach") => self.perl_for(),
            (Php, "foreach") => self.php_foreach(),
            (_, "for") => self.for_loop(),
            (JavaScript | Php | Awk, "do") => self.make.repeat(Node::Unknown, self.body()),
            (JavaScript | Php | Awk, "switch") => self.make.block([self.condition(), self.body()]),
            (JavaScript | Php | Awk, "case" | "default") if word == "case" || self.sees(":") => {
                if word == "case" {
                    self.within(Context { awaits_colon: true, ..self.context }, Self::expression);
                }
                self.eat(":");
                self.make.maybe(self.statements_until(|word| matches!(word, "case" | "default")))
            }
            (JavaScript | Php | Perl, "try" | "catch" | "finally") => {
                self.condition();
                self.make.maybe(self.braced())
            }
            _ => return None,
        })
    }

    fn condition(&mut self) -> Node<'a> {
        if self.peek() == b'(' { self.group() } else { Node::Unknown }
    }

    fn conditional(&mut self, mut is_negated: bool) -> Node<'a> {
        let read_arms = |reader: &mut Self| loop {
            let mut condition = reader.condition();
            if std::mem::take(&mut is_negated) {
                condition = reader.make.not(condition);
            }
            let arm = [condition, reader.body()];
            reader.pending.extend(arm);
            reader.peek_past_lines();
            if reader.eat_word("elsif") || reader.eat_word("elseif") {
                continue;
            }
            if !reader.eat_word("else") {
                break;
            }
            if !reader.eat_word("if") {
                let arm = [Node::Bool(true), reader.body()];
                break reader.pending.extend(arm);
            }
        };
        Node::If(self.gather(read_arms))
    }

    /// `for (…; …; …)`, and the forms with `in` and `of`.
    fn for_loop(&mut self) -> Node<'a> {
        self.eat_word("await");
        self.eat("(");
        let head = Context { in_loop_head: true, ..Context::brackets() };
        let first = self.within(head, |reader| match reader.peek_word() {
            "const" | "let" | "var" => {
                reader.word();
                reader.javascript_declarations()
            }
            _ => reader.simple_statement(),
        });
        let over_keys = self.eat_word("in");
        if !over_keys && !self.eat_word("of") {
            return self.counted_loop(first);
        }
        let mut collection = self.within(Context::brackets(), Self::expression);
        if over_keys {
            collection = self.make.call("for in", &[collection]);
        }
        self.items_to_closer();
        let target =
            if let Node::Block([Node::Assign([target, _])]) = first { *target } else { first };
        self.make.each(target, collection, self.body())
    }

    /// The rest of `for (first; …; …)`.
    pub(super) fn counted_loop(&mut self, first: Node<'a>) -> Node<'a> {
        self.eat(";");
        let condition = match self.within(Context::brackets(), Self::simple_statement) {
            Node::Nothing => Node::Unknown,
            condition => condition,
        };
        self.eat(";");
        let (step, body) = (Node::Block(self.items_to_closer()), self.body());
        self.make.block([first, Node::While(self.make.keep([condition, body, step]))])
    }

    fn php_foreach(&mut self) -> Node<'a> {
        self.eat("(");
        let collection = self.expression();
        self.eat_word("as");
        let (target, collection) = match self.items_to_closer() {
            [Node::Pair(both)] => (Node::List(*both), self.make.call("foreach =>", &[collection])),
            [target] => (*target, self.make.call("array_values", &[collection])),
            _ => (Node::Unknown, collection),
        };
        self.make.each(target, collection, self.body())
    }

    /// `name(parameters) { body }`, as a definition if it has a name.
    pub(super) fn function_after_keyword(&mut self) -> Node<'a> {
        self.eat("*");
        self.eat("&");
        let name = self.word();
        let function = self.parameters_and_body();
        if name.is_empty() { function } else { self.make.declare(Node::Name(name), function) }
    }

    pub(super) fn parameters_and_body(&mut self) -> Node<'a> {
        self.skip_type_arguments();
        let parameters = if self.peek() == b'(' { self.bracketed() } else { &[] };
        if self.eat_word("use") {
            self.condition();
        }
        self.skip_annotation();
        if self.eat("=>") {
            return self.make.lambda(parameters, self.binary(level::ASSIGN));
        }
        self.make.function(parameters, self.braced())
    }

    /// A JavaScript or PHP class, after its keyword.
    pub(super) fn class(&mut self) -> Node<'a> {
        let name = if self.peek_word() == "extends" { "" } else { self.word() };
        self.skip_type_arguments();
        let base =
            if self.eat_word("extends") { self.binary(level::PREFIX) } else { Node::Nothing };
        self.take_while(|byte| byte != b'{');
        self.eat("{");
        let read_members = |reader: &mut Self| {
            while !reader.eat_closer() {
                reader.push_next(|reader| reader.nested(Self::class_member));
            }
        };
        let body = Node::Block(self.gather_within(Context::brackets(), read_members));
        self.make.declare(Node::Name(name), Node::Class(self.make.keep([base, body])))
    }

    /// A modifier is read as a field without a value.
    fn class_member(&mut self) -> Node<'a> {
        let name = match self.peek() {
            b'{' => return self.braced(),
            b'[' => self.group(),
            b'\'' | b'"' => self.primary(),
            _ => Node::Name(self.word()),
        };
        if matches!(self.peek(), b'(' | b'<') {
            return self.make.declare(name, self.parameters_and_body());
        }
        self.eat("?");
        self.skip_annotation();
        if self.eat("=") { self.make.declare(name, self.expression()) } else { Node::Nothing }
    }

    /// A statement's modifier, in Perl or Ruby: `if`, `unless`, `while` or `until`.
    pub(super) fn modified(&mut self, statement: Node<'a>) -> Option<Node<'a>> {
        let word = self.peek_word();
        if !matches!(word, "if" | "unless" | "while" | "until" | "rescue") {
            return None;
        }
        self.word();
        let condition = self.expression();
        Some(match word {
            "if" => self.make.when(condition, statement),
            "unless" => self.make.when(self.make.not(condition), statement),
            "rescue" => Node::Binary(Operator::Otherwise, self.make.keep([statement, condition])),
            _ => self.perl_while(word, condition, statement),
        })
    }
}

fn is_definition(node: &Node<'_>) -> bool {
    let node = match node {
        Node::Block([definition, Node::Call(Node::Library("<export>"), _)]) => definition,
        _ => node,
    };
    matches!(node, Node::Assign([Node::Local(Node::Name(name)), Node::Function(_)]) if !name.starts_with('$'))
}
