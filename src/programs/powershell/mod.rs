//! PowerShell and `cmd`.

use super::Process;
use crate::value::Arg;

/// Follows a PowerShell script. `args` are `$args`.
pub fn run_script<'a>(process: &mut dyn Process<'a>, script: Arg<'a>, _args: &[Arg<'a>]) {
    process.unresolved(script, "PowerShell is not followed");
}

/// Follows a `cmd` command line.
pub fn run_cmd<'a>(process: &mut dyn Process<'a>, script: Arg<'a>) {
    process.unresolved(script, "cmd is not followed");
}
