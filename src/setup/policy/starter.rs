//! The lines that protect the secrets which a survey found.

use std::collections::BTreeSet;

use super::evidence::{Certainty, kind_of};
use super::section::{DISPOSABLE_HEADING, add_section, without_idle_lines};
use super::survey::{Secret, Survey};
use crate::model::dotenv::TEMPLATE_ENDINGS;
use crate::model::path;
use crate::policy::{Draft, PolicyError, exact_pattern};

const HEADING: &str = "\
# What coding agents may not touch, in .gitignore syntax. A bare line denies everything.
# Add -r, -w, -x or -s to deny only reading, writing, executing or scanning, as in `vendor/ -w`.
";

/// Every starter policy has these, for the files that come later.
const ENV_FILES: [&str; 2] = [".env", ".env.*"];

/// A comment, since a `!` line would make ripgrep search a file that git ignores.
const DISMISSED: &str = "# Not secret:";

/// What the user has made of the survey.
#[derive(Default)]
pub struct Choice<'s> {
    pub protected: Vec<&'s Secret>,
    /// They were asked, and said no.
    pub dismissed: Vec<&'s Secret>,
    /// Nobody was asked, and they are probably harmless.
    pub undecided: Vec<&'s Secret>,
}

impl<'s> Choice<'s> {
    /// With no one to ask.
    pub fn by_default(secrets: impl IntoIterator<Item = &'s Secret>) -> Self {
        let (undecided, protected) =
            secrets.into_iter().partition(|secret| secret.certainty == Certainty::Possible);
        Self { protected, dismissed: Vec::new(), undecided }
    }
}

/// The secrets that `policy` leaves readable, but for those that its author has ruled on.
pub fn unprotected<'s>(survey: &'s Survey, policy: &Draft) -> Vec<&'s Secret> {
    let dismissed = policy.lines().filter_map(|line| line.strip_prefix(DISMISSED));
    let dismissed = BTreeSet::from_iter(dismissed.map(str::trim));
    let is_open = |secret: &&Secret| {
        // A file that was harmless when its `!` line was written may have been filled in since.
        let is_lifted =
            secret.certainty != Certainty::Sure && policy.line_for_reading(&secret.path).is_some();
        // `secrets/*` leaves the directory itself open.
        let inside = if secret.is_directory { "/x" } else { "" };
        !(policy.denies_reading(&format!("{}{inside}", secret.path), false)
            || is_lifted
            || dismissed.contains(&*secret.exact_pattern()))
    };
    survey.secrets.iter().filter(is_open).collect()
}

/// A first policy. `borrowed` is the section for other tools' rules.
pub fn starter_policy(
    root: &str,
    survey: &Survey,
    borrowed: &str,
    choice: &Choice<'_>,
) -> Result<String, PolicyError> {
    let theirs = Draft::parse(borrowed, root, None)?;
    let spared = choice.dismissed.iter().chain(&choice.undecided).map(|secret| &secret.path);
    // What another tool's file denies was meant to be denied.
    let harmless = survey.namesakes.iter().chain(spared);
    let harmless = Vec::from_iter(harmless.filter(|file| !theirs.denies_reading(file, false)));
    // One pattern also covers the next file of its kind, but is no use if a harmless one has it.
    let mut kinds = BTreeSet::from_iter(choice.protected.iter().filter_map(|secret| secret.kind));
    // The next `terraform apply` makes this copy.
    kinds.extend(kinds.contains("*.tfstate").then_some("*.tfstate.backup"));
    let is_telling = |kind: &&str| {
        !ENV_FILES.contains(kind) && harmless.iter().all(|file| kind_of(file) != Some(kind))
    };
    let kinds = Vec::from_iter(ENV_FILES.into_iter().chain(kinds.into_iter().filter(is_telling)));

    let mut text = format!("{HEADING}{borrowed}");
    let templates = TEMPLATE_ENDINGS.iter().map(|ending| format!("!.env.{ending}"));
    let by_name = kinds.iter().map(|&kind| kind.to_owned()).chain(templates);
    add_section(&mut text, "Secret by name, wherever they are.", by_name);

    let so_far = Draft::parse(&text, root, None)?;
    let environments = survey.dependencies.iter().filter(|tree| kind_of(tree).is_some());
    let lifted = harmless.into_iter().chain(environments);
    let lifted = lifted.filter(|file| so_far.denies_reading(file, false));
    let lifted = BTreeSet::from_iter(lifted.map(|file| format!("!{}", exact_pattern(file))));
    add_section(&mut text, "No secret in these, despite their names.", lifted);
    let in_packages = survey.dependency_patterns().into_iter().flat_map(|tree| {
        let start = if tree.starts_with('/') { "" } else { "**/" };
        let kinds = kinds.iter().filter(|kind| !theirs.enforces(kind));
        kinds.map(move |kind| format!("!{start}{tree}**/{kind}"))
    });
    add_section(&mut text, "Packages ship such files for their own tests.", in_packages);

    let so_far = Draft::parse(&text, root, None)?;
    let is_denied = |secret: &&Secret| so_far.denies_reading(&secret.path, secret.is_directory);
    let (covered, protected): (Vec<_>, _) = choice.protected.iter().copied().partition(is_denied);
    let is_unmarked = |secret: &&Secret| so_far.line_for_reading(&secret.path).is_none();
    let dismissed = choice.dismissed.iter().copied().filter(is_unmarked).collect();
    text += &secret_lines(&Choice { protected, dismissed, ..Choice::default() });

    let outputs = covered.iter().filter_map(|secret| secret.output_tree.as_deref());
    let mut disposable = survey.disposable_lines();
    disposable.extend(outputs.map(|tree| format!("!disposable {}/", exact_pattern(tree))));
    disposable.retain(|line| theirs.lines().all(|other| other != line));
    add_section(&mut text, DISPOSABLE_HEADING, disposable);
    without_idle_lines(&text, "", root)
}

/// Lines that name each path, so that they undo no other `!` line of a policy that they are added to.
pub fn secret_lines(choice: &Choice<'_>) -> String {
    let line = |secret: &&Secret| {
        // The build must still be able to replace and remove its copy.
        secret.exact_pattern() + if secret.output_tree.is_some() { " -r" } else { "" }
    };
    let mut text = String::new();
    add_section(&mut text, "Found in this workspace.", choice.protected.iter().map(line));
    let dismissed = choice.dismissed.iter().map(|it| format!("{DISMISSED} {}", it.exact_pattern()));
    add_section(&mut text, "`init` and `doctor` say no more about these.", dismissed);
    text
}

/// `!relax` lines for all of `azd`'s packaging list but its secrets. To `azd` they match nothing.
pub fn packaging_lines(policy: &Draft, survey: &Survey) -> String {
    let guards_secret = |pattern: &str| {
        let name = path::file_name(pattern.trim_end_matches('/'));
        let is_behind =
            |secret: &Secret| policy.line_for_reading(&secret.path) == Some((pattern, true));
        name == ".azure"
            || super::evidence::has_telling_name(name)
            || survey.secrets.iter().any(is_behind)
    };
    let patterns = policy.deny_lines().map(|(_, pattern)| pattern);
    let lines = patterns.filter(|it| !guards_secret(it)).map(|it| format!("!relax {it}"));
    let mut text = String::new();
    add_section(&mut text, "For shellfence: these are not deployed, but are not secret.", lines);
    text
}
