//! Holding each access against the policy.

mod directories;
mod observer;

use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use self::directories::Directories;
use super::decision::{Decision, Finding, Stop, Verdict};
use super::exemptions::Exemptions;
use super::sweep::{Failure, Search};
use super::usable::{Act, Usages};
use super::{markers, narrow};
use crate::follow::Observer;
use crate::model::access::{Access, Operation, Origin, Permission};
use crate::model::call::{Action, ToolCall};
use crate::model::limits;
use crate::model::path;
use crate::model::span::Span;
use crate::model::value::Partial;
use crate::policy::{OnUnresolved, Policies, PolicyError, Protection, Query, Rule};
use crate::workspace::sweep::{Follow, KeepsMeaning, Sweep};
use crate::workspace::{Kind, Workspace};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// Stop at the first denial.
    Decide,
    /// The same, and time the judging.
    Profile,
    /// Keep every pair.
    Explain,
}

pub(super) struct Report {
    pub decision: Decision,
    /// A narrower version of the denied step's script, still to be checked.
    pub offer: Option<String>,
    pub judging: Duration,
}

pub(super) struct Judge<'g> {
    policies: &'g Policies,
    workspace: &'g Workspace,
    call: &'g ToolCall,
    mode: Mode,
    exemptions: Exemptions<'g>,
    usages: Usages<'g>,
    directories: Directories,
    step: usize,
    /// Set while a sweep's root is judged.
    in_tree: bool,
    /// Set while a formatter's sweep is judged.
    keeps_meaning: Option<KeepsMeaning>,
    /// The written file whose loads are being judged.
    loaded_by: Option<String>,

    /// The first reason to deny.
    stop: Option<Stop>,
    /// The simple command that `stop` is about, until narrower ones have been offered for it.
    stopped_command: Option<Span>,
    /// The first thing that could not be followed.
    unresolved: Option<Stop>,
    /// The first change to a host's settings, which is for the user to decide.
    question: Option<Stop>,
    findings: Vec<Finding>,
    seen: FxHashSet<(String, Permission, usize, Span)>,
    offer: Option<String>,
    judging: Duration,
}

