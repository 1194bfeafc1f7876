//! The text that a host runs to reach the guard: a command line, a script or a plugin.
//!
//! Each is the same on every machine, so that it can be committed. It starts `shellfence` from the
//! `PATH`, or else through the user's fallback script, and refuses the call if that does not answer.

use std::fmt::Write;

use serde_json::{Value, json};

pub(super) use crate::hosts::setup::PROGRAM;
use crate::hosts::setup::{Form, Lines, MARKER, OWN_FOLDER, Slot, TIMEOUT};
use crate::hosts::{Event, Host};
use crate::policy::POLICY_NAMES;

/// Every launcher but the direct one holds this or the next, and is recognised by it, so rewording
/// it would strand those already installed. It has nothing that their languages would need quoted.
pub(super) const NO_ANSWER: &str = "Blocked: the shellfence binary is missing or failed, so the call \
    was not checked. Nothing was run. Tell the user, who can install it and run: shellfence init";

/// What is said in place of output or a prompt that could not be checked.
pub(super) const NOT_CHECKED: &str = "The shellfence binary is missing or failed, so nothing can be \
    checked for secrets or passed on. Tell the user, who can install it and run: shellfence init";

/// The last argument of the direct launcher, which is recognised by it. The hook ignores it, and
/// Claude Code shows it when the program cannot be started.
pub const IF_MISSING: &str =
    "(if shellfence is not found, ask the user to install it on the PATH and run: shellfence init)";

/// Whether `text` holds a launcher, of this release or an earlier one.
pub(super) fn is_in(text: &str) -> bool {
    [NO_ANSWER, NOT_CHECKED, IF_MISSING].iter().any(|sign| text.contains(sign))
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
    pub slot: Slot,
}

impl Launcher {
    /// The launcher for a call that is about to run.
    pub fn of(host: Host) -> Self {
        Self::each(host).next().unwrap_or(Self { host, slot: Slot::before_tool("") })
    }

    /// One for each event that the host has a hook for.
    pub fn each(host: Host) -> impl Iterator<Item = Self> {
        host.setup().slots.iter().map(move |&slot| Self { host, slot })
    }

    /// The hooks for a host's settings, which between them serve every system.
    pub fn hooks(self) -> Vec<Value> {
        (self.host.setup().entries)(&self.lines())
    }

    fn lines(self) -> Lines {
        let (posix, powershell) = (self.posix_line(), self.powershell_line());
        // A POSIX shell takes all from `#>` for a comment, and PowerShell all from `<#` to there.
        let either = format!("echo \\'' <#' >/dev/null; {posix} #> >$null; {powershell}");
        Lines {
            event: self.slot.event,
            bare: format!("{PROGRAM} {}", self.arguments()),
            any_unix_shell: format!("sh -c '{posix}'"),
            any_windows_shell: self.windows_line(),
            posix,
            powershell,
            either,
        }
    }

    /// The hook that starts no shell, where the host has one. It looks only on the `PATH`.
    pub fn direct_hook(self) -> Option<Value> {
        let arguments = self.arguments();
        let args: Vec<_> = arguments.split(' ').chain([IF_MISSING]).collect();
        let hook = json!({"type": "command", "command": PROGRAM, "args": args, "timeout": TIMEOUT});
        (self.host == Host::Claude).then(|| self.lines().blocking(hook))
    }

