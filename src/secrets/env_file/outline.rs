//! Telling a file's assignments from text that only looks like them.
//!
//! A key is shown whatever its value, so the last line of a base64 block must not pass for one.

use super::EnvError;
use crate::model::credential;
use crate::model::dotenv::{self, Entry, Item};

/// The longest word of a key, and the longest in a line that could end a base64 block.
const WORD_BYTES: usize = 32;
const LONE_WORD_BYTES: usize = 14;
/// Encoders wrap their lines at this length or more.
const WRAPPED_BYTES: usize = 60;

#[derive(Default)]
pub struct Outline<'t> {
    /// Those that are in force, and whose keys may be shown.
    pub entries: Vec<Entry<'t>>,
    /// Every other line that is no comment, with its number.
    pub left_out: Vec<(usize, &'t str)>,
    /// The line of a value that has no sure end. Nothing after it is looked at.
    pub open_at: Option<usize>,
    /// The first line that only a shell takes to open a quote, as `A=it's` does.
    pub stray_quote_at: Option<usize>,
    /// Whether the last of `entries` starts with `export`.
    pub exports: bool,
}

impl<'t> Outline<'t> {
    pub fn of(text: &'t str) -> Result<Self, EnvError> {
        let mut outline = Self::default();
        let mut flow = Flow::default();
        let (mut line, mut starts_well) = (1, None);
        for (written, item) in dotenv::items(text) {
            let number = line;
            line += 1 + written.replace("\r\n", "\n").matches(['\n', '\r']).count();
            let entry = match item {
                Item::Entry(entry) if !entry.is_commented_out => Some(entry),
                Item::Other => None,
                Item::Entry(_) | Item::Blank => {
                    (flow.continued_from, flow.may_be_wrapped) = (None, false);
                    continue;
                }
            };
            let value = entry.as_ref().map_or(written, |entry| &text[entry.value_span.clone()]);
            let has_stray_quote = shell_words::split(value).is_err();
            let is_open = match &entry {
                Some(entry) => entry.is_unclosed || opens_shell_syntax(value, has_stray_quote),
                None => has_stray_quote && value.contains(['=', ':']) || value.contains("<<"),
            };
            let entry = entry.filter(|entry| flow.admits(entry) && is_name(entry));
            flow.pass(value, number, entry.is_some());
            starts_well.get_or_insert(entry.is_some());
            match entry {
                Some(entry) => {
                    outline.exports = written.split_whitespace().next().is_some_and(is_export);
                    outline.entries.push(entry);
                }
                None => outline.left_out.push((number, written)),
            }
            outline.stray_quote_at = outline.stray_quote_at.or(has_stray_quote.then_some(number));
            if is_open {
                outline.open_at = Some(number);
                break;
            }
        }
        outline.open_at = outline.open_at.or(flow.pem_from).or(flow.continued_from);
        let has_sections = starts_well == Some(false) && outline.left_out[0].1.starts_with('[');
        if has_sections
            || starts_well == Some(false) && outline.left_out.len() >= outline.entries.len()
        {
            return Err(EnvError::NotDotenv("its lines are not KEY=VALUE"));
        }
        Ok(outline)
    }

    /// Whether a line that is left out could give `key` a value, as `KEY: value` does for some.
    pub fn may_hide(&self, key: &str) -> bool {
        self.left_out.iter().filter_map(|(_, line)| line.split_once(['=', ':'])).any(
            |(before, _)| {
                before.split([' ', '\t', '\'', '"']).rfind(|word| !word.is_empty()) == Some(key)
            },
        )
    }
}

fn is_export(word: &str) -> bool {
    word.trim_start_matches('\u{FEFF}') == "export"
}

/// Whether a shell would read on past this line, as after `$(cat <<END` or `$'`.
fn opens_shell_syntax(value: &str, has_stray_quote: bool) -> bool {
    let is_bracket_open = value.matches('(').count() > value.matches(')').count();
    value.starts_with(['$', '(']) && (has_stray_quote || is_bracket_open)
}

/// The ways in which a value with no quotes runs on into the next line.
#[derive(Default)]
struct Flow {
    /// The line that began a PEM block which has not ended.
    pem_from: Option<usize>,
    /// The line before, if it ends in a backslash.
    continued_from: Option<usize>,
    may_be_wrapped: bool,
}

impl Flow {
    fn admits(&self, entry: &Entry<'_>) -> bool {
        self.pem_from.is_none()
            && self.continued_from.is_none()
            && !(self.may_be_wrapped && could_end_base64(entry))
    }

    fn pass(&mut self, value: &str, line: usize, is_shown: bool) {
        let is_bare = !is_shown || !value.starts_with(['"', '\'', '`']);
        if value.contains("-----END") {
            self.pem_from = None;
        } else if is_bare && value.contains("-----BEGIN") {
            self.pem_from = Some(line);
        }
        self.continued_from = value.ends_with('\\').then_some(line);
        self.may_be_wrapped = !is_shown || is_bare && value.len() >= WRAPPED_BYTES;
    }
}

fn has_only_padding(entry: &Entry<'_>) -> bool {
    let is_bare = entry.value.len() == entry.value_span.len();
    is_bare && entry.value.bytes().all(|byte| byte == b'=')
}

fn could_end_base64(entry: &Entry<'_>) -> bool {
    let length = entry.key.len() + 1 + entry.value.len();
    has_only_padding(entry) && length.is_multiple_of(4) && !entry.key.contains('_')
}

/// Whether the key reads as a name that someone chose.
fn is_name(entry: &Entry<'_>) -> bool {
    let key = entry.key;
    let may_be_padding = has_only_padding(entry);
    let longest = if could_end_base64(entry) { LONE_WORD_BYTES } else { WORD_BYTES };
    let is_word = |word: &str| {
        let runs = |kind: fn(&u8) -> bool| {
            let runs = word.as_bytes().chunk_by(|one, next| kind(one) == kind(next));
            runs.filter(|run| kind(&run[0])).count()
        };
        let (capitals, small) = (runs(u8::is_ascii_uppercase), runs(u8::is_ascii_lowercase));
        let is_one_case = capitals == 0 || small == 0;
        let is_camel_case = small * 4 <= word.len() + 2 && !(may_be_padding && word == key);
        word.len() <= longest && runs(u8::is_ascii_digit) <= 2 && (is_one_case || is_camel_case)
    };
    let mut words = key.split(['_', '.', '-']);
    (entry.value.is_empty() || !may_be_padding)
        && words.all(|word| is_word(word) && credential::secret_part("", word).is_none())
}
