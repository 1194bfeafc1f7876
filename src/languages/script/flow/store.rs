//! Variables, objects and lists, and how a branch that may not be taken changes them.

use smallvec::SmallVec;

use super::Flow;
use super::value::{ListId, ScopeId, Value};
use crate::follow::effort::gap_in;
use crate::follow::listing::Cap;
use crate::follow::undo::Slots;
use crate::model::value::UNKNOWN;

/// How many possible values are kept apart.
const ALTERNATIVES: usize = 16;
const DIRECTORIES: usize = 4;
pub const GLOBALS: ScopeId = ScopeId(0);

/// A stretch of code that runs whole or not at all. Zero is the one that is sure to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Branch(usize);

/// A function's variables, or an object's members.
#[derive(Default)]
pub struct Scope<'a> {
    /// Where a variable that is not here is looked for.
    pub outer: Option<ScopeId>,
    /// Where a member that is not here is looked for.
    pub prototype: Option<ScopeId>,
    pub keys: SmallVec<[&'a str; 2]>,
    /// Whether `keys` may lack some, or hold some that are not there.
    pub is_vague: bool,
    pub is_class: bool,
    born: Branch,
}

pub struct List<'a> {
    pub items: Vec<Value<'a>>,
    /// Otherwise it holds any of `items`, in any order.
    pub exact: bool,
    born: Branch,
}

impl List<'_> {
    pub fn length(&self) -> Option<usize> {
        self.exact.then_some(self.items.len())
    }

    pub fn has_any(&self) -> Option<bool> {
        (self.exact || self.items.is_empty()).then_some(!self.items.is_empty())
    }
}

#[derive(Default)]
pub struct Store<'a> {
    pub scopes: Vec<Scope<'a>>,
    pub lists: Vec<List<'a>>,
    /// Each value with the branch that set it. The trail holds what open branches have overwritten.
    slots: Slots<'a, (Value<'a>, Branch)>,
    open_branches: usize,
    pub branch: Branch,
    branches: usize,
    /// How many items have been put in lists.
    items: usize,
}

impl<'a> Store<'a> {
    pub fn bytes(&self) -> usize {
        (self.slots.values.len() + self.slots.trail.len() + self.scopes.len() + self.lists.len())
            * 96
            + self.items * 32
    }

    pub fn new_scope(&mut self, outer: Option<ScopeId>) -> ScopeId {
        self.scopes.push(Scope { outer, born: self.branch, ..Scope::default() });
        ScopeId(self.scopes.len() - 1)
    }

    /// An object that may have members besides those that it is seen to be given.
    pub fn new_vague_object(&mut self) -> ScopeId {
        let object = self.new_scope(None);
        self.scopes[object.0].is_vague = true;
        object
    }

    /// An object's own keys and values, in order.
    pub fn entries(&self, object: ScopeId) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        self.scopes[object.0]
            .keys
            .iter()
            .filter_map(move |&key| Some((key, self.get(object, key)?)))
    }

    pub fn new_list(&mut self, items: Vec<Value<'a>>, exact: bool) -> Value<'a> {
        self.items += items.len();
        self.lists.push(List { items, exact, born: self.branch });
        Value::List(ListId(self.lists.len() - 1))
    }

    pub fn get(&self, scope: ScopeId, name: &str) -> Option<Value<'a>> {
        let slots: &Slots<'_, _> = &self.slots;
        slots.values.get(&(scope, name)).map(|slot| slot.0)
    }

    pub fn set(&mut self, scope: ScopeId, name: &'a str, value: Value<'a>) {
        match self.slots.values.insert((scope, name), (value, self.branch)) {
            Some(old) if old.1 != self.branch && self.open_branches > 0 => {
                self.slots.trail.push(((scope, name), old))
            }
            Some(_) => {}
            None => {
                let scope = &mut self.scopes[scope.0];
                scope.keys.push(name);
                scope.is_vague |= scope.born != self.branch;
            }
        }
    }

    /// The nearest scope that has a variable, and its value.
    pub fn find(&self, from: ScopeId, name: &str) -> Option<(ScopeId, Value<'a>)> {
        std::iter::successors(Some(from), |scope| self.scopes[scope.0].outer)
            .find_map(|scope| Some((scope, self.get(scope, name)?)))
    }

    pub fn member(&self, object: ScopeId, name: &str) -> Option<Value<'a>> {
        std::iter::successors(Some(object), |scope| self.scopes[scope.0].prototype)
            .take(crate::model::limits::NESTING)
            .find_map(|scope| self.get(scope, name))
    }

    /// A list that is about to gain `added` items. It stays exact only if that is sure to happen.
    pub fn changing(&mut self, list: ListId, added: usize) -> &mut List<'a> {
        self.items += added;
        let list = &mut self.lists[list.0];
        list.exact &= list.born == self.branch;
        list
    }

    /// Whether a change to `list` here is as sure as the list itself.
    pub fn is_sure_of(&self, list: ListId) -> bool {
        self.lists[list.0].born == self.branch
    }

    /// Notes that what follows may not run.
    pub fn start_branch(&mut self) {
        self.branches += 1;
        self.branch = Branch(self.branches);
    }
}

