//! The words that make a git command leave protected files out.

use std::collections::BTreeSet;

use crate::follow::{Arguments, Process};
use crate::model::{path, pattern};
use crate::workspace::git::Magic;

/// More files than this are left out by pattern, and more patterns than this are no help.
const MOST_EXCLUSIONS: usize = 8;
const EXCLUDE: &str = ":(top,exclude";
/// A name that only a wildcard of the policy matches.
const ANY_NAME: &str = "shellfence-any";

/// Whether the command may not use a path from the top.
type IsRefused<'r, 'a> = &'r dyn Fn(&mut dyn Process<'a>, &str) -> bool;

/// Offers the same command without `names`, which start at the top. A walk of history names only
/// its first, so the guard comes back with each offer until one passes.
pub(super) fn suggest<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    names: &[&str],
    is_refused: IsRefused<'_, 'a>,
) {
    let is_open = arguments.separator.is_none();
    let earlier = arguments.operands.iter().filter(|word| word.text.starts_with(EXCLUDE)).count();
    let lead: &[&str] = match arguments.program.text {
        "clean" => return suggest_to_clean(process, arguments, names),
        // A pathspec alone would also drop merges, and commits that change nothing else.
        "log" if is_open && arguments.operands.iter().all(|word| !is_path(process, word.text)) => {
            &["--full-history", "--sparse", "--"]
        }
        "stash" if is_open => &["--"],
        "add" | "archive" | "diff" | "grep" | "log" | "restore" | "rm" | "show" | "stash" => &[],
        _ => return,
    };
    let mut exclusions = BTreeSet::new();
    for name in names {
        let is_one_of_many = earlier + names.len() > MOST_EXCLUSIONS;
        let wider = is_one_of_many.then(|| widest(process, name, is_refused)).flatten();
        exclusions.insert(wider.unwrap_or_else(|| exact(name)));
        if exclusions.len() > 2 * MOST_EXCLUSIONS {
            return;
        }
    }
    let words = lead.iter().copied().chain(exclusions.iter().map(String::as_str));
    process.suggest(&shell_words::join(words));
}

/// Whether git would take an operand that has no `--` before it for a pathspec.
fn is_path<'a>(process: &mut dyn Process<'a>, word: &'a str) -> bool {
    word.starts_with(':')
        || Magic::default().finds_wildcard(word)
        || process.workspace().kind(process.absolute(word)).is_some()
}

/// A pathspec would not keep `clean` from removing the directory that holds the file.
fn suggest_to_clean(process: &mut dyn Process<'_>, arguments: &Arguments<'_>, names: &[&str]) {
    let sign = if arguments.has("-X") { "!" } else { "" };
    let options = names.iter().flat_map(|name| ["-e".to_owned(), format!("{sign}/{name}")]);
    if names.len() <= 2 * MOST_EXCLUSIONS {
        process.suggest(&shell_words::join(options));
    }
}

fn exact(name: &str) -> String {
    let literal = if Magic::default().finds_wildcard(name) { ",literal" } else { "" };
    format!("{EXCLUDE}{literal}){name}")
}

/// The exclusion of a directory above `name`, or of all files with its ending or its name, if any
/// other such file would be refused too.
fn widest<'a>(
    process: &mut dyn Process<'a>,
    name: &str,
    is_refused: IsRefused<'_, 'a>,
) -> Option<String> {
    let mut directories = name.match_indices('/').map(|(at, _)| &name[..at]);
    if let Some(above) = directories.find(|it| is_refused(process, &path::join(it, ANY_NAME))) {
        return Some(exact(above));
    }
    let last = path::file_name(name);
    let ending = last.rfind('.').filter(|&at| at > 0).map(|at| ("*", ANY_NAME, &last[at..]));
    let (wildcard, _, fixed) = (ending.into_iter().chain([("", "", last)]))
        .find(|(_, start, end)| is_refused(process, &format!("{ANY_NAME}/{start}{end}")))?;
    let mut exclusion = format!("{EXCLUDE},glob)**/{wildcard}");
    pattern::push_escaped(&mut exclusion, fixed);
    Some(exclusion)
}
