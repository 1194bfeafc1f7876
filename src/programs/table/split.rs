//! Splits an argument list into options and operands, as its program would.

use bumpalo::Bump;
use smallvec::SmallVec;

use super::compiled::Program;
use super::schema::{NONE, Role, Spelling, Style, Takes, Verb};
use crate::follow::{Arguments, Given};
use crate::model::limits;
use crate::model::value::Arg;

/// An argument list, with what applying its roles needs to know besides.
#[derive(Clone)]
pub struct Split<'a> {
    pub arguments: Arguments<'a>,
    /// The role of each option's value.
    pub roles: SmallVec<[Option<Role>; 4]>,
    /// Possible values of options that the table does not list.
    pub strays: SmallVec<[Arg<'a>; 2]>,
    /// The operands that follow such an option, and so may be its value, in order.
    pub doubtful: SmallVec<[usize; 2]>,
    /// The same for every unlisted option, short ones and those of a `complete` entry included.
    pub after_unlisted: SmallVec<[usize; 2]>,
    /// Paths that are the values of options which were themselves taken for a value.
    pub swallowed: Vec<(Role, Arg<'a>)>,
    /// An option's role, and the rest of the list that it takes as a command.
    pub command: Option<(Role, &'a [Arg<'a>])>,
    /// A listed subcommand, with its name and all that follows.
    pub subcommand: Option<(Program, &'a [Arg<'a>])>,
}

/// `preset` has options from the environment, which come before those in `raw`.
pub fn split<'a>(
    arena: &'a Bump,
    program: Program,
    name: Arg<'a>,
    preset: &'a [Arg<'a>],
    raw: &'a [Arg<'a>],
    parent_options: &'a [Given<'a>],
) -> Split<'a> {
    let (options, operands) = (SmallVec::new(), SmallVec::new());
    let split = Split {
        arguments: Arguments {
            program: name,
            command: name,
            raw,
            options,
            operands,
            separator: None,
            parent_options,
        },
        roles: SmallVec::new(),
        strays: SmallVec::new(),
        doubtful: SmallVec::new(),
        after_unlisted: SmallVec::new(),
        swallowed: Vec::new(),
        command: None,
        subcommand: None,
    };
    let mut splitter = Splitter { arena, program, rest: preset, split, options_ended: false };
    while let Some(word) = splitter.next() {
        if splitter.is_option(word.text) {
            splitter.option(word);
        }
    }
    splitter.rest = raw;
    splitter.run();
    splitter.split
}

/// What the word after an option may be, if the table does not list that option.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Awaits {
    Nothing,
    ShortValue,
    LongValue,
}

struct Splitter<'a> {
    arena: &'a Bump,
    program: Program,
    rest: &'a [Arg<'a>],
    split: Split<'a>,
    options_ended: bool,
}

impl<'a> Splitter<'a> {
    fn run(&mut self) {
        let (program, entry) = (self.program, self.program.entry());
        self.options_ended = program.is(Style::Raw);
        if program.is(Style::Dashless)
            && self.rest.first().is_some_and(|word| !word.text.starts_with('-'))
        {
            self.dashless();
        }
        let mut seeks_subcommand = entry.has_commands;
        let mut awaits = Awaits::Nothing;
        loop {
            let from_here = self.rest;
            let Some(word) = self.next() else { return };
            let position = self.split.arguments.operands.len();
            if !self.options_ended && word.text == "--" {
                self.split.arguments.separator = Some(position);
                (self.options_ended, awaits) = (true, Awaits::Nothing);
                continue;
            }
            if !self.options_ended && self.is_option(word.text) {
                awaits = self.option(word);
                continue;
            }
            if seeks_subcommand && let Some(command) = program.command(word.text) {
                self.split.subcommand = Some((command, from_here));
                return;
            }
            let awaited = std::mem::replace(&mut awaits, Awaits::Nothing);
            if awaited != Awaits::Nothing {
                self.split.after_unlisted.push(position);
            }
            let is_doubtful = awaited == Awaits::LongValue && !program.is(Style::Complete);
            if is_doubtful {
                self.split.doubtful.push(position);
            }
            seeks_subcommand &= is_doubtful;
            self.options_ended |=
                entry.options_end != NONE && position >= usize::from(entry.options_end);
            self.split.arguments.operands.push(word);
        }
    }

