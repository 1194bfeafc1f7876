//! A `find` that passes over the paths which a command fed by it may not touch.

use crate::model::span::Span;
use crate::model::{path, pattern};
use crate::programs::sweeps::quote;

/// Each test costs another decision of the whole call.
const MOST_TESTS: usize = 8;

/// A denied path that a command reaches.
pub struct Obstacle {
    pub path: String,
    /// The pattern of the rule that denies it.
    pub pattern: String,
}

/// What the guard makes of a changed pipeline.
pub enum Retry {
    Passes,
    Meets(Obstacle),
    Fails,
}

/// `script` with one test after another added to the last `find` of `commands`, until it passes.
/// `commands` are the words of those that lead up to `obstacle`.
pub fn narrow_feeder(
    script: &str,
    commands: &[Vec<Span>],
    obstacle: &Obstacle,
    retry: &dyn Fn(&str) -> Retry,
) -> Option<String> {
    let is_find = |word: &Span| script.get(word.range()) == Some("find");
    let words = commands.iter().rfind(|words| words.first().is_some_and(is_find))?;
    let text = |word: &Span| script[word.range()].trim_matches(['\\', '\'', '"']);
    // A `find` that looks only for the denied files would be left with nothing to find.
    let denied = path::file_name(&obstacle.pattern).trim_matches('*');
    let names = words.windows(2).filter(|pair| matches!(text(&pair[0]), "-name" | "-iname"));
    let mut names = names.map(|pair| text(&pair[1])).peekable();
    let is_negated = words.iter().any(|word| matches!(text(word), "!" | "-not" | "-prune"));
    if !is_negated && names.peek().is_some() && names.all(|name| name.contains(denied)) {
        return None;
    }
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

    let mut tests = vec![test_against(obstacle)];
    while tests.len() <= MOST_TESTS {
        let parts =
            [&script[..start], &tests.concat(), open, &script[start..end], close, &script[end..]];
        let narrowed = parts.concat();
        match retry(&narrowed) {
            Retry::Passes => return Some(narrowed),
            Retry::Meets(next) => {
                tests.push(Some(test_against(&next)).filter(|test| !tests.contains(test))?);
            }
            Retry::Fails => break,
        }
    }
    None
}

/// A test that fails for the denied path, and for the others that its rule is about.
fn test_against(obstacle: &Obstacle) -> String {
    let last = path::file_name(&obstacle.pattern);
    let by_rule = pattern::Pattern::new(last, pattern::Options::default());
    let name = path::file_name(&obstacle.path);
    let is_specific = !last.trim_matches('*').is_empty();
    if is_specific && path::parent(&obstacle.path).split('/').any(|above| by_rule.matches(above)) {
        format!(" ! -path {}", quote(&format!("*/{last}/*")))
    } else if is_specific && by_rule.matches(name) {
        format!(" ! -name {}", quote(last))
    } else {
        format!(" ! -name {}", quote(&pattern::escaped(name)))
    }
}
