//! The gate through which a file's contents are read while a call is followed.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};

use super::Workspace;
use super::sweep::MayRead;
use crate::model::{bytes, limits, path, redact};

impl Workspace {
    /// Opens a regular file on disk, if the policy lets both it and what it is a link to or a copy
    /// of be read.
    pub fn open(&self, file: &str, may_read: &mut MayRead<'_>) -> io::Result<File> {
        let original = self.original(&self.resolve(file, true).path);
        if !may_read(file) || original != file && !may_read(&original) {
            return Err(ErrorKind::PermissionDenied.into());
        }
        open_regular(&original)
    }

    /// The text of a file that [`Self::open`] accepts. One over [`limits::COMMAND_BYTES`] is
    /// `FileTooLarge`, and a compiled program is `InvalidData`.
    pub fn read_text(&self, file: &str, may_read: &mut MayRead<'_>) -> io::Result<String> {
        text_of(self.open(file, may_read)?)
    }

    /// The text of a file that may not be read, with gaps for its secrets. `gap` gives the one for
    /// a key. The real text goes no further than this.
    pub fn read_without_secrets(
        &self,
        file: &str,
        gap: &mut dyn FnMut(&str) -> char,
    ) -> io::Result<String> {
        Ok(redact::file(&self.read_text(file, &mut |_| true)?, gap))
    }

    /// A file that tells git how to behave. The policy is not asked: git obeys the file anyway.
    pub(super) fn read_git_metadata(&self, file: &str) -> io::Result<String> {
        self.read_text(file, &mut |_| true)
    }

    /// The system's list of groups or of users.
    pub fn accounts(&self, of_groups: bool) -> io::Result<String> {
        text_of(open_regular(if of_groups { "/etc/group" } else { "/etc/passwd" })?)
    }
}

/// Anything but a regular file is an error, since a FIFO would block.
fn open_regular(file: &str) -> io::Result<File> {
    let file = path::to_os(file);
    if !fs::metadata(&file)?.is_file() {
        return Err(ErrorKind::InvalidInput.into());
    }
    File::open(file)
}

fn text_of(file: File) -> io::Result<String> {
    let mut file = file.take(256);
    let mut bytes = Vec::with_capacity(8 << 10);
    file.read_to_end(&mut bytes)?;
    let magic: [&[u8]; 4] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90"];
    if magic.iter().any(|magic| bytes.starts_with(magic)) {
        return Err(ErrorKind::InvalidData.into());
    }
    file.set_limit(limits::COMMAND_BYTES as u64);
    file.read_to_end(&mut bytes)?;
    if bytes.len() > limits::COMMAND_BYTES {
        return Err(ErrorKind::FileTooLarge.into());
    }
    Ok(bytes::decode(&bytes).into_owned())
}
