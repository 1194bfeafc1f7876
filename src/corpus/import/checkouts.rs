//! The directories that are, or once were, checkouts of one project.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::Value;

use super::Entry;
use crate::corpus::{ROOT_MARK, case};
use crate::model::path;

/// What follows a checkout's path in that of a folder where tools keep its worktrees.
const WORKTREE_FOLDERS: [&str; 5] =
    ["/.claude/worktrees", "/.worktrees", ".worktrees", "-worktrees", "__worktrees"];
/// With fewer paths than this, a likeness may be chance.
const ENOUGH_PATHS: usize = 3;
/// How many of the paths that were used from one directory are compared with the root.
const SAMPLED_PATHS: usize = 40;

pub struct Checkouts {
    root: String,
    /// With the root. A directory sorts before those inside it.
    all: BTreeSet<String>,
}

impl Checkouts {
    /// `root`, the `named` directories, git's worktrees, and what `entries` show to be the same.
    pub fn find(root: &str, named: &[String], entries: &[Entry]) -> Self {
        let mut all = BTreeSet::from_iter(named.iter().cloned().chain(worktrees(root)));
        all.extend(real(root).into_iter().chain([root.to_owned()]));
        let mut found = Self { root: root.to_owned(), all };
        let used = paths_by_directory(entries);
        for (directory, paths) in &used {
            if found.of(directory).is_none() && !path::to_os(directory).exists() {
                found.all.extend(former_checkout(root, directory, paths).map(str::to_owned));
            }
        }
        let placed = Vec::from_iter(used.keys().filter_map(|cwd| found.worktree_by_place(cwd)));
        found.all.extend(placed);
        found
    }

    /// The innermost checkout that holds `directory`.
    fn of(&self, directory: &str) -> Option<&str> {
        path::ancestors(directory).find_map(|above| self.all.get(above)).map(String::as_str)
    }

    /// Git forgets a worktree that is removed, but its place still shows what it was.
    fn worktree_by_place(&self, directory: &str) -> Option<String> {
        let is_worktree = |above: &&str| {
            let mut owners = WORKTREE_FOLDERS.iter().map(|it| path::parent(above).strip_suffix(it));
            owners.any(|owner| owner.is_some_and(|owner| self.all.contains(owner)))
        };
        path::ancestors(directory).find(is_worktree).map(str::to_owned)
    }

    /// Moves `entry` on to `@ROOT@` and gives the checkout it was in, or `None` if it was in none.
    pub fn relocate(&self, entry: &mut Entry) -> Option<&str> {
        let mut own = self.root.as_str();
        if let Some(directory) = entry.directory() {
            own = self.of(&directory)?;
            let below = path::relative_to(&directory, own).filter(|below| !below.is_empty());
            entry.case.cwd = below.map(str::to_owned);
        }
        let mut mark = |text: &mut String| {
            for checkout in self.all.iter().rev() {
                if checkout != "/" && text.contains(checkout.as_str()) {
                    *text = mark_root(text, checkout, checkout == own || *checkout == self.root);
                }
            }
        };
        entry.case.command.iter_mut().for_each(&mut mark);
        entry.case.input.iter_mut().for_each(|input| case::each_text(input, &mut mark));
        Some(own)
    }
}

/// `/work/app` is not replaced in `/work/app2` or `/mnt/work/app`. A checkout that is not the
/// call's own is replaced only where it is entered: removing a worktree does not remove the root.
fn mark_root(text: &str, checkout: &str, is_own: bool) -> String {
    let in_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let mut marked = String::with_capacity(text.len());
    let mut copied = 0;
    for (start, _) in text.match_indices(checkout) {
        let end = start + checkout.len();
        let (before, after) = (&text[..start], &text[end..]);
        let word_before = before.trim_end_matches(['"', '\'']);
        let is_entered = ["cd ", "-C "].iter().any(|word| word_before.ends_with(word))
            || before.is_empty()
            || after.strip_prefix('/').is_some_and(|rest| rest.starts_with(in_name));
        let is_whole = !before.ends_with(in_name) && !before.ends_with(ROOT_MARK);
        if is_whole && !after.starts_with(in_name) && (is_own || is_entered) {
            marked.extend([&text[copied..start], ROOT_MARK]);
            copied = end;
        }
    }
    marked + &text[copied..]
}

fn real(directory: &str) -> Option<String> {
    Some(path::from_os(&fs::canonicalize(path::to_os(directory)).ok()?))
}

/// The checkouts that share a repository with the one whose top is `root`, as git records them.
fn worktrees(root: &str) -> Vec<String> {
    let follow = |directory: &str, name: &str| {
        let text = fs::read_to_string(path::to_os(&path::join(directory, name))).ok()?;
        let target = path::from_native(text.trim_start_matches("gitdir:").trim());
        Some(path::normalize(&path::join(directory, &target)).into_owned())
    };
    let own = follow(root, ".git").unwrap_or_else(|| path::join(root, ".git"));
    let common = follow(&own, "commondir").unwrap_or(own);
    let records = fs::read_dir(path::to_os(&path::join(&common, "worktrees")));
    let linked = (records.into_iter().flatten().flatten())
        .filter_map(|record| follow(&path::from_os(&record.path()), "gitdir"));
    (linked.chain([common]))
        .filter(|git| path::file_name(git) == ".git")
        .map(|git| path::parent(&git).to_owned())
        .collect()
}

/// Each directory in which a call was made, with some absolute paths that file tools named there.
fn paths_by_directory(entries: &[Entry]) -> BTreeMap<String, BTreeSet<String>> {
    let mut used = BTreeMap::<_, BTreeSet<_>>::new();
    for entry in entries {
        let Some(directory) = entry.directory() else { continue };
        let paths = used.entry(directory).or_default();
        let fields = entry.case.input.iter().filter_map(Value::as_object).flatten();
        let named = fields.filter_map(|(_, value)| value.as_str()).map(path::from_native);
        let room = SAMPLED_PATHS - paths.len();
        paths.extend(named.filter(|it| it.starts_with('/')).map(String::from).take(room));
    }
    used
}

/// The directory at or above one that is gone which had the root's files, or else had its name.
fn former_checkout<'d>(
    root: &str,
    directory: &'d str,
    paths: &BTreeSet<String>,
) -> Option<&'d str> {
    let is_here = |below: &str| path::to_os(&path::join(root, below)).exists();
    let candidates = path::ancestors(directory).take_while(|above| !path::to_os(above).exists());
    let scored = candidates.filter(|_| is_here(".")).filter_map(|top| {
        // Any project has a README.md, so only files in folders count.
        let below = paths.iter().filter_map(|file| path::relative_to(file, top));
        let nested = Vec::from_iter(below.filter(|below| below.contains('/')));
        let shared = nested.iter().filter(|below| is_here(below)).count();
        let has_files = shared >= ENOUGH_PATHS && shared * 2 >= nested.len();
        let has_name = path::file_name(top) == path::file_name(root)
            && path::relative_to(directory, top).is_some_and(is_here)
            && (shared > 0 || nested.len() < ENOUGH_PATHS);
        (has_files || has_name).then_some((shared, top))
    });
    scored.max_by_key(|&(shared, _)| shared).map(|(_, top)| top)
}
