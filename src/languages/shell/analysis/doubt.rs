//! What is assumed of the output of a program that is not understood.

use super::interpreter::Interpreter;
use super::stream::Stream;
use crate::follow::doubt::{self, READ_OR_WRITE};
use crate::follow::{Process, secret};
use crate::model::access::Permission;
use crate::model::secret_gap::holds_secret;
use crate::model::value::{Arg, Content, OBSCURED, Source, UNKNOWN, is_known, join};
use crate::programs::table;

impl<'a> Interpreter<'a> {
    /// The program may pass any record of its input on, and may print anything else. That is
    /// obscured if it could be the call's own text in another form, and unknown otherwise.
    pub fn unknown_output(&mut self, program: &str, args: &[Arg<'a>]) -> Content<'a> {
        if !self.provenance.reports_doubt() {
            return Content::unknown();
        }
        let mut inputs = Vec::new();
        if !matches!(self.descriptor(0), Stream::Terminal | Stream::Shared(_)) {
            inputs.push(self.stdin());
        }
        let (mut output, mut is_obscured) = (Content::any_of([], Source::Outside), false);
        for &arg in args.iter().filter(|arg| !arg.text.is_empty()) {
            if secret::loaded_text(self, self.absolute(arg.text)).is_some() {
                continue;
            }
            let variable =
                self.state.variables.get(arg.text).map(|variable| variable.value(self.arena));
            let mut texts = variable.iter().flat_map(|value| value.texts).chain([&arg.text]);
            is_obscured |= texts.any(|text| {
                text.contains(OBSCURED)
                    || !arg.listed && doubt::mentions_refused(self, text, &[Permission::Read])
            });
            if arg.listed {
                inputs.push(Content::exact(arg.text, Source::Listing));
                continue;
            }
            if !table::knows(program) && doubt::may_come_back(self, arg.text) {
                output.pieces.push(join(self.arena, &[arg.text, "\n"]));
            }
            if !arg.text.starts_with('-') && is_known(arg.text) {
                // A script that the call wrote is followed as code, and is not data to decode.
                let content = self.contents(arg);
                inputs.extend(content.map(|data| Content { source: Source::Outside, ..data }));
            }
        }

        for input in inputs {
            let is_own_text = |piece: &&str| {
                input.source == Source::Call && piece.contains(char::is_alphanumeric)
            };
            is_obscured |=
                input.pieces.iter().any(|piece| piece.contains(OBSCURED) || is_own_text(piece));
            if input.source == Source::Listing {
                output.pieces.extend(input.pieces.into_iter().filter(|piece| !piece.is_empty()));
                continue;
            }
            // Of other text, only a line that names something denied could change a verdict.
            for line in input.pieces.iter().flat_map(|piece| piece.split_inclusive(['\n', '\0'])) {
                if self.is_halted() {
                    break;
                }
                if doubt::is_refused(self, line.trim_end_matches(['\n', '\0']), READ_OR_WRITE) {
                    output.pieces.push(line);
                }
            }
        }
        // Most programs keep a secret that they are handed. `secrets` knows those that do not.
        output.pieces.retain(|piece| !holds_secret(piece));
        output.exact = output.pieces.is_empty();
        output.pieces.push(if is_obscured { OBSCURED } else { UNKNOWN });
        output
    }

    /// The gap for something computed from `text` in a way that is not followed.
    pub fn blur(&mut self, text: &'a str) -> &'a str {
        doubt::gap_after(self, text)
    }
}