    fn next(&mut self) -> Option<Arg<'a>> {
        self.rest.split_off_first().copied()
    }

    /// One word can hold millions of short options. The caller refuses such a list.
    fn is_over_limit(&self) -> bool {
        self.split.arguments.options.len() > limits::WORDS
    }

    fn is_option(&self, text: &str) -> bool {
        text.len() > 1
            && (text.starts_with('-') || text.starts_with('+') && self.program.is(Style::Plus))
    }

    /// Takes an option and its values.
    fn option(&mut self, word: Arg<'a>) -> Awaits {
        let (program, text) = (self.program, word.text);
        if program.is(Style::Numbers) && text.as_bytes()[1].is_ascii_digit() {
            self.push("-NUM", Some(word.with(&text[1..])), None);
            return Awaits::Nothing;
        }
        let (name, value) = match text.split_once('=') {
            Some((name, value)) => (name, Some(word.with(value))),
            None => (text, None),
        };
        let is_long = text.starts_with("--") || program.is(Style::SingleDash);
        let spelling = match is_long {
            true => self.long_spelling(name),
            false if name.len() > 2 => program.option(name),
            false => None,
        };
        if let Some(spelling) = spelling {
            self.listed(spelling, value);
        } else if let Some(spelling) = self.attached_spelling(text) {
            self.listed(spelling, Some(word.with(&text[spelling.text.text().len()..])));
        } else if is_long {
            self.push(name, value, None);
            self.split.strays.extend(value);
            if value.is_none() {
                return Awaits::LongValue;
            }
        } else {
            self.bundle(word);
            let last = self.split.arguments.options.last();
            if last.is_some_and(|last| program.option(last.name).is_none()) {
                return Awaits::ShortValue;
            }
        }
        Awaits::Nothing
    }

    fn long_spelling(&self, name: &str) -> Option<&'static Spelling> {
        let program = self.program;
        program.option(name).or_else(|| match program.is(Style::SingleDash) {
            true => program.option(name.strip_prefix('-')?),
            false if program.is(Style::Exact) || name.len() < 3 => None,
            false => program.abbreviated(name),
        })
    }

    /// The longest option with a value that `text` starts with, as in `-isystem/usr/include`.
    fn attached_spelling(&self, text: &str) -> Option<&'static Spelling> {
        let spellings =
            if self.program.is(Style::Attached) { self.program.spellings() } else { &[] };
        spellings.iter().rfind(|spelling| {
            spelling.takes != Takes::Nothing && text.starts_with(spelling.text.text())
        })
    }

    /// Takes short options such as `-abo FILE` or `-oFILE`.
    fn bundle(&mut self, word: Arg<'a>) {
        let (sign, letters) = word.text.split_at(1);
        let mut is_in_doubt = false;
        for (at, letter) in letters.char_indices() {
            if self.is_over_limit() {
                return;
            }
            let tail = &letters[at + letter.len_utf8()..];
            match self.letter(sign, letter) {
                Some(spelling) if spelling.takes == Takes::Nothing => self.listed(spelling, None),
                Some(spelling) => {
                    // The letter may really be the end of an unlisted option's value.
                    if is_in_doubt && tail.is_empty() && spelling.roles.roles()[0].is_text() {
                        self.split.strays.extend(self.rest.first().copied());
                    }
                    let value = match tail.strip_prefix('=') {
                        Some(value) if self.program.is(Style::Exact) && !value.is_empty() => value,
                        _ => tail,
                    };
                    return self.listed(spelling, (!tail.is_empty()).then(|| word.with(value)));
                }
                None if is_in_doubt && !letter.is_ascii_alphanumeric() => return,
                None if !is_in_doubt && !tail.is_empty() && !self.program.is(Style::Complete) => {
                    is_in_doubt = true;
                    self.split.strays.push(word.with(tail.strip_prefix('=').unwrap_or(tail)));
                }
                None => {}
            }
        }
    }

    /// Takes a first word of letters whose values follow in order, as in `tar cfC a.tar src`.
    fn dashless(&mut self) {
        for letter in self.next().map_or("", |word| word.text).chars() {
            if !self.is_over_limit()
                && let Some(spelling) = self.letter("-", letter)
            {
                self.listed(spelling, None);
            }
        }
    }

    /// Looks up a short option, and records it if it is unlisted.
    fn letter(&mut self, sign: &str, letter: char) -> Option<&'static Spelling> {
        let mut bytes = [sign.as_bytes()[0]; 5];
        let length = 1 + letter.encode_utf8(&mut bytes[1..]).len();
        let name = str::from_utf8(&bytes[..length]).ok()?;
        let spelling = self.program.option(name);
        if spelling.is_none() {
            self.push(self.arena.alloc_str(name), None, None);
        }
        spelling
    }

    fn listed(&mut self, spelling: &Spelling, mut attached: Option<Arg<'a>>) {
        let (name, roles) = (spelling.name.text(), spelling.roles.roles());
        match spelling.takes {
            Takes::Nothing | Takes::Optional => self.push(name, attached, roles.first().copied()),
            Takes::Values => {
                for &role in roles {
                    if attached.is_none() && role.is_text() {
                        self.split.swallowed.extend(self.next_path_option());
                    }
                    let value = attached.take().or_else(|| self.next());
                    self.push(name, value, Some(role));
                }
            }
            Takes::Rest => {
                let rest = std::mem::take(&mut self.rest).iter().copied();
                let words: Vec<_> = attached.into_iter().chain(rest).collect();
                self.push(name, None, None);
                self.split.command = Some((roles[0], self.arena.alloc_slice_copy(&words)));
            }
        }
        self.options_ended |= spelling.ends_options;
    }

    /// The role and value of the next word, if that is a listed option which takes a path.
    fn next_path_option(&self) -> Option<(Role, Arg<'a>)> {
        let (word, rest) = self.rest.split_first().filter(|(word, _)| self.is_option(word.text))?;
        let (name, value) = match word.text.split_once('=') {
            Some((name, value)) => (name, word.with(value)),
            None => (word.text, *rest.first()?),
        };
        let spelling = self.program.option(name).filter(|it| it.takes == Takes::Values)?;
        let &[role] = spelling.roles.roles() else { return None };
        let is_path = role.actions().iter().all(|action| matches!(action.verb, Verb::Do(_)));
        (is_path && !role.is_text()).then_some((role, value))
    }

    fn push(&mut self, name: &'a str, value: Option<Arg<'a>>, role: Option<Role>) {
        let position = self.split.arguments.operands.len();
        self.split.arguments.options.push(Given { name, value, position });
        self.split.roles.push(role);
    }
}
