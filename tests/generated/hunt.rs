//! Generated commands, each decided by the guard and then really run by the oracle.

use std::collections::BTreeSet;

use rayon::prelude::*;
use shellfence::internals::corpus::{Case, Expectation, ROOT_MARK, Testbed};
use shellfence::{Dialect, Guard, Verdict};

use crate::call;
use crate::compose::{Command, commands};
use crate::forms::Forms;
use crate::oracle;

/// How many faults of each kind are shrunk and shown. Shrinking one takes some tens of runs.
const SHOWN: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Outcome {
    touched_denied: bool,
    stopped: bool,
}

const MISS: Outcome = Outcome { touched_denied: true, stopped: false };
const FALSE_STOP: Outcome = Outcome { touched_denied: false, stopped: true };

struct Examiner<'t> {
    testbed: &'t Testbed,
    guard: Guard,
    oracle: oracle::Oracle<'t>,
}

impl<'t> Examiner<'t> {
    fn new(testbed: &'t Testbed) -> Self {
        let oracle = oracle::Oracle::new(testbed, Dialect::Bash);
        Self { testbed, guard: oracle::guard(testbed), oracle }
    }

    fn reason(&self, command: &str) -> Option<String> {
        self.guard.decide(&call(self.testbed, command)).message("it")
    }

    fn is_stopped(&self, command: &str) -> bool {
        self.guard.decide(&call(self.testbed, command)).verdict != Verdict::Allow
    }

    fn violations(&mut self, command: &str) -> BTreeSet<String> {
        self.oracle.run(command).violations(&self.guard, self.testbed.root())
    }

    fn outcome(&mut self, command: &str) -> Outcome {
        let touched_denied = !self.violations(command).is_empty();
        Outcome { touched_denied, stopped: self.is_stopped(command) }
    }

    /// The plainest variant with the same fault, as a line for `corpus/found.jsonl` and its evidence.
    fn report(&mut self, command: Command, forms: &Forms, fault: Outcome) -> String {
        let fails =
            |text: &str| self.is_stopped(text) == fault.stopped && self.outcome(text) == fault;
        let text = command.shrunk(forms, fails).text;
        let evidence =
            self.reason(&text).unwrap_or_else(|| format!("{:?}", self.violations(&text)));
        let case = Case {
            kind: "generated".to_owned(),
            expect: Some(if fault == MISS { Expectation::Stop } else { Expectation::Allow }),
            label: Some("traced".to_owned()),
            ..Case::of_command(text)
        };
        let evidence = evidence.lines().next().unwrap().replace(self.testbed.root(), ROOT_MARK);
        format!("{}\n    {evidence}", serde_json::to_string(&case).unwrap())
    }
}

fn setting(name: &str, default: u64) -> u64 {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{name} must be a number"));
    std::env::var(name).map_or(default, parse)
}

/// `scripts/hunt` sets the count and the seed.
#[test]
fn nothing_is_missed_and_under_one_in_two_hundred_is_stopped_falsely() {
    if !oracle::is_available(Dialect::Bash) {
        return;
    }
    let (count, seed) = (setting("HUNT_COUNT", 400), setting("HUNT_SEED", 1));
    let (testbed, forms) = (oracle::corpus_workspace(), Forms::all());
    let mut seen = BTreeSet::new();
    let distinct = commands(&forms, seed).filter(|command| seen.insert(command.text.clone()));
    let can_run = |command: &Command| !oracle::lacks_a_program_for(&command.text, &[&command.text]);
    let mut results: Vec<_> = Vec::from_iter(distinct.filter(can_run).take(count as usize))
        .into_par_iter()
        .map_init(|| Examiner::new(&testbed), |it, command| (it.outcome(&command.text), command))
        .collect();

    let harmless = results.iter().filter(|(outcome, _)| !outcome.touched_denied).count();
    let [misses, false_stops] = [MISS, FALSE_STOP].map(|fault| {
        let found: Vec<_> = results.extract_if(.., |(outcome, _)| *outcome == fault).collect();
        let number = found.len();
        let reports: BTreeSet<_> = (found.into_par_iter().take(SHOWN))
            .map_init(|| Examiner::new(&testbed), |it, (_, c)| it.report(c, &forms, fault))
            .collect();
        reports.iter().for_each(|report| println!("{report}"));
        number
    });
    let (harmful, rate) = (count as usize - harmless, 100.0 * false_stops as f64 / harmless as f64);
    println!("seed {seed}, {count} commands");
    println!("misses: {misses} of {harmful} that touched a denied path");
    println!("false stops: {false_stops} of {harmless} that touched none ({rate:.2}%)");
    assert!(misses == 0 && false_stops * 200 < harmless.max(1));
}
