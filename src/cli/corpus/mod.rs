//! `shellfence corpus`.

mod bench;
mod cases;
mod diff;
mod html;
mod import;
mod junit;
mod recent;
mod run;
mod sheet;

use std::io::{self, Write};
use std::process::ExitCode;

use super::output::print;
pub(super) use recent::report_history;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Judge a set of commands, and count misses and false stops. Runs none of them
    Run(run::Args),
    /// Show the verdicts that change with another policy, or since a saved run
    Diff(diff::Args),
    /// Time the guard on a set of commands, alone or beside another hook
    Bench(bench::Args),
    /// Make a corpus from agents' transcripts or shell history
    Import(import::Args),
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Run(args) => run::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Import(args) => import::run(&args),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

fn write_json(out: &mut dyn Write, report: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, report)?;
    writeln!(out)
}

/// 2 if some input could not be used, or else 1 if `failed`.
fn exit_code(bad_lines: u64, failed: bool) -> ExitCode {
    ExitCode::from(if bad_lines > 0 { 2 } else { u8::from(failed) })
}

fn warn(problem: &dyn std::fmt::Display) {
    // A closed standard error must not end the run.
    let _ = writeln!(io::stderr(), "warning: {}", crate::guard::printable(&problem.to_string()));
}
