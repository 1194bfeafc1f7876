//! Verdicts that differ between two policies, or from a saved run.

use serde::Serialize;

use super::{Answer, Case, Examiner, Outcome, Place};

/// An answer, and its reason where that is known.
type Earlier = (Answer, Option<String>);

/// What `baseline` says of a case, or without one the case's own saved `verdict`.
pub fn earlier(case: &Case, baseline: Option<&mut Examiner<'_>>) -> Result<Earlier, String> {
    let unsaved = "no saved `verdict`: give a file from `corpus run --save`, or name a policy";
    match baseline {
        Some(examiner) => examiner.examine(case).map(|old| (old.answer, old.reason)),
        None => Ok((case.verdict.ok_or(unsaved)?, None)),
    }
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub id: String,
    pub kind: String,
    pub command: String,
    pub before: Answer,
    pub after: Answer,
    /// Why it stops now, or else why it did.
    pub reason: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Diff {
    pub cases: u64,
    pub changed: u64,
    pub newly_stopped: u64,
    pub newly_allowed: u64,
    /// The first few.
    pub changes: Vec<Change>,
}

impl Diff {
    /// Keeps at most `listed` changes.
    pub fn add(&mut self, place: &Place, case: &Case, old: Earlier, new: Outcome, listed: usize) {
        let (before, after) = (old.0, new.answer);
        self.cases += 1;
        if before == after {
            return;
        }
        self.changed += 1;
        self.newly_stopped += u64::from(before == Answer::Allow && after != Answer::None);
        self.newly_allowed += u64::from(after == Answer::Allow && before != Answer::None);
        if self.changes.len() < listed {
            let (id, kind, command) = (place.name(case), case.kind.clone(), case.text().into());
            let reason = new.reason.or(old.1);
            self.changes.push(Change { id, kind, command, before, after, reason });
        }
    }
}
