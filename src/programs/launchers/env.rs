//! `env`.

use crate::follow::words::derived;
use crate::follow::{Arguments, Process, secret};
use crate::model::call::Dialect;
use crate::model::value::Arg;
use crate::programs::common::split_words;
use crate::programs::text::names::print_environment;

pub fn env<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has("-i") {
        process.clear_env();
    }
    if let Some(line) = arguments.value("-S") {
        // The split words may be options again.
        let line = derived(process, line, &[&line.text.replace(r"\_", " ")]);
        let words = split_words(process, line);
        return process.spawn(&[&[arguments.program], &words[..], &arguments.operands].concat());
    }
    for name in arguments.values("-u") {
        process.set_env(name.text, None);
    }
    let mut rest: &[Arg<'a>] = &arguments.operands;
    while let [first, later @ ..] = rest {
        match first.text.split_once('=') {
            // bash imports this as a function, and may call it.
            Some((name, body)) if name.starts_with("BASH_FUNC_") => {
                let script = process.arena().alloc_str(&format!("imported {body}\nimported"));
                process.shell(first.with(script), Dialect::Bash, &[]);
            }
            Some((name, value)) => process.set_env(name, Some(value)),
            None if first.text == "-" => process.clear_env(),
            None if secret::define_all_behind(process, *first) => {}
            None => return process.spawn(rest),
        }
        rest = later;
    }
    print_environment(process, arguments);
}
