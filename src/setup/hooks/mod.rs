//! Registering the hook with a host, removing it, and finding out whether it works.

pub mod change;
mod config;
mod displaced;
mod gemini_env;
mod launcher;
mod owned;
mod packaged;
mod personal;
mod places;
mod prefix;
mod script;
mod self_test;
mod status;
mod step;
mod transaction;

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::json;

pub use change::Change;
pub use launcher::IF_MISSING;
use launcher::{Launcher, PROGRAM};
use personal::{Record, exclude_local_settings, is_ignored};

use crate::hosts::setup::{Form, MARKER};
use crate::hosts::{Event, Host};
use crate::model::environment::Environment;
use crate::model::path;
use crate::policy::POLICY_NAMES;
use crate::workspace::git;

/// Where hooks go, and what they start.
#[derive(Clone, Debug)]
pub struct Installation {
    /// The project's root, or the home directory if `global`.
    pub base: PathBuf,
    pub global: bool,
    pub binary: PathBuf,
    /// This machine runs the launchers for Windows.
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
        let is_running = |found: &PathBuf| found.is_absolute() && is_same_file(found, &running);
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
        let has_sign =
            |scope: &Self| host.setup().signs.iter().any(|it| scope.base.join(it).exists());
        has_sign(self)
            || self.for_user().as_ref().is_some_and(has_sign)
            || which::which_in(host.name(), self.environment.get("PATH"), &self.base).is_ok()
    }

    /// What would register the hook. Nothing, if that is already as it should be.
    pub fn register(&self, host: Host) -> anyhow::Result<Vec<Change>> {
        if let Some(fault) = self.node_in_the_way() {
            anyhow::bail!(fault);
        }
        let user = self.user();
        anyhow::ensure!(
            (cfg!(unix) && user.is_some()) || self.on_path().is_some(),
            "hooks start {PROGRAM} from the PATH; put {} in a folder that is always on it",
            self.binary.display()
        );
        let mut changes = Vec::new();
        if !self.is_home() {
            for file in self.places(host) {
                changes.extend(self.register_in(host, file)?);
            }
            changes.extend(self.write_plugin(host)?);
            if self.local_file(host).is_some_and(|file| !file.exists() || !is_ignored(&self.base)) {
                changes.extend(exclude_local_settings(&self.base, true)?);
            }
        }
        if let Some(user) = &user {
            let mut record = user.record(host)?;
            if self.global {
                record.global = true;
            } else {
                record.projects.insert(path::from_os(&self.base));
            }
            changes.extend(user.write_personal_scripts(host)?);
            if self.local_file(host).is_none() {
                changes.extend(self.register_for_user(user, host, &mut record)?);
            }
            changes.extend(user.keep(host, &record)?);
        }
        Ok(changes)
    }

    fn register_for_user(
        &self,
        user: &Self,
        host: Host,
        record: &mut Record,
    ) -> anyhow::Result<Vec<Change>> {
        let mut changes = Vec::new();
        for file in user.places(host) {
            changes.extend(match host.setup().form {
                Form::Grouped { .. } | Form::Listed { .. } => edit(host, file, |text| {
                    // With the binary gone, a direct hook would stop the user's other projects.
                    let text =
                        with_either_hook(host, text, self.global && user.starts_directly(host))?;
                    match host {
                        Host::Gemini => self.hide_env(&text, &mut record.added),
                        Host::Claude => user.with_prefix(&text),
                        _ => Ok(text),
                    }
                })?,
                _ => user.register_in(host, file)?,
            });
        }
        changes.extend(user.write_plugin(host)?);
        Ok(changes)
    }

    fn write_plugin(&self, host: Host) -> anyhow::Result<Vec<Change>> {
        let write = |file| owned::write(file, Launcher::of(host).plugin());
        self.plugin_file(host).map_or(Ok(Vec::new()), write)
    }

    fn register_in(&self, host: Host, file: PathBuf) -> anyhow::Result<Vec<Change>> {
        match host.setup().form {
            Form::Script => self.register_script(host, &file),
            Form::Plugin => owned::write(file, Launcher::of(host).plugin()),
            Form::Grouped { .. } | Form::Listed { .. } => {
                let is_local = self.local_file(host).as_ref() == Some(&file);
                edit(host, file, |text| {
                    let text = with_either_hook(host, text, self.starts_directly(host))?;
                    if is_local { self.with_prefix(&text) } else { Ok(text) }
                })
            }
        }
    }

    /// Whether a new hook in this scope is the direct one. A host runs equal hooks only once, so
    /// it follows the one that is there.
    fn starts_directly(&self, host: Host) -> bool {
        let text = places::registration(&self.hook_file(host)).unwrap_or_default();
        let kept = [true, false].into_iter().find(|&direct| has_hook(host, &text, direct));
        kept.unwrap_or_else(|| self.on_path().is_some())
    }

    /// What would remove the hook, and put back any that it displaced. What other projects use
    /// stays.
    pub fn unregister(&self, host: Host) -> anyhow::Result<Vec<Change>> {
        let mut changes = Vec::new();
        if !self.is_home() {
            changes = self.unregister_files(host, |text| Ok(text.to_owned()))?;
            let removal = self.local_file(host).map(|path| Change::Remove { path });
            if removal.is_some_and(|removal| changes.contains(&removal)) {
                changes.extend(exclude_local_settings(&self.base, false)?);
            }
        }
        if let Some(user) = self.user() {
            let mut record = user.record(host)?;
            record.projects.remove(&path::from_os(&self.base));
            if self.global {
                record.global = false;
                // A missing project may only have moved, so it is forgotten only here.
                record.projects.retain(|root| path::to_os(root).exists());
            }
            if !record.needs_user_hook(host) {
                changes.extend(user.unregister_files(host, |text| record.added.undo(text))?);
            }
            changes.extend(user.keep(host, &record)?);
        }
        Ok(changes)
    }

    /// `undo` takes whatever else is ours out of settings.
    fn unregister_files(
        &self,
        host: Host,
        mut undo: impl FnMut(&str) -> anyhow::Result<String>,
    ) -> anyhow::Result<Vec<Change>> {
        let mut changes = Vec::new();
        for (path, before) in self.registrations(host) {
            changes.extend(match host.setup().form {
                Form::Script => script::unregister(host, &path)?,
                Form::Plugin => vec![owned::remove(path, &before)],
                Form::Grouped { .. } | Form::Listed { .. } => {
                    let after = config::without_hook(&before)
                        .and_then(|text| prefix::without_prefix(&text))
                        .and_then(|text| undo(&text));
                    let after = after.with_context(|| cannot_edit(&path))?;
                    let backup = backup_for(host, &path, &before, &after)?;
                    let after =
                        Some(after).filter(|text| !config::is_blank(text) || path.is_symlink());
                    backup.into_iter().chain(Change::between(path, Some(before), after)).collect()
                }
            });
        }
        if let Some(path) = self.plugin_file(host)
            && let Some(before) = change::read_lossy(&path)?.filter(|text| text.contains(MARKER))
        {
            changes.push(owned::remove(path, &before));
        }
        Ok(changes)
    }

    /// Whether `uninstall` has anything to undo in this scope.
    pub fn is_registered(&self, host: Host) -> bool {
        let record = self.users_record(host);
        !self.registrations(host).is_empty()
            || record.projects.contains(&path::from_os(&self.base))
            || (self.global && record != Record::default())
    }

    /// The other projects for whose sake `uninstall` leaves the hook in the user's settings.
    pub fn other_users(&self, host: Host) -> Vec<String> {
        let own = path::from_os(&self.base);
        self.users_record(host).dependants(host).filter(|root| **root != own).cloned().collect()
    }

    fn users_record(&self, host: Host) -> Record {
        self.user().and_then(|user| user.record(host).ok()).unwrap_or_default()
    }

    /// The path by which the user's own scripts start the binary.
    fn binary_text(&self) -> anyhow::Result<String> {
        let binary = self.needed_copy().unwrap_or_else(|| self.binary.clone());
        let text = binary.to_str().map(str::to_owned);
        text.with_context(|| format!("{} is not a UTF-8 path", binary.display()))
    }

    /// The global installation, which may be this one.
    fn user(&self) -> Option<Self> {
        if self.global { Some(self.clone()) } else { self.for_user() }
    }

    fn is_home(&self) -> bool {
        self.user().is_some_and(|user| user.base == self.base)
    }
}

