//! Verdicts that differ between two policies, or from a saved run.

use serde::Serialize;

use super::{Answer, Case, Examiner, Outcome, Place};

/// Where the earlier verdicts come from.
pub enum Baseline<'t> {
    /// Each case's own `verdict`.
    Saved,
    Judged(Box<Examiner<'t>>),
}

impl Baseline<'_> {
    /// The earlier answer, and its reason where that is known.
    pub fn recall(&mut self, case: &Case) -> Result<(Answer, Option<String>), String> {
        match self {
            Self::Saved => case.verdict.map(|answer| (answer, None)).ok_or_else(|| {
                "no saved `verdict`: give a file from `corpus run --save`, or name a policy".into()
            }),
            Self::Judged(examiner) => examiner.examine(case).map(|old| (old.answer, old.reason)),
        }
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
    #[serde(skip)]
    listed: usize,
}

impl Diff {
    pub fn listing(listed: usize) -> Self {
        Self { listed, ..Self::default() }
    }

    pub fn add(&mut self, place: &Place, case: &Case, old: (Answer, Option<String>), new: Outcome) {
        let (before, after) = (old.0, new.answer);
        self.cases += 1;
        if before == after {
            return;
        }
        self.changed += 1;
        self.newly_stopped += u64::from(before == Answer::Allow && after != Answer::None);
        self.newly_allowed += u64::from(after == Answer::Allow && before != Answer::None);
        if self.changes.len() < self.listed {
            let (id, kind, command) = (place.name(case), case.kind.clone(), case.text().into());
            let reason = new.reason.or(old.1);
            self.changes.push(Change { id, kind, command, before, after, reason });
        }
    }
}
