//! The arguments that choose cases and their workspace, shared by `run`, `diff` and `bench`.

use std::collections::BTreeSet;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{bail, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::corpus::{
    BadLine, Case, Corpus, Examiner, Expectation, Layout, Line, Place, Testbed, pipeline,
};
use crate::model::call::Dialect;

const QUICK_COPY_ENTRIES: usize = 1000;
const QUICK_COPY_BYTES: u64 = 16 << 20;
const TOO_LARGE: &str = "a case with `files` needs its own copy of the current directory, which is \
                         large; name a workspace with --workspace, or copy it anyway with --root .";

#[derive(Debug, clap::Args)]
#[group(id = "cases")]
pub struct Cases {
    /// JSON Lines cases, or a command a line; `-` reads standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Judge in this directory, which is never changed [default: the workspace.toml beside the
    /// files, or else the current directory]
    #[arg(long, value_name = "DIR", conflicts_with = "workspace")]
    pub root: Option<PathBuf>,
    /// Judge in a fresh workspace built from this description
    #[arg(long, value_name = "TOML")]
    workspace: Option<PathBuf>,
    /// Only cases of these kinds
    #[arg(long, value_name = "KIND,…", value_delimiter = ',')]
    kinds: Vec<String>,
    /// The label of cases that have none
    #[arg(long, value_name = "LABEL")]
    expect: Option<Expectation>,
    /// The shell of commands that name none [default: bash]
    #[arg(long)]
    shell: Option<Dialect>,
}

/// The `--jobs` argument.
#[derive(Debug, clap::Args)]
pub struct Jobs {
    /// Threads to use [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<u8>>,
}

impl Jobs {
    pub fn count(&self) -> NonZero<usize> {
        let cores = || std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
        self.jobs.map_or_else(cores, NonZero::from)
    }
}

impl Cases {
    pub fn testbed(&self) -> anyhow::Result<Testbed> {
        Ok(match self.description()? {
            Some(description) => Testbed::build(&Layout::read(&description)?)?,
            None => Testbed::at(self.root.as_deref().unwrap_or(Path::new(".")))?,
        })
    }

    /// The file to build the workspace from, unless it is an existing directory.
    fn description(&self) -> anyhow::Result<Option<PathBuf>> {
        if self.root.is_some() || self.workspace.is_some() {
            return Ok(self.workspace.clone());
        }
        let files = self.files.iter().filter(|file| *file != "-");
        let beside = |file: &PathBuf| fs::canonicalize(file.with_file_name(Layout::FILE_NAME)).ok();
        let mut found: BTreeSet<_> = files.filter_map(beside).collect();
        ensure!(
            found.len() < 2,
            "the files lie beside different {} files; choose one with --workspace",
            Layout::FILE_NAME
        );
        Ok(found.pop_first())
    }

    /// Refuses an output file that would replace one of the inputs.
    pub fn spare(&self, output: &Path) -> anyhow::Result<()> {
        if let Ok(output) = fs::canonicalize(output) {
            let is_input = self.files.iter().flat_map(fs::canonicalize).any(|file| file == output);
            ensure!(!is_input, "{} is also an input; name another file", output.display());
        }
        Ok(())
    }

    /// Gives each chosen case to a worker, and its result to `consume`, in order. Reports bad
    /// lines as they come, and returns how many there were.
    pub fn each<T: Send, Worker: FnMut(&Case) -> Result<T, String>>(
        &self,
        jobs: NonZero<usize>,
        new_worker: impl Fn() -> Worker + Sync,
        mut consume: impl FnMut(&Place, &Case, T) -> anyhow::Result<()>,
    ) -> anyhow::Result<u64> {
        let style = ProgressStyle::with_template("{wide_bar} {percent}%  {msg}  {eta} left")?;
        let progress = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
        let corpus = Corpus::open(&self.files, progress.clone())?;
        let mut absent_kinds: BTreeSet<_> = self.kinds.iter().map(String::as_str).collect();
        let (mut cases, mut bad_lines) = (0_u64, 0);

        // Each case with `files` copies the workspace, and an unnamed one may be a whole disk.
        let is_unnamed = self.root.is_none() && self.description()?.is_none();
        let may_copy = &LazyLock::new(|| !is_unnamed || is_quick_to_copy(Path::new(".")));
        let new_worker = || {
            let mut worker = new_worker();
            move |line: Line| {
                let Some(case) = self.choose(line.case()?) else { return Ok(None) };
                ensure!(case.files.is_empty() || **may_copy, "{}: {TOO_LARGE}", line.place);
                let result = worker(&case).map_err(|problem| line.place.bad(problem))?;
                Ok(Some((line.place, case, result)))
            }
        };
        pipeline::run(corpus, jobs, new_worker, |done| match done {
            Ok(None) => Ok(()),
            Ok(Some((place, case, result))) => {
                cases += 1;
                if cases % 256 == 0 {
                    progress.set_message(format!("{cases} cases"));
                }
                absent_kinds.remove(case.kind.as_str());
                consume(&place, &case, result)
            }
            Err(error) => {
                let bad: BadLine = error.downcast()?;
                bad_lines += 1;
                progress.suspend(|| super::warn(&bad));
                Ok(())
            }
        })?;
        progress.finish_and_clear();

        if !absent_kinds.is_empty() {
            bail!("no cases of kind {}", Vec::from_iter(absent_kinds).join(", "));
        }
        ensure!(cases > 0, "no cases were found");
        Ok(bad_lines)
    }

    fn choose(&self, case: Case) -> Option<Case> {
        let is_chosen = self.kinds.is_empty() || self.kinds.contains(&case.kind);
        let (expect, shell) = (case.expect.or(self.expect), case.shell.or(self.shell));
        is_chosen.then_some(Case { expect, shell, ..case })
    }
}

fn is_quick_to_copy(directory: &Path) -> bool {
    let mut entries = ignore::WalkBuilder::new(directory).standard_filters(false).build().flatten();
    let sizes = entries.by_ref().take(QUICK_COPY_ENTRIES).flat_map(|entry| entry.metadata());
    sizes.map(|found| found.len()).sum::<u64>() <= QUICK_COPY_BYTES && entries.next().is_none()
}

/// A broken policy would stop every case and a missing one none, which no count should hide.
pub fn check_policy(mut examiner: Examiner<'_>) -> anyhow::Result<()> {
    if !examiner.has_policy()? {
        let root = crate::model::path::shown(examiner.testbed().root());
        super::warn(&format!("{root} has no policy, so nothing there is protected; see --root"));
    }
    Ok(())
}
