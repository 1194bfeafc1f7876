//! One file's part in a transaction: a single rename or removal, which can be undone from
//! whatever point it had reached.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::change::{self, Change, is_taken};
use crate::setup::seal::checksum;

/// What a path is to hold.
pub(super) enum Content {
    Nothing,
    Bytes {
        bytes: Vec<u8>,
        executable: bool,
    },
    Link(PathBuf),
    /// The file or link that is now at this path.
    Moved(PathBuf),
}

/// Paths are `OsString`s, which are recorded whole even if they are not UTF-8.
#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Step {
    path: OsString,
    /// Where the new file waits. The directories between there and `path` are made for it.
    staged: OsString,
    /// Where the old file is kept until every step is made.
    old: OsString,
    /// The new file's fingerprint, or `None` for a removal.
    after: Option<u32>,
    replaces: bool,
}

/// One step for each path, so that a hook which is moved aside and replaced is never absent.
pub(super) fn plan(changes: &[Change]) -> anyhow::Result<Vec<(Step, Content)>> {
    let mut ends: Vec<(PathBuf, Content)> = Vec::new();
    for change in changes {
        let mut path = change.path().to_owned();
        let is_new = ends.iter().all(|(planned, _)| *planned != path);
        let content = match change {
            Change::Write { before, after, executable, .. } => {
                let is_as_read = !is_new || change::read_lossy(&path)? == *before;
                ensure!(is_as_read, "{} has changed since it was read", path.display());
                Content::Bytes { bytes: after.clone(), executable: *executable }
            }
            Change::Copy { to, .. } => {
                ends.push((to.clone(), Content::Moved(path.canonicalize()?)));
                continue;
            }
            Change::Link { target, .. } => Content::Link(target.clone()),
            Change::Remove { .. } => Content::Nothing,
            Change::Rename { to, .. } if to.starts_with(&path) || path.starts_with(to) => {
                // A file and a directory trade one name, which must be freed first.
                ends.extend([(path.clone(), Content::Nothing), (to.clone(), Content::Moved(path))]);
                continue;
            }
            Change::Rename { to, .. } => {
                ends.retain(|(planned, _)| planned != to);
                ends.push((to.clone(), Content::Moved(path.clone())));
                Content::Nothing
            }
        };
        if is_new && matches!(content, Content::Bytes { .. }) && path.is_symlink() {
            let broken = format!("{} is a broken link", path.display());
            path = path.canonicalize().context(broken)?;
        }
        ends.retain(|(planned, _)| *planned != path);
        ends.push((path, content));
    }
    let folders_to_files: Vec<_> =
        ends.iter().map(|(path, _)| path.clone()).filter(|path| is_directory(path)).collect();
    let steps = ends.into_iter().enumerate().map(|(index, (path, content))| {
        // Nothing may wait inside a directory that is to go.
        let outermost = folders_to_files.iter().find(|folder| path.starts_with(folder));
        let beside = existing_above(outermost.unwrap_or(&path));
        let temporary =
            |kind| beside.join(format!(".shellfence-{}-{index}.{kind}", std::process::id())).into();
        let step = Step {
            staged: temporary("new"),
            old: temporary("old"),
            after: content.fingerprint()?,
            replaces: is_taken(&path) && !is_directory(&path),
            path: path.into(),
        };
        Ok((step, content))
    });
    steps.collect()
}

impl Content {
    fn fingerprint(&self) -> anyhow::Result<Option<u32>> {
        Ok(Some(match self {
            Self::Nothing => return Ok(None),
            Self::Bytes { bytes, .. } => checksum(bytes),
            Self::Link(target) => link_fingerprint(target),
            Self::Moved(from) => {
                fingerprint(from).with_context(|| format!("cannot read {}", from.display()))?
            }
        }))
    }
}

impl Step {
    pub fn path(&self) -> &Path {
        Path::new(&self.path)
    }

    pub fn removes(&self) -> bool {
        self.after.is_none()
    }

