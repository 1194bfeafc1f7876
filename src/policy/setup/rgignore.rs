//! The marked block of `.rgignore` that makes ripgrep skip what may not be read or scanned.
//!
//! Each function takes the file's current text, which is empty if there is no file.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::policy::fold::{self, fold};
use crate::policy::line::{Line, Permissions};
use crate::policy::pattern::Pattern;
use crate::policy::rules::{Entry, Rules};
use crate::policy::{Policies, glob};

const BEGIN: &str = "# BEGIN shellfence: mirrors the policy, and `shellfence init` rewrites it";
const END: &str = "# END shellfence";

/// `current` with the block for `root` refreshed, or added at the end.
pub fn mirrored(current: &str, policies: &Policies, root: &str) -> String {
    let newline = if current.contains("\r\n") { "\r\n" } else { "\n" };
    let lines = [vec![BEGIN.to_owned()], patterns(policies, root), vec![END.to_owned()]].concat();
    let block = lines.join(newline) + newline;
    match find_block(current) {
        Some(old) => [&current[..old.start], &block, &current[old.end..]].concat(),
        None if current.is_empty() || current.ends_with('\n') => [current, &block].concat(),
        None => [current, newline, &block].concat(),
    }
}

/// `current` with only the user's own lines.
pub fn without_block(current: &str) -> String {
    let block = find_block(current).unwrap_or_default();
    [&current[..block.start], &current[block.end..]].concat()
}

pub fn has_block(current: &str) -> bool {
    find_block(current).is_some()
}

/// Whether there is a block, and the policy has changed since it was written.
pub fn is_stale(current: &str, policies: &Policies, root: &str) -> bool {
    has_block(current) && !mirrored(current, policies, root).lines().eq(current.lines())
}

/// If the end marker is lost, the lines after the first may be the user's, and are left out.
fn find_block(text: &str) -> Option<Range<usize>> {
    let mut end = text.len() - text.trim_start_matches('\u{FEFF}').len();
    let mut lines = text[end..].split_inclusive('\n').map(|line| {
        end += line.len();
        (end - line.len()..end, line.trim())
    });
    let (first, _) = lines.find(|(_, line)| line.starts_with("# BEGIN shellfence"))?;
    let last = lines.find(|(_, line)| *line == END).map_or(first.end, |(last, _)| last.end);
    Some(first.start..last)
}

/// Two last-match-wins lists as one. The read list comes last, so that no `!` line for scan
/// uncovers a file that may not be read.
fn patterns(policies: &Policies, root: &str) -> Vec<String> {
    let root = fold(root);
    let mut lines = Vec::new();
    for permission in [Permissions::SCAN, Permissions::READ] {
        for above in &policies.roots.of_site {
            let Some(inside) = above.relative(&root) else { continue };
            let entries = above.rules.entries.iter();
            let entries = entries.filter(|entry| entry.permissions.contains(permission));
            lines.extend(entries.filter_map(|entry| line(&above.rules, entry, inside)));
        }
    }
    let mut later = FxHashSet::default();
    lines.reverse();
    lines.retain(|line| later.insert(line.clone()));
    lines.reverse();
    lines
}

/// An entry as seen from the directory `inside` its root, if it applies there.
fn line(rules: &Rules, entry: &Entry, inside: &str) -> Option<String> {
    let Pattern { body, shape } = as_written(rules, entry);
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
