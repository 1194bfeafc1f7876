//! Node, Bun and Deno.

use super::{Code, Plan, existing, runners};
use crate::follow::text::is_among;
use crate::follow::{Arguments, Process, secret};
use crate::languages::script::language::Language::JavaScript;
use crate::model::call::Dialect;
use crate::model::value::Arg;
use crate::programs::{packages, table};

const ENDINGS: &[&str] = &["", ".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts"];
/// These are not scripts, unless they follow `run`.
const BUN_COMMANDS: &str =
    "test build x exec repl init create upgrade outdated audit info why patch";

pub fn node<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Plan<'a>> {
    if let Some(name) = arguments.value("--run")
        && packages::run_script(process, arguments, name, &arguments.operands)
    {
        return None;
    }
    if arguments.has("--test") {
        runners::javascript_tests(process, arguments);
        return None;
    }
    if arguments.has_any(&["--run", "--check"]) {
        table::mention_all(process, &arguments.operands);
        return None;
    }
    let (code, operands) = match (arguments.value("-e"), &arguments.operands[..]) {
        (None, [code, others @ ..]) if arguments.has("-p") => (Some(*code), others),
        (None, [mode, others @ ..])
            if matches!(mode.text, "watch" | "inspect" | "run") && !others.is_empty() =>
        {
            (None, others)
        }
        other => other,
    };
    let mut plan = Plan::usual(process, JavaScript, arguments, code, operands)?;
    if let Code::File(script) = &mut plan.code
        && !script.text.ends_with("s")
    {
        *script = existing(process, *script, ENDINGS).unwrap_or(*script);
    }
    plan.job.prints_result = arguments.has("-p");
    plan.job.imports = arguments.values("-r").map(|module| module.text).collect();
    Some(plan)
}

pub fn bun<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Plan<'a>> {
    let mut plan = bun_command(process, arguments)?;
    if !arguments.has_any(&["--env-file", "--no-env-file"]) {
        plan.job.habitual_files = &[".env", ".env.development", ".env.local"];
    }
    Some(plan)
}

/// A word that is no file is one of Bun's own commands, or a script in `package.json`.
fn bun_command<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Plan<'a>> {
    let operands = arguments.operands.split_first().filter(|_| !arguments.has_any(&["-e", "-p"]));
    let Some((&first, others)) = operands else { return node(process, arguments) };
    let like = |name, rest: &[Arg<'a>]| [&[first.with(name)], rest].concat();
    let is_own = arguments.program.text != "run" && is_among(first.text, BUN_COMMANDS);
    let is_file =
        first.text.contains('/') || ENDINGS[1..].iter().any(|it| first.text.ends_with(it));
    let may_be_script = !is_file && !is_own || arguments.has("-F");
    match first.text {
        _ if may_be_script && packages::run_script(process, arguments, first, others) => {}
        "x" => process.spawn(&like("npx", others)),
        "test" if is_own => runners::javascript_tests(process, arguments),
        "exec" if !others.is_empty() => process.shell(others[0], Dialect::Bash, &[]),
        name if name == "-" || name.contains(['.', '/']) => return node(process, arguments),
        _ if !is_own => process.spawn(&arguments.operands),
        _ => table::mention_all(process, others),
    }
    None
}

pub fn deno<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Plan<'a>> {
    load_env_files(process, arguments);
    match arguments.operands.first() {
        Some(first) if first.text.contains("://") || !first.text.contains(['.', '/', '-']) => {
            table::mention_all(process, &arguments.operands[1..]);
            None
        }
        _ => Plan::usual(process, JavaScript, arguments, None, &arguments.operands),
    }
}

pub fn deno_eval<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Plan<'a>> {
    load_env_files(process, arguments);
    // `Deno.args` starts where a script's name would have been followed by them.
    let code = Code::Given(*arguments.operands.first()?);
    let mut plan = Plan::new(JavaScript, arguments.program, code, &arguments.operands);
    (plan.first_operand, plan.job.prints_result) = (2, arguments.has("-p"));
    Some(plan)
}

fn load_env_files<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let options = arguments.parent_options.iter().chain(&arguments.options);
    for given in options.filter(|given| given.name == "--env-file") {
        secret::load(process, given.value.unwrap_or(arguments.program.with(".env")));
    }
}
