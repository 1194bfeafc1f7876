//! Which languages a host's command may be in.

use crate::model::call::Dialect::{self, Bash, Cmd, PowerShell, Zsh};
use crate::model::environment::Environment;
use crate::model::path;

/// How a host chooses the shell behind one of its tools.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::enum_variant_names, reason = "PowerShell is a name")]
pub enum Shell {
    Bash,
    PowerShell,
    /// bash, or PowerShell on Windows.
    Platform,
    /// The user's shell if it is bash or zsh, and Git Bash on Windows.
    UsersPosix,
    /// Whatever the user's terminal starts.
    Terminal,
}

impl Shell {
    /// Every likely dialect. A terminal can be set to bash whatever `SHELL` says.
    pub fn dialects(self, environment: &Environment) -> &'static [Dialect] {
        self.dialects_on(std::env::consts::OS, || environment.get("SHELL"))
    }

    fn dialects_on(self, system: &str, login: impl Fn() -> Option<String>) -> &'static [Dialect] {
        match (self, system) {
            (Self::PowerShell, _) | (Self::Platform, "windows") => &[PowerShell],
            (Self::Bash | Self::Platform, _) | (Self::UsersPosix, "windows") => &[Bash],
            (Self::Terminal, "windows") => &[PowerShell, Bash, Cmd],
            _ => match (self, login().as_deref().map(path::file_name), system) {
                (_, Some(name), _) if name.starts_with("zsh") => &[Zsh, Bash],
                (Self::Terminal, Some("pwsh"), _) => &[PowerShell, Bash],
                (_, Some("bash"), _) => &[Bash],
                (_, _, "macos") => &[Zsh, Bash],
                _ => &[Bash],
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dialects(shell: Shell, system: &str, login: &str) -> &'static [Dialect] {
        shell.dialects_on(system, || (!login.is_empty()).then(|| login.to_owned()))
    }

    #[test]
    fn a_fixed_shell_ignores_the_users() {
        assert_eq!(dialects(Shell::Platform, "macos", "/bin/zsh"), [Bash]);
        assert_eq!(dialects(Shell::Platform, "windows", "/bin/zsh"), [PowerShell]);
        assert_eq!(dialects(Shell::PowerShell, "linux", "/bin/bash"), [PowerShell]);
    }

    #[test]
    fn a_terminal_may_be_any_likely_shell() {
        assert_eq!(dialects(Shell::Terminal, "linux", ""), [Bash]);
        assert_eq!(dialects(Shell::Terminal, "linux", "/usr/bin/zsh"), [Zsh, Bash]);
        assert_eq!(dialects(Shell::Terminal, "linux", "/usr/bin/pwsh"), [PowerShell, Bash]);
        assert_eq!(dialects(Shell::Terminal, "macos", ""), [Zsh, Bash]);
        assert_eq!(dialects(Shell::Terminal, "macos", "/bin/bash"), [Bash]);
        assert_eq!(dialects(Shell::Terminal, "windows", ""), [PowerShell, Bash, Cmd]);
        assert_eq!(dialects(Shell::UsersPosix, "windows", ""), [Bash]);
    }
}
