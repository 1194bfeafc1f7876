//! What the hook leaves for the user: why calls were stopped, and when each host last called.
//!
//! It is written after the reply, and nothing that goes wrong here is reported to the host.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::hook::shortened;
use super::{Answer, Host};
use crate::guard::Verdict;
use crate::model::environment::Environment;
use crate::model::path;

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
}

#[derive(Debug)]
pub struct Journal {
    directory: PathBuf,
}

impl Journal {
    /// `None` if there is no home directory, or the call is a self-test.
    pub fn of(environment: &Environment) -> Option<Self> {
        let directory =
            environment.state_directory().filter(|_| environment.get(SELF_TEST).is_none())?;
        Some(Self { directory: path::to_os(&directory).into_owned() })
    }

    /// Costs one `stat` for a call that passes.
    pub fn record(&self, answer: &Answer, directory: &str) -> io::Result<()> {
        let age = self.last_call(answer.host).and_then(|time| time.elapsed().ok());
        let noted = match age {
            Some(age) if age < CALL_INTERVAL => Ok(()),
            _ => self
                .open(&self.call_file(answer.host))
                .and_then(|file| file.set_modified(SystemTime::now())),
        };
        let Some(reason) = &answer.reason else { return noted };
        self.append(&Entry {
            time: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            host: answer.host.name().to_owned(),
            directory: directory.to_owned(),
            unresolved: answer.verdict == Verdict::Unresolved,
            // The next line may repeat the command.
            reason: shortened(reason.lines().next().unwrap_or_default(), REASON_CHARS).to_owned(),
        })
    }

    /// When `host` last called, to within an hour.
    pub fn last_call(&self, host: Host) -> Option<SystemTime> {
        fs::metadata(self.call_file(host)).ok()?.modified().ok()
    }

    /// Oldest first. A line that a crash cut short is left out.
    pub fn entries(&self) -> io::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for file in self.log_files().iter().filter(|file| file.is_file()) {
            let bytes = fs::read(file)?;
            entries.extend(bytes.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice));
        }
        Ok(entries)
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

    fn call_file(&self, host: Host) -> PathBuf {
        self.directory.join(["last-call-", host.name()].concat())
    }

    fn log_files(&self) -> [PathBuf; 2] {
        ["log.1.jsonl", "log.jsonl"].map(|name| self.directory.join(name))
    }
}
