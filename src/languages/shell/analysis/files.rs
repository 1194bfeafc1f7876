//! Reporting accesses to paths that may have gaps, and remembering what the call writes.

use std::io::ErrorKind;

use rustc_hash::FxHashMap;

use super::interpreter::Interpreter;
use super::stream::Stream;
use crate::follow::Process;
use crate::follow::source::{self, PIPES, descriptor_at};
use crate::model::access::{Access, Operation, Origin};
use crate::model::limits::{self, Limit};
use crate::model::span::Span;
use crate::model::value::{ANY_NUMBER, Arg, GAPS, OBSCURED, Source, is_known};
use crate::model::{path, pattern};
use crate::workspace::{Kind, glob};

/// The kernel opens nothing by a longer name.
const LONGEST_PATH: usize = 4096;

/// A point in the order of the call's writes.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Moment(usize);

#[derive(Clone, Copy)]
struct Write<'a> {
    moment: Moment,
    stream: Stream<'a>,
    append: bool,
    is_certain: bool,
}

/// What the call has written.
#[derive(Default)]
pub struct Files<'a> {
    /// By resolved path.
    writes: FxHashMap<&'a str, Vec<Write<'a>>>,
    count: usize,
    /// Set while output is computed for a program that ran earlier.
    past: Option<Moment>,
    pipes: usize,
    /// The files that redirections have opened.
    pub opened: Vec<&'a str>,
}

impl Files<'_> {
    pub fn now(&self) -> Moment {
        self.past.unwrap_or(Moment(self.count))
    }

    /// Takes back what has been written since `moment`.
    pub fn forget_since(&mut self, moment: Moment) {
        self.writes.retain(|_, writes| {
            writes.retain(|write| write.moment < moment);
            !writes.is_empty()
        });
    }

    /// Shows files as they were at `moment`, and gives the setting to restore.
    pub fn rewind(&mut self, moment: Option<Moment>) -> Option<Moment> {
        std::mem::replace(&mut self.past, moment)
    }
}

/// Where `path` passes the limit on depth, if it does.
fn past_depth(path: &str) -> Option<usize> {
    let mut slashes = path.match_indices('/').map(|(at, _)| at);
    (path.len() > limits::PATH_DEPTH).then(|| slashes.nth(limits::PATH_DEPTH))?
}

