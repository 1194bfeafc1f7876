//! Policies as plain gitignore lines, for search tools.

use rustc_hash::FxHashSet;

use super::fold::{self, fold};
use super::line::{Line, Permissions};
use super::pattern::Pattern;
use super::rules::{Entry, Rules};
use super::{Draft, POLICY_NAMES, Policies, bulk, glob};
use crate::model::path;

impl Policies {
    /// What is hidden, or may not be read or scanned, in `root`, as the lines of an ignore file there.
    ///
    /// Two last-match-wins lists as one. The read list comes last, so that no `!` line for scan
    /// uncovers a file that may not be read.
    pub(crate) fn gitignore_lines(&self, root: &str, draft: Option<&Draft>) -> Vec<String> {
        let folded = fold(root);
        // The draft takes the place of the policy file that `root` has now.
        let is_replaced = |rules: &Rules| {
            let is_in_root =
                |file: &str| POLICY_NAMES.iter().any(|name| path::join(root, name) == file);
            draft.is_some() && rules.sources.first().is_some_and(|source| is_in_root(&source.path))
        };
        let in_force = self.roots.of_site.iter().filter(|above| !is_replaced(&above.rules));
        let in_force = in_force.filter_map(|above| Some((&above.rules, above.relative(&folded)?)));
        let lists: Vec<_> = draft.map(|draft| (&draft.0, "")).into_iter().chain(in_force).collect();
        let mut lines = Vec::new();
        for permission in [Permissions::SCAN, Permissions::READ] {
            for (rules, inside) in &lists {
                let entries = rules.entries.iter().filter(|entry| {
                    entry.permissions.contains(permission)
                        || entry.only_hides && permission == Permissions::SCAN
                });
                lines.extend(entries.filter_map(|entry| line(rules, entry, inside)));
            }
        }
        let mut later = FxHashSet::default();
        lines.reverse();
        lines.retain(|line| later.insert(line.clone()));
        lines.reverse();
        lines
    }
}

/// An entry as seen from the directory `inside` its root, if it applies there.
fn line(rules: &Rules, entry: &Entry, inside: &str) -> Option<String> {
    let written = as_written(rules, entry);
    let tree = hidden_tree(rules, entry, written);
    let Pattern { body, shape } = tree.as_deref().map_or(written, Pattern::new);
    let (anchor, body) = match shape.anchored {
        false if body.starts_with(['#', '!']) => ("\\", body),
        false => ("", body),
        true if inside.is_empty() || body.starts_with("**/") => ("/", body),
        true => ("/", fold::relative_to(body, inside).filter(|rest| !rest.is_empty())?),
    };
    let negation = if entry.denies { "" } else { "!" };
    let slash = if shape.directory_only { "/" } else { "" };
    Some([negation, anchor, &glob::respell(body)?, slash].concat())
}

/// `/dist/` for a relaxed `dist/**`, which would hide the files even from a search of `dist`.
/// `None` if a `!` line brings back something in it.
fn hidden_tree(rules: &Rules, entry: &Entry, written: Pattern<'_>) -> Option<String> {
    let tree = bulk::named_part(written);
    let brings_back = |other: &Entry| {
        !other.denies
            && !other.permissions.is_empty()
            && fold::relative_to(rules.pattern(other).body, &fold(tree)).is_some()
    };
    (entry.only_hides && tree != written.body && !rules.entries.iter().any(brings_back))
        .then(|| format!("/{tree}/"))
}

/// ripgrep minds letter case, which folding has dropped from a pattern that is not ASCII.
fn as_written<'r>(rules: &'r Rules, entry: &Entry) -> Pattern<'r> {
    let folded = rules.pattern(entry);
    match Line::parse(rules.line(entry.position)) {
        Line::Deny(written, _) | Line::Lift(written, _)
            if Pattern::new(&fold(written)) == folded =>
        {
            Pattern::new(written)
        }
        _ => folded,
    }
}
