//! Who sent a payload and at which event, and the answer to each event but a call.

use std::error::Error;

use super::json::Object;
use super::lowering::{Lowered, Lowering};
use super::output::Output;
use super::reply::Outcome;
use super::sender::Sender;
use super::{Event, Host};
use crate::guard::{Guard, printable};
use crate::model::credential::MARKER_START;
use crate::policy::Policies;

/// The most patterns of usable files that the model is told.
const PATTERNS_SHOWN: usize = 8;

/// All that is needed to reply in the right form.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub sender: &'static Sender,
    pub event: Event,
    /// After a tool, where its output is and what can be done about it.
    output: Option<&'static Output>,
}

impl Moment {
    /// Works on the start of a truncated payload as well.
    pub fn detect(payload: &Object<'_>, host: Option<Host>, event: Event) -> Self {
        let (sender, event) = (Sender::detect(payload, host), Event::of(payload).unwrap_or(event));
        let outputs = if event == Event::AfterTool { sender.events.outputs } else { &[] };
        Self { sender, event, output: outputs.iter().find(|output| (output.applies)(payload)) }
    }

    /// `whole` tells whether `payload` is all that was sent.
    pub fn respond(self, payload: &Object<'_>, whole: Lowered, to: &mut Lowering<'_>) -> Outcome {
        self.try_respond(payload, whole, to)
            .unwrap_or_else(|cause| self.failure(&cause.to_string()))
    }

    /// Holds back whatever could not be checked.
    pub fn failure(self, cause: &str) -> Outcome {
        match (self.event, self.output, &self.sender.events.prompt) {
            (_, Some(output), _) => output.withhold(cause, None),
            (Event::Prompt, _, Some(prompt)) => prompt.unchecked(cause),
            _ => Outcome::default(),
        }
    }

    fn try_respond(
        self,
        payload: &Object<'_>,
        whole: Lowered,
        to: &mut Lowering<'_>,
    ) -> Result<Outcome, Box<dyn Error>> {
        let events = self.sender.events;
        let prompt = events.prompt.as_ref().filter(|_| self.event == Event::Prompt);
        let mut usable = whole.and(locate(payload, to));
        if let Some(prompt) = prompt {
            usable = usable.and_then(|()| prompt.lower(payload, to));
            if usable.is_ok() && to.call.steps.is_empty() {
                return Ok(Outcome::default());
            }
        }
        let guard = match (Guard::open(&to.site, to.environment.clone()), self.output) {
            (Err(error), Some(output)) => {
                return Ok(output.withhold(&error.to_string(), Some(payload)));
            }
            (guard, _) => guard?.with_time_limit(to.workspace.deadline().remaining()),
        };
        // An attached file may have a policy of its own.
        if guard.policies().is_empty() && to.call.steps.is_empty() {
            return Ok(Outcome::default());
        }
        usable?;
        Ok(match (self.output, prompt, events.add_context) {
            (Some(output), ..) => output.check(payload, guard.policies(), to.environment),
            (_, Some(prompt), _) => prompt.check(payload, &guard, to)?,
            (.., Some(add)) if self.event == Event::SessionStart => {
                // `init` registers this event only together with the one after a tool.
                let text = briefing(guard.policies(), (events.is_masked)(payload, to, true));
                Outcome { reply: text.as_deref().map(add), reason: None }
            }
            _ => Outcome::default(),
        })
    }
}

/// Notes the directories that a payload names, under any host's keys.
fn locate(payload: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let roots = payload.texts(&["workspace_roots", "workspaceRoots"])?;
    to.add_roots(&roots)?;
    let project = to.environment.get("CLAUDE_PROJECT_DIR").filter(|project| !project.is_empty());
    to.add_roots(project.as_slice())?;
    to.enter(roots.first())?;
    to.enter(payload.text("cwd").or_else(|| payload.text("directory")))?;
    to.enter(payload.get("tool_input").object()?.texts(&["dir_path", "workdir"])?.first())
}

/// How to use the usable files, if there are any.
fn briefing(policies: &Policies, is_masked: bool) -> Option<String> {
    let patterns = policies.usable_patterns().take(PATTERNS_SHOWN).map(printable);
    let patterns = Vec::from_iter(patterns).join(", ");
    let loading = match is_masked {
        true => "To use one, load it as usual (source, --env-file, a dotenv library).",
        false => "To load one (source, --env-file), run it as `shellfence run -c 'COMMAND'`.",
    };
    (!patterns.is_empty()).then(|| {
        format!(
            "shellfence keeps you from reading or editing these files, but programs may load them: {patterns}. \
             Secret values appear in output as {MARKER_START}KEY>; never write that in a file.\n\
             To see a file's keys and plain settings: `shellfence env show FILE`. \
             To add or change one: `shellfence env set FILE KEY=VALUE`.\n\
             {loading}"
        )
    })
}
