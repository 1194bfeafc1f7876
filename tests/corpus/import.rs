use serde_json::{Value, json};

use super::{Sample, column, corpus, put, utf16};

fn import(name: &str, contents: impl AsRef<[u8]>, options: &str) -> Value {
    let sample = Sample::empty();
    put(&sample, name, contents);
    let ran = corpus(&sample, &format!("import {name} {options}"));
    assert_eq!(ran.code, 0, "{}", ran.err);
    ran.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn claude(cwd: &str, day: &str, command: &str) -> Value {
    let call = json!({"type": "tool_use", "id": format!("{cwd} {day}"), "name": "Bash", "input": {"command": command}});
    let message = json!({"role": "assistant", "content": [call]});
    json!({"type": "assistant", "cwd": cwd, "timestamp": format!("{day}T10:00:00.250Z"), "message": message})
}

#[test]
fn claude_code_gives_commands_with_their_directory_and_time() {
    let session = lines(&[json!({"type": "summary"}), claude("/app/src", "2026-03-01", "ls\npwd")]);
    let expected = json!([{
        "id": "s.jsonl:2", "kind": "claude-code", "command": "ls\npwd",
        "cwd": "/app/src", "masked": true, "time": "2026-03-01T10:00:00Z",
    }]);
    assert_eq!(import("s.jsonl", &session, ""), expected);
    assert_eq!(import("s.jsonl", utf16(&session.replace('\n', "\r\n")), ""), expected);
}

#[test]
fn a_time_may_have_an_offset_from_utc() {
    let at = |day, zone| lines(&[claude("/", day, "ls")]).replace(".250Z", zone);
    let session = at("2026-03-01", "+05:30") + &at("2026-03-02", ".5-08:00");
    let times = |options| column(&import("s.jsonl", &session, options), "time").join(" ");
    assert_eq!(times(""), "2026-03-01T04:30:00Z 2026-03-02T18:00:00Z");
    assert_eq!(times("--since 2026-03-01T04:00:00-01:00"), "2026-03-02T18:00:00Z");
}

#[test]
fn half_a_line_or_half_a_surrogate_pair_loses_nothing_else() {
    let session = lines(&[claude("/", "2026-03-01", "echo CUT")]).replace("CUT", r"\\ud83d \ud83d");
    let found = import("s.jsonl", session + r#"{"type": "assi"#, "");
    assert_eq!(column(&found, "command"), ["echo \\ud83d \u{FFFD}"]);
}

#[test]
fn codex_gives_each_of_its_shell_tools() {
    let item = |payload| json!({"type": "response_item", "payload": payload});
    let call = |name: &str, arguments: Value| {
        item(json!({"type": "function_call", "name": name, "arguments": arguments.to_string()}))
    };
    let script = r#"await tools.exec_command({cmd: 'echo "e"', workdir: "/e"});
                    await tools.exec_command({"cmd": `echo f`})"#;
    let rollout = lines(&[
        json!({"type": "session_meta", "payload": {"cwd": "/app"}}),
        call("exec_command", json!({"cmd": "echo a", "workdir": "src"})),
        call("shell", json!({"command": ["/bin/zsh", "-lc", "echo b"]})),
        call("shell_command", json!({"command": "echo c"})),
        call("update_plan", json!({"command": "not one"})),
        item(json!({"type": "local_shell_call", "action": {"command": ["echo", "d d"]}})),
        item(json!({"type": "custom_tool_call", "name": "exec", "input": script})),
    ]);
    let found = import("rollout.jsonl", rollout, "");
    let commands = ["echo a", "echo b", "echo c", "echo 'd d'", "echo \"e\"", "echo f"];
    assert_eq!(column(&found, "command"), commands);
    assert_eq!(column(&found, "cwd"), ["/app/src", "/app", "/app", "/app", "/e", "/app"]);
    assert_eq!(column(&found, "shell"), ["", "zsh", "", "", "", ""]);
}

#[test]
fn cline_gives_commands_as_it_would_run_them() {
    let commands = json!(["cat <<E", "x", "E", {"command": "ls", "args": ["a b"]}]);
    let call = json!({"type": "tool_use", "name": "run_commands", "input": {"commands": commands}});
    let message = json!({"role": "assistant", "ts": 1_700_000_000_000_u64, "content": [call]});
    let found = import("1.messages.json", format!("{:#}", json!({"messages": [message]})), "");
    assert_eq!(column(&found, "command"), ["cat <<E\nx\nE", "ls 'a b'"]);
    assert_eq!(found[0]["time"], "2023-11-14T22:13:20Z");
}

#[test]
fn older_cline_gives_the_tags_that_the_model_wrote() {
    let tags = "<execute_command>\n<command>a && b</command>\n</execute_command>";
    let says =
        |role: &str, text: &str| json!({"role": role, "content": [{"type": "text", "text": text}]});
    let prompt = format!("{tags}\n# Current Working Directory (/app) Files\n");
    let history = json!([says("user", &prompt), says("assistant", tags)]).to_string();
    let found = import("api_conversation_history.json", history, "");
    assert_eq!((column(&found, "command"), column(&found, "cwd")), (vec!["a && b"], vec!["/app"]));

    let shown = json!([{"type": "ask", "ask": "command", "text": "rm xREQ_APP"}]).to_string();
    assert_eq!(column(&import("ui_messages.json", shown, ""), "command"), ["rm x"]);
}

#[test]
fn bash_history_spans_lines_only_under_a_timestamp() {
    let history = "ls\n[ -f x ]\n#1700000000\ncat <<E\n#1\nE\n\n#1700000060\npwd\n";
    let found = import(".bash_history", history, "");
    assert_eq!(column(&found, "command"), ["ls", "[ -f x ]", "cat <<E\n#1\nE", "pwd"]);
    assert_eq!(column(&found, "time"), ["", "", "2023-11-14T22:13:20Z", "2023-11-14T22:14:20Z"]);
}

/// The bytes are those that zsh 5.9 wrote for these commands.
#[test]
fn zsh_history_is_unmetafied_and_joined() {
    let history = b": 1700000000:0;echo \xe6\x83\xb7\xa5 \xd1\x83\xa4\n\
                    : 1700000001:5;for a in b\\\ndo x \\\\\n y\\\ndone\n\
                    echo a\\ \n\\: x\n";
    let found = import("history", history, "");
    let commands = ["echo 日 ф", "for a in b\ndo x \\\n y\ndone", "echo a\\", ": x"];
    assert_eq!(column(&found, "command"), commands);
    assert_eq!(found[1]["shell"], "zsh");
    assert_eq!(column(&import("plain", "a\\\nb\n", "--from zsh"), "command"), ["a\nb"]);
}

#[cfg(unix)]
#[test]
fn root_since_and_unique_choose_among_the_commands() {
    let session = lines(&[
        claude("/app", "2026-01-01", "ls"),
        claude("/app2", "2026-03-01", "ls"),
        claude("/app/src", "2026-03-01", "cat /app/a /app2/a /mnt/app/a"),
        claude("/app", "2026-03-02", "ls"),
    ]);
    let ids = |options| column(&import("s", &session, options), "id").join(" ");
    assert_eq!(ids("--root /app/"), "s:1 s:3 s:4");
    assert_eq!(ids("--since 2026-02-01"), "s:2 s:3 s:4");
    assert_eq!(ids("--unique"), "s:1 s:2 s:3");
    let moved = &import("s", &session, "--root /app")[1];
    assert_eq!([&moved["cwd"], &moved["command"]], ["src", "cat @ROOT@/a /app2/a /mnt/app/a"]);
}

#[test]
fn a_directory_is_searched_and_the_result_is_a_corpus() {
    let sample = Sample::new();
    put(&sample, "projects/app/1.jsonl", lines(&[claude(&sample.cwd(), "2026-03-01", "cat .env")]));
    put(&sample, "projects/app/notes.md", "not a command\n");
    put(&sample, "cases.jsonl", corpus(&sample, "import projects").out);
    let report = corpus(&sample, "run cases.jsonl --root ../workspace --format json").json();
    assert_eq!([&report["total"]["cases"], &report["total"]["denied"]], [1, 1]);
    assert!(corpus(&sample, "import ../workspace/src").err.contains("no commands were found"));
}
