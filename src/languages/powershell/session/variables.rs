//! Variables, and the drives that look like them.

use super::Session;
use super::paths::LOCATION;
use super::store::{ENVIRONMENT, GLOBALS, SESSION, Scope, Slot};
use super::value::Value;
use crate::languages::powershell::syntax::Node;
use crate::model::access::Operation;

/// The table of arguments that cmdlets get unasked.
pub(super) const DEFAULTS: &str = "psdefaultparametervalues";

/// Where a variable's name leads.
enum Place<'a> {
    /// Read from the innermost scope that has it, and written to the innermost.
    Scoped(&'a str),
    Fixed(Slot<'a>),
    /// `${C:\file}`.
    File(&'a str),
}

impl<'a> Session<'a, '_> {
    fn place_of(&self, written: &'a str) -> Place<'a> {
        let Some((drive, name)) = written.split_once(':') else {
            return Place::Scoped(self.lower(written));
        };
        let name = name.trim_start_matches(['/', '\\']);
        match self.lower(drive) {
            "env" if self.is_windows => {
                Place::Fixed((ENVIRONMENT, self.keep(&name.to_uppercase())))
            }
            "env" => Place::Fixed((ENVIRONMENT, name)),
            drive @ ("function" | "alias") => Place::Fixed(self.definition(drive, name)),
            "global" => Place::Fixed((GLOBALS, self.lower(name))),
            "script" | "local" | "private" | "using" | "variable" => {
                Place::Scoped(self.lower(name))
            }
            _ => Place::File(written),
        }
    }

    /// Where a function, an alias or a drive is kept.
    pub fn definition(&self, kind: &str, name: &str) -> Slot<'a> {
        (SESSION, self.keep(&format!("{kind}:{}", name.to_lowercase())))
    }

    /// What a slot holds, with `otherwise` where it may be unset.
    pub fn stored(
        &mut self,
        slot: Slot<'a>,
        mut otherwise: impl FnMut(&mut Self) -> Value<'a>,
    ) -> Value<'a> {
        self.map(self.store.get(slot), |session, one| {
            if let Value::Unset = one { otherwise(session) } else { one }
        })
    }

    pub fn variable(&mut self, written: &'a str) -> Value<'a> {
        match self.place_of(written) {
            Place::Scoped("true") => Value::Bool(true),
            Place::Scoped("false") => Value::Bool(false),
            Place::Scoped("null") => Value::Null,
            Place::Scoped("psitem") => self.variable("_"),
            Place::Scoped(name) => {
                let mut found = Vec::new();
                for index in (0..self.scopes.len()).rev() {
                    let mut is_unset = false;
                    let value = self.store.get((self.scopes[index], name));
                    for &one in value.alternatives() {
                        if let Value::Unset = one { is_unset = true } else { found.push(one) }
                    }
                    if !is_unset {
                        return self.any_of(found);
                    }
                }
                found.push(self.automatic(name));
                self.any_of(found)
            }
            Place::Fixed(slot @ (ENVIRONMENT, name)) => self.stored(slot, |session| {
                session.process.env(name).map_or(Value::unknown(), Value::text)
            }),
            Place::Fixed(slot) => self.stored(slot, |_| Value::unknown()),
            Place::File(path) => {
                self.each_file(Value::text(path), |session, file| session.read(file, false))
            }
        }
    }

    /// A variable that the script has not set. An earlier call in the same terminal may have.
    fn automatic(&mut self, name: &str) -> Value<'a> {
        match name {
            "pwd" => self.map(self.store.get((SESSION, LOCATION)), |session, location| {
                session.item(session.text_of(location), Some(true))
            }),
            "home" => self.home().map_or(Value::unknown(), Value::text),
            DEFAULTS => {
                let table = self.table([]);
                self.store.set((GLOBALS, DEFAULTS), table);
                table
            }
            "ofs" => Value::text(" "),
            "executioncontext" => Value::Type("executioncontext"),
            _ => Value::unknown(),
        }
    }

    pub fn home(&mut self) -> Option<&'a str> {
        self.process.env("HOME").or_else(|| self.process.env("USERPROFILE"))
    }

    fn innermost(&self) -> Scope {
        self.scopes.last().copied().unwrap_or(GLOBALS)
    }

    pub fn set_variable(&mut self, written: &'a str, value: Value<'a>) {
        match self.place_of(written) {
            Place::Scoped(name) if self.lower(written).starts_with("script:") => {
                self.update(name, value)
            }
            Place::Scoped(name) => self.store.set((self.innermost(), name), value),
            Place::Fixed(slot @ (ENVIRONMENT, name)) => {
                self.note_setting(name, value);
                let text = self.string(value);
                self.store.set(slot, text);
            }
            Place::Fixed(slot) => self.store.set(slot, value),
            Place::File(path) => drop(self.each_file(Value::text(path), |session, file| {
                session.write(file, value, "\n", false);
                Value::NOTHING
            })),
        }
    }

    /// Changes a variable in the scope that has it.
    fn update(&mut self, name: &'a str, value: Value<'a>) {
        let has_it = |&scope: &Scope| !matches!(self.store.get((scope, name)), Value::Unset);
        let scope = self.scopes.iter().copied().rfind(has_it).unwrap_or(GLOBALS);
        self.store.set((scope, name), value);
    }

    /// Stores what a list has become through a change in place.
    pub fn replace_list(&mut self, target: &Node<'a>, list: Value<'a>) {
        match target {
            Node::Variable(written) if let Place::Scoped(name) = self.place_of(written) => {
                self.update(name, list)
            }
            _ => self.assign(target, list),
        }
    }

    /// A list that changes for all who hold it.
    pub fn collection(&mut self, items: Value<'a>) -> Value<'a> {
        let table = self.store.new_scope();
        self.store.set((table, "value"), self.list([items]));
        self.list([Value::Shared(table)])
    }

    /// An object whose `Value` is the variable, as `[ref]` gives.
    pub fn reference(&mut self, name: &'a str) -> Value<'a> {
        let (table, value) = (self.store.new_scope(), self.variable(name));
        self.store.set((table, "value"), value);
        let shared = self.any_of([value, self.list([Value::Shared(table)])]);
        self.replace_list(&Node::Variable(name), shared);
        Value::Table(table)
    }

    /// Runs `work` with `$_` set.
    pub fn with_item(
        &mut self,
        item: Value<'a>,
        work: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> Value<'a> {
        let slot = (self.innermost(), "_");
        let outer = self.store.get(slot);
        self.store.set(slot, item);
        let value = work(self);
        self.store.set(slot, outer);
        value
    }

    pub fn assign(&mut self, target: &Node<'a>, value: Value<'a>) {
        match *target {
            Node::Variable(written) => self.set_variable(written, value),
            Node::Cast(name, inner) => {
                let value = self.cast(name, value);
                self.assign(inner, value);
            }
            Node::Array(targets) => {
                let items = self.items(value);
                let is_exact = items.iter().all(Value::is_single);
                for (index, target) in targets.iter().enumerate() {
                    let part = match items.get(index..).unwrap_or_default() {
                        _ if !is_exact => self.any_of(items.iter().copied()),
                        rest if index + 1 == targets.len() => Value::output(self.arena, rest),
                        rest => rest.first().copied().unwrap_or(Value::Null),
                    };
                    self.assign(target, part);
                }
            }
            Node::Member(member) => self.assign_inside(&member.target, &member.name, value),
            Node::Index([owner, key]) => self.assign_inside(owner, key, value),
            _ => {}
        }
    }

    fn assign_inside(&mut self, target: &Node<'a>, key: &Node<'a>, value: Value<'a>) {
        let (owner, key) = (self.evaluate(target), self.evaluate(key));
        let name = key.known_text().map(|name| self.lower(name));
        for &one in owner.alternatives() {
            match (one, name) {
                (Value::Table(table), _) => self.set_entry(table, key, value, owner.is(&one)),
                (Value::Item(item), Some(name)) if super::members::is_attribute(name) => {
                    self.touch(item.path, Operation::Write);
                }
                (Value::Type("environment"), Some("currentdirectory")) => self.move_process(value),
                (Value::List(_), _) if matches!(target, Node::Variable(_)) => {
                    let mut items = self.items(one);
                    let is_exact = items.iter().all(Value::is_single);
                    let index = key.number().and_then(|index| usize::try_from(index).ok());
                    match index.filter(|_| is_exact).and_then(|index| items.get_mut(index)) {
                        Some(item) => *item = value,
                        None => items.push(value.optional(self.arena)),
                    }
                    let list = self.list(items);
                    let list = if owner.is(&one) { list } else { self.any_of([owner, list]) };
                    self.replace_list(target, list);
                }
                _ => {}
            }
        }
    }

    pub fn set_entry(&mut self, table: Scope, key: Value<'a>, value: Value<'a>, is_certain: bool) {
        let keys = self.texts(key);
        for key in &keys {
            let slot = (table, self.lower(key.text));
            match is_certain && keys.len() == 1 && Value::Text(*key).gap().is_none() {
                true => self.store.set(slot, value),
                false => self.store.admit(self.arena, vec![(slot, value)]),
            }
        }
    }

    pub fn table(&mut self, entries: impl IntoIterator<Item = (&'a str, Value<'a>)>) -> Value<'a> {
        let table = self.store.new_scope();
        for (key, value) in entries {
            self.store.set((table, self.lower(key)), value);
        }
        Value::Table(table)
    }
}
