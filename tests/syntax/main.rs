//! The parser: the trees it builds, its limits, and its agreement with real shells.

mod bash;
mod conch;
mod limits;
mod outline;
#[cfg(unix)]
mod shells;
#[path = "../common/skip.rs"]
mod skip;
mod zsh;

use shellfence::internals::languages::shell::syntax::Grammar;

/// Checks a table of `source  ⇒  outline` lines, in which `⏎` is a newline and `⇥` a tab.
#[track_caller]
fn assert_outlines(grammar: Grammar, table: &str) {
    let wrong: Vec<_> = rows(table)
        .map(|(source, expected)| (outline::of(&source, grammar).text, expected, source))
        .filter(|(found, expected, _)| found != expected)
        .map(|(found, expected, source)| format!("{source}\n  is   {found}\n  not  {expected}"))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn rows(table: &str) -> impl Iterator<Item = (String, String)> {
    table.lines().filter(|line| !line.trim().is_empty()).map(|line| {
        let (source, outline) = line.split_once('⇒').unwrap();
        (unfold(source), unfold(outline))
    })
}

fn unfold(line: &str) -> String {
    line.trim().replace('⏎', "\n").replace('⇥', "\t")
}
