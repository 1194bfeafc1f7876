//! What git prints, for the commands whose output others use as names, revisions or patches.

use rustc_hash::FxHashSet;

use super::invocation::Invocation;
use super::paths::Scope;
use super::selection::{
    CONTENT_FILTERS, SHOW, cleaned, compared, searched, searched_files, shows_contents, stashed,
    walk,
};
use crate::follow::{Arguments, Printer, Process};
use crate::model::access::Permission;
use crate::model::path;
use crate::model::value::{Arg, Content, OBSCURED, Source, UNKNOWN, is_known};
use crate::programs::common::Output;
use crate::workspace::git::Word::{self, Fixed};
use crate::workspace::git::{
    Failure, File, Files, Ignored, Repository, Tracked, Untracked, split_object,
};

/// The most commits that are listed. The rest count as text that was not followed.
const MAX_COMMITS: usize = 5000;

pub(super) fn print_later(git: &mut Invocation<'_, '_>, printer: Printer) {
    git.process.print_later(printer, git.arguments);
}

/// One line for each selected member of `sets`, in which `line` gets the name to print.
fn print_files<'a>(
    git: &mut Invocation<'_, 'a>,
    sets: &[Files],
    (paths, scope): (&[Arg<'a>], Scope),
    is_relative: bool,
    line: &dyn Fn(&File, &str) -> Option<String>,
) -> Output<'a> {
    git.repository()?;
    let pathspecs = git.pathspecs(paths, scope)?;
    let prefix = if is_relative { git.prefix() } else { "" };
    let end = if git.arguments.has("-z") { "\0" } else { "\n" };
    let mut lines = Vec::new();
    for files in sets {
        let Ok(files) = git.list(files, &pathspecs) else { return Some(not_followed()) };
        let printed = files.iter().filter_map(|file| line(file, &seen_from(prefix, &file.path)));
        lines.extend(printed.map(|line| git.keep(&(line + end))));
    }
    // Other sets are judged by sizes and times, or without renames, and so may hold too much.
    let is_exact = matches!(sets, [Files::WorkTree(Tracked::All, None)])
        && !lines.is_empty()
        && git.pending().is_empty();
    let lines = Content::any_of(lines, Source::Listing);
    Some(if is_exact { in_order(git, lines) } else { lines })
}

/// `file` as git spells it in the directory `prefix`. Both are relative to the top.
fn seen_from(prefix: &str, file: &str) -> String {
    let (mut directory, mut way_up) = (prefix, String::new());
    while !directory.is_empty() {
        if let Some(below) = path::relative_to(file, directory) {
            return way_up + below;
        }
        directory = directory.rsplit_once('/').map_or("", |(parent, _)| parent);
        way_up.push_str("../");
    }
    way_up + file
}

pub fn ls_files<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    git.scan_named(&arguments.operands);
    print_later(git, |process, arguments| {
        let git = &mut Invocation::new(process, arguments);
        let has_others = arguments.has("--others");
        let tracked = match () {
            () if arguments.has_any(&["--cached", "--stage"]) => Tracked::All,
            () if arguments.has_any(&["--modified", "--deleted"]) => Tracked::Changed,
            () if has_others || arguments.has("--unmerged") => Tracked::None,
            () if arguments.has("--recurse-submodules") => Tracked::Nested,
            () => Tracked::All,
        };
        let ignored = match (arguments.has("--ignored"), arguments.has("--exclude-standard")) {
            (true, true) => Ignored::Only,
            (false, true) => Ignored::Skipped,
            (_, false) => Ignored::Included,
        };
        let excludes = arguments
            .values("--exclude")
            .filter(|_| !arguments.has("--ignored") || ignored == Ignored::Only);
        let excludes = excludes.map(|pattern| pattern.text.to_owned()).collect();
        let untracked = Untracked { ignored, by_directory: arguments.has("--directory"), excludes };
        let sets = [Files::WorkTree(tracked, has_others.then_some(untracked))];
        if arguments.has_any(&["--stage", "--format", "--unmerged"]) {
            return print_entries(git, &[Fixed("ls-files"), Fixed("--stage")], &arguments.operands);
        }
        let tag = if arguments.has("-t") { [UNKNOWN, " "].concat() } else { String::new() };
        let line = |_: &File, name: &str| Some([&tag, name].concat());
        let is_relative = !arguments.has("--full-name");
        print_files(git, &sets, (&arguments.operands, Scope::Cwd), is_relative, &line)
    });
}

