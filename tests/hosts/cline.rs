//! Cline's and Dline's tools, in both envelopes.

use serde_json::{Value, json};
use shellfence::Verdict;
use shellfence::hosts::Hook;

use crate::common::Sample;
use crate::{cli, extension, reply};

#[test]
fn every_shape_of_read_files() {
    let shapes = |file: &str| {
        json!([
            {"path": file}, {"file_path": file}, {"filePath": file}, {"files": file}, {"paths": [file]},
            {"file_paths": file}, {"files": {"path": file}}, {"path": "README.md", "files": [file]},
            {"files": [{"path": "README.md"}, {"start_line": 1}, file]},
        ])
    };
    let sample = Sample::new();
    for envelope in [cli, extension] {
        sample.tells_apart(envelope, "read_files", shapes(".env"), shapes("src/main.py"));
    }
    sample.tells_apart(
        cli,
        "read_files",
        json!([".env", [".env"], [{"path": ".env"}]]),
        json!(["README.md"]),
    );
}

#[test]
fn every_shape_of_run_commands() {
    let shapes = |file: &str| {
        let (line, spawn) = (format!("cat {file}"), json!({"command": "cat", "args": [file]}));
        json!([
            {"command": line}, {"cmd": line}, {"commands": line}, {"commands": ["ls", line]}, spawn,
            {"commands": [spawn]}, {"commands": spawn}, {"commands": [{"command": line}]},
            {"command": line, "args": [1]}, {"command": line, "args": null}, {"commands": ["ls"], "cmd": line},
        ])
    };
    let sample = Sample::new();
    for envelope in [cli, extension] {
        sample.tells_apart(envelope, "run_commands", shapes(".env"), shapes("src/main.py"));
    }
    sample.tells_apart(cli, "run_commands", json!(["cat .env", ["ls", "cat .env"]]), json!(["ls"]));
}

#[test]
#[cfg_attr(windows, ignore = "the commands are for bash, and Cline CLI runs PowerShell")]
fn entries_share_nothing_but_a_split_heredoc() {
    let stopped = json!([
        {"commands": ["cd /tmp", "cat .env"]},
        {"commands": ["sh <<'END'", "cd vendor", "touch a", " END"]},
        {"commands": ["cat <<END", {"command": "ls"}, "cat .env", "END"]},
        {"commands": "[ -f x ] || cat .env"},
    ]);
    let passed = json!([
        {"commands": ["cd vendor", "touch a"]},
        {"commands": ["cat > notes.md <<'END'", "cat .env", "END"]},
        {"commands": [{"command": "echo", "args": ["$(cat .env)"]}]},
    ]);
    for envelope in [cli, extension] {
        Sample::new().tells_apart(envelope, "run_commands", stopped.clone(), passed.clone());
    }
}

#[test]
fn an_edit_reads_and_a_new_file_does_not() {
    let stopped = json!([{"path": "vendor/a", "new_text": "x"}, {"path": "private/notes.txt", "old_text": "T", "new_text": "x"}]);
    let passed = json!([{"path": "private/new.txt", "new_text": "cat .env"}]);
    Sample::new().tells_apart(cli, "editor", stopped, passed);
}

#[test]
fn patches_name_their_files() {
    let stopped = json!(["*** Delete File: .env", {"input": "*** Add File: \u{FEFF}vendor/a\n+x"}]);
    Sample::new().tells_apart(
        cli,
        "apply_patch",
        stopped,
        json!([{"input": "*** Add File: a\n+*** Delete File: .env"}]),
    );
}

#[test]
fn a_missing_file_stands_for_its_lookalikes() {
    let sample = Sample::empty();
    sample
        .write(".agentignore", "it’s/\nkey\u{A0}one.txt\n")
        .write("it’s/a", "")
        .write("key\u{A0}one.txt", "");
    sample.tells_apart(cli, "read_files", json!(["it's/a", "key one.txt"]), json!(["key two.txt"]));
}

#[test]
fn from_a_subdirectory_a_read_may_start_at_the_root() {
    let sample = Sample::empty();
    sample.write(".agentignore", "/key\n").write("key", "").write("src/key", "");
    let hook = Hook { directory: sample.cwd() + "/src", ..sample.hook() };
    let verdict = |tool, input: &str| {
        hook.answer(cli(&sample.cwd(), tool, input.into()).to_string().as_bytes()).verdict
    };
    assert_eq!(verdict("read_files", "key"), Verdict::Deny);
    assert_eq!(verdict("run_commands", "cat key"), Verdict::Allow);
}

#[test]
fn another_windows_roots_lift_nothing() {
    let (sample, other) = (Sample::new(), Sample::empty());
    let payload = extension(&other.cwd(), "read_files", json!({"path": ".env"}));
    assert_eq!(sample.hook().answer(payload.to_string().as_bytes()).verdict, Verdict::Deny);
}

