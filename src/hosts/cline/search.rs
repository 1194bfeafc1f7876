//! Cline's `search_codebase`.
//!
//! It runs ripgrep on the whole working directory. When that finds nothing or is not installed,
//! it scans files itself, hidden ones included: those with a known extension, and those with
//! none whose name does not start with a dot.

use super::with_list;
use crate::hosts::Refusal;
use crate::hosts::json::Json;
use crate::hosts::lowering::{Lowered, Lowering, ripgrep};

const SCANNED_EXTENSIONS: &str = "bash c cpp css dockerignore editorconfig env fish gitignore go h \
    hpp html inc java js json jsx kt less md mdx mjs cjs php phtml ps1 py rb rs scss sh sql svelte \
    swift toml ts tsx twig txt vue yaml yml zsh";

const UNSCANNED_DIRECTORIES: &str = ".cache .git .next .output .turbo .venv __pycache__ bin build \
    coverage dist node_modules obj out target vendor venv";

pub(super) fn lower(input: Json<'_>, to: &mut Lowering<'_>) -> Lowered {
    let mut query = None;
    for queries in [input, input.object()?.get("queries")] {
        with_list(queries, |queries| {
            for text in queries.iter().filter_map(|query| query.text()) {
                if text.starts_with('-') {
                    return Err(Refusal::OptionAsQuery);
                }
                // Every query visits the same files.
                query.get_or_insert_with(|| text.into_owned());
            }
            Ok(())
        })?;
    }
    let query = query.ok_or(Refusal::Missing("queries"))?;
    to.search.options.push("-i".to_owned());
    let commands = if to.find_program("rg").is_some() {
        vec![with_ripgrep()]
    } else {
        without_ripgrep().into()
    };
    commands.iter().try_for_each(|command| to.search(command, &query, &[]))
}

/// Both passes at once. The scan takes its list of files from `rg --files --hidden`, so ignore
/// files apply to it; a file type keeps them in force where a glob would not.
fn with_ripgrep() -> Vec<String> {
    let hidden = UNSCANNED_DIRECTORIES.split(' ').filter(|name| name.starts_with('.'));
    let skipped: Vec<_> = hidden.map(|name| format!("!{name}/")).collect();
    let dotfiles = format!("--type-add=searched:.*.{{{}}}", SCANNED_EXTENSIONS.replace(' ', ","));
    ripgrep(&["--hidden", "--type-add=searched:[!.]*", &dotfiles, "--type=searched"], &skipped)
}

fn without_ripgrep() -> [Vec<String>; 2] {
    let grep = |filters: Vec<String>| {
        let skipped = UNSCANNED_DIRECTORIES.split(' ').map(|name| format!("--exclude-dir={name}"));
        ["grep", "-r"].map(str::to_owned).into_iter().chain(filters).chain(skipped).collect()
    };
    let known = SCANNED_EXTENSIONS.split(' ').map(|extension| format!("--include=?*.{extension}"));
    [grep(known.collect()), grep(vec!["--exclude=*.*".to_owned()])]
}
