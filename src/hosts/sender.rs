//! Telling from a payload who sent it, and so how to read it.
//!
//! What `init` registered is only a hint: Copilot and Cursor run Claude Code's hooks too.

use super::json::{Json, Object};
use super::lowering::{Lowered, Lowering};
use super::{
    Host, Refusal, claude, cline, codex, copilot, cursor, gemini, opencode, unknown, vscode,
    windsurf,
};

/// A program that calls the hook, in one of the ways that it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    ClineCli,
    /// Dline too.
    ClineExtension,
    Claude,
    Codex,
    Gemini,
    Copilot,
    /// Copilot CLI, for a hook in Claude Code's format.
    CopilotAsClaude,
    VsCode,
    Cursor,
    Windsurf,
    OpenCode,
}

/// One host's tools: lowers a call, or gives `None` for a tool that it does not know.
pub type Tools = fn(&str, &Object<'_>, &mut Lowering<'_>) -> Option<Lowered>;

impl Sender {
    /// Works on the start of a truncated payload as well.
    pub fn detect(payload: &Object<'_>, hint: Option<Host>) -> Self {
        let has = |key| payload.has(key);
        let event = payload.text("hook_event_name");
        match event.as_deref() {
            _ if has("tool_call") => Self::ClineCli,
            _ if has("hookName") || has("preToolUse") || has("clineVersion") => {
                Self::ClineExtension
            }
            _ if has("agent_action_name") => Self::Windsurf,
            _ if has("cursor_version") || has("conversation_id") => Self::Cursor,
            _ if has("toolName") || has("toolArgs") => Self::Copilot,
            _ if has("turn_id") => Self::Codex,
            Some("BeforeTool") => Self::Gemini,
            Some(_) if hint == Some(Host::Codex) => Self::Codex,
            Some(_) if has("timestamp") && has("tool_use_id") => Self::VsCode,
            Some(_) if has("timestamp") => Self::CopilotAsClaude,
            Some(_) => Self::Claude,
            None if has("hookEventName") => Self::VsCode,
            None if has("directory") || has("worktree") => Self::OpenCode,
            None => match hint {
                None if has("session_id") || has("tool_name") => Self::Claude,
                None if has("sessionId") => Self::Copilot,
                _ => Self::expected(hint),
            },
        }
    }

    /// Who is taken to have sent a payload that shows nothing.
    pub fn expected(hint: Option<Host>) -> Self {
        match hint {
            None | Some(Host::Cline | Host::Dline) => Self::ClineExtension,
            Some(Host::Claude) => Self::Claude,
            Some(Host::Codex) => Self::Codex,
            Some(Host::Gemini) => Self::Gemini,
            Some(Host::Copilot) => Self::Copilot,
            Some(Host::Cursor) => Self::Cursor,
            Some(Host::Windsurf) => Self::Windsurf,
            Some(Host::OpenCode) => Self::OpenCode,
        }
    }

    pub fn host(self, hint: Option<Host>) -> Host {
        match self {
            Self::ClineExtension if hint == Some(Host::Dline) => Host::Dline,
            Self::ClineCli | Self::ClineExtension => Host::Cline,
            Self::Claude => Host::Claude,
            Self::Codex => Host::Codex,
            Self::Gemini => Host::Gemini,
            Self::Copilot | Self::CopilotAsClaude | Self::VsCode => Host::Copilot,
            Self::Cursor => Host::Cursor,
            Self::Windsurf => Host::Windsurf,
            Self::OpenCode => Host::OpenCode,
        }
    }

    pub fn lower(self, payload: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
        let tools: &[Tools] = match self {
            Self::ClineCli => return cline::lower_cli(payload, to),
            Self::ClineExtension => return cline::lower_extension(payload, to),
            Self::Cursor => return cursor::lower(payload, to),
            Self::Windsurf => return windsurf::lower(payload, to),
            Self::OpenCode => return opencode::lower(payload, to),
            Self::Codex => &[codex::lower, claude::lower],
            Self::Gemini => &[gemini::lower],
            Self::Copilot => &[copilot::lower],
            // These three differ by a field or two, so each falls back on the others' tools.
            Self::Claude | Self::VsCode => &[claude::lower, vscode::lower],
            Self::CopilotAsClaude => &[copilot::lower, claude::lower, vscode::lower],
        };
        let (name, input) = if self == Self::Copilot {
            ("toolName", "toolArgs")
        } else {
            ("tool_name", "tool_input")
        };
        let tool = payload.text(name).ok_or(Refusal::NoTool)?;
        to.call.tool = tool.to_string();
        // The session's own project, which a `cd` or a `workdir` may have left.
        let project =
            to.environment.get("CLAUDE_PROJECT_DIR").filter(|project| !project.is_empty());
        to.add_roots(project.as_slice())?;
        to.enter(payload.text("cwd"))?;
        lower_tool(&tool, payload.get(input), tools, to)
    }
}

/// Lowers a call with the first of `hosts` that knows the tool.
pub fn lower_tool(tool: &str, input: Json<'_>, hosts: &[Tools], to: &mut Lowering<'_>) -> Lowered {
    let text = input.text();
    // Older versions of Copilot send the arguments as a string of JSON.
    let input = text.as_deref().and_then(Json::embedded).unwrap_or(input);
    if let Some(patch) = input.text().filter(|_| matches!(tool, "apply_patch" | "Edit")) {
        return to.patch(patch);
    }
    let fields = input.object()?;
    hosts
        .iter()
        .find_map(|lower| lower(tool, &fields, to))
        .unwrap_or_else(|| unknown::lower(tool, input, to))?;
    super::edits::note(input, to)
}
