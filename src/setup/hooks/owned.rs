//! Files that are ours as a whole: a script or a plugin.
//!
//! Each ends in a checksum of the rest. One that no longer matches has been edited, and is kept
//! as a backup where it would have been replaced or removed.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::change::{self, Change, is_taken};
use crate::hosts::setup::MARKER;
use crate::setup::seal::checksum_of;

const SEAL: &str = "If you edit this file, `init` and `uninstall` keep a copy. Checksum:";

/// The checksums of what 0.1.0 wrote, which had no seal, without the line that names the binary.
const UNSEALED: [u32; 5] = [0x3b1f_6768, 0x72f7_810e, 0x8e83_7344, 0xaab4_31b6, 0xcfd2_338f];
const BINARY_LINES: [&str; 3] = ["guard=", "$guard = ", "const guard = "];

/// What would make `path` hold `text`.
pub(super) fn write(path: PathBuf, text: String) -> anyhow::Result<Vec<Change>> {
    ensure!(!is_taken(&path) || is_ours(&path)?, "{} is not shellfence's own", path.display());
    replace(path, &text, false)
}

/// As [`write`], for a file that is known to be ours or absent.
pub(super) fn replace(path: PathBuf, text: &str, executable: bool) -> anyhow::Result<Vec<Change>> {
    let after = sealed(&path, text);
    let before = change::read_lossy(&path)?;
    // git may check a file out with CRLF, which only the Unix kernel minds.
    let is_current = |before: &String| {
        if executable && cfg!(unix) {
            *before == after && which::which(&path).is_ok()
        } else if is_javascript(&path) {
            // Prettier drops the last semicolon even of a statement that it ignores.
            let bare = |line: &str| line.trim_end_matches(';').to_owned();
            before.lines().map(bare).eq(after.lines().map(bare))
        } else {
            before.lines().eq(after.lines())
        }
    };
    if before.as_ref().is_some_and(is_current) {
        return Ok(Vec::new());
    }
    let backup = before.as_ref().filter(|before| is_edited(before)).map(|_| move_aside(&path));
    let before = before.filter(|_| backup.is_none());
    let write = Change::Write { path, before, after: after.into(), executable };
    Ok(backup.into_iter().chain([write]).collect())
}

/// What would remove `path`, which holds `before`.
pub(super) fn remove(path: PathBuf, before: &str) -> Change {
    if is_edited(before) { move_aside(&path) } else { Change::Remove { path } }
}

pub(super) fn is_ours(path: &Path) -> anyhow::Result<bool> {
    Ok(change::read_lossy(path)?.is_some_and(|text| text.contains(MARKER)))
}

pub(super) fn sealed(path: &Path, text: &str) -> String {
    let (comment, text) = if is_javascript(path) {
        ("//", hidden_from_formatters(text))
    } else {
        ("#", text.to_owned())
    };
    format!("{text}{comment} {}\n", seal(text.lines()))
}

fn is_javascript(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "js")
}

/// A formatter would break the seal. Prettier can be told only statement by statement.
fn hidden_from_formatters(script: &str) -> String {
    let mut marked = String::from(
        "// deno-fmt-ignore-file\n// dprint-ignore-file\n\
         // biome-ignore-all format: generated\n/* eslint-disable */\n",
    );
    for line in script.split_inclusive('\n') {
        if line.starts_with(char::is_alphabetic) {
            marked.push_str("// prettier-ignore\n");
        }
        marked.push_str(line);
    }
    marked
}

fn seal<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    format!("{SEAL} {:08x}", checksum_of(lines))
}

fn is_edited(text: &str) -> bool {
    let mut lines = text.lines();
    let last = lines.next_back().unwrap_or_default();
    let is_sealed = last.trim_start_matches(['#', '/', ' ']) == seal(lines);
    let names_binary = |line: &str| BINARY_LINES.iter().any(|start| line.starts_with(start));
    let skipped = text.lines().position(names_binary);
    let rest = text.lines().enumerate().filter(|&(index, _)| Some(index) != skipped);
    !is_sealed && !UNSEALED.contains(&checksum_of(rest.map(|(_, line)| line)))
}

fn move_aside(path: &Path) -> Change {
    Change::Rename { path: path.to_owned(), to: change::backup_name(path) }
}
