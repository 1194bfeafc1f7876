//! Whether a registered hook will really fire.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::launcher::{self, IF_MISSING, PROGRAM};
use super::{Installation, change, config, owned, places, script};
use crate::hosts::setup::Form;
use crate::hosts::{Host, cline};
use crate::model::path;

type IsOfType = fn(&Value) -> bool;

/// The types of Claude Code's commonest settings, for when it is not there to be asked.
const CLAUDE_TYPES: [(&str, IsOfType, &[&str]); 5] = [
    ("a number", Value::is_number, &["/cleanupPeriodDays"]),
    ("a string", Value::is_string, &["/model", "/apiKeyHelper", "/outputStyle"]),
    ("true or false", Value::is_boolean, &["/includeCoAuthoredBy", "/disableAllHooks"]),
    ("an object", Value::is_object, &["/permissions", "/env"]),
    ("a list", Value::is_array, &["/permissions/allow", "/permissions/deny", "/permissions/ask"]),
];

/// What stands between a registered hook and its firing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// Reasons why it does not.
    pub faults: Vec<String>,
    /// What cannot be seen from here, or works less well than it could.
    pub notes: Vec<String>,
    /// Where a secret that a program prints still reaches the model.
    pub exposed: Vec<String>,
}

impl Installation {
    /// For this scope and the user's together.
    pub fn status(&self, host: Host) -> Status {
        let setup = host.setup();
        let user = self.for_user();
        let scopes = || [self].into_iter().chain(&user);
        let hook_files: Vec<_> = scopes().flat_map(|scope| scope.hook_files(host)).collect();
        let mut status = Status::default();
        for (_, file) in scopes().flat_map(|scope| scope.files(host)) {
            let causes = settings_in(&file).map(|settings| switches(host, &settings));
            for cause in causes.unwrap_or_default() {
                status.faults.push(format!("{} switches hooks off: {cause}", file.display()));
            }
        }
        if let Some(name) = setup.off_variable
            && self
                .environment
                .get(name)
                .is_some_and(|value| !["", "0", "false"].contains(&&*value))
        {
            status.faults.push(format!("{name} is set, which switches hooks off"));
        }
        for file in &hook_files {
            status.faults.extend(self.fault_in(host, file));
        }
        status.faults.extend(self.node_in_the_way());
        status.notes.extend(self.stale_copy());
        status.exposed.extend(setup.masking.exposed.iter().map(|&text| text.to_owned()));
        if setup.form == Form::Script {
            status.notes.extend(hook_files.iter().flat_map(|file| self.taken_scripts(host, file)));
        }
        match host {
            Host::Claude => {
                status.faults.extend(self.rejected_by_claude(&hook_files));
                status.exposed.extend(self.exposed_without_prefix());
            }
            Host::Cline => self.check_cline(&mut status),
            Host::Gemini => status.faults.extend(self.loaded_by_gemini()),
            _ => {}
        }
        let has_personal = self.local_file(host).is_some_and(|file| hook_files.contains(&file))
            || user.is_none_or(|user| !user.hook_files(host).is_empty());
        if !has_personal {
            status.notes.push(format!(
                "only the project has the hook, so {} can miss it in a subdirectory or on an older \
                 commit; `shellfence init` adds your own, and changes no tracked file",
                host.name()
            ));
        }
        status.notes.extend(setup.needs.map(str::to_owned));
        status
    }

    fn fault_in(&self, host: Host, file: &Path) -> Option<String> {
        let text = places::registration(file)?;
        let setup = host.setup();
        let fault = if matches!(setup.form, Form::Grouped { .. } | Form::Listed { .. })
            && !setup.reads_comments
            && serde_json::from_str::<Value>(&text).is_err()
        {
            "is not plain JSON, so the host may ignore it"
        } else if text.contains(IF_MISSING) && self.on_path().is_none() {
            "starts shellfence from the PATH, so every call is refused until you put it there"
        } else {
            return None;
        };
        Some(format!("{} {fault}", file.display()))
    }

