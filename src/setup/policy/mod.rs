//! The text of the files that `init` offers to write. Nothing here writes one.

mod evidence;
mod gaps;
mod others;
mod personal;
pub mod rgignore;
mod section;
mod starter;
mod survey;

pub use self::evidence::Certainty;
pub use self::gaps::gaps;
pub use self::others::{borrowed_section, over_tracked_files, unenforced};
pub use self::personal::personal_policy;
pub use self::section::add_section;
use self::section::relax_sections;
pub use self::starter::{Choice, packaging_lines, secret_lines, starter_policy, unprotected};
pub use self::survey::{Secret, Survey};
use crate::policy::{Draft, POLICY_NAMES, PolicyError};

/// The pattern for each kind of dotenv file, with a usual name of that kind.
const DOTENV_FILES: [(&str, &str); 4] =
    [(".env", ".env"), (".env.*", ".env.local"), ("*.env", "app.env"), (".dev.vars", ".dev.vars")];

const USABLE_HEADING: &str =
    "Programs may load these. The agent gets only `shellfence env show` and `shellfence env set`.";

/// An `.agentignore` that includes `root`'s `.clineignore` and relaxes the lines that only save
/// tokens, and frees env templates. `None` if there is neither to do.
pub fn relaxed_policy(root: &str, survey: &Survey) -> Result<Option<String>, PolicyError> {
    let [.., original_name] = POLICY_NAMES;
    let original = Draft::read(original_name, root)?;
    let sections = relax_sections(&original, root, survey);
    if sections.is_empty() {
        return Ok(None);
    }
    let mut text = including(original_name) + &sections;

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
pub fn usable_section(policy: &Draft, survey: &Survey) -> String {
    if policy.makes_anything_usable() {
        return String::new();
    }
    let denied = DOTENV_FILES.iter().filter(|&&(pattern, usual)| {
        let found = survey.secrets.iter().filter(|secret| secret.kind == Some(pattern));
        let found = found.map(|secret| &*secret.path);
        found.chain([usual]).any(|name| {
            // The directive would not reach into a denied directory.
            let above = name.rsplit_once('/').map_or("", |(above, _)| above);
            policy.denies_reading(name, false) && !policy.denies_reading(above, true)
        })
    });
    let mut text = String::new();
    add_section(&mut text, USABLE_HEADING, denied.map(|(pattern, _)| format!("!usable {pattern}")));
    text
}
