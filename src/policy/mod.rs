//! Loading and matching rules, with the rule as evidence. Knows nothing of shell syntax or hosts.

mod built_in;
mod bulk;
mod discover;
mod draft;
mod fold;
mod gitignore;
mod glob;
mod index;
pub(crate) mod kept;
mod line;
mod lint;
mod list;
mod load;
mod mixed;
mod pattern;
mod protection;
mod reading;
mod root;
mod rules;
mod settings;
mod survey;
mod unreadable;
mod usable;

use std::sync::{Arc, OnceLock};
use std::{fmt, io};

use serde::Serialize;

use self::built_in::Files;
pub(crate) use self::bulk::{Bulk, of_path as bulk_of_path};
use self::discover::Roots;
pub(crate) use self::draft::Draft;
use self::fold::fold;
#[cfg(feature = "internals")]
pub use self::lint::RemarkKind;
pub use self::lint::{Remark, lint};
pub(crate) use self::list::PatternList;
pub(crate) use self::load::read_text;
pub(crate) use self::mixed::utf8_in_utf16;
pub(crate) use self::protection::Protection;
use self::root::{Role, Root};
use self::rules::{Extent, Source};
pub use self::settings::{OnUnresolved, Settings};
pub(crate) use self::survey::{exact_pattern, walk};
use crate::model::access::Permission;
use crate::model::environment::Environment;
use crate::model::path;

/// The first of these that exists in a root is its policy.
pub const POLICY_NAMES: [&str; 3] = [".agentignore", ".dlineignore", ".clineignore"];
pub const SETTINGS_NAME: &str = ".shellfence.toml";

/// Where the user's own policy is, if there is one. Its root is the home directory.
pub fn user_policy(environment: &Environment) -> Option<String> {
    Some(path::join(&environment.config_directory()?, "agentignore"))
}

/// A policy that cannot be used. It stops every guarded call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct PolicyError {
    /// The file, with its line where there is one.
    pub file: String,
    /// What is wrong with it.
    pub problem: String,
}

impl PolicyError {
    fn unreadable(file: &str, error: &io::Error) -> Self {
        Self { file: file.to_owned(), problem: format!("cannot be read: {error}") }
    }
}

/// The rule that decided a path. Displays as `.agentignore:1: .env`, or `built-in: …`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Rule {
    /// The policy file, relative to its root where it can be. `None` for a built-in rule.
    pub file: Option<String>,
    /// The number of its line, from 1.
    pub line: Option<usize>,
    /// The line as written, or what the built-in rule says.
    pub text: String,
    /// False for a `!` line.
    pub denies: bool,
}

impl Rule {
    /// Whether the rule is the guard's own. If the deciding rule is not, no built-in rule holds.
    pub fn is_built_in(&self) -> bool {
        self.file.is_none()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: {}", self.text),
            _ => write!(f, "built-in: {}", self.text),
        }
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
    /// git itself makes the access, or a copy of a repository creates the path. This lifts only
    /// the built-in rules on writing `.git` and reading the policy file.
    pub by_git: bool,
    /// The entry is being removed.
    pub removal: bool,
}

impl<'q> Query<'q> {
    /// A query about a path that is merely come upon, and is not being removed.
    pub fn new(path: &'q str, permission: Permission, is_directory: bool) -> Self {
        Self { path, permission, is_directory, named: false, by_git: false, removal: false }
    }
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
    /// Relative to the home directory, or absolute. `$NAME/file` is below the directory that the
    /// variable names, if it is set.
    pub in_home: &'static [&'static str],
}

/// Every policy that governs a call. Loading compiles nothing, and it can be shared by threads.
#[derive(Debug)]
pub struct Policies {
    roots: Roots,
    environment: Environment,
    guard_files: GuardFiles,
    protected: OnceLock<Files>,
}

impl Policies {
    pub fn load(
        site: &Site,
        environment: &Environment,
        guard_files: GuardFiles,
    ) -> Result<Self, PolicyError> {
        Self::load_replacing(site, environment, guard_files, None)
    }

    /// As [`Self::load`], with the absolute `file` standing in for the first root's policy.
    pub fn load_replacing(
        site: &Site,
        environment: &Environment,
        guard_files: GuardFiles,
        file: Option<&str>,
    ) -> Result<Self, PolicyError> {
        let stand_in = file.map(|file| Source::read(path::file_name(file), file.to_owned()));
        let roots = Roots::find(site, environment, guard_files, stand_in.transpose()?)?;
        let environment = environment.clone();
        Ok(Self { roots, environment, guard_files, protected: OnceLock::new() })
    }

    /// Whether no policy has been found so far. A path outside the site may still have one, so
    /// ask this after a call's paths have been decided, and not instead.
    pub fn is_empty(&self) -> bool {
        !self.site_has_policy() && !self.roots.found_elsewhere()
    }

    fn site_has_policy(&self) -> bool {
        self.roots.of_site.iter().any(|root| !root.rules.sources.is_empty())
    }

    /// The roots that have a policy, with links resolved. The main one is first.
    pub fn roots(&self) -> impl Iterator<Item = &str> {
        let workspaces = self.roots.of_site.iter().filter(|root| root.role == Role::Workspace);
        workspaces.map(|root| root.path.as_str())
    }

