//! What a policy that is not yet in force makes of paths and of lines.

use rustc_hash::FxHashSet;

use super::super::Query;
use super::super::draft::Draft;
use super::super::fold::fold;
use super::super::line::{self, Line};
use super::super::pattern::Pattern;
use super::super::rules::Extent;
use super::shadow::Shadows;
use crate::model::access::Permission;
use crate::model::value::UNKNOWN;

impl Draft {
    /// Every line as written, those of included files too.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.0.sources.iter().flat_map(|source| line::lines(&source.text))
    }

    /// Each deny line as written, with its pattern.
    pub fn deny_lines(&self) -> impl Iterator<Item = (&str, &str)> {
        self.lines().filter_map(|written| match Line::parse(written) {
            Line::Deny(pattern, _) => Some((written, pattern)),
            _ => None,
        })
    }

    /// Whether it has this deny line, or denies all that the line does.
    pub fn enforces(&self, written: &str) -> bool {
        let Line::Deny(pattern, permissions) = Line::parse(written) else { return false };
        let Pattern { body, shape } = Pattern::new(pattern);
        let above = if shape.anchored { "" } else { "*/" };
        let example = format!("{above}{}", fold(body)).replace('*', UNKNOWN);
        let mut asked = Permission::ALL.into_iter().filter(|&one| permissions.contains(one.into()));
        asked.all(|one| self.0.denial(&example, one, shape.directory_only).is_some())
            || self.lines().any(|line| line == written)
    }

    /// The line that decides whether a file may be read: its pattern, and whether it denies.
    pub fn line_for_reading(&self, relative: &str) -> Option<(&str, bool)> {
        let path = fold(relative);
        let query = Query { named: true, ..Query::new(&path, Permission::Read, false) };
        let entry = self.0.decide(&path, &query, Extent::WholePath)?;
        match Line::parse(self.0.line(entry.position)) {
            Line::Deny(pattern, _) | Line::Lift(pattern, _) => Some((pattern, entry.denies)),
            _ => None,
        }
    }

    /// The numbers of the policy file's own lines that other lines of it make pointless.
    pub fn idle_lines(&self) -> FxHashSet<u32> {
        let (rules, shadows) = (&self.0, Shadows::new(&self.0));
        let own = rules.entries.iter().enumerate().filter(|(_, it)| it.position.source == 0);
        let idle = own.filter(|&(at, _)| shadows.fault(at).is_some());
        idle.map(|(_, entry)| entry.position.line).collect()
    }

    /// Whether it is `azd`'s list of what not to deploy, and nobody has relaxed it.
    pub fn is_packaging_list(&self) -> bool {
        super::packaging::heading(&self.0.sources[0].text).is_some()
    }
}
