//! Reading a policy file, and the files that it includes, into rules.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};

use rustc_hash::FxHashMap;

use super::fold::fold;
use super::line::{self, Line, Permissions};
use super::pattern::is_plain;
use super::reading::{Place, second_readings};
use super::rules::{PATH_BYTES, Position, Rules, Source};
use super::{PolicyError, glob, mixed};
use crate::model::span::Span;
use crate::model::{limits, path};

/// Inclusions in one policy. A file counts each time that it is included.
const INCLUSIONS: usize = 2000;

/// The text of a file, in whichever encoding its byte-order mark names.
pub fn read_text(file: &str) -> io::Result<String> {
    let file = path::to_os(file);
    // Opening a FIFO would block until the host gave up on the hook.
    let metadata = fs::metadata(&file)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    if metadata.len() > limits::COMMAND_BYTES as u64 {
        return Err(io::Error::other(too_large()));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(file)?.take(limits::COMMAND_BYTES as u64).read_to_end(&mut bytes)?;
    if let Some(at) = mixed::utf8_in_utf16(&bytes) {
        let line = line::lines(&crate::model::bytes::decode(&bytes[..at])).count();
        return Err(io::Error::other(format!(
            "the file is UTF-16, but UTF-8 text was added at line {line}; save it as UTF-8 and \
             type that text again"
        )));
    }
    Ok(crate::model::bytes::decode(&bytes).into_owned())
}

fn too_large() -> String {
    format!("over the limit of {} MiB", limits::COMMAND_BYTES >> 20)
}

impl Source {
    /// `name` is what messages call the file.
    pub fn read(name: &str, path: String) -> Result<Self, PolicyError> {
        let text = read_text(&path).map_err(|error| PolicyError::unreadable(name, &error))?;
        Ok(Self { name: name.to_owned(), path, text })
    }
}

impl Rules {
    /// Included files are looked for in `place.root`.
    pub fn load(policy: Source, place: Place<'_>) -> Result<Self, PolicyError> {
        let mut loader = Loader { place, ..Loader::default() };
        loader.add_source(policy)?;
        loader.apply_relaxations();
        Ok(loader.rules.indexed())
    }
}

#[derive(Default)]
struct Loader<'p> {
    rules: Rules,
    place: Place<'p>,
    /// The chain of files being read, which an include may not enter again.
    open: Vec<String>,
    /// Each `!relax` pattern, with the number of entries before it.
    relaxed: Vec<(String, usize)>,
    bytes: usize,
}

impl Loader<'_> {
    fn add_source(&mut self, Source { name, path, text }: Source) -> Result<(), PolicyError> {
        // A comment may be in any encoding, but NUL bytes hide the lines around them.
        if let Some(at) = crate::model::bytes::find(0, text.as_bytes()) {
            let file = format!("{name}:{}", line::lines(&text[..at]).count());
            let problem = "this line is not UTF-8 text but looks like UTF-16, which Windows \
                           PowerShell's `>>` appends; type it again and save the file as UTF-8";
            return Err(PolicyError { file, problem: problem.to_owned() });
        }
        let source = self.rules.sources.len();
        self.rules.sources.push(Source::default());
        self.open.push(path.clone());
        self.bytes += text.len();
        self.rules.entries.reserve(text.bytes().filter(|&byte| byte == b'\n').count() + 1);
        for (written, line) in line::lines(&text).zip(1..) {
            let offset = Span::locate(written, &text).unwrap_or_default().start;
            let position = Position { source: source as u16, offset, line };
            let at_line = |problem| PolicyError { file: format!("{name}:{line}"), problem };
            match Line::parse(written) {
                Line::Include(file) => {
                    if let Some(included) = self.read_included(file).map_err(at_line)? {
                        self.add_source(included)?;
                    }
                }
                parsed => self.add_line(parsed, position, &text).map_err(at_line)?,
            }
        }
        self.open.pop();
        self.rules.sources[source] = Source { name, path, text };
        Ok(())
    }

    /// `None` for a file that is already being read.
    fn read_included(&self, file: &str) -> Result<Option<Source>, String> {
        let root = self.place.root;
        let joined = path::join(root, path::from_native(file).trim_start_matches('/'));
        let path = path::normalize(&joined).into_owned();
        if self.open.contains(&path) {
            return Ok(None);
        }
        if self.open.len() > limits::NESTING || self.rules.sources.len() > INCLUSIONS {
            return Err("too many included files".to_owned());
        }
        let text = read_text(&path).map_err(|error| format!("cannot include {file}: {error}"))?;
        if self.bytes + text.len() > limits::COMMAND_BYTES {
            return Err(format!("with {file}, the policy is {}", too_large()));
        }
        let name = path::relative_to(&path, root).unwrap_or(&path).to_owned();
        Ok(Some(Source { name, path, text }))
    }

    fn add_line(&mut self, line: Line<'_>, position: Position, text: &str) -> Result<(), String> {
        let (pattern, permissions, denies) = match line {
            Line::Blank | Line::Include(_) => return Ok(()),
            Line::Relax(pattern) => {
                self.relaxed.push((pattern.to_owned(), self.rules.entries.len()));
                return Ok(());
            }
            Line::Mark(_, pattern) => (pattern, Permissions::empty(), false),
            Line::Deny(pattern, permissions) => (pattern, permissions, true),
            Line::Lift(pattern, permissions) => (pattern, permissions, false),
        };
        if pattern.len() > PATH_BYTES {
            return Err(format!("the pattern is over the limit of {PATH_BYTES} bytes"));
        }
        let is_plain = is_plain(pattern);
        let readings = match denies {
            true => second_readings(pattern, permissions, is_plain, self.place),
            false => Vec::new(),
        };
        let usable = if is_plain { Some(pattern.into()) } else { usable(pattern, denies) };
        let meant = readings.first().map_or(pattern, |reading| &reading.pattern);
        if !is_plain && meant.contains(char::REPLACEMENT_CHARACTER) {
            return Err("this line is not UTF-8 text; save the whole file as UTF-8".to_owned());
        }
        let at = usable.and_then(|it| self.rules.push(&it, permissions, denies, position, text));
        if let (Line::Mark(mark, _), Some(at)) = (line, at) {
            self.rules.marked.push((mark, at));
        }
        for reading in readings {
            if let Some(usable) = self::usable(&reading.pattern, true) {
                self.rules.push(&usable, reading.permissions, true, position, text);
            }
        }
        Ok(())
    }

    fn apply_relaxations(&mut self) {
        if self.relaxed.is_empty() {
            return;
        }
        let relaxed: FxHashMap<_, _> = self.relaxed.drain(..).collect();
        for at in 0..self.rules.entries.len() {
            let line = Line::parse(self.rules.line(self.rules.entries[at].position));
            if let Line::Deny(pattern, _) = line
                && relaxed.get(pattern).is_some_and(|&before| at < before)
            {
                let entry = &mut self.rules.entries[at];
                entry.only_hides = entry.permissions.contains(Permissions::SCAN);
                entry.permissions = Permissions::empty();
            }
        }
    }
}

/// The pattern folded. Git matches nothing with a malformed one, so it lifts nothing; in a deny
/// line, an unclosed `[` is taken for itself.
fn usable(pattern: &str, denies: bool) -> Option<Cow<'_, str>> {
    let is_sound = |pattern: &str| glob::respell(pattern.trim_end_matches('/')).is_some();
    let folded = fold(pattern);
    if is_sound(&folded) {
        return Some(folded);
    }
    let quoted = folded.replace('[', r"\[");
    (denies && is_sound(&quoted)).then_some(Cow::Owned(quoted))
}
