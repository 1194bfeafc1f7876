//! Commands that bring files out of commits into the work tree.
//!
//! Restoring a path, or applying one commit's changes, is an edit. Moving to another commit is
//! not, unless it would change the guard's own files.

mod old_commits;

use super::invocation::{Found, Invocation, Use};
use super::paths::{Naming, Scope};
use super::revisions;
use super::selection::walk;
use super::staging::{note_restaged, resume_commit};
use crate::follow::Arguments;
use crate::model::access::{Operation, Permission};
use crate::model::path;
use crate::model::value::{Arg, is_known};
use crate::programs::table;
use crate::workspace::git::Word::Fixed;
use crate::workspace::git::{Files, Pathspecs};

/// Options that go on with, or give up, an operation that has been judged already.
const RESUMES: &[&str] =
    &["--continue", "--skip", "--abort", "--quit", "--edit-todo", "--show-current-patch"];

impl Invocation<'_, '_> {
    /// Reports a move from `HEAD` to `commit`. Returns false if there is no such commit.
    fn move_to(&mut self, commit: &str) -> bool {
        let commit = if commit == "-" { "@{-1}" } else { commit };
        let mut is_missing = false;
        if is_known(commit) {
            let (files, all) = (Files::between("HEAD", commit), Pathspecs::default());
            let (guard_files, found) = self.protected(&files, &all, Use::Move, &|_| true);
            is_missing = found == Found::Missing;
            if !guard_files.is_empty() && !self.keeps_guard_on(commit) {
                self.report_protected(&guard_files, Use::Move);
            }
        }
        if !is_missing {
            self.pending().note_name("HEAD", commit);
        }
        !is_missing
    }

    /// Reports the changes that merging `commit` brings in.
    fn merge_in(&mut self, commit: &str) {
        let commit = if commit == "-" { "@{-1}" } else { commit };
        if is_known(commit) {
            self.judge_all(&Files::since_merge_base("HEAD", commit), Use::Move);
            self.pending().note_name("HEAD", commit);
        }
    }

    /// Reports that everything uncommitted is thrown away.
    fn discard_changes(&mut self) {
        self.judge_all(&Files::MODIFIED, Use::Overwrite);
        self.judge_all(&Files::staged(), Use::Overwrite);
    }

    /// With another work tree, git copies committed files to where the policy does not reach.
    fn copy_elsewhere(&mut self, source: Option<&str>, pathspecs: &Pathspecs) {
        if self.repository().is_some_and(|repository| repository.top != repository.home) {
            let files = source.map_or(Files::INDEX, |tree| Files::Tree(tree.to_owned()));
            self.judge(&files, pathspecs, Use::Read);
        }
    }
}

/// Reports that `paths` are put back as they are in `source`, or else in the index.
fn restore_paths<'a>(
    git: &mut Invocation<'_, 'a>,
    source: Option<Arg<'a>>,
    paths: &[Arg<'a>],
    scope: Scope,
) {
    let usage = if git.arguments.has("--patch") { Use::PutAside } else { Use::Overwrite };
    let named = git.pathspecs(paths, Scope::Whole).unwrap_or_default();
    git.copy_elsewhere(source.map(|source| source.text), &named);
    // A subtree's files come out under other names than their own.
    if let Some(tree) = source.filter(|source| source.text.contains(':')) {
        git.read_tree(tree, &named);
    }
    let source = source.filter(|&source| git.is_followed(source));
    if let Some(pathspecs) = git.select(paths, Naming::new(usage, scope)) {
        git.judge(&Files::MODIFIED, &pathspecs, usage);
        if let Some(source) = source {
            git.judge(&Files::Staged(source.text.to_owned()), &pathspecs, usage);
        }
    }
    if let Some(source) = source.filter(|source| source.text != "HEAD") {
        note_restaged(git, Files::Staged(source.text.to_owned()), paths);
    }
}

/// What a command with `--patch` selects without pathspecs, and one without it.
fn scope_of(arguments: &Arguments<'_>) -> Scope {
    if arguments.has("--patch") { Scope::Whole } else { Scope::Nothing }
}

pub fn checkout<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if arguments.has_any(&["--create", "--orphan", "--detach", "--track"]) {
        return change_branch(git);
    }
    let count = git.revisions_and_paths(0).0.len().min(1);
    let (source, paths) = arguments.operands.split_at(count);
    let paths = git.with_listed_paths(paths);
    let source = source.first().copied();
    if !paths.is_empty() || arguments.has("--patch") {
        restore_paths(git, source, &paths, scope_of(arguments));
    } else {
        change_branch(git);
    }
    // Without `--`, a word may be a branch and a path at once, or the name of a deleted file.
    if let (None, Some(&first)) = (arguments.separator, arguments.operands.first()) {
        if source.is_none()
            && paths.len() == 1
            && git.process.workspace().is_directory(git.process.absolute(first.text))
        {
            git.move_to(first.text);
        } else if let Some(pathspecs) = source
            .filter(|name| git.process.is_denied(name.text, Permission::Write))
            .and_then(|name| git.pathspecs(&[name], Scope::Nothing))
        {
            git.judge(&Files::MODIFIED, &pathspecs, Use::Overwrite);
        }
    }
}

