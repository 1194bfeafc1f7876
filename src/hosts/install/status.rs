//! Whether a registered hook will really fire, and what it answers when it does.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};
use wait_timeout::ChildExt;

use super::{Installation, change, config};
use crate::guard::Verdict;
use crate::hosts::journal::SELF_TEST;
use crate::hosts::setup::{Form, TIMEOUT};
use crate::hosts::{Hook, Host, cline};
use crate::policy::POLICY_NAMES;
use crate::workspace::{git, path};

/// Calls the plugin as OpenCode does, and prints what the guard would have.
const PLUGIN_DRIVER: &str = r#"
import { readFileSync } from "node:fs";
const { Shellfence } = await import("data:text/javascript;base64," + readFileSync(process.argv[1], "base64"));
const call = JSON.parse(readFileSync(0, "utf8"));
const before = (await Shellfence(call))["tool.execute.before"];
const reply = await before(call.input, call.output).then(() => ({}), (error) => ({ decision: "deny", reason: error.message }));
console.log(JSON.stringify(reply));
"#;

/// What stands between a registered hook and its firing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// Reasons why it does not.
    pub faults: Vec<String>,
    /// What cannot be seen from here, or works less well than it could.
    pub notes: Vec<String>,
}

impl Installation {
    pub fn status(&self, host: Host) -> Status {
        let setup = host.setup();
        let mut status = Status::default();
        let other_scope = self.for_user();
        for (_, file) in
            self.files(host).chain(other_scope.iter().flat_map(|scope| scope.files(host)))
        {
            let Some(settings) = settings_in(&file) else { continue };
            for (pointer, off) in setup.off_switches {
                if settings.pointer(pointer) == Some(&Value::Bool(*off)) {
                    let name = pointer[1..].replace('/', ".");
                    status
                        .faults
                        .push(format!("{} switches hooks off: {name} is {off}", file.display()));
                }
            }
        }
        let is_plain_json = |text: String| serde_json::from_str::<Value>(&text).is_ok();
        if !setup.reads_comments
            && matches!(setup.form, Form::Grouped { .. } | Form::Listed { .. })
            && !self.registration(host).is_none_or(is_plain_json)
        {
            let file = self.hook_file(host);
            status
                .faults
                .push(format!("{} is not plain JSON, so the host may ignore it", file.display()));
        }
        if host == Host::Cline {
            self.check_cline(&mut status);
        }
        status.notes.extend(setup.needs.map(str::to_owned));
        status
    }

    fn check_cline(&self, status: &mut Status) {
        let top = self.base.ancestors().find(|above| git::is_top(above));
        if let Some(top) = top.filter(|&top| !self.global && top != self.base) {
            status.notes.push(format!(
                "Cline CLI looks for hooks only at the top of the repository: run `shellfence init` in {} too",
                top.display()
            ));
        }
        if let Some(other) = cline::other_hook(&[path::from_os(&self.base)], &self.environment) {
            status.notes.push(format!(
                "{} could undo a refusal, so on Cline CLI a denial ends the run",
                other.display()
            ));
        }
        if self.windows {
            status.notes.push("Cline CLI runs the hook only if PowerShell's execution policy allows local scripts".to_owned());
        }
    }

