//! Commands that read whole files, from the work tree, the index or a commit.

use super::invocation::{Invocation, Use, run_configured};
use super::paths::{Naming, Scope};
use super::selection::{falls_back, searched, searched_files};
use super::{history, listings};
use crate::follow::Arguments;
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::UNKNOWN;
use crate::workspace::git::{Files, Repository};

const BELOW: Naming = Naming::new(Use::Read, Scope::Cwd);
const SEARCHED: Naming = Naming { searches: true, ..BELOW };

pub fn cat_file<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if arguments.has_any(&["--batch", "--batch-command"]) {
        if arguments.has("--batch-all-objects") {
            git.judge_all(&Files::INDEX, Use::Read);
            return history::read_everything(git);
        }
        for line in git.records_of(arguments.program.with("-"), arguments.has_any(&["-z", "-Z"])) {
            let command = if arguments.has("--batch") { "" } else { "contents " };
            if let Some(name) = line.text.strip_prefix(command) {
                git.read_object(line.with(name));
            }
        }
    } else if arguments.has("--batch-all-objects") {
        listings::print_later(git, listings::all_objects);
    } else if !arguments.has_any(&["-t", "-s", "-e", "--batch-check"])
        && let Some(&name) = arguments.operands.last()
    {
        git.read_object(name);
    }
}

/// A command that would print an object, or give it a second name that escapes the policy.
pub fn each_object<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let reused = arguments.values("-C").chain(arguments.values("-c"));
    for name in arguments.operands.iter().copied().chain(reused) {
        git.read_object(name);
    }
}

/// `branch`, `tag` and `update-ref`: a name, and what it is to stand for.
pub fn name_revision<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    match arguments.operands[..] {
        // With no commit under it, the whole index shows as new.
        [name, ..]
            if arguments.has("--delete")
                && (name.text == "HEAD" || name.text.starts_with("refs/heads/")) =>
        {
            super::staging::note_restaged(git, Files::INDEX, &[]);
        }
        _ if arguments.has_any(&["--delete", "--list"]) => {}
        [old, new] if arguments.has_any(&["--move", "--copy"]) => {
            git.pending().note_name(new.text, old.text)
        }
        [name] => git.pending().note_name(name.text, "HEAD"),
        [name, revision, ..] => {
            git.pending().note_name(name.text, revision.text);
            if arguments.program.text != "branch" {
                git.read_object(revision);
            }
        }
        [] => {}
    }
}

/// `blame [REV] [--] FILE`, or `blame FILE REV`.
pub fn blame<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let (_, paths) = git.revisions_and_paths(0);
    if let Some(&file) = paths.first().or(arguments.operands.last()) {
        git.report(file, Use::Read);
    }
}

pub fn archive<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let Some((&tree, paths)) = arguments.operands.split_first() else { return };
    if let Some(remote) = arguments.value("--remote") {
        let Some(repository) = super::transfer::local_repository(git, remote) else { return };
        git.process.set_cwd(git.keep(&repository.top));
    }
    let git = &mut Invocation::new(git.process, arguments);
    if let Some(pathspecs) = git.select(paths, BELOW) {
        git.read_tree(tree, &pathspecs);
    }
}

pub fn grep<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if arguments.has("--no-index") || git.repository().is_none() && falls_back(git) {
        // The same as in a repository with nothing tracked.
        let here = git.process.workspace().resolve(git.process.cwd(), true).path;
        let top = git.repository().map_or(here.into_owned(), |repository| repository.top);
        search(&mut git.of(Repository::at(&top, None)));
    } else {
        search(git);
        listings::print_later(git, listings::grep);
    }
    if let Some(pager) = arguments.value("--open-files-in-pager") {
        run_configured(git.process, pager, &[pager.with(UNKNOWN)]);
    }
}

fn search(git: &mut Invocation<'_, '_>) {
    let (revisions, paths) = searched(git);
    git.scan_named(paths);
    let Some(pathspecs) = git.select(paths, SEARCHED) else { return };
    for &revision in revisions {
        git.read_tree(revision, &pathspecs);
    }
    if revisions.is_empty() {
        let limit =
            git.arguments.value("--max-depth").and_then(|depth| depth.text.parse::<usize>().ok());
        let limit =
            limit.or(git.arguments.has("--no-recursive").then_some(0)).filter(|_| paths.is_empty());
        let prefix = git.prefix();
        let is_reached = |file: &str| {
            let below = path::relative_to(file, prefix).unwrap_or(file);
            limit.is_none_or(|limit| below.matches('/').count() <= limit)
        };
        let files = searched_files(git);
        git.judge_where(&files, &pathspecs, Use::Read, &is_reached);
    }
}

pub fn hash_object<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if arguments.value("-t").is_some_and(|kind| kind.text == "tree") {
        listings::print_later(git, listings::empty_tree);
    }
    for file in git.stdin_records("--stdin-paths") {
        git.process.touch(file, Operation::Read);
    }
}

/// `merge-file --object-id` takes blobs in place of files.
pub fn merge_file<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if arguments.has("--object-id") {
        each_object(git, arguments);
    }
}
