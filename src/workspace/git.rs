//! Asking git about a repository.

use std::cell::RefCell;
use std::collections::BTreeMap;

/// What the call has done so far that git, which is asked before any of it runs, cannot know.
#[derive(Debug, Default)]
pub struct Earlier {
    /// Each path written or removed, and whether it may be gone.
    changed: RefCell<BTreeMap<String, bool>>,
}

impl Earlier {
    /// Notes that the call writes or removes a resolved path.
    pub fn note_change(&self, path: &str, removal: bool) {
        *self.changed.borrow_mut().entry(path.to_owned()).or_default() |= removal;
    }
}
