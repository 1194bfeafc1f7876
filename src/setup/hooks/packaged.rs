//! A binary that npm or a Python tool installed.
//!
//! A cache, `node_modules` and a virtual environment are all deleted without a thought, and are on
//! the `PATH` only for a while. So hooks do not count on them, and start a copy.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::launcher::PROGRAM;
use super::{Change, Installation, change};
use crate::hosts::Host;
use crate::hosts::setup::OWN_FOLDER;

/// No package manager's launcher is longer, and no build of the binary is as short.
const LAUNCHER_BYTES: u64 = 64 * 1024;

impl Installation {
    /// The `PATH` without the folders that `npx`, `uvx` or a virtual environment lend to it.
    pub(super) fn lasting_path(&self) -> Option<OsString> {
        let folders = self.environment.get("PATH")?;
        env::join_paths(env::split_paths(&folders).filter(|folder| !is_lent(folder))).ok()
    }

    /// What a hook will find on the `PATH`, wherever its host is started.
    pub(super) fn on_path(&self) -> Option<PathBuf> {
        which::which_in_global(PROGRAM, self.lasting_path()).ok()?.find(|file| file.is_absolute())
    }

    /// Where hooks find a copy of this binary, if it needs one. Windows has no script to start it.
    pub(super) fn needed_copy(&self) -> Option<PathBuf> {
        let may_vanish = self.binary.parent().is_some_and(is_lent)
            || self.binary.iter().any(|name| name == "node_modules");
        self.copy_file().filter(|_| cfg!(unix) && may_vanish)
    }

    fn copy_file(&self) -> Option<PathBuf> {
        Some(self.user()?.base.join(OWN_FOLDER).join("bin").join(PROGRAM))
    }

    /// What would make the copy, or bring it up to date.
    pub fn write_copy(&self) -> anyhow::Result<Option<Change>> {
        let Some(path) = self.needed_copy() else { return Ok(None) };
        let after = fs::read(&self.binary).context("cannot read this binary")?;
        let before = change::read_bytes(&path)?;
        if before.as_ref() == Some(&after) && which::which(&path).is_ok() {
            return Ok(None);
        }
        let before = before.as_deref().map(change::lossy_text);
        Ok(Some(Change::Write { path, before, after, executable: true }))
    }

    /// What would remove the copy, if `changes` leave no host that uses it.
    pub fn remove_copy(&self, changes: &[Change]) -> Option<Change> {
        let mut records =
            self.user().map(|user| Host::ALL.map(|it| user.record_file(it)))?.into_iter();
        let is_used =
            records.any(|path| path.exists() && !changes.contains(&Change::Remove { path }));
        self.copy_file()
            .filter(|path| !is_used && path.exists())
            .map(|path| Change::Remove { path })
    }

    pub(super) fn stale_copy(&self) -> Option<String> {
        let copy = self.needed_copy().filter(|copy| copy.exists())?;
        self.write_copy().ok()??;
        Some(format!(
            "{} is another build than this one; `shellfence init` renews it",
            copy.display()
        ))
    }

    /// Why hooks would start Node.js, if they would. npm's launcher steps aside where it can.
    pub(super) fn node_in_the_way(&self) -> Option<String> {
        let is_short = |file: &PathBuf| file.metadata().is_ok_and(|it| it.len() < LAUNCHER_BYTES);
        let launcher = self.on_path().filter(is_short)?;
        let text = change::read_lossy(&launcher).ok()??;
        (text.starts_with("#!/usr/bin/env node") || text.contains("node.exe") || text.contains("exec node"))
            .then(|| {
                format!(
                    "hooks would start Node.js on every call, through {}; run `npm rebuild --global \
                     shellfence` as the user who installed it, or put the folder of {} first on the PATH",
                    launcher.display(),
                    self.binary.display()
                )
            })
    }
}

/// `uvx` and `pipx run` make virtual environments too.
fn is_lent(folder: &Path) -> bool {
    folder.ends_with("node_modules/.bin") || folder.with_file_name("pyvenv.cfg").is_file()
}
