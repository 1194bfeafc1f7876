//! Properties and methods of values.

use super::Session;
use super::command::Invocation;
use super::secrets::without_secret;
use super::store::Scope;
use super::value::{Item, Value};
use crate::follow::effort::gap_in;
use crate::languages::powershell::syntax::{Member, Node};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::Arg;
use crate::workspace::Kind;

/// Whether setting this property of an item changes the file.
pub fn is_attribute(name: &str) -> bool {
    name.contains("time") || matches!(name, "attributes" | "isreadonly" | "unixfilemode")
}

impl<'a> Session<'a, '_> {
    pub fn item(&self, path: Arg<'a>, is_directory: Option<bool>) -> Value<'a> {
        Value::Item(self.arena.alloc(Item { path, is_directory, listing: None }))
    }

    /// The item at a path in the crate's form.
    pub fn item_at(&self, file: Arg<'a>) -> Value<'a> {
        let path = self.full_path(file.text);
        let kind = self.process.workspace().kind(path);
        self.item(file.with(path), kind.map(|kind| kind == Kind::Directory))
    }

    pub fn member(&mut self, member: &Member<'a>) -> Value<'a> {
        let (owner, name) = (self.evaluate(&member.target), self.evaluate(&member.name));
        let arguments = member.arguments.map(|nodes| self.evaluate_all(nodes));
        let names = self.texts(name);
        self.located(self.place(member.source), |session| {
            session.branch(names.len(), |session, index| {
                let name = session.lower(names[index].text);
                let Some(arguments) = &arguments else { return session.property(owner, name) };
                let changed = session.change_list(member, owner, name, arguments);
                changed.unwrap_or_else(|| session.method(owner, name, arguments))
            })
        })
    }

    /// Follows a method that changes a list in place.
    fn change_list(
        &mut self,
        member: &Member<'a>,
        owner: Value<'a>,
        name: &str,
        arguments: &[Value<'a>],
    ) -> Option<Value<'a>> {
        let is_list = owner.alternatives().iter().all(|one| matches!(one, Value::List(_)));
        let shared =
            if let Value::List(&[Value::Shared(table)]) = owner { Some(table) } else { None };
        let whole = owner;
        let owner = shared.map_or(owner, |table| self.store.get((table, "value")));
        let (target, list) = match (owner, name, arguments, member.arguments?) {
            (_, "add" | "addrange" | "enqueue" | "append", &[new], _) if is_list => {
                (&member.target, self.list([owner, new]))
            }
            (_, "insert" | "push", &[.., new], _) if is_list => {
                (&member.target, self.list([new.optional(self.arena), owner]))
            }
            (Value::Type("array"), "reverse", &[list], [target @ Node::Variable(_)]) => {
                let items = self.items(list);
                (target, self.list(items.into_iter().rev()))
            }
            (_, "remove" | "removeat" | "sort" | "reverse" | "clear", ..) if is_list => {
                (&member.target, self.some_of(owner))
            }
            _ => return None,
        };
        match shared {
            Some(table) => self.store.set((table, "value"), list),
            None => self.replace_list(target, list),
        }
        // A `StringBuilder` gives itself back.
        Some(if shared.is_some() && name == "append" { whole } else { Value::NOTHING })
    }

    /// Any selection of the items, in any order.
    pub fn some_of(&mut self, value: Value<'a>) -> Value<'a> {
        self.map_items(value, |session, one| one.optional(session.arena))
    }

    pub fn entry(&mut self, table: Scope, key: Value<'a>) -> Value<'a> {
        let key = self.name_of(key);
        let mut values = vec![self.stored((table, key), |_| Value::Null)];
        if gap_in(key).is_some() || matches!(values[0], Value::Null) {
            let may_be_it = |name| gap_in(key).or(gap_in(name)).is_some();
            let entries = self.store.entries(table).into_iter();
            values.extend(entries.filter(|(name, _)| may_be_it(name)).map(|(_, value)| value));
        }
        self.any_of(values)
    }

    pub fn property(&mut self, owner: Value<'a>, name: &'a str) -> Value<'a> {
        self.map(owner, |session, owner| match (owner, name) {
            (Value::List(_), "count" | "length") => {
                let items = session.items(owner);
                let is_exact = items.iter().all(Value::is_single);
                if is_exact { Value::Number(items.len() as i64) } else { Value::unknown() }
            }
            (Value::List(_), _) => {
                session.map_items(owner, |session, one| session.property(one, name))
            }
            (Value::Table(table), "keys" | "values")
                if matches!(session.store.get((table, name)), Value::Unset) =>
            {
                let pick = |(key, value)| if name == "keys" { Value::text(key) } else { value };
                session.list(session.store.entries(table).into_iter().map(pick))
            }
            (Value::Table(table), _) => match session.entry(table, Value::text(name)) {
                // It may be one that every object has.
                Value::Null => Value::unknown(),
                value => value,
            },
            (Value::Item(item), _) => session.item_property(*item, name),
            (Value::Type(owner), _) => session.type_property(owner, name),
            (Value::Text(_), "count" | "length") if owner.gap().is_some() => Value::unknown(),
            (Value::Text(text), "length") => Value::Number(text.text.encode_utf16().count() as i64),
            (Value::Text(_), "count") => Value::Number(1),
            // Text also stands for a match, a path and a command.
            (Value::Text(_), "line" | "path" | "value" | "source" | "name" | "localpath") => owner,
            (Value::Text(_), _) => without_secret(session.gap_after(&[owner])),
            (Value::Stream(_), "basestream") => owner,
            _ => Value::unknown(),
        })
    }

    fn item_property(&mut self, item: Item<'a>, name: &'a str) -> Value<'a> {
        let path = item.path;
        match name {
            "fullname" | "path" | "pspath" | "providerpath" => Value::Text(path),
            "psiscontainer" => Value::of_truth(item.is_directory),
            "directory" | "parent" if gap_in(path.text).is_none() => {
                self.item(path.with(path::parent(path.text)), Some(true))
            }
            "directory" | "parent" => self.item(path, None),
            "target" | "linktarget" | "resolvedtarget" if gap_in(path.text).is_none() => {
                let resolved = self.process.workspace().resolve(path.text, true);
                Value::Text(path.with(self.keep(&resolved.path)))
            }
            "basename" if item.is_directory == Some(true) => {
                Value::Text(path.with(path::file_name(path.text)))
            }
            _ => self.path_part(path, name).unwrap_or(Value::unknown()),
        }
    }

    pub fn method(
        &mut self,
        owner: Value<'a>,
        name: &'a str,
        arguments: &[Value<'a>],
    ) -> Value<'a> {
        match (name, arguments) {
            ("foreach", [block @ Value::Block(_), ..]) => {
                return self.for_each(owner, |session, item| session.apply(*block, item));
            }
            ("foreach", [Value::Type(cast)]) => {
                return self.map_items(owner, |session, one| session.cast(cast, one));
            }
            ("foreach", [member, rest @ ..]) => return self.each_member(owner, *member, rest),
            ("where", [test, rest @ ..]) => {
                let kept = self.filter(owner, |session, item| session.apply(*test, item));
                return if rest.is_empty() { kept } else { self.some_of(owner) };
            }
            _ => {}
        }
        if gap_in(name).is_some() {
            self.unresolved("it calls a method whose name the guard cannot follow");
        }
        // Instances are not told apart, so any class's method of this name may be the one.
        let own = self.store.get(self.definition("function", &format!(".{name}")));
        let owners = owner.alternatives();
        let count = owners.len() + usize::from(matches!(own, Value::Block(_)));
        self.branch(count, |session, index| match owners.get(index) {
            Some(&owner) => session.method_of_one(owner, name, arguments),
            None => session.method_of_one(own, "invoke", arguments),
        })
    }

    fn method_of_one(
        &mut self,
        owner: Value<'a>,
        name: &'a str,
        arguments: &[Value<'a>],
    ) -> Value<'a> {
        match (owner, name, arguments) {
            (Value::Type(owner), ..) => self.call_type(owner, name, arguments),
            (Value::Block(_), "getnewclosure", _)
            | (Value::List(_), "toarray" | "clone" | "getenumerator", _) => owner,
            (Value::Block(block), "invoke" | "invokereturnasis", _) => {
                self.invoke(block, Invocation::with(&self.positional(arguments)))
            }
            (Value::Block(_) | Value::Number(_) | Value::Item(_), "tostring", []) => {
                Value::Text(self.text_of(owner))
            }
            (Value::List(_), "contains", &[sought]) => {
                let found = self.binary("contains", owner, sought);
                if self.truth(found) == Some(false) { found } else { Value::unknown() }
            }
            (Value::List(_), "dequeue" | "pop" | "peek", _) => {
                let leaves = self.leaves(owner);
                self.any_of(leaves)
            }
            (Value::List(_), "tostring", _) => self.join(owner, ""),
            (Value::List(_), ..) => {
                self.map_items(owner, |session, one| session.method_of_one(one, name, arguments))
            }
            (Value::Table(table), "add", &[key, value]) => {
                self.set_entry(table, key, value, true);
                Value::NOTHING
            }
            (Value::Table(table), "getenumerator", _) => {
                let pair = |(key, value)| {
                    [("key", Value::text(key)), ("name", Value::text(key)), ("value", value)]
                };
                let entries = self.store.entries(table).into_iter();
                let pairs = Vec::from_iter(entries.map(|entry| self.table(pair(entry))));
                self.list(pairs)
            }
            (Value::Item(item), ..) => self.call_item(*item, name, arguments),
            (Value::Stream(path), ..) => {
                self.use_stream(Arg { text: path, ..Arg::default() }, name, arguments)
            }
            (Value::Text(text), ..) => self.map_all(arguments, |session, arguments| {
                session
                    .string_method(text, name, arguments)
                    .unwrap_or_else(|| session.call_object(owner, name, arguments))
            }),
            _ => self.call_object(owner, name, arguments),
        }
    }

    fn use_stream(&mut self, file: Arg<'a>, name: &str, arguments: &[Value<'a>]) -> Value<'a> {
        match (name, arguments) {
            ("readtoend", _) => self.contents(file, true),
            ("readline", _) => {
                let lines = self.contents(file, false);
                let lines = self.leaves(lines);
                self.any_of(lines.into_iter().chain([Value::Null]))
            }
            ("write" | "writeline", &[text, ..]) => {
                self.write(file, text, if name == "write" { "" } else { "\n" }, true);
                Value::NOTHING
            }
            ("setlength" | "writebyte", _) => {
                self.touch(file, Operation::Write);
                Value::NOTHING
            }
            _ => Value::unknown(),
        }
    }
}
