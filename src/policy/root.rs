//! A directory with the rules that govern it, the built-in ones included.

use std::sync::OnceLock;

use super::built_in::{Files, GIT_ONLY, Reason, is_guest_of_git};
use super::fold::{self, fold};
use super::rules::{Extent, Rules};
use super::{GuardFiles, Query, Rule};
use crate::model::access::Permission;
use crate::model::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It has a policy, or is a linked worktree of a checkout that has one.
    Workspace,
    /// A workspace with no policy of its own. It holds hooks all the same.
    Bare { owns_git: bool },
    /// The home directory, under the user's own policy.
    Home,
}

#[derive(Debug)]
pub struct Root {
    /// With links resolved.
    pub path: String,
    pub role: Role,
    pub rules: Rules,
    /// Folded: `path`, then each other way in which the host spells it.
    spellings: Vec<String>,
    /// The policy file and its target, unless the format leaves it readable.
    pub unreadable: Option<Files>,
    guard_files: GuardFiles,
    protected: OnceLock<Files>,
}

impl Root {
    pub fn new(path: &str, role: Role, rules: Rules, guard_files: GuardFiles) -> Self {
        Self {
            path: path.to_owned(),
            role,
            rules,
            spellings: vec![fold(path).into_owned()],
            unreadable: None,
            guard_files,
            protected: OnceLock::new(),
        }
    }

    pub fn add_spelling(&mut self, spelling: &str) {
        let folded = fold(spelling);
        if !self.spellings.iter().any(|known| *known == folded) {
            self.spellings.push(folded.into_owned());
        }
    }

    /// A folded path relative to this root, if it is inside it.
    pub fn relative<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.spellings.iter().find_map(|root| fold::relative_to(path, root))
    }

    pub fn is_below(&self, directory: &str) -> bool {
        self.spellings.iter().any(|root| fold::relative_to(root, directory).is_some())
    }

    pub fn protected(&self) -> &Files {
        let hooks = (self.role != Role::Home).then_some(self.guard_files);
        self.protected.get_or_init(|| Files::of_root(&self.path, &self.rules.sources, hooks))
    }

    /// The policy's line that decides `path`, which is `query.path` folded.
    pub fn decide(&self, path: &str, query: &Query<'_>, extent: Extent) -> Option<Rule> {
        let entry = self.rules.decide(self.relative(path)?, query, extent)?;
        (entry.denies || extent == Extent::WholePath).then(|| self.rules.evidence(entry))
    }

    /// False only if no line or built-in rule matches `path` itself, which is `query.path` folded.
    pub fn may_have_rule_for_name(&self, path: &str, query: &Query<'_>) -> bool {
        let relative = self.relative(path);
        let is_among = |files: &Files| files.covering(path, Extent::LastName).is_some();
        let is_built_in = match query.permission {
            Permission::Read => query.named && self.unreadable.as_ref().is_some_and(is_among),
            Permission::Write => {
                is_among(self.protected()) || GIT_ONLY.find(path, Extent::LastName).is_some()
            }
            _ => false,
        };
        is_built_in
            || relative.is_some_and(|relative| {
                self.spellings.len() > 1 && !fold::starts_with(path, &self.spellings[0])
                    || self.rules.decide(relative, query, Extent::LastName).is_some()
            })
    }

    /// The built-in rule that denies `path`, which is `query.path` folded.
    pub fn built_in(&self, path: &str, query: &Query<'_>, extent: Extent) -> Option<Reason> {
        let relative = self.relative(path);
        let is_spelled_otherwise =
            relative.is_some() && !fold::starts_with(path, &self.spellings[0]);
        let respelled = relative
            .filter(|_| is_spelled_otherwise)
            .map(|rest| path::join(&self.spellings[0], rest));
        let path = respelled.as_deref().unwrap_or(path);
        match query.permission {
            Permission::Read if query.named && !query.by_git => {
                self.unreadable.as_ref()?.covering(path, Extent::LastName)
            }
            Permission::Write => self.protected().forbids(path, query).or_else(|| {
                let owns_git = matches!(self.role, Role::Workspace | Role::Bare { owns_git: true });
                let relative = relative.filter(|it| owns_git && !may_change_git(it, query, extent));
                GIT_ONLY.find(relative?, extent).copied()
            }),
            _ => None,
        }
    }
}

fn may_change_git(relative: &str, query: &Query<'_>, extent: Extent) -> bool {
    let is_stale_lock = query.removal && !query.is_directory && fold::ends_with(relative, ".lock");
    let goes_with_its_tree = query.removal && extent == Extent::LastName && relative.contains('/');
    query.by_git || is_stale_lock || goes_with_its_tree || is_guest_of_git(relative, query)
}
