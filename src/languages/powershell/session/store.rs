//! Everything that a script can change, with a trail by which a branch is taken back.

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use super::value::Value;
use crate::follow::undo::Slots;
pub use crate::follow::undo::{Mark, ScopeId as Scope, Slot};

/// Locations, aliases, drives and functions.
pub const SESSION: Scope = Scope(0);
pub const ENVIRONMENT: Scope = Scope(1);
pub const GLOBALS: Scope = Scope(2);

pub struct Store<'a> {
    slots: Slots<'a, Value<'a>>,
    /// Each scope's names, in order of first use.
    names: Vec<Vec<&'a str>>,
}

impl<'a> Store<'a> {
    pub fn new() -> Self {
        Self { slots: Slots::default(), names: vec![Vec::new(); 3] }
    }

    pub fn bytes(&self) -> usize {
        (self.slots.values.len() + self.slots.trail.len()) * size_of::<(Slot<'a>, Value<'a>)>()
            + size_of_val(&*self.names)
    }

    pub fn new_scope(&mut self) -> Scope {
        self.names.push(Vec::new());
        Scope(self.names.len() - 1)
    }

    pub fn get(&self, slot: Slot<'a>) -> Value<'a> {
        self.slots.values.get(&slot).copied().unwrap_or(Value::Unset)
    }

    pub fn entries(&self, scope: Scope) -> Vec<(&'a str, Value<'a>)> {
        let entries = self.names[scope.0].iter().map(|&name| (name, self.get((scope, name))));
        entries.filter(|(_, value)| !matches!(value, Value::Unset)).collect()
    }

    pub fn set(&mut self, slot: Slot<'a>, value: Value<'a>) {
        let old = self.slots.values.insert(slot, value).unwrap_or_else(|| {
            self.names[slot.0.0].push(slot.1);
            Value::Unset
        });
        if !old.is(&value) {
            self.slots.trail.push((slot, old));
        }
    }

    pub fn mark(&self) -> Mark {
        self.slots.mark(self.names.len())
    }

    /// The changes since `mark` to scopes that were there then, with the values replaced.
    pub fn since(&self, mark: Mark) -> impl Iterator<Item = (Slot<'a>, Value<'a>)> {
        self.slots.replaced(mark, None)
    }

    /// Goes back to `mark`, and gives the values that are thereby dropped.
    pub fn undo(&mut self, mark: Mark) -> FxHashMap<Slot<'a>, Value<'a>> {
        self.slots.undo(mark).into_iter().collect()
    }

    /// Lets each slot also have the value that it had at any of `marks`, which are in order.
    pub fn blend(&mut self, arena: &'a Bump, marks: &[Mark]) {
        let mut earlier = Vec::new();
        for (index, &mark) in marks.iter().enumerate() {
            let replaced = self.slots.replaced(mark, marks.get(index + 1).copied());
            let oldest: FxHashMap<_, _> = replaced.rev().collect();
            earlier.extend(oldest);
        }
        self.admit(arena, earlier);
    }

    /// Lets each slot also have the value beside it.
    pub fn admit(&mut self, arena: &'a Bump, values: Vec<(Slot<'a>, Value<'a>)>) {
        let mut by_slot = FxHashMap::<_, Vec<_>>::default();
        for (slot, value) in values {
            by_slot.entry(slot).or_insert_with(|| vec![self.get(slot)]).push(value);
        }
        for (slot, values) in by_slot {
            self.set(slot, Value::any_of(arena, values));
        }
    }
}
