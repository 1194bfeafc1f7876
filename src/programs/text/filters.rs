//! Filters. On input whose order is in doubt, those that select lines keep all that they might.

use std::ops::RangeInclusive;

use super::input;
use crate::follow::{Arguments, Process};
use crate::model::escapes::decode_escapes;
use crate::model::secret_gap::holds_secret;
use crate::model::value::{Content, Partial, Source, gap_for, is_gap, is_known, is_laid_out};
use crate::programs::common::Output;

fn terminator(arguments: &Arguments<'_>) -> char {
    if arguments.has("-z") { '\0' } else { '\n' }
}

fn each_record<'a>(content: &Content<'a>, end: char) -> Content<'a> {
    let records = content.pieces.iter().flat_map(|piece| piece.split_inclusive(end));
    Content::any_of(records, content.source)
}

/// Applies `change` to the records if they are all known. If it gives up, any of them may remain.
fn rearrange<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    content: Content<'a>,
    change: impl FnOnce(Vec<&'a str>) -> Option<Vec<&'a str>>,
) -> Output<'a> {
    let end = terminator(arguments);
    let Some(records) =
        content.known().and_then(|text| change(text.split_terminator(end).collect()))
    else {
        return Some(each_record(&content, end));
    };
    let text: String = records.into_iter().flat_map(|record| record.chars().chain([end])).collect();
    Some(Content::exact(process.arena().alloc_str(&text), content.source))
}

/// Applies `change` to each line, leaving out those for which it gives `None`.
fn edit_lines<'a>(
    process: &mut dyn Process<'a>,
    content: Content<'a>,
    end: char,
    change: impl Fn(&str) -> Option<String>,
) -> Output<'a> {
    let arena = process.arena();
    let edit = |line: &str| {
        let text = line.strip_suffix(end).unwrap_or(line);
        Some(change(text)? + &line[text.len()..])
    };
    Some(content.map(|piece| {
        arena.alloc_str(&piece.split_inclusive(end).filter_map(edit).collect::<String>())
    }))
}

pub fn cat<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let is_plain = arguments.options.iter().all(|given| given.name == "-u");
    is_plain.then(|| input(process, &arguments.operands))
}

pub fn tee<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    for &file in &arguments.operands {
        process.copy_stdin_to(file, arguments.has("-a"));
    }
    process.print_later(|process, _| Some(process.stdin()), arguments);
}

/// The part of `0..count` that `head` or `tail` keeps.
fn kept(count: usize, amount: &str, is_head: bool) -> Option<std::ops::Range<usize>> {
    let number = amount.trim_start_matches(['-', '+']).parse::<usize>().ok()?;
    Some(match (is_head, amount.chars().next()?) {
        (true, '-') => 0..count.saturating_sub(number),
        (true, _) => 0..number.min(count),
        (false, '+') => number.saturating_sub(1).min(count)..count,
        (false, _) => count.saturating_sub(number)..count,
    })
}

/// The records that may be among the first or the last `count`. A piece occurs whole or not at all,
/// and a gap can only add records, so these lie as near to that end of their own piece.
fn near_end<'a>(content: &Content<'a>, end: char, count: usize, is_head: bool) -> Content<'a> {
    let mut near = Content::any_of([], content.source);
    for piece in &content.pieces {
        let (mut records, mut passed) = (piece.split_inclusive(end), 0);
        let start = near.pieces.len();
        while let Some(record) = if is_head { records.next() } else { records.next_back() }
            && passed < count
        {
            near.pieces.push(record);
            // A record that is nothing but a gap may stand for no record.
            let text = record.trim_end_matches(end);
            passed += usize::from(is_known(text) || !Partial(text).may_be_empty());
        }
        if !is_head {
            near.pieces[start..].reverse();
        }
    }
    // What is left of a certain text is certain if it is one record.
    near.exact = content.exact && near.pieces.len() == 1;
    near
}

fn ends<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>, is_head: bool) -> Output<'a> {
    let content = input(process, &arguments.operands);
    if let Some(amount) = arguments.value("-c") {
        let cut = |text: &'a str| {
            text.get(kept(text.len(), amount.text, is_head).filter(|_| is_known(text))?)
        };
        return Some(content.map(|piece| cut(piece).unwrap_or(gap_for(piece))));
    }
    let amount =
        arguments.value("-n").or(arguments.value("-NUM")).map_or("10", |amount| amount.text);
    let is_one_input = arguments.operands.len() <= 1;
    if let Some(count) = amount.parse::<usize>().ok().filter(|_| !amount.starts_with('+'))
        && content.known().is_none()
        && is_one_input
    {
        return Some(near_end(&content, terminator(arguments), count, is_head));
    }
    rearrange(process, arguments, content, |lines| {
        Some(lines[kept(lines.len(), amount, is_head).filter(|_| is_one_input)?].to_vec())
    })
}

pub fn head<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    ends(process, arguments, true)
}

pub fn tail<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    ends(process, arguments, false)
}

/// The order depends on the locale, so it is left open.
pub fn sort<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    Some(each_record(&input(process, &arguments.operands), terminator(arguments)))
}