    /// The root that a finding's path starts from.
    pub fn main_root(&self) -> &str {
        self.roots().next().unwrap_or("/")
    }

    /// Every directory whose rules are loaded: the roots, and home under the user's own policy.
    pub fn trees(&self) -> impl Iterator<Item = &str> {
        self.roots.of_site.iter().map(|root| root.path.as_str())
    }

    /// The absolute path of each policy file in force at the site, included ones too.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let sources = self.roots.of_site.iter().flat_map(|root| &root.rules.sources);
        sources.map(|source| source.path.as_str())
    }

    /// The rule that decides: a built-in one, or else a line that denies, or else the `!` line that
    /// lifted one. A path outside every root loads the policies among its own ancestors.
    pub fn decide(&self, query: &Query<'_>) -> Result<Option<Rule>, PolicyError> {
        self.decide_extent(query, Extent::WholePath)
    }

    /// The rule that denies an entry of a walk, given that the same query allows its parent.
    /// Only here does a nested `.git` go along with the removal of a tree that holds it.
    pub fn decide_entry(&self, query: &Query<'_>) -> Result<Option<Rule>, PolicyError> {
        self.decide_extent(query, Extent::LastName)
    }

    /// Whether no rule decides a directory, and every policy that holds below it is loaded.
    pub fn has_no_rule_for_directory(&self, query: &Query<'_>) -> bool {
        self.roots.is_settled(query.path)
            && !is_device(query.path)
            && self.decide(query) == Ok(None)
    }

    /// Whether no rule decides an entry, given [`Self::has_no_rule_for_directory`] for its parent.
    pub fn has_no_rule_for_name(&self, query: &Query<'_>) -> bool {
        let path = fold(query.path);
        let is_write = query.permission == Permission::Write;
        !(self.roots.of_site.iter().any(|root| root.may_have_rule_for_name(&path, query))
            || is_write && self.protected().covering(&path, Extent::LastName).is_some())
    }

    fn decide_extent(
        &self,
        query: &Query<'_>,
        extent: Extent,
    ) -> Result<Option<Rule>, PolicyError> {
        let elsewhere = self.roots_elsewhere(query.path, query.is_directory)?;
        let elsewhere = elsewhere.as_deref().unwrap_or_default();
        if is_device(query.path) || (elsewhere.is_empty() && !self.site_has_policy()) {
            return Ok(None);
        }
        let path = fold(query.path);
        let roots = self.roots.of_site.iter().chain(elsewhere.iter().map(Arc::as_ref));
        let is_write = query.permission == Permission::Write;
        let built_in = (roots.clone().find_map(|root| root.built_in(&path, query, extent)))
            .or_else(|| is_write.then(|| self.protected().forbids(&path, query))?);
        if let Some(reason) = built_in {
            return Ok(Some(Rule {
                file: None,
                line: None,
                text: reason.to_owned(),
                denies: true,
            }));
        }
        let mut lifted = None;
        for root in roots {
            match root.decide(&path, query, extent) {
                Some(rule) if rule.denies => return Ok(Some(rule)),
                other => lifted = lifted.or(other),
            }
        }
        Ok(lifted)
    }

    fn roots_elsewhere(
        &self,
        path: &str,
        is_directory: bool,
    ) -> Result<Option<Arc<[Arc<Root>]>>, PolicyError> {
        if self.roots.is_settled(path) || is_device(path) {
            return Ok(None);
        }
        self.roots.above(if is_directory { path } else { path::parent(path) }).map(Some)
    }

    fn protected(&self) -> &Files {
        self.protected.get_or_init(|| Files::of_user(&self.environment, self.guard_files))
    }

    /// Whether a walk that does not follow links could find anything denied below `directory`.
    pub fn may_deny_below(&self, directory: &str, permission: Permission) -> bool {
        // Any directory may hold a `.git`, and one outside the site a policy.
        if permission == Permission::Write && self.site_has_policy()
            || !self.roots.is_settled(directory)
        {
            return true;
        }
        let path = &*fold(directory);
        self.roots.of_site.iter().any(|root| {
            let Some(inside) = root.relative(path).or(root.is_below(path).then_some("")) else {
                return false;
            };
            let mut patterns = root.rules.denying(permission.into());
            patterns.any(|pattern| pattern.reaches_below(inside))
                || root.rules.denial(inside, permission, true).is_some()
        })
    }

    /// Whether changing `path` could switch the guard off. `.git` does not count.
    pub fn is_guard_file(&self, path: &str) -> bool {
        let Ok(elsewhere) = self.roots_elsewhere(path, false) else { return true };
        let elsewhere = elsewhere.as_deref().unwrap_or_default();
        let roots = self.roots.of_site.iter().chain(elsewhere.iter().map(Arc::as_ref));
        let path = fold(path);
        (self.site_has_policy() || !elsewhere.is_empty())
            && (roots.map(Root::protected).chain([self.protected()]))
                .any(|files| files.covering(&path, Extent::WholePath).is_some())
    }
}

/// `/dev/null` and its like, which many commands name and no policy governs.
fn is_device(path: &str) -> bool {
    path.strip_prefix("/dev/").is_some_and(|name| name != "shm" && !name.contains('/'))
}
