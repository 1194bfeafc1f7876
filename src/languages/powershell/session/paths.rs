//! Locations, and from values to paths and files.

use super::Session;
use super::store::SESSION;
use super::value::Value;
use crate::follow::effort::{Effort, gap_in};
use crate::languages::windows::{below, own_path};
use crate::model::access::Operation;
use crate::model::bytes;
use crate::model::path;
use crate::model::value::{Arg, Content, UNKNOWN};

/// Names in [`SESSION`].
pub(super) const LOCATION: &str = "location";
const PROCESS_DIRECTORY: &str = "directory";

/// Drives and providers that hold no files.
const OTHER_DRIVES: [&str; 10] =
    ["env", "variable", "function", "alias", "hklm", "hkcu", "cert", "wsman", "registry", "temp"];

impl<'a> Session<'a, '_> {
    /// Runs `work` in each of `directories`, of which one is the real one.
    fn in_each(
        &mut self,
        directories: Value<'a>,
        mut work: impl FnMut(&mut Self) -> Value<'a>,
    ) -> Value<'a> {
        let directories = self.each_text(directories);
        self.branch(directories.len(), |session, index| {
            session.process.set_cwd(directories[index].text);
            work(session)
        })
    }

    pub fn in_each_location(&mut self, mut work: impl FnMut(&mut Self) -> Value<'a>) -> Value<'a> {
        self.in_each(self.store.get((SESSION, LOCATION)), |session| {
            session.store.set((SESSION, LOCATION), Value::text(session.process.cwd()));
            work(session)
        })
    }

    fn each_path(
        &mut self,
        value: Value<'a>,
        work: &mut impl FnMut(&mut Self, Arg<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let results = Vec::from_iter(self.paths(value).into_iter().map(|path| work(self, path)));
        self.any_of(results)
    }

    pub fn each_file(
        &mut self,
        value: Value<'a>,
        mut work: impl FnMut(&mut Self, Arg<'a>) -> Value<'a>,
    ) -> Value<'a> {
        self.in_each_location(|session| session.each_path(value, &mut work))
    }

    /// As [`Self::each_file`] for .NET, which starts from the process's directory. A terminal may
    /// have begun anywhere, so the location counts too.
    pub fn each_process_file(
        &mut self,
        value: Value<'a>,
        mut work: impl FnMut(&mut Self, Arg<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let own = self.stored((SESSION, PROCESS_DIRECTORY), |session| Value::text(session.start));
        let directories = self.any_of([own, self.store.get((SESSION, LOCATION))]);
        self.in_each(directories, |session| session.each_path(value, &mut work))
    }

    pub fn move_process(&mut self, directory: Value<'a>) {
        let entered = self.each_process_file(directory, |session, directory| {
            session.touch(directory, Operation::Enter);
            Value::text(session.full_path(directory.text))
        });
        self.store.set((SESSION, PROCESS_DIRECTORY), entered);
    }

    /// PowerShell and .NET collapse `..` as text, before the system sees a path.
    pub fn full_path(&self, path: &'a str) -> &'a str {
        self.keep(&path::normalize(self.process.absolute(path)))
    }

    /// Each path in `value`, in the crate's form, with wildcards left as they are.
    pub fn paths(&mut self, value: Value<'a>) -> Vec<Arg<'a>> {
        let mut paths = Vec::new();
        for leaf in self.leaves(value) {
            match leaf {
                Value::Item(item) => paths.extend(self.settle(item.path)),
                Value::Table(table) => {
                    for key in ["path", "literalpath", "pspath"] {
                        let texts = self.each_text(self.store.get((table, key)));
                        paths.extend(texts.into_iter().filter_map(|text| self.locate(text)));
                    }
                }
                Value::Block(_) => {}
                _ => paths.extend(self.locate(self.text_of(leaf))),
            }
        }
        paths
    }

    /// `None` for what is not in the file system.
    fn locate(&mut self, written: Arg<'a>) -> Option<Arg<'a>> {
        let written = self.settle(written).filter(|written| !written.text.is_empty())?;
        let mut text = written.text;
        if let Some((drive, rest)) = text.split_once(':') {
            let drive = self.lower(drive);
            match (drive.rsplit('\\').next()?, self.store.get(self.definition("drive", drive))) {
                ("filesystem", _) => text = rest.trim_start_matches(':'),
                ("file", _) => text = self.keep(&bytes::percent_decode(rest.strip_prefix("//")?)),
                (_, Value::Text(root)) => {
                    text = below(self.arena, root, rest.trim_start_matches(['/', '\\'])).text
                }
                (drive, _) if OTHER_DRIVES.contains(&drive) => return None,
                (drive, _) if drive.len() > 1 && rest.starts_with("//") => return None,
                _ => {}
            }
        }
        if let Some(rest) =
            text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))
        {
            let home = self.home().unwrap_or(UNKNOWN);
            text = self.keep(&[home, rest].concat());
        }
        let text = own_path(self.process, text);
        let climbs = text.contains("..") && gap_in(text).is_none();
        Some(written.with(if climbs { self.full_path(text) } else { text }))
    }

    pub fn touch(&mut self, file: Arg<'a>, operation: Operation) {
        if operation == Operation::Write {
            self.before_change(file);
        }
        if let Some(file) = self.settle(file) {
            self.process.touch(file, operation);
        }
    }

    pub fn touch_paths(&mut self, value: Value<'a>, operation: Operation) {
        self.paths(value).into_iter().for_each(|file| self.touch(file, operation));
    }

    /// A later pass would see the new contents, so a read that was put off happens first.
    fn before_change(&mut self, file: Arg<'a>) {
        if !self.unread.is_empty() && self.unread.contains(&self.full_path(file.text)) {
            self.require(Effort::Contents);
        }
    }

    pub fn read(&mut self, file: Arg<'a>, is_whole: bool) -> Value<'a> {
        if self.loader.opens(self.process, Arg { span: self.at, ..file }) {
            self.require(Effort::Contents);
        } else {
            self.touch(file, Operation::Read);
        }
        self.contents(file, is_whole)
    }

    /// A file's lines, or its whole text. Reports no access.
    pub fn contents(&mut self, file: Arg<'a>, is_whole: bool) -> Value<'a> {
        if let Some(gap) = self.gap_if_put_off(Effort::Contents) {
            self.unread.insert(self.full_path(file.text));
            return gap;
        }
        match self.process.contents(file) {
            Some(content) if is_whole => {
                self.any_of(content.pieces.iter().map(|piece| Value::text(piece)))
            }
            Some(content) => self.lines(&content),
            None => Value::unknown(),
        }
    }

    /// Writes each item of `value`, followed by `end`.
    pub fn write(&mut self, file: Arg<'a>, value: Value<'a>, end: &str, append: bool) {
        self.before_change(file);
        let mut content = self.content(value, end);
        let needed = content.pieces.iter().map(|piece| Effort::needed_for(piece)).max();
        if let Some(needed) = needed.filter(|&needed| needed > self.effort) {
            (self.effort_for_writes, content) =
                (self.effort_for_writes.max(needed), Content::unknown());
        }
        if let Some(file) = self.settle(file) {
            self.process.write_file(file, content, append);
        }
    }

    pub fn unpack(&mut self, archive: Arg<'a>, directory: Arg<'a>) {
        let argv = ["unzip", "-o", self.process.absolute(archive.text), "-d", directory.text];
        self.process.spawn(&argv.map(|word| archive.with(word)));
    }
}
