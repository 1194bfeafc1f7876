//! What a program says of itself so that the guard can suggest a narrower command.

use crate::model::value::Arg;

/// How a command could be told to leave entries out.
#[derive(Clone, Copy, Debug)]
pub struct Narrowing<'a> {
    pub syntax: &'static Exclusion,
    pub program: Arg<'a>,
    /// The word after which more options may go.
    pub after: Arg<'a>,
    /// Every root that the command sweeps, as written.
    pub roots: &'a [Arg<'a>],
    pub cwd: &'a str,
}

/// One program's options for leaving entries out.
#[derive(Debug)]
pub struct Exclusion {
    /// What goes once before the options.
    pub lead: &'static str,
    /// The shell words that leave one thing out.
    pub option: fn(&Unwanted) -> String,
    /// How a pattern spells a root, given the working directory. `None` if patterns are only names.
    pub root: Option<for<'r> fn(&'r str, &str) -> &'r str>,
}

/// Something to leave out, as a wildcard pattern.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unwanted {
    pub is_directory: bool,
    /// The directory that it is in, as the program spells it, unless it is unwanted everywhere.
    pub parent: Option<String>,
    pub name: String,
}

impl Unwanted {
    /// The pattern with its directory, and then with `anchor` before it, if it has one.
    pub fn path(&self, anchor: &str) -> String {
        match &self.parent {
            Some(parent) => [anchor, parent, &self.name].concat(),
            None => self.name.clone(),
        }
    }
}
