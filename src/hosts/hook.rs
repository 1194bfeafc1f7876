//! One run of the hook: a payload in, a reply out. Every failure is a deny that names its cause.

use std::borrow::Cow;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

use encoding_rs::{Encoding, UTF_8};

use super::json::Object;
use super::lowering::Lowering;
use super::sender::Sender;
use super::{Host, Refusal, Reply, alternative, cline};
use crate::call::ToolCall;
use crate::environment::Environment;
use crate::guard::{Decision, Guard, Stop, Verdict, printable};
use crate::limits::{self, Limit};
use crate::policy::Site;

/// Holds an ordinary payload, so that it takes one read.
const FIRST_READ_BYTES: usize = 8 << 10;
/// The most characters of a tool's name or a reason that are passed on.
const TOOL_CHARS: usize = 200;
const REASON_CHARS: usize = 4000;

/// The circumstances in which a host calls the hook.
#[derive(Clone, Debug, Default)]
pub struct Hook {
    /// The absolute directory in which the host started it.
    pub directory: String,
    pub environment: Environment,
    /// Whose reply to give when the payload does not show who sent it. Cline's by default.
    pub host: Option<Host>,
    /// On Cline CLI, refuse a call without ending the run wherever that is safe.
    pub keep_going: bool,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub host: Host,
    pub reply: Reply,
    pub verdict: Verdict,
    /// What the model is told, if the call is stopped.
    pub reason: Option<String>,
}

/// What is known of a call so far, for a reply that has to be made part way.
struct Caller {
    sender: Sender,
    tool: String,
    roots: Vec<String>,
}

impl Hook {
    /// Reads one payload, up to [`limits::PAYLOAD_BYTES`], and answers it.
    pub fn answer(&self, payload: impl Read) -> Answer {
        let mut caller =
            Caller { sender: Sender::expected(self.host), tool: String::new(), roots: Vec::new() };
        let decision = catch_unwind(AssertUnwindSafe(|| self.decide(payload, &mut caller)))
            .unwrap_or_else(|_| Decision::failure("shellfence had an internal error"));
        let tool =
            if caller.tool.is_empty() { "the call" } else { shortened(&caller.tool, TOOL_CHARS) };
        let reason =
            decision.message(tool).map(|reason| shortened(&reason, REASON_CHARS).to_owned());
        let reply = match &reason {
            None => Reply::no_objection(caller.sender),
            Some(reason) => self.stop(&caller, &decision, reason),
        };
        Answer { host: caller.sender.host(self.host), reply, verdict: decision.verdict, reason }
    }

    /// The call in a payload, and where to look for its policies, without deciding it.
    pub fn call(&self, payload: impl Read) -> Result<(Site, ToolCall), Refusal> {
        let mut to = Lowering::new(&self.environment, &self.directory);
        self.read(payload, &mut Sender::expected(self.host), &mut to)??;
        Ok((to.site, to.call))
    }

    fn decide(&self, payload: impl Read, caller: &mut Caller) -> Decision {
        let mut to = Lowering::new(&self.environment, &self.directory);
        let lowered = match self.read(payload, &mut caller.sender, &mut to) {
            Ok(Ok(())) if to.call.steps.is_empty() => return Decision::allow(),
            Ok(lowered) => lowered,
            Err(refusal) => return Decision::failure(refusal),
        };
        caller.tool.clone_from(&to.call.tool);
        let decision = match (Guard::open(&to.site, self.environment.clone()), lowered) {
            (Err(error), _) => error.into(),
            (Ok(guard), Ok(())) => {
                let guard = guard.with_time_limit(to.workspace.deadline().remaining());
                let mut decision = guard.decide(&to.call);
                alternative::suggest(&mut decision, guard, &to);
                decision
            }
            (Ok(guard), Err(_)) if guard.policies().is_empty() => Decision::allow(),
            (Ok(_), Err(refusal)) => Decision::failure(refusal),
        };
        caller.roots = to.site.roots;
        decision
    }

    /// The outer error is a payload that is not a tool call at all; the inner one is a call whose
    /// input cannot be used. The payload is freed before the call is analysed.
    fn read(
        &self,
        payload: impl Read,
        sender: &mut Sender,
        to: &mut Lowering<'_>,
    ) -> Result<Result<(), Refusal>, Refusal> {
        let mut bytes = Vec::with_capacity(FIRST_READ_BYTES);
        payload.take(limits::PAYLOAD_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        let whole = match bytes.len() {
            // See `crate::bytes` for why this is not left to `encoding_rs`.
            ..=limits::PAYLOAD_BYTES if encoding == UTF_8 => {
                str::from_utf8(&bytes[mark..]).map(Cow::Borrowed).map_err(|_| Refusal::NotText)
            }
            ..=limits::PAYLOAD_BYTES => encoding
                .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
                .ok_or(Refusal::NotText),
            _ => Err(Limit::Payload.into()),
        };
        // The start of a payload that cannot be used still shows whose reply to give.
        let (text, refusal) = match whole {
            Ok(text) => (text, None),
            Err(refusal) => {
                (encoding.decode(&bytes[..bytes.len().min(FIRST_READ_BYTES)]).0, Some(refusal))
            }
        };
        let mut fields = Object::default();
        let parsed = fields.read(&text);
        *sender = Sender::detect(&fields, self.host);
        refusal.map_or(Ok(()), Err)?;
        match parsed {
            Err(_) if text.trim().is_empty() => Err(Refusal::Empty),
            Err(error) if error.is_eof() => Err(Refusal::Truncated),
            // serde's message would quote a stray string, which may be a file's contents.
            Err(error) if error.is_data() && !text.trim_start().starts_with('{') => {
                Err(Refusal::NoTool)
            }
            Err(error) => Err(error.into()),
            Ok(()) => match sender.lower(&fields, to) {
                Err(Refusal::NoTool) => Err(Refusal::NoTool),
                lowered => Ok(lowered),
            },
        }
    }

    fn stop(&self, caller: &Caller, decision: &Decision, message: &str) -> Reply {
        if let (Verdict::Unresolved, Some(Stop::Unresolved { reason, .. })) =
            (decision.verdict, &decision.stop)
        {
            let question =
                format!("shellfence cannot tell what this touches: {}", printable(reason));
            if let Some(reply) = Reply::ask(caller.sender, shortened(&question, REASON_CHARS)) {
                return reply;
            }
        }
        if self.keep_going
            && caller.sender == Sender::ClineCli
            && cline::empty_input_refuses(&caller.tool, &caller.roots, &self.environment)
        {
            return Reply::empty_the_input(message);
        }
        Reply::deny(caller.sender, message)
    }
}

pub(super) fn shortened(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end])
}
