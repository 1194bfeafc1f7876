//! Following a tool call, one step at a time.

use bumpalo::Bump;

use super::loads::Loads;
use super::shell::analysis::Interpreter;
use crate::follow::{Observer, RootProcess};
use crate::model::access::Operation;
use crate::model::call::{Action, LoadedFile, ToolCall};
use crate::model::environment::Environment;
use crate::model::limits::{self, Limit};
use crate::model::path;
use crate::model::span::Span;
use crate::model::value::Arg;
use crate::programs::patch;
use crate::workspace::Workspace;

/// Follows every step of `call`, and then what a host would load from the files that it writes.
pub fn follow<'a>(
    call: &'a ToolCall,
    loaded_files: &[LoadedFile],
    workspace: &'a Workspace,
    environment: &'a Environment,
    arena: &'a Bump,
    observer: &'a mut dyn Observer,
) {
    let process: &mut dyn RootProcess<'a> =
        &mut Interpreter::new(arena, workspace, environment, observer, call.unhooked_input);
    follow_steps(process, environment, call);
    // Steps may run at the same time, so an earlier one can use a link that a later one makes.
    if call.steps.len() > 1 && workspace.has_new_links() {
        follow_steps(process, environment, call);
    }
    Loads::new(process, environment).follow_written(call, loaded_files);
    // A loop that ran out of time in the last command has left its work undone.
    if let Err(limit) = workspace.deadline().check() {
        process.exceed(limit);
    }
}

fn follow_steps<'a>(
    process: &mut dyn RootProcess<'a>,
    environment: &'a Environment,
    call: &'a ToolCall,
) {
    for (index, step) in call.steps.iter().enumerate() {
        if process.is_finished() {
            return;
        }
        process.observer().begin_step(index);
        process.restart(&step.cwd, "");
        let word = |text: &'a str| Arg { text, ..Arg::default() };
        if matches!(step.action, Action::Shell { .. } | Action::Spawn(_)) {
            process.touch(word(process.cwd()), Operation::Enter);
        }
        match &step.action {
            Action::Shell { script, .. } if script.len() > limits::COMMAND_BYTES => {
                process.exceed(Limit::Command);
            }
            Action::Shell { script, dialect } => {
                process.restart(&step.cwd, script);
                let whole = Arg { span: Span::new(0, script.len()), ..word(script) };
                process.shell(whole, *dialect, &[]);
            }
            Action::Spawn(argv) | Action::Search(argv) => {
                process.spawn(&argv.iter().map(|text| word(text)).collect::<Vec<_>>());
            }
            Action::File { path, operation } => {
                let normal = process.arena().alloc_str(&path::normalize(process.absolute(path)));
                process.touch(word(normal), *operation);
            }
            Action::Glob { pattern, operation } => {
                for found in process.expand_glob(pattern) {
                    process.touch(found, *operation);
                }
            }
            Action::Patch(text) => patch::apply_envelope(process, word(text)),
            Action::Prompt { text, syntaxes } => {
                Loads::new(process, environment).expand_prompt(text, syntaxes)
            }
            Action::Skill { glob, arguments } => {
                Loads::new(process, environment).expand_skill(glob, arguments)
            }
        }
    }
}
