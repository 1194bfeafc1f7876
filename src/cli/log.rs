//! `shellfence log`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Context;

use super::style::{DIM, FAILED, WARNING};
use crate::guard::printable;
use crate::hosts::journal::Journal;
use crate::model::environment::Environment;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// How many stops to show
    #[arg(short = 'n', long, default_value_t = 20, value_name = "COUNT")]
    lines: usize,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let journal = Journal::of(&Environment::Inherited)
        .context("there is no home directory to keep a log in")?;
    let entries = journal.entries().context("cannot read the log")?;
    let mut out = anstream::stdout().lock();
    if entries.is_empty() && !args.json {
        writeln!(out, "No call has been stopped.")?;
    }
    for entry in &entries[entries.len().saturating_sub(args.lines)..] {
        if args.json {
            writeln!(out, "{}", serde_json::to_string(entry)?)?;
            continue;
        }
        let (style, verdict) =
            if entry.unresolved { (WARNING, "unresolved") } else { (FAILED, "denied") };
        let [time, host, directory, reason] =
            [&entry.time, &entry.host, &entry.directory, &entry.reason].map(|text| printable(text));
        writeln!(
            out,
            "{DIM}{time}{DIM:#} {style}{verdict}{style:#} {host} in {directory}\n  {reason}"
        )?;
    }
    Ok(ExitCode::SUCCESS)
}
