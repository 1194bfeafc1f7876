//! Arguments and presentation. Decides nothing.

mod allow;
mod check;
mod corpus;
mod doctor;
mod env;
mod hook;
mod init;
mod lint;
mod log;
mod output;
mod planner;
mod run;
mod style;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::guard::printable;

/// The exit code for a usage or policy error.
const TROUBLE: u8 = 2;

#[derive(Debug, Parser)]
#[command(version, about)]
#[command(name = "shellfence")]
enum Command {
    /// Register the hook with the coding agents in use, and offer a policy
    Init(init::Args),
    /// Remove the hook
    Uninstall(init::Args),
    /// Find out whether the guard is really on
    Doctor(doctor::Args),
    /// Decide the tool call on standard input, and reply as its host expects
    Hook(hook::Args),
    /// Give the verdict on one command
    Check(check::Args),
    /// Give the verdict on one command, with every path it touches and the rule that decided
    Explain(check::Args),
    /// Run a command with the secret values in its output masked
    Run(run::Args),
    /// Copy standard input to standard output, with secret values masked
    Mask,
    /// List or set the keys of a usable dotenv file, without showing its secrets
    #[command(subcommand)]
    Env(env::Command),
    /// Find policy lines that protect nothing or get in the way
    Lint(lint::Args),
    /// Show the calls that were stopped, and why
    Log(log::Args),
    /// Let a stopped call pass, once or for a while
    Allow(allow::Args),
    /// Run, compare and time sets of commands
    #[command(subcommand)]
    Corpus(corpus::Command),
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a directory
    #[command(hide = true)]
    Man { directory: std::path::PathBuf },
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    // Building the parser takes longer than deciding a call.
    if let Some(args) = hook::Args::as_installed() {
        return hook::run(args);
    }
    let command = run::Args::in_plain_form().map_or_else(Command::parse, Command::Run);
    run(command).unwrap_or_else(|error| {
        let is_closed_pipe = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
        if !error.downcast_ref().is_some_and(is_closed_pipe) {
            let message = format!("{error:#}");
            let lines: Vec<_> = message.lines().map(printable).collect();
            anstream::eprintln!("{0}error:{0:#} {1}", style::FAILED.bold(), lines.join("\n"));
        }
        TROUBLE.into()
    })
}

/// What a person who gives no arguments is told.
fn usage() -> ExitCode {
    anstream::eprint!("{}", Command::command().render_help().ansi());
    TROUBLE.into()
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Init(args) => init::run(args),
        Command::Uninstall(args) => init::uninstall(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Hook(args) => Ok(hook::run(args)),
        Command::Check(args) => check::run(&args, false),
        Command::Explain(args) => check::run(&args, true),
        Command::Run(args) => run::run(args),
        Command::Mask => run::mask(),
        Command::Env(command) => env::run(command),
        Command::Lint(args) => lint::run(args),
        Command::Allow(args) => allow::run(args),
        Command::Log(args) => log::run(args),
        Command::Corpus(command) => corpus::run(command),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "shellfence", &mut script);
            io::Write::write_all(&mut io::stdout(), &script)?;
            Ok(ExitCode::SUCCESS)
        }
        Command::Man { directory } => {
            clap_mangen::generate_to(Command::command(), directory)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}
