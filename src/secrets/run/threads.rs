//! Carries a child's output through the masker where there is no `poll` or `fork`.
//!
//! A thread reads each stream to its end. As on Unix, output waits for a collection of the values
//! that began after it was read.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, PipeReader, Read};
use std::os::windows::io::AsHandle;
use std::process::{Command, ExitCode};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Instant;

use super::known::Known;
use super::{PAUSE, READ_BYTES, RunError, WAITING_BYTES, next_collection, spawn};
use crate::secrets::masker::Stream;

/// Some output: 0 for stdout or 1 for stderr, and the bytes.
type Piece = (usize, Vec<u8>);

pub fn relay(mut command: Command, words: &[OsString]) -> Result<ExitCode, RunError> {
    let ((out, out_writer), (err, err_writer)) = (io::pipe()?, io::pipe()?);
    command.stdout(out_writer).stderr(err_writer);
    let mut child = spawn(command)?;
    let (sender, pieces) = mpsc::sync_channel(WAITING_BYTES / READ_BYTES);
    for (index, (source, sender)) in [(out, sender.clone()), (err, sender)].into_iter().enumerate()
    {
        std::thread::spawn(move || read(source, index, &sender));
    }
    let delivered = deliver(&pieces, words);
    if let Err(RunError::Withheld(_)) = delivered {
        // The command still runs to its end.
        pieces.iter().for_each(drop);
    }
    drop(pieces);
    let status = child.wait()?;
    delivered?;
    // An `ExitCode` has only eight bits.
    std::process::exit(status.code().unwrap_or(1))
}

fn read(mut source: PipeReader, index: usize, sender: &SyncSender<Piece>) {
    let mut buffer = vec![0; READ_BYTES];
    while let Ok(count @ 1..) = source.read(&mut buffer)
        && sender.send((index, buffer[..count].to_vec())).is_ok()
    {}
}

fn deliver(pieces: &Receiver<Piece>, words: &[OsString]) -> Result<(), RunError> {
    let outputs = [unchecked(io::stdout())?, unchecked(io::stderr())?];
    let mut streams = outputs.map(|output| Stream::new(BufWriter::new(output)));
    let (mut known, mut due) = (Known::new(words), Instant::now());
    loop {
        let mut waiting = Vec::from_iter(pieces.recv_timeout(PAUSE));
        if waiting.is_empty() {
            streams.iter_mut().try_for_each(|stream| stream.release(known.masker()))?;
            let Ok(piece) = pieces.recv() else { break };
            waiting.push(piece);
        }
        let mut bytes = 0;
        while bytes < WAITING_BYTES
            && let Some(rest) = due.checked_duration_since(Instant::now())
            && let Ok(piece) = pieces.recv_timeout(rest)
        {
            bytes += piece.1.len();
            waiting.push(piece);
        }
        let start = Instant::now();
        known.refresh().map_err(RunError::Withheld)?;
        due = next_collection(start);
        for (index, piece) in waiting {
            streams[index].write(known.masker(), &piece)?;
        }
    }
    Ok(streams.iter_mut().try_for_each(|stream| stream.finish(known.masker()))?)
}

/// A standard stream that takes any bytes. Rust's own refuses a console all but UTF-8.
pub fn unchecked(stream: impl AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}
