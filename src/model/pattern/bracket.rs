//! Bracket expressions: `[a-z]`, `[![:digit:]]`.

use std::ops::RangeInclusive;

use super::fold;

#[derive(Clone, Debug)]
pub(super) struct Bracket {
    negated: bool,
    ranges: Vec<RangeInclusive<char>>,
    classes: Vec<fn(char) -> bool>,
}

impl Bracket {
    /// Reads what follows a `[`, and gives the text after the `]`. `None` if there is no `]`.
    pub fn parse(text: &str, ignore_case: bool) -> Option<(Self, &str)> {
        let members = text.strip_prefix(['!', '^']);
        let mut bracket = Self { negated: members.is_some(), ranges: vec![], classes: vec![] };
        let mut rest = members.unwrap_or(text);
        loop {
            if let Some(name) = take_named(&mut rest, "[:", ":]") {
                bracket.classes.push(class(name));
            } else {
                let low = take_character(&mut rest)?;
                let mut high = low;
                if let Some(after) = rest.strip_prefix('-').filter(|it| !it.starts_with(']')) {
                    rest = after;
                    high = take_character(&mut rest)?;
                }
                bracket.ranges.push(fold(low, ignore_case)..=fold(high, ignore_case));
            }
            if let Some(after) = rest.strip_prefix(']') {
                return Some((bracket, after));
            }
        }
    }

    pub fn contains(&self, character: char, ignore_case: bool) -> bool {
        let folded = fold(character, ignore_case);
        let is_member = self.ranges.iter().any(|range| range.contains(&folded))
            || self.classes.iter().any(|class| class(character));
        is_member != self.negated
    }
}

/// Takes `[:name:]` or one of its like.
fn take_named<'t>(rest: &mut &'t str, opener: &str, closer: &str) -> Option<&'t str> {
    const LONGEST_NAME: usize = 24;
    let inside = rest.strip_prefix(opener)?;
    let length = inside[..inside.floor_char_boundary(LONGEST_NAME)].find(closer)?;
    *rest = &inside[length + closer.len()..];
    Some(&inside[..length])
}

fn take_character(rest: &mut &str) -> Option<char> {
    if let Some(name) = take_named(rest, "[.", ".]").or_else(|| take_named(rest, "[=", "=]")) {
        return Some(collating_symbol(name));
    }
    let mut characters = rest.strip_prefix('\\').unwrap_or(rest).chars();
    let character = characters.next();
    *rest = characters.as_str();
    character
}

/// The symbols that are common in file names. Any other is NUL, which no name holds.
fn collating_symbol(name: &str) -> char {
    match name {
        "period" | "full-stop" => '.',
        "hyphen" | "hyphen-minus" | "minus" | "dash" => '-',
        "underscore" | "low-line" => '_',
        "space" => ' ',
        _ => name.parse().unwrap_or('\0'),
    }
}

fn class(name: &str) -> fn(char) -> bool {
    match name {
        "alnum" => char::is_alphanumeric,
        "alpha" => char::is_alphabetic,
        "ascii" => |it| it.is_ascii(),
        "blank" => |it| it == ' ' || it == '\t',
        "cntrl" => char::is_control,
        "digit" => |it| it.is_ascii_digit(),
        "graph" => |it| !it.is_control() && !it.is_whitespace(),
        "lower" => char::is_lowercase,
        "print" => |it| !it.is_control(),
        "punct" => |it| !it.is_control() && !it.is_whitespace() && !it.is_alphanumeric(),
        "space" => char::is_whitespace,
        "upper" => char::is_uppercase,
        "word" => |it| it.is_alphanumeric() || it == '_',
        "xdigit" => |it| it.is_ascii_hexdigit(),
        _ => |_| false,
    }
}
