//! Decoding and searching text without asking the processor what it can do.
//!
//! `encoding_rs` and `memchr` each run `cpuid` on first use. A virtual machine traps that, and the
//! two together were a tenth of a whole hook call.

use std::borrow::Cow;

use memchr::arch::all::memchr::{One, Three, Two};

/// A file's or a payload's text: UTF-8, or what its byte-order mark says.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => text.strip_prefix('\u{FEFF}').unwrap_or(text).into(),
        Err(_) => encoding_rs::UTF_8.decode(bytes).0,
    }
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
