//! Loading and matching rules, with the rule as evidence. Knows nothing of shell syntax or hosts.

use serde::Serialize;

use crate::access::Permission;
use crate::environment::Environment;

/// A policy that cannot be used. It stops every guarded call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct PolicyError {
    /// The file, with its line where there is one.
    pub file: String,
    pub problem: String,
}

/// The rule that decided a path. Displays as `.agentignore:1: .env`, or `built-in: …`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Rule {
    /// The policy file, relative to its root where it can be. `None` for a built-in rule.
    pub file: Option<String>,
    pub line: Option<usize>,
    /// The line as written, or what the built-in rule says.
    pub text: String,
    /// False for a `!` line.
    pub denies: bool,
}

impl std::fmt::Display for Rule {
    fn fmt(&self, _f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        todo!()
    }
}

/// One permission on one path, with the circumstances that built-in rules ask about.
#[derive(Clone, Copy, Debug)]
pub struct Query<'q> {
    /// Absolute and normal.
    pub path: &'q str,
    pub permission: Permission,
    pub is_directory: bool,
    /// The call spells the path out; it is not merely part of a sweep or a glob.
    pub named: bool,
    /// git itself makes the access.
    pub by_git: bool,
    /// The entry is being removed.
    pub removal: bool,
}

/// Where to look for policies. All paths are absolute.
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// The workspace roots that the host names, if any.
    pub roots: Vec<String>,
    /// Working directories. Every ancestor of one that holds a policy is a root too.
    pub directories: Vec<String>,
}

/// Files that the guard depends on, besides policies and settings.
#[derive(Clone, Copy, Debug, Default)]
pub struct GuardFiles {
    /// Relative to each root. A trailing `/` covers a whole directory.
    pub in_root: &'static [&'static str],
    /// Relative to the home directory.
    pub in_home: &'static [&'static str],
}

/// Every policy that governs a call.
#[derive(Debug)]
pub struct Policies;

impl Policies {
    pub fn load(
        _site: &Site,
        _environment: &Environment,
        _guard_files: GuardFiles,
    ) -> Result<Self, PolicyError> {
        todo!()
    }

    /// The roots that have a policy, with links resolved. The main one is first.
    pub fn roots(&self) -> impl Iterator<Item = &str> {
        std::iter::empty()
    }

    /// The rule that decides: one that denies if there is any, or else the `!` line that lifted
    /// one. A path outside every root loads the policies among its own ancestors.
    pub fn decide(&self, _query: &Query<'_>) -> Result<Option<Rule>, PolicyError> {
        todo!()
    }

    /// Whether changing `path` could switch the guard off. `.git` does not count.
    pub fn is_guard_file(&self, _path: &str) -> bool {
        todo!()
    }
}

/// What `.shellfence.toml` says to do with a call that could not be followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnUnresolved {
    #[default]
    Ask,
    Deny,
    Allow,
}

/// A root's `.shellfence.toml`.
#[derive(Debug, Default)]
pub struct Settings {
    pub unresolved: OnUnresolved,
}

impl Settings {
    /// The defaults if there is no such file.
    pub fn load(_root: &str) -> Result<Self, PolicyError> {
        todo!()
    }

    /// Whether an `allow` pattern matches the whole of a simple command's text.
    pub fn exempts(&self, _command: &str) -> bool {
        todo!()
    }
}
