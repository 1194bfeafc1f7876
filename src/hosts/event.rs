//! The moments at which a host calls the hook.

use std::borrow::Cow;

use super::json::Object;

/// The keys under which hosts name the event.
const NAME_KEYS: [&str; 5] =
    ["hook_event_name", "hookName", "agent_action_name", "hookEventName", "plugin_event"];

/// What a payload is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Event {
    /// A tool is about to run.
    #[default]
    BeforeTool,
    /// A tool has run, and the model is about to see its output.
    AfterTool,
    /// The user has sent a prompt.
    Prompt,
    /// A conversation starts.
    SessionStart,
}

impl Event {
    /// The name on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::BeforeTool => "before-tool",
            Self::AfterTool => "after-tool",
            Self::Prompt => "prompt",
            Self::SessionStart => "session-start",
        }
    }

    /// `None` if the payload, which may be truncated, does not show it.
    pub(super) fn of(payload: &Object<'_>) -> Option<Self> {
        let Some(name) = name_in(payload) else {
            // Copilot CLI names no event.
            return match payload.has("toolName") {
                true if payload.has("toolResult") || payload.has("error") => Some(Self::AfterTool),
                false if payload.has("source") => Some(Self::SessionStart),
                false if payload.has("prompt") => Some(Self::Prompt),
                _ => None,
            };
        };
        Some(match &*name {
            "PostToolUse" | "PostToolUseFailure" | "PostToolBatch" | "AfterTool"
            | "postToolUse" | "post_mcp_tool_use" | "tool_result" | "after-tool" => Self::AfterTool,
            "UserPromptSubmit" | "BeforeAgent" | "beforeSubmitPrompt" | "pre_user_prompt"
            | "prompt_submit" | "prompt" => Self::Prompt,
            "SessionStart" | "sessionStart" | "TaskStart" | "agent_start" | "session-start" => {
                Self::SessionStart
            }
            _ => Self::BeforeTool,
        })
    }
}

/// The host's own name for the event.
pub(super) fn name_in<'a>(payload: &Object<'a>) -> Option<Cow<'a, str>> {
    NAME_KEYS.iter().find_map(|key| payload.text(key))
}