    /// Sends an ordinary command and a denied one through the installed hook, in a scratch
    /// workspace. Returns false if this machine has nothing to run the hook with.
    ///
    /// Runs only what `init` would write itself, since a project's settings may be a stranger's.
    pub fn self_test(&self, host: Host) -> anyhow::Result<bool> {
        ensure!(
            self.register(host)?.is_empty(),
            "it is not as this copy of shellfence would write it; run `shellfence init{}`",
            if self.global { " --global" } else { "" }
        );
        let scratch = tempfile::tempdir()?;
        let workspace = scratch.path().canonicalize()?;
        fs::write(workspace.join(POLICY_NAMES[0]), "secret.txt\n")?;
        let hook = Hook {
            directory: path::from_os(&workspace),
            environment: self.environment.clone(),
            host: Some(host),
            keep_going: true,
        };
        for (line, verdict) in [("echo ok", Verdict::Allow), ("cat secret.txt", Verdict::Deny)] {
            let Some(command) = self.host_command(host)? else { return Ok(false) };
            let payload = sample_payload(host, line, &workspace.to_string_lossy()).to_string();
            let expected = hook.answer(payload.as_bytes());
            ensure!(
                expected.verdict == verdict,
                "`{line}` gets the wrong verdict: {}",
                expected.reason.unwrap_or_default()
            );
            let (stdout, code) = run(command, &payload, &workspace)?;
            ensure!(
                stdout.trim() == expected.reply.stdout.trim()
                    && code == Some(expected.reply.exit_code.into()),
                "its reply to `{line}` is wrong: {stdout}"
            );
        }
        Ok(true)
    }

    /// Starts the hook as its host does.
    fn host_command(&self, host: Host) -> anyhow::Result<Option<Command>> {
        let file = self.hook_file(host).into_os_string();
        let line = self.command(self.launcher(host)?);
        let (program, options, last): (_, &[&str], _) = match host.setup().form {
            Form::Plugin => ("node", &["--input-type=module", "--eval", PLUGIN_DRIVER], file),
            Form::Script if self.windows => {
                ("powershell", &["-NoProfile", "-ExecutionPolicy", "Bypass", "-File"], file)
            }
            Form::Script => return Ok(Some(Command::new(file))),
            _ if self.windows => {
                ("powershell", &["-NoProfile", "-Command"], (line + "; exit $LASTEXITCODE").into())
            }
            _ => ("/bin/sh", &["-c"], line.into()),
        };
        Ok(which::which(program).ok().map(|program| {
            let mut command = Command::new(program);
            command.args(options).arg(last);
            command
        }))
    }
}

fn settings_in(file: &Path) -> Option<Value> {
    let text = change::read(file).ok()??;
    if file.extension()? == "toml" { toml::from_str(&text).ok() } else { config::parse(&text).ok() }
}

fn run(
    mut command: Command,
    payload: &str,
    directory: &Path,
) -> anyhow::Result<(String, Option<i32>)> {
    let [input, output] = ["payload.json", "reply.json"].map(|name| directory.join(name));
    fs::write(&input, payload)?;
    command.current_dir(directory).env(SELF_TEST, "1");
    command
        .stdin(File::open(input)?)
        .stdout(File::create(&output)?)
        .stderr(std::process::Stdio::null());
    let mut child = command.spawn().context("it does not start")?;
    let Some(exit) = child.wait_timeout(Duration::from_secs(TIMEOUT.into()))? else {
        child.kill()?;
        bail!("it does not answer within {TIMEOUT} seconds");
    };
    Ok((fs::read_to_string(output)?, exit.code()))
}

/// The payload with which `host` would run a command line.
fn sample_payload(host: Host, line: &str, cwd: &str) -> Value {
    let input = json!({"command": line});
    let event = |event, tool| json!({"hook_event_name": event, "cwd": cwd, "tool_name": tool, "tool_input": input});
    match host {
        Host::Cline | Host::Dline => {
            json!({"hookName": "PreToolUse", "preToolUse": {"toolName": "execute_command", "parameters": input}})
        }
        Host::Claude | Host::Codex => event("PreToolUse", "Bash"),
        Host::Gemini => event("BeforeTool", "run_shell_command"),
        Host::Copilot => json!({"cwd": cwd, "toolName": "bash", "toolArgs": input}),
        Host::OpenCode => {
            json!({"directory": cwd, "input": {"tool": "bash"}, "output": {"args": input}})
        }
        Host::Cursor => {
            json!({"conversation_id": "", "cwd": cwd, "tool_name": "Shell", "tool_input": input})
        }
        Host::Windsurf => {
            json!({"agent_action_name": "pre_run_command", "tool_info": {"command_line": line, "cwd": cwd}})
        }
    }
}
