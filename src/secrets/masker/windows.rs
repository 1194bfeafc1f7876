//! Finds the values that are masked wherever they stand.
//!
//! Each run of characters that gives a value away is a *window*. A value has hundreds, and an
//! automaton of them all would take longer to build than most commands take to run. So the search
//! tests one short *gram* in each stride of the text, and compares windows only near a known gram.

use std::ops::Range;

use super::Hit;
use crate::secrets::Secret;
use crate::secrets::spellings::{self, SHORTEST};

const GRAM: usize = 6;
const _: () = assert!(GRAM <= SHORTEST);

struct Window {
    first_gram: u64,
    /// Its place in [`Windows::spelled`].
    bytes: Range<usize>,
    secret: usize,
}

pub struct Windows {
    /// Every spelling, end to end.
    spelled: Vec<u8>,
    /// Sorted by first gram.
    windows: Vec<Window>,
    grams: GramFilter,
    /// Wherever a window lies, one of its grams starts at a multiple of this.
    stride: usize,
    longest: usize,
}

impl Windows {
    pub fn new(secrets: &[(usize, &Secret)]) -> Self {
        let (mut spelled, mut windows) = (Vec::new(), Vec::new());
        for &(secret, source) in secrets {
            for spelling in spellings::all(source) {
                let base = spelled.len();
                spelled.extend_from_slice(spelling.text.as_bytes());
                windows.extend(spelling.windows().map(|Range { start, end }| Window {
                    first_gram: gram(&spelled[base + start..]),
                    bytes: base + start..base + end,
                    secret,
                }));
            }
        }
        windows.sort_unstable_by_key(|window| window.first_gram);
        let lengths = windows.iter().map(|window| window.bytes.len());
        Self {
            grams: GramFilter::of(&spelled),
            stride: lengths.clone().min().unwrap_or(GRAM) - GRAM + 1,
            longest: lengths.max().unwrap_or(0),
            spelled,
            windows,
        }
    }

    pub fn find(&self, text: &[u8], from: usize, hits: &mut Vec<Hit>) {
        if self.windows.is_empty() {
            return;
        }
        let mut anchor = from + self.stride - 1;
        while anchor + GRAM <= text.len() {
            if self.grams.may_hold(gram(&text[anchor..])) {
                self.compare_at(text, anchor + 1 - self.stride..anchor + 1, hits);
            }
            anchor += self.stride;
        }
    }

    #[cold]
    fn compare_at(&self, text: &[u8], starts: Range<usize>, hits: &mut Vec<Hit>) {
        for start in starts.filter(|&start| self.grams.may_hold(gram(&text[start..]))) {
            let rest = &text[start..];
            let found = self.starting_like(rest).filter(|(window, _)| rest.starts_with(window));
            hits.extend(found.map(|(window, secret)| Hit {
                start,
                end: start + window.len(),
                secret,
            }));
        }
    }

    /// Where the text's end is the start of a window.
    pub fn first_undecided(&self, text: &[u8], from: usize) -> Option<usize> {
        (from.max(text.len().saturating_sub(self.longest))..text.len()).find(|&start| {
            let rest = &text[start..];
            (self.starting_like(rest))
                .any(|(window, _)| window.len() > rest.len() && window.starts_with(rest))
        })
    }

    /// The windows, with their secrets, that agree with as much of a gram as `text` has.
    fn starting_like(&self, text: &[u8]) -> impl Iterator<Item = (&[u8], usize)> {
        let lowest = gram(text);
        let highest = lowest | ((1 << (8 * GRAM.saturating_sub(text.len()))) - 1);
        let first = self.windows.partition_point(|window| window.first_gram < lowest);
        (self.windows[first..].iter())
            .take_while(move |window| window.first_gram <= highest)
            .map(|window| (&self.spelled[window.bytes.clone()], window.secret))
    }
}

/// The first [`GRAM`] bytes, padded with zeros, as a number that sorts as they do.
#[inline]
fn gram(text: &[u8]) -> u64 {
    let word = text.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 8];
        padded[..text.len()].copy_from_slice(text);
        padded
    });
    u64::from_be_bytes(word) >> (64 - 8 * GRAM)
}

/// A Bloom filter that keeps both of a gram's bits in one word, so that a test is one load.
struct GramFilter(Vec<u64>);

impl GramFilter {
    fn of(text: &[u8]) -> Self {
        // Two grams to a word let about one test in 200 through by chance.
        let mut filter = Self(vec![0; (text.len() / 2).next_power_of_two()]);
        for start in 0..text.len() {
            let (word, bits) = filter.place(gram(&text[start..]));
            filter.0[word] |= bits;
        }
        filter
    }

    #[inline]
    fn may_hold(&self, gram: u64) -> bool {
        let (word, bits) = self.place(gram);
        self.0[word] & bits == bits
    }

    #[inline]
    fn place(&self, gram: u64) -> (usize, u64) {
        let hash = gram.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let word = (hash >> 32) as usize & (self.0.len() - 1);
        (word, 1 << (hash >> 58) | 1 << (hash >> 52 & 63))
    }
}
