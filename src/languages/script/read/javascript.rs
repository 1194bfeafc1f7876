//! What is peculiar to JavaScript, and the TypeScript that has to be skipped.

use super::operator::level;
use super::string::Escapes;
use super::{MODULE, Reader, is_word_byte};
use crate::languages::script::tree::Node;

/// How far ahead `<` is searched for a `>(` that makes it type arguments.
const TYPE_ARGUMENT_BYTES: usize = 80;

impl<'a> Reader<'a> {
    /// The statement that `word` has begun, unless it is an expression.
    pub(super) fn javascript_statement(&mut self, word: &'a str) -> Option<Node<'a>> {
        let next = self.peek();
        Some(match word {
            "const" | "let" | "var" => self.javascript_declarations(),
            "import" if !matches!(next, b'(' | b'.') => self.javascript_import(false),
            "export" if matches!(next, b'{' | b'*') => self.javascript_import(true),
            "export" if is_word_byte(next) => self.javascript_export(),
            "default" | "declare" | "abstract" | "throw" if !b"=.(".contains(&next) => {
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

    /// A declaration or a default value, after `export`.
    fn javascript_export(&mut self) -> Node<'a> {
        let make = self.make;
        let export = |name, value| make.call("<export>", &[Node::Text(name), value]);
        let declared = |node: &Node<'a>| match *node {
            Node::Assign([Node::Local(Node::Name(name)), _]) => Some(*name),
            _ => None,
        };
        if self.eat_word("default") {
            let is_declaration = matches!(self.peek_word(), "abstract" | "interface");
            let value = if is_declaration { Node::Unknown } else { self.expression() };
            return match declared(&value) {
                Some(name) => make.block([value, export("default", Node::Name(name))]),
                None => export("default", value),
            };
        }
        let statement = self.statement();
        let all = if let Node::Block(all) = statement { all } else { &[statement][..] };
        let exports = all.iter().filter_map(declared).map(|name| export(name, Node::Name(name)));
        Node::Block(
            self.gather(|reader| reader.pending.extend([statement].into_iter().chain(exports))),
        )
    }

    /// `import a, * as b, { c as d } from "e"`, as assignments from `require("e")`, or the same
    /// after `export`.
    fn javascript_import(&mut self, exports: bool) -> Node<'a> {
        let make = self.make;
        // Each name, with what it takes: a member, or with `None` the whole module.
        let mut names = Vec::new();
        let (mut in_braces, mut is_type) = (false, false);
        loop {
            match self.peek() {
                b'{' => in_braces = true,
                b'}' => {
                    self.at += 1;
                    self.eat_word("from");
                    break;
                }
                b',' => {}
                b'*' => {
                    self.at += 1;
                    names.push((if self.eat_word("as") { self.word() } else { "" }, None));
                    continue;
                }
                _ => {
                    let name = self.word();
                    if name.is_empty() || (name == "from" && !in_braces) {
                        break;
                    }
                    is_type |= name == "type"
                        && !in_braces
                        && self.peek() != b','
                        && self.peek_word() != "from";
                    let alias = if self.eat_word("as") { self.word() } else { name };
                    names.push((alias, Some(if in_braces { name } else { "default" })));
                    continue;
                }
            }
            self.at += 1;
        }
        let has_source = !in_braces || self.source[..self.at].trim_end().ends_with("from");
        let module = match self.peek() {
            b'=' if self.eat("=") => Some(self.expression()),
            b'\'' | b'"' if has_source => {
                Some(make.call("require", &[self.quoted(Escapes::All, false)]))
            }
            _ => None,
        };
        let bindings = names.into_iter().map(|(alias, member)| {
            let value = match member {
                Some(name) if module.is_none() => Node::Name(name),
                Some("default") => make.call("<default>", &[MODULE]),
                Some(name) => Node::Member(&MODULE, name),
                None => MODULE,
            };
            match (exports, alias) {
                (true, "") => make.call("<export>", &[value]),
                (true, _) => make.call("<export>", &[Node::Text(alias), value]),
                (false, _) => make.declare(Node::Name(alias), value),
            }
        });
        let loading = module.map(|module| make.declare(MODULE, module));
        let all = self.gather(|reader| reader.pending.extend(loading.into_iter().chain(bindings)));
        if is_type { Node::Nothing } else { Node::Block(all) }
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
        let is_part = |byte: &&u8| is_word_byte(**byte) || b"$<>[]{}, .|:;'\"".contains(byte);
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
