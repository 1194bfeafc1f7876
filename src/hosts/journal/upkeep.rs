//! Keeping the policy's copy current, at the few moments when that matters.

use super::super::Host;
use super::super::setup::OWN_FOLDER;
use crate::model::call::{Action, ToolCall};
use crate::model::environment::Environment;
use crate::policy::kept::{Kept, Mark};
use crate::policy::{Policies, read_text};

/// git's commands that may take the policy out of the work tree.
const MOVES: &[&str] = &["checkout", "switch", "bisect", "reset"];
/// Those that can make a missing policy look deleted: they bring it into the history of `HEAD`
/// alone, or take it out of all history.
const REWRITES: &[&str] = &[
    "reset",
    "symbolic-ref",
    "update-ref",
    "update-index",
    "read-tree",
    "replace",
    "ours",
    "commit-tree",
    "fast-import",
    "filter-",
    "reflog",
    "gc",
];

/// Readies the copy for a call that may be about to need it.
pub fn before(call: &ToolCall, policies: &Policies, host: Host, environment: &Environment) {
    let count = |commands: &[&str]| {
        let within = |text: &str| commands.iter().map(|it| text.matches(it).count()).sum::<usize>();
        let counts = call.steps.iter().map(|step| match &step.action {
            Action::Shell { script, .. } if script.contains("git") => within(script),
            Action::Spawn(argv) => argv.iter().map(|word| within(word)).sum(),
            _ => 0,
        });
        counts.max().unwrap_or(0)
    };
    let (moves, rewrites) = (count(MOVES), count(REWRITES));
    let Some(root) = policies.roots().next().filter(|_| moves + rewrites > 0) else { return };
    refresh(policies, root, host, environment);
    // One `reset` counts as both.
    let may_leave_first = moves > count(&["reset"]).min(1);
    if rewrites > 0 && (may_leave_first || policies.is_on_copy(root)) {
        Kept::at(root).set(Mark::Pinned, true);
    }
}

/// A copy is made only for a project in which `init` has given `host` the user's own hook.
pub fn refresh(policies: &Policies, root: &str, host: Host, environment: &Environment) {
    let record = environment.expand(&format!("{OWN_FOLDER}/{}/record.json", host.name()));
    let record = record.and_then(|file| read_text(&file).ok()).unwrap_or_default();
    let record: serde_json::Value = serde_json::from_str(&record).unwrap_or_default();
    let has_own_hook = record["global"] == true
        || record["projects"].as_array().is_some_and(|all| all.iter().any(|it| it == root));
    if has_own_hook {
        policies.keep_copy(root);
    }
    Kept::at(root).set(Mark::NoOwnHook, !has_own_hook);
}
