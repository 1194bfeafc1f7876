//! What is peculiar to Perl.
//!
//! A variable's name keeps the sigil of its container, so `$a[0]` is an index into `@a`.

use super::operator::level;
use super::string::{Escapes, Quoting};
use super::{Context, Reader, is_word_byte};
use crate::follow::text::is_among;
use crate::languages::script::tree::{Node, OLD};
use crate::model::value::join;

const TOPIC: Node<'static> = Node::Name("$_");
/// Words that go on from an expression, and so start no argument.
const CONNECTIVES: &str = "and cmp eq for foreach if ne or unless until while x";
/// Functions that take one argument, so that a comma after it is not theirs.
const UNARY: &str =
    "chdir chr close defined exists keys lc length ord pop readdir ref scalar shift uc values";

impl<'a> Reader<'a> {
    /// The statement that `word` has begun, unless it is an expression.
    pub(super) fn perl_statement(&mut self, word: &'a str) -> Option<Node<'a>> {
        Some(match word {
            "use" | "no" | "package" => {
                self.take_while(|byte| byte != b';' && byte != b'{');
                Node::Nothing
            }
            "__END__" | "__DATA__" => {
                self.at = self.source.len();
                Node::Nothing
            }
            // Under `-n` these are inside the loop, though they run only once.
            "BEGIN" | "END" => self.make.maybe(self.braced()),
            "sub" if is_word_byte(self.peek()) => {
                self.make.declare(Node::Name(self.perl_name()), self.perl_sub())
            }
            // A label.
            _ if word.len() > 2 && self.ahead(0) == b':' && self.ahead(1) != b':' => self.stray(),
            _ => return None,
        })
    }

    pub(super) fn perl_modified(&mut self, statement: Node<'a>) -> Node<'a> {
        if self.eat_word("for") || self.eat_word("foreach") {
            return self.make.each(TOPIC, Node::List(self.bare_items()), statement);
        }
        self.modified(statement).unwrap_or(statement)
    }

    /// A loop whose condition takes the next line or name visits each in turn.
    pub(super) fn perl_while(
        &self,
        keyword: &str,
        condition: Node<'a>,
        body: Node<'a>,
    ) -> Node<'a> {
        let taken = match condition {
            Node::Call(Node::Name("defined"), [taken]) => *taken,
            _ => condition,
        };
        match unspread(taken) {
            _ if keyword == "until" => self.make.repeat(self.make.not(condition), body),
            Node::Assign([target, Node::Call(Node::Library("scalar"), [source])]) => {
                self.make.each(*target, *source, body)
            }
            source if gives_list(source) => self.make.each(TOPIC, source, body),
            _ => self.make.repeat(condition, body),
        }
    }

    pub(super) fn perl_for(&mut self) -> Node<'a> {
        if self.peek() != b'$' {
            self.word();
        }
        let target = if self.peek() == b'$' { Node::Name(self.variable_name()) } else { TOPIC };
        self.eat("(");
        let items = self.bare_items();
        if self.peek() == b';' {
            return self.counted_loop(Node::Block(items));
        }
        self.items_to_closer();
        self.make.each(Node::Local(self.make.keep(target)), Node::List(items), self.braced())
    }

