//! Showing and editing an env file without revealing its secrets.

mod disk;
mod harmless;
mod outline;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub use self::disk::UsableFile;
pub use self::harmless::Template;
use self::harmless::is_harmless;
use self::outline::Outline;
use crate::model::credential::MARKER_START;
use crate::model::{bytes, dotenv};
use crate::policy::{PolicyError, utf8_in_utf16};

/// Why a file is not shown or changed. It quotes nothing from the file, and no value.
#[derive(Debug, thiserror::Error)]
pub enum EnvError {
    #[error("not usable under the policy")]
    NotUsable,
    #[error("the policy does not let it be changed")]
    NotSettable,
    #[error("not a dotenv file: {0}")]
    NotDotenv(&'static str),
    #[error("each argument must be KEY=VALUE, with a KEY of letters, digits and `_`")]
    BadPair,
    #[error("the value for {key} has {cause}; ask the user to set it")]
    BadValue { key: String, cause: &'static str },
    #[error("{0} has a masked value, which only the user may replace")]
    Masked(String),
    #[error(
        "line {0} leaves a value open, which would take in what follows; ask the user to mend it"
    )]
    Open(usize),
    #[error("a new line would look like part of a secret, and could not be shown or changed again")]
    Unlisted,
    #[error("it has other hard links, which would keep the old text; ask the user to change it")]
    HardLinked,
    #[error(transparent)]
    Policy(#[from] PolicyError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// What may be shown of a file.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// `KEY=value` or `KEY=<masked:KEY>`, in the file's order.
    pub lines: Vec<String>,
    /// The number of each line that is left out, since it is not plainly an assignment.
    pub left_out: Vec<usize>,
    /// The line that leaves a value open. All after it is left out.
    pub open_at: Option<usize>,
}

/// Lists a file, given its bytes.
pub fn show(contents: &[u8], template: &Template) -> Result<Listing, EnvError> {
    let (text, _) = decode(contents)?;
    let outline = Outline::of(&text)?;
    let lines = outline.entries.iter().map(|entry| match is_harmless(entry, template) {
        true => format!("{}={}", entry.key, &text[entry.value_span.clone()]),
        false => format!("{0}={MARKER_START}{0}>", entry.key),
    });
    let left_out = outline.left_out.iter().map(|&(line, _)| line).collect();
    Ok(Listing { lines: lines.collect(), left_out, open_at: outline.open_at })
}

/// A file's bytes with each `KEY=VALUE` of `pairs` set. Of two for one key the last counts.
pub fn set(contents: &[u8], template: &Template, pairs: &[String]) -> Result<Vec<u8>, EnvError> {
    let wanted = spelled(pairs)?;
    let (text, encoding) = decode(contents)?;
    let outline = Outline::of(&text)?;
    let has_quotes = wanted.iter().any(|(_, value)| value.starts_with(['\'', '"']));
    // Our quote would close a stray one, and a shell would then run the value.
    if let Some(line) = outline.open_at.or(outline.stray_quote_at.filter(|_| has_quotes)) {
        return Err(EnvError::Open(line));
    }
    let mut replacements = Vec::new();
    let mut added = Vec::new();
    for (key, value) in &wanted {
        // Every duplicate is replaced, since readers differ on which one counts.
        let present = Vec::from_iter(outline.entries.iter().filter(|entry| entry.key == *key));
        if outline.may_hide(key) || !present.iter().all(|entry| is_harmless(entry, template)) {
            return Err(EnvError::Masked((*key).to_owned()));
        }
        if present.is_empty() {
            added.push(format!("{}{key}={value}", if outline.exports { "export " } else { "" }));
        }
        replacements.extend(present.iter().map(|entry| (entry.value_span.clone(), &**value)));
    }
    let after = with_lines(replaced(&text, replacements), &added);
    let is_listed = |outline: &Outline<'_>| {
        let keys = BTreeSet::from_iter(outline.entries.iter().map(|entry| entry.key));
        outline.open_at.is_none() && wanted.iter().all(|(key, _)| keys.contains(key))
    };
    match Outline::of(&after).as_ref().is_ok_and(is_listed) {
        true => Ok(encoding.encode(&after)),
        false => Err(EnvError::Unlisted),
    }
}

/// Each key once, with its value as it is to be written.
fn spelled(pairs: &[String]) -> Result<Vec<(&str, String)>, EnvError> {
    let (mut wanted, mut places) = (Vec::new(), BTreeMap::new());
    for pair in pairs {
        let pair = pair.split_once('=').filter(|(key, _)| dotenv::is_portable_key(key));
        let (key, value) = pair.ok_or(EnvError::BadPair)?;
        let value = dotenv::spell(&bytes::decode_bytes(value.as_bytes()))
            .map_err(|cause| EnvError::BadValue { key: key.to_owned(), cause })?;
        let place = *places.entry(key).or_insert(wanted.len());
        match wanted.get_mut(place) {
            Some(earlier) => *earlier = (key, value),
            None => wanted.push((key, value)),
        }
    }
    Ok(wanted)
}

fn replaced(text: &str, mut replacements: Vec<(Range<usize>, &str)>) -> String {
    replacements.sort_by_key(|(span, _)| span.start);
    let (mut changed, mut done) = (String::new(), 0);
    for (span, value) in replacements {
        // Only after a quote does a comment need no blank before it.
        let blank = if text[span.end..].starts_with('#') { " " } else { "" };
        changed.extend([&text[done..span.start], value, blank]);
        done = span.end;
    }
    changed + &text[done..]
}

fn with_lines(mut text: String, lines: &[String]) -> String {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    for line in lines {
        if !matches!(&*text, "" | "\u{FEFF}") && !text.ends_with(['\n', '\r']) {
            text.push_str(newline);
        }
        text.extend([line, newline]);
    }
    text
}

/// A file's bytes with `lines` at the end, in its own encoding and with its own line ends.
pub fn append(contents: &[u8], lines: &[String]) -> Result<Vec<u8>, EnvError> {
    let (text, encoding) = decode(contents)?;
    Ok(encoding.encode(&with_lines(text.into_owned(), lines)))
}

#[derive(Clone, Copy)]
enum Encoding {
    /// UTF-8, or any other encoding that has ASCII in it.
    Bytes,
    Utf16(fn(u16) -> [u8; 2]),
}

impl Encoding {
    fn encode(self, text: &str) -> Vec<u8> {
        let bytes = bytes::encode_bytes(text);
        match self {
            Self::Bytes => bytes.into_owned(),
            Self::Utf16(order) => {
                String::from_utf8_lossy(&bytes).encode_utf16().flat_map(order).collect()
            }
        }
    }
}

/// Text from which the same bytes can be made again, byte-order mark and all.
fn decode(contents: &[u8]) -> Result<(Cow<'_, str>, Encoding), EnvError> {
    let (text, encoding) = match encoding_rs::Encoding::for_bom(contents) {
        Some((utf16, 2)) => {
            let text = (utf16.decode_without_bom_handling_and_without_replacement(contents))
                .filter(|_| utf8_in_utf16(contents).is_none())
                .ok_or(EnvError::NotDotenv("it starts as UTF-16 but does not go on so"))?;
            let order =
                if utf16 == encoding_rs::UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            (bytes::decode_bytes(text.as_bytes()).into_owned().into(), Encoding::Utf16(order))
        }
        _ => (bytes::decode_bytes(contents), Encoding::Bytes),
    };
    match text.contains('\0') {
        true => Err(EnvError::NotDotenv("it is binary, or has UTF-16 with no byte-order mark")),
        false => Ok((text, encoding)),
    }
}
