//! Programs that run several package scripts.

use super::Manager;
use super::manifest::{Manifest, PACKAGE};
use super::scripts::Runner;
use super::workspaces::{self, Monorepo, Selection, matches};
use crate::follow::{Arguments, Process};
use crate::model::call::Dialect;
use crate::model::value::{Arg, join};
use crate::programs::common::split_words;
use crate::programs::table;

/// `npm-run-all`, `run-s` and `run-p`. Each operand is a glob of names, then perhaps arguments.
pub fn run_all<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let operands = &arguments.operands;
    let (tasks, passed) = operands.split_at(arguments.separator.unwrap_or(operands.len()));
    table::mention_all(process, passed);
    let Some(package) = Manifest::nearest(process, PACKAGE) else { return };
    let runner = Runner::new(&package, arguments.program);
    for &task in tasks {
        let words = split_words(process, task);
        let Some((glob, words)) = words.split_first() else { continue };
        let words = words.iter().filter(|word| word.text != "--");
        let args: Vec<_> = words.flat_map(|word| filled(word, passed)).copied().collect();
        table::mention_all(process, &args);
        // `*` stops at a colon, and `**` does not.
        let depth = |name: &str| name.matches(':').count();
        let is_deep_enough = |name| glob.text.contains("**") || depth(name) == depth(glob.text);
        for name in runner.scripts.names().filter(|it| matches(glob.text, it) && is_deep_enough(it))
        {
            runner.run_with_hooks(process, name, &args);
        }
    }
}

/// What a word stands for, if it is a placeholder such as `{1}` or `{@}`.
fn filled<'w, 'a>(word: &'w Arg<'a>, passed: &'w [Arg<'a>]) -> &'w [Arg<'a>] {
    let inner = word.text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    match (inner, inner.and_then(|number| number.parse::<usize>().ok())) {
        (Some("@" | "*"), _) => passed,
        (_, Some(number @ 1..)) => passed.get(number - 1..number).unwrap_or_default(),
        _ => std::slice::from_ref(word),
    }
}

/// Each operand is a shell command, or short for scripts, as `npm:watch-*` is.
pub fn concurrently<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    for &command in &arguments.operands {
        let (start, rest) = command.text.split_once(':').unwrap_or_default();
        let verb = match start {
            "npm" | "pnpm" | "yarn" | "bun" => " run ",
            "node" => " --run ",
            "deno" => " task ",
            _ => {
                process.shell(command, Dialect::Bash, &[]);
                continue;
            }
        };
        let (glob, args) = rest.split_once(' ').unwrap_or((rest, ""));
        let (glob, omitted) = glob.split_once("(!").unwrap_or((glob, ""));
        let omitted = omitted.strip_suffix(')');
        let package = Manifest::nearest(process, Manager::named(start).manifests());
        let Some(scripts) = package.map(|package| package.scripts()) else { continue };
        let is_omitted =
            |name: &str| omitted.is_some_and(|it| it.split('|').any(|it| name.contains(it)));
        for name in scripts.names().filter(|name| matches(glob, name) && !is_omitted(name)) {
            let text = join(process.arena(), &[start, verb, &shell_words::quote(name), " ", args]);
            process.shell(command.with(text), Dialect::Bash, &[]);
        }
    }
}

/// `turbo run` and `lerna run`: the named scripts, in each member that the filters select.
pub fn in_monorepo<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let operands = &arguments.operands;
    let (tasks, passed) = operands.split_at(arguments.separator.unwrap_or(operands.len()));
    table::mention_all(process, passed);
    if tasks.is_empty() || super::has(arguments, "--dry-run") {
        return;
    }
    let Some(monorepo) = Monorepo::find(process, Manager::Other) else { return };
    let filters = Selection::of(arguments).filters;
    // Started inside one member, Turborepo keeps to it.
    let cwd = process.cwd();
    let own = monorepo.members.iter().find(|it| filters.is_empty() && it.directory() == cwd);
    for member in own.map_or(&monorepo.members[..], std::slice::from_ref) {
        let runner = Runner::new(member, arguments.program);
        for task in tasks {
            let (filters, name) = match task.text.split_once('#') {
                Some((package, name)) => (&[package][..], name),
                None => (&filters[..], task.text),
            };
            if runner.scripts.has(name) && workspaces::passes(cwd, member, filters) {
                runner.run_with_hooks(process, name, passed);
            }
        }
    }
}
