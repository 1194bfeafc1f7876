//! An abstract interpreter for shell syntax trees. Knows nothing of hosts or rule syntax.
//!
//! It follows a call as the shell would, but with sets of values where the shell has one, and
//! tells an [`Observer`] of each access. It runs nothing.

mod arithmetic;
mod builtins;
mod condition;
mod control;
mod doubt;
mod expand;
mod external;
mod files;
mod interpreter;
mod loads;
mod loops;
mod map;
mod nested;
mod process;
mod redirect;
mod separators;
mod simple;
mod state;
mod stream;
mod trial;
mod variable;
mod variables;

use bumpalo::Bump;

use crate::follow::Observer;
use crate::follow::Process;
use crate::model::access::Operation;
use crate::model::call::{Action, LoadedFile, Step, ToolCall};
use crate::model::environment::Environment;
use crate::model::limits::{self, Limit};
use crate::model::path;
use crate::model::span::Span;
use crate::model::value::Arg;
use crate::programs::patch;
use crate::workspace::Workspace;
use interpreter::Interpreter;

/// Follows every step of `call`, and then what a host would load from the files that it writes.
pub fn follow<'a>(
    call: &'a ToolCall,
    loaded_files: &[LoadedFile],
    workspace: &'a Workspace,
    environment: &'a Environment,
    arena: &'a Bump,
    observer: &'a mut dyn Observer,
) {
    let mut interpreter = Interpreter::new(arena, workspace, environment, observer);
    interpreter.unhooked_input = call.unhooked_input;
    for (index, step) in call.steps.iter().enumerate() {
        interpreter.step(index, step);
    }
    // Steps may run at the same time, so an earlier one can use a link that a later one makes.
    if call.steps.len() > 1 && workspace.has_new_links() {
        for (index, step) in call.steps.iter().enumerate() {
            interpreter.step(index, step);
        }
    }
    interpreter.follow_loads(call, loaded_files);
    // A loop that ran out of time in the last command has left its work undone.
    if let Err(limit) = workspace.deadline().check() {
        interpreter.halt(limit);
    }
}

impl<'a> Interpreter<'a> {
    fn step(&mut self, index: usize, step: &'a Step) {
        if self.is_halted() {
            return;
        }
        self.observer.begin_step(index);
        self.reset(&step.cwd);
        let word = |text: &'a str| Arg { text, ..Arg::default() };
        if matches!(step.action, Action::Shell { .. } | Action::Spawn(_)) {
            self.touch(word(self.cwd), Operation::Enter);
        }
        match &step.action {
            Action::Shell { script, .. } if script.len() > limits::COMMAND_BYTES => {
                self.exceed(Limit::Command);
            }
            Action::Shell { script, dialect } => {
                self.text = script;
                let whole = Arg { span: Span::new(0, script.len()), ..word(script) };
                self.shell(whole, *dialect, &[]);
            }
            Action::Spawn(argv) | Action::Search(argv) => {
                self.spawn(&argv.iter().map(|text| word(text)).collect::<Vec<_>>());
            }
            Action::File { path, operation } => {
                let normal = self.keep(path::normalize(self.absolute(path)));
                self.touch(word(normal), *operation);
            }
            Action::Glob { pattern, operation } => {
                for found in self.expand_host_glob(pattern) {
                    self.touch(found, *operation);
                }
            }
            Action::Patch(text) => patch::apply_envelope(self, word(text)),
            Action::Prompt { text, syntaxes } => self.expand_prompt(text, syntaxes),
            Action::Skill { glob, arguments } => self.expand_skill(glob, arguments),
        }
    }
}
