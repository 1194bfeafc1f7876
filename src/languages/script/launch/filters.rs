//! awk, Perl and Ruby, which can run their code on each line of the files they are given.

use super::{Code, Plan, lines_of};
use crate::follow::{Arguments, Process};
use crate::languages::script::language::{Language, awk_assignment};
use crate::languages::{edit_in_place, unescape_as_sed};
use crate::model::access::Operation;
use crate::model::value::{Arg, join};

pub fn awk<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Plan<'a>> {
    let (given, mut scripts) = (lines_of(process, arguments, "-e"), arguments.values("-f"));
    let (code, operands) = match (given, scripts.next()) {
        _ if arguments.has_any(&["--version", "--help"]) => return None,
        (Some(code), _) => (Code::Given(code), &arguments.operands[..]),
        (None, Some(script)) if script.text == "-" => (Code::Stdin, &arguments.operands[..]),
        (None, Some(script)) => (Code::File(script), &arguments.operands[..]),
        (None, None) => (Code::Given(*arguments.operands.first()?), &arguments.operands[1..]),
    };
    let mut plan = Plan::new(Language::Awk, arguments.program, code, operands);
    let edits = |library: &Arg<'_>| library.text.starts_with("inplace");
    let is_in_place = arguments.values("-i").any(|library| edits(&library));
    let libraries = arguments.values("-i").filter(|library| !edits(library));
    let others = libraries.chain(arguments.values("-f").skip(usize::from(given.is_none())));
    for script in others {
        plan.wrapping[0] =
            join(process.arena(), &[plan.wrapping[0], "@include \"", script.text, "\"\n"]);
    }
    let arena = process.arena();
    let unescape = |text: &'a str| {
        if text.contains('\\') { &*arena.alloc_str(&unescape_as_sed(text)) } else { text }
    };
    let separator = arguments.value("-F").map(|separator| ("FS", unescape(separator.text)));
    plan.job.variables.extend(separator);
    for word in arguments.values("-v").chain(operands.iter().copied()) {
        match awk_assignment(word.text) {
            Some((name, value)) => plan.job.variables.push((name, unescape(value))),
            None if word.text == "-" => {}
            None if is_in_place => process.touch(word, Operation::Edit),
            None => process.touch(word, Operation::Read),
        }
    }
    Some(plan)
}

pub fn perl<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Plan<'a>> {
    let mut plan = line_filter(process, Language::Perl, arguments)?;
    let (chomps, separator) = (arguments.has("-l"), arguments.value("-F"));
    if chomps {
        plan.job.variables.push(("$\\", "\n"));
    }
    if arguments.has_any(&["-n", "-p", "-a", "-F"]) {
        plan.job.variables.push(("$__", separator.map_or(" ", |it| it.text.trim_matches('/'))));
        let chomp = if chomps { " chomp;" } else { "" };
        let start = join(process.arena(), &["while (<>) {", chomp, " @F = split $__;"]);
        plan.wrapping = [start, if arguments.has("-p") { "\n} continue { print }" } else { "\n}" }];
    }
    for module in arguments.values("-M") {
        plan.wrapping[0] = join(process.arena(), &["use ", module.text, ";", plan.wrapping[0]]);
    }
    Some(plan)
}

pub fn ruby<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Plan<'a>> {
    let mut plan = line_filter(process, Language::Ruby, arguments)?;
    plan.job.imports = arguments.values("-r").map(|library| library.text).collect();
    if arguments.has_any(&["-n", "-p"]) {
        let chomp = if arguments.has("-l") { " $_.chomp!;" } else { "" };
        let start = join(process.arena(), &["for $_ in ARGF;", chomp, " $F = $_.split\n"]);
        plan.wrapping = [start, if arguments.has("-p") { "\nputs $_\nend" } else { "\nend" }];
    }
    Some(plan)
}

fn line_filter<'a>(
    process: &mut dyn Process<'a>,
    language: Language,
    arguments: &Arguments<'a>,
) -> Option<Plan<'a>> {
    let given = lines_of(process, arguments, "-e");
    let plan = Plan::usual(process, language, arguments, given, &arguments.operands)?;
    if let (true, Code::File(script)) = (arguments.has("-c"), plan.code) {
        process.touch(script, Operation::Read);
        return None;
    }
    if let Some(given) = arguments.options.iter().find(|given| given.name == "-i") {
        let suffix = given.value.map_or("", |suffix: Arg<'_>| suffix.text);
        plan.job.argv[1..].iter().for_each(|&file| edit_in_place(process, file, suffix));
    }
    Some(plan)
}
