//! Groups of policy lines, each under a comment.

use std::collections::BTreeSet;

use super::survey::Survey;
use crate::policy::{Draft, PolicyError};

pub const DISPOSABLE_HEADING: &str =
    "These may be removed whole, whatever the files in them are called.";

/// The sections that relax those of `policy`'s lines which only save tokens, and free env
/// templates. Empty if there is neither to do.
pub fn relax_sections(policy: &Draft, root: &str, survey: &Survey) -> String {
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
    add_section(&mut text, "Templates, which hold no real values.", policy.template_lifts());
    if !text.is_empty() {
        disposable.extend(survey.disposable_lines());
        add_section(&mut text, DISPOSABLE_HEADING, disposable);
    }
    text
}

/// `text` without the lines that `lint` would object to once `rest` follows it, and without the
/// headings that this leaves alone.
pub fn without_idle_lines(text: &str, rest: &str, root: &str) -> Result<String, PolicyError> {
    let idle = Draft::parse(&format!("{text}{rest}"), root, None)?.idle_lines();
    let lines = Vec::from_iter(text.lines().zip(1..).filter(|(_, number)| !idle.contains(number)));
    let sections = lines.chunk_by(|_, (next, _)| !next.is_empty());
    let sections = sections.filter(|section| !matches!(section, [("", _), _]));
    Ok(sections.flatten().map(|(line, _)| format!("{line}\n")).collect())
}

pub fn add_section(text: &mut String, heading: &str, lines: impl IntoIterator<Item = String>) {
    let lines: Vec<_> = lines.into_iter().collect();
    if !lines.is_empty() {
        text.push_str(&format!("\n# {heading}\n{}\n", lines.join("\n")));
    }
}
