//! Telling from a payload who sent it, and so how to read it.
//!
//! What `init` registered is only a hint: Copilot and Cursor run Claude Code's hooks too.

use std::borrow::Cow;

use super::json::{Json, Object};
use super::lowering::{Lowered, Lowering};
use super::output::Output;
use super::prompt::Prompt;
use super::{Host, Refusal, Reply, unknown};
use crate::model::environment::Environment;

/// A program that calls the hook, in one of the ways that it can.
#[derive(Debug)]
pub struct Sender {
    pub host: Host,
    /// How plainly a payload shows that it is this sender's.
    pub recognise: fn(&Clues<'_, '_>) -> Option<Sign>,
    /// Reads a call that is about to run.
    pub lower: fn(&Object<'_>, &mut Lowering<'_>) -> Lowered,
    /// What to print for a call that passes. It is never an approval.
    pub no_objection: &'static str,
    pub deny: fn(reason: &str) -> Reply,
    /// Leaves the call to the user, where asking works.
    pub ask: Option<fn(question: &str) -> Reply>,
    /// For a host whose deny ends the run.
    pub keep_going: Option<KeepGoing>,
    pub events: &'static Events,
}

/// What a sender offers besides the verdict on a call.
#[derive(Debug)]
pub struct Events {
    /// Whether all that a lowered call prints will be masked, even if it fails or runs on.
    /// `declared` is the word of the hook's registration that output is sent to the hook too.
    pub is_masked: fn(&Object<'_>, &Lowering<'_>, declared: bool) -> bool,
    /// The first that applies to a payload is used.
    pub outputs: &'static [Output],
    /// `None` if it attaches no file to a prompt.
    pub prompt: Option<Prompt>,
    /// Gives the model some text as a conversation starts.
    pub add_context: Option<fn(&str) -> Reply>,
}

impl Events {
    pub const NONE: Self =
        Self { is_masked: |_, _, _| false, outputs: &[], prompt: None, add_context: None };
}

/// A refusal that lets the run go on, if there is a safe one for this tool.
type KeepGoing = fn(reason: &str, tool: &str, roots: &[String], &Environment) -> Option<Reply>;

/// What a sender is recognised by.
pub struct Clues<'p, 'a> {
    payload: &'p Object<'a>,
    event: Option<Cow<'a, str>>,
    /// The host that the hook was registered with.
    pub hint: Option<Host>,
}

impl Clues<'_, '_> {
    pub fn has(&self, key: &str) -> bool {
        self.payload.has(key)
    }

    /// The event's name, in Claude Code's format.
    pub fn event(&self) -> Option<&str> {
        self.event.as_deref()
    }
}

/// The kinds of evidence, weakest first. Of equals, the sender that is listed last wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    /// A field that many hosts could send.
    Guess,
    /// Its format, which others may borrow.
    Format,
    /// Its own variant of a borrowed format.
    Variant,
    /// A borrowed format, sent to a hook that was registered with this host.
    Registered,
    OwnEvent,
    OwnField,
    /// A wrapper that no other host has, whatever is beside it.
    OwnEnvelope,
}

impl Sender {
    /// Works on the start of a truncated payload as well.
    pub fn detect(payload: &Object<'_>, hint: Option<Host>) -> &'static Self {
        let clues = Clues { payload, event: payload.text("hook_event_name"), hint };
        let senders = Host::ALL.iter().flat_map(|host| host.setup().senders);
        senders
            .filter_map(|sender| Some(((sender.recognise)(&clues)?, sender)))
            .max_by_key(|&(sign, _)| sign)
            .map_or_else(|| hint.unwrap_or(Host::Cline).usual_sender(), |(_, sender)| sender)
    }

    pub fn no_objection(&self) -> Reply {
        Reply { stdout: self.no_objection.into(), ..Reply::default() }
    }

    pub fn deny(&self, reason: &str) -> Reply {
        (self.deny)(reason)
    }
}

impl Host {
    /// Who is taken to have sent a payload that shows nothing.
    pub(crate) fn usual_sender(self) -> &'static Sender {
        &self.setup().senders[0]
    }
}

/// One host's tools: lowers a call, or gives `None` for a tool that it does not know.
pub type Tools = fn(&str, &Object<'_>, &mut Lowering<'_>) -> Option<Lowered>;

/// The keys of the tool's name and its input, in Claude Code's format.
pub const TOOL_KEYS: [&str; 2] = ["tool_name", "tool_input"];

/// Lowers a payload that has the tool's name, its input and `cwd` side by side.
pub fn lower_flat(
    payload: &Object<'_>,
    [name, input]: [&str; 2],
    tools: &[Tools],
    to: &mut Lowering<'_>,
) -> Lowered {
    let tool = payload.text(name).ok_or(Refusal::NoTool)?;
    to.call.tool = tool.to_string();
    // The session's own project, which a `cd` or a `workdir` may have left.
    let project = to.environment.get("CLAUDE_PROJECT_DIR").filter(|project| !project.is_empty());
    to.add_roots(project.as_slice())?;
    to.enter(payload.text("cwd"))?;
    lower_tool(&tool, payload.get(input), tools, to)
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
