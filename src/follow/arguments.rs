//! An argument list, split into options and operands.

use smallvec::SmallVec;

use super::Process;
use crate::model::value::Arg;

/// Code that a table entry names with `handler = "module::function"`. It runs after the entry's
/// own roles have been applied.
pub type Handler = for<'a> fn(&mut dyn Process<'a>, &Arguments<'a>);

/// An option as it was given.
#[derive(Clone, Copy, Debug)]
pub struct Given<'a> {
    /// The first spelling in the table (`-r` for `-r|--recursive`), or the text of an option
    /// that the table does not list.
    pub name: &'a str,
    pub value: Option<Arg<'a>>,
    /// How many operands come before it.
    pub position: usize,
}

/// An argument list, split by its program's table entry.
#[derive(Clone, Debug)]
pub struct Arguments<'a> {
    /// The program as it was named, or the subcommand for a subcommand's entry.
    pub program: Arg<'a>,
    /// The program as it was named, also for a subcommand's entry.
    pub command: Arg<'a>,
    /// Everything after `program`, unsplit.
    pub raw: &'a [Arg<'a>],
    pub options: SmallVec<[Given<'a>; 4]>,
    pub operands: SmallVec<[Arg<'a>; 4]>,
    /// How many operands come before `--`, if there is one.
    pub separator: Option<usize>,
    /// The options given before this subcommand, to the program and to subcommands above it.
    pub parent_options: &'a [Given<'a>],
}

impl<'a> Arguments<'a> {
    pub fn has(&self, name: &str) -> bool {
        self.options.iter().any(|given| given.name == name)
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has(name))
    }

    /// The value given last for an option.
    pub fn value(&self, name: &str) -> Option<Arg<'a>> {
        self.values(name).last()
    }

    /// The values of an option before the subcommand, and then after it.
    pub fn values_anywhere(&self, name: &str) -> impl Iterator<Item = Arg<'a>> {
        let options = self.parent_options.iter().chain(&self.options);
        options.filter(move |given| given.name == name).filter_map(|given| given.value)
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = Arg<'a>> {
        self.options.iter().filter(move |given| given.name == name).filter_map(|given| given.value)
    }
}
