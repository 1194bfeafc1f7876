//! How far `git log` gets when only its first lines are read, as in `git log -p | head`.

use super::invocation::Invocation;
use super::overrides;
use crate::follow::text::is_among;
use crate::model::value::{Arg, is_known};
use crate::workspace::git::Word;

/// Options that change only how a commit looks, or that our own `git log` is given as they are.
/// Any other may hide or reorder commits, or send output elsewhere.
const KEEP_ORDER: &str = "--patch --unified --stat --numstat --shortstat --summary --raw --binary \
    --patch-with-stat --patch-with-raw --no-prefix --color --no-color --decorate --no-decorate \
    --abbrev-commit --date --word-diff --color-words --no-ext-diff --no-renames -M -W -m -c --cc \
    --format --oneline --all --branches --tags --remotes --first-parent --merges --no-merges \
    --full-history --sparse --since --until --skip --max-count -NUM";

const NAMED_FORMATS: &str = "oneline short medium full fuller reference email raw";

/// `commit`, `Author`, `Date` and an empty line.
const HEADER_LINES: usize = 4;

/// Ends the walk of `words` after the last commit of which a line can be read.
pub(super) fn cut_short(git: &mut Invocation<'_, '_>, paths: &[Arg<'_>], words: &mut Vec<Word>) {
    let Some(commits) = commits_read(git, paths) else { return };
    let given = words.iter().rev().find_map(|word| match word {
        Word::Valued("--max-count=", count) => Some(count.parse::<usize>().ok()),
        _ => None,
    });
    let count = match given {
        None => commits,
        Some(Some(given)) => given.min(commits),
        Some(None) => return,
    };
    words.push(Word::Valued("--max-count=", count.to_string()));
}

fn commits_read(git: &mut Invocation<'_, '_>, paths: &[Arg<'_>]) -> Option<usize> {
    let (lines, arguments) = (git.process.lines_read()?, git.arguments);
    let lists_same_commits = arguments.program.text == "log"
        && arguments.options.iter().all(|given| is_among(given.name, KEEP_ORDER))
        && arguments.raw.iter().all(|word| is_known(word.text))
        && paths.iter().all(|path| !path.text.contains("attr:"))
        && git.pending().is_empty()
        && overrides::from_call(git.process).is_empty();
    if !lists_same_commits {
        return None;
    }
    let mut formats = git.setting("format.pretty");
    for given in arguments.options.iter().filter(|it| matches!(it.name, "--format" | "--oneline")) {
        formats.push(given.value.map_or("oneline", |format| format.text).to_owned());
    }
    // With an empty format, or an alias that may stand for one, a commit may print nothing.
    let prints_line = |format: &String| {
        is_known(format) && format.contains('%') || is_among(format, NAMED_FORMATS)
    };
    let lines_each = if formats.is_empty() { HEADER_LINES } else { 1 };
    formats.iter().all(prints_line).then(|| lines.div_ceil(lines_each))
}
