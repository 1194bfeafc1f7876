//! Arguments and presentation. Decides nothing.

mod check;
mod corpus;
mod lint;

use std::process::ExitCode;

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    todo!()
}
