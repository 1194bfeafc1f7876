//! Running a cmdlet by its entry in [`table`].

mod code;
mod files;
mod listing;
mod objects;
mod table;

pub(super) use listing::Listing;

use super::Session;
use super::bind::{Argument, Formal, Given, bind};
use super::command::Invocation;
use super::store::GLOBALS;
use super::value::Value;
use super::variables::DEFAULTS;
use crate::languages::powershell::syntax::WordKind;
use crate::languages::windows::name_pattern;
use crate::model::access::Operation;

pub(super) struct Cmdlet {
    names: &'static str,
    parameters: &'static str,
    run: for<'a> fn(&mut Session<'a, '_>, &Call<'a>) -> Value<'a>,
}

/// One word of a cmdlet's parameter list.
#[derive(Clone, Copy)]
struct Parameter {
    formal: Formal<'static>,
    is_piped: bool,
    role: &'static str,
}

/// A cmdlet's arguments, each under its parameter's names.
#[derive(Clone)]
pub(super) struct Call<'a> {
    given: Vec<(&'static str, Given<'a>)>,
    rest: Vec<Value<'a>>,
    input: Option<Value<'a>>,
}

impl<'a> Call<'a> {
    fn given(&self, name: &str) -> Option<Given<'a>> {
        let found = self.given.iter().find(|(names, _)| names.split('|').any(|one| one == name));
        found.map(|one| one.1)
    }

    fn value(&self, name: &str) -> Option<Value<'a>> {
        self.given(name).map(|given| given.value)
    }

    /// A parameter's value, or no output.
    fn get(&self, name: &str) -> Value<'a> {
        self.value(name).unwrap_or(Value::NOTHING)
    }

    /// Whether a switch may be on.
    fn has(&self, name: &str) -> bool {
        self.value(name).is_some_and(|value| !matches!(value, Value::Bool(false)))
    }

    /// Whether a switch is surely on.
    fn is_on(&self, name: &str) -> bool {
        matches!(self.value(name), Some(Value::Bool(true)))
    }

    fn given_input(&self) -> Option<Value<'a>> {
        self.input.or(self.value("InputObject"))
    }

    fn input(&self) -> Value<'a> {
        self.given_input().unwrap_or(Value::NOTHING)
    }

    fn values(&self) -> impl Iterator<Item = Value<'a>> {
        self.given.iter().map(|(_, given)| given.value).chain(self.rest.iter().copied())
    }
}

impl Cmdlet {
    /// A name that is an alias only on Windows counts as one if `takes_aliases`, or if a parameter
    /// of the cmdlet shows that it is meant.
    pub fn named(
        name: &str,
        takes_aliases: bool,
        arguments: &[Argument<'_>],
    ) -> Option<&'static Self> {
        let is_named = |cmdlet: &&Self| {
            cmdlet.names.split(' ').any(|known| match known.strip_suffix('?') {
                Some("curl" | "wget") if known[..4] == *name => cmdlet.is_meant_by(arguments),
                Some(alias) if !alias.is_empty() => {
                    alias == name && (takes_aliases || cmdlet.is_meant_by(arguments))
                }
                _ => known.eq_ignore_ascii_case(name),
            })
        };
        // A name that means nothing else is tried with `Get-` before it.
        let is_noun = |cmdlet: &&Self| {
            let noun = cmdlet.name().strip_prefix("Get-");
            noun.is_some_and(|noun| noun.eq_ignore_ascii_case(name))
                && !crate::programs::table::knows(name)
        };
        table::CMDLETS.iter().find(is_named).or_else(|| table::CMDLETS.iter().find(is_noun))
    }

    fn name(&self) -> &'static str {
        self.names.split([' ', '?']).next().unwrap_or(self.names)
    }

    fn is_meant_by(&self, arguments: &[Argument<'_>]) -> bool {
        let is_own = |written: &str| {
            let mut names =
                self.parameters().flat_map(|parameter| parameter.formal.names.split('|'));
            written.len() > 2 && names.any(|name| name.eq_ignore_ascii_case(written))
        };
        arguments.iter().any(|one| matches!(one.kind, WordKind::Parameter(name) if is_own(name.trim_end_matches(':'))))
    }

    fn parameters(&self) -> impl Iterator<Item = Parameter> {
        self.parameters.split_whitespace().chain(table::COMMON.split_whitespace()).map(|word| {
            let (marked, role) = word.split_once(':').unwrap_or((word, ""));
            let names = marked.trim_end_matches(['!', '@', '<']);
            let shorthand = table::SHORTHANDS.iter().find(|(short, _)| *short == names);
            let names = shorthand.map_or(names, |(_, long)| long);
            let (is_switch, is_positional) = (marked.contains('!'), marked.contains('@'));
            let formal = Formal { names, is_switch, is_positional };
            Parameter { formal, is_piped: marked.contains('<'), role }
        })
    }
}

