//! Finds short and word-like values, which count only beside their key or as a URL's password.

use aho_corasick::{AhoCorasick, Input, MatchKind};

use super::Hit;
use crate::secrets::{Secret, spellings};

/// How far before a value its key, or its URL's scheme, is looked for.
pub const LOOK_BEHIND: usize = 256;

/// What may stand between a key and its value: `K=v`, `"K": "v"`, `['K'] => 'v'`, `<K>v`, `K | v`.
const SEPARATORS: &[u8] = b" \t\"'`\\=:>,]|";

const AFTER_SCHEME: &[u8] = b"://";

struct Value {
    text: Vec<u8>,
    /// The last part of a nested key, which is all that stands next to the value.
    key: Vec<u8>,
    secret: usize,
}

pub struct Beside {
    values: Vec<Value>,
    /// `None` if there is no value.
    searcher: Option<AhoCorasick>,
}

impl Beside {
    pub fn new(secrets: &[(usize, &Secret)]) -> Self {
        let mut values = Vec::new();
        for &(secret, source) in secrets {
            let key = source.key.rsplit('.').next().unwrap_or_default();
            let spelled = spellings::escaped(&source.value).into_iter();
            values.extend(spelled.map(|text| Value { text: text.into(), key: key.into(), secret }));
        }
        let searcher = (!values.is_empty()).then(|| {
            // Only the leftmost kinds of search use SIMD.
            (AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst))
                .build(values.iter().map(|value| &value.text))
                .expect("the values are far smaller than the automaton's limit")
        });
        Self { values, searcher }
    }

    pub fn find(&self, text: &[u8], mut from: usize, hits: &mut Vec<Hit>) {
        let Some(searcher) = &self.searcher else { return };
        while let Some(found) = searcher.find(Input::new(text).range(from..)) {
            let start = found.start();
            let (before, rest) = text.split_at(start);
            for value in &self.values {
                let Some(after) = rest.strip_prefix(&*value.text) else { continue };
                if ends_value(after) && follows_key(before, &value.key)
                    || after.starts_with(b"@") && follows_url_user(before)
                {
                    hits.push(Hit { start, end: start + value.text.len(), secret: value.secret });
                }
            }
            from = start + 1;
        }
    }

    /// Where the text ends within a value, or before what follows the value is clear.
    pub fn first_undecided(&self, text: &[u8], from: usize) -> Option<usize> {
        let starts = self.values.iter().filter_map(|value| {
            let reach = value.text.len() + AFTER_SCHEME.len() - 1;
            (from.max(text.len().saturating_sub(reach))..text.len()).find(|&start| {
                let (before, rest) = text.split_at(start);
                let is_open = match rest.strip_prefix(&*value.text) {
                    Some(after) => AFTER_SCHEME.starts_with(after),
                    None => value.text.starts_with(rest),
                };
                is_open && (follows_key(before, &value.key) || follows_url_user(before))
            })
        });
        starts.min()
    }
}

/// Not so in `KEY=test_helper` for the value `test`, or in `URL=postgres://` for `postgres`.
fn ends_value(after: &[u8]) -> bool {
    let goes_on = after.first().is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    !goes_on && !after.starts_with(AFTER_SCHEME)
}

fn follows_key(before: &[u8], key: &[u8]) -> bool {
    let before = nearby(before);
    let gap = before.iter().rev().take_while(|byte| SEPARATORS.contains(byte)).count();
    let name = &before[..before.len() - gap];
    let start = name.len().checked_sub(key.len());
    gap > 0 && start.is_some_and(|start| name[start..].eq_ignore_ascii_case(key))
}

/// Whether the text ends in `://user:`.
fn follows_url_user(before: &[u8]) -> bool {
    let Some(before) = nearby(before).strip_suffix(b":") else { return false };
    let slash = before.iter().rposition(|&byte| byte == b'/' || byte.is_ascii_whitespace());
    slash.is_some_and(|slash| {
        [AFTER_SCHEME, br":\/\/"].iter().any(|start| before[..=slash].ends_with(start))
    })
}

fn nearby(before: &[u8]) -> &[u8] {
    &before[before.len().saturating_sub(LOOK_BEHIND)..]
}
