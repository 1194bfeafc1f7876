//! Every host but Cline: its tools, its working directory and its reply.

use serde_json::{Value, json};
use shellfence::Verdict;
use shellfence::hosts::Hook;

use crate::common::Sample;
use crate::{Envelope, claude, reply};

pub fn codex(cwd: &str, tool: &str, input: Value) -> Value {
    let mut payload = claude(cwd, tool, input);
    payload["turn_id"] = "1".into();
    payload
}

pub fn gemini(cwd: &str, tool: &str, input: Value) -> Value {
    json!({"session_id": "1", "cwd": cwd, "hook_event_name": "BeforeTool", "timestamp": "", "tool_name": tool, "tool_input": input})
}

pub fn copilot(cwd: &str, tool: &str, input: Value) -> Value {
    json!({"sessionId": "1", "timestamp": 1, "cwd": cwd, "toolName": tool, "toolArgs": input})
}

fn older_copilot(cwd: &str, tool: &str, input: Value) -> Value {
    copilot(cwd, tool, input.to_string().into())
}

fn copilot_as_claude(cwd: &str, tool: &str, input: Value) -> Value {
    json!({"hook_event_name": "PreToolUse", "session_id": "1", "timestamp": "", "cwd": cwd, "tool_name": tool, "tool_input": input})
}

fn vscode(cwd: &str, tool: &str, input: Value) -> Value {
    json!({"timestamp": "", "cwd": cwd, "hookEventName": "PreToolUse", "tool_name": tool, "tool_input": input, "tool_use_id": "1"})
}

fn cursor(root: &str, tool: &str, input: Value) -> Value {
    json!({"conversation_id": "1", "hook_event_name": "preToolUse", "workspace_roots": [root], "cwd": "", "tool_name": tool, "tool_input": input})
}

fn windsurf(_: &str, action: &str, input: Value) -> Value {
    json!({"agent_action_name": action, "trajectory_id": "1", "tool_info": input})
}

fn opencode(cwd: &str, tool: &str, input: Value) -> Value {
    json!({"directory": cwd, "worktree": cwd, "input": {"tool": tool, "callID": "1"}, "output": {"args": input}})
}

/// Each row is a tool, an input that is denied, and one that passes.
#[track_caller]
fn table(envelope: Envelope, rows: Value) {
    let sample = Sample::committed();
    for row in rows.as_array().unwrap() {
        sample.tells_apart(envelope, row[0].as_str().unwrap(), json!([row[1]]), json!([row[2]]));
    }
}

#[test]
fn claude_code() {
    table(
        claude,
        json!([
            ["Bash", {"command": "cat .env"}, {"command": "echo .env"}],
            ["Monitor", {"command": "tail -f .env"}, {"ws": {"url": "wss://example.com"}}],
            ["Read", {"file_path": "config/current"}, {"file_path": "vendor/lib/util.js"}],
            ["Write", {"file_path": ".github/hooks/a.json"}, {"file_path": ".claude/commands/a.md"}],
            ["Write", {"file_path": "~/.cline/hooks/a"}, {"file_path": "~/notes.md"}],
            ["Edit", {"file_path": "private/notes.txt"}, {"file_path": "README.md", "new_string": ".env"}],
            ["NotebookEdit", {"notebook_path": "vendor/a.ipynb"}, {"notebook_path": "a.ipynb"}],
            ["Grep", {"pattern": "x"}, {"pattern": "-x", "glob": "*.py,*.md *.{js,ts}"}],
            ["Grep", {"pattern": "x", "glob": "*.py,.env"}, {"pattern": "x", "type": "py"}],
            ["Grep", {"pattern": "x", "path": "coverage/lcov.info"}, {"pattern": ".env", "path": "src"}],
            ["Glob", {"pattern": "secrets/**"}, {"pattern": "**/*"}],
            ["Glob", {"pattern": "*", "path": "coverage"}, {"pattern": "*", "path": "src"}],
            ["Workflow", {"scriptPath": ".env"}, {"scriptPath": "src/app.js"}],
        ]),
    );
}

