//! The hook and its installation, as hosts and users meet them.

mod after_tool;
mod bad_input;
mod cline;
#[path = "../common/mod.rs"]
mod common;
#[cfg(unix)]
mod install;
mod journal;
mod loads;
#[cfg(unix)]
mod masking_setup;
#[cfg(unix)]
mod nothing_lost;
mod other_hosts;
#[cfg(unix)]
mod overruns;
#[cfg(unix)]
mod packages;
#[cfg(unix)]
mod plugins;
mod prompts;
#[cfg(unix)]
mod registration;
#[cfg(unix)]
mod searches;
mod unknown_tools;
#[cfg(unix)]
mod way_on;
#[cfg(windows)]
mod windows;

use std::ffi::OsStr;
use std::process::Output;

use assert_cmd::Command;
use common::Sample;
use serde_json::{Value, json};
use shellfence::Verdict;
use shellfence::hosts::{Answer, Hook};
use shellfence::internals::Progress;
use shellfence::internals::model::path;

const BINARY: &str = env!("CARGO_BIN_EXE_shellfence");

/// Builds a host's payload from a directory, a tool and its input.
type Envelope = fn(&str, &str, Value) -> Value;

fn cli(root: &str, tool: &str, input: Value) -> Value {
    let mut payload = extension(root, tool, input.clone());
    payload["hookName"] = "tool_call".into();
    payload["tool_call"] = json!({"id": "call_1", "name": tool, "input": input});
    payload
}

fn extension(root: &str, tool: &str, input: Value) -> Value {
    let flat = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let fields = input.as_object().into_iter().flatten();
    let parameters: Value = fields.map(|(key, value)| (key.clone(), flat(value))).collect();
    json!({
        "clineVersion": "1.2.3", "hookName": "PreToolUse", "taskId": "1", "workspaceRoots": [root],
        "preToolUse": {"toolName": tool, "parameters": parameters},
    })
}

fn claude(cwd: &str, tool: &str, input: Value) -> Value {
    json!({
        "session_id": "1", "cwd": cwd, "permission_mode": "default", "hook_event_name": "PreToolUse",
        "tool_name": tool, "tool_input": input, "tool_use_id": "toolu_1",
    })
}

impl Sample {
    fn hook(&self) -> Hook {
        Hook { directory: self.cwd(), environment: self.environment(), ..Hook::default() }
    }

    fn answer(&self, envelope: Envelope, tool: &str, input: Value) -> Answer {
        let root = self.root.to_str().unwrap();
        let payload = envelope(root, tool, input).to_string();
        self.hook().answer_within(common::AMPLE_TIME, payload.as_bytes(), &Progress::default())
    }

    /// Asserts that each input passes if `words` is `None`, and is otherwise stopped with those words.
    #[track_caller]
    fn expect_calls(&self, envelope: Envelope, tool: &str, inputs: Value, words: Option<&str>) {
        let inputs = inputs.as_array().unwrap().iter();
        for input in inputs.filter(|input| !self.lacks_link_for(&input.to_string())) {
            let answer = self.answer(envelope, tool, input.clone());
            let is_right = match (words, &answer.reason) {
                (Some(words), Some(reason)) => {
                    answer.verdict == Verdict::Deny && reason.contains(words)
                }
                (words, reason) => words.is_none() && reason.is_none(),
            };
            assert!(is_right, "{tool} {input}: {:?}", answer.reason);
        }
    }

    /// Each of `stopped` is denied by a rule, and each of `passed` is not stopped.
    #[track_caller]
    fn tells_apart(&self, envelope: Envelope, tool: &str, stopped: Value, passed: Value) {
        self.expect_calls(envelope, tool, stopped, Some(" would "));
        self.expect_calls(envelope, tool, passed, None);
    }

    /// A program in the workspace, with the sample's home and no other shellfence in reach.
    fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let search_path = std::env::var_os("PATH").unwrap();
        let folders = std::env::split_paths(&search_path)
            .filter(|folder| !folder.join("shellfence").exists());
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().env("HOME", &self.home);
        command.env("PATH", std::env::join_paths(folders).unwrap());
        command.envs(common::system_variables());
        command
    }

    fn shellfence(&self, args: &[&str], stdin: impl Into<Vec<u8>>) -> Output {
        self.program(BINARY).args(args).write_stdin(stdin).output().unwrap()
    }

    fn with_variable(&self, name: &str, value: &str) -> Hook {
        let variables = [("HOME", path::from_os(&self.home)), (name, value.to_owned())];
        let variables = variables.map(|(name, value)| (name.to_owned(), value));
        Hook { environment: shellfence::Environment::Fixed(variables.into()), ..self.hook() }
    }
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

fn reply(answer: &Answer) -> Value {
    serde_json::from_str(&answer.reply.stdout).unwrap()
}

/// A sample to whose policy `init` has nothing to add, since `uninstall` leaves a policy as it is.
#[cfg(unix)]
fn with_settled_policy() -> common::Sample {
    let sample = common::Sample::new();
    sample.write(".agentignore", format!("{}!usable .env.local\n", common::POLICY));
    sample
}
