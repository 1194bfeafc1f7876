//! The cmdlets that only pass items on, choose among them or make new ones.

use super::{Call, Session, Value};
use crate::model::bytes;
use crate::model::value::UNKNOWN;

impl<'a> Session<'a, '_> {
    /// A property or a method of each item.
    pub fn each_member(
        &mut self,
        input: Value<'a>,
        name: Value<'a>,
        arguments: &[Value<'a>],
    ) -> Value<'a> {
        let name = self.name_of(name);
        self.for_each(input, |session, item| {
            let property = session.property(item, name);
            if arguments.is_empty() && property.gap().is_none() {
                return property;
            }
            let result = session.method(item, name, arguments);
            let is_text = item.alternatives().iter().any(|one| one.known_text().is_some());
            if arguments.is_empty() && !is_text { property } else { result }
        })
    }

    pub fn filter(
        &mut self,
        input: Value<'a>,
        mut test: impl FnMut(&mut Self, Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        self.for_each(input, |session, item| {
            let verdict = test(session, item);
            match (session.truth(verdict), item) {
                (Some(true), _) => item,
                (Some(false), _) => Value::NOTHING,
                // It no longer stands for the whole listing.
                (None, Value::Item(whole)) => {
                    session.item(whole.path, whole.is_directory).optional(session.arena)
                }
                (None, _) => item.optional(session.arena),
            }
        })
    }

    /// Follows the blocks among a cmdlet's arguments, such as calculated properties.
    fn calculate(&mut self, call: &Call<'a>) {
        self.run_blocks(self.list(call.values()), call.input.unwrap_or(Value::unknown()));
    }

    /// The name and value that one `-Property` of `Select-Object` gives to `item`.
    fn selected_field(&mut self, item: Value<'a>, property: Value<'a>) -> (&'a str, Value<'a>) {
        let name = self.name_of(property);
        match property {
            Value::Table(table) => {
                let entries = self.store.entries(table);
                let find = |initials: &[char]| {
                    let entry = entries.iter().find(|(key, _)| key.starts_with(initials));
                    entry.map_or(Value::Null, |entry| entry.1)
                };
                (self.text_of(find(&['n', 'l'])).text, self.apply(find(&['e']), item))
            }
            Value::Block(_) => (name, self.apply(property, item)),
            _ => (name, self.property(item, name)),
        }
    }

    fn of_json(&mut self, json: serde_json::Value) -> Value<'a> {
        use serde_json::Value as Json;
        match json {
            Json::Null => Value::Null,
            Json::Bool(truth) => Value::Bool(truth),
            Json::Number(number) => number.as_i64().map_or(Value::unknown(), Value::Number),
            Json::String(text) => Value::text(self.keep(&bytes::escape(text))),
            Json::Array(items) => {
                let items = Vec::from_iter(items.into_iter().map(|item| self.of_json(item)));
                self.list(items)
            }
            Json::Object(fields) => {
                let field = |(key, value): (String, _)| (self.keep(&key), self.of_json(value));
                let fields = Vec::from_iter(fields.into_iter().map(field));
                self.table(fields)
            }
        }
    }
}

pub fn nothing<'a>(_: &mut Session<'a, '_>, _: &Call<'a>) -> Value<'a> {
    Value::NOTHING
}

pub fn show<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    session.show(&Vec::from_iter(call.values().chain(call.input)));
    Value::NOTHING
}

pub fn save<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    session.save(&Vec::from_iter(call.values().chain(call.input)));
    Value::NOTHING
}

pub fn unknown<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    session.calculate(call);
    Value::unknown()
}

pub fn some<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    session.calculate(call);
    match call.given_input() {
        Some(whole @ Value::Item(_)) => whole,
        Some(input) => session.some_of(input),
        None => session.any_of(call.values().chain([Value::unknown()])),
    }
}

pub fn rendered<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    session.calculate(call);
    let given = Vec::from_iter(call.values().chain(call.input));
    if session.secrets_among(&given).is_empty() {
        return session.gap_after(&given);
    }
    // With input, the arguments name the properties to show.
    let names = session.leaves(session.list(call.rest.iter().copied()));
    let is_name = |name: &Value<'a>| {
        name.known_text().is_some_and(|name| name.starts_with(char::is_alphabetic))
    };
    let shown = match call.input {
        Some(input) if !names.is_empty() && names.iter().all(is_name) => {
            Vec::from_iter(names.iter().map(|&name| session.property(input, session.name_of(name))))
        }
        _ => given,
    };
    let secrets = session.secrets_among(&shown);
    Value::text(session.keep(&[UNKNOWN, &secrets].concat()))
}

