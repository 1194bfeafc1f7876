//! Commands composed from a seed, held against what they really do and against each other.

#![cfg(target_os = "linux")]

mod compose;
mod forms;
mod hunt;
#[path = "../oracle/mod.rs"]
mod oracle;
mod properties;

use shellfence::internals::corpus::{ROOT_MARK, Testbed};
use shellfence::{Dialect, ToolCall};

fn call(testbed: &Testbed, command: &str) -> ToolCall {
    ToolCall::shell(command.replace(ROOT_MARK, testbed.root()), Dialect::Bash, testbed.root())
}
