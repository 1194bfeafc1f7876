//! The paths that a walk hands to another program.

use rustc_hash::FxHashSet;

use crate::follow::Process;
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
    /// Then one plain file stands for the others with the same extension and the same denials.
    pub(super) fn telling(&self, process: &mut dyn Process<'a>) -> Vec<Arg<'a>> {
        let mut telling: Vec<_> = self.all().take(SEPARATE_RUNS).collect();
        let mut sorts = FxHashSet::default();
        // Files come directory by directory, so few paths need resolving.
        let mut directory = ("", String::new());
        for &(found, kind) in self.found.iter().skip(SEPARATE_RUNS) {
            let (parent, name) = (path::parent(found.text), path::file_name(found.text));
            if parent != directory.0 {
                directory = (
                    parent,
                    process.workspace().resolve(process.absolute(parent), true).path.into(),
                );
            }
            let real = path::join(&directory.1, name);
            let denials = [Permission::Read, Permission::Write, Permission::Execute]
                .map(|permission| process.denies_entry(&real, permission));
            let extension = name.rsplit_once('.').map(|(_, last)| last);
            if kind != Kind::File || sorts.insert((extension, denials)) {
                telling.push(found);
            }
            if process.is_finished() {
                break;
            }
        }
        telling
    }
}

/// What `entry` is under the name that the walk found it by.
pub(super) fn own_kind(entry: &Entry<'_>) -> Kind {
    if entry.kind == Kind::File && entry.path != entry.walked { Kind::Link } else { entry.kind }
}
