//! Settings read a line at a time. This cannot fail, so it also serves for a malformed file.

use super::Settings;
use crate::model::credential::{is_token, names_a_secret};

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The lines outside PEM blocks, which hold either a private key or nothing secret.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut is_in_block = false;
    text.split(['\n', '\r']).map(str::trim).filter(move |line| {
        let is_encoded = line.bytes().all(|it| it.is_ascii_alphanumeric() || b"+/=".contains(&it));
        let is_skipped = is_in_block && is_encoded;
        is_in_block = is_skipped || line.contains("-----BEGIN ") && !line.contains("-----END ");
        !is_skipped && !line.is_empty()
    })
}

fn uncommented(line: &str) -> Option<&str> {
    // `//registry.example/:_authToken=…` is a setting of npm's, and reads the same either way.
    let rest = line.trim_start_matches(['#', ';', '/', '!']);
    (rest.len() < line.len()).then(|| rest.trim_start())
}

/// Every setting, commented out or not. A value that stands alone is under `name`.
pub fn all(text: &str, name: &str, settings: &mut Settings) {
    let whole = text.trim();
    for line in lines(text) {
        if line == whole && names_a_secret(name) && !line.contains(['=', ':', '#', '"', '<']) {
            // It may be a phrase.
            settings.add(name, line);
        } else if !line.contains(char::is_whitespace) && stands_alone(line) {
            settings.add(if line == whole { name } else { "" }, line);
            // A cloud console gives out keys as CSV.
            line.split(',')
                .filter(|cell| cell.len() < line.len())
                .for_each(|cell| settings.add("", cell));
        } else {
            quoted(line, settings);
            unquoted(uncommented(line).unwrap_or(line), uncommented(line).is_some(), settings);
        }
    }
}

/// The settings that are commented out.
pub fn comments(text: &str, settings: &mut Settings) {
    for line in lines(text).filter_map(uncommented) {
        quoted(line, settings);
        unquoted(line, true, settings);
    }
}

/// The quoted strings of a program.
pub fn source(text: &str, settings: &mut Settings) {
    lines(text).for_each(|line| quoted(line, settings));
}

/// Whether a line with no blanks is a value, and not `key=value`.
fn stands_alone(line: &str) -> bool {
    let Some((key, value)) = line.split_once(['=', ':']) else {
        return !line.starts_with(['<', '[', '#', '"', '\'']);
    };
    value.starts_with("//") && !line.starts_with(QUOTES)
        || key.bytes().all(|byte| byte.is_ascii_digit())
        || value.bytes().all(|byte| byte == b'=') && is_token(line) && !names_a_secret(key)
}

fn is_in_key(c: char) -> bool {
    c.is_alphanumeric() || "_-.".contains(c)
}

fn last_name(text: &str) -> &str {
    let text = text.trim_end_matches(|c| !is_in_key(c));
    &text[text.trim_end_matches(is_in_key).len()..]
}

/// `key = "value"`, `"key": "value"` and `define('KEY', 'value')`, any number to a line.
fn quoted(line: &str, settings: &mut Settings) {
    let (mut rest, mut previous) = (line, "");
    while let Some(start) = rest.find(QUOTES) {
        let (before, quote, after) =
            (rest[..start].trim(), &rest[start..=start], &rest[start + 1..]);
        let mut is_escaped = false;
        let end = after.find(|c| {
            let is_end = !is_escaped && quote.starts_with(c);
            is_escaped = !is_escaped && c == '\\';
            is_end
        });
        let value = &after[..end.unwrap_or(after.len())];
        rest = after.get(value.len() + 1..).unwrap_or_default();
        let is_assigned = before.ends_with(['=', ':']) && !before.ends_with("==");
        let key = match last_name(before) {
            "" if is_assigned || before == "=>" => previous,
            "" if before == "," && !previous.contains(char::is_lowercase) => previous,
            "value" if is_assigned => previous,
            name if is_assigned || before.ends_with("=>") => name,
            _ => "",
        };
        if !rest.trim_start().starts_with([':', '=']) {
            let escaped = value.contains('\\').then(|| format!("\"{value}\""));
            let unescaped = escaped.and_then(|it| serde_json::from_str::<String>(&it).ok());
            settings.add(key, unescaped.as_deref().unwrap_or(value));
        }
        previous = value;
    }
}

/// `key = value`, `key: value` and `<key>value</key>`.
fn unquoted(line: &str, is_comment: bool, settings: &mut Settings) {
    if let Some((key, rest)) = line.strip_prefix('<').and_then(|line| line.split_once('>')) {
        let value = rest.split('<').next().unwrap_or_default();
        return settings.add(key, &quick_xml::escape::unescape(value).unwrap_or(value.into()));
    }
    let mut separators = line.match_indices(['=', ':']).map(|(at, _)| at);
    let Some(at) = separators.find(|&at| !line[at..].starts_with(":_")) else { return };
    let (key, value) = (last_name(&line[..at]), line[at + 1..].trim());
    if value.starts_with(QUOTES) || value.starts_with("//") {
        return;
    }
    // Formats disagree on whether a comment may follow a value, so one word may be part of it.
    let bare = [" #", " ;", "\t#"]
        .iter()
        .fold(value, |value, mark| value.split(mark).next().unwrap_or_default().trim_end());
    let is_prose = is_comment && bare.contains(' ');
    if !is_prose && !bare.starts_with(['{', '[', '|', '>', '#']) && !bare.starts_with("<<") {
        settings.add(key, bare);
        if !is_comment && !value[bare.len()..].trim().contains(' ') {
            settings.add(key, value);
        }
    }
}

/// Java's properties: lines continue after a backslash, which also escapes.
pub fn properties(text: &str, settings: &mut Settings) {
    let mut joined = String::new();
    for line in lines(text).filter(|line| !line.starts_with(['#', '!'])).chain([""]) {
        joined.push_str(line);
        if (line.len() - line.trim_end_matches('\\').len()) % 2 == 1 {
            joined.pop();
            continue;
        }
        if let Some((key, value)) = joined.split_once(['=', ':', ' ', '\t']) {
            let value = value.trim_start();
            let value = value.strip_prefix(['=', ':']).unwrap_or(value).trim_start();
            settings.add(key, &without_escapes(value));
            settings.add(key, value);
        }
        joined.clear();
    }
}

fn without_escapes(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text.chars());
    while let Some(c) = rest.next() {
        plain.extend(match (c, (c == '\\').then(|| rest.next()).flatten()) {
            (_, Some('n')) => Some('\n'),
            (_, Some('t')) => Some('\t'),
            (_, Some('u')) => {
                let digits = String::from_iter(rest.by_ref().take(4));
                u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32)
            }
            (c, escaped) => escaped.or(Some(c)),
        });
    }
    plain
}

pub fn netrc(text: &str, settings: &mut Settings) {
    let words = Vec::from_iter(text.split_whitespace());
    for pair in words.windows(2).filter(|pair| pair[0] == "password") {
        settings.add("password", pair[1].trim_matches('"'));
    }
}

/// `host:port:database:user:password`.
pub fn pgpass(text: &str, settings: &mut Settings) {
    for password in lines(text).filter_map(|line| line.splitn(5, ':').nth(4)) {
        settings.add("password", &without_escapes(password));
    }
}
