//! `cmd`'s file commands, and the Windows programs that take options in the same way.

use crate::follow::text::split_extension;
use crate::follow::{Arguments, Process};
use crate::languages::windows::{self, act_like, below, expand, kind_of, name_pattern, own_path};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::secret_gap::{holds_secret, is_secret};
use crate::model::value::{Arg, Content, Source, is_known};
use crate::workspace::sweep::{Follow, Sweep};
use crate::workspace::{Kind, NewEntry};

/// A command's `/x` options and its operands.
pub struct Words<'a> {
    options: Vec<Arg<'a>>,
    pub operands: Vec<Arg<'a>>,
}

impl<'a> Words<'a> {
    /// A word that starts with `/` is an option, unless a directory of that name exists.
    pub fn of(process: &dyn Process<'a>, words: &[Arg<'a>]) -> Self {
        let (mut options, mut operands) = (Vec::new(), Vec::new());
        for &word in words {
            let slash = word.text.get(1..).and_then(|rest| rest.find('/'));
            let top = slash.filter(|&at| at > 0).map(|at| &word.text[..=at]);
            let is_path = !word.text.starts_with('/')
                || top.is_some_and(|top| kind_of(process, top).is_some());
            match word.text.trim_start_matches('/') {
                _ if is_path => operands.push(word),
                valued if valued.contains(':') => options.push(word.with(valued)),
                bundle => options.extend(bundle.split('/').map(|name| word.with(name))),
            }
        }
        Self { options, operands }
    }

    fn has(&self, name: &str) -> bool {
        self.options.iter().any(|option| option.text.eq_ignore_ascii_case(name))
    }

    /// The values of `/name:value`.
    fn values(&self, name: &str) -> impl Iterator<Item = Arg<'a>> {
        self.options.iter().filter_map(move |option| {
            let (given, value) = option.text.split_once(':')?;
            given.eq_ignore_ascii_case(name).then(|| option.with(value))
        })
    }
}

type Model = for<'a> fn(&mut dyn Process<'a>, &Words<'a>);

/// `find` and `sort` are Windows' own here, and not the POSIX programs.
pub const COMMANDS: [(&str, Model); 11] = [
    ("type more", |process, words| act_on_each(process, "cat", &words.operands)),
    ("find", |process, words| {
        touch_all(process, words.operands.get(1..).unwrap_or_default(), Operation::Read)
    }),
    ("sort", |process, words| {
        let inputs = words.operands.len().saturating_sub(usize::from(words.has("o")));
        touch_all(process, &words.operands[..inputs], Operation::Read);
        touch_all(process, &words.operands[inputs..], Operation::Write);
    }),
    ("dir", list),
    ("del erase", delete),
    ("rd rmdir", |process, words| act_on_each(process, "rm -r", &words.operands)),
    ("md mkdir", |process, words| {
        each(process, &words.operands, &mut |process, directory| {
            process.touch(directory, Operation::MakeDirectory);
            process.leave(directory, NewEntry::Directory);
        });
    }),
    ("copy", |process, words| transfer(process, words, "cp")),
    ("move", |process, words| transfer(process, words, "mv")),
    ("ren rename", rename),
    ("mklink", |process, words| {
        if let [link, target] = words.operands[..] {
            let paths = [target, link].map(|word| own(process, word));
            act_like(process, if words.has("h") { "ln" } else { "ln -s" }, &paths);
        }
    }),
];

pub fn own<'a>(process: &dyn Process<'a>, word: Arg<'a>) -> Arg<'a> {
    word.with(own_path(process, word.text))
}

/// Only `*` and `?` are wildcards here, and `x.*` also matches `x`.
pub fn matches<'a>(process: &mut dyn Process<'a>, word: Arg<'a>) -> Vec<Arg<'a>> {
    let word = own(process, word);
    if !word.text.contains(['*', '?']) || !is_known(word.text) {
        return Vec::from_iter((!word.text.eq_ignore_ascii_case("nul")).then_some(word));
    }
    let text = process.arena().alloc_str(&word.text.replace('[', "`["));
    let bare = text.strip_suffix(".*").map(|bare| expand(process, word.with(bare), true));
    [expand(process, word.with(text), true), bare.unwrap_or_default()].concat()
}

fn each<'a>(
    process: &mut dyn Process<'a>,
    words: &[Arg<'a>],
    act: &mut dyn FnMut(&mut dyn Process<'a>, Arg<'a>),
) {
    for &word in words {
        matches(process, word).into_iter().for_each(|file| act(process, file));
    }
}

fn act_on_each<'a>(process: &mut dyn Process<'a>, command: &'static str, words: &[Arg<'a>]) {
    each(process, words, &mut |process, file| act_like(process, command, &[file]));
}

