//! Cursor, from accounts of its documentation.

use serde_json::{Value, json};

use super::dialect::Shell;
use super::json::Object;
use super::lowering::{Lowered, Lowering, WITH_HIDDEN, ripgrep};
use super::output::{self, Means, Output};
use super::prompt::{self, Attached, Prompt};
use super::sender::{self, Events, Sender, Sign};
use super::setup::{Form, Masking, Setup, Slot, TIMEOUT};
use super::{Host, Refusal, Reply};
use crate::model::access::Operation;
use crate::policy::GuardFiles;

pub const SETUP: Setup = Setup {
    name: "cursor",
    aliases: &[],
    senders: &[SENDER],
    sample: |line, cwd| {
        let input = json!({"command": line});
        json!({"conversation_id": "", "cwd": cwd, "tool_name": "Shell", "tool_input": input})
    },
    form: Form::Listed { versioned: true },
    slots: &[
        Slot::before_tool("preToolUse"),
        Slot::after_tool("postToolUse"),
        Slot::prompt("beforeSubmitPrompt")
            .refusing_with(r#"{"continue":false,"user_message":"@"}"#),
        Slot::session_start("sessionStart"),
    ],
    masking: Masking {
        covers_commands: false,
        sample: None,
        exposed: &["the output of every tool but an MCP tool, unless a command runs under \
            `shellfence run`; `shellfence log` names a key that got through"],
    },
    entries: |lines| {
        // It has one command for all systems, and passes over a hook that does not start.
        let hook = |line| json!({"command": line, "timeout": TIMEOUT});
        vec![hook(&lines.any_unix_shell), hook(&lines.any_windows_shell)]
    },
    files: GuardFiles { in_root: &[".cursor/hooks.json"], in_home: &[".cursor/hooks.json"] },
    signs: &[".cursor", ".cursorrules"],
    off_switches: &[],
    off_variable: None,
    reads_comments: true,
    needs: None,
};

const SENDER: Sender = Sender {
    host: Host::Cursor,
    recognise: |clues| {
        (clues.has("cursor_version") || clues.has("conversation_id")).then_some(Sign::OwnField)
    },
    lower,
    // It has no neutral reply, only an allow that may skip its prompt.
    no_objection: "",
    deny: |reason| {
        Reply::printing(
            json!({"permission": "deny", "user_message": reason, "agent_message": reason}),
        )
    },
    ask: None,
    keep_going: None,
    events: &EVENTS,
};

const EVENTS: Events = Events {
    outputs: &[
        Output {
            applies: |payload| {
                payload.text("tool_name").is_some_and(|tool| tool.starts_with("MCP:"))
            },
            ..Output::under(
                "tool_output",
                Means::Replace { with: replace, withhold: |note, _| replace(note.into()) },
            )
        },
        Output::under("tool_output", Means::Warn(add_context)),
    ],
    prompt: Some(Prompt {
        attached: Attached::Named(attachments),
        refuse: |reason| Reply::printing(json!({"continue": false, "user_message": reason})),
    }),
    add_context: Some(add_context),
    ..Events::NONE
};

/// The output comes as a string of JSON, and goes back as an object.
fn replace(output: Value) -> Reply {
    let text = output::as_text(&output);
    let object = serde_json::from_str(&text).ok().filter(Value::is_object);
    let result = object.unwrap_or_else(|| json!({"content": [{"type": "text", "text": text}]}));
    Reply::printing(json!({"updated_mcp_tool_output": result}))
}

fn add_context(text: &str) -> Reply {
    Reply::printing(json!({"additional_context": text}))
}

fn attachments(payload: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    for attachment in payload.get("attachments").items()? {
        for file in attachment.object()?.texts(&["file_path", "filePath"])? {
            to.file(&file, Operation::Read)?;
        }
    }
    prompt::mentions(payload, to)
}

const FILE: &[&str] = &["file_path", "path", "target_file"];

fn lower(payload: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    to.add_roots(&payload.texts(&["workspace_roots"])?)?;
    // A user's own hook runs in Cursor's directory, and `cwd` may be empty.
    to.enter(to.site.roots.first().cloned())?;
    to.enter(payload.text("cwd"))?;
    let event = payload.text("hook_event_name").unwrap_or_default();
    let tool = payload.text("tool_name");
    to.call.tool = tool.as_ref().unwrap_or(&event).to_string();
    let input = payload.get("tool_input");
    match (&*event, tool) {
        ("beforeShellExecution", _) => to.command(payload, Shell::Terminal),
        ("beforeReadFile" | "beforeTabFileRead", _) => to.files(payload, FILE, Operation::Read),
        ("beforeMCPExecution", Some(tool)) => sender::lower_tool(&tool, input, &[], to),
        (_, Some(tool)) => sender::lower_tool(&tool, input, &[lower_tool], to),
        (_, None) => Err(Refusal::NoTool),
    }
}

fn lower_tool(tool: &str, input: &Object<'_>, to: &mut Lowering<'_>) -> Option<Lowered> {
    Some(match tool {
        "Shell" | "Bash" => to.command_in(input, &["working_directory", "cwd"], Shell::Terminal),
        "Read" => to.files(input, FILE, Operation::Read),
        "Write" => to.files(input, FILE, Operation::Write),
        "Edit" | "StrReplace" => to.files(input, FILE, Operation::Edit),
        "Delete" => input
            .required_texts(FILE)
            .and_then(|paths| paths.iter().try_for_each(|path| to.remove(path))),
        "List" | "LS" => to.list(input, FILE, "pattern"),
        "Glob" => to.list(input, &["target_directory", "path"], "glob_pattern"),
        "Grep" => grep(input, to),
        "Task" | "TodoWrite" | "WebSearch" => Ok(()),
        _ => return None,
    })
}

fn grep(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let globs = input.texts(&["glob"])?;
    to.ask_for(input, &globs, &[]);
    let command = ripgrep(WITH_HIDDEN, &globs);
    to.search(&command, &input.text("pattern").unwrap_or_default(), &input.texts(FILE)?)
}
