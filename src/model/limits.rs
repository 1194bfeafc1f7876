//! The limits that hold for a whole call. Passing one is a deny that names it.
//!
//! Other caps are constants beside the code that they bound, each with its reason:
//! - `hosts` and `policy` refuse a payload or a policy file whose parts are too large or too many.
//! - `follow`, `languages` and `programs` cap the detail that they keep, such as loop rounds,
//!   alternatives and listed entries. Past those they go on with less, such as an unknown value.
//! - `model::pattern` and `workspace` bound one match, one chain of links and one question to git.
//! - `guard` and `programs` cap the length of a suggested command, which changes no verdict.

use std::cell::Cell;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

pub const PAYLOAD_BYTES: usize = 16 << 20;
/// One command, and any one script, patch or list file that is followed.
pub const COMMAND_BYTES: usize = 4 << 20;
pub const NESTING: usize = 200;
/// Directories in one path.
pub const PATH_DEPTH: usize = 256;
/// Words from one expansion.
pub const WORDS: usize = 100_000;
/// Syntax trees and values held while following one command.
pub const MEMORY_BYTES: usize = 128 << 20;
/// All that the process allocates. With its code and stack, that keeps it under 512 MB.
pub const PROCESS_BYTES: usize = 400 << 20;
/// When the watchdog replies. No host gives up on its hook before 30 s by default.
pub const PROCESS_TIME: Duration = Duration::from_secs(10);
/// When the analysis gives up by itself, in time to give its own reply.
pub const TIME: Duration = PROCESS_TIME.saturating_sub(Duration::from_millis(500));

/// A limit that a call has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("the payload is over the limit of {} MiB", PAYLOAD_BYTES >> 20)]
    Payload,
    #[error("the command is over the limit of {} MiB", COMMAND_BYTES >> 20)]
    Command,
    #[error("the command nests deeper than the limit of {NESTING} levels")]
    Nesting,
    #[error("a path is deeper than the limit of {PATH_DEPTH} directories")]
    Depth,
    #[error("an expansion gives more than the limit of {WORDS} words")]
    Words,
    #[error("following the command takes more than the limit of {} MiB", MEMORY_BYTES >> 20)]
    Memory,
    #[error("checking the call takes longer than the time limit")]
    Time,
}

/// The moment by which a call must be decided, and a count of the work done on the way.
#[derive(Clone, Debug)]
pub struct Deadline {
    end: Instant,
    polls: Cell<u32>,
    work: Cell<usize>,
}

impl Deadline {
    pub fn after(allowance: Duration) -> Self {
        Self { end: Instant::now() + allowance, polls: Cell::new(0), work: Cell::new(0) }
    }

    pub fn remaining(&self) -> Duration {
        self.end.saturating_duration_since(Instant::now())
    }

    /// The work so far, which is the same on any machine. A unit takes a microsecond or two, and
    /// each [`Self::check`] counts as one.
    pub fn work(&self) -> usize {
        self.work.get()
    }

    pub fn count_work(&self, units: usize) {
        self.work.set(self.work.get().saturating_add(units));
    }

    /// Cheap enough for any loop: reads the clock on one call in 64. Once it has failed, it always
    /// does.
    pub fn check(&self) -> Result<(), Limit> {
        self.count_work(1);
        let polls = self.polls.get() + 1;
        if polls >= 64 && self.remaining().is_zero() {
            return Err(Limit::Time);
        }
        self.polls.set(polls % 64);
        Ok(())
    }
}

/// Told of the bytes that stack segments take and give back, which no allocator sees.
pub static STACK_COUNTER: OnceLock<fn(isize)> = OnceLock::new();

/// Runs one level of a recursion that is `depth` deep, on a new stack segment if need be.
#[inline]
pub fn with_stack<T>(depth: usize, level: impl FnOnce() -> T) -> T {
    // Finding the end of the stack costs system calls, which ordinary commands are spared.
    if depth < 12 || stacker::remaining_stack().is_some_and(|left| left >= 256 << 10) {
        return level();
    }
    const SEGMENT_BYTES: usize = 2 << 20;
    let count = STACK_COUNTER.get().copied().unwrap_or(|_| ());
    count(SEGMENT_BYTES as isize);
    let result = stacker::grow(SEGMENT_BYTES, level);
    count(-(SEGMENT_BYTES as isize));
    result
}