/// A host's settings, with our hook as it should be.
fn with_hook(host: Host, text: &str, direct: bool) -> anyhow::Result<String> {
    let form = host.setup().form;
    let entries = |launcher: Launcher| {
        let direct = launcher.direct_hook().filter(|_| direct);
        let hooks = direct.map_or_else(|| launcher.hooks(), |hook| vec![hook]);
        let entries = match (form, launcher.slot.event) {
            (Form::Grouped { matcher }, Event::BeforeTool | Event::AfterTool) => {
                vec![json!({"matcher": matcher, "hooks": hooks})]
            }
            (Form::Grouped { .. }, _) => vec![json!({"hooks": hooks})],
            _ => hooks,
        };
        (launcher.slot.name, entries)
    };
    let versioned = form == Form::Listed { versioned: true };
    config::with_hook(text, Launcher::each(host).map(entries), versioned)
}

/// Either kind of hook is left as it is, so that a team-mate's `init` changes nothing.
fn with_either_hook(host: Host, text: &str, direct: bool) -> anyhow::Result<String> {
    if has_hook(host, text, !direct) { Ok(text.to_owned()) } else { with_hook(host, text, direct) }
}

fn has_hook(host: Host, text: &str, direct: bool) -> bool {
    with_hook(host, text, direct).is_ok_and(|after| after == text)
}

fn edit(
    host: Host,
    file: PathBuf,
    change: impl FnOnce(&str) -> anyhow::Result<String>,
) -> anyhow::Result<Vec<Change>> {
    let before = change::read(&file)?;
    let text = before.as_deref().unwrap_or("{}\n");
    let after = change(text).with_context(|| cannot_edit(&file))?;
    let backup = backup_for(host, &file, text, &after)?;
    Ok(backup.into_iter().chain(Change::between(file, before, Some(after))).collect())
}

/// A backup of `file`, if `after` lacks something that the user put in our entry.
fn backup_for(
    host: Host,
    file: &Path,
    before: &str,
    after: &str,
) -> anyhow::Result<Option<Change>> {
    let ours = |direct| config::parse(&with_hook(host, "{}", direct)?);
    let ours = [ours(true)?, ours(false)?];
    let count = |text| config::count_users_parts(text, &ours);
    Ok((count(after)? < count(before)?).then(|| Change::back_up(file)))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|real| other.canonicalize().ok() == Some(real))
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
