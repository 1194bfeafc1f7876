//! Programs that work out file names for themselves, or leave something that matters later.

pub mod compile;
pub mod compress;
pub mod transfer;

use crate::follow::words::derived;
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::value::{Arg, Content, is_known};
use crate::model::{path, posix_regex};
use crate::programs::common::{create_derived, make_directory};
use crate::programs::text;
use crate::workspace::NewEntry;
use crate::workspace::sweep::Sweep;

/// `mkdir` leaves a directory that exists alone. Without `-p` it makes nothing below a missing
/// one, and a `cd` there fails.
pub fn mkdir<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let makes_parents = arguments.has("-p") || arguments.program.text.ends_with("mkdirp");
    for &directory in arguments.operands.iter().filter(|directory| !directory.text.is_empty()) {
        let (workspace, absolute) = (process.workspace(), process.absolute(directory.text));
        let parent = path::parent(absolute.trim_end_matches('/'));
        if is_known(absolute) && workspace.can_enter(absolute) {
            continue;
        }
        if makes_parents || !is_known(parent) || workspace.is_directory(parent) {
            make_directory(process, directory);
        } else {
            process.touch(directory, Operation::MakeDirectory);
        }
    }
}

/// `split` names its first piece by a prefix, a counter and a suffix.
pub fn split<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has("--filter") {
        return;
    }
    let prefix = arguments.operands.get(1).copied().unwrap_or(arguments.program.with("x"));
    let counter = if arguments.has_any(&["-d", "-x"]) { "00" } else { "aa" };
    let suffix = arguments.value("--additional-suffix").map_or("", |suffix| suffix.text);
    create_derived(process, prefix, &[prefix.text, counter, suffix]);
}

/// `dd` leaves its input in its output, where a later command may run it.
pub fn dd<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let named = |key| {
        let mut words = arguments.operands.iter().rev();
        words.find_map(|word| Some(word.with(word.text.strip_prefix(key)?)))
    };
    match (named("if="), named("of=")) {
        (None, Some(output)) => process.copy_stdin_to(output, false),
        (Some(input), Some(output)) => {
            let content = process.contents(input).unwrap_or_else(Content::unknown);
            process.write_file(output, content, false);
        }
        (_, None) => {}
    }
}

pub fn sponge<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if let Some(&file) = arguments.operands.first() {
        process.copy_stdin_to(file, arguments.has("-a"));
    }
}

pub fn link<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if let [old, new] = arguments.operands[..] {
        process.leave(new, NewEntry::HardLink(process.absolute(old.text).to_owned()));
    }
}

/// `sha256sum -c` reads every file that its input lists.
pub fn checksums<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    text::count(process, arguments);
    if !arguments.has("-c") {
        return;
    }
    let origin = arguments.operands.first().copied().unwrap_or(arguments.program);
    for line in text::input(process, &arguments.operands).records('\n') {
        let Some((_, rest)) = line.trim_end_matches('\r').split_once(' ') else { continue };
        let tagged = rest.strip_prefix('(').and_then(|rest| rest.rsplit_once(") = "));
        let name = tagged.map_or(rest.strip_prefix([' ', '*']).unwrap_or(rest), |(name, _)| name);
        if name != "-" {
            process.touch(origin.with(name), Operation::Read);
        }
    }
}

/// Perl's `rename EXPRESSION FILE…` and util-linux's `rename FROM TO FILE…`.
pub fn rename<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has("-n") {
        return;
    }
    let given = arguments.value("-e").or(arguments.value("-E"));
    let (expression, files) = match (given, &arguments.operands[..]) {
        (Some(expression), files) => (expression, files),
        (None, [from, to, files @ ..]) if !is_perl(from.text) => {
            return move_all(process, files, |name| Some(name.replacen(from.text, to.text, 1)));
        }
        (None, [expression, files @ ..]) => (*expression, files),
        (None, []) => return,
    };
    let substitution = substitution(expression.text);
    move_all(process, files, |name| {
        let (pattern, replacement, limit) = substitution.as_ref()?;
        Some(pattern.replacen(name, *limit, *replacement).into_owned())
    });
}

fn is_perl(word: &str) -> bool {
    let operand = ["s", "y", "tr"].iter().find_map(|operator| word.strip_prefix(operator));
    operand.is_some_and(|rest| rest.starts_with(['/', '|', '#', ':', '!', ',', '{', '@']))
        || word.contains("$_")
}

/// The pattern, replacement and limit of a plain `s///`.
fn substitution(expression: &str) -> Option<(regex::Regex, &str, usize)> {
    let rest = expression.strip_prefix('s')?;
    let [_, pattern, replacement, flags] = rest.split(rest.chars().next()?).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    if replacement.contains('\\') || !flags.chars().all(|flag| "gi;".contains(flag)) {
        return None;
    }
    let pattern = posix_regex::compile_translated(pattern, flags.contains('i'))?;
    Some((pattern, replacement, usize::from(!flags.contains('g'))))
}

/// `new_name` gives `None` if it cannot tell.
fn move_all<'a>(
    process: &mut dyn Process<'a>,
    files: &[Arg<'a>],
    new_name: impl Fn(&str) -> Option<String>,
) {
    for &file in files {
        let name = new_name(file.text);
        if name.as_deref() == Some(file.text) {
            continue;
        }
        for operation in [Operation::Relink, Operation::Remove] {
            process.sweep(file, &Sweep::everything(operation));
        }
        if let Some(name) = name {
            let target = derived(process, file, &[&name]);
            process.touch(target, Operation::Write);
            process.leave(target, NewEntry::Copy(process.absolute(file.text).to_owned()));
        }
    }
}

/// `shellfence init` and `uninstall` change the guard's own files, wherever they are run.
pub fn reconfigure_guard<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has("-h") {
        return;
    }
    let roots = process.workspace().guarded_directories();
    let policies = roots.iter().map(|root| path::join(root, ".agentignore"));
    let binary = std::env::current_exe().ok().map(|binary| path::from_os(&binary));
    if let Some(file) = policies.chain(binary).find(|file| process.is_guard_file(file)) {
        process.touch(derived(process, arguments.program, &[&file]), Operation::Write);
    }
}
