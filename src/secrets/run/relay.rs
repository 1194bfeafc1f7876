//! Carries a child's output through the masker, on one thread.
//!
//! The command may write a new secret and then print it. So output waits for a collection of the
//! values that began after it was read, and collections are spaced out to bound their cost.

use std::ffi::OsString;
use std::io::{self, BufWriter, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::process::{Command, ExitCode, ExitStatus};
use std::time::{Duration, Instant};

use super::known::Known;
use super::system::{self, Output, Signals};
use super::{PAUSE, READ_BYTES, RunError, WAITING_BYTES, next_collection, spawn};
use crate::secrets::masker::Stream;

/// Enough reads to empty the largest pipe. A background child may fill it for ever.
const LAST_READS: usize = 16;

pub fn relay(mut command: Command, words: &[OsString]) -> Result<ExitCode, RunError> {
    let (reader, writer) = io::pipe()?;
    let mut channels = vec![Channel::new(reader, Output::Stdout)];
    if system::outputs_share_a_file() {
        // Only one pipe keeps the order of the two.
        command.stderr(writer.try_clone()?);
    } else {
        let (reader, writer) = io::pipe()?;
        channels.push(Channel::new(reader, Output::Stderr));
        command.stderr(writer);
    }
    command.stdout(writer);

    let mut signals = Signals::catch()?;
    let mut child = spawn(command)?;
    signals.forward_to(&child);
    let mut relay = Relay::new(channels, Known::new(words));
    let status = loop {
        if !relay.is_open() {
            break child.wait()?;
        }
        if relay.step(Some(&signals))? {
            signals.acknowledge()?;
            if let Some(status) = child.try_wait()? {
                break status;
            }
        }
    };
    signals.stop_forwarding();
    relay.catch_up()?;
    if relay.is_open() && system::fork_to_background()? {
        return relay.serve_background();
    }
    Ok(relay.end_as(status))
}

/// One of the child's streams.
struct Channel {
    /// `None` once it has ended, or its output has.
    source: Option<PipeReader>,
    output: Output,
    /// Read, and not yet masked.
    waiting: Vec<u8>,
    stream: Stream<BufWriter<Output>>,
}

impl Channel {
    fn new(source: PipeReader, output: Output) -> Self {
        let stream = Stream::new(BufWriter::new(output));
        Self { source: Some(source), output, waiting: Vec::new(), stream }
    }

    fn deliver(&mut self, known: &Known<'_>, has_paused: bool) -> io::Result<()> {
        self.stream.write(known.masker(), &self.waiting)?;
        match self.source {
            None => self.stream.finish(known.masker()),
            Some(_) if has_paused => self.stream.release(known.masker()),
            Some(_) => Ok(()),
        }
    }
}

struct Relay<'w> {
    channels: Vec<Channel>,
    known: Known<'w>,
    buffer: Vec<u8>,
    next_collection: Instant,
    /// When to show the end of a prompt, if no more output comes.
    pause_ends: Option<Instant>,
    is_withholding: bool,
    has_failed: bool,
}

impl<'w> Relay<'w> {
    fn new(channels: Vec<Channel>, known: Known<'w>) -> Self {
        Self {
            channels,
            known,
            buffer: vec![0; READ_BYTES],
            next_collection: Instant::now(),
            pause_ends: None,
            is_withholding: false,
            has_failed: false,
        }
    }

    fn is_open(&self) -> bool {
        self.channels.iter().any(|channel| channel.source.is_some())
    }

    fn waiting_bytes(&self) -> usize {
        self.channels.iter().map(|channel| channel.waiting.len()).sum()
    }

    fn due(&self) -> Option<Instant> {
        if self.waiting_bytes() > 0 { Some(self.next_collection) } else { self.pause_ends }
    }

    /// Waits for one event and deals with it. Returns whether the child has changed state.
    fn step(&mut self, signals: Option<&Signals>) -> io::Result<bool> {
        let timeout = self.due().map(|due| due.saturating_duration_since(Instant::now()));
        let [.., has_signal] = self.read(signals, timeout)?;
        let is_due = self.due().is_some_and(|due| due <= Instant::now());
        if is_due || self.waiting_bytes() >= WAITING_BYTES || !self.is_open() {
            self.deliver(self.waiting_bytes() == 0);
        }
        Ok(has_signal)
    }

    /// Returns which of stdout, stderr and the signals were ready.
    fn read(&mut self, signals: Option<&Signals>, wait: Option<Duration>) -> io::Result<[bool; 3]> {
        let source = |index: usize| Some(self.channels.get(index)?.source.as_ref()?.as_fd());
        let ready = system::poll([source(0), source(1), signals.map(AsFd::as_fd)], wait)?;
        for (channel, _) in self.channels.iter_mut().zip(ready).filter(|(_, is_ready)| *is_ready) {
            let Some(source) = &mut channel.source else { continue };
            match source.read(&mut self.buffer)? {
                0 => channel.source = None,
                count => channel.waiting.extend_from_slice(&self.buffer[..count]),
            }
        }
        Ok(ready)
    }

    fn deliver(&mut self, has_paused: bool) {
        if self.waiting_bytes() > 0 && !self.is_withholding {
            self.collect();
        }
        for channel in &mut self.channels {
            if !self.is_withholding
                && let Err(error) = channel.deliver(&self.known, has_paused)
            {
                // The child's next write fails, as it would have without us.
                channel.source = None;
                channel.stream = Stream::new(BufWriter::new(channel.output));
                if error.kind() != io::ErrorKind::BrokenPipe {
                    self.has_failed = true;
                    complain(&format_args!("cannot write the output: {error}"));
                }
            }
            channel.waiting.clear();
        }
        let is_holding = self.channels.iter().any(|channel| channel.stream.is_holding());
        self.pause_ends = (is_holding && !has_paused).then(|| Instant::now() + PAUSE);
    }

    fn collect(&mut self) {
        let start = Instant::now();
        if let Err(cause) = self.known.refresh() {
            (self.is_withholding, self.has_failed) = (true, true);
            complain(&RunError::Withheld(cause));
        }
        self.next_collection = next_collection(start);
    }

    /// Delivers all that the child wrote before it ended.
    fn catch_up(&mut self) -> io::Result<()> {
        for _ in 0..LAST_READS {
            if !self.is_open() || !self.read(None, Some(Duration::ZERO))?.contains(&true) {
                break;
            }
        }
        self.deliver(true);
        Ok(())
    }

    /// Goes on masking for the children that the command left behind.
    fn serve_background(mut self) -> Result<ExitCode, RunError> {
        while self.is_open() {
            // Whoever reads a stream waits for every process that holds it.
            let is_spent = |channel: &&Channel| {
                channel.source.is_none()
                    && channel.waiting.is_empty()
                    && !channel.stream.is_holding()
            };
            for channel in self.channels.iter().filter(is_spent) {
                channel.output.let_go()?;
            }
            self.step(None)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// The command's own status, unless that would call lost output a success.
    fn end_as(&self, status: ExitStatus) -> ExitCode {
        if self.has_failed && status.success() { 2.into() } else { system::end_as(status) }
    }
}

fn complain(problem: &dyn std::fmt::Display) {
    let text = problem.to_string().replace(char::is_control, " ");
    // If stderr is closed too, the status still tells.
    let _ = Output::Stderr.write_all(format!("shellfence: {text}\n").as_bytes());
}
