//! The variables that a command inherits.

use std::collections::BTreeMap;

use crate::workspace::path;

/// The hook's own environment, or a fixed one.
#[derive(Clone, Debug, Default)]
pub enum Environment {
    #[default]
    Inherited,
    Fixed(BTreeMap<String, String>),
}

impl Environment {
    pub fn get(&self, name: &str) -> Option<String> {
        match self {
            Self::Inherited => std::env::var_os(name).map(|value| path::decode(&value).into()),
            Self::Fixed(variables) => variables.get(name).cloned(),
        }
    }

    pub fn names(&self) -> Vec<String> {
        match self {
            Self::Inherited => {
                std::env::vars_os().map(|(name, _)| path::decode(&name).into()).collect()
            }
            Self::Fixed(variables) => variables.keys().cloned().collect(),
        }
    }

    /// The directory that a variable names, unless it is unset or empty.
    pub fn directory(&self, name: &str) -> Option<String> {
        let value = self.get(name).filter(|value| !value.is_empty())?;
        Some(path::from_os(&path::to_os(&value)))
    }

    pub fn home(&self) -> Option<String> {
        self.directory("HOME").or_else(|| self.directory("USERPROFILE"))
    }

    /// Where the user's own policy lives.
    pub fn config_directory(&self) -> Option<String> {
        self.own_directory("XDG_CONFIG_HOME", "APPDATA", ".config")
    }

    /// Where the log lives.
    pub fn state_directory(&self) -> Option<String> {
        self.own_directory("XDG_STATE_HOME", "LOCALAPPDATA", ".local/state")
    }

    fn own_directory(&self, xdg: &str, windows: &str, in_home: &str) -> Option<String> {
        let base = self
            .directory(if cfg!(windows) { windows } else { xdg })
            .or_else(|| Some(path::join(&self.home()?, in_home)))?;
        Some(path::join(&base, "shellfence"))
    }
}
