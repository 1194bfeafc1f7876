//! A `KEY=VALUE`, a line break, and any bytes as a dotenv file: an edit that is accepted sets that
//! key, and leaves every other value as it was.

#![no_main]

use shellfence::internals::model::{bytes, dotenv};
use shellfence::internals::secrets::env_file::{Template, set, show};

/// The values that are in force: those of `key`, and the others.
fn values(contents: &[u8], key: &str) -> (Vec<String>, Vec<String>) {
    let text = match contents {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => bytes::decode(contents),
        _ => bytes::decode_bytes(contents),
    };
    let (mut own, mut others) = (Vec::new(), Vec::new());
    for entry in dotenv::entries(&text).filter(|entry| !entry.is_commented_out) {
        if entry.key == key { &mut own } else { &mut others }.push(entry.value.into_owned());
    }
    (own, others)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(end) = input.iter().position(|&byte| byte == b'\n') else { return };
    let (pair, before) = (String::from_utf8_lossy(&input[..end]), &input[end + 1..]);
    let template = Template::default();
    let listing = show(before, &template);
    let Ok(after) = set(before, &template, &[pair.to_string()]) else { return };
    assert!(listing.is_ok() && show(&after, &template).is_ok());
    let (key, value) = pair.split_once('=').unwrap();
    let (own, others) = values(&after, key);
    assert!(!own.is_empty());
    assert!(own.iter().all(|it| *it == bytes::decode_bytes(value.as_bytes())));
    assert_eq!(others, values(before, key).1);
});
