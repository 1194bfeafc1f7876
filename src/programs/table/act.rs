//! Does to one word what its role says.

use super::compiled::Program;
use super::extract::extract;
use super::schema::{Action, List, Role, Style, Verb};
use crate::access::Operation;
use crate::call::Dialect;
use crate::programs::Process;
use crate::value::{self, Arg};
use crate::workspace::sweep::Sweep;
use crate::workspace::{Made, glob, pattern};

pub fn apply<'a>(process: &mut dyn Process<'a>, program: Program, role: Role, word: Arg<'a>) {
    for action in role.actions() {
        match action.list {
            List::Single => act(process, program, action, word),
            List::Separated(separator) => {
                for item in word.text.split(separator) {
                    act(process, program, action, word.with(item));
                }
            }
            List::File(terminator) => {
                for name in names_in(process, word, terminator) {
                    act(process, program, action, name);
                }
            }
            List::Glob => {
                for name in matches_of(process, word) {
                    act(process, program, action, name);
                }
            }
        }
    }
}

/// Reads a file of names; `-` is standard input.
fn names_in<'a>(process: &mut dyn Process<'a>, file: Arg<'a>, terminator: char) -> Vec<Arg<'a>> {
    let content = if file.text == "-" {
        Some(process.stdin())
    } else {
        process.touch(file, Operation::Read);
        process.contents(file)
    };
    let Some(content) = content else { return Vec::new() };
    let listed = content.source == value::Source::Listing;
    let name = |text: &'a str| Arg { text: text.trim_end_matches('\r'), listed, ..file };
    content.records(terminator).map(name).collect()
}

fn matches_of<'a>(process: &mut dyn Process<'a>, word: Arg<'a>) -> Vec<Arg<'a>> {
    if !pattern::has_wildcard(word.text, false) || !value::is_known(word.text) {
        return vec![word];
    }
    let options = glob::Options { globstar: true, ..glob::Options::default() };
    let arena = process.arena();
    match glob::expand(process.workspace(), process.cwd(), word.text, options) {
        Ok(found) => {
            found.matches.iter().map(|name| word.with(arena.alloc_str(name)).as_listed()).collect()
        }
        Err(limit) => {
            process.exceed(limit);
            Vec::new()
        }
    }
}

fn act<'a>(process: &mut dyn Process<'a>, program: Program, action: &Action, word: Arg<'a>) {
    let is_stream = |text| text == "-" && !program.is(Style::DashIsFile);
    let Some(text) = extract(process.arena(), action.patterns.text(), word.text) else { return };
    if text.is_empty() || is_stream(word.text) || is_stream(text) {
        return;
    }
    let word = word.with(text);
    let operation = match action.verb {
        Verb::Read => Operation::Read,
        Verb::Write => Operation::Write,
        Verb::Edit => Operation::Edit,
        Verb::Mkdir => Operation::MakeDirectory,
        Verb::Remove => Operation::Remove,
        Verb::Relink => Operation::Relink,
        Verb::List => Operation::List,
        Verb::Search => Operation::Search,
        Verb::Enter => Operation::Enter,
        Verb::Run => Operation::Run,
        Verb::Mention => return mention(process, word),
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
        return process.sweep(word, &Sweep::everything(operation));
    }
    process.touch(word, operation);
    match operation {
        Operation::Write => process.leave(word, Made::File),
        Operation::MakeDirectory => process.leave(word, Made::Directory),
        _ => {}
    }
}

/// The rule for one word that an unknown program is given.
pub fn mention<'a>(process: &mut dyn Process<'a>, word: Arg<'a>) {
    let text = match word.text.split_once('=') {
        Some((flag, value)) if flag.starts_with('-') => value,
        None if word.text.starts_with('-') => return,
        _ => word.text,
    };
    // Programs of every kind take `@file` and `file://`. Other URLs name nothing on this disk.
    let text = match text.split_once("://") {
        Some(("file" | "fileb", path)) => path,
        Some((scheme, _)) if !scheme.contains('/') => return,
        _ => text.strip_prefix('@').filter(|name| !name.contains('/')).unwrap_or(text),
    };
    if !text.is_empty() {
        process.touch(word.with(text), Operation::Mention);
    }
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
