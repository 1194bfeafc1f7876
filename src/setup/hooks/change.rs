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
        before: Option<String>,
        after: String,
        executable: bool,
    },
    /// A write of bytes, for a file that may not be UTF-8.
    Edit {
        path: PathBuf,
        before: Option<Vec<u8>>,
        after: Vec<u8>,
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
}

impl Change {
    /// What turns a file from `before` into `after`, where `None` is no file.
    pub fn between(path: PathBuf, before: Option<String>, after: Option<String>) -> Option<Self> {
        match after {
            _ if before == after => None,
            Some(after) => Some(Self::Write { path, before, after, executable: false }),
            None => Some(Self::Remove { path }),
        }
    }

    pub fn path(&self) -> &Path {
        let (Self::Write { path, .. }
        | Self::Edit { path, .. }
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
