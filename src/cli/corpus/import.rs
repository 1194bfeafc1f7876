//! `shellfence corpus import`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::SystemTime;

use super::sheet;
use crate::corpus::import::{self, Account, Counts, Entry, Selection, Source};
use crate::corpus::recent;
use crate::model::environment::Environment;
use crate::model::path;

/// How many tools or directories a line of the account names.
const NAMED: usize = 5;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Transcripts, directories of them, or history files; `-` reads standard input [default: the
    /// transcripts of each agent on this machine]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What the files are [default: told from each file]
    #[arg(long, value_name = "SOURCE")]
    from: Option<Source>,
    /// Keep the calls made in this project, its worktrees and its former places, and write each as @ROOT@
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Another checkout of the project, to be taken for --root; may be repeated
    #[arg(long = "checkout", value_name = "DIR", requires = "root")]
    checkouts: Vec<PathBuf>,
    /// Leave out calls known to be older than this: an age (30d) or a UTC date (2026-01-31)
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<SystemTime>,
    /// Leave out repeats of a call in the same directory
    #[arg(long)]
    unique: bool,
}

fn moment(text: &str) -> Result<SystemTime, &'static str> {
    let ago =
        humantime::parse_duration(text).ok().and_then(|age| SystemTime::now().checked_sub(age));
    let date = |time: &str| humantime::parse_rfc3339_weak(&format!("{text}{time}")).ok();
    (ago.or_else(|| import::parse_time(text)).or_else(|| date("")).or_else(|| date(" 00:00:00")))
        .ok_or("expected an age such as 30d, or a date such as 2026-01-31")
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    // A directory need not exist here: the transcripts may come from another machine.
    let locate = |directory: &PathBuf| -> io::Result<String> {
        Ok(path::normalize(&path::from_os(&std::path::absolute(directory)?)).into_owned())
    };
    let selection = Selection {
        root: args.root.as_ref().map(locate).transpose()?,
        checkouts: args.checkouts.iter().map(locate).collect::<Result<_, _>>()?,
        since: args.since,
        unique: args.unique,
    };
    let paths = match &args.paths[..] {
        [] => recent::stores(&Environment::Inherited),
        named => named.to_vec(),
    };
    let files = paths.iter().map(|path| import::files(path)).collect::<Result<Vec<_>, _>>()?;

    let (mut entries, mut unreadable) = (Vec::new(), 0);
    for file in files.iter().flatten() {
        let read = import::read(file, args.from, &mut |entry| match entry {
            Ok(entry) => entries.push(entry),
            // A transcript that is still being written ends in half a line.
            Err(bad) => super::warn(&bad),
        });
        if let Err(error) = read {
            unreadable += 1;
            super::warn(&error);
        }
    }
    anyhow::ensure!(!entries.is_empty(), "no commands were found, and no other calls");
    let (entries, account) = selection.apply(entries);
    super::print(|out| entries.iter().try_for_each(|entry| write_line(out, entry)))?;
    write_account(&mut io::stderr(), entries.len(), &account)?;
    Ok(super::exit_code(unreadable, false))
}

fn write_account(out: &mut dyn Write, kept: usize, account: &Account) -> io::Result<()> {
    writeln!(out, "imported {kept} of {} calls", account.found)?;
    write_counts(out, "kept", "from other checkouts of the project", &account.moved)?;
    for (verb, count, why) in [
        ("kept", account.unplaced, "with no known directory, as if made in --root"),
        ("left out", account.older, "from before --since"),
        ("left out", account.repeats, "as repeats"),
    ] {
        if count > 0 {
            writeln!(out, "{verb} {count} {why}")?;
        }
    }
    write_counts(
        out,
        "left out",
        "to tools other than shells and file tools",
        &account.other_tools,
    )?;
    let why = "made elsewhere; --checkout DIR keeps those of a directory";
    write_counts(out, "left out", why, &account.elsewhere)
}

fn write_counts(out: &mut dyn Write, verb: &str, why: &str, counts: &Counts) -> io::Result<()> {
    if !counts.is_empty() {
        writeln!(out, "{verb} {} {why}:", counts.values().sum::<u64>())?;
    }
    for (name, count) in sheet::most_first(counts).into_iter().take(NAMED) {
        writeln!(out, "  {count:>5}  {}", sheet::excerpt(name, 200))?;
    }
    if counts.len() > NAMED {
        writeln!(out, "         … and {} more", counts.len() - NAMED)?;
    }
    Ok(())
}

fn write_line(out: &mut dyn Write, entry: &Entry) -> io::Result<()> {
    serde_json::to_writer(&mut *out, entry)?;
    writeln!(out)
}
