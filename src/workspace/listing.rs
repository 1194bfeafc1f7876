//! What directories hold. One reading of a directory answers for every path in it, so that a large
//! set of paths costs a system call for each directory, and not several for each path.

use std::cell::{Cell, OnceCell, RefCell};
use std::fs;
use std::hash::Hasher;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::{Kind, Workspace};
use crate::model::path;

/// The listings that one call keeps take at most about this much memory.
const KEPT_BYTES: usize = 32 << 20;

/// The names in one directory with their kinds, sorted. Links are not followed.
#[derive(Debug, Default)]
pub(super) struct Listing {
    names: String,
    entries: Vec<(Range<u32>, Kind)>,
    /// A hash of each name in lower case. `None` if some name is not ASCII.
    folded: OnceCell<Option<FxHashSet<u64>>>,
    /// The entry that was looked up last. Paths mostly come in the order of the listing.
    last: Cell<usize>,
}

impl<N: AsRef<str>> FromIterator<(N, Kind)> for Listing {
    /// Of two entries with one name, the first is kept.
    fn from_iter<I: IntoIterator<Item = (N, Kind)>>(children: I) -> Self {
        let (mut names, mut entries) = (String::new(), Vec::new());
        for (name, kind) in children {
            let start = names.len() as u32;
            names.push_str(name.as_ref());
            entries.push((start..names.len() as u32, kind));
        }
        let name = |at: &Range<u32>| &names.as_bytes()[at.start as usize..at.end as usize];
        entries.sort_by(|a, b| name(&a.0).cmp(name(&b.0)));
        entries.dedup_by(|a, b| name(&a.0) == name(&b.0));
        Self { names, entries, ..Self::default() }
    }
}

impl Listing {
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn entry(&self, index: usize) -> (&str, Kind) {
        let (at, kind) = &self.entries[index];
        (self.name(at), *kind)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, Kind)> {
        (0..self.len()).map(|index| self.entry(index))
    }

    fn name(&self, at: &Range<u32>) -> &str {
        &self.names[at.start as usize..at.end as usize]
    }

    /// What `lstat` would find under `name`, if the listing can tell.
    pub(super) fn lookup(&self, name: &str) -> Option<Option<Kind>> {
        let mut near = (self.last.get()..self.len()).take(2);
        let index = match near.find(|&index| self.entry(index).0 == name) {
            Some(index) => index,
            None if self.folded.get().is_some() && self.surely_lacks(name) => return Some(None),
            None => match self.entries.binary_search_by(|(at, _)| self.name(at).cmp(name)) {
                Ok(index) => index,
                Err(_) => return self.surely_lacks(name).then_some(None),
            },
        };
        self.last.set(index);
        Some(Some(self.entries[index].1))
    }

    /// Some file systems find an entry by a name that they do not list: in another case or Unicode
    /// form, as `LONGNA~1.TXT`, with a final dot, or hidden as `.zfs` and unmounted shares are.
    fn surely_lacks(&self, name: &str) -> bool {
        let is_plain =
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
                && name.contains('.')
                && !name.starts_with('.')
                && !name.ends_with('.');
        let fold_all = || self.names.is_ascii().then(|| self.iter().map(|it| fold(it.0)).collect());
        is_plain
            && self
                .folded
                .get_or_init(fold_all)
                .as_ref()
                .is_some_and(|it| !it.contains(&fold(name)))
    }
}

fn fold(name: &str) -> u64 {
    let mut hasher = FxHasher::default();
    name.bytes().for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
    hasher.finish()
}

/// The directories on disk that a call has read whole, by their real paths with a final slash.
#[derive(Debug, Default)]
pub(super) struct Listings {
    kept: RefCell<FxHashMap<Box<str>, Rc<Listing>>>,
    /// Paths that have been found to be directories. Most of a call's paths share theirs.
    directories: RefCell<FxHashSet<Box<str>>>,
    /// How many more bytes may be kept. None may in a view that lasts while the disk changes.
    room: Cell<usize>,
}

