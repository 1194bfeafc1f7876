//! What the call has made, changed and removed so far.

use std::collections::BTreeSet;

use super::{Kind, RealPath, Resolved, Workspace};
use crate::model::access::Operation;
use crate::model::path;

/// Something that the call will have put in place by the time a later command runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NewEntry {
    File,
    Directory,
    /// A symbolic link, with its target as written.
    Link(String),
    /// A copy of the file, link or tree at this absolute path, or that entry moved.
    Copy(String),
    /// A second name for the file at this absolute path.
    HardLink(String),
}

/// How far a call has come in changing files. If two are equal, it has changed none in between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects(usize);

/// What is less than sure about the entries that the call has made.
#[derive(Debug, Default)]
pub(super) struct Doubts {
    /// Missing directories that something was put in. Another program may have made them.
    implied: BTreeSet<String>,
    /// Each link made or directory implied by one, with the entry that it took the place of. `None`
    /// is what the disk has.
    links: Vec<(String, Option<NewEntry>)>,
    /// Each link that may or may not have been replaced, in the same form.
    replaced: Vec<(String, Option<NewEntry>)>,
}

impl Workspace {
    /// Whether `cd` would succeed: the directory is there, or the call is able to make it, and the
    /// call has not removed it.
    pub fn can_enter(&self, directory: &str) -> bool {
        let Resolved { path, kind } = self.resolve(directory, true);
        if kind != Some(Kind::Directory)
            || self.may_be_gone(&path)
            || self.doubts.borrow().implied.contains(&*path)
        {
            return false;
        }
        let is_planned = |above: &&str| self.is_new(above) || self.original(above) != *above;
        let is_planned_directory =
            |above: &&str| self.made_count() > 0 && is_planned(above) && self.is_directory(above);
        match path::ancestors(&path).find(|above| !is_planned_directory(above)) {
            Some(existing) if existing == path => {
                existing == self.anchor || permits(existing, false)
            }
            Some(existing) => self.is_directory(existing) && permits(existing, true),
            None => false,
        }
    }

    /// Notes what the call makes at `path`. Unless that `is_certain`, a link that it replaces
    /// remains possible.
    pub fn record(&self, path: &str, made: NewEntry, is_certain: bool) {
        self.effects.update(|count| count + 1);
        let is_plain = matches!(made, NewEntry::File | NewEntry::Directory);
        self.has_new_links.set(self.has_new_links.get() || !is_plain);
        self.has_hard_links.set(self.has_hard_links.get() || matches!(made, NewEntry::HardLink(_)));
        let at = self.resolve(path, is_plain);
        if made == NewEntry::Directory && !self.doubts.borrow().implied.is_empty() {
            let implied = &mut self.doubts.borrow_mut().implied;
            for above in path::ancestors(&at.path) {
                implied.remove(above);
            }
        }
        let made = match made {
            _ if is_plain && at.kind.is_some() => return,
            NewEntry::Copy(source) => NewEntry::Copy(self.original(&source)),
            NewEntry::HardLink(source) => {
                NewEntry::HardLink(self.resolve(&source, false).path.into())
            }
            other => other,
        };
        let (mut all, mut doubts) = (self.made.borrow_mut(), self.doubts.borrow_mut());
        let is_copy = |above| matches!(all.get(above), Some(NewEntry::Copy(_)));
        let has_directory = self.last_folder.holds(&at.path)
            || self.has_new_links() && path::ancestors(&at.path).skip(1).any(is_copy);
        self.last_folder.note_change(&at.path);
        for directory in path::ancestors(&at.path).skip(1).take_while(|_| !has_directory) {
            if directory == self.anchor
                || all.contains(directory)
                || path::to_os(directory).exists()
            {
                break;
            }
            all.insert(directory, NewEntry::Directory);
            if made != NewEntry::Directory {
                doubts.implied.insert(directory.to_owned());
            }
            if matches!(made, NewEntry::Link(_)) {
                doubts.links.push((directory.to_owned(), None));
            }
        }
        let is_link = matches!(made, NewEntry::Link(_));
        let previous = all.insert(&at.path, made);
        if !is_certain && at.kind == Some(Kind::Link) && previous.as_ref() != all.get(&at.path) {
            doubts.replaced.push((at.path.to_string(), previous.clone()));
        }
        if is_link {
            doubts.links.push((at.path.into_owned(), previous));
        }
    }

    /// How many links the call has made, for [`Self::withdraw_links`].
    pub fn link_count(&self) -> usize {
        self.doubts.borrow().links.len()
    }

    /// Undoes all links but the first `count`, so that another branch does not see them, and gives
    /// them in the order in which they were made.
    pub fn withdraw_links(&self, count: usize) -> Vec<(String, NewEntry)> {
        let links = self.doubts.borrow_mut().links.split_off(count);
        let undo =
            |(path, previous): (String, _)| Some((path.clone(), self.exchange(&path, previous)?));
        let mut withdrawn: Vec<_> = links.into_iter().rev().filter_map(undo).collect();
        // Recording a link again brings back the directories that it implies.
        let implied = &mut self.doubts.borrow_mut().implied;
        withdrawn.retain(|(path, made)| {
            implied.remove(path);
            *made != NewEntry::Directory
        });
        withdrawn.reverse();
        withdrawn
    }

