//! One-liners in languages that have no model of their own, such as Lua, R and Julia.
//!
//! Only a string given straight to a function whose name tells what it does is followed.

use super::{last_name, literals, piped};
use crate::access::Operation;
use crate::call::Dialect;
use crate::programs::{Arguments, Process};
use crate::value::Arg;

const READING: [&str; 8] = ["read", "open", "load", "lines", "source", "scan", "include", "dofile"];
const WRITING: [&str; 6] = ["remove", "unlink", "delete", "rm", "touch", "output"];
const RUNNING: [&str; 5] = ["system", "execute", "popen", "shell", "unix"];

pub fn follow<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let mut code: Vec<_> = arguments.values("-e").collect();
    if code.is_empty() && arguments.operands.iter().all(|operand| operand.text == "-") {
        code = piped(process, arguments.program);
    }
    for code in code {
        for quote in ['"', '\''] {
            let mut strings = literals(code.text, quote).peekable();
            while let Some((before, literal)) = strings.next() {
                let mode = strings.peek().filter(|(between, _)| between.trim() == ",");
                let is_for_writing = mode.is_some_and(|(_, mode)| mode.starts_with(['w', 'a']));
                call(process, last_name(before), code.with(literal), is_for_writing);
            }
        }
    }
}

fn call<'a>(process: &mut dyn Process<'a>, function: &str, first: Arg<'a>, is_for_writing: bool) {
    let function = function.to_ascii_lowercase();
    let is_any = |verbs: &[&str]| {
        function.split('.').any(|name| verbs.iter().any(|verb| name.starts_with(verb)))
    };
    if is_any(&RUNNING) {
        process.shell(first, Dialect::Bash, &[]);
    } else if is_any(&WRITING) || is_for_writing && function.ends_with("open") {
        process.touch(first, Operation::Write);
    } else if is_any(&READING) || function == "fopen" || function == "fileread" {
        process.touch(first, Operation::Read);
    }
}
