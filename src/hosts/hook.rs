//! One run of the hook: a payload in, a reply out. Every failure is a deny that names its cause.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::ControlFlow::{Break, Continue};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};

use super::journal::{Facts, Journal, passes, upkeep};
use super::json::Object;
use super::lowering::{Lowered, Lowering};
use super::moment::Moment;
use super::reply::Outcome;
use super::{Event, Host, Refusal, Reply, alternative};
use crate::guard::{Decision, Guard, Stop, Verdict, printable};
use crate::model::call::ToolCall;
use crate::model::environment::Environment;
use crate::model::limits::{self, Deadline, Limit};
use crate::model::{bytes, path};
use crate::policy::Site;
use crate::workspace::Workspace;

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
    /// The variables that the hook, and so the call, inherits.
    pub environment: Environment,
    /// Whose reply to give when the payload does not show who sent it. Cline's by default.
    pub host: Option<Host>,
    /// On Cline CLI, refuse a call without ending the run wherever that is safe.
    pub keep_going: bool,
}

/// The outcome of one payload.
#[derive(Clone, Debug)]
pub struct Answer {
    /// Who sent it.
    pub host: Host,
    /// What to give that host.
    pub reply: Reply,
    /// The guard's verdict, which the reply puts in the host's terms.
    pub verdict: Verdict,
    /// Why a call, its output or a prompt is stopped, or which key has leaked.
    pub reason: Option<String>,
    pub(super) facts: Facts,
}

/// What is known of a call so far, for a reply that has to be made part way.
/// Reading it never waits, so the watchdog may do so at any moment.
#[derive(Debug, Default)]
pub struct Progress {
    /// What a payload that does not show its event is taken to be about.
    event: Event,
    /// The host sends each tool's output to the hook too.
    masked: bool,
    /// The first bytes that arrived, for a payload whose end never does.
    start: OnceLock<Vec<u8>>,
    moment: OnceLock<Moment>,
    tool: OnceLock<String>,
    roots: OnceLock<Vec<String>>,
}

impl Progress {
    /// Starts from what the hook's own arguments say.
    pub fn declared(event: Event, masked: bool) -> Self {
        Self { event, masked, ..Self::default() }
    }

    fn moment(&self, hook: &Hook) -> Moment {
        self.moment.get().copied().unwrap_or_else(|| {
            let text = UTF_8.decode(self.start.get().map_or(&[], Vec::as_slice)).0;
            let mut fields = Object::default();
            let _ = fields.read(&text);
            Moment::detect(&fields, hook.host, self.event)
        })
    }

    fn tool(&self) -> &str {
        self.tool.get().map_or("", String::as_str)
    }

    /// What the model is told, if `decision` stops the call.
    fn reason(&self, decision: &Decision) -> Option<String> {
        let tool = if self.tool().is_empty() { "the call" } else { self.tool() };
        let reason = decision.message(shortened(tool, TOOL_CHARS))?;
        Some(shortened(&reason, REASON_CHARS).to_owned())
    }
}

/// A payload whose start is noted as it is read.
struct Noted<'p, R>(R, &'p Progress);

impl<R: Read> Read for Noted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.start.get_or_init(|| buffer[..length.min(FIRST_READ_BYTES)].to_vec());
        Ok(length)
    }
}

impl Hook {
    /// Reads one payload, and answers it. One that is too large is denied.
    pub fn answer(&self, payload: impl Read) -> Answer {
        self.answer_within(limits::TIME, payload, &Progress::default())
    }

    /// As [`Self::answer`], with its own time limit. It fills in a new `progress` as it goes.
    #[doc(hidden)]
    pub fn answer_within(&self, time: Duration, payload: impl Read, progress: &Progress) -> Answer {
        catch_unwind(AssertUnwindSafe(|| self.respond(time, payload, progress)))
            .unwrap_or_else(|_| self.give_up("shellfence had an internal error", progress))
    }

    /// The refusal for a payload whose handling was interrupted. It reads no file and takes no lock.
    pub(crate) fn give_up(&self, cause: impl ToString, progress: &Progress) -> Answer {
        let moment = progress.moment(self);
        if moment.event != Event::BeforeTool {
            return conclude(moment, moment.failure(&cause.to_string()));
        }
        let reason = progress.reason(&Decision::failure(cause)).unwrap_or_default();
        conclude(moment, Outcome::stop(moment.sender.deny, reason))
    }

