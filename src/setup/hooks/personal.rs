//! The part of a registration that is the user's own, and is never committed.
//!
//! A project's hook is not found from a subdirectory by every host, and is gone when an older
//! commit is checked out. So each project also has a hook in the user's settings, which it shares
//! with the others, or in a file that git does not track.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::gemini_env::Added;
use super::launcher::Launcher;
use super::{Change, Installation, cannot_edit, change};
use crate::hosts::Host;
use crate::hosts::setup::{OWN_FOLDER, SHELL_PREFIX};
use crate::model::path;
use crate::workspace::git;

/// Claude Code reads this at the top of the repository, from anywhere in it and in its worktrees.
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

/// Who uses the user's own files for one host, so that they go only when nobody does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    /// `init --global` asked for the hook.
    pub global: bool,
    pub projects: BTreeSet<String>,
    pub added: Added,
}

impl Record {
    /// The projects that have no personal hook but the one in the user's settings.
    pub fn dependants(&self, host: Host) -> impl Iterator<Item = &String> {
        self.projects.iter().filter(move |root| local_settings(&path::to_os(root), host).is_none())
    }

    pub fn needs_user_hook(&self, host: Host) -> bool {
        self.global || self.dependants(host).next().is_some()
    }
}

/// The untracked file that serves the project at `root` in place of the user's settings. Some
/// projects commit it, and then it can hold no path of this machine.
pub(super) fn local_settings(root: &Path, host: Host) -> Option<PathBuf> {
    let file = root.join(path::to_os(LOCAL_SETTINGS));
    let is_tracked = || file.exists() && git_confirms(root, &["ls-files", "--error-unmatch"]);
    let serves = host == Host::Claude && root.join(".git").is_dir() && git::is_top(root);
    (serves && !is_tracked()).then_some(file)
}

/// Whether git ignores the local settings.
pub(super) fn is_ignored(root: &Path) -> bool {
    git_confirms(root, &["check-ignore"])
}

fn git_confirms(root: &Path, question: &[&str]) -> bool {
    let mut git = Command::new("git");
    git.args(["-c", "core.fsmonitor=false"]).args(question).arg(LOCAL_SETTINGS);
    git.current_dir(root).stdin(Stdio::null()).output().is_ok_and(|ran| ran.status.success())
}

/// What would have git ignore the local settings, or stop doing so on our account.
pub(super) fn exclude_local_settings(root: &Path, ignored: bool) -> anyhow::Result<Option<Change>> {
    let lines = format!("# Added by `shellfence init`.\n/{LOCAL_SETTINGS}\n");
    let file = root.join(path::to_os(".git/info/exclude"));
    let before = change::read(&file)?;
    let text = before.as_deref().unwrap_or_default();
    let after = match (ignored, text.contains(&lines)) {
        (true, false) => lines + text,
        (false, true) => text.replacen(&lines, "", 1),
        _ => return Ok(None),
    };
    Ok(Change::between(file, before, Some(after).filter(|text| !text.is_empty())))
}

/// These are for the global installation.
impl Installation {
    pub(super) fn record_file(&self, host: Host) -> PathBuf {
        self.below(OWN_FOLDER).join(host.name()).join("record.json")
    }

    /// Each script that knows where the binary is, with its template.
    fn personal_scripts(&self, host: Host) -> Vec<(PathBuf, &'static str)> {
        let fallback = self.below(&Launcher::of(host).fallback());
        let mut scripts = vec![(fallback, include_str!("templates/launch.sh"))];
        if host == Host::Claude {
            scripts.push((self.below(SHELL_PREFIX), include_str!("templates/shell-prefix.sh")));
        }
        scripts
    }

    pub(super) fn record(&self, host: Host) -> anyhow::Result<Record> {
        let file = self.record_file(host);
        let text = change::read(&file)?.unwrap_or_else(|| "{}".to_owned());
        let mut record: Record = serde_json::from_str(&text).with_context(|| cannot_edit(&file))?;
        // A hook that no project accounts for was put there on purpose.
        record.global |= !record.needs_user_hook(host) && !self.hook_files(host).is_empty();
        Ok(record)
    }

    /// What would store `record`, or remove it and the scripts if nobody is left.
    pub(super) fn keep(&self, host: Host, record: &Record) -> anyhow::Result<Vec<Change>> {
        let is_used = record.global || !record.projects.is_empty();
        let after = is_used.then_some(serde_json::to_string_pretty(record)? + "\n");
        let mut changes = Vec::from_iter(Change::set(self.record_file(host), after)?);
        if !is_used {
            for (path, _) in self.personal_scripts(host) {
                changes.extend(Change::set(path, None)?);
            }
        }
        Ok(changes)
    }

    /// What would have the user's own scripts start this binary.
    pub(super) fn write_personal_scripts(&self, host: Host) -> anyhow::Result<Vec<Change>> {
        let mut changes = Vec::new();
        for (path, template) in self.personal_scripts(host) {
            let after = Launcher::of(host).personal_script(template, &self.binary_text()?);
            let before = change::read(&path)?;
            let is_current = before.as_ref() == Some(&after) && which::which(&path).is_ok();
            let write = Change::Write { path, before, after: after.into(), executable: true };
            changes.extend((cfg!(unix) && !is_current).then_some(write));
        }
        Ok(changes)
    }
}
