//! Telling a credential from an ordinary setting, by its key and by how its value looks.

mod key;
mod shape;

use std::ops::Range;

pub use self::key::{is_listed, names_a_secret};
pub use self::shape::{is_token, segments};

/// How the text that stands for a masked value begins.
pub const MARKER_START: &str = "<masked:";

/// How sure it is that text which equals a secret is that secret. The surest is least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Strength {
    /// Even a stretch of it occurs nowhere else.
    Random,
    /// The whole of it occurs nowhere else.
    Plain,
    /// It is short or reads as words, so it is a secret only beside its key or in a URL.
    Wordlike,
}

/// A secret stretch of a value.
pub type Part = (Range<usize>, Strength);

/// What is secret in a setting: the first of its [`declared_parts`], or else of its [`random_parts`].
pub fn secret_part(key: &str, value: &str) -> Option<Part> {
    declared_parts(key, value)
        .into_iter()
        .next()
        .or_else(|| random_parts(key, value).into_iter().next())
}

/// What looks like a credential though nothing says so, unless the key says that it is a name.
pub fn random_parts(key: &str, value: &str) -> Vec<Part> {
    let (mut parts, text) = (Vec::new(), value.trim());
    if text.len() < shape::RANDOM_BYTES || key::names_an_identifier(key) {
        return parts;
    }
    if shape::is_url(text) {
        parts.extend(url_tokens(text).map(|token| (locate(token, value), Strength::Random)));
    } else if shape::is_token(text) {
        add(&mut parts, text, value);
    }
    parts
}

/// What a setting itself says is secret: a private key's body, a password in a URL or a connection
/// string, or the value of a key that names a secret.
pub fn declared_parts(key: &str, value: &str) -> Vec<Part> {
    let text = value.trim();
    if text.contains("-----BEGIN ") {
        return private_keys(value).collect();
    }
    let mut parts = Vec::new();
    let is_named = names_a_secret(key);
    let mut secrets = Vec::from_iter(url_passwords(text).chain(secret_parameters(text)));
    if shape::is_url(text) {
        secrets.extend(is_named.then(|| url_tokens(text)).into_iter().flatten());
    } else if is_named && !shape::is_path(text) {
        let schemes = ["Bearer ", "Basic ", "Token ", "token "];
        let bare = schemes.iter().find_map(|scheme| text.strip_prefix(scheme));
        secrets.insert(0, bare.unwrap_or(text));
    }
    for secret in secrets.into_iter().filter(|secret| !shape::is_placeholder(secret)) {
        add(&mut parts, secret, value);
    }
    parts
}

/// The body of each private key in PEM text.
pub fn private_keys(text: &str) -> impl Iterator<Item = Part> {
    private_key_bodies(text).flat_map(|body| {
        // The first line of a long key has stretches that every certificate has too.
        let own = body.get(64..).filter(|own| own.len() > 256);
        let whole = own.map(|_| (locate(body, text), Strength::Plain));
        whole.into_iter().chain([(locate(own.unwrap_or(body), text), Strength::Random)])
    })
}

/// One that is cut short runs to the end.
fn private_key_bodies(text: &str) -> impl Iterator<Item = &str> {
    text.split("-----BEGIN ").skip(1).filter_map(|block| {
        let (label, rest) = block.split_once("-----")?;
        let body = rest.split("-----END").next()?;
        // Headers, as in `Proc-Type: 4,ENCRYPTED`, are the same in every key.
        let after_headers = body.rfind(": ").and_then(|at| body[at..].split_once('\n'));
        let mut body = after_headers.map_or(body, |(_, body)| body).trim();
        body = body.trim_start_matches("\\r").trim_start_matches("\\n");
        body = body.trim_end_matches("\\n").trim_end_matches("\\r");
        let is_encoded = body.split_whitespace().next().is_some_and(|line| line.len() >= 16);
        (label.contains("PRIVATE KEY") && is_encoded).then_some(body)
    })
}

/// Adds `secret`, a slice of `value`. What all tokens of one kind start with is not random.
fn add(parts: &mut Vec<Part>, secret: &str, value: &str) {
    let whole = locate(shape::without_header(secret), value);
    match shape::random_end(secret) {
        Some(end) if end.len() == secret.len() => parts.push((whole, Strength::Random)),
        Some(end) => {
            parts.extend([(whole, Strength::Plain), (locate(end, value), Strength::Random)])
        }
        None if shape::is_wordlike(secret) => parts.push((whole, Strength::Wordlike)),
        None => parts.push((whole, Strength::Plain)),
    }
}

fn locate(slice: &str, text: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}

/// The password of each URL in `text`, or its user if that is a token.
fn url_passwords(text: &str) -> impl Iterator<Item = &str> {
    text.split("://").skip(1).filter_map(|rest| {
        // People leave `@`, `/` and `#` in passwords unescaped, so the last `@` counts.
        let rest = rest.split(char::is_whitespace).next()?;
        let query = rest.find('@').and_then(|at| Some(at + rest[at..].find('?')?));
        let (login, _) = rest[..query.unwrap_or(rest.len())].rsplit_once('@')?;
        let Some((user, password)) = login.split_once(':') else {
            return (!login.contains('/') && shape::is_token(login)).then_some(login);
        };
        let is_port =
            (password.split_once(['/', '?'])).is_some_and(|(port, _)| port.parse::<u16>().is_ok());
        let is_token = password.len() < 16 && shape::is_token(user) && !user.contains('.');
        let secret =
            if is_token && matches!(password, "" | "x-oauth-basic") { user } else { password };
        (!user.contains(['/', '[']) && !is_port).then_some(secret)
    })
}

/// The random names in a URL's path and query, as in a webhook's.
fn url_tokens(url: &str) -> impl Iterator<Item = &str> {
    let after_host = url.splitn(4, '/').nth(3).unwrap_or_default();
    after_host.split(['/', '?', '&', '=', '#']).filter(|name| shape::is_token(name))
}

/// The secrets in `Server=db;Password=…`, `?token=…` or `-Dpassword=…`.
fn secret_parameters(text: &str) -> impl Iterator<Item = &str> {
    text.split([';', '&', '?', ' ', '\n']).filter_map(|parameter| {
        let (name, value) = parameter.split_once('=')?;
        let is_name = name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-.".contains(&it));
        let is_secret = is_name && (names_a_secret(name) || name.eq_ignore_ascii_case("pwd"));
        let value = value.trim_matches(['"', '\'', '\r']);
        (is_secret && !shape::is_path(value)).then_some(value)
    })
}
