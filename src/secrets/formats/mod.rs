//! The secrets in one file: its format gives settings, and its purpose says which of them count.

mod kind;
mod lines;
mod nested;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

pub use self::kind::{FileKind, Format, Purpose, suggests_secrets};
use super::Secret;
use crate::model::credential::{self, Strength};
use crate::model::{bytes, dotenv, path};

/// With more values than these, a file of settings or of secrets is taken for data.
const MOST_SETTINGS: usize = 200;
const MOST_SECRETS: usize = 2_000;

/// Keys and values, in the file's order.
#[derive(Default)]
struct Settings(Vec<(String, String)>);

impl Settings {
    fn add(&mut self, key: &str, value: &str) {
        // As in `name: API_TOKEN`, and then `value: …`.
        let name = self.0.last().filter(|last| key == "value" && last.0 == "name");
        let key = name.map_or(key, |last| &last.1).trim().to_owned();
        let is_repeat = self.0.last().is_some_and(|last| last.0 == key && last.1 == value);
        if !value.is_empty() && !is_repeat {
            self.0.push((key, value.to_owned()));
        }
    }
}

pub fn secrets_in(file: &str, kind: FileKind, contents: &[u8]) -> Vec<Secret> {
    let decoded = bytes::decode(contents);
    let text = bytes::restore(&decoded);
    // One stray NUL does not make a file binary.
    if text.matches('\0').count() > 1 && kind.format != Format::Dotenv {
        return Vec::new();
    }
    let text = text.replace('\0', "");
    let name = path::file_name(file);
    let Settings(settings) = settings_in(&text, name, kind.format);
    let most = if kind.purpose == Purpose::Secrets { MOST_SECRETS } else { MOST_SETTINGS };
    let is_data = settings.len() > most && kind.format != Format::Dotenv;
    let purpose = if is_data { Purpose::Content } else { kind.purpose };
    let mut found = Found { name, purpose, secrets: Vec::new() };
    for (key, value) in &settings {
        found.consider(key, value);
    }
    for (part, strength) in credential::private_keys(&text) {
        found.push("", &text[part], strength);
    }
    found.secrets
}

fn settings_in(text: &str, name: &str, format: Format) -> Settings {
    let mut settings = Settings::default();
    let found = &mut settings;
    let is_read = match format {
        Format::Json => nested::json(text, found) && text.trim_start().starts_with(['{', '[', '/']),
        Format::Lines if text.trim_start().starts_with('{') => nested::json(text, found),
        Format::Yaml => nested::yaml(text, found),
        Format::Toml => nested::toml(text, found),
        Format::Lines => false,
        Format::Dotenv => {
            env_file(text, name, found);
            return settings;
        }
        Format::Source => {
            lines::source(text, found);
            return settings;
        }
        Format::Properties => {
            lines::properties(text, found);
            true
        }
        Format::Netrc => {
            lines::netrc(text, found);
            true
        }
        Format::Pgpass => {
            lines::pgpass(text, found);
            true
        }
    };
    match is_read {
        true => lines::comments(text, found),
        false => lines::all(text, name, found),
    }
    settings
}

/// Loaders disagree on quotes, escapes and comments, so each line is also read as it stands.
fn env_file(text: &str, name: &str, settings: &mut Settings) {
    for entry in dotenv::entries(text) {
        let is_prose = entry.is_commented_out && entry.value.contains(' ');
        if is_prose || entry.is_unclosed {
            continue;
        }
        let default =
            entry.value.strip_prefix("${").and_then(|it| it.strip_suffix('}')?.split_once(":-"));
        let value = default.map_or(&*entry.value, |(_, default)| default);
        settings.add(entry.key, value);
        // A shell ends a bare value at a blank or `;`, and Node at `#`.
        if !text[entry.value_span].starts_with(['"', '\'', '`', '$']) {
            settings.add(entry.key, value.split([' ', ';', '#']).next().unwrap_or_default());
        }
    }
    lines::all(text, name, settings);
}

