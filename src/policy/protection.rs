//! What a denial protects, which says who may lift it. Only a call that is being stopped asks.

use super::built_in::{GIT_ONLY, HOOKS, disk};
use super::fold::fold;
use super::rules::Extent;
use super::{Policies, Query, Rule};
use crate::model::access::Permission;
use crate::model::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    /// What a policy's line denies.
    Work,
    /// Git's own files, where no line denies them as well.
    Git,
    /// A host's settings, which hold much besides the hook.
    HostSettings,
    /// A hook's script, or a directory that holds a hook.
    Hook,
    /// The policy, the binary or the guard's state, or a hook that a line protects as well.
    Guard,
}

impl Rule {
    /// Whether it is one of the built-in rules that keep the guard running.
    pub(crate) fn protects_guard(&self) -> bool {
        self.is_built_in() && !GIT_ONLY.values().contains(&&*self.text)
    }
}

impl Policies {
    /// For a query that is denied. Several rules may hold at once, and the strictest counts.
    pub fn protection(&self, query: &Query<'_>) -> Protection {
        let Ok(elsewhere) = self.roots_elsewhere(query.path, query.is_directory) else {
            return Protection::Guard;
        };
        let elsewhere = elsewhere.as_deref().unwrap_or_default();
        let roots = self.roots.of_site.iter().chain(elsewhere.iter().map(AsRef::as_ref));
        let (path, whole) = (fold(query.path), Extent::WholePath);
        let is_write = query.permission == Permission::Write;
        let of_user = is_write.then(|| self.protected().forbids(&path, query)).flatten();
        let of_roots = roots.clone().filter_map(|root| root.built_in(&path, query, whole));
        let reasons: Vec<_> = of_roots.chain(of_user).collect();
        let mut lines = roots.clone().filter_map(|root| root.decide(&path, query, whole));
        let has_line = lines.any(|line| line.denies);
        if reasons.iter().all(|reason| GIT_ONLY.values().contains(reason)) {
            return if has_line || reasons.is_empty() { Protection::Work } else { Protection::Git };
        }
        if has_line || reasons.iter().any(|&reason| reason != HOOKS) {
            return Protection::Guard;
        }
        let files = self.guard_files;
        let in_roots =
            roots.flat_map(|root| files.in_root.iter().map(|name| path::join(&root.path, name)));
        let in_home = files.in_home.iter().filter_map(|name| self.environment.expand(name));
        let mut settings = in_roots
            .chain(in_home)
            .filter(|file| file.ends_with(".json") || file.ends_with(".toml"));
        let is_meant = |file: String| {
            let real = |follows| disk("/").resolve(&file, follows).path.into_owned();
            [real(false), real(true), file.clone()].iter().any(|name| fold(name) == path)
        };
        match settings.any(is_meant) {
            true => Protection::HostSettings,
            false => Protection::Hook,
        }
    }
}
