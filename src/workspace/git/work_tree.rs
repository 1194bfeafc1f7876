//! Which files are tracked, changed, untracked or ignored.
//!
//! git's own way to tell whether a file has changed may open it and run its filter. So the sizes
//! and times in its index are compared here.

use std::fs;
use std::ops::ControlFlow;
use std::time::UNIX_EPOCH;

use gix_index::entry::Flags;
use rustc_hash::FxHashSet;

use super::client::{Client, Failure};
use super::files::{File, Ignored, Selection, Submodule, Tracked, Untracked};
use super::store::{Answer, Store, require};
use super::word::Word::{self, Fixed};
use crate::model::path;
use crate::workspace::sweep::{Follow, Globs, IgnoreFiles, IgnoreSources, Walk};

impl Untracked {
    pub fn with(ignored: Ignored) -> Self {
        Self { ignored, ..Self::default() }
    }

    fn words(&self) -> Vec<Word> {
        let mut words = vec![Fixed("--others")];
        words.extend((self.ignored != Ignored::Included).then_some(Fixed("--exclude-standard")));
        words.extend((self.ignored == Ignored::Only).then_some(Fixed("--ignored")));
        words.extend(self.by_directory.then_some(Fixed("--directory")));
        words.extend(
            self.excludes.iter().map(|pattern| Word::Valued("--exclude=", pattern.clone())),
        );
        words
    }
}

impl Tracked {
    fn compares(self) -> bool {
        matches!(self, Self::Changed | Self::Modified)
    }

    /// Whether a file that has been compared is among them.
    fn takes(self, status: char) -> bool {
        status == 'M' || status == 'D' && self == Self::Changed
    }
}

/// A file's size and time of change, of which the index keeps 32 bits each.
#[derive(Clone, Copy)]
struct Stamp {
    size: u32,
    seconds: u32,
    nanoseconds: u32,
}

impl Stamp {
    /// From the lines of `ls-files --debug`.
    fn parse(details: &str) -> Option<Self> {
        let field = |name| details.split_once(name)?.1.split_whitespace().next();
        let (seconds, nanoseconds) = field("mtime: ")?.split_once(':')?;
        let [size, seconds, nanoseconds] =
            [field("size: ")?, seconds, nanoseconds].map(|number| number.parse().ok());
        Some(Self { size: size?, seconds: seconds?, nanoseconds: nanoseconds? })
    }

    fn fits(self, metadata: &fs::Metadata) -> bool {
        let modified = metadata.modified().ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok());
        modified.is_some_and(|modified| {
            // Not every system keeps nanoseconds.
            let times = [self.nanoseconds, modified.subsec_nanos()];
            self.size == metadata.len() as u32
                && self.seconds == modified.as_secs() as u32
                && (times[0] == times[1] || times.contains(&0))
        })
    }
}

