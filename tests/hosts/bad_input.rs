//! No failure lets a call through, and each is named.

use std::io::{self, Read};

use serde_json::{Value, json};
use shellfence::internals::model::limits::PAYLOAD_BYTES;

use crate::common::Sample;
use crate::other_hosts::{copilot, gemini};
use crate::{claude, cli, extension, reply, text};

#[test]
fn a_payload_that_is_no_call_is_denied_with_exit_0() {
    let causes: [(&[u8], &str); 8] = [
        (b"", "empty"),
        (b" \n", "empty"),
        (b"{\"hookName\":\"tool_call\",\"tool_", "truncated"),
        (b"\xff\x00", "not UTF-8"),
        (b"garbage", "not valid JSON"),
        (b"{} {}", "not valid JSON"),
        (b"\"hidden\"", "names no tool"),
        (b"{\"hookName\":\"PreToolUse\"}", "names no tool"),
    ];
    for (payload, cause) in causes {
        let output = Sample::empty().shellfence(&["hook"], payload);
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        assert!(reply["cancel"] == true && text(&output.stdout).contains(cause), "{reply}");
    }
}

#[test]
fn a_truncated_payload_is_denied_in_its_senders_format() {
    let sample = Sample::new();
    let truncated = |payload: Value| {
        let whole = payload.to_string();
        reply(&sample.hook().answer(&whole.as_bytes()[..whole.len() - 5]))
    };
    assert_eq!(
        truncated(claude("/", "Bash", json!({})))["hookSpecificOutput"]["permissionDecision"],
        "deny"
    );
    assert_eq!(truncated(gemini("/", "glob", json!({})))["decision"], "deny");
    assert_eq!(truncated(copilot("/", "view", json!({})))["permissionDecision"], "deny");
    assert!(
        text(&sample.shellfence(&["hook", "--host", "gemini"], "").stdout)
            .starts_with("{\"decision\":\"deny\"")
    );
}

#[test]
fn reading_stops_at_the_limit() {
    let start = &b"{\"hook_event_name\":\"BeforeTool\",\"tool_input\":\""[..];
    let mut endless = start.chain(io::repeat(b'a')).take(u64::MAX);
    let answer = Sample::new().hook().answer(&mut endless);
    assert_eq!(u64::MAX - endless.limit(), PAYLOAD_BYTES as u64 + 1);
    assert!(reply(&answer)["reason"].as_str().unwrap().contains("16 MiB"));
}

#[test]
fn a_panic_is_an_internal_error() {
    struct Panicking;
    impl Read for Panicking {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            panic!("on purpose")
        }
    }
    let reply = reply(&Sample::new().hook().answer(Panicking));
    assert!(
        reply["cancel"] == true
            && reply["errorMessage"].as_str().unwrap().contains("internal error")
    );
}

#[test]
fn a_guarded_tool_needs_usable_input_only_under_a_policy() {
    let inputs = json!([{}, null, 7, {"commands": [], "files": [7], "queries": []}]);
    for tool in
        ["run_commands", "read_files", "editor", "apply_patch", "search_codebase", "read_file"]
    {
        Sample::new().expect_calls(cli, tool, inputs.clone(), Some("no usable"));
        Sample::new().expect_calls(extension, tool, json!(["cat .env"]), Some("no usable"));
        Sample::empty().expect_calls(cli, tool, inputs.clone(), None);
    }
    Sample::empty().expect_calls(cli, "search_codebase", json!(["--hidden"]), None);
}

#[test]
fn a_broken_policy_stops_guarded_calls() {
    let sample = Sample::empty();
    sample.write(".agentignore", "!include missing\n");
    sample.expect_calls(cli, "run_commands", json!(["ls"]), Some(".agentignore:1"));
    sample.expect_calls(cli, "ask_question", json!([{"question": "What now?"}]), None);
}

#[test]
fn dense_input_is_refused_by_a_named_limit() {
    let sample = Sample::new();
    sample.expect_calls(cli, "run_commands", json!([vec![0; 100_001]]), Some("100000 entries"));
    sample.expect_calls(cli, "read_files", json!(["a/".repeat(1 << 15)]), Some("32 KiB"));
    sample.expect_calls(
        cli,
        "apply_patch",
        json!(["*** Add File: a\n".repeat(100_001)]),
        Some("100000 entries"),
    );
    let nested = (0..201).fold(json!("a"), |inner, _| json!([inner]));
    sample.expect_calls(cli, "server__tool", json!([nested]), Some("200 levels"));
    let payload = copilot(&"/a".repeat(1 << 13), "view", json!({"path": vec!["a"; 3000]}));
    assert!(
        sample
            .hook()
            .call(payload.to_string().as_bytes())
            .unwrap_err()
            .to_string()
            .contains("32 MiB")
    );
}

#[test]
fn encodings_that_shells_add_change_nothing() {
    let sample = Sample::new();
    let payload = cli(&sample.cwd(), "read_files", json!(".env")).to_string();
    let expected = sample.hook().answer(payload.as_bytes()).reply;
    let marked = format!("\u{FEFF}{payload}\r\n");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(sample.hook().answer(marked.as_bytes()).reply, expected);
    assert_eq!(sample.hook().answer(&utf16[..]).reply, expected);
}
