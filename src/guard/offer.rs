//! A checked command that does the job of a stopped one.

use std::cell::OnceCell;

use super::decision::{Finding, Stop, Usage};
use crate::languages::shell::outline;
use crate::languages::shell::rewrite::{self, Setting};
use crate::model::access::Exposed;
use crate::model::call::{Action, Dialect, ToolCall};
use crate::model::environment::Environment;
use crate::model::path;
use crate::programs::patch::envelope;
use crate::programs::{Obstacle, Retry, narrow_feeder, shellfence};

/// How many times one script is changed. Each costs another decision of the whole call.
const MOST_REWRITES: usize = 24;
/// A longer offer would be cut short in the reply.
const LONGEST_OFFER: usize = 3000;

/// Whether `shellfence env` would show an absolute file, or set these pairs in it.
type TryEnv<'o> = &'o dyn Fn(&str, Option<&[String]>) -> Result<(), String>;

/// Looks for an offer for one step of a call.
pub(super) struct Offers<'o> {
    pub(super) call: &'o ToolCall,
    pub(super) step: usize,
    /// The root that findings' paths start from.
    pub(super) root: &'o str,
    pub(super) environment: &'o Environment,
    /// What stops a script in the step's directory, given whether its output is masked.
    pub(super) check: &'o dyn Fn(&str, Dialect, bool) -> Option<Stopped>,
    pub(super) try_env: TryEnv<'o>,
    /// Why `env set` was first found to be no way on.
    pub(super) refusal: OnceCell<String>,
}

/// Why a script does not pass.
pub(super) struct Stopped {
    pub(super) stop: Stop,
    /// The script with the stopped sweep narrowed, still to be checked.
    pub(super) narrower: Option<String>,
}

/// Whether masking the output would lift `stop`.
fn wants_masking(stop: &Stop) -> bool {
    match stop {
        Stop::Denied { finding, .. } => finding.usage == Some(Usage::UnmaskedLoad),
        Stop::Exposes { file, how, .. } => file.is_none() && *how == Exposed::Printed,
        _ => false,
    }
}

/// The step that `stop` is about, if it is one that offers are made for.
pub(super) fn step_of(stop: &Stop) -> Option<usize> {
    match stop {
        Stop::Denied { finding: Finding { loaded_by: None, step, .. }, .. } => Some(*step),
        Stop::Exposes { step, .. } => Some(*step),
        _ => None,
    }
}

