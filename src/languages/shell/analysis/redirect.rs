//! Redirections, descriptors and process substitution.

use smallvec::SmallVec;

use super::interpreter::Interpreter;
use super::secrets::Sink;
use super::state::Outcome;
use super::stream::Stream;
use super::variable::union;
use crate::follow::Process;
use crate::languages::shell::syntax::ast::{Descriptor, List, Redirection, RedirectionKind, Word};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::{Arg, Source};
use crate::workspace::NewEntry;

/// Where bash starts to number the descriptors of `{name}>file`.
const FIRST_NAMED: u32 = 10;

/// Where standard output goes, if it has been redirected.
enum Destination<'a> {
    Files(SmallVec<[&'a str; 1]>),
    /// Out of the call's reach.
    Away(Sink),
}

impl<'a> Interpreter<'a> {
    /// Follows `body` with `redirections` in force.
    pub fn redirected(
        &mut self,
        redirections: &'a [Redirection<'a>],
        body: impl FnOnce(&mut Self) -> Outcome<'a>,
    ) -> Outcome<'a> {
        if redirections.is_empty() {
            return body(self);
        }
        let (open, files) = (self.descriptors.len(), self.opened.len());
        let destination = self.open_all(redirections);
        let (before, files) = (self.state, files..self.opened.len());
        let opened = self.descriptors.len();
        let mut outcome = Outcome::NEVER;
        match destination {
            None => outcome = body(self),
            Some(Destination::Away(sink)) => outcome = self.printing_to(sink, body),
            Some(Destination::Files(files)) => {
                let printed = self.collect_output(|shell| outcome = body(shell));
                files.into_iter().for_each(|file| self.record_write(file, printed, true));
            }
        }
        // Descriptors that an `exec` in the body opened stay open.
        self.descriptors.drain(open..opened.min(self.descriptors.len()));
        // If a file cannot be opened, the command fails without having run.
        let is_doubtful = |file: &&str| {
            self.workspace.kind(file).is_none() || self.workspace.is_new(path::parent(file))
        };
        if !outcome.failure.is_some_and(|state| state.is(&before))
            && self.opened[files].iter().any(is_doubtful)
        {
            outcome.failure = self.join(outcome.failure, Some(before));
        }
        outcome
    }

    /// Follows `body`, whose output nothing in the call consumes.
    pub fn printing_to<T>(&mut self, sink: Sink, body: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(
            |shell| &mut shell.sink,
            sink,
            |shell| shell.scoped(|shell| &mut shell.output, None, body),
        )
    }

    /// `exec` with only redirections. What is printed to a file from here on is not followed.
    pub fn redirect_shell(&mut self, redirections: &'a [Redirection<'a>]) -> Outcome<'a> {
        if let Some(Destination::Files(files)) = self.open_all(redirections) {
            files.into_iter().for_each(|file| self.record_write(file, Stream::OBSCURED, true));
            self.sink = Sink::File;
        }
        self.ends(None)
    }

    fn open_all(&mut self, redirections: &'a [Redirection<'a>]) -> Option<Destination<'a>> {
        let mut destination = None;
        for redirection in redirections {
            let (default, stream) = self.open(redirection);
            let number = match redirection.descriptor {
                Descriptor::Default => default,
                Descriptor::Number(number) => number,
                Descriptor::Variable(name) => {
                    let number = FIRST_NAMED + self.descriptors.len() as u32;
                    self.assign_value(name, self.one(self.number(number)));
                    number
                }
            };
            match (number, stream) {
                (1, Stream::Files { paths: paths @ [_, ..], .. }) => match &mut destination {
                    Some(Destination::Files(files)) => files.extend_from_slice(paths),
                    _ => destination = Some(Destination::Files(paths.into())),
                },
                (1, Stream::Terminal) => {}
                (1, Stream::Null) => destination = Some(Destination::Away(Sink::Nowhere)),
                (1, _) => destination = Some(Destination::Away(Sink::Terminal)),
                (2, Stream::Terminal) => self.descriptors.push((2, Stream::Output)),
                _ => self.descriptors.push((number, stream)),
            }
        }
        destination
    }

    /// Reports a redirection's access, and gives its default descriptor and what it opens.
    fn open(&mut self, redirection: &'a Redirection<'a>) -> (u32, Stream<'a>) {
        match redirection.kind {
            RedirectionKind::Input(word) => (0, self.open_file(word, Operation::Read, false)),
            RedirectionKind::ReadWrite(word) => (0, self.open_file(word, Operation::Edit, false)),
            RedirectionKind::Output(word) => (1, self.open_file(word, Operation::Write, true)),
            RedirectionKind::Append(word) => (1, self.open_file(word, Operation::Write, false)),
            RedirectionKind::DuplicateInput(word) => (0, self.duplicate(word, false)),
            RedirectionKind::DuplicateOutput(word) => (1, self.duplicate(word, true)),
            RedirectionKind::HereString(word) => {
                let value = self.expand_string(word);
                (0, Stream::of_value(value.map(self.arena, |text| self.concat(&[text, "\n"]))))
            }
            RedirectionKind::HereDocument(body) => {
                (0, Stream::of_value(self.expand_string(body.get())))
            }
        }
    }

    fn duplicate(&mut self, word: Word<'a>, may_name_file: bool) -> Stream<'a> {
        let value = self.expand_string(word);
        let is_descriptor =
            |text: &&str| text.trim_end_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        if may_name_file && !value.texts.iter().all(is_descriptor) {
            return self.open_file(word, Operation::Write, true);
        }
        match value.known().map(|text| text.trim_end_matches('-').parse()) {
            // zsh's name for the coprocess.
            Some(Err(_)) if value.known() == Some("p") => self.unknown_descriptor(),
            Some(Err(_)) => Stream::EMPTY,
            Some(Ok(2)) => self.standard_error(),
            Some(Ok(number)) => self.descriptor(number),
            None => self.unknown_descriptor(),
        }
    }

    /// What a descriptor whose number is not known may give. A coprocess's is one of those.
    pub fn unknown_descriptor(&self) -> Stream<'a> {
        if self.coprocesses.is_empty() {
            return Stream::UNKNOWN;
        }
        let choices = [&*self.coprocesses, &[Stream::UNKNOWN]].concat();
        Stream::Either(self.arena.alloc_slice_copy(&choices))
    }

    pub fn open_file(
        &mut self,
        word: Word<'a>,
        operation: Operation,
        truncates: bool,
    ) -> Stream<'a> {
        let targets: SmallVec<[Arg<'a>; 1]> = self.expand_line(&[word]).all_words().collect();
        match &*targets {
            [Arg { text: "/dev/null", .. }] => return Stream::Null,
            [Arg { text: "/dev/stderr", .. }] => return self.standard_error(),
            [Arg { text: "/dev/stdout", .. }] => return Stream::Terminal,
            _ => {}
        }
        let mut paths = SmallVec::<[_; 1]>::new();
        // No `allow` pattern exempts a redirection, unless it is inside the exempt command's code.
        let command = self.command.filter(|_| !self.location.is_own_text());
        let outer = std::mem::replace(&mut self.command, command);
        self.in_each_directory(|shell| {
            for &target in &targets {
                shell.touch(target, operation);
                if operation == Operation::Write {
                    shell.leave(target, NewEntry::File);
                }
                paths.push(shell.absolute(target.text));
            }
        });
        self.command = outer;
        // An absolute path is the same file from every directory, and is written only once.
        let paths = match *paths {
            [] | [_] => self.arena.alloc_slice_copy(&paths),
            _ => union(self.arena, &[], &paths),
        };
        self.opened.extend(paths.iter().filter(|path| !path.starts_with("/dev/")));
        for path in paths.iter().filter(|_| truncates) {
            let nothing = Stream::of_text("", Source::Listing, self.arena);
            self.record_write_if(paths.len() == 1, path, nothing, false);
        }
        Stream::Files { paths, moment: self.writes.now() }
    }

    /// Where `>&2` sends standard output.
    fn standard_error(&self) -> Stream<'a> {
        match self.descriptor(2) {
            Stream::Terminal => Stream::EMPTY,
            Stream::Output => Stream::Terminal,
            other => other,
        }
    }

    pub fn descriptor(&self, number: u32) -> Stream<'a> {
        let open = self.descriptors.iter().rev().find(|(open, _)| *open == number);
        open.map_or(Stream::Terminal, |&(_, stream)| stream)
    }

    /// Follows `<( )`, and gives the path that stands for its output.
    pub fn substitute_input(&mut self, list: List<'a>) -> &'a str {
        let printed =
            self.substituting(list, false, |shell| shell.output_of(|shell| shell.list(list)));
        let path = self.new_pipe();
        self.record_write(path, printed, false);
        path
    }

    /// Gives the path for `>( )`, which is followed once its input is known.
    pub fn substitute_output(&mut self, list: List<'a>) -> &'a str {
        let path = self.new_pipe();
        self.waiting_readers.push((list, path));
        path
    }

    pub fn run_readers(&mut self, from: usize) {
        for (list, path) in self.waiting_readers.split_off(from) {
            self.subshell(|shell| {
                shell.descriptors.push((0, shell.file_now(path)));
                shell.list(list)
            });
        }
    }
}
