//! OpenCode. It has no command hooks, so a plugin passes on the arguments of its callbacks.

use serde_json::json;

use super::dialect::Shell;
use super::json::Object;
use super::lowering::{Lowered, Lowering, WITH_HIDDEN, ripgrep};
use super::sender::{Sender, Sign};
use super::setup::{Form, Masking, Setup};
use super::{Host, Refusal, gemini, plugin};
use crate::model::access::Operation;
use crate::model::call::Syntax;
use crate::policy::GuardFiles;

pub const SETUP: Setup = Setup {
    name: "opencode",
    aliases: &[],
    senders: &[SENDER],
    sample: |line, cwd| json!({"directory": cwd, "input": {"tool": "bash"}, "output": {"args": {"command": line}}}),
    form: Form::Plugin,
    slots: &[],
    masking: Masking {
        covers_commands: true,
        sample: Some(
            |output, cwd| json!({"directory": cwd, "input": {"tool": "bash"}, "output": {"output": output}}),
        ),
        exposed: &[],
    },
    entries: |_| Vec::new(),
    files: GuardFiles {
        in_root: &[".opencode/plugins/", ".opencode/plugin/"],
        in_home: &[
            "$XDG_CONFIG_HOME/opencode/plugins/",
            ".config/opencode/plugins/",
            ".config/opencode/plugin/",
        ],
    },
    signs: &[".opencode", "opencode.json", "opencode.jsonc", ".config/opencode"],
    off_switches: &[],
    off_variable: Some("OPENCODE_PURE"),
    reads_comments: false,
    needs: None,
};

const SENDER: Sender = Sender {
    host: Host::OpenCode,
    recognise: |clues| {
        let is_its_own = clues.has("directory") || clues.has("worktree");
        (is_its_own && clues.event().is_none()).then_some(Sign::Format)
    },
    lower,
    events: &plugin::EVENTS,
    // Our plugin reads Gemini CLI's replies.
    ..gemini::SENDER
};

/// Tools whose input is only ever text.
const TEXT_TOOLS: &[&str] =
    &["codesearch", "question", "skill", "todoread", "todowrite", "webfetch", "websearch"];

fn lower(payload: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let tool = payload.get("input").object()?.text("tool").ok_or(Refusal::NoTool)?;
    to.call.tool = tool.to_string();
    to.enter(payload.text("directory"))?;
    super::sender::lower_tool(&tool, payload.get("output").object()?.get("args"), &[lower_tool], to)
}

fn lower_tool(tool: &str, input: &Object<'_>, to: &mut Lowering<'_>) -> Option<Lowered> {
    const FILE: &[&str] = &["filePath"];
    Some(match tool {
        "bash" | "shell" => to.command_in(input, &["workdir"], Shell::Terminal),
        "read" => to.read_or_list(input, FILE),
        "write" => to.files(input, FILE, Operation::Write),
        "edit" | "multiedit" => to.files(input, FILE, Operation::Edit),
        "apply_patch" | "patch" => to.patch_in(input, &["patchText"]),
        "task" => to.prompt(input.text("prompt").unwrap_or_default(), &[Syntax::Mention]),
        "grep" => grep(input, to),
        "glob" | "list" => to.list(input, &["path"], "pattern"),
        _ if TEXT_TOOLS.contains(&tool) => Ok(()),
        _ => return None,
    })
}

fn grep(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let globs = input.texts(&["include"])?;
    to.ask_for(input, &globs, &[]);
    let command = ripgrep(WITH_HIDDEN, &globs);
    to.search(&command, &input.required("pattern")?, &input.texts(&["path"])?)
}
