//! Masks text that arrives in pieces.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use super::Masker;
use super::beside::LOOK_BEHIND;
use crate::model::credential::MARKER_START;

/// The most of a value's start that [`Stream::release`] shows.
const RELEASED_BYTES: usize = 3;

/// Bounds the memory that the hits of one search take.
const PIECE_BYTES: usize = 128 << 10;

/// Passes text on at once, but for an ending that may be the start of a secret.
///
/// The masker may differ from call to call, if its list of secrets only grows at the end.
pub struct Stream<W> {
    out: W,
    /// What is undecided, after enough of what came before to hold a key.
    text: Vec<u8>,
    /// Every hit that starts before this has been taken.
    decided: usize,
    /// Every byte before this has been written or masked.
    done: usize,
    /// How many hits each secret has in the masked stretch whose marker is still to be written.
    hits_by_secret: BTreeMap<usize, usize>,
    masked_secrets: Vec<usize>,
}

impl<W: Write> Stream<W> {
    pub fn new(out: W) -> Self {
        Self {
            out,
            text: Vec::new(),
            decided: 0,
            done: 0,
            hits_by_secret: BTreeMap::new(),
            masked_secrets: Vec::new(),
        }
    }

    pub fn write(&mut self, masker: &Masker, bytes: &[u8]) -> io::Result<()> {
        for piece in bytes.chunks(PIECE_BYTES) {
            let spent = self.decided.saturating_sub(LOOK_BEHIND);
            self.text.drain(..spent);
            self.decided -= spent;
            self.done -= spent;
            self.text.extend_from_slice(piece);
            self.decide_until(masker, masker.first_undecided(&self.text, self.decided))?;
        }
        self.out.flush()
    }

    /// Each secret that a marker has named, once.
    pub(super) fn masked_secrets(&self) -> &[usize] {
        &self.masked_secrets
    }

    /// Whether there is anything that [`Self::finish`] would write.
    pub fn is_holding(&self) -> bool {
        self.done < self.text.len() || !self.hits_by_secret.is_empty()
    }

    /// For when the writer has paused, as at a prompt. Nearly any letter starts some window, so a
    /// very short ending is shown. If a secret does follow from it, the rest is still masked.
    pub fn release(&mut self, masker: &Masker) -> io::Result<()> {
        let is_short = self.text.len() - self.decided <= RELEASED_BYTES;
        if is_short && masker.hits(&self.text, self.decided).is_empty() {
            self.pass_until(masker, self.text.len())?;
        }
        self.out.flush()
    }

    /// Writes all that is held, since no more will come.
    pub fn finish(&mut self, masker: &Masker) -> io::Result<()> {
        self.decide_until(masker, self.text.len())?;
        self.out.flush()
    }

    fn decide_until(&mut self, masker: &Masker, end: usize) -> io::Result<()> {
        for hit in masker.hits(&self.text, self.decided).iter().take_while(|hit| hit.start < end) {
            self.pass_until(masker, hit.start)?;
            self.done = self.done.max(hit.end);
            *self.hits_by_secret.entry(hit.secret).or_default() += 1;
        }
        self.decided = end;
        self.pass_until(masker, end)
    }

    /// Ends the masked stretch and writes the text up to `end`, unless that is inside the stretch.
    fn pass_until(&mut self, masker: &Masker, end: usize) -> io::Result<()> {
        if end < self.done {
            return Ok(());
        }
        // Two values may share a prefix, so the marker names the one that fits best.
        let counts = std::mem::take(&mut self.hits_by_secret).into_iter();
        if let Some((secret, _)) = counts.min_by_key(|&(_, count)| Reverse(count)) {
            write!(self.out, "{MARKER_START}{}>", masker.keys[secret])?;
            if !self.masked_secrets.contains(&secret) {
                self.masked_secrets.push(secret);
            }
        }
        let start = std::mem::replace(&mut self.done, end);
        self.out.write_all(&self.text[start..end])
    }
}
