//! The masker: spellings, short values, and streams.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use fastrand::Rng;
use shellfence::internals::secrets::masker::{Masker, Stream};
use shellfence::internals::secrets::{Secret, Strength};

const RANDOM: &str = "q7Zk2VxN9pLw4RtY8bHs3JdF6mCa";
const PLAIN: &str = "Tr0ub&d'r \"/é$";

fn secret(key: &str, value: &str, strength: Strength) -> Secret {
    Secret { key: key.into(), value: value.into(), strength }
}

fn masker() -> Masker {
    Masker::new(&[
        secret("API_KEY", RANDOM, Strength::Random),
        secret("PASSPHRASE", PLAIN, Strength::Plain),
        secret("DB_PASSWORD", "postgres", Strength::Wordlike),
    ])
}

fn mask(masker: &Masker, text: &str) -> String {
    String::from_utf8(masker.mask(text.as_bytes()).into_owned()).unwrap()
}

fn in_pieces(masker: &Masker, mut text: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut out = Vec::new();
    let mut stream = Stream::new(&mut out);
    let longest = rng.choice([1, 3, 20, 500]).unwrap();
    while !text.is_empty() {
        let piece;
        (piece, text) = text.split_at(rng.usize(1..=longest.min(text.len())));
        stream.write(masker, piece).unwrap();
    }
    stream.finish(masker).unwrap();
    out
}

#[test]
fn escaped_values_are_masked() {
    let masker = masker();
    for spelling in [
        PLAIN,
        r#"Tr0ub&d'r \"/é$"#,
        r#"Tr0ub&d'r \"/\u00e9$"#,
        r#"Tr0ub&d'r \"\/\u00e9$"#,
        r#"Tr0ub\u0026d'r \"/é$"#,
        "Tr0ub%26d%27r%20%22%2F%C3%A9%24",
        "Tr0ub%26d%27r+%22%2F%C3%A9%24",
        "Tr0ub%26d'r%20%22%2F%C3%A9%24",
        r#"Tr0ub&d'\''r "/é$"#,
        r#"Tr0ub\&d\'r\ \"/é\$"#,
        r#"Tr0ub&d'r \"/é\$"#,
        r#"Tr0ub&d\'r "/é$"#,
        "54723075622664277220222fc3a924",
    ] {
        assert_eq!(mask(&masker, &format!("a {spelling} b")), "a <masked:PASSPHRASE> b");
    }
}

#[test]
fn base64_is_masked_at_each_alignment_and_line_break() {
    let masker = masker();
    for (value, key) in [(RANDOM, "API_KEY"), (PLAIN, "PASSPHRASE")] {
        for (lead, engine) in (0..60).zip([STANDARD, URL_SAFE].iter().cycle()) {
            let mut text = engine.encode(format!("{}{value}{}", "-".repeat(lead), "-".repeat(60)));
            text.insert(76, '\n');
            assert_eq!(masker.keys_in(text.as_bytes()), [key], "after {lead} bytes");
        }
    }
}

#[test]
fn twelve_characters_of_a_random_value_are_masked() {
    let elided = format!("'{}...{}' != '{}'", &RANDOM[..12], &RANDOM[15..], &RANDOM[..11]);
    assert_eq!(mask(&masker(), &elided), "'<masked:API_KEY>...<masked:API_KEY>' != 'q7Zk2VxN9pL'");
}

#[test]
fn a_word_is_masked_only_beside_its_key_or_in_a_url() {
    let masker = masker();
    for text in [
        "DB_PASSWORD=%",
        r#"{"DB_PASSWORD": "%"}"#,
        "Settings(db_password='%')",
        "postgres://postgres:%@db/postgres",
        "redis://:%@cache",
    ] {
        let expected = text.replace('%', "<masked:DB_PASSWORD>");
        assert_eq!(mask(&masker, &text.replace('%', "postgres")), expected);
    }
    for text in ["image: postgres", "DB_PASSWORD=postgres_admin", "DB_PASSWORD=postgres://db"] {
        assert_eq!(mask(&masker, text), text);
    }
}

