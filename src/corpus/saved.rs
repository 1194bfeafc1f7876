//! A saved run: a header line, then each case with the `verdict` that it got.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{Case, Error, Outcome};

const VERSION: u64 = 1;

#[derive(Deserialize, Serialize)]
struct Header {
    shellfence_run: u64,
}

/// Whether a file's first line starts a saved run. One of another version is an error.
pub(super) fn is_header(line: &[u8], file: &Path) -> Result<bool, Error> {
    match serde_json::from_slice(line) {
        Ok(Header { shellfence_run: VERSION }) => Ok(true),
        Ok(Header { shellfence_run }) if line.trim_ascii_start().starts_with(b"{") => {
            Err(Error::new(
                file,
                format!("a saved run of version {shellfence_run}; this shellfence reads {VERSION}"),
            ))
        }
        _ => Ok(false),
    }
}

/// A run being saved. The file is replaced only once the run is complete.
pub struct SavedRun {
    file: PathBuf,
    draft: BufWriter<NamedTempFile>,
}

impl SavedRun {
    pub fn create(file: &Path) -> Result<Self, Error> {
        let draft =
            NamedTempFile::new_in(file.parent().unwrap_or(file)).map_err(Error::at(file))?;
        let mut run = Self { file: file.to_owned(), draft: BufWriter::new(draft) };
        run.write(&Header { shellfence_run: VERSION })?;
        Ok(run)
    }

    pub fn add(&mut self, case: &Case, outcome: &Outcome) -> Result<(), Error> {
        self.write(&Case { verdict: Some(outcome.answer), ..case.clone() })
    }

    pub fn finish(self) -> Result<(), Error> {
        let draft = self.draft.into_inner().map_err(|error| Error::new(&self.file, error))?;
        draft.persist(&self.file).map(drop).map_err(|error| Error::new(&self.file, error))
    }

    fn write(&mut self, line: &impl Serialize) -> Result<(), Error> {
        serde_json::to_writer(&mut self.draft, line).map_err(|e| Error::new(&self.file, e))?;
        self.draft.write_all(b"\n").map_err(Error::at(&self.file))
    }
}
