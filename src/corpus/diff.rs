//! Verdicts that differ between two policies, or from a saved run.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Answer, Case, Examiner, Outcome, Place};

/// An answer, and its reason and rule where those are known.
type Earlier = (Answer, Option<String>, Option<String>);

/// Stands for the rule of a stop in a saved run, which has only verdicts.
const UNSAVED_RULE: &str = "(not saved)";

/// What `baseline` says of a case, or without one the case's own saved `verdict`.
pub fn earlier(case: &Case, baseline: Option<&mut Examiner<'_>>) -> Result<Earlier, String> {
    let unsaved = "no saved `verdict`: give a file from `corpus run --save`, or name a policy";
    match baseline {
        Some(examiner) => examiner.examine(case).map(|old| (old.answer, old.reason, old.rule)),
        None => Ok((case.verdict.ok_or(unsaved)?, None, None)),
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
pub struct RuleTotal {
    pub newly_stopped: u64,
    pub newly_allowed: u64,
}

#[derive(Debug, Default, Serialize)]
pub struct Diff {
    pub cases: u64,
    pub changed: u64,
    pub newly_stopped: u64,
    pub newly_allowed: u64,
    /// By the rule that stops a call now, or that did.
    pub rules: BTreeMap<String, RuleTotal>,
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
        let name = |rule: Option<String>| rule.unwrap_or_else(|| UNSAVED_RULE.to_owned());
        if before == Answer::Allow && after != Answer::None {
            self.newly_stopped += 1;
            self.rules.entry(name(new.rule)).or_default().newly_stopped += 1;
        } else if after == Answer::Allow && before != Answer::None {
            self.newly_allowed += 1;
            self.rules.entry(name(old.2)).or_default().newly_allowed += 1;
        }
        if self.changes.len() < listed {
            let (id, kind, command) = (place.name(case), case.kind.clone(), case.text().into());
            let reason = new.reason.or(old.1);
            self.changes.push(Change { id, kind, command, before, after, reason });
        }
    }
}