#[test]
fn values_with_one_prefix_keep_their_own_keys() {
    let values = ["shared-prefix-Zk2VxN9pLw4R", "shared-prefix-8bHs3JdF6mCa"];
    let secrets = [("A", values[0]), ("B\"", values[1])];
    let masker = Masker::new(&secrets.map(|(key, value)| secret(key, value, Strength::Random)));
    assert_eq!(mask(&masker, &values.join(" ")), "<masked:A> <masked:B_>");
    assert_eq!(masker.keys_in(values[1].as_bytes()), ["B_"]);
}

#[test]
fn padding_in_a_key_is_not_a_secret() {
    let key = secret("id", &format!("{RANDOM}{}", "A".repeat(20)), Strength::Random);
    assert_eq!(mask(&Masker::new(&[key]), &"A".repeat(30)), "A".repeat(30));
}

#[test]
fn a_pause_shows_a_prompt_but_not_half_a_secret() {
    let masker = masker();
    let shown = |text: &str| {
        let mut out = Vec::new();
        let mut stream = Stream::new(&mut out);
        for byte in text.bytes() {
            stream.write(&masker, &[byte]).unwrap();
            stream.release(&masker).unwrap();
        }
        String::from_utf8(out).unwrap()
    };
    assert_eq!(shown("Press q"), "Press q");
    assert_eq!(shown("DB_PASSWORD: "), "DB_PASSWORD: ");
    assert_eq!(shown(&RANDOM[..11]), &RANDOM[..3]);
    assert_eq!(shown(&format!("{RANDOM}\n")), "q7Z<masked:API_KEY>\n");
}

#[test]
fn every_secret_is_replaced_and_every_other_byte_kept() {
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let secrets: Vec<_> = (0..rng.usize(1..4))
            .map(|index| {
                let value: String = (0..rng.usize(8..60)).map(|_| rng.alphanumeric()).collect();
                let strength = rng.choice([Strength::Random, Strength::Plain]).unwrap();
                secret(&format!("K{index}"), &value, strength)
            })
            .collect();
        let (mut text, mut expected) = (Vec::new(), Vec::new());
        for _ in 0..rng.usize(..8) {
            let Secret { key, value, .. } = rng.choice(&secrets).unwrap();
            let noise: Vec<_> = (0..rng.usize(..400)).map(|_| rng.u8(..)).collect();
            let near_miss = [&noise, &value.as_bytes()[..7], b"\xff"].concat();
            text.extend([&near_miss, value.as_bytes()].concat());
            expected.extend([&near_miss, format!("<masked:{key}>").as_bytes()].concat());
        }
        let masker = Masker::new(&secrets);
        assert_eq!(masker.mask(&text), expected, "seed {seed}");
        assert_eq!(in_pieces(&masker, &text, &mut rng), expected, "seed {seed}");
    }
}

#[test]
fn overlapping_fragments_give_one_result_however_they_are_cut() {
    let masker = masker();
    let whole = ["DB_PASSWORD", "=", "postgres", "://", "u:", "@", " ", "\n", ":", PLAIN, RANDOM];
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let mut text = String::new();
        for _ in 0..rng.usize(..60) {
            let start = rng.usize(..RANDOM.len());
            let fragment = &RANDOM[start..rng.usize(start..=RANDOM.len())];
            text += if rng.u8(..4) == 0 { fragment } else { rng.choice(whole).unwrap() };
        }
        let masked = mask(&masker, &text);
        assert_eq!(in_pieces(&masker, text.as_bytes(), &mut rng), masked.as_bytes(), "seed {seed}");
        let windows = (0..=RANDOM.len() - 12).map(|start| &RANDOM[start..start + 12]);
        for survivor in windows.chain([PLAIN, "DB_PASSWORD=postgres ", "://u:postgres@"]) {
            assert!(!masked.contains(survivor), "seed {seed}");
        }
    }
}