    /// The call in a payload, and where to look for its policies, without deciding it.
    #[doc(hidden)]
    pub fn call(&self, payload: impl Read) -> Result<(Site, ToolCall), Refusal> {
        let mut to = Lowering::new(&self.environment, &self.directory);
        self.read(payload, &Progress::default(), |moment, fields, whole| {
            whole.and_then(|()| lower(moment, fields, false, &mut to)?)
        })?;
        Ok((to.site, to.call))
    }

    fn respond(&self, time: Duration, payload: impl Read, progress: &Progress) -> Answer {
        let mut to = Lowering::new(&self.environment, &self.directory);
        to.workspace = Workspace::new("/", Deadline::after(time));
        let mut facts = Facts::default();
        let read = self.read(payload, progress, |moment, fields, whole| match moment.event {
            Event::BeforeTool => {
                facts.attempt = fields.text("tool_use_id").map(Cow::into_owned);
                Continue(whole.and_then(|()| lower(moment, fields, progress.masked, &mut to)))
            }
            _ => Break(conclude(moment, moment.respond(fields, whole, &mut to))),
        });
        let decision = match read {
            Break(answer) => return answer,
            Continue(Err(refusal)) => Decision::failure(refusal),
            Continue(Ok(Ok(()))) if to.call.steps.is_empty() => Decision::allow(),
            Continue(Ok(lowered)) => self.decide(lowered, to, progress, &mut facts),
        };
        let (sender, reason) = (progress.moment(self).sender, progress.reason(&decision));
        let reply = match &reason {
            None => sender.no_objection(),
            Some(reason) => self.stop(progress, &decision, reason),
        };
        let mut verdict = decision.verdict;
        match decision.stop {
            Some(Stop::Denied { finding, .. }) => {
                if sender.ask.is_none() {
                    verdict = Verdict::Deny;
                }
                facts.rule = finding.rule.as_ref().map(ToString::to_string);
                facts.path = Some(finding.path);
            }
            Some(Stop::Exposes { file, .. }) => facts.path = file,
            Some(Stop::Marker { file, .. }) => facts.path = Some(file),
            _ => {}
        }
        Answer { host: sender.host, reply, verdict, reason, facts }
    }

    fn decide(
        &self,
        lowered: Lowered,
        mut to: Lowering<'_>,
        progress: &Progress,
        facts: &mut Facts,
    ) -> Decision {
        progress.tool.get_or_init(|| to.call.tool.clone());
        let decision = match (Guard::open(&to.site, self.environment.clone()), lowered) {
            (Err(error), _) => error.into(),
            (Ok(guard), Ok(())) => {
                let policies = guard.policies();
                facts.project = policies.roots().next().map(|it| (it.into(), policies.version()));
                let host = progress.moment(self).sender.host;
                upkeep::before(&to.call, policies, host, &self.environment);
                let guard = guard.with_time_limit(to.workspace.deadline().remaining());
                let mut decision = guard.decide(&to.call);
                facts.call = passes::name_of(&to.call, &decision);
                let guard = guard.with_time_limit(to.workspace.deadline().remaining());
                if self.has_pass(facts) {
                    to.call.has_pass = true;
                    decision = guard.decide(&to.call);
                    facts.call = None;
                }
                alternative::suggest(&mut decision, guard, &to);
                decision
            }
            (Ok(guard), Err(_)) if guard.policies().is_empty() => Decision::allow(),
            (Ok(_), Err(refusal)) => Decision::failure(refusal),
        };
        progress.roots.get_or_init(|| to.site.roots);
        decision
    }

    fn has_pass(&self, facts: &Facts) -> bool {
        let attempt = facts.attempt.as_deref().unwrap_or_default();
        facts.call.as_ref().is_some_and(|call| {
            Journal::of(&self.environment).is_some_and(|journal| journal.redeem(call, attempt))
        })
    }

