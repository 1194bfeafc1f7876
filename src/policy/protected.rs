//! The files that keep the guard running, which no call may change.

use std::fs;

use super::fold::{self, fold};
use super::{GuardFiles, Query, user_policy};
use crate::model::environment::Environment;
use crate::model::limits::{self, Deadline};
use crate::model::path;
use crate::workspace::{Kind, Workspace};

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;

pub const POLICY: &str = "the policy is read-only";
pub const SETTINGS: &str = "the guard's settings are read-only";
pub const HOOKS: &str = "hooks and their settings are read-only";
const GUARD: &str = "the guard itself is read-only";

#[derive(Debug)]
struct File {
    path: String,
    folded: String,
    reason: &'static str,
}

/// Absolute paths, each with all that is below it. Finding where their links lead takes system
/// calls, so a set is built only when a call writes something.
#[derive(Debug, Default)]
pub struct Protected(Vec<File>);

/// A view of the disk from a directory that has no link in its path.
pub fn disk(anchor: &str) -> Workspace {
    Workspace::new(anchor, Deadline::after(limits::TIME))
}

impl Protected {
    /// What is protected outside the roots.
    pub fn of_user(environment: &Environment, guard_files: GuardFiles) -> Self {
        let mut protected = Self::default();
        let home = environment.home().map(|home| path::normalize(&home).into_owned());
        let real_home = home.as_deref().map(|home| disk("/").resolve(home, true).path);
        let disk = disk(real_home.as_deref().unwrap_or("/"));
        for file in guard_files.in_home.iter().filter_map(|file| environment.expand(file)) {
            protected.add(&disk, &file, HOOKS);
        }
        if let Some(file) = user_policy(environment) {
            protected.add(&disk, &file, POLICY);
        }
        if let Some(directory) = environment.state_directory() {
            protected.add(&disk, &directory, "the guard's log is read-only");
        }
        // The hook may name a link to the binary.
        let invoked = std::env::args_os().next().map(std::path::PathBuf::from);
        for binary in invoked.into_iter().chain(std::env::current_exe()) {
            if binary.is_absolute() {
                protected.add(&disk, &path::from_os(&binary), GUARD);
            }
        }
        // Hooks start the first program of that name on the PATH.
        let program = format!("shellfence{}", std::env::consts::EXE_SUFFIX);
        for folder in std::env::split_paths(&environment.get("PATH").unwrap_or_default()) {
            if folder.is_absolute() {
                let file = path::from_os(&folder.join(&program));
                protected.add_spelling(&path::normalize(&file), GUARD);
            }
        }
        protected
    }

    /// Adds a file, every link on the way to its contents, and for a directory with a final `/`
    /// the targets of the links in it.
    pub fn add(&mut self, disk: &Workspace, file: &str, reason: &'static str) {
        let mut next = path::normalize(file).into_owned();
        self.add_spelling(&next, reason);
        for _ in 0..MAX_LINKS {
            let found = disk.resolve(&next, false);
            if found.path != next {
                self.add_spelling(&found.path, reason);
            }
            if found.kind == Some(Kind::Directory) && file.ends_with('/') {
                for (name, kind) in disk.children(&found.path) {
                    if kind == Kind::Link {
                        self.add(disk, &path::join(&found.path, &name), reason);
                    }
                }
            }
            let is_link = found.kind == Some(Kind::Link);
            let Some(target) = is_link.then(|| disk.link_target(&found.path)).flatten() else {
                break;
            };
            next = path::join(path::parent(&found.path), &target);
            self.add_spelling(&path::normalize(&next), reason);
        }
    }

    fn add_spelling(&mut self, path: &str, reason: &'static str) {
        self.0.push(File { path: path.to_owned(), folded: fold(path).into_owned(), reason });
    }

    /// Why a folded path may not be changed, if it is protected.
    pub fn covering(&self, path: &str) -> Option<&'static str> {
        let file = self.0.iter().find(|file| fold::relative_to(path, &file.folded).is_some())?;
        Some(file.reason)
    }

    /// As [`Self::covering`], and also for the removal of a directory that holds a protected file.
    pub fn forbids(&self, path: &str, query: &Query<'_>) -> Option<&'static str> {
        let is_held = |file: &&File| {
            fold::relative_to(&file.folded, path).is_some()
                && fs::symlink_metadata(path::to_os(&file.path)).is_ok()
        };
        self.covering(path)
            .or_else(|| Some(query.removal.then(|| self.0.iter().find(is_held))??.reason))
    }
}
