//! The escapes of `$'…'`.

use std::borrow::Cow;

use crate::model::bytes;

/// The text that the inside of `$'…'` stands for, NULs included.
pub fn decode_escapes(written: &str) -> Cow<'_, str> {
    if !written.contains('\\') {
        return written.into();
    }
    bytes::map_known(written, decode_known).into()
}

fn decode_known(mut rest: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some(&byte) = rest.split_off_first() {
        if byte == b'\\' { push_escape(&mut bytes, &mut rest) } else { bytes.push(byte) }
    }
    bytes
}

/// Decodes what follows a backslash. An unknown escape stands for itself.
fn push_escape(bytes: &mut Vec<u8>, rest: &mut &[u8]) {
    if let Some(value) = take_number(rest, 8, 3) {
        return bytes.push(value as u8);
    }
    let Some(&letter) = rest.split_off_first() else { return bytes.push(b'\\') };
    let byte = match letter {
        b'a' => Some(0x07),
        b'b' => Some(0x08),
        b'e' | b'E' => Some(0x1b),
        b'f' => Some(0x0c),
        b'n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        b'v' => Some(0x0b),
        b'\\' | b'\'' | b'"' | b'?' => Some(letter),
        b'x' if take(rest, b'{') => {
            let value = take_number(rest, 16, usize::MAX).unwrap_or(0);
            take(rest, b'}');
            Some(value as u8)
        }
        b'x' => take_number(rest, 16, 2).map(|value| value as u8),
        b'u' | b'U' => match take_number(rest, 16, if letter == b'u' { 4 } else { 8 }) {
            // bash writes nothing for these.
            Some(0x8000_0000..) => return,
            Some(value) => {
                let character = char::from_u32(value).unwrap_or(char::REPLACEMENT_CHARACTER);
                return bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
            }
            None => None,
        },
        b'c' => rest.split_off_first().map(|&key| {
            if key == b'\\' {
                take(rest, b'\\');
            }
            if key == b'?' { 0x7f } else { key & 0x1f }
        }),
        _ => None,
    };
    match byte {
        Some(byte) => bytes.push(byte),
        None => bytes.extend([b'\\', letter]),
    }
}

fn take(rest: &mut &[u8], byte: u8) -> bool {
    rest.strip_prefix(&[byte]).map(|after| *rest = after).is_some()
}

fn take_number(rest: &mut &[u8], radix: u32, most_digits: usize) -> Option<u32> {
    let digits = rest.iter().take(most_digits).map_while(|&byte| char::from(byte).to_digit(radix));
    let (count, value) = digits.fold((0, 0u32), |(count, value), digit| {
        (count + 1, value.wrapping_mul(radix).wrapping_add(digit))
    });
    *rest = &rest[count..];
    (count > 0).then_some(value)
}
