//! Resolving a run of paths in one directory, whose own links are then followed only once.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::listing::Listing;
use super::{Kind, NewEntry, RealPath, Resolved, Workspace};
use crate::model::path;

/// An ordinary call resolves fewer paths, and is spared all this.
const FEW_PATHS: usize = 64;
/// After this many paths in a row, reading their directory is cheaper than asking about each.
const RUN_WORTH_LISTING: usize = 8;
/// Unless it has more entries than this.
const ENTRIES_WORTH_LISTING: usize = 1_000;

#[derive(Debug, Default)]
pub(super) struct LastFolder {
    paths_so_far: Cell<usize>,
    folder: RefCell<Option<Folder>>,
}

/// A directory that is there, and is no part of a copy that the call makes.
#[derive(Debug)]
struct Folder {
    /// Both end in a slash.
    written: String,
    real: String,
    /// The way there passes only through its own ancestors.
    is_direct: bool,
    /// How many paths in a row it has had.
    run: usize,
    listing: Option<Rc<Listing>>,
}

impl LastFolder {
    /// Whether the entry at a resolved path lies directly in the folder.
    pub(super) fn holds(&self, path: &str) -> bool {
        self.folder.borrow().as_ref().is_some_and(|it| it.real == path::split_last(path).0)
    }

    /// Forgets the folder if a change to the entry at a resolved path could move it.
    pub(super) fn note_change(&self, path: &str) {
        let is_inside = self.holds(path) && path != "/";
        self.folder.borrow_mut().take_if(|folder| !is_inside || !folder.is_direct);
    }
}

impl Workspace {
    /// Resolves `path` by its last name alone, if that is enough.
    pub(super) fn resolve_in_folder<'p>(
        &self,
        path: &'p str,
        follow: bool,
    ) -> Option<Resolved<'p>> {
        let LastFolder { paths_so_far, folder } = &self.last_folder;
        if paths_so_far.replace(paths_so_far.get() + 1) < FEW_PATHS {
            return None;
        }
        let (directory, name) = path::split_last(path);
        if matches!(name, "" | "." | "..") || !path.starts_with('/') {
            return None;
        }
        if !folder
            .borrow()
            .as_ref()
            .is_some_and(|it| it.written == directory || it.real == directory)
        {
            folder.replace(Some(self.folder_at(directory)?));
        }
        let mut folder = folder.borrow_mut();
        let folder = folder.as_mut()?;
        folder.run += 1;
        if folder.run == RUN_WORTH_LISTING && self.listings.have_room() {
            self.listings.read(&folder.real, ENTRIES_WORTH_LISTING);
            folder.listing = self.listings.kept(&folder.real);
        }
        let real = RealPath::in_directory(path, &folder.real, name);
        let kind = match self.made.borrow().get(&real) {
            None => (folder.listing.as_ref().and_then(|listing| listing.lookup(name)))
                .unwrap_or_else(|| self.listings.kind(&real)),
            Some(NewEntry::File) => Some(Kind::File),
            Some(_) => return None,
        };
        (!follow || kind != Some(Kind::Link)).then_some(Resolved { path: real, kind })
    }

    fn folder_at(&self, written: &str) -> Option<Folder> {
        let Resolved { path: real, kind } = self.resolve_each_name(written, true);
        (kind == Some(Kind::Directory) && !self.is_within_copy(&real)).then(|| Folder {
            is_direct: !written.contains("..") && path::normalize(written) == real,
            written: written.to_owned(),
            real: path::join(&real, ""),
            run: 0,
            listing: None,
        })
    }
}
