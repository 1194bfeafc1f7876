//! Which commits and files a subcommand's options select, both to judge it and to tell its output.

use super::invocation::Invocation;
use super::revisions;
use crate::follow::Arguments;
use crate::model::path;
use crate::model::value::{Arg, is_known};
use crate::workspace::git::Word::{self, Fixed};
use crate::workspace::git::{Files, Ignored, Tracked, Untracked};

/// Options that choose commits, and that are safe to give to our own `git log`.
const PASSED_FLAGS: &[&str] = &[
    "--all",
    "--branches",
    "--tags",
    "--remotes",
    "--reflog",
    "--walk-reflogs",
    "--not",
    "--bisect",
    "--no-walk",
    "--do-walk",
    "--first-parent",
    "--merges",
    "--no-merges",
    "--ancestry-path",
    "--full-history",
    "--full-diff",
    "--simplify-merges",
    "--simplify-by-decoration",
    "--sparse",
    "--dense",
    "--show-pulls",
    "--topo-order",
    "--date-order",
    "--author-date-order",
    "--boundary",
    "--left-only",
    "--right-only",
    "--all-match",
    "--invert-grep",
    "--regexp-ignore-case",
    "--extended-regexp",
    "--fixed-strings",
    "--perl-regexp",
    "--basic-regexp",
    "--ignore-missing",
    "--merge",
    "-m",
    "-c",
];

const PASSED_VALUES: &[&str] = &[
    "--branches=",
    "--tags=",
    "--remotes=",
    "--glob=",
    "--exclude=",
    "--since=",
    "--until=",
    "--since-as-filter=",
    "--author=",
    "--committer=",
    "--grep=",
    "--grep-reflog=",
    "--min-parents=",
    "--max-parents=",
    "--ancestry-path=",
    "--max-count=",
    "--skip=",
];

/// Options that choose commits by their contents, which our `git log` must not look at.
pub(super) const CONTENT_FILTERS: &[&str] =
    &["-S", "-G", "--find-object", "--cherry", "--cherry-pick", "--diff-filter"];

/// Only a rename that changed nothing can be found without reading the files.
pub(super) const FOLLOW: [Word; 2] = [Fixed("-M100%"), Fixed("--follow")];

/// Options that say where a walk starts.
const STARTS: &[&str] =
    &["--all", "--branches", "--tags", "--remotes", "--glob", "--reflog", "--bisect"];

/// What makes `git log` go through the same commits as `git show`.
pub(super) const SHOW: [Word; 2] = [Fixed("--no-walk"), Fixed("-c")];

/// The arguments of a `git log` that lists at least the commits that the command would go through.
/// `revisions` are the operands from `first` on. `None` if one of them is unknown.
pub(super) fn walk<'a>(
    git: &mut Invocation<'_, 'a>,
    first: usize,
    revisions: &[Arg<'a>],
) -> Option<Vec<Word>> {
    let arguments = git.arguments;
    let piped = git.stdin_records("--stdin");
    let mut pending = revisions.iter().enumerate().peekable();
    let mut words = Vec::new();
    let mut is_wider = false;
    for given in &arguments.options {
        while let Some((_, revision)) = pending.next_if(|(at, _)| first + at < given.position) {
            words.push(Word::revision(revision.text));
        }
        let value = given.value.map(|value| value.text);
        let filter =
            PASSED_VALUES.iter().find(|option| option.strip_suffix('=') == Some(given.name));
        let passed = match (given.name, value) {
            (_, Some(value)) if !is_known(value) => None,
            ("-NUM", Some(count)) => Some(Word::Valued("--max-count=", count.to_owned())),
            ("--cc", _) => Some(Fixed("-c")),
            ("--no-walk", _) => Some(Fixed("--no-walk")),
            ("--diff-merges", Some("off" | "none")) => None,
            ("--diff-merges" | "--dd" | "--remerge-diff", _) => Some(Fixed("-m")),
            ("--follow", _) => {
                words.extend(FOLLOW);
                None
            }
            (name, None) => PASSED_FLAGS.iter().find(|flag| **flag == name).map(|flag| Fixed(flag)),
            (_, Some(value)) => filter.map(|option| Word::Valued(option, value.to_owned())),
        };
        is_wider |= CONTENT_FILTERS.contains(&given.name) || filter.is_some() && passed.is_none();
        words.extend(passed);
    }
    let others = pending.map(|(_, revision)| revision).chain(&piped);
    words.extend(others.map(|revision| Word::revision(revision.text)));
    if is_wider {
        // Counting would stop at other commits than the command's own count does.
        words.retain(|word| !matches!(word, Word::Valued("--max-count=" | "--skip=", _)));
    }
    if revisions.is_empty() && piped.is_empty() && !arguments.has_any(STARTS) {
        words.push(Word::revision("HEAD"));
    }
    revisions.iter().chain(&piped).all(|&revision| git.is_followed(revision)).then_some(words)
}

