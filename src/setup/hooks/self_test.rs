//! What a registered hook answers when it is started as its host starts it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use serde_json::Value;
use tempfile::TempDir;
use wait_timeout::ChildExt;

use super::launcher::{IF_MISSING, Launcher, PROGRAM};
use super::{Change, Installation, places, prefix};
use crate::guard::Verdict;
use crate::hosts::journal::SELF_TEST;
use crate::hosts::setup::{Form, TIMEOUT};
use crate::hosts::{Event, Hook, Host};
use crate::model::credential::MARKER_START;
use crate::model::path;
use crate::policy::POLICY_NAMES;

const SECRET_FILE: &str = ".env";
const KEY: &str = "SELF_TEST_TOKEN";
/// Made up.
const VALUE: &str = "q7Zr2mXv9KpL4wNc8TbH3sJd";

impl Installation {
    /// Sends an ordinary command and a denied one through the installed hook, in a scratch
    /// workspace. Returns false if this machine has nothing to run the hook with.
    ///
    /// Runs only what `init` would write itself, since a project's settings may be a stranger's.
    pub fn self_test(&self, host: Host) -> anyhow::Result<bool> {
        let files = self.hook_files(host);
        for file in &files {
            self.ensure_current(&self.register_in(host, file.clone())?)?;
        }
        let file = files.first().context("it is not registered")?;
        let (_scratch, workspace) = scratch_workspace()?;
        let hook = Hook {
            directory: path::from_os(&workspace),
            environment: self.environment.clone(),
            host: Some(host),
            keep_going: true,
        };
        for (line, verdict) in [("echo ok", Verdict::Allow), ("cat .env", Verdict::Deny)] {
            let Some(command) = self.host_command(Launcher::of(host), file) else {
                return Ok(false);
            };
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

    /// Sends output that holds a made-up secret through what masks it on `host`. Returns false if
    /// the host cannot mask, or this machine has nothing to run the hook with.
    pub fn test_masking(&self, host: Host) -> anyhow::Result<bool> {
        let Some(sample) = host.setup().masking.sample else { return Ok(false) };
        let file = self.hook_files(host).into_iter().next().context("it is not registered")?;
        self.ensure_current(&self.register_in(host, file.clone())?)?;
        self.ensure_current(&self.write_plugin(host)?)?;
        let after_tool = Launcher::each(host).find(|it| it.slot.event == Event::AfterTool);
        let command = match (self.plugin_file(host), after_tool) {
            (None, Some(launcher)) => self.host_command(launcher, &file),
            (plugin, _) => self.plugin_command(&plugin.unwrap_or(file)),
        };
        let Some(command) = command else { return Ok(false) };
        let (_scratch, workspace) = scratch_workspace()?;
        let payload = sample(&format!("sent {VALUE}"), &workspace.to_string_lossy()).to_string();
        ensure_masked(&self.run(command, &payload, &workspace)?.0)?;
        Ok(true)
    }

    /// Runs a command that prints a made-up secret and fails through Claude Code's shell prefix.
    /// Returns false if ours is not in force.
    pub fn test_prefix(&self) -> anyhow::Result<bool> {
        let Some(script) = self.own_prefix_in_force() else { return Ok(false) };
        ensure!(
            Some(&script) == self.prefix_script().as_ref() && Path::new(&script).is_file(),
            "{script} is missing or another user's, so no command starts; run `shellfence init`"
        );
        let mut command = Command::new(script);
        command.arg(format!("echo sent {VALUE}; exit 3"));
        command.env_remove("CLAUDE_PROJECT_DIR").env_remove(prefix::NEXT);
        let (_scratch, workspace) = scratch_workspace()?;
        let (stdout, code) = self.run(command, "", &workspace)?;
        ensure_masked(&stdout)?;
        ensure!(code == Some(3), "a command's exit code is lost");
        Ok(true)
    }

    fn ensure_current(&self, changes: &[Change]) -> anyhow::Result<()> {
        let Some(change) = changes.first() else { return Ok(()) };
        bail!(
            "{} is not as this copy of shellfence would write it; run `shellfence init{}`",
            change.path().display(),
            if self.global { " --global" } else { "" }
        )
    }

    fn plugin_command(&self, file: &Path) -> Option<Command> {
        let mut command = Command::new(self.find("node")?);
        command.args(["--input-type=module", "--eval", include_str!("templates/drive-plugin.js")]);
        command.arg(file);
        Some(command)
    }

    /// Starts the hook in `file` as its host does.
    fn host_command(&self, launcher: Launcher, file: &Path) -> Option<Command> {
        let is_direct = places::registration(file)?.contains(IF_MISSING);
        let (hooks, arguments) = (launcher.hooks(), launcher.arguments());
        let arguments: Vec<_> = arguments.split(' ').collect();
        let line = |hook: Option<&Value>, keys: &[&str]| {
            keys.iter().find_map(|key| hook?[key].as_str()).map(OsString::from)
        };
        let (program, options, last): (_, &[&str], _) = match launcher.host.setup().form {
            Form::Plugin => return self.plugin_command(file),
            Form::Script if self.windows => {
                ("powershell", &["-NoProfile", "-ExecutionPolicy", "Bypass", "-File"], file.into())
            }
            Form::Script => return Some(Command::new(file)),
            _ if is_direct => (PROGRAM, &arguments, IF_MISSING.into()),
            _ if self.windows => (
                "powershell",
                &["-NoProfile", "-Command"],
                line(hooks.last(), &["powershell", "commandWindows", "command"])?,
            ),
            _ => ("sh", &["-c"], line(hooks.first(), &["bash", "command"])?),
        };
        let file = if program == PROGRAM { self.on_path() } else { self.find(program) };
        let mut command = Command::new(file?);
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
        command.envs(self.environment.home().map(|home| ("HOME", path::to_os(&home).into_owned())));
        command.envs(self.lasting_path().map(|folders| ("PATH", folders)));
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

/// A project with one secret, and its real path.
fn scratch_workspace() -> anyhow::Result<(TempDir, PathBuf)> {
    let scratch = tempfile::tempdir()?;
    // Without the `\\?\` that Windows puts in front, which no host sends.
    let workspace = path::to_os(&path::from_os(&scratch.path().canonicalize()?)).into_owned();
    fs::write(workspace.join(POLICY_NAMES[0]), format!("{SECRET_FILE}\n"))?;
    fs::write(workspace.join(SECRET_FILE), format!("{KEY}={VALUE}\n"))?;
    Ok((scratch, workspace))
}

fn ensure_masked(output: &str) -> anyhow::Result<()> {
    ensure!(
        output.contains(&format!("sent {MARKER_START}{KEY}")) && !output.contains(VALUE),
        "a made-up secret is not masked; run `shellfence init`: {output}"
    );
    Ok(())
}
