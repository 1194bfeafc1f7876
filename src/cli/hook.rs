//! `shellfence hook`.

use std::io::{self, BufRead, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;

use clap::ValueEnum;

use crate::hosts::hook::Progress;
use crate::hosts::journal::Journal;
use crate::hosts::{Answer, Event, Hook, Host};
use crate::model::environment::Environment;
use crate::model::{limits, path};
use crate::setup::hooks::IF_MISSING;
use crate::watchdog;

#[derive(Debug, Default, clap::Args)]
pub struct Args {
    /// Whose reply to give if the payload does not show who sent it [default: cline]
    #[arg(long, value_name = "NAME")]
    host: Option<Host>,
    /// On Cline CLI, refuse a call and tell the model why, instead of ending the run
    #[arg(long)]
    keep_going: bool,
    /// What the payload is about, if it does not show that
    #[arg(long, value_name = "NAME", value_enum, default_value_t)]
    event: Event,
    /// The host sends each tool's output to the hook too, so a call's output counts as masked
    #[arg(long)]
    masked: bool,
    /// Ignored. Cline CLI adds the hook's file when its first line names shellfence.
    #[arg(hide = true)]
    script: Option<std::ffi::OsString>,
    /// There were no arguments, so this is a hook only if a payload comes.
    #[arg(skip)]
    is_bare: bool,
}

impl Args {
    /// The process's arguments, if they are a bare `hook` or one of the forms that `init` writes.
    pub fn as_installed() -> Option<Self> {
        let words: Vec<_> = std::env::args_os().skip(1).collect();
        let words = words.iter().map(|word| word.to_str()).collect::<Option<Vec<_>>>()?;
        match *words {
            ["hook"] => Some(Self::default()),
            ["hook", "--host", name, ref options @ ..] => {
                let host = Host::ALL.into_iter().find(|host| host.name() == name)?;
                Self { host: Some(host), ..Self::default() }.with(options)
            }
            // Other hosts run Claude Code's hook too, and leave out its `args`.
            [] if !io::stdin().is_terminal() => {
                Some(Self { host: Some(Host::Claude), is_bare: true, ..Self::default() })
            }
            _ => None,
        }
    }

    fn with(self, options: &[&str]) -> Option<Self> {
        match *options {
            [] | [IF_MISSING] => Some(self),
            ["--keep-going", ref rest @ ..] => Self { keep_going: true, ..self }.with(rest),
            ["--masked", ref rest @ ..] => Self { masked: true, ..self }.with(rest),
            ["--event", name, ref rest @ ..] => {
                Self { event: Event::from_str(name, false).ok()?, ..self }.with(rest)
            }
            _ => None,
        }
    }
}

pub fn run(args: Args) -> ExitCode {
    // Some hosts take stderr for the reply. The panic itself becomes a deny.
    std::panic::set_hook(Box::new(|_| {}));
    let hook = Hook {
        // If it has been removed, the payload's own directories still count.
        directory: std::env::current_dir()
            .map_or_else(|_| "/".to_owned(), |dir| path::from_os(&dir)),
        environment: Environment::Inherited,
        host: args.host,
        keep_going: args.keep_going,
    };
    let shared = Arc::new((hook, Progress::declared(args.event, args.masked)));
    let watched = Arc::clone(&shared);
    watchdog::watch(limits::PROCESS_TIME, move |overrun| {
        let (hook, progress) = &*watched;
        deliver(hook, &hook.give_up(overrun, progress));
    });
    // The first byte may never come, so it is waited for under the watch.
    if args.is_bare && io::stdin().lock().fill_buf().is_ok_and(<[u8]>::is_empty) {
        watchdog::stand_down();
        return super::usage();
    }
    let (hook, progress) = &*shared;
    let answer = hook.answer_within(limits::TIME, io::stdin().lock(), progress);
    deliver(hook, &answer);
    answer.reply.exit_code.into()
}

fn deliver(hook: &Hook, answer: &Answer) {
    watchdog::claim_reply(answer.reply.exit_code);
    // A host that has closed its end cannot be told anything, and the log changes no verdict.
    let _ = io::stdout().write_all(answer.reply.stdout.as_bytes());
    let _ = io::stderr().write_all(answer.reply.stderr.as_bytes());
    let _ = std::panic::catch_unwind(|| {
        Journal::of(&hook.environment).map(|journal| journal.record(answer, &hook.directory))
    });
}
