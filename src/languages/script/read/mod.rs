//! Reads code into [`Node`]s.
//!
//! The reader never backs up over more than white space, so its time is linear. It never fails:
//! what it does not understand is skipped a character at a time, and the rest is still read.

mod awk;
mod braces;
mod expression;
mod javascript;
mod operator;
mod perl;
mod php;
mod python;
mod ruby;
mod string;

use bumpalo::Bump;

use super::language::Language;
use super::tree::{Function, Node, OLD, Operator};
use crate::model::limits::{self, Limit};

/// One level of nesting is up to three of the reader's: a statement, a call and a function.
const DEPTH: usize = limits::NESTING * 3;

/// Holds a module while names are taken from it.
const MODULE: Node<'_> = Node::Name("<module>");

pub fn read<'a>(source: &'a str, language: Language, arena: &'a Bump) -> Result<Node<'a>, Limit> {
    let mut reader = Reader {
        source: with_line_feeds(source.trim_start_matches('\u{FEFF}'), language, arena),
        at: 0,
        language,
        arena,
        make: Maker(arena),
        pending: Vec::with_capacity(64),
        depth: 0,
        is_too_deep: false,
        context: Context::statements(language),
        indent: 0,
        heredocs: (usize::MAX, 0),
        subject: None,
    };
    if reader.source.starts_with("#!") {
        reader.skip_line();
    }
    let program = match language {
        Language::Python => reader.python_suite(None),
        Language::Awk => reader.awk_program(),
        Language::Ruby => reader.program(Reader::ruby_statements),
        _ => reader.program(Reader::statements),
    };
    if reader.is_too_deep { Err(Limit::Nesting) } else { Ok(program) }
}

/// `source` with its line ends as the interpreter has them before it reads anything, strings included.
fn with_line_feeds<'a>(source: &'a str, language: Language, arena: &'a Bump) -> &'a str {
    match language {
        _ if crate::model::bytes::find(b'\r', source.as_bytes()).is_none() => source,
        Language::Python | Language::JavaScript => {
            arena.alloc_str(&source.replace("\r\n", "\n").replace('\r', "\n"))
        }
        Language::Perl | Language::Ruby => arena.alloc_str(&source.replace("\r\n", "\n")),
        _ => source,
    }
}

/// The white space beyond ASCII that JavaScript allows.
fn is_wide_space(character: char) -> bool {
    !character.is_ascii() && (character.is_whitespace() || character == '\u{FEFF}')
}

/// What the surroundings of an expression change about reading it. Brackets start afresh.
#[derive(Clone, Copy, Default)]
struct Context {
    /// A newline is white space.
    multiline: bool,
    /// A `:` belongs to an enclosing `?` or `case`.
    awaits_colon: bool,
    /// `>` and `|` end the expression: awk's `print`, Ruby's block parameters.
    awaits_redirection: bool,
    /// `in` and `do` belong to an enclosing loop.
    in_loop_head: bool,
    /// `$1` in a string is left for a substitution to fill in.
    keeps_groups: bool,
}

impl Context {
    fn statements(language: Language) -> Self {
        let multiline = matches!(language, Language::JavaScript | Language::Perl | Language::Php);
        Self { multiline, ..Self::default() }
    }

    fn brackets() -> Self {
        Self { multiline: true, ..Self::default() }
    }
}

struct Reader<'a> {
    source: &'a str,
    at: usize,
    language: Language,
    arena: &'a Bump,
    make: Maker<'a>,
    /// The items of every sequence that is still being read.
    pending: Vec<Node<'a>>,
    depth: usize,
    is_too_deep: bool,
    context: Context,
    /// How far the current Python statement is indented.
    indent: usize,
    /// The newline that here-documents follow, and where they end.
    heredocs: (usize, usize),
    /// What Perl's `=~` binds the next substitution to.
    subject: Option<Node<'a>>,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

