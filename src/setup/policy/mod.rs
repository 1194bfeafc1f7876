//! The text of the files that `init` offers to write. Nothing here writes one.

pub mod rgignore;

use std::collections::BTreeSet;

use crate::model::access::Permission;
use crate::model::path;
use crate::policy::bulk::{self, Bulk};
use crate::policy::fold::fold;
use crate::policy::line::{Line, Permissions};
use crate::policy::reading::Place;
use crate::policy::rules::{Rules, Source};
use crate::policy::survey::{self, Survey, exact_pattern};
use crate::policy::{POLICY_NAMES, PolicyError};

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
    let mut text = STARTER.to_owned();
    add_section(&mut text, "Found in this workspace.", found);
    add_section(&mut text, "A virtual environment, despite its name.", environments);
    add_section(&mut text, DISPOSABLE_HEADING, survey.disposable_lines());
    text
}

/// An `.agentignore` that includes `root`'s `.clineignore` and narrows the lines that only save
/// tokens to scan. `None` if it has no such line.
pub fn relaxed_policy(root: &str) -> Result<Option<String>, PolicyError> {
    let [relaxed_name, _, original_name] = POLICY_NAMES;
    let place = Place { root, home: None };
    let original =
        Rules::load(Source::read(original_name, path::join(root, original_name))?, place)?;
    let mut relaxed = BTreeSet::new();
    let mut disposable = BTreeSet::new();
    for readings in original.entries.chunk_by(|one, next| one.position == next.position) {
        let Line::Deny(written, permissions) = Line::parse(original.line(readings[0].position))
        else {
            continue;
        };
        // The line's own reading comes first, and means nothing if there is a second.
        let meant = &readings[usize::from(readings.len() > 1)..];
        let kinds = meant.iter().map(|entry| bulk::of_pattern(original.pattern(entry), root));
        let kinds: Option<Vec<_>> = kinds.collect();
        let Some(kinds) = kinds.filter(|_| permissions == Permissions::all()) else { continue };
        relaxed.insert(format!("!relax {written}"));
        for (entry, _) in meant.iter().zip(kinds).filter(|(_, kind)| *kind == Bulk::Dependencies) {
            let pattern = original.pattern(entry);
            let anchor = if pattern.shape.anchored { "/" } else { "" };
            disposable.insert(format!("!disposable {anchor}{}/", bulk::named_part(pattern)));
        }
    }
    if relaxed.is_empty() {
        return Ok(None);
    }
    let survey = Survey::of(root);
    disposable.extend(survey.disposable_lines());
    let mut text =
        format!("# Later edits to {original_name} still apply.\n!include {original_name}\n");
    let heading = "These lines only save tokens, so they hide from scans and stop nothing else.";
    add_section(&mut text, heading, relaxed);
    add_section(&mut text, DISPOSABLE_HEADING, disposable);

    let path = path::join(root, relaxed_name);
    let draft = Source { name: relaxed_name.to_owned(), path, text: text.clone() };
    let draft = Rules::load(draft, place)?;
    let exposed = survey.secrets.iter().filter(|secret| {
        let path = fold(&secret.path);
        let denies =
            |rules: &Rules| rules.denial(&path, Permission::Read, secret.is_directory).is_some();
        denies(&original) && !denies(&draft)
    });
    let heading = "Secrets that only one of those lines covered.";
    add_section(&mut text, heading, exposed.map(survey::Secret::exact_pattern));
    Ok(Some(text))
}

fn add_section(text: &mut String, heading: &str, lines: impl IntoIterator<Item = String>) {
    let lines: Vec<_> = lines.into_iter().collect();
    if !lines.is_empty() {
        text.push_str(&format!("\n# {heading}\n{}\n", lines.join("\n")));
    }
}
