//! What the call has done so far that git, which is asked before any of it runs, cannot know.
//!
//! Any step may fail or sit in a branch that does not run, so each only adds possibilities.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use super::files::{Files, split_object};
use super::pathspec::Pathspecs;
use super::repository::Repository;
use super::word::Word;

/// How many meanings of one set of revisions are asked about, the most recent first.
const MAX_READINGS: usize = 8;

#[derive(Debug, Default)]
pub struct PendingChanges {
    /// Repositories and work trees that the call makes, by their top.
    repositories: RefCell<BTreeMap<String, Repository>>,
    /// A name, and a revision that it may now stand for.
    names: RefCell<Vec<(String, String)>>,
    /// A key in lower case, and a value that it may now have.
    settings: RefCell<Vec<(String, String)>>,
    restaged: RefCell<Vec<Restaged>>,
    /// Parts of the names that a fetch may have moved. Empty if there was none.
    fetched: RefCell<BTreeSet<String>>,
    pub has_committed: Cell<bool>,
    pub has_stashed: Cell<bool>,
}

/// Files whose entries the call has changed in the index, so that a diff would show them.
#[derive(Clone, Debug)]
pub struct Restaged {
    pub top: String,
    pub files: Files,
    pub pathspecs: Pathspecs,
    /// They have left the index, so a diff of the work tree against it shows nothing.
    pub is_removal: bool,
}

impl PendingChanges {
    /// Whether the history and the index are still as git finds them.
    pub fn is_empty(&self) -> bool {
        !self.has_committed.get()
            && self.names.borrow().is_empty()
            && self.restaged.borrow().is_empty()
    }

    /// Whether nothing at all has been noted.
    pub fn is_untouched(&self) -> bool {
        self.is_empty()
            && !self.has_stashed.get()
            && self.repositories.borrow().is_empty()
            && self.settings.borrow().is_empty()
            && self.fetched.borrow().is_empty()
    }

    pub fn note_repository(&self, top: &str, repository: Repository) {
        self.repositories.borrow_mut().insert(top.to_owned(), repository);
    }

    pub(super) fn repository_at(&self, top: &str) -> Option<Repository> {
        self.repositories.borrow().get(top).cloned()
    }

    /// Notes that `name`, which may be `HEAD`, is made to point at `revision`.
    pub fn note_name(&self, name: &str, revision: &str) {
        let name =
            name.strip_prefix("refs/heads/").or(name.strip_prefix("refs/tags/")).unwrap_or(name);
        push_new(&mut self.names.borrow_mut(), name, revision);
    }

    pub fn note_setting(&self, key: &str, value: &str) {
        push_new(&mut self.settings.borrow_mut(), &key.to_lowercase(), value);
    }

    pub fn settings(&self) -> Vec<(String, String)> {
        self.settings.borrow().clone()
    }

    pub fn note_restaged(&self, restaged: Restaged) {
        self.restaged.borrow_mut().push(restaged);
    }

    pub fn restaged(&self) -> Vec<Restaged> {
        self.restaged.borrow().clone()
    }

    /// Notes a fetch from `remote`, which also moves the local `branches`.
    pub fn note_fetch<'n>(&self, remote: &'n str, branches: impl Iterator<Item = &'n str>) {
        let names = ["/", "FETCH_HEAD", "@{u", "@{p", remote].into_iter().chain(branches);
        self.fetched.borrow_mut().extend(names.filter(|name| !name.is_empty()).map(str::to_owned));
    }

    /// Whether `files` may rest on commits that have yet to be fetched.
    pub fn awaits_fetch(&self, files: &Files, is_missing: bool) -> bool {
        let fetched = self.fetched.borrow();
        let is_moved = |name: &mut String| {
            let name = split_object(name).map_or(&**name, |(revision, _)| revision);
            !name.starts_with("refs/stash")
                && (is_missing || fetched.iter().any(|part| name.contains(part)))
        };
        let takes_remotes = |word: &Word| {
            matches!(word, Word::Fixed("--all" | "--remotes") | Word::Valued("--remotes=", _))
        };
        !fetched.is_empty()
            && (matches!(files, Files::History(words) if words.iter().any(takes_remotes))
                || self.readings(files).iter_mut().flat_map(revisions_in).any(is_moved))
    }

    /// `files`, and what it may mean now that names have moved.
    pub fn readings(&self, files: &Files) -> Vec<Files> {
        let mut readings = vec![files.clone()];
        // The index moves along with `HEAD`.
        if matches!(files, Files::Staged(commit) if commit == "HEAD") {
            return readings;
        }
        let names = self.names.borrow();
        let moved = names.iter().rev().map(|(name, target)| (name.as_str(), target.as_str()));
        let shifts = [
            ("HEAD~1", "HEAD"),
            ("HEAD~", "HEAD"),
            ("HEAD^", "HEAD"),
            ("HEAD~2", "HEAD~1"),
            ("HEAD~3", "HEAD~2"),
        ];
        for (name, target) in shifts.into_iter().filter(|_| self.has_committed.get()).chain(moved) {
            let renamed: Vec<_> =
                readings.iter().filter_map(|files| rename(files, name, target)).collect();
            readings.extend(renamed);
            readings.truncate(MAX_READINGS);
        }
        readings
    }
}

fn push_new(pairs: &mut Vec<(String, String)>, name: &str, value: &str) {
    let pair = (name.to_owned(), value.to_owned());
    if name != value && !pairs.iter().rev().take(MAX_READINGS).any(|known| *known == pair) {
        pairs.push(pair);
    }
}

fn revisions_in(files: &mut Files) -> Vec<&mut String> {
    match files {
        Files::WorkTree(..) => Vec::new(),
        Files::Staged(revision) | Files::Tree(revision) => vec![revision],
        Files::Between { from, to, .. } => vec![from, to],
        Files::History(words) => (words.iter_mut())
            .filter_map(
                |word| if let Word::Revision(revision) = word { Some(revision) } else { None },
            )
            .collect(),
    }
}

/// `files` with `target` in place of `name`, if that occurs.
fn rename(files: &Files, name: &str, target: &str) -> Option<Files> {
    let mut files = files.clone();
    let mut occurs = false;
    for revision in revisions_in(&mut files) {
        let sides = revision.split("..").map(|side| {
            let start = side.len() - side.trim_start_matches(['.', '^']).len();
            match side[start..].strip_prefix(name) {
                Some(rest) if rest.is_empty() || rest.starts_with(['~', '^', ':']) => {
                    occurs = true;
                    [&side[..start], target, rest].concat()
                }
                _ => side.to_owned(),
            }
        });
        *revision = sides.collect::<Vec<_>>().join("..");
    }
    occurs.then_some(files)
}
