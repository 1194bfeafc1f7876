//! What our own plugins for Cline CLI and OpenCode send, besides a call.
//!
//! | `plugin_event` | Besides `directory` | Reply, if there is anything to do |
//! |---|---|---|
//! | `after-tool` | `texts`, each text on its way to the model | `texts`, masked; or `reason` |
//! | `prompt` | `file`, a path that the user attached | `reason` |
//! | `session-start` | | `context` |

use serde_json::json;

use super::Reply;
use super::output::{Means, Output};
use super::prompt::{Attached, Prompt};
use super::sender::Events;

pub const EVENTS: Events = Events {
    is_masked: |_, _, declared| declared,
    outputs: &[Output::under(
        "texts",
        Means::Replace {
            with: |texts| Reply::printing(json!({"texts": texts})),
            withhold: |note, _| refuse(note),
        },
    )],
    prompt: Some(Prompt { attached: Attached::Masked, refuse }),
    add_context: Some(|text| Reply::printing(json!({"context": text}))),
};

fn refuse(reason: &str) -> Reply {
    Reply::printing(json!({"reason": reason}))
}
