//! The ways in which programs write a value, and how much of each gives the value away.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Secret;
use crate::model::credential::Strength;

/// Anything shorter turns up in other text by chance.
pub const SHORTEST: usize = 8;

/// How many characters in a row give away a random value. Test runners elide the middle.
const RANDOM_WINDOW: usize = 12;
/// The same for any other value. Most are shorter, and so count only whole.
const PLAIN_WINDOW: usize = 32;

/// A window with fewer different characters is padding, such as the `AAAA…` in a key file.
const LEAST_VARIETY: u32 = 4;

const URL_PART: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// What Python's `quote` escapes.
const URL_PATH: &AsciiSet = &URL_PART.remove(b'/');
/// What JavaScript's `encodeURIComponent` escapes.
const URL_COMPONENT: &AsciiSet =
    &URL_PART.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');

/// The characters that get a backslash: in double quotes, in `repr`, and from `printf %q`.
const BACKSLASHED: [&str; 3] = ["\\\"$`", "\\'", "\\\"$`' !&()*,;<>?[]^{|}"];

/// One way to write a value.
pub struct Spelling {
    pub text: String,
    /// In characters.
    window: usize,
}

impl Spelling {
    /// The byte ranges of the text that each give the value away.
    pub fn windows(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = self.text.char_indices().map(|(start, _)| start);
        let ends = starts.clone().skip(self.window).chain([self.text.len()]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|window| {
            let bytes = &self.text.as_bytes()[window.clone()];
            let seen = bytes.iter().fold(0_u128, |seen, byte| seen | 1 << (byte & 127));
            let is_padding = self.window == RANDOM_WINDOW && seen.count_ones() < LEAST_VARIETY;
            bytes.len() >= SHORTEST && (!is_padding || bytes.len() == self.text.len())
        })
    }
}

/// Whether the value is masked wherever it stands.
pub fn is_distinctive(secret: &Secret) -> bool {
    secret.strength != Strength::Wordlike && secret.value.len() >= SHORTEST
}

/// Every spelling of a distinctive value.
pub fn all(secret: &Secret) -> Vec<Spelling> {
    let window = if secret.strength == Strength::Random { RANDOM_WINDOW } else { PLAIN_WINDOW };
    let mut all: Vec<_> =
        escaped(&secret.value).into_iter().map(|text| Spelling { text, window }).collect();
    let bytes = secret.value.as_bytes();
    for (texts, window) in [(base64(bytes), RANDOM_WINDOW / 3 * 4), (hex(bytes), RANDOM_WINDOW * 2)]
    {
        for text in texts {
            // Encoders wrap their lines, which may leave no whole window on either side.
            if text.len() < 2 * window {
                let cuts = (1..text.len()).filter(|cut| *cut.max(&(text.len() - cut)) < window);
                all.extend(cuts.map(|cut| Spelling {
                    text: format!("{}\n{}", &text[..cut], &text[cut..]),
                    window: 2 * window,
                }));
            }
            all.push(Spelling { text, window });
        }
    }
    all
}

/// The value as it is, and as JSON, URLs, shells and HTML write it.
pub fn escaped(value: &str) -> Vec<String> {
    let quoted = serde_json::Value::from(value).to_string();
    let json = &quoted[1..quoted.len() - 1];
    let ascii_json = escape_each(json, |character| !character.is_ascii(), json_escape);
    let url = |set| utf8_percent_encode(value, set).to_string();
    let html = value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let mut all = vec![
        value.to_owned(),
        json.to_owned(),
        // PHP's JSON, Go's, and Python's.
        ascii_json.replace('/', "\\/"),
        escape_each(json, |character| "<>&".contains(character), json_escape),
        ascii_json,
        url(URL_PART),
        url(URL_PART).replace("%20", "+"),
        url(URL_PATH),
        url(URL_COMPONENT),
        value.replace('\'', r"'\''"),
        value.replace('\'', r#"'"'"'"#),
        value.replace('\'', "''"),
        html.replace('"', "&quot;"),
        html,
    ];
    all.extend(BACKSLASHED.map(|special| {
        escape_each(value, |character| special.contains(character), |it| format!("\\{it}"))
    }));
    distinct(all)
}

fn escape_each(text: &str, needs: impl Fn(char) -> bool, escape: fn(char) -> String) -> String {
    text.chars().fold(String::new(), |mut escaped, character| {
        match needs(character) {
            true => escaped.push_str(&escape(character)),
            false => escaped.push(character),
        }
        escaped
    })
}

fn json_escape(character: char) -> String {
    character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
}

/// For each alignment and alphabet, the digits that the bytes around the value do not affect.
fn base64(value: &[u8]) -> Vec<String> {
    let spelled = (0..3).flat_map(|lead| {
        let bytes = [&[0; 2][..lead], value].concat();
        let own = (lead * 8).div_ceil(6)..bytes.len() * 8 / 6;
        [STANDARD_NO_PAD, URL_SAFE_NO_PAD].map(|engine| engine.encode(&bytes)[own.clone()].into())
    });
    distinct(spelled.collect())
}

fn hex(value: &[u8]) -> Vec<String> {
    let lower: String = value.iter().map(|byte| format!("{byte:02x}")).collect();
    distinct(vec![lower.to_uppercase(), lower])
}

fn distinct(mut texts: Vec<String>) -> Vec<String> {
    texts.sort_unstable();
    texts.dedup();
    texts
}