impl<'a> Session<'a, '_> {
    pub fn run_cmdlet(&mut self, cmdlet: &Cmdlet, invocation: Invocation<'_, 'a>) -> Value<'a> {
        let parameters = Vec::from_iter(cmdlet.parameters());
        let formals = Vec::from_iter(parameters.iter().map(|one| one.formal));
        let mut binding = bind(&formals, invocation.arguments);
        let defaults = bind(&formals, &self.default_arguments(cmdlet));
        for (given, default) in binding.given.iter_mut().zip(defaults.given) {
            *given = given.or(default);
        }
        let given = formals.iter().zip(binding.given);
        let given = given.filter_map(|(formal, given)| Some((formal.names, given?)));
        let rest = binding.rest.iter().map(|given| given.value).collect();
        let call = Call { given: given.collect(), rest, input: invocation.input };
        if call.is_on("WhatIf") {
            return Value::NOTHING;
        }
        let piped = parameters.iter().find(|one| one.is_piped).map(|one| one.formal.names);
        let has_block = call.given.iter().any(|(_, given)| matches!(given.value, Value::Block(_)));
        let run = |session: &mut Self, mut call: Call<'a>| {
            let open = piped.filter(|&names| call.given.iter().all(|one| one.0 != names));
            if let Some((names, value)) = open.zip(call.input) {
                call.given.push((names, Given { name: "", value, span: session.at }));
                call.input = None;
            }
            session.run_call(cmdlet, &parameters, &call)
        };
        let output = match call.input {
            // A block in place of a value is run for each item.
            Some(input) if has_block && piped.is_some() => self.for_each(input, |session, item| {
                let mut call = Call { input: Some(item), ..call.clone() };
                for (_, given) in &mut call.given {
                    given.value = session.apply(given.value, item);
                }
                run(session, call)
            }),
            _ => run(self, call.clone()),
        };
        if let Some(name) = call.get("OutVariable").known_text() {
            self.set_variable(name.trim_start_matches('+'), self.list([output]));
        }
        if let Some(name) = call.get("PipelineVariable").known_text() {
            let leaves = self.leaves(output);
            self.set_variable(name, self.any_of(leaves));
        }
        output
    }

    fn default_arguments(&mut self, cmdlet: &Cmdlet) -> Vec<Argument<'a>> {
        let Value::Table(table) = self.store.get((GLOBALS, DEFAULTS)) else { return Vec::new() };
        let argument = |(key, value): (&'a str, _)| {
            let (command, name) = key.split_once(':')?;
            let kind = WordKind::Parameter(self.keep(&format!("{name}:")));
            let argument = Argument { kind, value: Some(value), span: self.at };
            name_pattern(command).matches(cmdlet.name()).then_some(argument)
        };
        self.store.entries(table).into_iter().filter_map(argument).collect()
    }

    fn run_call(
        &mut self,
        cmdlet: &Cmdlet,
        parameters: &[Parameter],
        call: &Call<'a>,
    ) -> Value<'a> {
        let is_path =
            |one: &Parameter| !one.role.is_empty() || one.formal.names.contains("LiteralPath");
        self.process.attribute(cmdlet.name(), Some(self.at));
        if !parameters.iter().any(is_path) {
            return (cmdlet.run)(self, call);
        }
        self.in_each_location(|session| {
            for parameter in parameters {
                let operation = match parameter.role {
                    "read" => Operation::Read,
                    "write" => Operation::Write,
                    "edit" => Operation::Edit,
                    _ => continue,
                };
                let name = parameter.formal.names.split('|').next().unwrap_or_default();
                session.touch_files(call, name, operation);
            }
            (cmdlet.run)(session, call)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_belongs_to_two_cmdlets() {
        let names = table::CMDLETS.iter().flat_map(|cmdlet| cmdlet.names.split(' '));
        let mut names = Vec::from_iter(names.map(|name| name.trim_end_matches('?').to_lowercase()));
        names.sort();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }

    #[test]
    fn every_role_is_one_that_is_applied() {
        let mut parameters = table::CMDLETS.iter().flat_map(Cmdlet::parameters);
        assert!(parameters.all(|one| ["", "read", "write", "edit"].contains(&one.role)));
    }
}
