//! What the hook leaves for the user: why calls were stopped, and when each host last called.
//!
//! It is written after the reply, and nothing that goes wrong here is reported to the host.

pub mod passes;
pub mod upkeep;

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::hash::BuildHasher;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::hook::shortened;
use super::{Answer, HOOK_FILES, Host};
use crate::guard::Verdict;
use crate::model::environment::Environment;
use crate::model::path;
use crate::policy::{Policies, Site};

/// The log is kept in two files of about this size.
const FILE_BYTES: u64 = 256 << 10;
const REASON_CHARS: usize = 500;
const CALL_INTERVAL: Duration = Duration::from_secs(3600);
/// Set while `doctor` tries a hook, which is not a call from the host.
pub const SELF_TEST: &str = "SHELLFENCE_SELF_TEST";

/// One stopped call. The command is not kept, since it may hold a file's contents or a token.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Entry {
    /// In RFC 3339 form.
    pub time: String,
    pub host: String,
    pub directory: String,
    pub unresolved: bool,
    pub reason: String,
    /// The root of the main policy.
    pub project: Option<String>,
    pub path: Option<String>,
    pub rule: Option<String>,
    /// A digest of the call, if the user can let it pass.
    pub call: Option<String>,
    /// The host's own id for this try of it.
    pub attempt: Option<String>,
}

impl Entry {
    pub fn is_in(&self, project: &str) -> bool {
        self.project.as_deref() == Some(project) || path::is_within(&self.directory, project)
    }

    /// Where only the reason was stored, it has both: `… would read PATH (RULE). Nothing was run.`
    fn with_path_and_rule(mut self) -> Self {
        let verbs = ["read ", "write ", "execute or work in ", "list or search "];
        let cause = self.reason.strip_suffix("). Nothing was run.");
        let act = cause.and_then(|cause| Some(cause.split_once(" would ")?.1));
        let object = act.and_then(|act| verbs.iter().find_map(|verb| act.strip_prefix(verb)));
        if let (None, Some((path, rule))) = (&self.rule, object.and_then(|it| it.rsplit_once(" (")))
        {
            (self.path, self.rule) = (Some(path.to_owned()), Some(rule.to_owned()));
        }
        self
    }
}

/// What the journal needs to know of an answer, besides what the host is told.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// The main root, and the version of the policies.
    pub project: Option<(String, u64)>,
    pub path: Option<String>,
    pub rule: Option<String>,
    pub call: Option<String>,
    pub attempt: Option<String>,
}

#[derive(Debug)]
pub struct Journal {
    directory: PathBuf,
    environment: Environment,
}

impl Journal {
    /// `None` if there is no home directory, or the call is a self-test.
    pub fn of(environment: &Environment) -> Option<Self> {
        let directory =
            environment.state_directory().filter(|_| environment.get(SELF_TEST).is_none())?;
        let directory = path::to_os(&directory).into_owned();
        Some(Self { directory, environment: environment.clone() })
    }

    /// Costs one `stat` for a call that passes.
    pub fn record(&self, answer: &Answer, directory: &str) -> io::Result<()> {
        let facts = &answer.facts;
        let noted = (facts.project.as_ref())
            .map_or(Ok(()), |(root, version)| self.note_call(answer.host, root, *version));
        let short =
            |text: &Option<String>| Some(shortened(text.as_ref()?, REASON_CHARS).to_owned());
        let Some(reason) = &answer.reason else { return noted };
        self.append(&Entry {
            time: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            host: answer.host.name().to_owned(),
            directory: directory.to_owned(),
            unresolved: answer.verdict == Verdict::Unresolved,
            // The next line may repeat the command.
            reason: shortened(reason.lines().next().unwrap_or_default(), REASON_CHARS).to_owned(),
            project: facts.project.as_ref().map(|project| project.0.clone()),
            path: short(&facts.path),
            rule: short(&facts.rule),
            call: facts.call.clone(),
            attempt: short(&facts.attempt),
        })
    }

    /// The stamp's name holds the policies' version, so the same `stat` shows a changed policy.
    fn note_call(&self, host: Host, root: &str, version: u64) -> io::Result<()> {
        let stamp = self.directory.join(format!("{}{version:x}", stamp_prefix(host, root)));
        let age = modified(&stamp).and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age < CALL_INTERVAL) {
            return Ok(());
        }
        self.stamps(host, root).for_each(|old| _ = fs::remove_file(old));
        self.open(&stamp)?;
        let site = Site { roots: vec![root.to_owned()], directories: Vec::new() };
        let policies = Policies::load(&site, &self.environment, HOOK_FILES);
        upkeep::refresh(&policies.map_err(io::Error::other)?, root, host, &self.environment);
        Ok(())
    }

    /// When `host` last had a call checked in the project at `root`, to within an hour.
    pub fn last_call(&self, host: Host, root: &str) -> Option<SystemTime> {
        self.stamps(host, root).filter_map(|stamp| modified(&stamp)).max()
    }

    fn stamps(&self, host: Host, root: &str) -> impl Iterator<Item = PathBuf> {
        let prefix = stamp_prefix(host, root);
        let files = fs::read_dir(&self.directory).into_iter().flatten().flatten();
        let stamps = files.filter(move |it| it.file_name().to_string_lossy().starts_with(&prefix));
        stamps.map(|stamp| stamp.path())
    }

    /// Oldest first. A line that a crash cut short is left out.
    pub fn entries(&self) -> io::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for file in self.log_files().iter().filter(|file| file.is_file()) {
            let bytes = fs::read(file)?;
            entries.extend(bytes.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice));
        }
        Ok(entries.into_iter().map(Entry::with_path_and_rule).collect())
    }

    fn append(&self, entry: &Entry) -> io::Result<()> {
        let [older, newer] = self.log_files();
        let mut file = self.open(&newer)?;
        // One write to a file opened for appending is not interleaved with another hook's.
        file.write_all((serde_json::to_string(entry)? + "\n").as_bytes())?;
        // Never waits. The size is read again by name, in case another hook has just moved it.
        if file.metadata()?.len() > FILE_BYTES {
            let lock = self.open(&self.directory.join("log.lock"))?;
            if lock.try_lock().is_ok() && newer.metadata().is_ok_and(|now| now.len() > FILE_BYTES) {
                fs::rename(newer, older)?;
            }
        }
        Ok(())
    }

    fn open(&self, file: &Path) -> io::Result<File> {
        // Opening a FIFO would block until the host gave up and ran the call.
        if fs::symlink_metadata(file).is_ok_and(|found| !found.is_file()) {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let (mut directory, mut options) = (DirBuilder::new(), OpenOptions::new());
        #[cfg(unix)]
        {
            use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
            directory.mode(0o700);
            options.mode(0o600);
        }
        directory.recursive(true).create(&self.directory)?;
        options.create(true).append(true).open(file)
    }

    fn log_files(&self) -> [PathBuf; 2] {
        ["log.1.jsonl", "log.jsonl"].map(|name| self.directory.join(name))
    }
}

fn stamp_prefix(host: Host, root: &str) -> String {
    format!("last-call-{}-{:x}-", host.name(), rustc_hash::FxBuildHasher.hash_one(root))
}

fn modified(file: &Path) -> Option<SystemTime> {
    fs::metadata(file).ok()?.modified().ok()
}