/// Lines with a mode, an id and a name, exactly as git gives them.
fn print_entries<'a>(
    git: &mut Invocation<'_, 'a>,
    words: &[Word],
    paths: &[Arg<'a>],
) -> Output<'a> {
    let (pathspecs, prefix) = (git.pathspecs(paths, Scope::Cwd)?, git.prefix());
    let words = [&words[..1], &[Fixed("-z")], &words[1..]].concat();
    let Ok(text) = Failure::unless_missing(git.client().text(&words, None)) else {
        return Some(not_followed());
    };
    let end = if git.arguments.has("-z") { '\0' } else { '\n' };
    let entries = text
        .split('\0')
        .filter_map(|entry| entry.split_once('\t'))
        .filter(|(_, name)| pathspecs.matches(name));
    let lines = entries.map(|(details, name)| match git.arguments.has("--object-only") {
        true => format!("{}{end}", details.rsplit(' ').next().unwrap_or_default()),
        false => format!("{details}\t{}{end}", seen_from(prefix, name)),
    });
    Some(Content::any_of(lines.map(|line| git.keep(&line)), Source::Listing))
}

pub fn ls_tree<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let Some((&tree, paths)) = arguments.operands.split_first() else { return };
    git.scan_named(paths);
    if split_object(tree.text).is_some() {
        git.read_named_object(tree);
    }
    print_later(git, |process, arguments| {
        let git = &mut Invocation::new(process, arguments);
        let (tree, paths) =
            arguments.operands.split_first().filter(|(tree, _)| is_known(tree.text))?;
        if arguments.has("--full-tree") {
            let top = git.top();
            git.process.set_cwd(top);
        }
        let is_recursive = arguments.has("-r");
        if !arguments.has("--name-only") {
            let goes_down = (is_recursive || !paths.is_empty()).then_some(Fixed("-r"));
            let words =
                [&[Fixed("ls-tree")], goes_down.as_slice(), &[Word::revision(tree.text)]].concat();
            return print_entries(git, &words, paths);
        }
        let subtree =
            split_object(tree.text).map_or("", |(_, directory)| directory.trim_end_matches('/'));
        let depth = paths.iter().map(|path| path.text.matches('/').count()).max().unwrap_or(0);
        let line = |_: &File, name: &str| {
            let name = path::relative_to(name, subtree).unwrap_or(name);
            let end = name.match_indices('/').nth(depth).filter(|_| !is_recursive);
            Some(name[..end.map_or(name.len(), |(slash, _)| slash)].to_owned())
        };
        let sets = [Files::Tree(tree.text.to_owned())];
        let mut content =
            print_files(git, &sets, (paths, Scope::Cwd), !arguments.has("--full-name"), &line)?;
        content.pieces.dedup();
        Some(content)
    });
}

pub fn status<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let git = &mut Invocation::new(process, arguments);
    let mode = arguments.options.iter().rfind(|given| given.name == "--untracked-files");
    let mode = match mode {
        Some(given) => given.value.map_or("all", |mode| mode.text),
        None if git.may_be("status.showuntrackedfiles", "all") => "all",
        None => "normal",
    };
    let untracked =
        |ignored| Untracked { ignored, by_directory: mode != "all", excludes: Vec::new() };
    let ignored = if arguments.has("--ignored") { Ignored::Included } else { Ignored::Skipped };
    let is_relative = !arguments.has_any(&["--porcelain", "-z"]);
    let selected = (&arguments.operands[..], Scope::Whole);
    let unstaged = [Files::WorkTree(Tracked::Changed, (mode != "no").then(|| untracked(ignored)))];
    let mut content = print_files(git, &unstaged, selected, is_relative, &|file, name| {
        Some(format!("{}{} {name}", if file.status == '?' { '?' } else { ' ' }, file.status))
    })?;
    let staged = print_files(git, &[Files::staged()], selected, is_relative, &|file, name| {
        Some(format!("{}  {name}", file.status))
    })?;
    content.pieces.extend(staged.pieces);
    Some(content)
}

