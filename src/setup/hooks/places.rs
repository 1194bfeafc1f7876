//! Which files hold a host's hook.

use std::path::{Path, PathBuf};

use super::personal::local_settings;
use super::{Installation, change, launcher, script};
use crate::hosts::Host;
use crate::hosts::setup::{Form, SHELL_PREFIX};
use crate::model::path;

impl Installation {
    /// The main file for the hook in this scope.
    pub fn hook_file(&self, host: Host) -> PathBuf {
        self.places(host).swap_remove(0)
    }

    /// The files in this scope that the host reads and that hold the hook.
    pub fn hook_files(&self, host: Host) -> Vec<PathBuf> {
        self.places(host).into_iter().filter(|file| registration(file).is_some()).collect()
    }

    /// Where the hook belongs in this scope.
    pub(super) fn places(&self, host: Host) -> Vec<PathBuf> {
        let mut listed = self.files(host);
        let first = listed.next().expect("every host lists a plain path");
        let folders = match host {
            // Windsurf reads its older file only if the newer one is missing.
            Host::Windsurf if !self.global => {
                vec![listed.next().filter(|_| !first.1.exists()).unwrap_or(first)]
            }
            Host::Cline | Host::Dline if self.global => self.script_folders(host, first),
            _ => vec![first],
        };
        let mut places: Vec<_> = folders
            .iter()
            .map(|folder| file_in(host, folder, self.windows))
            .chain(self.local_file(host))
            .collect();
        places.dedup();
        places
    }

    /// The extensions ask the system for the Documents folder. Cline CLI does not.
    fn script_folders(&self, host: Host, first: Listed) -> Vec<Listed> {
        let named = |start: &str| self.files(host).find(|(listed, _)| listed.starts_with(start));
        // With nothing set, `xdg-user-dir` answers with the home directory.
        let is_home = !first.0.starts_with('$')
            && cfg!(target_os = "linux")
            && self.find("xdg-user-dir").is_some();
        let in_home = || named("Cline/").or_else(|| named("dline/"));
        let for_extension = is_home.then(in_home).flatten().unwrap_or(first);
        let plain = named("Documents/")
            .filter(|plain| plain.1 == for_extension.1 || self.base.join("Documents").exists());
        let for_cli = plain.or_else(|| named(".cline/hooks")).filter(|_| host == Host::Cline);
        [for_extension].into_iter().chain(for_cli).collect()
    }

    /// Cline CLI's scripts only watch a tool's output, so it gets a plugin as well.
    pub fn plugin_file(&self, host: Host) -> Option<PathBuf> {
        (host == Host::Cline).then(|| self.below(".cline/plugins/shellfence.js"))
    }

    pub(super) fn local_file(&self, host: Host) -> Option<PathBuf> {
        local_settings(&self.base, host).filter(|_| !self.global)
    }

    /// Every file in this scope that holds the hook, with its text, whether or not it still belongs.
    pub(super) fn registrations(&self, host: Host) -> Vec<(PathBuf, String)> {
        let mut files = self.places(host);
        // The user's other settings are another profile's.
        if !self.global || host.setup().form == Form::Script {
            for listed in self.files(host) {
                files.extend([false, true].map(|windows| file_in(host, &listed, windows)));
            }
        }
        files.sort();
        files.dedup();
        let found = files.into_iter().filter_map(|file| Some((file.clone(), registration(&file)?)));
        let mut found: Vec<_> = found.collect();
        if host.setup().form == Form::Script {
            // The two scripts in a folder go together.
            found.dedup_by(|one, other| one.0.parent() == other.0.parent());
        }
        found
    }

    /// The host's hook files and settings in this scope.
    pub(super) fn files(&self, host: Host) -> impl Iterator<Item = Listed> {
        let files = host.setup().files;
        let listed = if self.global { files.in_home } else { files.in_root };
        listed.iter().filter_map(|&listed| {
            let place = match listed.starts_with('$') {
                true => path::to_os(&self.environment.expand(listed)?).into_owned(),
                false => self.below(listed),
            };
            Some((listed, place))
        })
    }

    /// A path below the base, with the system's own separators.
    pub(super) fn below(&self, relative: &str) -> PathBuf {
        self.base.join(path::to_os(relative))
    }

    /// A program on the `PATH`.
    pub(super) fn find(&self, program: &str) -> Option<PathBuf> {
        let found = which::which_in_global(program, self.environment.get("PATH"));
        found.ok()?.find(|file| file.is_absolute())
    }
}

/// An entry in a host's list of files, and where that is.
type Listed = (&'static str, PathBuf);

fn file_in(host: Host, (listed, place): &Listed, windows: bool) -> PathBuf {
    match host.setup().form {
        _ if !listed.ends_with('/') => place.clone(),
        Form::Script => place.join(if windows { script::WINDOWS } else { script::UNIX }),
        Form::Plugin => place.join("shellfence.js"),
        Form::Grouped { .. } | Form::Listed { .. } => place.join("shellfence.json"),
    }
}

/// The text of a file, if our hook is in it.
pub(super) fn registration(file: &Path) -> Option<String> {
    change::read_lossy(file)
        .ok()?
        .filter(|text| launcher::is_in(text) || text.contains(SHELL_PREFIX))
}
