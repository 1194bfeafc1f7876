//! Commands that move files between the work tree and the index, or remove them.

use rustc_hash::FxHashSet;

use super::invocation::{Invocation, Use};
use super::paths::{Naming, Scope};
use super::selection::{cleaned, is_commit_dry_run, is_verbose};
use super::{diff, listings};
use crate::follow::Arguments;
use crate::model::value::{Arg, is_known};
use crate::programs::table;
use crate::workspace::git::{Files, Ignored, Pathspecs, Restaged, Tracked, Untracked};

const STAGED: Naming =
    Naming { needs_files: true, ..Naming::new(Use::Read, Scope::Nothing).sparing_policy() };

/// How a command that may take every file, or may show its changes first, treats its pathspecs.
fn staging(takes_all: bool, shows: bool) -> (Naming, Tracked) {
    let scope = if takes_all || shows { Scope::Whole } else { Scope::Nothing };
    let tracked = if shows { Tracked::Changed } else { Tracked::Modified };
    (Naming { scope, needs_files: !shows, ..STAGED }, tracked)
}

pub fn add<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if git.is_dry_run() || arguments.has("--refresh") {
        return;
    }
    let shows = arguments.has_any(&["--patch", "--interactive", "--edit"]);
    let (naming, mut tracked) = staging(arguments.has_any(&["--all", "--update"]), shows);
    let paths = git.with_listed_paths(&arguments.operands);
    let Some(pathspecs) = git.select(&paths, naming) else { return };
    if arguments.has("--renormalize") {
        tracked = Tracked::All;
    }
    let ignored = if arguments.has("--force") { Ignored::Included } else { Ignored::Skipped };
    let only_tracked = arguments.has_any(&["--update", "--patch", "--edit", "--renormalize"]);
    let untracked = (!only_tracked).then(|| Untracked::with(ignored));
    git.judge(&Files::WorkTree(tracked, untracked), &pathspecs, Use::Read);
}

/// `--continue` commits what is staged, by way of the editor.
pub(super) fn resume_commit(git: &mut Invocation<'_, '_>) {
    if git.arguments.has("--continue") && is_verbose(git) {
        show_uncommitted(git, &Pathspecs::default());
    }
}

pub fn commit<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let (is_dry_run, is_verbose) = (is_commit_dry_run(git), is_verbose(git));
    if is_verbose {
        show_uncommitted(git, &Pathspecs::default());
        if arguments.has("--amend") {
            git.judge_all(&Files::between("HEAD^", "HEAD"), Use::Read);
        }
    }
    if is_verbose || !is_dry_run {
        let (mut naming, mut tracked) =
            staging(arguments.has("--all"), arguments.has_any(&["--patch", "--interactive"]));
        if is_verbose {
            (naming.needs_files, tracked) = (false, Tracked::Changed);
        }
        let paths = git.with_listed_paths(&arguments.operands);
        if let Some(pathspecs) = git.select(&paths, naming) {
            git.judge(&Files::WorkTree(tracked, None), &pathspecs, Use::Read);
        }
    }
    git.pending().has_committed.set(true);
}

pub fn status<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if arguments.has("--ignored") {
        git.scan_named(&arguments.operands);
    }
    if arguments.has_any(&["--short", "--porcelain", "-z"]) {
        listings::print_later(git, listings::status);
    } else if arguments.has("--verbose") {
        // The diff takes no notice of the pathspecs.
        show_uncommitted(git, &Pathspecs::default());
    }
}

/// What `--verbose` shows: the staged changes, and the others too if it is given twice.
fn show_uncommitted(git: &mut Invocation<'_, '_>, pathspecs: &Pathspecs) {
    git.read_staged(pathspecs);
    let count = git.arguments.options.iter().filter(|given| given.name == "--verbose").count();
    let is_twice = |level: &String| !is_known(level) || level.parse().is_ok_and(|n: u32| n > 1);
    if count > 1 || count == 0 && git.setting("commit.verbose").iter().any(is_twice) {
        git.judge(&Files::MODIFIED, pathspecs, Use::Read);
    }
}

pub fn stash<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let command = arguments.program.text;
    let usage = if command == "create" { Use::Read } else { Use::PutAside };
    let takes_message = matches!(command, "save" | "create");
    let paths = git.with_listed_paths(if takes_message { &[] } else { &arguments.operands });
    if let Some(pathspecs) = git.select(&paths, Naming::new(usage, Scope::Whole).sparing_policy()) {
        let ignored = if arguments.has("--all") { Ignored::Included } else { Ignored::Skipped };
        let untracked =
            arguments.has_any(&["--all", "--include-untracked"]).then(|| Untracked::with(ignored));
        if !arguments.has("--staged") {
            git.judge(&Files::WorkTree(Tracked::Changed, untracked), &pathspecs, usage);
        }
        git.judge(&Files::staged(), &pathspecs, usage);
        git.judge_restaged(&pathspecs, Use::Read, |_| true);
    }
    git.pending().has_stashed.set(true);
}

