//! Walks for programs that print or hand on the paths that they come upon.

use crate::follow::Process;
use crate::model::access::Permission;
use crate::model::path;
use crate::model::value::{self, Arg, Content, Source, UNKNOWN};
use crate::policy::POLICY_NAMES;
use crate::workspace::sweep::{Entry, Sweep, Walk};

/// How many entries are looked at where no policy holds, before the files there count as unknown
/// and the walk only looks for other projects.
const UNGUARDED_ENTRIES: usize = 5_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Next {
    Enter,
    Skip,
}

/// Calls `visit` for `root` and each entry below it that `sweep` admits. `written` is how the
/// program spells the root. Returns false if there may be others, which are unknown.
pub(super) fn each_entry<'a>(
    process: &mut dyn Process<'a>,
    root: Arg<'a>,
    written: &str,
    sweep: &Sweep<'a>,
    mut visit: impl FnMut(&mut dyn Process<'a>, &Entry<'_>) -> Next,
) -> bool {
    let absolute = process.absolute(root.text);
    if root.text.is_empty() || !value::is_known(absolute) {
        return root.text.is_empty();
    }
    let mut walk = Walk::new(process.workspace(), absolute, written, sweep.follow)
        .with_max_depth(sweep.max_depth);
    let mut guarded = process.workspace().guarded_directories();
    let mut unguarded = 0;
    let mut is_whole = true;
    while !process.is_finished() {
        let entry = match walk.advance() {
            Ok(Some(entry)) => entry,
            Ok(None) => break,
            Err(limit) => {
                process.exceed(limit);
                break;
            }
        };
        let is_guarded = guarded.iter().any(|top| path::is_within(entry.path, top));
        if !is_guarded {
            unguarded += 1;
        }
        let mut may_read =
            |file: &str| !process.is_denied(process.arena().alloc_str(file), Permission::Read);
        if !sweep.admits(&entry, &mut may_read) || visit(process, &entry) == Next::Skip {
            walk.skip_directory();
        } else if entry.is_directory() && !is_guarded {
            is_whole &= walk.scout(&mut guarded, &POLICY_NAMES, unguarded > UNGUARDED_ENTRIES);
        }
    }
    is_whole
}

/// Stands for the entries below `root` that a walk could not name.
pub(super) fn unknown_below(root: &str) -> String {
    if root.is_empty() { UNKNOWN.to_owned() } else { path::join(root, UNKNOWN) }
}

/// The records that a program prints, in no known order.
#[derive(Default)]
pub(super) struct Listing<'a> {
    records: Vec<&'a str>,
}

impl<'a> Listing<'a> {
    pub(super) fn add(&mut self, process: &dyn Process<'a>, parts: &[&str]) {
        self.records.push(value::join(process.arena(), parts));
    }

    pub(super) fn into_content(self) -> Content<'a> {
        Content::any_of(self.records, Source::Listing)
    }
}
