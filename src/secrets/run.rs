//! Running a command, or copying a stream, with the secrets masked.

mod known;
#[cfg(unix)]
mod relay;
#[cfg(unix)]
#[allow(unsafe_code, reason = "signals, `poll` and `fork` have no safe form")]
mod system;
#[cfg(windows)]
mod threads;

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use self::known::Known;
pub use self::known::UnknownSecrets;
#[cfg(unix)]
use self::relay::relay;
#[cfg(unix)]
use self::system::{Output, falls_silent};
#[cfg(windows)]
use self::threads::{relay, unchecked};
use super::masker::Stream;

/// How long a stream must be silent to be taken for a prompt.
const PAUSE: Duration = Duration::from_millis(50);

/// The rest after a collection, as a multiple of the time that it took, and at most.
const REST_FACTOR: u32 = 9;
const LONGEST_REST: Duration = Duration::from_millis(500);

/// This much waiting output cuts the rest short.
const WAITING_BYTES: usize = 8 << 20;

const READ_BYTES: usize = 128 << 10;

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("cannot run {}: {cause}", program.display())]
    Start { program: OsString, cause: io::Error },
    #[error("the output is withheld, because the secrets to mask are not known: {0}")]
    Withheld(UnknownSecrets),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Runs the program with stdout and stderr masked, and ends as it did.
pub fn run(program: &OsStr, arguments: &[OsString]) -> Result<ExitCode, RunError> {
    // Windows by itself would not find `npm.cmd`, and would take WSL's bash before the PATH's.
    let found = cfg!(windows).then(|| which::which(program).ok()).flatten();
    let mut command = Command::new(found.as_deref().map_or(program, |file| file.as_os_str()));
    command.args(arguments);
    relay(command, arguments)
}

fn spawn(mut command: Command) -> Result<std::process::Child, RunError> {
    let program = command.get_program().to_owned();
    command.spawn().map_err(|cause| RunError::Start { program, cause })
}

/// When the rest is over, after a collection that began at `start` and has just ended.
fn next_collection(start: Instant) -> Instant {
    Instant::now() + (start.elapsed() * REST_FACTOR).min(LONGEST_REST)
}

/// Copies stdin to stdout, masked.
pub fn mask_stdin() -> Result<(), RunError> {
    #[cfg(unix)]
    return copy(io::stdin().lock(), Output::Stdout, || falls_silent(&io::stdin(), PAUSE));
    #[cfg(windows)]
    copy(io::stdin().lock(), unchecked(io::stdout())?, || false)
}

/// The values are collected once, when the first bytes arrive.
fn copy(
    mut source: impl Read,
    out: impl Write,
    has_paused: impl Fn() -> bool,
) -> Result<(), RunError> {
    let mut buffer = vec![0; READ_BYTES];
    let mut count = source.read(&mut buffer)?;
    let mut known = Known::new(&[]);
    known.refresh().map_err(RunError::Withheld)?;
    let mut stream = Stream::new(io::BufWriter::new(out));
    while count > 0 {
        stream.write(known.masker(), &buffer[..count])?;
        if stream.is_holding() && has_paused() {
            stream.release(known.masker())?;
        }
        count = source.read(&mut buffer)?;
    }
    Ok(stream.finish(known.masker())?)
}
