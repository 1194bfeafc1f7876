//! A usable file on disk.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use super::{EnvError, Listing, Template};
use crate::model::access::Permission;
use crate::model::dotenv::TEMPLATE_ENDINGS;
use crate::model::limits::{self, Deadline};
use crate::model::path;
use crate::policy::{Policies, PolicyError, Query};
use crate::secrets::formats::{FileKind, Format};
use crate::workspace::Workspace;
use crate::workspace::git::{Client, Repository, Word};
use crate::workspace::replace;

/// A file that the policy makes usable. It need not exist.
pub struct UsableFile<'p> {
    policies: &'p Policies,
    workspace: Workspace,
    /// As it is written, with the links in its directories resolved, and with all resolved.
    names: [String; 3],
}

impl<'p> UsableFile<'p> {
    /// `file` is absolute.
    pub fn find(policies: &'p Policies, file: &str) -> Result<Self, EnvError> {
        let workspace = Workspace::new("/", Deadline::after(limits::TIME));
        let [entry, target] = [false, true].map(|to_end| workspace.resolve(file, to_end).path);
        let names = [path::normalize(file).into_owned(), entry.into(), target.into()];
        let found = Self { policies, workspace, names };
        match found.is_open_to(Permission::Read, Policies::is_usable)? {
            true => Ok(found),
            false => Err(EnvError::NotUsable),
        }
    }

    /// Whether one of its names is marked, and no other is denied.
    fn is_open_to(
        &self,
        permission: Permission,
        is_marked: fn(&Policies, &str) -> Result<bool, PolicyError>,
    ) -> Result<bool, PolicyError> {
        let mut has_mark = false;
        for name in &self.names {
            if is_marked(self.policies, name)? {
                has_mark = true;
            } else if self.denies(name, permission)? {
                return Ok(false);
            }
        }
        Ok(has_mark)
    }

    fn denies(&self, name: &str, permission: Permission) -> Result<bool, PolicyError> {
        let query = Query { named: true, ..Query::new(name, permission, false) };
        Ok(self.policies.decide(&query)?.is_some_and(|rule| rule.denies))
    }

    pub fn show(&self) -> Result<Listing, EnvError> {
        super::show(&self.read()?, &self.template())
    }

    /// Sets all of `pairs` or none, and creates the file if there is none.
    pub fn set(&self, pairs: &[String]) -> Result<(), EnvError> {
        let [.., target] = &self.names;
        let template = self.template();
        // Agents make calls side by side. Not every system can lock a directory.
        let directory = File::open(path::to_os(path::parent(target)));
        let _lock = directory.and_then(|it| it.lock().map(|()| it));
        let before = self.read_if_there()?.unwrap_or_default();
        Ok(write(&path::to_os(target), &self.changed(&before, &template, pairs)?)?)
    }

    /// Fails as `show` would or, given `pairs`, as `set` would, and changes nothing.
    pub fn rehearse(&self, pairs: Option<&[String]>) -> Result<(), EnvError> {
        // The call may make the file first, and then only its name tells what it will be.
        let is_named_so =
            FileKind::of(&self.names[0]).is_some_and(|it| it.format == Format::Dotenv);
        let contents = self.read_if_there()?.or_else(|| is_named_so.then(Vec::new));
        let contents = contents.ok_or(EnvError::NotDotenv("there is no such file"))?;
        match pairs {
            Some(pairs) => self.changed(&contents, &self.template(), pairs).map(drop),
            None => super::show(&contents, &Template::default()).map(drop),
        }
    }

    fn changed(
        &self,
        before: &[u8],
        template: &Template,
        pairs: &[String],
    ) -> Result<Vec<u8>, EnvError> {
        let [.., target] = &self.names;
        if !self.is_open_to(Permission::Write, Policies::is_settable)? {
            Err(EnvError::NotSettable)
        } else if replace::has_other_names(&path::to_os(target)) {
            Err(EnvError::HardLinked)
        } else {
            super::set(before, template, pairs)
        }
    }

    fn read_if_there(&self) -> io::Result<Option<Vec<u8>>> {
        match self.read() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some),
        }
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        let [.., target] = &self.names;
        let target = path::to_os(target);
        // Opening a FIFO would block.
        if !fs::metadata(&target)?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        let mut contents = Vec::new();
        File::open(target)?.take(limits::COMMAND_BYTES as u64 + 1).read_to_end(&mut contents)?;
        if contents.len() > limits::COMMAND_BYTES {
            let limit = limits::COMMAND_BYTES >> 20;
            return Err(io::Error::other(format!("over the limit of {limit} MiB")));
        }
        Ok(contents)
    }

    /// The template beside the file as it was last committed, so that an edit cannot test a guess.
    fn template(&self) -> Template {
        let [_, entry, _] = &self.names;
        let stems = [entry.clone(), path::join(path::parent(entry), ".env")];
        let names = stems.iter().flat_map(|stem| TEMPLATE_ENDINGS.map(|it| format!("{stem}.{it}")));
        let mut readable = names.filter(|name| {
            path::to_os(name).exists() && self.denies(name, Permission::Read) == Ok(false)
        });
        Template::of(&readable.find_map(|name| self.committed(&name)).unwrap_or_default())
    }

    fn committed(&self, file: &str) -> Option<String> {
        let repository = Repository::discover(&self.workspace, path::parent(file))?;
        let object = format!("HEAD:{}", path::relative_to(file, &repository.top)?);
        let client = Client::new(&self.workspace, Some(repository));
        // Unlike `git show`, this runs no filter.
        client
            .text(&[Word::Fixed("cat-file"), Word::Fixed("blob"), Word::Revision(object)], None)
            .ok()
    }
}

fn write(file: &Path, contents: &[u8]) -> io::Result<()> {
    // So named, a draft that a crash leaves behind falls under `.env.*`.
    let mut draft = replace::draft_for(file, ".env.")?;
    #[cfg(unix)]
    if let Ok(old) = fs::metadata(file) {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(draft.as_file(), Some(old.uid()), Some(old.gid()))?;
    }
    draft.write_all(contents)?;
    draft.as_file().sync_all()?;
    replace::put_in_place(draft, file)
}
