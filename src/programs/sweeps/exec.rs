//! The paths that a walk hands to another program.

use rustc_hash::FxHashSet;

use crate::follow::Process;
use crate::follow::listing::Cap;
use crate::model::access::Permission;
use crate::model::path;
use crate::model::value::{self, Arg};
use crate::workspace::Kind;
use crate::workspace::sweep::Entry;

/// Each run that is followed holds memory until the command is decided.
const SEPARATE_RUNS: usize = 4_000;
/// How many more are followed for files that may be read but not changed. A vendored tree can have
/// more than memory allows.
const READ_ONLY_RUNS: usize = 16_000;

#[derive(Clone, Default)]
pub(super) struct Matches<'a> {
    found: Vec<(Arg<'a>, Kind)>,
}

impl<'a> Matches<'a> {
    pub(super) fn add(&mut self, process: &dyn Process<'a>, root: Arg<'a>, entry: &Entry<'_>) {
        let path = root.with(value::join(process.arena(), &entry.spelling()));
        self.push(if entry.depth == 0 { path } else { path.as_listed() }, own_kind(entry));
    }

    pub(super) fn push(&mut self, path: Arg<'a>, kind: Kind) {
        self.found.push((path, kind));
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Arg<'a>> {
        self.found.iter().map(|&(path, _)| path)
    }

    /// The paths for which a separate run must be followed: all, unless there are very many.
    /// Then protected files are kept, and one plain file for each extension and set of denials.
    pub(super) fn telling(&self, process: &mut dyn Process<'a>) -> Vec<Arg<'a>> {
        let mut cap = Cap::new(SEPARATE_RUNS, usize::MAX);
        let (mut sorts, mut read_only_runs) = (FxHashSet::default(), 0..READ_ONLY_RUNS);
        // Files come directory by directory, so few paths need resolving.
        let (mut directory, mut real_directory) = ("", String::new());
        let mut matters = |found: Arg<'a>| {
            let (parent, name) = (path::parent(found.text), path::file_name(found.text));
            if parent != directory {
                let resolved = process.workspace().resolve(process.absolute(parent), true);
                (directory, real_directory) = (parent, resolved.path.into());
            }
            let real = path::join(&real_directory, name);
            let extension = name.rsplit_once('.').map(|(_, last)| last);
            let denials @ [is_secret, is_read_only, _] =
                [Permission::Read, Permission::Write, Permission::Execute]
                    .map(|permission| process.denies_entry(&real, permission));
            let is_protected = is_secret || is_read_only && read_only_runs.next().is_some();
            (sorts.insert((extension, denials)) || is_protected) && !process.is_finished()
        };
        (self.found.iter())
            .filter(|&&(found, kind)| cap.keeps(|| kind != Kind::File || matters(found)))
            .map(|&(found, _)| found)
            .collect()
    }
}

/// What `entry` is under the name that the walk found it by.
pub(super) fn own_kind(entry: &Entry<'_>) -> Kind {
    if entry.kind == Kind::File && entry.path != entry.walked { Kind::Link } else { entry.kind }
}