impl<'a> Reader<'a> {
    /// Reads on past any closer that closes nothing.
    fn program(&mut self, statements: fn(&mut Self) -> Node<'a>) -> Node<'a> {
        Node::Block(self.gather(|reader| {
            while !reader.is_done() {
                reader.push(statements);
                reader.skip_char();
            }
        }))
    }

    fn is_done(&self) -> bool {
        self.at >= self.source.len()
    }

    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    /// The byte `offset` ahead, or 0 past the end.
    fn ahead(&self, offset: usize) -> u8 {
        self.source.as_bytes().get(self.at + offset).copied().unwrap_or(0)
    }

    fn skip_char(&mut self) {
        self.at = self.source.ceil_char_boundary(self.at + 1);
    }

    /// Moves to the end of a comment that runs to the end of its line.
    fn skip_line(&mut self) {
        let rest = self.rest();
        let end = match self.language {
            Language::JavaScript => rest.find(['\n', '\u{2028}', '\u{2029}']),
            Language::Php => (0..rest.len()).find(|&at| {
                matches!(rest.as_bytes()[at..], [b'\n' | b'\r', ..] | [b'?', b'>', ..])
            }),
            _ => rest.find('\n'),
        };
        self.at += end.unwrap_or(rest.len());
    }

    fn skip_past(&mut self, end: &str) {
        self.at += self.rest().find(end).map_or(self.rest().len(), |at| at + end.len());
    }

    /// `wanted` must give one answer for all bytes that are not ASCII.
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().position(|byte| !wanted(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn skip_space(&mut self, multiline: bool) {
        use Language::{JavaScript, Perl, Php, Ruby};
        loop {
            match self.ahead(0) {
                b' ' | b'\t' | b'\r' | 0x0b | 0x0c => self.at += 1,
                0xc0.. if self.language == JavaScript && self.rest().starts_with(is_wide_space) => {
                    self.skip_char()
                }
                b'\n' if multiline => {
                    self.at =
                        if self.at == self.heredocs.0 { self.heredocs.1 } else { self.at + 1 };
                    self.at = self.at.min(self.source.len());
                    if self.ahead(0) == b'=' && self.ahead(1).is_ascii_lowercase() {
                        match self.language {
                            Perl => self.skip_past("\n=cut"),
                            Ruby => self.skip_past("\n=end"),
                            _ => {}
                        }
                    }
                }
                b'\\' if matches!((self.ahead(1), self.ahead(2)), (b'\n', _) | (b'\r', b'\n')) => {
                    self.skip_past("\n")
                }
                b'#' if self.language != JavaScript => self.skip_line(),
                b'/' if matches!(self.language, JavaScript | Php) => match self.ahead(1) {
                    b'/' => self.skip_line(),
                    b'*' => self.skip_past("*/"),
                    _ => return,
                },
                _ => return,
            }
        }
    }

    /// The next byte that is not white space or a comment.
    #[inline]
    fn peek(&mut self) -> u8 {
        // The reader looks at most places many times, and only the first finds anything to skip.
        if matches!(self.ahead(0), 0..=b' ' | b'#' | b'/' | b'\\' | 0xc0..) {
            self.skip_space(self.context.multiline);
        }
        self.ahead(0)
    }

    /// The same, whatever the context says of newlines.
    fn peek_past_lines(&mut self) -> u8 {
        self.skip_space(true);
        self.ahead(0)
    }

    fn sees(&mut self, token: &str) -> bool {
        self.peek() == token.as_bytes()[0] && self.rest().starts_with(token)
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.sees(token);
        self.at += if is_next { token.len() } else { 0 };
        is_next
    }

    fn word(&mut self) -> &'a str {
        self.peek();
        if self.language != Language::JavaScript {
            return self.take_while(is_word_byte);
        }
        let rest = self.rest();
        let ends = |c: char| is_wide_space(c) || c.is_ascii() && c != '$' && !is_word_byte(c as u8);
        let length = rest.find(ends).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn peek_word(&mut self) -> &'a str {
        let word = self.word();
        self.at -= word.len();
        word
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.sees(word)
            && (!is_word_byte(self.ahead(word.len()))
                || self.rest()[word.len()..].starts_with(is_wide_space))
            && self.eat(word)
    }

    fn follows_space(&self) -> bool {
        self.source[..self.at].ends_with([' ', '\t'])
    }

    fn within<T>(&mut self, context: Context, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = read(self);
        self.context = outer;
        result
    }

    /// Every cycle of calls in the reader passes through here.
    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Node<'a>) -> Node<'a> {
        if self.depth >= DEPTH {
            self.is_too_deep = true;
            self.at = self.source.len();
            return Node::Unknown;
        }
        self.depth += 1;
        let node = limits::with_stack(self.depth / 2, || read(self));
        self.depth -= 1;
        node
    }

    /// Whatever `read` adds to `pending`.
    fn gather(&mut self, read: impl FnOnce(&mut Self)) -> &'a [Node<'a>] {
        let start = self.pending.len();
        read(self);
        let nodes = self.arena.alloc_slice_copy(&self.pending[start..]);
        self.pending.truncate(start);
        nodes
    }

    fn gather_within(&mut self, context: Context, read: impl FnOnce(&mut Self)) -> &'a [Node<'a>] {
        self.within(context, |reader| reader.gather(read))
    }

