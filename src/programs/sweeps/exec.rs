//! The paths that a walk hands to another program.

use rustc_hash::FxHashSet;

use crate::follow::Process;
use crate::follow::listing::{self, Cap};
use crate::model::access::Permission;
use crate::model::path;
use crate::model::value::Arg;
use crate::workspace::Kind;
use crate::workspace::sweep::Entry;

/// Each run that is followed holds memory until the command is decided.
const SEPARATE_RUNS: usize = 4_000;

#[derive(Clone, Default)]
pub(super) struct Matches<'a> {
    found: Vec<(Arg<'a>, Kind)>,
}

impl<'a> Matches<'a> {
    pub(super) fn add(&mut self, process: &dyn Process<'a>, root: Arg<'a>, entry: &Entry<'_>) {
        let path = root.with(process.arena().alloc_str(&entry.spelled()));
        self.push(if entry.depth == 0 { path } else { path.as_listed() }, own_kind(entry));
    }

    pub(super) fn push(&mut self, path: Arg<'a>, kind: Kind) {
        self.found.push((path, kind));
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Arg<'a>> {
        self.found.iter().map(|&(path, _)| path)
    }

    /// The paths for which a separate run must be followed: all, unless there are very many.
    /// Then one plain file that is not protected stands for the others with the same extension.
    pub(super) fn telling(&self, process: &mut dyn Process<'a>) -> Vec<Arg<'a>> {
        // Each path is followed once, so there is room for all that matter.
        let mut cap = Cap::new(SEPARATE_RUNS, usize::MAX);
        let mut sorts = FxHashSet::default();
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
            !process.is_finished()
                && (listing::is_protected(process, &real)
                    || sorts.insert((extension, process.denies_entry(&real, Permission::Execute))))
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
