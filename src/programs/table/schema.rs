//! The compiled form of `grammar/programs/`. The build script includes this file too, and writes
//! the tables out with `Debug`.
//!
//! Nothing here is a pointer, so loading the binary relocates none of it.

use super::Operation;

/// A start and a length in the string or array that the field's comment names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Run(pub u32, pub u32);

/// The parent of a program, and the contents of an empty slot.
pub const NONE: u16 = u16::MAX;

/// One name of a program or subcommand.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub text: Run,
    pub parent: u16,
    pub entry: u16,
}

/// Where the search for a name starts in a hash table of `slots` places, a power of two.
pub fn first_slot(parent: u16, name: &str, slots: usize) -> usize {
    let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = name.bytes().fold(0x811c_9dc5 ^ u32::from(parent), mix);
    (hash ^ hash >> 16) as usize & (slots - 1)
}

/// A way in which a program departs from GNU `getopt_long`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Posix,
    Exact,
    SingleDash,
    Attached,
    Numbers,
    Plus,
    Dashless,
    Raw,
    Global,
    Complete,
    DashIsFile,
    Versioned,
    Sequence,
}

impl Style {
    pub const fn bit(self) -> u16 {
        1 << self as u16
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// Of `Spelling`s, sorted by text.
    pub spellings: Run,
    /// Of `Case`s. The last has no condition.
    pub cases: Run,
    /// Bits of [`Style`].
    pub styles: u16,
    /// The operand at which options end, or [`NONE`].
    pub options_end: u16,
    /// Text: the extensions that a sweep is limited to.
    pub only: Run,
    /// Text: what a sweep leaves out.
    pub skips: Run,
    /// Text: the variable that holds more options.
    pub options_from: Run,
    pub handler: u16,
    pub has_commands: bool,
}

/// Where an option finds its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Takes {
    Nothing,
    /// Only in the same word.
    Optional,
    /// A word for each of its roles.
    Values,
    /// Every word that is left.
    Rest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spelling {
    pub text: Run,
    /// The text of the option's first spelling.
    pub name: Run,
    /// Of `Role`s.
    pub roles: Run,
    pub takes: Takes,
    pub ends_options: bool,
}

/// What a program does when a condition holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    /// Text: option names, of which one must be given unless there are none.
    pub option: Run,
    /// Text: values, of which that option must have one unless there are none.
    pub value: Run,
    /// Text: option names that must not be given.
    pub without: Run,
    /// Text: patterns, of which an operand must match one unless there are none.
    pub operand: Run,
    /// The number of operands required, or [`NONE`].
    pub count: u16,
    /// Of `Role`s.
    pub operands: Run,
    /// Text: the operand that stands in when there is none.
    pub default: Run,
    /// Of `Binding`s: other roles for options, by name.
    pub overrides: Run,
    /// Of `Binding`s: words that the program acts on without being told.
    pub also: Run,
    pub interactive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub text: Run,
    pub role: Role,
}

/// What is done with one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Role {
    /// Of `Action`s. None for text.
    pub actions: Run,
    /// It takes any number of operands.
    pub repeats: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Action {
    pub verb: Verb,
    pub tree: bool,
    pub list: List,
    /// Text: alternatives that pick the path out of a word.
    pub patterns: Run,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    Do(Operation),
    Destination,
    /// One value from the file is printed.
    Yield,
    /// A write by which a program keeps its own file up to date.
    Keep,
    Exclude,
    Chdir,
    Env,
    Shell,
    Command,
    EnvCommand,
    ShellWords,
}

impl Verb {
    /// Whether it takes the rest of the argument list.
    pub fn takes_rest(self) -> bool {
        matches!(self, Self::Command | Self::EnvCommand | Self::ShellWords)
    }
}

/// How one word gives several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum List {
    Single,
    Separated(char),
    /// It names a file of names, each ended by this character.
    File(char),
    /// It counts only if there is such a file.
    Existing,
    /// It is a glob that the program expands.
    Glob,
}
