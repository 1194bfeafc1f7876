//! What the hook says to its host.

use std::borrow::Cow;

/// What the hook process prints, and how it exits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// For standard output.
    pub stdout: Cow<'static, str>,
    /// For standard error.
    pub stderr: String,
    /// The process's status.
    pub exit_code: u8,
}

impl Reply {
    pub(super) fn printing(json: serde_json::Value) -> Self {
        Self { stdout: format!("{json}\n").into(), ..Self::default() }
    }
}

/// What comes of an event. By default, nothing.
#[derive(Debug, Default)]
pub struct Outcome {
    pub reply: Option<Reply>,
    /// For the log.
    pub reason: Option<String>,
}

impl Outcome {
    pub fn stop(reply: impl FnOnce(&str) -> Reply, reason: String) -> Self {
        Self { reply: Some(reply(&reason)), reason: Some(reason) }
    }
}
