//! Files that are ours as a whole: a script or a plugin.

use std::path::PathBuf;

use anyhow::ensure;

use super::{Change, MARKER, change};

/// What would make `path` hold `text`.
pub(super) fn write(path: PathBuf, text: String) -> anyhow::Result<Vec<Change>> {
    let before = change::read(&path)?;
    ensure!(
        before.as_ref().is_none_or(|text| text.contains(MARKER)),
        "{} is not shellfence's own",
        path.display()
    );
    Ok(Change::between(path, before, Some(text)).into_iter().collect())
}

/// What would remove `path`, which holds `before`.
pub(super) fn remove(path: PathBuf, before: String) -> anyhow::Result<Vec<Change>> {
    Ok(Change::between(path, Some(before), None).into_iter().collect())
}
