//! The marked block of `.rgignore` that makes ripgrep skip what may not be read or scanned.
//!
//! Each function takes the file's current contents, which are empty if there is no file.

use std::borrow::Cow;
use std::ops::Range;

use crate::model::bytes;
use crate::policy::{Draft, Policies, PolicyError};
use crate::setup::seal::checksum_of;

const BEGIN: &str = "# BEGIN shellfence: mirrors the policy, and `shellfence init` rewrites it";
const SEAL: &str = "# If you edit this block, `init` and `uninstall` keep a copy. Checksum:";
const END: &str = "# END shellfence";

/// `current` with the block for `root` refreshed, or added at the end.
pub fn mirrored(current: &str, policies: &Policies, root: &str) -> String {
    with_block(current, policies.gitignore_lines(root, None))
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
    let draft = draft.map(|text| Draft::parse(text, root, home)).transpose()?;
    let (read, unread) = as_ripgrep_reads(current);
    let read = with_block(&read, policies.gitignore_lines(root, draft.as_ref()));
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
    let body =
        bytes::restore(&[vec![BEGIN.to_owned()], patterns].concat().join(newline)).into_owned();
    let block = [&body, &seal(body.lines()), END, ""].join(newline);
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
    has_block(current) && !unsealed(&mirrored(current, policies, root)).eq(unsealed(current))
}

/// Whether the block may hold lines of the user's. 0.1.0 wrote no seal, so there that is any line
/// which `fresh`, a file with today's block, lacks.
pub fn is_edited(current: &str, fresh: &str) -> bool {
    let block = &current[find_block(current).unwrap_or_default()];
    let body = || unsealed(block).filter(|line| line.trim() != END);
    let intact = seal(body());
    !block.lines().any(|line| line == intact)
        && body().any(|line| fresh.lines().all(|kept| kept != line))
}

fn seal<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    format!("{SEAL} {:08x}", checksum_of(lines))
}

fn unsealed(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.starts_with(SEAL))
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
