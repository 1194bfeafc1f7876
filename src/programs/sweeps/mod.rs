//! Programs that walk directories, and the everyday file programs.

mod archive;
mod change;
mod copy;
mod diff;
mod exec;
mod fd;
mod find;
mod ignoring;
mod list;
mod remote;
mod search;
mod tree_walk;
mod wildcard;

pub use archive::{cpio, jar, pax, seven_zip, tar, unrar, unzip, zip};
pub use change::{chmod, chown, rm};
pub use copy::{cp, install, ln, mv};
pub use diff::diff;
pub use fd::fd;
pub use find::{Obstacle, Retry, find, narrow_feeder};
pub use list::{du, ls, tree};
pub use remote::{rsync, scp};
pub use search::{ack, ag, grep, rg};

use crate::follow::{Arguments, Process};
use crate::model::path;
use crate::model::value::{self, Arg};
use crate::programs::common::list_file;
use crate::workspace::Kind;
use crate::workspace::sweep::{Exclusion, Narrowing};

/// What is at `path`, if that can be told.
fn kind_of<'a>(process: &dyn Process<'a>, path: Arg<'a>, follow: bool) -> Option<Kind> {
    let absolute = process.absolute(path.text);
    let is_clear = !path.text.is_empty() && value::is_known(absolute);
    is_clear.then(|| process.workspace().resolve(absolute, follow).kind)?
}

/// Whether a destination is a directory, or is spelled as one.
fn names_directory<'a>(process: &dyn Process<'a>, path: Arg<'a>) -> bool {
    path.text.ends_with('/') || kind_of(process, path, true) == Some(Kind::Directory)
}

/// `name` below `directory`, even if it starts with a slash.
fn below<'a>(process: &dyn Process<'a>, directory: Arg<'a>, name: &str) -> Arg<'a> {
    let joined = path::join(directory.text, name.trim_start_matches('/'));
    directory.with(process.arena().alloc_str(&joined))
}

/// Whichever of `names` was given last.
fn last_of<'a>(arguments: &Arguments<'a>, names: &[&str]) -> Option<&'a str> {
    arguments.options.iter().map(|given| given.name).rfind(|name| names.contains(name))
}

/// `paths`, or the working directory if there are none.
fn or_here<'a>(arguments: &Arguments<'a>, paths: &[Arg<'a>]) -> Vec<Arg<'a>> {
    if paths.is_empty() { vec![arguments.program.with(".")] } else { paths.to_vec() }
}

fn number(arguments: &Arguments<'_>, name: &str) -> Option<usize> {
    arguments.value(name)?.text.parse().ok()
}

/// A narrowing whose options go after all others.
fn narrowing<'a>(
    process: &dyn Process<'a>,
    arguments: &Arguments<'a>,
    syntax: &'static Exclusion,
    roots: &[Arg<'a>],
) -> Narrowing<'a> {
    let options = arguments.raw.iter().take_while(|word| word.text != "--");
    Narrowing {
        syntax,
        program: arguments.program,
        after: options.last().copied().unwrap_or(arguments.program),
        roots: process.arena().alloc_slice_copy(roots),
        cwd: process.cwd(),
    }
}

/// A pattern as one shell word.
fn quote(pattern: &str) -> String {
    // `shell_words` leaves these bare, though a shell may expand them.
    match pattern.contains(['!', '{', '~']) {
        true => format!("'{}'", pattern.replace('\'', r"'\''")),
        false => shell_words::quote(pattern).into_owned(),
    }
}
