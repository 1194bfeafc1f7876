//! The call's own code in languages that have no model of their own, such as Lua, R and Julia.
//!
//! Only a string given straight to a function whose name tells what it does is followed.

use crate::follow::words::{derived, last_name, literals, own_text};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::call::Dialect;
use crate::model::path;
use crate::model::value::Arg;

const READING: [&str; 8] = ["read", "open", "load", "lines", "source", "scan", "include", "dofile"];
const WRITING: [&str; 6] = ["remove", "unlink", "delete", "rm", "touch", "output"];
const INCLUDING: [&str; 6] =
    ["include", "import", "embed", "incbin", "include_str", "include_bytes"];
const RUNNING: [&str; 5] = ["system", "execute", "popen", "shell", "unix"];

pub fn follow<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let mut code: Vec<_> = arguments.values("-e").collect();
    if code.is_empty() {
        let script = arguments.operands.first().copied();
        code = own_text(process, script.unwrap_or(arguments.program.with("-")));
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

/// A compiler reads the files that its source includes, and may show them in its errors.
pub fn includes<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let stdin = arguments.operands.is_empty().then(|| arguments.program.with("-"));
    for source in arguments.operands.iter().copied().chain(stdin) {
        let beside = source.text.rsplit_once('/').map(|(directory, _)| directory);
        let beside = beside.filter(|directory| !directory.starts_with("/dev")).unwrap_or(".");
        for line in own_text(process, source).iter().flat_map(|code| code.text.lines()) {
            let line = line.replace(['<', '>'], "\"");
            for (before, name) in literals(&line, '"') {
                if INCLUDING.contains(&last_name(before).trim_start_matches('.')) {
                    let searched = arguments.values("-I").map(|directory| directory.text);
                    for directory in searched.chain([beside]) {
                        let file = derived(process, source, &[&path::join(directory, name)]);
                        if process.workspace().kind(process.absolute(file.text)).is_some() {
                            process.touch(file, Operation::Read);
                        }
                    }
                }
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
