//! Cline's `run_commands`.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::with_list;
use crate::hosts::Refusal;
use crate::hosts::dialect::Shell;
use crate::hosts::json::{Json, Object};
use crate::hosts::lowering::{Lowered, Lowering};

pub(super) fn lower(input: Json<'_>, shell: Shell, to: &mut Lowering<'_>) -> Lowered {
    with_list(input, |entries| lower_entries(entries, shell, to))?;
    with_list(input.object()?.get("commands"), |entries| lower_entries(entries, shell, to))?;
    if to.call.steps.is_empty() { Err(Refusal::Missing("command")) } else { Ok(()) }
}

fn lower_entries(entries: &[Json<'_>], shell: Shell, to: &mut Lowering<'_>) -> Lowered {
    let mut lines = Vec::new();
    for entry in entries {
        match entry.text() {
            Some(line) => lines.push(line),
            None => {
                lower_lines(&std::mem::take(&mut lines), shell, to)?;
                lower_object(&entry.object()?, shell, to)?;
            }
        }
    }
    lower_lines(&lines, shell, to)
}

fn lower_object(entry: &Object<'_>, shell: Shell, to: &mut Lowering<'_>) -> Lowered {
    entry.texts(&["cmd"])?.iter().try_for_each(|line| to.shell(line, shell))?;
    let Some(command) = entry.text("command") else { return Ok(()) };
    let encoded = entry.text("args").unwrap_or_default();
    let args = Json::embedded(&encoded).unwrap_or(entry.get("args"));
    let words: Option<Vec<_>> = args.items()?.into_iter().map(Json::text).collect();
    match words {
        Some(words) if args.is_array() && !words.is_empty() => {
            to.spawn(&[&command].into_iter().chain(&words).map(AsRef::as_ref).collect::<Vec<_>>())
        }
        // Without arguments that fit, Cline may still take `command` for a line.
        _ => to.shell(&command, shell),
    }
}

/// Each line is a process of its own, except that Cline joins a heredoc that is split over several.
fn lower_lines(lines: &[Cow<'_, str>], shell: Shell, to: &mut Lowering<'_>) -> Lowered {
    let ends = heredoc_ends(lines);
    let mut start = 0;
    while start < lines.len() {
        let end = ends[start];
        if end == start {
            to.shell(&lines[start], shell)?;
        } else {
            to.shell(&lines[start..=end].join("\n"), shell)?;
        }
        start = end + 1;
    }
    Ok(())
}

/// For each line, the later one that ends its heredoc, or else itself.
fn heredoc_ends(lines: &[Cow<'_, str>]) -> Vec<usize> {
    let mut ends: Vec<_> = (0..lines.len()).collect();
    let mut nearest = FxHashMap::default();
    for (index, pair) in lines.windows(2).enumerate().rev() {
        nearest.insert(pair[1].trim_matches(is_javascript_space), index + 1);
        if let Some(&end) = delimiter(&pair[0]).and_then(|word| nearest.get(word)) {
            ends[index] = end;
        }
    }
    ends
}

/// The word after the first `<<` that has one. Like Cline, this takes no notice of quoting.
fn delimiter(line: &str) -> Option<&str> {
    fn word(text: &str) -> Option<&str> {
        let text = text.trim_start_matches(is_javascript_space);
        let found = match text.chars().next()? {
            quote @ ('"' | '\'') => text[1..].split_once(quote)?.0,
            _ => text.split(|c: char| !c.is_ascii_alphanumeric() && !"_./-".contains(c)).next()?,
        };
        (!found.is_empty()).then_some(found)
    }
    line.match_indices("<<").filter(|&(at, _)| !line[..at].ends_with('<')).find_map(|(at, _)| {
        let rest = &line[at + 2..];
        rest.strip_prefix('-').and_then(word).or_else(|| word(rest))
    })
}

fn is_javascript_space(c: char) -> bool {
    c == '\u{FEFF}' || c != '\u{85}' && c.is_whitespace()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delimiters_are_found_as_cline_finds_them() {
        assert_eq!(delimiter("cat <<EOF > a"), Some("EOF"));
        assert_eq!(delimiter("cat <<- 'E O' <<B"), Some("E O"));
        assert_eq!(delimiter("echo \"1 << x\""), Some("x"));
        assert_eq!(delimiter("cat <<-$x"), Some("-"));
        assert_eq!(delimiter("cat <<<word"), None);
        assert_eq!(delimiter("cat <<<<word"), None);
        assert_eq!(delimiter("cat <<\\EOF"), None);
    }

    #[test]
    fn a_heredoc_ends_at_the_nearest_later_delimiter() {
        let lines = ["E", "cat <<E", "x", "\u{FEFF}E ", "E", "cat <<E"].map(Cow::from);
        assert_eq!(heredoc_ends(&lines), [0, 3, 2, 3, 4, 5]);
    }
}
