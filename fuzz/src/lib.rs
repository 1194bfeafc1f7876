//! What the targets share: a scratch workspace, and what must hold of any decision.

#[expect(clippy::new_without_default, reason = "the tests' own module, which they keep private")]
#[path = "../../tests/common/mod.rs"]
mod common;

use std::sync::LazyLock;
use std::time::Duration;

pub use common::Sample;
use shellfence::{Decision, Dialect, Guard, Verdict};

/// `scripts/fuzz` points `TMPDIR` at a directory that it removes afterwards.
pub static SAMPLE: LazyLock<Sample> = LazyLock::new(Sample::new);

/// Shorter than the product's, so that an input which runs into it does not stall the fuzzer.
const TIME_LIMIT: Duration = Duration::from_secs(1);

thread_local! {
    static GUARD: Guard = SAMPLE.guard().with_time_limit(TIME_LIMIT);
}

/// Decides a bash command in [`SAMPLE`].
pub fn decide(command: &str) -> Decision {
    let decision = GUARD.with(|guard| guard.decide(&SAMPLE.call(command, Dialect::Bash)));
    check_reason(decision.verdict, decision.message("it").as_deref());
    decision
}

/// A stop, and only a stop, has a reason, and nothing in it can steer a terminal.
pub fn check_reason(verdict: Verdict, reason: Option<&str>) {
    assert_eq!(verdict == Verdict::Allow, reason.is_none());
    assert!(!reason.unwrap_or_default().contains(|c: char| c.is_control() && c != '\n'));
}