/// The names in a diff, or its headers, which is all that a program that applies it is judged by.
fn print_changes<'a>(
    git: &mut Invocation<'_, 'a>,
    sets: &[Files],
    paths: &[Arg<'a>],
    shows_contents: bool,
) -> Output<'a> {
    let arguments = git.arguments;
    let filter = arguments.value("--diff-filter").map_or("", |filter| filter.text);
    let passes = |status: char| {
        // Renames are not looked for, and so show as an addition and a removal.
        let is_kept = filter.contains(status) || filter.contains(['R', 'C']) && status == 'A';
        !filter.contains(status.to_ascii_lowercase())
            && (is_kept || !filter.contains(char::is_uppercase))
    };
    let [old, new] = [("--src-prefix", "a/"), ("--dst-prefix", "b/")].map(|(option, usual)| {
        arguments
            .value(option)
            .map_or(if arguments.has("--no-prefix") { "" } else { usual }, |prefix| prefix.text)
    });
    let line = |file: &File, name: &str| {
        passes(file.status).then(|| match () {
            () if shows_contents => {
                format!("diff --git {old}{name} {new}{name}\n--- {old}{name}\t\n+++ {new}{name}\t")
            }
            () if arguments.has("--name-status") => format!("{}\t{name}", file.status),
            () if arguments.has("--numstat") => format!("{UNKNOWN}\t{UNKNOWN}\t{name}"),
            () => name.to_owned(),
        })
    };
    let is_relative = arguments.has("--relative");
    let scope = if is_relative { Scope::Cwd } else { Scope::Whole };
    let content = print_files(git, sets, (paths, scope), is_relative, &line)?;
    if !shows_contents {
        return Some(content);
    }
    Some(or_unknown(git, Content { source: Source::Outside, ..content }))
}

/// Whether a command prints a patch, or else names. `None` if it prints neither.
fn prints_patch(arguments: &Arguments<'_>, by_default: bool) -> Option<bool> {
    let shows = shows_contents(arguments, by_default);
    (shows || arguments.has_any(&["--name-only", "--name-status", "--numstat"])).then_some(shows)
}

pub fn diff<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let git = &mut Invocation::new(process, arguments);
    let shows = prints_patch(arguments, arguments.program.text == "diff")?;
    let (revisions, paths) = git.revisions_and_paths(0);
    let names: Option<Vec<_>> =
        revisions.iter().map(|revision| is_known(revision.text).then_some(revision.text)).collect();
    print_changes(git, &compared(arguments, &names?), paths, shows)
}

pub fn stash<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let sets = stashed(arguments.operands.first());
    print_changes(&mut Invocation::new(process, arguments), &sets[..1], &[], true)
}

pub fn show<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let git = &mut Invocation::new(process, arguments);
    let is_show = arguments.program.text == "show";
    let (revisions, paths) = git.revisions_and_paths(0);
    if !is_show && revisions.len() > 1 {
        return diff(process, arguments);
    }
    let shows = prints_patch(arguments, is_show)?;
    let words = [&SHOW, &walk(git, 0, revisions)?[..]].concat();
    print_changes(git, &[Files::History(words)], paths, shows)
}

