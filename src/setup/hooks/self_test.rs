//! What a registered hook answers when it is started as its host starts it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use serde_json::Value;
use wait_timeout::ChildExt;

use super::launcher::{IF_MISSING, Launcher, PROGRAM};
use super::{Installation, places};
use crate::guard::Verdict;
use crate::hosts::journal::SELF_TEST;
use crate::hosts::setup::{Form, TIMEOUT};
use crate::hosts::{Hook, Host};
use crate::model::path;
use crate::policy::POLICY_NAMES;

/// Calls the plugin as OpenCode does, and prints what the guard would have.
const PLUGIN_DRIVER: &str = r#"
import { readFileSync } from "node:fs";
const { Shellfence } = await import("data:text/javascript;base64," + readFileSync(process.argv[1], "base64"));
const call = JSON.parse(readFileSync(0, "utf8"));
const before = (await Shellfence(call))["tool.execute.before"];
const reply = await before(call.input, call.output).then(() => ({}), (error) => ({ decision: "deny", reason: error.message }));
console.log(JSON.stringify(reply));
"#;

impl Installation {
    /// Sends an ordinary command and a denied one through the installed hook, in a scratch
    /// workspace. Returns false if this machine has nothing to run the hook with.
    ///
    /// Runs only what `init` would write itself, since a project's settings may be a stranger's.
    pub fn self_test(&self, host: Host) -> anyhow::Result<bool> {
        let files = self.hook_files(host);
        for file in &files {
            ensure!(
                self.register_in(host, file.clone())?.is_empty(),
                "{} is not as this copy of shellfence would write it; run `shellfence init{}`",
                file.display(),
                if self.global { " --global" } else { "" }
            );
        }
        let file = files.first().context("it is not registered")?;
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
            let Some(command) = self.host_command(host, file) else { return Ok(false) };
            let payload = (host.setup().sample)(line, &workspace.to_string_lossy()).to_string();
            let expected = hook.answer(payload.as_bytes());
            ensure!(
                expected.verdict == verdict,
                "`{line}` gets the wrong verdict: {}",
                expected.reason.unwrap_or_default()
            );
            let (stdout, code) = self.run(command, &payload, &workspace)?;
            ensure!(
                stdout.trim() == expected.reply.stdout.trim()
                    && code == Some(expected.reply.exit_code.into()),
                "its reply to `{line}` is wrong; run `shellfence init`: {stdout}"
            );
        }
        Ok(true)
    }

    /// Starts the hook in `file` as its host does.
    fn host_command(&self, host: Host, file: &Path) -> Option<Command> {
        let is_direct = places::registration(file)?.contains(IF_MISSING);
        let hooks = Launcher { host }.hooks();
        let line = |hook: Option<&Value>, keys: &[&str]| {
            keys.iter().find_map(|key| hook?[key].as_str()).map(OsString::from)
        };
        let (program, options, last): (_, &[&str], _) = match host.setup().form {
            Form::Plugin => {
                ("node", &["--input-type=module", "--eval", PLUGIN_DRIVER], file.into())
            }
            Form::Script if self.windows => {
                ("powershell", &["-NoProfile", "-ExecutionPolicy", "Bypass", "-File"], file.into())
            }
            Form::Script => return Some(Command::new(file)),
            _ if is_direct => (PROGRAM, &["hook", "--host", host.name()], IF_MISSING.into()),
            _ if self.windows => (
                "powershell",
                &["-NoProfile", "-Command"],
                line(hooks.last(), &["powershell", "commandWindows", "command"])?,
            ),
            _ => ("sh", &["-c"], line(hooks.first(), &["bash", "command"])?),
        };
        let mut command = Command::new(self.find(program)?);
        command.args(options).arg(last);
        Some(command)
    }

    /// Returns what was printed and the exit code. It starts in `scratch` unless it has a directory.
    pub(super) fn run(
        &self,
        mut command: Command,
        payload: &str,
        scratch: &Path,
    ) -> anyhow::Result<(String, Option<i32>)> {
        let [input, output] = ["payload.json", "reply.json"].map(|name| scratch.join(name));
        fs::write(&input, payload)?;
        if command.get_current_dir().is_none() {
            command.current_dir(scratch);
        }
        for name in ["HOME", "PATH"] {
            command.envs(self.environment.get(name).map(|value| (name, value)));
        }
        command.env(SELF_TEST, "1");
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
}
