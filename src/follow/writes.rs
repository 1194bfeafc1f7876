//! What a call has written to files, in order.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::workspace::Workspace;

/// A point in the order of the call's writes.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Moment(usize);

#[derive(Clone, Copy)]
pub struct Write<Data> {
    pub data: Data,
    pub append: bool,
    /// False in a branch that may not run.
    pub is_certain: bool,
}

type History<Data> = SmallVec<[(Moment, Write<Data>); 1]>;

/// `Data` describes what was written, so that it need not be computed unless it is used.
pub struct Writes<'a, Data> {
    workspace: &'a Workspace,
    /// By resolved path.
    files: FxHashMap<&'a str, History<Data>>,
    count: usize,
    /// Set while output is computed for a program that ran earlier.
    past: Option<Moment>,
}

impl<'a, Data: Copy> Writes<'a, Data> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, files: FxHashMap::default(), count: 0, past: None }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn now(&self) -> Moment {
        self.past.unwrap_or(Moment(self.count))
    }

    pub fn record(&mut self, resolved: &'a str, write: Write<Data>) {
        let moment = self.now();
        self.files.entry(resolved).or_default().push((moment, write));
        self.count += 1;
    }

    /// The writes to a file, or else to the file that it is a copy of.
    pub fn to(&self, resolved: &str) -> &[(Moment, Write<Data>)] {
        let original = || self.files.get(&*self.workspace.original(resolved));
        self.files.get(resolved).or_else(original).map_or(&[], SmallVec::as_slice)
    }

    /// Takes back what has been written since `moment`.
    pub fn forget_since(&mut self, moment: Moment) {
        self.files.retain(|_, writes| {
            writes.retain(|(at, _)| *at < moment);
            !writes.is_empty()
        });
    }

    /// Shows files as they were at `moment`, and gives the setting to restore.
    pub fn rewind(&mut self, moment: Option<Moment>) -> Option<Moment> {
        std::mem::replace(&mut self.past, moment)
    }
}

/// Each sequence of parts that `writes` may leave in a file. `before` gives what it held at
/// first, and is asked only if that may still be there.
pub fn versions<Data: Copy>(
    writes: &[Write<Data>],
    before: impl FnOnce() -> Option<Data>,
) -> Vec<Vec<Data>> {
    let last_reset = writes.iter().rposition(|write| write.is_certain && !write.append);
    // A write that may not happen leaves the earlier version possible.
    let mut versions = vec![Vec::from_iter(last_reset.is_none().then(before).flatten())];
    for write in &writes[last_reset.unwrap_or(0)..] {
        match versions.last_mut() {
            Some(parts) if write.append || parts.is_empty() => parts.push(write.data),
            _ => versions.push(vec![write.data]),
        }
    }
    versions.retain(|parts| !parts.is_empty());
    versions
}
