//! What is peculiar to awk. A program is read as a loop over its input.

use super::operator::level;
use super::string::Escapes;
use super::{Context, Reader, is_word_byte};
use crate::languages::script::tree::{Node, OLD};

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
                    functions.push(self.make.call("@include", &[self.primary()]));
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
        let counts = ["NR", "FNR"].map(|name| self.step(Node::Name(name), b'+'));
        let reads_input = !rules.is_empty() || !after.is_empty();
        let [functions, before, rules, after] =
            parts.map(|nodes| Node::Block(self.arena.alloc_slice_copy(&nodes)));
        let records = if reads_input { self.make.call("<>", &[]) } else { Node::List(&[]) };
        let main =
            self.make.each(RECORD, records, self.make.block([self.make.block(counts), rules]));
        // `exit` returns from this function, and so goes on to END.
        let main = self.make.function(&[], self.make.block([before, main]));
        let main = self.make.apply(main, &[]);
        self.make.block([functions, main, after])
    }

    fn awk_rule(&mut self) -> Node<'a> {
        if self.peek() == b'{' {
            return self.braced();
        }
        let mut pattern = self.expression();
        if self.eat(",") {
            pattern = self.make.block([pattern, self.expression(), Node::Unknown]);
        }
        let action = match self.peek() {
            b'{' => self.braced(),
            _ => self.make.call("print", &[self.awk_line(&[])]),
        };
        self.make.when(pattern, action)
    }

    /// The statement that `word` has begun, unless it is an expression.
    pub(super) fn awk_statement(&mut self, word: &'a str) -> Option<Node<'a>> {
        Some(match word {
            "print" | "printf" => self.awk_print(word),
            "next" => Node::Continue,
            "nextfile" => self.make.maybe(Node::Continue),
            "exit" => Node::Return(self.make.keep(self.expression())),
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
        let text = match word {
            "print" => self.awk_line(values),
            _ => self.make.call("sprintf", values),
        };
        self.peek();
        let redirection = self.take_while(|byte| b">|&".contains(&byte));
        if redirection.is_empty() {
            return self.make.call("print", &[text]);
        }
        let target = self.binary(level::BITS);
        match redirection.starts_with('|') {
            true => self.make.call("|", &[target, self.make.pair(Node::Text("input"), text)]),
            false => self.make.call(">", &[target, text]),
        }
    }

    /// What follows `getline`, which reads from `command` if there is one.
    pub(super) fn awk_getline(&mut self, command: Option<Node<'a>>) -> Node<'a> {
        let next = self.peek();
        let target =
            if is_word_byte(next) || next == b'$' { self.nested(Self::primary) } else { RECORD };
        let source = match command {
            Some(command) => self.make.call("| getline", &[command]),
            None if self.eat("<") => self.make.call("getline <", &[self.binary(level::SUM)]),
            None => self.make.call("<>", &[]),
        };
        self.make.effects(self.make.assign(target, self.make.call("getline", &[source])))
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
                    number => Node::Index(self.make.keep([Node::Library("$"), number])),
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
            ("length", _) => self.make.call("length", &[RECORD]),
            _ => Node::Name(name),
        }
    }

    fn awk_call(&mut self, name: &'a str) -> Node<'a> {
        match (name, self.bracketed()) {
            ("sub" | "gsub", &[pattern, replacement, ref target @ ..]) => {
                let changed = self.make.call(name, &[Node::Name(OLD), pattern, replacement]);
                let target = target.first().copied().unwrap_or(RECORD);
                self.make.effects(self.make.update(target, changed))
            }
            ("gensub", &[pattern, replacement, which, ref subject @ ..]) => {
                let name = if which == Node::Number(1) { "sub" } else { "gsub" };
                let subject = subject.first().copied().unwrap_or(RECORD);
                self.make.call(name, &[subject, pattern, replacement])
            }
            ("split", &[text, array, ref separator @ ..]) => {
                let separator = separator.first().copied().unwrap_or(Node::Name("FS"));
                let fields = self.make.call(name, &[text, separator]);
                self.make.call("length", &[self.make.assign(array, fields)])
            }
            (_, arguments) => self.make.apply(Node::Name(name), arguments),
        }
    }
}
