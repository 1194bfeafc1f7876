//! Functions that are called at one remove: bound to arguments, or handed to a pool or a thread.

use super::Flow;
use super::call::Call;
use super::value::{ScopeId, Value};
use crate::languages::script::library::{self, Action};

/// The member of a bound function that lists the function, and then its first arguments.
const BOUND: &str = "<bound>";

impl<'a> Flow<'a, '_> {
    /// `functools.partial`: an object, whose other members are the named arguments.
    pub(super) fn bind_arguments(&mut self, call: &Call<'a>) -> Value<'a> {
        self.escape_all(call.at(0), Value::Unknown);
        let object = self.store.new_scope(None);
        let bound = self.store.new_list(call.values.to_vec(), true);
        self.store.set(object, BOUND, bound);
        call.named.iter().for_each(|&(name, value)| self.store.set(object, name, value));
        Value::Object(object)
    }

    /// Calls `object`, if it is a bound function.
    pub(super) fn call_bound(&mut self, object: ScopeId, call: &Call<'a>) -> Option<Value<'a>> {
        let Value::List(bound) = self.store.get(object, BOUND)? else { return None };
        let (&callee, first) = self.store.lists[bound.0].items.split_first()?;
        let mut call = call.clone();
        call.values.insert_from_slice(0, first);
        call.named.extend(self.store.entries(object).filter(|entry| entry.0 != BOUND));
        Some(self.nested(|flow| flow.call(callee, &call)))
    }

    /// JavaScript's `call`, `apply` and `bind`, whose first argument is `this`.
    pub(super) fn call_through(&mut self, callee: Value<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        if !matches!(callee, Value::Function(_)) && !self.has_effect(callee) {
            return None;
        }
        let mut inner = Call { values: call.from(1).into(), ..call.clone() };
        match call.name {
            "call" => {}
            "apply" => {
                inner.values.clear();
                inner.is_vague = !self.spread(call.at(1), &mut inner.values);
            }
            "bind" if !inner.values.is_empty() => {
                inner.values.insert(0, callee);
                return Some(self.bind_arguments(&inner));
            }
            "bind" => return Some(callee),
            _ => return None,
        }
        Some(self.call(callee, &inner))
    }

    /// An unknown function that is given `open` or the like is taken to call it with what follows:
    /// `pool.submit(open, name)`, `pool.map(open, names)`, `Thread(target=open, args=[name])`.
    pub(super) fn call_handed_over(&mut self, call: &Call<'a>) -> Option<Value<'a>> {
        let (callee, rest) = match call.values.iter().position(|&value| self.has_effect(value)) {
            Some(at) => (call.at(at), call.from(at + 1)),
            None => (call.named.iter().find(|named| self.has_effect(named.1))?.1, &[][..]),
        };
        let mut inner = Call::default();
        match (self.option(call, &["args"]), rest) {
            (Some(arguments), _) => inner.is_vague = !self.spread(arguments, &mut inner.values),
            (None, []) => return None,
            (None, &[items, ..]) if call.name.contains("map") => {
                self.each(items, &mut |flow, item| _ = flow.call_with(callee, &[item]));
                return Some(Value::Unknown);
            }
            (None, _) => inner.values = rest.into(),
        }
        self.nested(|flow| flow.call(callee, &inner));
        Some(Value::Unknown)
    }

    /// Whether `value` is a library function that touches files or starts a program.
    fn has_effect(&self, value: Value<'a>) -> bool {
        let Value::Symbol(name) = value else { return false };
        let action = match library::function(self.language, name) {
            Some(Action::Reordered(_, action)) => Some(*action),
            action => action,
        };
        matches!(action, Some(Action::File(_) | Action::Run(_)))
    }
}
