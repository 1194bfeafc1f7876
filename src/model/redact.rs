//! Putting [gaps](super::secret_gap) where secret values stand.

use std::ops::Range;

use super::credential::{self, Part};
use super::dotenv::{self, Entry};

/// The key that is given for text which is not a variable's value.
pub const UNNAMED: &str = "text";

/// The stretches that `parts` cover, in order and apart.
fn stretches(mut parts: Vec<Part>) -> Vec<Range<usize>> {
    parts.sort_by_key(|(part, _)| part.start);
    let mut all: Vec<Range<usize>> = Vec::new();
    for (part, _) in parts {
        match all.last_mut() {
            Some(last) if part.start <= last.end => last.end = last.end.max(part.end),
            _ => all.push(part),
        }
    }
    all
}

/// `value` with `gap` for each of `parts`.
pub fn value(value: &str, parts: Vec<Part>, gap: char) -> String {
    let (mut text, mut done) = (String::new(), 0);
    for part in stretches(parts) {
        text.push_str(&value[done..part.start]);
        text.push(gap);
        done = part.end;
    }
    text + &value[done..]
}

/// A file's keys and plain values. All else may be secret: comments, and lines of any other form.
pub fn file(text: &str, gap: &mut dyn FnMut(&str) -> char) -> String {
    let (mut kept, mut done) = (String::new(), 0);
    // A line of Base64 may end in `=`, and so look like an assignment.
    let is_variable = |entry: &Entry<'_>| {
        let is_padded = entry.value.bytes().all(|byte| byte == b'=');
        !(entry.is_commented_out || is_padded && credential::secret_part("", entry.key).is_some())
    };
    for entry in dotenv::entries(text).filter(is_variable) {
        let Range { start, end } = entry.value_span;
        let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
        add_other_lines(&mut kept, &text[done.min(line_start)..line_start], gap);
        kept.extend([&text[line_start..start], &spelling(&entry, &text[start..end], gap), "\n"]);
        done = text[end..].find('\n').map_or(text.len(), |length| end + length + 1);
    }
    add_other_lines(&mut kept, &text[done..], gap);
    kept
}

/// A value as it is `written`, quotes and all.
fn spelling(entry: &Entry<'_>, written: &str, gap: &mut dyn FnMut(&str) -> char) -> String {
    let mut parts = credential::declared_parts(entry.key, &entry.value);
    parts.extend(credential::random_parts(entry.key, &entry.value));
    if parts.is_empty() && !entry.is_unclosed {
        return written.to_owned();
    }
    let gap = gap(entry.key);
    match written.split_once(&*entry.value).filter(|_| !entry.is_unclosed) {
        Some((open, close)) => [open, &value(&entry.value, parts, gap), close].concat(),
        None => gap.into(),
    }
}

fn add_other_lines(kept: &mut String, lines: &str, gap: &mut dyn FnMut(&str) -> char) {
    for line in lines.lines().map(str::trim) {
        kept.extend(line.starts_with('#').then_some('#'));
        kept.extend((!line.is_empty()).then(|| gap(UNNAMED)));
        kept.push('\n');
    }
}
