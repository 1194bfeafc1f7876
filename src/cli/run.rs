//! `shellfence run` and `shellfence mask`.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::ExitCode;

use crate::guard::printable;
use crate::secrets::run::{self, RunError};

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = false)]
pub struct Args {
    /// Run this script in bash, or in sh if there is no bash
    #[arg(short = 'c', value_name = "SCRIPT", allow_hyphen_values = true)]
    script: Option<OsString>,
    /// The program and its arguments
    #[arg(trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Args {
    /// The process's arguments, if they are `run -- COMMAND…` or `run -c SCRIPT`.
    pub fn in_plain_form() -> Option<Self> {
        let mut words = std::env::args_os().skip(1);
        words.next().filter(|word| word == "run")?;
        let flag = words.next()?;
        match (flag.to_str()?, words.len()) {
            ("--", 1..) => Some(Self { script: None, command: words.collect() }),
            ("-c", 1) => Some(Self { script: words.next(), command: Vec::new() }),
            _ => None,
        }
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    hide_panics();
    let command = args.script.map_or(args.command, |script| {
        let shell = if which::which("bash").is_ok() { "bash" } else { "sh" };
        vec![shell.into(), "-c".into(), script]
    });
    run::run(&command[0], &command[1..]).or_else(|error| {
        let RunError::Start { cause, .. } = &error else { return Err(plain(error)) };
        anstream::eprintln!("shellfence: {}", printable(&error.to_string()));
        // As a shell has it.
        Ok(if cause.kind() == ErrorKind::NotFound { 127 } else { 126 }.into())
    })
}

pub fn mask() -> anyhow::Result<ExitCode> {
    hide_panics();
    run::mask_stdin().map(|()| ExitCode::SUCCESS).map_err(plain)
}

/// Unwraps an I/O error, so that a closed pipe is known for one.
fn plain(error: RunError) -> anyhow::Error {
    match error {
        RunError::Io(error) => error.into(),
        other => other.into(),
    }
}

/// A panic's message may quote the text that was being worked on.
fn hide_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        anstream::eprintln!(
            "shellfence: the output is withheld after an internal error at {place}"
        );
        std::process::exit(super::TROUBLE.into());
    }));
}
