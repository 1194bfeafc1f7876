//! What `init` sets up so that output is masked: later hooks, plugins and Claude Code's prefix.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Sample, write_program};
use crate::registration::{CLAUDE, GEMINI, INIT_ALL, LOCAL, User, git, hook, settings};
use crate::{BINARY, text};

const VALUE: &str = "Hq4vN8zR2kWt6YpB9mXc3LdF";
const PREFIX: &str = "CLAUDE_CODE_SHELL_PREFIX";
const SCRIPT: &str = ".local/share/shellfence/claude/shell-prefix";
const INIT: &str = "init --yes --host claude";
/// Prints the secret and fails, and ends as Claude Code's commands do.
const COMMAND: &str = "cat .env; exit 3 && pwd -P >| /dev/null";

fn with_secret() -> Sample {
    let sample = Sample::committed();
    sample.write(".env", format!("TOKEN={VALUE}\n"));
    sample
}

/// The prefix, started as Claude Code would with the local settings.
fn prefix(sample: &Sample, user: &User<'_>, script: &str) -> assert_cmd::Command {
    let variables = settings(sample.root.join(LOCAL))["env"].take();
    let mut command = user.program(variables[PREFIX].as_str().unwrap());
    for (name, value) in variables.as_object().unwrap() {
        command.env(name, value.as_str().unwrap());
    }
    command.arg(script);
    command
}

#[test]
fn the_prefix_masks_commands_and_leaves_servers_alone() {
    let sample = with_secret();
    let user = User::new(&sample, "it's \"$HOME\"", true);
    user.runs(INIT, 0);
    assert!(settings(sample.root.join(CLAUDE))["env"].is_null());
    let masked = "TOKEN=<masked:TOKEN>\n";
    prefix(&sample, &user, COMMAND).assert().code(3).stdout(masked);
    prefix(&sample, &user, COMMAND).env("CLAUDE_PROJECT_DIR", "/").assert().stdout(masked);
    let mut server = prefix(&sample, &user, "cat");
    server.env("CLAUDE_PROJECT_DIR", "/").write_stdin(VALUE).assert().stdout(VALUE);
}

#[test]
fn without_the_binary_the_prefix_starts_no_command_under_a_policy() {
    let sample = with_secret();
    let user = User::new(&sample, "user", true);
    user.runs(INIT, 0);
    fs::remove_file(user.home.join("bin/shellfence")).unwrap();
    let run = prefix(&sample, &user, COMMAND).assert().code(126).stdout("");
    assert!(text(&run.get_output().stderr).contains("install it"));
    prefix(&sample, &user, "echo ran").current_dir(&user.home).assert().stdout("ran\n");
}

#[test]
fn the_users_own_prefix_still_runs_and_comes_back() {
    for place in [LOCAL, CLAUDE, "user", "environment"] {
        let sample = with_secret();
        let user = User::new(&sample, "user", true);
        let script = user.home.join("my prefix");
        write_program(&script, "#!/bin/sh\necho \"$1\"; exec sh -c \"$2\"\n");
        let own = format!("{} --say='a b'", script.display());
        let original = json!({"env": {PREFIX: own}});
        let file = if place == "user" { user.home.join(CLAUDE) } else { sample.root.join(place) };
        sample.write(&file, original.to_string());
        let shellfence = |line: &str| {
            let mut command = user.program(BINARY);
            command.envs((place == "environment").then_some((PREFIX, &own)));
            command.args(line.split(' ')).assert().success();
        };
        [INIT, INIT, "doctor"].into_iter().for_each(shellfence);
        prefix(&sample, &user, COMMAND).assert().stdout("--say=a b\nTOKEN=<masked:TOKEN>\n");
        assert_eq!(git(&sample, &["ls-files", "-o", "--exclude-standard", LOCAL]), "");
        shellfence("uninstall");
        assert_eq!(settings(&file), original, "{place}");
        assert_eq!(sample.root.join(LOCAL).exists(), place == LOCAL);
        assert!(!user.home.join(SCRIPT).exists());
    }
}

#[test]
fn local_settings_that_are_committed_get_no_path() {
    let sample = with_secret();
    let user = User::new(&sample, "user", true);
    sample.write(LOCAL, "{}").git(&["add", "-f", LOCAL]);
    user.runs(INIT, 0);
    assert_eq!(settings(sample.root.join(LOCAL)), json!({}));
    assert_eq!(settings(user.home.join(CLAUDE))["env"][PREFIX], json!(user.home.join(SCRIPT)));
    user.runs("uninstall", 0);
    assert!(!user.home.join(CLAUDE).exists());
}

#[test]
fn a_launcher_withholds_output_when_the_binary_fails() {
    let sample = with_secret();
    let user = User::new(&sample, "user", false);
    user.runs(INIT_ALL, 0);
    write_program(user.home.join("none/shellfence"), "#!/bin/sh\nkill -KILL $$\n");
    let copilot = ".github/hooks/shellfence.json";
    for (file, event, key, code, pointer) in [
        (CLAUDE, "PostToolBatch", "command", 2, None),
        (CLAUDE, "UserPromptSubmit", "command", 2, None),
        (CLAUDE, "SessionStart", "command", 1, None),
        (GEMINI, "AfterTool", "command", 2, None),
        (".codex/hooks.json", "PostToolUse", "command", 0, Some("/reason")),
        (copilot, "postToolUse", "bash", 0, Some("/modifiedResult/textResultForLlm")),
        (".cursor/hooks.json", "beforeSubmitPrompt", "command", 0, Some("/user_message")),
    ] {
        let hook = hook(sample.root.join(file), event);
        let run = user.program("sh").args(["-c", hook[key].as_str().unwrap()]).assert().code(code);
        let output = run.get_output();
        let told = pointer.map_or_else(
            || text(&output.stderr).to_owned(),
            |pointer| {
                let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
                reply.pointer(pointer).unwrap().to_string()
            },
        );
        assert!(told.contains("missing or failed"), "{file} {event}");
    }
}

#[test]
fn doctor_fails_until_init_restores_each_part_of_masking() {
    let sample = with_secret();
    let user = User::new(&sample, "user", true);
    let init = "init --yes --host claude,cline,codex,gemini";
    user.runs(init, 0);
    assert!(user.runs("doctor", 0).contains("not masked: what a command prints while Codex"));
    for file in [
        user.home.join(SCRIPT),
        sample.root.join(".cline/plugins/shellfence.js"),
        sample.root.join(".clinerules/hooks/UserPromptSubmit"),
    ] {
        fs::remove_file(&file).unwrap();
        assert!(user.runs("doctor", 1).contains(file.to_str().unwrap()));
        user.runs(init, 0);
    }
    for (file, section, key) in [(GEMINI, "hooks", "AfterTool"), (LOCAL, "env", PREFIX)] {
        let mut lacking = settings(sample.root.join(file));
        lacking[section].as_object_mut().unwrap().remove(key).unwrap();
        sample.write(file, lacking.to_string());
        assert!(user.runs("doctor", 1).contains(file));
        user.runs(init, 0);
    }
    user.runs("doctor", 0);
}

#[test]
fn the_users_own_script_for_a_later_event_is_kept_and_named() {
    let sample = with_secret();
    let user = User::new(&sample, "user", true);
    let script = ".clinerules/hooks/PostToolUse";
    sample.write(script, "mine");
    assert!(user.runs("init --yes --host cline", 0).contains("PostToolUse is your own"));
    user.runs("uninstall", 0);
    assert_eq!(fs::read_to_string(sample.root.join(script)).unwrap(), "mine");
}
