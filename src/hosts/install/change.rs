//! A planned change to one file, which can be shown before it is made.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Write { path: PathBuf, before: Option<String>, after: String, executable: bool },
    Remove { path: PathBuf },
    Rename { path: PathBuf, to: PathBuf },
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
        let (Self::Write { path, .. } | Self::Remove { path } | Self::Rename { path, .. }) = self;
        path
    }

    /// Directories below `base` that this leaves empty are removed.
    pub fn apply(&self, base: &Path) -> anyhow::Result<()> {
        let applied = match self {
            Self::Write { path, after, executable, .. } => write(path, after, *executable),
            Self::Rename { path, to } => fs::rename(path, to),
            Self::Remove { path } => fs::remove_file(path).inspect(|()| {
                let inside = path
                    .ancestors()
                    .skip(1)
                    .take_while(|above| above.starts_with(base) && *above != base);
                // Stops at the first that still holds something.
                let _ = inside.into_iter().try_for_each(fs::remove_dir);
            }),
        };
        applied.with_context(|| format!("cannot change {}", self.path().display()))
    }
}

/// A file's text, or `None` if there is no such file.
pub fn read(path: &Path) -> anyhow::Result<Option<String>> {
    let failed = || format!("cannot read {}", path.display());
    if !path.try_exists().with_context(failed)? {
        return Ok(None);
    }
    ensure!(path.is_file(), "{} is not a regular file", path.display());
    let bytes = fs::read(path).with_context(failed)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "{} is not UTF-8 or UTF-16 text", path.display());
    Ok(Some(text.into_owned()))
}

/// Replaces a file in one step, keeping its mode. Through a link, the target is replaced.
fn write(path: &Path, text: &str, executable: bool) -> io::Result<()> {
    let target = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
    let directory = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(directory)?;
    let existing = fs::metadata(&target).ok();
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if existing.is_none() || executable {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if executable {
            0o755
        } else {
            0o666
        }));
    }
    let mut file = builder.prefix(".shellfence").tempfile_in(directory)?;
    if let Some(existing) = existing.filter(|_| !executable) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only root needs to.
            let _ = fchown(file.as_file(), Some(existing.uid()), Some(existing.gid()));
        }
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(target)?;
    Ok(())
}
