//! The programs that apply a diff: `patch`, `git apply` and `git am`.

use super::diff::{self, Change, FileDiff};
use super::name::{self, Readings};
use super::{add_lines, text_of};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::pattern::{self, Pattern};
use crate::model::value::{Arg, is_known};
use crate::programs::git;
use crate::workspace::NewEntry;

/// The counts tried for a `-p` whose value is unknown.
const USUAL_STRIPS: std::ops::Range<usize> = 0..4;

/// The absolute paths that a name in a header may stand for.
type Locate<'l> = dyn Fn(&FileDiff<'_>, &str) -> Vec<String> + 'l;

pub fn patch<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let only_reads = arguments.has_any(&["--dry-run", "-o"]);
    if let Some(&file) = arguments.operands.first() {
        process.touch(file, if only_reads { Operation::Read } else { Operation::Edit });
        return back_up(process, arguments, file);
    }
    let (cwd, workspace) = (process.cwd(), process.workspace());
    let locate = |file: &FileDiff<'_>, name: &str| match arguments.value("-p") {
        Some(count) => stripped(file, name, count.text).map(|name| path::join(cwd, name)).collect(),
        None => {
            // GNU patch keeps only the last name; BSD's keeps the whole if it exists.
            let whole = Some(path::join(cwd, name)).filter(|path| workspace.kind(path).is_some());
            whole.into_iter().chain([path::join(cwd, path::file_name(name))]).collect()
        }
    };
    let patch = text_of(process, arguments.program, arguments.value("-i"));
    apply(process, arguments, patch, only_reads, &locate);
}

pub fn git_apply<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let is_forced = arguments.has("--apply");
    let checks = arguments.has("--check");
    if !is_forced && !checks && arguments.has_any(&["--stat", "--numstat", "--summary"]) {
        return;
    }
    let only_reads = checks && !is_forced || arguments.has("--cached");
    let (cwd, top) = (process.cwd(), git::top(process, arguments));
    for patch in inputs(process, arguments) {
        apply(process, arguments, patch, only_reads, &as_git_locates(arguments, top, cwd));
    }
}

pub fn git_am<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has_any(&["--continue", "--skip", "--abort", "--quit", "--show-current-patch"]) {
        return;
    }
    let top = git::top(process, arguments);
    for mail in inputs(process, arguments) {
        let is_encoded =
            mail.text.lines().filter_map(|line| line.split_once(':')).any(|(key, value)| {
                key.eq_ignore_ascii_case("content-transfer-encoding")
                    && matches!(&*value.trim().to_ascii_lowercase(), "base64" | "quoted-printable")
            });
        apply(process, arguments, mail, false, &as_git_locates(arguments, top, top));
        if is_encoded {
            process.unresolved(mail, "this patch is in an encoded mail");
        }
    }
}

/// The text of each operand, or of standard input. A directory is a Maildir.
fn inputs<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Vec<Arg<'a>> {
    if arguments.operands.is_empty() {
        return vec![text_of(process, arguments.program, None)];
    }
    let mut files = arguments.operands.to_vec();
    for &operand in &arguments.operands {
        let maildir = process.absolute(operand.text);
        for folder in ["cur", "new"].map(|name| path::join(maildir, name)) {
            for (name, _) in process.workspace().children(&folder) {
                let mail = operand.with(process.arena().alloc_str(&path::join(&folder, &name)));
                process.touch(mail.as_listed(), Operation::Read);
                files.push(mail);
            }
        }
    }
    files.into_iter().map(|file| text_of(process, file, Some(file))).collect()
}

