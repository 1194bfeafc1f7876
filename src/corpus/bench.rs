//! Timing the guard by stage, and beside another hook.

use std::time::Duration;

use serde::Serialize;
use tempfile::TempDir;

use super::timing::microseconds;
use super::{Answer, Case, Error, Examiner, Hook, Outcome, Place, Tally, Testbed, Timing};
use crate::guard::Stages;

/// Our hook and another, each started as a whole process.
pub struct Contest {
    hooks: [Hook; 2],
    state: TempDir,
}

impl Contest {
    pub fn new(rival: &str, timeout: Duration) -> Result<Self, Error> {
        let state = TempDir::new().map_err(Error::at(&std::env::temp_dir()))?;
        Ok(Self { hooks: [Hook::own(timeout)?, Hook::parse(rival, timeout)?], state })
    }

    fn hold(&self, case: &Case, testbed: &Testbed) -> Result<[Outcome; 2], String> {
        let copy = (!case.files.is_empty()).then(|| testbed.copy_for(case)).transpose()?;
        let testbed = copy.as_ref().unwrap_or(testbed);
        Ok(self.hooks.each_ref().map(|hook| hook.ask(case, testbed, self.state.path())))
    }
}

/// What one case cost.
pub struct Measurement {
    outcome: Outcome,
    stages: Stages,
    /// Ours, then the other hook's.
    processes: Option<[Outcome; 2]>,
}

impl Measurement {
    pub fn take(
        examiner: &mut Examiner<'_>,
        case: &Case,
        contest: Option<&Contest>,
    ) -> Result<Self, String> {
        if contest.is_some() {
            // The last case's processes have left the processor's caches cold.
            examiner.examine(case)?;
        }
        let mut stages = Stages::default();
        let outcome = examiner.examine_with(case, |guard, call| {
            let (decision, spent) = guard.profile(call);
            stages = spent;
            decision
        })?;
        let processes =
            contest.map(|contest| contest.hold(case, examiner.testbed())).transpose()?;
        Ok(Self { outcome, stages, processes })
    }
}

/// One contestant's verdicts and times.
#[derive(Debug, Default, Serialize)]
pub struct Record {
    pub verdicts: Tally,
    pub time: Timing,
}

impl Record {
    fn add(&mut self, case: &Case, outcome: &Outcome) {
        self.verdicts.add(case.expect, outcome.answer);
        self.time.add(outcome.time);
    }
}

#[derive(Debug, Serialize)]
pub struct Slow {
    pub id: String,
    pub command: String,
    #[serde(rename = "total_us", serialize_with = "microseconds")]
    pub total: Duration,
    #[serde(rename = "parse_us", serialize_with = "microseconds")]
    pub parse: Duration,
    #[serde(rename = "analyse_us", serialize_with = "microseconds")]
    pub analyse: Duration,
    #[serde(rename = "judge_us", serialize_with = "microseconds")]
    pub judge: Duration,
}

#[derive(Debug, Serialize)]
pub struct Disagreement {
    pub id: String,
    pub command: String,
    pub expect: Option<super::Expectation>,
    pub ours: Answer,
    pub theirs: Answer,
    pub reason: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Comparison {
    pub ours: Record,
    pub theirs: Record,
    pub disagreements: u64,
    pub first_disagreements: Vec<Disagreement>,
}

#[derive(Debug, Default, Serialize)]
pub struct Benchmark {
    /// Whole decisions, inside this process.
    pub decision: Record,
    pub parse: Timing,
    pub analyse: Timing,
    pub judge: Timing,
    pub slowest: Vec<Slow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Comparison>,
}

impl Benchmark {
    /// Keeps at most `listed` slow commands, and as many disagreements.
    pub fn add(&mut self, place: &Place, case: &Case, cost: Measurement, listed: usize) {
        let Measurement { outcome, stages: Stages { parse, analyse, judge }, processes } = cost;
        self.decision.add(case, &outcome);
        self.parse.add(parse);
        self.analyse.add(analyse);
        self.judge.add(judge);

        let rank = self.slowest.partition_point(|slow| slow.total >= outcome.time);
        if rank < listed {
            let (id, command, total) = (place.name(case), case.text().into(), outcome.time);
            self.slowest.insert(rank, Slow { id, command, total, parse, analyse, judge });
            self.slowest.truncate(listed);
        }

        let Some([ours, theirs]) = processes else { return };
        let against = self.against.get_or_insert_default();
        against.ours.add(case, &ours);
        against.theirs.add(case, &theirs);
        if ours.answer != theirs.answer {
            against.disagreements += 1;
            if against.first_disagreements.len() < listed {
                against.first_disagreements.push(Disagreement {
                    id: place.name(case),
                    command: case.text().into(),
                    expect: case.expect,
                    ours: ours.answer,
                    theirs: theirs.answer,
                    reason: theirs.reason.or(ours.reason),
                });
            }
        }
    }
}
