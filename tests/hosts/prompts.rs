//! Files attached to a prompt, and what the model is told as a conversation starts.

use serde_json::{Value, json};
use shellfence::hosts::{Event, Host};

use crate::after_tool::{VALUE, assert_left_alone, project, send};
use crate::reply;

/// Each host's payload for a prompt that attaches `file`, and what shows in its refusal.
fn attaching(file: &str, content: &str) -> Vec<(Host, Value, &'static str)> {
    let typed = format!("Look at @{file}, please");
    let gemini = format!(
        "{typed}\n--- Content from referenced files ---\nContent from @{file}:\n{content}\n\n\
         --- End of content ---"
    );
    let cline = format!("Look\n\n<file_content path=\"{file}\">\n{content}\n</file_content>");
    let cursor = json!({
        "conversation_id": "1", "hook_event_name": "beforeSubmitPrompt", "prompt": "Look",
        "attachments": [{"type": "file", "file_path": file}],
    });
    let windsurf =
        json!({"agent_action_name": "pre_user_prompt", "tool_info": {"user_prompt": typed}});
    let extension = json!({"hookName": "UserPromptSubmit", "userPromptSubmit": {"prompt": cline}});
    vec![
        (
            Host::Claude,
            json!({"hook_event_name": "UserPromptSubmit", "prompt": typed}),
            "\"block\"",
        ),
        (Host::Gemini, json!({"hook_event_name": "BeforeAgent", "prompt": gemini}), "\"deny\""),
        (Host::Cline, extension, "\"cancel\":true"),
        (Host::Cursor, cursor, "\"continue\":false"),
        (Host::Windsurf, windsurf, ""),
    ]
}

#[test]
fn a_protected_file_or_a_copy_of_a_secret_is_not_attached() {
    let sample = project();
    sample.write("copy.txt", VALUE);
    for (file, cause) in [(".env", ".env may not be read"), ("copy.txt", "value of API_KEY")] {
        for (host, payload, sign) in attaching(file, VALUE) {
            let reply = send(&sample, host, Event::BeforeTool, payload).reply;
            let said = format!("{}{}", reply.stdout, reply.stderr);
            assert!(said.contains(sign) && said.contains(cause), "{host:?}: {said}");
        }
    }
}

#[test]
fn a_protected_file_that_gemini_attaches_without_its_path_is_stopped() {
    let sample = project();
    sample.write(".agentignore", "*.pdf\n").write("pay.pdf", "%PDF");
    let prompt = "See @pay.pdf\n--- Content from referenced files ---\n--- End of content ---";
    let payload = json!({"hook_event_name": "BeforeAgent", "prompt": prompt});
    assert_eq!(reply(&send(&sample, Host::Gemini, Event::Prompt, payload))["decision"], "deny");
}

#[test]
fn an_ordinary_file_is_attached_even_if_it_speaks_of_a_protected_one() {
    let sample = project();
    sample.write("notes.md", "Never send @.env");
    for (host, payload, _) in attaching("notes.md", "Never send @.env") {
        assert_left_alone(&send(&sample, host, Event::Prompt, payload));
    }
}

#[test]
fn naming_a_file_that_the_host_does_not_attach_passes() {
    let sample = project();
    let typed = |event, prompt| json!({"hook_event_name": event, "prompt": prompt});
    for (host, payload) in [
        (Host::Claude, typed("UserPromptSubmit", "Is .env ignored? Ask me@.env or @absent.pem")),
        (Host::Codex, typed("UserPromptSubmit", "See @.env")),
        (Host::Gemini, typed("BeforeAgent", "See @.env")),
        (Host::Copilot, json!({"sessionId": "1", "prompt": "See @.env"})),
    ] {
        assert_left_alone(&send(&sample, host, Event::BeforeTool, payload));
    }
}

#[test]
fn a_broken_policy_stops_only_a_prompt_that_may_attach_something() {
    let sample = project();
    sample.write(".agentignore", "!include missing\n");
    let answer = |prompt| {
        let payload = json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt});
        send(&sample, Host::Claude, Event::Prompt, payload)
    };
    assert_left_alone(&answer("Hello"));
    assert!(reply(&answer("See @.env"))["reason"].as_str().unwrap().contains("missing"));
}

#[test]
fn the_model_is_told_of_usable_files_only_if_there_are_some() {
    let (plain, usable) = (project(), project());
    usable.write(".agentignore", ".env*\n!usable .env\n!usable .env.local\n");
    let nested = "/hookSpecificOutput/additionalContext";
    let start = json!({"hook_event_name": "SessionStart"});
    for (host, payload, place) in [
        (Host::Claude, start.clone(), nested),
        (Host::Codex, start.clone(), nested),
        (Host::Gemini, start, nested),
        (Host::Copilot, json!({"sessionId": "1", "source": "new"}), "/additionalContext"),
        (Host::Cline, json!({"hookName": "TaskStart"}), "/contextModification"),
        (Host::OpenCode, json!({"plugin_event": "session-start"}), "/context"),
    ] {
        assert_left_alone(&send(&plain, host, Event::BeforeTool, &payload));
        let reply = reply(&send(&usable, host, Event::BeforeTool, payload));
        let told = reply.pointer(place).and_then(Value::as_str).unwrap_or_default();
        assert!(told.lines().count() == 3 && told.contains(": .env, .env.local."), "{reply}");
        let is_masked = matches!(host, Host::Gemini | Host::Copilot | Host::OpenCode);
        assert_eq!(told.contains("shellfence run"), !is_masked, "{host:?}");
    }
}
