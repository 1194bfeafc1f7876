//! The build script includes this file too, for the roles of the program table.

/// What is done to one path. Links are followed unless a variant says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Open a file's contents. A directory needs nothing.
    Read,
    /// Read it into a program's environment or settings, and not to the output or another file.
    Load,
    /// Show an env file's keys, with only its harmless values.
    Outline,
    /// Add a key to an env file, or replace a harmless value.
    Amend,
    /// Read the directory entry itself, as git does. A final link is not followed.
    ReadEntry,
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