    /// The target decides whether the value is taken as a list.
    pub(super) fn perl_assign(&self, target: Node<'a>, value: Node<'a>) -> Node<'a> {
        let bare = if let Node::Local(bare) = target { *bare } else { target };
        let value = match (bare, value) {
            (Node::Spread(_) | Node::List(_), _) => {
                Node::List(self.make.keep([self.perl_flattened(value)]))
            }
            (Node::Name(name), Node::List([])) if name.starts_with('%') => Node::Map(&[]),
            _ if gives_list(value) => self.make.call("scalar", &[value]),
            (_, Node::Spread(array)) => self.make.call("length", &[*array]),
            _ => value,
        };
        self.make.assign(target, value)
    }

    /// A call's results join the list around it.
    pub(super) fn perl_flattened(&self, item: Node<'a>) -> Node<'a> {
        match item {
            Node::Call(..) | Node::List(_) => Node::Spread(self.make.keep(item)),
            _ => item,
        }
    }

    fn perl_name(&mut self) -> &'a str {
        let start = self.at;
        self.take_while(is_word_byte);
        while self.rest().starts_with("::") {
            self.at += 2;
            self.take_while(is_word_byte);
        }
        &self.source[start..self.at]
    }

    fn perl_sub(&mut self) -> Node<'a> {
        let mut parameters: &[Node<'a>] = &[Node::Spread(&Node::Name("@_"))];
        if self.peek() == b'(' {
            match self.ahead(2).is_ascii_alphabetic() {
                true => parameters = self.bracketed(),
                false => self.skip_past(")"),
            }
        }
        while self.eat(":") {
            self.word();
        }
        self.make.lambda(parameters, self.braced())
    }

    /// The array or hash that `$name` is an element of, if `opener` follows it.
    pub(super) fn perl_container(&self, name: &'a str, opener: u8) -> Node<'a> {
        Node::Name(join(self.arena, &[if opener == b'[' { "@" } else { "%" }, &name[1..]]))
    }

    pub(super) fn perl_variable(&mut self) -> Node<'a> {
        let (sigil, next) = (self.ahead(0), self.ahead(1));
        let node = if next == b'{' && !is_word_byte(self.ahead(2)) {
            self.at += 1;
            self.group()
        } else if next == b'$' && is_word_byte(self.ahead(2)) {
            self.at += 1;
            Node::Name(self.variable_name())
        } else if is_word_byte(next) {
            let name = self.variable_name();
            match self.ahead(0) {
                opener @ (b'[' | b'{') => self.perl_container(name, opener),
                _ if sigil == b'&' => Node::Name(&name[1..]),
                _ => Node::Name(name),
            }
        } else if next == b'{' {
            self.at += 2;
            let name = join(self.arena, &["$", self.perl_name()]);
            self.eat("}");
            Node::Name(name)
        } else {
            let start = self.at;
            self.at += 1;
            self.skip_char();
            if next == b'#' && matches!(self.ahead(0), b'{' | b'$') {
                self.nested(Self::primary);
            } else if matches!(next, b'#' | b'^') {
                self.take_while(is_word_byte);
            }
            Node::Name(&self.source[start..self.at])
        };
        if sigil == b'@' { Node::Spread(self.make.keep(node)) } else { node }
    }

    pub(super) fn perl_primary(&mut self, first: u8) -> Node<'a> {
        match first {
            b'$' | b'@' | b'%' | b'&' | b'*' => self.perl_variable(),
            b'\'' | b'"' | b'`' => self.shell_like_string(),
            b'/' => self.regex(),
            b'<' if self.sees_heredoc() && self.ahead(2) != b'>' => self.heredoc(),
            b'<' => self.perl_angles(),
            b'[' => self.make.block([Node::List(self.bracketed())]),
            b'{' => Node::Map(self.bracketed()),
            b'(' => match self.bracketed() {
                [Node::Spread(call @ Node::Call(..))] if self.peek() != b'[' => **call,
                [item] if self.peek() != b'=' || matches!(self.ahead(1), b'=' | b'~') => *item,
                items => Self::collection(items),
            },
            b'-' if self.ahead(1).is_ascii_alphabetic() => {
                let test = &self.rest()[..2];
                self.at += 2;
                let file = if self.starts_argument() { self.binary(level::BITS) } else { TOPIC };
                self.make.call(test, &[file])
            }
            _ => match self.perl_name() {
                "" => self.stray(),
                word if self.rest().trim_start_matches(' ').starts_with("=>") => Node::Text(word),
                word => self.perl_word(word.strip_prefix("CORE::").unwrap_or(word)),
            },
        }
    }

    /// `<HANDLE>` or `<pattern>`.
    fn perl_angles(&mut self) -> Node<'a> {
        let rest = self.rest();
        let name =
            (1..).take_while(|&at| is_word_byte(self.ahead(at)) || self.ahead(at) == b'$').count();
        if self.eat("<>") || self.eat("<<>>") || self.eat("<ARGV>") {
            self.make.call("<>", &[])
        } else if self.ahead(name + 1) == b'>' {
            self.at += name + 2;
            self.make.call("readline", &[Node::Name(&rest[1..=name])])
        } else {
            self.make.call("glob", &[self.quoted(Escapes::All, true)])
        }
    }

    fn perl_word(&mut self, word: &'a str) -> Node<'a> {
        if matches!(word, "q" | "qq" | "qw" | "qx" | "qr" | "m" | "s" | "y" | "tr") {
            self.take_while(|byte| byte == b' ');
        }
        match word {
            "q" => self.quoted(Escapes::Quotes, false),
            "qq" => self.quoted(Escapes::All, true),
            "qw" => self.quoted_words(),
            "qx" => self.backquoted(),
            "qr" | "m" => self.regex(),
            "s" | "y" | "tr" => self.perl_substitution(word),
            "my" | "our" | "local" | "state" => {
                let target = match self.peek() {
                    b'(' => Node::List(self.bracketed()),
                    _ => self.nested(Self::primary),
                };
                if word == "my" { Node::Local(self.make.keep(target)) } else { target }
            }
            "sub" => self.perl_sub(),
            "delete" => self.deletion(),
            "do" if self.peek() == b'{' => self.braced(),
            "eval" if self.peek() == b'{' => self.make.maybe(self.braced()),
            "not" => Node::Not(self.make.keep(self.binary(level::ASSIGN))),
            "next" | "last" => {
                if self.peek().is_ascii_uppercase() {
                    self.word();
                }
                if word == "next" { Node::Continue } else { Node::Break }
            }
            "return" => Node::Return(self.make.keep(match self.perl_arguments(word) {
                [] => Node::Nothing,
                [value] => unspread(*value),
                values => Node::List(values),
            })),
            "print" | "say" | "printf" => self.perl_print(word),
            "map" | "grep" | "sort" | "first" | "any" => self.perl_mapping(word),
            _ if self.sees("->") => Node::Name(word),
            _ if !word.contains(|c: char| c.is_ascii_lowercase()) && self.ahead(0) != b'(' => {
                Node::Name(word)
            }
            _ => {
                let arguments = self.perl_arguments(word);
                self.perl_call(word, arguments)
            }
        }
    }

    fn starts_argument(&mut self) -> bool {
        match self.peek() {
            b'$' | b'@' | b'"' | b'\'' | b'`' | b'\\' | b'[' | b'(' => true,
            b'%' | b'&' | b'<' | b'/' | b'-' | b'+' | b'!' | b'*' => {
                !b" =&".contains(&self.ahead(1)) && !self.rest().starts_with("// ")
            }
            _ => !self.peek_word().is_empty() && !is_among(self.peek_word(), CONNECTIVES),
        }
    }

    fn perl_arguments(&mut self, function: &str) -> &'a [Node<'a>] {
        match self.peek() {
            b'(' if function != "return" => self.bracketed(),
            b'/' if function == "split" => self.bare_items(),
            _ if !self.starts_argument() => &[],
            _ if is_among(function, UNARY) => self.arena.alloc([self.binary(level::BITS)]),
            _ => self.bare_items(),
        }
    }

    fn perl_call(&self, name: &'a str, arguments: &'a [Node<'a>]) -> Node<'a> {
        match (name, arguments) {
            ("open" | "opendir" | "sysopen", [handle, rest @ ..]) => {
                let handle =
                    if let Node::Spread(Node::Call(name, [])) = *handle { **name } else { *handle };
                self.make.effects(self.make.assign(handle, self.make.call(name, rest)))
            }
            ("chomp" | "chop", _) => match arguments.first().map_or(TOPIC, |&it| unspread(it)) {
                first @ Node::Assign([target, _]) => {
                    self.make.block([first, self.perl_update(*target, "chomp", &[])])
                }
                target => self.perl_update(target, "chomp", &[]),
            },
            ("shift" | "pop", []) => self.make.call(name, &[Node::Name("@_")]),
            (
                "push" | "unshift" | "shift" | "pop" | "scalar" | "keys" | "values",
                [array, rest @ ..],
            ) => {
                let counts = name == "scalar" && matches!(array, Node::Spread(Node::Name(_)));
                let name = if counts { "length" } else { name };
                self.make.call(name, &[&[unspread(*array)], rest].concat())
            }
            ("split", [pattern]) => self.make.call(name, &[*pattern, TOPIC]),
            ("split", []) => self.make.call(name, &[Node::Text(" "), TOPIC]),
            (
                "unlink" | "chdir" | "mkdir" | "rmdir" | "glob" | "chr" | "lc" | "uc" | "eval"
                | "length",
                [],
            ) => self.make.call(name, &[TOPIC]),
            _ => self.make.apply(Node::Name(name), arguments),
        }
    }

    fn perl_update(&self, target: Node<'a>, function: &'a str, arguments: &[Node<'a>]) -> Node<'a> {
        let changed = self.make.call(function, &[&[Node::Name(OLD)], arguments].concat());
        self.make.update(target, changed)
    }

    fn perl_substitution(&mut self, word: &'a str) -> Node<'a> {
        let subject = self.subject.take().unwrap_or(TOPIC);
        let (start, is_bracket) = (self.at, b"([{<".contains(&self.ahead(0)));
        let close = &self.source[start..self.source.ceil_char_boundary(start + 1)];
        let interpolates = word == "s";
        let pattern = self.quoted(Escapes::Kept, interpolates);
        if is_bracket {
            self.peek();
        }
        let replacement_at = self.at;
        let outer = std::mem::replace(&mut self.context.keeps_groups, true);
        let mut replacement = match is_bracket {
            true => self.quoted(Escapes::All, interpolates),
            false => {
                self.string(Quoting { close, open: None, escapes: Escapes::All, interpolates })
            }
        };
        self.context.keeps_groups = outer;
        let code = self.source[replacement_at..self.at].trim_end_matches(close);
        let flags = self.take_while(|byte| byte.is_ascii_lowercase());
        if flags.contains('e') {
            replacement = self.make.call("eval", &[Node::Text(code)]);
        }
        let (function, pattern) = match word {
            "s" => ("s///", Node::Regex(self.make.keep([pattern, Node::Text(flags)]))),
            _ => ("tr///", pattern),
        };
        let arguments = [pattern, replacement];
        match subject {
            _ if flags.contains('r') => self.make.call(function, &[subject, pattern, replacement]),
            Node::Assign([target, _]) => {
                self.make.block([subject, self.perl_update(*target, function, &arguments)])
            }
            _ => self.make.effects(self.perl_update(subject, function, &arguments)),
        }
    }

    fn perl_print(&mut self, word: &'a str) -> Node<'a> {
        let is_bracketed = self.eat("(");
        let handle = self.perl_handle();
        let arguments = match is_bracketed {
            true => self.items_to_closer(),
            false if self.starts_argument() => self.bare_items(),
            false => &[],
        };
        let arguments = if arguments.is_empty() { &[TOPIC] } else { arguments };
        match handle {
            Some(handle) => self.make.call_method(handle, word, arguments),
            None => self.make.call(word, arguments),
        }
    }

    /// The handle after `print`, which no comma follows.
    fn perl_handle(&mut self) -> Option<Node<'a>> {
        let first = self.peek();
        let start = self.at;
        let name = match first {
            b'{' => return Some(self.group()),
            b'$' => self.variable_name(),
            _ => self.take_while(|byte| byte.is_ascii_uppercase() || byte == b'_'),
        };
        let is_apart = self.ahead(0) == b' ' || (first != b'$' && b";)".contains(&self.ahead(0)));
        if !name.is_empty() && is_apart && (first != b'$' || self.starts_argument()) {
            return Some(Node::Name(name));
        }
        self.at = start;
        None
    }

    /// `map`, `grep` and the like, with a block or an expression over `$_`.
    fn perl_mapping(&mut self, word: &'a str) -> Node<'a> {
        let is_bracketed = self.eat("(");
        let body = match self.peek() {
            b'{' => self.nested(Self::braced),
            _ if word == "sort" => Node::Nothing,
            _ => self.within(Context::brackets(), |reader| reader.binary(level::ASSIGN)),
        };
        self.eat(",");
        let items = if is_bracketed { self.items_to_closer() } else { self.bare_items() };
        self.make.call(word, &[Node::List(items), self.make.lambda(&[TOPIC], body)])
    }

    pub(super) fn perl_suffix(&mut self, node: Node<'a>, first: u8) -> Option<Node<'a>> {
        let follows_arrow = first == b'-' && self.eat("->");
        let is_attached = follows_arrow || !self.source[..self.at].ends_with(char::is_whitespace);
        let is_container = match node {
            Node::Name(name) => name.starts_with(['@', '%', '$']),
            _ => matches!(node, Node::Index(_)),
        };
        Some(match self.peek() {
            b'[' if is_attached => self.index_suffix(unspread(node)),
            b'{' if is_attached && (follows_arrow || is_container) => {
                let length = (1..).take_while(|&at| is_word_byte(self.ahead(at))).count();
                if self.ahead(length + 1) != b'}' {
                    return Some(self.index_suffix(node));
                }
                let key = Node::Text(&self.rest()[1..=length]);
                self.at += length + 2;
                Node::Index(self.make.keep([node, key]))
            }
            b'(' if is_attached => self.make.apply(node, self.bracketed()),
            _ if follows_arrow => {
                let method = self.member_suffix(node);
                let arguments = if self.ahead(0) == b'(' { self.bracketed() } else { &[] };
                self.make.apply(method, arguments)
            }
            _ => return None,
        })
    }
}

fn unspread(node: Node<'_>) -> Node<'_> {
    if let Node::Spread(inner) = node { *inner } else { node }
}

/// Whether `node` gives all its results to a list, and one at a time to a scalar.
fn gives_list(node: Node<'_>) -> bool {
    matches!(node, Node::Call(Node::Library(name) | Node::Name(name), _) if matches!(*name, "<>" | "readline" | "readdir" | "glob" | "reverse"))
}
