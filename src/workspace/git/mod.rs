//! Asking git about a repository.
//!
//! Every question is about names. None makes git open a file of the work tree or a blob, so no
//! filter or text conversion has a chance to run; see [`Client`] for the rest of the precautions.

mod client;
mod commits;
mod earlier;
mod layout;
mod pathspec;
pub mod settings;
mod version;
mod work_tree;

pub use client::{Client, Failure, Word};
pub use commits::split_object;
pub use earlier::{Earlier, Restaged};
pub use layout::is_top;
pub use pathspec::{Magic, Pathspec, Pathspecs};
pub use version::{installed, too_old};
pub use work_tree::{Ignored, Tracked, Untracked};

use super::Workspace;
use super::sweep::MayRead;
use crate::model::path;

/// Where a repository is. All paths are resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    /// `None` for one that the call itself starts, which has nothing in it yet.
    pub git_dir: Option<String>,
    /// The top of the work tree.
    pub top: String,
    /// The directory whose policy covers what is committed: `top`, unless the command names
    /// another work tree.
    pub home: String,
}

impl Repository {
    /// The repository that git would find from the resolved directory `cwd`.
    pub fn discover(workspace: &Workspace, cwd: &str) -> Option<Self> {
        path::ancestors(cwd).find_map(|directory| {
            let at = |git_dir| Self {
                git_dir: Some(git_dir),
                top: directory.to_owned(),
                home: directory.to_owned(),
            };
            let dot_git = workspace.original(&path::join(directory, ".git"));
            if is_git_dir(&dot_git) {
                return Some(at(dot_git));
            }
            let is_bare = path::file_name(directory)
                .strip_suffix(".git")
                .is_some_and(|name| !name.is_empty());
            if is_bare && is_git_dir(directory) {
                return Some(at(directory.to_owned()));
            }
            workspace.earlier.repository_at(directory)
        })
    }

    /// The repository at `git_dir`, used with the work tree `top`.
    pub fn named(workspace: &Workspace, git_dir: &str, top: &str) -> Option<Self> {
        let git_dir = workspace.original(&workspace.resolve(git_dir, true).path);
        let home = git_dir.rfind("/.git").filter(|&at| {
            matches!(&git_dir[at..], "/.git") || git_dir[at..].starts_with("/.git/worktrees/")
        });
        let home = home.map_or(top, |at| &git_dir[..at.max(1)]).to_owned();
        is_git_dir(&git_dir).then(|| Self { git_dir: Some(git_dir), top: top.to_owned(), home })
    }
}

fn is_git_dir(path: &str) -> bool {
    layout::is_git_dir(&path::to_os(path))
}

/// A set of files that a git command may show, stage or overwrite.
#[derive(Clone, Debug)]
pub enum Files {
    WorkTree(Tracked, Option<Untracked>),
    /// Those that differ between the index and a commit.
    Staged(String),
    /// Those that differ between two commits, or from their merge base to the second.
    Between {
        from: String,
        to: String,
        from_merge_base: bool,
    },
    Tree(String),
    /// Those changed by the commits that `git log` lists for these words.
    History(Vec<Word>),
}

impl Files {
    pub const INDEX: Self = Self::WorkTree(Tracked::All, None);
    pub const MODIFIED: Self = Self::WorkTree(Tracked::Changed, None);

    pub fn between(from: &str, to: &str) -> Self {
        Self::Between { from: from.to_owned(), to: to.to_owned(), from_merge_base: false }
    }

    pub fn staged() -> Self {
        Self::Staged("HEAD".to_owned())
    }
}

/// One member of a set of [`Files`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// From the top. It ends in `/` for a directory that stands for all that is in it.
    pub path: String,
    /// The letter of `git status`: `A`, `M`, `D`, `?`, or a space for an unchanged file.
    pub status: char,
}

/// A submodule that is among a set of [`Files`].
#[derive(Clone, Debug)]
pub struct Submodule {
    /// From the top.
    pub path: String,
    /// Its commit, or those on each side of a change.
    pub commits: Vec<String>,
}

/// Which members of a set are asked for.
pub struct Selection<'s> {
    pub pathspecs: &'s Pathspecs,
    /// Asked about each path before any system call is spent on it.
    pub wanted: &'s mut dyn FnMut(&str) -> bool,
    /// Asked before an ignore file is opened. One that may not be read counts as empty.
    pub may_read: &'s mut MayRead<'s>,
    /// A walk through history ends once it has found as many.
    pub enough: usize,
    /// Filled with the submodules that are met, whose own files are not listed.
    pub submodules: Vec<Submodule>,
}

impl Client<'_> {
    /// The selected members of `files`, as the call will find them.
    pub fn list(&self, files: &Files, selection: &mut Selection<'_>) -> Result<Vec<File>, Failure> {
        let (mut found, mut exists) = (Vec::new(), false);
        for reading in self.workspace.earlier.readings(files) {
            let outcome = match &reading {
                Files::WorkTree(tracked, untracked) => {
                    self.work_tree(*tracked, untracked.as_ref(), selection, &mut found)
                }
                Files::Staged(commit) => match self.staged(commit, selection, &mut found) {
                    // Before the first commit, everything in the index is new.
                    Err(Failure::Missing) if commit == "HEAD" => {
                        self.work_tree(Tracked::All, None, selection, &mut found)
                    }
                    outcome => outcome,
                },
                Files::Between { from, to, from_merge_base } => {
                    self.between(from, to, *from_merge_base, selection, &mut found)
                }
                Files::Tree(tree) => self.tree(tree, selection, &mut found),
                Files::History(words) => self.history(words, selection, &mut found),
            };
            // The command, too, prints what comes before the point at which it fails.
            exists |= outcome.is_ok() || !found.is_empty();
            Failure::unless_missing(outcome)?;
        }
        if exists { Ok(found) } else { Err(Failure::Missing) }
    }
}
