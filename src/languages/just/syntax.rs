//! Reading a justfile. An item that is not understood is left out.

use bumpalo::Bump;

use crate::follow::recipe::DEPTH;
use crate::model::value::UNKNOWN;

/// The binary operators, from the loosest to the tightest.
const OPERATORS: [&[&str]; 4] = [&["||"], &["&&"], &["==", "!=", "=~", "!~"], &["+", "/"]];

#[derive(Clone, Copy)]
pub enum Expression<'a> {
    Text(&'a str),
    /// An `f` string, which has interpolations.
    Format(&'a str),
    Backticks(&'a str),
    Variable(&'a str),
    /// A function, or `if` with its test and branches.
    Call(&'a str, &'a [Self]),
    /// The first operand, and each operator with the next.
    Chain(&'a Self, &'a [(&'a str, Self)]),
}

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub name: &'a str,
    pub default: Option<Expression<'a>>,
    pub is_variadic: bool,
    pub is_exported: bool,
}

/// A name with arguments: an attribute, a dependency or a setting.
pub type Named<'a> = (&'a str, &'a [Expression<'a>]);

#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub name: &'a str,
    pub is_quiet: bool,
    pub attributes: &'a [Named<'a>],
    pub parameters: &'a [Parameter<'a>],
    pub before: &'a [Named<'a>],
    pub after: &'a [Named<'a>],
    /// Still indented.
    pub body: &'a str,
}

pub enum Item<'a> {
    Setting(Named<'a>),
    Alias(&'a str, &'a str),
    Import(&'a str),
    Module(&'a str, Option<&'a str>),
    Assignment { name: &'a str, value: Expression<'a>, is_exported: bool },
    Recipe(Recipe<'a>),
}

pub fn items<'a>(arena: &'a Bump, text: &'a str) -> Vec<Item<'a>> {
    let mut parser = Parser { arena, rest: text, depth: 0 };
    let (mut items, mut attributes) = (Vec::new(), Vec::new());
    while !parser.rest.is_empty() {
        if parser.rest.starts_with('[') {
            parser.attributes(&mut attributes);
        } else if !parser.rest.starts_with([' ', '\t', '\n', '#']) {
            items.extend(parser.item(arena.alloc_slice_copy(&std::mem::take(&mut attributes))));
        }
        parser.depth = 0;
        parser.rest = parser.rest.split_once('\n').map_or("", |(_, rest)| rest);
    }
    items
}

/// The expression that follows a `{{`, and the text after its `}}`.
pub fn interpolation<'a>(arena: &'a Bump, text: &'a str) -> Option<(Expression<'a>, &'a str)> {
    let mut parser = Parser { arena, rest: text, depth: 1 };
    let expression = parser.expression(0)?;
    parser.eat("}}").then_some((expression, parser.rest))
}

/// `text` without its blank first lines, and without the indentation of the first that is left.
pub fn unindent(text: &str) -> String {
    let lines = Vec::from_iter(text.lines().skip_while(|line| line.trim().is_empty()));
    let indent = lines.first().map_or("", |line| &line[..line.len() - line.trim_start().len()]);
    lines.iter().flat_map(|line| [line.strip_prefix(indent).unwrap_or(line), "\n"]).collect()
}

struct Parser<'a> {
    arena: &'a Bump,
    rest: &'a str,
    /// How many brackets are open. Inside one, a line's end is a blank.
    depth: usize,
}