#[test]
fn codex_cli() {
    table(
        codex,
        json!([
            ["Bash", {"command": "cat .env"}, {"command": "cat README.md"}],
            ["apply_patch", {"command": "*** Begin Patch\n  *** Add File: vendor/a \n+x\n*** End Patch"}, {"command": "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch"}],
            ["view_image", {"path": "secrets/a.png"}, {"path": "a.png"}],
        ]),
    );
}

#[test]
fn a_bare_shell_is_stopped_only_where_typing_into_it_is_not_hooked() {
    let sample = Sample::new();
    let answer = sample.answer(codex, "Bash", json!({"command": "sh"}));
    assert_eq!(answer.verdict, Verdict::Unresolved);
    assert_eq!(reply(&answer)["hookSpecificOutput"]["permissionDecision"], "deny");
    sample.expect_calls(claude, "Bash", json!([{"command": "sh"}]), None);
}

#[test]
fn leaving_the_project_lifts_nothing() {
    let (sample, elsewhere) = (Sample::new(), Sample::empty());
    let read = json!({"command": format!("cat '{}'", sample.root.join(".env").display())});
    assert_eq!(elsewhere.answer(codex, "Bash", read).verdict, Verdict::Deny);
    let payload = codex(&elsewhere.cwd(), "Bash", json!({"command": "echo > ~/.codex/hooks.json"}));
    assert_eq!(sample.hook().answer(payload.to_string().as_bytes()).verdict, Verdict::Deny);
}

#[test]
fn the_payloads_directory_counts_and_not_the_hooks() {
    let sample = Sample::new();
    let payload =
        claude(&(sample.cwd() + "/vendor"), "Bash", json!({"command": "touch a"})).to_string();
    assert_eq!(sample.hook().answer(payload.as_bytes()).verdict, Verdict::Deny);
    let hook = Hook { directory: sample.cwd() + "/vendor", ..sample.hook() };
    let payload = claude(&sample.cwd(), "Bash", json!({"command": "touch a"})).to_string();
    assert_eq!(hook.answer(payload.as_bytes()).verdict, Verdict::Allow);
}

#[test]
fn gemini_cli() {
    table(
        gemini,
        json!([
            ["run_shell_command", {"command": "touch a", "dir_path": "vendor"}, {"command": "touch a", "dir_path": "src"}],
            ["read_file", {"file_path": "%2eenv"}, {"file_path": "100%.md"}],
            ["read_file", {"file_path": "%252eenv"}, {"file_path": "%52EADME.md"}],
            ["read_file", {"file_path": "@.env"}, {"file_path": "@README.md"}],
            ["read_file", {"file_path": ".e\u{0}nv"}, {"file_path": "env"}],
            ["write_file", {"file_path": "@/vendor/a"}, {"file_path": "a"}],
            ["replace", {"file_path": "api.key"}, {"file_path": "main.py"}],
            ["replace", {"file_path": "b/util.js"}, {"file_path": "*.js"}],
            ["list_directory", {"dir_path": "secrets"}, {"dir_path": "."}],
            ["glob", {"pattern": "*", "dir_path": "coverage"}, {"pattern": "**/*"}],
            ["grep_search", {"pattern": "x"}, {"pattern": "x", "include_pattern": "*.py"}],
            ["read_many_files", {"include": ["**/*.pem"]}, {"include": ["**/*.py", "src"]}],
            ["read_many_files", {"include": ["services"]}, {"include": ["README.md"]}],
        ]),
    );
}

