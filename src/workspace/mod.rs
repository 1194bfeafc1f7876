//! All access to the file system and to git. Knows nothing of shell syntax.
//!
//! Paths are absolute, in the form that [`path`] describes.

pub mod git;
pub mod glob;
pub mod path;
pub mod pattern;
mod resolve;
pub mod sweep;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fs::{self, File, FileType};
use std::io::{self, Read};

pub use resolve::Resolved;

use crate::access::Operation;
use crate::limits::{self, Deadline};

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

/// Something that the call will have put in place by the time a later command runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Made {
    File,
    Directory,
    /// A symbolic link, with its target as written.
    Link(String),
    /// A copy of the file, link or tree at this absolute path, or that entry moved.
    Copy(String),
    /// A second name for the file at this absolute path.
    HardLink(String),
}

/// The file system as one call sees it: what is on disk, and what the call has made so far.
///
/// Nothing is ever taken away, since a removal may fail or sit in a branch that does not run.
#[derive(Debug)]
pub struct Workspace {
    deadline: Deadline,
    /// What the call has done to its repositories so far.
    pub earlier: git::Earlier,
    /// By path, with the links in its directories resolved.
    made: RefCell<BTreeMap<String, Made>>,
    /// Each resolved path that the call writes or removes, and whether it may be gone.
    changed: RefCell<BTreeMap<String, bool>>,
    has_new_links: Cell<bool>,
    /// A directory known to have no link in its path, which lookups below it start from.
    anchor: String,
    guarded: Vec<String>,
}

