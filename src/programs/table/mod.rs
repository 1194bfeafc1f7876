//! The program table: options and operand roles, compiled from `grammar/programs/`.

mod act;
mod compiled;
mod engine;
mod extract;
mod invocation;
mod macos;
mod places;
#[allow(
    dead_code,
    reason = "the tables need not use every role, and some styles only guide the build"
)]
mod schema;
mod split;
mod tree;

use self::compiled::Program;
pub use self::places::{nearest, resolve as find_places};
use crate::follow::Process;
use crate::model::access::Operation;
use crate::model::value::Arg;

/// Models `argv` by the entry for `name`, a program's bare name. Returns false, having done
/// nothing, if the table has no such entry.
pub fn run<'a>(process: &mut dyn Process<'a>, name: &str, argv: &'a [Arg<'a>]) -> bool {
    let Some(program) = Program::named(name) else { return false };
    if let Some(bsd) = macos::other_reading(process, name, program, argv) {
        let cwd = process.cwd();
        engine::run_all(process, bsd, argv);
        process.set_cwd(cwd);
    }
    engine::run_all(process, program, argv);
    true
}

/// Whether the table has an entry for `name`, a program's bare name.
pub fn knows(name: &str) -> bool {
    Program::named(name).is_some()
}

/// The rule for the arguments of an unknown program or a script.
pub fn mention_all<'a>(process: &mut dyn Process<'a>, args: &[Arg<'a>]) {
    let mut previous = "";
    for &arg in args {
        if !act::loads_by_convention(process, previous, arg) {
            act::mention(process, arg);
        }
        previous = arg.text;
    }
}

/// Joins `words` with spaces and gives them to a shell, as `ssh` does.
pub(super) fn run_joined<'a>(process: &mut dyn Process<'a>, words: &[Arg<'a>]) {
    act::start(process, schema::Verb::ShellWords, words);
}
