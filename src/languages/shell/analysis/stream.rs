//! What flows through pipes, substitutions and written files.
//!
//! Most output is never used as a path or as code, so a stream only describes how its content
//! could be computed. `find . | wc -l` therefore walks nothing.

use std::cell::Cell;

use bumpalo::Bump;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::interpreter::Interpreter;
use super::state::State;
use super::variable::Value;
use crate::follow::source::descriptor_at;
use crate::follow::writes::Moment;
use crate::follow::{Arguments, Printer, Process};
use crate::model::path;
use crate::model::value::{Arg, Content, OBSCURED, Source, UNKNOWN};

/// The most ways in which the parts of a sequence are combined. Beyond it they stay apart.
const COMBINATIONS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub enum Stream<'a> {
    /// Whatever the host connects.
    Terminal,
    /// `/dev/null`.
    Null,
    /// Standard output, as `2>&1` leaves standard error.
    Output,
    Text {
        pieces: &'a [&'a str],
        exact: bool,
        source: Source,
    },
    /// One of these files, as it was at that moment.
    Files {
        paths: &'a [&'a str],
        moment: Moment,
    },
    /// A program's output: an index into [`Interpreter::deferred`].
    Deferred(usize),
    Rewritten(&'a Rewrite<'a>),
    Sequence(&'a [Stream<'a>]),
    Either(&'a [Stream<'a>]),
    /// The input of a `while read` loop, as its body sees it.
    Shared(&'a Stream<'a>),
}

impl<'a> Stream<'a> {
    pub const EMPTY: Self = Self::Sequence(&[]);
    pub const UNKNOWN: Self =
        Self::Text { pieces: &[UNKNOWN], exact: true, source: Source::Outside };

    /// The call's own text, in a form that is not followed.
    pub const OBSCURED: Self =
        Self::Text { pieces: &[OBSCURED], exact: true, source: Source::Call };

    pub fn of_text(text: &'a str, source: Source, arena: &'a Bump) -> Self {
        Self::of_content(&Content::exact(text, source), arena)
    }

    pub fn of_content(content: &Content<'a>, arena: &'a Bump) -> Self {
        let pieces = arena.alloc_slice_copy(&content.pieces);
        Self::Text { pieces, exact: content.exact, source: content.source }
    }

    pub fn of_value(value: Value<'a>) -> Self {
        let source = if value.listed { Source::Listing } else { Source::Call };
        Self::Text { pieces: value.texts, exact: value.texts.len() == 1, source }
    }
}

/// A program's output, and all that is needed to compute it.
#[derive(Clone)]
pub struct Deferred<'a> {
    pub printer: Option<(Printer, Arguments<'a>)>,
    pub program: &'a str,
    pub args: &'a [Arg<'a>],
    pub cwd: &'a str,
    pub state: State<'a>,
    pub stdin: Stream<'a>,
    pub moment: Moment,
    pub is_given_secret: bool,
    pub computed: Option<Stream<'a>>,
}

/// What a program leaves in one of the files that it edits. There may be a great many, so they share
/// one description of the run.
#[derive(Debug)]
pub struct Rewrite<'a> {
    /// An index into [`Interpreter::deferred`], of the run with no operands.
    pub run: usize,
    file: &'a Arg<'a>,
    moment: Moment,
    /// The same for the run on this file, once its content has been asked for.
    own_run: Cell<Option<usize>>,
}

impl<'a> Interpreter<'a> {
    pub fn emit(&mut self, stream: Stream<'a>) {
        match &mut self.output {
            Some(output) => output.push(stream),
            None => self.let_out(stream, self.sink),
        }
    }

