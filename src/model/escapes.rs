//! Backslash escapes.

use std::borrow::Cow;

use crate::model::bytes;

/// The text that the inside of `$'…'` or a `printf` format stands for, NULs included.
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

/// The same for `echo -e` and `%b`, where `\0056` is octal too and `\c` ends the text.
pub fn decode_as_echo(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, escape)) = rest.split_once('\\') {
        plain.extend([before, "\\"]);
        rest = match escape.as_bytes() {
            [b'c', ..] => return decode_escapes(&plain[..plain.len() - 1]).into_owned(),
            [b'0', b'0'..=b'7', ..] => &escape[1..],
            [b'\\', ..] => {
                plain.push('\\');
                &escape[1..]
            }
            _ => escape,
        };
    }
    decode_escapes(&(plain + rest)).into_owned()
}

/// The control character that a letter such as the `n` of `\n` names.
pub fn control(letter: char) -> Option<u8> {
    "abefnrtv".find(letter).map(|index| b"\x07\x08\x1b\x0c\n\r\t\x0b"[index])
}

/// Decodes what follows a backslash. An unknown escape stands for itself.
fn push_escape(bytes: &mut Vec<u8>, rest: &mut &[u8]) {
    if let Some(value) = take_number(rest, 8, 3) {
        return bytes.push(value as u8);
    }
    let Some(&letter) = rest.split_off_first() else { return bytes.push(b'\\') };
    let byte = match letter {
        b'E' => control('e'),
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
        _ => control(letter.into()),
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
