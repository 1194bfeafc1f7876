//! The interpreter's working memory, and the limits on its effort.

use std::borrow::Cow;
use std::cell::Cell;

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use super::loading::Loading;
use super::loops::{Feed, Jumps};
use super::nested::{Location, Trap};
use super::secrets::Sink;
use super::state::{Options, Outcome, State};
use super::stream::{Deferred, Stream};
use super::variable::{Value, Variable};
use crate::follow::Observer;
use crate::follow::budget::Budget;
use crate::follow::regexes::Regexes;
use crate::follow::secret::Secrets;
use crate::follow::source::{Provenance, Script};
use crate::follow::writes::Writes;
use crate::languages::shell::syntax::ast::List;
use crate::model::environment::Environment;
use crate::model::limits::{self, Limit};
use crate::model::span::Span;
use crate::model::value::{Arg, UNKNOWN, join};
use crate::workspace::Workspace;

/// In a script on disk, the most values that a variable keeps.
pub const SCRIPT_VALUES: usize = 12;

/// What belongs to one shell process and is not joined between its branches.
#[derive(Default)]
pub struct Frame<'a> {
    /// How many shells deep this is.
    pub level: u16,
    /// The states in which the shell may exit.
    pub exits: Vec<State<'a>>,
    pub traps: Vec<Trap<'a>>,
    /// One entry for each enclosing loop.
    pub loops: Vec<Jumps<'a>>,
    /// One entry for each running function or sourced file.
    pub calls: Vec<Call<'a>>,
}

#[derive(Default)]
pub struct Call<'a> {
    /// What each `local` hides.
    pub hidden: Vec<(&'a str, Variable<'a>)>,
    pub returns: Outcome<'a>,
    /// False for a sourced file, in which nothing is local.
    pub is_function: bool,
}

