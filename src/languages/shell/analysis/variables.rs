//! Reading and assigning variables.

use super::interpreter::Interpreter;
use super::loading::Loading;
use super::state::Options;
use super::variable::{Attributes, Value, Variable};

use crate::languages::shell::syntax::ast::{Assigned, Assignment, Word};
use crate::model::secret_gap::changed;
use crate::model::value::Arg;

/// bash gives up on a chain of references after as many.
const REFERENCE_HOPS: usize = 8;

/// What the shell sets by itself, to something that is never empty.
const NUMBERS: &[&str] = &[
    "$",
    "?",
    "!",
    "-",
    "RANDOM",
    "SRANDOM",
    "SECONDS",
    "LINENO",
    "PPID",
    "BASHPID",
    "UID",
    "EUID",
    "EPOCHSECONDS",
    "EPOCHREALTIME",
    "OSTYPE",
    "HOSTNAME",
    "BASH_VERSION",
    "PIPESTATUS",
];

/// Where in an array an assignment goes.
#[derive(Clone, Copy)]
pub enum Slot<'a> {
    Index(i64),
    Key(Value<'a>),
    Unknown,
}

/// The two parts of `name[subscript]`.
pub fn split_subscript(text: &str) -> Option<(&str, &str)> {
    text.strip_suffix(']')?.split_once('[')
}

/// Where `key` is in an associative array, or would be added. `None` if the key is in doubt.
fn position_of<'a>(key: Value<'a>, array: Variable<'a>) -> Option<usize> {
    key.known()?;
    Some(array.keys.iter().position(|own| *own == key).unwrap_or(array.elements.len()))
}