#[test]
fn without_ripgrep_gemini_searches_hidden_files_and_ignores_rgignore() {
    for is_repository in [false, true] {
        let sample = Sample::empty();
        sample
            .write(".agentignore", ".env")
            .write(".rgignore", ".env")
            .write(".env", "")
            .write("src/a", "");
        if is_repository {
            sample.git(&["init", "-q"]);
        }
        let verdict = |input| {
            sample
                .with_variable("PATH", "")
                .answer(gemini(&sample.cwd(), "grep_search", input).to_string().as_bytes())
                .verdict
        };
        assert_eq!(verdict(json!({"pattern": "x"})), Verdict::Deny);
        assert_eq!(verdict(json!({"pattern": "--no-index", "dir_path": "src"})), Verdict::Deny);
        assert_eq!(verdict(json!({"pattern": "x", "dir_path": "src"})), Verdict::Allow);
    }
}

#[test]
fn copilot_cli() {
    let rows = |[bash, view, create, edit, grep, glob]: [&str; 6]| {
        json!([
            [bash, {"command": "cat .env"}, {"command": "ls"}],
            [view, {"path": ".env"}, {"path": "coverage/lcov.info"}],
            [view, {"path": "coverage"}, {"path": "src"}],
            [create, {"path": "vendor/a", "file_text": ""}, {"path": "a", "file_text": ".env"}],
            [edit, {"path": "private/notes.txt"}, {"path": "README.md"}],
            [grep, {"pattern": "x", "paths": ["src", "certs"]}, {"pattern": "x", "paths": "src"}],
            [glob, {"pattern": "*", "paths": ["secrets"]}, {"pattern": "*"}],
        ])
    };
    for envelope in [copilot, older_copilot] {
        table(envelope, rows(["bash", "view", "create", "edit", "grep", "glob"]));
    }
    table(copilot_as_claude, json!([["Edit", "*** Delete File: .env", "*** Delete File: a"]]));
    table(copilot_as_claude, rows(["Bash", "Read", "Write", "Edit", "Grep", "Glob"]));
    table(
        copilot,
        json!([
            ["apply_patch", "*** Delete File: .env", "*** Delete File: a"],
            ["write_bash", {"input": "cat .env"}, {"input": "y"}],
        ]),
    );
}

#[test]
fn copilot_in_vs_code() {
    table(
        vscode,
        json!([
            ["run_in_terminal", {"command": "cat .env"}, {"command": "ls"}],
            ["create_and_run_task", {"task": {"command": "cat .env"}}, {"task": {"command": "echo", "args": ["a; cat .env"]}}],
            ["create_and_run_task", {"task": {"command": "cat", "args": ["${workspaceFolder}/.env"]}}, {"task": {"command": "ls"}, "workspaceFolder": "src"}],
            ["read_file", {"filePath": ".env"}, {"filePath": "README.md"}],
            ["create_file", {"filePath": "vendor/a"}, {"filePath": "a"}],
            ["multi_replace_string_in_file", {"replacements": [{"filePath": "a"}, {"filePath": "vendor/a"}]}, {"replacements": [{"filePath": "a"}]}],
            ["grep_search", {"query": "x"}, {"query": "x", "includePattern": "src/**"}],
            ["file_search", {"query": "secrets/*"}, {"query": "**/*"}],
        ]),
    );
}

#[test]
fn cursor_editor() {
    table(
        cursor,
        json!([
            ["Shell", {"command": "touch a", "working_directory": "vendor"}, {"command": "touch a"}],
            ["Read", {"file_path": ".env"}, {"file_path": "README.md"}],
            ["Delete", {"file_path": "services"}, {"file_path": "docs"}],
            ["Grep", {"pattern": "x", "file_path": "certs"}, {"pattern": "x", "file_path": "src"}],
            ["MCP:write_file", {"path": "vendor/a"}, {"path": "a"}],
        ]),
    );
    let older: Envelope = |root, event, mut payload| {
        (payload["cursor_version"], payload["hook_event_name"]) = ("1".into(), event.into());
        payload["workspace_roots"] = json!([root]);
        payload
    };
    table(
        older,
        json!([
            ["beforeShellExecution", {"command": "cat .env"}, {"command": "ls"}],
            ["beforeReadFile", {"file_path": ".env"}, {"file_path": "README.md"}],
        ]),
    );
}

