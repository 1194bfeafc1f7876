//! Which files `!usable` lets programs load.

use std::sync::Arc;

use super::fold::fold;
use super::line::Mark;
use super::{Policies, PolicyError, Query};
use crate::model::access::Permission;

impl Policies {
    /// Whether programs may load the file at `path`, which is absolute and normal. No link is
    /// followed.
    pub fn is_usable(&self, path: &str) -> Result<bool, PolicyError> {
        self.is_marked_by_each_that_denies(path, Permission::Read)
    }

    /// Whether the file at `path` is usable, and may also be created or given a key.
    pub fn is_settable(&self, path: &str) -> Result<bool, PolicyError> {
        Ok(self.is_usable(path)? && self.is_marked_by_each_that_denies(path, Permission::Write)?)
    }

    /// The pattern of each `!usable` line in force at the site, as written.
    pub(crate) fn usable_patterns(&self) -> impl Iterator<Item = &str> {
        self.roots.of_site.iter().map(|root| &root.rules).flat_map(|rules| {
            let marked = rules.marked.iter().filter(|(mark, _)| *mark == Mark::Usable);
            let lines = marked.map(|&(_, at)| rules.line(rules.entries[at].position).trim());
            lines.filter_map(|line| Some(line.split_once(char::is_whitespace)?.1.trim_start()))
        })
    }

    /// A directive speaks only for its own policy, so it loosens neither another nor a built-in rule.
    fn is_marked_by_each_that_denies(
        &self,
        path: &str,
        permission: Permission,
    ) -> Result<bool, PolicyError> {
        let elsewhere = self.roots_elsewhere(path, false)?;
        let elsewhere = elsewhere.as_deref().unwrap_or_default();
        let folded = fold(path);
        let mut is_marked = false;
        for root in self.roots.of_site.iter().chain(elsewhere.iter().map(Arc::as_ref)) {
            let Some(relative) = root.relative(&folded) else { continue };
            if root.rules.is_usable(relative, permission) {
                is_marked = true;
            } else if root.rules.denial(relative, permission, false).is_some() {
                return Ok(false);
            }
        }
        let query = Query { named: true, ..Query::new(path, permission, false) };
        Ok(is_marked && !self.decide(&query)?.is_some_and(|rule| rule.is_built_in()))
    }
}
