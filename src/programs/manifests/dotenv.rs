//! Tools for dotenv files, which print only part of what they load.

use super::{is_file, within};
use crate::follow::{Arguments, Process, secret};
use crate::model::access::Operation;
use crate::programs::text::names::printenv;

/// `dotenv -p NAME`.
pub fn print_variable<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has("-p") {
        let mut names = arguments.clone();
        names.operands = arguments.values("-p").collect();
        printenv(process, &names);
    }
}

/// `dotenv-linter` names the key of a faulty assignment, but quotes any other line whole.
pub fn lint<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let here = [arguments.program.with(".")];
    let given = if arguments.operands.is_empty() { &here } else { &arguments.operands[..] };
    for &place in given {
        let file = if is_file(process, place) {
            process.touch(place, Operation::Load);
            place
        } else {
            within(process, place, ".env")
        };
        for line in secret::open(process, file).unwrap_or_default().lines() {
            if !line.contains('=') && !line.starts_with('#') {
                secret::shown(process, line);
            }
        }
    }
}
