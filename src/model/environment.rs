//! The variables that a command inherits.

use std::collections::BTreeMap;

use crate::model::path;

/// The hook's own environment, or a fixed one.
#[derive(Clone, Debug, Default)]
pub enum Environment {
    /// This process's variables.
    #[default]
    Inherited,
    /// These variables and no others.
    Fixed(BTreeMap<String, String>),
}

/// The system whose programs a command starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    MacOs,
    Other,
}

impl Environment {
    /// This machine's platform, unless a fixed environment names another in `OSTYPE`, as bash does.
    pub(crate) fn platform(&self) -> Platform {
        let is_macos = match self {
            Self::Fixed(variables) if let Some(system) = variables.get("OSTYPE") => {
                system.starts_with("darwin")
            }
            _ => cfg!(target_os = "macos"),
        };
        if is_macos { Platform::MacOs } else { Platform::Other }
    }

    pub(crate) fn get(&self, name: &str) -> Option<String> {
        // Windows sets no `HOME`, but Git Bash, git and PowerShell each work it out.
        if cfg!(windows) && name == "HOME" { self.home() } else { self.as_set(name) }
    }

    fn as_set(&self, name: &str) -> Option<String> {
        match self {
            Self::Inherited => std::env::var_os(name).map(|value| path::decode(&value).into()),
            Self::Fixed(variables) => variables.get(name).cloned(),
        }
    }

    pub(crate) fn names(&self) -> Vec<String> {
        match self {
            Self::Inherited => {
                std::env::vars_os().map(|(name, _)| path::decode(&name).into()).collect()
            }
            Self::Fixed(variables) => variables.keys().cloned().collect(),
        }
    }

    pub(crate) fn variables(&self) -> Vec<(String, String)> {
        match self {
            Self::Inherited => std::env::vars_os()
                .map(|(name, value)| (path::decode(&name).into(), path::decode(&value).into()))
                .collect(),
            Self::Fixed(variables) => Vec::from_iter(variables.clone()),
        }
    }

    /// The directory that a variable names, unless it is unset or empty.
    pub(crate) fn directory(&self, name: &str) -> Option<String> {
        let value = self.as_set(name).filter(|value| !value.is_empty())?;
        Some(path::from_os(&path::to_os(&value)))
    }

    /// The user's home directory.
    pub fn home(&self) -> Option<String> {
        self.directory("HOME").or_else(|| self.directory("USERPROFILE"))
    }

    /// A path that starts with `$VARIABLE/` or `$DOCUMENTS/`, or else is below the home directory.
    pub(crate) fn expand(&self, listed: &str) -> Option<String> {
        let (base, rest) = match listed.strip_prefix('$').and_then(|rest| rest.split_once('/')) {
            Some(("DOCUMENTS", rest)) => (self.documents(), rest),
            Some((variable, rest)) => (self.directory(variable), rest),
            None => (self.home(), listed),
        };
        Some(path::join(&base?, rest))
    }

    /// The Documents folder, which may be localised or in OneDrive. The system knows only the
    /// account's own, which is not for an environment that names another profile.
    #[cfg(windows)]
    fn documents(&self) -> Option<String> {
        if let Some(profile) = self.directory("USERPROFILE").or_else(|| self.home()) {
            let real = |folder: &std::path::Path| folder.canonicalize().ok();
            if real(&path::to_os(&profile)) != real(&dirs::home_dir()?) {
                return None;
            }
        }
        dirs::document_dir().map(|folder| path::from_os(&folder))
    }

    /// The Documents folder, if the desktop has named one. `dirs` would ignore a fixed environment.
    #[cfg(not(windows))]
    fn documents(&self) -> Option<String> {
        let file = self.expand("$XDG_CONFIG_HOME/user-dirs.dirs");
        let file =
            path::to_os(&file.or_else(|| self.expand(".config/user-dirs.dirs"))?).into_owned();
        let text = file.is_file().then(|| std::fs::read_to_string(file).ok())??;
        let value = text.lines().rev().find_map(|line| line.strip_prefix("XDG_DOCUMENTS_DIR="))?;
        let folder = shell_words::split(value).ok()?.pop()?;
        match folder.strip_prefix("$HOME") {
            Some(rest) => Some(self.home()? + rest),
            None => folder.starts_with('/').then_some(folder),
        }
    }

    /// Where the user's own policy lives.
    pub(crate) fn config_directory(&self) -> Option<String> {
        self.own_directory("XDG_CONFIG_HOME", "APPDATA", ".config")
    }

    /// Where the log lives.
    pub(crate) fn state_directory(&self) -> Option<String> {
        self.own_directory("XDG_STATE_HOME", "LOCALAPPDATA", ".local/state")
    }

    fn own_directory(&self, xdg: &str, windows: &str, in_home: &str) -> Option<String> {
        let base = self
            .directory(if cfg!(windows) { windows } else { xdg })
            .or_else(|| Some(path::join(&self.home()?, in_home)))?;
        Some(path::join(&base, "shellfence"))
    }
}
