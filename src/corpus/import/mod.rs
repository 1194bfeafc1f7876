//! Cases from agents' transcripts and from shell history.

mod checkouts;
mod database;
mod file_tools;
mod history;
mod selection;
mod transcript;

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use toml::value::{Datetime, Offset};

pub use selection::{Account, Counts, Selection};

use super::{BadLine, Case, Error, Place, reader};
use crate::model::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Source {
    /// An agent's transcript
    #[value(aliases = ["claude", "claude-code", "codex", "cline", "gemini", "copilot", "opencode"])]
    Transcript,
    Bash,
    Zsh,
}

/// A call that was once made. That of a tool which is no shell or file tool has only its name.
#[derive(Debug, Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub case: Case,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "rfc3339")]
    pub time: Option<SystemTime>,
    /// The host's name for the call.
    #[serde(skip)]
    call_id: Option<String>,
}

/// An RFC 3339 time, with any offset from UTC.
pub fn parse_time(text: &str) -> Option<SystemTime> {
    // TOML's times are RFC 3339's, and `humantime` reads only those in UTC.
    let mut time: Datetime = text.parse().ok()?;
    let ahead = match time.offset.replace(Offset::Z)? {
        Offset::Z => 0,
        Offset::Custom { minutes } => i64::from(minutes) * 60,
    };
    let local = humantime::parse_rfc3339(&time.to_string()).ok()?;
    let local = local.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs();
    from_epoch(local.checked_add_signed(-ahead)?)
}

fn rfc3339<S: serde::Serializer>(time: &Option<SystemTime>, out: S) -> Result<S::Ok, S::Error> {
    time.map(|time| humantime::format_rfc3339_seconds(time).to_string()).serialize(out)
}

/// `None` past the year 9999, which cannot be written as a date.
fn from_epoch(seconds: u64) -> Option<SystemTime> {
    (seconds < 253_402_300_800).then(|| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))
}

impl Entry {
    /// The absolute directory in which the call was made, if its source says.
    pub fn directory(&self) -> Option<String> {
        let cwd = path::from_native(self.case.cwd.as_deref()?);
        cwd.starts_with('/').then(|| path::normalize(&cwd).into_owned())
    }
}

/// `path` itself, or the transcripts below it in name order if it is a directory.
pub fn files(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    // Cline's ui_messages.json repeats the commands of the conversation beside it.
    let is_transcript = |file: &Path| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let endings = [".jsonl", ".messages.json", "api_conversation_history.json"];
        let is_geminis = name.starts_with("session-") && name.ends_with(".json");
        endings.iter().any(|it| name.ends_with(it)) || is_geminis || database::is_database(file)
    };
    let mut files = Vec::new();
    for entry in ignore::WalkBuilder::new(path).standard_filters(false).build() {
        let file = entry.map_err(|error| Error::new(path, error))?.into_path();
        if is_transcript(&file) && file.is_file() {
            files.push(file);
        }
    }
    files.sort();
    Ok(files)
}

type Found<'f> = &'f mut dyn FnMut(Result<Entry, BadLine>);

/// Gives `found` each call in `file`. Without a `source`, the file's first line and name tell.
pub fn read(file: &Path, source: Option<Source>, found: Found<'_>) -> Result<(), Error> {
    if database::is_database(file) {
        return database::read(file, found).map_err(Error::at(file));
    }
    let mut text = BufReader::new(super::decoded(reader::open(file)?));
    let mut head = Vec::new();
    while text.read_until(b'\n', &mut head).map_err(Error::at(file))? > 0 {
        if !head.trim_ascii().is_empty() {
            break;
        }
    }
    let first_line = head.trim_ascii();
    let source = source.unwrap_or_else(|| source_of(file, first_line));
    let is_document =
        matches!(first_line, b"{" | b"[") || file.extension().is_some_and(|e| e == "json");

    let mut text = Cursor::new(&head).chain(text);
    let (mut start, cwd) = (Place::before(file), gemini_project(file));
    match source {
        Source::Transcript if is_document => {
            let mut json = Vec::new();
            let read = text.read_to_end(&mut json);
            read.map(|_| transcript::read_document(&json, start.advance(), cwd, found))
        }
        Source::Transcript => transcript::read_lines(numbered(text, start), cwd, found),
        Source::Bash => history::read_bash(numbered(text, start), found),
        Source::Zsh => history::read_zsh(numbered(text, start), found),
    }
    .map_err(Error::at(file))
}

/// Gemini CLI names a project's directory once, in a file beside its `chats` folder.
fn gemini_project(file: &Path) -> Option<String> {
    let file = std::path::absolute(file).ok()?;
    let chats = file.ancestors().find(|above| above.ends_with("chats"))?;
    Some(std::fs::read_to_string(chats.with_file_name(".project_root")).ok()?.trim().to_owned())
}

fn source_of(file: &Path, first_line: &[u8]) -> Source {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    if name.contains(".json") || matches!(first_line, b"{" | b"[" | [b'{' | b'[', b'"' | b'{', ..])
    {
        Source::Transcript
    } else if history::zsh_header(first_line).is_some()
        || ["zsh", "zhistory", "histfile"].iter().any(|hint| name.contains(hint))
    {
        Source::Zsh
    } else {
        Source::Bash
    }
}

trait Lines: Iterator<Item = io::Result<(Place, Vec<u8>)>> {}
impl<T: Iterator<Item = io::Result<(Place, Vec<u8>)>>> Lines for T {}

fn numbered(text: impl BufRead, mut place: Place) -> impl Lines {
    text.split(b'\n').map(move |line| {
        let mut line = line?;
        line.pop_if(|last| *last == b'\r');
        Ok((place.advance(), line))
    })
}
