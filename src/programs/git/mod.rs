//! What a git command would show, stage or destroy.
//!
//! [`main`] takes git's own options and hands the rest to the table entry `git-<subcommand>`.
//! Its `git` key names a function here, which gets an [`Invocation`] in place of the process.
//! As in git, those options travel in the environment. What git does inside `.git` by itself is
//! never reported.

pub mod checkout;
pub mod config;
pub mod diff;
mod exclusions;
mod first_lines;
pub mod history;
mod invocation;
pub mod listings;
pub mod objects;
mod overrides;
mod paths;
mod revisions;
mod selection;
mod settings;
pub mod staging;
pub mod submodules;
pub mod transfer;

pub use self::invocation::Invocation;
use super::common::split_words;
use super::table;
use crate::follow::{Arguments, Process};
use crate::model::value::{Arg, is_known};
use crate::workspace::git::settings::is_true;

/// git's own options that only set a variable, and its value if they take none.
const VARIABLE_OPTIONS: [(&str, &str, &str); 8] = [
    ("--git-dir", "GIT_DIR", ""),
    ("--bare", "GIT_DIR", "."),
    ("--work-tree", "GIT_WORK_TREE", ""),
    ("--no-replace-objects", "GIT_NO_REPLACE_OBJECTS", "1"),
    ("--literal-pathspecs", "GIT_LITERAL_PATHSPECS", "1"),
    ("--glob-pathspecs", "GIT_GLOB_PATHSPECS", "1"),
    ("--noglob-pathspecs", "GIT_NOGLOB_PATHSPECS", "1"),
    ("--icase-pathspecs", "GIT_ICASE_PATHSPECS", "1"),
];

pub fn main<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    for given in &arguments.options {
        match (given.name, given.value) {
            ("--version" | "--help", _) => return,
            ("-C", Some(directory)) if !directory.text.is_empty() => process.chdir(directory),
            ("-c", Some(setting)) => overrides::set_for_command(process, setting.text),
            ("--config-env", Some(setting)) => {
                let (key, variable) = setting.text.rsplit_once('=').unwrap_or_default();
                let value = process.env(variable).unwrap_or_default();
                overrides::set_for_command(process, &format!("{key}={value}"));
            }
            (name, value) => {
                if let Some((_, variable, implied)) =
                    VARIABLE_OPTIONS.iter().find(|(option, ..)| *option == name)
                {
                    process.set_env(variable, Some(value.map_or(implied, |value| value.text)));
                }
            }
        }
    }
    let words = &arguments.raw[arguments.raw.len().saturating_sub(arguments.operands.len())..];
    let Some((&command, rest)) = words.split_first() else { return };
    if rest.first().is_some_and(|word| word.text == "--help") {
        return;
    }
    config::follow_for_command(&mut Invocation::new(process, arguments), command);
    let name = bumpalo::format!(in process.arena(), "git-{}", command.text);
    if !table::run(process, &name, words) {
        alias_or_program(&mut Invocation::new(process, arguments), command, rest);
    }
}

/// The top of the work tree, or the working directory if there is no repository.
pub(super) fn top<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> &'a str {
    Invocation::new(process, arguments).top()
}

fn alias_or_program<'a>(git: &mut Invocation<'_, 'a>, command: Arg<'a>, rest: &[Arg<'a>]) {
    if !is_known(command.text) {
        git.is_followed(command);
        return table::mention_all(git.process, rest);
    }
    // git refuses an alias that leads back to itself. The variable marks the way here.
    let marker = git.keep(&format!("GIT_ALIAS_{}", command.text));
    if git.process.env(marker).is_some() {
        return;
    }
    let values = config::aliases(git, command.text);
    if values.is_empty() {
        if may_autocorrect(git, command.text) {
            let reason =
                format!("help.autoCorrect may run another command for `git {}`", command.text);
            git.process.unresolved(command, &reason);
        }
        return table::mention_all(git.process, rest);
    }
    for value in values {
        if let Some(script) = value.strip_prefix('!') {
            git.run_at_top(command.with(git.keep(script)), rest);
            continue;
        }
        let words = split_words(git.process, command.with(git.keep(&value)));
        let argv = [&[command.with("git")], &words[..], rest].concat();
        git.process.set_env(marker, Some("1"));
        git.process.spawn(&argv);
    }
}

/// Whether git may take `name`, which is no alias, for a slip and run the nearest command.
fn may_autocorrect(git: &mut Invocation<'_, '_>, name: &str) -> bool {
    let runs = |value: &String| is_true(value) && !matches!(&**value, "never" | "show" | "prompt");
    git.setting("help.autocorrect").iter().any(runs)
        && which::which_global(format!("git-{name}")).is_err()
}