#[test]
fn windsurf_editor() {
    table(
        windsurf,
        json!([
            ["pre_run_command", {"command_line": "touch a", "cwd": "vendor"}, {"command_line": "touch a"}],
            ["pre_read_code", {"file_path": ".env"}, {"file_path": "vendor/lib/util.js"}],
            ["pre_write_code", {"file_path": "vendor/a"}, {"file_path": "a"}],
            ["pre_mcp_tool_use", {"mcp_tool_name": "a", "mcp_tool_arguments": {"b": ".env"}}, {"mcp_tool_name": "a"}],
        ]),
    );
}

#[test]
fn opencode_plugin() {
    table(
        opencode,
        json!([
            ["bash", {"command": "touch a", "workdir": "vendor"}, {"command": "touch a", "workdir": "src"}],
            ["read", {"filePath": ".env"}, {"filePath": "src"}],
            ["write", {"filePath": ".opencode/plugins/a.js"}, {"filePath": "a.js"}],
            ["edit", {"filePath": "vendor/lib/util.js"}, {"filePath": "README.md"}],
            ["apply_patch", {"patchText": "*** Delete File: .env"}, {"patchText": "*** Delete File: a"}],
            ["grep", {"pattern": "x"}, {"pattern": "x", "include": "*.py"}],
            ["glob", {"pattern": "*", "path": "secrets"}, {"pattern": "*"}],
        ]),
    );
}

#[test]
fn each_host_hears_its_own_reply_and_never_an_approval() {
    let nested = |decision| json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": "…"}});
    let flat = |decision| json!({"permissionDecision": decision, "permissionDecisionReason": "…"});
    let plain = json!({"decision": "deny", "reason": "…"});
    let both = json!({"permission": "deny", "user_message": "…", "agent_message": "…"});
    let cancel = json!({"cancel": true, "errorMessage": "…"});
    let hosts: [(Envelope, &str, &str, Value, Value); 9] = [
        (crate::cli, "run_commands", "{\"cancel\":false}", cancel.clone(), cancel),
        (claude, "Bash", "{}", nested("deny"), nested("ask")),
        (codex, "Bash", "{}", nested("deny"), nested("deny")),
        (gemini, "run_shell_command", "{}", plain.clone(), plain.clone()),
        (copilot, "bash", "{}", flat("deny"), flat("ask")),
        (copilot_as_claude, "Bash", "{}", nested("deny"), nested("ask")),
        (vscode, "run_in_terminal", "{}", nested("deny"), nested("ask")),
        (cursor, "Shell", "", both.clone(), both),
        (opencode, "bash", "{}", plain.clone(), plain),
    ];
    let sample = Sample::new();
    let reasons = regex::Regex::new(r#""(Blocked|shellfence cannot)([^"\\]|\\.)*""#).unwrap();
    for (envelope, tool, passed, denied, unresolved) in hosts {
        let printed = |command| {
            let reply = sample.answer(envelope, tool, json!({"command": command})).reply;
            assert_eq!((reply.exit_code, reply.stderr.as_str()), (0, ""));
            reasons.replace_all(reply.stdout.trim(), "\"…\"").into_owned()
        };
        assert_eq!(printed("ls"), passed);
        assert_eq!(printed("cat .env"), denied.to_string());
        assert_eq!(printed("echo abc | mystery-decoder | sh"), unresolved.to_string());
    }
    let reply = sample.answer(windsurf, "pre_read_code", json!({"file_path": ".env"})).reply;
    assert!(
        reply.exit_code == 2 && reply.stdout.is_empty() && reply.stderr.contains(".agentignore:1")
    );
}
