//! The user's own `PreToolUse`, which makes way for ours and is called by it.
//!
//! The extension runs one file of that name from each folder, and drops every reply if one hook
//! fails, so ours has to be that file. The user's keeps its name and depth: it moves from
//! `.clinerules/hooks` to `.clinerules.before-shellfence/hooks`, among links to all that was
//! beside it and one level up. Links need a privilege on Windows, so a PowerShell script stays in
//! its folder under another name.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::change::{Change, is_taken};
use super::script::LOCAL;

const SUFFIX: &str = "before-shellfence";

/// The user's hook that `script` displaces.
pub(super) struct DisplacedHook<'a> {
    pub script: &'a Path,
}

impl DisplacedHook<'_> {
    /// Where the hook is kept, from the script's folder.
    pub fn relative(&self) -> PathBuf {
        if self.is_powershell() {
            return format!("PreToolUse.{SUFFIX}.ps1").into();
        }
        let [folder, parent] = self.folder_names();
        Path::new("../..").join(parent).with_added_extension(SUFFIX).join(folder).join("PreToolUse")
    }

    /// Where the hook is now, if it has been displaced. 0.1.0 kept it beside the script.
    pub fn find(&self) -> Option<PathBuf> {
        [self.place(), self.script.with_extension(SUFFIX)]
            .into_iter()
            .take(if self.is_powershell() { 1 } else { 2 })
            .find(|place| is_taken(place))
    }

    /// What would keep the hook that is at `from`, with a link to each of its neighbours.
    pub fn keep(&self, from: &Path) -> anyhow::Result<Vec<Change>> {
        let to = self.place();
        let mut changes = Vec::new();
        if from == to {
            return Ok(changes);
        }
        let (first, second) = (from.display(), to.display());
        ensure!(!is_taken(&to), "{first} and {second} are both in use; merge them first");
        if !self.is_powershell() && cfg!(unix) {
            for (kept, real, way) in self.levels() {
                for name in names_in(&real)? {
                    let (path, is_hook) = (kept.join(&name), real.join(&name) == from);
                    let is_ours = name == LOCAL || name == "PreToolUse.ps1";
                    if !is_hook && !is_ours && !is_taken(&path) && !to.starts_with(&path) {
                        changes.push(Change::Link { path, target: way.join(name) });
                    }
                }
            }
        }
        changes.push(Change::Rename { path: from.to_owned(), to });
        Ok(changes)
    }

    /// What would put the hook back, with any file that has since been made beside it.
    pub fn restore(&self) -> anyhow::Result<Vec<Change>> {
        let Some(from) = self.find() else { return Ok(Vec::new()) };
        let mut changes = vec![Change::Rename { path: from.clone(), to: self.script.to_owned() }];
        if self.is_powershell() || from != self.place() {
            return Ok(changes);
        }
        for (kept, real, way) in self.levels() {
            for name in names_in(&kept)? {
                let path = kept.join(&name);
                if path.read_link().is_ok_and(|target| target == way.join(&name)) {
                    changes.push(Change::Remove { path });
                } else if !from.starts_with(&path) {
                    move_back(path, real.join(name), &mut changes)?;
                }
            }
        }
        Ok(changes)
    }

    fn place(&self) -> PathBuf {
        match self.relative().strip_prefix("../..") {
            Ok(rest) => self.above(3).join(rest),
            Err(_) => self.above(1).join(self.relative()),
        }
    }

    /// Each kept directory, the one that it stands for, and the way from the first to the second.
    fn levels(&self) -> [(PathBuf, PathBuf, PathBuf); 2] {
        let [folder, parent] = self.folder_names();
        let kept = self.above(2).with_added_extension(SUFFIX);
        // Above a linked folder is the parent of its target.
        let up = Path::new(folder).join("..");
        let up = if self.above(1).is_symlink() { &up } else { Path::new("") };
        [
            (kept.join(folder), self.above(1).into(), Path::new("../..").join(parent).join(folder)),
            (kept, self.above(2).join(up), Path::new("..").join(parent).join(up)),
        ]
    }

    fn folder_names(&self) -> [&OsStr; 2] {
        [1, 2].map(|levels| self.above(levels).file_name().unwrap_or_default())
    }

    fn above(&self, levels: usize) -> &Path {
        self.script.ancestors().nth(levels).expect("a hook folder is two levels below its base")
    }

    fn is_powershell(&self) -> bool {
        self.script.extension().is_some()
    }
}

/// A file whose name is taken at `to` stays where it is.
fn move_back(path: PathBuf, to: PathBuf, changes: &mut Vec<Change>) -> anyhow::Result<()> {
    if path.is_dir() && !path.is_symlink() {
        for name in names_in(&path)? {
            move_back(path.join(&name), to.join(name), changes)?;
        }
    } else if !is_taken(&to) {
        changes.push(Change::Rename { path, to });
    }
    Ok(())
}

/// Sorted. A missing directory has none.
pub(super) fn names_in(directory: &Path) -> anyhow::Result<Vec<OsString>> {
    if !directory.is_dir() {
        return Ok(Vec::new());
    }
    let names = fs::read_dir(directory)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<_> =
        names.with_context(|| format!("cannot read {}", directory.display()))?;
    names.sort();
    Ok(names)
}
