//! What is peculiar to awk. A program is read as a loop over its input.

use super::operator::level;
use super::string::Escapes;
use super::{Context, Reader, is_word_byte};
use crate::languages::script::tree::{Node, OLD, Operator};

const RECORD: Node<'static> = Node::Name("$0");

impl<'a> Reader<'a> {
    pub(super) fn awk_program(&mut self) -> Node<'a> {
        let mut parts: [Vec<Node<'a>>; 4] = Default::default();
        let [functions, before, rules, after] = &mut parts;
        while self.peek_past_lines() != 0 {
            let start = self.at;
            match self.word() {
                "function" | "func" => functions.push(self.function_after_keyword()),
                "BEGIN" | "BEGINFILE" => before.push(self.braced()),
                "END" | "ENDFILE" => after.push(self.braced()),
                "" if self.eat(";") || self.eat("}") => {}
                "" if self.eat("@include") => {
                    let file = self.primary();
                    functions.push(self.call("@include", &[file]));
                }
                _ => {
                    self.at = start;
                    rules.push(self.awk_rule());
                }
            }
            if self.at == start {
                self.skip_char();
            }
        }
        let counts = ["NR", "FNR"]
            .map(|name| self.combine(Node::Name(name), Operator::Add, Node::Number(1)));
        let reads_input = !rules.is_empty() || !after.is_empty();
        let [functions, before, rules, after] =
            parts.map(|nodes| Node::Block(self.arena.alloc_slice_copy(&nodes)));
        let records = if reads_input { self.call("<>", &[]) } else { Node::List(&[]) };
        let main = self.each(RECORD, records, self.block([self.block(counts), rules]));
        // `exit` returns from this function, and so goes on to END.
        let main = Node::Call(self.keep(self.function(&[], self.block([before, main]))), &[]);
        self.block([functions, main, after])
    }

    fn awk_rule(&mut self) -> Node<'a> {
        if self.peek() == b'{' {
            return self.braced();
        }
        let mut pattern = self.expression();
        if self.eat(",") {
            let end = self.expression();
            pattern = self.block([pattern, end, Node::Unknown]);
        }
        let action = match self.peek() {
            b'{' => self.braced(),
            _ => self.call("print", &[self.awk_line(&[])]),
        };
        self.when(pattern, action)
    }

    /// The statement that `word` has begun, unless it is an expression.
    pub(super) fn awk_statement(&mut self, word: &'a str) -> Option<Node<'a>> {
        Some(match word {
            "print" | "printf" => self.awk_print(word),
            "next" => Node::Continue,
            "nextfile" => self.maybe(Node::Continue),
            "exit" => Node::Return(self.keep_next(Self::expression)),
            "delete" => self.deletion(),
            _ => return None,
        })
    }

    /// What `print` writes for `values`.
    fn awk_line(&self, values: &[Node<'a>]) -> Node<'a> {
        let values = if matches!(values, [] | [Node::Nothing]) { &[RECORD] } else { values };
        let parts = (0..values.len() * 2).map(|index| match index % 2 {
            0 => values[index / 2],
            _ => Node::Name(if index / 2 + 1 == values.len() { "ORS" } else { "OFS" }),
        });
        Node::Template(self.arena.alloc_slice_fill_iter(parts))
    }

    fn awk_print(&mut self, word: &str) -> Node<'a> {
        let context = Context { awaits_redirection: true, ..self.context };
        let values = match self.peek() {
            b'>' | b'|' => &[],
            _ => match self.within(context, Self::bare_items) {
                [Node::List(values)] => values,
                values => values,
            },
        };
        let text =
            if word == "print" { self.awk_line(values) } else { self.call("sprintf", values) };
        self.peek();
        match self.take_while(|byte| b">|&".contains(&byte)) {
            "" => self.call("print", &[text]),
            redirection => {
                let target = self.binary(level::BITS);
                match redirection.starts_with('|') {
                    true => self.call("|", &[target, self.pair(Node::Text("input"), text)]),
                    false => self.call(">", &[target, text]),
                }
            }
        }
    }

    /// What follows `getline`, which reads from `command` if there is one.
    pub(super) fn awk_getline(&mut self, command: Option<Node<'a>>) -> Node<'a> {
        let next = self.peek();
        let target =
            if is_word_byte(next) || next == b'$' { self.nested(Self::primary) } else { RECORD };
        let source = match command {
            Some(command) => self.call("| getline", &[command]),
            None if self.eat("<") => {
                let file = self.binary(level::SUM);
                self.call("getline <", &[file])
            }
            None => self.call("<>", &[]),
        };
        self.block([self.assign(target, self.call("getline", &[source])), Node::Unknown])
    }

    pub(super) fn awk_primary(&mut self, first: u8) -> Node<'a> {
        match first {
            b'"' => return self.quoted(Escapes::All, false),
            b'/' => return self.regex(),
            b'(' => {
                return match self.bracketed() {
                    [inner] => *inner,
                    several => Node::List(several),
                };
            }
            b'$' => {
                self.at += 1;
                return match self.nested(Self::primary) {
                    Node::Number(0) => RECORD,
                    number => Node::Index(self.keep([Node::Library("$"), number])),
                };
            }
            _ => {}
        }
        let name = self.word();
        match (name, self.ahead(0)) {
            ("", _) => self.stray(),
            ("getline", _) => self.awk_getline(None),
            (_, b'[') => self.index_suffix(Node::Name(name)),
            ("system" | "sub" | "gsub" | "split" | "substr" | "sprintf", _)
                if self.peek() == b'(' =>
            {
                self.awk_call(name)
            }
            (_, b'(') => self.awk_call(name),
            ("length", _) => self.call("length", &[RECORD]),
            _ => Node::Name(name),
        }
    }

    fn awk_call(&mut self, name: &'a str) -> Node<'a> {
        match (name, self.bracketed()) {
            ("sub" | "gsub", &[pattern, replacement, ref target @ ..]) => {
                let changed = self.call(name, &[Node::Name(OLD), pattern, replacement]);
                let target = target.first().copied().unwrap_or(RECORD);
                self.block([Node::Update(self.keep([target, changed])), Node::Unknown])
            }
            ("gensub", &[pattern, replacement, which, ref subject @ ..]) => {
                let name = if which == Node::Number(1) { "sub" } else { "gsub" };
                self.call(name, &[subject.first().copied().unwrap_or(RECORD), pattern, replacement])
            }
            ("split", &[text, array, ref separator @ ..]) => {
                let separator = separator.first().copied().unwrap_or(Node::Name("FS"));
                self.call("length", &[self.assign(array, self.call(name, &[text, separator]))])
            }
            (_, arguments) => Node::Call(self.keep(Node::Name(name)), arguments),
        }
    }
}