    /// Prints any one of `streams`.
    pub fn emit_either(&mut self, streams: &[Stream<'a>]) {
        if self.output.is_some()
            && streams.iter().any(|stream| !matches!(stream, Stream::Sequence([])))
        {
            self.emit(Stream::Either(self.arena.alloc_slice_copy(streams)));
        }
    }

    /// Prints what `printer` gives, or else what is assumed of an unknown program.
    pub fn emit_later(
        &mut self,
        printer: Option<(Printer, &Arguments<'a>)>,
        program: &'a str,
        args: &'a [Arg<'a>],
    ) {
        let is_given_secret = self.is_given_secret(args);
        if self.output.is_none() && !is_given_secret {
            return;
        }
        let index = self.defer(printer, program, args, is_given_secret);
        self.emit(Stream::Deferred(index));
    }

    /// Notes that each operand may now hold what `printer` gives for it alone.
    pub fn record_rewrites(&mut self, printer: Printer, arguments: &Arguments<'a>) {
        let options = arguments.options.clone();
        let bare = Arguments { options, operands: SmallVec::new(), ..*arguments };
        let is_given_secret = self.is_given_secret(arguments.raw);
        let run = self.defer(Some((printer, &bare)), self.program, arguments.raw, is_given_secret);
        for file in &*self.arena.alloc_slice_copy(&arguments.operands) {
            let rewrite =
                Rewrite { run, file, moment: self.writes.now(), own_run: Cell::new(None) };
            let content = Stream::Rewritten(self.arena.alloc(rewrite));
            self.record_write_if(false, self.join_cwd(file.text), content, false);
        }
    }

    fn force_rewrite(&mut self, rewrite: &Rewrite<'a>) -> Content<'a> {
        let index = rewrite.own_run.get().unwrap_or_else(|| {
            let mut run = Deferred { moment: rewrite.moment, ..self.deferred[rewrite.run].clone() };
            run.printer.iter_mut().for_each(|(_, given)| given.operands = smallvec![*rewrite.file]);
            self.keep_deferred(run)
        });
        rewrite.own_run.set(Some(index));
        self.force_deferred(index)
    }

    fn keep_deferred(&mut self, run: Deferred<'a>) -> usize {
        let size =
            |given: &Arguments<'a>| size_of_val(&*given.options) + size_of_val(&*given.operands);
        let given = run.printer.as_ref().map_or(0, |(_, given)| size(given));
        self.budget.count_heap(size_of::<Deferred<'a>>() + given);
        self.deferred.push(run);
        self.deferred.len() - 1
    }

    fn defer(
        &mut self,
        printer: Option<(Printer, &Arguments<'a>)>,
        program: &'a str,
        args: &'a [Arg<'a>],
        is_given_secret: bool,
    ) -> usize {
        self.keep_deferred(Deferred {
            printer: printer.map(|(printer, arguments)| (printer, arguments.clone())),
            program,
            args,
            cwd: self.cwd,
            state: self.state,
            stdin: self.descriptor(0),
            moment: self.writes.now(),
            is_given_secret,
            computed: None,
        })
    }

    pub fn output_mark(&self) -> usize {
        self.output.as_ref().map_or(0, Vec::len)
    }

    /// Takes back what has been printed since `mark`.
    pub fn take_output(&mut self, mark: usize) -> Stream<'a> {
        let Some(output) = &mut self.output else { return Stream::EMPTY };
        let stream = match &output[mark..] {
            [only] => *only,
            all => Stream::Sequence(self.arena.alloc_slice_copy(all)),
        };
        output.truncate(mark);
        stream
    }

    /// Runs `body` and gives what it prints.
    pub fn collect_output(&mut self, body: impl FnOnce(&mut Self)) -> Stream<'a> {
        let was_discarded = self.output.is_none();
        let mark = self.output.get_or_insert_default().len();
        // An outer `2>&1` leads to the outer output, and not to this one.
        let masked = matches!(self.descriptor(2), Stream::Output).then_some(self.descriptors.len());
        self.descriptors.extend(masked.map(|_| (2, Stream::Terminal)));
        body(self);
        self.descriptors.truncate(masked.unwrap_or(usize::MAX));
        let stream = self.take_output(mark);
        if was_discarded {
            self.output = None;
        }
        stream
    }

    /// The paths that a stream is read from, or that were given to the programs that print it.
    pub fn files_behind(&mut self, stream: Stream<'a>) -> Vec<&'a str> {
        let (mut pending, mut files) = (vec![stream], Vec::new());
        let (mut seen, mut seen_paths) = (FxHashSet::default(), FxHashSet::default());
        while let Some(stream) = pending.pop().filter(|_| !self.is_halted()) {
            match stream {
                Stream::Files { paths, moment } => {
                    for &path in paths.iter().filter(|&&path| seen_paths.insert(path)) {
                        if self.has_written(path) || descriptor_at(path).is_some() {
                            pending.extend(self.file_stream(path, moment));
                        } else {
                            files.push(path);
                        }
                    }
                }
                Stream::Deferred(index) if seen.insert(index) => {
                    let Deferred { args, cwd, stdin, moment, .. } = self.deferred[index];
                    let paths =
                        args.iter().map(|arg| &*self.arena.alloc_str(&path::join(cwd, arg.text)));
                    let paths = self.arena.alloc_slice_fill_iter(paths);
                    pending.extend([stdin, Stream::Files { paths, moment }]);
                }
                Stream::Sequence(parts) | Stream::Either(parts) => pending.extend(parts),
                Stream::Rewritten(rewrite) => pending.push(Stream::Deferred(rewrite.run)),
                Stream::Shared(input) => pending.push(*input),
                _ => {}
            }
        }
        files
    }

    /// Computes what a stream holds.
    pub fn force(&mut self, stream: Stream<'a>) -> Content<'a> {
        let content = self.nest(|shell| match stream {
            Stream::Terminal | Stream::Output => Content::unknown(),
            Stream::Null => Content::exact("", Source::Listing),
            Stream::Text { pieces, exact, source } => {
                Content { pieces: pieces.into(), exact, source }
            }
            Stream::Files { paths, moment } => {
                let open =
                    |path: &&'a str| shell.file_stream(path, moment).unwrap_or(Stream::UNKNOWN);
                let files: Vec<_> = paths.iter().map(open).collect();
                shell.force_either(&files)
            }
            Stream::Deferred(index) => shell.force_deferred(index),
            Stream::Rewritten(rewrite) => shell.force_rewrite(rewrite),
            Stream::Sequence(parts) => shell.force_sequence(parts),
            Stream::Either(choices) => shell.force_either(choices),
            Stream::Shared(input) => shell.force(*input),
        });
        content.unwrap_or_else(Content::unknown)
    }

    fn force_either(&mut self, choices: &[Stream<'a>]) -> Content<'a> {
        if let [only] = choices {
            return self.force(*only);
        }
        let mut all = Content::any_of([], Source::Listing);
        for &choice in choices {
            let content = self.force(choice);
            all.source = all.source.max(content.source);
            all.pieces.extend(content.pieces);
        }
        all
    }

    fn force_sequence(&mut self, parts: &[Stream<'a>]) -> Content<'a> {
        let mut all = Content { exact: true, ..Content::any_of([], Source::Listing) };
        // Each way in which the text so far may read, in fragments.
        let mut open: Vec<Vec<&'a str>> = vec![Vec::new()];
        for &part in parts {
            let content = self.force(part);
            all.source = all.source.max(content.source);
            all.exact &= content.exact;
            match &*content.pieces {
                [] => {}
                [piece] => open.iter_mut().for_each(|fragments| fragments.push(piece)),
                pieces if pieces.len() * open.len() <= COMBINATIONS => {
                    let pairs = open
                        .iter()
                        .flat_map(|start| pieces.chunks(1).map(|it| [start, it].concat()));
                    open = pairs.collect();
                }
                pieces => {
                    let started = std::mem::replace(&mut open, vec![Vec::new()]);
                    let started = started.iter().filter(|start| !start.is_empty());
                    all.pieces.extend(started.map(|start| self.concat(start)));
                    all.pieces.extend(pieces.iter().copied());
                }
            }
        }
        let is_blank = open.iter().all(Vec::is_empty);
        if all.exact || !is_blank {
            all.pieces.extend(open.iter().map(|fragments| self.concat(fragments)));
        }
        all
    }

    fn force_deferred(&mut self, index: usize) -> Content<'a> {
        let deferred = &mut self.deferred[index];
        if let Some(computed) = deferred.computed {
            return self.force(computed);
        }
        // Output that depends on itself is unknown.
        deferred.computed = Some(Stream::UNKNOWN);
        let (printer, program, args) = (deferred.printer.take(), deferred.program, deferred.args);
        let is_given_secret = deferred.is_given_secret;
        let saved = (self.cwd, self.state, self.muted, self.writes.rewind(Some(deferred.moment)));
        (self.cwd, self.state, self.muted) = (deferred.cwd, deferred.state, true);
        self.descriptors.push((0, deferred.stdin));
        let output = self.output.take();
        let print = |shell: &mut Self| {
            let printed = printer.as_ref().and_then(|(printer, given)| printer(shell, given));
            match printed {
                Some(content) if is_given_secret => shell.passed_on(program, content),
                Some(content) => content,
                None => {
                    let mut content = shell.unknown_output(program, args);
                    if is_given_secret {
                        shell.add_secrets_given(program, args, &mut content);
                    }
                    content
                }
            }
        };
        let mut content = print(self);
        self.workspace.with_replaced_links(|| {
            let mut other = print(self).pieces;
            other.retain(|piece| !content.pieces.contains(piece));
            content.exact &= other.is_empty();
            content.pieces.extend(other);
            !self.is_halted()
        });
        self.output = output;
        self.descriptors.pop();
        (self.cwd, self.state, self.muted) = (saved.0, saved.1, saved.2);
        self.writes.rewind(saved.3);
        match self.is_halted() {
            // A trial that is given up may ask for it again.
            true => (self.deferred[index].printer, self.deferred[index].computed) = (printer, None),
            false => self.deferred[index].computed = Some(Stream::of_content(&content, self.arena)),
        }
        content
    }
}
