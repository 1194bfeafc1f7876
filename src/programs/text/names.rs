//! Programs that print paths.

use super::from_words;
use crate::follow::{Arguments, Process, secret};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::secret_gap::holds_secret;
use crate::model::value::{Arg, Content, Source, gap_for, is_known};
use crate::programs::common::Output;
use crate::workspace::NewEntry;

/// One line for each of `operands`.
fn lines<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    operands: &[Arg<'a>],
    line: impl Fn(&dyn Process<'a>, &'a str) -> Option<String>,
) -> Output<'a> {
    let end = if arguments.has("-z") { "\0" } else { "\n" };
    let text: String =
        operands.iter().filter_map(|operand| Some(line(process, operand.text)? + end)).collect();
    Some(from_words(process, operands, &text))
}

pub fn basename<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let (operands, suffix) = match &*arguments.operands {
        [name, suffix] if !arguments.has_any(&["-a", "-s"]) => {
            (std::slice::from_ref(name), Some(*suffix))
        }
        all => (all, arguments.value("-s")),
    };
    lines(process, arguments, operands, |_, text| {
        let name = path::file_name(text);
        let stem = suffix.and_then(|suffix| name.strip_suffix(suffix.text));
        Some(stem.filter(|stem| !stem.is_empty()).unwrap_or(name).to_owned())
    })
}

pub fn dirname<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    // A gap in the last name may hold slashes.
    lines(process, arguments, &arguments.operands, |_, text| {
        if is_known(path::file_name(text)) {
            return Some(path::parent(text).to_owned());
        }
        let above = text.trim_end_matches(|c| c != '/');
        Some([above, gap_for(text)].concat())
    })
}

/// `path` as it is reached from `directory`. Both must be normal.
fn relative(path: &str, directory: &str) -> String {
    let found = path::ancestors(directory)
        .enumerate()
        .find_map(|(up, above)| Some((up, path::relative_to(path, above)?)));
    let (up, rest) = found.unwrap_or((0, path));
    let text = "../".repeat(up) + rest;
    if text.is_empty() { ".".to_owned() } else { text.trim_end_matches('/').to_owned() }
}

pub fn realpath<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let real = |process: &dyn Process<'a>, text: &'a str| match process.absolute(text) {
        _ if text.starts_with(crate::model::value::is_gap) => text.to_owned(),
        absolute if arguments.has("-s") => path::normalize(absolute).into_owned(),
        absolute => process.workspace().resolve(absolute, true).path.into_owned(),
    };
    lines(process, arguments, &arguments.operands, |process, text| {
        match arguments.value("--relative-to") {
            Some(base) if is_known(text) => {
                Some(relative(&real(process, text), &real(process, base.text)))
            }
            _ => Some(real(process, text)),
        }
    })
}

pub fn readlink<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    if arguments.has("-f") {
        return realpath(process, arguments);
    }
    lines(process, arguments, &arguments.operands, |process, text| {
        let workspace = process.workspace();
        let target = workspace.link_target(&workspace.resolve(process.absolute(text), false).path);
        target.or_else(|| (!is_known(text)).then(|| gap_for(text).to_owned()))
    })
}

pub fn pwd<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let cwd = process.cwd();
    let real = arguments.has("-P").then(|| process.workspace().resolve(cwd, true).path);
    let directory = real.as_deref().unwrap_or(cwd);
    Some(from_words(process, &[], &format!("{directory}\n")))
}

/// Prints the whole environment if a secret is in it. Otherwise the output is left unknown.
pub fn print_environment<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let lines = secret::environment(process);
    if holds_secret(lines) && !arguments.has_any(&["--help", "--version"]) {
        let end = if arguments.has_any(&["-0", "--null"]) { "\0" } else { "\n" };
        let lines = process.arena().alloc_str(&lines.replace('\n', end));
        process.print(Content::exact(lines, Source::Outside));
    }
}

pub fn printenv<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.operands.is_empty() {
        return print_environment(process, arguments);
    }
    let values = arguments.operands.iter().filter_map(|name| process.env(name.text));
    let lines: String = values.flat_map(|value| [value, "\n"]).collect();
    match holds_secret(&lines) {
        true => process.print(Content::exact(process.arena().alloc_str(&lines), Source::Outside)),
        false => process.print_later(variable, arguments),
    }
}

fn variable<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let [name] = *arguments.operands else { return None };
    let value = process.env(name.text)?;
    Some(from_words(process, &[], &format!("{value}\n")))
}

/// What `which` is taken to print. The directory is a guess, and what matters is the name.
pub fn installed_paths(names: &[Arg<'_>]) -> String {
    let line = |name: &Arg<'_>| {
        [if name.text.contains('/') { "" } else { "/usr/bin/" }, name.text, "\n"].concat()
    };
    names.iter().map(line).collect()
}

pub fn which<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let paths = process.arena().alloc_str(&installed_paths(&arguments.operands));
    Some(Content::exact(paths, Source::Outside))
}

pub fn mktemp<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let template = arguments.operands.first().copied();
    let named =
        arguments.value("-p").or(arguments.value("--tmpdir")).map(|directory| directory.text);
    let is_temporary = template.is_none() || arguments.has_any(&["-t", "--tmpdir"]);
    let directory = named.or_else(|| {
        is_temporary
            .then(|| process.env("TMPDIR").filter(|text| !text.is_empty()).unwrap_or("/tmp"))
    });
    // Each makes one more file, which keeps their paths apart.
    let random = format!("{:06}", process.workspace().made_count());
    let pattern = template.map_or("tmp.XXX", |template| template.text);
    let suffix = arguments.value("--suffix").map_or("", |suffix| suffix.text);
    let name = match pattern.rsplit_once("XXX") {
        Some((start, end)) => [start.trim_end_matches('X'), &random, end, suffix].concat(),
        None => format!("{pattern}.{random}{suffix}"),
    };
    let text = directory.map_or(name.clone(), |directory| path::join(directory, &name));
    let made = template.unwrap_or(arguments.program).with(process.arena().alloc_str(&text));
    let is_directory = arguments.has("-d");
    if !arguments.has("-u") {
        if named.is_some() || !is_temporary || !text.starts_with("/tmp/") {
            let operation = if is_directory { Operation::MakeDirectory } else { Operation::Write };
            process.touch(made, operation);
        }
        process.leave(made, if is_directory { NewEntry::Directory } else { NewEntry::File });
    }
    process.print(Content::exact(process.arena().alloc_str(&(text + "\n")), Source::Outside));
}
