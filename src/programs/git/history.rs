//! Commands that show or copy what commits changed.

use super::diff::read_copy_sources;
use super::invocation::{Found, Invocation, Use};
use super::paths::{Naming, Scope};
use super::selection::{FOLLOW, SHOW, shows_contents, walk};
use super::{first_lines, listings, revisions};
use crate::follow::Arguments;
use crate::model::access::Operation;
use crate::model::value::Arg;
use crate::workspace::git::Word::{self, Fixed};
use crate::workspace::git::{Files, split_object};
use crate::workspace::sweep::Sweep;

const SHOWN: Naming = Naming::new(Use::Read, Scope::Whole);

/// Reports a read of what the command's commits changed.
fn read_walk<'a>(
    git: &mut Invocation<'_, 'a>,
    start: &[Word],
    first: usize,
    revisions: &[Arg<'a>],
    paths: &[Arg<'a>],
) -> Found {
    let mut pathspecs = git.select(paths, SHOWN);
    let follows = paths.len() == 1
        && git.arguments.program.text == "log"
        && !git.arguments.has_any(&["--follow", "--no-follow"])
        && git.may_be_true("log.follow");
    if follows || git.arguments.has_any(&["--full-diff", "--follow"]) {
        pathspecs = git.pathspecs(paths, Scope::Whole);
    }
    let Some(pathspecs) = pathspecs else { return Found::Nothing };
    let Some(mut words) = walk(git, first, revisions) else { return Found::Nothing };
    if follows {
        words.extend(FOLLOW);
    } else {
        first_lines::cut_short(git, paths, &mut words);
    }
    read_copy_sources(git, &pathspecs);
    git.read_new_commits(revisions, &pathspecs);
    git.judge(&Files::History([start, &words].concat()), &pathspecs, Use::Read)
}

pub fn log<'a>(git: &mut Invocation<'_, 'a>, _: &Arguments<'a>) {
    log_from(git, &[], 0);
}

pub fn reflog<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let skipped = usize::from(arguments.operands.first().is_some_and(|word| word.text == "show"));
    log_from(git, &[Fixed("--walk-reflogs")], skipped);
}

fn log_from(git: &mut Invocation<'_, '_>, start: &[Word], skipped: usize) {
    let arguments = git.arguments;
    for lines in arguments.values("-L") {
        let file = lines.text.rsplit_once(':').map_or(lines.text, |(_, file)| file);
        git.report(lines.with(file), Use::Read);
    }
    if shows_contents(arguments, false) && !arguments.has("-L") {
        let (revisions, paths) = git.revisions_and_paths(skipped);
        read_walk(git, start, skipped, revisions, paths);
    } else if arguments.has_any(&["-S", "-G"]) {
        // A search aimed at a file says what is in it, as `grep -l` does.
        let (_, paths) = git.revisions_and_paths(skipped);
        paths.iter().filter(|path| !path.listed).for_each(|&path| git.report(path, Use::Read));
    }
    if start.is_empty() {
        listings::print_later(git, listings::log);
    }
}

pub fn show<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let (operands, paths) = git.revisions_and_paths(0);
    let commits: Vec<_> =
        operands.iter().copied().filter(|&name| git.read_named_object(name).is_none()).collect();
    if commits.is_empty() && !operands.is_empty() {
        return;
    }
    let shows = shows_contents(arguments, true);
    let found = if shows { read_walk(git, &SHOW, 0, &commits, paths) } else { Found::Nothing };
    // A blob is printed whatever the options say.
    if found == Found::Nothing
        || found == Found::Files && commits.len() > 1
        || found == Found::Missing && git.client().is_partial()
    {
        commits.into_iter().for_each(|name| git.read_blob(name));
    }
    listings::print_later(git, listings::show);
}

pub fn format_patch<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if arguments.program.text == "send-email" {
        for &patches in git.revisions_and_paths(0).1 {
            git.process.sweep(patches, &Sweep::everything(Operation::Read));
        }
    } else if !arguments.has_any(&["--stdout", "--output"]) {
        let directory = arguments.value("-o").unwrap_or_else(|| {
            let configured = git.setting("format.outputdirectory").pop();
            arguments.program.with(configured.map_or(".", |directory| git.keep(&directory)))
        });
        let suffix = arguments.value("--suffix").map_or(".patch", |suffix| suffix.text);
        let patch = git.keep(&format!("{}/0001{suffix}", directory.text));
        git.process.touch(directory.with(patch), Operation::Write);
    }
    let (revisions, paths) = git.revisions_and_paths(0);
    let since;
    let revisions = match revisions {
        [base]
            if revisions::range(base.text).is_none()
                && !arguments.has_any(&["-NUM", "--max-count", "--root"]) =>
        {
            since = [base.with(git.keep(&format!("{}..HEAD", base.text)))];
            &since
        }
        [] if !arguments.has_any(&["-NUM", "--max-count", "--root", "--all"]) => return,
        revisions => revisions,
    };
    read_walk(git, &[Fixed("--no-merges")], 0, revisions, paths);
    listings::print_later(git, listings::log);
}

/// `bundle create FILE` and its revisions.
pub fn bundle<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    read_walk(git, &[Fixed("-m")], 1, arguments.operands.get(1..).unwrap_or_default(), &[]);
}

pub fn fast_export<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if !arguments.has_any(&["--no-data", "--anonymize"]) {
        let (revisions, paths) = git.revisions_and_paths(0);
        read_walk(git, &[Fixed("-m")], 0, revisions, paths);
    }
}

pub fn pack_objects<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    // A pack that goes into the repository's own store leaves nothing behind elsewhere.
    if arguments.has("--stdout")
        || arguments.operands.iter().any(|base| !base.text.contains(".git/"))
    {
        read_everything(git);
    }
}

pub(super) fn read_everything(git: &mut Invocation<'_, '_>) {
    git.judge_all(&Files::History(vec![Fixed("--all"), Fixed("-m")]), Use::Read);
}

pub fn range_diff<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let (revisions, paths) = git.revisions_and_paths(0);
    let ranges = match revisions {
        _ if !shows_contents(arguments, true) => return,
        [base, old, new] => [old, new]
            .map(|tip| tip.with(git.keep(&format!("{}..{}", base.text, tip.text))))
            .to_vec(),
        ranges => ranges.to_vec(),
    };
    for range in ranges {
        read_walk(git, &[], 0, &[range], paths);
    }
}

/// `request-pull [-p] START URL [END]`.
pub fn request_pull<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if let (true, [start, _, end @ ..]) = (arguments.has("-p"), &arguments.operands[..]) {
        let end = end
            .first()
            .map_or("HEAD", |end| split_object(end.text).map_or(end.text, |(local, _)| local));
        git.judge_all(&Files::between(start.text, end), Use::Read);
    }
}

pub fn stash_list<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if shows_contents(arguments, false) {
        let start = [Fixed("--walk-reflogs"), Fixed("--first-parent"), Fixed("-m")];
        read_walk(git, &start, 0, &[arguments.program.with("refs/stash")], &[]);
    }
}
