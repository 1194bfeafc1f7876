//! Replaces known secret values with a marker. Every other byte passes unchanged.
//!
//! A byte is masked if any hit covers it, and hits that overlap become one marker. Neither depends
//! on where a search starts, so a stream gives the same result however it is cut.

mod beside;
mod stream;
mod windows;

use std::borrow::Cow;
use std::io;

use self::beside::Beside;
pub use self::stream::Stream;
use self::windows::Windows;
use super::{Secret, spellings};

/// A stretch of text that gives a secret away. `secret` is its place in the masker's list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hit {
    start: usize,
    end: usize,
    secret: usize,
}

/// Finds a fixed list of secrets, in each of their spellings.
pub struct Masker {
    keys: Vec<String>,
    anywhere: Windows,
    beside: Beside,
}

impl Masker {
    pub fn new(secrets: &[Secret]) -> Self {
        let (distinctive, ordinary): (Vec<_>, Vec<_>) = (secrets.iter().enumerate())
            .filter(|(_, secret)| !secret.value.is_empty())
            .partition(|(_, secret)| spellings::is_distinctive(secret));
        Self {
            keys: secrets.iter().map(|secret| secret.key.replace(is_unsafe_in_key, "_")).collect(),
            anywhere: Windows::new(&distinctive),
            beside: Beside::new(&ordinary),
        }
    }

    /// The text with each secret replaced. It is borrowed if there is none, and UTF-8 stays UTF-8.
    pub fn mask<'t>(&self, text: &'t [u8]) -> Cow<'t, [u8]> {
        if self.hits(text, 0).is_empty() {
            return Cow::Borrowed(text);
        }
        let mut masked = Vec::with_capacity(text.len());
        self.pass_through(&mut Stream::new(&mut masked), text);
        Cow::Owned(masked)
    }

    /// Each key that a marker would name, once, in order of appearance.
    pub fn keys_in(&self, text: &[u8]) -> Vec<&str> {
        let mut stream = Stream::new(io::sink());
        self.pass_through(&mut stream, text);
        stream.masked_secrets().iter().fold(Vec::new(), |mut keys, &secret| {
            let key = self.keys[secret].as_str();
            if !keys.contains(&key) {
                keys.push(key);
            }
            keys
        })
    }

    fn pass_through(&self, stream: &mut Stream<impl io::Write>, text: &[u8]) {
        (stream.write(self, text).and_then(|()| stream.finish(self)))
            .expect("writing to memory does not fail");
    }

    /// Every hit that starts at or after `from`, in order, if the text ends here.
    fn hits(&self, text: &[u8], from: usize) -> Vec<Hit> {
        let mut hits = Vec::new();
        self.anywhere.find(text, from, &mut hits);
        self.beside.find(text, from, &mut hits);
        hits.sort_unstable();
        hits.dedup();
        hits
    }

    /// The first place, at or after `from`, where more text could make or unmake a hit.
    fn first_undecided(&self, text: &[u8], from: usize) -> usize {
        let places =
            [self.anywhere.first_undecided(text, from), self.beside.first_undecided(text, from)];
        places.into_iter().flatten().min().unwrap_or(text.len())
    }
}

/// A key comes from a user's file, and its marker may land in a JSON string or on a terminal.
fn is_unsafe_in_key(character: char) -> bool {
    character.is_control() || "\"\\<>".contains(character)
}
