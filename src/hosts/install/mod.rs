//! Registering the hook with a host, removing it, and finding out whether it works.

pub mod change;
mod config;
mod earlier;
mod launcher;
mod owned;
mod script;
mod status;
mod step;
mod transaction;

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};

pub use change::Change;
pub(super) use launcher::MARKER;
use launcher::{Launcher, NO_ANSWER};
pub use status::Status;

use super::Host;
use super::setup::{Form, TIMEOUT};
use crate::environment::Environment;
use crate::policy::POLICY_NAMES;
use crate::workspace::{git, path};

/// Where hooks go, and what they start.
#[derive(Clone, Debug)]
pub struct Installation {
    /// The project's root, or the home directory if `global`.
    pub base: PathBuf,
    pub global: bool,
    pub binary: PathBuf,
    /// Write the launchers for Windows.
    pub windows: bool,
    pub environment: Environment,
}

impl Installation {
    /// For this binary, in the home directory or in the project that holds the working directory.
    pub fn here(global: bool) -> anyhow::Result<Self> {
        let environment = Environment::Inherited;
        let home = environment.home().map(|home| path::to_os(&home).into_owned());
        let base = if global {
            home.context("there is no home directory")?
        } else {
            project_root(&std::env::current_dir()?, home.as_deref())
        };
        let running = std::env::current_exe().context("cannot find this binary")?;
        // A package manager's link outlives the version that it points to.
        let is_running = |found: &PathBuf| {
            found.is_absolute() && found.canonicalize().ok() == running.canonicalize().ok()
        };
        let binary = which::which("shellfence").ok().filter(is_running).unwrap_or(running);
        Ok(Self { base, global, binary, windows: cfg!(windows), environment })
    }

    /// The global installation that applies beside a project's.
    pub fn for_user(&self) -> Option<Self> {
        let home = self.environment.home().filter(|_| !self.global)?;
        Some(Self { base: path::to_os(&home).into_owned(), global: true, ..self.clone() })
    }

    /// Whether the project, the home directory or the `PATH` shows that `host` is in use.
    pub fn detects(&self, host: Host) -> bool {
        let home = self.environment.home().map(|home| path::to_os(&home).into_owned());
        let has_sign = |directory: &PathBuf| {
            host.setup().signs.iter().any(|sign| directory.join(sign).exists())
        };
        has_sign(&self.base)
            || home.as_ref().is_some_and(has_sign)
            || which::which_in(host.name(), self.environment.get("PATH"), &self.base).is_ok()
    }

    /// The file that holds the hook.
    pub fn hook_file(&self, host: Host) -> PathBuf {
        let (listed, place) = self.files(host).next().expect("every host lists a plain path");
        match host.setup().form {
            _ if !listed.ends_with('/') => place,
            Form::Script => self.script_file(host),
            Form::Plugin => place.join("shellfence.js"),
            Form::Grouped { .. } | Form::Listed { .. } => place.join("shellfence.json"),
        }
    }

    /// What would register the hook. Nothing, if that is already as it should be.
    pub fn register(&self, host: Host) -> anyhow::Result<Vec<Change>> {
        let file = self.hook_file(host);
        let launcher = self.launcher(host)?;
        match host.setup().form {
            Form::Script => self.register_script(host),
            Form::Plugin => owned::write(file, launcher.plugin()),
            Form::Grouped { event, matcher, timeout } => {
                let hook = json!({"type": "command", "command": self.command(launcher), "timeout": timeout});
                register_entry(file, &[event], &json!({"matcher": matcher, "hooks": [hook]}), false)
            }
            Form::Listed { events, versioned, shell_key, timeout_key } => {
                let mut entry = json!({});
                if shell_key == "bash" {
                    entry["type"] = "command".into();
                }
                let key =
                    if self.windows && shell_key == "bash" { "powershell" } else { shell_key };
                entry[key] = self.command(launcher).into();
                if let Some(key) = timeout_key {
                    entry[key] = TIMEOUT.into();
                }
                register_entry(file, events, &entry, versioned)
            }
        }
    }

    /// What would remove the hook, and put back any that it displaced.
    pub fn unregister(&self, host: Host) -> anyhow::Result<Vec<Change>> {
        let path = self.hook_file(host);
        let Some(before) = self.registration(host) else { return Ok(Vec::new()) };
        Ok(vec![match host.setup().form {
            Form::Script => return self.unregister_script(host),
            Form::Plugin => return owned::remove(path, before),
            Form::Grouped { .. } | Form::Listed { .. } => {
                let after = config::without_hook(&before).with_context(|| cannot_edit(&path))?;
                if config::is_blank(&after) && !path.is_symlink() {
                    Change::Remove { path }
                } else {
                    Change::Write { path, before: Some(before), after, executable: false }
                }
            }
        }])
    }

    pub fn is_registered(&self, host: Host) -> bool {
        self.registration(host).is_some()
    }

    /// The text of the hook's file, if our hook is in it.
    fn registration(&self, host: Host) -> Option<String> {
        owned::read(&self.hook_file(host)).ok()?.filter(|text| text.contains(NO_ANSWER))
    }

    /// The host's hook files and settings in this scope, as listed and as paths.
    fn files(&self, host: Host) -> impl Iterator<Item = (&'static str, PathBuf)> {
        let files = host.setup().files;
        let listed = if self.global { files.in_home } else { files.in_root };
        listed.iter().filter_map(|&listed| {
            let place = match listed.strip_prefix('$').and_then(|rest| rest.split_once('/')) {
                Some((variable, rest)) => {
                    path::to_os(&self.environment.directory(variable)?).join(rest)
                }
                None => self.base.join(listed),
            };
            Some((listed, place))
        })
    }

    fn launcher(&self, host: Host) -> anyhow::Result<Launcher<'_>> {
        let binary = self.binary.to_str();
        Ok(Launcher {
            host,
            binary: binary
                .with_context(|| format!("{} is not a UTF-8 path", self.binary.display()))?,
        })
    }

    fn command(&self, launcher: Launcher<'_>) -> String {
        if self.windows { launcher.windows_command() } else { launcher.unix_command() }
    }
}

fn register_entry(
    file: PathBuf,
    events: &[&str],
    entry: &Value,
    versioned: bool,
) -> anyhow::Result<Vec<Change>> {
    let before = change::read(&file)?;
    let after = config::with_hook(before.as_deref().unwrap_or("{}\n"), events, entry, versioned);
    let after = after.with_context(|| cannot_edit(&file))?;
    Ok(Change::between(file, before, Some(after)).into_iter().collect())
}

fn cannot_edit(file: &Path) -> String {
    format!("cannot parse {}", file.display())
}

/// The nearest directory with a policy or a repository, short of the home directory.
fn project_root(directory: &Path, home: Option<&Path>) -> PathBuf {
    let is_root = |above: &&Path| {
        git::is_top(above) || POLICY_NAMES.iter().any(|name| above.join(name).exists())
    };
    directory
        .ancestors()
        .take_while(|&above| Some(above) != home)
        .find(is_root)
        .unwrap_or(directory)
        .to_owned()
}