pub fn switch<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if arguments.has("--orphan") {
        git.judge_all(&Files::INDEX, Use::Move);
    }
    change_branch(git);
}

fn change_branch(git: &mut Invocation<'_, '_>) {
    let arguments = git.arguments;
    let target = arguments.operands.first().map(|target| target.text);
    if arguments.has("--orphan") {
        note_restaged(git, Files::INDEX, &[]);
    }
    if let Some(name) = arguments.value("--create") {
        git.pending().note_name(name.text, target.unwrap_or("HEAD"));
    }
    if arguments.has("--force") {
        git.discard_changes();
    }
    if target.is_some() || arguments.has("--force") {
        git.copy_elsewhere(Some(target.unwrap_or("HEAD")), &Pathspecs::default());
    }
    // A name that only a remote has becomes a new branch.
    if let Some(target) = target
        && !git.move_to(target)
        && !arguments.has_any(&["--create", "--detach", "--no-guess"])
    {
        let names = git.client().remote_branches(target);
        for remote in git.answer(names) {
            git.move_to(&remote);
        }
    }
}

pub fn restore<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let paths = git.with_listed_paths(&arguments.operands);
    let is_staged = git.is_on("--staged", "--no-staged");
    let source = arguments.value("--source").or(is_staged.then(|| arguments.program.with("HEAD")));
    match source {
        Some(source) if is_staged && !arguments.has("--worktree") => {
            reset_index(git, source, &paths)
        }
        _ => restore_paths(git, source, &paths, scope_of(arguments)),
    }
}

/// Reports that entries of the index are set from `source`, which touches no file.
fn reset_index<'a>(git: &mut Invocation<'_, 'a>, source: Arg<'a>, paths: &[Arg<'a>]) {
    let files = Files::Staged(source.text.to_owned());
    if git.arguments.has("--patch")
        && let Some(pathspecs) =
            git.select(paths, Naming::new(Use::Read, Scope::Whole).sparing_policy())
    {
        git.judge(&files, &pathspecs, Use::Read);
    }
    if source.text != "HEAD" && is_known(source.text) {
        note_restaged(git, files, paths);
    }
}

pub fn reset<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let head = arguments.program.with("HEAD");
    if arguments.has_any(&["--hard", "--merge", "--keep"]) {
        let target = arguments.operands.first().unwrap_or(&head).text;
        if arguments.has("--hard") {
            git.discard_changes();
        } else if arguments.has("--merge") && git.recurses() {
            // It keeps unstaged changes, but not those in a submodule.
            super::submodules::use_each(git, &[], Use::Overwrite);
        }
        git.copy_elsewhere(Some(target), &Pathspecs::default());
        git.move_to(target);
        return;
    }
    let count = git.revisions_and_paths(0).0.len().min(1);
    let (source, paths) = arguments.operands.split_at(count);
    let (source, paths) = (source.first().copied().unwrap_or(head), git.with_listed_paths(paths));
    reset_index(git, source, &paths);
    if paths.is_empty() {
        git.pending().note_name("HEAD", source.text);
    }
}

pub fn read_tree<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if arguments.has("--empty") {
        note_restaged(git, Files::INDEX, &[]);
    }
    let Some(&tree) = arguments.operands.last().filter(|_| !git.is_dry_run()) else { return };
    if arguments.has("--prefix") || tree.text.contains(':') {
        // The files get new names, which the policy may not cover.
        git.read_tree(tree, &Pathspecs::default());
    }
    if let (Some(prefix), true) = (arguments.value("--prefix"), arguments.has("-u")) {
        let directory = path::join(git.top(), prefix.text);
        git.process.touch(prefix.with(git.keep(&directory)), Operation::MakeDirectory);
    } else if arguments.has("-u") {
        if arguments.has("--reset") {
            git.discard_changes();
        }
        git.copy_elsewhere(Some(tree.text), &Pathspecs::default());
        git.move_to(tree.text);
    } else {
        reset_index(git, tree, &[]);
    }
}

/// `cherry-pick` and `revert`.
pub fn pick<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    resume_commit(git);
    if arguments.operands.is_empty() {
        return;
    }
    let spelled_out = |name: &Arg<'a>| if name.text == "-" { name.with("@{-1}") } else { *name };
    let commits: Vec<_> = arguments.operands.iter().map(spelled_out).collect();
    if let Some(words) = walk(git, 0, &commits) {
        let words = [&[Fixed("--no-walk"), Fixed("-m")], &words[..]].concat();
        git.judge_all(&Files::History(words), Use::Overwrite);
    }
    for commit in commits.iter().filter(|commit| revisions::range(commit.text).is_none()) {
        git.pending().note_name("HEAD", commit.text);
    }
}

pub fn merge<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    resume_commit(git);
    match &arguments.operands[..] {
        _ if arguments.has_any(RESUMES) => {}
        [] => git.merge_in("@{upstream}"),
        commits => commits.iter().for_each(|commit| git.merge_in(commit.text)),
    }
}

