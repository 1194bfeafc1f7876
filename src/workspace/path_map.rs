//! Values by path, kept directory by directory, as a large set of paths arrives.

use std::collections::BTreeSet;
use std::ops::Bound;

use rustc_hash::FxHashMap;

use crate::model::path::split_last;

type Names<V> = FxHashMap<Box<str>, V>;

/// Keys are absolute and normal.
#[derive(Debug)]
pub(super) struct PathMap<V> {
    /// By the directory's path with a final slash. None is empty.
    directories: FxHashMap<Box<str>, Names<V>>,
    /// The same keys in order, for finding all that is below one.
    ordered: BTreeSet<Box<str>>,
    len: usize,
}

impl<V> Default for PathMap<V> {
    fn default() -> Self {
        Self { directories: FxHashMap::default(), ordered: BTreeSet::new(), len: 0 }
    }
}

impl<V> PathMap<V> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(super) fn get(&self, path: &str) -> Option<&V> {
        if self.is_empty() {
            return None;
        }
        let (directory, name) = split_last(path);
        self.directories.get(directory)?.get(name)
    }

    pub(super) fn contains(&self, path: &str) -> bool {
        self.get(path).is_some()
    }

    pub(super) fn insert(&mut self, path: &str, value: V) -> Option<V> {
        let (directory, name) = split_last(path);
        let names = match self.directories.get_mut(directory) {
            Some(names) => names,
            None => {
                self.ordered.insert(directory.into());
                self.directories.entry(directory.into()).or_default()
            }
        };
        let previous = names.insert(name.into(), value);
        self.len += usize::from(previous.is_none());
        previous
    }

    pub(super) fn remove(&mut self, path: &str) -> Option<V> {
        let (directory, name) = split_last(path);
        let names = self.directories.get_mut(directory)?;
        let previous = names.remove(name)?;
        if names.is_empty() {
            self.directories.remove(directory);
            self.ordered.remove(directory);
        }
        self.len -= 1;
        Some(previous)
    }

    /// The names directly in `directory`, which ends in a slash.
    pub(super) fn names_in(&self, directory: &str) -> impl Iterator<Item = &str> {
        self.directories.get(directory).into_iter().flat_map(Names::keys).map(|name| &**name)
    }

    /// The directories at and below `top` that hold an entry. All end in a slash.
    pub(super) fn directories_from<'m>(&'m self, top: &'m str) -> impl Iterator<Item = &'m str> {
        let later = self.ordered.range::<str, _>((Bound::Included(top), Bound::Unbounded));
        later.map(|directory| &**directory).take_while(move |directory| directory.starts_with(top))
    }

    /// Each entry below `top`, which ends in a slash, whose directory or whose name is wanted.
    /// They are sorted, so parents come first.
    pub(super) fn select(
        &self,
        top: &str,
        wants_directory: impl Fn(&str) -> bool,
        wants_name: impl Fn(&str, &V) -> bool,
    ) -> Vec<(String, V)>
    where
        V: Clone,
    {
        let mut selected = Vec::new();
        for directory in self.directories_from(top) {
            let wants_all = wants_directory(directory);
            let wanted = (self.directories[directory].iter())
                .filter(|(name, value)| wants_all || wants_name(name, value));
            selected
                .extend(wanted.map(|(name, value)| ([directory, name].concat(), value.clone())));
        }
        selected.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        selected
    }
}
