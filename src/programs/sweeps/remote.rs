//! Copies that may cross the network: `rsync` and `scp`.

use std::rc::Rc;

use super::copy::{Transfer, landing};
use super::wildcard::{Truth, Wildcard};
use super::{below, ignoring, kind_of, list_file, names_directory, narrowing, quote};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::{self, Arg};
use crate::workspace::sweep::{
    Entry, Exclusion, Follow, IgnoreFiles, IgnoreSources, Narrowing, Sweep,
};
use crate::workspace::{Kind, NewEntry};

static EXCLUSION: Exclusion = Exclusion {
    lead: "",
    option: |unwanted| format!("--exclude={}", quote(&unwanted.path("/"))),
    root: Some(|root, _| if root.ends_with('/') { "" } else { path::file_name(root) }),
};

/// An operand's path, and whether it is on this machine.
fn locate(operand: Arg<'_>) -> (Arg<'_>, bool) {
    match operand.text.split_once(':') {
        Some((host, path)) if !host.contains('/') && !host.is_empty() => {
            let is_own = matches!(host.rsplit('@').next(), Some("localhost" | "127.0.0.1"));
            (operand.with(path), is_own && path.starts_with('/') && !path.starts_with("//"))
        }
        _ => (operand, true),
    }
}

/// Reports a copy of which either end may be on another machine.
fn send<'a>(
    process: &mut dyn Process<'a>,
    transfer: &Transfer<'a>,
    source: Option<Arg<'a>>,
    landing: Option<Arg<'a>>,
) {
    match (source, landing) {
        (Some(source), Some(landing)) => transfer.apply(process, source, landing),
        (Some(source), None) => process.sweep(source, &transfer.sweep),
        (None, Some(landing)) if transfer.sweep.max_depth > 0 && landing.text.ends_with('/') => {
            process.touch(landing, Operation::MakeDirectory);
            process.leave(landing, NewEntry::Directory);
        }
        (None, Some(landing)) => {
            let reads = transfer.reads(kind_of(process, landing, false));
            process.touch(landing, if reads { Operation::Edit } else { Operation::Write });
        }
        (None, None) => {}
    }
}

pub fn scp<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let Some((&target, sources)) = arguments.operands.split_last() else { return };
    let (target, target_is_local) = locate(target);
    let mut transfer = Transfer::new(Sweep::everything(Operation::Read).following(Follow::Always));
    transfer.sweep.max_depth = if arguments.has("-r") { usize::MAX } else { 0 };
    for (source, is_local) in sources.iter().map(|&source| locate(source)) {
        let is_directory = names_directory(process, target);
        let landing = landing(process, source, target, is_directory);
        send(process, &transfer, is_local.then_some(source), target_is_local.then_some(landing));
    }
}

pub fn rsync<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let Some((&target, sources)) = arguments.operands.split_last() else { return };
    let only_lists = sources.is_empty() || arguments.has_any(&["-n", "--list-only"]);
    if only_lists && !arguments.has("-c") {
        let listed = if sources.is_empty() { &arguments.operands[..] } else { sources };
        let local = listed.iter().map(|&source| locate(source)).filter(|(_, is_local)| *is_local);
        return local.for_each(|(source, _)| process.touch(source, Operation::List));
    }
    let (target, target_is_local) = locate(target);
    let target = (target_is_local && !only_lists).then_some(target);
    let filters = Rc::new(Filters::new(process, arguments));
    let after_program = narrowing(process, arguments, &EXCLUSION, sources);
    let narrowing = Narrowing { after: arguments.program, ..after_program };
    let run = Rsync { arguments, filters, target, narrowing };
    for (source, is_local) in sources.iter().map(|&source| locate(source)) {
        let Some(list) = arguments.value("--files-from") else {
            let name = match source.text.split_once("/./") {
                _ if !arguments.has("-R") => path::file_name(source.text),
                Some((_, kept)) => kept,
                None => source.text,
            };
            let brings_contents = source.text.ends_with('/') && !arguments.has("-R");
            let name = if brings_contents || matches!(name, "." | "..") { "" } else { name };
            run.copy(process, source, is_local, name.trim_start_matches("./").trim_matches('/'));
            continue;
        };
        for name in list_file(process, list, if arguments.has("-0") { '\0' } else { '\n' }) {
            let file = name.with(below(process, source, name.text).text);
            run.copy(process, file, is_local, name.text);
        }
    }
}

