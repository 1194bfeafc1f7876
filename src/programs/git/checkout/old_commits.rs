//! Moving to a commit from before the policy, and back. The user's own hook and the policy's copy
//! keep the guard on, so most of its files may come and go.

use super::super::invocation::Invocation;
use crate::model::path;
use crate::policy::kept::{Kept, Mark, has_had, only};
use crate::policy::{POLICY_NAMES, SETTINGS_NAME};
use crate::workspace::git::Word::{self, Fixed};
use crate::workspace::git::{Files, Pathspecs};

/// In a project's settings, these could switch off the user's own hook too, or misdirect it.
const SWITCHES: &[&str] = &[
    "disableAllHooks",
    "hooksConfig",
    "\"enabled\"",
    "features",
    "CLAUDE_CODE_S",
    "PATH\"",
    "HOME\"",
    "\\u00",
];

impl Invocation<'_, '_> {
    /// Whether the guard stays as it is, although moving to `commit` changes some of its files.
    pub(super) fn keeps_guard_on(&mut self, commit: &str) -> bool {
        let top = self.top();
        let kept = Kept::at(top);
        let Some(policy) = kept.policy_among(&POLICY_NAMES) else { return false };
        let everything = Pathspecs::default();
        let Ok(changed) = self.list(&Files::between("HEAD", commit), &everything) else {
            return false;
        };
        let mut names: Vec<_> = changed.into_iter().map(|file| file.path).collect();
        names.retain(|name| self.process.is_guard_file(&path::join(top, name)));
        // The questions below take each name as it is now, so the call must not have moved one.
        let is_moved = self.pending().readings(&Files::between("HEAD", commit)).len() > 1;
        if names.is_empty() || is_moved || kept.has(Mark::NoOwnHook) {
            return false;
        }
        let is_old = has_had(self.client(), &[Word::revision(commit)], policy) == Ok(false);
        // An untracked policy stays where it is, and needs the files that it includes.
        let is_leaving = is_old
            && (names.iter().any(|name| name == policy)
                || !path::to_os(&path::join(top, policy)).exists());
        let Ok(novel) = self.list(&Files::since_merge_base("HEAD", commit), &everything) else {
            return false;
        };
        names.iter().all(|name| {
            let object = Word::Revision(format!("{commit}:{name}"));
            let found = self.list(&Files::Tree(commit.to_owned()), &only(name));
            if found.is_ok_and(|files| files.is_empty()) {
                return is_leaving;
            }
            let text = self.client().text(&[Fixed("cat-file"), Fixed("blob"), object], None);
            let outranks = POLICY_NAMES.iter().take_while(|&&it| it != policy).any(|it| it == name);
            text.is_ok_and(|text| {
                kept.knows(name, &text)
                    || is_leaving
                        && !outranks
                        && name != SETTINGS_NAME
                        && novel.iter().all(|file| file.path != *name)
                        && !SWITCHES.iter().any(|word| text.contains(word))
            })
        })
    }
}
