//! Going through collections, and round `while` loops.

use super::value::{ListId, Value};
use super::{Flow, Jump};
use crate::languages::script::language::Language::{JavaScript, Python, Ruby};
use crate::languages::script::tree::Node;

/// How often a `while` loop is followed exactly, beyond once for each name or line fetched.
const ROUNDS: usize = 16;

pub type Visit<'v, 'a, 'p> = &'v mut dyn FnMut(&mut Flow<'a, 'p>, Value<'a>);

impl<'a, 'p> Flow<'a, 'p> {
    /// What a loop over `collection` is given, and whether that is exact.
    pub(super) fn items_of(&mut self, collection: Value<'a>) -> (Vec<Value<'a>>, bool) {
        let collection = self.spelled_out(collection);
        let (items, exact) = match collection {
            Value::List(list) => {
                self.condense(list);
                (self.store.lists[list.0].items.clone(), self.store.lists[list.0].exact)
            }
            Value::Nothing => (Vec::new(), true),
            Value::Either(all) => {
                (all.iter().flat_map(|&one| self.items_of(one).0).collect(), false)
            }
            Value::Object(_) if matches!(self.language, Ruby | JavaScript) => {
                self.entries_of(collection)
            }
            Value::Object(object) => {
                let scope = &self.store.scopes[object.0];
                (scope.keys.iter().map(|key| Value::text(key)).collect(), !scope.is_vague)
            }
            Value::Stream(_) => self.lines_of(collection),
            // A command's output, which is read like a file.
            Value::Text(text) if text.text.contains('\n') => self.lines_of(collection),
            Value::Text(text) if text.known().is_some_and(|text| text.len() <= 256) => {
                (text.text.split_inclusive(|_| true).map(Value::text).collect(), true)
            }
            Value::Walk(_) => {
                let mut items = Vec::new();
                self.each(collection, &mut |_, item| items.push(item));
                (items, self.effort > super::Effort::Literals)
            }
            _ => (vec![Value::gap(self.gap_of(&[collection]))], false),
        };
        self.spend(items.len());
        (items, exact)
    }

    /// The same for a list. Anything else is its own only item.
    pub(super) fn as_items(&mut self, value: Value<'a>) -> (Vec<Value<'a>>, bool) {
        if value.is_list() { self.items_of(value) } else { (vec![value], true) }
    }

    /// The items of a list for which `test` may hold.
    pub(super) fn filtered(
        &mut self,
        list: Value<'a>,
        test: impl Fn(&mut Self, Value<'a>) -> Option<bool>,
    ) -> Value<'a> {
        let (mut items, mut exact) = self.items_of(list);
        items.retain(|&item| {
            let holds = test(self, item);
            exact &= holds.is_some();
            holds != Some(false)
        });
        self.store.new_list(items, exact)
    }

    /// Once the allowance is used up, a long list is not gone through again and again.
    fn condense(&mut self, list: ListId) {
        if self.store.lists[list.0].items.len() > 64 && self.is_over_allowance() {
            let items = std::mem::take(&mut self.store.lists[list.0].items);
            let any = self.any_of(&items);
            let list = &mut self.store.lists[list.0];
            (list.items, list.exact) = (any.alternatives().into(), false);
        }
    }

    /// Adds the items of `value` to a list or to arguments. Returns whether they are exact.
    pub(super) fn spread(&mut self, value: Value<'a>, into: &mut impl Extend<Value<'a>>) -> bool {
        let is_collection = value.alternatives().iter().any(|one| matches!(one, Value::List(_)));
        if !is_collection && !matches!(self.language, Python | JavaScript) {
            into.extend([value]);
            return !value.is_opaque();
        }
        let (items, exact) = self.items_of(value);
        into.extend(items);
        exact
    }

    pub(super) fn each(&mut self, collection: Value<'a>, visit: Visit<'_, 'a, 'p>) {
        let (branch, doubts) = (self.store.branch, self.doubts);
        let visit: Visit<'_, 'a, 'p> = &mut |flow, item| {
            let doubts = flow.doubts;
            visit(flow, item);
            flow.doubts = doubts;
        };
        if let Value::Walk(root) = collection {
            self.walk(*root, visit);
        } else {
            let (items, exact) = self.items_of(collection);
            let visited = if exact { self.each_in_order(&items, visit) } else { 0 };
            self.doubts += 1;
            self.each_in_any_order(&items[visited..], visit);
            self.doubts = doubts;
        }
        // A `return` that may have been taken leaves what follows in doubt.
        if self.frame.returned.is_none() {
            self.store.branch = branch;
        }
    }

    /// Returns how many items are dealt with, which is all unless the allowance runs out.
    fn each_in_order(&mut self, items: &[Value<'a>], visit: Visit<'_, 'a, 'p>) -> usize {
        for (visited, &item) in items.iter().enumerate() {
            if self.is_over_allowance() {
                return visited;
            }
            visit(self, item);
            if !self.goes_on() {
                break;
            }
        }
        items.len()
    }

    fn each_in_any_order(&mut self, mut items: &[Value<'a>], visit: Visit<'_, 'a, 'p>) {
        if items.is_empty() {
            return;
        }
        self.uncounted(|flow| {
            while let [item, rest @ ..] = items {
                let item = if flow.is_over_allowance() {
                    flow.any_of(std::mem::take(&mut items))
                } else {
                    items = rest;
                    *item
                };
                visit(flow, item);
                flow.jump = None;
            }
        });
    }

    /// Runs rounds of a loop that stand for any number of them.
    pub(super) fn uncounted(&mut self, rounds: impl FnOnce(&mut Self)) {
        self.uncounted_loops += 1;
        self.in_branch(rounds);
        self.uncounted_loops -= 1;
    }

    /// Takes up a `break` or `continue` at the end of a round.
    pub(super) fn goes_on(&mut self) -> bool {
        let jump = self.jump;
        self.jump = jump.filter(|&jump| jump == Jump::Return);
        matches!(jump, None | Some(Jump::Continue)) && !self.is_halted
    }

    pub(super) fn repeat(&mut self, [condition, body, step]: &[Node<'a>; 3]) {
        let branch = self.store.branch;
        let (mut rounds, mut truth) = (0, self.condition(condition));
        while truth == Some(true) && rounds < ROUNDS + self.records && !self.is_over_allowance() {
            let before = self.store.branch;
            self.evaluate(body);
            if !self.goes_on() {
                return;
            }
            self.evaluate(step);
            // `while True` with a `break` that cannot be decided would never end.
            let is_endless = *condition == Node::Bool(true) && before != self.store.branch;
            truth = self.condition(condition).filter(|_| !is_endless);
            rounds += 1;
        }
        if truth != Some(false) {
            // The second round sees what the first has changed.
            self.uncounted(|flow| {
                for _ in 0..if flow.is_over_allowance() { 1 } else { 2 } {
                    flow.evaluate(body);
                    flow.jump = None;
                    flow.evaluate(step);
                    flow.evaluate(condition);
                }
            });
        }
        if self.frame.returned.is_none() {
            self.store.branch = branch;
        }
    }
}
