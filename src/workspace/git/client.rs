//! Running git so that no configuration can make it start a program or write a file.

use std::cell::OnceCell;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

use wait_timeout::ChildExt;

use super::pathspec::Pathspecs;
use super::repository::Repository;
use super::store::{Answer, Store, Unanswered};
use super::word::Word;
use crate::model::path;
use crate::workspace::Workspace;

/// These outrank every configuration file.
const SETTINGS: &[&str] = &[
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "core.untrackedCache=false",
    "diff.orderFile=/dev/null",
    "diff.relative=false",
    "grep.fullName=false",
    "log.diffMerges=separate",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "mailmap.file=/dev/null",
    "submodule.recurse=false",
];

const VARIABLES: &[(&str, &str)] = &[
    // A partial clone would fetch what it lacks, through a program of the configuration's choice.
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TRACE2", "0"),
    ("GIT_TRACE2_EVENT", "0"),
    ("GIT_TRACE2_PERF", "0"),
    ("GIT_FLUSH", "0"),
    ("LC_ALL", "C"),
];

/// Variables that move the index or the objects, which only git then finds.
const RELOCATIONS: [&str; 4] = [
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

/// How git says that a revision or a repository is not there, so that the command itself would
/// fail too.
const ABSENCES: &[&str] = &[
    "ambiguous argument",
    "bad default revision",
    "bad object",
    "bad revision",
    "could not get object info",
    "does not have any commits",
    "does not point to a branch",
    "invalid object name",
    "invalid revision range",
    "invalid symmetric difference",
    "is not a commit",
    "log for ",
    "no merge base",
    "no such branch",
    "no upstream configured",
    "not a git repository",
    "not a tree object",
    "not a valid commit name",
    "not a valid object name",
    "not stored as a remote-tracking branch",
    "unable to read tree",
    "unable to resolve",
    "unknown revision",
];

/// Kept back from the time limit, so that a slow git is named as the cause.
const TIME_TO_ANSWER: Duration = Duration::from_millis(250);
/// The most that one record, or an answer that is kept whole, may hold.
const ANSWER_BYTES: usize = 1 << 20;
/// git fetches an object by its whole id, but not by a shortened one.
const WHOLE_ID_DIGITS: usize = 40;
const CHUNK_BYTES: u64 = 16 << 10;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("there is no such revision or repository")]
    Missing,
    #[error("git takes too long to say which files this involves; name fewer commits or paths")]
    Slow,
    #[error(
        "this partial clone has not fetched what would say which files this involves; first run \
         `git log --raw` or `git ls-tree -r` on these revisions, or `git cat-file -t` on an id"
    )]
    NotFetched,
    #[error("git could not say which files this involves ({0})")]
    Other(String),
}

impl Failure {
    pub fn unless_missing<T: Default>(outcome: Result<T, Self>) -> Result<T, Self> {
        outcome.or_else(
            |failure| if failure == Self::Missing { Ok(T::default()) } else { Err(failure) },
        )
    }

    fn from_message(stderr: &str) -> Self {
        let lowered = stderr.to_lowercase();
        if lowered.contains("from promisor remote") {
            return Self::NotFetched;
        }
        if lowered.contains("usage: git") {
            return Self::Other("it refuses the question, and may be too old".to_owned());
        }
        if !lowered.contains("corrupt") && ABSENCES.iter().any(|absence| lowered.contains(absence))
        {
            return Self::Missing;
        }
        Self::Other(stderr.lines().last().unwrap_or("it failed").to_owned())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Other(error.to_string())
    }
}

impl Word {
    /// Whether it is a revision that only an object can resolve, and no reference.
    fn needs_object(&self) -> bool {
        let Self::Revision(text) = self else { return false };
        let mut digits = text.split(|c: char| !c.is_ascii_hexdigit());
        text.contains(':') || text.contains("^{") || digits.any(|id| id.len() >= WHOLE_ID_DIGITS)
    }

    fn spelled(&self) -> Result<String, Failure> {
        match self {
            Self::Fixed(text) => Ok((*text).to_owned()),
            Self::Valued(name, value) => Ok([name, value.as_str()].concat()),
            Self::Revision(text) if text.is_empty() || text.starts_with('-') => {
                Err(Failure::Missing)
            }
            Self::Revision(text) => Ok(text.clone()),
        }
    }
}

