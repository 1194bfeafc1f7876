//! The scripts that Cline and Dline run, each named after its event.
//!
//! A project gets one for Unix and one for Windows, which are the same on every machine. Where
//! the binary is on this one is noted beside them, in a folder that git ignores.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::change::{self, Change, is_taken};
use super::displaced::{DisplacedHook, names_in};
use super::launcher::{Launcher, powershell_text, unix_text};
use super::{Installation, is_same_file, owned};
use crate::hosts::Host;
use crate::hosts::setup::MARKER;

pub(super) const UNIX: &str = "PreToolUse";
pub(super) const WINDOWS: &str = "PreToolUse.ps1";
/// The folder for what belongs to one machine.
pub(super) const LOCAL: &str = ".shellfence";
/// What a `.clinerules` file is called in the directory that takes its name.
const RULES: &str = "rules-before-shellfence.md";

const HOW_TO_INSTALL: &str = "To install it, put the binary of a shellfence release on the PATH, \
    or run this in its source: cargo install --locked --path .";

impl Installation {
    /// `native` is the script for this system.
    pub(super) fn register_script(&self, host: Host, native: &Path) -> anyhow::Result<Vec<Change>> {
        let folder = native.with_file_name("").components().collect::<PathBuf>();
        let mut changes = Vec::from_iter(self.make_rules_a_directory(&folder)?);
        changes.extend(self.write_script(host, native)?);
        let other = folder.join(if self.windows { UNIX } else { WINDOWS });
        // For team-mates. A hook of theirs that cannot be tried here is left to their own `init`.
        if !self.global && (!is_taken(&other) || owned::is_ours(&other)?) {
            changes.extend(self.write_script(host, &other)?);
        }
        for (launcher, script) in later_scripts(host, &folder) {
            let is_native = script.extension().is_some() == self.windows;
            // Only the guard itself displaces a script of the user's. `doctor` names such a one.
            if (is_native || !self.global) && (!is_taken(&script) || owned::is_ours(&script)?) {
                let for_unix = script.extension().is_none();
                let text = script_text(launcher, for_unix, None);
                changes.extend(owned::replace(script, &text, for_unix)?);
            }
        }
        // A fresh clone needs no note if the scripts find this binary without one.
        let found = which::which_in("shellfence", self.environment.get("PATH"), &self.base);
        let is_found = found.is_ok_and(|found| is_same_file(&found, &self.binary));
        if !changes.is_empty() || !is_found || is_taken(&folder.join(LOCAL)) {
            changes.extend(self.note_binary(&folder.join(LOCAL))?);
        }
        Ok(changes)
    }

    /// The hook folder goes inside `.clinerules`. Cline converts the file in the same way when it
    /// needs a second rule.
    fn make_rules_a_directory(&self, folder: &Path) -> anyhow::Result<Option<Change>> {
        let rules = self.base.join(".clinerules");
        if !folder.starts_with(&rules) || !rules.is_file() {
            return Ok(None);
        }
        ensure!(
            !rules.is_symlink(),
            "{} is a link to a file, and Cline's hook needs a directory of that name; \
             make it one, or run `shellfence init --global`",
            rules.display()
        );
        Ok(Some(Change::Rename { to: rules.join(RULES), path: rules }))
    }

    fn write_script(&self, host: Host, script: &Path) -> anyhow::Result<Vec<Change>> {
        let displaced = DisplacedHook { script };
        let is_ours = owned::is_ours(script)?;
        let is_users = is_taken(script) && !is_ours && !is_same_file(script, &self.binary);
        let kept = if is_users { Some(script.to_owned()) } else { displaced.find() };
        let mut changes = kept.as_ref().map_or(Ok(Vec::new()), |from| displaced.keep(from))?;
        let executable = script.ends_with(UNIX);
        let text = script_text(Launcher::of(host), executable, kept.map(|_| displaced.relative()));
        let path = script.to_owned();
        if !is_users && !script.is_symlink() {
            changes.extend(owned::replace(path, &text, executable)?);
            return Ok(changes);
        }
        // Cline CLI passes over a link without a word.
        if !is_users {
            changes.push(Change::Remove { path: path.clone() });
        }
        let after = owned::sealed(script, &text).into();
        changes.push(Change::Write { path, before: None, after, executable });
        Ok(changes)
    }

