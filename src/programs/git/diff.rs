//! `git diff` and its plumbing.

use super::invocation::{Found, Invocation, Use};
use super::paths::{Naming, Scope};
use super::selection::{compared, shows_contents, stashed, walk};
use super::{listings, revisions};
use crate::follow::Arguments;
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::{Arg, UNKNOWN};
use crate::workspace::git::Word::Fixed;
use crate::workspace::git::{Files, Pathspecs, split_object};
use crate::workspace::sweep::Sweep;

const COMPARED: Naming = Naming::new(Use::Read, Scope::Whole).sparing_policy();

pub fn diff<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if is_outside_git(git) {
        return compare_on_disk(git);
    }
    let is_plumbing = matches!(arguments.program.text, "diff-index" | "diff-files");
    if shows_contents(arguments, !is_plumbing) {
        read_compared(git);
    }
    listings::print_later(git, listings::diff);
}

pub fn difftool<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    diff(git, arguments);
    if let Some(command) = arguments.value("--extcmd") {
        git.run_at_top(command, &[command.with(UNKNOWN); 2]);
    }
}

pub fn diff_tree<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let (revisions, paths) = git.revisions_and_paths(0);
    if !shows_contents(arguments, false) {
        return listings::print_later(git, listings::show);
    }
    if revisions.len() > 1 || revisions.iter().any(|one| revisions::range(one.text).is_some()) {
        return read_compared(git);
    }
    if let Some((pathspecs, words)) = git.select(paths, COMPARED).zip(walk(git, 0, revisions)) {
        let files = Files::History([&[Fixed("--no-walk")], &words[..]].concat());
        git.judge(&files, &pathspecs, Use::Read);
    }
}

/// With `-C -C`, a new file is shown as a change to whichever file it is most like.
pub(super) fn read_copy_sources(git: &mut Invocation<'_, '_>, pathspecs: &Pathspecs) {
    let count = git.arguments.options.iter().filter(|given| given.name == "-C").count();
    if count > 1 || git.arguments.has("--find-copies-harder") {
        git.judge(&Files::INDEX, pathspecs, Use::Read);
    }
}

fn read_compared(git: &mut Invocation<'_, '_>) {
    let (revisions, paths) = git.revisions_and_paths(0);
    let mut names = Vec::new();
    let mut is_settled = false;
    for &revision in revisions {
        let (name, is_file) = git.read_named_object(revision).unwrap_or((revision.text, false));
        is_settled |= is_file || !git.is_followed(revision.with(name));
        names.push(name);
    }
    let pathspecs = git.select(paths, COMPARED);
    let mut is_missing = false;
    if let Some(pathspecs) = pathspecs.filter(|_| !is_settled) {
        let sets = compared(git.arguments, &names);
        read_copy_sources(git, &pathspecs);
        if sets.iter().all(|files| matches!(files, Files::Between { .. })) {
            git.read_new_commits(revisions, &pathspecs);
        } else {
            let sees_index = sets.iter().any(|files| matches!(files, Files::Staged(_)));
            git.judge_restaged(&pathspecs, Use::Read, |change| sees_index || !change.is_removal);
        }
        is_missing =
            sets.iter().any(|files| git.judge(files, &pathspecs, Use::Read) == Found::Missing);
    }
    // A blob can be compared with another, or with one file.
    let is_pair = revisions.len() + paths.len() == 2
        && git.arguments.separator.is_none_or(|at| at == revisions.len());
    if is_pair && (is_missing || revisions.len() == 1 || is_settled) {
        revisions
            .iter()
            .filter(|name| split_object(name.text).is_none())
            .for_each(|&name| git.read_blob(name));
    }
}

/// git compares two paths like `diff -r` if it is told to, or if one is not in the work tree.
fn is_outside_git(git: &mut Invocation<'_, '_>) -> bool {
    let arguments = git.arguments;
    let could_be = arguments.operands.len() == 2 && git.revisions_and_paths(0).0.is_empty();
    arguments.has("--no-index")
        || could_be
            && git.repository().is_none_or(|repository| {
                let is_outside = |file: &Arg<'_>| {
                    let file = path::join(git.process.cwd(), file.text);
                    let file = git.process.workspace().resolve(&file, false).path;
                    !path::is_within(&file, &repository.top)
                };
                arguments.operands.iter().any(is_outside)
            })
}

fn compare_on_disk(git: &mut Invocation<'_, '_>) {
    for &file in git.arguments.operands.iter().filter(|file| file.text != "-") {
        git.process.sweep(file, &Sweep::everything(Operation::ReadEntry));
    }
    git.scan_named(&git.arguments.operands);
}

/// `merge-tree BASE ONE OTHER` prints what each side changed.
pub fn merge_tree<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if let [base, _, other] = arguments.operands[..]
        && git.is_followed(base)
        && git.is_followed(other)
    {
        git.judge_all(&Files::between(base.text, other.text), Use::Read);
    }
}

pub fn stash_show<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    // Any option but these turns the summary into a patch.
    let is_diff_option = |name: &str| !name.ends_with("-untracked");
    let by_default = arguments.options.iter().any(|given| is_diff_option(given.name))
        || git.may_be_true("stash.showpatch");
    if shows_contents(arguments, by_default) {
        let with_untracked = arguments.has("--only-untracked")
            || git.is_on_or_set(
                "--include-untracked",
                "--no-include-untracked",
                "stash.showincludeuntracked",
            );
        use_stash(git, arguments.operands.first(), with_untracked, Use::Read);
        listings::print_later(git, listings::stash);
    }
}

pub(super) fn use_stash<'a>(
    git: &mut Invocation<'_, 'a>,
    name: Option<&Arg<'a>>,
    with_untracked: bool,
    usage: Use,
) {
    // The latest stash is then the call's own, which was judged when it was made.
    let is_own = name.is_none() && git.pending().has_stashed.get();
    if !is_own && name.is_none_or(|&name| git.is_followed(name)) {
        for files in &stashed(name)[..=usize::from(with_untracked)] {
            git.judge_all(files, usage);
        }
    }
}
