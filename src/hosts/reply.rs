//! Each host's own way of hearing a verdict. None of them is ever an approval.

use std::borrow::Cow;

use serde_json::json;

use super::sender::Sender;

/// What the hook process prints, and how it exits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub stdout: Cow<'static, str>,
    pub stderr: String,
    pub exit_code: u8,
}

impl Reply {
    fn printing(json: serde_json::Value) -> Self {
        Self { stdout: format!("{json}\n").into(), ..Self::default() }
    }

    pub fn no_objection(sender: Sender) -> Self {
        let stdout = match sender {
            Sender::ClineCli | Sender::ClineExtension => "{\"cancel\":false}\n",
            // Cursor has no neutral reply, only an allow that may skip its prompt.
            Sender::Cursor | Sender::Windsurf => "",
            _ => "{}\n",
        };
        Self { stdout: stdout.into(), ..Self::default() }
    }

    pub fn deny(sender: Sender, reason: &str) -> Self {
        Self::printing(match sender {
            Sender::ClineCli | Sender::ClineExtension => {
                json!({"cancel": true, "errorMessage": reason})
            }
            Sender::Gemini | Sender::OpenCode => json!({"decision": "deny", "reason": reason}),
            Sender::Cursor => {
                json!({"permission": "deny", "user_message": reason, "agent_message": reason})
            }
            Sender::Windsurf => {
                return Self { stderr: format!("{reason}\n"), exit_code: 2, ..Self::default() };
            }
            Sender::Claude
            | Sender::Codex
            | Sender::Copilot
            | Sender::CopilotAsClaude
            | Sender::VsCode => permission(sender, "deny", reason),
        })
    }

    /// `None` where asking does not work: Codex runs the call, and Gemini CLI hangs without a
    /// terminal and overrides the user's own deny rules.
    pub fn ask(sender: Sender, reason: &str) -> Option<Self> {
        matches!(
            sender,
            Sender::Claude | Sender::Copilot | Sender::CopilotAsClaude | Sender::VsCode
        )
        .then(|| Self::printing(permission(sender, "ask", reason)))
    }

    /// Cline CLI's refusal that does not end the run: the tool rejects the empty input, and the
    /// model is shown the reason.
    pub fn empty_the_input(reason: &str) -> Self {
        Self::printing(json!({"overrideInput": {}, "context": reason}))
    }
}

fn permission(sender: Sender, decision: &str, reason: &str) -> serde_json::Value {
    if sender == Sender::Copilot {
        return json!({"permissionDecision": decision, "permissionDecisionReason": reason});
    }
    json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }})
}