pub fn for_each<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let input = call.given_input().unwrap_or(Value::Null);
    let mut blocks =
        [vec![call.get("Process"), call.get("RemainingScripts")], call.rest.clone()].concat();
    if let Value::Text(_) = blocks[0] {
        let arguments =
            session.items(session.list([&[call.get("ArgumentList")], &*call.rest].concat()));
        return session.each_member(input, blocks[0], &arguments);
    }
    blocks = session.items(session.list(blocks));
    // Of several, the first runs at the start and the last at the end.
    let begin = call.value("Begin").or_else(|| (blocks.len() > 1).then(|| blocks.remove(0)));
    let end =
        call.value("End").or_else(|| (blocks.len() > 1).then(|| blocks.remove(blocks.len() - 1)));
    let mut output = Vec::from_iter(begin.map(|block| session.apply(block, Value::Null)));
    output.push(session.for_each(input, |session, item| {
        let results = Vec::from_iter(blocks.iter().map(|&block| session.apply(block, item)));
        Value::output(session.arena, &results)
    }));
    output.extend(end.map(|block| session.apply(block, Value::Null)));
    session.output(output)
}

pub fn where_object<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let test = call.get("FilterScript");
    session.filter(call.input(), |session, item| {
        let Some(name) = test.known_text() else { return session.apply(test, item) };
        let property = session.property(item, session.lower(name));
        match call.given("EQ") {
            Some(operator) => {
                session.binary(session.lower(operator.name), property, call.get("Value"))
            }
            None if call.has("Not") => session.unary("not", property),
            None => property,
        }
    })
}

/// An item with no secret keeps all its properties, and gains the calculated ones.
pub fn select<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let limits = ["First", "Last", "Skip", "SkipLast", "Index", "SkipIndex", "Unique"];
    let mut items = call.input();
    if limits.iter().any(|name| call.has(name)) && !matches!(items, Value::Item(_)) {
        items = session.some_of(items);
    }
    let properties = session.leaves(call.get("Property"));
    let is_narrowed = !properties.is_empty()
        && properties.iter().all(|property| property.known_text() != Some("*"))
        && !session.secrets_among(&[items]).is_empty();
    if is_narrowed || properties.iter().any(|property| property.known_text().is_none()) {
        items = session.for_each(items, |session, item| {
            let fields = properties.iter().map(|&property| session.selected_field(item, property));
            let fields = Vec::from_iter(fields);
            session.table(fields)
        });
    }
    match call.value("ExpandProperty") {
        Some(name) => session.property(items, session.name_of(name)),
        None => items,
    }
}

pub fn group<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let members = some(session, call);
    let name = session.gap_after(&[members]);
    session.table([("group", members), ("name", name)]).optional(session.arena)
}

pub fn write_output<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    Value::output(session.arena, &[call.given_input().as_slice(), &call.rest].concat())
}

pub fn out_string<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let end = if call.has("NoNewline") { "" } else { "\n" };
    if call.has("Stream") { call.input() } else { session.join(call.input(), end) }
}

pub fn join_string<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    if call.has("Property") || !call.rest.is_empty() {
        session.calculate(call);
        return session.obscured(&[call.input()]);
    }
    session.binary("join", call.input(), call.value("Separator").unwrap_or(Value::text("")))
}

pub fn from_json<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let text = session.join(call.input(), "\n");
    session.map(text, |session, text| {
        match text.known_text().map(|json| serde_json::from_str(&bytes::restore(json))) {
            Some(Ok(json)) => session.of_json(json),
            _ => session.unfollowed(text, &[]),
        }
    })
}

pub fn new_object<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let arguments = match call.get("ArgumentList") {
        Value::List(arguments) => arguments.to_vec(),
        only => vec![only],
    };
    let name = session.string(call.get("TypeName"));
    let owner = session.cast("type", name);
    let object = session.method(owner, "new", &arguments);
    call.value("Property").unwrap_or(object)
}
