//! The cmdlets that run code, or define what a name means.

use super::{Call, Invocation, Session, Value};
use crate::languages::powershell::session::paths::LOCATION;
use crate::languages::powershell::session::store::SESSION;
use crate::languages::windows::name_pattern;
use crate::model::value::OBSCURED;

impl<'a> Session<'a, '_> {
    /// A path such as `env:PATH`, which is also a variable's name.
    fn drive_name(&self, path: Value<'a>) -> Option<&'a str> {
        let text = path.known_text()?;
        let drive = self.lower(text.split_once(':')?.0);
        matches!(drive, "env" | "variable" | "function" | "alias").then_some(text)
    }

    pub fn drive_value(&mut self, path: Value<'a>) -> Option<Value<'a>> {
        self.drive_name(path).map(|name| self.variable(name))
    }

    pub fn set_drive_value(&mut self, path: Value<'a>, value: Value<'a>) {
        if let Some(name) = self.drive_name(path) {
            self.set_variable(name, value);
        } else if self.each_text(path).iter().any(|it| self.lower(it.text).starts_with("env:")) {
            self.note_setting("", value);
        }
    }
}

pub fn set_variable<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let scope = if call.has("Scope") { "script:" } else { "" };
    for name in session.each_text(call.get("Name")) {
        let name = session.keep(&[scope, name.text].concat());
        session.set_variable(name, call.value("Value").unwrap_or(Value::Null));
    }
    Value::NOTHING
}

pub fn get_variable<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    session.map_items(call.get("Name"), |session, name| {
        let name = session.text_of(name).text;
        if call.has("ValueOnly") { session.variable(name) } else { session.reference(name) }
    })
}

pub fn set_item<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    session.set_drive_value(call.get("Path"), call.get("Value"));
    Value::NOTHING
}

pub fn set_alias<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    for name in session.texts(call.get("Name")) {
        session.store.set(session.definition("alias", name.text), call.get("Value"));
    }
    Value::NOTHING
}

/// A command stands as its name. A wildcard gives the modelled cmdlets that it matches.
pub fn get_command<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let names = call.value("Name").unwrap_or(Value::text(OBSCURED));
    let found = session.map_items(names, |session, name| {
        let wildcard = name.known_text().filter(|name| name.contains(['*', '?', '[']));
        let Some(pattern) = wildcard.map(name_pattern) else { return name };
        let names = super::table::CMDLETS.iter().flat_map(|cmdlet| cmdlet.names.split([' ', '?']));
        let names = names.filter(|name| pattern.matches(name));
        session.any_of(names.map(Value::text).chain([Value::unknown()]))
    });
    found.optional(session.arena)
}

pub fn invoke_expression<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    session.for_each(call.get("Command"), Session::run_text)
}

/// A remote or background block is followed as if it ran here, in a scope of its own.
pub fn invoke_command<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let values = session.items(call.get("ArgumentList"));
    let arguments = session.positional(&values);
    let invocation = Invocation { input: call.given_input(), ..Invocation::with(&arguments) };
    let named = [call.get("InitializationScript"), call.get("ScriptBlock")];
    let blocks = session.list([&named[..], &call.rest].concat());
    session.maybe(|session| {
        if let Some(directory) = call.value("WorkingDirectory") {
            let entered = session.each_file(directory, |session, directory| {
                Value::text(session.full_path(directory.text))
            });
            session.store.set((SESSION, LOCATION), entered);
        }
        let run = |session: &mut Session<'a, '_>, file| session.run_file(file, invocation);
        let mut output = vec![session.each_file(call.get("FilePath"), run)];
        for block in session.leaves(blocks) {
            if let Value::Block(_) = block {
                output.push(session.call(block, invocation));
            }
        }
        session.output(output)
    })
}

pub fn measure_command<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let block = call.get("Expression");
    session.for_each(call.input.unwrap_or(Value::Null), |session, item| session.apply(block, item));
    Value::unknown()
}

/// A module that is named by its file is followed like a dotted script.
pub fn import_module<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    session.each_file(call.get("Name"), |session, file| match file.text.contains(['/', '.']) {
        true => session.run_file(file, Invocation::INLINE),
        false => Value::NOTHING,
    });
    Value::NOTHING
}

/// C# is not followed, so its words are checked.
pub fn add_type<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    for source in session.texts(call.get("TypeDefinition")) {
        session.check_words(source.text);
    }
    Value::NOTHING
}

pub fn start_process<'a>(session: &mut Session<'a, '_>, call: &Call<'a>) -> Value<'a> {
    let (line, directory) = (call.value("ArgumentList"), call.value("WorkingDirectory"));
    session.start_process(call.get("FilePath"), line, directory);
    Value::unknown()
}
