//! Positions in a command's text.

use std::ops::Range;

use serde::Serialize;

/// A range of bytes. [`crate::model::limits::COMMAND_BYTES`] keeps offsets within `u32`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// Where `part` lies in `whole`, if it is borrowed from it.
    pub fn locate(part: &str, whole: &str) -> Option<Self> {
        let start = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
        (start + part.len() <= whole.len()).then(|| Self::new(start, start + part.len()))
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
