//! The moments at which a host calls the hook.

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
}
