//! The marked block of `.rgignore` that makes ripgrep skip what may not be read or scanned.
//!
//! Each function takes the file's current contents, which are empty if there is no file.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::model::bytes;
use crate::model::path;
use crate::policy::fold::{self, fold};
use crate::policy::line::{Line, Permissions};
use crate::policy::pattern::Pattern;
use crate::policy::reading::Place;
use crate::policy::rules::{Entry, Rules, Source};
use crate::policy::{POLICY_NAMES, Policies, PolicyError, glob};

const BEGIN: &str = "# BEGIN shellfence: mirrors the policy, and `shellfence init` rewrites it";
const END: &str = "# END shellfence";

/// `current` with the block for `root` refreshed, or added at the end.
pub fn mirrored(current: &str, policies: &Policies, root: &str) -> String {
    with_block(current, patterns(policies, root, None))
}

/// As [`mirrored`], for a file in any encoding. `draft` is an `.agentignore` that is about to be
/// written in `root`.
pub fn mirrored_bytes(
    current: &[u8],
    policies: &Policies,
    root: &str,
    home: Option<&str>,
    draft: Option<&str>,
) -> Result<Vec<u8>, PolicyError> {
    let name = POLICY_NAMES[0];
    let source =
        |text: &str| Source { name: name.into(), path: path::join(root, name), text: text.into() };
    let draft = draft.map(|text| Rules::load(source(text), Place { root, home })).transpose()?;
    let (read, unread) = as_ripgrep_reads(current);
    let read = with_block(&read, patterns(policies, root, draft.as_ref()));
    Ok([read.as_bytes(), &bytes_without_block(unread)].concat())
}

/// As [`without_block`], with every other byte kept.
pub fn bytes_without_block(current: &[u8]) -> Vec<u8> {
    let mark = if current.starts_with("\u{FEFF}".as_bytes()) { 3 } else { 0 };
    let text = without_block(&encoding_rs::mem::decode_latin1(&current[mark..]));
    [&current[..mark], &encoding_rs::mem::encode_latin1_lossy(&text)].concat()
}

/// The lines that ripgrep reads, and the rest: it gives up at the first that is not UTF-8, so the
/// block goes before that. Of UTF-16 it reads none, so that is recoded.
pub fn as_ripgrep_reads(current: &[u8]) -> (Cow<'_, str>, &[u8]) {
    if let (text, encoding, false) = encoding_rs::UTF_8.decode(current)
        && encoding != encoding_rs::UTF_8
    {
        return (text, &[]);
    }
    let lines = current.split_inclusive(|&byte| byte == b'\n');
    let length = lines.take_while(|line| str::from_utf8(line).is_ok()).map(<[u8]>::len).sum();
    (String::from_utf8_lossy(&current[..length]), &current[length..])
}

fn with_block(current: &str, patterns: Vec<String>) -> String {
    let newline = if current.contains("\r\n") { "\r\n" } else { "\n" };
    let lines = [vec![BEGIN.to_owned()], patterns, vec![END.to_owned()]].concat();
    let block = bytes::restore(&lines.join(newline)).into_owned() + newline;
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
fn patterns(policies: &Policies, root: &str, draft: Option<&Rules>) -> Vec<String> {
    let folded = fold(root);
    // The draft takes the place of the policy file that `root` has now.
    let is_replaced = |rules: &Rules| {
        let is_in_root =
            |file: &str| POLICY_NAMES.iter().any(|name| path::join(root, name) == file);
        draft.is_some() && rules.sources.first().is_some_and(|source| is_in_root(&source.path))
    };
    let in_force = policies.roots.of_site.iter().filter(|above| !is_replaced(&above.rules));
    let in_force = in_force.filter_map(|above| Some((&above.rules, above.relative(&folded)?)));
    let lists: Vec<_> = draft.map(|draft| (draft, "")).into_iter().chain(in_force).collect();
    let mut lines = Vec::new();
    for permission in [Permissions::SCAN, Permissions::READ] {
        for (rules, inside) in &lists {
            let entries = rules.entries.iter();
            let entries = entries.filter(|entry| entry.permissions.contains(permission));
            lines.extend(entries.filter_map(|entry| line(rules, entry, inside)));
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
