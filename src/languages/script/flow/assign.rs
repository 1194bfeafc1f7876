//! Assignment to variables, entries and patterns.

use super::Flow;
use super::store::GLOBALS;
use super::value::{ScopeId, Value};
use crate::follow::effort::gap_in;
use crate::languages::script::language::Language::{Awk, Perl, Php, Python, Ruby};
use crate::languages::script::tree::Node;
use crate::model::value::UNKNOWN;

/// Something that can be assigned to, with its subexpressions evaluated.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    Variable(&'a str),
    Entry(Value<'a>, Value<'a>),
    /// A value that is no place at all.
    Nowhere(Value<'a>),
}

impl<'a> Flow<'a, '_> {
    /// Assigns to a target or a pattern of them.
    pub(super) fn bind(&mut self, target: &Node<'a>, value: Value<'a>, is_new: bool) {
        self.nested(|flow| {
            flow.bind_level(target, value, is_new);
            value
        });
    }

    fn bind_level(&mut self, target: &Node<'a>, value: Value<'a>, is_new: bool) {
        match *target {
            Node::Name(name) if is_new => {
                let is_empty = value == Value::Nothing && self.language == Perl;
                let value = if is_empty { self.empty_for(name) } else { value };
                self.store.set(self.frame.scope, name, value);
            }
            Node::Local(inner) => self.bind(inner, value, true),
            // A Python parameter with its type, or a Ruby one with its default.
            Node::Pair([Node::Text(name), default]) => {
                let value = self.or_default(value, default);
                self.bind(&Node::Name(name), value, is_new);
            }
            Node::Spread(inner) | Node::Pair([inner, _]) => self.bind(inner, value, is_new),
            Node::Assign([inner, default]) => {
                let value = self.or_default(value, default);
                self.bind(inner, value, is_new);
            }
            Node::List(targets) => {
                for (position, target) in (0..).map(Value::Number).zip(targets) {
                    let part = match target {
                        Node::Spread(_) => {
                            self.slice(value, [position, Value::Nothing, Value::Nothing])
                        }
                        // Ruby gives a command's output together with its status.
                        _ if matches!(value, Value::Text(text) if text.text.ends_with('\n')) => {
                            value
                        }
                        _ => self.index(value, position),
                    };
                    self.bind(target, part, is_new);
                }
            }
            Node::Map(entries) => {
                for entry in entries {
                    let (target, part) = match entry {
                        Node::Pair([Node::Text(key), target]) => (target, self.member(value, key)),
                        other => (other, value),
                    };
                    self.bind(target, part, is_new);
                }
            }
            // Python's `names[:] = …`.
            Node::Call(Node::Library("[:]"), [list, ..]) => {
                if let Value::List(list) = self.evaluate(list) {
                    let (items, exact) = self.items_of(value);
                    let is_sure = self.store.is_sure_of(list);
                    let list = self.store.changing(list, items.len());
                    if is_sure {
                        (list.items, list.exact) = (items, exact);
                    } else {
                        list.items.extend(items);
                    }
                }
            }
            _ => {
                let place = self.place(target);
                self.put(place, value);
            }
        }
    }

    fn or_default(&mut self, value: Value<'a>, default: &Node<'a>) -> Value<'a> {
        match value {
            Value::Nothing => self.evaluate(default),
            Value::Unknown => {
                let default = self.evaluate(default);
                self.either(value, default)
            }
            _ => value,
        }
    }

    pub(super) fn place(&mut self, target: &Node<'a>) -> Place<'a> {
        match target {
            Node::Name(name) | Node::Spread(Node::Name(name)) | Node::Local(Node::Name(name)) => {
                Place::Variable(name)
            }
            // Ruby reads `a.b` as a call.
            Node::Member(object, name) | Node::Call(Node::Member(object, name), []) => {
                Place::Entry(self.container(object, false), Value::text(name))
            }
            Node::Index([container, key]) => {
                Place::Entry(self.container(container, *key == Node::Nothing), self.evaluate(key))
            }
            other => Place::Nowhere(self.evaluate(other)),
        }
    }

    /// The container that an entry is put in. An empty or unknown variable becomes one.
    fn container(&mut self, node: &Node<'a>, is_list: bool) -> Value<'a> {
        match (node, self.evaluate(node)) {
            (Node::Name(name), Value::Nothing | Value::Unknown) => {
                let container = match is_list {
                    true => self.store.new_list(Vec::new(), false),
                    false => Value::Object(self.store.new_vague_object()),
                };
                self.put(Place::Variable(name), container);
                container
            }
            (_, container) => container,
        }
    }

    pub(super) fn load(&mut self, place: Place<'a>) -> Value<'a> {
        match place {
            Place::Variable(name) => self.evaluate(&Node::Name(name)),
            Place::Entry(container, key) => self.index(container, key),
            Place::Nowhere(value) => value,
        }
    }

    pub(super) fn put(&mut self, place: Place<'a>, value: Value<'a>) {
        match place {
            Place::Variable(name) => {
                let scope = self.home_of(name);
                self.store.set(scope, name, value);
                // Perl's `@ARGV = …` chooses what `<>` reads.
                if name == "@ARGV" {
                    self.store.set(GLOBALS, super::streams::OPERANDS, value);
                }
            }
            Place::Entry(container, key) => self.put_entry(container, key, value),
            Place::Nowhere(_) => {}
        }
    }

    /// The scope in which assigning to `name` takes effect.
    fn home_of(&self, name: &str) -> ScopeId {
        let here = self.frame.scope;
        if matches!(self.language, Python | Php) && !self.globals.contains(name) {
            return here;
        }
        let is_local = self.language == Ruby && name.starts_with(char::is_lowercase);
        self.store.find(here, name).map_or(if is_local { here } else { GLOBALS }, |found| found.0)
    }

    pub(super) fn put_entry(&mut self, container: Value<'a>, key: Value<'a>, value: Value<'a>) {
        match container {
            Value::Either(_) => {
                _ = self.for_any(container, |flow, one| {
                    flow.put_entry(one, key, value);
                    one
                })
            }
            Value::Object(object) => {
                let name = self.text_of(key).text;
                if gap_in(name).is_none() {
                    return self.store.set(object, name, value);
                }
                let unplaced = self.store.get(object, UNKNOWN);
                let value = unplaced.map_or(value, |other| self.either(other, value));
                self.store.set(object, UNKNOWN, value);
                // The key is kept too, so that a loop over the keys meets its gap.
                self.store.set(object, name, value);
                self.store.scopes[object.0].is_vague = true;
            }
            Value::List(list) => {
                let list = self.store.changing(list, 1);
                let position = key.number().and_then(|number| usize::try_from(number).ok());
                match position.filter(|&at| list.exact && at < list.items.len()) {
                    Some(at) => list.items[at] = value,
                    None => {
                        list.exact &= key == Value::Nothing || position == Some(list.items.len());
                        list.items.push(value);
                    }
                }
            }
            Value::Environment => self.set_environment_variable(key, value),
            Value::Symbol("$") if self.language == Awk => self.set_field(key, value),
            _ => self.escape_all(value, Value::Unknown),
        }
    }

    /// Copies the entries of a map, or a list of pairs, into `object`.
    pub(super) fn merge(&mut self, object: ScopeId, source: Value<'a>) {
        if let Value::Object(source) = self.spelled_out(source) {
            self.store.scopes[object.0].is_vague |= self.store.scopes[source.0].is_vague;
            for (key, value) in Vec::from_iter(self.store.entries(source)) {
                self.spend(1);
                self.store.set(object, key, value);
            }
            return;
        }
        let (pairs, exact) = self.items_of(source);
        self.store.scopes[object.0].is_vague |= !exact;
        for pair in pairs {
            let (key, value) =
                (self.index(pair, Value::Number(0)), self.index(pair, Value::Number(1)));
            self.put_entry(Value::Object(object), key, value);
        }
    }
}
