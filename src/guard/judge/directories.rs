//! Judging a large set of paths directory by directory.
//!
//! The rules are asked once about a directory. If none speaks of it, a file in it is allowed unless
//! one matches its own name, which is far quicker to tell than what decides a whole path.

use rustc_hash::FxHashMap;

use crate::model::path;
use crate::policy::{Policies, Query};

/// An ordinary call asks less often, and is spared all this.
const FEW_QUERIES: usize = 64;

/// Whether no rule speaks of a directory, for each kind of query that has been asked.
type Answers = [Option<bool>; 32];

#[derive(Default)]
pub(super) struct Directories {
    queries: usize,
    unruled: FxHashMap<Box<str>, Answers>,
}

impl Directories {
    /// True only if no rule decides `query`. False says nothing.
    pub(super) fn rule_out(&mut self, policies: &Policies, query: &Query<'_>) -> bool {
        self.queries += 1;
        if self.queries <= FEW_QUERIES || query.is_directory {
            return false;
        }
        let Query { path, permission, named, by_git, removal, is_directory: _ } = *query;
        let directory = path::split_last(path).0;
        let answers = match self.unruled.get_mut(directory) {
            Some(answers) => answers,
            None => self.unruled.entry(directory.into()).or_default(),
        };
        let kind = [named, by_git, removal]
            .into_iter()
            .fold(permission as usize, |kind, flag| 2 * kind + usize::from(flag));
        let ask = || {
            let path = path::parent(path);
            policies.has_no_rule_for_directory(&Query { path, is_directory: true, ..*query })
        };
        *answers[kind].get_or_insert_with(ask) && policies.has_no_rule_for_name(query)
    }
}