    /// Hands `take` the fields that could be read, and why they are not all, if they are not.
    /// The payload is then freed, before a call is analysed.
    fn read<T>(
        &self,
        payload: impl Read,
        progress: &Progress,
        take: impl FnOnce(Moment, &Object<'_>, Result<(), Refusal>) -> T,
    ) -> T {
        let mut bytes = Vec::with_capacity(FIRST_READ_BYTES);
        let mut payload = Noted(payload, progress).take(limits::PAYLOAD_BYTES as u64 + 1);
        let length = payload.read_to_end(&mut bytes);
        let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        let whole = match length {
            // See `crate::model::bytes` for why this is not left to `encoding_rs`.
            Ok(..=limits::PAYLOAD_BYTES) if encoding == UTF_8 => {
                str::from_utf8(&bytes[mark..]).map(Cow::Borrowed).map_err(|_| Refusal::NotText)
            }
            Ok(..=limits::PAYLOAD_BYTES) => encoding
                .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
                .ok_or(Refusal::NotText),
            Ok(_) => Err(Limit::Payload.into()),
            Err(error) => Err(error.into()),
        };
        // The start of a payload that cannot be used still shows whose reply to give.
        let (text, refusal) = match whole {
            Ok(text) => (text, None),
            Err(refusal) => {
                (encoding.decode(&bytes[..bytes.len().min(FIRST_READ_BYTES)]).0, Some(refusal))
            }
        };
        let text = bytes::escape(text);
        let mut fields = Object::default();
        let parsed = fields.read(&text);
        let moment =
            progress.moment.get_or_init(|| Moment::detect(&fields, self.host, progress.event));
        let parsed = match parsed {
            Err(_) if text.trim().is_empty() => Err(Refusal::Empty),
            Err(error) if error.is_eof() => Err(Refusal::Truncated),
            // serde's message would quote a stray string, which may be a file's contents.
            Err(error) if error.is_data() && !text.trim_start().starts_with('{') => {
                Err(Refusal::NoTool)
            }
            parsed => parsed.map_err(Refusal::from),
        };
        take(*moment, &fields, refusal.map_or(parsed, Err))
    }

    fn stop(&self, progress: &Progress, decision: &Decision, message: &str) -> Reply {
        let sender = progress.moment(self).sender;
        let roots = progress.roots.get().map_or(&[][..], Vec::as_slice);
        if let Some((ask, question)) = sender.ask.zip(question(decision)) {
            return ask(shortened(&printable(&question), REASON_CHARS));
        }
        let keep_going = sender.keep_going.filter(|_| self.keep_going);
        keep_going
            .and_then(|refuse| refuse(message, progress.tool(), roots, &self.environment))
            .unwrap_or_else(|| sender.deny(message))
    }
}

/// The outer error is a payload that is not a tool call at all; the inner one is a call whose
/// input cannot be used.
fn lower(
    Moment { sender, .. }: Moment,
    fields: &Object<'_>,
    masked: bool,
    to: &mut Lowering<'_>,
) -> Result<Lowered, Refusal> {
    let lowered = (sender.lower)(fields, to);
    to.call.masked = (sender.events.is_masked)(fields, to, masked);
    if matches!(lowered, Err(Refusal::NoTool)) { Err(Refusal::NoTool) } else { Ok(lowered) }
}

fn conclude(Moment { sender, .. }: Moment, Outcome { reply, reason }: Outcome) -> Answer {
    let verdict = if reason.is_some() { Verdict::Deny } else { Verdict::Allow };
    let reply = reply.unwrap_or_else(|| sender.no_objection());
    Answer { host: sender.host, reply, verdict, reason, facts: Facts::default() }
}

/// What to ask the user, if the call is theirs to decide.
fn question(decision: &Decision) -> Option<String> {
    match decision.stop.as_ref().filter(|_| decision.verdict == Verdict::Unresolved)? {
        Stop::Unresolved { reason, .. } => {
            Some(format!("shellfence cannot tell what this touches: {reason}"))
        }
        Stop::Denied { finding, .. } => Some(format!(
            "shellfence: this changes {}, where hooks can be switched off. Check that it leaves \
             them alone.",
            path::shown(&finding.path)
        )),
        _ => None,
    }
}

pub fn shortened(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end])
}