    /// Does all that needs space. Changes nothing that a host or the user looks at.
    pub fn stage(&self, content: &Content) -> io::Result<()> {
        let staged = Path::new(&self.staged);
        match content {
            Content::Nothing => return Ok(()),
            Content::Bytes { bytes, executable } => write(staged, bytes, *executable, self.path())?,
            Content::Link(target) => symlink(target, staged)?,
            Content::Moved(from) => duplicate(from, staged)?,
        }
        if self.replaces { duplicate(self.path(), Path::new(&self.old)) } else { Ok(()) }
    }

    pub fn make(&self) -> io::Result<()> {
        if self.removes() {
            return fs::rename(&self.path, &self.old);
        }
        if is_directory(self.path()) {
            remove_empty_tree(self.path())?;
        }
        put(&self.staged, self.path())
    }

    /// May be repeated. A file that the user has changed since is left as it is, and the one
    /// that it replaced becomes a backup, which is returned.
    pub fn undo(&self) -> io::Result<Option<PathBuf>> {
        let (staged, old) = (Path::new(&self.staged), Path::new(&self.old));
        let is_made = match self.after {
            None => !is_taken(self.path()),
            Some(after) => !is_taken(staged) && fingerprint(self.path()).ok() == Some(after),
        };
        let mut backup = None;
        if is_taken(old) && !is_taken(staged) {
            backup = (!is_made).then(|| change::backup_name(self.path()));
            put(&self.old, backup.as_deref().unwrap_or(self.path()))?;
        } else if is_made && !self.replaces && !self.removes() {
            fs::remove_file(&self.path)?;
        }
        // In this order, since a staged file shows that the old one's copy may not be whole.
        for temporary in [old, staged].into_iter().filter(|temporary| is_taken(temporary)) {
            fs::remove_file(temporary)?;
        }
        remove_empty_above(self.path(), staged.parent().unwrap_or(staged));
        Ok(backup)
    }

    pub fn drop_old(&self) {
        let _ = fs::remove_file(&self.old);
    }
}

pub(super) fn existing_above(path: &Path) -> &Path {
    path.ancestors().skip(1).find(|above| above.is_dir()).unwrap_or(path)
}

/// Removes the directories between `path` and `base` that hold nothing.
pub(super) fn remove_empty_above(path: &Path, base: &Path) {
    let above = path.ancestors().skip(1);
    for directory in above.take_while(|above| above.starts_with(base) && *above != base) {
        let _ = fs::remove_dir(directory);
    }
}

fn remove_empty_tree(directory: &Path) -> io::Result<()> {
    for entry in fs::read_dir(directory)? {
        let inside = entry?.path();
        if is_directory(&inside) {
            remove_empty_tree(&inside)?;
        }
    }
    fs::remove_dir(directory)
}

fn is_directory(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

fn put(from: &OsString, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
    fs::rename(from, to)
}

fn fingerprint(path: &Path) -> io::Result<u32> {
    match path.read_link() {
        Ok(target) => Ok(link_fingerprint(&target)),
        Err(_) if path.is_file() => Ok(checksum(&fs::read(path)?)),
        Err(_) => Err(io::ErrorKind::InvalidInput.into()),
    }
}

fn link_fingerprint(target: &Path) -> u32 {
    !checksum(target.as_os_str().as_encoded_bytes())
}

/// A second name where the file system has them, which keeps the owner and times and needs no space.
fn duplicate(from: &Path, to: &Path) -> io::Result<()> {
    match from.read_link() {
        Ok(target) => symlink(&target, to),
        Err(_) => fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop)),
    }
}

fn symlink(target: &Path, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, path);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_file(target, path);
}

/// Writes a new file with the owner and mode of `replaced`, if that exists.
fn write(path: &Path, bytes: &[u8], executable: bool, replaced: &Path) -> io::Result<()> {
    let existing = replaced.symlink_metadata().ok().filter(|found| found.is_file() && !executable);
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(
        &mut options,
        match existing {
            // Settings may hold tokens, so nobody else may open the file before it has its mode.
            Some(_) => 0o600,
            None if executable => 0o755,
            None => 0o666,
        },
    );
    let mut file = options.write(true).create_new(true).open(path)?;
    if let Some(existing) = existing {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only root needs to.
            let _ = fchown(&file, Some(existing.uid()), Some(existing.gid()));
        }
        file.set_permissions(existing.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()
}
