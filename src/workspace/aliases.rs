//! The other names that Windows has for a path, apart from links.

use std::ffi::OsString;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use crate::model::path;

/// The most UTF-16 units that a path can have.
const LONGEST_PATH: u32 = 32_768;

/// An absolute path with its drive and its long names, if it may have lacked either.
pub(super) fn in_full(path: &str) -> Option<String> {
    let on_drive = on_drive(path);
    with_long_names(on_drive.as_deref().unwrap_or(path)).or(on_drive)
}

/// `\Users` is on the current drive, and Git Bash's `/tmp` is the user's temporary folder.
fn on_drive(path: &str) -> Option<String> {
    let top = path.split('/').nth(1)?;
    let (start, rest) = path.split_at_checked(1 + top.len())?;
    let folder = match top {
        "tmp" => std::env::temp_dir(),
        "unc" | "dev" | "proc" => return None,
        _ if top.len() < 2 || top == ".." => return None,
        _ => std::path::absolute(path::to_os(start)).ok().filter(|folder| folder.exists())?,
    };
    Some([path::from_os(&folder).trim_end_matches('/'), rest].concat())
}

/// `ENV~1` opens `.env`. Only a name that exists has a long form.
fn with_long_names(path: &str) -> Option<String> {
    let above = path::ancestors(path).take_while(|above| above.contains('~'));
    above.filter(|above| path::file_name(above).contains('~')).find_map(|short| {
        let long = path::from_os(&long_form(&path::to_os(short))?);
        Some([long.trim_end_matches('/'), &path[short.trim_end_matches('/').len()..]].concat())
    })
}

/// Unlike `fs::canonicalize`, this follows no link.
#[allow(unsafe_code, reason = "the standard library has no such call")]
fn long_form(short: &Path) -> Option<PathBuf> {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetLongPathNameW(short: *const u16, long: *mut u16, room: u32) -> u32;
    }
    let mut short = Vec::from_iter(short.as_os_str().encode_wide());
    if short.contains(&0) {
        return None;
    }
    short.push(0);
    let mut long = vec![0; LONGEST_PATH as usize];
    // SAFETY: `short` ends in a zero, and `long` has that much room.
    let length = unsafe { GetLongPathNameW(short.as_ptr(), long.as_mut_ptr(), LONGEST_PATH) };
    let long = long.get(..length as usize).filter(|long| !long.is_empty())?;
    Some(OsString::from_wide(long).into())
}
