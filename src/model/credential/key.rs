//! What a key's name says of its value.

use super::shape::segments;

/// These name a secret even at the end of a longer word, as in `PGPASSWORD`.
const SECRET_ENDINGS: &str = "password passwd passphrase secret token apikey accesskey secretkey \
    privatekey masterkey authkey sshpass";

const SECRET_WORDS: &str = "key keys pass pw pwd passcode passwords secrets credential credentials \
    creds auth authorization bearer jwt pat psk salt pepper mnemonic cookie webhook dsn";

/// After a secret word, these make the value a fact about the secret, as in `TOKEN_FILE`.
const FACTS: &str = "file files filename path paths dir directory folder location store sock \
    socket url uri endpoint host hostname port domain server address region name names user \
    username email id ids arn ref type kind mode method scheme provider backend driver helper \
    command cmd program format algorithm alg prefix suffix header field param env var version \
    length len size bits count limit min max ttl timeout expiry expires expiration expire \
    lifetime age days hours minutes seconds ms interval rounds policy enabled disabled required \
    issuer audience scope scopes secure samesite strategy source usage descriptor vault \
    fingerprint callback redirect model table bucket label pattern regex";

/// Before a secret word, these make the value a switch or a number.
const SWITCHES: &str = "use is has enable disable require skip allow show max min num no \
    existing";

/// Before `key` or `token`, these make it another thing than a credential.
const OTHER_KINDS: &str = "public pub publishable foreign sort partition cache config gpg \
    idempotency lookup row object hot short map translation page next pad eos bos unk";

const IDENTIFIERS: &str = "id ids uuid guid sha sha1 sha256 sha512 md5 hash digest checksum \
    integrity commit rev revision version etag fingerprint thumbprint arn address name host \
    hostname bucket model image tag certificate cert";

/// Whether `word` is in a list with blanks between its words, in either case.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
}

fn words(key: &str) -> impl Iterator<Item = &str> {
    segments(key).filter(|word| !word.starts_with(|c: char| c.is_ascii_digit()))
}

fn is_secret_word(word: &str) -> bool {
    let ends_with = |ending: &str| {
        let start = word.len().checked_sub(ending.len());
        start.is_some_and(|start| word[start..].eq_ignore_ascii_case(ending))
    };
    is_listed(SECRET_WORDS, word) || SECRET_ENDINGS.split(' ').any(ends_with)
}

/// Whether a variable or setting of this name holds a credential: `DB_PASSWORD` and `apiKey` do,
/// but not `PWD`, `MAX_TOKENS` or `TOKEN_FILE`.
pub fn names_a_secret(key: &str) -> bool {
    if !words(key).any(is_secret_word) || key.eq_ignore_ascii_case("pwd") {
        return false;
    }
    let words = Vec::from_iter(words(key));
    let Some(at) = words.iter().rposition(|word| is_secret_word(word)) else { return false };
    let (before, word, after) = (&words[..at], words[at], &words[at + 1..]);
    let is_other_kind = is_listed("key keys token", word)
        && before.last().is_some_and(|kind| is_listed(OTHER_KINDS, kind));
    // A webhook's address is all that it takes to use it.
    let is_address = |fact: &str| is_listed("webhook", word) && is_listed("url uri", fact);
    !is_other_kind
        && !before.first().is_some_and(|first| is_listed(SWITCHES, first))
        && !after.iter().any(|fact| is_listed(FACTS, fact) && !is_address(fact))
}

/// Whether the value names something, so that it is no secret however random it looks.
pub fn names_an_identifier(key: &str) -> bool {
    words(key).last().is_some_and(|last| is_listed(IDENTIFIERS, last))
        && !words(key).any(is_secret_word)
}
