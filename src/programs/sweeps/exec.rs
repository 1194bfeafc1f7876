//! The paths that a walk hands to another program.

use rustc_hash::FxHashSet;

use crate::access::Permission;
use crate::programs::Process;
use crate::value::Arg;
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
        self.push(if entry.depth == 0 { path } else { path.as_listed() }, entry.kind);
    }

    pub(super) fn push(&mut self, path: Arg<'a>, kind: Kind) {
        self.found.push((path, kind));
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Arg<'a>> {
        self.found.iter().map(|&(path, _)| path)
    }

    /// The paths for which a separate run must be followed: all, unless there are very many.
    /// Then one plain file that no rule covers stands for the others with its extension.
    pub(super) fn telling(&self, process: &mut dyn Process<'a>) -> Vec<Arg<'a>> {
        let mut extensions = FxHashSet::default();
        let mut telling = Vec::new();
        for (index, &(path, kind)) in self.found.iter().enumerate() {
            let extension = path.text.rsplit_once('.').map(|(_, last)| last);
            let is_new = extensions.insert(extension.filter(|last| !last.contains('/')));
            let needs = [Permission::Read, Permission::Write, Permission::Execute];
            if index < SEPARATE_RUNS
                || kind != Kind::File
                || is_new
                || needs.into_iter().any(|permission| process.is_denied(path.text, permission))
            {
                telling.push(path);
            }
            if process.is_finished() {
                break;
            }
        }
        telling
    }
}
