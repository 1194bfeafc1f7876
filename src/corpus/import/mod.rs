//! Cases from agents' transcripts and from shell history.

mod history;
mod transcript;

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;

use super::{BadLine, Case, Error, Place, ROOT_MARK, reader};
use crate::model::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Source {
    /// Claude Code's, Codex's or Cline's
    #[value(aliases = ["claude", "claude-code", "codex", "cline"])]
    Transcript,
    Bash,
    Zsh,
}

/// A command that was once run.
#[derive(Debug, Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub case: Case,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "rfc3339")]
    pub time: Option<SystemTime>,
}

fn rfc3339<S: serde::Serializer>(time: &Option<SystemTime>, out: S) -> Result<S::Ok, S::Error> {
    time.map(|time| humantime::format_rfc3339_seconds(time).to_string()).serialize(out)
}

/// `None` past the year 9999, which cannot be written as a date.
fn from_epoch(seconds: u64) -> Option<SystemTime> {
    (seconds < 253_402_300_800).then(|| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))
}

impl Entry {
    /// Writes `root` as `@ROOT@`. `None` if the command ran somewhere else.
    pub fn within(mut self, root: &str) -> Option<Self> {
        if let Some(cwd) = self.case.cwd.take() {
            let cwd = path::from_native(&cwd);
            let below = path::relative_to(&path::normalize(&cwd), root)?.to_owned();
            self.case.cwd = Some(below).filter(|below| !below.is_empty());
        }
        self.case.command = self.case.command.map(|command| mark_root(&command, root));
        Some(self)
    }
}

/// `/work/app` is not replaced in `/work/app2` or `/mnt/work/app`.
fn mark_root(command: &str, root: &str) -> String {
    let in_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let mut marked = String::with_capacity(command.len());
    let mut copied = 0;
    for (start, _) in command.match_indices(root).filter(|_| root != "/") {
        let end = start + root.len();
        if !command[..start].ends_with(in_name) && !command[end..].starts_with(in_name) {
            marked.extend([&command[copied..start], ROOT_MARK]);
            copied = end;
        }
    }
    marked + &command[copied..]
}

/// `path` itself, or the transcripts below it in name order if it is a directory.
pub fn files(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    // Cline's ui_messages.json repeats the commands of the conversation beside it.
    let is_transcript = |name: &str| {
        [".jsonl", ".messages.json", "api_conversation_history.json"]
            .iter()
            .any(|ending| name.ends_with(ending))
    };
    let mut files = Vec::new();
    for entry in ignore::WalkBuilder::new(path).standard_filters(false).build() {
        let file = entry.map_err(|error| Error::new(path, error))?.into_path();
        if is_transcript(&file.to_string_lossy()) && file.is_file() {
            files.push(file);
        }
    }
    files.sort();
    Ok(files)
}

type Found<'f> = &'f mut dyn FnMut(Result<Entry, BadLine>);

/// Gives `found` each command in `file`. Without a `source`, the file's first line and name tell.
pub fn read(file: &Path, source: Option<Source>, found: Found<'_>) -> Result<(), Error> {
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
    let mut start = Place::before(file);
    match source {
        Source::Transcript if is_document => {
            let mut json = Vec::new();
            let read = text.read_to_end(&mut json);
            read.map(|_| transcript::read_document(&json, start.advance(), found))
        }
        Source::Transcript => transcript::read_lines(numbered(text, start), found),
        Source::Bash => history::read_bash(numbered(text, start), found),
        Source::Zsh => history::read_zsh(numbered(text, start), found),
    }
    .map_err(Error::at(file))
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
