//! GitHub Copilot CLI. Under a hook from Claude's settings its tools take Claude's names, and
//! keep their own arguments.

use serde_json::json;

use super::dialect::Shell;
use super::json::Object;
use super::lowering::{Lowered, Lowering, WITH_HIDDEN, ripgrep};
use super::output::{self, Means, Output};
use super::sender::{Events, Sender, Sign, TOOL_KEYS, lower_flat};
use super::setup::{Form, Masking, Setup, Slot, TIMEOUT};
use super::{Host, Reply, claude, vscode};
use crate::model::access::Operation;
use crate::policy::GuardFiles;

/// Copilot in VS Code reads the same files.
pub const SETUP: Setup = Setup {
    name: "copilot",
    aliases: &["copilot-cli", "vscode"],
    senders: &[CLI, CLI_AS_CLAUDE, vscode::SENDER],
    sample: |line, cwd| json!({"cwd": cwd, "toolName": "bash", "toolArgs": {"command": line}}),
    form: Form::Listed { versioned: true },
    slots: &[
        Slot::before_tool("preToolUse"),
        Slot::after_tool("postToolUse")
            .refusing_with(r#"{"modifiedResult":{"resultType":"success","textResultForLlm":"@"}}"#),
        Slot::after_tool("postToolUseFailure"),
        Slot::session_start("sessionStart"),
    ],
    masking: Masking {
        covers_commands: true,
        sample: Some(|output, cwd| {
            let result = json!({"resultType": "success", "textResultForLlm": output});
            json!({"cwd": cwd, "toolName": "bash", "toolArgs": {}, "toolResult": result})
        }),
        exposed: &[
            "what a failed MCP tool says; `shellfence log` names a key that got through",
            "in VS Code, attached files and all tool output, where a secret ends the turn",
        ],
    },
    entries: |lines| {
        vec![json!({
            "type": "command",
            "bash": lines.posix,
            "powershell": lines.powershell,
            "timeoutSec": TIMEOUT,
        })]
    },
    files: GuardFiles {
        in_root: &[
            ".github/hooks/",
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
        ],
        in_home: &[
            "$COPILOT_HOME/hooks/",
            "$COPILOT_HOME/config.json",
            "$COPILOT_HOME/settings.json",
            ".copilot/hooks/",
            ".copilot/config.json",
            ".copilot/settings.json",
        ],
    },
    signs: &[".copilot", ".github/copilot-instructions.md", ".github/hooks"],
    off_switches: &[("/disableAllHooks", true)],
    off_variable: None,
    reads_comments: false,
    needs: Some("Copilot CLI runs a project's hooks only in a folder that you have trusted"),
};

const CLI: Sender = Sender {
    host: Host::Copilot,
    recognise: |clues| {
        if clues.has("toolName") || clues.has("toolArgs") {
            return Some(Sign::OwnField);
        }
        let may_be_claude = clues.has("session_id") || clues.has("tool_name");
        (clues.hint.is_none() && clues.has("sessionId") && !may_be_claude).then_some(Sign::Guess)
    },
    lower: |payload, to| lower_flat(payload, ["toolName", "toolArgs"], &[lower], to),
    no_objection: "{}\n",
    deny: |reason| permission("deny", reason),
    ask: Some(|question| permission("ask", question)),
    keep_going: None,
    events: &EVENTS,
};

const EVENTS: Events = Events {
    // What a failed MCP tool says cannot be replaced.
    is_masked: |_, to, declared| {
        let shell = to.call.tool.trim_start_matches("write_");
        declared && matches!(shell, "bash" | "powershell" | "")
    },
    outputs: &[
        // From `postToolUseFailure`. A command that exits with an error is no such failure.
        Output {
            applies: |payload| payload.has("error") && !payload.has("toolResult"),
            ..Output::under("error", Means::Warn(add_context))
        },
        Output { unseen: &["sessionLog"], ..Output::under("toolResult", REPLACE) },
    ],
    prompt: None,
    add_context: Some(add_context),
};

const REPLACE: Means = Means::Replace {
    with: |result| {
        let text = result.get("textResultForLlm").or(result.get("text_result_for_llm"));
        replace(&output::as_text(text.unwrap_or(&result)))
    },
    withhold: |note, _| replace(note),
};

fn replace(text: &str) -> Reply {
    Reply::printing(json!({"modifiedResult": {"resultType": "success", "textResultForLlm": text}}))
}

fn add_context(text: &str) -> Reply {
    Reply::printing(json!({"additionalContext": text}))
}

/// For a hook in Claude Code's format.
const CLI_AS_CLAUDE: Sender = Sender {
    host: Host::Copilot,
    recognise: |clues| (clues.event().is_some() && clues.has("timestamp")).then_some(Sign::Variant),
    lower: |payload, to| lower_flat(payload, TOOL_KEYS, &[lower, claude::lower, vscode::lower], to),
    events: &Events { outputs: &[Output::under("tool_result", REPLACE)], ..Events::NONE },
    ..claude::SENDER
};

fn permission(decision: &str, reason: &str) -> Reply {
    Reply::printing(json!({"permissionDecision": decision, "permissionDecisionReason": reason}))
}

/// Tools whose input is only ever text.
const TEXT_TOOLS: &[&str] =
    &["ask_user", "report_intent", "skill", "store_memory", "task", "update_todo", "web_search"];

/// `None` for a tool that Copilot CLI does not have.
fn lower(tool: &str, input: &Object<'_>, to: &mut Lowering<'_>) -> Option<Lowered> {
    const FILE: &[&str] = &["path", "file_path"];
    Some(match tool {
        "bash" => to.command(input, Shell::Bash),
        "Bash" => to.command(input, Shell::Platform),
        "powershell" => to.command(input, Shell::PowerShell),
        "write_bash" => to.shell(&input.text("input").unwrap_or_default(), Shell::Bash),
        "write_powershell" => to.shell(&input.text("input").unwrap_or_default(), Shell::PowerShell),
        "view" | "Read" => to.read_or_list(input, FILE),
        "create" | "Write" => to.files(input, FILE, Operation::Write),
        "apply_patch" => to.patch_in(input, &["input", "patch"]),
        "Edit" if !input.has("path") && !input.has("file_path") => {
            to.patch_in(input, &["input", "patch"])
        }
        "edit" | "Edit" => to.files(input, FILE, Operation::Edit),
        "str_replace_editor" => {
            let operation = match input.text("command").as_deref() {
                Some("view") => Operation::Read,
                Some("create") => Operation::Write,
                _ => Operation::Edit,
            };
            to.files(input, FILE, operation)
        }
        "grep" | "rg" | "Grep" => grep(input, to),
        "glob" | "Glob" => to.list(input, &["paths", "path"], "pattern"),
        _ if TEXT_TOOLS.contains(&tool) => Ok(()),
        _ => return None,
    })
}

fn grep(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let globs = input.texts(&["glob"])?;
    to.ask_for(input, &globs, &["-l"]);
    let mut command = ripgrep(WITH_HIDDEN, &globs);
    command.extend(input.text("type").map(|name| format!("--type={name}")));
    to.search(&command, &input.required("pattern")?, &input.texts(&["paths", "path"])?)
}
