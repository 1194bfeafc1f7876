//! How bytes and outside text become the crate's text, and back.
//!
//! The crate reserves some characters: the markers of gaps, and one for each byte that is not
//! UTF-8. Text from outside may hold them too, so it is escaped once on the way in, and restored on
//! the way out. A real marker becomes a stand-in of the same length, which keeps spans and `?` in a
//! glob right. Any other reserved character is carried as its bytes.
//!
//! `encoding_rs` and `memchr` each run `cpuid` on first use. A virtual machine traps that, and the
//! two together were a tenth of a whole hook call. So the usual case here does without it.

use std::borrow::Cow;

use memchr::arch::all::memchr::{One, Three, Two};

use crate::model::secret_gap::is_secret;

const GAP_MARKERS: [char; 4] = ['\u{FDD0}', '\u{FDD1}', '\u{FDD2}', '\u{FDD3}'];
const STAND_INS: [char; 4] = ['\u{FDEC}', '\u{FDED}', '\u{FDEE}', '\u{FDEF}'];
/// Byte `b`, from 0x80 up, is the character `RAW_BYTES + b`.
const RAW_BYTES: u32 = 0x10_FF00;

pub(super) fn is_gap_marker(c: char) -> bool {
    GAP_MARKERS.contains(&c) || is_secret(c)
}

fn raw_byte(c: char) -> Option<u8> {
    u32::from(c).checked_sub(RAW_BYTES + 0x80).map(|low| low as u8 + 0x80)
}

fn raw_characters(bytes: &[u8]) -> impl Iterator<Item = char> {
    bytes.iter().filter_map(|&byte| char::from_u32(RAW_BYTES + u32::from(byte)))
}

fn has_reserved(text: &str) -> bool {
    let is_reserved = |c| is_gap_marker(c) || STAND_INS.contains(&c) || raw_byte(c).is_some();
    // In UTF-8 each starts with one of these bytes.
    Two::new(0xEF, 0xF4).iter(text.as_bytes()).any(|at| text[at..].starts_with(is_reserved))
}

/// The crate's form of text from outside, in which nothing is a gap.
pub fn escape<'t>(text: impl Into<Cow<'t, str>>) -> Cow<'t, str> {
    let text = text.into();
    if !has_reserved(&text) {
        return text;
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match GAP_MARKERS.iter().position(|&marker| marker == c) {
            Some(index) => escaped.push(STAND_INS[index]),
            None if STAND_INS.contains(&c) || is_secret(c) || raw_byte(c).is_some() => {
                escaped.extend(raw_characters(c.encode_utf8(&mut [0; 4]).as_bytes()));
            }
            None => escaped.push(c),
        }
    }
    escaped.into()
}

/// The crate's form of a character that a program gives by its number.
pub fn escape_char(c: char) -> String {
    escape(c.to_string()).into_owned()
}

/// The inverse of [`escape`]. A byte that is not UTF-8 stays a private-use character.
pub fn restore(text: &str) -> Cow<'_, str> {
    match encode_bytes(text) {
        Cow::Borrowed(_) => text.into(),
        Cow::Owned(bytes) => decode_chunks(&bytes, |valid| valid.into()).into(),
    }
}

/// The crate's form of bytes that need not be UTF-8.
pub fn decode_bytes(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes)
        .map_or_else(|_| decode_chunks(bytes, |valid| escape(valid)).into(), escape)
}

fn decode_chunks(bytes: &[u8], convert: fn(&str) -> Cow<'_, str>) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(&convert(chunk.valid()));
        text.extend(raw_characters(chunk.invalid()));
    }
    text
}

/// The inverse of [`decode_bytes`]. A gap does not survive the round trip.
pub fn encode_bytes(text: &str) -> Cow<'_, [u8]> {
    if !has_reserved(text) {
        return text.as_bytes().into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        let real = STAND_INS.iter().position(|&it| it == c).map_or(c, |index| GAP_MARKERS[index]);
        match raw_byte(c) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(real.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes.into()
}

/// The crate's form of a file's text: UTF-8, or what its byte-order mark says.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => escape(text.strip_prefix('\u{FEFF}').unwrap_or(text)),
        Err(_) => escape(encoding_rs::UTF_8.decode(bytes).0),
    }
}

/// `text` with the `%` escapes of a URL decoded. Its gaps stay.
pub fn percent_decode(text: &str) -> String {
    map_known(text, |known| Vec::from_iter(percent_encoding::percent_decode(known)))
}

/// Applies `change` to the bytes of each stretch between gaps, since a gap has no bytes.
pub fn map_known(text: &str, change: impl Fn(&[u8]) -> Vec<u8>) -> String {
    let mut changed = String::with_capacity(text.len());
    for stretch in text.split_inclusive(is_gap_marker) {
        let known = stretch.trim_end_matches(is_gap_marker);
        changed.extend([&decode_bytes(&change(&encode_bytes(known))), &stretch[known.len()..]]);
    }
    changed
}

pub fn find(wanted: u8, bytes: &[u8]) -> Option<usize> {
    One::new(wanted).find(bytes)
}

pub fn find2(first: u8, second: u8, bytes: &[u8]) -> Option<usize> {
    Two::new(first, second).find(bytes)
}

pub fn find3(first: u8, second: u8, third: u8, bytes: &[u8]) -> Option<usize> {
    Three::new(first, second, third).find(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_that_are_not_utf8_survive() {
        let bytes = b"caf\xe9/\xff\xc3\xa9\xef\xb7\x91\xf4\x8f\xbe\x80\x80";
        assert_eq!(&*encode_bytes(&decode_bytes(bytes)), bytes);
    }

    #[test]
    fn reserved_characters_survive_and_are_no_gaps() {
        let text: String = ('\u{FDC0}'..='\u{FDFF}').chain('\u{10EF00}'..=char::MAX).collect();
        let escaped = escape(&text);
        assert!(!escaped.contains(is_gap_marker));
        assert_eq!(restore(&escaped), text);
        assert_eq!(&*encode_bytes(&escaped), text.as_bytes());
    }
}
