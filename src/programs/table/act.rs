//! Does to one word what its role says.

use super::extract::extract;
use super::invocation::Invocation;
use super::schema::{Action, List, Role, Style, Verb};
use super::tree;
use crate::follow::{Process, secret};
use crate::model::access::Operation;
use crate::model::call::Dialect;
use crate::model::path;
use crate::model::value::{self, Arg};
use crate::programs::common::{create, list_file, make_directory, matches_of};
use crate::workspace::Kind;

pub fn apply<'a>(
    process: &mut dyn Process<'a>,
    invocation: &Invocation<'_, 'a>,
    role: Role,
    word: Arg<'a>,
) {
    for action in role.actions() {
        match action.list {
            List::Single => act(process, invocation, action, word),
            List::Existing => {
                let file = extract(process.arena(), action.patterns.text(), word.text);
                let kind = file.and_then(|file| process.workspace().kind(process.absolute(file)));
                if kind.is_some_and(|kind| kind != Kind::Directory) {
                    act(process, invocation, action, word);
                }
            }
            List::Separated(separator) => {
                for item in word.text.split(separator) {
                    act(process, invocation, action, word.with(item));
                }
            }
            List::File(terminator) => {
                if word.text != "-" {
                    process.touch(word, Operation::Read);
                }
                for name in list_file(process, word, terminator) {
                    act(process, invocation, action, name);
                }
            }
            List::Glob => {
                let Some(glob) = extract(process.arena(), action.patterns.text(), word.text) else {
                    continue;
                };
                for name in matches_of(process, word.with(glob)) {
                    perform(process, invocation, action, name);
                }
            }
        }
    }
}

fn act<'a>(
    process: &mut dyn Process<'a>,
    invocation: &Invocation<'_, 'a>,
    action: &Action,
    word: Arg<'a>,
) {
    let is_stream = |text| text == "-" && !invocation.program.is(Style::DashIsFile);
    let Some(text) = extract(process.arena(), action.patterns.text(), word.text) else { return };
    if !text.is_empty() && !is_stream(word.text) && !is_stream(text) {
        perform(process, invocation, action, word.with(text));
    }
}

fn perform<'a>(
    process: &mut dyn Process<'a>,
    invocation: &Invocation<'_, 'a>,
    action: &Action,
    word: Arg<'a>,
) {
    let operation = match action.verb {
        Verb::Do(Operation::Mention) => return mention(process, word),
        Verb::Do(Operation::Load) => return secret::load(process, word),
        Verb::Do(operation) => operation,
        Verb::Destination => return deliver(process, &invocation.split.arguments.operands, word),
        Verb::Yield => return secret::print_value_from(process, word),
        Verb::Keep => Operation::Write,
        Verb::Exclude => return,
        Verb::Chdir => return process.chdir(word),
        Verb::Shell => return process.shell(word, Dialect::Bash, &[]),
        Verb::Env => {
            assign(process, word);
            return;
        }
        Verb::Command | Verb::EnvCommand | Verb::ShellWords => {
            return start(process, action.verb, &[word]);
        }
    };
    if action.tree {
        let last = invocation.last_sweep.take().filter(|sweep| sweep.operation == operation);
        let sweep = last.unwrap_or_else(|| tree::sweep(process, invocation, operation));
        process.sweep(word, &sweep);
        invocation.last_sweep.set(Some(sweep));
    } else if operation == Operation::Write {
        create(process, word);
    } else if operation == Operation::MakeDirectory {
        make_directory(process, word);
    } else {
        process.touch(word, operation);
    }
}

/// Writes `target`, or if it is a directory, the name of each earlier operand in it.
fn deliver<'a>(process: &mut dyn Process<'a>, operands: &[Arg<'a>], target: Arg<'a>) {
    if !target.text.ends_with('/')
        && !process.workspace().is_directory(process.absolute(target.text))
    {
        return process.touch(target, Operation::Write);
    }
    for source in operands.split_last().map_or(operands, |(_, sources)| sources) {
        let name = path::file_name(source.text).rsplit(':').next().unwrap_or("");
        let file = process.arena().alloc_str(&path::join(target.text, name));
        process.touch(target.with(file), Operation::Write);
    }
}

/// Options that name a file to load in any program that has them.
const ENV_FILE_OPTIONS: [&str; 5] =
    ["--env-file", "--envfile", "--env_file", "--dotenv", "--dotenv-path"];

/// Takes `file` for loaded if it is usable and `option` says that it is.
pub fn loads_by_convention<'a>(process: &mut dyn Process<'a>, option: &str, file: Arg<'a>) -> bool {
    let loads = ENV_FILE_OPTIONS.contains(&option) && process.is_usable(file.text);
    if loads {
        secret::load(process, file);
    }
    loads
}

/// The rule for one word that an unknown program is given.
pub fn mention<'a>(process: &mut dyn Process<'a>, word: Arg<'a>) {
    let text = match word.text.split_once('=') {
        Some((flag, value)) if loads_by_convention(process, flag, word.with(value)) => return,
        Some((flag, value)) if flag.starts_with('-') => value,
        // `-f.env` has a value attached, and `-rf` has none.
        None if word.text.starts_with('-') => match word.text.get(2..) {
            Some(value) if value.contains(['.', '/']) && !word.text.starts_with("--") => value,
            _ => return,
        },
        _ => word.text,
    };
    // Programs of every kind take `@file` and `file://`. Other URLs name nothing on this disk.
    let text = match text.split_once("://") {
        Some(("file" | "fileb", path)) => path,
        Some((scheme, _)) if !scheme.contains('/') => return,
        _ => text.strip_prefix('@').filter(|name| !name.contains('/')).unwrap_or(text),
    };
    if !text.is_empty() && !is_prose(process, text) {
        process.touch(word.with(text), Operation::Mention);
    }
}

/// Whether `text` is a sentence with a path in it, such as "Ignore api/.env", and not a path.
fn is_prose<'a>(process: &dyn Process<'a>, text: &'a str) -> bool {
    let first = text.split('/').next().unwrap_or(text);
    first.bytes().any(|byte| byte.is_ascii_whitespace())
        && value::is_known(first)
        && process.workspace().kind(process.absolute(first)).is_none()
}

/// Sets a variable if `word` is `NAME=value`.
fn assign<'a>(process: &mut dyn Process<'a>, word: Arg<'a>) -> bool {
    let assignment = word.text.split_once('=').filter(|(name, _)| !name.contains('/'));
    assignment.inspect(|&(name, value)| process.set_env(name, Some(value))).is_some()
}

/// Runs `words` as a command.
pub fn start<'a>(process: &mut dyn Process<'a>, verb: Verb, mut words: &[Arg<'a>]) {
    while verb == Verb::EnvCommand && words.first().is_some_and(|&word| assign(process, word)) {
        words = &words[1..];
    }
    match words {
        [] => {}
        [script] if verb == Verb::ShellWords => process.shell(*script, Dialect::Bash, &[]),
        [first, .., last] if verb == Verb::ShellWords => {
            let texts: Vec<_> = words.iter().map(|word| word.text).collect();
            let mut script = first.with(process.arena().alloc_str(&texts.join(" ")));
            script.span.end = script.span.end.max(last.span.end);
            process.shell(script, Dialect::Bash, &[]);
        }
        _ => process.spawn(words),
    }
}