/// The means to ask git what one command would find.
pub struct Client<'w> {
    pub workspace: &'w Workspace,
    pub repository: Option<Repository>,
    /// The command's own values of [`Self::PASSED_VARIABLES`].
    pub variables: Vec<(&'static str, String)>,
    /// The command's own values of [`Self::PASSED_SETTINGS`].
    pub settings: Vec<(&'static str, String)>,
    /// Each `.gitignore` that the call has rewritten, with what it will hold.
    pub rewritten: Vec<(String, String)>,
    /// Opened when first needed.
    pub(super) store: OnceCell<Option<Box<Store>>>,
}

impl<'w> Client<'w> {
    /// For a command that has no variables or settings of its own.
    pub fn new(workspace: &'w Workspace, repository: Option<Repository>) -> Self {
        let (variables, settings, rewritten, store) = Default::default();
        Self { workspace, repository, variables, settings, rewritten, store }
    }
}

enum Output {
    Chunk(Vec<u8>),
    End { stderr: String },
}

impl Client<'_> {
    /// Variables that say where git finds things. No other variable of a command reaches our git.
    pub const PASSED_VARIABLES: [&'static str; 9] = [
        "HOME",
        "XDG_CONFIG_HOME",
        "GIT_CONFIG_GLOBAL",
        "GIT_CONFIG_SYSTEM",
        "GIT_INDEX_FILE",
        "GIT_NO_REPLACE_OBJECTS",
        "GIT_COMMON_DIR",
        "GIT_OBJECT_DIRECTORY",
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    ];
    pub const PASSED_SETTINGS: [&'static str; 4] =
        ["core.excludesfile", "core.ignorecase", "core.usereplacerefs", "include.path"];

    /// The answer to `question`, unless only git can give it.
    pub(super) fn read<T>(
        &self,
        question: impl FnOnce(&Store) -> Answer<T>,
    ) -> Option<Result<T, Failure>> {
        if self.variables.iter().any(|(name, _)| RELOCATIONS.contains(name)) {
            return None;
        }
        let open = || Store::open(self.workspace, self.repository.as_ref()?).map(Box::new);
        match self.store.get_or_init(open).as_ref()?.answer(question) {
            Ok(answer) => Some(Ok(answer)),
            Err(Unanswered::Missing) => Some(Err(Failure::Missing)),
            Err(Unanswered::AskGit) => None,
        }
    }

    /// All that git prints, for questions with short answers.
    pub fn text(&self, words: &[Word], pathspecs: Option<&Pathspecs>) -> Result<String, Failure> {
        let mut bytes = Vec::new();
        self.run(words, pathspecs, &mut |chunk| {
            bytes.extend_from_slice(chunk);
            if bytes.len() > ANSWER_BYTES { Err(too_long()) } else { Ok(ControlFlow::Continue(())) }
        })?;
        Ok(path::decode_bytes(&bytes).into_owned())
    }

    /// Hands over what git prints, split at each NUL, while it is still running.
    pub(super) fn records(
        &self,
        words: &[Word],
        pathspecs: Option<&Pathspecs>,
        take: &mut dyn FnMut(&str) -> ControlFlow<()>,
    ) -> Result<(), Failure> {
        let mut pending = Vec::new();
        self.run(words, pathspecs, &mut |chunk| {
            pending.extend_from_slice(chunk);
            let mut start = 0;
            for end in memchr::memchr_iter(0, &pending) {
                if take(&path::decode_bytes(&pending[start..end])).is_break() {
                    pending.clear();
                    return Ok(ControlFlow::Break(()));
                }
                start = end + 1;
            }
            pending.drain(..start);
            if pending.len() > ANSWER_BYTES {
                Err(too_long())
            } else {
                Ok(ControlFlow::Continue(()))
            }
        })?;
        if !pending.is_empty() {
            let _ = take(&path::decode_bytes(&pending));
        }
        Ok(())
    }

    fn run(
        &self,
        words: &[Word],
        pathspecs: Option<&Pathspecs>,
        take: &mut impl FnMut(&[u8]) -> Result<ControlFlow<()>, Failure>,
    ) -> Result<(), Failure> {
        let mut child = Running(self.command(words, pathspecs)?.spawn()?);
        let _leash = crate::watchdog::Leash::on(&child.0);
        let (sender, outputs) = mpsc::sync_channel(16);
        if let Some((stdout, stderr)) = child.0.stdout.take().zip(child.0.stderr.take()) {
            std::thread::Builder::new().spawn(move || relay(stdout, stderr, &sender))?;
        }
        loop {
            match outputs.recv_timeout(self.time_left()?).map_err(|_| Failure::Slow)? {
                Output::Chunk(chunk) if take(&chunk)?.is_break() => return Ok(()),
                Output::Chunk(_) => {}
                Output::End { stderr } => {
                    let status = child.0.wait_timeout(self.time_left()?)?.ok_or(Failure::Slow)?;
                    return self.outcome(words, status.code(), &stderr);
                }
            }
        }
    }

    fn time_left(&self) -> Result<Duration, Failure> {
        self.workspace.deadline().remaining().checked_sub(TIME_TO_ANSWER).ok_or(Failure::Slow)
    }

    fn outcome(&self, words: &[Word], code: Option<i32>, stderr: &str) -> Result<(), Failure> {
        let found_nothing = code == Some(1)
            && matches!(words, [Word::Fixed("config" | "grep" | "merge-base"), ..])
            && stderr.is_empty();
        if code == Some(0) || found_nothing {
            return Ok(());
        }
        // An object that is absent for us is one that the command itself would fetch.
        let lacks_object = stderr.contains(" tree") && !stderr.contains("working tree")
            || stderr.contains("bad object")
            || stderr.contains("Could not read")
            || words.iter().any(Word::needs_object);
        Err(if lacks_object && self.is_partial() {
            Failure::NotFetched
        } else {
            Failure::from_message(stderr)
        })
    }

    pub fn is_partial(&self) -> bool {
        self.repository.as_ref().is_some_and(|repository| repository.is_partial(self.workspace))
    }

    fn command(&self, words: &[Word], pathspecs: Option<&Pathspecs>) -> Result<Command, Failure> {
        let mut command = Command::new(installed()?);
        for (name, _) in std::env::vars_os() {
            let text = path::decode(&name);
            if text.starts_with("GIT_") || Self::PASSED_VARIABLES.contains(&&*text) {
                command.env_remove(&name);
            }
        }
        command.envs(
            self.variables.iter().map(|(name, value)| (name, path::to_os(value).into_owned())),
        );
        command.envs(VARIABLES.iter().copied());
        let mut arguments = vec!["--no-pager".to_owned()];
        let passed = self.settings.iter().map(|(key, value)| format!("{key}={value}"));
        for setting in passed.chain(SETTINGS.iter().map(|&setting| setting.to_owned())) {
            arguments.extend(["-c".to_owned(), setting]);
        }
        match &self.repository {
            Some(Repository { git_dir: Some(git_dir), top, home }) => {
                let top = if path::to_os(top).is_dir() { top } else { home };
                // A submodule that is not checked out has neither.
                let top = if path::to_os(top).is_dir() { top } else { git_dir };
                command.current_dir(path::to_os(top)).env("GIT_WORK_TREE", &*path::to_os(top));
                command.env("GIT_DIR", &*path::to_os(git_dir));
            }
            _ if words == [Word::Fixed("version")] => drop(command.current_dir("/")),
            _ => return Err(Failure::Missing),
        }
        for word in words {
            arguments.push(word.spelled()?);
        }
        if let Some(pathspecs) = pathspecs {
            arguments.push("--".to_owned());
            arguments.extend(pathspecs.spelled());
        }
        command
            .args(arguments.iter().map(|argument| path::encode_bytes(argument)).map(os_argument));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(command)
    }
}

/// An argument as the system takes it. Unlike a path, it is never respelled for Windows.
fn os_argument(bytes: std::borrow::Cow<'_, [u8]>) -> std::ffi::OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.into_owned());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(&bytes).into_owned().into();
}

fn too_long() -> Failure {
    Failure::Other("its answer is too long".to_owned())
}

/// Reads on a thread of its own, because a pipe cannot be read with a time limit.
fn relay(mut stdout: impl Read, stderr: impl Read, sender: &SyncSender<Output>) {
    loop {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
        match stdout.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk) {
            Ok(0) => break,
            Ok(_) if sender.send(Output::Chunk(chunk)).is_ok() => {}
            _ => return,
        }
    }
    let mut message = Vec::new();
    if stderr.take(ANSWER_BYTES as u64).read_to_end(&mut message).is_ok() {
        let _ = sender.send(Output::End { stderr: String::from_utf8_lossy(&message).into_owned() });
    }
}

/// A git process that is ended when its answer is no longer wanted.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The hook's own git, and not one that a relative entry of PATH finds in the workspace.
pub fn installed() -> Result<PathBuf, Failure> {
    let mut programs = which::which_all_global("git").into_iter().flatten();
    let program = programs.find(|program| program.is_absolute());
    program.ok_or_else(|| Failure::Other("it is not on the hook's PATH".into()))
}