pub fn log<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let git = &mut Invocation::new(process, arguments);
    let command = arguments.program.text;
    let format = arguments
        .value("--format")
        .map(|format| format.text.rsplit("format:").next().unwrap_or_default());
    let gives_ids =
        command == "rev-list" && !arguments.has("--count") || matches!(format, Some("%H" | "%h"));
    let shows = prints_patch(arguments, command == "format-patch");
    if !gives_ids && shows.is_none() {
        return None;
    }
    let (revisions, paths) = git.revisions_and_paths(0);
    let words = walk(git, 0, revisions)?;
    if let Some(shows) = shows {
        let is_since = command == "format-patch"
            && !arguments.has("-NUM")
            && !revisions.iter().any(|one| one.text.contains(".."));
        let since =
            revisions.first().filter(|_| is_since).map(|base| Files::between(base.text, "HEAD"));
        return print_changes(git, &[since.unwrap_or(Files::History(words))], paths, shows);
    }
    if arguments.has_any(CONTENT_FILTERS) {
        return None;
    }
    let limit = Word::Valued("--max-count=", (MAX_COMMITS + 1).to_string());
    let words = [&[Fixed("rev-list"), limit], &words[..]].concat();
    let pathspecs = git.pathspecs(paths, Scope::Whole)?;
    let ids = match git.client().text(&words, Some(&pathspecs)) {
        Ok(ids) => ids,
        Err(failure) => return unanswered(&failure),
    };
    let mut ids: Vec<_> = ids.lines().collect();
    if let Some(first_left_out) = ids.get_mut(MAX_COMMITS) {
        *first_left_out = OBSCURED;
    }
    if arguments.has("--reverse") {
        ids.reverse();
    }
    let lines = ids.iter().map(|id| git.keep(&format!("{id}\n"))).collect();
    Some(in_order(git, Content { pieces: lines, exact: false, source: Source::Outside }))
}

/// `lines` as exact text, unless the call has changed something that git could not know of.
fn in_order<'a>(git: &Invocation<'_, 'a>, lines: Content<'a>) -> Content<'a> {
    if git.pending().is_empty() && !lines.pieces.is_empty() {
        return Content::exact(git.keep(&lines.pieces.concat()), lines.source);
    }
    or_unknown(git, lines)
}

fn or_unknown<'a>(git: &Invocation<'_, 'a>, mut lines: Content<'a>) -> Content<'a> {
    lines.pieces.push(git.keep(&[UNKNOWN, "\n"].concat()));
    lines
}

/// A revision that names the same object as the id that git would print.
fn print_revision<'a>(git: &Invocation<'_, 'a>, revision: &str) -> Content<'a> {
    or_unknown(git, Content::any_of([git.keep(&format!("{revision}\n"))], Source::Outside))
}

pub fn rev_list<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    if arguments.has("--objects") { Some(not_followed()) } else { log(process, arguments) }
}

/// The ids of a whole history's blobs are too many to follow one by one.
pub fn all_objects<'a>(_: &mut dyn Process<'a>, _: &Arguments<'a>) -> Output<'a> {
    Some(not_followed())
}

fn not_followed<'a>() -> Content<'a> {
    Content::exact(OBSCURED, Source::Call)
}

/// The output of a command about which git gave no answer.
fn unanswered<'a>(failure: &Failure) -> Output<'a> {
    (*failure != Failure::Missing).then(not_followed)
}

/// `hash-object -t tree /dev/null`, the usual way to compare a commit with nothing.
pub fn empty_tree<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let git = &mut Invocation::new(process, arguments);
    match git.client().text(&["hash-object", "-t", "tree", "--stdin"].map(Fixed), None) {
        Ok(id) => Some(print_revision(git, id.trim())),
        Err(failure) => unanswered(&failure),
    }
}

pub fn clean<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let sets = [Files::WorkTree(Tracked::None, Some(cleaned(arguments)))];
    let line = |_: &File, name: &str| Some(format!("Would remove {name}"));
    let git = &mut Invocation::new(process, arguments);
    print_files(git, &sets, (&arguments.operands, Scope::Cwd), true, &line)
}

pub fn merge_base<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let git = &mut Invocation::new(process, arguments);
    let revisions = arguments.operands.iter().map(|revision| Word::revision(revision.text));
    let words: Vec<_> = [Fixed("merge-base")].into_iter().chain(revisions).collect();
    match git.client().text(&words, None) {
        Ok(ids) => Some(print_revision(git, ids.lines().next()?)),
        Err(failure) => unanswered(&failure),
    }
}

