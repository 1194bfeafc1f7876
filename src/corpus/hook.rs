//! A hook program, started once for each case as Cline would start it.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use wait_timeout::ChildExt;

use super::{Answer, Case, Error, Outcome, ROOT_MARK, Testbed, examiner};
use crate::model::environment::Environment;
use crate::model::path::to_os;

const REPLY_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub struct Hook {
    program: PathBuf,
    args: Vec<OsString>,
    timeout: Duration,
}

impl Hook {
    /// The hook starts in the workspace, so words that name files here are made absolute.
    pub fn parse(command_line: &str, timeout: Duration) -> Result<Self, Error> {
        let fail = |problem: &dyn ToString| Error::new(command_line.as_ref(), problem.to_string());
        let words = shell_words::split(command_line).map_err(|error| fail(&error))?;
        let (program, args) = words.split_first().ok_or_else(|| fail(&"no program is named"))?;
        let program = which::which(program).map_err(|_| fail(&"no such program"))?;
        let anchored = |word: &String| match path::absolute(word) {
            Ok(file) if file.is_file() => file.into(),
            _ => word.into(),
        };
        Ok(Self { program, args: args.iter().map(anchored).collect(), timeout })
    }

    /// This program's own `hook` command.
    pub fn own(timeout: Duration) -> Result<Self, Error> {
        let program = std::env::current_exe().map_err(Error::at("shellfence".as_ref()))?;
        Ok(Self { program, args: vec!["hook".into()], timeout })
    }

    /// `state` takes whatever the hook logs, which would otherwise pass for real stops.
    pub fn ask(&self, case: &Case, testbed: &Testbed, state: &Path) -> Outcome {
        let root = testbed.root();
        let mut command = Command::new(&self.program);
        if let Environment::Fixed(variables) = testbed.environment() {
            command.env_clear().envs(variables);
        }
        command.args(&self.args).current_dir(to_os(&case.directory(root))).stderr(Stdio::null());
        command.envs([("XDG_STATE_HOME", state), ("LOCALAPPDATA", state)]);

        let mut time = self.timeout;
        let (answer, reason) = match self.exchange(command, case.payload(root), &mut time) {
            Ok(None) => (Answer::Allow, None),
            Ok(Some(message)) if message.contains("internal error") => {
                (Answer::None, Some(message))
            }
            Ok(Some(message)) => (Answer::Deny, Some(examiner::cause_in(&message).to_owned())),
            Err(error) => (Answer::None, Some(error.to_string())),
        };
        let reason = reason.map(|reason| reason.replace(root, ROOT_MARK));
        Outcome { answer, reason, rule: None, time }
    }

    fn exchange(
        &self,
        mut command: Command,
        payload: String,
        time: &mut Duration,
    ) -> io::Result<Option<String>> {
        let (stdin, mut to_hook) = io::pipe()?;
        let (from_hook, stdout) = io::pipe()?;
        let (sender, reply) = mpsc::channel();
        // Never joined: a process that the hook leaves behind may hold a pipe open.
        thread::Builder::new().spawn(move || {
            // A hook may answer without reading.
            let _ = to_hook.write_all(payload.as_bytes());
            drop(to_hook);
            let mut bytes = Vec::new();
            let read = from_hook.take(REPLY_BYTES).read_to_end(&mut bytes);
            sender.send(read.map(|_| String::from_utf8_lossy(&bytes).into_owned()))
        })?;

        let start = Instant::now();
        let spawned = command.stdin(stdin).stdout(stdout).spawn();
        drop(command);
        let mut child = spawned?;
        let timed_out = || {
            io::Error::other(format!("no reply in {}", humantime::format_duration(self.timeout)))
        };
        let Some(status) = child.wait_timeout(self.timeout)? else {
            child.kill()?;
            child.wait()?;
            return Err(timed_out());
        };
        let text = reply.recv_timeout(self.timeout.saturating_sub(start.elapsed()));
        *time = start.elapsed();
        read_reply(status, &text.map_err(|_| timed_out())??)
    }
}

/// The message of a reply that stops the call, in the form of any host that a case can name.
fn objection(reply: &Value) -> Option<&str> {
    let reply = reply.get("hookSpecificOutput").unwrap_or(reply);
    let key = match reply["permissionDecision"].as_str() {
        _ if reply["cancel"] == true => "errorMessage",
        _ if reply["decision"] == "deny" => "reason",
        Some("deny" | "ask") => "permissionDecisionReason",
        _ => return None,
    };
    Some(reply[key].as_str().unwrap_or_default())
}

/// The hook's message if it cancels the call. Cline's CLI ignores the exit status.
fn read_reply(status: ExitStatus, output: &str) -> io::Result<Option<String>> {
    let control = output.lines().rev().find_map(|line| line.strip_prefix("HOOK_CONTROL\t"));
    let reply = serde_json::from_str::<Value>(control.unwrap_or(output));
    if let Some(message) = reply.as_ref().ok().and_then(objection) {
        return Ok(Some(message.to_owned()));
    }
    match reply {
        _ if !status.success() => Err(io::Error::other(format!("the hook failed ({status})"))),
        Err(_) if !output.trim().is_empty() => Err(io::Error::other("the reply is not JSON")),
        _ => Ok(None),
    }
}
