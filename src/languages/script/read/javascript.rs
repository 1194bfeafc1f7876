//! What is peculiar to JavaScript, and the TypeScript that has to be skipped.

use super::operator::level;
use super::string::Escapes;
use super::{Reader, is_word_byte};
use crate::languages::script::tree::Node;

/// How far ahead `<` is searched for a `>(` that makes it type arguments.
const TYPE_ARGUMENT_BYTES: usize = 80;

impl<'a> Reader<'a> {
    /// The statement that `word` has begun, unless it is an expression.
    pub(super) fn javascript_statement(&mut self, word: &'a str) -> Option<Node<'a>> {
        let next = self.peek();
        Some(match word {
            "const" | "let" | "var" => self.javascript_declarations(),
            "import" if !matches!(next, b'(' | b'.') => self.javascript_import(),
            "export" if matches!(next, b'{' | b'*') => self.javascript_import(),
            "export" | "default" | "declare" | "abstract" | "throw" if !b"=.(".contains(&next) => {
                Node::Nothing
            }
            "type" | "interface" | "enum" if is_word_byte(next) => {
                self.take_while(|byte| !b"={;".contains(&byte));
                self.eat("=");
                self.skip_type();
                Node::Nothing
            }
            _ => return None,
        })
    }

    pub(super) fn javascript_declarations(&mut self) -> Node<'a> {
        let read_all = |reader: &mut Self| loop {
            let target = reader.nested(Self::primary);
            reader.skip_annotation();
            let value = if reader.eat("=") { reader.binary(level::ASSIGN) } else { Node::Nothing };
            reader.pending.push(reader.make.declare(target, value));
            if !reader.eat(",") {
                break;
            }
        };
        Node::Block(self.gather(read_all))
    }

