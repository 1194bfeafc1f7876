//! Finding a repository as git does.

use super::layout;
use crate::model::path;
use crate::workspace::Workspace;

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
    /// The usual kind, whose work tree is its own.
    pub fn at(top: &str, git_dir: Option<String>) -> Self {
        Self { git_dir, top: top.to_owned(), home: top.to_owned() }
    }

    /// The repository that git would find from the resolved directory `cwd`.
    pub fn discover(workspace: &Workspace, cwd: &str) -> Option<Self> {
        path::ancestors(cwd).find_map(|directory| {
            let at = |git_dir| Self::at(directory, Some(git_dir));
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
            workspace.pending_git.repository_at(directory)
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