impl<'a> Interpreter<'a> {
    /// `text` from the modelled program's directory. `/proc` would show the hook's own.
    pub fn join_cwd(&self, text: &'a str) -> &'a str {
        let text = self.keep(path::from_native(text));
        if !text.starts_with('/') {
            let directory = self.cwd.strip_suffix('/').unwrap_or(self.cwd);
            let mut joined = bumpalo::collections::String::with_capacity_in(
                directory.len() + 1 + text.len(),
                self.arena,
            );
            joined.push_str(directory);
            joined.push('/');
            joined.push_str(text);
            return joined.into_bump_str();
        }
        let below_process =
            text.strip_prefix("/proc/").and_then(|rest| Some(rest.split_once('/')?.1));
        match below_process.and_then(|rest| path::relative_to(rest, "cwd")) {
            Some(rest) => self.join_cwd(rest.trim_start_matches('/')),
            None => text,
        }
    }

    pub fn origin(&self, at: Arg<'a>) -> Origin<'a> {
        // Code in a string or a here-document is borrowed from the text, which places it exactly.
        let is_inside_word = at.text.len() + 2 < at.span.range().len();
        let exact =
            Span::locate(at.text, self.text).filter(|_| is_inside_word && !at.text.is_empty());
        let span =
            exact.filter(|exact| at.span.range().contains(&exact.range().start)).unwrap_or(at.span);
        Origin { program: self.program, span, command: self.command }
    }

    /// The absolute path for `at`, unless nothing is to be reported now.
    pub fn path_to_report(&mut self, at: Arg<'a>) -> Option<&'a str> {
        let path = (!self.muted && !at.text.is_empty()).then(|| self.join_cwd(at.text))?;
        if past_depth(path).is_some() {
            self.halt(Limit::Depth);
        }
        (!self.is_halted()).then_some(path)
    }

    /// Whether `at` is a glob that matched nothing, and so is left as it was written.
    pub fn is_unmatched_glob(&self, at: Arg<'a>, path: &str) -> bool {
        at.listed
            && at.text.contains(['*', '?', '['])
            && self.workspace.resolve(path, false).kind.is_none()
    }

    pub fn report(&mut self, at: Arg<'a>, operation: Operation) {
        if operation == Operation::Mention && !self.could_name_a_file(at.text) {
            return;
        }
        let at = if operation == Operation::Mention { self.within_depth(at) } else { at };
        let Some(path) = self.path_to_report(at) else { return };
        let creates = matches!(operation, Operation::Write | Operation::MakeDirectory);
        if !creates && is_known(path) && self.is_unmatched_glob(at, path) {
            return;
        }
        if !is_known(path) {
            return self.report_with_gaps(at, path, operation);
        }
        match descriptor_at(path).map(|number| self.descriptor(number)) {
            Some(Stream::Files { paths, .. }) => {
                paths.iter().for_each(|path| self.send(at, path, operation))
            }
            None if !path.starts_with(PIPES) => self.send(at, path, operation),
            _ => {}
        }
    }

    /// An operand with very many slashes is mostly data, such as Base64. If it leads to nothing,
    /// the directory that it would be in is judged in its place.
    fn within_depth(&self, at: Arg<'a>) -> Arg<'a> {
        let path = self.join_cwd(at.text);
        if past_depth(path).is_none() {
            return at;
        }
        let resolved = self.workspace.resolve(path, true);
        let path = self.keep(resolved.path);
        at.with(
            past_depth(path).filter(|_| resolved.kind.is_none()).map_or(path, |end| &path[..end]),
        )
    }

    /// Reports each file that `path` names if its numbers are filled in.
    fn report_numbered(&mut self, at: Arg<'a>, path: &str, operation: Operation) {
        let mut numbered = String::new();
        for (index, text) in path.split(ANY_NUMBER).enumerate() {
            numbered.push_str(if index == 0 { "" } else { "?(-)+([0-9])" });
            pattern::push_escaped(&mut numbered, text);
        }
        let options = glob::Options { extglob: true, ..glob::Options::default() };
        match glob::expand(self.workspace, "/", &numbered, options) {
            Ok(found) => found
                .matches
                .iter()
                .for_each(|path| self.send(at, self.arena.alloc_str(path), operation)),
            Err(limit) => self.halt(limit),
        }
    }

    /// The rule for an unknown program's operand. A URL or a paragraph holds a `/` too.
    fn could_name_a_file(&self, text: &'a str) -> bool {
        text.len() < LONGEST_PATH
            && (text.contains('/') && !text.contains("://") && !text.contains('\n')
                || self
                    .workspace
                    .kind(self.join_cwd(text))
                    .is_some_and(|kind| kind != Kind::Directory))
    }

    /// Judges a path by its known part: once with each gap as an arbitrary name, and once
    /// with it empty.
    fn report_with_gaps(&mut self, at: Arg<'a>, path: &'a str, operation: Operation) {
        if path.contains(ANY_NUMBER) {
            self.report_numbered(at, path, operation);
        }
        if !self.provenance.counts_possible_accesses() {
            return;
        }
        if path.contains(OBSCURED) {
            self.unresolved(at, "it uses a path that is built in a way the guard cannot follow");
        }
        let has_known_part = at.text.contains(|c| c != '/' && !GAPS.contains(&c));
        if has_known_part
            || self.workspace.has_new_links() && self.workspace.link_target(path).is_some()
        {
            self.send(at, path, operation);
        }
        // Without its last name the path would be its directory, which is not what is meant.
        let has_known_name = path::file_name(path).contains(|c| !GAPS.contains(&c));
        if has_known_name && !is_known(at.text) {
            self.send(at, self.arena.alloc_str(&path.replace(GAPS, "")), operation);
        }
    }

    fn send(&mut self, at: Arg<'a>, path: &'a str, operation: Operation) {
        let origin = self.origin(at);
        self.observer.access(&Access { path, operation, named: !at.listed, origin });
    }

    /// A path for a process substitution.
    pub fn new_pipe(&mut self) -> &'a str {
        self.files.pipes += 1;
        bumpalo::format!(in self.arena, "{}{}", PIPES, self.files.pipes).into_bump_str()
    }

    fn resolved(&self, path: &'a str) -> &'a str {
        if path.starts_with(PIPES) {
            path
        } else {
            self.keep(self.workspace.resolve(path, true).path)
        }
    }

    /// Remembers what is written to the absolute `path`.
    pub fn record_write(&mut self, path: &'a str, stream: Stream<'a>, append: bool) {
        if self.muted {
            return;
        }
        let is_certain = !self.in_branch || path.starts_with(PIPES);
        let write = Write { moment: self.files.now(), stream, append, is_certain };
        let path = self.resolved(path);
        self.files.writes.entry(path).or_default().push(write);
        self.files.count += 1;
    }

    /// Whether the call has written the file at `path`, or the file that it is a copy of.
    pub fn has_writes_to(&self, path: &'a str) -> bool {
        !self.files.writes.is_empty() && self.writes_to(self.resolved(path)).is_some()
    }

    fn writes_to(&self, resolved: &str) -> Option<&Vec<Write<'a>>> {
        let writes = &self.files.writes;
        writes.get(resolved).or_else(|| writes.get(&*self.workspace.original(resolved)))
    }

    /// What the file at the absolute `path` held at `moment`, if it is one and may be read.
    pub fn file_stream(&mut self, path: &'a str, moment: Moment) -> Option<Stream<'a>> {
        if let Some(number) = descriptor_at(path) {
            return Some(self.descriptor(number));
        }
        if path == "/dev/null" {
            return Some(Stream::EMPTY);
        }
        let writes =
            if self.files.writes.is_empty() { None } else { self.writes_to(self.resolved(path)) };
        let writes: Vec<_> = writes
            .into_iter()
            .flatten()
            .copied()
            .take_while(|write| write.moment < moment)
            .collect();
        let last_reset = writes.iter().rposition(|write| write.is_certain && !write.append);
        let on_disk = if last_reset.is_some() { None } else { self.read_from_disk(path) };

        // A write that may not happen leaves the earlier version possible.
        let mut versions = vec![Vec::from_iter(on_disk)];
        for write in &writes[last_reset.unwrap_or(0)..] {
            match versions.last_mut() {
                Some(parts) if write.append || parts.is_empty() => parts.push(write.stream),
                _ => versions.push(vec![write.stream]),
            }
        }
        versions.retain(|parts| !parts.is_empty());
        let versions =
            versions.iter().map(|parts| Stream::Sequence(self.arena.alloc_slice_copy(parts)));
        let versions = self.arena.alloc_slice_fill_iter(versions);
        (!versions.is_empty()).then_some(Stream::Either(versions))
    }

    fn read_from_disk(&mut self, path: &'a str) -> Option<Stream<'a>> {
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
