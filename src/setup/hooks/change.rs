//! A planned change to one file, which can be shown before it is made.

use std::fs;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

pub use super::transaction::Transaction;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// Keeps the file's mode unless `executable`. Through a link, the target is written.
    Write {
        path: PathBuf,
        /// The text that was there when this was planned.
        before: Option<String>,
        after: Vec<u8>,
        executable: bool,
    },
    Link {
        path: PathBuf,
        target: PathBuf,
    },
    Remove {
        path: PathBuf,
    },
    /// Moves a file or a link, over any that is at `to`.
    Rename {
        path: PathBuf,
        to: PathBuf,
    },
    /// Keeps a file's contents under a second name. Another change must replace or remove it.
    Copy {
        path: PathBuf,
        to: PathBuf,
    },
}

impl Change {
    /// What turns a file from `before` into `after`, where `None` is no file.
    pub fn between(path: PathBuf, before: Option<String>, after: Option<String>) -> Option<Self> {
        match after {
            _ if before == after => None,
            Some(after) => Some(Self::write(path, before, after)),
            None => Some(Self::Remove { path }),
        }
    }

    /// What would have a file hold `after`.
    pub fn set(path: PathBuf, after: Option<String>) -> anyhow::Result<Option<Self>> {
        let before = read(&path)?;
        Ok(Self::between(path, before, after))
    }

    pub fn write(path: PathBuf, before: Option<String>, after: impl Into<Vec<u8>>) -> Self {
        Self::Write { path, before, after: after.into(), executable: false }
    }

    /// For a file of the user's in which a change would drop something of theirs.
    pub fn back_up(path: &Path) -> Self {
        Self::Copy { path: path.to_owned(), to: backup_name(path) }
    }

    pub fn path(&self) -> &Path {
        let (Self::Write { path, .. }
        | Self::Copy { path, .. }
        | Self::Link { path, .. }
        | Self::Remove { path }
        | Self::Rename { path, .. }) = self;
        path
    }

    /// Makes this change alone, with no record to recover from. See [`Transaction`].
    #[cfg(feature = "internals")]
    pub fn apply(&self, base: &Path) -> anyhow::Result<()> {
        Transaction::begin(base, None)?.commit(std::slice::from_ref(self))
    }
}

/// A file's text, or `None` if there is no such file.
pub fn read(path: &Path) -> anyhow::Result<Option<String>> {
    let Some(bytes) = read_bytes(path)? else { return Ok(None) };
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "{} is not UTF-8 or UTF-16 text", path.display());
    Ok(Some(text.into_owned()))
}

/// As [`read`], for a file that may be in any encoding, or a binary.
pub(super) fn read_lossy(path: &Path) -> anyhow::Result<Option<String>> {
    Ok(read_bytes(path)?.as_deref().map(lossy_text))
}

pub fn lossy_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// A file's bytes, or `None` if there is no such file.
pub fn read_bytes(path: &Path) -> anyhow::Result<Option<Vec<u8>>> {
    let failed = || format!("cannot read {}", path.display());
    let found = match path.metadata() {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return Ok(None),
        found => found.with_context(failed)?,
    };
    ensure!(found.is_file(), "{} is not a regular file", path.display());
    fs::read(path).map(Some).with_context(failed)
}

/// Whether there is anything of that name, even a broken link.
pub(super) fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// A free name beside `path`, which no host runs or reads.
pub(super) fn backup_name(path: &Path) -> PathBuf {
    let mut names =
        (1..=u32::MAX).map(|count| path.with_added_extension(format!("backup-{count}")));
    names.find(|name| !is_taken(name)).expect("no directory holds that many")
}
