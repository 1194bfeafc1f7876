//! The text of the files that `init` offers to write. Nothing here writes one.

pub mod rgignore;
mod survey;

use std::collections::BTreeSet;

use self::survey::Survey;
use crate::model::path;
use crate::policy::{Draft, POLICY_NAMES, PolicyError, exact_pattern};

const STARTER: &str = "\
# What coding agents may not touch, in .gitignore syntax. A bare line denies everything.
# Add -r, -w, -x or -s to deny only reading, writing, executing or scanning, as in `vendor/ -w`.

.env
.env.*
!.env.example
!.env.sample
!.env.template
!.env.dist
";

/// The pattern for each kind of dotenv file, with a usual name of that kind.
const DOTENV_FILES: [(&str, &str); 4] =
    [(".env", ".env"), (".env.*", ".env.local"), ("*.env", "app.env"), (".dev.vars", ".dev.vars")];

const USABLE_HEADING: &str =
    "Programs may load these. The agent gets only `shellfence env show` and `shellfence env set`.";

const DISPOSABLE_HEADING: &str =
    "These may be removed whole, whatever the files in them are called.";

/// A first policy for the workspace at `root`: environment files, and the secrets found there.
pub fn starter_policy(root: &str) -> String {
    let survey = Survey::of(root);
    let found: BTreeSet<_> = (survey.secrets.iter().filter(|secret| !secret.is_in_dependencies))
        .map(|secret| secret.kind.map_or_else(|| secret.exact_pattern(), str::to_owned))
        .filter(|pattern| STARTER.lines().all(|line| line != pattern))
        .collect();
    let environments = (survey.dependencies.iter())
        .filter(|tree| path::file_name(tree).starts_with(".env"))
        .map(|tree| format!("!{}/", exact_pattern(tree)));
    let usable = (DOTENV_FILES.iter().map(|&(pattern, _)| pattern))
        .filter(|&pattern| found.contains(pattern) || STARTER.lines().any(|line| line == pattern));
    let usable = Vec::from_iter(usable.map(|pattern| format!("!usable {pattern}")));
    let mut text = STARTER.to_owned();
    add_section(&mut text, "Found in this workspace.", found);
    add_section(&mut text, "A virtual environment, despite its name.", environments);
    add_section(&mut text, USABLE_HEADING, usable);
    add_section(&mut text, DISPOSABLE_HEADING, survey.disposable_lines());
    text
}

/// An `.agentignore` that includes `root`'s `.clineignore` and relaxes the lines that only save
/// tokens, and frees env templates. `None` if there is neither to do.
pub fn relaxed_policy(root: &str) -> Result<Option<String>, PolicyError> {
    let [.., original_name] = POLICY_NAMES;
    let original = Draft::read(original_name, root)?;
    let mut relaxed = BTreeSet::new();
    let mut disposable = BTreeSet::new();
    for (pattern, trees) in original.bulk_lines(root) {
        relaxed.insert(format!("!relax {pattern}"));
        disposable.extend(trees.iter().map(|tree| format!("!disposable {tree}")));
    }
    let templates = original.template_lifts();
    if relaxed.is_empty() && templates.is_empty() {
        return Ok(None);
    }
    let survey = Survey::of(root);
    disposable.extend(survey.disposable_lines());
    let mut text = including(original_name);
    let heading =
        "These lines only save tokens, so they hide files from searches and stop nothing.";
    add_section(&mut text, heading, relaxed);
    add_section(&mut text, "Templates, which hold no real values.", templates);
    add_section(&mut text, DISPOSABLE_HEADING, disposable);

    let draft = Draft::parse(&text, root, None)?;
    let exposed = survey.secrets.iter().filter(|secret| {
        let denies = |policy: &Draft| policy.denies_reading(&secret.path, secret.is_directory);
        denies(&original) && !denies(&draft)
    });
    let heading = "Secrets that only one of those lines covered.";
    add_section(&mut text, heading, exposed.map(survey::Secret::exact_pattern));
    Ok(Some(text))
}

/// An `.agentignore` that says just what the policy file `name` does.
pub fn including(name: &str) -> String {
    format!("# Later edits to {name} still apply.\n!include {name}\n")
}

/// The lines that make usable the dotenv files which `policy` denies. There are none if it has a
/// `!usable` line, since its author has then chosen.
pub fn usable_section(policy: &Draft, root: &str) -> Vec<String> {
    if policy.makes_anything_usable() {
        return Vec::new();
    }
    let survey = Survey::of(root);
    let denied = DOTENV_FILES.iter().filter(|&&(pattern, usual)| {
        let found = survey.secrets.iter().filter(|secret| secret.kind == Some(pattern));
        let found = found.filter(|secret| !secret.is_in_dependencies).map(|secret| &*secret.path);
        found.chain([usual]).any(|name| {
            // The directive would not reach into a denied directory.
            let above = name.rsplit_once('/').map_or("", |(above, _)| above);
            policy.denies_reading(name, false) && !policy.denies_reading(above, true)
        })
    });
    let mut text = String::new();
    add_section(&mut text, USABLE_HEADING, denied.map(|(pattern, _)| format!("!usable {pattern}")));
    text.lines().map(str::to_owned).collect()
}

fn add_section(text: &mut String, heading: &str, lines: impl IntoIterator<Item = String>) {
    let lines: Vec<_> = lines.into_iter().collect();
    if !lines.is_empty() {
        text.push_str(&format!("\n# {heading}\n{}\n", lines.join("\n")));
    }
}
