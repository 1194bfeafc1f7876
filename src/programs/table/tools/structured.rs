//! `yq`, a name shared by a Go program and a Python wrapper of `jq`.

use super::{last_name, literals};
use crate::access::Operation;
use crate::programs::{Arguments, Process};
use crate::workspace::Kind;

pub fn yq<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let (expression, files) = match (arguments.value("--expression"), &arguments.operands[..]) {
        (None, [first, rest @ ..])
            if !arguments.has("--from-file")
                && !is_taken_as_file(process, first.text, rest.len()) =>
        {
            (Some(*first), rest)
        }
        given => given,
    };
    let operation = if arguments.has("-i") { Operation::Edit } else { Operation::Read };
    for &file in files.iter().filter(|file| file.text != "-") {
        process.touch(file, operation);
    }
    let Some(expression) = expression else { return };
    for (before, literal) in literals(expression.text, '"') {
        if last_name(before).starts_with("load") || last_name(before) == "strload" {
            process.touch(expression.with(literal), Operation::Read);
        }
    }
}

/// The Go program reads a first operand that names a file, even if it looks like `.env`.
fn is_taken_as_file<'a>(process: &mut dyn Process<'a>, first: &'a str, others: usize) -> bool {
    let workspace = process.workspace();
    if workspace.kind(process.absolute(first)) != Some(Kind::File) {
        return false;
    }
    let has_other_input = others > 0 || process.has_stdin();
    let installed = which::which_in("yq", process.env("PATH"), process.cwd()).ok();
    let source = installed.and_then(|program| workspace.read_text(program.to_str()?).ok());
    !(has_other_input && source.is_some_and(|source| source.contains("from yq import")))
}