struct Found<'f> {
    name: &'f str,
    purpose: Purpose,
    secrets: Vec<Secret>,
}

impl Found<'_> {
    fn consider(&mut self, key: &str, value: &str) {
        // Kubernetes, Docker and npm keep theirs in base64, and programs print what is inside.
        let inside = decoded(value);
        if let Some(inside) = &inside {
            let password = inside.split_once(':').filter(|_| key.ends_with("auth"));
            self.consider_text(key, password.map_or(inside, |(_, password)| password));
        }
        if !inside.is_some_and(|inside| inside.starts_with("-----BEGIN ")) {
            self.consider_text(key, value);
        }
        // A whole file may be one value of another.
        if value.trim_start().starts_with('{') || value.trim().contains('\n') {
            let Settings(inner) = settings_in(value, "", Format::Lines);
            inner.iter().for_each(|(key, value)| self.consider_text(key, value));
        }
    }

    fn consider_text(&mut self, key: &str, value: &str) {
        // What is alone in `secrets/db` is a password, unless it could be a name.
        let is_mixed = [char::is_uppercase, char::is_lowercase, char::is_numeric];
        let is_password = self.purpose == Purpose::Secrets
            && key == self.name
            && is_mixed.iter().all(|is_kind| value.contains(is_kind));
        let meaning = if is_password { "password" } else { key };
        let mut parts = credential::declared_parts(meaning, value);
        let is_declared = !parts.is_empty();
        if !is_declared && self.purpose != Purpose::Content {
            parts = credential::random_parts(key, value);
        }
        for (part, strength) in parts {
            let secret = &value[part];
            if self.counts(key, secret, strength, is_declared) {
                self.push(key, secret, strength);
            }
        }
    }

    /// Outside a file of secrets, a hash, an identifier or a phrase is more likely than a credential.
    fn counts(&self, key: &str, secret: &str, strength: Strength, is_declared: bool) -> bool {
        let is_digest = secret.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        let is_phrase = strength != Strength::Random
            && !secret.contains(|c: char| c.is_ascii_digit())
            && secret.chars().all(|c| c.is_alphabetic() || " _-.,:/'!?".contains(c));
        // Any map has keys, and any parser tokens.
        let is_vague = credential::is_listed("key keys", key);
        match self.purpose {
            Purpose::Secrets => !(is_phrase && key == "key"),
            Purpose::Settings if is_declared && !is_vague => true,
            Purpose::Settings => !is_digest && strength == Strength::Random,
            Purpose::Content => {
                let is_uuid = is_digest && secret.contains('-');
                let is_code = secret.contains([' ', '{', '(', '[', '<', ',', '`']);
                let could_be_password = strength == Strength::Plain
                    && secret.contains(|c: char| c.is_ascii_digit())
                    && !secret.contains('=');
                is_declared
                    && (strength == Strength::Random || could_be_password)
                    && !(is_vague || is_uuid || is_code)
            }
        }
    }

    fn push(&mut self, key: &str, value: &str, strength: Strength) {
        // The key is shown in the marker, so it must not be a secret itself.
        let key = if key.is_empty() || credential::is_token(key) { self.name } else { key };
        // Bytes that are not UTF-8 are printed as they are or replaced, so what lies between counts.
        let pieces = value.split('\u{FFFD}').filter(|it| (8..value.len()).contains(&it.len()));
        for value in pieces.chain([value]) {
            self.secrets.push(Secret { key: key.to_owned(), value: value.to_owned(), strength });
        }
    }
}

/// The text that `value` is the base64 of, if it is.
fn decoded(value: &str) -> Option<String> {
    let bytes = (value.len() >= 8).then(|| STANDARD.decode(value).ok())??;
    let is_text = bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    is_text.then(|| String::from_utf8(bytes).ok())?
}
