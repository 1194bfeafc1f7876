//! The sets of files that git can be asked about.

use super::pathspec::Pathspecs;
use super::word::Word;
use crate::workspace::sweep::MayRead;

/// A set of files that a git command may show, stage or overwrite.
#[derive(Clone, Debug)]
pub enum Files {
    WorkTree(Tracked, Option<Untracked>),
    /// Those that differ between the index and a commit.
    Staged(String),
    /// Those that differ between two commits, or from their merge base to the second.
    Between {
        from: String,
        to: String,
        from_merge_base: bool,
    },
    Tree(String),
    /// Those changed by the commits that `git log` lists for these words.
    History(Vec<Word>),
}

impl Files {
    pub const INDEX: Self = Self::WorkTree(Tracked::All, None);
    pub const MODIFIED: Self = Self::WorkTree(Tracked::Changed, None);

    pub fn between(from: &str, to: &str) -> Self {
        Self::Between { from: from.to_owned(), to: to.to_owned(), from_merge_base: false }
    }

    pub fn since_merge_base(from: &str, to: &str) -> Self {
        Self::Between { from: from.to_owned(), to: to.to_owned(), from_merge_base: true }
    }

    pub fn staged() -> Self {
        Self::Staged("HEAD".to_owned())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracked {
    None,
    All,
    /// All, and those of submodules.
    Nested,
    /// Modified or deleted.
    Changed,
    Modified,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ignored {
    #[default]
    Skipped,
    Included,
    Only,
}

#[derive(Clone, Debug, Default)]
pub struct Untracked {
    pub ignored: Ignored,
    /// A directory with nothing tracked in it stands for its files.
    pub by_directory: bool,
    /// Patterns that count as ignored, even if the ignore files do not.
    pub excludes: Vec<String>,
}

/// One member of a set of [`Files`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// From the top. It ends in `/` for a directory that stands for all that is in it.
    pub path: String,
    /// The letter of `git status`: `A`, `M`, `D`, `?`, or a space for an unchanged file.
    pub status: char,
}

/// A submodule that is among a set of [`Files`].
#[derive(Clone, Debug)]
pub struct Submodule {
    /// From the top.
    pub path: String,
    /// Its commit, or those on each side of a change.
    pub commits: Vec<String>,
}

/// Which members of a set are asked for.
pub struct Selection<'s> {
    pub pathspecs: &'s Pathspecs,
    /// Asked about each path before any system call is spent on it.
    pub wanted: &'s mut dyn FnMut(&str) -> bool,
    /// Asked before an ignore file is opened. One that may not be read counts as empty.
    pub may_read: &'s mut MayRead<'s>,
    /// A walk through history ends once it has found as many.
    pub enough: usize,
    /// Filled with the submodules that are met, whose own files are not listed.
    pub submodules: Vec<Submodule>,
    pub(super) found: Vec<File>,
}

impl<'s> Selection<'s> {
    pub fn new(
        pathspecs: &'s Pathspecs,
        wanted: &'s mut dyn FnMut(&str) -> bool,
        may_read: &'s mut MayRead<'s>,
    ) -> Self {
        let (submodules, found) = (Vec::new(), Vec::new());
        Self { pathspecs, wanted, may_read, enough: usize::MAX, submodules, found }
    }

    /// Keeps a member of the set if it is wanted.
    pub(super) fn offer(&mut self, path: &str, status: char) {
        if (self.wanted)(path) {
            self.found.push(File { path: path.to_owned(), status });
        }
    }
}

/// The two parts of `REV:path` or `:path`.
pub fn split_object(name: &str) -> Option<(&str, &str)> {
    if let Some(path) = name.strip_prefix(':') {
        let staged = ["0:", "1:", "2:", "3:"].iter().find_map(|stage| path.strip_prefix(stage));
        // `:/text` searches commit messages.
        return (!path.starts_with('/')).then(|| ("", staged.unwrap_or(path)));
    }
    let mut braces = 0_usize;
    name.split_once(|c| {
        match c {
            '{' => braces += 1,
            '}' => braces = braces.saturating_sub(1),
            _ => {}
        }
        c == ':' && braces == 0
    })
}
