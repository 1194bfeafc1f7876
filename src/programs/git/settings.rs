//! What a setting may be when a command runs, wherever it is set.

use super::invocation::Invocation;
use super::overrides;
use crate::model::path;
use crate::model::value::{UNKNOWN, is_known};
use crate::workspace::Workspace;
use crate::workspace::git::{installed, settings};

/// The most files that one lookup opens. Includes may go round in a circle.
const MAX_FILES: usize = 100;

/// The values that one key may have, as its sources are taken from the weakest to the strongest.
struct Lookup<'l> {
    workspace: &'l Workspace,
    home: &'l str,
    key: &'l str,
    values: Vec<String>,
    files: usize,
}

impl Lookup<'_> {
    /// A setting that surely applies replaces the weaker ones. Any other only adds a possibility.
    fn take(&mut self, key: &str, value: &str, directory: &str, is_sure: bool) {
        if key == self.key {
            if is_sure {
                self.values.clear();
            }
            self.values.push(value.to_owned());
        } else if !is_known(key) {
            self.values.push(UNKNOWN.to_owned());
        } else if key == "include.path" || key.starts_with("includeif.") && key.ends_with(".path") {
            let (base, file) =
                value.strip_prefix("~/").map_or((directory, value), |file| (self.home, file));
            let file = path::join(base, &path::from_os(file.as_ref()));
            self.take_file(&file, is_sure && key == "include.path");
        }
    }

    fn take_file(&mut self, file: &str, is_sure: bool) {
        self.files += 1;
        let can_read = self.files <= MAX_FILES && is_known(file);
        let Some(settings) = can_read.then(|| settings::read(self.workspace, file)).flatten()
        else {
            return self.values.push(UNKNOWN.to_owned());
        };
        for (key, value) in settings {
            self.take(&key, &value, path::parent(file), is_sure);
        }
    }
}

impl Invocation<'_, '_> {
    /// Every value that `key`, in lower case, may have. One that cannot be known has a gap.
    pub fn setting(&mut self, key: &str) -> Vec<String> {
        let (workspace, cwd) = (self.process.workspace(), self.process.cwd());
        let home = self.process.env("HOME").unwrap_or("/");
        let mut lookup = Lookup { workspace, home, key, values: Vec::new(), files: 0 };
        for (file, is_sure) in self.settings_files(home) {
            lookup.take_file(&file, is_sure);
        }
        for (key, value) in self.pending().settings() {
            lookup.take(&key, &value, cwd, false);
        }
        for (key, value) in overrides::for_command(self.process) {
            lookup.take(&key, value, cwd, true);
        }
        lookup.values
    }

    pub fn may_be_true(&mut self, key: &str) -> bool {
        self.setting(key).iter().any(|value| settings::is_true(value))
    }

    pub fn may_be(&mut self, key: &str, wanted: &str) -> bool {
        self.setting(key).iter().any(|value| value == wanted || !is_known(value))
    }

    /// Whether the last of a flag and its `negation` is the flag. With neither, `key` decides.
    pub fn is_on_or_set(&mut self, name: &str, negation: &str, key: &str) -> bool {
        self.is_on(name, negation) || !self.arguments.has(negation) && self.may_be_true(key)
    }

    /// The files that git may read, weakest first, and whether it surely does.
    pub(super) fn settings_files(&mut self, home: &str) -> Vec<(String, bool)> {
        let mut named = |name| {
            let file = self.process.env(name).filter(|file| !file.is_empty())?;
            Some(self.process.absolute(file).to_owned())
        };
        let (system, global) = (named("GIT_CONFIG_SYSTEM"), named("GIT_CONFIG_GLOBAL"));
        let xdg = named("XDG_CONFIG_HOME").unwrap_or_else(|| path::join(home, ".config"));
        let mut files = Vec::new();
        let skips_system = self.process.env("GIT_CONFIG_NOSYSTEM");
        if !skips_system.is_some_and(|value| is_known(value) && settings::is_true(value)) {
            // Where the system's file is depends on how git was built.
            let beside_git = installed().ok().map(|git| {
                path::join(path::parent(path::parent(&path::from_os(&git))), "etc/gitconfig")
            });
            let usual = || beside_git.into_iter().chain(["/etc/gitconfig".to_owned()]).collect();
            let system: Vec<_> = system.map_or_else(usual, |file| vec![file]);
            files.extend(system.into_iter().map(|file| (file, false)));
        }
        let usual = || vec![path::join(&xdg, "git/config"), path::join(home, ".gitconfig")];
        let global = global.map_or_else(usual, |file| vec![file]);
        files.extend(global.into_iter().map(|file| (file, true)));
        let workspace = self.process.workspace();
        if let Some((own, shared)) = self.repository().and_then(|one| one.directories(workspace)) {
            files.push((path::join(&shared, "config"), true));
            files.push((path::join(&own, "config.worktree"), false));
        }
        files
    }
}
