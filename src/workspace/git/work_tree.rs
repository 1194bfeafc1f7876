//! Which files are tracked, changed, untracked or ignored.
//!
//! git's own way to tell whether a file has changed may open it and run its filter. So git only
//! lists the sizes and times in its index, and they are compared here.

use std::fs;
use std::ops::ControlFlow;
use std::time::UNIX_EPOCH;

use rustc_hash::FxHashSet;

use super::client::Word::{self, Fixed};
use super::client::{Client, Failure};
use super::files::{File, Ignored, Selection, Submodule, Tracked, Untracked};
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
        let compares = matches!(tracked, Tracked::Changed | Tracked::Modified);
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
                let status = self.status(&path::join(top, &path), details);
                let counts = status == 'M' || status == 'D' && tracked == Tracked::Changed;
                selection.found.extend(counts.then_some(File { path, status }));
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

    /// Compares a file with the lines of `--debug`. If they cannot be read, it counts as modified.
    fn status(&self, file: &str, details: &str) -> char {
        if self.workspace.is_changed(file) || self.workspace.may_be_gone(file) {
            return 'M';
        }
        let Ok(metadata) = fs::symlink_metadata(path::to_os(file)) else { return 'D' };
        let is_same = || {
            let field = |name| details.split_once(name)?.1.split_whitespace().next();
            let (seconds, nanoseconds) = field("mtime: ")?.split_once(':')?;
            let nanoseconds: u32 = nanoseconds.parse().ok()?;
            let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
            // The index keeps 32 bits of each, and not every system keeps nanoseconds.
            let times = [nanoseconds, modified.subsec_nanos()];
            Some(
                field("size: ")?.parse() == Ok(metadata.len() as u32)
                    && seconds.parse() == Ok(modified.as_secs() as u32)
                    && (times[0] == times[1] || times.contains(&0)),
            )
        };
        if is_same() == Some(true) { ' ' } else { 'M' }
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
