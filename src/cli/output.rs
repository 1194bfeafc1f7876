//! Writing a command's report.

use std::io::{self, Write};

use anstream::AutoStream;

use crate::guard::printable;
use crate::model::path;

/// Writes to standard output. A reader that stops early, as `head` does, is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// A buffer that keeps colours only if standard output shows them.
pub fn buffer() -> AutoStream<Vec<u8>> {
    AutoStream::new(Vec::new(), AutoStream::choice(&io::stdout()))
}

/// A path in the crate's form, as a terminal should show it.
pub fn printable_path(file: &str) -> String {
    printable(&path::shown(file)).into_owned()
}
