//! The words in which a stop is explained.

use std::borrow::Cow;

use super::decision::{Decision, Finding, Stop, Usage};
use crate::model::access::{Exposed, Permission};
use crate::model::credential::MARKER_START;
use crate::model::{bytes, path};

const GO_WITHOUT: &str = "Continue without that path, or ask the user for what you need.";
const WITHOUT_SHOWING: &str = "Change the code that does so, and run it again: hand the variable to \
    the program that needs it, or print only whether it is set, as `${NAME:+set}` does.";

/// `text` with control and direction-changing characters escaped, so that it stays text.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let text = bytes::restore(text);
    if !text.contains(is_unsafe) {
        return text;
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}

impl Decision {
    /// What to tell the model about a stopped call to `tool`, with control characters escaped.
    pub fn message(&self, tool: &str) -> Option<String> {
        self.stop.as_ref().map(|stop| describe(stop, tool))
    }
}

fn describe(stop: &Stop, tool: &str) -> String {
    let (cause, next_step): (String, Cow<'_, str>) = match stop {
        Stop::Denied { finding, suggestion } => (
            placed(finding.behind.as_deref(), describe_denial(finding)),
            match suggestion {
                Some(command) => offer(command).into(),
                None if finding.loaded_by.is_some() => {
                    "Leave that out of the file. To speak of a path, write it without `@`.".into()
                }
                None => advice(finding),
            },
        ),
        Stop::Exposes { key, file, how, behind, suggestion, .. } => (
            placed(behind.as_deref(), describe_exposure(key, file.as_deref(), *how)),
            match suggestion {
                None if *how == Exposed::BackedUp => {
                    "Ask the user to protect the backup in the policy too.".into()
                }
                None => WITHOUT_SHOWING.into(),
                // Masking is all that an inherited secret needs.
                Some(command) if file.is_none() && *how == Exposed::Printed => {
                    offer(command).into()
                }
                Some(command) => format!("{WITHOUT_SHOWING}\n{}", offer(command)).into(),
            },
        ),
        Stop::Marker { key, file } => (
            format!(
                "it would write {MARKER_START}{key}> to {}, which has the real value",
                path::shown(file)
            ),
            "The marker only hides the value from you. Edit around it, and leave it out.".into(),
        ),
        Stop::Unresolved { reason, .. } => (
            reason.clone(),
            "Write the command with plain paths, or ask the user to run it.".into(),
        ),
        Stop::Policy { reason } => (
            format!("the policy cannot be used ({reason})"),
            "Tell the user, who can run `shellfence doctor`.".into(),
        ),
        Stop::Failure { reason } => {
            (reason.clone(), "Try a smaller or simpler call, or tell the user.".into())
        }
    };
    format!("Blocked {}: {}. Nothing was run.\n{next_step}", printable(tool), printable(&cause))
}

/// `cause`, with the script, recipe or module that it lies behind.
fn placed(behind: Option<&str>, cause: String) -> String {
    behind.map(|label| format!("in {label}, {cause}")).unwrap_or(cause)
}

fn offer(command: &str) -> String {
    // An escaped line break or tab would make it another command.
    let line = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    format!("This passes: {}", command.split('\n').map(line).collect::<Vec<_>>().join("\n"))
}

/// The next step where no command could be made and checked.
fn advice(finding: &Finding) -> Cow<'static, str> {
    match (finding.usage, &finding.refusal) {
        (_, Some(why)) => {
            format!("`shellfence env set` would refuse too: {}.\n{GO_WITHOUT}", printable(why))
                .into()
        }
        (Some(Usage::UnmaskedLoad), _) => {
            "Run it under `shellfence run -c SCRIPT`, which masks secrets.".into()
        }
        (Some(Usage::Change), _) => {
            "To add or change a setting, use `shellfence env set FILE KEY=VALUE`.".into()
        }
        _ => GO_WITHOUT.into(),
    }
}

fn describe_exposure(key: &str, file: Option<&str>, how: Exposed) -> String {
    let source = file.map_or("the environment".into(), path::shown);
    let secret = format!("the secret {key} from {source}");
    match how {
        Exposed::Printed => format!("it would print {secret}"),
        Exposed::Transformed => format!("it would print {secret} in a form that cannot be masked"),
        Exposed::Saved => format!("it would write {secret} to a file"),
        Exposed::BackedUp => {
            format!("it would copy the protected {source} to {source}.backup, which may be read")
        }
    }
}

fn describe_denial(finding: &Finding) -> String {
    let actor = match (finding.loaded_by.as_deref().map(path::shown), finding.program.as_str()) {
        (None, "") => "it".to_owned(),
        (None, program) => format!("`{program}`"),
        (Some(file), "") => format!("on loading {file} as this call leaves it, the host"),
        (Some(file), program) => {
            format!("on loading {file} as this call leaves it, the host's `{program}`")
        }
    };
    let verb = match finding.permission {
        Permission::Read => "read",
        Permission::Write => "write",
        Permission::Execute => "execute or work in",
        Permission::Scan => "list or search",
    };
    let rule = finding.rule.as_ref().map(ToString::to_string).unwrap_or_default();
    let path = path::shown(&finding.path);
    match finding.usage {
        Some(Usage::UnmaskedLoad) => {
            format!("{actor} would load {path} ({rule}) with its output not masked")
        }
        _ => format!("{actor} would {verb} {path} ({rule})"),
    }
}
