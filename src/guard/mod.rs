//! From a tool call to a verdict: runs the analysis and holds each access against the policy.

mod decision;
mod exemptions;
mod judge;
mod markers;
mod message;
mod narrow;
mod offer;
mod sweep;
mod usable;

use std::cell::{OnceCell, RefCell};
use std::time::{Duration, Instant};

use bumpalo::Bump;

pub use decision::{Decision, Finding, Stop, Usage, Verdict};
pub use message::printable;

pub use crate::model::access::Exposed;

use self::judge::{Judge, Mode, Report};
use self::offer::{Offers, Stopped};
use crate::languages::{self, shell::outline};
use crate::model::bytes;
use crate::model::call::{Action, Dialect, LoadedFile, ToolCall};
use crate::model::environment::Environment;
use crate::model::limits::Deadline;
use crate::policy::Policies;
use crate::workspace::Workspace;

/// The most memory that is kept from one call for the next.
const KEPT_ARENA_BYTES: usize = 1 << 20;

/// How long each stage of one decision took.
#[derive(Clone, Copy, Debug, Default)]
#[doc(hidden)]
pub struct Stages {
    pub parse: Duration,
    pub analyse: Duration,
    /// Resolving links, walking trees and matching rules.
    pub judge: Duration,
}

/// The questions that take a look at secret values. No answer holds one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SecretChecks {
    /// For each text, the keys of the secrets whose values it holds.
    pub keys_in: fn(&Policies, &Environment, &[String]) -> Answer<Vec<Keys>>,
    /// Whether `shellfence env` would show a file or, given `KEY=VALUE` pairs, set them in it.
    pub try_env: fn(&Policies, &str, Option<&[String]>) -> Answer<()>,
}

type Keys = Vec<String>;

/// The error says why not.
type Answer<T> = Result<T, String>;

/// Decides calls against the policies of one workspace, which it reads once.
///
/// It is `Send` but not `Sync`: give each thread its own.
#[derive(Debug)]
pub struct Guard {
    policies: Policies,
    loaded_files: &'static [LoadedFile],
    secrets: SecretChecks,
    environment: Environment,
    time_limit: Duration,
    arena: RefCell<Bump>,
}

impl Guard {
    /// A write to one of `loaded_files` is judged by what a host would load from it.
    pub(crate) fn new(
        policies: Policies,
        environment: Environment,
        loaded_files: &'static [LoadedFile],
        secrets: SecretChecks,
    ) -> Self {
        let (time_limit, arena) = (crate::model::limits::TIME, RefCell::default());
        Self { policies, loaded_files, secrets, environment, time_limit, arena }
    }

    /// For a host that gives up on its hook in less than ten seconds.
    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    #[doc(hidden)]
    pub fn policies(&self) -> &Policies {
        &self.policies
    }

    /// The verdict, found as soon as one access is denied.
    pub fn decide(&self, call: &ToolCall) -> Decision {
        self.conclude(call, Mode::Decide).0
    }

    /// The same verdict, with every pair that the call needs.
    pub fn explain(&self, call: &ToolCall) -> Decision {
        self.conclude(call, Mode::Explain).0
    }

    /// As [`Self::decide`], with the time that each stage takes. Parsing is timed on its own run.
    #[doc(hidden)]
    pub fn profile(&self, call: &ToolCall) -> (Decision, Stages) {
        let start = Instant::now();
        for step in &call.steps {
            if let Action::Shell { script, dialect } = &step.action {
                outline::parse_only(&self.arena.borrow(), script, *dialect);
            }
        }
        let parse = start.elapsed();
        let (decision, judge) = self.conclude(call, Mode::Profile);
        let analyse = start.elapsed().saturating_sub(2 * parse + judge);
        (decision, Stages { parse, analyse, judge })
    }

    fn conclude(&self, call: &ToolCall, mode: Mode) -> (Decision, Duration) {
        let deadline = Deadline::after(self.time_limit);
        let Report { mut decision, offer, judging } = self.follow(call, mode, &deadline);
        let check = |step: usize, script: &str, dialect: Dialect, masked: bool| {
            let retry = ToolCall {
                masked,
                unhooked_input: call.unhooked_input,
                ..ToolCall::shell(bytes::restore(script), dialect, &call.steps[step].cwd)
            };
            let Report { decision, offer, .. } = self.follow(&retry, Mode::Decide, &deadline);
            decision.stop.map(|stop| Stopped { stop, narrower: offer })
        };
        if let Some(stop) = &mut decision.stop
            && let Some(step) = offer::step_of(stop)
        {
            let root = self.policies.main_root();
            let check = &|script: &str, dialect, masked| check(step, script, dialect, masked);
            let try_env = &|file: &str, pairs: Option<&[String]>| {
                (self.secrets.try_env)(&self.policies, file, pairs)
            };
            let (environment, refusal) = (&self.environment, OnceCell::new());
            Offers { call, step, root, environment, check, try_env, refusal }.complete(stop, offer);
        }
        (decision, judging)
    }

    fn follow(&self, call: &ToolCall, mode: Mode, deadline: &Deadline) -> Report {
        let mut arena = self.arena.borrow_mut();
        arena.reset();
        if arena.allocated_bytes() > KEPT_ARENA_BYTES {
            *arena = Bump::new();
        }
        let workspace = Workspace::new(self.policies.main_root(), deadline.clone())
            .keeping_listings()
            .with_guarded_directories(self.policies.trees().map(str::to_owned).collect());
        let mut judge = Judge::new(&self.policies, &workspace, call, mode);
        let Self { loaded_files, environment, .. } = self;
        languages::follow(call, loaded_files, &workspace, environment, &arena, &mut judge);
        judge.check_markers(|texts| (self.secrets.keys_in)(&self.policies, environment, texts));
        judge.report()
    }
}
