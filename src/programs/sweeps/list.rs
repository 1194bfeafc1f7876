//! Programs that show only names and sizes. The table says what they need; this is what they print.

use super::tree_walk::{Listing, Next, each_entry, unknown_below};
use super::wildcard::{Truth, Wildcard, excludes, may_select, wildcards};
use super::{ignoring, kind_of, number, or_here};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::value::{Content, UNKNOWN};
use crate::workspace::Kind;
use crate::workspace::sweep::{Entry, Follow, Sweep};

pub fn ls<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    process.print_later(print_ls, arguments);
}

pub fn du<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    process.print_later(print_du, arguments);
}

pub fn tree<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    process.print_later(print_tree, arguments);
}

fn print_ls<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Content<'a>> {
    let is_long = arguments.has_any(&["-l", "-g", "-o", "-n", "--full-time"]);
    let count = |options: &[&str]| options.iter().filter(|option| arguments.has(option)).count();
    let columns = count(&["-i", "-s"]) + if is_long { 8 - count(&["-g", "-o"]) } else { 0 };
    let before = [UNKNOWN, " "].concat().repeat(columns);
    let quote = if arguments.has("-Q") { "\"" } else { "" };
    let end = if arguments.has("--zero") { "\0" } else { "\n" };
    let marks_directories = arguments.has_any(&["-F", "-p", "--file-type"]);
    let mut listing = Listing::default();
    let add = |listing: &mut Listing<'a>, process: &dyn Process<'a>, name: &str, kind| {
        let mark = if marks_directories && kind == Some(Kind::Directory) { "/" } else { "" };
        listing.add(process, &[&before, quote, name, quote, mark, end]);
    };

    let shows_hidden = arguments.has_any(&["-a", "-A", "-f"]);
    let mut ignored = wildcards(arguments.values("-I"));
    ignored.extend(wildcards(arguments.values("--hide").filter(|_| !shows_hidden)));
    let mut sweep = Sweep::everything(Operation::List).filtered(move |entry| {
        (shows_hidden || !ignoring::is_hidden(entry)) && !excludes(&ignored, entry.name)
    });
    sweep.follow = if arguments.has("-L") { Follow::Always } else { Follow::Root };
    sweep.max_depth = if arguments.has("-R") { usize::MAX } else { 1 };
    let has_headings = arguments.has("-R") || arguments.operands.len() > 1;
    for root in or_here(arguments, &arguments.operands) {
        let kind = kind_of(process, root, true);
        // A missing name may be there by the time that `ls` runs, unless it is a glob with no match.
        if kind.is_none() && root.text.contains('*') {
            continue;
        }
        if arguments.has("-d") || kind != Some(Kind::Directory) {
            add(&mut listing, process, root.text, kind);
        }
        if arguments.has("-d") || kind == Some(Kind::File) {
            continue;
        }
        let is_whole = each_entry(process, root, root.text, &sweep, |process, entry| {
            if entry.depth > 0 {
                add(&mut listing, process, entry.name, Some(entry.kind));
            }
            if entry.is_directory() && entry.depth < sweep.max_depth && has_headings {
                listing.add(process, &[&entry.spelled(), ":\n"]);
            }
            Next::Enter
        });
        let dots = if arguments.has_any(&["-a", "-f"]) { &[".", ".."][..] } else { &[] };
        for name in dots.iter().chain((!is_whole).then_some(&UNKNOWN)) {
            add(&mut listing, process, name, None);
        }
    }
    Some(listing.into_content())
}

fn print_du<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Content<'a>> {
    let excluded = wildcards(arguments.values("--exclude"));
    let mut sweep = Sweep::everything(Operation::List).filtered(move |entry| {
        !excluded.iter().any(|pattern| pattern.matches_tail(&entry.spelled()) == Truth::Yes)
    });
    sweep.follow = if arguments.has("-L") { Follow::Always } else { Follow::Never };
    sweep.max_depth =
        number(arguments, "-d").unwrap_or(if arguments.has("-s") { 0 } else { usize::MAX });
    let shown = |entry: &Entry<'_>| entry.depth == 0 || entry.is_directory() || arguments.has("-a");
    let around = [&*[UNKNOWN, "\t"].concat(), if arguments.has("-0") { "\0" } else { "\n" }];
    Some(paths(process, arguments, &sweep, around, shown))
}

/// Only the bare paths of `tree -fi` are of use to another program.
fn print_tree<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Content<'a>> {
    if !arguments.has("-f") || !arguments.has("-i") {
        return None;
    }
    let alternatives = |option| -> Vec<_> {
        arguments.values(option).flat_map(|all| all.text.split('|')).map(Wildcard::new).collect()
    };
    let (ignored, wanted, shows_hidden) =
        (alternatives("-I"), alternatives("-P"), arguments.has("-a"));
    let mut sweep = Sweep::everything(Operation::List).filtered(move |entry| {
        (shows_hidden || !ignoring::is_hidden(entry))
            && !excludes(&ignored, entry.name)
            && (entry.is_directory() || may_select(&wanted, entry.name))
    });
    sweep.follow = if arguments.has("-l") { Follow::Always } else { Follow::Root };
    sweep.max_depth = number(arguments, "-L").unwrap_or(usize::MAX);
    let shown = |entry: &Entry<'_>| entry.is_directory() || !arguments.has("-d");
    Some(paths(process, arguments, &sweep, ["", "\n"], shown))
}

fn paths<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    sweep: &Sweep<'a>,
    [before, after]: [&str; 2],
    shown: impl Fn(&Entry<'_>) -> bool,
) -> Content<'a> {
    let mut listing = Listing::default();
    for root in or_here(arguments, &arguments.operands) {
        let is_whole = each_entry(process, root, root.text, sweep, |process, entry| {
            if shown(entry) {
                listing.add(process, &[before, &entry.spelled(), after]);
            }
            Next::Enter
        });
        if !is_whole {
            listing.add(process, &[before, &unknown_below(root.text), after]);
        }
    }
    listing.into_content()
}
