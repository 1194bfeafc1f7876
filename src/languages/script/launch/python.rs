//! Python, and the modules that `-m` runs as programs.

use super::{Code, Plan, existing, runners};
use crate::follow::{Arguments, Process};
use crate::languages::script::language::Language::Python;
use crate::model::access::Operation;
use crate::model::value::Arg;
use crate::programs::table;

pub fn python<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Plan<'a>> {
    // With `-i`, standard input is run as well.
    if arguments.has("-i") && process.has_stdin() {
        Plan::new(Python, arguments.program, Code::Stdin, &[]).follow(process);
    }
    if let Some(module) = arguments.value("-m") {
        return run_module(process, arguments.program, module, &arguments.operands);
    }
    let mut plan =
        Plan::usual(process, Python, arguments, arguments.value("-c"), &arguments.operands)?;
    if let Code::File(script) = &mut plan.code
        && !script.text.ends_with(".py")
    {
        *script = existing(process, *script, &["/__main__.py"]).unwrap_or(*script);
    }
    Some(plan)
}

fn run_module<'a>(
    process: &mut dyn Process<'a>,
    program: Arg<'a>,
    module: Arg<'a>,
    words: &[Arg<'a>],
) -> Option<Plan<'a>> {
    let mut like = |start: &[&'a str], rest: &[Arg<'a>]| {
        let start = start.iter().map(|word| module.with(word));
        process.spawn(&Vec::from_iter(start.chain(rest.iter().copied())));
    };
    let is_operand =
        |word: &&Arg<'a>| !word.text.starts_with('-') && word.text.parse::<u32>().is_err();
    match (module.text, words.first().map_or("", |word| word.text)) {
        ("zipfile", "-c" | "--create") => like(&["zip", "-r"], &words[1..]),
        ("tarfile", "-c" | "--create") => like(&["tar", "-cf"], &words[1..]),
        ("zipfile", "-e" | "--extract") if let [_, archive, directory] = *words => {
            like(&["unzip"], &[archive, module.with("-d"), directory])
        }
        ("tarfile", "-e" | "--extract") if let [_, archive, directory] = *words => {
            like(&["tar", "-xf"], &[archive, module.with("-C"), directory])
        }
        ("zipapp", source) => {
            like(&["tar", "-cf", "/dev/null"], &[module.with(source)]);
            touch_value(process, words, &["-o", "--output"], Operation::Write);
        }
        ("json.tool" | "json", _) if !words.iter().any(|word| is_operand(&word)) => {
            like(&["jq", "."], &[])
        }
        ("json.tool" | "json", _) => {
            let operations = [Operation::Read, Operation::Write];
            for (&file, operation) in words.iter().filter(is_operand).zip(operations) {
                process.touch(file, operation);
            }
        }
        ("venv" | "virtualenv", _) => words
            .iter()
            .rfind(is_operand)
            .into_iter()
            .for_each(|&home| process.touch(home, Operation::MakeDirectory)),
        ("http.server", _) => touch_value(process, words, &["-d", "--directory"], Operation::List),
        ("timeit", _) => {
            let lines: Vec<_> = words.iter().filter(is_operand).map(|word| word.text).collect();
            let code = module.with(process.arena().alloc_str(&lines.join("\n")));
            return Some(Plan::new(Python, program, Code::Given(code), &[]));
        }
        ("pdb" | "cProfile" | "profile" | "trace", _)
            if let Some(at) = words.iter().position(|word| word.text.ends_with(".py")) =>
        {
            touch_value(process, &words[..at], &["-o", "--outfile"], Operation::Write);
            return Some(Plan::new(Python, program, Code::File(words[at]), &words[at + 1..]));
        }
        ("unittest", _) => runners::unittest(process, words),
        (name, _) if table::knows(name) => like(&[name], words),
        (name, _) => {
            let start = module.with(process.arena().alloc_str(&name.replace('.', "/")));
            if let Some(script) = existing(process, start, &[".py", "/__main__.py"]) {
                let mut plan = Plan::new(Python, program, Code::File(script), words);
                let is_package = script.text.ends_with("/__main__.py");
                plan.job.imports.extend(if is_package {
                    Some(name)
                } else {
                    name.rsplit_once('.').map(|it| it.0)
                });
                plan.job.roots.push(process.cwd());
                return Some(plan);
            }
            table::mention_all(process, words);
        }
    }
    None
}

/// Does `operation` to the word after the option that has one of `names`.
fn touch_value<'a>(
    process: &mut dyn Process<'a>,
    words: &[Arg<'a>],
    names: &[&str],
    operation: Operation,
) {
    if let Some(&value) = words.iter().skip_while(|word| !names.contains(&word.text)).nth(1) {
        process.touch(value, operation);
    }
}