impl Client<'_> {
    pub(super) fn work_tree(
        &self,
        tracked: Tracked,
        untracked: Option<&Untracked>,
        selection: &mut Selection,
    ) -> Result<(), Failure> {
        let Some(repository) = &self.repository else { return Ok(()) };
        let top = &repository.top;
        let Some(untracked) = untracked else {
            return self.ls_files(top, tracked, None, selection);
        };
        // git sees only the disk, which will not do if the call has changed what matters.
        let made = self.workspace.made_below(top);
        let is_stale = repository.git_dir.is_none()
            || !self.rewritten.is_empty()
            || made
                .iter()
                .filter_map(|(made, _)| path::relative_to(made, top))
                .any(|made| selection.pathspecs.matches(made) && (selection.wanted)(made));
        if is_stale {
            Failure::unless_missing(self.ls_files(top, tracked, None, selection))?;
            self.walk(top, untracked, selection)
        } else if untracked.ignored == Ignored::Only {
            // `--ignored` would narrow the tracked files too.
            self.ls_files(top, tracked, None, selection)?;
            self.ls_files(top, Tracked::None, Some(untracked), selection)
        } else {
            self.ls_files(top, tracked, Some(untracked), selection)
        }
    }

    fn ls_files(
        &self,
        top: &str,
        tracked: Tracked,
        untracked: Option<&Untracked>,
        selection: &mut Selection,
    ) -> Result<(), Failure> {
        if untracked.is_none()
            && !matches!(tracked, Tracked::None | Tracked::Nested)
            && let Some(outcome) = self.read(|store| self.indexed(store, top, tracked, selection))
        {
            return outcome;
        }
        let compares = tracked.compares();
        let mut words = vec![Fixed("ls-files"), Fixed("-z"), Fixed("-v")];
        match tracked {
            Tracked::None if untracked.is_none() => return Ok(()),
            Tracked::None => {}
            Tracked::Nested if untracked.is_none() => {
                words.extend([Fixed("--stage"), Fixed("--recurse-submodules")])
            }
            _ => words.push(Fixed("--stage")),
        }
        words.extend(compares.then_some(Fixed("--debug")));
        words.extend(untracked.map(Untracked::words).unwrap_or_default());
        // The lines of `--debug` follow their entry's NUL, and so start the next record.
        let mut awaits_details: Option<String> = None;
        self.records(&words, Some(selection.pathspecs), &mut |record| {
            let details = record.split_inclusive('\n').take_while(|line| line.starts_with("  "));
            let (details, entry) = record.split_at(details.map(str::len).sum());
            if let Some(path) = awaits_details.take() {
                let status = self.status(&path::join(top, &path), Stamp::parse(details));
                selection.found.extend(tracked.takes(status).then_some(File { path, status }));
            }
            if let Some(path) = entry.strip_prefix("? ") {
                selection.offer(path, '?');
            } else if let Some((tag, path)) = entry.split_once('\t')
                && let Some((_, commit)) = tag.split_once(" 160000 ")
            {
                let commits = commit.split(' ').take(1).map(str::to_owned).collect();
                selection.submodules.push(Submodule { path: path.to_owned(), commits });
            } else if let Some((tag, path)) = entry.split_once('\t')
                && (selection.wanted)(path)
            {
                if !compares {
                    selection.found.push(File { path: path.to_owned(), status: ' ' });
                } else if tag.starts_with(['H', 'M']) {
                    // Other tags mark the files that git is told to take as unchanged.
                    awaits_details = Some(path.to_owned());
                }
            }
            ControlFlow::Continue(())
        })
    }

    /// The same as [`Self::ls_files`] for tracked files alone, without git.
    fn indexed(
        &self,
        store: &Store,
        top: &str,
        tracked: Tracked,
        selection: &mut Selection,
    ) -> Answer<()> {
        require(selection.pathspecs.match_as_in_git())?;
        let index = store.index()?;
        // In a sparse checkout, git takes this mark off a file that it finds on disk.
        let is_skipped = |entry: &gix_index::Entry| entry.flags.contains(Flags::SKIP_WORKTREE);
        require(!tracked.compares() || !index.entries().iter().any(is_skipped))?;
        for entry in index.entries() {
            let path = path::decode_bytes(entry.path(index));
            if !selection.pathspecs.matches(&path) {
                continue;
            }
            if entry.mode.is_submodule() {
                let commits = vec![entry.id.to_string()];
                selection.submodules.push(Submodule { path: path.into_owned(), commits });
            } else if !tracked.compares() {
                selection.offer(&path, ' ');
            } else if (selection.wanted)(&path) && !entry.flags.contains(Flags::ASSUME_VALID) {
                let (size, time) = (entry.stat.size, entry.stat.mtime);
                let stamp = Stamp { size, seconds: time.secs, nanoseconds: time.nsecs };
                let status = self.status(&path::join(top, &path), Some(stamp));
                let file = tracked.takes(status).then(|| File { path: path.into_owned(), status });
                selection.found.extend(file);
            }
        }
        Ok(())
    }

    /// Compares a file with its stamp in the index. Without one, it counts as modified.
    fn status(&self, file: &str, stamp: Option<Stamp>) -> char {
        if self.workspace.is_changed(file) || self.workspace.may_be_gone(file) {
            return 'M';
        }
        let Ok(metadata) = fs::symlink_metadata(path::to_os(file)) else { return 'D' };
        if stamp.is_some_and(|stamp| stamp.fits(&metadata)) { ' ' } else { 'M' }
    }

    /// Finds untracked files as git will, once the call has come this far.
    fn walk(
        &self,
        top: &str,
        untracked: &Untracked,
        selection: &mut Selection,
    ) -> Result<(), Failure> {
        let tracked = self.tracked_with_directories(top)?;
        let variable =
            |name| self.variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value);
        let home = variable("HOME").filter(|_| self.settings.is_empty());
        let config =
            variable("XDG_CONFIG_HOME").cloned().or_else(|| Some(path::join(home?, ".config")));
        let sources = IgnoreSources {
            git_names: vec![".gitignore", ".git/info/exclude"],
            outside_git: true,
            global: home.map(String::as_str).zip(config.as_deref()),
            cwd: top,
            rewritten: self.rewritten.clone(),
            ..IgnoreSources::default()
        };
        let ignore_files = IgnoreFiles::new(self.workspace, sources);
        let excludes = Globs::from_lines(untracked.excludes.iter().map(String::as_str));
        let mut walk = Walk::new(self.workspace, top, "", Follow::Never);
        let mut ignored_from = usize::MAX;
        while let Some(entry) = walk.advance().map_err(|_| Failure::Slow)? {
            let (name, is_directory) = (entry.relative, entry.is_directory());
            if entry.depth == 0 {
                continue;
            }
            if entry.depth <= ignored_from {
                let heeds_files = untracked.ignored != Ignored::Included;
                let by_files =
                    || ignore_files.matched(&entry, selection.may_read).filter(|_| heeds_files);
                let is_ignored =
                    excludes.matched(name, is_directory).or_else(by_files) == Some(true);
                ignored_from = if is_ignored { entry.depth } else { usize::MAX };
            }
            let is_ignored = entry.depth >= ignored_from;
            let is_listed = is_ignored == (untracked.ignored == Ignored::Only);
            let is_whole = is_directory
                && !tracked.contains(name)
                && (untracked.by_directory || super::is_top(&path::to_os(entry.path)));
            let path = [name, if is_directory { "/" } else { "" }].concat();
            let is_git = entry.name == ".git";
            if is_listed
                && !is_git
                && (is_whole || !is_directory)
                && !tracked.contains(name)
                && selection.pathspecs.matches(name)
            {
                selection.offer(&path, '?');
            }
            if is_git || is_whole || is_ignored && !is_listed {
                walk.skip_directory();
            }
        }
        Ok(())
    }

    fn tracked_with_directories(&self, top: &str) -> Result<FxHashSet<String>, Failure> {
        let mut tracked = FxHashSet::default();
        let mut note = |file: &str| {
            let directories = file.match_indices('/').map(|(slash, _)| &file[..slash]);
            tracked.extend(directories.chain([file]).map(str::to_owned));
            false
        };
        let (pathspecs, may_read) = (Default::default(), &mut |_: &str| false);
        let mut all = Selection::new(&pathspecs, &mut note, may_read);
        Failure::unless_missing(self.ls_files(top, Tracked::All, None, &mut all))?;
        Ok(tracked)
    }
}
