//! A workspace described in TOML, and how it is built.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use serde::Deserialize;

use super::{Error, tree};

/// Every file and commit dates from here, so that each build gives the same repository.
const EPOCH_SECONDS: u64 = 1_700_000_000;

const GIT_CONFIG: &str = "\
[user]\n\tname = Demo\n\temail = demo@example.com
[core]\n\tcheckStat = minimal\n\ttrustctime = false\n";

type Files = BTreeMap<String, String>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layout {
    #[serde(skip)]
    source: PathBuf,
    files: Files,
    /// Each link's target, relative to the link's directory.
    links: BTreeMap<String, String>,
    executables: Vec<String>,
    commits: Vec<Commit>,
}

/// Writes its files, then commits all that git does not ignore.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Commit {
    message: String,
    #[serde(default)]
    files: Files,
}

impl Layout {
    /// The name under which a description is found beside a corpus.
    pub const FILE_NAME: &str = "workspace.toml";

    pub fn read(file: &Path) -> Result<Self, Error> {
        let text = File::open(file).map(super::decoded).and_then(io::read_to_string);
        let text = text.map_err(Error::at(file))?.replace("\r\n", "\n");
        let layout = toml::from_str(&text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            let line = memchr::memchr_iter(b'\n', before).count() + 1;
            Error::new(file, format!("line {line}: {}", error.message()))
        })?;
        Ok(Self { source: file.to_owned(), ..layout })
    }

    /// `root` must be an empty directory.
    pub(super) fn build(&self, root: &Path) -> Result<(), Error> {
        self.write_files(root, &self.files, 0)?;
        for (name, target) in &self.links {
            make_link(root, name, target).map_err(self.about(name))?;
        }
        if !self.commits.is_empty() {
            self.git(root, &["init", "-q", "-b", "main", "--template="])?;
            let config = File::options().append(true).open(root.join(".git/config"));
            config.and_then(|mut file| write!(file, "{GIT_CONFIG}")).map_err(self.about("git"))?;
        }
        for (commit, age) in self.commits.iter().zip(1..) {
            self.write_files(root, &commit.files, age)?;
            self.git(root, &["add", "-A"])?;
            self.git(root, &["commit", "-q", "--allow-empty", "-m", &commit.message])?;
        }
        let is_written = |name: &String| {
            self.files.contains_key(name) || self.commits.iter().any(|c| c.files.contains_key(name))
        };
        match self.executables.iter().find(|name| !is_written(name)) {
            Some(name) => Err(self.about(name)(io::Error::other("not among the files"))),
            None => Ok(()),
        }
    }

    /// Files of a later commit are `age` seconds newer, which is how git sees that they changed.
    fn write_files(&self, root: &Path, files: &Files, age: u64) -> Result<(), Error> {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(EPOCH_SECONDS + age);
        let write = |name: &String, text: &str| {
            let path = vacate(root, name)?;
            fs::write(&path, text)?;
            File::options().write(true).open(&path)?.set_modified(time)?;
            tree::set_mode(&path, if self.executables.contains(name) { 0o755 } else { 0o644 })
        };
        files.iter().try_for_each(|(name, text)| write(name, text).map_err(self.about(name)))
    }

    /// Runs git with none of the user's configuration, so that it starts no other program.
    fn git(&self, root: &Path, args: &[&str]) -> Result<(), Error> {
        let date = format!("{EPOCH_SECONDS} +0000");
        let output = Command::new("git")
            .args(["-c", "maintenance.auto=false"])
            .args(args)
            .current_dir(root)
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| name.eq_ignore_ascii_case("PATH")))
            .envs([("GIT_AUTHOR_DATE", &date), ("GIT_COMMITTER_DATE", &date)])
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .stdin(Stdio::null())
            .output()
            .map_err(self.about("git"))?;
        if output.status.success() {
            return Ok(());
        }
        Err(self.about("git")(io::Error::other(String::from_utf8_lossy(&output.stderr).trim())))
    }

    fn about(&self, name: &str) -> impl Fn(io::Error) -> Error {
        move |error| Error::new(&self.source, format!("`{name}`: {error}"))
    }
}

/// A description that could write below `.git` could make git run a program.
fn vacate(root: &Path, name: &str) -> io::Result<PathBuf> {
    if Path::new(name).iter().any(|part| part.eq_ignore_ascii_case(".git")) {
        return Err(io::Error::other("only `commits` may write to .git"));
    }
    tree::vacate(root, name)
}

fn make_link(root: &Path, name: &str, target: &str) -> io::Result<()> {
    use crate::model::path;
    let link = vacate(root, name)?;
    let reached = path::join(path::parent(&path::from_os(&link)), &path::from_native(target));
    if path::relative_to(&path::normalize(&reached), &path::from_os(root)).is_none() {
        return Err(io::Error::other("the link's target must stay inside the workspace"));
    }
    tree::link(target.as_ref(), &link)
}