impl<'a> Parser<'a> {
    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t']);
            match self.rest.as_bytes() {
                [b'\\', b'\n', ..] => self.rest = &self.rest[2..],
                [b'\n', ..] if self.depth > 0 => self.rest = &self.rest[1..],
                [b'#', ..] => {
                    self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..]
                }
                _ => return,
            }
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    /// A name, or a path such as `module::name`.
    fn name(&mut self) -> Option<&'a str> {
        self.skip_blanks();
        let (start, is_part) = (self.rest, |c: char| c.is_ascii_alphanumeric() || "_-".contains(c));
        self.rest = start.trim_start_matches(is_part);
        while let Some(rest) = self.rest.strip_prefix("::") {
            self.rest = rest.trim_start_matches(is_part);
        }
        Some(&start[..start.len() - self.rest.len()]).filter(|name| !name.is_empty())
    }

    fn attributes(&mut self, all: &mut Vec<Named<'a>>) -> Option<()> {
        while self.eat("[") || self.eat(",") {
            let name = self.name()?;
            let arguments = match () {
                _ if self.eat("(") => self.list(")")?,
                _ if self.eat(":") => std::slice::from_ref(self.arena.alloc(self.value()?)),
                _ => &[],
            };
            all.push((name, arguments));
        }
        Some(())
    }

    fn item(&mut self, attributes: &'a [Named<'a>]) -> Option<Item<'a>> {
        let is_quiet = self.eat("@");
        let first = self.name()?;
        let after_first = self.rest;
        if self.eat(":=") {
            return Some(Item::Assignment {
                name: first,
                value: self.expression(0)?,
                is_exported: false,
            });
        }
        self.eat("?");
        if first == "import"
            && let Some(file) = self.string()
        {
            return Some(Item::Import(file));
        }
        if let Some(name) = self.name() {
            let (is_assigned, file) =
                (self.eat(":="), (first == "mod").then(|| self.string()).flatten());
            let is_over = self.rest.is_empty() || self.rest.starts_with('\n');
            match (first, is_assigned) {
                ("alias", true) => return Some(Item::Alias(name, self.name()?)),
                ("set", true) if self.eat("[") => {
                    return Some(Item::Setting((name, self.list("]")?)));
                }
                ("set", true) => {
                    let value = self.arena.alloc([self.expression(0)?]);
                    return Some(Item::Setting((name, value)));
                }
                (_, true) => {
                    let value = self.expression(0)?;
                    return Some(Item::Assignment { name, value, is_exported: first == "export" });
                }
                ("set", _) if is_over => return Some(Item::Setting((name, &[]))),
                ("mod", _) if is_over || file.is_some() => return Some(Item::Module(name, file)),
                _ => {}
            }
        }
        self.rest = after_first;
        let parameters = self.parameters()?;
        let before = self.dependencies()?;
        let after = if self.eat("&&") { self.dependencies()? } else { &[] };
        let is_outside =
            |&(at, _): &(usize, _)| !self.rest[at + 1..].starts_with([' ', '\t', '\n']);
        let end = self.rest.match_indices('\n').find(is_outside).map_or(self.rest.len(), |it| it.0);
        let body;
        (body, self.rest) = self.rest.split_at(end);
        Some(Item::Recipe(Recipe {
            name: first,
            is_quiet,
            attributes,
            parameters,
            before,
            after,
            body,
        }))
    }

    fn parameters(&mut self) -> Option<&'a [Parameter<'a>]> {
        let mut parameters = Vec::new();
        while !self.eat(":") {
            let is_variadic = self.eat("*") || self.eat("+");
            let (is_exported, name) = (self.eat("$"), self.name()?);
            let default = if self.eat("=") { Some(self.value()?) } else { None };
            parameters.push(Parameter { name, default, is_variadic, is_exported });
        }
        Some(self.arena.alloc_slice_copy(&parameters))
    }

    fn dependencies(&mut self) -> Option<&'a [Named<'a>]> {
        let mut dependencies: Vec<Named<'a>> = Vec::new();
        loop {
            if self.eat("(") {
                dependencies.push((self.name()?, self.list(")")?));
            } else if let Some(name) = self.name() {
                dependencies.push((name, &[]));
            } else {
                return Some(self.arena.alloc_slice_copy(&dependencies));
            }
        }
    }

    /// The expressions up to `close`, with or without commas. The names of keyword arguments are
    /// among them.
    fn list(&mut self, close: &str) -> Option<&'a [Expression<'a>]> {
        self.depth += 1;
        let mut all = Vec::new();
        while !self.eat(close) {
            all.push(self.expression(0)?);
            _ = self.eat(",") || self.eat("=");
        }
        self.depth -= 1;
        Some(self.arena.alloc_slice_copy(&all))
    }

    fn expression(&mut self, level: usize) -> Option<Expression<'a>> {
        let Some(operators) = OPERATORS.get(level) else { return self.value() };
        let first = self.expression(level + 1)?;
        let mut rest = Vec::new();
        while let Some(&operator) = operators.iter().find(|operator| self.eat(operator)) {
            rest.push((operator, self.expression(level + 1)?));
        }
        Some(match rest[..] {
            [] => first,
            _ => Expression::Chain(self.arena.alloc(first), self.arena.alloc_slice_copy(&rest)),
        })
    }

    fn value(&mut self) -> Option<Expression<'a>> {
        self.skip_blanks();
        match self.rest.as_bytes() {
            _ if self.depth > DEPTH => return None,
            [b'/', ..] => return Some(Expression::Text("")),
            [b'`', ..] => return self.string().map(Expression::Backticks),
            [b'f', b'"' | b'\'', ..] if self.eat("f") => {
                return self.string().map(Expression::Format);
            }
            [b'"' | b'\'', ..] | [b'x', b'"' | b'\'', ..] => {
                return self.string().map(Expression::Text);
            }
            [b'(', ..] if self.eat("(") => return self.list(")")?.first().copied(),
            _ => {}
        }
        Some(match self.name()? {
            "if" => self.conditional()?,
            name if self.rest.starts_with('(') && self.eat("(") => {
                Expression::Call(name, self.list(")")?)
            }
            name => Expression::Variable(name),
        })
    }

    fn conditional(&mut self) -> Option<Expression<'a>> {
        self.depth += 1;
        let (test, then) = (self.expression(0)?, self.block()?);
        self.eat("else").then_some(())?;
        let otherwise =
            if self.eat("if") && self.depth <= DEPTH { self.conditional() } else { self.block() }?;
        self.depth -= 1;
        Some(Expression::Call("if", self.arena.alloc([test, then, otherwise])))
    }

    fn block(&mut self) -> Option<Expression<'a>> {
        self.eat("{").then_some(())?;
        self.list("}")?.first().copied()
    }

    fn string(&mut self) -> Option<&'a str> {
        self.skip_blanks();
        let start = self.rest.strip_prefix('x').unwrap_or(self.rest);
        let is_expanded = start.len() < self.rest.len();
        let quote = ["'''", "\"\"\"", "```", "'", "\"", "`"]
            .into_iter()
            .find(|it| start.starts_with(it))?;
        self.rest = &start[quote.len()..];
        let mut text = String::new();
        while !self.rest.starts_with(quote) {
            let mut chars = self.rest.chars();
            match chars.next()? {
                '\\' if quote.starts_with('"') => match chars.next()? {
                    'n' => text.push('\n'),
                    't' => text.push('\t'),
                    'r' | 'u' => text.push_str(UNKNOWN),
                    '\n' => {}
                    other => text.push(other),
                },
                other => text.push(other),
            }
            self.rest = chars.as_str();
        }
        self.rest = &self.rest[quote.len()..];
        Some(match quote.len() {
            _ if is_expanded && text.contains(['$', '~']) => UNKNOWN,
            3 if text.contains('\n') => self.arena.alloc_str(&unindent(&text)),
            _ => self.arena.alloc_str(&text),
        })
    }
}
