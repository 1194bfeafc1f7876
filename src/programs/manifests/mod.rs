//! Programs whose own project file names further files that they show.

pub mod cloud;
pub mod compose;
pub mod direnv;
pub mod dotenv;
pub mod kustomize;
mod yaml;

use crate::follow::Process;
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::Arg;
use crate::workspace::Kind;

/// `name` as it is found from `directory`.
fn within<'a>(process: &dyn Process<'a>, directory: Arg<'a>, name: &str) -> Arg<'a> {
    let file = path::join(process.absolute(directory.text), name);
    directory.with(process.arena().alloc_str(&path::normalize(&file)))
}

fn is_file<'a>(process: &dyn Process<'a>, file: Arg<'a>) -> bool {
    let kind = process.workspace().kind(process.absolute(file.text));
    kind.is_some_and(|kind| kind != Kind::Directory)
}

/// Reports that the program prints what `file` holds, if there is such a file.
fn show<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) {
    if is_file(process, file) {
        process.touch(file, Operation::Read);
    }
}

/// What `file` holds, if it may be read.
fn text_of<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) -> Option<&'a str> {
    let content = if file.text == "-" { process.stdin() } else { process.contents(file)? };
    content.pieces.last().map(|text| text.trim_start_matches('\u{feff}'))
}
