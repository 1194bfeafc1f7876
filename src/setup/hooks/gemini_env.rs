//! Gemini CLI loads the nearest `.env` into its own environment, and so into the model's shell.
//!
//! Only the user's settings apply wherever it starts. `ignoreLocalEnv` there stops the loading in
//! every project, and would lock out a user who keeps Gemini's own key in such a file. That user
//! gets the project's other names in `excludedEnvVars`.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Installation, change, config};
use crate::model::path;

const IGNORE: (&str, &str) = ("advanced", "ignoreLocalEnv");
const EXCLUDE: (&str, &str) = ("advanced", "excludedEnvVars");
const KEYS: [&str; 3] = ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS"];
/// How the names start that Gemini CLI needs to sign in and connect.
const OWN_NAMES: [&str; 8] = [
    "GEMINI_",
    "GOOGLE_API_KEY",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "GOOGLE_CLOUD_",
    "GOOGLE_GEMINI_",
    "GOOGLE_GENAI_",
    "GOOGLE_VERTEX_",
    "HTTPS_PROXY",
];
/// How far below the root a `.env` is looked for.
const DEPTH: usize = 4;

/// What `init` put in the user's settings, for `uninstall` to take out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Added {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    ignore_local_env: bool,
    /// Some project has Gemini's own settings in its `.env`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    keeps_env: bool,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    excluded_env_vars: BTreeSet<String>,
}

impl Added {
    /// The user's settings without these.
    pub fn undo(&mut self, text: &str) -> anyhow::Result<String> {
        let Self { ignore_local_env, excluded_env_vars, .. } = std::mem::take(self);
        let mut text = text.to_owned();
        if ignore_local_env {
            text = config::with_setting(&text, IGNORE, None)?;
        }
        if !excluded_env_vars.is_empty() {
            let mut left = excluded(&config::parse(&text)?);
            left.retain(|name| !excluded_env_vars.contains(name));
            text =
                config::with_setting(&text, EXCLUDE, (!left.is_empty()).then_some(&json!(left)))?;
        }
        Ok(text)
    }
}

impl Installation {
    /// The user's settings, changed so that this project's `.env` stays out of the shell.
    pub(super) fn hide_env(&self, text: &str, added: &mut Added) -> anyhow::Result<String> {
        let names = self.env_names();
        let needs_file = names.iter().any(|name| is_own(name));
        let mut text = text.to_owned();
        if needs_file && std::mem::take(&mut added.ignore_local_env) {
            text = config::with_setting(&text, IGNORE, None)?;
        }
        let settings = config::parse(&text)?;
        added.keeps_env |= needs_file;
        if !added.keeps_env
            && settings[IGNORE.0][IGNORE.1].is_null()
            && self.signs_in_without_project(&settings)
        {
            added.ignore_local_env = true;
            return config::with_setting(&text, IGNORE, Some(&json!(true)));
        }
        let exposed = exposed(names, &settings);
        if exposed.is_empty() {
            return Ok(text);
        }
        added.excluded_env_vars.extend(exposed.iter().cloned());
        config::with_setting(&text, EXCLUDE, Some(&json!([excluded(&settings), exposed].concat())))
    }

    /// The names in this project's `.env` files that the user's settings let into the shell.
    pub(super) fn exposed_names(&self, settings: &Value) -> Vec<String> {
        exposed(self.env_names(), settings)
    }

    fn env_names(&self) -> BTreeSet<String> {
        if self.global {
            return BTreeSet::new();
        }
        let entries = ignore::WalkBuilder::new(&self.base).max_depth(Some(DEPTH)).build().flatten();
        entries
            .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir()))
            .flat_map(|folder| names_in(&folder.path().join(".env")))
            .collect()
    }

    fn signs_in_without_project(&self, settings: &Value) -> bool {
        let in_home = |file| Some(names_in(&path::to_os(&self.environment.expand(file)?)));
        let names = [".gemini/.env", ".env"].into_iter().filter_map(in_home).flatten();
        settings["security"]["auth"]["selectedType"] == "oauth-personal"
            || names.chain(self.environment.names()).any(|name| KEYS.contains(&&*name))
    }
}

fn is_own(name: &str) -> bool {
    OWN_NAMES.iter().any(|start| name.starts_with(start))
}

fn excluded(settings: &Value) -> Vec<String> {
    Vec::deserialize(&settings[EXCLUDE.0][EXCLUDE.1]).unwrap_or_default()
}

fn exposed(names: BTreeSet<String>, settings: &Value) -> Vec<String> {
    if settings[IGNORE.0][IGNORE.1] == true {
        return Vec::new();
    }
    let excluded = BTreeSet::from_iter(excluded(settings));
    names.into_iter().filter(|name| !is_own(name) && !excluded.contains(name)).collect()
}

/// Quoted values are passed over whole, so that no line of a key is taken for a name.
fn names_in(file: &Path) -> Vec<String> {
    let text = change::read_lossy(file).ok().flatten().unwrap_or_default();
    let assignment = regex::Regex::new(
        r#"(?mR)^\s*(?:export\s+)?([A-Za-z0-9_.-]+)(?:[ \t]*=|:[ \t])[ \t]*(?:"(?:\\.|[^"\\])*"|'[^']*'|`[^`]*`)?"#,
    );
    let assignment = assignment.expect("the pattern is valid");
    assignment.captures_iter(&text).map(|found| found[1].to_owned()).collect()
}
