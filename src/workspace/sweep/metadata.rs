//! What `stat` says of an entry, for the programs that select by it.

use std::fs;
use std::time::SystemTime;

use crate::model::path;
use crate::workspace::{RealPath, Workspace};

/// A field is `None` where the system has no such thing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Metadata {
    pub size: u64,
    pub accessed: Option<SystemTime>,
    pub modified: Option<SystemTime>,
    pub changed: Option<SystemTime>,
    pub mode: Option<u64>,
    pub user: Option<u64>,
    pub group: Option<u64>,
    pub links: Option<u64>,
    pub inode: Option<u64>,
}

impl Workspace {
    /// `None` if the call makes or changes the entry at a resolved path, so that the disk cannot
    /// tell. A final link is not followed.
    pub fn metadata(&self, resolved: &RealPath<'_>) -> Option<Metadata> {
        if self.is_changed(resolved) {
            return None;
        }
        let found = fs::symlink_metadata(path::to_os(resolved)).ok()?;
        Some(Metadata {
            size: found.len(),
            accessed: found.accessed().ok(),
            modified: found.modified().ok(),
            ..system_fields(&found)
        })
    }
}

#[cfg(unix)]
fn system_fields(found: &fs::Metadata) -> Metadata {
    use std::os::unix::fs::MetadataExt;
    use std::time::Duration;

    let since_epoch = |seconds| Duration::new(seconds, found.ctime_nsec() as u32);
    Metadata {
        changed: u64::try_from(found.ctime())
            .ok()
            .and_then(|seconds| SystemTime::UNIX_EPOCH.checked_add(since_epoch(seconds))),
        mode: Some(u64::from(found.mode() & 0o7777)),
        user: Some(found.uid().into()),
        group: Some(found.gid().into()),
        links: Some(found.nlink()),
        inode: Some(found.ino()),
        ..Metadata::default()
    }
}

#[cfg(not(unix))]
fn system_fields(_found: &fs::Metadata) -> Metadata {
    Metadata::default()
}
