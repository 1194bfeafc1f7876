//! The questions that a search for every unreadable file asks, answered cheaply.

use super::Policies;
use super::fold::{self, fold};
use super::root::Role;
use super::rules::{Extent, Rules, steps};
use crate::model::access::Permission;

impl Policies {
    /// Whether a line of the site's policies denies reading `path`, whose parent may be read.
    pub fn denies_reading_entry(&self, path: &str, is_directory: bool) -> bool {
        let path = fold(path);
        self.rules_over(&path).any(|(rules, relative)| {
            steps(relative, Extent::LastName)
                .any(|(path, name)| denies_reading(rules, path, name, is_directory))
        })
    }

    /// The root of the user's own policy, if there is one.
    pub fn user_tree(&self) -> Option<&str> {
        self.roots.of_site.iter().find(|root| root.role == Role::Home).map(|root| &*root.path)
    }

    /// Whether any of the site's policies could deny reading something below `directory`.
    pub fn governs(&self, directory: &str) -> bool {
        self.rules_over(&fold(directory)).next().is_some()
    }

    /// Whether a line that denies reading spells out the way into `directory`, as
    /// `.aws/credentials` does for `.aws`.
    pub fn leads_into(&self, directory: &str) -> bool {
        self.rules_over(&fold(directory)).any(|(rules, relative)| {
            rules.denying(Permission::Read.into()).any(|pattern| {
                pattern.shape.anchored
                    && pattern.head().contains('/')
                    && pattern.reaches_below(relative)
                    && (fold::relative_to(pattern.head(), relative).is_some()
                        || !pattern.middle().is_empty())
            })
        })
    }

    /// The rules of each root that holds a folded path, with the path relative to that root.
    fn rules_over<'p>(&self, path: &'p str) -> impl Iterator<Item = (&Rules, &'p str)> {
        let roots = self.roots.of_site.iter().filter(|root| !root.rules.entries.is_empty());
        roots.filter_map(move |root| Some((&root.rules, root.relative(path)?)))
    }
}

fn denies_reading(rules: &Rules, path: &str, name: &str, is_directory: bool) -> bool {
    let found = rules.index.last_match(path, name, |at| {
        let entry = &rules.entries[at];
        let pattern = rules.pattern(entry);
        entry.permissions.contains(Permission::Read.into())
            && match pattern.middle() {
                // The literal parts settle these, and compiling one costs more than a small walk.
                "" | "*" => {
                    (is_directory || !entry.shape.directory_only)
                        && pattern.may_match(if entry.shape.anchored { path } else { name })
                }
                _ => rules.matches(at, path, name, is_directory),
            }
    });
    found.is_some_and(|at| rules.entries[at].denies)
}
