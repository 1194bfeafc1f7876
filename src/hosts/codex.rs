//! Codex CLI.

use serde_json::json;

use super::dialect::Shell;
use super::json::Object;
use super::lowering::{Lowered, Lowering};
use super::output::{self, Means, Output};
use super::sender::{Events, Sender, Sign, TOOL_KEYS, lower_flat};
use super::setup::{Form, Masking, Setup, Slot, TIMEOUT};
use super::{Host, claude};
use crate::model::access::Operation;
use crate::policy::GuardFiles;

pub const SETUP: Setup = Setup {
    name: "codex",
    aliases: &[],
    senders: &[SENDER],
    sample: claude::SETUP.sample,
    form: Form::Grouped { matcher: "*" },
    slots: &[
        Slot::before_tool("PreToolUse"),
        Slot::after_tool("PostToolUse").refusing_with(r#"{"decision":"block","reason":"@"}"#),
        Slot::session_start("SessionStart"),
    ],
    masking: Masking {
        covers_commands: false,
        sample: Some(|output, cwd| {
            let mut payload = claude::sample("PostToolUse", "Bash", "make", cwd);
            payload["tool_response"] = output.into();
            payload
        }),
        exposed: &["what a command prints while Codex leaves it running, unless it runs under \
            `shellfence run`"],
    },
    entries: |lines| {
        vec![lines.blocking(json!({
            "type": "command",
            "command": format!("{} 2>/dev/null || {}", lines.bare, lines.any_unix_shell),
            "commandWindows": lines.any_windows_shell,
            "timeout": TIMEOUT,
        }))]
    },
    files: GuardFiles {
        in_root: &[".codex/hooks.json", ".codex/config.toml"],
        in_home: &[
            "$CODEX_HOME/hooks.json",
            "$CODEX_HOME/config.toml",
            ".codex/hooks.json",
            ".codex/config.toml",
        ],
    },
    signs: &[".codex"],
    off_switches: &[("/features/hooks", false), ("/features/codex_hooks", false)],
    off_variable: None,
    reads_comments: false,
    needs: Some(
        "Codex runs no hook until you trust it: start `codex`, trust the folder, and approve the hook under /hooks",
    ),
};

const SENDER: Sender = Sender {
    host: Host::Codex,
    recognise: |clues| match (clues.event(), clues.hint) {
        _ if clues.has("turn_id") => Some(Sign::OwnField),
        (Some(_), Some(Host::Codex)) => Some(Sign::Registered),
        _ => None,
    },
    lower: |payload, to| lower_flat(payload, TOOL_KEYS, &[lower, claude::lower], to),
    // Told to ask, Codex runs the call.
    ask: None,
    events: &Events {
        outputs: &[Output::under(
            "tool_response",
            Means::Replace {
                with: |output| claude::block(&format!("{REPLACED}\n{}", output::as_text(&output))),
                withhold: |note, _| claude::block(note),
            },
        )],
        add_context: claude::EVENTS.add_context,
        // No call counts as masked: one that runs on has its output so far sent without a hook.
        ..Events::NONE
    },
    ..claude::SENDER
};

/// The replacement takes the place of the exit code too, which the hook is not told.
const REPLACED: &str =
    "The call ran, but its exit code is not known. Its output, with secrets masked:";

/// Tools whose input is only ever text.
const TEXT_TOOLS: &[&str] = &["update_plan", "request_user_input", "web_search", "tool_search"];

/// `None` for a tool that Codex does not have.
fn lower(tool: &str, input: &Object<'_>, to: &mut Lowering<'_>) -> Option<Lowered> {
    // `write_stdin` types into a running program and fires no hook.
    to.call.unhooked_input = true;
    Some(match tool {
        "Bash" => to.command_in(input, &["workdir"], Shell::Terminal),
        "apply_patch" => to.patch_in(input, &["command", "input", "patch"]),
        "view_image" => to.files(input, &["path"], Operation::Read),
        // An item may attach an image or a skill by its path.
        "spawn_agent" | "send_input" => input.get("items").each_string(|key, path| {
            if key == "path" && !path.contains("://") {
                to.file(path, Operation::Read)
            } else {
                Ok(())
            }
        }),
        _ if TEXT_TOOLS.contains(&tool) => Ok(()),
        _ => return None,
    })
}
