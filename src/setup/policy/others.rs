//! The rules that a project has already written for other tools.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::evidence::has_telling_name;
use super::section::{add_section, relax_sections, without_idle_lines};
use super::survey::{GitFiles, Survey};
use crate::model::path;
use crate::policy::{Draft, PolicyError, read_text};

const IGNORE_FILES: [&str; 7] = [
    ".cursorignore",
    ".claudeignore",
    ".geminiignore",
    ".aiignore",
    ".aiexclude",
    ".rooignore",
    ".codeiumignore",
];
const CLAUDE_SETTINGS: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];

/// Claude Code's tools that take a path, with the attributes for a rule that denies one.
const CLAUDE_TOOLS: [(&str, &str); 4] =
    [("Read", ""), ("Edit", " -w"), ("Write", " -w"), ("MultiEdit", " -w")];

/// Another tool's file, with its rules that are not in force as policy lines.
pub struct Unenforced {
    pub file: &'static str,
    pub lines: Vec<String>,
}

pub fn unenforced(root: &str, policy: &Draft) -> Result<Vec<Unenforced>, PolicyError> {
    let mut found = Vec::new();
    for file in IGNORE_FILES.into_iter().chain(CLAUDE_SETTINGS) {
        let absolute = path::join(root, file);
        let mut lines: Vec<String> = if !path::to_os(&absolute).is_file() {
            continue;
        } else if IGNORE_FILES.contains(&file) {
            Draft::read(file, root)?.deny_lines().map(|(line, _)| line.to_owned()).collect()
        } else {
            claude_lines(&read_text(&absolute).unwrap_or_default(), root)
        };
        if lines.iter().any(|line| line.contains(char::REPLACEMENT_CHARACTER)) {
            let problem = "a deny rule is not UTF-8 text; save the whole file as UTF-8".to_owned();
            return Err(PolicyError { file: file.to_owned(), problem });
        }
        lines.retain(|line| !policy.enforces(line));
        if !lines.is_empty() {
            found.push(Unenforced { file, lines });
        }
    }
    Ok(found)
}

/// Settings that cannot be parsed have no rule in force in Claude Code either.
fn claude_lines(settings: &str, root: &str) -> Vec<String> {
    let settings: Value =
        jsonc_parser::parse_to_serde_value(settings, &Default::default()).unwrap_or_default();
    let rules = settings["permissions"]["deny"].as_array().into_iter().flatten();
    rules.filter_map(|rule| claude_line(rule.as_str()?, root)).collect()
}

/// `None` for a rule that is about no file in the project.
fn claude_line(rule: &str, root: &str) -> Option<String> {
    let (tool, written) = rule.trim().strip_suffix(')')?.split_once('(')?;
    let (_, attributes) = CLAUDE_TOOLS.iter().find(|(name, _)| *name == tool)?;
    let pattern = match written.trim() {
        anywhere if anywhere.starts_with("//**/") => anywhere[2..].to_owned(),
        absolute if absolute.starts_with("//") => {
            format!("/{}", path::relative_to(&absolute[1..], root)?)
        }
        relative if relative.starts_with("./") => relative[1..].to_owned(),
        other if other.starts_with(['~', '!', '#']) || other.starts_with("../") => return None,
        other => other.to_owned(),
    };
    // A rule for every file switches a tool off, and says nothing of any file.
    let is_usable =
        !pattern.trim_matches(['/', '*']).is_empty() && !pattern.contains(char::is_control);
    is_usable.then(|| pattern + attributes)
}

/// A committed policy that includes a file which other clones lack would stop every call there.
fn may_include(file: &str, git: &GitFiles) -> bool {
    IGNORE_FILES.contains(&file) && (!git.is_repository || git.tracked.contains(file))
}

/// The lines that put `sources` in force. They go before the policy's `own` text, so that no `!`
/// line of another tool's lifts a rule of ours.
pub fn borrowed_section(
    root: &str,
    survey: &Survey,
    sources: &[Unenforced],
    own: &str,
) -> Result<String, PolicyError> {
    let (included, copied): (Vec<_>, Vec<_>) =
        sources.iter().partition(|source| may_include(source.file, &survey.git));
    let mut text = String::new();
    let includes = included.iter().map(|source| format!("!include {}", source.file));
    add_section(&mut text, "Other tools' files. Later edits to them apply too.", includes);
    let names = Vec::from_iter(copied.iter().map(|source| source.file)).join(" and ");
    let lines = copied.iter().flat_map(|source| source.lines.clone());
    add_section(&mut text, &format!("Copied from {names}."), lines);
    if text.is_empty() {
        return Ok(text);
    }
    text = without_idle_lines(&text, "", root)?;
    text += &relax_sections(&Draft::parse(&text, root, None)?, root, survey);
    without_idle_lines(&text, own, root)
}

/// The patterns in `section` that cover tracked files in which no secret was seen, with how many.
/// Only the user knows whether those are private or merely long.
pub fn over_tracked_files(section: &Draft, survey: &Survey) -> BTreeMap<String, usize> {
    let denying = |file: &str| section.line_for_reading(file).filter(|it| it.1).map(|it| it.0);
    let needed = BTreeSet::from_iter(survey.secrets.iter().filter_map(|it| denying(&it.path)));
    let mut counts = BTreeMap::new();
    for pattern in survey.git.tracked.iter().filter_map(|file| denying(file)) {
        if !needed.contains(pattern) && !has_telling_name(pattern.trim_end_matches(['/', '*'])) {
            *counts.entry(pattern.to_owned()).or_default() += 1;
        }
    }
    counts
}
