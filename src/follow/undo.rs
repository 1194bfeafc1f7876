//! Variables by scope and name, with a trail by which a branch is taken back.

use rustc_hash::FxHashMap;

/// A function's variables, or an object's members. Scopes are numbered as they are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScopeId(pub usize);

pub type Slot<'a> = (ScopeId, &'a str);

/// A moment in the trail. Scopes made after it are never taken back to it.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    changes: usize,
    first_new_scope: ScopeId,
}

pub struct Slots<'a, V> {
    pub values: FxHashMap<Slot<'a>, V>,
    /// Each change that can be taken back, with the value that it replaced.
    pub trail: Vec<(Slot<'a>, V)>,
}

impl<V> Default for Slots<'_, V> {
    fn default() -> Self {
        Self { values: FxHashMap::default(), trail: Vec::new() }
    }
}

impl<'a, V: Copy> Slots<'a, V> {
    pub fn mark(&self, scopes: usize) -> Mark {
        Mark { changes: self.trail.len(), first_new_scope: ScopeId(scopes) }
    }

    /// The values replaced between `mark` and `end`, or since `mark`, oldest first.
    pub fn replaced(
        &self,
        mark: Mark,
        end: Option<Mark>,
    ) -> impl DoubleEndedIterator<Item = (Slot<'a>, V)> {
        let changes = &self.trail[mark.changes..end.map_or(self.trail.len(), |end| end.changes)];
        changes.iter().copied().filter(move |(slot, _)| slot.0 < mark.first_new_scope)
    }

    /// Goes back to `mark`, and gives the values that are thereby dropped, oldest first.
    pub fn undo(&mut self, mark: Mark) -> Vec<(Slot<'a>, V)> {
        let mut dropped = self.trail.split_off(mark.changes);
        dropped.retain(|(slot, _)| slot.0 < mark.first_new_scope);
        for (slot, value) in dropped.iter_mut().rev() {
            *value = self.values.insert(*slot, *value).unwrap_or(*value);
        }
        dropped
    }
}
