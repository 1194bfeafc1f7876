//! Does to one word what its role says.

use std::cell::Cell;

use super::compiled::Program;
use super::extract::extract;
use super::schema::{Action, Case, List, Role, Style, Verb};
use super::split::Split;
use super::tree;
use crate::follow::Process;
use crate::model::access::Operation;
use crate::model::call::Dialect;
use crate::model::value::{self, Arg};
use crate::model::{path, pattern};
use crate::workspace::sweep::Sweep;
use crate::workspace::{Made, glob};

/// One run of a table entry.
pub struct Invocation<'s, 'a> {
    pub program: Program,
    pub case: &'static Case,
    pub split: &'s Split<'a>,
    /// Kept for the next operand, which then reads no ignore file again.
    pub last_sweep: Cell<Option<Sweep<'a>>>,
}

impl<'a> Invocation<'_, 'a> {
    /// Each option's value, with its role in this case.
    pub fn option_values(&self) -> impl Iterator<Item = (Role, Arg<'a>)> + Clone {
        let Split { arguments, roles, .. } = self.split;
        // The parent has applied its own roles to these, but the case may give them others.
        let inherited = self.program.inherited(arguments).iter().map(|given| (given, &None));
        inherited.chain(arguments.options.iter().zip(roles)).filter_map(|(given, &role)| {
            let mut overrides = self.case.overrides.bindings().iter();
            let other = overrides.find(|other| other.text.text() == given.name);
            Some((other.map(|other| other.role).or(role)?, given.value?))
        })
    }
}

pub fn apply<'a>(
    process: &mut dyn Process<'a>,
    invocation: &Invocation<'_, 'a>,
    role: Role,
    word: Arg<'a>,
) {
    for action in role.actions() {
        match action.list {
            List::Single => act(process, invocation, action, word),
            List::Separated(separator) => {
                for item in word.text.split(separator) {
                    act(process, invocation, action, word.with(item));
                }
            }
            List::File(terminator) => {
                for name in names_in(process, word, terminator) {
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

/// Expands a glob as most programs do, with `**`.
pub fn matches_of<'a>(process: &mut dyn Process<'a>, word: Arg<'a>) -> Vec<Arg<'a>> {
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
        Verb::Do(operation) => operation,
        Verb::Destination => return deliver(process, &invocation.split.arguments.operands, word),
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

pub fn create<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) {
    process.touch(file, Operation::Write);
    process.leave(file, Made::File);
}

pub fn make_directory<'a>(process: &mut dyn Process<'a>, directory: Arg<'a>) {
    process.touch(directory, Operation::MakeDirectory);
    process.leave(directory, Made::Directory);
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

/// The rule for one word that an unknown program is given.
pub fn mention<'a>(process: &mut dyn Process<'a>, word: Arg<'a>) {
    let text = match word.text.split_once('=') {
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

/// A variable's value. It is then unset, so that a pager which starts this program again ends.
pub fn take_variable<'a>(process: &mut dyn Process<'a>, name: &'a str) -> Option<&'a str> {
    let value = process.env(name)?;
    process.set_env(name, None);
    Some(value)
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

/// Creates the file whose name is `parts` joined.
pub fn create_derived<'a>(process: &mut dyn Process<'a>, origin: Arg<'a>, parts: &[&str]) {
    let file = crate::follow::words::derived(process, origin, parts);
    create(process, file);
}
