//! The `PreToolUse` script that Cline and Dline run.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::launcher::{powershell_text, unix_text};
use super::{Change, Installation};
use crate::hosts::Host;

impl Installation {
    pub(super) fn script_file(&self, host: Host) -> PathBuf {
        let (_, folder) = self.files(host).next().expect("every host lists a plain path");
        folder.join(if self.windows { "PreToolUse.ps1" } else { "PreToolUse" })
    }

    /// The host runs one script of that name, so the user's own moves aside and ours calls it.
    pub(super) fn register_script(&self, host: Host) -> anyhow::Result<Vec<Change>> {
        let path = self.script_file(host);
        let after = self.script(host)?;
        let before = self.registration(host);
        let mut changes = Vec::new();
        if path.is_symlink()
            && (before.is_some() || path.canonicalize().ok() == self.binary.canonicalize().ok())
        {
            // Cline CLI passes over a link without a word.
            changes.push(Change::Remove { path: path.clone() });
        } else if before.is_none() && path.symlink_metadata().is_ok() {
            let to = earlier_hook(&path);
            ensure!(
                to.symlink_metadata().is_err(),
                "{} and {} are both in use; merge them first",
                path.display(),
                to.display()
            );
            changes.push(Change::Rename { path: path.clone(), to });
        } else if before.as_ref() == Some(&after) && (self.windows || which::which(&path).is_ok()) {
            return Ok(changes);
        }
        changes.push(Change::Write { path, before, after, executable: true });
        Ok(changes)
    }

    pub(super) fn unregister_script(&self, host: Host) -> anyhow::Result<Vec<Change>> {
        let path = self.script_file(host);
        let earlier = earlier_hook(&path);
        Ok(vec![match earlier.symlink_metadata() {
            Ok(_) => Change::Rename { path: earlier, to: path },
            Err(_) => Change::Remove { path },
        }])
    }

    fn script(&self, host: Host) -> anyhow::Result<String> {
        let launcher = self.launcher(host)?;
        Ok(if self.windows {
            launcher
                .fill(include_str!("templates/PreToolUse.ps1"), &powershell_text(launcher.binary))
        } else {
            launcher.fill(include_str!("templates/PreToolUse.sh"), &unix_text(launcher.binary))
        })
    }
}

/// Where the user's own script is kept: a name that no host runs by itself.
fn earlier_hook(script: &Path) -> PathBuf {
    script.with_extension(if script.extension().is_some() {
        "before-shellfence.ps1"
    } else {
        "before-shellfence"
    })
}
