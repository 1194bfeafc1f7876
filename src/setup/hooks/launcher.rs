//! The text that a host runs to reach the guard: a command line, a script or a plugin.
//!
//! Each is the same on every machine, so that it can be committed. It starts `shellfence` from the
//! `PATH`, or else through the user's fallback script, and refuses the call if that does not answer.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::hosts::Host;
pub(super) use crate::hosts::setup::PROGRAM;
use crate::hosts::setup::{Lines, MARKER, OWN_FOLDER, TIMEOUT};
use crate::policy::POLICY_NAMES;

/// Every launcher but the direct one holds this, and is recognised by it, so rewording it would strand those already
/// installed. It has nothing that any of their languages would need quoted.
pub(super) const NO_ANSWER: &str = "Blocked: the shellfence binary is missing or failed, so the call \
    was not checked. Nothing was run. Tell the user, who can install it and run: shellfence init";

/// The last argument of the direct launcher, which is recognised by it. The hook ignores it, and
/// Claude Code shows it when the program cannot be started.
pub const IF_MISSING: &str =
    "(if shellfence is not found, ask the user to install it on the PATH and run: shellfence init)";

/// Whether `text` holds a launcher, of this release or an earlier one.
pub(super) fn is_in(text: &str) -> bool {
    text.contains(NO_ANSWER) || text.contains(IF_MISSING)
}

/// Whether `line` is a command as 0.1.0 wrote it, with the binary's path in it and nothing added.
pub(super) fn is_first_release(line: &str) -> bool {
    let is_one_word = |text| shell_words::split(text).is_ok_and(|words| words.len() == 1);
    match line.split_once(&format!("{NO_ANSWER}\" >&2; exit 2' sh ")) {
        Some((start, binary)) => start.starts_with("sh -c 'test -x") && is_one_word(binary),
        None => line.contains("& (('shellfence', ") && line.ends_with("'); exit 2\""),
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Launcher {
    pub host: Host,
}

impl Launcher {
    /// The hooks for a host's settings, which between them serve every system.
    pub fn hooks(self) -> Vec<Value> {
        let (posix, powershell) = (self.posix_line(), self.powershell_line());
        // A POSIX shell takes all from `#>` for a comment, and PowerShell all from `<#` to there.
        let either = format!("echo \\'' <#' >/dev/null; {posix} #> >$null; {powershell}");
        (self.host.setup().entries)(&Lines {
            bare: format!("{PROGRAM} {}", self.arguments()),
            any_unix_shell: format!("sh -c '{posix}'"),
            any_windows_shell: self.windows_line(),
            posix,
            powershell,
            either,
        })
    }

    /// The hook that starts no shell, where the host has one. It looks only on the `PATH`.
    pub fn direct_hook(self) -> Option<Value> {
        (self.host == Host::Claude).then(|| {
            json!({
                "type": "command",
                "command": PROGRAM,
                "args": ["hook", "--host", self.host.name(), IF_MISSING],
                "timeout": TIMEOUT,
                "onFailure": "block",
            })
        })
    }

    /// Exit code 2 with a message blocks on every host that takes a command line. Gemini CLI
    /// expands `$NAME` in its settings, so this has no named variable.
    fn posix_line(self) -> String {
        format!(
            "set -- {PROGRAM}; command -v {PROGRAM} >/dev/null || set -- ~/{}; \
             \"$1\" {} && exit; test $? = 2 || echo \"{NO_ANSWER}\" >&2; exit 2",
            self.fallback(),
            self.arguments()
        )
    }

    fn powershell_line(self) -> String {
        format!(
            "try {{ {PROGRAM} {}; if (0, 2 -contains $LASTEXITCODE) {{ exit $LASTEXITCODE }} }} \
             catch {{ }}; [Console]::Error.WriteLine('{NO_ANSWER}'); exit 2",
            self.arguments()
        )
    }

    /// A line that means the same to cmd, PowerShell and Git Bash, since it has no `$` or `%`. An
    /// outer PowerShell would turn exit code 2 into 1, so it refuses with the host's reply.
    fn windows_line(self) -> String {
        let refusal = self.host.usual_sender().deny(NO_ANSWER).stdout;
        format!(
            "powershell -NoProfile -NonInteractive -Command \"try {{ {PROGRAM} {}; \
             if (0 -eq (Get-Variable LASTEXITCODE -ValueOnly)) {{ exit 0 }} }} catch {{ }}; \
             [Console]::Out.WriteLine('{}'.Replace('~', [char]34)); exit 0\"",
            self.arguments(),
            refusal.trim_end().replace('"', "~")
        )
    }

    pub fn plugin(self) -> String {
        self.fill(include_str!("templates/plugin.js"))
    }

    /// Where the fallback script is, below the home directory.
    pub fn fallback(self) -> String {
        format!("{OWN_FOLDER}/{}/launch", self.host.name())
    }

    /// The one launcher that holds a path of this machine.
    pub fn fallback_script(self, binary: &str) -> String {
        let passed = self.host.usual_sender().no_objection().stdout;
        // The path goes in last, so that nothing in it is taken for a placeholder.
        self.fill(include_str!("templates/launch.sh"))
            .replace("@POLICY_NAMES@", &POLICY_NAMES.join(" "))
            .replace("@PASSED@", &passed)
            .replace("@BINARY@", &unix_text(binary))
    }

    fn arguments(self) -> String {
        let keep_going = if self.host == Host::Cline { " --keep-going" } else { "" };
        format!("hook --host {}{keep_going}", self.host.name())
    }

    pub fn fill(self, template: &str) -> String {
        template
            .replace("@MARKER@", MARKER)
            .replace("@NO_ANSWER@", NO_ANSWER)
            .replace("@ARGUMENTS@", &self.arguments())
            .replace("@TIMEOUT@", &TIMEOUT.to_string())
            .replace("@FALLBACK@", &self.fallback())
    }
}

/// One shell word. Gemini CLI expands `$NAME` in its settings and fish reads `\` inside single
/// quotes, so the quotes are closed round both.
pub(super) fn unix_text(text: &str) -> String {
    let piece = |piece: &str| match piece.strip_suffix('\\') {
        Some(before) => format!("{}\\\\", shell_words::quote(before)),
        None => shell_words::quote(piece).into_owned(),
    };
    text.split_inclusive(['$', '\\']).map(piece).collect::<Vec<_>>().join("''")
}

/// A PowerShell expression in plain ASCII, which Windows PowerShell reads in any code page.
pub(super) fn powershell_text(text: &str) -> String {
    let mut expression = String::from("('");
    for unit in text.encode_utf16() {
        match char::from_u32(unit.into()) {
            Some(c) if c.is_ascii_alphanumeric() || " /:._-".contains(c) => expression.push(c),
            _ => write!(expression, "'+[char]{unit}+'").expect("a string takes any text"),
        }
    }
    expression + "')"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_word() {
        let path = "/a b/it's/\"$HOME\"/`x`\\\n";
        assert_eq!(shell_words::split(&unix_text(path)).unwrap(), [path]);
        assert!(!unix_text(path).contains("$HOME"));
        assert_eq!(unix_text("/usr/bin/shellfence"), "/usr/bin/shellfence");
    }

    #[test]
    fn powershell_gets_no_quote_or_variable() {
        assert_eq!(powershell_text("C:/it’s $x"), "('C:/it'+[char]8217+'s '+[char]36+'x')");
    }
}