/// A directory and the names wanted in it. A directory alone stands for all of its own.
fn split<'a>(process: &dyn Process<'a>, word: Arg<'a>) -> (Arg<'a>, &'a str) {
    let word = own(process, word);
    match kind_of(process, word.text) {
        Some(Kind::Directory) => (word, "*"),
        _ => (word.with(path::parent(word.text)), path::file_name(word.text)),
    }
}

/// The files that a word names, in its directory or at any depth below it.
pub fn find<'a>(process: &mut dyn Process<'a>, word: Arg<'a>, kind: &'a str, is_deep: bool) {
    let (directory, name) = split(process, word);
    let (depth, format) = if is_deep { ("1000", "%p\\n") } else { ("1", "%f\\n") };
    let name = if name == "*.*" { "*" } else { name };
    let scope = ["find", process.absolute(directory.text), "-mindepth", "1", "-maxdepth", depth];
    let argv = scope.into_iter().chain(["-type", kind, "-iname", name, "-printf", format]);
    process.spawn(&Vec::from_iter(argv.map(|text| word.with(text))));
}

fn touch_all<'a>(process: &mut dyn Process<'a>, words: &[Arg<'a>], operation: Operation) {
    each(process, words, &mut |process, file| process.touch(file, operation));
}

fn touch_at_any_depth<'a>(process: &mut dyn Process<'a>, words: &[Arg<'a>], operation: Operation) {
    for &word in words {
        let found = process.capture(&mut |process| find(process, word, "f,l", true));
        found.records('\n').for_each(|file| process.touch(word.with(file).as_listed(), operation));
    }
}

fn list<'a>(process: &mut dyn Process<'a>, words: &Words<'a>) {
    let here = [Arg { text: ".", ..Arg::default() }];
    for &word in if words.operands.is_empty() { &here[..] } else { &words.operands } {
        find(process, word, "f,l,d", words.has("s"));
    }
}

fn delete<'a>(process: &mut dyn Process<'a>, words: &Words<'a>) {
    for &word in &words.operands {
        let (directory, name) = split(process, word);
        let files = if name == "*" { below(process.arena(), directory, name) } else { word };
        if words.has("s") {
            touch_at_any_depth(process, &[files], Operation::Remove);
            continue;
        }
        for file in matches(process, files) {
            if kind_of(process, file.text) != Some(Kind::Directory) {
                process.touch(file, Operation::Remove);
            }
        }
    }
}

fn transfer<'a>(process: &mut dyn Process<'a>, words: &Words<'a>, command: &'static str) {
    let (target, sources) = match &words.operands[..] {
        [] => return,
        [only] => (only.with("."), &words.operands[..]),
        [sources @ .., target] => (own(process, *target), sources),
    };
    for source in sources.iter().flat_map(|word| word.text.split('+').map(|text| word.with(text))) {
        let source = match split(process, source) {
            _ if source.text.is_empty() => continue,
            _ if source.text.eq_ignore_ascii_case("nul") => {
                process.write_file(target, Content::exact("", Source::Call), false);
                continue;
            }
            (directory, "*") if command == "cp" => below(process.arena(), directory, "*"),
            _ => source,
        };
        each(process, &[source], &mut |process, file| act_like(process, command, &[file, target]));
    }
}

fn rename<'a>(process: &mut dyn Process<'a>, words: &Words<'a>) {
    let [old, new] = words.operands[..] else { return };
    each(process, &[old], &mut |process, file| {
        let (stem, _) = split_extension(path::file_name(file.text));
        let name = process.arena().alloc_str(&new.text.replacen('*', stem, 1));
        windows::rename(process, file, new.with(name));
    });
}

pub fn findstr<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let words = Words::of(process, arguments.raw);
    let has_pattern = words.values("c").chain(words.values("g")).next().is_some();
    let mut files = words.operands.get(usize::from(!has_pattern)..).unwrap_or_default().to_vec();
    for list in words.values("f").map(|list| own(process, list)).collect::<Vec<_>>() {
        let names = process.contents(list).unwrap_or(Content::unknown());
        files.extend(names.records('\n').map(|name| list.with(name.trim_end())));
    }
    let lists = Vec::from_iter(words.values("f").chain(words.values("g")));
    touch_all(process, &lists, Operation::Read);
    for list in words.values("d") {
        for directory in list.text.split([';', ',']).map(|text| list.with(text)) {
            let arena = process.arena();
            let inside = files.iter().map(|file| below(arena, directory, file.text));
            touch_all(process, &Vec::from_iter(inside), Operation::Read);
        }
    }
    // Its switches bundle, as in `/spin`.
    let has_s = |option: &Arg<'a>| !option.text.contains(':') && option.text.contains(['s', 'S']);
    let touch = if words.options.iter().any(has_s) { touch_at_any_depth } else { touch_all };
    touch(process, &files, Operation::Read);
    if files.is_empty() && !process.secrets().is_empty() {
        let patterns = words.values("c").chain(words.operands.iter().copied());
        let patterns =
            Vec::from_iter(patterns.flat_map(|it| it.text.split(' ')).map(str::to_lowercase));
        let is_inverted =
            words.options.iter().any(|it| !it.text.contains(':') && it.text.contains(['v', 'V']));
        pass_on_secret_lines(process, &patterns, is_inverted);
    }
}

