//! Reading and writing the text of a dotenv file.
//!
//! The format has no specification. Where bash, python-dotenv and Node agree, so does this reader.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use super::credential::MARKER_START;

/// The endings of env files that are committed to show which keys there are.
pub const TEMPLATE_ENDINGS: [&str; 4] = ["example", "sample", "template", "dist"];

const BLANKS: [char; 2] = [' ', '\t'];
const LINE_ENDS: [char; 2] = ['\n', '\r'];
const QUOTES: [char; 3] = ['"', '\'', '`'];
/// What a shell script may put before an assignment.
const DECLARATIONS: [&str; 3] = ["export", "readonly", "declare -x"];

/// One `KEY=value`.
#[derive(Clone, PartialEq, Eq)]
pub struct Entry<'t> {
    pub key: &'t str,
    /// Without its quotes, and with escapes read. `$NAME` is not expanded.
    pub value: Cow<'t, str>,
    /// Where the value is written: with its quotes, and without a comment after it.
    pub value_span: Range<usize>,
    pub is_commented_out: bool,
    /// It opens a quote that does not close where a value can end, so the lines after it may belong
    /// to it. `value` is the rest of its first line.
    pub is_unclosed: bool,
}

impl fmt::Debug for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry").field("value_span", &self.value_span).finish_non_exhaustive()
    }
}

/// What a line holds, or several lines if a quoted value runs over them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item<'t> {
    Entry(Entry<'t>),
    /// Empty, or a comment.
    Blank,
    Other,
}

/// Every assignment in order, duplicates and commented-out ones too.
pub fn entries(text: &str) -> impl Iterator<Item = Entry<'_>> {
    items(text).filter_map(|(_, item)| match item {
        Item::Entry(entry) => Some(entry),
        Item::Blank | Item::Other => None,
    })
}

/// All of `text` in order, each item as written and as read. LF, CRLF and a lone CR all end a line.
pub fn items(text: &str) -> impl Iterator<Item = (&str, Item<'_>)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        if start == text.len() {
            return None;
        }
        let item = item_at(text, start);
        let last_line = if let Item::Entry(entry) = &item { entry.value_span.end } else { start };
        let end = line_end(text, last_line);
        let written = &text[start..end];
        start = text.len().min(end + 1 + usize::from(text[end..].starts_with("\r\n")));
        Some((written, item))
    })
}

fn line_end(text: &str, from: usize) -> usize {
    text[from..].find(LINE_ENDS).map_or(text.len(), |length| from + length)
}

fn item_at(text: &str, start: usize) -> Item<'_> {
    let end = line_end(text, start);
    let line = text[start..end].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
    let is_commented_out = line.starts_with('#');
    let Some((key, after)) = split_key(line.trim_start_matches(['#', ' ', '\t'])) else {
        return if is_commented_out || line.is_empty() { Item::Blank } else { Item::Other };
    };
    let written = after.trim_start_matches(BLANKS);
    let is_empty = ends_value(after);
    let value_start = end - if is_empty { after.len() } else { written.len() };
    let reach = if is_commented_out { end } else { text.len() };
    let (value, length, is_unclosed) = match is_empty {
        true => (Cow::Borrowed(""), 0, false),
        false => value_of(&text[value_start..reach]),
    };
    let value_span = value_start..value_start + length;
    Item::Entry(Entry { key, value, value_span, is_commented_out, is_unclosed })
}

/// The key of an assignment, and what follows its `=`.
fn split_key(line: &str) -> Option<(&str, &str)> {
    let (before, after) = line.split_once('=')?;
    let before = before.trim_end_matches(BLANKS);
    let declared =
        DECLARATIONS.iter().find_map(|word| before.strip_prefix(word)?.strip_prefix(BLANKS));
    let key = declared.unwrap_or(before).trim_start_matches(BLANKS);
    let is_key = key.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
    (is_key && !key.is_empty()).then_some((key, after))
}

