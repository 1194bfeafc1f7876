//! Making a set of changes, all or none.
//!
//! The steps are recorded, every file is staged beside its place, and only then is each renamed
//! into it. An error undoes the steps. After a kill, the next run undoes them from the record.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::Change;
use super::step::{self, Content, Step};
use crate::model::environment::Environment;
use crate::model::path;
use crate::setup::seal::checksum;

/// Follows the steps in the record once all are made, and only tidying is left.
const MADE: &str = "\nmade";

#[derive(Debug)]
pub struct Transaction {
    base: PathBuf,
    home: Option<PathBuf>,
    documents: Option<PathBuf>,
    record: Option<Record>,
    /// Set if an interrupted run was undone first, to the backups that this took.
    pub recovered: Option<Vec<PathBuf>>,
}

/// Locked, so that one run does not undo another that is still at work.
#[derive(Debug)]
struct Record {
    file: File,
    path: PathBuf,
    /// The nearest directory that was not made for the record.
    existing: PathBuf,
}

impl Transaction {
    /// Settles what an interrupted run in `base` left, so call it before planning.
    ///
    /// The record is kept in `state`, never in the project, where a stranger could supply one.
    pub fn begin(base: &Path, state: Option<&Path>) -> anyhow::Result<Self> {
        let record = state.map(|state| Record::open(base, state)).transpose()?.flatten();
        let mut transaction =
            Self { base: base.to_owned(), home: None, documents: None, record, recovered: None };
        let mut text = String::new();
        if let Some(record) = &mut transaction.record {
            record.file.read_to_string(&mut text).with_context(|| cannot_change(&record.path))?;
        }
        // A record that was cut short was followed by no step.
        let listed = text.lines().next().unwrap_or_default();
        let steps: Vec<Step> = serde_json::from_str(listed).unwrap_or_default();
        if text.ends_with(MADE) {
            transaction.tidy(&steps);
        } else if !steps.is_empty() {
            transaction.recovered = Some(undo(&steps).context("cannot undo an interrupted run")?);
        }
        transaction.clear()?;
        Ok(transaction)
    }

    /// Has the home directory tidied as the base is. The Documents folder stays, even empty.
    pub fn with_home(self, environment: &Environment) -> Self {
        let [home, documents] = [environment.home(), environment.expand("$DOCUMENTS/")]
            .map(|folder| Some(path::to_os(&folder?).into_owned()));
        Self { home, documents, ..self }
    }

    /// Directories below the base that this leaves empty are removed.
    pub fn commit(mut self, changes: &[Change]) -> anyhow::Result<()> {
        let (steps, contents): (Vec<_>, Vec<_>) =
            step::plan(changes).context("nothing was changed")?.into_iter().unzip();
        if let Err(error) = self.make(&steps, &contents) {
            if let Err(stuck) = undo(&steps) {
                bail!("{error:#}; and in undoing the rest, {stuck:#}. Run this again to repair it");
            }
            let _ = self.clear();
            return Err(error.context("nothing was changed"));
        }
        self.tidy(&steps);
        // The record's own directory may be all that kept one above it from being tidied.
        if let (Some(record), Some(home)) = (&mut self.record, &self.home)
            && record.path.starts_with(home)
        {
            record.existing.clone_from(home);
        }
        // If the record stays, the next run only tidies again.
        let _ = self.clear();
        Ok(())
    }

    fn make(&mut self, steps: &[Step], contents: &[Content]) -> anyhow::Result<()> {
        self.note(&serde_json::to_string(steps)?)?;
        for (step, content) in steps.iter().zip(contents) {
            step.stage(content).with_context(|| cannot_change(step.path()))?;
        }
        for step in steps {
            step.make().with_context(|| cannot_change(step.path()))?;
        }
        self.note(MADE).inspect_err(|_| {
            // The steps are about to be undone, so the record must not say that they stand.
            let listed = serde_json::to_string(steps).unwrap_or_default();
            let _ = self.record.as_ref().map(|record| record.file.set_len(listed.len() as u64));
        })
    }

    fn tidy(&self, steps: &[Step]) {
        steps.iter().for_each(Step::drop_old);
        for step in steps.iter().filter(|step| step.removes()) {
            let tops = [Some(&self.base), self.home.as_ref(), self.documents.as_ref()];
            let above = tops.into_iter().flatten().filter(|top| step.path().starts_with(top));
            if let Some(nearest) = above.max() {
                step::remove_empty_above(step.path(), nearest);
            }
        }
    }

    fn note(&mut self, text: &str) -> anyhow::Result<()> {
        let Some(Record { file, path, .. }) = &mut self.record else { return Ok(()) };
        let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_all());
        written.with_context(|| cannot_change(path))
    }

    fn clear(&mut self) -> io::Result<()> {
        let Some(record) = &mut self.record else { return Ok(()) };
        record.file.set_len(0)?;
        record.file.rewind()
    }
}

impl Record {
    /// `None` where the user has no writable home, which should not stop work in a project.
    fn open(base: &Path, state: &Path) -> anyhow::Result<Option<Self>> {
        let project = checksum(base.as_os_str().as_encoded_bytes());
        let path = state.join(format!("unfinished-{project:08x}.json"));
        let existing = step::existing_above(&path).to_owned();
        let mut directory = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut directory, 0o700);
        let opened = directory.recursive(true).create(state).and_then(|()| {
            File::options().read(true).write(true).create(true).truncate(false).open(&path)
        });
        let Ok(file) = opened else {
            step::remove_empty_above(&path, &existing);
            return Ok(None);
        };
        if matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            bail!("another `shellfence init` or `uninstall` is at work in {}", base.display());
        }
        Ok(Some(Self { file, path, existing }))
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        if self.file.metadata().is_ok_and(|found| found.len() == 0) {
            let _ = fs::remove_file(&self.path);
            step::remove_empty_above(&self.path, &self.existing);
        }
    }
}

/// Stops at an error, since an earlier step may hold the only copy of what a later one moved.
fn undo(steps: &[Step]) -> anyhow::Result<Vec<PathBuf>> {
    let undone = |step: &Step| step.undo().with_context(|| cannot_change(step.path())).transpose();
    steps.iter().rev().filter_map(undone).collect()
}

fn cannot_change(path: &Path) -> String {
    format!("cannot change {}", path.display())
}