impl<'a> Interpreter<'a> {
    /// The entry for `name` exactly as it is stored, for putting back later.
    pub fn binding(&self, name: &str) -> Variable<'a> {
        self.state.variables.get(name).unwrap_or(Variable::INHERITED)
    }

    pub fn bind(&mut self, name: &'a str, variable: Variable<'a>) {
        let variable = Variable { shell: self.frame.level, ..variable };
        self.state.variables.set(self.arena, name, variable);
    }

    /// What the call has set `name` to, as far as this shell can see it.
    fn visible(&self, name: &str) -> Variable<'a> {
        let variable = self.binding(name);
        let is_passed_down = || {
            name != "IFS"
                && (variable.has(Attributes::EXPORTED) || self.environment.get(name).is_some())
        };
        let is_own = variable.shell >= self.frame.level || variable == Variable::INHERITED;
        if is_own || is_passed_down() { variable } else { Variable::INHERITED }
    }

    /// The variable that `name` stands for, after any `declare -n`.
    fn referent(&self, mut name: &'a str) -> &'a str {
        for _ in 0..REFERENCE_HOPS {
            let variable = self.visible(name);
            let target = variable.value(self.arena).known().filter(|target| !target.is_empty());
            let Some(target) = target.filter(|_| variable.has(Attributes::REFERENCE)) else {
                break;
            };
            name = target;
        }
        name
    }

    pub fn lookup(&self, name: &'a str) -> Variable<'a> {
        let mut variable = self.visible(name);
        if variable.has(Attributes::REFERENCE) {
            let targets =
                variable.value(self.arena).texts.iter().map(|target| self.referent(target));
            let found = targets.map(|target| self.with_inherited(target, self.visible(target)));
            variable =
                found.reduce(|all, one| all.join(one, self.arena)).unwrap_or(Variable::UNSET);
        }
        self.with_inherited(name, variable)
    }

    fn with_inherited(&self, name: &str, variable: Variable<'a>) -> Variable<'a> {
        if !variable.has(Attributes::MAYBE_INHERITED) {
            return variable;
        }
        let joined = variable.join(self.inherited(name), self.arena);
        Variable { attributes: joined.attributes - Attributes::MAYBE_INHERITED, ..joined }
    }

    fn inherited(&self, name: &str) -> Variable<'a> {
        let value = match name {
            "@" => return Variable::UNSET,
            "_" => self.last_argument,
            "IFS" => Value::spelled(&[" \t\n"]),
            "PWD" => Value::spelled(self.state.directories),
            "OLDPWD" if !self.state.previous.is_empty() => Value::spelled(self.state.previous),
            "0" | "BASH" => Value::spelled(&["bash"]),
            "SHELL" if self.environment.get(name).is_none() => Value::spelled(&["/bin/sh"]),
            "DIRSTACK" => {
                let all = [self.state.directories, &self.state.stack.concat()].concat();
                return Variable::of_texts(self.arena, all, false).with(Attributes::UNORDERED);
            }
            "FUNCNAME" => self.active.last().map_or(Value::EMPTY, |name| self.one(name)),
            "BASH_SOURCE" => return self.lookup("0"),
            _ if NUMBERS.contains(&name) => Value::UNKNOWN,
            _ => match self.inherited_text(name) {
                Some(text) => self.one(text),
                None if self.is_kept_from_this_shell(name) => return Variable::UNSET,
                // The agent's shell may have variables that the hook does not.
                None => return Variable::array(&[Value::UNKNOWN]).with(Attributes::MAYBE_UNSET),
            },
        };
        Variable::scalar(self.arena, value)
    }

    /// Whether an outer shell has surely set `name` and not exported it, so that nothing from
    /// outside the call can be left in it.
    fn is_kept_from_this_shell(&self, name: &str) -> bool {
        let variable = self.binding(name);
        variable.shell < self.frame.level
            && !variable.has(Attributes::MAYBE_INHERITED | Attributes::EXPORTED)
            && self.provenance.counts_possible_accesses()
            // A shell makes up many variables of its own, all in capitals.
            && name.contains(|c: char| c.is_ascii_lowercase())
    }

    pub fn value_of(&self, name: &'a str) -> Value<'a> {
        self.lookup(name).value(self.arena)
    }

    pub fn add_attributes(&mut self, name: &'a str, attributes: Attributes) {
        self.bind(name, self.visible(name).with(attributes));
    }

    pub fn set_positional(&mut self, arguments: &[Arg<'a>]) {
        let values = arguments.iter().map(|arg| Value::one(self.arena, arg.text, arg.listed));
        self.bind("@", Variable::array(self.arena.alloc_slice_fill_iter(values)));
    }

    /// Gives `name` the elements of `new`, and keeps what was declared about it.
    pub fn assign_array(&mut self, name: &'a str, new: Variable<'a>) {
        self.trace(new.texts());
        let name = self.referent(name);
        let old = self.visible(name);
        let arena = self.arena;
        let recase = |change: fn(&str) -> String| {
            new.map(arena, |value| {
                value.map(arena, |text| arena.alloc_str(&changed(&change(text))))
            })
        };
        let new = match () {
            () if old.has(Attributes::LOWERCASE) => recase(str::to_lowercase),
            () if old.has(Attributes::UPPERCASE) => recase(str::to_uppercase),
            () if old.has(Attributes::INTEGER) => new.map(arena, |it| self.arithmetic_value(it)),
            () => new,
        };
        // Assigning to a read-only variable fails, and not every failure ends the shell.
        let new = if old.has(Attributes::READONLY) { new.join(old, arena) } else { new };
        let declared = new.with(old.attributes - Attributes::DOUBTS);
        self.bind(
            name,
            declared.with_if(Attributes::EXPORTED, self.has_option(Options::ALLEXPORT)),
        );
        if matches!(name, "PS0" | "PS1" | "PS2" | "PS4" | "PROMPT_COMMAND") {
            self.run_prompt(name, new.value(arena));
        }
    }

    /// Assigns to `name`, or to `name[subscript]`, as `read` and `printf -v` do.
    pub fn assign_value(&mut self, name: &'a str, value: Value<'a>) {
        match split_subscript(name) {
            Some((name, subscript)) => {
                let subscript = self.expand_text(subscript);
                let slot = self.slot(name, subscript);
                self.assign_slot(name, slot, value);
            }
            None if self.visible(name).elements.len() > 1 => {
                self.assign_slot(name, Slot::Index(0), value)
            }
            None => self.assign_array(name, Variable::scalar(self.arena, value)),
        }
    }

    /// What a subscript of `name` means.
    pub fn slot(&mut self, name: &'a str, subscript: Value<'a>) -> Slot<'a> {
        if self.lookup(name).has(Attributes::ASSOCIATIVE) {
            return Slot::Key(Value { listed: false, ..subscript });
        }
        let is_zsh = self.is_zsh();
        let Some(index) = self.arithmetic(subscript) else { return Slot::Unknown };
        Slot::Index(if is_zsh && index > 0 { index - 1 } else { index })
    }

    pub fn element_at(&self, array: Variable<'a>, slot: Slot<'a>) -> Variable<'a> {
        let index = match slot {
            Slot::Index(index) => Some(index),
            Slot::Key(key) => position_of(key, array).map(|position| position as i64),
            Slot::Unknown => None,
        };
        array.element(index, self.arena)
    }

    /// Arrays are kept dense, so after a hole any index may give any element, or none.
    pub fn unset_element(&mut self, name: &'a str, subscript: Value<'a>) {
        let slot = self.slot(name, subscript);
        let mut array = self.visible(name);
        let is_in_doubt = Attributes::DOUBTS | Attributes::READONLY | Attributes::REFERENCE;
        let doubt = if let Slot::Index(index) = slot
            && !array.has(is_in_doubt)
            && let Some(at) = usize::try_from(index).ok().filter(|&at| at < array.elements.len())
        {
            let (before, after) = (&array.elements[..at], &array.elements[at + 1..]);
            array.elements = self.arena.alloc_slice_copy(&[before, after].concat());
            // zsh empties the element, and keeps it.
            if self.is_zsh() { Attributes::MAYBE_UNSET } else { Attributes::SPARSE }
        } else {
            Attributes::MAYBE_UNSET
        };
        self.bind(name, array.with(Attributes::UNORDERED | doubt));
    }

    fn assign_slot(&mut self, name: &'a str, slot: Slot<'a>, value: Value<'a>) {
        let array = self.visible(self.referent(name));
        self.assign_array(name, self.with_element(array, slot, value));
    }

    fn with_element(&self, array: Variable<'a>, slot: Slot<'a>, value: Value<'a>) -> Variable<'a> {
        let (mut elements, mut keys) = (array.elements.to_vec(), array.keys.to_vec());
        let position = match slot {
            Slot::Index(index) => usize::try_from(index).ok().filter(|&at| at <= elements.len()),
            Slot::Key(key) => position_of(key, array),
            Slot::Unknown => None,
        };
        let position = position.filter(|_| !array.has(Attributes::UNORDERED));
        match position.and_then(|position| elements.get_mut(position)) {
            Some(element) => *element = value,
            None => {
                elements.push(value);
                match slot {
                    Slot::Key(key) => keys.push(key),
                    _ if array.has(Attributes::ASSOCIATIVE) => keys.push(Value::UNKNOWN),
                    _ => {}
                }
            }
        }
        let attributes = array.attributes & Attributes::ASSOCIATIVE;
        let [elements, keys] = [elements, keys].map(|all| &*self.arena.alloc_slice_copy(&all));
        Variable { elements, keys, attributes, ..array }
            .with_if(Attributes::UNORDERED, position.is_none())
    }

    pub fn assign(&mut self, assignment: &'a Assignment<'a>) {
        let outer = std::mem::replace(&mut self.loading, Loading::Words);
        match assignment.value {
            Assigned::Scalar(word) => {
                let value = self.expand_assigned(word);
                self.assign_scalar(assignment, value);
            }
            Assigned::Array(items) => self.assign_items(assignment, items),
        }
        self.loading = outer;
    }

    pub fn assign_scalar(&mut self, assignment: &Assignment<'a>, mut value: Value<'a>) {
        let name = assignment.name;
        let slot = assignment.index.map(|index| {
            let subscript = self.expand_string(index);
            self.slot(name, subscript)
        });
        if assignment.append {
            let array = self.lookup(name);
            let old = self.element_at(array, slot.unwrap_or(Slot::Index(0))).value(self.arena);
            let separator = if array.has(Attributes::INTEGER) { "+" } else { "" };
            value = self.join_values(&[old, value], separator);
        }
        match slot {
            Some(slot) => self.assign_slot(name, slot, value),
            None => self.assign_value(name, value),
        }
    }

    fn assign_items(
        &mut self,
        assignment: &Assignment<'a>,
        items: &'a [(Option<Word<'a>>, Word<'a>)],
    ) {
        let name = assignment.name;
        let old = self.visible(self.referent(name));
        let plain: Vec<_> =
            items.iter().filter(|(key, _)| key.is_none()).map(|&(_, word)| word).collect();
        let added = self.expand_array(&plain);
        let mut array = if assignment.append { old } else { Variable::UNSET };
        array.attributes = (array.attributes | added.attributes) & Attributes::UNORDERED
            | old.attributes & Attributes::ASSOCIATIVE;
        if old.has(Attributes::ASSOCIATIVE) {
            for pair in added.elements.chunks(2) {
                let slot = self.slot(name, pair[0]);
                array =
                    self.with_element(array, slot, pair.get(1).copied().unwrap_or(Value::EMPTY));
            }
        } else {
            array.elements =
                self.arena.alloc_slice_copy(&[array.elements, added.elements].concat());
        }
        for &(key, word) in items {
            let Some(key) = key.filter(|_| !self.is_halted()) else { continue };
            let (subscript, value) = (self.expand_string(key), self.expand_assigned(word));
            let slot = self.slot(name, subscript);
            array = self.with_element(array, slot, value);
        }
        self.assign_array(name, array);
    }
}
