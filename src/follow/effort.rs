//! Putting off work that most code does not need.
//!
//! Code rarely uses a directory's names or a file's contents as a path, so neither is fetched at
//! first, and a gap of its own stands in. If that gap does reach a path or code, the code is
//! followed again with more [`Effort`].

use crate::follow::Process;
use crate::model::secret_gap::{holds_secret, is_secret};
use crate::model::value::{OBSCURED, UNKNOWN, gap_for};

/// How much one pass over the code works out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    Literals,
    /// Directories are listed, patterns compiled and programs' output worked out.
    Names,
    /// Files and standard input are read.
    Contents,
}

impl Effort {
    /// The gap for text that it takes this much effort to know.
    pub const fn gap(self) -> &'static str {
        match self {
            Self::Literals => UNKNOWN,
            Self::Names => "\u{FDD2}",
            Self::Contents => "\u{FDD3}",
        }
    }

    /// The effort that fills every gap in `text` that can be filled.
    pub fn needed_for(text: &str) -> Self {
        [Self::Contents, Self::Names]
            .into_iter()
            .find(|effort| !text.is_ascii() && text.contains(effort.gap()))
            .unwrap_or(Self::Literals)
    }

    /// Runs `pass` with this effort, and again with each greater one that it asks for with `Err`.
    pub fn raise_until_enough<'a, T>(
        mut self,
        process: &mut dyn Process<'a>,
        mut pass: impl FnMut(&mut dyn Process<'a>, Self) -> Result<T, Self>,
    ) -> T {
        let cwd = process.cwd();
        loop {
            match pass(process, self) {
                Ok(result) => return result,
                Err(needed) => self = needed,
            }
            process.set_cwd(cwd);
        }
    }
}

/// Every gap, weakest first, which is also how they compare as strings. What is made from several
/// has the strongest.
pub const ALL_GAPS: [&str; 4] = [UNKNOWN, OBSCURED, Effort::Names.gap(), Effort::Contents.gap()];

pub fn is_gap(c: char) -> bool {
    !c.is_ascii() && (is_secret(c) || ALL_GAPS.iter().any(|gap| gap.starts_with(c)))
}

/// The strongest gap in `text`. A secret outranks the rest, and comes out as changed.
pub fn gap_in(text: &str) -> Option<&'static str> {
    match text {
        _ if text.is_ascii() => None,
        _ if holds_secret(text) => Some(gap_for(text)),
        _ => ALL_GAPS.into_iter().rfind(|gap| text.contains(gap)),
    }
}
