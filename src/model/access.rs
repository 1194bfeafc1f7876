//! What a call does to a path: the vocabulary that the analysis speaks and the guard judges.

use std::fmt;

use serde::Serialize;

use crate::model::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Permission {
    Read,
    Write,
    Execute,
    Scan,
}

impl Permission {
    pub const ALL: [Self; 4] = [Self::Read, Self::Write, Self::Execute, Self::Scan];
}

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Execute => "execute",
            Self::Scan => "scan",
        })
    }
}

/// What is done to one path. Links are followed unless a variant says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Open a file's contents. A directory needs nothing.
    Read,
    /// Create a file, or change its contents, mode or times.
    Write,
    /// Read, then write.
    Edit,
    /// Create a directory.
    MakeDirectory,
    /// Remove or replace the directory entry itself. A final link is not followed.
    Remove,
    /// Give the entry a new name, by renaming or hard-linking it: needs read and write, because
    /// the new name would escape the rule. A final link is not followed.
    Relink,
    /// List or search a directory. Needs scan only if it is named, and not known to be a file.
    List,
    /// Aim a host's search tool at a file or directory.
    Search,
    /// Make a directory the working directory.
    Enter,
    /// Run a file as a program or script.
    Run,
    /// Hand it to an unknown program: needs read if it is an existing file or holds a `/`.
    Mention,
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
}
