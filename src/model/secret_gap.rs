//! The gaps that stand for secret values.
//!
//! Each is one private-use character, which holds the secret's number and whether it is still
//! whole. So a secret goes wherever its text goes, and the value itself is never carried.

use std::borrow::Cow;

/// How many secrets one call can tell apart.
pub const COUNT: usize = 512;

/// Secret `n` is the character `FIRST + 2 * n`, or the next one once it has been changed.
const FIRST: u32 = 0x10_F000;

/// For each secret, [`super::value::OBSCURED`] and then its changed gap, in UTF-8.
static CHANGED: [[u8; 7]; COUNT] = {
    let mut all = [[0xEF, 0xB7, 0x91, 0, 0, 0, 0]; COUNT];
    let mut number = 0;
    while number < COUNT {
        let gap = SecretGap { number, is_changed: true }.to_char();
        gap.encode_utf8(all[number].split_at_mut(3).1);
        number += 1;
    }
    all
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SecretGap {
    /// Below [`COUNT`].
    pub number: usize,
    /// It has been cut up or encoded, so a masker may not know it.
    pub is_changed: bool,
}

impl SecretGap {
    pub fn of(c: char) -> Option<Self> {
        let offset = u32::from(c).checked_sub(FIRST)? as usize;
        (offset < 2 * COUNT).then_some(Self { number: offset / 2, is_changed: offset % 2 == 1 })
    }

    pub const fn to_char(self) -> char {
        let code = FIRST + 2 * self.number as u32 + self.is_changed as u32;
        char::from_u32(code).expect("the range holds only characters")
    }

    /// The gap for something computed from this secret, and perhaps from obscured text too.
    pub fn derived(self, is_obscured: bool) -> &'static str {
        let start = if is_obscured { 0 } else { 3 };
        str::from_utf8(&CHANGED[self.number][start..]).expect("it was encoded as UTF-8")
    }
}

pub fn is_secret(c: char) -> bool {
    SecretGap::of(c).is_some()
}

/// The secrets in `text`, in order.
pub fn secrets_in(text: &str) -> impl Iterator<Item = SecretGap> {
    (if text.is_ascii() { "" } else { text }).chars().filter_map(SecretGap::of)
}

pub fn holds_secret(text: &str) -> bool {
    secrets_in(text).next().is_some()
}

/// `text` with each secret in it marked as changed.
pub fn changed(text: &str) -> Cow<'_, str> {
    if !holds_secret(text) {
        return text.into();
    }
    let mark = |gap| SecretGap { is_changed: true, ..gap }.to_char();
    text.chars().map(|c| SecretGap::of(c).map_or(c, mark)).collect()
}
