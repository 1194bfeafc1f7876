//! A tool's output, as each host shows it to the hook.

use serde_json::{Value, json};
use shellfence::hosts::{Answer, Event, Hook, Host};
use shellfence::internals::Progress;

use crate::common::{AMPLE_TIME, Sample};
use crate::{reply, text};

pub const VALUE: &str = "q8Zr4Lw0Xv7Tb2Nk9Hd5";

pub fn project() -> Sample {
    let sample = Sample::empty();
    sample.write(".agentignore", ".env\n*.pem\n").write(".env", format!("API_KEY={VALUE}\n"));
    sample
}

pub fn send(sample: &Sample, host: Host, event: Event, payload: impl ToString) -> Answer {
    let hook = Hook { host: Some(host), ..sample.hook() };
    let answer = hook.answer_within(
        AMPLE_TIME,
        payload.to_string().as_bytes(),
        &Progress::declared(event, false),
    );
    assert!(!format!("{answer:?}").contains(VALUE), "{answer:?}");
    answer
}

#[track_caller]
pub fn assert_left_alone(answer: &Answer) {
    let is_neutral = ["", "{}\n", "{\"cancel\":false}\n"].contains(&&*answer.reply.stdout);
    assert!(is_neutral && answer.reply.exit_code == 0 && answer.reason.is_none(), "{answer:?}");
}

fn post_tool_use(tool: &str, response: Value) -> Value {
    json!({"hook_event_name": "PostToolUse", "tool_name": tool, "tool_response": response})
}

/// For each host that can replace output: a payload, and where the replacement is in the reply.
fn replaceable(printed: &str) -> Vec<(Host, Value, &'static str)> {
    let bash = json!({"stdout": printed, "stderr": "", "interrupted": false});
    let plugin = json!({"plugin_event": "after-tool", "directory": ".", "texts": [printed]});
    let copilot = json!({"resultType": "success", "textResultForLlm": printed});
    let gemini = json!({"hook_event_name": "AfterTool", "tool_response": {"llmContent": printed}});
    let cursor = json!({
        "conversation_id": "1", "hook_event_name": "postToolUse", "tool_name": "MCP:query",
        "tool_output": printed,
    });
    vec![
        (Host::Claude, post_tool_use("Bash", bash), "/hookSpecificOutput/updatedToolOutput/stdout"),
        (Host::Codex, post_tool_use("Bash", printed.into()), "/reason"),
        (Host::Gemini, gemini, "/reason"),
        (
            Host::Copilot,
            json!({"toolName": "bash", "toolResult": copilot}),
            "/modifiedResult/textResultForLlm",
        ),
        (Host::Cursor, cursor, "/updated_mcp_tool_output/content/0/text"),
        (Host::Cline, plugin.clone(), "/texts/0"),
        (Host::OpenCode, plugin, "/texts/0"),
    ]
}

/// For each host that cannot: a payload, and what shows in its reply.
fn irreplaceable(printed: &str) -> Vec<(Host, Value, &'static str)> {
    let batch =
        json!({"hook_event_name": "PostToolBatch", "tool_calls": [{"tool_response": printed}]});
    let extension = json!({"hookName": "PostToolUse", "postToolUse": {"result": printed}});
    let cursor = json!({
        "conversation_id": "1", "hook_event_name": "postToolUse", "tool_name": "Shell",
        "tool_output": printed,
    });
    let windsurf =
        json!({"agent_action_name": "post_mcp_tool_use", "tool_info": {"mcp_result": printed}});
    vec![
        (Host::Claude, batch, "\"continue\":false"),
        (Host::Cline, extension, "\"cancel\":true"),
        (Host::Cursor, cursor, "additional_context"),
        (Host::Windsurf, windsurf, ""),
    ]
}

#[test]
fn each_host_gets_the_masked_output_in_its_own_form() {
    let sample = project();
    for (host, payload, place) in replaceable(&format!("é \"{VALUE}\"\n")) {
        let reply = reply(&send(&sample, host, Event::BeforeTool, payload));
        let shown = reply.pointer(place).and_then(Value::as_str).unwrap_or_default();
        assert!(shown.ends_with("é \"<masked:API_KEY>\"\n"), "{host:?}: {reply}");
    }
}

#[test]
fn output_without_a_secret_or_a_policy_is_left_alone() {
    let unguarded = Sample::empty();
    unguarded.write(".env", format!("API_KEY={VALUE}\n"));
    for (sample, printed) in [(project(), "API_KEY is set"), (unguarded, VALUE)] {
        for (host, payload, _) in [replaceable(printed), irreplaceable(printed)].concat() {
            assert_left_alone(&send(&sample, host, Event::AfterTool, payload));
        }
    }
    assert_left_alone(&send(&Sample::empty(), Host::Codex, Event::AfterTool, "{"));
}

#[test]
fn claude_codes_results_keep_their_shape() {
    let sample = project();
    let shapes = |text: &str| {
        [
            json!({"type": "text", "file": {"filePath": "/a", "content": text, "numLines": 1}}),
            json!({"mode": "content", "numFiles": 0, "filenames": [], "content": text}),
            json!([{"type": "text", "text": "first"}, {"type": "text", "text": text}]),
            json!({"rows": {text: [null, true]}}),
        ]
    };
    for (sent, expected) in shapes(VALUE).into_iter().zip(shapes("<masked:API_KEY>")) {
        let answer = send(&sample, Host::Claude, Event::AfterTool, post_tool_use("any", sent));
        assert_eq!(reply(&answer)["hookSpecificOutput"]["updatedToolOutput"], expected);
    }
}

