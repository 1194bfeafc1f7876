//! Which values may be shown. Whatever is not plainly harmless is masked.

use std::collections::BTreeMap;

use crate::model::credential::{self, is_listed};
use crate::model::dotenv::{self, Entry};

const WORDS: &str = "true false yes no on off null none nil auto default always never enabled \
    disabled dev development local test testing ci qa stage staging preview sandbox prod \
    production live release trace debug verbose info notice warn warning error fatal critical \
    silent json text pretty plain http https tcp tls ssl smtp utf8 utf-8 utf8mb4 utc en en-us \
    en_us file memory database sync async array log stack single daily stdout stderr console \
    postgres postgresql pgsql mysql mariadb sqlite sqlite3 mongodb redis memcached s3 require \
    prefer disable strict lax *";
const LOCAL_HOSTS: &str = "localhost 127.0.0.1 0.0.0.0 [::1] host.docker.internal";
const UNITS: &str = "ms s m h d w k kb mb g gb";
/// Under a key with one of these words, even a small number is a secret.
const SHORT_SECRETS: &str = "pin pincode otp totp cvv cvc code seed";
/// Enough for a port.
const DIGITS: usize = 5;
const PATH_NAME_BYTES: usize = 24;

/// The values of a committed `.env.example`, which anyone who has the repository knows.
#[derive(Default)]
pub struct Template(BTreeMap<String, String>);

impl Template {
    /// A key keeps one value, so that a template cannot hold a list of guesses.
    pub fn of(text: &str) -> Self {
        let entries = dotenv::entries(text).filter(|entry| !entry.is_commented_out);
        Self(entries.map(|entry| (entry.key.to_owned(), entry.value.into_owned())).collect())
    }
}

pub fn is_harmless(entry: &Entry<'_>, template: &Template) -> bool {
    let (key, value) = (entry.key, &*entry.value);
    let names_a_secret = credential::names_a_secret(key)
        || key.split(['_', '.', '-']).any(|word| is_listed(SHORT_SECRETS, word));
    let is_plain = is_listed(WORDS, value)
        || is_small_number(value)
        || is_local_address(value)
        || template.0.get(key).is_some_and(|known| known == value);
    // Anyone can commit a guess to the template, so it never vouches for what looks secret.
    let may_be_shown = is_plain
        && !names_a_secret
        && !value.contains(char::is_control)
        && credential::secret_part(key, value).is_none();
    !entry.is_unclosed && (value.is_empty() || may_be_shown)
}

/// `3000`, `-1`, `0.25` or `30s`.
fn is_small_number(value: &str) -> bool {
    let number = value.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = &value[number.len()..];
    let digits = number.strip_prefix('-').unwrap_or(number).replacen('.', "", 1);
    (1..=DIGITS).contains(&digits.len())
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && (unit.is_empty() || is_listed(UNITS, unit))
}

/// A host or URL on this machine, with no login, no query and only short names in its path.
fn is_local_address(value: &str) -> bool {
    let (scheme, rest) = value.split_once("://").unwrap_or(("", value));
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let with_port = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let host = with_port.map_or(authority, |(host, _)| host);
    let is_short_name = |name: &str| {
        name.len() <= PATH_NAME_BYTES
            && name.bytes().filter(u8::is_ascii_digit).count() <= 2
            && name.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' | b'.'))
    };
    (is_listed(LOCAL_HOSTS, host) || host.is_empty() && scheme == "sqlite")
        && scheme.split(['+', ':']).chain(path.split('/')).all(is_short_name)
}
