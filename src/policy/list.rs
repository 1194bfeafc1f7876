//! Patterns that come from no policy file, matched as those that do.

use super::Query;
use super::line::Permissions;
use super::rules::{Extent, Position, Rules};
use crate::model::access::Permission;

/// Folded gitignore patterns, each with a value.
#[derive(Debug)]
pub struct PatternList<T> {
    rules: Rules,
    /// By the line number of each entry.
    values: Vec<T>,
}

impl<T, P: AsRef<str>> FromIterator<(P, T)> for PatternList<T> {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(rows: I) -> Self {
        let (mut rules, mut values) = (Rules::default(), Vec::new());
        for ((pattern, value), line) in rows.into_iter().zip(0..) {
            let position = Position { line, ..Position::default() };
            rules.push(pattern.as_ref(), Permissions::all(), true, position, "");
            values.push(value);
        }
        Self { rules: rules.indexed(), values }
    }
}

impl<T> PatternList<T> {
    /// The value of the last pattern that matches a name.
    pub fn of_name(&self, name: &str) -> Option<&T> {
        self.find(name, Extent::LastName)
    }

    /// The value for a folded path, which is taken from the top down as in a policy.
    pub(super) fn find(&self, path: &str, extent: Extent) -> Option<&T> {
        let query = Query::new(path, Permission::Read, false);
        let entry = self.rules.decide(path.trim_start_matches('/'), &query, extent)?;
        Some(&self.values[entry.position.line as usize])
    }

    pub(super) fn values(&self) -> &[T] {
        &self.values
    }
}