impl Offers<'_> {
    /// Gives `stop` its suggestion. `narrower` is as in [`Stopped`].
    pub(super) fn complete(&self, stop: &mut Stop, narrower: Option<String>) {
        let mut script = self.script();
        let dialect = script.as_ref().map_or(Dialect::Bash, |(_, dialect)| *dialect);
        if let Stop::Denied { finding, .. } = stop
            && matches!(finding.usage, None | Some(Usage::Other))
        {
            // Only narrowing helps, and most such stops are no sweep, so they cost no second look.
            let Action::Shell { script: text, .. } = &self.call.steps[self.step].action else {
                return;
            };
            let Some(narrower) = narrower.or_else(|| self.fed_less(text, dialect, finding)) else {
                return;
            };
            script = Some((narrower, dialect));
        }
        let spellings = self.spellings(dialect);
        let mut offer = script.as_ref().and_then(|(script, _)| {
            spellings.iter().find_map(|binary| self.rewritten(script, dialect, binary))
        });
        if offer.is_none() {
            // The model should hear of what masking would not cure.
            if let Some((script, _)) = script.filter(|_| wants_masking(stop))
                && let Some(Stopped { stop: mut cause, .. }) = (self.check)(&script, dialect, true)
                && let Stop::Exposes { step, .. }
                | Stop::Denied { finding: Finding { step, .. }, .. } = &mut cause
            {
                *step = self.step;
                *stop = cause;
            }
            let mut commands =
                spellings.iter().filter_map(|binary| self.alone(stop, dialect, binary));
            offer = commands.find(|command| self.passes(command, dialect));
        }
        if let Stop::Denied { finding, .. } = stop
            && offer.is_none()
        {
            finding.refusal = self.refusal.get().cloned();
        }
        if let Stop::Denied { suggestion, .. } | Stop::Exposes { suggestion, .. } = stop {
            *suggestion = offer;
        }
    }

    fn passes(&self, script: &str, dialect: Dialect) -> bool {
        script.len() <= LONGEST_OFFER && (self.check)(script, dialect, self.call.masked).is_none()
    }

    /// `file` is as in a finding.
    fn can_show(&self, file: &str) -> bool {
        (self.try_env)(&path::join(self.root, file), None).is_ok()
    }

    fn can_set(&self, file: &str, settings: &[Setting]) -> bool {
        let pairs = Vec::from_iter(settings.iter().map(|setting| setting.pair.clone()));
        let tried = (self.try_env)(&path::join(self.root, file), Some(&pairs));
        tried.map_err(|why| self.refusal.set(why)).is_ok()
    }

    fn script(&self) -> Option<(String, Dialect)> {
        match &self.call.steps[self.step].action {
            Action::Shell { script, dialect } => Some((script.clone(), *dialect)),
            Action::Spawn(argv) => Some((shell_words::join(argv), Dialect::Bash)),
            _ => None,
        }
    }

    fn is_search(&self) -> bool {
        matches!(self.call.steps[self.step].action, Action::Search(_))
    }

    /// The bare name passes the check only if it would start this binary.
    fn spellings(&self, dialect: Dialect) -> Vec<String> {
        let call_operator = if dialect == Dialect::PowerShell { "& " } else { "" };
        let absolute =
            |binary: &str| [call_operator, &rewrite::quote(&path::typed(binary), dialect)].concat();
        [shellfence::NAME.to_owned()]
            .into_iter()
            .chain(shellfence::own_binary(self.environment).as_deref().map(absolute))
            .collect()
    }

    /// The whole script, with each sweep narrowed, each read or change of a usable file and each
    /// print of a secret replaced, and masked if need be.
    fn rewritten(&self, script: &str, dialect: Dialect, binary: &str) -> Option<String> {
        let (mut script, mut last) = (script.to_owned(), None);
        let is_posix = matches!(dialect, Dialect::Bash | Dialect::Zsh);
        // Where the bare name is not this binary, it may be nothing at all.
        if is_posix && script.len() <= LONGEST_OFFER && script.contains(shellfence::NAME) {
            script = rewrite::respelled(&script, shellfence::NAME, binary);
        }
        for _ in 0..MOST_REWRITES {
            if script.len() > LONGEST_OFFER {
                break;
            }
            // Masking is tried only when it is wanted, which spares a narrowed sweep another walk.
            let Some(mut stopped) = (self.check)(&script, dialect, self.call.masked) else {
                return Some(script);
            };
            if wants_masking(&stopped.stop) {
                let rest = (self.check)(&script, dialect, true);
                let Some(rest) = rest.filter(|rest| !wants_masking(&rest.stop)) else {
                    let mut masked = rewrite::masked(&script, dialect, binary).into_iter();
                    return masked.find(|it| self.passes(it, dialect));
                };
                stopped = rest;
            }
            let finding = match stopped.stop {
                Stop::Denied { finding, .. } => finding,
                Stop::Exposes { key, span, how, .. } if is_posix && how.is_shown() => {
                    script = rewrite::unshown(&script, span, &key)?;
                    continue;
                }
                _ => break,
            };
            if stopped.narrower.is_some() && last.as_ref() == Some(&finding) {
                break;
            }
            script = (stopped.narrower)
                .or_else(|| is_posix.then(|| self.through_binary(&script, &finding, binary))?)
                .or_else(|| self.fed_less(&script, dialect, &finding))?;
            last = Some(finding);
        }
        None
    }

    /// `script` with `env show` or `env set` for the use of a usable file that `finding` is about.
    fn through_binary(&self, script: &str, finding: &Finding, binary: &str) -> Option<String> {
        let Finding { path: file, span, .. } = finding;
        match finding.usage? {
            Usage::Reading => rewrite::shown(script, *span, binary).filter(|_| self.can_show(file)),
            Usage::Change => {
                let (changed, settings) = rewrite::set(script, *span, binary)?;
                self.can_set(file, &settings).then_some(changed)
            }
            _ => None,
        }
    }

    /// `script` with tests added to the `find` that feeds the command of `finding`.
    fn fed_less(&self, script: &str, dialect: Dialect, finding: &Finding) -> Option<String> {
        let commands =
            script.contains("find").then(|| outline::commands_up_to(script, finding.span))?;
        let ends = commands.iter().flatten().chain([&finding.span]).map(|word| word.range().end);
        let rest = script.len().checked_sub(ends.max()?)?;
        let retry = |changed: &str| match (self.check)(changed, dialect, true) {
            None => Retry::Passes,
            Some(Stopped { stop: Stop::Denied { finding, .. }, .. }) => {
                let is_later = finding.span.range().start > changed.len() - rest;
                if is_later { Retry::Passes } else { Retry::Meets(obstacle(&finding)) }
            }
            Some(_) => Retry::Fails,
        };
        narrow_feeder(script, &commands, &obstacle(finding), &retry)
    }

    /// `env show` or `env set` by itself.
    fn alone(&self, stop: &Stop, dialect: Dialect, binary: &str) -> Option<String> {
        let (file, is_change) = match stop {
            Stop::Denied { finding, .. } => match finding.usage? {
                // A patch reads the file that it changes.
                Usage::Reading => {
                    (&finding.path, matches!(self.call.steps[self.step].action, Action::Patch(_)))
                }
                Usage::Change => (&finding.path, true),
                _ => return None,
            },
            // A call that does not name the key has some other job than to look at it.
            Stop::Exposes { key, file, how, .. }
                if how.is_shown() && self.script()?.0.contains(key) =>
            {
                (file.as_ref()?, false)
            }
            _ => return None,
        };
        // The host's layer makes a search into a command, and asks again.
        if file.contains('…') || self.is_search() {
            return None;
        }
        let absolute = path::join(self.root, file);
        let named = path::relative_to(&absolute, &self.call.steps[self.step].cwd);
        let named = path::typed(named.filter(|name| !name.starts_with('-')).unwrap_or(&absolute));
        let word = rewrite::quote(&named, dialect);
        if !is_change {
            return self.can_show(file).then(|| format!("{binary} env show {word}"));
        }
        let settings = self.settings(&absolute);
        (self.can_set(file, &settings) && !settings.is_empty())
            .then(|| format!("{binary} env set {word} {}", rewrite::words_of(&settings, dialect)))
    }

    /// What a step that cannot be rewritten puts in `file`.
    fn settings(&self, file: &str) -> Vec<Setting> {
        let step = &self.call.steps[self.step];
        let added = |text: &str| rewrite::settings_in(text, "");
        match &step.action {
            Action::File { .. } => (self.call.edits.iter())
                .flat_map(|edit| rewrite::settings_in(&edit.new, &edit.old))
                .collect(),
            Action::Patch(patch) => (envelope::sections(patch).iter())
                .filter(|section| {
                    path::normalize(&path::join(&step.cwd, section.name.trim())) == file
                })
                .flat_map(|section| added(&section.added.join("\n")))
                .collect(),
            // As in `Add-Content .env 'PORT=1'`.
            Action::Shell { script, dialect: Dialect::PowerShell }
                if !script.contains(['$', '`', ';', '\n']) =>
            {
                shell_words::split(script).iter().flatten().flat_map(|word| added(word)).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn obstacle(finding: &Finding) -> Obstacle {
    let written = finding.rule.as_ref().filter(|rule| rule.file.is_some());
    // Of the built-in rules, only the one for `.git` covers many paths.
    let pattern = written.and_then(|rule| rule.text.split_whitespace().next()).unwrap_or(".git");
    Obstacle { path: finding.path.clone(), pattern: pattern.to_owned() }
}
