//! Which entries of a directory a `-tree` role reaches.

mod layout;

use super::extract::extract;
use super::invocation::Invocation;
use super::schema::Verb;
use crate::follow::Process;
use crate::model::access::Operation;
use crate::workspace::sweep::{Globs, IgnoreFiles, IgnoreSources, Sweep};

/// A sweep narrowed by the entry's `only` and `skips`, and by the `exclude` options given.
pub fn sweep<'a>(
    process: &dyn Process<'a>,
    invocation: &Invocation<'_, 'a>,
    operation: Operation,
) -> Sweep<'a> {
    let entry = invocation.program.entry();
    let mut sweep = Sweep::everything(operation);
    sweep.keeps_meaning = layout::keeps_meaning(&invocation.split.arguments);
    if !entry.only.is_empty() {
        let extensions: Vec<_> = entry.only.words().collect();
        sweep = sweep.with_extensions(process.arena().alloc_slice_copy(&extensions));
    }
    if !entry.skips.is_empty() {
        let is_skipped = |name: &str| {
            entry
                .skips
                .words()
                .any(|word| word == name || word == "hidden" && name.starts_with('.'))
        };
        sweep = sweep.filtered(move |found| !is_skipped(found.name));
    }
    let ignore_files = entry.skips.words().filter(|word| word.ends_with("ignore"));
    let (git_names, names): (Vec<_>, Vec<_>) = ignore_files.partition(|&name| name == ".gitignore");
    if !git_names.is_empty() || !names.is_empty() {
        let cwd = process.cwd();
        let sources = IgnoreSources { names, git_names, parents: true, cwd, ..Default::default() };
        let files = IgnoreFiles::new(process.workspace(), sources);
        sweep = sweep.obeying(files, |_, ignored| ignored != Some(true));
    }
    let excluded = exclusions(process, invocation);
    if excluded.has_plain_line() {
        sweep = sweep.filtered(move |found| {
            let spelled = found.spelled();
            let mut subjects = [found.relative, spelled.trim_start_matches("./")].into_iter();
            !subjects.any(|subject| excluded.matched(subject, found.is_directory()) == Some(true))
        });
    }
    sweep
}

/// Programs differ on whether these are globs or regular expressions. Most values that people
/// write are lists of names, which mean the same either way.
fn exclusions<'a>(process: &dyn Process<'a>, invocation: &Invocation<'_, 'a>) -> Globs {
    let mut globs = Globs::default();
    for (role, value) in invocation.option_values() {
        for action in role.actions().iter().filter(|action| action.verb == Verb::Exclude) {
            let list = extract(process.arena(), action.patterns.text(), value.text).unwrap_or("");
            for item in list.split([',', '|']) {
                let item = item.trim_matches(['^', '$', '(', ')']).trim_start_matches("./");
                // Where patterns are anchored, a leading `*` still crosses directories.
                let item =
                    item.strip_prefix('/').filter(|rest| rest.starts_with('*')).unwrap_or(item);
                globs.add(item, false);
            }
        }
    }
    globs
}