struct Rsync<'r, 'a> {
    arguments: &'r Arguments<'a>,
    filters: Rc<Filters<'a>>,
    /// `None` if nothing is written on this machine.
    target: Option<Arg<'a>>,
    narrowing: Narrowing<'a>,
}

impl<'a> Rsync<'_, 'a> {
    /// `name` is the source's path within the transfer; empty if only its contents are sent.
    fn copy(&self, process: &mut dyn Process<'a>, source: Arg<'a>, is_local: bool, name: &'a str) {
        let arguments = self.arguments;
        let kind = if is_local { kind_of(process, source, true) } else { None };
        let is_tree = kind == Some(Kind::Directory) || name.is_empty();
        if kind.is_some() && !name.is_empty() && self.filters.decide(name, is_tree) == Some(false) {
            return;
        }
        let follows = arguments.has_any(&["-L", "-k", "--copy-unsafe-links"]);
        let mut all =
            Sweep::everything(Operation::Read).following(Follow::Never).following_all(follows);
        let recursive =
            arguments.has("-r") || (arguments.has("-a") && !arguments.has("--files-from"));
        if !recursive || arguments.has("--no-r") {
            all.max_depth = usize::from(arguments.has("-d") && name.is_empty());
        }
        let filters = Rc::clone(&self.filters);
        let mut sweep = match filters.merged.clone() {
            Some(files) => all.clone().obeying(files, move |entry, ignored| {
                filters.decide_below(name, entry).unwrap_or(ignored != Some(true))
            }),
            None if filters.rules.is_empty() => all.clone(),
            None => {
                all.clone().filtered(move |entry| filters.decide_below(name, entry) != Some(false))
            }
        };
        sweep.narrowing = Some(self.narrowing);
        let landing = self.target.map(|target| {
            let goes_inside = is_tree
                || arguments.operands.len() > 2
                || arguments.has_any(&["-R", "--files-from"])
                || names_directory(process, target);
            if goes_inside { below(process, target, name) } else { target }
        });
        let as_removal = |sweep: &Sweep<'a>| sweep.clone().doing(Operation::Remove);
        let deletes = arguments.has_any(&["--delete", "--delete-excluded"]);
        if let Some(landing) = landing.filter(|_| deletes && (is_tree || kind.is_none())) {
            // What the source has too is overwritten instead, which needs the same.
            let doomed = if arguments.has("--delete-excluded") { &all } else { &sweep };
            process.sweep(landing, &as_removal(doomed).following(Follow::Root));
        }
        if is_local && !arguments.has("-n") && arguments.has("--remove-source-files") {
            process.sweep(source, &as_removal(&sweep));
        }
        self.use_other_trees(process, name, &sweep);
        // The old file is the basis of the delta, and is opened even where none is computed.
        let reads_new = arguments.has("--inplace");
        let transfer =
            Transfer { replaces_links: true, reads_old: true, reads_new, ..Transfer::new(sweep) };
        send(process, &transfer, is_local.then_some(source), landing);
    }

    /// Reports the trees that files are compared with, and then copied or hard-linked from.
    fn use_other_trees(&self, process: &mut dyn Process<'a>, name: &str, sweep: &Sweep<'a>) {
        let Some(target) = self.target else { return };
        let target = process.workspace().resolve(process.absolute(target.text), true).path;
        for given in &self.arguments.options {
            let (operation, tree) = match (given.name, given.value) {
                // The new name could be written through.
                ("--link-dest", Some(tree)) => (Operation::Edit, tree),
                ("--copy-dest" | "--compare-dest", Some(tree)) => (Operation::Read, tree),
                _ => continue,
            };
            // A relative one starts at the destination, which may not exist yet.
            let joined = path::join(&target, tree.text);
            let tree = tree.with(process.arena().alloc_str(&path::normalize(&joined)));
            let mut sweep = sweep.clone().doing(operation);
            sweep.narrowing = None;
            process.sweep(below(process, tree, name), &sweep.following(Follow::Root));
        }
    }
}