/// `stash apply`, `stash pop`, and `stash branch NAME`.
pub fn stash_apply<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let name = arguments.operands.get(usize::from(arguments.program.text == "branch"));
    diff::use_stash(git, name, true, Use::Overwrite);
}

pub fn rm<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let paths = git.with_listed_paths(&arguments.operands);
    if git.is_dry_run() || paths.is_empty() {
        return;
    }
    if !git.is_on("--cached", "--no-cached") {
        let naming = Naming { needs_files: true, ..Naming::new(Use::Remove, Scope::Nothing) };
        if let Some(pathspecs) = git.select(&paths, naming) {
            git.judge(&Files::INDEX, &pathspecs, Use::Remove);
        }
    }
    note_restaged(git, Files::INDEX, &paths);
}

/// Notes that the index will no longer agree with `HEAD` and the work tree about `files`.
pub(super) fn note_restaged<'a>(git: &mut Invocation<'_, 'a>, files: Files, paths: &[Arg<'a>]) {
    if let Some(pathspecs) = git.pathspecs(paths, Scope::Whole) {
        let top = git.top().to_owned();
        let is_removal = git.arguments.program.text == "rm"
            || git.arguments.has_any(&["--force-remove", "--empty"]);
        git.pending().note_restaged(Restaged { top, files, pathspecs, is_removal });
    }
}

pub fn mv<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if !git.is_dry_run() {
        let argv =
            [&[arguments.program, arguments.program.with("--")], &arguments.operands[..]].concat();
        let argv = git.process.arena().alloc_slice_copy(&argv);
        table::run(git.process, "mv", argv);
    }
}

pub fn clean<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if git.is_dry_run() {
        listings::print_later(git, listings::clean);
        return git.scan_named(&arguments.operands);
    }
    // Even a file that it names is safe if it is tracked or ignored.
    let Some(pathspecs) = git.pathspecs(&arguments.operands, Scope::Cwd) else { return };
    let untracked = cleaned(arguments);
    let forces = arguments.options.iter().filter(|given| given.name == "--force").count();
    let removes_repositories = forces > 1 && !untracked.by_directory;
    let is_removed = |file: &str| removes_repositories || !file.ends_with('/');
    let files = Files::WorkTree(Tracked::None, Some(untracked.clone()));
    git.judge_where(&files, &pathspecs, Use::Remove, &is_removed);
    if !arguments.operands.is_empty() && (!pathspecs.are_plain() || arguments.has("-X")) {
        clean_whole_directories(git, untracked, &pathspecs, &is_removed);
    }
    // What the call has taken out of the index is untracked by now.
    git.judge_restaged(&pathspecs, Use::Remove, |restaged| restaged.is_removal);
}

/// A directory with nothing tracked in it goes whole, with the files that the pathspecs leave out.
/// git does not even notice that some of those are ignored.
fn clean_whole_directories(
    git: &mut Invocation<'_, '_>,
    untracked: Untracked,
    pathspecs: &Pathspecs,
    is_removed: &dyn Fn(&str) -> bool,
) {
    let (only_ignored, all) = (untracked.ignored == Ignored::Only, Pathspecs::default());
    let set = |untracked| Files::WorkTree(Tracked::None, Some(untracked));
    let entries = git.list(&set(Untracked { by_directory: true, ..untracked }), &all);
    let whole: FxHashSet<_> = git.answer(entries).into_iter().map(|entry| entry.path).collect();
    let is_selected = |directory: &str| match only_ignored {
        true => whole.contains(directory) && pathspecs.lead_to(directory.trim_end_matches('/')),
        false => pathspecs.matches(directory),
    };
    git.judge_where(&set(Untracked::with(Ignored::Included)), &all, Use::Remove, &|file| {
        let above = file.match_indices('/').map(|(slash, _)| &file[..=slash]);
        above.skip_while(|above| !whole.contains(*above)).any(is_selected)
            && is_removed(file)
            && !pathspecs.matches(file)
    });
}

pub fn update_index<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let mut paths = arguments.operands.to_vec();
    if arguments.has_any(&["--cacheinfo", "--index-info"]) {
        // An entry gives a blob a new name: `<mode>,<id>,<path>`, or the same with spaces.
        paths.extend(arguments.values("--cacheinfo"));
        paths.extend(git.stdin_records("--index-info"));
        for entry in paths {
            let fields = entry.text.split([',', ' ', '\t']).take(3);
            fields
                .filter(|field| field.len() > 6)
                .for_each(|field| git.read_object(entry.with(field)));
        }
        return;
    }
    paths.extend(git.stdin_records("--stdin"));
    if arguments.has("--again") {
        git.judge_all(&Files::WorkTree(Tracked::Modified, None), Use::Read);
    } else if arguments.has_any(&["--force-remove", "--no-assume-unchanged", "--no-skip-worktree"])
    {
        note_restaged(git, Files::INDEX, &paths);
    } else if !arguments.has_any(&["--assume-unchanged", "--skip-worktree"]) {
        paths.into_iter().for_each(|file| git.report(file.as_listed(), Use::Read));
    }
}
