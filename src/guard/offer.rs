//! A checked command for a stop near a usable file or a secret.

use super::decision::{Finding, Stop, Usage};
use crate::languages::shell::rewrite;
use crate::model::access::Exposed;
use crate::model::call::{Action, Dialect, ToolCall};
use crate::model::path;
use crate::programs::patch::envelope;
use crate::programs::shellfence;

/// How many commands of one script are replaced.
const MOST_REWRITES: usize = 12;
/// A longer offer would be cut short in the reply.
const LONGEST_OFFER: usize = 3000;
/// How the names of credential files end that have no `KEY=value` lines.
const NOT_ENV_FILES: &str = ".pem .key .p12 .json .yaml .yml .toml _rsa _ecdsa _ed25519 config";

/// Looks for an offer for one step of a call.
pub(super) struct Offers<'o> {
    pub(super) call: &'o ToolCall,
    pub(super) step: usize,
    /// The root that findings' paths start from.
    pub(super) root: &'o str,
    /// This binary's absolute path.
    pub(super) binary: Option<String>,
    /// What stops a script in the step's directory, given whether its output is masked.
    pub(super) check: &'o dyn Fn(&str, Dialect, bool) -> Option<Stop>,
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
        Stop::Denied {
            finding: Finding { loaded_by: None, usage: Some(usage), step, .. }, ..
        } => Some(*step).filter(|_| *usage != Usage::Other),
        Stop::Exposes { step, .. } => Some(*step),
        _ => None,
    }
}

impl Offers<'_> {
    /// Gives `stop` its suggestion.
    pub(super) fn complete(&self, stop: &mut Stop) {
        let script = self.script();
        let dialect = script.as_ref().map_or(Dialect::Bash, |(_, dialect)| *dialect);
        let spellings = self.spellings(dialect);
        let mut offer = script.as_ref().and_then(|(script, _)| {
            spellings.iter().find_map(|binary| self.rewritten(script, dialect, binary))
        });
        if offer.is_none() {
            // The model should hear of what masking would not cure.
            if let Some((script, _)) = script.filter(|_| wants_masking(stop))
                && let Some(mut cause) = (self.check)(&script, dialect, true)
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
        if let Stop::Denied { suggestion, .. } | Stop::Exposes { suggestion, .. } = stop {
            *suggestion = offer;
        }
    }

    fn passes(&self, script: &str, dialect: Dialect) -> bool {
        script.len() <= LONGEST_OFFER && (self.check)(script, dialect, self.call.masked).is_none()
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
        let absolute = |binary| [call_operator, &rewrite::quote(binary, dialect)].concat();
        [shellfence::NAME.to_owned()]
            .into_iter()
            .chain(self.binary.as_deref().map(absolute))
            .collect()
    }

    /// The whole script, with each read or change of a usable file replaced, and masked if need be.
    fn rewritten(&self, script: &str, dialect: Dialect, binary: &str) -> Option<String> {
        let mut script = Some(script.to_owned()).filter(|script| script.len() <= LONGEST_OFFER)?;
        for _ in 0..MOST_REWRITES {
            let stop = (self.check)(&script, dialect, true);
            let finding = match stop.filter(|stop| !wants_masking(stop)) {
                Some(Stop::Denied { finding, .. }) => finding,
                Some(_) => return None,
                None => {
                    let masked = rewrite::masked(&script, dialect, binary);
                    return [script].into_iter().chain(masked).find(|it| self.passes(it, dialect));
                }
            };
            script =
                match finding.usage.filter(|_| matches!(dialect, Dialect::Bash | Dialect::Zsh))? {
                    Usage::Reading if is_env_file(&finding.path) => {
                        rewrite::shown(&script, finding.span, binary)?
                    }
                    Usage::Change if is_env_file(&finding.path) => {
                        rewrite::set(&script, finding.span, binary)?
                    }
                    _ => return None,
                };
        }
        None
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
            Stop::Exposes { file, how: Exposed::Printed | Exposed::Transformed, .. } => {
                (file.as_ref()?, false)
            }
            _ => return None,
        };
        // The host's layer makes a search into a command, and asks again.
        if !is_env_file(file) || file.contains('…') || self.is_search() {
            return None;
        }
        let absolute = path::join(self.root, file);
        let named = path::relative_to(&absolute, &self.call.steps[self.step].cwd);
        let word = rewrite::quote(
            named.filter(|name| !name.starts_with('-')).unwrap_or(&absolute),
            dialect,
        );
        if !is_change {
            return Some(format!("{binary} env show {word}"));
        }
        let settings = self.settings(&absolute, dialect);
        (!settings.is_empty()).then(|| format!("{binary} env set {word} {}", settings.join(" ")))
    }

    /// The `KEY=VALUE` words for what a step that cannot be rewritten puts in `file`.
    fn settings(&self, file: &str, dialect: Dialect) -> Vec<String> {
        let step = &self.call.steps[self.step];
        let added = |text: &str| rewrite::settings_in(text, "", dialect);
        match &step.action {
            Action::File { .. } => (self.call.edits.iter())
                .flat_map(|edit| rewrite::settings_in(&edit.new, &edit.old, dialect))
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

pub(super) fn is_env_file(file: &str) -> bool {
    path::file_name(file).starts_with(".env")
        || !NOT_ENV_FILES.split(' ').any(|end| file.ends_with(end))
}
