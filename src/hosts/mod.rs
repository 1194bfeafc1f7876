//! Each host's payloads, replies and installation. Knows nothing of the syntax tree.

mod alternative;
mod claude;
pub(crate) mod cline;
mod codex;
mod copilot;
mod cursor;
mod dialect;
mod edits;
mod gemini;
mod hook;
pub mod journal;
mod json;
mod loaded;
mod lowering;
mod opencode;
mod reply;
pub(crate) mod sender;
pub(crate) mod setup;
mod unknown;
mod vscode;
mod windsurf;

pub use hook::{Answer, Hook, Progress};
pub use loaded::LOADED_FILES;
pub use reply::Reply;
pub use setup::HOOK_FILES;

use crate::model::limits::{self, Limit};

/// A coding agent that the hook can be registered with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Host {
    /// The CLI and the extension.
    Cline,
    Dline,
    Claude,
    Codex,
    Gemini,
    /// The CLI, and Copilot in VS Code.
    Copilot,
    OpenCode,
    Cursor,
    Windsurf,
}

impl Host {
    pub const ALL: [Self; 9] = [
        Self::Cline,
        Self::Dline,
        Self::Claude,
        Self::Codex,
        Self::Gemini,
        Self::Copilot,
        Self::OpenCode,
        Self::Cursor,
        Self::Windsurf,
    ];

    /// The name on the command line, which is also that of the host's own program.
    pub fn name(self) -> &'static str {
        self.setup().name
    }

    pub(crate) const fn setup(self) -> &'static setup::Setup {
        match self {
            Self::Cline => &cline::SETUP,
            Self::Dline => &cline::DLINE_SETUP,
            Self::Claude => &claude::SETUP,
            Self::Codex => &codex::SETUP,
            Self::Gemini => &gemini::SETUP,
            Self::Copilot => &copilot::SETUP,
            Self::OpenCode => &opencode::SETUP,
            Self::Cursor => &cursor::SETUP,
            Self::Windsurf => &windsurf::SETUP,
        }
    }
}

impl clap::ValueEnum for Host {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        let aliases: &[&str] = match self {
            Self::Claude => &["claude-code"],
            Self::Gemini => &["gemini-cli"],
            Self::Copilot => &["copilot-cli", "vscode"],
            _ => &[],
        };
        Some(clap::builder::PossibleValue::new(self.name()).aliases(aliases))
    }
}

/// Why a payload cannot be turned into a tool call.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the payload cannot be read ({0})")]
    Unreadable(#[from] std::io::Error),
    #[error("the payload is not UTF-8 or UTF-16 text")]
    NotText,
    #[error("the payload is empty")]
    Empty,
    #[error("the payload is truncated: its JSON ends early")]
    Truncated,
    #[error("the payload is not valid JSON ({0})")]
    Malformed(#[from] serde_json::Error),
    #[error("the payload names no tool")]
    NoTool,
    #[error("the tool's input has no usable `{0}`; give it as a field of an object")]
    Missing(&'static str),
    #[error(
        "a query that starts with `-` would be taken for the search program's options; start it with `[-]`"
    )]
    OptionAsQuery,
    #[error("a list or patch in the payload is over the limit of {} entries", json::ENTRIES)]
    Entries,
    #[error("the payload nests deeper than the limit of {} levels", limits::NESTING)]
    Depth,
    #[error("the call's paths and commands are over the limit of {} MiB", lowering::STEP_BYTES >> 20)]
    Size,
    #[error("a path or glob is over the limit of {} KiB", lowering::PATH_BYTES >> 10)]
    PathLength,
    #[error("the payload has more than the limit of {} workspace roots", lowering::ROOTS)]
    Roots,
    #[error(transparent)]
    Limit(#[from] Limit),
}