    /// An editor's `PATH` often lacks the binary, and a full path saves the search.
    fn note_binary(&self, local: &Path) -> anyhow::Result<Vec<Change>> {
        let binary = &self.binary_text()?;
        let mut notes = vec![
            (".gitignore", "*\n".to_owned()),
            ("binary.sh", format!("guard={}\n", unix_text(binary))),
        ];
        if self.windows {
            notes.push(("binary.ps1", format!("$guard = {}\n", powershell_text(binary))));
        }
        let mut changes = Vec::new();
        for (name, text) in notes {
            let path = local.join(name);
            // Through a link, a stranger's project could have any file overwritten.
            ensure!(!local.is_symlink() && !path.is_symlink(), "{} is a link", path.display());
            changes.extend(Change::set(path, Some(text))?);
        }
        Ok(changes)
    }
}

/// Both systems' scripts in `folder` for every event but the one before a tool.
pub(super) fn later_scripts(host: Host, folder: &Path) -> Vec<(Launcher, PathBuf)> {
    let both = |launcher: Launcher| {
        ["", "ps1"].map(|kind| (launcher, folder.join(launcher.slot.name).with_extension(kind)))
    };
    Launcher::each(host).filter(|launcher| launcher.slot.name != UNIX).flat_map(both).collect()
}

/// What would remove all our scripts from the folder of one.
pub(super) fn unregister(host: Host, script: &Path) -> anyhow::Result<Vec<Change>> {
    let folder = script.with_file_name("").components().collect::<PathBuf>();
    let mut changes = Vec::new();
    for script in [UNIX, WINDOWS].map(|name| folder.join(name)) {
        if let Some(text) = change::read_lossy(&script)?.filter(|text| text.contains(MARKER)) {
            changes.push(owned::remove(script.clone(), &text));
            changes.extend(DisplacedHook { script: &script }.restore()?);
        }
    }
    for (_, script) in later_scripts(host, &folder) {
        if let Some(text) = change::read_lossy(&script)?.filter(|text| text.contains(MARKER)) {
            changes.push(owned::remove(script, &text));
        }
    }
    let notes = [".gitignore", "binary.sh", "binary.ps1"];
    let notes = notes.map(|name| folder.join(LOCAL).join(name));
    let notes = notes.into_iter().filter(|path| is_taken(path) && !folder.join(LOCAL).is_symlink());
    changes.extend(notes.map(|path| Change::Remove { path }));
    changes.extend(make_rules_a_file(&folder, &changes)?);
    Ok(changes)
}

/// Undoes the conversion of `.clinerules`, if `changes` leave nothing else in it.
fn make_rules_a_file(folder: &Path, changes: &[Change]) -> anyhow::Result<Option<Change>> {
    let Some(rules) = folder.parent().filter(|rules| rules.join(RULES).is_file()) else {
        return Ok(None);
    };
    let is_removed = |path: PathBuf| changes.contains(&Change::Remove { path });
    let mut is_bare = !rules.is_symlink() && !folder.is_symlink();
    is_bare &= changes.iter().all(|change| matches!(change, Change::Remove { .. }));
    for (directory, staying) in
        [(rules, &[RULES, "hooks"][..]), (folder, &[LOCAL]), (&folder.join(LOCAL), &[])]
    {
        let mut names = names_in(directory)?.into_iter();
        is_bare &= names
            .all(|name| staying.iter().any(|&own| name == own) || is_removed(directory.join(name)));
    }
    Ok(is_bare.then(|| Change::Rename { path: rules.join(RULES), to: rules.to_owned() }))
}

/// `displaced` is the way from the script's folder to the user's own hook.
fn script_text(launcher: Launcher, for_unix: bool, displaced: Option<PathBuf>) -> String {
    let template = match (for_unix, displaced) {
        (false, _) => include_str!("templates/PreToolUse.ps1").to_owned(),
        (true, None) => format!("{}decide\n", include_str!("templates/PreToolUse.sh")),
        (true, Some(displaced)) => {
            let folder = displaced.with_file_name("").to_string_lossy().replace('\\', "/");
            let chain = include_str!("templates/earlier.sh");
            let chain = chain.replace("@EARLIER@", &unix_text(&folder));
            format!("{}{chain}", include_str!("templates/PreToolUse.sh"))
        }
    };
    launcher.fill(&template.replace("@NO_ANSWER@", &format!("@NO_ANSWER@. {HOW_TO_INSTALL}")))
}
