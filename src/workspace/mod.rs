//! All access to the file system and to git. Knows nothing of shell syntax.
//!
//! Paths are absolute, in the form that [`crate::model::path`] describes.

#[cfg(windows)]
mod aliases;
mod folder;
mod gate;
pub mod git;
pub mod glob;
mod listing;
mod made;
mod path_map;
mod real_path;
pub mod replace;
mod resolve;
pub mod sweep;

use std::cell::{Cell, RefCell};
use std::fs::FileType;

pub use made::{Effects, NewEntry};

use path_map::PathMap;
pub use real_path::RealPath;
pub use resolve::Resolved;

use crate::model::limits::Deadline;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Directory,
    Link,
    /// A device, FIFO or socket.
    Other,
}

impl From<FileType> for Kind {
    fn from(file_type: FileType) -> Self {
        match file_type {
            _ if file_type.is_file() => Self::File,
            _ if file_type.is_dir() => Self::Directory,
            _ if file_type.is_symlink() => Self::Link,
            _ => Self::Other,
        }
    }
}

/// The file system as one call sees it: what is on disk, and what the call has made so far.
///
/// Nothing is ever taken away, since a removal may fail or sit in a branch that does not run.
#[derive(Debug)]
pub struct Workspace {
    deadline: Deadline,
    /// What the call has done to its repositories so far.
    pub pending_git: git::PendingChanges,
    /// By path, with the links in its directories resolved.
    made: RefCell<PathMap<NewEntry>>,
    /// Each resolved path that the call writes or removes, and whether it may be gone.
    changed: RefCell<PathMap<bool>>,
    /// How often something has been made or changed.
    effects: Cell<usize>,
    has_new_links: Cell<bool>,
    has_hard_links: Cell<bool>,
    doubts: RefCell<made::Doubts>,
    listings: listing::Listings,
    last_folder: folder::LastFolder,
    /// A directory known to have no link in its path, which lookups below it start from.
    anchor: String,
    guarded: Vec<String>,
}

impl Workspace {
    /// `anchor` must be a directory with no link in its path; `/` always serves.
    pub fn new(anchor: &str, deadline: Deadline) -> Self {
        Self {
            deadline,
            pending_git: git::PendingChanges::default(),
            made: RefCell::default(),
            changed: RefCell::default(),
            effects: Cell::new(0),
            has_new_links: Cell::new(false),
            has_hard_links: Cell::new(false),
            doubts: RefCell::default(),
            listings: listing::Listings::default(),
            last_folder: folder::LastFolder::default(),
            anchor: anchor.to_owned(),
            guarded: Vec::new(),
        }
    }

    pub fn with_guarded_directories(self, guarded: Vec<String>) -> Self {
        Self { guarded, ..self }
    }

    /// The directories that have rules, so that a walk from above can go straight to them.
    pub fn guarded_directories(&self) -> Vec<String> {
        self.guarded.clone()
    }

    pub fn deadline(&self) -> &Deadline {
        &self.deadline
    }

    /// What `path` leads to, if anything. Never a link.
    pub fn kind(&self, path: &str) -> Option<Kind> {
        self.resolve(path, true).kind
    }

    pub fn is_directory(&self, path: &str) -> bool {
        self.kind(path) == Some(Kind::Directory)
    }
}