/// Answered without git: a revision is printed as it is given, which names the same object.
pub fn rev_parse<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let git = &mut Invocation::new(process, arguments);
    let Repository { git_dir, top, .. } = git.repository()?;
    let prefix = git.prefix();
    let is_plain = |name| matches!(name, "--verify" | "--quiet" | "--short" | "--path-format");
    let mut options =
        arguments.options.iter().map(|given| given.name).filter(|name| !is_plain(name));
    let git_dir = git_dir.filter(|git_dir| git.process.workspace().is_directory(git_dir));
    let line = match (options.next(), options.next(), &arguments.operands[..]) {
        (Some("--show-toplevel"), None, []) => top,
        (Some("--git-dir" | "--absolute-git-dir" | "--git-common-dir"), None, []) => git_dir?,
        (Some("--git-path"), None, [name]) => path::join(&git_dir?, name.text),
        (Some("--show-prefix"), None, []) if prefix.is_empty() => String::new(),
        (Some("--show-prefix"), None, []) => format!("{prefix}/"),
        (Some("--show-cdup"), None, []) => seen_from(prefix, ""),
        (None, _, [revision]) => return Some(print_revision(git, revision.text)),
        _ => return None,
    };
    Some(Content::exact(git.keep(&(line + "\n")), Source::Outside))
}

/// For `git grep -l`, runs the search, provided that every file that it opens may be read.
pub fn grep<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    const PASSED: [&str; 9] = [
        "--files-with-matches",
        "--files-without-match",
        "--ignore-case",
        "--word-regexp",
        "--invert-match",
        "--extended-regexp",
        "--fixed-strings",
        "--perl-regexp",
        "--untracked",
    ];
    let git = &mut Invocation::new(process, arguments);
    let (revisions, paths) = searched(git);
    if !revisions.is_empty() || !arguments.has_any(&PASSED[..2]) {
        return None;
    }
    let (files, pathspecs, top) =
        (searched_files(git), git.pathspecs(paths, Scope::Cwd)?, git.top());
    let mut patterns: Vec<_> = arguments.values("-e").collect();
    patterns.extend(arguments.operands.first().filter(|_| !arguments.has("-e")));
    const NOT_PASSED: [&str; 6] =
        ["-f", "--and", "--not", "--cached", "--no-exclude-standard", "--recurse-submodules"];
    let is_plain = !arguments.has_any(&NOT_PASSED)
        && !matches!(files, Files::WorkTree(Tracked::Nested, _))
        && patterns.iter().all(|pattern| is_known(pattern.text))
        && git.list(&files, &pathspecs).is_ok_and(|files| {
            files.iter().all(|file| {
                !git.process.denies_entry(&path::join(top, &file.path), Permission::Read)
            })
        });
    let mut words = vec![Fixed("grep"), Fixed("-z"), Fixed("--no-textconv"), Fixed("--no-color")];
    words.extend(PASSED.into_iter().filter(|flag| arguments.has(flag)).map(Fixed));
    words.extend(patterns.iter().map(|pattern| Word::Valued("-e", pattern.text.to_owned())));
    let has_patterns = patterns.iter().all(|pattern| !pattern.text.is_empty());
    let matches = (is_plain && has_patterns)
        .then(|| git.client().text(&words, Some(&pathspecs)).ok())
        .flatten();
    let matches: Option<FxHashSet<_>> = matches.as_ref().map(|names| names.split('\0').collect());
    let workspace = git.process.workspace();
    let line = |file: &File, name: &str| {
        let may_match = matches.as_ref().is_none_or(|matches| matches.contains(file.path.as_str()));
        (may_match || workspace.is_changed(&path::join(top, &file.path))).then(|| name.to_owned())
    };
    print_files(git, &[files], (paths, Scope::Cwd), !arguments.has("--full-name"), &line)
}
