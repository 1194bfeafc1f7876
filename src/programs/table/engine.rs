//! Runs a table entry: picks the case that applies, and hands each word to its role.

use super::act::{apply, mention, start};
use super::compiled::Program;
use super::extract::matches;
use super::invocation::Invocation;
use super::places;
use super::schema::{Case, NONE, Role, Run, Style, Verb};
use super::split::{Split, split};
use crate::follow::{Arguments, Given, Process};
use crate::model::access::{Operation, Permission};
use crate::model::limits::{self, Limit};
use crate::model::value::Arg;
use crate::programs::common::{split_words, take_variable};

pub fn run_all<'a>(process: &mut dyn Process<'a>, program: Program, argv: &'a [Arg<'a>]) {
    let Some((name, raw)) = argv.split_at_checked(1).filter(|_| program.is(Style::Sequence)) else {
        return run(process, program, argv, &[], None);
    };
    let cwd = process.cwd();
    for words in raw.split(|word| word.text == ";") {
        process.set_cwd(cwd);
        let argv = process.arena().alloc_slice_copy(&[name, words].concat());
        run(process, program, argv, &[], None);
    }
}

fn run<'a>(
    process: &mut dyn Process<'a>,
    program: Program,
    argv: &'a [Arg<'a>],
    parent_options: &'a [Given<'a>],
    parent: Option<Arg<'a>>,
) {
    let Some((&name, raw)) = argv.split_first() else { return };
    let preset = preset_options(process, program, name);
    let mut split = split(process.arena(), program, name, preset, raw, parent_options);
    split.arguments.command = parent.unwrap_or(name);
    let arguments = &split.arguments;
    if arguments.options.len() > limits::WORDS {
        return process.exceed(Limit::Words);
    }
    let Some(case) = program.cases().iter().find(|case| holds(case, program, arguments)) else {
        return;
    };
    let invocation = Invocation { program, case, split: &split, last_sweep: Default::default() };

    let mut has_started = apply_options(process, &invocation);
    // An entry may be wrong that an option has a value, above all one that subcommands share.
    if parent.is_some() || !program.is(Style::Complete) {
        for &(role, value) in &split.swallowed {
            apply(process, &invocation, role, value);
        }
    }
    if let Some((command, argv)) = split.subcommand {
        super::mention_all(process, &arguments.operands);
        let options =
            process.arena().alloc_slice_copy(&[parent_options, &arguments.options].concat());
        return run(process, command, argv, options, Some(arguments.command));
    }
    // What a program loads is there for the command that it starts.
    let loads = |role: Role| role.has(Verb::Do(Operation::Load));
    apply_also(process, &invocation, loads);
    if let Some(split) = &without_possible_values(process, &invocation) {
        let other = Invocation { program, case, split, last_sweep: Default::default() };
        apply_operands(process, &other);
    }
    has_started |= apply_operands(process, &invocation);
    apply_also(process, &invocation, |role| !loads(role));
    if case.interactive && !has_started && !only_describes_itself(arguments) && !process.has_stdin()
    {
        process.interactive(name);
    }
    if let Some(handler) = program.handler() {
        process.handler(handler)(process, arguments);
    }
}

/// Acts on the words that the program takes without being told.
fn apply_also<'a>(
    process: &mut dyn Process<'a>,
    invocation: &Invocation<'_, 'a>,
    is_due: impl Fn(Role) -> bool,
) {
    let arguments = &invocation.split.arguments;
    if only_describes_itself(arguments) {
        return;
    }
    for also in invocation.case.also.bindings().iter().filter(|also| is_due(also.role)) {
        let text = also.text.text();
        let runs = also.role.has(Verb::Shell) || also.role.command().is_some();
        let words = match text.strip_prefix('$') {
            Some(variable) if runs => Vec::from_iter(take_variable(process, variable)),
            _ => places::resolve(process, arguments, text),
        };
        // A rule that hides a program's own file is not meant to keep that program from it.
        let is_upkeep = also.role.has(Verb::Keep) && !places::is_moved(process, arguments, text);
        for word in words {
            if !(is_upkeep && process.is_denied(word, Permission::Read)) {
                apply(process, invocation, also.role, arguments.program.with(word));
            }
        }
    }
}