/// Whether the options ask for lines of the files, and not only for their names or counts.
pub(super) fn shows_contents(arguments: &Arguments<'_>, by_default: bool) -> bool {
    let (mut is_asked, mut is_implied, mut is_replaced) = (false, by_default, false);
    for given in &arguments.options {
        match given.name {
            "--patch" | "--unified" | "--binary" | "--patch-with-stat" | "--patch-with-raw"
            | "--check" => is_asked = true,
            "--cc" | "-c" | "--dd" | "--remerge-diff" => is_implied = true,
            "--diff-merges" => {
                is_implied |= given.value.is_some_and(|value| !matches!(value.text, "off" | "none"))
            }
            "--no-patch" => (is_asked, is_replaced) = (false, true),
            "--quiet" | "--stat" | "--stat-width" | "--numstat" | "--shortstat" | "--dirstat"
            | "--summary" | "--raw" => is_replaced = true,
            _ => {}
        }
    }
    !arguments.has_any(&["--name-only", "--name-status"])
        && (is_asked || is_implied && !is_replaced)
}

/// The files that `git diff` compares for these revisions.
pub(super) fn compared(arguments: &Arguments<'_>, revisions: &[&str]) -> Vec<Files> {
    let from_merge_base = arguments.has("--merge-base");
    let is_cached = arguments.has("--cached");
    let mut sets = match revisions {
        [] if is_cached => vec![Files::staged()],
        [] => Vec::new(),
        [one] => match revisions::range(one) {
            Some(range) => return vec![range],
            None if from_merge_base => vec![Files::since_merge_base(one, "HEAD"), Files::staged()],
            None => vec![Files::Staged(one.replace("^@", "^"))],
        },
        [from, others @ ..] => {
            let plain = |revision: &str| revision.trim_start_matches('^').to_owned();
            return others
                .iter()
                .map(|to| Files::Between { from: plain(from), to: plain(to), from_merge_base })
                .collect();
        }
    };
    sets.extend((!is_cached).then_some(Files::MODIFIED));
    sets
}

/// The files in the stash that `name` gives: a revision, a number, or nothing for the latest.
pub(super) fn stashed(name: Option<&Arg<'_>>) -> [Files; 2] {
    let name = name.map_or("0", |name| name.text);
    let stash = if name.parse::<u32>().is_ok() && name.len() < 4 {
        format!("refs/stash@{{{name}}}")
    } else {
        name.to_owned()
    };
    [Files::between(&format!("{stash}^1"), &stash), Files::Tree(format!("{stash}^3"))]
}

/// The revisions and paths of a `git grep`, which follow its pattern.
pub(super) fn searched<'p, 'a>(git: &Invocation<'p, 'a>) -> (&'p [Arg<'a>], &'p [Arg<'a>]) {
    git.revisions_and_paths(usize::from(!git.arguments.has_any(&["-e", "-f"])))
}

/// The files that a `git grep` without revisions opens.
pub(super) fn searched_files(git: &mut Invocation<'_, '_>) -> Files {
    let arguments = git.arguments;
    let has_index = git.repository().is_some_and(|repository| repository.git_dir.is_some());
    let is_without_index = arguments.has("--no-index") || !has_index && falls_back(git);
    let skips_ignored = match is_without_index {
        true => git.is_on("--exclude-standard", "--no-exclude-standard"),
        false => !git.is_on("--no-exclude-standard", "--exclude-standard"),
    };
    let untracked =
        Untracked::with(if skips_ignored { Ignored::Skipped } else { Ignored::Included });
    let list = path::join(git.top(), ".gitmodules");
    let has_submodules = git.process.workspace().kind(&list).is_some();
    let tracked = if has_submodules && git.recurses() { Tracked::Nested } else { Tracked::All };
    let has_untracked = is_without_index || arguments.has("--untracked");
    Files::WorkTree(tracked, has_untracked.then_some(untracked))
}

/// Whether a search outside any repository goes on as with `--no-index`.
pub(super) fn falls_back(git: &mut Invocation<'_, '_>) -> bool {
    git.may_be_true("grep.fallbacktonoindex")
}

/// The files that `git clean` goes for.
pub(super) fn cleaned(arguments: &Arguments<'_>) -> Untracked {
    Untracked {
        ignored: match (arguments.has("-x"), arguments.has("-X")) {
            (true, _) => Ignored::Included,
            (_, true) => Ignored::Only,
            _ => Ignored::Skipped,
        },
        by_directory: !arguments.has("-d") && arguments.operands.is_empty(),
        excludes: arguments.values("--exclude").map(|pattern| pattern.text.to_owned()).collect(),
    }
}

pub(super) fn is_commit_dry_run(git: &Invocation<'_, '_>) -> bool {
    git.is_dry_run() || git.arguments.has_any(&["--short", "--porcelain", "--long"])
}

/// Whether a commit shows its diff, which goes into the editor or to the output of a dry run.
pub(super) fn is_verbose(git: &mut Invocation<'_, '_>) -> bool {
    let arguments = git.arguments;
    let edits = arguments.has("--edit")
        || arguments.value("--fixup").is_some_and(|commit| commit.text.contains(':'))
        || !arguments.has_any(&["--message", "--file", "-C", "--no-edit", "--fixup"]);
    if git.is_on("--verbose", "--no-verbose") {
        return edits || is_commit_dry_run(git);
    }
    (is_commit_dry_run(git) || edits && has_editor(git))
        && !arguments.has("--no-verbose")
        && git.may_be_true("commit.verbose")
}

/// False if the editor is the usual stand-in, which shows nothing.
fn has_editor(git: &mut Invocation<'_, '_>) -> bool {
    let editors = match git.process.env("GIT_EDITOR") {
        Some(editor) => vec![editor.to_owned()],
        None => git.setting("core.editor"),
    };
    editors.is_empty() || editors.iter().any(|editor| !matches!(&**editor, "true" | ":"))
}