impl<'a> Flow<'a, '_> {
    /// Runs code that may not run. Afterwards each variable may have its old value or its new.
    pub(super) fn in_branch<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, mark) = (self.store.branch, self.store.slots.mark(self.store.scopes.len()));
        let cwd = self.process.cwd();
        self.store.start_branch();
        self.store.open_branches += 1;
        let result = run(self);
        if self.process.cwd() != cwd
            && self.other_directories.len() < DIRECTORIES
            && !self.other_directories.contains(&cwd)
        {
            self.other_directories.push(cwd);
        }
        self.store.open_branches -= 1;
        self.store.branch = outer;
        if self.jump.take().is_some() {
            self.store.start_branch();
        }
        for ((scope, name), (new, _)) in self.store.slots.undo(mark) {
            let either = self.either(self.store.get(scope, name).unwrap_or(new), new);
            self.store.set(scope, name, either);
        }
        result
    }

    /// The same, under a condition that could not be decided.
    pub(super) fn in_doubt<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.in_branch(|flow| {
            flow.doubts += 1;
            let result = run(flow);
            // What a jump may have skipped stays in doubt.
            flow.doubts -= usize::from(flow.jump.is_none());
            result
        })
    }

    pub(super) fn either(&mut self, one: Value<'a>, other: Value<'a>) -> Value<'a> {
        if one == other { one } else { self.any_of(&[one, other]) }
    }

    /// A value that may be any of `values`. Of very many, only those that are denied are kept.
    pub(super) fn any_of(&mut self, values: &[Value<'a>]) -> Value<'a> {
        let mut kept = SmallVec::<[Value<'a>; 4]>::new();
        self.spend(values.len());
        for &value in values.iter().flat_map(Value::alternatives) {
            if kept.contains(&value) {
                continue;
            }
            if kept.len() >= ALTERNATIVES {
                let (gap, mut cap) = (self.gap_of(&kept), Cap::new(0, ALTERNATIVES / 2));
                kept.retain(|value| {
                    cap.keeps(|| matches!(*value, Value::Text(text) if self.is_protected(text)))
                });
                kept.push(Value::gap(gap.max(cap.gap.unwrap_or(gap))));
            }
            kept.push(value);
        }
        let is_scalar =
            |value: &_| matches!(value, &Value::Number(_) | &Value::Bool(_) | &Value::Unknown);
        match kept[..] {
            [] => Value::Nothing,
            [only] => only,
            _ if kept.iter().all(is_scalar) => Value::Unknown,
            _ => Value::Either(self.arena.alloc_slice_copy(&kept)),
        }
    }

    /// Applies `change` to each thing that `value` may be.
    pub(super) fn for_any(
        &mut self,
        value: Value<'a>,
        mut change: impl FnMut(&mut Self, Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let Value::Either(alternatives) = value else { return change(self, value) };
        let changed: SmallVec<[_; 4]> =
            alternatives.iter().map(|&one| self.in_branch(|flow| change(flow, one))).collect();
        self.any_of(&changed)
    }

    /// `value`, or its first few items or members, or what it may be.
    pub(super) fn parts(&self, value: Value<'a>) -> SmallVec<[Value<'a>; 4]> {
        const FEW: usize = 64;
        match value {
            Value::List(list) => {
                let items = self.store.lists[list.0].items.iter().take(FEW);
                items.flat_map(Value::alternatives).copied().collect()
            }
            Value::Object(object) => {
                self.store.entries(object).take(FEW).map(|entry| entry.1).collect()
            }
            _ => value.alternatives().into(),
        }
    }

    /// The strongest gap in `values`, which stands for anything made from them.
    pub(super) fn gap_of(&self, values: &[Value<'a>]) -> &'static str {
        let parts = values.iter().flat_map(|&value| self.parts(value));
        parts.filter_map(|part| gap_in(part.as_text()?.text)).max().unwrap_or(UNKNOWN)
    }
}