    /// Runs `look` once with each link that may have been replaced back in its place, for as long
    /// as it returns true. Within `look` no link is in doubt, so that nesting does not multiply.
    pub fn with_replaced_links(&self, mut look: impl FnMut() -> bool) {
        let replaced = std::mem::take(&mut self.doubts.borrow_mut().replaced);
        for (path, previous) in &replaced {
            let current = self.exchange(path, previous.clone());
            let goes_on = look();
            self.exchange(path, current);
            if !goes_on {
                break;
            }
        }
        let doubts = &mut self.doubts.borrow_mut().replaced;
        let added = std::mem::replace(doubts, replaced);
        doubts.extend(added);
    }

    /// Where else `path` may lead, through a link that may have been replaced.
    pub fn other_resolutions(&self, path: &str) -> Vec<String> {
        let mut others = Vec::new();
        self.with_replaced_links(|| {
            others.push(self.resolve(path, true).path.into_owned());
            true
        });
        if !others.is_empty() {
            let current = self.resolve(path, true).path;
            others.retain(|other| *other != current);
        }
        others
    }

    fn exchange(&self, path: &str, entry: Option<NewEntry>) -> Option<NewEntry> {
        self.last_folder.note_change(path);
        let mut all = self.made.borrow_mut();
        match entry {
            Some(made) => all.insert(path, made),
            None => all.remove(path),
        }
    }

    /// Whether the call has made a link or a copy, through which a path may lead somewhere new.
    pub fn has_new_links(&self) -> bool {
        self.has_new_links.get()
    }

    /// `None` once the call has changed a repository, since that is not counted.
    pub fn effects(&self) -> Option<Effects> {
        self.pending_git.is_untouched().then(|| Effects(self.effects.get()))
    }

    pub fn made_count(&self) -> usize {
        self.made.borrow().len()
    }

    /// Whether the call has made the entry at `path`.
    pub fn is_new(&self, path: &str) -> bool {
        !self.made.borrow().is_empty()
            && self.made.borrow().contains(&self.resolve(path, false).path)
    }

    /// Notes that the call writes or removes `path`.
    pub fn note_change(&self, path: &RealPath<'_>, operation: Operation) {
        self.effects.update(|count| count + 1);
        let mut changed = self.changed.borrow_mut();
        let may_be_gone = operation == Operation::Remove
            || operation != Operation::MakeDirectory && changed.get(path) == Some(&true);
        changed.insert(path, may_be_gone);
    }

    /// Whether the call has written or removed a resolved path.
    pub fn is_changed(&self, path: &str) -> bool {
        self.changed.borrow().contains(path) || self.made.borrow().contains(path)
    }

    /// Each resolved path that the call has written or removed.
    pub fn changed(&self) -> Vec<String> {
        self.changed_where(|_| true, |_| true)
    }

    pub fn has_changes(&self) -> bool {
        !self.changed.borrow().is_empty()
    }

    /// Those of [`Self::changed`] whose directory or whose name is wanted.
    pub fn changed_where(
        &self,
        wants_directory: impl Fn(&str) -> bool,
        wants_name: impl Fn(&str) -> bool,
    ) -> Vec<String> {
        let selected =
            self.changed.borrow().select("", wants_directory, |name, _| wants_name(name));
        selected.into_iter().map(|(path, _)| path).collect()
    }

    /// Whether the call may have removed a resolved path, or a directory above it.
    pub fn may_be_gone(&self, path: &str) -> bool {
        let changed = self.changed.borrow();
        !changed.is_empty() && path::ancestors(path).any(|above| changed.get(above) == Some(&true))
    }

    /// What the call has made below `directory`, which must be resolved. Parents come first.
    pub fn made_below(&self, directory: &str) -> Vec<(String, NewEntry)> {
        self.made.borrow().select(&path::join(directory, ""), |_| true, |_, _| true)
    }

    /// What the call has made whose directory or whose name is wanted. Parents come first.
    pub fn made_where(
        &self,
        wants_directory: impl Fn(&str) -> bool,
        wants_name: impl Fn(&str, &NewEntry) -> bool,
    ) -> Vec<(String, NewEntry)> {
        self.made.borrow().select("/", wants_directory, wants_name)
    }

    /// Whether a resolved directory will hold anything that is not on disk yet.
    pub fn has_made_in(&self, directory: &str) -> bool {
        let made = self.made.borrow();
        !made.is_empty()
            && (made.directories_from(&path::join(directory, "")).next().is_some()
                || self.is_within_copy(directory))
    }
}

/// Whether this user may enter a directory, and also make entries in it if `to_write`.
#[cfg(unix)]
fn permits(directory: &str, to_write: bool) -> bool {
    use rustix::fs::Access;
    // These refuse new entries even to root, whatever their mode says.
    let is_synthetic = ["/proc", "/sys"].iter().any(|top| path::is_within(directory, top));
    let wanted = if to_write { Access::EXEC_OK | Access::WRITE_OK } else { Access::EXEC_OK };
    !(to_write && is_synthetic) && rustix::fs::access(&*path::to_os(directory), wanted).is_ok()
}

#[cfg(not(unix))]
fn permits(_directory: &str, _to_write: bool) -> bool {
    true
}
