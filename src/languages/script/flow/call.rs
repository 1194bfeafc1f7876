//! Calls: of the code's own functions, and of the library's.

use crate::model::secret_gap::holds_secret;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::value::{Closure, ScopeId, Stream, Text, Value};
use super::{Flow, Frame, evaluate};
use crate::languages::script::language::Language::{JavaScript, Perl, Php, Python, Ruby};
use crate::languages::script::library::{
    self, Action, CodeAction, FileAction, ItemsAction, ListingAction, PatternAction, SecretUse,
    StreamAction,
};
use crate::languages::script::tree::{BLOCK, Node};
use crate::model::value::join;

/// How deep the code's functions are followed into each other.
const CALL_DEPTH: usize = 100;
const CONSTRUCTORS: [&str; 3] = ["__init__", "constructor", "__construct"];

#[derive(Clone, Default)]
pub struct Call<'a> {
    /// What is called, for messages and for guessing what an unknown function does.
    pub name: &'a str,
    pub values: SmallVec<[Value<'a>; 4]>,
    pub named: Vec<(&'a str, Value<'a>)>,
    /// A spread has left the number and the order of `values` in doubt.
    pub is_vague: bool,
}

impl<'a> Call<'a> {
    pub fn of(values: &[Value<'a>]) -> Self {
        Self { values: values.into(), ..Self::default() }
    }

    pub fn at(&self, position: usize) -> Value<'a> {
        self.values.get(position).copied().unwrap_or(Value::Nothing)
    }

    pub fn from(&self, position: usize) -> &[Value<'a>] {
        self.values.get(position..).unwrap_or_default()
    }

    /// The function given last, as a callback or a block.
    pub fn callback(&self) -> Option<Value<'a>> {
        self.values.last().copied().filter(|last| matches!(last, Value::Function(_)))
    }
}