/// Whether only blanks, or blanks and a comment, come before the next line.
fn ends_value(rest: &str) -> bool {
    let next = rest.trim_start_matches(BLANKS);
    next.is_empty() || next.starts_with(LINE_ENDS) || next.starts_with('#') && next != rest
}

/// The value at the start of `text`, the length of its spelling, and whether it is unclosed.
fn value_of(text: &str) -> (Cow<'_, str>, usize, bool) {
    let quote = text.chars().next().filter(|first| QUOTES.contains(first));
    if let Some(quote) = quote
        && let Some(close) = closing_quote(text, quote)
    {
        return (unescape(&text[1..close], quote), close + 1, false);
    }
    let line = &text[..line_end(text, 0)];
    let comment = line.match_indices('#').find(|&(at, _)| line[..at].ends_with(BLANKS));
    let bare = line[..comment.map_or(line.len(), |(at, _)| at)].trim_end_matches(BLANKS);
    let Some(quote) = quote else { return (bare.into(), bare.len(), false) };
    // A shell word in several parts, such as `'it'\''s'`, or quotes within quotes.
    match shell_words::split(bare).as_deref() {
        Ok([word]) => (word.clone().into(), bare.len(), false),
        Ok(_) => (bare.into(), bare.len(), false),
        Err(_) => (bare.trim_matches(quote).into(), bare.len(), true),
    }
}

/// Where the quote that opens `text` closes, if the value ends there.
fn closing_quote(text: &str, quote: char) -> Option<usize> {
    let is_last = |at: usize| ends_value(&text[at + 1..]) || text[at + 1..].starts_with('#');
    for (at, _) in text.match_indices(quote).skip(1) {
        let is_escaped = text[..at].bytes().rev().take_while(|&it| it == b'\\').count() % 2 == 1;
        // `'it\'s'` is for python-dotenv, and `'C:\'` for the others.
        if !is_escaped || quote != '"' && is_last(at) {
            return is_last(at).then_some(at);
        }
    }
    None
}

fn unescape(inside: &str, quote: char) -> Cow<'_, str> {
    if !inside.contains(['\\', '\r']) {
        return inside.into();
    }
    let inside = inside.replace("\r\n", "\n");
    if quote != '"' {
        return inside.replace(&format!("\\{quote}"), &quote.to_string()).into();
    }
    let mut value = String::with_capacity(inside.len());
    let mut chars = inside.chars();
    while let Some(c) = chars.next() {
        match (c == '\\').then(|| chars.next()).flatten() {
            None => value.push(c),
            Some('n') => value.push('\n'),
            Some('r') => value.push('\r'),
            Some('t') => value.push('\t'),
            Some(quoted @ ('"' | '\\' | '$' | '`')) => value.push(quoted),
            Some(other) => value.extend([c, other]),
        }
    }
    value.into()
}

/// Whether a shell takes `key` for a variable's name, as the other readers do.
pub fn is_portable_key(key: &str) -> bool {
    key.starts_with(|c: char| !c.is_ascii_digit())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// `value` as it must be written for bash, python-dotenv and Node all to read just that, or what
/// it has that rules this out.
pub fn spell(value: &str) -> Result<String, &'static str> {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || "_-.,:/@%+".contains(c);
    if value.contains(['$', '`']) {
        // python-dotenv expands `${NAME}` even in single quotes, and dotenv-expand `$NAME` too.
        Err("`$` or a backtick, which a program that loads the file could expand")
    } else if value.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) {
        Err("a line break or another control character")
    } else if value.contains(MARKER_START) {
        Err("a marker, which is not the value that it stands for")
    } else if !value.is_empty() && value.chars().all(is_bare) {
        Ok(value.to_owned())
    } else if !value.contains('\'') && !value.contains(r"\\") && !value.ends_with('\\') {
        Ok(format!("'{value}'"))
    } else if !value.contains(['"', '\\']) {
        Ok(format!("\"{value}\""))
    } else {
        Err("quotes or backslashes that bash, python-dotenv and Node would not read alike")
    }
}
