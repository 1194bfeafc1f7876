//! Paths as text.
//!
//! Inside the crate a path is a `str` with `/` between its names, on every system. It is escaped
//! as [`bytes`] describes, so every name survives the round trip.
//! An absolute path starts with `/` on Windows too; see [`WindowsPath`].

mod windows;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

pub use windows::WindowsPath;

use crate::model::bytes;
pub use crate::model::bytes::{decode_bytes, encode_bytes};

/// Text for a file name or a variable's value.
pub fn decode(name: &OsStr) -> Cow<'_, str> {
    decode_bytes(name.as_encoded_bytes())
}

/// The crate's form of a path that the system gave.
pub fn from_os(path: &Path) -> String {
    let text = decode(path.as_os_str());
    if cfg!(windows) { from_native(&text).into_owned() } else { text.into_owned() }
}

/// The crate's form of a path that a host or a user wrote.
pub fn from_native(path: &str) -> Cow<'_, str> {
    if cfg!(windows) { WindowsPath::parse(path).to_string().into() } else { path.into() }
}

/// The system's form of a path.
#[cfg(windows)]
pub fn to_os(path: &str) -> Cow<'_, Path> {
    Cow::Owned(WindowsPath::parse(&bytes::restore(&without_gaps(path))).to_native().into())
}

/// The system's form of a path.
#[cfg(unix)]
pub fn to_os(path: &str) -> Cow<'_, Path> {
    use std::os::unix::ffi::OsStringExt;
    if path.is_ascii() {
        return Cow::Borrowed(Path::new(path));
    }
    Cow::Owned(std::ffi::OsString::from_vec(encode_bytes(&without_gaps(path)).into()).into())
}

/// A path as the user's system spells it, for a message. A relative one keeps its slashes.
pub fn shown(path: &str) -> Cow<'_, str> {
    let native = cfg!(windows).then(|| windows::spelled(path, "\\")).flatten();
    native.map_or(path.into(), Cow::Owned)
}

/// A path as every shell of the user's system takes it, for a command.
pub fn typed(path: &str) -> Cow<'_, str> {
    let native = cfg!(windows).then(|| windows::spelled(path, "/")).flatten();
    native.map_or(path.into(), Cow::Owned)
}

/// Whether a directory exists only in the crate's form of Windows' paths, above drives and shares.
pub fn is_above_volumes(path: &str) -> bool {
    cfg!(windows) && (path == "/" || path == "/unc" || parent(path) == "/unc")
}

/// Every system refuses a name with a NUL, so a path with a gap is never taken for a real file's.
fn without_gaps(path: &str) -> String {
    path.replace(bytes::is_gap_marker, "\0")
}

/// `path` if it is absolute, and otherwise `path` below `directory`.
pub fn join(directory: &str, path: &str) -> String {
    if path.starts_with('/') {
        return path.to_owned();
    }
    // A program's argument may still be as it was written.
    if cfg!(windows) && matches!(path.as_bytes(), [_, b':', b'/' | b'\\', ..] | [b'\\', b'\\', ..])
    {
        let slash = if path.ends_with(['/', '\\']) { "/" } else { "" };
        return [from_native(path).trim_end_matches('/'), slash].concat();
    }
    [directory.strip_suffix('/').unwrap_or(directory), "/", path].concat()
}

/// Collapses `.`, `..` and repeated or trailing slashes in an absolute path, as text.
pub fn normalize(path: &str) -> Cow<'_, str> {
    let mut names = path.as_bytes().split(|&byte| byte == b'/').skip(1);
    if path == "/" || !names.any(|name| matches!(name, b"" | b"." | b"..")) {
        return Cow::Borrowed(path);
    }
    let mut normal = String::with_capacity(path.len());
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => normal.truncate(normal.rfind('/').unwrap_or(0)),
            _ => normal.extend(["/", name]),
        }
    }
    if normal.is_empty() { Cow::Borrowed("/") } else { Cow::Owned(normal) }
}

/// The last name, as `basename` gives it.
pub fn file_name(path: &str) -> &str {
    match path.trim_end_matches('/') {
        "" => &path[..path.len().min(1)],
        trimmed => trimmed.rfind('/').map_or(trimmed, |slash| &trimmed[slash + 1..]),
    }
}

/// All but the last name, as `dirname` gives it.
pub fn parent(path: &str) -> &str {
    let trimmed = path.trim_end_matches('/');
    match trimmed.rfind('/').map(|slash| trimmed[..slash].trim_end_matches('/')) {
        Some(parent) if !parent.is_empty() => parent,
        _ if path.starts_with('/') => "/",
        _ => ".",
    }
}

/// All up to and including the last slash, and what follows that.
pub fn split_last(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// A normal absolute path and each directory above it, ending with `/`.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |&path| matches!(path.len(), 2..).then(|| parent(path)))
}

/// What follows `directory` in `path`; empty if they are the same. Both must be normal.
pub fn relative_to<'p>(path: &'p str, directory: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(directory.strip_suffix('/').unwrap_or(directory))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether `path` is `directory`, or below it.
pub fn is_within(path: &str, directory: &str) -> bool {
    relative_to(path, directory).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dot_segments_collapse() {
        assert_eq!(normalize("/a/./b//c/../d/"), "/a/b/d");
        assert_eq!(normalize("/../.."), "/");
        assert_eq!(normalize("/a/..b/.c"), "/a/..b/.c");
    }

    #[test]
    fn names_and_parents_follow_coreutils() {
        assert_eq!(["a/b/", "/", "a", ""].map(file_name), ["b", "/", "a", ""]);
        assert_eq!(["a//b/", "/a", "a", "/"].map(parent), ["a", "/", ".", "/"]);
        assert_eq!(ancestors("/a/b").collect::<Vec<_>>(), ["/a/b", "/a", "/"]);
    }

    #[test]
    fn a_shared_prefix_is_not_containment() {
        assert_eq!(relative_to("/a/bc", "/a/b"), None);
        assert_eq!(relative_to("/a/b/c", "/a/b"), Some("c"));
        assert_eq!(relative_to("/a", "/"), Some("a"));
    }
}
