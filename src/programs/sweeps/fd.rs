//! `fd`.

use super::exec::{Matches, own_kind};
use super::tree_walk::{Listing, Next, each_entry, unknown_below};
use super::wildcard::{Truth, Wildcard};
use super::{ignoring, last_of, number, or_here};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::value::{self, Arg, Content};
use crate::model::{path, posix_regex};
use crate::programs::table;
use crate::workspace::Kind;
use crate::workspace::sweep::{Entry, Globs, Sweep};

const PLACEHOLDERS: [&str; 5] = ["{//}", "{/.}", "{/}", "{.}", "{}"];

pub fn fd<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has_any(&["--help", "-V"]) {
        return;
    }
    let Some(runs) = arguments.options.iter().find(|given| is_run_option(given.name)) else {
        roots(arguments).into_iter().for_each(|root| process.touch(root, Operation::List));
        return process.print_later(print, arguments);
    };
    let tail = &arguments.operands[runs.position..];
    let (commands, late): (Vec<_>, Vec<_>) = (tail.split(|word| word.text == ";").enumerate())
        .filter(|(_, words)| !words.is_empty())
        .partition(|(index, words)| *index == 0 || is_run_option(words[0].text));
    if !late.is_empty() {
        // Options may follow a command's `;`, and are moved to where the table reads them.
        let mut argv = vec![arguments.program];
        let head = &arguments.raw[..arguments.raw.len() - tail.len()];
        let Some((run_option, early)) = head.split_last() else { return };
        argv.extend(early.iter().chain(late[0].1).chain([run_option]));
        for (_, words) in commands.iter().chain(&late[1..]) {
            argv.extend(words.iter().copied().chain([arguments.program.with(";")]));
        }
        let argv = process.arena().alloc_slice_copy(&argv);
        table::run(process, "fd", argv);
        return;
    }
    roots(arguments).into_iter().for_each(|root| process.touch(root, Operation::List));
    let mut matches = Matches::default();
    each_match(process, arguments, true, |_, path, kind| matches.push(path, kind));
    let batched = runs.name == "-X";
    let paths = if batched { matches.all().collect() } else { matches.telling(process) };
    process.print(Content::any_of([], value::Source::Listing));
    for (index, words) in commands {
        let words = &words[usize::from(index > 0)..];
        for batch in paths.chunks(if batched { usize::MAX } else { 1 }) {
            if !words.is_empty() && !process.is_finished() {
                run(process, words, batch);
            }
        }
    }
}

fn is_run_option(word: &str) -> bool {
    matches!(word, "-x" | "--exec" | "-X" | "--exec-batch")
}

fn run<'a>(process: &mut dyn Process<'a>, words: &[Arg<'a>], paths: &[Arg<'a>]) {
    let has_placeholder = |word: &Arg<'_>| PLACEHOLDERS.iter().any(|p| word.text.contains(p));
    let arena = process.arena();
    let mut argv = Vec::new();
    for word in words {
        let fill = |path: &Arg<'a>| {
            let text = arena.alloc_str(&fill_placeholders(word.text, path.text));
            Arg { listed: word.text == "{}", ..word.with(text) }
        };
        if has_placeholder(word) { argv.extend(paths.iter().map(fill)) } else { argv.push(*word) }
    }
    if !words.iter().any(has_placeholder) {
        argv.extend(paths);
    }
    process.spawn(&argv);
}

fn fill_placeholders(word: &str, found: &str) -> String {
    let name = path::file_name(found);
    let extension = name.rfind('.').filter(|&dot| dot > 0).map_or("", |dot| &name[dot..]);
    let [stem, bare] = [name, found].map(|text| text.strip_suffix(extension).unwrap_or(text));
    let values = [path::parent(found), stem, name, bare, found];
    PLACEHOLDERS.iter().zip(values).fold(word.to_owned(), |word, (from, to)| word.replace(from, to))
}

/// The operands that are not part of a command.
fn own_operands<'o, 'a>(arguments: &'o Arguments<'a>) -> &'o [Arg<'a>] {
    let runs = arguments.options.iter().find(|given| is_run_option(given.name));
    &arguments.operands[..runs.map_or(arguments.operands.len(), |given| given.position)]
}

fn given_roots<'a>(arguments: &Arguments<'a>) -> Vec<Arg<'a>> {
    let operands = own_operands(arguments).iter().skip(1).copied();
    operands.chain(arguments.values("--search-path")).collect()
}

fn roots<'a>(arguments: &Arguments<'a>) -> Vec<Arg<'a>> {
    or_here(arguments, &given_roots(arguments))
}

fn print<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Content<'a>> {
    if arguments.has_any(&["-l", "--format"]) {
        return None;
    }
    let end = if arguments.has("-0") { "\0" } else { "\n" };
    let mut listing = Listing::default();
    each_match(process, arguments, arguments.has("-0"), |process, path, kind| {
        listing.add(process, &[path.text, if kind == Kind::Directory { "/" } else { "" }, end]);
    });
    Some(listing.into_content())
}

