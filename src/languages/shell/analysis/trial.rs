//! Scripts that a call writes to a file and then runs.
//! [`crate::follow::budget`] says why they may be followed twice.

use super::interpreter::Interpreter;
use super::state::Outcome;
use crate::follow::source::Provenance;
use crate::model::value::Arg;

impl<'a> Interpreter<'a> {
    /// Follows `code`, which may be a script that the call has written, in the current shell.
    pub fn run_script(&mut self, code: Arg<'a>) -> Outcome<'a> {
        // A shell's options may have put commands before it.
        let is_written = self.script.is_some_and(|script| {
            script.provenance == Provenance::Written
                && script.texts.iter().any(|text| !text.is_empty() && code.text.ends_with(text))
        });
        let is_strict = !self.provenance.has_small_budget();
        if !is_written || !is_strict || self.budget.is_on_trial() || self.is_halted() {
            return self.run_code(code);
        }
        let (state, moment) = (self.state, self.writes.now());
        let (open, printed) = (self.descriptors.len(), self.output_mark());
        let (traps, exits) = (self.frame.traps.len(), self.frame.exits.len());
        self.budget.begin_trial();
        let outcome = self.run_code(code);
        if let Some(held_back) = self.budget.end_trial() {
            for (reason, origin) in held_back {
                self.observer.unresolved(&reason, origin);
            }
            return outcome;
        }
        self.writes.forget_since(moment);
        self.frame.traps.truncate(traps);
        self.frame.exits.truncate(exits);
        self.state = state;
        self.descriptors.truncate(open);
        self.take_output(printed);
        self.with_provenance(Provenance::Disk, |shell| shell.run_code(code))
    }
}
