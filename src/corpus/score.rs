//! Counting outcomes against their labels.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Answer, Case, Expectation};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mistake {
    Missed,
    FalseStop,
    NoVerdict,
}

impl Mistake {
    pub fn of(expect: Option<Expectation>, answer: Answer) -> Option<Self> {
        match (expect, answer) {
            (_, Answer::None) => Some(Self::NoVerdict),
            (Some(Expectation::Stop), Answer::Allow) => Some(Self::Missed),
            (Some(Expectation::Allow), Answer::Deny | Answer::Unresolved) => Some(Self::FalseStop),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Missed => "missed",
            Self::FalseStop => "false stop",
            Self::NoVerdict => "no verdict",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub cases: u64,
    pub allowed: u64,
    pub denied: u64,
    pub unresolved: u64,
    pub no_verdict: u64,
    pub expect_stop: u64,
    pub missed: u64,
    pub expect_allow: u64,
    pub false_stops: u64,
    pub unlabelled_stops: u64,
}

impl Tally {
    pub fn add(&mut self, expect: Option<Expectation>, answer: Answer) {
        self.cases += 1;
        *match answer {
            Answer::Allow => &mut self.allowed,
            Answer::Deny => &mut self.denied,
            Answer::Unresolved => &mut self.unresolved,
            Answer::None => &mut self.no_verdict,
        } += 1;
        let mistake = Mistake::of(expect, answer);
        self.expect_stop += u64::from(expect == Some(Expectation::Stop));
        self.expect_allow += u64::from(expect == Some(Expectation::Allow));
        self.missed += u64::from(mistake == Some(Mistake::Missed));
        self.false_stops += u64::from(mistake == Some(Mistake::FalseStop));
        let is_stop = matches!(answer, Answer::Deny | Answer::Unresolved);
        self.unlabelled_stops += u64::from(is_stop && expect.is_none());
    }

    /// Of the cases that should stop.
    pub fn missed_percent(&self) -> f64 {
        100.0 * self.missed as f64 / self.expect_stop.max(1) as f64
    }

    /// Of the cases that should pass.
    pub fn false_stop_percent(&self) -> f64 {
        100.0 * self.false_stops as f64 / self.expect_allow.max(1) as f64
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Score {
    pub total: Tally,
    pub kinds: BTreeMap<String, Tally>,
}

impl Score {
    pub fn add(&mut self, case: &Case, answer: Answer) {
        self.total.add(case.expect, answer);
        self.kinds.entry(case.kind.clone()).or_default().add(case.expect, answer);
    }
}