    /// Adds what `read` gives to `pending`.
    fn push(&mut self, read: impl FnOnce(&mut Self) -> Node<'a>) {
        let node = read(self);
        self.pending.push(node);
    }

    /// The same, and makes sure of moving on.
    fn push_next(&mut self, read: impl FnOnce(&mut Self) -> Node<'a>) {
        let start = self.at;
        self.push(read);
        if self.at == start {
            self.skip_char();
        }
    }
}

/// Makes nodes. It is `Copy` so that their parts can be read in its arguments.
#[derive(Clone, Copy)]
struct Maker<'a>(&'a Bump);

impl<'a> Maker<'a> {
    fn keep<T>(self, value: T) -> &'a T {
        self.0.alloc(value)
    }

    fn apply(self, callee: Node<'a>, arguments: &'a [Node<'a>]) -> Node<'a> {
        Node::Call(self.keep(callee), arguments)
    }

    fn call(self, name: &'a str, arguments: &[Node<'a>]) -> Node<'a> {
        self.apply(Node::Library(name), self.0.alloc_slice_copy(arguments))
    }

    fn call_method(self, receiver: Node<'a>, name: &'a str, arguments: &[Node<'a>]) -> Node<'a> {
        self.apply(Node::Member(self.keep(receiver), name), self.0.alloc_slice_copy(arguments))
    }

    /// Runs `node` for its effects, and gives a value that cannot be told.
    fn effects(self, node: Node<'a>) -> Node<'a> {
        self.block([node, Node::Unknown])
    }

    fn block<const N: usize>(self, nodes: [Node<'a>; N]) -> Node<'a> {
        Node::Block(self.keep(nodes))
    }

    fn pair(self, key: Node<'a>, value: Node<'a>) -> Node<'a> {
        Node::Pair(self.keep([key, value]))
    }

    fn assign(self, target: Node<'a>, value: Node<'a>) -> Node<'a> {
        Node::Assign(self.keep([target, value]))
    }

    fn declare(self, target: Node<'a>, value: Node<'a>) -> Node<'a> {
        self.assign(Node::Local(self.keep(target)), value)
    }

    fn update(self, target: Node<'a>, value: Node<'a>) -> Node<'a> {
        Node::Update(self.keep([target, value]))
    }

    fn combine(self, target: Node<'a>, operator: Operator, value: Node<'a>) -> Node<'a> {
        self.update(target, Node::Binary(operator, self.keep([Node::Name(OLD), value])))
    }

    fn not(self, condition: Node<'a>) -> Node<'a> {
        Node::Not(self.keep(condition))
    }

    fn when(self, condition: Node<'a>, body: Node<'a>) -> Node<'a> {
        Node::If(self.keep([condition, body]))
    }

    fn maybe(self, body: Node<'a>) -> Node<'a> {
        self.when(Node::Unknown, body)
    }

    fn choose(self, condition: Node<'a>, yes: Node<'a>, no: Node<'a>) -> Node<'a> {
        Node::If(self.keep([condition, yes, Node::Bool(true), no]))
    }

    fn each(self, target: Node<'a>, collection: Node<'a>, body: Node<'a>) -> Node<'a> {
        Node::For(self.keep([target, collection, body]))
    }

    fn yield_all(self, collection: Node<'a>) -> Node<'a> {
        const ITEM: Node<'_> = Node::Name("<item>");
        self.each(ITEM, collection, Node::Yield(&ITEM))
    }

    fn repeat(self, condition: Node<'a>, body: Node<'a>) -> Node<'a> {
        Node::While(self.keep([condition, body, Node::Nothing]))
    }

    fn function(self, parameters: &'a [Node<'a>], body: Node<'a>) -> Node<'a> {
        Node::Function(self.keep(Function { parameters, body, is_method: false }))
    }

    /// A function whose result is its body's value.
    fn lambda(self, parameters: &'a [Node<'a>], body: Node<'a>) -> Node<'a> {
        self.function(parameters, Node::Return(self.keep(body)))
    }
}