/// The permissions that an access needs, given what is at its path.
fn needed(access: &Access<'_>, kind: Option<Kind>) -> &'static [Permission] {
    let is_directory = kind == Some(Kind::Directory);
    match access.operation {
        Operation::Read | Operation::Load if is_directory => &[],
        Operation::Edit if is_directory => Operation::Write.permissions(),
        Operation::List if !access.named || kind.is_some() && !is_directory => &[],
        operation => operation.permissions(),
    }
}

impl<'g> Judge<'g> {
    pub(super) fn new(
        policies: &'g Policies,
        workspace: &'g Workspace,
        call: &'g ToolCall,
        mode: Mode,
    ) -> Self {
        Self {
            policies,
            workspace,
            call,
            mode,
            exemptions: Exemptions::new(policies),
            usages: Usages::new(policies, workspace, call.masked),
            directories: Directories::default(),
            step: 0,
            in_tree: false,
            keeps_meaning: None,
            loaded_by: None,
            stop: None,
            stopped_command: None,
            unresolved: None,
            question: None,
            findings: Vec::new(),
            seen: FxHashSet::default(),
            offer: None,
            judging: Duration::ZERO,
        }
    }

    /// Judges one access, as written and after links. `landing` is where a copy is put.
    /// Returns whether it is denied.
    fn judge(&mut self, access: &Access<'_>, landing: Option<&str>) -> bool {
        let operation = access.operation;
        let act = Act { operation, landing, is_swept: false };
        let resolved = self.workspace.resolve(access.path, !operation.is_on_entry());
        let expects_directory = matches!(
            operation,
            Operation::MakeDirectory | Operation::Enter | Operation::List | Operation::Search
        );
        let is_directory = match resolved.kind {
            Some(kind) => kind == Kind::Directory,
            None => expects_directory || access.path.ends_with('/'),
        };
        let written = (resolved.path != access.path).then(|| path::normalize(access.path));
        let hard_link = self
            .workspace
            .hard_link_source(&resolved.path)
            .filter(|_| operation != Operation::Remove);
        let names = [
            written.as_deref().filter(|written| *written != resolved.path),
            Some(&*resolved.path),
            hard_link.as_deref(),
        ];

        if self.in_tree && is_directory && matches!(operation, Operation::Read | Operation::Edit) {
            // The directory itself needs no read, but it stands for the files that do.
            let query = Query {
                named: access.named,
                ..Query::new(&resolved.path, Permission::Read, is_directory)
            };
            self.note(&query, None, act, access.origin);
        }
        let mut is_denied = false;
        for &permission in needed(access, resolved.kind) {
            for path in names.into_iter().flatten() {
                let query = Query {
                    named: access.named,
                    removal: operation == Operation::Remove,
                    ..Query::new(path, permission, is_directory)
                };
                let mut rule = self.rule_for(&query);
                // `ls .env` only asks whether a file exists, so a missing path is held to be a
                // directory only by a rule that speaks of directories.
                if rule.is_some()
                    && operation == Operation::List
                    && resolved.kind.is_none()
                    && !access.path.ends_with('/')
                {
                    rule = rule.filter(|_| !self.denies(&Query { is_directory: false, ..query }));
                }
                is_denied |= self.note(&query, rule, act, access.origin);
            }
            if permission == Permission::Write {
                self.workspace.note_change(&resolved.path, operation);
            }
        }
        is_denied
    }

    /// `root` has no gap, and its operation is the sweep's. `written` is the root as the program
    /// was given it.
    fn judge_sweep(&mut self, root: &Access<'_>, written: &str, sweep: &Sweep<'_>) {
        let kind = self.workspace.resolve(root.path, sweep.follow != Follow::Never).kind;
        let operation = match (root.operation, kind) {
            (Operation::Read | Operation::Write, Some(Kind::Link)) => return,
            // The root of a partial removal stays.
            (Operation::Remove, Some(Kind::Directory))
                if sweep.is_filtered() || sweep.follow != Follow::Never =>
            {
                Operation::Write
            }
            (operation, _) => operation,
        };
        if self.judge(&Access { operation, ..*root }, sweep.landing)
            || kind != Some(Kind::Directory)
        {
            return;
        }
        let search = Search { policies: self.policies, workspace: self.workspace, sweep };
        let mut is_denied = false;
        let outcome = search.run(root.path, written, &mut |denial| {
            let landing = sweep.landing.map(|landing| path::join(landing, denial.entry.relative));
            let operation = match (sweep.operation, denial.query.permission) {
                // A sweep that reads writes only the copies that it makes.
                (Operation::Read, Permission::Write) => Operation::Write,
                (operation, _) => operation,
            };
            let act = Act { operation, landing: landing.as_deref(), is_swept: true };
            is_denied = self.judge_reached(denial.query, act, root.origin);
            !is_denied
        });
        match outcome {
            Err(Failure::Limit(_)) if root.origin.behind.is_some() => {}
            Err(Failure::Limit(limit)) => self.exceed(limit),
            Err(Failure::Policy(error)) => self.fail(error),
            Ok(()) if is_denied && root.origin.behind.is_none() => {
                let text = self.command_text(root.origin);
                if let Some(command) =
                    text.and_then(|text| narrow::command(text, root.origin, &search))
                {
                    self.offer(&command);
                }
            }
            Ok(()) => {}
        }
    }

    /// Judges one resolved path that a sweep has reached, and keeps a finding only if it is
    /// denied. Returns whether it is.
    fn judge_reached(&mut self, query: &Query<'_>, act: Act<'_>, origin: Origin<'_>) -> bool {
        let rule = self.rule_for(query).filter(|rule| rule.denies);
        let in_tree = std::mem::replace(&mut self.in_tree, false);
        let is_denied = rule.is_some() && self.note(query, rule, act, origin);
        self.in_tree = in_tree;
        is_denied
    }

    /// Offers `command` in place of the simple command that was just denied. The guard suggests
    /// it if the whole call then passes.
    fn offer(&mut self, command: &str) {
        let Some((span, script)) = self.stopped_command.take().zip(self.script()) else { return };
        let (before, after) = (&script[..span.range().start], &script[span.range().end..]);
        self.offer = Some([before, command, after].concat());
    }

    /// The call's own text at `origin.command`.
    fn command_text(&self, origin: Origin<'_>) -> Option<&'g str> {
        self.script()?.get(origin.command?.range())
    }

    fn fail(&mut self, error: PolicyError) {
        self.stop.get_or_insert_with(|| Stop::Policy { reason: error.to_string() });
    }

    fn script(&self) -> Option<&'g str> {
        match &self.call.steps[self.step].action {
            Action::Shell { script, .. } => Some(script),
            _ => None,
        }
    }

    fn rule_for(&mut self, query: &Query<'_>) -> Option<Rule> {
        if self.directories.rule_out(self.policies, query) {
            return None;
        }
        self.policies.decide(query).map_err(|error| self.fail(error)).ok().flatten()
    }

    fn denies(&mut self, query: &Query<'_>) -> bool {
        self.rule_for(query).is_some_and(|rule| rule.denies)
    }

    /// Keeps a pair if it is denied or everything is being kept. Returns whether it is denied.
    fn note(
        &mut self,
        query: &Query<'_>,
        rule: Option<Rule>,
        act: Act<'_>,
        origin: Origin<'_>,
    ) -> bool {
        let denies = rule.as_ref().is_some_and(|rule| rule.denies);
        if !denies && self.mode != Mode::Explain {
            return false;
        }
        let is_host_tool = matches!(self.call.steps[self.step].action, Action::Search(_));
        let is_liftable = denies && !rule.as_ref().is_some_and(Rule::is_built_in);
        let usage = is_liftable.then(|| self.usages.of(query, act));
        let usage = usage.and_then(|usage| usage.map_err(|error| self.fail(error)).ok()?);
        let is_built_in = denies && !is_liftable;
        let protection = is_built_in.then(|| self.policies.protection(query));
        let finding = Finding {
            path: self.shown(query.path),
            permission: query.permission,
            tree: self.in_tree && query.is_directory,
            program: if is_host_tool { String::new() } else { Partial(origin.program).shown() },
            step: self.step,
            span: origin.span,
            loaded_by: self.loaded_by.clone(),
            behind: origin.behind.map(|label| Partial(label).shown()),
            exempt: denies && self.is_lifted(protection, query, act, origin),
            usage,
            refusal: None,
            rule,
        };
        let mut is_denied = finding.is_denied();
        let is_for_the_user = match protection {
            Some(Protection::HostSettings) => act.is_edit(),
            Some(Protection::Git) => {
                !act.is_swept && path::parent(query.path).ends_with("/.git/hooks")
            }
            _ => false,
        };
        if is_denied && is_for_the_user {
            self.question
                .get_or_insert(Stop::Denied { finding: finding.clone(), suggestion: None });
            is_denied = false;
        }
        if is_denied && self.stop.is_none() {
            self.stop = Some(Stop::Denied { finding: finding.clone(), suggestion: None });
            self.stopped_command = origin.command.filter(|_| self.command_text(origin).is_some());
        }
        let has_room = self.findings.len() < limits::WORDS;
        if self.mode == Mode::Explain
            && has_room
            && self.seen.insert((finding.path.clone(), finding.permission, self.step, finding.span))
        {
            self.findings.push(finding);
        }
        is_denied
    }

    /// Whether a rule that denies `query` gives way. `protection` is set for a built-in rule.
    fn is_lifted(
        &mut self,
        protection: Option<Protection>,
        query: &Query<'_>,
        act: Act<'_>,
        origin: Origin<'_>,
    ) -> bool {
        let is_layout = || self.keeps_meaning.is_some_and(|it| it(self.workspace, query.path));
        match protection {
            None => self.is_exempt(query.path, origin),
            Some(Protection::Work) => self.call.has_pass,
            // A project's own scripts install git's hooks, and its tests make repositories.
            Some(Protection::Git) => self.call.has_pass || origin.behind.is_some() && act.is_edit(),
            Some(Protection::HostSettings) => self.call.has_pass || is_layout(),
            Some(Protection::Hook) => is_layout(),
            Some(Protection::Guard) => false,
        }
    }

    fn is_exempt(&mut self, path: &str, origin: Origin<'_>) -> bool {
        if self.call.has_pass {
            return true;
        }
        let Some(command) = self.command_text(origin) else { return false };
        let exempts = self.exemptions.exempts(command, path);
        exempts.map_err(|error| self.fail(error)).unwrap_or(false)
    }

    fn shown(&self, path: &str) -> String {
        let relative = self.policies.roots().next().and_then(|root| path::relative_to(path, root));
        Partial(relative.map_or(path, |relative| if relative.is_empty() { "." } else { relative }))
            .shown()
    }

    /// Does `work`, and again for each link that the call may or may not have replaced.
    fn in_every_case(&mut self, work: impl Fn(&mut Self)) {
        let start = (self.mode == Mode::Profile).then(Instant::now);
        work(self);
        self.workspace.with_replaced_links(|| {
            work(self);
            self.workspace.deadline().check().is_ok()
        });
        self.judging += start.map_or(Duration::ZERO, |start| start.elapsed());
    }

    /// Stops a call that would write a marker to a file in which `keys_in` finds its value.
    pub(super) fn check_markers(
        &mut self,
        keys_in: impl FnOnce(&[String]) -> Result<Vec<Vec<String>>, String>,
    ) {
        let written = markers::written(self.call);
        if written.is_empty() || self.stop.is_some() || self.call.has_pass {
            return;
        }
        let (files, texts) =
            markers::texts_before(self.workspace.changed(), self.workspace.deadline());
        if files.is_empty() {
            return;
        }
        self.stop = match keys_in(&texts) {
            Err(reason) => Some(Stop::Failure { reason }),
            Ok(held) => files.iter().zip(held).find_map(|(file, keys)| {
                let key = keys.into_iter().find(|key| written.contains(key.as_str()))?;
                Some(Stop::Marker { key, file: self.shown(file) })
            }),
        };
    }

    pub(super) fn report(self) -> Report {
        let must_ask = self.question.is_some();
        let unresolved = self.question.or(self.unresolved).filter(|_| !self.call.has_pass);
        let (verdict, stop) = match (self.stop, unresolved) {
            (None, None) => (Verdict::Allow, None),
            // With no policy anywhere there is nothing to protect.
            (None | Some(Stop::Failure { .. } | Stop::Exposes { .. }), _)
                if self.policies.is_empty() =>
            {
                (Verdict::Allow, None)
            }
            (None, unresolved) => match self.exemptions.on_unresolved() {
                Ok(OnUnresolved::Allow) if !must_ask => (Verdict::Allow, None),
                Ok(OnUnresolved::Ask | OnUnresolved::Allow) => (Verdict::Unresolved, unresolved),
                Ok(OnUnresolved::Deny) => (Verdict::Deny, unresolved),
                Err(error) => (Verdict::Deny, Decision::from(error).stop),
            },
            (stop, _) => (Verdict::Deny, stop),
        };
        let decision = Decision { verdict, stop, findings: self.findings };
        Report { decision, offer: self.offer, judging: self.judging }
    }
}
