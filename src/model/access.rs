//! What a call does to a path: the vocabulary that the analysis speaks and the guard judges.

mod operation;

use std::fmt;

use serde::Serialize;

pub use self::operation::Operation;
use crate::model::span::Span;

/// What a policy can deny on a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Permission {
    /// See a file's contents.
    Read,
    /// Create, change or remove it.
    Write,
    /// Run a file, or run commands in a directory.
    Execute,
    /// List or search it.
    Scan,
}

impl Permission {
    /// Every permission.
    pub const ALL: [Self; 4] = [Self::Read, Self::Write, Self::Execute, Self::Scan];
}

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Operation {
    /// What it needs on a path that it applies to.
    pub fn permissions(self) -> &'static [Permission] {
        match self {
            Self::Read | Self::Load | Self::Outline | Self::ReadEntry | Self::Mention => {
                &[Permission::Read]
            }
            Self::Write | Self::MakeDirectory | Self::Remove => &[Permission::Write],
            Self::Edit | Self::Amend | Self::Relink => &[Permission::Read, Permission::Write],
            Self::List | Self::Search => &[Permission::Scan],
            Self::Enter | Self::Run => &[Permission::Execute],
        }
    }

    /// Whether it acts on a final link itself, and not on where that leads.
    pub fn is_on_entry(self) -> bool {
        matches!(self, Self::ReadEntry | Self::Remove | Self::Relink)
    }
}

/// One operation on one path.
#[derive(Clone, Copy, Debug)]
pub struct Access<'a> {
    /// Absolute, but otherwise as written: `..` and links are still to be resolved.
    pub path: &'a str,
    pub operation: Operation,
    /// The call spells the path out. False for one that a glob or a listing came upon.
    pub named: bool,
    pub origin: Origin<'a>,
}

/// The part of a command that an access comes from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin<'a> {
    /// The program that makes the access. Empty for a redirection or a host's own tool.
    pub program: &'a str,
    /// The word that gives the path.
    pub span: Span,
    /// The words of the simple command that leads to it, in the call's own text.
    /// `None` for a redirection, which no `allow` pattern exempts.
    pub command: Option<Span>,
    /// The package script, recipe or module that it lies in, if the call does not name that.
    pub behind: Option<&'a str>,
}

/// A secret value that a call would visibly let out. The value itself is never held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exposure<'a> {
    /// The variable that holds it.
    pub key: &'a str,
    pub from: SecretSource<'a>,
    pub how: Exposed,
}

/// Where a call gets a secret value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretSource<'a> {
    /// The usable file at this absolute path.
    Loaded(&'a str),
    /// The environment that the call inherits.
    Inherited,
}

/// How a secret value gets out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Exposed {
    /// It reaches the output as it is, where a masker would find it.
    Printed,
    /// It reaches the output cut up or encoded, where a masker may not.
    Transformed,
    /// It is written to a file.
    Saved,
    /// A program copies its whole file to `NAME.backup`, which may be read.
    BackedUp,
}

impl Exposed {
    /// Whether it reaches the output, and not a file.
    pub fn is_shown(self) -> bool {
        matches!(self, Self::Printed | Self::Transformed)
    }
}
