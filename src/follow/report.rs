//! Turning a word, which may have gaps, into the accesses that are reported for it.

use memchr::arch::all::memchr::Three;

use super::RootProcess;
use super::source::{PIPES, descriptor_at};
use crate::model::access::{Access, Operation, Origin};
use crate::model::limits::{self, Limit};
use crate::model::value::{ANY_NUMBER, Arg, OBSCURED, Partial, is_gap, is_known};
use crate::model::{path, pattern};
use crate::workspace::sweep::Sweep;
use crate::workspace::{Kind, glob};

/// The kernel opens nothing by a longer name.
pub const LONGEST_PATH: usize = 4096;

/// What reporting needs to know of the interpreter.
pub trait Reporter<'a>: RootProcess<'a> {
    /// Output is being computed for a program whose accesses were reported before.
    fn is_muted(&self) -> bool;

    /// Where in the call a word comes from.
    fn origin_of(&self, at: Arg<'a>) -> Origin<'a>;

    /// The files that a descriptor may be open on.
    fn files_open_at(&self, descriptor: u32) -> &'a [&'a str];
}

/// The absolute path for `at`, unless nothing is to be reported now.
pub fn path_to_report<'a>(process: &mut impl Reporter<'a>, at: Arg<'a>) -> Option<&'a str> {
    let path = (!process.is_muted() && !at.text.is_empty()).then(|| process.absolute(at.text))?;
    if past_depth(path).is_some() {
        process.exceed(Limit::Depth);
    }
    (!process.is_finished()).then_some(path)
}

/// Whether `at` is a glob that matched nothing, and so is left as it was written.
fn is_unmatched_glob<'a>(process: &impl Reporter<'a>, at: Arg<'a>, path: &str) -> bool {
    at.listed
        && Three::new(b'*', b'?', b'[').find(at.text.as_bytes()).is_some()
        && process.workspace().resolve(path, false).kind.is_none()
}

/// Reports an operation on a path.
pub fn touch<'a>(process: &mut impl Reporter<'a>, at: Arg<'a>, operation: Operation) {
    if !process.provenance().counts(operation)
        || operation == Operation::Mention && !could_name_a_file(process, at.text)
    {
        return;
    }
    let at = if operation == Operation::Mention { within_depth(process, at) } else { at };
    let Some(path) = path_to_report(process, at) else { return };
    if !is_known(path) {
        return report_with_gaps(process, at, path, operation);
    }
    doubt_obscured_link(process, at, path);
    let creates = matches!(operation, Operation::Write | Operation::MakeDirectory);
    if !creates && is_unmatched_glob(process, at, path) {
        return;
    }
    match descriptor_at(path).map(|number| process.files_open_at(number)) {
        Some(paths) => paths.iter().for_each(|path| send(process, at, path, operation)),
        None if path.starts_with(PIPES) => {}
        None => send(process, at, path, operation),
    }
}

/// Reports an operation on everything that a walk from `root` reaches.
pub fn sweep<'a>(process: &mut impl Reporter<'a>, root: Arg<'a>, sweep: &Sweep<'a>) {
    let Some(path) = path_to_report(process, root) else { return };
    let counts = process.provenance().counts(sweep.operation);
    if !counts || !is_known(path) || is_unmatched_glob(process, root, path) {
        return touch(process, root, sweep.operation);
    }
    doubt_obscured_link(process, root, path);
    let origin = process.origin_of(root);
    let access = Access { path, operation: sweep.operation, named: !root.listed, origin };
    process.observer().sweep(&access, root.text, sweep);
}

fn doubt_obscured_link<'a>(process: &mut impl Reporter<'a>, at: Arg<'a>, path: &str) {
    let workspace = process.workspace();
    let is_obscured = || {
        workspace.resolve(path, true).path.contains(OBSCURED)
            || workspace.other_resolutions(path).iter().any(|other| other.contains(OBSCURED))
    };
    if workspace.has_new_links() && is_obscured() {
        process.unresolved(at, "it uses a link that is built in a way the guard cannot follow");
    }
}

/// An operand with very many slashes is mostly data, such as Base64. If it leads to nothing,
/// the directory that it would be in is judged in its place.
fn within_depth<'a>(process: &impl Reporter<'a>, at: Arg<'a>) -> Arg<'a> {
    let path = process.absolute(at.text);
    if past_depth(path).is_none() {
        return at;
    }
    let resolved = process.workspace().resolve(path, true);
    let path = &*process.arena().alloc_str(&resolved.path);
    at.with(past_depth(path).filter(|_| resolved.kind.is_none()).map_or(path, |end| &path[..end]))
}

/// Reports each file that `path` names if its numbers are filled in.
fn report_numbered<'a>(
    process: &mut impl Reporter<'a>,
    at: Arg<'a>,
    path: &str,
    operation: Operation,
) {
    let mut numbered = String::new();
    for (index, text) in path.split(ANY_NUMBER).enumerate() {
        numbered.push_str(if index == 0 { "" } else { "?(-)+([0-9])" });
        pattern::push_escaped(&mut numbered, text);
    }
    let options = glob::Options { extglob: true, ..glob::Options::default() };
    match glob::expand(process.workspace(), "/", &numbered, options) {
        Ok(found) => found
            .matches
            .iter()
            .for_each(|path| send(process, at, process.arena().alloc_str(path), operation)),
        Err(limit) => process.exceed(limit),
    }
}

/// The rule for an unknown program's operand. A URL or a paragraph holds a `/` too.
fn could_name_a_file<'a>(process: &impl Reporter<'a>, text: &'a str) -> bool {
    let is_file =
        || process.workspace().kind(process.absolute(text)).is_some_and(|it| it != Kind::Directory);
    let is_like_a_path = || text.contains('/') && !text.contains("://") && !text.contains('\n');
    text.len() < LONGEST_PATH && (is_like_a_path() || is_file())
}

/// Judges a path by its known part: once with each gap as an arbitrary name, and once
/// with it empty.
fn report_with_gaps<'a>(
    process: &mut impl Reporter<'a>,
    at: Arg<'a>,
    path: &'a str,
    operation: Operation,
) {
    if path.contains(ANY_NUMBER) {
        report_numbered(process, at, path, operation);
    }
    if !process.provenance().counts_possible_accesses() {
        return;
    }
    if path.contains(OBSCURED) {
        process.unresolved(at, "it uses a path that is built in a way the guard cannot follow");
    }
    let has_known_part = at.text.contains(|c| c != '/' && !is_gap(c));
    if has_known_part
        || process.workspace().has_new_links() && process.workspace().link_target(path).is_some()
    {
        send(process, at, path, operation);
    }
    // Without its last name the path would be its directory, which is not what is meant.
    let has_known_name = path::file_name(path).contains(|c| !is_gap(c));
    if has_known_name && !is_known(at.text) {
        send(process, at, process.arena().alloc_str(&Partial(path).with_gaps_emptied()), operation);
    }
}

fn send<'a>(process: &mut impl Reporter<'a>, at: Arg<'a>, path: &'a str, operation: Operation) {
    let origin = process.origin_of(at);
    process.observer().access(&Access { path, operation, named: !at.listed, origin });
}

/// Where `path` passes the limit on depth, if it does.
fn past_depth(path: &str) -> Option<usize> {
    let mut slashes = path.match_indices('/').map(|(at, _)| at);
    (path.len() > limits::PATH_DEPTH).then(|| slashes.nth(limits::PATH_DEPTH))?
}
