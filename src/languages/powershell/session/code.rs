//! Running script blocks, code that is met as text, and script files.

use super::Session;
use super::bind::{Formal, bind};
use super::command::Invocation;
use super::value::Value;
use crate::follow::doubt;
use crate::follow::effort::Effort;
use crate::languages::powershell::syntax::{self, Block, Jump, Parameter, WordKind};
use crate::languages::windows::load_script;
use crate::model::access::Operation;
use crate::model::limits::{self, Limit};
use crate::model::path;
use crate::model::value::{Arg, OBSCURED};

/// How many calls of one block may be running at once.
const RECURSION: usize = 32;

impl<'a> Session<'a, '_> {
    pub fn invoke(&mut self, block: &'a Block<'a>, invocation: Invocation<'_, 'a>) -> Value<'a> {
        let Invocation { arguments, input, is_dotted } = invocation;
        let mut values =
            Vec::from_iter(arguments.iter().filter_map(|argument| argument.value).chain(input));
        values.extend([self.variable("_"), self.variable("pwd")]);
        let running = Vec::from_iter(self.calls.iter().filter(|call| std::ptr::eq(call.0, block)));
        let is_same = |other: &[Value<'a>]| {
            other.len() == values.len() && other.iter().zip(&values).all(|(a, b)| a.is(b))
        };
        if running.iter().any(|call| is_same(&call.1)) {
            return Value::unknown();
        }
        if running.len() >= if self.is_over_allowance() { 1 } else { RECURSION } {
            self.unresolved("it recurses further than the guard can follow");
            return Value::text(OBSCURED);
        }
        self.calls.push((block, values));
        if !is_dotted {
            self.scopes.push(self.store.new_scope());
        }
        self.set_parameters(block, invocation);
        let run = |session: &mut Self, nodes| {
            session.catching(&Jump::ALL, |session| session.statements(nodes))
        };
        let mut output = vec![run(self, block.begin)];
        if !block.process.is_empty() {
            let takes_items = |one: &&Parameter<'a>| one.is_piped && input.is_some();
            output.push(self.for_each(input.unwrap_or(Value::Null), |session, item| {
                for parameter in block.parameters.iter().filter(takes_items) {
                    session.set_variable(parameter.name, item);
                }
                session.with_item(item, |session| run(session, block.process))
            }));
        }
        output.push(run(self, block.end));
        if !is_dotted {
            self.scopes.pop();
        }
        self.calls.pop();
        self.output(output)
    }

    fn set_parameters(&mut self, block: &'a Block<'a>, invocation: Invocation<'_, 'a>) {
        let Invocation { arguments, input, is_dotted } = invocation;
        if is_dotted && block.parameters.is_empty() && arguments.is_empty() && input.is_none() {
            return;
        }
        let formals = block.parameters.iter().map(|one| Formal {
            names: one.name,
            is_switch: one.is_switch,
            is_positional: !one.is_switch,
        });
        let binding = bind(&Vec::from_iter(formals), arguments);
        let mut bound = Vec::new();
        for (parameter, given) in block.parameters.iter().zip(binding.given) {
            bound.extend(given.map(|given| (parameter.name, given.value)));
            let value = match (given, parameter.default, input) {
                (Some(given), ..) => given.value,
                (None, _, Some(input)) if parameter.is_piped => input,
                (None, Some(default), _) => self.evaluate(&default),
                _ if parameter.is_switch => Value::Bool(false),
                // A type would make it empty text or zero.
                _ => self.any_of([Value::Null, Value::text("")]),
            };
            self.set_variable(parameter.name, value);
        }
        let mut rest = Vec::from_iter(binding.rest.iter().map(|given| given.value));
        if block.parameters.is_empty() {
            rest.clear();
            for argument in arguments {
                if let WordKind::Parameter(name) = argument.kind {
                    rest.push(Value::text(self.keep(&format!("-{name}"))));
                }
                rest.extend(argument.value);
            }
        }
        let bound = self.table(bound);
        self.set_variable("psboundparameters", bound);
        self.set_variable("args", self.list(rest));
        self.set_variable("input", input.unwrap_or(Value::NOTHING));
    }

    /// A block's result for one item. Anything else is its own result.
    pub fn apply(&mut self, code: Value<'a>, item: Value<'a>) -> Value<'a> {
        self.map(code, |session, code| match code {
            Value::Block(block) => {
                session.with_item(item, |session| session.invoke(block, Invocation::INLINE))
            }
            _ => code,
        })
    }

    /// Follows the blocks in `value` or its tables, which something may run on `input`.
    pub fn run_blocks(&mut self, value: Value<'a>, input: Value<'a>) {
        for leaf in self.leaves(value) {
            let entries = match leaf {
                Value::Table(table) => self.store.entries(table),
                _ => vec![("", leaf)],
            };
            for (_, code) in entries.into_iter().filter(|(_, code)| matches!(code, Value::Block(_)))
            {
                self.for_each(input, |session, item| {
                    session.maybe(|session| session.apply(code, item))
                });
            }
        }
    }

    pub fn run_handlers(&mut self) {
        let mut handlers = std::mem::take(&mut self.handlers);
        handlers.sort_by_key(|&block| std::ptr::from_ref(block));
        handlers.dedup_by_key(|block| std::ptr::from_ref(*block));
        for block in handlers {
            let arguments = self.positional(&vec![Value::unknown(); block.parameters.len()]);
            self.maybe(|session| session.invoke(block, Invocation::with(&arguments)));
        }
    }

    /// Parses `code` and hands it to `run`. What does not parse is then checked word by word.
    pub fn run_code(
        &mut self,
        code: &'a str,
        run: impl FnOnce(&mut Self, &'a Block<'a>) -> Value<'a>,
    ) -> Value<'a> {
        if code.len() > limits::COMMAND_BYTES {
            self.exceed(Limit::Command);
        }
        self.require(Effort::needed_for(code));
        if code.contains(OBSCURED) {
            self.unresolved("it runs code that is built in a way the guard cannot follow");
        }
        self.nested(|session| {
            let script = syntax::parse(session.arena, code.trim_start_matches('\u{FEFF}'));
            let Ok(script) = script.map_err(|limit| session.exceed(limit)) else {
                return Value::NOTHING;
            };
            let output = run(session, script.block);
            session.check_words(script.unparsed);
            output
        })
    }

    /// Takes each word of text that is not followed as a possible path.
    pub fn check_words(&mut self, text: &'a str) {
        for (word, operation) in doubt::unparsed_words(text, ";|&()<>={},") {
            if !self.provenance.counts_possible_accesses() || !self.step() {
                return;
            }
            let path = self.keep(&word.replace(|c| syntax::is_quote(c) || c == '`', ""));
            self.process.attribute("", None);
            self.located(self.place(word), |session| {
                session.each_file(Value::text(path), |session, file| {
                    session.touch(file, operation);
                    Value::NOTHING
                })
            });
        }
    }

    pub fn compile(&mut self, code: Value<'a>) -> Value<'a> {
        let code = self.string(code);
        self.map(code, |session, code| {
            session.run_code(session.text_of(code).text, |_, block| Value::Block(block))
        })
    }

    /// Runs text in the current scope.
    pub fn run_text(&mut self, code: Value<'a>) -> Value<'a> {
        let texts = self.texts(code);
        let run = |session: &mut Self, block| session.invoke(block, Invocation::INLINE);
        self.branch(texts.len(), |session, index| session.run_code(texts[index].text, run))
    }

    pub fn expand_string(&mut self, text: Value<'a>) -> Value<'a> {
        let text = self.string(text);
        self.map(text, |session, text| {
            let settled = session.settle(session.text_of(text));
            let template =
                settled.and_then(|text| syntax::parse_template(session.arena, text.text));
            match template.filter(|_| text.gap() != Some(OBSCURED)) {
                Some(template) => session.evaluate(&template),
                None => session.run_text(Value::text(OBSCURED)),
            }
        })
    }

    pub fn run_file(&mut self, file: Arg<'a>, invocation: Invocation<'_, 'a>) -> Value<'a> {
        self.require(self.effort_for_writes);
        let Some(file) = self.settle(file) else { return Value::NOTHING };
        for argument in invocation.arguments {
            let value = argument.value.unwrap_or(Value::NOTHING);
            self.located(argument.span, |session| session.touch_paths(value, Operation::Mention));
        }
        let path = self.full_path(file.text);
        let script = load_script(self.process, file).filter(|_| !self.files.contains(&path));
        let Some(script) = script else { return Value::unknown() };

        let outer =
            (self.provenance, self.variable("psscriptroot"), self.variable("pscommandpath"));
        self.provenance = script.provenance.run_by(self.provenance);
        self.files.push(path);
        self.set_script(Value::text(path::parent(path)), Value::text(path));
        let output = self.branch(script.texts.len(), |session, index| {
            session.run_code(script.texts[index], |session, block| {
                session.call(Value::Block(block), invocation)
            })
        });
        self.set_script(outer.1, outer.2);
        self.files.pop();
        self.provenance = outer.0;
        output
    }

    fn set_script(&mut self, directory: Value<'a>, file: Value<'a>) {
        let command = self.table([("path", file), ("definition", file), ("source", file)]);
        let invocation = self.table([("mycommand", command)]);
        self.set_variable("psscriptroot", directory);
        self.set_variable("pscommandpath", file);
        self.set_variable("myinvocation", invocation);
    }
}
