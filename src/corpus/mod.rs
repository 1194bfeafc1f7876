//! Regression runs and timing over sets of commands. Nothing here runs a case's command.
//!
//! [`Corpus`] streams lines, [`pipeline`] spreads them over threads, an [`Examiner`] on each asks
//! the guard in a [`Testbed`], and a [`Score`] counts the outcomes in their original order.

pub mod bench;
mod case;
pub mod diff;
mod examiner;
mod hook;
pub mod import;
mod layout;
pub mod pipeline;
mod reader;
pub mod recent;
mod saved;
mod score;
mod testbed;
mod timing;
mod tree;

use std::io;
use std::path::{Path, PathBuf};

pub use case::{Case, Envelope, Expectation, ROOT_MARK};
pub use examiner::{Answer, Examiner, Outcome};
pub use hook::Hook;
pub use layout::Layout;
pub use reader::{BadLine, Corpus, Line, Place};
pub use saved::SavedRun;
pub use score::{Mistake, Score, Tally};
pub use testbed::Testbed;
#[cfg(feature = "internals")]
pub use testbed::scratch_directory;
pub use timing::{Bucket, Timing};
#[cfg(feature = "internals")]
pub use tree::link as make_link;

/// A file that a run cannot do without.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", file.display())]
pub struct Error {
    pub file: PathBuf,
    pub problem: String,
}

impl Error {
    fn new(file: &Path, problem: impl ToString) -> Self {
        Self { file: file.to_owned(), problem: problem.to_string() }
    }

    /// For `map_err`.
    fn at(file: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::new(file, error)
    }
}

/// `bytes` as UTF-8 without a byte-order mark. Bytes that no mark explains pass unchanged.
fn decoded(bytes: impl io::Read) -> impl io::Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}