impl Workspace {
    /// `anchor` must be a directory with no link in its path; `/` always serves.
    pub fn new(anchor: &str, deadline: Deadline) -> Self {
        Self {
            deadline,
            earlier: git::Earlier::default(),
            made: RefCell::default(),
            changed: RefCell::default(),
            has_new_links: Cell::new(false),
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

    /// Whether `cd` would succeed: the directory is there, or the call is able to make it, and the
    /// call has not removed it.
    pub fn can_enter(&self, directory: &str) -> bool {
        let Resolved { path, kind } = self.resolve(directory, true);
        if kind != Some(Kind::Directory) || self.may_be_gone(&path) {
            return false;
        }
        let is_planned = |above: &&str| self.is_new(above) || self.original(above) != *above;
        let is_planned_directory =
            |above: &&str| self.made_count() > 0 && is_planned(above) && self.is_directory(above);
        match path::ancestors(&path).find(|above| !is_planned_directory(above)) {
            Some(existing) if existing == path => {
                existing == self.anchor || permits(existing, false)
            }
            Some(existing) => self.is_directory(existing) && permits(existing, true),
            None => false,
        }
    }

    /// Notes what the call makes at `path`.
    pub fn record(&self, path: &str, made: Made) {
        let is_plain = matches!(made, Made::File | Made::Directory);
        self.has_new_links.set(self.has_new_links.get() || !is_plain);
        let at = self.resolve(path, is_plain);
        let made = match made {
            _ if is_plain && at.kind.is_some() => return,
            Made::Copy(source) => Made::Copy(self.original(&source)),
            Made::HardLink(source) => Made::HardLink(self.resolve(&source, false).path.into()),
            other => other,
        };
        let mut all = self.made.borrow_mut();
        for directory in path::ancestors(&at.path).skip(1) {
            let below_copy = path::ancestors(directory)
                .any(|above| matches!(all.get(above), Some(Made::Copy(_))));
            if below_copy || all.contains_key(directory) || path::to_os(directory).exists() {
                break;
            }
            all.insert(directory.to_owned(), Made::Directory);
        }
        all.insert(at.path.into_owned(), made);
    }

    /// Whether the call has made a link or a copy, through which a path may lead somewhere new.
    pub fn has_new_links(&self) -> bool {
        self.has_new_links.get()
    }

    pub fn made_count(&self) -> usize {
        self.made.borrow().len()
    }

    /// Whether the call has made the entry at `path`.
    pub fn is_new(&self, path: &str) -> bool {
        !self.made.borrow().is_empty()
            && self.made.borrow().contains_key(&*self.resolve(path, false).path)
    }

    /// Notes that the call writes or removes a resolved path.
    pub fn note_change(&self, path: &str, operation: Operation) {
        let mut changed = self.changed.borrow_mut();
        let may_be_gone = changed.entry(path.to_owned()).or_default();
        *may_be_gone =
            operation == Operation::Remove || *may_be_gone && operation != Operation::MakeDirectory;
    }

    /// Whether the call has written or removed a resolved path.
    pub fn is_changed(&self, path: &str) -> bool {
        self.changed.borrow().contains_key(path) || self.made.borrow().contains_key(path)
    }

    /// Each resolved path that the call has written or removed.
    pub fn changed(&self) -> Vec<String> {
        self.changed.borrow().keys().cloned().collect()
    }

    /// Whether the call may have removed a resolved path, or a directory above it.
    pub fn may_be_gone(&self, path: &str) -> bool {
        let changed = self.changed.borrow();
        !changed.is_empty() && path::ancestors(path).any(|above| changed.get(above) == Some(&true))
    }

    /// What the call has made below `directory`, which must be resolved. Parents come first.
    pub fn made_below(&self, directory: &str) -> Vec<(String, Made)> {
        let made = self.made.borrow();
        if made.is_empty() {
            return Vec::new();
        }
        let prefix = path::join(directory, "");
        made.range(prefix.clone()..)
            .take_while(|(path, _)| path.starts_with(&prefix))
            .map(|(path, made)| (path.clone(), made.clone()))
            .collect()
    }

    /// The names in a directory with their kinds, sorted. Links are not followed.
    pub fn children(&self, directory: &str) -> Vec<(String, Kind)> {
        let directory = self.resolve(directory, true).path;
        let original = self.original(&directory);
        let mut children = BTreeMap::new();
        for source in
            std::iter::once(&*directory).chain((original != directory).then_some(&*original))
        {
            for entry in fs::read_dir(path::to_os(source)).into_iter().flatten().flatten() {
                let kind = entry.file_type().map_or(Kind::Other, Kind::from);
                children.insert(path::decode(&entry.file_name()).into_owned(), kind);
            }
            for (made, _) in self.made_below(source) {
                if path::parent(&made) == source {
                    let kind = self.resolve(&made, false).kind.unwrap_or(Kind::File);
                    children.insert(path::file_name(&made).to_owned(), kind);
                }
            }
        }
        children.into_iter().collect()
    }

    /// Opens a regular file on disk. Anything else is an error, since a FIFO would block.
    /// The caller must know that the policy lets it be read.
    pub fn open(&self, path: &str) -> io::Result<File> {
        let original = self.original(&self.resolve(path, true).path);
        let original = path::to_os(&original);
        if !fs::metadata(&original)?.is_file() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        File::open(original)
    }

    /// The text of a file that [`Self::open`] accepts. One over [`limits::COMMAND_BYTES`] is
    /// `FileTooLarge`, and a compiled program is `InvalidData`.
    pub fn read_text(&self, path: &str) -> io::Result<String> {
        let mut file = self.open(path)?.take(256);
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let magic: [&[u8]; 4] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90"];
        if magic.iter().any(|magic| bytes.starts_with(magic)) {
            return Err(io::ErrorKind::InvalidData.into());
        }
        file.set_limit(limits::COMMAND_BYTES as u64);
        file.read_to_end(&mut bytes)?;
        if bytes.len() > limits::COMMAND_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }
}

/// Whether this user may enter a directory, and also make entries in it if `to_write`.
#[cfg(unix)]
fn permits(directory: &str, to_write: bool) -> bool {
    use rustix::fs::Access;
    // These refuse new entries even to root, whatever their mode says.
    let is_synthetic =
        ["/proc", "/sys"].iter().any(|top| path::relative_to(directory, top).is_some());
    let wanted = if to_write { Access::EXEC_OK | Access::WRITE_OK } else { Access::EXEC_OK };
    !(to_write && is_synthetic) && rustix::fs::access(&*path::to_os(directory), wanted).is_ok()
}

#[cfg(not(unix))]
fn permits(_directory: &str, _to_write: bool) -> bool {
    true
}