/// Judged by what has been fetched so far, since the rest cannot be known.
pub fn pull<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    super::transfer::fetch(git, arguments);
    match &arguments.operands[..] {
        _ if git.is_dry_run() => {}
        [] | [_] => git.merge_in("@{upstream}"),
        [remote, branches @ ..] => {
            for branch in branches {
                let branch =
                    branch.text.trim_start_matches('+').split(':').next().unwrap_or_default();
                git.merge_in(&if remote.text == "." {
                    branch.to_owned()
                } else {
                    format!("refs/remotes/{}/{branch}", remote.text)
                });
            }
        }
    }
}

pub fn rebase<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    for command in arguments.values("--exec") {
        git.run_at_top(command, &[]);
    }
    if arguments.has("--show-current-patch") {
        git.judge_all(&Files::between("REBASE_HEAD^", "REBASE_HEAD"), Use::Read);
    }
    if arguments.has_any(RESUMES) {
        return resume_commit(git);
    }
    let mut operands = arguments.operands.iter().map(|operand| operand.text);
    let upstream =
        if arguments.has("--root") { None } else { Some(operands.next().unwrap_or("@{upstream}")) };
    if let Some(branch) = operands.next() {
        git.move_to(branch);
    }
    if let Some(onto) =
        arguments.value("--onto").map(|onto| onto.text).filter(|onto| is_known(onto))
    {
        // The commits between the two are dropped.
        let upstream = upstream.filter(|name| is_known(name)).unwrap_or("HEAD");
        git.judge_all(&Files::between(upstream, onto), Use::Move);
        git.merge_in(onto);
    } else if let Some(upstream) = upstream {
        git.merge_in(upstream);
    }
}

pub fn bisect<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let Some((command, rest)) = arguments.raw.split_first() else { return };
    match command.text {
        "run" => {
            let top = git.top();
            git.process.set_cwd(top);
            git.process.spawn(rest);
        }
        "replay" => rest.iter().for_each(|&log| git.process.touch(log, Operation::Read)),
        "visualize" | "view" => _ = table::run(git.process, "git-log", arguments.raw),
        _ if rest.iter().any(|word| word.text == "--no-checkout") => {}
        // The search goes through the commits between those that it is given.
        _ => {
            let commits = rest.iter().take_while(|word| word.text != "--");
            commits.for_each(|commit| _ = git.move_to(commit.text));
        }
    }
}

/// `sparse-checkout init` and `set` remove every tracked file that they do not name.
pub fn sparse_checkout<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let mut kept = arguments.operands.to_vec();
    kept.extend(git.stdin_records("--stdin"));
    let patterns =
        crate::workspace::sweep::Globs::from_lines(kept.iter().map(|pattern| pattern.text));
    let is_removed = |file: &str| match arguments.has("--no-cone") {
        true => {
            let directories = file.rmatch_indices('/').map(|(slash, _)| (&file[..slash], true));
            let mut paths = [(file, false)].into_iter().chain(directories);
            paths.find_map(|(path, is_directory)| patterns.matched(path, is_directory))
                != Some(true)
        }
        // A cone keeps what is below each directory, and the files on the way to it.
        false => file.rsplit_once('/').is_some_and(|(parent, _)| {
            let mut directories = kept.iter().map(|directory| directory.text.trim_end_matches('/'));
            !directories.any(|kept| {
                path::relative_to(parent, kept).or(path::relative_to(kept, parent)).is_some()
            })
        }),
    };
    git.judge_where(&Files::INDEX, &Pathspecs::default(), Use::Overwrite, &is_removed);
}

/// `filter-branch --subdirectory-filter` moves files to the top, where they have other names.
pub fn filter_branch<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    for directory in arguments.values("--subdirectory-filter") {
        let tree = directory.with(git.keep(&format!("HEAD:{}", directory.text)));
        git.read_tree(tree, &Pathspecs::default());
        git.judge_all(&Files::INDEX, Use::Move);
    }
}

/// `checkout-index`, which can also copy files out of the index to another place.
pub fn checkout_index<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let mut paths = arguments.operands.to_vec();
    paths.extend(git.stdin_records("--stdin"));
    let scope = if arguments.has("--all") { Scope::Cwd } else { Scope::Nothing };
    if !arguments.has_any(&["--prefix", "--temp"]) {
        return restore_paths(git, None, &paths, scope);
    }
    if let Some(pathspecs) = git.select(&paths, Naming::new(Use::Read, scope)) {
        git.judge(&Files::INDEX, &pathspecs, Use::Read);
    }
    if let Some((prefix, pathspecs)) =
        arguments.value("--prefix").zip(git.pathspecs(&paths, Scope::Cwd))
    {
        let start = path::join(git.top(), prefix.text);
        let files = git.list(&Files::INDEX, &pathspecs);
        for file in git.answer(files) {
            let copy = prefix.with(git.keep(&[start.as_str(), &file.path].concat()));
            git.process.touch(copy, Operation::Write);
        }
    }
}
