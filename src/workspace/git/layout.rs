//! git's own test of what a repository is. An empty `.git` directory is none.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

/// Whether git takes `directory` for the top of a work tree.
pub fn is_top(directory: &Path) -> bool {
    is_git_dir(&directory.join(".git"))
}

/// A directory with a sound `HEAD`, `objects` and `refs`, or the file that points to one.
pub(super) fn is_git_dir(path: &Path) -> bool {
    let head = path.join("HEAD");
    let Some(text) = start_of(&head).or_else(|| linked_reference(&head)) else {
        return start_of(path).is_some_and(|text| text.starts_with(b"gitdir: "));
    };
    let is_sound = match text.strip_prefix(b"ref:") {
        Some(name) => name.trim_ascii_start().starts_with(b"refs/"),
        None => text.get(..40).is_some_and(|id| id.iter().all(u8::is_ascii_hexdigit)),
    };
    // A linked work tree's directory shares these two, and `commondir` says with which.
    is_sound
        && (path.join("objects").is_dir() && path.join("refs").is_dir()
            || path.join("commondir").is_file())
}

/// An old form of `HEAD` is a link, which leads nowhere while its branch is packed or unborn.
fn linked_reference(head: &Path) -> Option<Vec<u8>> {
    Some([b"ref:", fs::read_link(head).ok()?.as_os_str().as_encoded_bytes()].concat())
}

fn start_of(file: &Path) -> Option<Vec<u8>> {
    // Opening a FIFO would block.
    let file = file.is_file().then(|| File::open(file).ok())??;
    let mut start = Vec::with_capacity(256);
    file.take(255).read_to_end(&mut start).ok()?;
    Some(start)
}
