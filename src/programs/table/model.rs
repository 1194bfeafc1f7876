//! Runs a table entry: picks the case that applies, and hands each word to its role.

use super::act::{apply, mention, start};
use super::compiled::Program;
use super::schema::{Case, NONE, Role, Verb};
use super::split::{Split, split};
use super::{Arguments, Given};
use crate::programs::Process;
use crate::value::Arg;

pub fn run<'a>(
    process: &mut dyn Process<'a>,
    program: Program,
    argv: &'a [Arg<'a>],
    parent_options: &'a [Given<'a>],
) {
    let Some((&name, raw)) = argv.split_first() else { return };
    let split = split(process.arena(), program, name, raw, parent_options);
    let arguments = &split.arguments;
    let Some(case) = program.cases().iter().find(|case| holds(case, arguments)) else { return };

    let mut has_started = apply_options(process, program, case, &split);
    if let Some((command, argv)) = split.subcommand {
        super::mention_all(process, &arguments.operands);
        let options =
            process.arena().alloc_slice_copy(&[parent_options, &arguments.options].concat());
        return run(process, command, argv, options);
    }
    has_started |= apply_operands(process, program, case, &split);
    for also in case.also.bindings() {
        apply(process, program, also.role, name.with(also.text.text()));
    }
    if case.interactive && !has_started && !process.has_stdin() {
        process.interactive(name);
    }
    if let Some(handler) = program.handler() {
        handler(process, arguments);
    }
}

fn holds(case: &Case, arguments: &Arguments) -> bool {
    let is_wanted = |value: Arg| case.value.words().any(|wanted| wanted == value.text);
    let is_given = |name| match case.value.is_empty() {
        true => arguments.has(name),
        false => arguments.values(name).any(is_wanted),
    };
    (case.option.is_empty() || case.option.words().any(is_given))
        && !case.without.words().any(|name| arguments.has(name))
        && (case.count == NONE || usize::from(case.count) == arguments.operands.len())
}

/// Returns whether an option gave the program something to run.
fn apply_options<'a>(
    process: &mut dyn Process<'a>,
    program: Program,
    case: &Case,
    split: &Split<'a>,
) -> bool {
    let values = split.arguments.options.iter().zip(&split.roles).filter_map(|(given, &role)| {
        let other = case.overrides.bindings().iter().find(|other| other.text.text() == given.name);
        Some((other.map(|other| other.role).or(role)?, given.value?))
    });
    // Wherever they stand, these set the scene for the rest.
    let is_setting = |role: Role| role.has(Verb::Chdir) || role.has(Verb::Env);
    let settings = values.clone().filter(|&(role, _)| is_setting(role));
    let mut has_started = false;
    for (role, value) in settings.chain(values.filter(|&(role, _)| !is_setting(role))) {
        has_started |= role.has(Verb::Shell);
        apply(process, program, role, value);
    }
    super::mention_all(process, &split.strays);
    if let Some((role, words)) = split.command
        && let Some(verb) = role.command()
    {
        start(process, verb, words);
        return true;
    }
    has_started
}

/// Returns whether the operands gave the program something to run.
fn apply_operands<'a>(
    process: &mut dyn Process<'a>,
    program: Program,
    case: &Case,
    split: &Split<'a>,
) -> bool {
    let roles = case.operands.roles();
    let default = [split.arguments.program.with(case.default.text())];
    let operands = match &split.arguments.operands[..] {
        _ if roles.is_empty() => return false,
        [] if !case.default.is_empty() => &default,
        operands => operands,
    };
    let is_doubtful = |position| split.doubtful.binary_search(&position).is_ok();
    for (position, &operand) in operands.iter().enumerate() {
        let Some(role) = role_at(roles, position, operands.len()) else {
            mention(process, operand);
            continue;
        };
        if let Some(verb) = role.command() {
            let words = &operands[position..];
            start(process, verb, words);
            // If a word before was an unlisted option's value, the command starts one later.
            let is_program = |word: &Arg| super::knows(word.text);
            if (0..=position).any(is_doubtful)
                && !is_program(&operand)
                && words.get(1).is_some_and(is_program)
            {
                mention(process, operand);
                start(process, verb, &words[1..]);
            }
            return true;
        }
        if role.is_text() && is_doubtful(position) {
            mention(process, operand);
        }
        apply(process, program, role, operand);
    }
    false
}

/// Roles before the repeated one are served first, then those after it, from the end.
fn role_at(roles: &[Role], position: usize, count: usize) -> Option<Role> {
    let index = match roles.iter().position(|role| role.repeats) {
        Some(repeated) if position >= repeated => {
            roles.len().saturating_sub(count - position).max(repeated)
        }
        _ => position,
    };
    roles.get(index).copied()
}
