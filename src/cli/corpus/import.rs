//! `shellfence corpus import`.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::SystemTime;

use crate::corpus::import::{self, Entry, Source};
use crate::model::path;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Transcripts, directories of them, or history files; `-` reads standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// What the files are [default: told from each file]
    #[arg(long, value_name = "SOURCE")]
    from: Option<Source>,
    /// Leave out commands known to have run outside this directory, and write it as @ROOT@
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Leave out commands known to be older than this: an age (30d) or a UTC date (2026-01-31)
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<SystemTime>,
    /// Leave out repeats of a command in the same directory
    #[arg(long)]
    unique: bool,
}

fn moment(text: &str) -> Result<SystemTime, &'static str> {
    let ago =
        humantime::parse_duration(text).ok().and_then(|age| SystemTime::now().checked_sub(age));
    let date = |time: &str| humantime::parse_rfc3339_weak(&format!("{text}{time}")).ok();
    (ago.or_else(|| date("")).or_else(|| date(" 00:00:00")))
        .ok_or("expected an age such as 30d, or a date such as 2026-01-31")
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    // The directory need not exist here: the transcripts may come from another machine.
    let root = args.root.as_ref().map(std::path::absolute).transpose()?;
    let root = root.map(|root| path::normalize(&path::from_os(&root)).into_owned());
    let files = args.paths.iter().map(|path| import::files(path)).collect::<Result<Vec<_>, _>>()?;

    let (hasher, mut seen) = (RandomState::new(), HashSet::new());
    let mut choose = |entry: Entry| {
        let entry = if let Some(root) = &root { entry.within(root)? } else { entry };
        let is_old = entry.time.zip(args.since).is_some_and(|(time, since)| time < since);
        let key = (&entry.case.command, &entry.case.cwd);
        (!is_old && (!args.unique || seen.insert(hasher.hash_one(key)))).then_some(entry)
    };
    let (mut found, mut kept, mut unreadable) = (0_u64, 0_u64, 0);
    super::print(|out| {
        files.iter().flatten().try_for_each(|file| {
            let mut written = Ok(());
            let read = import::read(file, args.from, &mut |entry| match entry {
                Ok(entry) => {
                    found += 1;
                    if let (Some(entry), Ok(())) = (choose(entry), &written) {
                        kept += 1;
                        written = write_line(out, &entry);
                    }
                }
                // A transcript that is still being written ends in half a line.
                Err(bad) => super::warn(&bad),
            });
            if let Err(error) = read {
                unreadable += 1;
                super::warn(&error);
            }
            written
        })
    })?;
    anyhow::ensure!(found > 0, "no commands were found");
    writeln!(io::stderr(), "imported {kept} of {found} commands")?;
    Ok(super::exit_code(unreadable, false))
}

fn write_line(out: &mut dyn Write, entry: &Entry) -> io::Result<()> {
    serde_json::to_writer(&mut *out, entry)?;
    writeln!(out)
}
