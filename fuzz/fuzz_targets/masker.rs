//! Any values masked in any text, whole and cut into writes.
//!
//! The first line has the values, with spaces between them. The rest is the text.

#![no_main]

use shellfence::internals::secrets::masker::{Masker, Stream};
use shellfence::internals::secrets::{Secret, Strength};

const STRENGTHS: [Strength; 3] = [Strength::Random, Strength::Plain, Strength::Wordlike];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(line_end) = bytes.iter().take(300).position(|&byte| byte == b'\n') else { return };
    let (values, text) = (String::from_utf8_lossy(&bytes[..line_end]), &bytes[line_end + 1..]);
    let secrets: Vec<_> = (values.split(' ').zip(STRENGTHS.repeat(2)))
        .map(|(value, strength)| Secret { key: "KEY".into(), value: value.into(), strength })
        .collect();
    let masker = Masker::new(&secrets);
    let masked = masker.mask(text);
    assert!(masked == text || !masker.keys_in(text).is_empty());
    assert!(str::from_utf8(text).is_err() || str::from_utf8(&masked).is_ok());

    for size in [1, 2 + bytes.len() % 40] {
        let mut streamed = Vec::new();
        let mut stream = Stream::new(&mut streamed);
        text.chunks(size).try_for_each(|piece| stream.write(&masker, piece)).unwrap();
        stream.finish(&masker).unwrap();
        assert_eq!(streamed, *masked);
    }

    for Secret { value, strength, .. } in &secrets {
        // Without these characters, a value cannot be part of a marker.
        if *strength == Strength::Plain && value.len() >= 8 && !value.contains([':', '<', '>']) {
            assert!(!masked.windows(value.len()).any(|window| window == value.as_bytes()));
        }
    }
});
