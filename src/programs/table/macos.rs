//! On macOS a name may be the system's BSD tool, or GNU's from a package manager.

use super::compiled::Program;
use super::split::split;
use crate::follow::Process;
use crate::model::environment::Platform;
use crate::model::value::Arg;

/// The entry of the BSD tool, if it may be the one that runs and splits `argv` unlike `usual`.
pub fn other_reading<'a>(
    process: &dyn Process<'a>,
    name: &str,
    usual: Program,
    argv: &'a [Arg<'a>],
) -> Option<Program> {
    if process.platform() != Platform::MacOs {
        return None;
    }
    let bsd = Program::named(&format!("macos/{name}"))?;
    let (&name, raw) = argv.split_first()?;
    let reading = |program| {
        let arguments = split(process.arena(), program, name, &[], raw, &[]).arguments;
        let options = arguments.options.into_iter();
        let options = options.map(|given| (Some(given.name), given.value.map(|value| value.text)));
        options.chain(arguments.operands.into_iter().map(|operand| (None, Some(operand.text))))
    };
    reading(bsd).ne(reading(usual)).then_some(bsd)
}
