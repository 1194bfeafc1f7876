//! Which of the calls that were found become cases, and why the others do not.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use super::Entry;
use super::checkouts::Checkouts;

#[derive(Debug, Default)]
pub struct Selection {
    /// Absolute and normal, as are `checkouts`.
    pub root: Option<String>,
    pub checkouts: Vec<String>,
    pub since: Option<SystemTime>,
    pub unique: bool,
}

/// A number of calls for each name.
pub type Counts = BTreeMap<String, u64>;

#[derive(Debug, Default)]
pub struct Account {
    /// A call that the transcripts record twice counts once.
    pub found: u64,
    pub older: u64,
    pub repeats: u64,
    /// By tool.
    pub other_tools: Counts,
    /// By directory.
    pub elsewhere: Counts,
    /// Kept from a checkout other than the root, by checkout.
    pub moved: Counts,
    /// Kept with no directory to compare with the root.
    pub unplaced: u64,
}

impl Selection {
    pub fn apply(&self, mut entries: Vec<Entry>) -> (Vec<Entry>, Account) {
        let hasher = RandomState::new();
        // Resumed sessions, subagents' logs and updated messages all record a call again.
        let mut calls = HashSet::new();
        entries.retain(|Entry { call_id, case, .. }| {
            call_id.is_none() || calls.insert(hasher.hash_one((call_id, case.text())))
        });
        let mut account = Account { found: entries.len() as u64, ..Account::default() };
        let root = self.root.as_deref();
        let checkouts = root.map(|root| Checkouts::find(root, &self.checkouts, &entries));
        let count = |counts: &mut Counts, name: &str| *counts.entry(name.into()).or_default() += 1;
        let mut seen = HashSet::new();
        entries.retain_mut(|entry| {
            let directory = entry.directory();
            let checkout = checkouts.as_ref().and_then(|all| all.relocate(entry));
            let case = &entry.case;
            if entry.time.zip(self.since).is_some_and(|(time, since)| time < since) {
                account.older += 1;
            } else if root.is_some() && checkout.is_none() {
                count(&mut account.elsewhere, &directory.unwrap_or_default());
            } else if case.command.is_none() && case.input.is_none() {
                count(&mut account.other_tools, case.tool());
            } else if self.unique && !seen.insert(hasher.hash_one((case.text(), &case.cwd))) {
                account.repeats += 1;
            } else {
                account.unplaced += u64::from(root.is_some() && directory.is_none());
                if let Some(other) = checkout.filter(|_| checkout != root) {
                    count(&mut account.moved, other);
                }
                return true;
            }
            false
        });
        (entries, account)
    }
}
