//! A next step for a host's own search, which often cannot be told to leave a file out.

use super::lowering::Lowering;
use crate::guard::{Decision, Guard, Stop, Verdict};
use crate::model::bytes;
use crate::model::call::{Action, Dialect, ToolCall};

/// If `decision` stops a search, suggests a shell command for the same pattern and paths that passes.
pub fn suggest(decision: &mut Decision, guard: Guard, lowered: &Lowering<'_>) {
    let Some(Stop::Denied { finding, suggestion: suggestion @ None }) = &mut decision.stop else {
        return;
    };
    let Some(step) = lowered.call.steps.get(finding.step) else { return };
    let Action::Search(argv) = &step.action else { return };
    let program =
        if lowered.find_program("rg").is_some() { ["rg", "-n"] } else { ["grep", "-rnE"] };
    let operands = argv.iter().map(String::as_str).skip_while(|&word| word != "-e");
    let command = shell_words::join(program.into_iter().chain(operands));
    let guard = guard.with_time_limit(lowered.workspace.deadline().remaining());
    *suggestion =
        match guard.decide(&ToolCall::shell(bytes::restore(&command), Dialect::Bash, &step.cwd)) {
            Decision { verdict: Verdict::Allow, .. } => Some(command),
            Decision { stop: Some(Stop::Denied { suggestion, .. }), .. } => suggestion,
            _ => None,
        };
}
