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

use crate::access::{Access, Operation, Origin, Permission};
use crate::call::{Action, LoadedFile, Step, ToolCall};
use crate::environment::Environment;
use crate::limits::{self, Limit};
use crate::programs::{Process, patch};
use crate::span::Span;
use crate::value::Arg;
use crate::workspace::sweep::Sweep;
use crate::workspace::{Workspace, path};
use interpreter::Interpreter;

/// Receives what a call would do, and answers the few questions that need a policy.
pub trait Observer {
    /// What follows belongs to this step of the call.
    fn begin_step(&mut self, index: usize);

    /// What follows is done by a host when it loads the file at this absolute path.
    fn begin_loads(&mut self, file: &str);

    fn access(&mut self, access: &Access<'_>);

    /// `root` has no gap. `written` is the root as the program was given it.
    fn sweep(&mut self, root: &Access<'_>, written: &str, sweep: &Sweep<'_>);

    fn unresolved(&mut self, reason: &str, origin: Origin<'_>);

    /// Offers the command at `origin` with `words` appended, if it is the one just denied.
    fn suggest(&mut self, words: &str, origin: Origin<'_>);

    fn exceed(&mut self, limit: Limit);

    /// Asked before any file is read, so that no denied file ever is.
    fn is_denied(&mut self, path: &str, permission: Permission) -> bool;

    /// As [`Self::is_denied`] for a file's normal path, without following links.
    fn denies_entry(&mut self, path: &str, permission: Permission) -> bool;

    fn is_guard_file(&mut self, path: &str) -> bool;

    /// True once nothing further could change the result.
    fn is_settled(&self) -> bool;
}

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
