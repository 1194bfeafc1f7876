//! The files that the call reads and writes, as streams.

use std::io::ErrorKind;
use std::ptr;

use super::interpreter::Interpreter;
use super::stream::Stream;
use crate::follow::secret;
use crate::follow::source::{self, PIPES, descriptor_at};
use crate::follow::writes::{self, Moment, Write};
use crate::model::path;
use crate::model::value::{OBSCURED, Source, is_known, join};
use crate::workspace::Kind;

impl<'a> Interpreter<'a> {
    /// `text` from the modelled program's directory. `/proc` would show the hook's own.
    pub fn join_cwd(&self, text: &'a str) -> &'a str {
        let text = self.keep(path::from_native(text));
        if !text.starts_with('/') {
            return self.below_cwd(text);
        }
        let below_process =
            text.strip_prefix("/proc/").and_then(|rest| Some(rest.split_once('/')?.1));
        match below_process.and_then(|rest| path::relative_to(rest, "cwd")) {
            Some(rest) => self.join_cwd(rest.trim_start_matches('/')),
            None => text,
        }
    }

    /// A model asks again and again about its source and its target, and each new answer would stay
    /// in the arena. So the last two are kept.
    fn below_cwd(&self, relative: &'a str) -> &'a str {
        let recent = self.recent_paths.get();
        let is_same =
            |[cwd, text, _]: &[&str; 3]| ptr::eq(*cwd, self.cwd) && ptr::eq(*text, relative);
        if let Some([_, _, absolute]) = recent.into_iter().flatten().find(is_same) {
            return absolute;
        }
        let directory = self.cwd.strip_suffix('/').unwrap_or(self.cwd);
        // `find .` starts every path so, and a path that is normal costs less to judge.
        let name = relative.strip_prefix("./").unwrap_or(relative);
        let absolute = join(self.arena, &[directory, "/", name]);
        self.recent_paths.set([Some([self.cwd, relative, absolute]), recent[0]]);
        absolute
    }

    /// A path for a process substitution.
    pub fn new_pipe(&mut self) -> &'a str {
        self.pipes += 1;
        bumpalo::format!(in self.arena, "{}{}", PIPES, self.pipes).into_bump_str()
    }

    fn resolved(&self, path: &'a str) -> &'a str {
        if path.starts_with(PIPES) {
            return path;
        }
        self.keep(self.workspace.resolve(path, true).path)
    }

    /// Remembers what is written to the absolute `path`.
    pub fn record_write(&mut self, path: &'a str, stream: Stream<'a>, append: bool) {
        self.record_write_if(true, path, stream, append);
    }

    /// The same, for a write that may not happen unless `is_sure`.
    pub fn record_write_if(
        &mut self,
        is_sure: bool,
        path: &'a str,
        data: Stream<'a>,
        append: bool,
    ) {
        if !self.muted {
            self.let_out_to(data, path);
            let is_certain = is_sure && !self.in_branch || path.starts_with(PIPES);
            self.writes.record(self.resolved(path), Write { data, append, is_certain });
        }
    }

    pub fn file_now(&self, path: &'a str) -> Stream<'a> {
        Stream::Files { paths: self.arena.alloc([path]), moment: self.writes.now() }
    }

    pub fn writes_to(&self, path: &'a str) -> &[(Moment, Write<Stream<'a>>)] {
        if self.writes.is_empty() { &[] } else { self.writes.to(self.resolved(path)) }
    }

    /// What the file at the absolute `path` held at `moment`, if it is one and may be read.
    pub fn file_stream(&mut self, path: &'a str, moment: Moment) -> Option<Stream<'a>> {
        if let Some(number) = descriptor_at(path) {
            return Some(self.descriptor(number));
        }
        if path == "/dev/null" {
            return Some(Stream::EMPTY);
        }
        let earlier = self.writes_to(path).iter().take_while(|(at, _)| *at < moment);
        let earlier: Vec<_> = earlier.map(|&(_, write)| write).collect();
        let versions = writes::versions(&earlier, || self.read_from_disk(path));
        let versions =
            versions.iter().map(|parts| Stream::Sequence(self.arena.alloc_slice_copy(parts)));
        let versions = self.arena.alloc_slice_fill_iter(versions);
        (!versions.is_empty()).then_some(Stream::Either(versions))
    }

    fn read_from_disk(&mut self, path: &'a str) -> Option<Stream<'a>> {
        if let Some(text) = secret::loaded_text(self, path) {
            return Some(Stream::of_text(text, Source::Outside, self.arena));
        }
        if !is_known(path) || self.workspace.kind(path) != Some(Kind::File) {
            return None;
        }
        let text = match source::read_text(self, path) {
            Ok(text) if self.has_room_for(text.len()) => self.arena.alloc_str(&text),
            Err(error) if error.kind() == ErrorKind::FileTooLarge => OBSCURED,
            _ => return None,
        };
        Some(Stream::of_text(text, Source::Outside, self.arena))
    }
}