    /// The user's own scripts beside `hook`, which have the names that ours need.
    fn taken_scripts(&self, host: Host, hook: &Path) -> Vec<String> {
        let scripts = script::later_scripts(host, &hook.with_file_name("")).into_iter();
        scripts
            .filter(|(_, file)| file.extension().is_some() == self.windows)
            .filter(|(_, file)| file.exists() && !owned::is_ours(file).unwrap_or_default())
            .map(|(launcher, file)| {
                format!(
                    "{} is your own, so in the extension shellfence does not see that event; \
                     have it pipe its input to `{PROGRAM} {}`",
                    file.display(),
                    launcher.arguments()
                )
            })
            .collect()
    }

    /// Claude Code drops a whole file for one value that its schema rejects.
    fn rejected_by_claude(&self, hook_files: &[PathBuf]) -> Vec<String> {
        let report = self.ask_claude().unwrap_or_default();
        let rejection = |file: &PathBuf| {
            let start = format!("- {} ", file.display());
            let mut problems = report.lines().filter_map(|line| line.strip_prefix(&start));
            // A bad permission rule costs only that rule.
            let told = problems.find(|problem| !problem.contains("was skipped"));
            let cause = told
                .map(|problem| problem.trim_start_matches(['›', ' ']).to_owned())
                .or_else(|| mistyped(&settings_in(file)?))?;
            Some(format!("Claude Code ignores {}, and the hook in it: {cause}", file.display()))
        };
        hook_files.iter().filter_map(rejection).collect()
    }

    /// `claude doctor` lists invalid settings, and starts no session.
    fn ask_claude(&self) -> Option<String> {
        let mut command = Command::new(self.find(Host::Claude.name())?);
        command.arg("doctor").current_dir(&self.base);
        command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        Some(self.run(command, "", tempfile::tempdir().ok()?.path()).ok()?.0)
    }

    fn loaded_by_gemini(&self) -> Option<String> {
        let settings = settings_in(&self.for_user()?.hook_file(Host::Gemini)).unwrap_or_default();
        let names = self.exposed_names(&settings);
        (!names.is_empty()).then(|| {
            format!(
                "Gemini CLI loads {} of the names in .env into the model's shell; run `shellfence init`",
                names.len()
            )
        })
    }

    fn check_cline(&self, status: &mut Status) {
        if let Some(other) = cline::other_hook(&[path::from_os(&self.base)], &self.environment) {
            status.notes.push(format!(
                "{} could undo a refusal, so on Cline CLI a denial ends the run",
                other.display()
            ));
        }
        if self.windows {
            status.notes.push("Cline CLI runs the hook only if PowerShell's execution policy allows local scripts".to_owned());
        }
    }
}

/// Each setting that switches our hook off.
fn switches(host: Host, settings: &Value) -> Vec<String> {
    let switches = host.setup().off_switches.iter();
    let mut causes: Vec<_> = switches
        .filter(|(pointer, off)| settings.pointer(pointer) == Some(&Value::Bool(*off)))
        .map(|(pointer, off)| format!("{} is {off}", dotted(pointer)))
        .collect();
    // Gemini CLI lists a hook by its name, or else by its command.
    let is_ours =
        |hook: &Value| hook.as_str().is_some_and(|hook| hook == PROGRAM || launcher::is_in(hook));
    if settings["hooksConfig"]["disabled"].as_array().is_some_and(|hooks| hooks.iter().any(is_ours))
    {
        causes.push("hooksConfig.disabled lists it".to_owned());
    }
    causes
}

fn mistyped(settings: &Value) -> Option<String> {
    CLAUDE_TYPES.iter().find_map(|(kind, is_right, pointers)| {
        let is_wrong =
            |pointer: &&&str| settings.pointer(pointer).is_some_and(|value| !is_right(value));
        Some(format!("{} must be {kind}", dotted(pointers.iter().find(is_wrong)?)))
    })
}

fn dotted(pointer: &str) -> String {
    pointer[1..].replace('/', ".")
}

pub(super) fn settings_in(file: &Path) -> Option<Value> {
    let text = change::read(file).ok()??;
    if file.extension()? == "toml" { toml::from_str(&text).ok() } else { config::parse(&text).ok() }
}
