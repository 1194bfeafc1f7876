//! Pure text tools, evaluated when their output is used.

pub mod codes;
mod envsubst;
pub mod filters;
pub mod format;
pub mod names;

use crate::follow::{Arguments, Process};
use crate::model::value::{Arg, Content, Source, UNKNOWN};
use crate::programs::common::Output;

pub use envsubst::envsubst;
pub use filters::tee;
pub use names::{installed_paths, mktemp};

pub fn printf<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    Some(from_words(process, arguments.raw, &format::printf(arguments.raw)))
}

/// For `wc` and the checksum tools: their input cannot be had from the figures that they print.
pub fn count<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.operands.is_empty() {
        process.print(Content::unknown())
    } else {
        process.print_later(counted_names, arguments)
    }
}

fn counted_names<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let line =
        |file: &Arg<'a>| &*process.arena().alloc_str(&[UNKNOWN, " ", file.text, "\n"].concat());
    Some(Content::any_of(arguments.operands.iter().map(line), Source::Listing))
}

/// Output that is made from the program's own arguments.
fn from_words<'a>(process: &mut dyn Process<'a>, words: &[Arg<'a>], text: &str) -> Content<'a> {
    let source = if words.iter().any(|word| word.listed) { Source::Listing } else { Source::Call };
    Content::exact(process.arena().alloc_str(text), source)
}

/// What a filter reads: its `files` one after another, or standard input if there are none.
pub fn input<'a>(process: &mut dyn Process<'a>, files: &[Arg<'a>]) -> Content<'a> {
    if files.is_empty() {
        return process.stdin();
    }
    let mut all = Content { exact: true, ..Content::any_of([], Source::Listing) };
    for &file in files {
        let content = if file.text == "-" { Some(process.stdin()) } else { process.contents(file) };
        let content = content.unwrap_or_else(Content::unknown);
        all.exact &= content.exact;
        all.source = all.source.max(content.source);
        all.pieces.extend(content.pieces);
    }
    let is_small = all.pieces.iter().map(|piece| piece.len()).sum::<usize>()
        <= crate::model::limits::COMMAND_BYTES;
    if all.exact && all.pieces.len() > 1 && is_small {
        return Content::exact(process.arena().alloc_str(&all.pieces.concat()), all.source);
    }
    Content { exact: all.exact && all.pieces.len() == 1, ..all }
}
