//! The generated tables, and look-ups in them.

use super::schema::{
    Action, Binding, Case, Entry, List, NONE, Name, Role, Run, Spelling, Style, Takes, Verb,
    first_slot,
};
use crate::follow::{Arguments, Given};
use crate::model::access::Operation;

include!(concat!(env!("OUT_DIR"), "/programs.rs"));

impl Run {
    pub fn text(self) -> &'static str {
        &TEXT[self.0 as usize..(self.0 + self.1) as usize]
    }

    pub fn words(self) -> impl Iterator<Item = &'static str> {
        self.text().split_ascii_whitespace()
    }

    pub fn is_empty(self) -> bool {
        self.1 == 0
    }

    pub fn roles(self) -> &'static [Role] {
        self.of(&ROLES)
    }

    pub fn bindings(self) -> &'static [Binding] {
        self.of(&BINDINGS)
    }

    fn of<T>(self, array: &'static [T]) -> &'static [T] {
        &array[self.0 as usize..(self.0 + self.1) as usize]
    }
}

impl Role {
    pub fn actions(self) -> &'static [Action] {
        self.actions.of(&ACTIONS)
    }

    pub fn is_text(self) -> bool {
        self.actions.is_empty()
    }

    pub fn has(self, verb: Verb) -> bool {
        self.actions().iter().any(|action| action.verb == verb)
    }

    /// The verb, if the role takes the rest of the argument list as a command.
    pub fn command(self) -> Option<Verb> {
        self.actions().iter().map(|action| action.verb).find(|verb| verb.takes_rest())
    }
}

/// A program or subcommand in the table.
#[derive(Clone, Copy, Debug)]
pub struct Program(u16);

impl Program {
    /// Also finds `gcc-13` and `prettier@3`.
    pub fn named(name: &str) -> Option<Self> {
        Self::find(NONE, name).or_else(|| {
            if let Some((package, _)) = name.rsplit_once('@') {
                return Self::find(NONE, package);
            }
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
            Self::find(NONE, stem).filter(|program| program.is(Style::Versioned))
        })
    }

    pub fn command(self, name: &str) -> Option<Self> {
        Self::find(self.0, name)
    }

    fn find(parent: u16, text: &str) -> Option<Self> {
        (first_slot(parent, text, SLOTS.len())..)
            .map_while(|slot| NAMES.get(usize::from(SLOTS[slot % SLOTS.len()])))
            .find(|name| name.parent == parent && name.text.text() == text)
            .map(|name| Self(name.entry))
    }

    pub fn entry(self) -> &'static Entry {
        &ENTRIES[usize::from(self.0)]
    }

    pub fn is(self, style: Style) -> bool {
        self.entry().styles & style.bit() != 0
    }

    /// The options before this subcommand that count as its own.
    pub fn inherited<'a>(self, arguments: &Arguments<'a>) -> &'a [Given<'a>] {
        if self.is(Style::Global) { arguments.parent_options } else { &[] }
    }

    /// The number that [`crate::follow::Process::handler`] takes.
    pub fn handler(self) -> Option<u16> {
        Some(self.entry().handler).filter(|&number| number != NONE)
    }

    pub fn cases(self) -> &'static [Case] {
        self.entry().cases.of(&CASES)
    }

    pub fn spellings(self) -> &'static [Spelling] {
        self.entry().spellings.of(&SPELLINGS)
    }

    pub fn option(self, text: &str) -> Option<&'static Spelling> {
        self.spellings_from(text).first().filter(|spelling| spelling.text.text() == text)
    }

    /// The one option that has a spelling starting with `prefix`.
    pub fn abbreviated(self, prefix: &str) -> Option<&'static Spelling> {
        let is_longer = |spelling: &&Spelling| spelling.text.text().starts_with(prefix);
        let mut candidates = self.spellings_from(prefix).iter().take_while(is_longer);
        let first = candidates.next()?;
        candidates.all(|other| other.name == first.name).then_some(first)
    }

    fn spellings_from(self, text: &str) -> &'static [Spelling] {
        let all = self.spellings();
        &all[all.partition_point(|spelling| spelling.text.text() < text)..]
    }
}