#[test]
fn search_codebase_reaches_what_its_own_scan_does() {
    let has_ripgrep = which::which("rg").is_ok();
    let search = |file: &str, search_path: &str| {
        let sample = Sample::empty();
        sample.write(".agentignore", file).write(file, "TOKEN");
        let payload =
            cli(&sample.cwd(), "search_codebase", json!({"queries": ["TOKEN"]})).to_string();
        sample.with_variable("PATH", search_path).answer(payload.as_bytes()).verdict
            == Verdict::Deny
    };
    let files = [".env", "key.pem", ".keys.json", ".aws/credentials", "vendor/keys.json"];
    assert_eq!(files.map(|file| search(file, "")), [false, false, true, true, false]);
    let search_path = std::env::var("PATH").unwrap();
    assert_eq!(
        files.map(|file| search(file, &search_path)),
        [false, has_ripgrep, true, true, has_ripgrep]
    );
}

#[test]
fn a_stopped_search_is_offered_a_command_that_passes() {
    let sample = Sample::committed();
    let reason = sample.answer(cli, "search_codebase", json!(["it's"])).reason.unwrap();
    let (_, command) = reason.split_once("This passes: ").expect(&reason);
    assert!(shell_words::split(command).unwrap().contains(&"it's".to_owned()), "{command}");
    sample.allows(&[command]);
}

#[test]
fn a_query_is_not_an_option() {
    let inputs = json!([{"queries": ["a", "-uueTOKEN"]}, {"queries": "--hidden"}]);
    for envelope in [cli, extension] {
        Sample::new().expect_calls(
            envelope,
            "search_codebase",
            inputs.clone(),
            Some("starts with `-`"),
        );
    }
}

#[test]
fn legacy_and_dline_tools() {
    let sample = Sample::new();
    let apart = |tool, stopped: Value, passed: Value| {
        sample.tells_apart(extension, tool, json!([stopped]), json!([passed]))
    };
    apart(
        "read_file",
        json!({"path": "@workspace:private/notes.txt"}),
        json!({"path": "@workspace:README.md"}),
    );
    apart(
        "write_to_file",
        json!({"absolutePath": sample.root.join("vendor/a")}),
        json!({"path": "a"}),
    );
    apart("replace_in_file", json!({"path": "private/notes.txt"}), json!({"path": "README.md"}));
    apart("list_files", json!({"path": "coverage"}), json!({"path": ".", "recursive": true}));
    apart(
        "search_files",
        json!({"path": "services", "regex": "x"}),
        json!({"path": "services", "regex": "x", "file_pattern": "*.py"}),
    );
    apart("list_code_definition_names", json!({"path": "coverage"}), json!({"path": "."}));
    apart(
        "execute_command",
        json!({"command": "ls", "workdirectory": "scripts/untrusted"}),
        json!({"command": "ls", "workdirectory": "src"}),
    );
    apart(
        "execute_command",
        json!({"command": "@workspace:cat .env"}),
        json!({"command": "@workspace:ls"}),
    );
    apart(
        "replace_text",
        json!({"find": "a", "file_pattern": "*.js"}),
        json!({"find": "a", "file_pattern": "*.py"}),
    );
    apart(
        "browser_action",
        json!({"url": format!("file://{}/%2eenv", sample.cwd())}),
        json!({"url": "https://example.com/.env"}),
    );
    apart(
        "use_mcp_tool",
        json!({"tool_name": "write_file", "arguments": {"path": "vendor/a"}}),
        json!({"tool_name": "read_file", "arguments": {"path": "vendor/a"}}),
    );
    sample.expect_calls(
        cli,
        "ask_question",
        json!([{"question": ".env", "options": [".env"]}]),
        None,
    );
}

#[test]
fn only_the_extension_uses_the_users_shell() {
    let sample = Sample::new();
    let steps = |envelope: crate::Envelope| {
        let payload =
            envelope(&sample.cwd(), "run_commands", json!({"commands": ["ls"]})).to_string();
        sample.with_variable("SHELL", "/bin/zsh").call(payload.as_bytes()).unwrap().1.steps.len()
    };
    assert_eq!(steps(cli), 1);
    assert!(steps(extension) > 1);
}

#[test]
fn a_run_goes_on_only_where_that_cannot_fail_open() {
    let sample = Sample::new();
    let hook = Hook { keep_going: true, ..sample.hook() };
    let answer =
        |envelope: crate::Envelope, tool| {
            reply(&hook.answer(
                envelope(&sample.cwd(), tool, json!({"path": ".env"})).to_string().as_bytes(),
            ))
        };
    assert_eq!(answer(cli, "read_files")["overrideInput"], json!({}));
    assert!(answer(cli, "read_files")["context"].as_str().unwrap().contains(".agentignore:1"));
    assert_eq!(answer(extension, "read_files")["cancel"], true);
    assert_eq!(answer(cli, "files__read_file")["cancel"], true);
    assert_eq!(reply(&sample.answer(cli, "read_files", json!(".env")))["cancel"], true);
    sample.write(".cline/hooks/pretooluse.py", "# May replace the input after us.\n");
    assert_eq!(answer(cli, "read_files")["cancel"], true);
}
