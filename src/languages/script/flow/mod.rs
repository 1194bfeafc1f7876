//! Follows values through code to the files and processes that it reaches.
//!
//! Code is run as far as its values are known. A loop over known items visits each, so the
//! conditions inside it are decided name by name; a condition that cannot be decided leads both
//! ways. Effort is bounded by an allowance that grows with the code and with the names listed.

mod assign;
mod call;
mod children;
mod code;
mod decode;
mod evaluate;
mod files;
mod indirect;
mod items;
mod listing;
mod loops;
mod modules;
mod operators;
mod paths;
mod patterns;
mod secrets;
mod settings;
mod store;
mod streams;
mod suite;
mod text;
mod unknown;
mod value;

use crate::follow::loader::Loader;
use bumpalo::Bump;
use rustc_hash::FxHashSet;

use self::store::{GLOBALS, Store};
pub use self::suite::Selection;
use self::value::{Closure, ScopeId, Text, Value};
use super::language::Language;
use super::read::read;
use super::tree::Node;
use crate::follow::Process;
use crate::follow::effort::Effort;
use crate::follow::regexes::Regexes;
use crate::follow::source::Provenance;
use crate::model::limits::{self, Limit};
use crate::model::value::{Arg, Content, OBSCURED, UNKNOWN};

/// Steps allowed before loops and calls are followed only once each.
const STEPS: usize = 20_000;
const STEPS_PER_BYTE: usize = 4;
const STEPS_PER_RECORD: usize = 2_000;
/// In a script on disk the allowance also ends when values take this much,
/// so that the rest fits in the memory limit.
const DETAILED_BYTES: usize = limits::MEMORY_BYTES / 4;

/// Code, and how it was started.
pub struct Job<'a> {
    pub language: Language,
    pub code: Arg<'a>,
    /// The file that the code is in.
    pub script: Option<&'a str>,
    /// The program's arguments as it sees them, its own name included.
    pub argv: Vec<Arg<'a>>,
    /// Variables set from the command line.
    pub variables: Vec<(&'a str, &'a str)>,
    /// Modules loaded from the command line.
    pub imports: Vec<&'a str>,
    /// The directories in which Python looks for modules first.
    pub roots: Vec<&'a str>,
    /// Whether modules on disk are followed.
    pub follows_imports: bool,
    /// The tests to run, if the code is a test file.
    pub tests: Option<Selection<'a>>,
    /// The dotenv files that the interpreter loads unasked.
    pub habitual_files: &'static [&'static str],
    /// Whether the value of the last statement is printed.
    pub prints_result: bool,
}

/// Reports what the code does. Returns whether it looks at its arguments.
pub fn follow<'a>(process: &mut dyn Process<'a>, job: &Job<'a>) -> bool {
    run(process, job, false, |flow| flow.has_used_arguments()).unwrap_or(false)
}

/// What the code prints, if that is understood.
pub fn output<'a>(process: &mut dyn Process<'a>, job: &Job<'a>) -> Option<Content<'a>> {
    run(process, job, true, |flow| flow.printed_content())?
}

fn run<'a, T>(
    process: &mut dyn Process<'a>,
    job: &Job<'a>,
    is_printing: bool,
    finish: fn(&mut Flow<'a, '_>) -> T,
) -> Option<T> {
    let program = read(job.code.text, job.language, process.arena());
    let program = program.map_err(|limit| process.exceed(limit)).ok()?;
    Effort::Literals.raise_until_enough(process, |process, effort| {
        let mut flow = Flow::new(process, job, effort, is_printing);
        flow.run_program(&program);
        if flow.needed > effort { Err(flow.needed) } else { Ok(Some(finish(&mut flow))) }
    })
}

/// Why the statements that follow are skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Jump {
    Break,
    Continue,
    Return,
}

/// What belongs to one call of a function.
struct Frame<'a> {
    scope: ScopeId,
    returned: Option<Value<'a>>,
    yielded: Option<Value<'a>>,
}

struct Flow<'a, 'p> {
    process: &'p mut dyn Process<'a>,
    job: &'p Job<'a>,
    language: Language,
    arena: &'a Bump,
    effort: Effort,
    /// The effort that a gap which reached a path or a command asks for.
    needed: Effort,
    /// A pattern that was not compiled may have ruled a path out.
    has_unsifted_paths: bool,
    provenance: Provenance,

    store: Store<'a>,
    frame: Frame<'a>,
    jump: Option<Jump>,
    /// The functions being run, innermost last.
    active: Vec<usize>,
    entered: FxHashSet<usize>,
    /// Functions that something unseen may call, and what it may give them.
    escaped: Vec<(Closure<'a>, Value<'a>)>,
    globals: FxHashSet<&'a str>,
    /// The modules of `from module import *`.
    wildcards: Vec<&'a str>,
    modules: modules::Modules<'a>,
    /// Those that the command line has loaded.
    preloaded: Vec<ScopeId>,
    opened: Vec<settings::Opened<'a>>,
    regexes: Regexes<'a>,
    fetched: FxHashSet<&'a str>,
    written: Vec<files::Written<'a>>,
    printed: Option<streams::Printed>,
    /// What is printed that has a secret, in a pass that does not keep the output.
    printed_secrets: Vec<&'a str>,
    loader: Loader<'a>,
    /// Those of the job, until the code turns to its environment.
    habitual_files: &'static [&'static str],
    has_named_environment: bool,

    /// Working directories that a change which may not have happened would leave.
    other_directories: Vec<&'a str>,

    depth: usize,
    /// How many conditions on the way here could not be decided.
    doubts: usize,
    loops: usize,
    /// How many of the enclosing loops go round an unknown number of times.
    uncounted_loops: usize,
    /// How many names and lines have been fetched.
    records: usize,
    steps: usize,
    /// The memory in use at the last check.
    bytes: usize,
    next_check: usize,
    is_halted: bool,
}

