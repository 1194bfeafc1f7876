//! A directory with the rules that govern it, the built-in ones included.

use std::sync::OnceLock;

use super::fold::{self, fold};
use super::protected::{self, Protected};
use super::rules::{Extent, Rules, steps};
use super::{GuardFiles, POLICY_NAMES, Query, Rule, SETTINGS_NAME};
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
    /// Folded: the policy file and its target, unless the format leaves it readable.
    unreadable: Vec<String>,
    guard_files: GuardFiles,
    protected: OnceLock<Protected>,
}

impl Root {
    pub fn new(path: &str, role: Role, rules: Rules, guard_files: GuardFiles) -> Self {
        Self {
            path: path.to_owned(),
            role,
            rules,
            spellings: vec![fold(path).into_owned()],
            unreadable: Vec::new(),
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

    pub fn hide(&mut self, policy_file: &str) {
        self.unreadable.push(fold(policy_file).into_owned());
    }

    /// A folded path relative to this root, if it is inside it.
    pub fn relative<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.spellings.iter().find_map(|root| fold::relative_to(path, root))
    }

    pub fn is_below(&self, directory: &str) -> bool {
        self.spellings.iter().any(|root| fold::relative_to(root, directory).is_some())
    }

    pub fn protected(&self) -> &Protected {
        self.protected.get_or_init(|| {
            let mut files = Protected::default();
            let disk = protected::disk(&self.path);
            for source in &self.rules.sources {
                files.add(&disk, &source.path, protected::POLICY);
            }
            if self.role == Role::Home {
                return files;
            }
            let names = (POLICY_NAMES.iter().map(|&name| (name, protected::POLICY)))
                .chain([(SETTINGS_NAME, protected::SETTINGS)])
                .chain(self.guard_files.in_root.iter().map(|&name| (name, protected::HOOKS)));
            for (name, reason) in names {
                files.add(&disk, &path::join(&self.path, name), reason);
            }
            files
        })
    }

    /// `path` is `query.path`, folded.
    pub fn decide(&self, path: &str, query: &Query<'_>, extent: Extent) -> Option<Rule> {
        let relative = self.relative(path);
        if let Some(reason) = self.built_in(path, relative, query, extent) {
            return Some(Rule::built_in(reason));
        }
        let entry = self.rules.decide(relative?, query, extent)?;
        (entry.denies || extent == Extent::WholePath).then(|| self.rules.evidence(entry))
    }

    fn built_in(
        &self,
        path: &str,
        relative: Option<&str>,
        query: &Query<'_>,
        extent: Extent,
    ) -> Option<&'static str> {
        let is_spelled_otherwise =
            relative.is_some() && !fold::starts_with(path, &self.spellings[0]);
        let respelled = relative
            .filter(|_| is_spelled_otherwise)
            .map(|rest| path::join(&self.spellings[0], rest));
        let path = respelled.as_deref().unwrap_or(path);
        match query.permission {
            Permission::Read if query.named && !query.by_git => {
                let is_policy = self.unreadable.iter().any(|file| file.eq_ignore_ascii_case(path));
                is_policy.then_some("the policy file is not readable")
            }
            Permission::Write => self.protected().forbids(path, query).or_else(|| {
                let owns_git = matches!(self.role, Role::Workspace | Role::Bare { owns_git: true });
                (owns_git && changes_git(relative?, query, extent))
                    .then_some("only git changes .git")
            }),
            _ => None,
        }
    }
}

fn changes_git(relative: &str, query: &Query<'_>, extent: Extent) -> bool {
    let is_stale_lock = query.removal && !query.is_directory && fold::ends_with(relative, ".lock");
    let goes_with_its_tree = query.removal && extent == Extent::LastName && relative.contains('/');
    !(query.by_git || is_stale_lock || goes_with_its_tree)
        && steps(relative, extent).any(|(_, name)| name.eq_ignore_ascii_case(".git"))
}
