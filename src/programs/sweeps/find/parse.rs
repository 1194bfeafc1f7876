//! `find`'s command line: GNU's, with the additions of the BSDs.

use smallvec::SmallVec;

use super::format;
use super::test::Test;
use crate::follow::Arguments;
use crate::model::limits;
use crate::model::posix_regex::Syntax;
use crate::model::value::{self, Arg, UNKNOWN};
use crate::programs::sweeps::wildcard::Truth;
use crate::workspace::sweep::Follow;

pub(super) enum Error {
    Invalid,
    TooDeep,
}

pub(super) enum Expression<'a> {
    All(Vec<Self>),
    Any(Vec<Self>),
    /// Parts joined by commas.
    Sequence(Vec<Self>),
    Not(Box<Self>),
    Test(Test<'a>),
    Constant(Truth),
    Prune,
    /// An index into [`Command::actions`], and the action's outcome.
    Action(usize, Truth),
}

impl Expression<'_> {
    /// What the name of any match looks like, with a gap for what may vary.
    pub(super) fn name_shape(&self) -> String {
        let mut parts = std::slice::from_ref(self);
        while let [Self::All(inner), ..] = parts {
            parts = inner;
        }
        let pattern = parts.iter().find_map(|part| match part {
            Self::Test(Test::Name(pattern)) => Some(pattern.text()),
            _ => None,
        });
        let pattern = pattern.filter(|pattern| !pattern.contains(['[', '\\']));
        pattern.unwrap_or("*").replace(['*', '?'], UNKNOWN)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Action<'a> {
    Print {
        format: &'a str,
        file: Option<Arg<'a>>,
    },
    Delete,
    /// If `batched`, the last of `words` is `{}`.
    Run {
        words: &'a [Arg<'a>],
        batched: bool,
        in_directory: bool,
    },
}

impl Action<'_> {
    pub(super) fn only_prints(&self) -> bool {
        matches!(self, Self::Print { file: None, .. })
    }
}

pub(super) struct Command<'a> {
    pub(super) roots: SmallVec<[Arg<'a>; 4]>,
    pub(super) roots_from: Option<Arg<'a>>,
    pub(super) follow: Follow,
    pub(super) min_depth: usize,
    pub(super) max_depth: usize,
    /// A directory comes after what it holds, which is too late for `-prune`.
    pub(super) depth_first: bool,
    pub(super) expression: Expression<'a>,
    pub(super) actions: Vec<Action<'a>>,
}

impl<'a> Command<'a> {
    pub(super) fn parse(arguments: &Arguments<'a>) -> Result<Self, Error> {
        let command = Self {
            roots: SmallVec::new(),
            roots_from: None,
            follow: Follow::Never,
            min_depth: 0,
            max_depth: usize::MAX,
            depth_first: false,
            expression: Expression::Constant(Truth::Yes),
            actions: Vec::new(),
        };
        let mut parser = Parser {
            words: arguments.raw,
            command,
            syntax: Some(Syntax::Emacs),
            from_day_start: false,
            is_lenient: false,
        };
        parser.leading_options()?;
        while let Some(root) = parser.next_if(|word| !starts_expression(word)) {
            parser.is_lenient |= !value::is_known(root.text);
            parser.command.roots.push(root);
        }
        if parser.command.roots.is_empty() {
            parser.command.roots.push(arguments.program.with("."));
        }
        let mut expression = match parser.words {
            [] => Expression::Constant(Truth::Yes),
            _ => parser.sequence(0)?,
        };
        if !parser.words.is_empty() {
            return Err(Error::Invalid);
        }
        if parser.command.actions.is_empty() {
            expression = Expression::All(vec![expression, parser.print(format::LINE, None)]);
        }
        Ok(Self { expression, ..parser.command })
    }
}

fn starts_expression(word: &str) -> bool {
    matches!(word, "(" | "!") || (word.starts_with('-') && word.len() > 1)
}

