//! `shellfence allow`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};

use super::log;
use crate::hosts::journal::Entry;

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true))]
pub struct Args {
    /// The last call that was stopped in this project, or anywhere if there is none here
    #[arg(long, group = "which")]
    last: bool,
    /// The call with this id in `shellfence log`
    #[arg(long, group = "which", value_name = "ID")]
    call: Option<String>,
    /// Pass it as often as it is made in this time, such as 30m [default: once]
    #[arg(long = "for", value_name = "TIME", value_parser = humantime::parse_duration)]
    time: Option<Duration>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // The guard stops an agent's call to this command. This holds where it cannot see the call.
    ensure!(
        io::stdin().is_terminal() && io::stderr().is_terminal(),
        "only the user can allow a call; run this in a terminal of your own"
    );
    let journal = log::journal()?;
    let entries = journal.entries().context("cannot read the log")?;
    let entry = match &args.call {
        Some(id) => {
            let has_id = |entry: &&Entry| entry.call.as_ref().is_some_and(|it| it.starts_with(id));
            entries.iter().rfind(has_id).context("no call in `shellfence log` has that id")?
        }
        None => {
            let project = log::project()?;
            let here = entries.iter().rfind(|entry| entry.is_in(&project));
            here.or(entries.last()).context("no call has been stopped")?
        }
    };
    log::print(entry)?;
    let call = entry.call.as_deref().filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let call = call.context(
        "this stop cannot be lifted: it protects the guard itself, or the call was not checked; \
         do that step yourself",
    )?;
    let extent = args
        .time
        .map_or("once".to_owned(), |time| format!("for {}", humantime::format_duration(time)));
    let question = format!("Let all of this call pass {extent}?");
    if !dialoguer::Confirm::new().with_prompt(question).default(false).interact()? {
        return Ok(ExitCode::FAILURE);
    }
    journal.grant(call, args.time).context("cannot store the pass")?;
    writeln!(io::stdout(), "Allowed {extent}. Ask the agent to make exactly the same call again.")?;
    Ok(ExitCode::SUCCESS)
}
