//! The text that a host runs to reach the guard: a command line, a script or a plugin.
//!
//! Each starts the binary by its full path, or from the `PATH` where that is missing, as on
//! another person's checkout. Each refuses the call if the guard does not answer.

use std::fmt::Write;

use crate::hosts::Host;
use crate::hosts::setup::TIMEOUT;

/// Marks a file as ours to replace or remove.
pub(in crate::hosts) const MARKER: &str =
    "Written by `shellfence init`, and removed by `shellfence uninstall`.";

/// Every launcher holds this, and is recognised by it, so rewording it would strand those already
/// installed. It has nothing that any of their languages would need quoted.
pub(super) const NO_ANSWER: &str = "Blocked: the shellfence binary is missing or failed, so the call \
    was not checked. Nothing was run. Tell the user, who can install it and run: shellfence init";

#[derive(Clone, Copy, Debug)]
pub(super) struct Launcher<'a> {
    pub host: Host,
    /// In the system's own form.
    pub binary: &'a str,
}

impl Launcher<'_> {
    /// A line for any Unix shell, fish included. Exit code 2 with a message blocks on every host
    /// that takes a command line.
    pub fn unix_command(self) -> String {
        let script = format!(
            "test -x \"$1\" || set -- shellfence; \"$1\" {} && exit; \
             test $? = 2 || echo \"{NO_ANSWER}\" >&2; exit 2",
            self.arguments()
        );
        format!("sh -c '{script}' sh {}", unix_text(self.binary))
    }

    /// A line that means the same to cmd, PowerShell and Git Bash, since it has no `$` or `%`.
    pub fn windows_command(self) -> String {
        let binary = powershell_text(self.binary);
        let found = format!("('shellfence', {binary})[[int][IO.File]::Exists({binary})]");
        format!(
            "powershell -NoProfile -NonInteractive -Command \"try {{ & ({found}) {}; \
             if (0, 2 -contains (Get-Variable LASTEXITCODE -ValueOnly)) \
             {{ exit (Get-Variable LASTEXITCODE -ValueOnly) }} }} catch {{ }}; \
             [Console]::Error.WriteLine('{NO_ANSWER}'); exit 2\"",
            self.arguments()
        )
    }

    pub fn plugin(self) -> String {
        self.fill(
            include_str!("templates/plugin.js"),
            &serde_json::Value::from(self.binary).to_string(),
        )
    }

    fn arguments(self) -> String {
        let keep_going = if self.host == Host::Cline { " --keep-going" } else { "" };
        format!("hook --host {}{keep_going}", self.host.name())
    }

    pub fn fill(self, template: &str, guard: &str) -> String {
        // The path goes in last, so that nothing in it is taken for a placeholder.
        template
            .replace("@MARKER@", MARKER)
            .replace("@NO_ANSWER@", NO_ANSWER)
            .replace("@ARGUMENTS@", &self.arguments())
            .replace("@TIMEOUT@", &TIMEOUT.to_string())
            .replace("@GUARD@", guard)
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
