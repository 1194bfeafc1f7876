//! Make's functions of text alone.

use crate::follow::text::{is_among, split_extension, split_name};
use crate::model::value::is_laid_out;

/// The functions whose result is right also where a gap stands for several words or none.
const KEEP_GAPS: &str = "strip subst patsubst addprefix addsuffix sort";

/// What the `%` of `pattern` stands for in `word`, if that matches.
pub fn stem<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    match pattern.split_once('%') {
        Some((prefix, suffix)) => word.strip_prefix(prefix)?.strip_suffix(suffix),
        None => (pattern == word).then_some(""),
    }
}

fn each_word(text: &str, change: impl Fn(&str) -> String) -> String {
    let changed = text.split_whitespace().map(change).filter(|word| !word.is_empty());
    Vec::from_iter(changed).join(" ")
}

pub fn replace_words(from: &str, to: &str, text: &str) -> String {
    each_word(text, |word| stem(from, word).map_or(word.into(), |stem| to.replacen('%', stem, 1)))
}

/// A bound on the work of [`apply`], in bytes. It may be the product of two arguments.
pub fn cost(name: &str, arguments: &[&str]) -> usize {
    let words = |text: &str| text.split_whitespace().count();
    match (name, arguments) {
        ("subst", [from, to, text]) => text.matches(from).count().saturating_mul(to.len()),
        ("filter" | "filter-out", [patterns, text]) => words(text).saturating_mul(words(patterns)),
        (_, [.., added, text]) => words(text).saturating_mul(added.len()),
        _ => 0,
    }
}

/// `None` if the function is not known, or its result depends on a gap.
pub fn apply(name: &str, arguments: &[&str]) -> Option<String> {
    if !is_among(name, KEEP_GAPS) && !arguments.iter().all(|text| is_laid_out(text)) {
        return None;
    }
    let text = *arguments.last()?;
    let mut words = Vec::from_iter(text.split_whitespace());
    let number = |text: &str| text.trim().parse::<usize>().ok();
    Some(match (name, arguments) {
        ("strip", _) => words.join(" "),
        ("sort", _) => {
            words.sort_unstable();
            words.dedup();
            words.join(" ")
        }
        ("subst", ["", to, _]) => [text, to].concat(),
        ("subst", [from, to, _]) => text.replace(from, to),
        ("patsubst", [from, to, _]) => replace_words(from.trim(), to.trim(), text),
        ("findstring", [part, _]) => if text.contains(part) { part } else { "" }.into(),
        ("filter" | "filter-out", [patterns, _]) => {
            let patterns = Vec::from_iter(patterns.split_whitespace());
            let matches = |word| patterns.iter().any(|pattern| stem(pattern, word).is_some());
            words.retain(|word| matches(word) == (name == "filter"));
            words.join(" ")
        }
        ("addprefix", [prefix, _]) => each_word(text, |word| [prefix, word].concat()),
        ("addsuffix", [suffix, _]) => each_word(text, |word| [word, suffix].concat()),
        ("dir", _) => each_word(text, |word| {
            Some(split_name(word).0).filter(|it| !it.is_empty()).unwrap_or("./").into()
        }),
        ("notdir", _) => each_word(text, |word| split_name(word).1.into()),
        ("basename", _) => each_word(text, |word| split_extension(word).0.into()),
        ("suffix", _) => each_word(text, |word| split_extension(word).1.into()),
        ("words", _) => words.len().to_string(),
        ("firstword", _) => words.first().copied().unwrap_or("").into(),
        ("lastword", _) => words.last().copied().unwrap_or("").into(),
        ("word", [at, _]) => words.get(number(at)?.checked_sub(1)?).copied().unwrap_or("").into(),
        ("wordlist", [first, last, _]) => {
            words.truncate(number(last)?);
            words.get(number(first)?.checked_sub(1)?..).unwrap_or_default().join(" ")
        }
        _ => return None,
    })
}
