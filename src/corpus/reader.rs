//! Corpus files as a stream of lines, which become cases on whichever thread takes them.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indicatif::ProgressBar;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::{Case, Error, case, saved};
use crate::model::bytes;
use crate::model::limits::PAYLOAD_BYTES;
use crate::model::path;

/// A file and a line number.
#[derive(Clone, Debug)]
pub struct Place {
    file: Arc<Path>,
    number: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.number)
    }
}

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Place {
    /// Just before a file's first line.
    pub(super) fn before(file: &Path) -> Self {
        Self { file: if file == "-" { Path::new("stdin") } else { file }.into(), number: 0 }
    }

    /// Moves on to the next line, and gives its place.
    pub(super) fn advance(&mut self) -> Self {
        self.number += 1;
        self.clone()
    }

    /// The case's `id`, or else where it stands.
    pub fn name(&self, case: &Case) -> String {
        case.id.as_ref().map_or_else(|| self.to_string(), case::plain_text)
    }

    pub fn bad(&self, problem: impl ToString) -> BadLine {
        BadLine { place: self.clone(), problem: problem.to_string() }
    }
}

/// A line that gives no case. The run goes on without it.
#[derive(Clone, Debug, Serialize, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct BadLine {
    pub place: Place,
    pub problem: String,
}

#[derive(Debug)]
pub struct Line {
    pub place: Place,
    /// Otherwise it is a command.
    is_json: bool,
    bytes: Vec<u8>,
}

impl Line {
    pub(super) fn size(&self) -> usize {
        self.bytes.len()
    }

    /// A case with no `kind` takes its file's name.
    pub fn case(&self) -> Result<Case, BadLine> {
        let mut case = self.parse().map_err(|problem| self.place.bad(problem))?;
        if case.kind.is_empty() {
            case.kind = self.place.file.file_stem().unwrap_or_default().to_string_lossy().into();
        }
        Ok(case)
    }

    fn parse(&self) -> Result<Case, String> {
        if self.bytes.len() > PAYLOAD_BYTES {
            return Err(format!("the line is over the limit of {} MiB", PAYLOAD_BYTES >> 20));
        }
        if self.bytes.contains(&0) {
            return Err("the line holds a NUL byte; save the file as UTF-8".to_owned());
        }
        if self.bytes.trim_ascii_end().contains(&b'\r') {
            return Err("the line holds a carriage return; end lines with LF or CRLF".to_owned());
        }
        if self.is_json {
            return Case::from_json(&self.bytes);
        }
        Ok(Case::of_command(bytes::restore(&path::decode_bytes(&self.bytes))))
    }
}

/// The lines of some files, one file after another, without blank lines and `#` comments.
pub struct Corpus {
    waiting: std::vec::IntoIter<PathBuf>,
    current: Option<OpenFile>,
    progress: ProgressBar,
}

impl Corpus {
    /// `-` is standard input. `progress` is told the bytes to read, and those read.
    pub fn open(files: &[PathBuf], progress: ProgressBar) -> Result<Self, Error> {
        let mut bytes = 0;
        for file in files.iter().filter(|file| *file != "-") {
            bytes += fs::metadata(file).map_err(Error::at(file))?.len();
        }
        progress.set_length(bytes);
        Ok(Self { waiting: Vec::from(files).into_iter(), current: None, progress })
    }

    pub fn next_line(&mut self) -> Result<Option<Line>, Error> {
        loop {
            if let Some(file) = &mut self.current
                && let Some(line) = file.next_line()?
            {
                return Ok(Some(line));
            }
            let Some(file) = self.waiting.next() else { return Ok(None) };
            self.current = Some(OpenFile::new(&file, &self.progress)?);
        }
    }
}

/// A file, or standard input for `-`.
pub(super) fn open(file: &Path) -> Result<Box<dyn Read + Send>, Error> {
    if file == "-" {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(file).map_err(Error::at(file))?))
}

struct OpenFile {
    text: BufReader<Box<dyn Read + Send>>,
    place: Place,
    /// Told from the first line that counts.
    is_json: Option<bool>,
}

impl OpenFile {
    fn new(file: &Path, progress: &ProgressBar) -> Result<Self, Error> {
        let text = Box::new(super::decoded(progress.wrap_read(open(file)?)));
        let place = Place::before(file);
        Ok(Self { text: BufReader::with_capacity(64 << 10, text), place, is_json: None })
    }

    fn next_line(&mut self) -> Result<Option<Line>, Error> {
        while let Some(bytes) = self.read_line().map_err(|e| Error::new(&self.place.file, e))? {
            let place = self.place.advance();
            if matches!(bytes.trim_ascii_start(), [] | [b'#', ..]) {
                continue;
            }
            let is_first = self.is_json.is_none();
            let is_json = *self.is_json.get_or_insert_with(|| holds_json(&self.place.file, &bytes));
            if !(is_first && saved::is_header(&bytes, &self.place.file)?) {
                return Ok(Some(Line { place, is_json, bytes }));
            }
        }
        Ok(None)
    }

    /// Keeps only enough of an overlong line to show that it is.
    fn read_line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        let most = PAYLOAD_BYTES as u64 + 2;
        if self.text.by_ref().take(most).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        if bytes.pop_if(|last| *last == b'\n').is_none() && bytes.len() > PAYLOAD_BYTES {
            self.text.skip_until(b'\n')?;
        }
        bytes.pop_if(|last| *last == b'\r');
        Ok(Some(bytes))
    }
}

/// A shell line may start with `{` too, but then a space follows and it is not JSON.
fn holds_json(file: &Path, first_line: &[u8]) -> bool {
    let extension = file.extension().unwrap_or_default();
    ["jsonl", "ndjson", "json"].iter().any(|e| extension.eq_ignore_ascii_case(e))
        || first_line.trim_ascii_start().starts_with(b"{\"")
        || serde_json::from_slice::<Map<String, Value>>(first_line).is_ok()
}
