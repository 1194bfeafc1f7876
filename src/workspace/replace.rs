//! Putting a whole new file in an old one's place, so that nobody finds it half written.

use std::path::Path;
use std::{fs, io};

use tempfile::NamedTempFile;

/// An empty file beside `file`, for its owner alone. A crash leaves it there, named from `prefix`.
pub fn draft_for(file: &Path, prefix: &str) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(prefix).tempfile_in(file.parent().unwrap_or(file))
}

/// Gives `draft` the name of `file`, and its mode if there is such a file.
pub fn put_in_place(draft: NamedTempFile, file: &Path) -> io::Result<()> {
    if let Ok(old) = fs::metadata(file) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.persist(file).map(drop).map_err(io::Error::from)
}

/// Whether `file` has other hard links, which would keep the old text.
pub fn has_other_names(file: &Path) -> bool {
    #[cfg(unix)]
    let count = |found| std::os::unix::fs::MetadataExt::nlink(&found);
    #[cfg(not(unix))]
    let count = |_| 1;
    fs::metadata(file).map_or(1, count) > 1
}
