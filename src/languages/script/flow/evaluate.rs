//! The value of each kind of node.

use smallvec::SmallVec;

use super::store::GLOBALS;
use super::value::{Closure, Regex, ScopeId, Value};
use super::{Flow, Jump};
use crate::follow::effort::gap_in;
use crate::languages::script::language::Language::{Awk, Python, Ruby};
use crate::languages::script::library::{self, Action};
use crate::languages::script::tree::{Node, OLD};
use crate::model::limits::{self, Limit};
use crate::model::value::{UNKNOWN, join};

/// A chain of calls is as deep as it is long, and each function called adds its own depth.
pub const DEPTH: usize = limits::NESTING * 20;

impl<'a> Flow<'a, '_> {
    pub(super) fn evaluate(&mut self, node: &Node<'a>) -> Value<'a> {
        self.spend(1);
        match *node {
            Node::Unknown => Value::Unknown,
            Node::Nothing => Value::Nothing,
            Node::Bool(truth) => Value::Bool(truth),
            Node::Number(number) => Value::Number(number),
            Node::Text(text) => Value::text(text),
            _ => self.nested(|flow| flow.evaluate_compound(node)),
        }
    }

    /// Every cycle of calls in the evaluator passes through here.
    pub(super) fn nested(&mut self, level: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        if self.depth >= DEPTH {
            self.exceed(Limit::Nesting);
        }
        if self.is_halted {
            return Value::Unknown;
        }
        self.depth += 1;
        let value = limits::with_stack(self.depth / 2, || level(self));
        self.depth -= 1;
        value
    }

    fn evaluate_compound(&mut self, node: &Node<'a>) -> Value<'a> {
        match *node {
            Node::Template(parts) => {
                let parts: SmallVec<[_; 8]> =
                    parts.iter().map(|part| self.evaluate(part)).collect();
                self.concatenate(&parts)
            }
            Node::Regex([pattern, flags]) => {
                let (pattern, flags) = (self.evaluate(pattern), self.evaluate(flags));
                let flags = self.text_of(flags).text;
                let pattern =
                    if flags.contains('x') { UNKNOWN } else { self.text_of(pattern).text };
                let (ignores_case, is_global) = (flags.contains('i'), flags.contains('g'));
                Value::Regex(Regex { pattern, ignores_case, is_global })
            }
            Node::Name(name) => self.named_value(name),
            Node::Library(name) => self.symbol(name),
            Node::Local(target) => {
                self.bind(target, Value::Nothing, true);
                Value::Nothing
            }
            Node::Global(name) => {
                self.globals.insert(name);
                Value::Nothing
            }
            Node::List(items) => self.list(items),
            Node::Pair(both) => self.list(both),
            Node::Map(entries) => self.map(entries),
            Node::Spread(inner) => self.evaluate(inner),
            Node::Member(receiver, name) => {
                let receiver = self.evaluate(receiver);
                self.member(receiver, name)
            }
            Node::Index([container, key]) => {
                let (container, key) = (self.evaluate(container), self.evaluate(key));
                self.index(container, key)
            }
            Node::Call(callee, arguments) => self.evaluate_call(callee, arguments),
            Node::Binary(..) => self.evaluate_chain(node),
            Node::Not(condition) => Value::truth(self.condition(condition).map(|truth| !truth)),
            Node::Assign([target, value]) => {
                let value = self.evaluate(value);
                self.bind(target, value, false);
                value
            }
            Node::Update([target, value]) => {
                let place = self.place(target);
                let old = self.load(place);
                self.store.set(self.frame.scope, OLD, old);
                let new = match self.evaluate(value) {
                    Value::Number(_) if self.uncounted_loops > 0 => Value::Unknown,
                    new => new,
                };
                self.put(place, new);
                new
            }
            Node::Block(statements) => {
                let mut last = Value::Nothing;
                for statement in statements {
                    last = self.evaluate(statement);
                    if self.jump.is_some() {
                        break;
                    }
                }
                last
            }
            Node::If(arms) => self.choose(arms),
            Node::For([target, collection, body]) => {
                let collection = self.evaluate(collection);
                self.loops += 1;
                self.each(collection, &mut |flow, item| {
                    flow.bind(target, item, false);
                    flow.evaluate(body);
                });
                self.loops -= 1;
                Value::Nothing
            }
            Node::While(parts) => {
                self.loops += 1;
                self.repeat(parts);
                self.loops -= 1;
                Value::Nothing
            }
            Node::Function(function) => {
                let closure = Closure { function, scope: self.frame.scope };
                // Code in the call itself was written to be run.
                if self.provenance.counts_possible_accesses() {
                    self.escape(closure, Value::Unknown);
                }
                Value::Function(closure)
            }
            Node::Class([base, body]) => self.class(base, body),
            Node::Return(value) => {
                let value = self.evaluate(value);
                self.frame.returned =
                    Some(self.frame.returned.map_or(value, |other| self.either(other, value)));
                self.leave(Jump::Return)
            }
            Node::Break => self.leave(Jump::Break),
            Node::Continue => self.leave(Jump::Continue),
            Node::Yield(value) => {
                let value = self.evaluate(value);
                if let Some(Value::List(list)) = self.frame.yielded {
                    self.store.changing(list, 1).items.push(value);
                }
                Value::Unknown
            }
            Node::Collect(body) => {
                let list = self.store.new_list(Vec::new(), true);
                let scope = self.store.new_scope(Some(self.frame.scope));
                let outer = self.frame.yielded.replace(list);
                self.in_scope(scope, |flow| flow.evaluate(body));
                self.frame.yielded = outer;
                list
            }
            _ => self.evaluate(node),
        }
    }

    pub(super) fn in_scope<T>(&mut self, scope: ScopeId, run: impl FnOnce(&mut Self) -> T) {
        let outer = std::mem::replace(&mut self.frame.scope, scope);
        run(self);
        self.frame.scope = outer;
    }

    /// A jump with nothing to leave has been misread, and must not hide the rest.
    fn leave(&mut self, jump: Jump) -> Value<'a> {
        let can_leave = !self.active.is_empty() || (jump != Jump::Return && self.loops > 0);
        self.jump = can_leave.then_some(jump);
        Value::Nothing
    }

    pub(super) fn condition(&mut self, node: &Node<'a>) -> Option<bool> {
        let value = self.evaluate(node);
        self.truth(value)
    }

    fn choose(&mut self, arms: &[Node<'a>]) -> Value<'a> {
        let mut results = SmallVec::<[Value<'a>; 2]>::new();
        for [condition, body] in arms.as_chunks().0 {
            match self.condition(condition) {
                Some(false) => {}
                Some(true) if results.is_empty() => return self.evaluate(body),
                // The body of a `try` is only in doubt as to how far it gets.
                None if *condition == Node::Unknown => {
                    results.push(self.in_branch(|flow| flow.evaluate(body)))
                }
                truth => {
                    results.push(self.in_doubt(|flow| flow.evaluate(body)));
                    if truth.is_some() {
                        return self.any_of(&results);
                    }
                }
            }
        }
        results.push(Value::Nothing);
        self.any_of(&results)
    }

    /// A variable, or else the library name, as something to call.
    pub(super) fn lookup(&mut self, name: &'a str) -> Value<'a> {
        if let Some((_, value)) = self.store.find(self.frame.scope, name) {
            return value;
        }
        let is_known = |name: &&str| {
            !matches!(library::function(self.language, name), None | Some(Action::Inert))
        };
        let imported = self
            .wildcards
            .iter()
            .map(|module| join(self.arena, &[module, ".", name]))
            .find(is_known);
        self.symbol(imported.unwrap_or(name))
    }

    fn named_value(&mut self, name: &'a str) -> Value<'a> {
        let value = self.lookup(name);
        let is_unset = value == Value::Symbol(name);
        let is_called = match value {
            Value::Symbol(_) => self.language == Ruby && name.starts_with(char::is_lowercase),
            Value::Function(closure) => closure.function.is_method,
            _ => false,
        };
        match value {
            Value::Symbol(_) if self.language == Awk => Value::Nothing,
            _ if is_unset && name.starts_with(['@', '%']) && self.language != Ruby => {
                let empty = self.empty_for(name);
                self.store.set(GLOBALS, name, empty);
                empty
            }
            _ if is_unset && name.starts_with(['$', '@']) && name.len() > 1 => Value::Unknown,
            _ if is_called => self.call_with(value, &[]),
            _ => value,
        }
    }

    /// What a Perl variable holds before it is given anything.
    pub(super) fn empty_for(&mut self, name: &str) -> Value<'a> {
        match name.as_bytes().first() {
            Some(b'@') => self.store.new_list(Vec::new(), true),
            Some(b'%') => Value::Object(self.store.new_scope(None)),
            _ => Value::Nothing,
        }
    }

    pub(super) fn symbol(&mut self, name: &'a str) -> Value<'a> {
        match library::function(self.language, name) {
            Some(Action::Constant(constant)) => self.constant(constant),
            _ => Value::Symbol(name),
        }
    }

    fn list(&mut self, nodes: &[Node<'a>]) -> Value<'a> {
        let (mut items, mut exact) = (Vec::with_capacity(nodes.len()), true);
        for node in nodes {
            let value = self.evaluate(node);
            match node {
                Node::Spread(_) => exact &= self.spread(value, &mut items),
                _ => items.push(value),
            }
        }
        self.store.new_list(items, exact)
    }

    fn map(&mut self, entries: &[Node<'a>]) -> Value<'a> {
        let object = self.store.new_scope(None);
        for entry in entries {
            match entry {
                Node::Pair([key, value]) => {
                    let (key, value) = (self.evaluate(key), self.evaluate(value));
                    self.put_entry(Value::Object(object), key, value);
                }
                other => {
                    let other = self.evaluate(other);
                    self.merge(object, other);
                }
            }
        }
        Value::Object(object)
    }

    fn class(&mut self, base: &Node<'a>, body: &Node<'a>) -> Value<'a> {
        let base = self.evaluate(base);
        let class = self.store.new_scope(Some(self.frame.scope));
        self.in_scope(class, |flow| flow.evaluate(body));
        let scope = &mut self.store.scopes[class.0];
        (scope.is_class, scope.is_vague) = (true, true);
        match base {
            Value::Object(base) => scope.prototype = Some(base),
            Value::Nothing | Value::Symbol("object") => {}
            // A base from a library, such as a test case, calls the methods itself.
            _ => self.escape_all(Value::Object(class), Value::Unknown),
        }
        // Inside a method, a bare name is never another method.
        if self.language == Python {
            for (name, member) in Vec::from_iter(self.store.entries(class)) {
                if let Value::Function(method) = member {
                    let method = Closure { scope: self.frame.scope, ..method };
                    self.store.set(class, name, Value::Function(method));
                }
            }
        }
        Value::Object(class)
    }

    pub(super) fn member(&mut self, receiver: Value<'a>, name: &'a str) -> Value<'a> {
        match receiver {
            Value::Either(_) => self.for_any(receiver, |flow, one| flow.member(one, name)),
            Value::Symbol(module) if module.len() < 200 => {
                self.symbol(join(self.arena, &[module, ".", name]))
            }
            Value::Environment => self.environment_variable(name, Value::Nothing),
            Value::Object(object) => {
                let found =
                    self.store.member(object, name).or_else(|| self.submodule(object, name));
                match (found, self.store.get(object, UNKNOWN)) {
                    (Some(found), Some(unplaced)) => self.either(found, unplaced),
                    (None, Some(unplaced)) => self.either(Value::Unknown, unplaced),
                    (found, None) => found.unwrap_or(Value::Unknown),
                }
            }
            Value::Stream(stream) if name == "name" => self.stream_path(stream),
            _ if !receiver.is_opaque()
                && let Some(action) = library::property(name) =>
            {
                self.perform_with(action, name, &[receiver])
            }
            // Of a parsed URL, only these have the password.
            _ if matches!(name, "password" | "href") => Value::gap(self.gap_of(&[receiver])),
            _ => {
                let receiver = self.without_secrets(&[receiver]);
                Value::gap(self.gap_of(&receiver))
            }
        }
    }

    pub(super) fn index(&mut self, container: Value<'a>, key: Value<'a>) -> Value<'a> {
        match (container, key) {
            (Value::Either(_), _) => self.for_any(container, |flow, one| flow.index(one, key)),
            (_, Value::Either(_)) => self.for_any(key, |flow, one| flow.index(container, one)),
            (Value::Symbol(name), _) => {
                let action = library::function(self.language, join(self.arena, &[name, "[]"]));
                match (action, key.known_text()) {
                    (Some(action), _) => self.perform_with(action, name, &[key]),
                    (None, Some(key)) => self.member(container, key),
                    (None, None) => Value::Unknown,
                }
            }
            (Value::Object(_) | Value::Environment, _) => match self.text_of(key).text {
                key if gap_in(key).is_none() => self.member(container, key),
                _ => self.pick_by(container, key),
            },
            (Value::List(list), Value::Number(position)) if self.store.lists[list.0].exact => {
                let items = &self.store.lists[list.0].items;
                let position = if position < 0 { position + items.len() as i64 } else { position };
                let item = usize::try_from(position).ok().and_then(|at| items.get(at));
                item.copied().unwrap_or(Value::Nothing)
            }
            (Value::List(_), _) => self.pick_by(container, key),
            (Value::Text(text), Value::Number(position)) if text.known().is_some() => {
                let end = match position {
                    -1 => Value::Nothing,
                    _ => Value::Number(position.saturating_add(1)),
                };
                self.slice(container, [key, end, Value::Nothing])
            }
            (Value::Text(_), _) => self.obscured(&[container]),
            _ => Value::Unknown,
        }
    }

    /// Any of a container's values, or a gap if more effort may tell which `key` selects.
    fn pick_by(&mut self, container: Value<'a>, key: Value<'a>) -> Value<'a> {
        let mut values =
            if container == Value::Environment { Vec::new() } else { self.values_of(container) };
        values.push(Value::gap(self.gap_of(&[key])));
        self.any_of(&values)
    }
}
