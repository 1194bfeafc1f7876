//! A model that has seen a file through the masker may write the markers back over its values.

use std::collections::BTreeSet;

use crate::model::call::{Action, ToolCall};
use crate::model::credential::MARKER_START;
use crate::model::limits::Deadline;
use crate::programs::patch::envelope;
use crate::workspace::Workspace;

/// The keys of the markers that `call` may write.
pub(super) fn written(call: &ToolCall) -> BTreeSet<&str> {
    let mut keys = BTreeSet::new();
    let mut note = |text| keys.extend(keys_of_markers(text));
    call.edits.iter().for_each(|edit| note(&edit.new));
    for step in &call.steps {
        match &step.action {
            Action::Shell { script, .. } => note(script),
            Action::Spawn(argv) => argv.iter().for_each(|word| note(word)),
            Action::Patch(patch) if patch.contains(MARKER_START) => {
                let sections = envelope::sections(patch);
                sections.into_iter().flat_map(|section| section.added).for_each(&mut note);
            }
            _ => {}
        }
    }
    keys
}

fn keys_of_markers(text: &str) -> impl Iterator<Item = &str> {
    text.split(MARKER_START).skip(1).filter_map(|rest| Some(rest.split_once('>')?.0))
}

/// Those of `changed` that are text files before the call, and their texts. Only the names of
/// keys are learnt from them, so the policy is not asked.
pub(super) fn texts_before(
    changed: Vec<String>,
    deadline: &Deadline,
) -> (Vec<String>, Vec<String>) {
    let disk = Workspace::new("/", deadline.clone());
    let with_text = |file: String| {
        let text = disk.read_text(&file, &mut |_| true).ok()?;
        Some((file, text))
    };
    changed.into_iter().take_while(|_| deadline.check().is_ok()).filter_map(with_text).unzip()
}