    /// Why the host is refused when the binary does not answer.
    pub fn reason(self) -> &'static str {
        if self.slot.event == Event::BeforeTool { NO_ANSWER } else { NOT_CHECKED }
    }

    fn refusal(self) -> Option<String> {
        self.slot.refusal.map(|reply| reply.replace('@', self.reason()))
    }

    /// With a message, 2 blocks on every host that takes a command line, and 1 only warns.
    fn failure_code(self) -> u8 {
        if self.slot.event == Event::SessionStart { 1 } else { 2 }
    }

    /// Gemini CLI expands `$NAME` in its settings, so this has no named variable.
    fn posix_line(self) -> String {
        let (reason, code) = (self.reason(), self.failure_code());
        let refuse = match self.refusal() {
            Some(reply) => format!("echo \"{}\"", reply.replace('"', "\\\"")),
            None => format!("test $? = 2 || echo \"{reason}\" >&2; exit {code}"),
        };
        format!(
            "set -- {PROGRAM}; command -v {PROGRAM} >/dev/null || set -- ~/{}; \
             \"$1\" {} && exit; {refuse}",
            self.fallback(),
            self.arguments()
        )
    }

    fn powershell_line(self) -> String {
        let (reason, code) = (self.reason(), self.failure_code());
        let (answered, refuse) = match self.refusal() {
            Some(reply) => ("0", format!("{}; exit 0", powershell_print(&reply))),
            None => ("0, 2", format!("[Console]::Error.WriteLine('{reason}'); exit {code}")),
        };
        format!(
            "try {{ {PROGRAM} {}; if ({answered} -contains $LASTEXITCODE) {{ exit $LASTEXITCODE }} }} \
             catch {{ }}; {refuse}",
            self.arguments()
        )
    }

    /// A line that means the same to cmd, PowerShell and Git Bash, since it has no `$` or `%`. An
    /// outer PowerShell would turn exit code 2 into 1, so it refuses with the host's reply.
    fn windows_line(self) -> String {
        let denial = || self.host.usual_sender().deny(NO_ANSWER).stdout.into_owned();
        let refuse = match self.refusal().or((self.slot.event == Event::BeforeTool).then(denial)) {
            Some(reply) => format!("{}; exit 0", powershell_print(reply.trim_end())),
            None => format!("[Console]::Error.WriteLine('{NOT_CHECKED}'); exit 1"),
        };
        format!(
            "powershell -NoProfile -NonInteractive -Command \"try {{ {PROGRAM} {}; \
             if (0 -eq (Get-Variable LASTEXITCODE -ValueOnly)) {{ exit 0 }} }} catch {{ }}; \
             {refuse}\"",
            self.arguments()
        )
    }

    /// A plugin serves every event, and chooses its own options.
    pub fn plugin(self) -> String {
        let template = match self.host.setup().form {
            Form::Plugin => include_str!("templates/plugin.js"),
            _ => include_str!("templates/cline-plugin.js"),
        };
        let template = template.replace("@ASK@", include_str!("templates/ask.js").trim_end());
        self.fill(&template.replace("@ARGUMENTS@", &format!("hook --host {}", self.host.name())))
    }

    /// Where the fallback script is, below the home directory.
    pub fn fallback(self) -> String {
        format!("{OWN_FOLDER}/{}/launch", self.host.name())
    }

    /// One of the user's own scripts, which alone hold a path of this machine.
    pub fn personal_script(self, template: &str, binary: &str) -> String {
        let passed = self.host.usual_sender().no_objection().stdout;
        // The path goes in last, so that nothing in it is taken for a placeholder.
        self.fill(template)
            .replace("@POLICY_NAMES@", &POLICY_NAMES.join(" "))
            .replace("@PASSED@", &passed)
            .replace("@BINARY@", &unix_text(binary))
    }

    pub fn arguments(self) -> String {
        let mut arguments = format!("hook --host {}", self.host.name());
        if self.slot.event != Event::BeforeTool {
            return format!("{arguments} --event {}", self.slot.event.name());
        }
        if self.host == Host::Cline {
            arguments += " --keep-going";
        }
        if self.host.setup().masking.covers_commands {
            arguments += " --masked";
        }
        arguments
    }

    pub fn fill(self, template: &str) -> String {
        template
            .replace("@MARKER@", MARKER)
            .replace("@NO_ANSWER@", self.reason())
            .replace("@NAME@", self.slot.name)
            .replace("@ARGUMENTS@", &self.arguments())
            .replace("@TIMEOUT@", &TIMEOUT.to_string())
            .replace("@FALLBACK@", &self.fallback())
    }
}

/// A statement that prints JSON, with no double quote for an outer command line to take.
fn powershell_print(json: &str) -> String {
    format!("[Console]::Out.WriteLine('{}'.Replace('~', [char]34))", json.replace('"', "~"))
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