fn preset_options<'a>(
    process: &mut dyn Process<'a>,
    program: Program,
    name: Arg<'a>,
) -> &'a [Arg<'a>] {
    let variable = program.entry().options_from;
    let Some(text) = (!variable.is_empty()).then(|| process.env(variable.text())).flatten() else {
        return &[];
    };
    process.arena().alloc_slice_copy(&split_words(process, name.with(text)))
}

/// Then the program does nothing that it is not told to.
fn only_describes_itself(arguments: &Arguments) -> bool {
    matches!(arguments.raw, [only] if matches!(only.text, "--help" | "--version"))
}

fn holds(case: &Case, program: Program, arguments: &Arguments) -> bool {
    let options = || program.inherited(arguments).iter().chain(&arguments.options);
    let is_among = |given: &Given, names: Run| names.words().any(|name| name == given.name);
    let has_wanted_value = |given: &Given| {
        case.value.is_empty()
            || given.value.is_some_and(|value| case.value.words().any(|word| word == value.text))
    };
    let is_wanted = |operand: &Arg| {
        let operand = operand.text.to_ascii_lowercase();
        case.operand.words().any(|pattern| matches(pattern, &operand))
    };
    (case.option.is_empty()
        || options().any(|given| is_among(given, case.option) && has_wanted_value(given)))
        && (case.without.is_empty() || !options().any(|given| is_among(given, case.without)))
        && (case.operand.is_empty() || arguments.operands.iter().any(is_wanted))
        && (case.count == NONE || usize::from(case.count) == arguments.operands.len())
}

/// Returns whether an option gave the program something to run.
fn apply_options<'a>(process: &mut dyn Process<'a>, invocation: &Invocation<'_, 'a>) -> bool {
    let (split, values) = (invocation.split, invocation.option_values());
    // Wherever they stand, these set the scene for the rest.
    let is_setting = |role: Role| role.has(Verb::Chdir) || role.has(Verb::Env);
    let settings = values.clone().filter(|&(role, _)| is_setting(role));
    let mut has_started = false;
    for (role, value) in settings.chain(values.filter(|&(role, _)| !is_setting(role))) {
        has_started |= role.has(Verb::Shell);
        apply(process, invocation, role, value);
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
fn apply_operands<'a>(process: &mut dyn Process<'a>, invocation: &Invocation<'_, 'a>) -> bool {
    let Invocation { case, split, .. } = invocation;
    let roles = case.operands.roles();
    let default = [split.arguments.program.with(case.default.text())];
    let operands = match &split.arguments.operands[..] {
        _ if roles.is_empty() => return false,
        [] if !case.default.is_empty() && !only_describes_itself(&split.arguments) => &default,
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
            // If a word before was an unlisted option's value, the command starts at a later one.
            let next = (1..words.len()).find(|&at| !words[at].text.starts_with('-'));
            if let Some(next) = next
                && (0..=position).any(is_doubtful)
                && !super::knows(operand.text)
                && super::knows(words[next].text)
            {
                mention(process, operand);
                start(process, verb, &words[next..]);
            }
            return true;
        }
        if role.is_text() && is_doubtful(position) {
            mention(process, operand);
        }
        apply(process, invocation, role, operand);
    }
    false
}

/// The arguments as they are if spare operands are really the values of unlisted options, which
/// gives the others different roles.
fn without_possible_values<'a>(
    process: &dyn Process<'a>,
    invocation: &Invocation<'_, 'a>,
) -> Option<Split<'a>> {
    let (roles, split) = (invocation.case.operands.roles(), invocation.split);
    let operands = &split.arguments.operands;
    let last = roles.last().filter(|_| !split.after_unlisted.is_empty())?;
    if last.repeats || last.command().is_some() {
        return None;
    }
    let is_place = |text: &'a str| {
        text.ends_with('/')
            || text.contains("://")
            || process.workspace().kind(process.absolute(text)).is_some()
    };
    let values = split.after_unlisted.iter().rev().filter(|&&at| !is_place(operands[at].text));
    let mut values: Vec<_> = values.take(operands.len().saturating_sub(roles.len())).collect();
    if values.is_empty() {
        return None;
    }
    values.reverse();
    let kept = operands.iter().enumerate().filter(|(at, _)| values.binary_search(&at).is_err());
    let mut other = split.clone();
    other.arguments.operands = kept.map(|(_, &operand)| operand).collect();
    other.doubtful.clear();
    Some(other)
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
