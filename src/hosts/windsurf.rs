//! Windsurf, from its documentation.

use serde_json::json;

use super::dialect::Shell;
use super::json::Object;
use super::lowering::{Lowered, Lowering};
use super::output::{Means, Output};
use super::prompt::{self, Attached, Prompt};
use super::sender::{Events, Sender, Sign};
use super::setup::{Form, Masking, Setup, Slot};
use super::{Host, Refusal, Reply, edits, unknown};
use crate::model::access::Operation;
use crate::policy::GuardFiles;

pub const SETUP: Setup = Setup {
    name: "windsurf",
    aliases: &[],
    senders: &[SENDER],
    sample: |line, cwd| {
        let input = json!({"command_line": line, "cwd": cwd});
        json!({"agent_action_name": "pre_run_command", "tool_info": input})
    },
    form: Form::Listed { versioned: false },
    slots: &[
        Slot::before_tool("pre_run_command"),
        Slot::before_tool("pre_read_code"),
        Slot::before_tool("pre_write_code"),
        Slot::before_tool("pre_mcp_tool_use"),
        Slot::after_tool("post_mcp_tool_use"),
        Slot::prompt("pre_user_prompt"),
    ],
    masking: Masking {
        covers_commands: false,
        sample: None,
        exposed: &["the output of every tool, unless a command runs under `shellfence run`; only \
            a leak by an MCP tool is seen and logged"],
    },
    entries: |lines| vec![json!({"command": lines.posix, "powershell": lines.powershell})],
    files: GuardFiles {
        in_root: &[".devin/hooks.json", ".windsurf/hooks.json"],
        in_home: &[".codeium/windsurf/hooks.json"],
    },
    signs: &[".windsurf", ".windsurfrules", ".codeium/windsurf"],
    off_switches: &[],
    off_variable: None,
    reads_comments: false,
    needs: None,
};

const SENDER: Sender = Sender {
    host: Host::Windsurf,
    recognise: |clues| clues.has("agent_action_name").then_some(Sign::OwnField),
    lower,
    no_objection: "",
    deny,
    ask: None,
    keep_going: None,
    events: &Events {
        outputs: &[Output {
            unseen: &["mcp_tool_arguments"],
            ..Output::under("tool_info", Means::Warn(deny))
        }],
        prompt: Some(Prompt {
            attached: Attached::Named(|payload, to| {
                prompt::mentions_under("user_prompt", &payload.get("tool_info").object()?, to)
            }),
            refuse: deny,
        }),
        ..Events::NONE
    },
};

fn deny(reason: &str) -> Reply {
    Reply { stderr: format!("{reason}\n"), exit_code: 2, ..Reply::default() }
}

fn lower(payload: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let action = payload.text("agent_action_name").ok_or(Refusal::NoTool)?;
    to.call.tool = action.trim_start_matches("pre_").to_owned();
    let input = payload.get("tool_info").object()?;
    match &*action {
        "pre_run_command" => {
            to.enter(input.text("cwd"))?;
            to.shell(&input.required("command_line")?, Shell::Terminal)
        }
        "pre_read_code" => to.read_or_list(&input, &["file_path"]),
        "pre_write_code" => to.files(&input, &["file_path"], Operation::Write),
        "pre_mcp_tool_use" => {
            let tool = input.text("mcp_tool_name").unwrap_or_default();
            unknown::lower(&tool, input.get("mcp_tool_arguments"), to)
        }
        _ => Ok(()),
    }?;
    edits::note(payload.get("tool_info"), to)
}
