//! Pipelines, and finding what a command's name means.

use super::Session;
use super::bind::Argument;
use super::cmdlets::Cmdlet;
use super::store::GLOBALS;
use super::value::Value;
use crate::languages::powershell::syntax::{Stage, StageKind};
use crate::model::value::Arg;

/// A command with its arguments and input.
#[derive(Clone, Copy)]
pub(super) struct Invocation<'i, 'a> {
    pub arguments: &'i [Argument<'a>],
    pub input: Option<Value<'a>>,
    pub is_dotted: bool,
}

impl<'i, 'a> Invocation<'i, 'a> {
    /// In the caller's scope, with no arguments or input.
    pub const INLINE: Self = Self { arguments: &[], input: None, is_dotted: true };

    /// In a scope of its own, with no input.
    pub fn with(arguments: &'i [Argument<'a>]) -> Self {
        Self { arguments, input: None, is_dotted: false }
    }
}

impl<'a> Session<'a, '_> {
    pub fn pipeline(&mut self, stages: &[Stage<'a>]) -> Value<'a> {
        let mut flowing = None;
        for (index, stage) in stages.iter().enumerate() {
            let start = self.store.mark();
            let span = self.place(stage.source);
            flowing = Some(self.located(span, |session| session.stage(stage, flowing)));
            // Stages really take turns, so a later one sees each value that this one has set.
            if index + 1 < stages.len() {
                let passed =
                    self.store.since(start).filter(|&(slot, _)| slot.0 >= GLOBALS && slot.1 != "_");
                self.store.admit(self.arena, passed.collect());
            }
        }
        flowing.unwrap_or(Value::NOTHING)
    }

    fn stage(&mut self, stage: &Stage<'a>, input: Option<Value<'a>>) -> Value<'a> {
        let head = self.evaluate(&stage.head);
        let arguments = self.arguments(stage.words);
        let targets =
            Vec::from_iter(stage.redirections.iter().map(|one| self.evaluate(&one.target)));
        let mut output = match stage.kind {
            StageKind::Expression => head,
            kind => {
                let is_dotted = kind == StageKind::Dotted;
                let invocation = Invocation { arguments: &arguments, input, is_dotted };
                let commands = self.leaves(head);
                self.branch(commands.len(), |session, arm| session.call(commands[arm], invocation))
            }
        };
        for (redirection, target) in stage.redirections.iter().zip(targets) {
            let written = match redirection.takes_output {
                true => std::mem::replace(&mut output, Value::NOTHING),
                false => Value::unknown(),
            };
            self.process.attribute("", None);
            self.located(self.place(redirection.source), |session| {
                session.in_each_location(|session| {
                    for file in session.expanded(target) {
                        session.write(file, written, "\n", redirection.append);
                    }
                    Value::NOTHING
                })
            });
        }
        output
    }

    pub fn call(&mut self, command: Value<'a>, invocation: Invocation<'_, 'a>) -> Value<'a> {
        self.nested(|session| match command {
            Value::Block(block) => session.invoke(block, invocation),
            _ => match session.settle(session.text_of(command)) {
                Some(name) => session.call_defined(name, &["alias", "function"], invocation),
                None => Value::NOTHING,
            },
        })
    }

    /// Looks `name` up among the script's own definitions of these kinds, and then further.
    fn call_defined(
        &mut self,
        name: Arg<'a>,
        kinds: &[&str],
        invocation: Invocation<'_, 'a>,
    ) -> Value<'a> {
        let Some((kind, others)) = kinds.split_first() else {
            return self.call_named(name, invocation);
        };
        let defined = self.store.get(self.definition(kind, name.text));
        let meanings = defined.alternatives();
        self.branch(meanings.len(), |session, index| match meanings[index] {
            Value::Unset => session.call_defined(name, others, invocation),
            code @ Value::Text(_) if *kind == "function" => {
                let block = session.compile(code);
                session.call(block, invocation)
            }
            meaning => session.call(meaning, invocation),
        })
    }

    fn call_named(&mut self, name: Arg<'a>, invocation: Invocation<'_, 'a>) -> Value<'a> {
        let lowercase = self.lower(name.text);
        if let Some(target @ (".." | "\\" | "~")) = lowercase.strip_prefix("cd") {
            let arguments = self.positional(&[Value::text(target)]);
            return self
                .call_named(name.with("cd"), Invocation { arguments: &arguments, ..invocation });
        }
        let module = lowercase.strip_prefix("microsoft.powershell.");
        let bare =
            module.and_then(|rest| rest.split_once(['\\', '/'])).map_or(lowercase, |split| split.1);
        let input = invocation.input.unwrap_or(Value::NOTHING);
        let takes_aliases =
            self.is_windows || self.leaves(input).iter().any(|one| matches!(one, Value::Item(_)));
        match Cmdlet::named(bare, takes_aliases, invocation.arguments) {
            Some(cmdlet) => self.run_cmdlet(cmdlet, invocation),
            None => self.in_each_location(|session| session.run_external(name, invocation)),
        }
    }
}
