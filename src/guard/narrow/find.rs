//! A `find` that passes over the paths which a command fed by it may not touch.

use bumpalo::Bump;

use super::quote;
use crate::guard::{Decision, Finding, Stop, Verdict};
use crate::languages::shell::syntax::ast::CommandKind;
use crate::languages::shell::syntax::{self, Grammar};
use crate::model::span::Span;
use crate::model::{path, pattern};

/// Each test costs another decision of the whole call.
const MOST_TESTS: usize = 8;

/// `script` with one test after another added to the `find` that leads to `finding`, until
/// `decide` lets it pass.
pub(in crate::guard) fn find_without(
    script: &str,
    finding: &Finding,
    decide: impl Fn(&str) -> Decision,
) -> Option<String> {
    let words = script.contains("find").then(|| find_words(script, finding.span))??;
    let text = |word: &Span| script[word.range()].trim_matches(['\\', '\'', '"']);
    let starts_expression = |word: &Span| match text(word) {
        "-H" | "-L" | "-P" | "-E" => false,
        text => text.starts_with(['-', '(', '!']),
    };
    let mut first = words.iter().position(starts_expression).unwrap_or(words.len());
    while first + 1 < words.len() && matches!(text(&words[first]), "-maxdepth" | "-mindepth") {
        first += 2;
    }
    let (start, end) = (words[first.checked_sub(1)?].range().end, words.last()?.range().end);
    let has_alternatives =
        words[first..].iter().any(|word| matches!(text(word), "-o" | "-or" | ","));
    let (open, close) = if has_alternatives { (r" \(", r" \)") } else { ("", "") };

    let mut tests = vec![test_against(finding)?];
    while tests.len() <= MOST_TESTS {
        let parts =
            [&script[..start], &tests.concat(), open, &script[start..end], close, &script[end..]];
        let narrowed = parts.concat();
        match decide(&narrowed) {
            Decision { verdict: Verdict::Allow, .. } => return Some(narrowed),
            Decision { stop: Some(Stop::Denied { finding, .. }), .. } => {
                tests.push(test_against(&finding).filter(|test| !tests.contains(test))?);
            }
            _ => break,
        }
    }
    None
}

/// The words of the last `find` in the top-level pipeline that holds `at`.
fn find_words(script: &str, at: Span) -> Option<Vec<Span>> {
    let arena = Bump::new();
    let statements = syntax::parse(&arena, script, Grammar::Bash).statements;
    let pipeline = (statements.iter())
        .flat_map(|statement| statement.rest.iter().map(|(_, rest)| rest).chain([&statement.first]))
        .find(|pipeline| {
            pipeline.commands.iter().any(|c| c.span.range().contains(&at.range().start))
        })?;
    pipeline.commands.iter().rev().find_map(|command| match command.kind {
        CommandKind::Simple { words, .. } if script.get(words.first()?.span.range())? == "find" => {
            Some(words.iter().map(|word| word.span).collect())
        }
        _ => None,
    })
}

/// A test that fails for the denied path, and for the others that its rule is about.
fn test_against(finding: &Finding) -> Option<String> {
    let rule = finding.rule.as_ref()?;
    let written = rule.text.split_whitespace().next().filter(|_| rule.file.is_some());
    let last = path::file_name(written.unwrap_or(".git"));
    let by_rule = pattern::Pattern::new(last, pattern::Options::default());
    let name = path::file_name(&finding.path);
    let is_specific = !last.trim_matches('*').is_empty();
    Some(
        if is_specific && path::parent(&finding.path).split('/').any(|above| by_rule.matches(above))
        {
            format!(" ! -path {}", quote(&format!("*/{last}/*")))
        } else if is_specific && by_rule.matches(name) {
            format!(" ! -name {}", quote(last))
        } else {
            let mut literal = String::new();
            pattern::push_escaped(&mut literal, name);
            format!(" ! -name {}", quote(&literal))
        },
    )
}
