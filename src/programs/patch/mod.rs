//! The files that a patch names in its headers.

pub mod envelope;

use smallvec::SmallVec;

use self::envelope::Verb;
use super::Process;
use crate::access::Operation;
use crate::value::{Arg, Content, Source};
use crate::workspace::path;

/// Reports the accesses of a patch in the `apply_patch` format.
pub fn apply_envelope<'a>(process: &mut dyn Process<'a>, patch: Arg<'a>) {
    for section in envelope::sections(patch.text) {
        if process.is_finished() {
            return;
        }
        for name in readings(process, section.name) {
            let file = patch.with(name);
            match section.verb {
                Verb::Add => add_lines(process, file, &section.added, false),
                Verb::Update => {
                    process.touch(file, Operation::Read);
                    add_lines(process, file, &section.added, true);
                }
                Verb::Delete => process.touch(file, Operation::Read),
            }
            if section.verb == Verb::Delete || section.move_to.is_some() {
                process.touch(file, Operation::Remove);
            }
        }
        for name in section.move_to.map(|name| readings(process, name)).unwrap_or_default() {
            process.touch(patch.with(name), Operation::Write);
        }
    }
}

/// The paths that a header may mean. Cline collapses dot segments as text; Codex does not.
fn readings<'a>(process: &dyn Process<'a>, name: &'a str) -> SmallVec<[&'a str; 2]> {
    let mut cline = path::from_native(envelope::cline_name(name));
    if cline.contains("..") {
        cline = path::normalize(&path::join(process.cwd(), &cline)).into_owned().into();
    }
    let codex = path::from_native(envelope::codex_name(name));
    let mut readings: SmallVec<[&'a str; 2]> =
        [cline, codex].iter().map(|name| &*process.arena().alloc_str(name)).collect();
    readings.dedup();
    readings.retain(|name| !name.is_empty());
    readings
}

/// Reports a write, and keeps the new lines in case the call goes on to run the file.
fn add_lines<'a>(process: &mut dyn Process<'a>, file: Arg<'a>, lines: &[&str], append: bool) {
    let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    let content = Content::exact(process.arena().alloc_str(&text), Source::Call);
    process.write_file(file, content, append);
}
