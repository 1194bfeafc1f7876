//! File tools, each host's transcripts, and other checkouts of a project.

use std::process::Command;

use serde_json::{Value, json};

use super::common::skip;
use super::{Ran, Sample, column, corpus, put, shellfence};

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn cases(ran: &Ran) -> Value {
    assert_eq!(ran.code, 0, "{}", ran.err);
    ran.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

fn claude(cwd: &str, tool: &str, input: Value) -> Value {
    let call = json!({"type": "tool_use", "id": cwd, "name": tool, "input": input});
    json!({"type": "assistant", "cwd": cwd, "message": {"role": "assistant", "content": [call]}})
}

fn bash(cwd: &str, command: &str) -> Value {
    claude(cwd, "Bash", json!({"command": command}))
}

/// Each host changes `.env`, and makes one harmless call.
fn put_every_hosts_history(sample: &Sample) {
    let root = sample.cwd();
    let env = format!("{root}/.env");
    let patch = "*** Begin Patch\n*** Update File: .env\n@@\n *** PRIVATE\n+PRIVATE\n*** End Patch";
    let edit = json!({"file_path": env, "old_string": "PRIVATE", "new_string": "PRIVATE"});
    let session = [claude(&root, "Edit", edit), claude(&root, "Glob", json!({"pattern": "*.md"}))];
    put(sample, ".claude/projects/p/1.jsonl", lines(&session));

    let image = json!({"path": "a.png"}).to_string();
    let rollout = [
        json!({"type": "session_meta", "payload": {"cwd": root}}),
        json!({"payload": {"type": "custom_tool_call", "name": "apply_patch", "input": patch}}),
        json!({"payload": {"type": "function_call", "name": "view_image", "arguments": image}}),
    ];
    put(sample, ".codex/sessions/1.jsonl", lines(&rollout));

    let message = json!({"type": "gemini", "toolCalls": [
        {"id": "1", "name": "write_file", "args": {"file_path": ".env", "content": "PRIVATE"}},
        {"id": "2", "name": "run_shell_command", "args": {"command": "ls", "dir_path": "src"}},
    ]});
    put(sample, ".gemini/tmp/p/.project_root", &root);
    put(sample, ".gemini/tmp/p/chats/session-1.jsonl", lines(&[message.clone(), message]));

    let start = |tool: &str, arguments: Value| json!({"type": "tool.execution_start", "data": {"toolName": tool, "arguments": arguments}});
    let events = [
        json!({"type": "session.start", "data": {"context": {"cwd": root}}}),
        start("apply_patch", patch.into()),
        start("bash", json!({"command": "ls"})),
    ];
    put(sample, ".copilot/session-state/1/events.jsonl", lines(&events));
}

#[test]
fn each_hosts_file_tools_are_judged_without_their_contents() {
    let sample = Sample::new();
    put_every_hosts_history(&sample);
    let part =
        |tool: &str, input: Value| json!({"type": "tool", "tool": tool, "state": {"input": input}});
    let parts = [
        part("write", json!({"filePath": ".env", "content": "PRIVATE"})),
        part("bash", json!({"command": "ls"})),
    ];
    let export = json!({"info": {"directory": sample.cwd()}, "messages": [{"parts": parts}]});
    put(&sample, "export.json", format!("{export:#}"));

    let ran =
        corpus(&sample, "import .claude .codex .gemini .copilot export.json --root ../workspace");
    let kinds = ["claude-code", "codex", "gemini", "copilot", "opencode"];
    assert_eq!(column(&cases(&ran), "kind"), kinds.map(|kind| [kind; 2]).concat());
    assert_eq!(cases(&ran)[0]["input"], json!({"file_path": "@ROOT@/.env"}));
    assert!(!ran.out.contains("PRIVATE"), "{}", ran.out);
    assert_eq!(ran.err, "imported 10 of 10 calls\n");

    put(&sample, "cases.jsonl", ran.out);
    put(&sample, "none", "");
    let diff = corpus(&sample, "diff cases.jsonl --root ../workspace --old none --format json");
    assert_eq!(column(&diff.json()["changes"], "kind"), kinds);
    let total = json!({"newly_stopped": 5, "newly_allowed": 0});
    assert_eq!(diff.json()["rules"], json!({".agentignore:1: .env": total}));
}

#[test]
fn a_subagents_call_counts_once_wherever_it_is_recorded() {
    let sample = Sample::empty();
    let progress = |call| json!({"type": "progress", "data": {"message": call}});
    put(&sample, "p/1.jsonl", lines(&[progress(bash("/a", "one")), progress(bash("/a", "two"))]));
    put(&sample, "p/1/subagents/a.jsonl", lines(&[bash("/a", "two"), bash("/a", "three")]));
    assert_eq!(column(&cases(&corpus(&sample, "import p")), "command"), ["two", "three", "one"]);
}

#[test]
fn worktrees_and_former_places_are_the_root_and_the_rest_is_accounted_for() {
    let sample = Sample::new();
    let (root, home) = (sample.cwd(), sample.home.display().to_string());
    sample.write(".git/worktrees/fix/gitdir", format!("{home}/fix/.git\n"));
    let (renamed, other) = (format!("{home}/gone/old-name"), format!("{home}/gone/workspace"));
    let mut session = vec![
        bash(&format!("{home}/fix/src"), &format!("cat {home}/fix/.env")),
        bash(&root, &format!("cd {home}/fix && ls; rm -r {home}/fix")),
        bash(&format!("{root}/.claude/worktrees/removed/src"), "ls"),
        bash(&format!("{home}/moved/workspace/src"), "ls"),
        bash(&format!("{root}.worktrees/removed"), "ls"),
        claude(&root, "TodoWrite", json!({"todos": []})),
    ];
    for name in ["a", "b", "c"] {
        sample.write(format!("lib/{name}"), "");
        for (top, folder) in [(&renamed, "lib"), (&other, "theirs")] {
            let input = json!({"file_path": format!("{top}/{folder}/{name}")});
            session.push(claude(top, "Read", input));
        }
    }
    put(&sample, "s.jsonl", lines(&session));

    let ran = corpus(&sample, "import s.jsonl --root ../workspace");
    let found = cases(&ran);
    assert_eq!(column(&found, "cwd"), ["src", "", "src", "src", "", "", "", ""]);
    assert_eq!(found[0]["command"], "cat @ROOT@/.env");
    assert_eq!(found[1]["command"], format!("cd @ROOT@ && ls; rm -r {home}/fix"));
    assert_eq!(found[5]["input"]["file_path"], "@ROOT@/lib/a");
    for said in ["8 of 12", "kept 7 from", "1  TodoWrite", "3 made elsewhere", &other] {
        assert!(ran.err.contains(said), "{said}: {}", ran.err);
    }
    let named = corpus(&sample, "import s.jsonl --root ../workspace --checkout gone/workspace");
    assert!(named.err.contains("11 of 12"), "{}", named.err);
}

#[test]
fn init_tries_the_policy_on_the_projects_history_if_there_is_any() {
    let sample = Sample::new();
    let init = || shellfence(&sample, sample.cwd().as_ref(), "init --host claude --yes").out;
    put(&sample, ".claude/projects/q/1.jsonl", lines(&[bash("/", "cat .env")]));
    assert!(!init().contains("would have stopped"));
    put_every_hosts_history(&sample);
    let said = init();
    assert!(said.contains("would have stopped 4 of 8 calls"), "{said}");
    assert!(corpus(&sample, "import --root ../workspace").err.contains("imported 8 of 9"));
}

#[test]
fn opencodes_database_is_read_with_sqlite3() {
    let Some(sqlite3) = skip::unless_installed("sqlite3") else { return };
    let sample = Sample::empty();
    let state = json!({"input": {"command": "ls\npwd", "workdir": "src"}, "output": "PRIVATE"});
    let part = json!({"type": "tool", "tool": "bash", "state": state});
    let script = format!(
        "CREATE TABLE session (id, directory); CREATE TABLE part (id, session_id, time_created, data);
         INSERT INTO session VALUES ('s', '/app');
         INSERT INTO part VALUES ('a', 's', 1700000000000, '{part}'), ('b', 's', 0, '{{}}');"
    );
    let database = sample.home.join("opencode.db");
    assert!(Command::new(sqlite3).arg(database).arg(script).status().unwrap().success());
    let expected = json!([{
        "id": "opencode.db:1", "kind": "opencode", "command": "ls\npwd", "cwd": "/app/src",
        "masked": true, "time": "2023-11-14T22:13:20Z",
    }]);
    assert_eq!(cases(&corpus(&sample, "import opencode.db")), expected);
    put(&sample, "opencode.db", "not a database");
    assert!(corpus(&sample, "import opencode.db").err.contains("sqlite3 failed"));
}
