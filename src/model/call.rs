//! A tool call, in terms that no longer depend on the host that made it.

mod loading;

pub use loading::{LoadedFile, Syntax};

use crate::model::access::Operation;
use crate::model::bytes;

/// The language of a command line.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize, serde::Serialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    /// bash, and the POSIX shell.
    Bash,
    /// zsh.
    Zsh,
    /// PowerShell.
    #[value(name = "powershell")]
    PowerShell,
    /// Windows' `cmd.exe`.
    Cmd,
}

/// What an agent asks to do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolCall {
    /// The host's name for the tool, for messages.
    pub tool: String,
    /// Each is judged, and the strictest verdict holds. So a payload that can be read in two
    /// ways gives a step for each reading.
    pub steps: Vec<Step>,
    /// The host can type into a running program without calling the hook again.
    pub unhooked_input: bool,
    /// The host masks all that the call prints, also if it fails or runs in the background.
    pub masked: bool,
    /// The user has let this call pass, so only the guard's own files are protected.
    pub has_pass: bool,
    /// What a file tool puts in the files that its steps write, in order.
    pub edits: Vec<Edit>,
}

/// Text that takes the place of other text in a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edit {
    /// Empty if `new` is the whole file, or is inserted.
    pub old: String,
    pub new: String,
}

/// One thing that a call does. Steps share files, but no shell state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The absolute directory that relative paths start from.
    pub cwd: String,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// A command line. Needs execute on `cwd`.
    Shell { script: String, dialect: Dialect },
    /// A program started without a shell. Needs execute on `cwd`.
    Spawn(Vec<String>),
    /// A host's own search, given as the `rg` or `grep` command that visits the same files.
    Search(Vec<String>),
    /// A file tool's access. Dot segments in `path` are collapsed as text.
    File { path: String, operation: Operation },
    /// A file tool's access to every match of a glob, in which `**`, braces and dotfiles count.
    Glob { pattern: String, operation: Operation },
    /// A patch in the `apply_patch` format.
    Patch(String),
    /// A prompt that the host expands before a model sees it.
    Prompt { text: String, syntaxes: &'static [Syntax] },
    /// The skills or commands in the files that match a glob, which the host expands likewise.
    Skill { glob: String, arguments: String },
}

impl ToolCall {
    /// A call that runs one command line.
    pub fn shell(script: impl Into<String>, dialect: Dialect, cwd: impl Into<String>) -> Self {
        let action = Action::Shell { script: bytes::escape(script.into()).into(), dialect };
        Self {
            tool: "command".to_owned(),
            steps: vec![Step { cwd: cwd.into(), action }],
            ..Self::default()
        }
    }
}
