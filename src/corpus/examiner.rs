//! Asking the guard about one case after another.

use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Case, ROOT_MARK, Testbed};
use crate::guard::{Decision, Guard, Stop, Verdict};
use crate::hosts;
use crate::model::call::{Dialect, ToolCall};
use crate::model::environment::Environment;
use crate::policy::{Policies, PolicyError, Site};

/// A guard remembers each outside directory in which it has looked for a policy, so one that
/// served a whole corpus would grow with it.
const CASES_PER_GUARD: u64 = 4096;

/// A verdict, or the lack of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Allow,
    Unresolved,
    Deny,
    /// The guard panicked, or a hook crashed, timed out or gave a reply that cannot be read.
    None,
}

impl Answer {
    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Unresolved => "unresolved",
            Self::Deny => "deny",
            Self::None => "no verdict",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub answer: Answer,
    /// Why the call was stopped, or why there is no verdict.
    pub reason: Option<String>,
    /// The rule that stopped the call, or else the kind of stop.
    pub rule: Option<String>,
    pub time: Duration,
}

/// Keeps a guard open between cases. Give each thread its own.
pub struct Examiner<'t> {
    testbed: &'t Testbed,
    /// An absolute path that stands in for the root's own policy.
    policy: Option<&'t str>,
    open: Option<(Site, Guard)>,
    asked: u64,
}

impl<'t> Examiner<'t> {
    pub fn new(testbed: &'t Testbed) -> Self {
        Self { testbed, policy: None, open: None, asked: 0 }
    }

    pub fn with_policy(self, policy: Option<&'t str>) -> Self {
        Self { policy, ..self }
    }

    pub fn testbed(&self) -> &'t Testbed {
        self.testbed
    }

    /// Whether any policy governs the root.
    pub fn has_policy(&mut self) -> Result<bool, PolicyError> {
        let site = site_of(&Case::default(), self.testbed.root());
        Ok(self.guard(site)?.policies().roots().next().is_some())
    }

    /// An error says why the case cannot be set up.
    pub fn examine(&mut self, case: &Case) -> Result<Outcome, String> {
        self.examine_with(case, Guard::decide)
    }

    /// The same, with `decide` in place of [`Guard::decide`].
    pub fn examine_with(
        &mut self,
        case: &Case,
        decide: impl FnOnce(&Guard, &ToolCall) -> Decision,
    ) -> Result<Outcome, String> {
        if case.files.is_empty() {
            return Ok(self.ask(case, decide));
        }
        let copy = self.testbed.copy_for(case)?;
        Ok(Examiner::new(&copy).with_policy(self.policy).ask(case, decide))
    }

    fn ask(&mut self, case: &Case, decide: impl FnOnce(&Guard, &ToolCall) -> Decision) -> Outcome {
        let root = self.testbed.root();
        self.asked += 1;
        if self.asked.is_multiple_of(CASES_PER_GUARD) {
            self.open = None;
        }
        let mut time = Duration::ZERO;
        let decided = panic::catch_unwind(AssertUnwindSafe(|| {
            let (site, mut call) = match self.call(case) {
                Ok(read) => read,
                Err(refusal) => return Decision::failure(refusal),
            };
            call.masked |= case.masked;
            let guard = match self.guard(site) {
                Ok(guard) => guard,
                Err(error) => return error.into(),
            };
            let start = Instant::now();
            let decision = decide(guard, &call);
            time = start.elapsed();
            decision
        }));
        let rule = decided.as_ref().ok().and_then(|decision| decision.stop.as_ref()).map(rule_of);
        let (answer, reason) = match decided {
            Ok(decision) => {
                let answer = match decision.verdict {
                    Verdict::Allow => Answer::Allow,
                    Verdict::Unresolved => Answer::Unresolved,
                    Verdict::Deny => Answer::Deny,
                };
                (answer, decision.message(case.tool()).map(|message| cause_in(&message).to_owned()))
            }
            Err(panic) => {
                self.open = None;
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref().copied()).unwrap_or("a panic");
                (Answer::None, Some(format!("internal error: {text}")))
            }
        };
        // A scratch directory's name differs from run to run.
        let marked = |text: String| text.replace(root, ROOT_MARK);
        Outcome { answer, reason: reason.map(marked), rule: rule.map(marked), time }
    }

    fn call(&self, case: &Case) -> Result<(Site, ToolCall), String> {
        let root = self.testbed.root();
        match &case.command {
            Some(command) if case.host.is_none() => {
                let (script, dialect) = (command.replace(ROOT_MARK, root), case.shell);
                let dialect = dialect.unwrap_or(Dialect::Bash);
                Ok((site_of(case, root), ToolCall::shell(script, dialect, case.directory(root))))
            }
            _ => {
                let (site, call) = through_hook(case, root, &self.testbed.environment())?;
                // Most hosts' payloads name no root.
                Ok((Site { roots: vec![root.to_owned()], ..site }, call))
            }
        }
    }

    fn guard(&mut self, site: Site) -> Result<&Guard, PolicyError> {
        let is_same =
            |open: &Site| open.roots == site.roots && open.directories == site.directories;
        let open = match self.open.take().filter(|(open, _)| is_same(open)) {
            Some(open) => open,
            None => {
                let (environment, files) = (self.testbed.environment(), hosts::HOOK_FILES);
                let policies = Policies::load_replacing(&site, &environment, files, self.policy);
                (site, Guard::over(policies?, environment))
            }
        };
        Ok(&self.open.insert(open).1)
    }
}

fn site_of(case: &Case, root: &str) -> Site {
    Site { roots: vec![root.to_owned()], directories: vec![case.directory(root)] }
}

fn rule_of(stop: &Stop) -> String {
    match stop {
        Stop::Denied { finding, .. } => {
            finding.rule.as_ref().map_or_else(|| "(no rule)".to_owned(), ToString::to_string)
        }
        Stop::Exposes { .. } => "(would let out a secret value)".to_owned(),
        Stop::Unresolved { .. } => "(could not be followed)".to_owned(),
        Stop::Marker { .. } => "(would overwrite a masked value)".to_owned(),
        _ => "(could not be checked)".to_owned(),
    }
}

/// The call as the hook reads it from its host's payload.
pub(super) fn through_hook(
    case: &Case,
    root: &str,
    environment: &Environment,
) -> Result<(Site, ToolCall), String> {
    let (directory, environment) = (case.directory(root), environment.clone());
    let hook = hosts::Hook { directory, environment, ..Default::default() };
    hook.call(case.payload(root).as_bytes()).map_err(|refusal| refusal.to_string())
}

/// A denial without its opening words and its advice to the model.
pub(super) fn cause_in(message: &str) -> &str {
    let cause = message.strip_prefix("Blocked ").and_then(|rest| rest.split_once(": "));
    let cause = cause.map_or(message, |(_, cause)| cause);
    cause.rsplit_once(". Nothing was run.").map_or(cause, |(cause, _)| cause)
}