impl<'a, 'p> Flow<'a, 'p> {
    fn new(
        process: &'p mut dyn Process<'a>,
        job: &'p Job<'a>,
        effort: Effort,
        is_printing: bool,
    ) -> Self {
        let mut store = Store::default();
        store.new_scope(None);
        for &(name, text) in &job.variables {
            store.set(GLOBALS, name, Value::text(text));
        }
        Self {
            arena: process.arena(),
            provenance: process.provenance(),
            process,
            job,
            language: job.language,
            effort,
            needed: Effort::Literals,
            has_unsifted_paths: false,
            store,
            frame: Frame { scope: GLOBALS, returned: None, yielded: None },
            jump: None,
            active: Vec::new(),
            entered: FxHashSet::default(),
            escaped: Vec::new(),
            globals: FxHashSet::default(),
            wildcards: Vec::new(),
            modules: modules::Modules::default(),
            preloaded: Vec::new(),
            opened: Vec::new(),
            regexes: Regexes::default(),
            fetched: FxHashSet::default(),
            written: Vec::new(),
            printed: is_printing.then(streams::Printed::default),
            printed_secrets: Vec::new(),
            loader: Loader::default(),
            habitual_files: job.habitual_files,
            has_named_environment: false,
            other_directories: Vec::new(),
            depth: 0,
            doubts: 0,
            loops: 0,
            uncounted_loops: 0,
            records: 0,
            steps: 0,
            bytes: 0,
            next_check: 1024,
            is_halted: false,
        }
    }

    fn run_program(&mut self, program: &Node<'a>) {
        for module in &self.job.imports {
            if let Value::Object(scope) = self.import_from(Value::text(module), self.process.cwd())
            {
                self.preloaded.push(scope);
            }
        }
        if self.job.tests.is_some() && self.language == Language::Python {
            self.store.set(GLOBALS, "__name__", Value::text("test"));
        }
        let result = self.evaluate(program);
        self.jump = None;
        if self.job.prints_result {
            self.print_line(result);
        }
        if let Some(selection) = &self.job.tests {
            self.run_tests(selection);
        }
        self.call_escaped();
        self.flush_written();
        if self.needed <= self.effort {
            self.finish_with_secrets();
        }
    }

    fn spend(&mut self, steps: usize) {
        self.steps += steps;
        if self.steps >= self.next_check {
            self.next_check = self.steps + 1024;
            self.process.workspace().deadline().count_work(128);
            let in_arena = self.arena.allocated_bytes().saturating_sub(self.arena.chunk_capacity());
            self.bytes = in_arena + self.store.bytes();
            if self.bytes > limits::MEMORY_BYTES {
                self.exceed(Limit::Memory);
            }
            if let Err(limit) = self.process.workspace().deadline().check() {
                self.exceed(limit);
            }
            self.is_halted |= self.process.is_finished() || self.is_over_import_allowance();
        }
    }

    fn exceed(&mut self, limit: Limit) {
        if !self.is_imported() {
            self.process.exceed(limit);
        }
        self.is_halted = true;
    }

    /// Whether the allowance is used up.
    fn is_over_allowance(&self) -> bool {
        !self.is_imported()
            && self.steps
                > STEPS
                    + self.job.code.text.len() * STEPS_PER_BYTE
                    + self.records * STEPS_PER_RECORD
            || self.provenance.has_small_budget() && self.bytes > DETAILED_BYTES
    }

    /// Adds to the allowance for names or lines from `source`, the first time that they are fetched.
    fn count_records(&mut self, source: &'a str, records: usize) {
        self.spend(64 + records + source.len() / 64);
        if self.fetched.insert(source) {
            self.records += records;
        }
    }

    /// `text` as the rest of the analysis takes it. `None` if it has to wait for more effort.
    fn settle(&mut self, text: Text<'a>) -> Option<Arg<'a>> {
        let least = if self.has_unsifted_paths { Effort::Names } else { Effort::Literals };
        let needed = Effort::needed_for(text.text).max(least);
        self.needed = self.needed.max(needed);
        let word = Arg { text: text.text, listed: text.listed, ..self.job.code };
        (needed == Effort::Literals).then_some(word)
    }

    fn settle_value(&mut self, value: Value<'a>) -> Option<Arg<'a>> {
        let text = self.text_of(value);
        self.settle(text)
    }

    /// The gap for text that is made in a way that is not followed. A project's code hides nothing.
    fn obscured_gap(&self) -> &'static str {
        if self.provenance == Provenance::Project { UNKNOWN } else { OBSCURED }
    }

    fn unresolved(&mut self, at: &'a str, reason: &str) {
        if self.provenance.reports_doubt() {
            self.process.unresolved(self.job.code.with(at), reason);
        }
    }

    fn keep(&mut self, text: &str) -> &'a str {
        self.spend(text.len() / 64);
        self.arena.alloc_str(text)
    }
}
