//! A variable that seems unset, in the middle of a name.
//!
//! Such a variable is followed both as empty and as unknown, since the agent's shell may have it.
//! But if the name is that of a file or a program without it, as in `READ${x}ME.md`, it is empty.

use super::{Interpreter, Reading, Readings};
use crate::follow::report::LONGEST_PATH;
use crate::model::path;
use crate::model::value::{UNKNOWN, is_gap, is_known};
use crate::programs::table;

/// The most readings of a word among which a splice is looked for.
const READINGS: usize = 8;

fn text_of(reading: &Reading<'_>) -> String {
    reading.iter().map(|piece| piece.text).collect()
}

impl<'a> Interpreter<'a> {
    /// Drops each reading that is another with a gap in the middle of a name that exists.
    pub(super) fn close_splices(&self, readings: &mut Readings<'a>) {
        // A gap with nothing on one side, as in `"$dir"/a`, is the usual kind and costs nothing here.
        let has_inner_gap = |reading: &Reading<'a>| {
            let mut chars = reading.iter().flat_map(|piece| piece.text.chars()).skip(1);
            chars.any(is_gap) && chars.next().is_some()
        };
        if (2..=READINGS).contains(&readings.all.len()) && readings.all.iter().any(has_inner_gap) {
            let texts = Vec::from_iter(readings.all.iter().map(text_of));
            readings.all.retain(|reading| !self.is_splice(&text_of(reading), &texts));
        }
    }

    fn is_splice(&self, text: &str, others: &[String]) -> bool {
        let Some((before, after)) = text.split_once(UNKNOWN) else { return false };
        let rest_of_name = after.split('/').next().unwrap_or(after);
        if before.len() + after.len() > LONGEST_PATH
            || before.is_empty()
            || rest_of_name.is_empty()
            || !others.contains(&[before, after].concat())
        {
            return false;
        }
        let name = [before, rest_of_name].concat();
        let is_in = |directory: &&str| self.workspace.kind(&path::join(directory, &name)).is_some();
        is_known(&name) && (table::knows(&name) || self.state.directories.iter().any(is_in))
    }
}
