//! A walk over a tree, and what is done to the entries that it reaches.

mod globs;
mod ignore_files;
mod metadata;
mod narrowing;
mod walk;

use std::fmt;
use std::rc::Rc;

pub use globs::Globs;
pub use ignore_files::{IgnoreFiles, IgnoreSources};
pub use metadata::Metadata;
pub use narrowing::{Exclusion, Narrowing, Unwanted};
pub use walk::{Entry, Follow, Walk};

use super::{Kind, Workspace};
use crate::model::access::Operation;

/// Whether the policy lets the file at an absolute path be read.
pub type MayRead<'m> = dyn FnMut(&str) -> bool + 'm;

/// Whether a program would change only the layout of the file at an absolute path.
pub type KeepsMeaning = fn(&Workspace, &str) -> bool;

type Filter<'a> = Rc<dyn Fn(&Entry<'_>, &mut MayRead<'_>) -> bool + 'a>;

#[derive(Clone)]
pub struct Sweep<'a> {
    pub operation: Operation,
    pub follow: Follow,
    /// The root is at depth 0.
    pub max_depth: usize,
    /// Where a copy of the root goes, as an absolute path. Each entry needs write there.
    pub landing: Option<&'a str>,
    pub narrowing: Option<Narrowing<'a>>,
    pub keeps_meaning: Option<KeepsMeaning>,
    filters: Vec<Filter<'a>>,
}

impl<'a> Sweep<'a> {
    /// `operation` on the root and on everything below it, with no filter and following no link
    /// below the root. A root that is a file, or is missing, is an ordinary access.
    pub fn everything(operation: Operation) -> Self {
        Self {
            operation,
            follow: if operation.is_on_entry() { Follow::Never } else { Follow::Root },
            max_depth: usize::MAX,
            landing: None,
            narrowing: None,
            keeps_meaning: None,
            filters: Vec::new(),
        }
    }

    pub fn doing(self, operation: Operation) -> Self {
        Self { operation, ..self }
    }

    pub fn following(self, follow: Follow) -> Self {
        Self { follow, ..self }
    }

    /// Goes through every link if `always`, and otherwise keeps to what was set.
    pub fn following_all(self, always: bool) -> Self {
        if always { self.following(Follow::Always) } else { self }
    }

    pub fn landing_at(self, landing: Option<&'a str>) -> Self {
        Self { landing, ..self }
    }

    /// Keeps only the entries below the root that `admits`. A directory that it turns away is not
    /// entered. It may be asked about any entry, or never.
    pub fn filtered(mut self, admits: impl Fn(&Entry<'_>) -> bool + 'a) -> Self {
        self.filters.push(Rc::new(move |entry, _| admits(entry)));
        self
    }

    /// As [`Self::filtered`], and `admits` is told what [`IgnoreFiles::matched`] says of the entry.
    pub fn obeying(
        mut self,
        files: impl Into<Rc<IgnoreFiles<'a>>>,
        admits: impl Fn(&Entry<'_>, Option<bool>) -> bool + 'a,
    ) -> Self {
        let files = files.into();
        self.filters
            .push(Rc::new(move |entry, may_read| admits(entry, files.matched(entry, may_read))));
        self
    }

    /// Keeps only the files that have one of `extensions`, which are given without their dot.
    pub fn with_extensions(self, extensions: &'a [&'a str]) -> Self {
        self.filtered(move |entry| {
            entry.kind == Kind::Directory
                || entry.name.rsplit_once('.').is_some_and(|(_, last)| extensions.contains(&last))
        })
    }

    pub fn is_filtered(&self) -> bool {
        !self.filters.is_empty()
    }

    /// Whether the program takes up an entry whose directory it has entered.
    pub fn admits(&self, entry: &Entry<'_>, may_read: &mut MayRead<'_>) -> bool {
        entry.depth == 0 || self.filters.iter().all(|admits| admits(entry, may_read))
    }
}

impl fmt::Debug for Sweep<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sweep").field("operation", &self.operation).finish_non_exhaustive()
    }
}