pub struct Interpreter<'a> {
    pub arena: &'a Bump,
    pub workspace: &'a Workspace,
    pub environment: &'a Environment,
    pub observer: &'a mut dyn Observer,
    pub unhooked_input: bool,

    /// The state before the command that is being followed.
    pub state: State<'a>,
    pub frame: Frame<'a>,
    /// `$_`.
    pub last_argument: Value<'a>,
    /// Set while a loop's condition may `read` its input one record at a time.
    pub feed: Option<Feed<'a>>,

    /// The step's own text, which every reported span lies in.
    pub text: &'a str,
    pub location: Location,
    /// The words of the innermost simple command in `text`.
    pub command: Option<Span>,
    /// The program being modelled, and the one directory that this run of it is in.
    pub program: &'a str,
    pub cwd: &'a str,
    /// A directory, a relative path, and the two joined.
    pub recent_paths: Cell<[Option<[&'a str; 3]>; 2]>,
    /// The program being modelled has accounted for its output.
    pub has_printed: bool,

    /// Open descriptors, the latest last.
    pub descriptors: Vec<(u32, Stream<'a>)>,
    /// What has been printed, if anything could consume it.
    pub output: Option<Vec<Stream<'a>>>,
    pub deferred: Vec<Deferred<'a>>,
    /// What each coprocess prints.
    pub coprocesses: Vec<Stream<'a>>,
    /// Each `>( )` that waits for its command to finish, with its path.
    pub waiting_readers: Vec<(List<'a>, &'a str)>,
    /// How many process substitutions have been given a path.
    pub pipes: usize,
    /// The files that redirections have opened.
    pub opened: Vec<&'a str>,
    pub writes: Writes<'a, Stream<'a>>,

    /// The scripts being followed, and the functions and aliases being expanded.
    pub active: Vec<&'a str>,
    /// Each call of a function from within itself, with the state that it was made in.
    pub recursions: Vec<(&'a [Arg<'a>], State<'a>)>,
    /// How often each function has been followed since detail ran out.
    pub visits: FxHashMap<&'a str, u32>,
    /// Where the code being followed comes from.
    pub provenance: Provenance,
    /// The innermost script being followed.
    pub script: Option<Script<'a>>,
    /// The label of the innermost script that has one.
    pub behind: Option<&'a str>,
    /// The command may not run at all.
    pub in_branch: bool,
    /// The command's failure is tested, so `set -e` does not apply.
    pub in_condition: bool,
    /// Output is being computed for a program whose accesses were reported before.
    pub muted: bool,

    pub secrets: Secrets<'a>,
    pub sink: Sink,
    pub loading: Loading,
    /// The files that the open substitutions have loaded.
    pub loaded: Vec<Arg<'a>>,

    pub regexes: Regexes<'a>,
    pub budget: Budget<'a>,
    depth: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(
        arena: &'a Bump,
        workspace: &'a Workspace,
        environment: &'a Environment,
        observer: &'a mut dyn Observer,
        unhooked_input: bool,
    ) -> Self {
        Self {
            arena,
            workspace,
            environment,
            observer,
            unhooked_input,
            state: State::new(&[]),
            frame: Frame::default(),
            last_argument: Value::EMPTY,
            feed: None,
            text: "",
            location: Location::OWN_TEXT,
            command: None,
            program: "",
            cwd: "/",
            recent_paths: Cell::default(),
            has_printed: false,
            descriptors: Vec::new(),
            output: None,
            deferred: Vec::new(),
            waiting_readers: Vec::new(),
            pipes: 0,
            opened: Vec::new(),
            writes: Writes::new(workspace),
            active: Vec::new(),
            recursions: Vec::new(),
            visits: FxHashMap::default(),
            provenance: Provenance::Call,
            script: None,
            behind: None,
            in_branch: false,
            in_condition: false,
            muted: false,
            coprocesses: Vec::new(),
            secrets: Secrets::default(),
            sink: Sink::Terminal,
            loading: Loading::Nothing,
            loaded: Vec::new(),
            regexes: Regexes::default(),
            budget: Budget::new(arena),
            depth: 0,
        }
    }

    pub fn keep(&self, text: impl Into<Cow<'a, str>>) -> &'a str {
        match text.into() {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.arena.alloc_str(&text),
        }
    }

    /// `parts` as one string. Past the memory limit it is a gap, and the call is denied.
    pub fn concat(&mut self, parts: &[&'a str]) -> &'a str {
        let length = parts.iter().map(|part| part.len()).sum();
        if let Some(only) = parts.iter().chain(&[""]).find(|part| part.len() == length) {
            return only;
        }
        if !self.has_room_for(length) {
            return UNKNOWN;
        }
        join(self.arena, parts)
    }

    pub fn number(&self, number: impl std::fmt::Display) -> &'a str {
        bumpalo::format!(in self.arena, "{}", number).into_bump_str()
    }

    pub fn one(&self, text: &'a str) -> Value<'a> {
        Value::one(self.arena, text, false)
    }

    pub fn scalar(&self, text: &'a str) -> Variable<'a> {
        Variable::scalar(self.arena, self.one(text))
    }

    /// A word that has no place of its own, and so is reported at the current command.
    pub fn word_in_command(&self, text: &'a str) -> Arg<'a> {
        Arg { text, span: self.command.unwrap_or_default(), listed: false }
    }

    /// Whether `bytes` more fit in the memory limit. If not, the call is denied.
    pub fn has_room_for(&mut self, bytes: usize) -> bool {
        if !self.budget.fits(bytes) {
            self.halt(Limit::Memory);
        }
        !self.budget.is_spent()
    }

    pub fn halt(&mut self, limit: Limit) {
        let is_in_function = self.active.last().is_some_and(|name| !name.starts_with('/'));
        let less_detail_may_fit = matches!(limit, Limit::Words | Limit::Memory)
            || limit == Limit::Nesting && is_in_function;
        // A detour passes for any other limit. For time, it would pass only on a busy machine.
        if self.budget.run_out(less_detail_may_fit) || limit == Limit::Time {
            self.observer.exceed(limit);
        }
    }

    pub fn has_option(&self, option: Options) -> bool {
        self.state.options.contains(option)
    }

    pub fn is_zsh(&self) -> bool {
        self.has_option(Options::ZSH)
    }

    /// Whether to give up: the verdict is settled, or a limit has been passed.
    pub fn is_halted(&mut self) -> bool {
        if let Err(limit) = self.workspace.deadline().check() {
            self.halt(limit);
        }
        self.budget.count_step(self.workspace.deadline().work());
        !self.has_room_for(0) || self.observer.is_settled()
    }

    /// Runs one level of recursion, unless the interpreter has halted or is too deep.
    pub fn nest<T>(&mut self, level: impl FnOnce(&mut Self) -> T) -> Option<T> {
        // A level of syntax takes two of ours at most: a command, and a word or a program.
        if self.depth > 2 * limits::NESTING {
            self.halt(Limit::Nesting);
        }
        if self.is_halted() {
            return None;
        }
        self.depth += 1;
        let result = limits::with_stack(self.depth, || level(self));
        self.depth -= 1;
        Some(result)
    }

    /// Runs `body` with one field of the interpreter set to `value`.
    pub fn scoped<F, T>(
        &mut self,
        field: impl Fn(&mut Self) -> &mut F,
        value: F,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let saved = std::mem::replace(field(self), value);
        let result = body(self);
        *field(self) = saved;
        result
    }

    pub fn in_directory<T>(&mut self, directory: &'a str, body: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|shell| &mut shell.cwd, directory, body)
    }

    /// The current state, with a status that may or may not be known.
    pub fn ends(&self, succeeds: Option<bool>) -> Outcome<'a> {
        Outcome::of(self.state, succeeds)
    }

    pub fn join(&self, ours: Option<State<'a>>, theirs: Option<State<'a>>) -> Option<State<'a>> {
        let (Some(ours), Some(theirs)) = (ours, theirs) else { return ours.or(theirs) };
        let arena = self.arena;
        let shorten = |value: Value<'a>| match value.texts.get(..SCRIPT_VALUES) {
            Some(texts) => Value { texts, ..value }.join(Value::UNKNOWN, arena),
            None => value,
        };
        let is_capped = self.provenance.has_small_budget();
        let adjust = |all: Variable<'a>| if is_capped { all.map(arena, shorten) } else { all };
        Some(ours.join(theirs, arena, adjust))
    }

    /// Whether `earlier` has every value that the current state has.
    pub fn adds_nothing_to(&self, earlier: State<'a>) -> bool {
        self.join(Some(earlier), Some(self.state)).is_some_and(|both| both.is(&earlier))
    }

    /// Joins by halves, so that values gathered from many states are not copied for each one.
    pub fn join_all(&self, states: &[State<'a>]) -> Option<State<'a>> {
        if states.len() < 2 {
            return states.first().copied();
        }
        let (first, second) = states.split_at(states.len() / 2);
        self.join(self.join_all(first), self.join_all(second))
    }

    pub fn either(&self, ours: Outcome<'a>, theirs: Outcome<'a>) -> Outcome<'a> {
        Outcome {
            success: self.join(ours.success, theirs.success),
            failure: self.join(ours.failure, theirs.failure),
        }
    }

    /// The state after a command, whatever its status.
    pub fn merge(&self, outcome: Outcome<'a>) -> Option<State<'a>> {
        self.join(outcome.success, outcome.failure)
    }
}
