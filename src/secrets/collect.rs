//! Gathering the secret values that a call's output could hold.

use std::fs::File;
use std::io::{self, ErrorKind, Read};

use super::formats::{self, FileKind, Format, Purpose};
use super::search::{self, ENTRIES};
use super::{Secret, Strength};
use crate::model::environment::Environment;
use crate::model::{bytes, credential, path};
use crate::policy::Policies;

/// The largest file that is read if its name says that it holds secrets, and if it does not.
const SECRETS_FILE_BYTES: u64 = 4 << 20;
const OTHER_FILE_BYTES: u64 = 128 << 10;

/// Why the values are not all known. Output must then be withheld.
#[derive(Debug, thiserror::Error)]
pub enum CollectError {
    #[error("{} cannot be read: {cause}", path::shown(path))]
    Unreadable { path: String, cause: io::Error },
    #[error("{} holds more than the limit of {ENTRIES} files and directories", path::shown(.0))]
    TooManyEntries(String),
}

/// The secrets in the files that may not be read, and in the environment.
pub fn collect(
    policies: &Policies,
    environment: &Environment,
) -> Result<Vec<Secret>, CollectError> {
    let mut secrets = Vec::new();
    for (file, kind) in search::unreadable_files(policies, environment.home().as_deref())? {
        match read(&file, kind) {
            Ok(contents) => secrets.extend(formats::secrets_in(&file, kind, &contents)),
            // An env file is often loaded with more rights than ours, as by a container.
            Err(cause) if is_out_of_reach(&cause) && !is_locked_env_file(&cause, kind) => {}
            Err(cause) => return Err(CollectError::Unreadable { path: file, cause }),
        }
    }
    for (key, value) in environment.variables() {
        let value = bytes::restore(&value);
        for (part, strength) in credential::declared_parts(&key, &value) {
            secrets.push(Secret { key: key.clone(), value: value[part].to_owned(), strength });
        }
    }
    Ok(distinct(secrets))
}

/// Whether a file holds a value that would be masked wherever it appears. `name` is its path in
/// the project. A stock password such as `postgres` does not count.
pub fn holds_credential(name: &str, contents: &[u8]) -> bool {
    let secrets = FileKind::of(name).map(|kind| formats::secrets_in(name, kind, contents));
    secrets.iter().flatten().any(|secret| secret.strength != Strength::Wordlike)
}

/// Whether the command cannot get at the file or directory either.
pub(super) fn is_out_of_reach(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};
    matches!(error.kind(), NotFound | NotADirectory | PermissionDenied | InvalidFilename)
}

fn is_locked_env_file(error: &io::Error, kind: FileKind) -> bool {
    error.kind() == ErrorKind::PermissionDenied
        && kind == FileKind { format: Format::Dotenv, purpose: Purpose::Secrets }
}

/// Nothing, if the file is too large.
fn read(file: &str, kind: FileKind) -> io::Result<Vec<u8>> {
    let limit =
        if kind.purpose == Purpose::Secrets { SECRETS_FILE_BYTES } else { OTHER_FILE_BYTES };
    let file = File::open(path::to_os(file))?;
    let size = file.metadata()?.len();
    let mut contents = Vec::new();
    if size <= limit {
        contents.reserve(size as usize + 1);
        file.take(limit).read_to_end(&mut contents)?;
    }
    Ok(contents)
}

/// Each value once, with its first key. A word-like one is found by its key, so it keeps them all.
fn distinct(mut secrets: Vec<Secret>) -> Vec<Secret> {
    fn identity(secret: &Secret) -> (&str, Strength, Option<&str>) {
        let key = (secret.strength == Strength::Wordlike).then_some(&*secret.key);
        (&secret.value, secret.strength, key)
    }
    secrets.sort_by(|a, b| identity(a).cmp(&identity(b)));
    secrets.dedup_by(|later, first| {
        later.value == first.value
            && (first.strength != Strength::Wordlike || later.key == first.key)
    });
    secrets
}
