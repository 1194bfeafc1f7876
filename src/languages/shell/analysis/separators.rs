//! The characters of `IFS`.

use rustc_hash::FxHashSet;

use crate::model::value::is_gap;

/// A set, so that splitting takes no longer when `IFS` is long.
#[derive(Default)]
pub struct Separators {
    ascii: u128,
    others: FxHashSet<char>,
}

impl Separators {
    pub fn new(ifs: &str) -> Self {
        let mut separators = Self::default();
        for character in ifs.chars().filter(|character| !is_gap(*character)) {
            match character.is_ascii() {
                true => separators.ascii |= 1 << u32::from(character),
                false => _ = separators.others.insert(character),
            }
        }
        separators
    }

    pub fn contains(&self, character: char) -> bool {
        match character.is_ascii() {
            true => self.ascii & (1 << u32::from(character)) != 0,
            false => self.others.contains(&character),
        }
    }
}