pub fn uniq<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let content = input(process, &arguments.operands[..arguments.operands.len().min(1)]);
    (!arguments.has("-c")).then(|| each_record(&content, terminator(arguments)))
}

pub fn tac<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let content = input(process, &arguments.operands);
    rearrange(process, arguments, content, |lines| Some(lines.into_iter().rev().collect()))
        .filter(|_| !arguments.has("-s"))
}

pub fn rev<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let content = input(process, &arguments.operands);
    edit_lines(process, content, '\n', |line| Some(line.chars().rev().collect()))
}

/// A list such as `1,3-`.
fn positions(list: &str) -> Option<Vec<RangeInclusive<usize>>> {
    let bound =
        |text: &str, default| if text.is_empty() { Some(default) } else { text.parse().ok() };
    let range = |item: &str| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        Some(bound(first, 1)?..=bound(last, usize::MAX)?)
    };
    list.split(',').take(64).map(range).collect()
}

pub fn cut<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let by_field = arguments.value("-f");
    let ranges = positions(by_field.or(arguments.value("-c"))?.text)?;
    let is_kept = |index: usize| {
        ranges.iter().any(|range| range.contains(&(index + 1))) != arguments.has("--complement")
    };
    let delimiter = arguments
        .value("-d")
        .map_or("\t", |given| if given.text.is_empty() { "\0" } else { given.text });
    let joiner = arguments.value("--output-delimiter").map_or(delimiter, |given| given.text);
    let content = input(process, &arguments.operands);
    // In a listing, each gap is one column: a size, a date or the like.
    let is_by_column = by_field.is_some() && content.source == Source::Listing;
    edit_lines(process, content, terminator(arguments), |line| match by_field {
        // A secret is one field, unless the fields that are asked for could only lie inside it.
        Some(_) if holds_secret(line) && is_laid_out(line) => {
            let fields = line.split(delimiter).enumerate().filter(|&(index, _)| is_kept(index));
            let kept: Vec<_> = fields.map(|(_, field)| field).collect();
            Some(if kept.is_empty() { gap_for(line).to_owned() } else { kept.join(joiner) })
        }
        // A gap may hold any number of characters and delimiters.
        _ if !is_known(line) && !is_by_column => Some(gap_for(line).to_owned()),
        Some(_) if !line.contains(delimiter) => (!arguments.has("-s")).then(|| line.to_owned()),
        Some(_) => {
            let fields = line.split(delimiter).enumerate().filter(|&(index, _)| is_kept(index));
            Some(fields.map(|(_, field)| field).collect::<Vec<_>>().join(joiner))
        }
        None => Some(
            line.chars().enumerate().filter(|&(index, _)| is_kept(index)).map(|(_, c)| c).collect(),
        ),
    })
}

/// The characters of one of `tr`'s sets, in order.
fn characters(set: &str) -> Option<Vec<char>> {
    let set = decode_escapes(set);
    if !set.is_ascii()
        || set.len() > 1024
        || set.contains("[=")
        || set.contains('[') && set.contains('*')
    {
        return None;
    }
    let (mut all, mut rest) = (Vec::new(), &*set);
    while let Some(&first) = rest.as_bytes().first() {
        if let Some((class, after)) = rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]"))
        {
            let pattern =
                crate::model::pattern::Pattern::new(&format!("[[:{class}:]]"), Default::default());
            all.extend(('\0'..='\x7f').filter(|c| pattern.matches(c.encode_utf8(&mut [0; 4]))));
            rest = after;
        } else if let [_, b'-', last, ..] = *rest.as_bytes() {
            all.extend(char::from(first)..=char::from(last));
            rest = &rest[3..];
        } else {
            all.push(char::from(first));
            rest = &rest[1..];
        }
    }
    Some(all)
}

pub fn tr<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let mut sets =
        arguments.operands.iter().map(|set| characters(set.text)).collect::<Option<Vec<_>>>()?;
    if arguments.has("-c") {
        let listed = sets.first_mut()?;
        *listed = ('\0'..='\x7f').filter(|c| !listed.contains(c)).collect();
    }
    let (from, to) = (sets.first()?, sets.get(1));
    let squeezed = sets.last().filter(|_| arguments.has("-s"));
    let translate = |c: char| match (from.iter().rposition(|&own| own == c), to) {
        (None, _) => Some(c),
        _ if arguments.has("-d") => None,
        (Some(index), Some(to)) if index < to.len() || !arguments.has("-t") => {
            to.get(index).or(to.last()).copied()
        }
        _ => Some(c),
    };
    let table: Vec<_> = ('\0'..='\x7f').map(translate).collect();
    let arena = process.arena();
    Some(process.stdin().map(|piece| {
        let mut chars: Vec<_> = piece
            .chars()
            .filter_map(|c| table.get(c as usize).copied().unwrap_or(Some(c)))
            .collect();
        chars.dedup_by(|a, b| a == b && !is_gap(*a) && squeezed.is_some_and(|set| set.contains(a)));
        arena.alloc_str(&String::from_iter(chars))
    }))
}