#[test]
fn output_cut_inside_a_character_is_still_masked() {
    let payload = post_tool_use("Bash", json!({"stdout": format!("{VALUE} HALF"), "code": 3}));
    let payload = payload.to_string().replace("HALF", "\\ud83d");
    let reply = reply(&send(&project(), Host::Claude, Event::AfterTool, payload));
    let output = &reply["hookSpecificOutput"]["updatedToolOutput"];
    assert!(output["stdout"].as_str().unwrap().starts_with("<masked:API_KEY> \u{FFFD}"));
    assert_eq!(output["code"], 3);
}

#[test]
fn what_only_the_user_sees_is_no_leak() {
    let response = json!({"llmContent": "Edited.", "returnDisplay": VALUE});
    let payload = json!({"hook_event_name": "AfterTool", "tool_response": response});
    assert_left_alone(&send(&project(), Host::Gemini, Event::AfterTool, payload));
}

#[test]
fn a_leak_that_cannot_be_masked_names_the_key_to_rotate() {
    let sample = project();
    for (host, payload, sign) in irreplaceable(VALUE) {
        let args = ["hook", "--host", host.name(), "--event", "after-tool"];
        let output = sample.shellfence(&args, payload.to_string());
        let said = [text(&output.stdout), text(&output.stderr)].concat();
        assert!(said.contains(sign) && said.contains("rotate API_KEY"), "{host:?}: {said}");
    }
    let log = sample.shellfence(&["log"], "").stdout;
    assert_eq!(text(&log).matches("rotate API_KEY").count(), 4);
    assert!(!text(&log).contains(VALUE));
}

#[test]
fn output_that_cannot_be_checked_is_withheld_with_the_cause() {
    let (sample, broken) = (project(), project());
    broken.write(".agentignore", ".env\n!include missing\n");
    let large = replaceable(&"a".repeat(17 << 20));
    for ((host, payload, place), (_, large, _)) in replaceable(VALUE).into_iter().zip(large) {
        let payload = payload.to_string();
        let place = if place == "/texts/0" { "/reason" } else { place };
        for (sample, payload, cause) in [
            (&broken, &*payload, "missing"),
            (&sample, &payload[..payload.len() - 1], "truncated"),
            (&sample, &large.to_string(), "limit"),
            (&sample, "", "empty"),
        ] {
            // Without a payload, these two cannot be told from the host's other senders.
            if payload.is_empty() && matches!(host, Host::Cline | Host::Cursor) {
                continue;
            }
            let reply = reply(&send(sample, host, Event::AfterTool, payload));
            let note = reply.pointer(place).or(reply.get("reason")).and_then(Value::as_str);
            let is_right =
                note.is_some_and(|note| note.contains("checked") && note.contains(cause));
            assert!(is_right, "{host:?} {cause}: {reply}");
        }
    }
}

#[test]
fn a_call_counts_as_masked_only_where_all_its_output_is() {
    let sample = project();
    sample.write(".agentignore", ".env\n!usable .env\n");
    // A load passes only if the call is masked.
    let passes = |hook: &Hook, declared, payload: &Value| {
        let progress = Progress::declared(Event::BeforeTool, declared);
        hook.answer_within(AMPLE_TIME, payload.to_string().as_bytes(), &progress).reason.is_none()
    };
    let is_masked = |hook: &Hook, payload: &Value| passes(hook, false, payload);
    let line = ". ./.env; npm start";
    let input = json!({"command": line});
    let call =
        |event, tool| json!({"hook_event_name": event, "tool_name": tool, "tool_input": input});
    let with = |mut payload: Value, key: &str, value: Value| {
        payload[key] = value;
        payload
    };
    let (claude, gemini) = (call("PreToolUse", "Bash"), call("BeforeTool", "run_shell_command"));
    let background = json!({"command": line, "is_background": true});
    for (payload, expected) in [
        // On Windows these two hosts run PowerShell, to which the line is no load.
        (gemini.clone(), cfg!(unix)),
        (json!({"toolName": "bash", "toolArgs": input}), true),
        (json!({"toolName": "server-run_command", "toolArgs": input}), false),
        (crate::cli(".", "run_commands", input.clone()), cfg!(unix)),
        (crate::extension(".", "run_commands", input.clone()), false),
        (with(gemini, "tool_input", background), false),
        (with(claude.clone(), "turn_id", "1".into()), false),
        (claude.clone(), false),
    ] {
        assert_eq!(passes(&sample.hook(), true, &payload), expected, "{payload}");
        assert!(!is_masked(&sample.hook(), &with(payload, "masked", true.into())));
    }
    let prefixed = |prefix| sample.with_variable("CLAUDE_CODE_SHELL_PREFIX", prefix);
    let ours = prefixed("/home/a/.local/share/shellfence/claude/shell-prefix");
    assert!(is_masked(&ours, &claude));
    assert!(!is_masked(&prefixed("/usr/bin/nice"), &claude));
    assert!(!is_masked(&ours, &call("PreToolUse", "Monitor")));
    assert!(!is_masked(&ours, &with(claude, "timestamp", "1".into())));
}