/// git's own diffs name files from the top of the work tree, and others from `cwd`.
fn as_git_locates<'l>(
    arguments: &'l Arguments<'_>,
    top: &'l str,
    cwd: &'l str,
) -> impl Fn(&FileDiff<'_>, &str) -> Vec<String> + 'l {
    let filters: Vec<_> = (arguments.options.iter())
        .filter(|given| matches!(given.name, "--include" | "--exclude"))
        .filter_map(|given| Some((given.name == "--include", given.value?.text)))
        .map(|(includes, text)| {
            (includes, is_known(text).then(|| Pattern::new(text, pattern::Options::default())))
        })
        .collect();
    let is_wanted = move |path: &String| {
        let name = path::relative_to(path, top).unwrap_or(path);
        let first = filters.iter().find(|(includes, pattern)| {
            pattern.as_ref().map_or(*includes, |pattern| pattern.matches(name))
        });
        first.map_or(!arguments.has("--include"), |(includes, _)| *includes)
    };
    move |file, name| {
        let has_prefix = name.contains('/') || matches!(file.change, Change::Rename | Change::Copy);
        let count =
            arguments.value("-p").map_or(if has_prefix { "1" } else { "0" }, |count| count.text);
        let directory = arguments.value("--directory").map_or("", |directory| directory.text);
        let place = |base: &str, name: &str| path::join(&path::join(base, directory), name);
        let mut paths: Vec<_> = stripped(file, name, count).map(|name| place(top, name)).collect();
        if !file.is_git && top != cwd {
            // git guesses `-p` when a name spells out the way to `cwd`.
            paths.push(place(top, name));
            paths.retain(|path| path::is_within(path, cwd));
            paths.extend(stripped(file, name, count).map(|name| place(cwd, name)));
        }
        paths.retain(&is_wanted);
        paths
    }
}

fn stripped<'n>(
    file: &FileDiff<'_>,
    name: &'n str,
    count: &str,
) -> impl Iterator<Item = &'n str> + use<'n> {
    let counts = count.parse().map_or(USUAL_STRIPS, |count: usize| count..count.saturating_add(1));
    let missing_prefix = usize::from(matches!(file.change, Change::Rename | Change::Copy));
    counts.filter_map(move |count| name::strip(name, count.saturating_sub(missing_prefix)))
}

fn apply<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    patch: Arg<'a>,
    only_reads: bool,
    locate: &Locate<'_>,
) {
    let (arena, workspace) = (process.arena(), process.workspace());
    for file in diff::files(patch.text) {
        if process.is_finished() {
            return;
        }
        let file = if arguments.has("-R") { file.reversed() } else { file };
        let paths = |names: &Readings| -> Vec<Arg<'a>> {
            let paths = names.iter().flat_map(|name| locate(&file, name));
            paths.map(|path| patch.with(arena.alloc_str(&path))).collect()
        };
        let (mut old, mut new) = (paths(&file.old), paths(&file.new));
        if file.change == Change::Copy {
            old.drain(..).for_each(|source| process.touch(source, Operation::Read));
        }
        // Without git's headers, the program picks whichever of the names exists.
        old.extend(paths(&file.index));
        if !file.is_git && !new.is_empty() {
            let exists = |path: &Arg<'_>| workspace.kind(path.text).is_some();
            old.retain(exists);
            if !old.is_empty() && !file.removed.is_empty() {
                new.retain(exists);
            }
        }
        if file.change == Change::Delete {
            old.append(&mut new);
        }
        old.retain(|old| !new.contains(old));
        for &target in old.iter().chain(&new) {
            if workspace.kind(target.text).is_some() {
                let operation = if file.is_link { Operation::ReadEntry } else { Operation::Read };
                process.touch(target, operation);
                back_up(process, arguments, target);
            }
        }
        if !only_reads {
            change(process, &file, &old, &new);
        }
    }
}

fn change<'a>(
    process: &mut dyn Process<'a>,
    file: &FileDiff<'_>,
    old: &[Arg<'a>],
    new: &[Arg<'a>],
) {
    let removes = matches!(file.change, Change::Delete | Change::Rename);
    for &path in old {
        process.touch(path, if removes { Operation::Remove } else { Operation::Write });
    }
    for &path in new {
        if let (true, [target]) = (file.is_link, &file.added[..]) {
            process.touch(path, Operation::Remove);
            process.leave(path, NewEntry::Link((*target).to_owned()));
        } else {
            add_lines(process, path, &file.added, file.change != Change::Create);
        }
    }
}

/// Reports the copy that `patch` keeps of `file`, if it is asked to.
fn back_up<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>, file: Arg<'a>) {
    if !arguments.has_any(&["-b", "-B", "-Y", "-z"]) || arguments.has("--dry-run") {
        return;
    }
    let part = |name| arguments.value(name).map_or("", |value| value.text);
    let relative = path::relative_to(file.text, process.cwd()).unwrap_or(file.text);
    let (directory, name) = relative.split_at(relative.rfind('/').map_or(0, |slash| slash + 1));
    let suffix = if arguments.has_any(&["-B", "-Y", "-z"]) { part("-z") } else { ".orig" };
    let backup = [part("-B"), directory, part("-Y"), name, suffix].concat();
    process.touch(file.with(process.arena().alloc_str(&backup)), Operation::Write);
}
