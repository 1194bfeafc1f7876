//! The files that a patch names in its headers.

mod apply;
pub mod diff;
pub mod envelope;
pub mod name;

use smallvec::SmallVec;

pub use self::apply::{git_am, git_apply, patch};
use self::envelope::Verb;
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::{Arg, Content, OBSCURED, Source};

/// The `apply_patch` program, which takes its patch as an argument or on standard input.
pub fn apply_patch<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let patch = match arguments.operands.first() {
        Some(&patch) => refuse_obscured(process, patch),
        None => text_of(process, arguments.program, None),
    };
    apply_envelope(process, patch);
}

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
    // The file's last line may have no end.
    let mut text = String::from(if append { "\n" } else { "" });
    text.extend(lines.iter().flat_map(|line| [line, "\n"]));
    let content = Content::exact(process.arena().alloc_str(&text), Source::Call);
    process.write_file(file, content, append);
}

/// What a patch file or standard input holds, as far as that is known.
fn text_of<'a>(process: &mut dyn Process<'a>, at: Arg<'a>, file: Option<Arg<'a>>) -> Arg<'a> {
    let content = match file.filter(|file| file.text != "-") {
        Some(file) => process.contents(file),
        None => process.has_stdin().then(|| process.stdin()),
    };
    let text = match content.as_ref().map_or(&[][..], |content| &content.pieces) {
        [text] => *text,
        pieces => {
            let lines =
                pieces.iter().flat_map(|piece| [piece.strip_suffix('\n').unwrap_or(piece), "\n"]);
            process.arena().alloc_str(&lines.collect::<String>())
        }
    };
    refuse_obscured(process, Arg { text, listed: false, ..at })
}

/// A line that starts with text that was not followed could be any header.
fn refuse_obscured<'a>(process: &mut dyn Process<'a>, patch: Arg<'a>) -> Arg<'a> {
    if patch.text.lines().any(|line| line.starts_with(OBSCURED)) {
        process.unresolved(patch, "this patch is made in a way that could not be followed");
    }
    patch
}
