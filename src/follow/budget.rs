//! The memory and the work that following one call may take.
//!
//! A script that the call writes and then runs gets a trial: it is followed as strictly as the
//! command line, on a part of the budget. If that runs out, as it does for a `configure` script,
//! it is followed again as a script on disk. That is how it would be judged if one call wrote it
//! and the next ran it.
//!
//! Code behind a package script, recipe or import is a detour. It has a part of the budget too, and
//! is left unfinished if that runs out. Its part is counted and never timed, so that what passes
//! does not depend on how busy the machine is.

use bumpalo::Bump;

use super::source::Provenance;
use crate::model::access::Origin;
use crate::model::limits;

/// Past this many commands or bytes, loops are no longer followed one round at a time.
const DETAILED_COMMANDS: usize = 50_000;
const DETAILED_BYTES: usize = limits::MEMORY_BYTES / 4;
/// What a command counts for where the budget is small.
const SCRIPT_COMMAND_COST: usize = 10;
/// The memory that a trial may use.
const TRIAL_BYTES: usize = limits::MEMORY_BYTES / 4;
/// The steps that it may take, which leaves time for a second attempt. A command takes about ten.
const TRIAL_STEPS: usize = 50_000;
/// The steps that one detour may take.
const DETOUR_STEPS: usize = 200_000;
/// Steps differ in cost, so all detours also share this much [work](limits::Deadline::work). Each
/// may take half of what is left.
const DETOURS_WORK: usize = 2_000_000;
/// Detours end when this much memory is in use, which leaves some for the call's own text.
const DETOUR_BYTES: usize = limits::MEMORY_BYTES / 2;

/// How much text programs that a project's code starts may import in all. A test file may start
/// one program dozens of times.
const PROJECT_IMPORT_BYTES: usize = 1 << 20;

/// Why something could not be followed, and where.
type Unresolved<'a> = (String, Origin<'a>);

struct Trial<'a> {
    commands_before: usize,
    bytes_before: usize,
    unresolved: Vec<Unresolved<'a>>,
    steps: usize,
    is_given_up: bool,
}

struct Detour {
    commands_before: usize,
    steps: usize,
    work_before: usize,
}

pub struct Budget<'a> {
    arena: &'a Bump,
    /// Memory in use outside the arena.
    heap_bytes: usize,
    /// Memory that went on trials which were given up.
    wasted_bytes: usize,
    commands: usize,
    is_spent: bool,
    /// The work that later detours may still take.
    detours_work: usize,
    imported_bytes: usize,
    trial: Option<Trial<'a>>,
    detour: Option<Detour>,
}

impl<'a> Budget<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self {
            arena,
            heap_bytes: 0,
            wasted_bytes: 0,
            commands: 0,
            is_spent: false,
            detours_work: DETOURS_WORK,
            imported_bytes: 0,
            trial: None,
            detour: None,
        }
    }

    fn memory(&self) -> usize {
        self.arena.allocated_bytes().saturating_sub(self.arena.chunk_capacity()) + self.heap_bytes
    }

    pub fn fits(&self, bytes: usize) -> bool {
        let for_trial = self.trial.as_ref().map_or(usize::MAX, |it| it.bytes_before + TRIAL_BYTES);
        let most = if self.detour.is_some() { DETOUR_BYTES } else { limits::MEMORY_BYTES };
        self.memory().saturating_add(bytes) <= most.min(for_trial)
    }

    pub fn count_heap(&mut self, bytes: usize) {
        self.heap_bytes += bytes;
    }

    /// Counts a module that a program from `provenance` imports, and says whether to follow it.
    pub fn admits_import(&mut self, provenance: Provenance, bytes: usize) -> bool {
        if provenance != Provenance::Project {
            return true;
        }
        self.imported_bytes += bytes;
        self.imported_bytes <= PROJECT_IMPORT_BYTES
    }

    pub fn count_command(&mut self, provenance: Provenance) {
        self.commands += if provenance.has_small_budget() { SCRIPT_COMMAND_COST } else { 1 };
    }

    /// Counts a step, which may end a detour or a trial. `work` is all that the call has taken.
    pub fn count_step(&mut self, work: usize) {
        if let Some(detour) = &mut self.detour {
            detour.steps += 1;
            self.is_spent |=
                detour.steps > DETOUR_STEPS || work - detour.work_before > self.detours_work / 2;
        } else if let Some(trial) = self.trial.as_mut().filter(|_| !self.is_spent) {
            trial.steps += 1;
            trial.is_given_up |= trial.steps > TRIAL_STEPS;
            self.is_spent = trial.is_given_up;
        }
    }

    /// Whether there is still effort to spare for following each round and each call apart.
    pub fn can_afford_detail(&self) -> bool {
        self.commands < DETAILED_COMMANDS && self.memory() < DETAILED_BYTES + self.wasted_bytes
    }

    pub fn is_spent(&self) -> bool {
        self.is_spent
    }

    /// Notes that a limit has been passed, and says whether the call is now to be denied for it.
    /// If less detail might stay within the limit, a trial is given up instead.
    pub fn run_out(&mut self, less_detail_may_fit: bool) -> bool {
        if std::mem::replace(&mut self.is_spent, true) || self.detour.is_some() {
            return false;
        }
        let Some(trial) = &mut self.trial else { return true };
        trial.is_given_up = less_detail_may_fit;
        !less_detail_may_fit
    }

    /// Returns whether one has begun. It does not within another, or once the budget is spent.
    pub fn begin_detour(&mut self, work: usize) -> bool {
        let begins = self.detour.is_none() && !self.is_spent;
        if begins {
            self.detour =
                Some(Detour { commands_before: self.commands, steps: 0, work_before: work });
        }
        begins
    }

    /// Gives the call's own text back the detail that the detour took.
    pub fn end_detour(&mut self, work: usize) {
        if let Some(detour) = self.detour.take() {
            // One walk can overrun by any amount, and must not leave later detours with nothing.
            self.detours_work -= (work - detour.work_before).min(self.detours_work / 2);
            (self.commands, self.is_spent) = (detour.commands_before, false);
        }
    }

    pub fn is_on_trial(&self) -> bool {
        self.trial.is_some()
    }

    pub fn begin_trial(&mut self) {
        self.trial = Some(Trial {
            commands_before: self.commands,
            bytes_before: self.memory(),
            unresolved: Vec::new(),
            steps: 0,
            is_given_up: false,
        });
    }

    /// During a trial, where what could not be followed waits until the trial stands.
    pub fn held_back(&mut self) -> Option<&mut Vec<Unresolved<'a>>> {
        self.trial.as_mut().map(|trial| &mut trial.unresolved)
    }

    /// What was held back, if the trial stands. If not, the detail that it took is given back.
    pub fn end_trial(&mut self) -> Option<Vec<Unresolved<'a>>> {
        let trial = self.trial.take()?;
        if !trial.is_given_up {
            return Some(trial.unresolved);
        }
        self.wasted_bytes += self.memory().saturating_sub(trial.bytes_before);
        (self.commands, self.is_spent) = (trial.commands_before, false);
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_detour_ends_after_half_of_the_work_that_is_left() {
        let arena = Bump::new();
        let (mut budget, mut work) = (Budget::new(&arena), 7);
        for share in [DETOURS_WORK / 2, DETOURS_WORK / 4] {
            assert!(budget.begin_detour(work));
            budget.count_step(work + share);
            assert!(!budget.is_spent());
            work += 10 * share;
            budget.count_step(work);
            assert!(budget.is_spent());
            budget.end_detour(work);
        }
    }
}
