//! `shellfence log`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use serde::Serialize;

use super::output::printable_path;
use super::style::{DIM, FAILED, WARNING};
use crate::guard::printable;
use crate::hosts::hook::shortened;
use crate::hosts::journal::{Entry, Journal};
use crate::model::environment::Environment;
use crate::model::path;
use crate::setup::hooks::Installation;

/// How much of a call's id is shown.
const ID_DIGITS: usize = 8;
/// How many of a rule's paths a summary names.
const NAMED_PATHS: usize = 3;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// How many stops to show, or how many rules in a summary
    #[arg(short = 'n', long, default_value_t = 20, value_name = "COUNT")]
    lines: usize,
    /// Only the stops in this project
    #[arg(long)]
    here: bool,
    /// Count the stops by rule, the commonest first
    #[arg(long)]
    summary: bool,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

/// The stops that one rule has caused.
#[derive(Default, Serialize)]
struct Total<'e> {
    /// For stops with no rule, their reason.
    rule: &'e str,
    count: usize,
    paths: BTreeMap<&'e str, usize>,
    last: &'e str,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut entries = journal()?.entries().context("cannot read the log")?;
    // A host that runs two hooks has each stop logged twice.
    entries.dedup_by(|a, b| a.attempt.is_some() && (&a.attempt, &a.call) == (&b.attempt, &b.call));
    if args.here {
        let project = project()?;
        entries.retain(|entry| entry.is_in(&project));
    }
    let mut out = anstream::stdout();
    if entries.is_empty() && !args.json {
        writeln!(out, "No call has been stopped{}.", if args.here { " here" } else { "" })?;
    }
    if args.summary {
        for total in totals(&entries).iter().take(args.lines) {
            let line = if args.json { serde_json::to_string(total)? } else { describe(total) };
            writeln!(out, "{line}")?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let shown = &entries[entries.len().saturating_sub(args.lines)..];
    for entry in shown {
        if args.json { writeln!(out, "{}", serde_json::to_string(entry)?)? } else { print(entry)? }
    }
    if !args.json && shown.iter().any(|entry| entry.call.is_some()) {
        writeln!(
            out,
            "\nTo let a call pass once: `shellfence allow --last`, or `--call ID`. For longer, add \
             `--for 30m`."
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

pub(super) fn journal() -> anyhow::Result<Journal> {
    Journal::of(&Environment::Inherited).context("there is no home directory to keep a log in")
}

pub(super) fn project() -> anyhow::Result<String> {
    Ok(path::from_os(&Installation::here(false)?.base))
}

pub(super) fn print(entry: &Entry) -> io::Result<()> {
    let (style, verdict) =
        if entry.unresolved { (WARNING, "unresolved") } else { (FAILED, "denied") };
    let id = entry.call.as_ref().map(|call| format!(" (call {})", shortened(call, ID_DIGITS)));
    let id = id.unwrap_or_default();
    let [time, host, id, reason] =
        [&entry.time, &entry.host, &id, &entry.reason].map(|it| printable(it));
    let directory = printable_path(&entry.directory);
    writeln!(
        anstream::stdout(),
        "{DIM}{time}{DIM:#} {style}{verdict}{style:#} {host} in {directory}{id}\n  {reason}"
    )
}

fn totals(entries: &[Entry]) -> Vec<Total<'_>> {
    let mut by_rule = BTreeMap::<_, Total>::new();
    for entry in entries {
        let rule = entry.rule.as_deref().unwrap_or(&entry.reason);
        let total = by_rule.entry(rule).or_insert_with(|| Total { rule, ..Total::default() });
        total.count += 1;
        total.last = &entry.time;
        if let Some(path) = &entry.path {
            *total.paths.entry(path).or_default() += 1;
        }
    }
    let mut totals: Vec<_> = by_rule.into_values().collect();
    totals.sort_by_key(|total| Reverse(total.count));
    totals
}

fn describe(total: &Total<'_>) -> String {
    let mut paths = Vec::from_iter(&total.paths);
    paths.sort_by_key(|&(_, count)| Reverse(count));
    let mut text = format!("{:>5}  {}", total.count, printable(total.rule));
    for (path, count) in paths.iter().take(NAMED_PATHS) {
        text += &format!("\n       {DIM}{count} on {}{DIM:#}", printable_path(path));
    }
    if paths.len() > NAMED_PATHS {
        text += &format!("\n       {DIM}and {} more{DIM:#}", paths.len() - NAMED_PATHS);
    }
    text
}
