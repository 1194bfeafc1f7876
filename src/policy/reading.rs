//! Second readings: what a deny line evidently means, where gitignore syntax reads it otherwise.
//!
//! Each is one more deny rule beside the line's own, so it can only add protection.

use super::line::{Permissions, ends_in_escape, split_attributes};
use crate::model::path;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub pattern: String,
    pub permissions: Permissions,
    /// What is wrong with the line as written.
    pub slip: &'static str,
}

/// Where a policy applies, for lines that spell out a whole path.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place<'p> {
    pub root: &'p str,
    pub home: Option<&'p str>,
}

/// The other meanings of a deny line. `is_plain` says that its pattern is only letters, digits
/// and the punctuation of ordinary patterns, which spares most lines the search.
pub fn second_readings(
    pattern: &str,
    permissions: Permissions,
    is_plain: bool,
    place: Place<'_>,
) -> Vec<Reading> {
    if is_plain && !pattern.starts_with(place.root) {
        return Vec::new();
    }
    let mut line = Reading { pattern: pattern.to_owned(), permissions, slip: "" };
    line.drop_comment();
    line.drop_unknown_attributes();
    let mut readings = Vec::new();
    for mut item in line.list_items() {
        item.drop_decoration();
        for mut reading in item.without_backslashes() {
            reading.anchor(place);
            reading.quote_route_brackets();
            let is_new = !reading.slip.is_empty() && !readings.contains(&reading);
            if is_new && !reading.pattern.is_empty() {
                readings.push(reading);
            }
        }
    }
    readings
}

impl Reading {
    fn with(&self, pattern: &str, slip: &'static str) -> Self {
        let slip = if self.slip.is_empty() && pattern != self.pattern { slip } else { self.slip };
        Self { pattern: pattern.to_owned(), permissions: self.permissions, slip }
    }

    /// `.env # keys`
    fn drop_comment(&mut self) {
        let text = &self.pattern;
        let comment = text.match_indices(char::is_whitespace).find(|&(at, space)| {
            let rest = &text[at + space.len()..];
            (rest.starts_with('#') || rest.starts_with("//")) && !ends_in_escape(&text[..at])
        });
        if let Some((at, _)) = comment {
            let (pattern, permissions) = split_attributes(text[..at].trim_end());
            *self = Self { permissions, ..self.with(pattern, "a comment needs a line of its own") };
        }
    }

    /// `a/ -q`, `a/ --read`, or a word processor's dash.
    fn drop_unknown_attributes(&mut self) {
        while let Some((before, word)) = self.pattern.rsplit_once(char::is_whitespace) {
            let letters = word.trim_start_matches(['-', '–', '—', '−']);
            let is_attribute = letters.len() < word.len()
                && letters.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '-' | ','));
            if !is_attribute || ends_in_escape(before.trim_end()) {
                break;
            }
            *self = self.with(before.trim_end(), "the only attributes are -r, -w, -x and -s");
            self.permissions = Permissions::all();
        }
    }

    /// `.env, *.pem`
    fn list_items(&self) -> Vec<Self> {
        let items = self.pattern.trim_end_matches([',', ';']).split(", ");
        items.map(|item| self.with(item.trim(), "each pattern needs a line of its own")).collect()
    }

    /// `- .env`, `"my keys/"`
    fn drop_decoration(&mut self) {
        if let Some(("-" | "*" | "•", item)) = self.pattern.split_once(' ') {
            *self = self.with(item.trim_start(), "a list marker is part of the pattern");
        }
        let quotes = ['"', '\'', '`', '“', '”', '‘', '’'];
        if let Some(inner) = self.pattern.strip_prefix(quotes).and_then(|p| p.strip_suffix(quotes))
        {
            *self = self.with(inner, "quotes are part of the pattern");
        }
    }

    /// `src\data\tree.json`, and Markdown's `\*.env`. `keys\*` could be either.
    fn without_backslashes(self) -> Vec<Self> {
        let text = &self.pattern;
        let mut readings = Vec::new();
        if text.contains(r"\*") {
            let pattern = text.replace(r"\*", "*").replace(r"\_", "_");
            readings.push(self.with(&pattern, r"`\*` matches only a real asterisk"));
        }
        let separates = |(at, _): (usize, &str)| {
            let (before, after) = (&text[..at], &text[at + 1..]);
            at > 0 && !before.ends_with('/') && !after.starts_with([' ', '#', '!', '[', ']', '?'])
        };
        if text.match_indices('\\').any(separates) {
            let pattern = text.replace(r"\ ", " ").replace('\\', "/");
            readings.push(self.with(&pattern, "a backslash does not separate directories"));
        }
        if readings.is_empty() { vec![self] } else { readings }
    }

    /// `./secrets`, `a//b`, `~/.ssh`, or the root's own path in front.
    fn anchor(&mut self, place: Place<'_>) {
        let slash = if self.pattern.ends_with('/') { "/" } else { "" };
        let whole = match (self.pattern.strip_prefix("~/"), place.home) {
            (Some(rest), Some(home)) => path::join(home, rest),
            _ => path::from_native(&self.pattern).into_owned(),
        };
        let names = || self.pattern.trim_matches('/').split('/');
        let (whole, slip) = match path::relative_to(&whole, place.root) {
            Some(_) if place.root != "/" || whole != self.pattern => {
                (whole, "a pattern starts at the root, not at `/` or `~`")
            }
            _ if names().any(|name| matches!(name, "" | "." | "..")) => (
                path::join(place.root, self.pattern.trim_start_matches('/')),
                "`.`, `..` and `//` match nothing in a pattern",
            ),
            _ => return,
        };
        let whole = path::normalize(&whole);
        if let Some(inside) = path::relative_to(&whole, place.root).filter(|rest| !rest.is_empty())
        {
            *self = self.with(&format!("/{inside}{slash}"), slip);
        }
    }

    /// `app/[slug]/keys.ts`, as web frameworks name their routes.
    fn quote_route_brackets(&mut self) {
        let is_route = |name: &str| {
            let inside = name.strip_prefix('[').and_then(|rest| rest.split_once(']'));
            inside.is_some_and(|(word, rest)| {
                let word = word.trim_start_matches(['[', '.']);
                let letters = word.as_bytes();
                let is_either_case = matches!(letters, [a, b] if a.eq_ignore_ascii_case(b));
                (letters.len() > 1 && !is_either_case)
                    && letters.iter().all(|&letter| letter.is_ascii_alphabetic() || letter == b'_')
                    && (rest.is_empty() || rest.starts_with(['.', ']']))
            })
        };
        let quote = |name: &str| {
            if is_route(name) { name.replace('[', r"\[").replace(']', r"\]") } else { name.into() }
        };
        let names: Vec<_> = self.pattern.split('/').map(quote).collect();
        *self = self.with(&names.join("/"), "`[…]` matches one character");
    }
}
