//! PHP.

use super::{Code, Plan, lines_of};
use crate::follow::{Arguments, Process};
use crate::languages::script::language::Language::Php;
use crate::model::access::Operation;

pub fn php<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Plan<'a>> {
    let operands: Vec<_> =
        arguments.value("-f").into_iter().chain(arguments.operands.iter().copied()).collect();
    if arguments.has_any(&["-l", "-S", "-i"]) {
        operands.into_iter().for_each(|file| process.touch(file, Operation::Read));
        return None;
    }
    let given = lines_of(process, arguments, "-r");
    let mut plan = Plan::usual(process, Php, arguments, given, &operands)?;
    if !matches!(plan.code, Code::Given(_)) {
        // A file starts as text, outside any `<?php`.
        plan.wrapping[0] = "?>";
    } else if given.is_some_and(|code| code.text.contains("$argn")) {
        // `-R` runs the code for each line.
        plan.wrapping[0] = "$argn = fgets(STDIN);";
    }
    Some(plan)
}
