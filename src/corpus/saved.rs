//! A saved run: a header line, then each case with the `verdict` that it got.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{Case, Error, Outcome};
use crate::workspace::replace;

const VERSION: u64 = 1;

#[derive(Deserialize, Serialize)]
struct Header {
    shellfence_run: u64,
}

/// Whether a file's first line starts a saved run. One of another version is an error.
pub(super) fn is_header(line: &[u8], file: &Path) -> Result<bool, Error> {
    match serde_json::from_slice(line) {
        Ok(Header { shellfence_run: VERSION }) => Ok(true),
        Ok(Header { shellfence_run: other }) if line.trim_ascii_start().starts_with(b"{") => {
            let problem =
                format!("a saved run of version {other}; this shellfence reads {VERSION}");
            Err(Error::new(file, problem))
        }
        _ => Ok(false),
    }
}

/// A run being saved. The file is replaced only once the run is complete.
pub struct SavedRun {
    file: PathBuf,
    /// What the draft is renamed to. If `None`, it is copied into `file`.
    target: Option<PathBuf>,
    draft: BufWriter<NamedTempFile>,
}

/// The name under which a new file can take the place of `file` without parting it from a link.
/// There is none for a device, a pipe, a file with two names or a link that leads nowhere yet.
fn replaceable(file: &Path) -> Option<PathBuf> {
    if fs::symlink_metadata(file).is_err() {
        return Some(file.to_owned());
    }
    let metadata = fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
    let is_free = !metadata.permissions().readonly() && !replace::has_other_names(file);
    fs::canonicalize(file).ok().filter(|_| is_free)
}

impl SavedRun {
    pub fn create(file: &Path) -> Result<Self, Error> {
        let target = replaceable(file);
        let beside = |target| replace::draft_for(target, ".tmp");
        let draft = target.as_deref().map_or_else(NamedTempFile::new, beside);
        let draft = draft.map_err(Error::at(file))?;
        let mut run = Self { file: file.to_owned(), target, draft: BufWriter::new(draft) };
        run.write(&Header { shellfence_run: VERSION })?;
        Ok(run)
    }

    pub fn add(&mut self, case: &Case, outcome: &Outcome) -> Result<(), Error> {
        self.write(&Case { verdict: Some(outcome.answer), ..case.clone() })
    }

    pub fn finish(self) -> Result<(), Error> {
        let draft = self.draft.into_inner().map_err(|error| Error::new(&self.file, error))?;
        let place = || match &self.target {
            Some(target) => replace::put_in_place(draft, target),
            None => io::copy(&mut draft.reopen()?, &mut File::create(&self.file)?).map(drop),
        };
        place().map_err(Error::at(&self.file))
    }

    fn write(&mut self, line: &impl Serialize) -> Result<(), Error> {
        serde_json::to_writer(&mut self.draft, line).map_err(|e| Error::new(&self.file, e))?;
        self.draft.write_all(b"\n").map_err(Error::at(&self.file))
    }
}
