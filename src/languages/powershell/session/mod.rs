//! Follows a PowerShell script to the files and programs that it reaches.
//!
//! The script is run as far as its values are known: a pipeline visits each item, so a filter is
//! decided name by name. A condition that cannot be decided leads both ways, and the states join.

mod bind;
mod cmdlets;
mod code;
mod command;
mod control;
mod convert;
mod dotnet;
mod expression;
mod members;
mod native;
mod operators;
mod paths;
mod secrets;
mod store;
mod strings;
mod value;
mod variables;

use crate::follow::loader::Loader;
use std::rc::Rc;

use bumpalo::Bump;
use rustc_hash::FxHashSet;

use self::cmdlets::Listing;
use self::command::Invocation;
use self::store::{GLOBALS, Mark, SESSION, Scope, Store};
use self::value::Value;
use super::syntax::{self, Block, Jump};
use crate::follow::Process;
use crate::follow::effort::{Effort, gap_in};
use crate::follow::regexes::Regexes;
use crate::follow::source::Provenance;
use crate::languages::windows;
use crate::model::limits::{self, Limit};
use crate::model::span::Span;
use crate::model::value::{Arg, UNKNOWN};

/// Steps after which loops and recursion are cut short, beyond those that items earn.
const STEPS: usize = 200_000;
const STEPS_PER_ITEM: usize = 500;

/// Follows a PowerShell script. `args` are `$args`.
pub fn run_script<'a>(process: &mut dyn Process<'a>, script: Arg<'a>, args: &[Arg<'a>]) {
    let least = if process.output_matters() { Effort::Contents } else { Effort::Literals };
    least.raise_until_enough(process, |process, effort| {
        let mut session = Session::new(process, script, effort);
        session.run(args);
        if session.needed > effort { Err(session.needed) } else { Ok(()) }
    });
}

struct Session<'a, 'p> {
    process: &'p mut dyn Process<'a>,
    arena: &'a Bump,
    script: Arg<'a>,
    /// The process's own directory, which `Set-Location` does not change.
    start: &'a str,
    /// `cat` and its like are aliases, and a leading dot hides nothing.
    is_windows: bool,
    effort: Effort,
    /// More than `effort` ends this pass.
    needed: Effort,
    /// The effort that it would take to know what has been written to files.
    effort_for_writes: Effort,
    /// Files whose reading was put off, and which must be read before they change.
    unread: FxHashSet<&'a str>,
    /// A program has been given a pipeline's items, so the script's own input is out of reach.
    has_piped: bool,
    loader: Loader<'a>,

    store: Store<'a>,
    /// The callers' variables, innermost last.
    scopes: Vec<Scope>,
    jump: Option<Jump>,
    /// Jumps that may have been taken, with the state that each would leave.
    possible_jumps: Vec<(Jump, Mark)>,
    /// The blocks that are running, with their arguments.
    calls: Vec<(&'a Block<'a>, Vec<Value<'a>>)>,
    /// Blocks that something unseen may run.
    handlers: Vec<&'a Block<'a>>,
    /// The scripts that are running.
    files: Vec<&'a str>,
    listings: Vec<Rc<Listing<'a>>>,
    regexes: Regexes<'a>,

    /// The part of the call's text that is being followed.
    at: Span,
    provenance: Provenance,
    loops: usize,
    depth: usize,
    steps: usize,
    allowance: usize,
    is_halted: bool,
}

impl<'a, 'p> Session<'a, 'p> {
    fn new(process: &'p mut dyn Process<'a>, script: Arg<'a>, effort: Effort) -> Self {
        Self {
            arena: process.arena(),
            start: process.cwd(),
            is_windows: cfg!(windows) || process.env("OS") == Some("Windows_NT"),
            process,
            script,
            effort,
            needed: Effort::Literals,
            effort_for_writes: Effort::Literals,
            unread: FxHashSet::default(),
            has_piped: false,
            loader: Loader::default(),
            store: Store::new(),
            scopes: vec![GLOBALS],
            jump: None,
            possible_jumps: Vec::new(),
            calls: Vec::new(),
            handlers: Vec::new(),
            files: Vec::new(),
            listings: Vec::new(),
            regexes: Regexes::default(),
            at: script.span,
            provenance: Provenance::Call,
            loops: 0,
            depth: 0,
            steps: 0,
            allowance: STEPS + script.text.len(),
            is_halted: false,
        }
    }