    /// `import a, * as b, { c as d } from "e"`, as assignments from `require("e")`.
    fn javascript_import(&mut self) -> Node<'a> {
        let module = Node::Name("<module>");
        let read_names = |reader: &mut Self| {
            let mut in_braces = false;
            loop {
                match reader.peek() {
                    b'{' | b'}' => in_braces = reader.ahead(0) == b'{',
                    b',' | b'*' => {}
                    _ => {
                        let name = reader.word();
                        if name.is_empty() || (name == "from" && !in_braces) {
                            break;
                        }
                        let alias = if reader.eat_word("as") { reader.word() } else { name };
                        let is_part = in_braces && name != "default";
                        let value = if is_part {
                            Node::Member(reader.make.keep(module), name)
                        } else {
                            module
                        };
                        reader.pending.push(reader.make.declare(Node::Name(alias), value));
                        continue;
                    }
                }
                reader.at += 1;
                if !in_braces
                    && reader.source[..reader.at].ends_with('}')
                    && reader.peek_word() != "from"
                {
                    break;
                }
            }
        };
        let names = Node::Block(self.gather(read_names));
        if self.eat("=") {
            return self.make.block([self.make.declare(module, self.expression()), names]);
        }
        if !matches!(self.peek(), b'\'' | b'"') {
            return Node::Nothing;
        }
        let source = self.quoted(Escapes::All, false);
        self.make.block([self.make.declare(module, self.make.call("require", &[source])), names])
    }

    pub(super) fn javascript_item(&mut self) -> Node<'a> {
        let item = self.binary(level::ASSIGN);
        self.eat("?");
        if !self.eat(":") {
            return item;
        }
        self.skip_type();
        if self.eat("=") { self.make.assign(item, self.binary(level::ASSIGN)) } else { item }
    }

    pub(super) fn javascript_primary(&mut self, first: u8) -> Node<'a> {
        match first {
            b'\'' | b'"' | b'`' => return self.quoted(Escapes::All, first == b'`'),
            b'/' => return self.regex(),
            b'[' => return Node::List(self.bracketed()),
            b'{' => {
                self.at += 1;
                return Node::Map(self.listed_to_closer(|reader| reader.nested(Self::property)));
            }
            b'(' => {
                let items = self.bracketed();
                if !self.context.awaits_colon {
                    self.skip_annotation();
                }
                return match items {
                    _ if self.eat("=>") => self.arrow(items),
                    [item] => *item,
                    _ => Node::Block(items),
                };
            }
            _ => {}
        }
        match self.word() {
            "" => self.stray(),
            "null" | "undefined" => Node::Nothing,
            "true" => Node::Bool(true),
            "false" => Node::Bool(false),
            "function" => self.function_after_keyword(),
            "class" => self.class(),
            "new" | "await" | "async" => self.nested(Self::primary),
            "delete" => self.deletion(),
            "typeof" | "void" => self.make.effects(self.binary(level::PREFIX)),
            "yield" if self.eat("*") => self.make.yield_all(self.binary(level::ASSIGN)),
            "yield" => Node::Yield(self.make.keep(self.binary(level::ASSIGN))),
            name if self.eat("=>") => self.arrow(self.make.keep([Node::Name(name)])),
            name => Node::Name(name),
        }
    }

    fn arrow(&mut self, parameters: &'a [Node<'a>]) -> Node<'a> {
        if self.peek() == b'{' {
            return self.make.function(parameters, self.braced());
        }
        self.make.lambda(parameters, self.binary(level::ASSIGN))
    }

    fn property(&mut self) -> Node<'a> {
        let key = match self.peek() {
            b'.' => return self.item(),
            b'[' => self.group(),
            b'\'' | b'"' => self.quoted(Escapes::All, false),
            _ => Node::Text(self.word()),
        };
        let value = match (self.peek(), key) {
            (b'(', _) => self.parameters_and_body(),
            _ if self.eat(":") => self.binary(level::ASSIGN),
            (_, Node::Text(name)) if self.eat("=") => {
                self.make.assign(Node::Name(name), self.binary(level::ASSIGN))
            }
            (_, Node::Text(name)) => Node::Name(name),
            _ => Node::Unknown,
        };
        self.make.pair(key, value)
    }

    pub(super) fn javascript_suffix(&mut self, node: Node<'a>, first: u8) -> Option<Node<'a>> {
        Some(match (first, self.ahead(1)) {
            // What follows a function's or a class's declaration is a new statement.
            _ if matches!(node, Node::Assign([Node::Local(_), _]))
                && !self.source[..self.at].ends_with(')') =>
            {
                return None;
            }
            (b'.', b'.') => return None,
            (b'.', _) | (b'?', b'.') => {
                self.at += if first == b'?' { 2 } else { 1 };
                self.eat("#");
                if matches!(self.peek(), b'(' | b'[') { node } else { self.member_suffix(node) }
            }
            (b'(', _) => self.make.apply(node, self.bracketed()),
            (b'[', _) => self.index_suffix(node),
            (b'`', _) => self.make.apply(node, self.arena.alloc([self.quoted(Escapes::All, true)])),
            (b'!', b'.' | b')' | b',' | b';' | b'[') => {
                self.at += 1;
                node
            }
            (b'<', _) if self.sees_type_arguments() => {
                self.skip_type_arguments();
                node
            }
            _ => return None,
        })
    }

    fn sees_type_arguments(&self) -> bool {
        let is_part = |byte: &&u8| is_word_byte(**byte) || b"<>[]{}, .|:;'\"".contains(byte);
        let length =
            self.rest().as_bytes().iter().take(TYPE_ARGUMENT_BYTES).take_while(is_part).count();
        !self.follows_space() && self.ahead(length - 1) == b'>' && self.ahead(length) == b'('
    }

    pub(super) fn skip_type_arguments(&mut self) {
        if self.peek() == b'<' {
            self.take_while(|byte| byte != b'(' && byte != b'{');
        }
    }

    /// Skips `: type`, if that comes next.
    pub(super) fn skip_annotation(&mut self) {
        if self.eat(":") {
            self.skip_type();
        }
    }

    pub(super) fn skip_type(&mut self) {
        let (mut open, mut awaits_operand, mut previous) = (0_usize, true, 0);
        loop {
            self.skip_space(open > 0 || awaits_operand);
            let (first, is_arrow) = (self.ahead(0), self.rest().starts_with("=>"));
            match first {
                _ if self.is_done() => return,
                b'=' if is_arrow && (open > 0 || previous == b')') => self.at += 2,
                b'{' if open == 0 && !awaits_operand => return,
                b'(' | b'[' | b'{' | b'<' => {
                    open += 1;
                    self.at += 1;
                }
                b')' | b']' | b'}' | b'>' if open > 0 => {
                    open -= 1;
                    self.at += 1;
                }
                b'\'' | b'"' | b'`' => _ = self.quoted(Escapes::Kept, false),
                _ if is_word_byte(first) => _ = self.word(),
                b'|' | b'&' if open == 0 && self.ahead(1) == first => return,
                b'|' | b'&' | b'.' | b'\\' => self.at += 1,
                b'?' if awaits_operand => self.at += 1,
                _ if open == 0 => return,
                _ => self.skip_char(),
            }
            awaits_operand = is_arrow || matches!(first, b'|' | b'&');
            previous = first;
        }
    }
}