struct Rule<'a> {
    pattern: Wildcard<'a>,
    includes: bool,
    is_anchored: bool,
    directories_only: bool,
}

/// `rsync`'s filter rules, of which the first that matches decides.
#[derive(Default)]
struct Filters<'a> {
    rules: Vec<Rule<'a>>,
    /// The files of exclusions that are looked for in each directory.
    merged_names: Vec<&'a str>,
    merged: Option<Rc<IgnoreFiles<'a>>>,
}

impl<'a> Filters<'a> {
    fn new(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Self {
        let mut filters = Self::default();
        for given in &arguments.options {
            let Some(value) = given.value else { continue };
            let includes = given.name.starts_with("--include");
            match given.name {
                "--include" | "--exclude" => filters.add_signed(value.text, includes),
                "--include-from" | "--exclude-from" => {
                    let lines = list_file(process, value, '\n');
                    lines.iter().for_each(|line| filters.add_signed(line.text, includes));
                }
                "-f" => match value.text.split_once([' ', '_']) {
                    Some(("." | "merge", file)) => {
                        process.touch(value.with(file), Operation::Read);
                        let lines = list_file(process, value.with(file), '\n');
                        lines.iter().for_each(|line| filters.add_rule(line.text));
                    }
                    _ => filters.add_rule(value.text),
                },
                _ => {}
            }
        }
        if arguments.has("-C") {
            [".git/", ".hg/", ".svn/", "CVS"].iter().for_each(|name| filters.add(name, false));
        }
        if !filters.merged_names.is_empty() {
            let sources =
                IgnoreSources { names: filters.merged_names.clone(), ..Default::default() };
            filters.merged = Some(Rc::new(ignoring::open(process, arguments, sources)));
        }
        filters
    }

    fn add_signed(&mut self, text: &'a str, includes: bool) {
        match text.split_at_checked(2) {
            Some((sign @ ("+ " | "- "), pattern)) => self.add(pattern, sign == "+ "),
            _ if text == "!" => self.rules.clear(),
            _ => self.add(text, includes),
        }
    }

    fn add_rule(&mut self, rule: &'a str) {
        match rule.split_once([' ', '_']).unwrap_or((rule, "")) {
            ("-" | "exclude" | "H" | "hide", pattern) => self.add(pattern, false),
            ("+" | "include" | "S" | "show", pattern) => self.add(pattern, true),
            (":-" | ":e-" | ":-e" | "dir-merge,-", name) => self.merged_names.push(name),
            ("!" | "clear", _) => self.rules.clear(),
            // A rule with modifiers may include anything.
            (kind, _) if kind.starts_with('+') || !value::is_known(kind) => self.add("*", true),
            _ => {}
        }
    }

    fn add(&mut self, text: &'a str, includes: bool) {
        if let Some(directory) = text.strip_suffix("/***") {
            self.add(directory.trim_end_matches("/***"), includes);
        }
        let text = text.strip_suffix("***").map_or(text, |kept| &text[..kept.len() + 2]);
        // `**` crosses slashes anywhere in a name. Doubt goes to the side of sending the file.
        let pattern = Wildcard::new(text.trim_matches('/'))
            .stopping_at_slash(!includes || !text.contains("**"));
        let (is_anchored, directories_only) = (text.starts_with('/'), text.ends_with('/'));
        self.rules.push(Rule { pattern, includes, is_anchored, directories_only });
    }

    fn decide(&self, path: &str, is_directory: bool) -> Option<bool> {
        let rule = self.rules.iter().find(|rule| {
            let matches = rule.pattern.matches_path(path, rule.is_anchored);
            (is_directory || !rule.directories_only)
                && matches >= if rule.includes { Truth::Maybe } else { Truth::Yes }
        });
        rule.map(|rule| rule.includes)
    }

    fn decide_below(&self, root_name: &str, entry: &Entry<'_>) -> Option<bool> {
        let path = path::join(root_name, entry.relative);
        self.decide(path.trim_start_matches('/'), entry.is_directory())
    }
}
