//! Running a command, or copying a stream, with the secrets masked.

mod known;
#[cfg(unix)]
mod relay;
#[cfg(unix)]
#[allow(unsafe_code, reason = "signals, `poll` and `fork` have no safe form")]
mod system;

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::process::{Command, ExitCode};

use self::known::Known;
pub use self::known::UnknownSecrets;
#[cfg(unix)]
use self::relay::relay;
#[cfg(unix)]
use self::system::{Output, falls_silent};
use super::masker::Stream;

/// How long a stream must be silent to be taken for a prompt.
#[cfg(unix)]
const PAUSE: std::time::Duration = std::time::Duration::from_millis(50);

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
    let mut command = Command::new(program);
    command.args(arguments);
    relay(command, arguments)
}

fn spawn(mut command: Command) -> Result<std::process::Child, RunError> {
    let program = command.get_program().to_owned();
    command.spawn().map_err(|cause| RunError::Start { program, cause })
}

/// Copies stdin to stdout, masked.
pub fn mask_stdin() -> Result<(), RunError> {
    #[cfg(unix)]
    return copy(io::stdin().lock(), Output::Stdout, &[], || falls_silent(&io::stdin(), PAUSE));
    #[cfg(not(unix))]
    copy(io::stdin().lock(), io::stdout().lock(), &[], || false)
}

/// The values are collected once, when the first bytes arrive.
fn copy(
    mut source: impl Read,
    out: impl Write,
    words: &[OsString],
    has_paused: impl Fn() -> bool,
) -> Result<(), RunError> {
    let mut buffer = vec![0; READ_BYTES];
    let mut count = source.read(&mut buffer)?;
    let mut known = Known::new(words);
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

/// Without `poll` and `fork`, a thread copies each stream to its end.
#[cfg(not(unix))]
fn relay(mut command: Command, words: &[OsString]) -> Result<ExitCode, RunError> {
    let ((out, out_writer), (err, err_writer)) = (io::pipe()?, io::pipe()?);
    command.stdout(out_writer).stderr(err_writer);
    let mut child = spawn(command)?;
    let copied = std::thread::scope(|scope| {
        let errors = scope.spawn(|| copy(err, io::stderr(), words, || false));
        let output = copy(out, io::stdout(), words, || false);
        output.and(errors.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let status = child.wait()?;
    copied?;
    // An `ExitCode` has only eight bits.
    std::process::exit(status.code().unwrap_or(1))
}
