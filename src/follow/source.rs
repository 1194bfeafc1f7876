//! Loading code and data from files, and what follows from where code comes from.

use std::fs::File;
use std::io;

use rustc_hash::FxHashSet;

use super::{Process, secret};
use crate::model::access::{Operation, Permission};
use crate::model::path;
use crate::model::value::{Arg, OBSCURED, Source};

/// The [work](crate::model::limits::Deadline::work) of opening a file, and the bytes that one more
/// unit reads and parses.
const OPENING_WORK: usize = 16;
const BYTES_PER_WORK: usize = 64;

/// Where code comes from, from the most strictly followed to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Provenance {
    /// The call's own text, also through a pipe or a here-document.
    Call,
    /// A file that the call has filled with its own text.
    Written,
    /// Text that the call did not supply: a file that was there, or a program's output.
    Disk,
    /// Code that the call does not name, [`behind`] a package script, a recipe or an import.
    Project,
}

impl Provenance {
    /// How this code is followed when code from `caller` runs it.
    pub fn run_by(self, caller: Self) -> Self {
        self.max(caller)
    }

    /// Whether a path that is only partly known, or only possible, counts as accessed. A project's
    /// scripts are full of such paths, and were not written to get past the guard.
    pub fn counts_possible_accesses(self) -> bool {
        self < Self::Disk
    }

    /// Whether code that cannot be followed is reported as unresolved.
    pub fn reports_doubt(self) -> bool {
        self < Self::Disk
    }

    /// Whether detail is given up early. Scripts on disk are long and run often.
    pub fn has_small_budget(self) -> bool {
        self >= Self::Disk
    }

    /// Whether an operation is held against the policy. A project's own code may load a protected
    /// file, or hand it to a program that is not known to show it.
    pub fn counts(self, operation: Operation) -> bool {
        self != Self::Project || !matches!(operation, Operation::Load | Operation::Mention)
    }
}

/// Code that has been loaded from a file or a descriptor.
#[derive(Clone, Copy, Debug)]
pub struct Script<'a> {
    /// The resolved path.
    pub file: &'a str,
    /// Each text that it may have.
    pub texts: &'a [&'a str],
    pub provenance: Provenance,
    /// What a denial calls it, if the call does not name it.
    pub label: Option<&'a str>,
}

/// Reports that `file` is read and run, and gives its code.
pub fn load<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) -> Option<Script<'a>> {
    process.touch(file, Operation::Read);
    process.touch(file, Operation::Run);
    peek(process, file)
}

/// The code in `file`, with no access reported. There is none if the file is missing, compiled or
/// denied, or if a script on disk has come back to a file that is still being followed.
pub fn peek<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) -> Option<Script<'a>> {
    let written = process.absolute(file.text);
    let resolved = &*process.arena().alloc_str(&process.workspace().resolve(written, true).path);
    let is_descriptor = descriptor_at(written).is_some();
    let is_repeat = process.provenance().has_small_budget() && process.is_following(resolved);
    if process.is_finished() || is_repeat && !is_descriptor {
        return None;
    }
    let content = process.contents(file)?;
    let is_written = process.has_written(written);
    // A file too large to read is obscured too, but it is no more the call's own than any other.
    let is_disguised =
        (is_descriptor || is_written) && content.pieces.iter().any(|text| text.contains(OBSCURED));
    let provenance = match content.source {
        Source::Outside if !is_disguised => Provenance::Disk,
        _ if is_written && !written.starts_with("/dev/") => Provenance::Written,
        _ => Provenance::Call,
    };
    let texts = process.arena().alloc_slice_copy(&content.pieces);
    Some(Script { file: resolved, texts, provenance, label: None })
}

/// Loads `file`, and calls `follow` with each text that it may have, as code from that file.
pub fn run<'a>(
    process: &mut dyn Process<'a>,
    file: Arg<'a>,
    mut follow: impl FnMut(&mut dyn Process<'a>, Arg<'a>),
) {
    let Some(script) = load(process, file) else { return };
    process.inside(script, &mut |process| {
        let workspace = process.workspace();
        let (count, mut links) = (workspace.link_count(), Vec::new());
        for (index, text) in script.texts.iter().enumerate() {
            follow(process, file.with(text));
            // Only one version runs, so the next does not meet the links that this one makes.
            let next = script.texts.get(index + 1).filter(|_| workspace.link_count() > count);
            if next.is_some_and(|next| are_versions(text, next)) {
                links.extend(workspace.withdraw_links(count));
            }
        }
        links.into_iter().for_each(|(path, link)| workspace.record(&path, link, false));
    });
}

/// Whether two texts look like one script before and after an edit, and not like two of its parts.
fn are_versions(one: &str, other: &str) -> bool {
    let lines = FxHashSet::from_iter(one.lines());
    one != other && other.lines().any(|line| !line.is_empty() && lines.contains(line))
}

/// Follows `body`, and all that it starts, as [`Provenance::Project`] code. If that passes a limit,
/// the rest of it is left out and the call goes on.
///
/// `label` is for denials, such as "the script `build` of package.json". `key` starts with the
/// resolved path of the code's file. Code that comes back to its own key is not followed again.
pub fn behind<'a>(
    process: &mut dyn Process<'a>,
    key: &'a str,
    label: &'a str,
    mut body: impl FnMut(&mut dyn Process<'a>),
) {
    if !process.is_following(key) {
        let provenance = Provenance::Project;
        process.inside(Script { file: key, texts: &[], provenance, label: Some(label) }, &mut body);
    }
}

/// The paths of process substitutions start here, far above any descriptor that a script opens.
pub const PIPES: &str = "/dev/fd/1000";

/// The descriptor that a path such as `/dev/stdin` opens again.
pub fn descriptor_at(path: &str) -> Option<u32> {
    if !path.starts_with("/dev/") && !path.starts_with("/proc/") || path.starts_with(PIPES) {
        return None;
    }
    match (path::file_name(path::parent(path)), path::file_name(path)) {
        ("dev", "stdin") => Some(0),
        ("fd", number) => number.parse().ok(),
        _ => None,
    }
}

/// Whether the absolute `path` leads to a pipe or a descriptor.
pub fn is_stream(path: &str) -> bool {
    path.starts_with(PIPES) || descriptor_at(path).is_some()
}

/// The policy's answer to the workspace's gate.
pub fn may_read(process: &mut dyn Process<'_>, file: &str) -> bool {
    !process.is_denied(process.arena().alloc_str(file), Permission::Read)
}

/// The text on disk at an absolute path, if it may be read. It leaves out the call's writes.
/// A file that the call has loaded has gaps for its secrets.
pub fn read_text(process: &mut dyn Process<'_>, file: &str) -> io::Result<String> {
    if let Some(text) = secret::loaded_text(process, file) {
        return Ok(text.to_owned());
    }
    let text = process.workspace().read_text(file, &mut |file| may_read(process, file))?;
    process.workspace().deadline().count_work(OPENING_WORK + text.len() / BYTES_PER_WORK);
    Ok(text)
}

/// As [`read_text`], for data that is not text.
pub fn open(process: &mut dyn Process<'_>, file: &str) -> io::Result<File> {
    process.workspace().open(file, &mut |file| may_read(process, file))
}
