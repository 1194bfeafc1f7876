//! Narrower commands that leave out what a sweep may not reach.

use std::collections::{BTreeMap, BTreeSet};

use super::sweep::{Denial, Search};
use crate::model::access::Origin;
use crate::model::value::Arg;
use crate::model::{path, pattern};
use crate::workspace::sweep::{Narrowing, Unwanted};

/// More names than this under one rule are replaced by a pattern.
const NAMES_PER_RULE: usize = 2;
/// A command with more exclusions than this is no help.
const MOST_EXCLUSIONS: usize = 24;

/// `text`, the command at `origin`, with options that leave out all that `search` finds denied.
pub(super) fn command(text: &str, origin: Origin<'_>, search: &Search<'_>) -> Option<String> {
    let narrowing = search.sweep.narrowing?;
    let (before, after) = split(text, origin, &narrowing)?;
    let mut options: Vec<_> =
        unwanted(search, &narrowing)?.iter().map(narrowing.syntax.option).collect();
    options.dedup();
    (options.len() <= MOST_EXCLUSIONS)
        .then(|| [before, " ", narrowing.syntax.lead, &options.join(" "), after].concat())
}

/// The command's text either side of where options go, if the program's words are plain to see.
fn split<'t>(
    text: &'t str,
    origin: Origin<'_>,
    narrowing: &Narrowing<'_>,
) -> Option<(&'t str, &'t str)> {
    let start = origin.command?.start;
    let locate = |word: Arg<'_>| {
        let range = word.span.start.checked_sub(start)? as usize
            ..word.span.end.checked_sub(start)? as usize;
        Some((text.get(range.clone())?, range.end))
    };
    let (program, program_end) = locate(narrowing.program)?;
    let (last, end) = locate(narrowing.after)?;
    let is_plain = program.trim_start_matches('\\') == narrowing.program.text;
    (is_plain && end >= program_end && !last.contains("{}")).then(|| text.split_at(end))
}

fn unwanted(search: &Search<'_>, narrowing: &Narrowing<'_>) -> Option<BTreeSet<Unwanted>> {
    let mut by_rule = BTreeMap::<String, BTreeSet<Unwanted>>::new();
    let mut is_possible = true;
    for root in narrowing.roots {
        let mut note = |denial: &Denial<'_>| {
            is_possible &= denial.top > 0;
            let one = is_possible.then(|| describe(denial, narrowing));
            by_rule.entry(denial.rule.text.clone()).or_default().extend(one);
            is_possible
        };
        search.run(&path::join(narrowing.cwd, root.text), root.text, &mut note).ok()?;
    }
    let all: BTreeSet<_> = by_rule.into_values().flat_map(generalize).collect();
    (is_possible && !all.is_empty()).then_some(all)
}

fn describe(denial: &Denial<'_>, narrowing: &Narrowing<'_>) -> Unwanted {
    let Denial { entry, top, .. } = denial;
    let mut names: Vec<_> = entry.relative.split('/').take(*top).collect();
    let name = names.pop().unwrap_or_default();
    let root = narrowing.syntax.root.map(|spell| spell(entry.root, narrowing.cwd));
    let parents =
        root.unwrap_or("").split('/').filter(|name| !matches!(*name, "" | ".")).chain(names);
    let parent: String = parents.flat_map(|name| [name, "/"]).collect();
    let rule = denial.rule.text.split_whitespace().next().unwrap_or_default();
    let is_anchored = rule.trim_start_matches("**/").trim_end_matches('/').contains('/');
    // A link is denied for where it leads, which says nothing of others with its name.
    let is_placed = root.is_some() && (is_anchored || entry.path != entry.walked);
    Unwanted {
        is_directory: entry.is_directory() || *top < entry.depth,
        parent: is_placed.then(|| pattern::escaped(&parent)),
        name: pattern::escaped(name),
    }
}

/// One rule's entries, as few patterns where they are many.
fn generalize(all: BTreeSet<Unwanted>) -> Vec<Unwanted> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let many_places =
        all.iter().map(|one| &one.parent).collect::<BTreeSet<_>>().len() > NAMES_PER_RULE;
    for mut one in all {
        one.parent.take_if(|_| many_places);
        groups.entry((one.is_directory, one.parent.clone())).or_default().push(one);
    }
    let shorten = |mut group: Vec<Unwanted>| {
        group.sort();
        group.dedup();
        let names: Vec<_> = group.iter().map(|one| one.name.as_str()).collect();
        match shared_shape(&names).filter(|_| names.len() > NAMES_PER_RULE) {
            Some(name) if name != "*" || group[0].parent.is_some() => {
                vec![Unwanted { name, ..group[0].clone() }]
            }
            _ => group,
        }
    };
    groups.into_values().flat_map(shorten).collect()
}

/// A pattern for all of `names`, from the start and the ending that they share, cut at punctuation.
fn shared_shape(names: &[&str]) -> Option<String> {
    let first = names.first()?;
    let cuts = || {
        first
            .match_indices(['.', '-', '_'])
            .map(|(at, _)| at)
            .filter(|&at| !first[..at].ends_with('\\'))
    };
    let ending = cuts()
        .map(|at| &first[at..])
        .find(|end| names.iter().all(|name| name.ends_with(end)))
        .unwrap_or("");
    let fits = |start: &&str| {
        names.iter().all(|name| name[..name.len() - ending.len()].starts_with(start))
    };
    let start =
        cuts().map(|at| &first[..=at]).rfind(fits).filter(|start| *start != ".").unwrap_or("");
    Some([start, "*", ending].concat())
}
