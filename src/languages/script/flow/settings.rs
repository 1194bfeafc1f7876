//! Protected files that a project's own code opens.
//!
//! That is a load: the code gets the text with gaps for its secrets. It becomes a read only if the
//! whole text is sure to be printed or saved. A secret that gets out alone is reported as any other.

use super::Flow;
use super::modules::{Module, report_from};
use super::value::{Stream, Value};
use crate::follow::effort::Effort;
use crate::follow::secret;
use crate::follow::source::Provenance;
use crate::model::access::Operation;
use crate::model::path;
use crate::model::secret_gap::holds_secret;
use crate::model::value::Arg;

/// Shorter text may turn up in the output by chance.
const DISTINCT_BYTES: usize = 8;

pub struct Opened<'a> {
    file: Arg<'a>,
    text: &'a str,
    by: Option<Module<'a>>,
}

impl<'a> Flow<'a, '_> {
    /// Whether the running code only loads `file` by opening it. It does more if it was given the
    /// name by a program that may not read the file itself.
    pub(super) fn only_loads(&self, file: &str) -> bool {
        let (code, name) = (self.job.code.text, path::file_name(file));
        let is_quoted = |(at, _): (usize, &str)| {
            code[..at].ends_with(['\'', '"', '`', '/'])
                && code[at + name.len()..].starts_with(['\'', '"', '`'])
        };
        self.provenance == Provenance::Project
            && (self.process.provenance() == Provenance::Project
                || !code.match_indices(name).any(is_quoted))
    }

    /// For a file whose contents go where they are not followed.
    pub(super) fn read_unless_loaded(&mut self, file: Arg<'a>) {
        if !self.only_loads(file.text) {
            self.report(|process| process.touch(file, Operation::Read));
        }
    }

    pub(super) fn open_settings(&mut self, file: Arg<'a>) {
        let file = file.with(self.process.absolute(file.text));
        if let Some(text) = secret::open(self.process, file) {
            self.needed = Effort::Contents;
            self.opened.retain(|opened| opened.file.text != file.text);
            self.opened.push(Opened { file, text: text.trim(), by: self.modules.current });
        }
    }

    /// Reports the opened files that `output` has whole.
    pub(super) fn report_shown_files(&mut self, output: &str) {
        self.report_opened(|Opened { text, .. }| {
            (text.len() >= DISTINCT_BYTES || holds_secret(text)) && output.contains(text)
        });
    }

    /// A function that gets a file and somewhere to write, as `pipe` does, copies one to the other.
    pub(super) fn report_piped_files(&mut self, given: &[Value<'a>]) {
        let is_output = |it: &_| matches!(it, &Value::Stream(Stream::Stdout | Stream::Writing(_)));
        if given.iter().any(is_output) {
            self.report_opened(|it| given.contains(&Value::Stream(Stream::Reading(it.file.text))));
        }
    }

    fn report_opened(&mut self, gets_out: impl Fn(&Opened<'a>) -> bool) {
        let is_definite = self.doubts <= self.uncounted_loops;
        if is_definite || self.provenance.counts_possible_accesses() {
            for opened in self.opened.iter().filter(|opened| gets_out(opened)) {
                report_from(self.process, opened.by, |it| it.touch(opened.file, Operation::Read));
            }
        }
    }
}
