//! What `init` says of the last month's calls.

use std::io::{self, Write};
use std::path::Path;

use super::sheet;
use crate::corpus::recent;
use crate::model::environment::Environment;

const LISTED_RULES: usize = 3;

/// Says nothing if the project has no history.
pub fn report_history(root: &Path, environment: &Environment) -> io::Result<()> {
    let Some(trial) = recent::trial(root, recent::stores(environment)) else { return Ok(()) };
    let mut out = anstream::stdout();
    let sample = if trial.is_whole { "" } else { "a sample of " };
    writeln!(
        out,
        "This policy would have stopped {} of {sample}{} calls that agents made here in the last 30 days.",
        trial.stopped, trial.calls
    )?;
    for (rule, count) in sheet::most_first(&trial.by_rule).into_iter().take(LISTED_RULES) {
        writeln!(out, "  {count:>5}  {}", sheet::excerpt(rule, 100))?;
    }
    if trial.stopped > 0 {
        let import = "shellfence corpus import --root . --since 30d";
        writeln!(out, "To see them: {import} | shellfence corpus run --root . -")?;
    }
    Ok(())
}
