//! Programs that remove entries or change their modes and owners.

use super::{kind_of, last_of};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::value::Arg;
use crate::workspace::Kind;
use crate::workspace::sweep::{Follow, Sweep};

pub fn rm<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let (recursive, takes_directories) = (arguments.has("-r"), arguments.has("-d"));
    for &path in arguments.operands.iter().filter(|path| !path.text.is_empty()) {
        if recursive {
            process.sweep(path, &Sweep::everything(Operation::Remove));
        } else if takes_directories
            || !path.listed
            || kind_of(process, path, false) != Some(Kind::Directory)
        {
            process.touch(path, Operation::Remove);
        }
    }
}

/// Options that stand in for the mode. The short ones are macOS's, for access control lists.
const WITHOUT_MODE: [&str; 5] = ["--reference", "-N", "-E", "-i", "-I"];

pub fn chmod<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    // A mode such as `-x` looks like an option.
    let is_mode = |word: &Arg<'_>| {
        word.text
            .strip_prefix('-')
            .is_some_and(|rest| rest.starts_with(|c| "rwxXstugoa01234567".contains(c)))
    };
    let mode_is_operand = !arguments.has_any(&WITHOUT_MODE) && !arguments.raw.iter().any(is_mode);
    change(process, arguments, mode_is_operand, Follow::Root);
}

/// Also `chgrp`.
pub fn chown<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    change(process, arguments, !arguments.has("--reference"), Follow::Never);
}

fn change<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    skip_first: bool,
    usual: Follow,
) {
    let follow = match last_of(arguments, &["-H", "-L", "-P"]) {
        Some("-H") => Follow::Root,
        Some("-L") => Follow::Always,
        Some(_) => Follow::Never,
        None => usual,
    };
    let paths = arguments.operands.iter().skip(skip_first.into());
    for &path in paths.filter(|path| !path.text.is_empty()) {
        if arguments.has("-R") {
            process.sweep(path, &Sweep::everything(Operation::Write).following(follow));
        } else if arguments.has("-h") && kind_of(process, path, false) == Some(Kind::Link) {
            process.touch(path, Operation::Remove);
        } else {
            process.touch(path, Operation::Write);
        }
    }
}
