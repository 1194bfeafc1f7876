//! What a value looks like.

use super::key::is_listed;

/// Nothing shorter is taken to be random.
pub const RANDOM_BYTES: usize = 16;

const NO_VALUE: &str = "true false yes no on off null nil none undefined empty unset required \
    optional enabled disabled auto todo tbd n/a ~ 0 1";

/// The words of passwords that are made up for development, and so stand in many files.
const STOCK_WORDS: &str = "a admin api app change changeme changeit db default demo dev \
    development django dummy example fake for in insecure is it jwt key local localhost me minio \
    minioadmin mock mongo my mysql not only pass passw password please postgres prod production \
    qwerty rd redis root sample secret secure session sk super supersecret test testing the this \
    token use user very";

/// Runs of digits, and words of ASCII letters as camel case divides them.
pub fn segments(text: &str) -> impl Iterator<Item = &str> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text.as_bytes()[end..].iter().position(u8::is_ascii_alphanumeric)?;
        let rest = &text.as_bytes()[start..];
        let run = |from: usize, is_in: fn(&u8) -> bool| {
            rest[from..].iter().take_while(|byte| is_in(byte)).count()
        };
        let capitals = run(0, u8::is_ascii_uppercase);
        let length = match (capitals, run(capitals, u8::is_ascii_lowercase)) {
            (0, 0) => run(0, u8::is_ascii_digit),
            (0 | 1, small) | (_, small @ 0) => capitals + small,
            // The last capital of `APIKey` starts the next word.
            _ => capitals - 1,
        };
        end = start + length;
        Some(&text[start..end])
    })
}

fn is_pronounceable(segment: &str) -> bool {
    let is_vowel = |byte: &u8| b"aeiouy".contains(&byte.to_ascii_lowercase());
    segment.len() >= 3
        && segment.as_bytes().iter().any(is_vowel)
        && segment.as_bytes().split(is_vowel).all(|consonants| consonants.len() < 5)
}

/// Whether it is neither mostly words, nor a number, nor a run such as `abcdef123456`.
fn is_noise(text: &str) -> bool {
    let in_words: usize = segments(text).filter(|it| is_pronounceable(it)).map(str::len).sum();
    let all: usize = segments(text).map(str::len).sum();
    let steps = text.as_bytes().windows(2).filter(|pair| pair[1].wrapping_sub(pair[0]) <= 1);
    let is_digit_inside = |pair: &&[u8]| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic();
    let is_choppy = segments(text).count() * 3 > all
        || text.as_bytes().windows(2).filter(is_digit_inside).count() >= 3;
    (in_words * 3 < all * 2 || is_choppy)
        && steps.count() * 2 < text.len()
        && text.bytes().any(|byte| byte.is_ascii_alphabetic())
}

fn is_web_token(text: &str) -> bool {
    text.starts_with("eyJ") && text.matches('.').count() == 2
}

/// Most JSON web tokens have the same header.
pub fn without_header(secret: &str) -> &str {
    secret.split_once('.').filter(|_| is_web_token(secret)).map_or(secret, |(_, rest)| rest)
}

/// The end of a secret that is random, which is all of it unless it starts as others do.
pub fn random_end(secret: &str) -> Option<&str> {
    let mut end = secret;
    if is_web_token(secret) {
        // Its claims are much like another's, so only the signature counts.
        end = secret.rsplit('.').next()?;
    }
    while let Some((label, rest)) = end.split_once(['-', '_', '.', ':'])
        && label
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .bytes()
            .all(|it| it.is_ascii_lowercase())
        && label.len() < RANDOM_BYTES
        && rest.len() >= RANDOM_BYTES
    {
        end = rest;
    }
    let is_random =
        end.len() >= RANDOM_BYTES && !end.contains(char::is_whitespace) && is_noise(end);
    is_random.then_some(if secret.len() - end.len() <= 8 { secret } else { end })
}

/// Whether it looks like a credential with no key to say so. A UUID, a host name, an address or a
/// path does not.
pub fn is_token(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=_-.~:|$!#%^&*".contains(&byte);
    let has_extension = text.rsplit_once('.').is_some_and(|(_, last)| {
        last.len() <= 8 && last.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    let is_digest = ["sha1", "sha256", "sha384", "sha512", "arn:", "h1:"];
    let mut runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    // Base64's punctuation may leave no long run, but no name mixes its letters so evenly.
    let is_common = |is_kind| text.bytes().filter(is_kind).count() * 4 >= text.len();
    let kinds: [fn(&u8) -> bool; 2] = [u8::is_ascii_uppercase, u8::is_ascii_lowercase];
    text.len() >= RANDOM_BYTES
        && text.bytes().all(is_allowed)
        && (runs.any(|run| run.len() > 12 && is_noise(run))
            || text.len() >= 24 && kinds.into_iter().all(is_common))
        && !has_extension
        && !is_digest.iter().any(|prefix| text.starts_with(prefix))
        && !is_path(text)
        && random_end(text).is_some()
}

pub fn is_url(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| {
        scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.:".contains(&byte))
    })
}

pub fn is_path(text: &str) -> bool {
    let extensions = "json pem key p12 pfx p8 jks crt txt yaml yml toml sock";
    ["./", "../", "~/", ".\\", "$HOME/"].iter().any(|start| text.starts_with(start))
        || text.get(1..3) == Some(":\\")
        || text.rsplit_once('.').is_some_and(|(_, last)| is_listed(extensions, last))
        // Base64 may start with a slash too.
        || text.strip_prefix('/').and_then(|rest| rest.split_once('/')).is_some_and(|(top, _)| {
            top.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
                && (is_pronounceable(top) || is_listed("tmp mnt srv", top))
                && !text.ends_with('=')
        })
}

/// Whether it stands for a value that is elsewhere or still to come.
pub fn is_placeholder(text: &str) -> bool {
    let brackets = [("${", "}"), ("$(", ")"), ("{{", "}}"), ("<", ">"), ("[", "]"), ("%", "%")];
    // A generated password may start and end with single brackets too.
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    let mut brackets = brackets.iter().filter(|(open, _)| open.len() > 1 || !has_digit);
    let is_variable = text
        .strip_prefix('$')
        .is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_'));
    let is_invitation =
        segments(text).any(|word| is_listed("your placeholder redacted", word)) && !is_noise(text);
    is_variable
        || is_invitation
        || is_listed(NO_VALUE, text)
        || text.bytes().all(|byte| b"xX*.-_=".contains(&byte))
        || brackets.any(|(open, close)| text.starts_with(open) && text.ends_with(close))
}

/// Whether ordinary text may hold it by chance.
pub fn is_wordlike(text: &str) -> bool {
    let is_stock = |segment: &str| {
        is_listed(STOCK_WORDS, segment) || segment == "0" || "1234567890".starts_with(segment)
    };
    let is_simple =
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_. ".contains(&byte));
    let is_word = |segment: &str| is_pronounceable(segment) || is_listed(STOCK_WORDS, segment);
    text.chars().count() < 8
        || is_simple && segments(text).all(is_stock)
        || is_simple && text.len() < RANDOM_BYTES && segments(text).all(is_word)
        || text.len() < 12 && text.bytes().all(|byte| byte.is_ascii_digit())
}