    fn run(&mut self, args: &[Arg<'a>]) {
        self.store.set((SESSION, paths::LOCATION), Value::text(self.start));
        let args = Vec::from_iter(args.iter().map(|&arg| Value::Text(arg)));
        let input = self.process.has_stdin().then(|| {
            self.gap_if_put_off(Effort::Contents).unwrap_or_else(|| {
                let content = self.process.stdin();
                self.lines(&content)
            })
        });
        let invocation = Invocation { arguments: &self.positional(&args), input, is_dotted: true };
        let output =
            self.run_code(self.script.text, |session, block| session.invoke(block, invocation));
        self.run_handlers();
        if self.needed > self.effort {
            return;
        }
        self.loader.give_up(self.process);
        if self.process.output_matters() {
            let content = self.content(output, "\n");
            self.process.print(content);
        }
    }

    /// Counts work, and says whether to go on.
    fn step(&mut self) -> bool {
        self.steps += 1;
        if self.arena.allocated_bytes() + self.store.bytes() > limits::MEMORY_BYTES {
            self.exceed(Limit::Memory);
        }
        self.is_halted = self.is_halted || self.process.is_finished();
        !self.is_halted
    }

    fn is_over_allowance(&self) -> bool {
        self.steps > self.allowance
    }

    fn exceed(&mut self, limit: Limit) {
        self.process.exceed(limit);
        self.is_halted = true;
    }

    fn nested(&mut self, level: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        // A level of syntax takes up to four of ours.
        if self.depth > 4 * limits::NESTING {
            self.exceed(Limit::Nesting);
        }
        if !self.step() {
            return Value::NOTHING;
        }
        self.depth += 1;
        let value = limits::with_stack(self.depth, || level(self));
        self.depth -= 1;
        value
    }

    /// The gap that stands for something, if this pass does not make the effort to know it.
    fn gap_if_put_off(&self, effort: Effort) -> Option<Value<'a>> {
        (self.effort < effort).then(|| Value::text(effort.gap()))
    }

    /// Ends the pass unless it makes this much effort.
    fn require(&mut self, effort: Effort) {
        self.needed = self.needed.max(effort);
        self.is_halted |= self.needed > self.effort;
    }

    /// `text` as the rest of the analysis takes it, unless the pass is over.
    fn settle(&mut self, text: Arg<'a>) -> Option<Arg<'a>> {
        self.require(Effort::needed_for(text.text));
        let is_indefinite =
            !self.provenance.counts_possible_accesses() && gap_in(text.text).is_some();
        let text = Arg { span: self.at, ..if is_indefinite { text.with(UNKNOWN) } else { text } };
        (!self.is_halted).then_some(text)
    }

    fn unresolved(&mut self, reason: &str) {
        if self.provenance.reports_doubt() && !self.is_halted {
            self.process.unresolved(Arg { span: self.at, ..Arg::default() }, reason);
        }
    }

    fn place(&self, source: &str) -> Span {
        windows::place(self.script, source).unwrap_or(self.at)
    }

    fn located<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.at, span);
        let result = work(self);
        self.at = outer;
        result
    }

    fn keep(&self, text: &str) -> &'a str {
        self.arena.alloc_str(text)
    }

    fn lower(&self, text: &'a str) -> &'a str {
        syntax::lower(self.arena, text)
    }

    /// A value as the name of a member, which ignores case.
    fn name_of(&self, value: Value<'a>) -> &'a str {
        self.lower(self.text_of(value).text)
    }

    fn list(&self, items: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        Value::list(self.arena, &Vec::from_iter(items))
    }

    /// The output of steps that each gave one of `parts`.
    fn output(&self, mut parts: Vec<Value<'a>>) -> Value<'a> {
        parts.retain(|part| !part.is_nothing());
        Value::output(self.arena, &parts)
    }

    fn any_of(&self, values: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        Value::any_of(self.arena, values)
    }
}