impl<'a> Flow<'a, '_> {
    /// A named argument, or a member of an argument that is an object of options.
    pub(super) fn option(&self, call: &Call<'a>, names: &[&str]) -> Option<Value<'a>> {
        let named = call.named.iter().find(|(name, _)| names.contains(name)).map(|pair| pair.1);
        named.or_else(|| {
            call.values.iter().find_map(|value| match *value {
                Value::Object(options) => {
                    names.iter().find_map(|name| self.store.get(options, name))
                }
                _ => None,
            })
        })
    }

    /// Whether an option is, or may be, switched on.
    pub(super) fn has_option(&mut self, call: &Call<'a>, names: &[&str]) -> bool {
        self.option(call, names).is_some_and(|value| self.truth(value) != Some(false))
    }

    /// An argument that may be given by position or by one of `names`.
    pub(super) fn argument(&self, call: &Call<'a>, position: usize, names: &[&str]) -> Value<'a> {
        match call.at(position) {
            Value::Nothing | Value::Object(_) | Value::Function(_) => {
                self.option(call, names).unwrap_or(Value::Nothing)
            }
            value => value,
        }
    }

    pub(super) fn evaluate_call(&mut self, callee: &Node<'a>, arguments: &[Node<'a>]) -> Value<'a> {
        let (subject, name) = match *callee {
            Node::Member(receiver, name) => (self.evaluate(receiver), name),
            Node::Name(name) => (self.lookup(name), name),
            _ => (self.evaluate(callee), ""),
        };
        let mut call = Call { name, ..Call::default() };
        for argument in arguments {
            match (argument, self.language) {
                (Node::Pair([Node::Text(name), value]), _) => {
                    call.named.push((name, self.evaluate(value)))
                }
                (Node::Spread(inner), _) => match self.evaluate(inner) {
                    Value::Object(object) if matches!(inner, Node::Map(_)) => {
                        call.named.extend(self.store.entries(object))
                    }
                    value => call.is_vague |= !self.spread(value, &mut call.values),
                },
                _ => call.values.push(self.evaluate(argument)),
            }
        }
        match callee {
            Node::Member(..) => {
                self.for_any(subject, |flow, receiver| flow.call_method(receiver, &call))
            }
            _ => self.call(subject, &call),
        }
    }

    pub(super) fn call_with(&mut self, callee: Value<'a>, values: &[Value<'a>]) -> Value<'a> {
        self.call(callee, &Call::of(values))
    }

    pub(super) fn call(&mut self, callee: Value<'a>, call: &Call<'a>) -> Value<'a> {
        if let Value::Symbol(name) = callee
            && name.rsplit_once('.').is_some_and(|(owner, _)| library::is_standard_error(owner))
        {
            self.show(&call.values);
        }
        match callee {
            Value::Either(_) => self.for_any(callee, |flow, one| flow.call(one, call)),
            Value::Function(closure) => self.enter(closure, None, call),
            Value::Object(class) if self.store.scopes[class.0].is_class => {
                self.construct(class, call)
            }
            Value::Object(object) => {
                self.call_bound(object, call).unwrap_or_else(|| self.call_unknown(callee, call))
            }
            Value::Symbol(name) => match library::function(self.language, name) {
                Some(action) => self.perform(action, call),
                // A method that is called through its class takes its receiver first.
                None => match name.strip_prefix("pathlib.Path.").or(name.strip_prefix("str.")) {
                    Some(name) if matches!(call.at(0), Value::Text(_)) => {
                        let rest = Call { name, values: call.from(1).into(), ..call.clone() };
                        self.call_method(call.at(0), &rest)
                    }
                    _ => self.call_unknown(Value::Unknown, &Call { name, ..call.clone() }),
                },
            },
            // PHP calls a function by a string with its name.
            Value::Text(name) if self.language == Php && name.known().is_some() => {
                match self.lookup(name.text) {
                    Value::Text(_) | Value::Either(_) => Value::Unknown,
                    callee => self.call(callee, call),
                }
            }
            _ => self.call_unknown(callee, call),
        }
    }

    fn construct(&mut self, class: ScopeId, call: &Call<'a>) -> Value<'a> {
        let object = self.store.new_vague_object();
        self.store.scopes[object.0].prototype = Some(class);
        match CONSTRUCTORS.iter().find_map(|name| self.store.member(class, name)) {
            Some(Value::Function(constructor)) => {
                self.enter(constructor, Some(Value::Object(object)), call);
            }
            // A record, whose fields are the class's variables in their order.
            _ => {
                let fields = self
                    .store
                    .entries(class)
                    .filter(|entry| !matches!(entry.1, Value::Function(_)));
                let placed: Vec<_> = fields.map(|entry| entry.0).zip(call.values.clone()).collect();
                for &(name, value) in placed.iter().chain(&call.named) {
                    self.store.set(object, name, value);
                }
            }
        }
        Value::Object(object)
    }

    pub(super) fn call_method(&mut self, receiver: Value<'a>, call: &Call<'a>) -> Value<'a> {
        let name = call.name;
        if let (Ruby, "send" | "public_send", Some(name)) =
            (self.language, name, call.at(0).known_text())
        {
            let call = Call { name, values: call.from(1).into(), ..call.clone() };
            return self.nested(|flow| flow.call_method(receiver, &call));
        }
        if self.language == JavaScript
            && matches!(name, "call" | "apply" | "bind")
            && let Some(result) = self.call_through(receiver, call)
        {
            return result;
        }
        let own = match receiver {
            Value::Stream(Stream::Database(database)) => return self.query(database, call),
            Value::Object(object) => self.store.member(object, name),
            // Perl's and Ruby's methods are kept by name alone.
            _ if matches!(self.language, Perl | Ruby) && receiver.is_opaque() => {
                let name = if name == "new" && self.language == Ruby { "initialize" } else { name };
                let is_library = matches!(receiver, Value::Symbol(module) if library::function(self.language, join(self.arena, &[module, ".", call.name])).is_some());
                let own = self.store.find(self.frame.scope, name).map(|found| found.1);
                own.filter(|own| !is_library && matches!(own, Value::Function(_)))
            }
            _ => None,
        };
        match (own, receiver) {
            (Some(Value::Function(closure)), _) => {
                return self.enter(closure, Some(receiver), call);
            }
            (Some(attribute), _) if self.language == Ruby => return attribute,
            (Some(callee), _) => return self.call(callee, call),
            (None, Value::Symbol(_)) => {
                return match self.member(receiver, name) {
                    callee @ Value::Symbol(_) => self.call(callee, call),
                    constant => constant,
                };
            }
            _ => {}
        }
        let is_path = matches!(receiver, Value::Text(text) if text.is_path);
        match library::method(self.language, name, is_path) {
            // On an object from a library, `read` may well take a path.
            Some(Action::Stream(StreamAction::Read)) if receiver.is_opaque() => {
                self.call_unknown(receiver, call)
            }
            Some(action) => {
                let mut call = call.clone();
                call.values.insert(0, receiver);
                self.perform(action, &call)
            }
            None => self.call_unknown(receiver, call),
        }
    }

    /// Runs one of the code's own functions.
    fn enter(
        &mut self,
        closure: Closure<'a>,
        receiver: Option<Value<'a>>,
        call: &Call<'a>,
    ) -> Value<'a> {
        let identity = closure.identity();
        let is_repeat = !self.entered.insert(identity);
        // Recursion leads somewhere new only if it carries a path.
        let is_path = |text: Text<'_>| text.listed && text.known().is_some();
        let carries_path = || call.values.iter().filter_map(|value| value.as_text()).any(is_path);
        if is_repeat && self.active.contains(&identity) && !carries_path() {
            return Value::gap(self.gap_of(&call.values));
        }
        if self.active.len() >= CALL_DEPTH
            || self.depth >= evaluate::DEPTH / 2
            || (is_repeat && self.is_over_allowance())
        {
            if !is_repeat {
                self.entered.remove(&identity);
                self.escape(closure, Value::Unknown);
            }
            return self.call_unknown(Value::Unknown, call);
        }
        let scope = self.store.new_scope(Some(closure.scope));
        let yielded = Some(self.store.new_list(Vec::new(), true));
        let outer = std::mem::replace(&mut self.frame, Frame { scope, returned: None, yielded });
        let (branch, doubts) = (self.store.branch, self.doubts);
        self.active.push(identity);
        self.in_module(self.module_of(closure.scope), |flow| {
            flow.bind_parameters(closure.function.parameters, receiver, call);
            flow.evaluate(&closure.function.body);
            if flow.is_halted {
                flow.frame.returned = Some(Value::Unknown);
            }
        });
        self.active.pop();
        (self.store.branch, self.doubts) = (branch, doubts);
        let has_returned = self.jump.take() == Some(super::Jump::Return);
        let frame = std::mem::replace(&mut self.frame, outer);
        match (frame.yielded, frame.returned) {
            (Some(items @ Value::List(list)), _) if !self.store.lists[list.0].items.is_empty() => {
                items
            }
            (_, Some(returned)) if has_returned => returned,
            (_, returned) => self.either(returned.unwrap_or(Value::Nothing), Value::Nothing),
        }
    }

    fn bind_parameters(
        &mut self,
        parameters: &'a [Node<'a>],
        receiver: Option<Value<'a>>,
        call: &Call<'a>,
    ) {
        let scope = self.frame.scope;
        let mut values = call.values.clone();
        match (self.language, receiver, parameters.first().and_then(parameter_name)) {
            (Python, Some(receiver), Some("self" | "cls")) | (Perl, Some(receiver), _) => {
                values.insert(0, receiver)
            }
            (JavaScript, Some(receiver), _) => self.store.set(scope, "this", receiver),
            (Php, Some(receiver), _) => self.store.set(scope, "$this", receiver),
            (Ruby, ..) => {
                if let Some(block) = call.callback() {
                    self.store.set(scope, BLOCK, block);
                }
                if let (&[only @ Value::List(_)], [_, _, ..]) = (&values[..], parameters) {
                    return self.bind(&Node::List(parameters), only, true);
                }
            }
            _ => {}
        }
        let named: FxHashMap<_, _> = call.named.iter().rev().copied().collect();
        let names = parameters.iter().filter_map(parameter_name);
        let names: FxHashSet<_> = names.filter(|name| named.contains_key(name)).collect();
        let (mut unplaced, mut any_value) = (None, None);
        for &(name, value) in call.named.iter().filter(|named| !names.contains(named.0)) {
            let object = *unplaced.get_or_insert_with(|| self.store.new_scope(None));
            self.store.set(object, name, value);
        }
        let unplaced = unplaced.map(Value::Object);
        values.extend(unplaced.filter(|_| self.language != Python));
        for (position, parameter) in parameters.iter().enumerate() {
            if self.is_halted {
                return;
            }
            let value =
                match (parameter, parameter_name(parameter).and_then(|name| named.get(name))) {
                    (Node::Spread(Node::Map(_)), _) => unplaced.unwrap_or(Value::Unknown),
                    (Node::Spread(_), _) => {
                        let rest = values.get(position..).unwrap_or_default();
                        self.spend(rest.len() / 16);
                        self.store.new_list(rest.into(), !call.is_vague)
                    }
                    (_, Some(&value)) => value,
                    _ if call.is_vague => *any_value.get_or_insert_with(|| self.any_of(&values)),
                    _ => values.get(position).copied().unwrap_or(Value::Nothing),
                };
            self.bind(parameter, value, true);
        }
    }

    /// Notes that something unseen may call `closure` with `argument`. That does not count for an
    /// imported function, such as a route's handler, which nothing is sure to call.
    pub(super) fn escape(&mut self, closure: Closure<'a>, argument: Value<'a>) {
        let is_new = argument != Value::Unknown || !self.entered.contains(&closure.identity());
        if is_new && !self.is_imported_scope(closure.scope) {
            self.spend(2);
            self.escaped.push((closure, argument));
        }
    }

    /// The same for each function in `value`.
    pub(super) fn escape_all(&mut self, value: Value<'a>, argument: Value<'a>) {
        for part in self.parts(value) {
            if let Value::Function(closure) = part {
                self.escape(closure, argument);
            }
        }
    }

    pub(super) fn call_escaped(&mut self) {
        let mut next = 0;
        while let Some(&(closure, argument)) = self.escaped.get(next).filter(|_| !self.is_halted) {
            next += 1;
            if argument != Value::Unknown || !self.entered.contains(&closure.identity()) {
                let call = Call { is_vague: true, ..Call::of(&[argument]) };
                self.in_branch(|flow| flow.enter(closure, None, &call));
            }
        }
    }

    pub(super) fn perform_with(
        &mut self,
        action: Action,
        name: &'a str,
        values: &[Value<'a>],
    ) -> Value<'a> {
        self.perform(action, &Call { name, values: values.into(), ..Call::default() })
    }

    /// The first match of `pattern` in `subject`.
    pub(super) fn find_match(&mut self, subject: Value<'a>, pattern: Value<'a>) -> Value<'a> {
        self.perform_with(Action::Pattern(PatternAction::Search), "match", &[subject, pattern])
    }

    pub(super) fn perform(&mut self, action: Action, call: &Call<'a>) -> Value<'a> {
        let splits_alternatives = match action {
            Action::Path(_)
            | Action::Text(_)
            | Action::Pattern(_)
            | Action::Code(_)
            | Action::Listing(_) => 3,
            Action::File(_) | Action::Items(_) => 1,
            _ => 0,
        };
        let mut operands = call.values.iter().take(splits_alternatives);
        if let Some(at) = operands.position(|value| matches!(value, Value::Either(_))) {
            let mut each = call.clone();
            return self.for_any(call.values[at], |flow, one| {
                each.values[at] = one;
                flow.perform(action, &each)
            });
        }
        self.nested(|flow| flow.perform_once(action, call))
    }

    fn perform_once(&mut self, action: Action, call: &Call<'a>) -> Value<'a> {
        self.spend(1);
        let result = match action {
            Action::Constant(constant) => self.constant(constant),
            Action::File(action) => {
                self.copy_piped_secrets(&call.values);
                self.act_on_file(action, call)
            }
            Action::Listing(action) => self.act_on_directory(action, call),
            Action::Path(action) => self.act_on_path(action, call),
            Action::Stream(action) => self.act_on_stream(action, call),
            Action::Text(action) => self.act_on_text(action, call),
            Action::Pattern(action) => self.act_on_pattern(action, call),
            Action::Items(action) => self.act_on_items(action, call),
            Action::Code(action) => self.act_on_code(action, call),
            Action::Run(output) => self.run_child(output, call),
            Action::Reordered(positions, action) => {
                let values =
                    positions.iter().map(|&at| call.at(at)).chain(call.callback()).collect();
                return self.perform(*action, &Call { values, ..call.clone() });
            }
            Action::Same => return self.tested(call, call.at(0)),
            Action::Inert => self.pass_secrets(Value::Unknown, call).unwrap_or_else(|| {
                let given = self.without_secrets(&call.values);
                Value::gap(self.gap_of(&given))
            }),
        };
        self.is_halted |= action == Action::Inert && call.name == "exit" && self.is_sure_to_exit();
        let result = self.tested(call, result);
        if let Some(callback) = call.callback() {
            self.call_back(action, callback, result);
        }
        result
    }

    /// The result of a test is no secret, whatever was tested.
    fn tested(&self, call: &Call<'a>, result: Value<'a>) -> Value<'a> {
        let is_test = matches!(result, Value::Text(text) if holds_secret(text.text))
            && library::secret_use(call.name) == Some(SecretUse::Test);
        if is_test { Value::Unknown } else { result }
    }

    /// Gives an action's result to the callback or block that came with it.
    fn call_back(&mut self, action: Action, callback: Value<'a>, result: Value<'a>) {
        match action {
            Action::Items(ItemsAction::Apply(_))
            | Action::Listing(ListingAction::Visit)
            | Action::Stream(StreamAction::Listen)
            | Action::Code(CodeAction::Call | CodeAction::Bind | CodeAction::Then)
            | Action::Code(CodeAction::Export | CodeAction::DefaultExport)
            | Action::File(FileAction::Enter) => {}
            Action::Items(_) | Action::Pattern(_) | Action::Inert => {
                self.escape_all(callback, Value::Unknown)
            }
            _ if self.language != Ruby => _ = self.call_with(callback, &[Value::Nothing, result]),
            _ if matches!(result, Value::List(_)) => {
                self.each(result, &mut |flow, item| _ = flow.call_with(callback, &[item]))
            }
            _ => _ = self.call_with(callback, &[result]),
        }
    }
}

pub fn parameter_name<'a>(parameter: &Node<'a>) -> Option<&'a str> {
    match parameter {
        Node::Name(name)
        | Node::Assign([Node::Name(name), _])
        | Node::Pair([Node::Name(name) | Node::Text(name), _]) => Some(name),
        _ => None,
    }
}
