//! Lists and maps.

use super::Flow;
use super::call::Call;
use super::value::{ListId, Value};
use crate::languages::script::language::Language::{JavaScript, Perl, Python};
use crate::languages::script::library::{Action, Gather, ItemsAction};

/// A longer range of numbers is not gone through one by one.
const RANGE: i64 = 8;

impl<'a> Flow<'a, '_> {
    pub(super) fn act_on_items(&mut self, action: ItemsAction, call: &Call<'a>) -> Value<'a> {
        use ItemsAction::*;
        let (first, second) = (call.at(0), call.at(1));
        let (items, exact) = match action {
            Push | Extend | Unshift | Pop | Shift | Remove => {
                return self.change_list(action, call);
            }
            Apply(gather) => return self.apply(gather, first, second),
            Slice => return self.slice(first, [second, call.at(2), call.at(3)]),
            Length => return self.length(first),
            Contains => return Value::truth(self.contains(first, second)),
            Join if self.language == Perl => {
                let list = self.store.new_list(call.from(1).into(), !call.is_vague);
                return self.join_items(list, first);
            }
            Join if matches!(first, Value::Text(_)) && !first.is_opaque() => {
                return self.join_items(second, first);
            }
            Join => {
                let usual = Value::text(if self.language == JavaScript { "," } else { "" });
                return self.join_items(first, second.or(usual));
            }
            First | Last if second != Value::Nothing => (self.items_of(first).0, false),
            First => return self.index(first, Value::Number(0)),
            Last => return self.index(first, Value::Number(-1)),
            Pick if matches!(first, Value::Text(_) | Value::Number(_)) => {
                return self.any_of(&call.values);
            }
            Pick => {
                let items = self.items_of(first).0;
                return self.any_of(&[&items, call.from(1)].concat());
            }
            Get => return self.get(first, second, call.at(2)),
            Set => {
                self.put_entry(first, second, call.at(2));
                return call.at(2);
            }
            Map => return self.new_map(call),
            List if matches!(first, Value::Object(_) | Value::Environment)
                && call.name == "copy" =>
            {
                return first;
            }
            Reversed if self.language == Perl && call.values.len() > 1 => {
                (call.values.iter().rev().copied().collect(), !call.is_vague)
            }
            Reversed if matches!(first, Value::Text(_)) && self.language != Python => {
                return self.slice(first, [Value::Nothing, Value::Nothing, Value::Number(-1)]);
            }
            Concatenated if matches!(first, Value::Text(_)) => {
                return self.concatenate(&call.values);
            }
            Concatenated => return self.chain(&call.values),
            Flattened => {
                let (mut items, exact) = self.items_of(first);
                items.extend((!exact).then_some(Value::Unknown));
                return self.chain(&items);
            }
            List => self.items_of(first),
            Of => (call.values.to_vec(), true),
            Sorted => {
                let (mut items, exact) = self.items_of(first);
                let is_plain = call.values.len() == 1
                    && call.named.is_empty()
                    && items.iter().all(|item| item.known_text().is_some());
                items.sort_by_key(|item| item.known_text());
                call.named.iter().for_each(|named| self.escape_all(named.1, Value::Unknown));
                (items, exact && is_plain)
            }
            Reversed => {
                let (items, exact) = self.items_of(first);
                (items.into_iter().rev().collect(), exact)
            }
            Values => {
                let first = self.spelled_out(first);
                (self.values_of(first), self.items_of(first).1)
            }
            Entries => self.entries_of(first),
            Keys => {
                let (entries, exact) = self.entries_of(first);
                let keys = entries.into_iter().map(|entry| self.index(entry, Value::Number(0)));
                (keys.collect(), exact)
            }
            Enumerate => {
                self.numbered(first, self.argument(call, 1, &["start"]).number().unwrap_or(0))
            }
            Zip => self.zip(&call.values),
            Range | Through => {
                let (start, end) = if call.values.len() == 1 {
                    (Value::Number(0), first)
                } else {
                    (first, second)
                };
                let end = end.number().map(|end| end.saturating_add(i64::from(action == Through)));
                match (start.number(), end) {
                    (Some(start), Some(end))
                        if end.saturating_sub(start) <= RANGE && call.values.len() < 3 =>
                    {
                        ((start..end).map(Value::Number).collect(), true)
                    }
                    _ => (vec![Value::Unknown], false),
                }
            }
        };
        if let (Value::List(list), "sort" | "reverse", Python | JavaScript) =
            (first, call.name, self.language)
        {
            let list = self.store.changing(list, 0);
            (list.items, list.exact) = (items, list.exact && exact);
            return first;
        }
        self.store.new_list(items, exact)
    }

    fn get(&mut self, container: Value<'a>, key: Value<'a>, default: Value<'a>) -> Value<'a> {
        match (container, key.known_text()) {
            (Value::Environment, Some(name)) => self.environment_variable(name, default),
            (Value::Object(object), Some(name)) if !self.store.scopes[object.0].is_vague => {
                self.store.get(object, name).unwrap_or(default)
            }
            _ => {
                let found = self.index(container, key.or(Value::Number(0)));
                if default == Value::Nothing { found } else { self.either(found, default) }
            }
        }
    }

    fn new_map(&mut self, call: &Call<'a>) -> Value<'a> {
        let object = self.store.new_scope(None);
        self.merge(object, call.at(0));
        call.named.iter().for_each(|&(name, value)| self.store.set(object, name, value));
        Value::Object(object)
    }

    pub(super) fn length(&mut self, value: Value<'a>) -> Value<'a> {
        let length = match value {
            Value::Text(text) => text.known().map(|text| text.chars().count()),
            Value::List(list) => self.store.lists[list.0].length(),
            Value::Object(object) => Some(&self.store.scopes[object.0])
                .filter(|scope| !scope.is_vague)
                .map(|scope| scope.keys.len()),
            _ => None,
        };
        self.spend(length.unwrap_or(0) / 256);
        length.map_or(Value::Unknown, |length| Value::Number(length as i64))
    }

    pub(super) fn values_of(&mut self, container: Value<'a>) -> Vec<Value<'a>> {
        let Value::Object(object) = container else { return self.items_of(container).0 };
        self.spend(self.store.scopes[object.0].keys.len());
        self.store.entries(object).map(|entry| entry.1).collect()
    }

    /// Pairs of a key and its value.
    pub(super) fn entries_of(&mut self, container: Value<'a>) -> (Vec<Value<'a>>, bool) {
        let container = self.spelled_out(container);
        let Value::Object(object) = container else { return self.numbered(container, 0) };
        let entries = Vec::from_iter(self.store.entries(object));
        self.spend(entries.len() * 2);
        let pairs = entries
            .into_iter()
            .map(|(key, value)| self.store.new_list(vec![Value::text(key), value], true));
        (pairs.collect(), !self.store.scopes[object.0].is_vague)
    }

    fn numbered(&mut self, collection: Value<'a>, start: i64) -> (Vec<Value<'a>>, bool) {
        let (items, exact) = self.items_of(collection);
        let pairs = (0..).zip(items).map(|(offset, item)| {
            let unnumbered = if item.is_opaque() { item } else { Value::Unknown };
            let number =
                if exact { Value::Number(start.saturating_add(offset)) } else { unnumbered };
            self.store.new_list(vec![number, item], true)
        });
        (pairs.collect(), exact)
    }

    fn zip(&mut self, collections: &[Value<'a>]) -> (Vec<Value<'a>>, bool) {
        let columns: Vec<_> =
            collections.iter().map(|&collection| self.items_of(collection)).collect();
        if columns.iter().any(|column| !column.1) {
            let row = columns.iter().map(|column| self.any_of(&column.0)).collect();
            return (vec![self.store.new_list(row, true)], false);
        }
        let rows = 0..columns.iter().map(|column| column.0.len()).min().unwrap_or(0);
        let rows = rows.map(|row| columns.iter().map(|column| column.0[row]).collect());
        (rows.map(|row| self.store.new_list(row, true)).collect(), true)
    }

    /// One list of the items of those `values` that are lists, and of the others themselves.
    pub(super) fn chain(&mut self, values: &[Value<'a>]) -> Value<'a> {
        let (mut items, mut exact) = (Vec::new(), true);
        for &value in values {
            match value {
                Value::Text(_) if !value.is_opaque() => items.push(value),
                _ => exact &= self.spread(value, &mut items),
            }
        }
        self.store.new_list(items, exact)
    }

    pub(super) fn join_items(&mut self, collection: Value<'a>, separator: Value<'a>) -> Value<'a> {
        let (items, exact) = self.items_of(collection);
        let mut parts: Vec<_> = items.iter().flat_map(|&item| [separator, item]).skip(1).collect();
        match separator.known_text() {
            _ if exact || items.iter().all(|item| item.is_opaque()) => {}
            // Words and lines stay apart whichever of them are there.
            Some(" " | "\n" | "\0") => parts.extend([separator, Value::Unknown]),
            _ => {
                let (whole, some) = (self.concatenate(&parts), self.taint_of(&[collection]));
                return self.either(whole, Value::gap(some));
            }
        }
        self.concatenate(&parts)
    }

    /// Python's slice, from a start, an end and a step.
    pub(super) fn slice(&mut self, whole: Value<'a>, bounds: [Value<'a>; 3]) -> Value<'a> {
        match whole {
            Value::Either(_) => self.for_any(whole, |flow, one| flow.slice(one, bounds)),
            Value::Text(text) => {
                self.spend(text.text.len() / 16);
                match text.known().and_then(|known| select(known.chars().collect(), bounds)) {
                    Some(selected) => text.with(self.keep(&String::from_iter(selected))),
                    None if text.known().is_some() => self.obscured(&[whole]),
                    None => Value::gap(self.taint_of(&[whole])),
                }
            }
            _ => {
                let (items, exact) = self.items_of(whole);
                match exact.then(|| select(items.clone(), bounds)).flatten() {
                    Some(selected) => self.store.new_list(selected, true),
                    None => self.store.new_list(items, false),
                }
            }
        }
    }

    fn change_list(&mut self, action: ItemsAction, call: &Call<'a>) -> Value<'a> {
        let Value::List(id) = call.at(0) else {
            if let Value::Object(object) = call.at(0) {
                self.store.scopes[object.0].is_vague = true;
            }
            call.from(1).iter().for_each(|&value| self.escape_all(value, Value::Unknown));
            return if action == ItemsAction::Pop {
                self.get(call.at(0), call.at(1), call.at(2))
            } else {
                Value::gap(self.gap_of(&[call.at(0)]))
            };
        };
        let (added, exact) = match action {
            ItemsAction::Extend => {
                let mut added = Vec::new();
                let exact = self.spread(call.at(1), &mut added);
                (added, exact)
            }
            ItemsAction::Push | ItemsAction::Unshift => (call.from(1).to_vec(), !call.is_vague),
            ItemsAction::Remove => return self.remove(id, call.at(1)),
            _ => {
                let from_start = action == ItemsAction::Shift || call.at(1) == Value::Number(0);
                let is_at_end = from_start || call.at(1) == Value::Nothing;
                let list = self.store.changing(id, 0);
                list.exact &= is_at_end;
                if !list.exact {
                    return self.index(call.at(0), Value::Unknown);
                }
                let count = list.items.len();
                let taken =
                    (count > 0).then(|| list.items.remove(if from_start { 0 } else { count - 1 }));
                self.spend(count / 64);
                return taken.unwrap_or(Value::Nothing);
            }
        };
        let list = self.store.changing(id, added.len());
        list.exact &= exact;
        let at = if action == ItemsAction::Unshift { 0 } else { list.items.len() };
        list.items.splice(at..at, added);
        Value::Unknown
    }

    fn remove(&mut self, list: ListId, unwanted: Value<'a>) -> Value<'a> {
        let items = &self.store.lists[list.0].items;
        let position = items.iter().position(|&item| self.equals(item, unwanted) == Some(true));
        self.spend(items.len() / 8);
        let is_sure = self.store.is_sure_of(list);
        let list = self.store.changing(list, 0);
        match position.filter(|_| is_sure) {
            Some(position) => _ = list.items.remove(position),
            None => list.exact &= unwanted.known_text().is_some(),
        }
        Value::Unknown
    }

    fn apply(&mut self, gather: Gather, collection: Value<'a>, function: Value<'a>) -> Value<'a> {
        let results = self.store.new_list(Vec::new(), true);
        let Value::List(id) = results else { return results };
        self.each(collection, &mut |flow, item| {
            let result = match function {
                Value::Nothing => item,
                Value::Regex(_) => flow.find_match(item, function),
                // The second argument is an index, which a library's function must not mistake.
                Value::Function(_) if flow.language == JavaScript => {
                    flow.call_with(function, &[item, Value::Unknown])
                }
                _ => flow.call_with(function, &[item]),
            };
            let (kept, wanted) = match gather {
                Gather::Nothing => return,
                Gather::Results | Gather::Flattened => (result, None),
                Gather::Rejected | Gather::All => (item, Some(false)),
                _ => (item, Some(true)),
            };
            let truth = wanted.and_then(|_| flow.truth(result));
            if truth.is_none() || truth == wanted {
                let list = flow.store.changing(id, 1);
                list.exact &= truth == wanted;
                list.items.push(kept);
            }
        });
        let has_any = self.store.lists[id.0].has_any();
        match gather {
            Gather::Nothing => collection,
            Gather::Flattened => {
                self.perform_with(Action::Items(ItemsAction::Flattened), "flat", &[results])
            }
            Gather::FirstAccepted => self.index(results, Value::Number(0)),
            Gather::Any => Value::truth(has_any),
            Gather::All => Value::truth(has_any.map(|has_any| !has_any)),
            _ => results,
        }
    }
}

/// `None` if a bound is unknown.
fn select<T>(mut all: Vec<T>, [start, end, step]: [Value<'_>; 3]) -> Option<Vec<T>> {
    let length = all.len() as i64;
    let step = if step == Value::Nothing { 1 } else { step.number().filter(|&step| step != 0)? };
    let bound = |bound: Value<'_>, default| {
        let Some(at) = bound.number() else { return (bound == Value::Nothing).then_some(default) };
        let at = if at < 0 { at.saturating_add(length) } else { at };
        Some(if step < 0 { (length - 1).saturating_sub(at) } else { at }.clamp(0, length) as usize)
    };
    let (start, end) = (bound(start, 0)?, bound(end, all.len())?);
    if step < 0 {
        all.reverse();
    }
    let stride = usize::try_from(step.unsigned_abs()).ok()?;
    Some(all.into_iter().take(end).skip(start).step_by(stride).collect())
}