impl Listings {
    /// What the disk has in a real directory, which ends in a slash. Reading stops after `most`
    /// entries, and an unreadable directory is empty.
    pub(super) fn read(&self, directory: &str, most: usize) -> Rc<Listing> {
        if let Some(known) = self.kept(directory) {
            return known;
        }
        let Ok(entries) = fs::read_dir(path::to_os(directory)) else { return Rc::default() };
        let mut is_whole = true;
        let children = entries.take(most).filter_map(|entry| {
            let kind = entry.as_ref().ok().and_then(|entry| entry.file_type().ok());
            is_whole &= kind.is_some();
            let name = entry.ok()?.file_name();
            let is_plain = name.is_ascii();
            let name = match is_plain {
                true => name.into_string().ok()?,
                false => path::decode(&name).into_owned(),
            };
            Some((name, kind.map_or(Kind::Other, Kind::from)))
        });
        let listing = Rc::new(Listing::from_iter(children));
        let bytes =
            size_of::<Listing>() + directory.len() + listing.names.len() + 32 * listing.len();
        if is_whole && listing.len() < most && bytes <= self.room.get() {
            self.room.set(self.room.get() - bytes);
            self.kept.borrow_mut().insert(directory.into(), Rc::clone(&listing));
        }
        listing
    }

    pub(super) fn kept(&self, directory: &str) -> Option<Rc<Listing>> {
        self.kept.borrow().get(directory).cloned()
    }

    pub(super) fn have_room(&self) -> bool {
        self.room.get() > KEPT_BYTES / 32
    }

    /// What is on disk at a path whose directories are resolved.
    pub(super) fn kind(&self, path: &str) -> Option<Kind> {
        let (directory, name) = path::split_last(path);
        let known = self.kept(directory).and_then(|listing| listing.lookup(name));
        known.unwrap_or_else(|| self.ask_kind(path))
    }

    fn ask_kind(&self, path: &str) -> Option<Kind> {
        if self.directories.borrow().contains(path) {
            return Some(Kind::Directory);
        }
        let kind = fs::symlink_metadata(path::to_os(path)).ok()?.file_type().into();
        if kind == Kind::Directory && self.have_room() {
            self.room.set(self.room.get().saturating_sub(path.len() + 32));
            self.directories.borrow_mut().insert(path.into());
        }
        Some(kind)
    }
}

impl Workspace {
    /// Reads each directory only once. This is for the view of one call, which sees one moment.
    pub fn keeping_listings(self) -> Self {
        self.listings.room.set(KEPT_BYTES);
        self
    }

    /// The names in a directory with their kinds, sorted. Links are not followed.
    pub fn children(&self, directory: &str) -> Vec<(String, Kind)> {
        let listing = self.listing(&self.resolve(directory, true).path);
        listing.iter().map(|(name, kind)| (name.to_owned(), kind)).collect()
    }

    /// What a resolved directory holds, with what the call has put there.
    pub(super) fn listing(&self, directory: &str) -> Rc<Listing> {
        let own = path::join(directory, "");
        let original = self.copied_from(directory).map(|original| path::join(&original, ""));
        if original.is_none() && self.made.borrow().names_in(&own).next().is_none() {
            return self.listings.read(&own, usize::MAX);
        }
        let mut children = Vec::new();
        for source in original.iter().chain([&own]) {
            let made: Vec<_> = self.made.borrow().names_in(source).map(str::to_owned).collect();
            for name in made {
                let kind = self.resolve(&path::join(source, &name), false).kind;
                children.push((name, kind.unwrap_or(Kind::File)));
            }
            let on_disk = self.listings.read(source, usize::MAX);
            children.extend(on_disk.iter().map(|(name, kind)| (name.to_owned(), kind)));
        }
        Rc::new(children.into_iter().collect())
    }
}
