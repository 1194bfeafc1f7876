//! The text that a file tool puts in a file. Hosts' tools differ only in their keys.

use super::json::Json;
use super::lowering::{Lowered, Lowering};
use crate::model::access::Operation;
use crate::model::call::{Action, Edit};

const OLD_KEYS: &[&str] = &["old_string", "oldString", "old_str", "old_text", "oldText", "find"];
const NEW_KEYS: &[&str] = &[
    "code",
    "content",
    "contents",
    "file_text",
    "insert_text",
    "new_str",
    "new_string",
    "new_text",
    "newString",
    "newText",
    "replace",
    "text",
];

/// Notes the edits in `input`, if the call that was lowered from it writes a file.
pub fn note(input: Json<'_>, to: &mut Lowering<'_>) -> Lowered {
    let writes = to.call.steps.iter().any(|step| {
        matches!(step.action, Action::File { operation, .. } | Action::Glob { operation, .. }
            if matches!(operation, Operation::Write | Operation::Edit))
    });
    if !writes {
        return Ok(());
    }
    let (mut olds, mut news, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
    let mut take = |key: &str, text: &str| {
        match key {
            "diff" => blocks.extend(search_and_replace(text)),
            _ if OLD_KEYS.contains(&key) => olds.push(text.to_owned()),
            _ if NEW_KEYS.contains(&key) => news.push(text.to_owned()),
            _ => {}
        }
        Ok(())
    };
    input.each_string(|key, text| {
        // Several hosts send an argument that is not a string as its JSON.
        let is_wrapper = matches!(key, "" | "arguments" | "edits");
        match is_wrapper.then(|| Json::embedded(text)).flatten() {
            Some(inner) => inner.each_string(&mut take),
            None => take(key, text),
        }
    })?;
    let olds = olds.into_iter().chain(std::iter::repeat_with(String::new));
    to.call.edits = olds.zip(news).map(|(old, new)| Edit { old, new }).chain(blocks).collect();
    Ok(())
}

/// Cline's blocks: `------- SEARCH`, the old lines, `=======`, the new ones, `+++++++ REPLACE`.
fn search_and_replace(diff: &str) -> Vec<Edit> {
    let (mut edits, mut is_old) = (vec![Edit::default()], false);
    for line in diff.split_inclusive('\n') {
        let marker = line.trim_end().trim_end_matches('>');
        let is_marker = |starts: [&str; 2], word| {
            starts.iter().any(|start| marker.starts_with(start)) && marker.ends_with(word)
        };
        if is_marker(["---", "<<<"], " SEARCH") {
            edits.push(Edit::default());
            is_old = true;
        } else if is_old && is_marker(["===", "==="], "=") {
            is_old = false;
        } else if let Some(edit) = edits.last_mut()
            && !is_marker(["+++", ">>>"], " REPLACE")
        {
            if is_old { &mut edit.old } else { &mut edit.new }.push_str(line);
        }
    }
    edits
}