fn sweep<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Sweep<'a> {
    let follows = last_of(arguments, &["-L", "--no-follow"]) == Some("-L");
    let shows_hidden =
        matches!(last_of(arguments, &["-H", "-u", "--no-hidden"]), Some("-H" | "-u"));
    let sources = ignoring::sources(process, arguments, ".fdignore");
    let ignore_files = ignoring::open(process, arguments, sources);
    let excluded = Globs::from_lines(arguments.values("-E").map(|pattern| pattern.text));
    let mut sweep = Sweep::everything(Operation::List).following_all(follows);
    sweep.max_depth =
        (number(arguments, "-d").or(number(arguments, "--exact-depth"))).unwrap_or(usize::MAX);
    sweep.obeying(ignore_files, move |entry, ignored| {
        excluded.matched(entry.relative, entry.is_directory()) != Some(true)
            && !ignored.unwrap_or(!shows_hidden && ignoring::is_hidden(entry))
    })
}

/// A test of a name or path that passes whatever `pattern` may match.
fn matcher<'a>(arguments: &Arguments<'a>, pattern: &'a str) -> Box<dyn Fn(&str) -> bool + 'a> {
    let ignore_case = match last_of(arguments, &["-i", "-s"]) {
        Some(case) => case == "-i",
        None => !pattern.contains(char::is_uppercase),
    };
    if last_of(arguments, &["-g", "--regex"]) == Some("-g") {
        let glob = Wildcard::new(pattern).ignoring_case(ignore_case);
        let mut alternatives = Globs::default();
        alternatives.add(pattern, ignore_case);
        return Box::new(move |text| match pattern.contains('{') {
            true => alternatives.matched(text.trim_start_matches('/'), true).is_some(),
            false => pattern.is_empty() || glob.matches(text) != Truth::No,
        });
    }
    let expression = if arguments.has("-F") { regex::escape(pattern) } else { pattern.to_owned() };
    let regex = posix_regex::compile_translated(&expression, ignore_case);
    Box::new(move |text| regex.as_ref().is_none_or(|regex| regex.is_match(text)))
}

fn has_wanted_type(arguments: &Arguments<'_>, kind: Kind) -> bool {
    let mut wanted = arguments.values("-t").filter_map(|name| match name.text {
        "f" | "file" | "x" | "executable" => Some(Kind::File),
        "d" | "dir" | "directory" => Some(Kind::Directory),
        "l" | "symlink" => Some(Kind::Link),
        _ => None,
    });
    kind == Kind::Other
        || wanted.next().is_none_or(|first| first == kind || wanted.any(|other| other == kind))
}

fn has_wanted_extension(arguments: &Arguments<'_>, name: &str) -> bool {
    let ends_in = |extension: Arg<'_>| {
        let ending = [".", extension.text.trim_start_matches('.')].concat().to_lowercase();
        !value::is_known(&ending)
            || (name.len() > ending.len() && name.to_lowercase().ends_with(&ending))
    };
    !arguments.has("-e") || arguments.values("-e").any(ends_in)
}

/// Calls `take` with each path that may match. `with_dot` keeps `./` before an implicit root's.
fn each_match<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    with_dot: bool,
    mut take: impl FnMut(&mut dyn Process<'a>, Arg<'a>, Kind),
) {
    let sweep = sweep(process, arguments);
    let patterns =
        own_operands(arguments).first().copied().into_iter().chain(arguments.values("--and"));
    let matchers: Vec<_> = patterns.map(|pattern| matcher(arguments, pattern.text)).collect();
    let min_depth = number(arguments, "--min-depth").or(number(arguments, "--exact-depth"));
    let is_bare =
        given_roots(arguments).is_empty() && (!with_dot || arguments.has("--strip-cwd-prefix"));
    let wants_empty = arguments.values("-t").any(|name| matches!(name.text, "e" | "empty"));
    let (arena, workspace) = (process.arena(), process.workspace());
    let is_empty = |entry: &Entry<'_>| match entry.kind {
        Kind::Directory => workspace.children(entry.path).is_empty(),
        _ => workspace.metadata(entry.real).is_none_or(|found| found.size == 0),
    };
    for root in roots(arguments) {
        let absolute = path::normalize(process.absolute(root.text));
        let as_given = if is_bare { "" } else { root.text };
        let written = if arguments.has("-a") { &absolute } else { as_given };
        let found = |path: String| root.with(arena.alloc_str(&path)).as_listed();
        let is_whole = each_entry(process, root, written, &sweep, |process, entry| {
            let subject = if arguments.has("-p") { entry.walked } else { entry.name };
            if entry.depth >= min_depth.unwrap_or(1).max(1)
                && has_wanted_type(arguments, entry.kind)
                && has_wanted_extension(arguments, entry.name)
                && matchers.iter().all(|matches| matches(subject))
                && (!wants_empty || is_empty(entry))
            {
                take(process, found(entry.spelled()), own_kind(entry));
            }
            Next::Enter
        });
        if !is_whole {
            take(process, found(unknown_below(written)), Kind::File);
        }
    }
}