struct Parser<'a> {
    words: &'a [Arg<'a>],
    command: Command<'a>,
    /// `None` for one that is not understood.
    syntax: Option<Syntax>,
    from_day_start: bool,
    /// A word was not understood, so a stray word after it may be its operand.
    is_lenient: bool,
}

impl<'a> Parser<'a> {
    fn next_if(&mut self, wanted: impl Fn(&str) -> bool) -> Option<Arg<'a>> {
        let (&first, rest) = self.words.split_first().filter(|(first, _)| wanted(first.text))?;
        self.words = rest;
        Some(first)
    }

    fn next(&mut self) -> Result<Arg<'a>, Error> {
        self.next_if(|_| true).ok_or(Error::Invalid)
    }

    fn accept(&mut self, spellings: &[&str]) -> bool {
        self.next_if(|word| spellings.contains(&word)).is_some()
    }

    fn leading_options(&mut self) -> Result<(), Error> {
        let is_option = |word: &str| {
            word.strip_prefix('-').is_some_and(|letters| {
                matches!(letters, "-" | "D" | "f")
                    || letters.starts_with('O')
                    || (!letters.is_empty() && letters.chars().all(|c| "HLPEXdsx".contains(c)))
            })
        };
        while let Some(option) = self.next_if(is_option) {
            for letter in option.text.chars() {
                match letter {
                    'H' => self.command.follow = Follow::Root,
                    'L' => self.command.follow = Follow::Always,
                    'P' => self.command.follow = Follow::Never,
                    'E' => self.syntax = Some(Syntax::Extended),
                    'd' => self.command.depth_first = true,
                    'D' => drop(self.next()?),
                    'f' => {
                        let root = self.next()?;
                        self.command.roots.push(root);
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// One or more of `part`, for as long as `continues`.
    fn joined(
        &mut self,
        join: fn(Vec<Expression<'a>>) -> Expression<'a>,
        part: impl Fn(&mut Self) -> Result<Expression<'a>, Error>,
        continues: impl Fn(&mut Self) -> bool,
    ) -> Result<Expression<'a>, Error> {
        let first = part(self)?;
        if !continues(self) {
            return Ok(first);
        }
        let mut parts = vec![first, part(self)?];
        while continues(self) {
            parts.push(part(self)?);
        }
        Ok(join(parts))
    }

    fn sequence(&mut self, depth: usize) -> Result<Expression<'a>, Error> {
        let goes_on = |parser: &mut Self| {
            let ends = |word: &Arg<'_>| matches!(word.text, ")" | "," | "-o" | "-or");
            parser.accept(&["-a", "-and"]) || !parser.words.first().is_none_or(ends)
        };
        let all = |parser: &mut Self| parser.joined(Expression::All, |p| p.unary(depth), goes_on);
        let any =
            |parser: &mut Self| parser.joined(Expression::Any, all, |p| p.accept(&["-o", "-or"]));
        self.joined(Expression::Sequence, any, |parser| parser.accept(&[","]))
    }

    fn unary(&mut self, depth: usize) -> Result<Expression<'a>, Error> {
        if depth > limits::NESTING {
            return Err(Error::TooDeep);
        }
        limits::with_stack(depth, || match self.next()?.text {
            "!" | "-not" => Ok(Expression::Not(Box::new(self.unary(depth + 1)?))),
            "(" => {
                let inner = self.sequence(depth + 1)?;
                self.accept(&[")"]).then_some(inner).ok_or(Error::Invalid)
            }
            name => self.primary(name),
        })
    }

    fn primary(&mut self, name: &'a str) -> Result<Expression<'a>, Error> {
        match name {
            "-print" => return Ok(self.print(format::LINE, None)),
            "-print0" => return Ok(self.print(format::NULL_TERMINATED, None)),
            "-ls" => return Ok(self.print(format::LONG, None)),
            "-printf" => return self.next().map(|format| self.print(format.text, None)),
            "-fprint" | "-fprint0" | "-fls" | "-fprintf" => return self.print_to_file(name),
            "-exec" | "-execdir" | "-ok" | "-okdir" => return self.run(name.ends_with("dir")),
            "-delete" => {
                self.command.depth_first = true;
                return Ok(self.action(Action::Delete, Truth::Maybe));
            }
            "-prune" => return Ok(Expression::Prune),
            "-false" => return Ok(Expression::Constant(Truth::No)),
            "-maxdepth" => self.command.max_depth = self.next()?.text.parse().unwrap_or(usize::MAX),
            "-mindepth" => self.command.min_depth = self.next()?.text.parse().unwrap_or(0),
            "-depth" | "-d" => match self.next_if(|word| word.parse::<i64>().is_ok()) {
                Some(level) => return Ok(Expression::Test(Test::depth(level.text))),
                None => self.command.depth_first = true,
            },
            "-follow" => self.command.follow = Follow::Always,
            "-daystart" => self.from_day_start = true,
            "-files0-from" => self.command.roots_from = Some(self.next()?),
            "-regextype" => self.syntax = regex_syntax(self.next()?.text),
            "-true" | "-quit" | "-xdev" | "-mount" | "-noleaf" | "-warn" | "-nowarn" => {}
            "-ignore_readdir_race" | "-noignore_readdir_race" => {}
            _ => return self.test(name),
        }
        Ok(Expression::Constant(Truth::Yes))
    }

    fn test(&mut self, name: &'a str) -> Result<Expression<'a>, Error> {
        if let Some(test) = Test::without_operand(name) {
            return Ok(Expression::Test(test));
        }
        let operand = self.words.first().map(|word| word.text);
        if let Some(test) =
            operand.and_then(|o| Test::new(name, o, self.syntax, self.from_day_start))
        {
            self.next()?;
            return Ok(Expression::Test(test));
        }
        self.is_lenient |= name.starts_with('-') || !value::is_known(name);
        if self.is_lenient { Ok(Expression::Constant(Truth::Maybe)) } else { Err(Error::Invalid) }
    }

    fn action(&mut self, action: Action<'a>, outcome: Truth) -> Expression<'a> {
        self.command.actions.push(action);
        Expression::Action(self.command.actions.len() - 1, outcome)
    }

    fn print(&mut self, format: &'a str, file: Option<Arg<'a>>) -> Expression<'a> {
        self.action(Action::Print { format, file }, Truth::Yes)
    }

    fn print_to_file(&mut self, name: &str) -> Result<Expression<'a>, Error> {
        let file = self.next()?;
        let format = match name {
            "-fprint" => format::LINE,
            "-fprint0" => format::NULL_TERMINATED,
            "-fls" => format::LONG,
            _ => self.next()?.text,
        };
        Ok(self.print(format, (file.text != "/dev/stdout").then_some(file)))
    }

    fn run(&mut self, in_directory: bool) -> Result<Expression<'a>, Error> {
        let all = self.words;
        let ends =
            |&at: &usize| all[at].text == ";" || (all[at].text, all[at - 1].text) == ("+", "{}");
        // A word with a gap may turn out to be the terminator.
        let may_end = |&at: &usize| !value::is_known(all[at].text);
        let end = (1..all.len()).find(ends).or_else(|| (1..all.len()).rfind(may_end));
        let end = end.ok_or(Error::Invalid)?;
        self.words = &all[end + 1..];
        let batched = all[end].text == "+";
        let outcome = if batched { Truth::Yes } else { Truth::Maybe };
        Ok(self.action(Action::Run { words: &all[..end], batched, in_directory }, outcome))
    }
}

fn regex_syntax(name: &str) -> Option<Syntax> {
    match name {
        "emacs" | "findutils-default" => Some(Syntax::Emacs),
        "posix-basic" | "sed" | "grep" | "ed" => Some(Syntax::Basic),
        "posix-extended" | "posix-egrep" | "egrep" | "posix-awk" | "gnu-awk" | "awk" => {
            Some(Syntax::Extended)
        }
        _ => None,
    }
}
