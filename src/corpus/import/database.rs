//! OpenCode's SQLite database, read through the `sqlite3` program.

use std::io::{self, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use super::{Found, numbered, transcript};
use crate::corpus::Place;

/// Each tool call as a line of JSON, newest first and without its output.
const QUERY: &str = "\
    SELECT json_object('type', 'tool', 'id', part.id, 'cwd', session.directory,
        'ts', part.time_created, 'tool', json_extract(part.data, '$.tool'),
        'state', json_object('input', json_extract(part.data, '$.state.input')))
    FROM part JOIN session ON session.id = part.session_id
    WHERE json_extract(part.data, '$.type') = 'tool' ORDER BY part.time_created DESC";

pub(super) fn is_database(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("opencode") && name.ends_with(".db")
}

pub(super) fn read(file: &Path, found: Found<'_>) -> io::Result<()> {
    let program = which::which("sqlite3").map_err(|_| {
        io::Error::other("install sqlite3 to read this, or import what `opencode export` writes")
    })?;
    let mut child = Command::new(program)
        .args(["-readonly", "-batch", "-list", "-noheader"])
        .arg(std::path::absolute(file)?)
        .arg(QUERY)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let rows = BufReader::new(child.stdout.take().expect("it is piped"));
    let read = transcript::read_lines(numbered(rows, Place::before(file)), None, found);
    let output = child.wait_with_output()?;
    if !output.status.success() {
        let problem = String::from_utf8_lossy(&output.stderr);
        return Err(io::Error::other(format!("sqlite3 failed: {}", problem.trim())));
    }
    read
}
