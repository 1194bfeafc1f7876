//! Compilers and archivers whose output goes to the working directory unless they are told a place.

use crate::follow::{Arguments, Process};
use crate::model::path;
use crate::model::value::is_known;
use crate::programs::common::create_derived;
use crate::programs::embedded::snippet;

/// `cc -c dir/a.c` writes `a.o`, and `cc -S` writes `a.s`.
pub fn cc<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    snippet::includes(process, arguments);
    if !arguments.has_any(&["-c", "-S"]) || arguments.has_any(&["-o", "-E", "-M", "-fsyntax-only"])
    {
        return;
    }
    let suffix = if arguments.has("-S") { ".s" } else { ".o" };
    for &source in arguments.operands.iter().filter(|source| !source.text.starts_with('@')) {
        let name = path::file_name(source.text);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        create_derived(process, source, &[stem, suffix]);
    }
}

/// `ar x` writes the members that are named, or else files whose names only the archive knows.
pub fn ar<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let Some((&archive, members)) = arguments.operands.split_first() else { return };
    if !arguments.has("-x") {
        return;
    }
    let directory = arguments.value("--output").map_or(".", |directory| directory.text);
    if members.is_empty() && is_known(directory) {
        create_derived(process, archive, &[directory, "/", crate::model::value::UNKNOWN]);
    }
    for &member in members {
        create_derived(process, member, &[directory, "/", path::file_name(member.text)]);
    }
}
