//! Groups of policy lines, each under a comment.

use std::collections::BTreeSet;

use crate::policy::Draft;

pub const DISPOSABLE_HEADING: &str =
    "These may be removed whole, whatever the files in them are called.";

/// The sections that relax those of `policy`'s lines which only save tokens.
pub fn relax_sections(policy: &Draft, root: &str) -> String {
    let mut relaxed = BTreeSet::new();
    let mut disposable = BTreeSet::new();
    for (pattern, trees) in policy.bulk_lines(root) {
        relaxed.insert(format!("!relax {pattern}"));
        disposable.extend(trees.iter().map(|tree| format!("!disposable {tree}")));
    }
    let mut text = String::new();
    let heading =
        "These lines only save tokens, so they hide files from searches and stop nothing.";
    add_section(&mut text, heading, relaxed);
    add_section(&mut text, DISPOSABLE_HEADING, disposable);
    text
}

pub fn add_section(text: &mut String, heading: &str, lines: impl IntoIterator<Item = String>) {
    let lines: Vec<_> = lines.into_iter().collect();
    if !lines.is_empty() {
        text.push_str(&format!("\n# {heading}\n{}\n", lines.join("\n")));
    }
}
