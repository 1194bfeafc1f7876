//! Scripts that a call writes to a file and then runs.
//!
//! Such a script is followed as strictly as the command line. If that reaches a limit, as it does
//! for a `configure` script, it is followed again as a script on disk. That is how it would be
//! judged if one call wrote it and the next ran it.

use super::interpreter::Interpreter;
use super::state::Outcome;
use crate::follow::source::Provenance;
use crate::model::access::Origin;
use crate::model::limits::{self, Limit};
use crate::model::value::Arg;

/// The memory that the strict attempt may use.
const TRIAL_BYTES: usize = limits::MEMORY_BYTES / 4;

/// The steps that it may take, which leaves time for the second. A command takes about ten.
const TRIAL_STEPS: usize = 50_000;

/// The strict attempt at a script.
pub struct Trial<'a> {
    pub memory_limit: usize,
    /// What could not be followed. It is reported only if the attempt stands.
    pub unresolved: Vec<(String, Origin<'a>)>,
    steps: usize,
    is_given_up: bool,
}

impl Trial<'_> {
    /// Counts a step, and says whether the attempt is over.
    pub fn step(&mut self) -> bool {
        self.steps += 1;
        self.is_given_up |= self.steps > TRIAL_STEPS;
        self.is_given_up
    }
}

impl<'a> Interpreter<'a> {
    /// Follows `code`, which may be a script that the call has written, in the current shell.
    pub fn run_script(&mut self, code: Arg<'a>) -> Outcome<'a> {
        // A shell's options may have put commands before it.
        let is_written = self.script.is_some_and(|script| {
            script.provenance == Provenance::Written
                && script.texts.iter().any(|text| !text.is_empty() && code.text.ends_with(text))
        });
        let is_strict = !self.provenance.has_small_budget();
        if !is_written || !is_strict || self.trial.is_some() || self.is_halted() {
            return self.run_code(code);
        }
        let (state, effort, moment) = (self.state, self.effort(), self.files.now());
        let (open, printed) = (self.descriptors.len(), self.output_mark());
        let (traps, exits) = (self.frame.traps.len(), self.frame.exits.len());
        let memory_limit = limits::MEMORY_BYTES.min(self.memory() + TRIAL_BYTES);
        self.trial =
            Some(Trial { memory_limit, unresolved: Vec::new(), steps: 0, is_given_up: false });
        let outcome = self.run_code(code);
        if let Some(trial) = self.trial.take().filter(|trial| !trial.is_given_up) {
            for (reason, origin) in trial.unresolved {
                self.observer.unresolved(&reason, origin);
            }
            return outcome;
        }
        self.resume(effort);
        self.files.forget_since(moment);
        self.frame.traps.truncate(traps);
        self.frame.exits.truncate(exits);
        self.state = state;
        self.descriptors.truncate(open);
        self.take_output(printed);
        self.scoped(|shell| &mut shell.provenance, Provenance::Disk, |shell| shell.run_code(code))
    }

    /// Gives up the trial, if there is one and a script on disk might stay within `limit`.
    pub fn gives_up_trial(&mut self, limit: Limit) -> bool {
        let is_in_function = self.active.last().is_some_and(|name| !name.starts_with('/'));
        let Some(trial) = &mut self.trial else { return false };
        trial.is_given_up = matches!(limit, Limit::Words | Limit::Memory)
            || limit == Limit::Nesting && is_in_function;
        trial.is_given_up
    }
}
