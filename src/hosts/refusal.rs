//! Payloads that cannot be used.

use super::{json, lowering};
use crate::model::limits::{self, Limit};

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
    #[error("the payload has no `{0}`")]
    Incomplete(&'static str),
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