/// Prints the input's lines with a secret that a search for any of `patterns` may choose.
fn pass_on_secret_lines(process: &mut dyn Process<'_>, patterns: &[String], is_inverted: bool) {
    let is_plain = |pattern: &String| pattern.chars().all(|c| c.is_alphanumeric() || c == '_');
    let may_be_chosen = |line: &str| {
        let is_found = patterns.iter().any(|pattern| line.to_lowercase().contains(pattern));
        // A search of a bare value is aimed at the value itself.
        is_found != is_inverted || line.starts_with(is_secret) || !patterns.iter().all(is_plain)
    };
    let input = process.stdin();
    let lines = input.pieces.iter().flat_map(|piece| piece.split_inclusive('\n'));
    let lines = Vec::from_iter(lines.filter(|line| holds_secret(line) && may_be_chosen(line)));
    if !lines.is_empty() {
        process.print(Content::any_of(lines, input.source));
    }
}

/// Copies what `sweep` reaches in `source` into `target`.
fn copy_tree<'a>(
    process: &mut dyn Process<'a>,
    source: Arg<'a>,
    target: Arg<'a>,
    mut sweep: Sweep<'a>,
    is_deep: bool,
) {
    sweep.max_depth = if is_deep { usize::MAX } else { 1 };
    let sweep =
        sweep.filtered(move |entry| is_deep || !entry.is_directory()).following(Follow::Always);
    let landing = Some(process.absolute(target.text)).filter(|path| is_known(path));
    process.sweep(source, &sweep.landing_at(landing));
    process.touch(target, Operation::MakeDirectory);
}

pub fn xcopy<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let words = Words::of(process, arguments.raw);
    let (Some(&source), false) = (words.operands.first(), words.has("l")) else { return };
    let is_deep = words.has("s") || words.has("e");
    let (directory, name) = split(process, source);
    if !is_deep && name != "*" {
        return transfer(process, &words, "cp");
    }
    let target = words.operands.get(1).map_or(source.with("."), |&word| own(process, word));
    let wanted = name_pattern(name);
    let sweep = Sweep::everything(Operation::Read)
        .filtered(move |entry| entry.is_directory() || wanted.matches(entry.name));
    copy_tree(process, directory, target, sweep, is_deep);
}

pub fn robocopy<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let words = Words::of(process, arguments.raw);
    let logs = ["log", "log+", "unilog", "unilog+"].into_iter().flat_map(|name| words.values(name));
    touch_all(process, &Vec::from_iter(logs), Operation::Write);
    let ([source, target, ..], false) = (&words.operands[..], words.has("l")) else { return };
    // The names after `/XF` and `/XD` are left out, and the others are wanted.
    let (mut lists, mut current) = ([Vec::new(), Vec::new(), Vec::new()], 0);
    for word in arguments.raw.iter().filter(|word| ![source, target].contains(word)) {
        match word.text.to_ascii_lowercase().trim_start_matches('/') {
            "xf" => current = 1,
            "xd" => current = 2,
            _ if word.text.starts_with('/') => current = 0,
            _ if current > 0 && !is_known(word.text) => {}
            _ => lists[current].push(name_pattern(word.text)),
        }
    }
    let sweep = Sweep::everything(Operation::Read).filtered(move |entry| {
        let is_in = |list: usize| lists[list].iter().any(|pattern| pattern.matches(entry.name));
        if entry.is_directory() {
            !is_in(2)
        } else {
            (lists[0].is_empty() || is_in(0)) && !is_in(1)
        }
    });
    let (source, target) = (own(process, *source), own(process, *target));
    if words.has("mir") || words.has("purge") {
        process.sweep(target, &sweep.clone().doing(Operation::Write));
    }
    if words.has("mov") || words.has("move") {
        process.sweep(source, &sweep.clone().doing(Operation::Write));
    }
    copy_tree(process, source, target, sweep, ["s", "e", "mir"].iter().any(|name| words.has(name)));
}
