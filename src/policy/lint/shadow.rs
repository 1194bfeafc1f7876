//! Rules that never decide anything, because of another rule.
//!
//! A rule stands for the path in which each of its `*` is a character that no rule names. Whatever
//! matches that path matches all that the rule does.

use super::super::rules::{Entry, Rules};
use super::{Fault, RemarkKind};
use crate::model::access::Permission;
use crate::model::path;
use crate::model::value::UNKNOWN;

pub(super) struct Shadows<'r> {
    rules: &'r Rules,
    /// For each entry, where the run of deny lines or of `!` lines that it is in began.
    run_starts: Vec<usize>,
}

impl<'r> Shadows<'r> {
    pub(super) fn new(rules: &'r Rules) -> Self {
        let mut run_starts = Vec::with_capacity(rules.entries.len());
        for run in rules.entries.chunk_by(|one, next| one.denies == next.denies) {
            run_starts.extend(std::iter::repeat_n(run_starts.len(), run.len()));
        }
        Self { rules, run_starts }
    }

    /// What keeps the entry at `at` from mattering, if that holds for each of its permissions.
    pub(super) fn fault(&self, at: usize) -> Option<Fault> {
        let entry = &self.rules.entries[at];
        if !entry.denies && self.run_starts[at] == 0 {
            let message = "lifts nothing: no deny line comes before it";
            return Some((RemarkKind::NoEffect, message.to_owned()));
        }
        let permissions = Permission::ALL.into_iter();
        let permissions = permissions.filter(|&one| entry.permissions.contains(one.into()));
        let faults: Option<Vec<_>> = permissions.map(|one| self.fault_for(at, one)).collect();
        faults?.into_iter().next()
    }

    fn fault_for(&self, at: usize, permission: Permission) -> Option<Fault> {
        let rules = self.rules;
        let entry = &rules.entries[at];
        let pattern = rules.pattern(entry);
        let example = pattern.body.replace('*', UNKNOWN);
        let cite = |other: &Entry| rules.evidence(other);
        // Each file may have readers of its own, so a line of another file is no stand-in.
        let is_beside = |other: &Entry| other.position.source == entry.position.source;
        let covered_by = |other| {
            let message = format!("already covered by {}", cite(other));
            is_beside(other).then_some((RemarkKind::Redundant, message))
        };
        let directory = pattern.head().rsplit_once('/');
        match directory.and_then(|(above, _)| rules.denial(above, permission, true)) {
            Some(above) if entry.denies => return covered_by(above),
            Some(above) => {
                let message = format!(
                    "nothing below a denied directory can be lifted ({}); deny its contents with `/*` instead",
                    cite(above)
                );
                return Some((RemarkKind::Shadowed, message));
            }
            None => {}
        }
        let has_example = !pattern.body.contains(['?', '[', '\\']) && !pattern.body.contains("**");
        let name = path::file_name(&example);
        let covers = |other_at: usize| {
            let other = &rules.entries[other_at];
            let is_as_wide = has_example && (pattern.shape.anchored || !other.shape.anchored);
            (other_at != at && other.permissions.contains(permission.into()))
                && (rules.pattern(other) == pattern
                    || is_as_wide
                        && rules.matches(other_at, &example, name, pattern.shape.directory_only))
        };
        let other_at = rules.index.last_match(&example, name, covers)?;
        let other = &rules.entries[other_at];
        if other.denies != entry.denies {
            let message = format!("undone by the later line {}", cite(other));
            return (other_at > at && is_beside(other)).then_some((RemarkKind::Shadowed, message));
        }
        // Of two equal lines only the second is reported, unless a line of the other kind parts them.
        let is_same_run = self.run_starts[other_at] == self.run_starts[at];
        let is_twin = rules.pattern(other) == pattern && other.permissions == entry.permissions;
        let is_redundant = if other_at < at { is_same_run } else { !(is_twin && is_same_run) };
        covered_by(other).filter(|_| is_redundant)
    }
}
