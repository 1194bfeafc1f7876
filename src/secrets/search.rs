//! Finding the files that may not be read. This runs for every masked call, so it asks the system
//! for nothing but listings, and keeps out of trees that hold no secret of the project's.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::{fs, io};

use rayon::prelude::*;
use rayon::{ThreadBuilder, ThreadPoolBuilder};

use super::collect::{CollectError, is_out_of_reach};
use super::formats::{FileKind, Purpose, suggests_secrets};
use crate::model::path;
use crate::policy::{Bulk, Policies, bulk_of_path};

/// In all of one search.
pub const ENTRIES: usize = 2_000_000;
/// A denied directory may be a whole data set. Unless its name suggests secrets, only so many of its
/// entries are listed, nearest first, and so many files of no telling name are read.
const DENIED_TREE: Allowance = Allowance { entries: 2_000, files: 64 };
/// The levels of a build's output that are listed.
const GENERATED_LEVELS: usize = 2;
/// How many directories are listed at once, on several threads. Fewer would not pay for those.
const BATCH: std::ops::RangeInclusive<usize> = 64..=1024;
/// Where, in the home directory, a line such as `*.pem` is looked for.
const IN_HOME: [&str; 7] = [".ssh", ".aws", ".kube", ".docker", ".azure", ".gnupg", ".secrets"];

type Listing = io::Result<Vec<(OsString, io::Result<fs::FileType>)>>;

#[derive(Clone, Copy)]
struct Allowance {
    entries: usize,
    files: usize,
}

#[derive(Clone, Copy, Default)]
struct Circumstances {
    /// How many more levels are entered, where no line of the policy leads further.
    levels: usize,
    /// Which allowance it draws on, if it is in a denied directory.
    denied_tree: Option<usize>,
    is_generated: bool,
    is_linked: bool,
}

struct Search<'s> {
    policies: &'s Policies,
    tree: &'s str,
    pending: VecDeque<(String, Circumstances)>,
    allowances: Vec<Allowance>,
    entries: usize,
    found: Vec<(String, FileKind)>,
}

/// The regular files in the site that may not be read and may hold a secret, in order of path.
pub fn unreadable_files(
    policies: &Policies,
    home: Option<&str>,
) -> Result<Vec<(String, FileKind)>, CollectError> {
    let mut trees = Vec::from_iter(policies.trees().filter(|tree| policies.governs(tree)));
    trees.sort_unstable();
    trees.dedup();
    // A home directory is too large to walk for each call.
    let is_project = |tree: &str| {
        policies.user_tree() != Some(tree) && !home.is_some_and(|home| path::is_within(home, tree))
    };
    let mut found = Vec::new();
    for tree in trees {
        let levels = if is_project(tree) { usize::MAX } else { 0 };
        let (pending, allowances) = (VecDeque::new(), Vec::new());
        let mut search = Search { policies, tree, pending, allowances, entries: 0, found };
        search.pending.push_back((tree.to_owned(), Circumstances { levels, ..Default::default() }));
        search.run()?;
        found = search.found;
    }
    found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    found.dedup_by(|a, b| a.0 == b.0);
    Ok(found)
}

impl Search<'_> {
    fn run(&mut self) -> Result<(), CollectError> {
        while !self.pending.is_empty() {
            let batch = Vec::from_iter(self.pending.drain(..self.pending.len().min(*BATCH.end())));
            let mut listed = list_ahead(&batch).into_iter();
            for (directory, here) in batch {
                let most = here.denied_tree.map_or(usize::MAX, |at| self.allowances[at].entries);
                let listing = listed.next().flatten().unwrap_or_else(|| list(&directory, most));
                match self.visit_entries(&directory, listing, here) {
                    Err(cause) if !is_out_of_reach(&cause) => {
                        return Err(CollectError::Unreadable { path: directory, cause });
                    }
                    _ if self.entries > ENTRIES => {
                        return Err(CollectError::TooManyEntries(self.tree.to_owned()));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn visit_entries(
        &mut self,
        directory: &str,
        listing: Listing,
        here: Circumstances,
    ) -> io::Result<()> {
        let (pending, found) = (self.pending.len(), self.found.len());
        let mut child = path::join(directory, "");
        let start = child.len();
        for (name, kind) in listing? {
            self.entries += 1;
            if let Some(at) = here.denied_tree {
                spend(&mut self.allowances[at].entries);
            }
            child.truncate(start);
            child.push_str(&path::decode(&name));
            if &child[start..] == "pyvenv.cfg" && directory != self.tree {
                // A virtual environment, whatever it is called.
                self.pending.truncate(pending);
                self.found.truncate(found);
                break;
            }
            match kind {
                Ok(kind) if kind.is_file() => self.visit_file(&child, here),
                Ok(kind) if kind.is_dir() => self.visit_directory(&child, here),
                Ok(kind) if kind.is_symlink() => self.visit_link(&child, here),
                // Reading a pipe would block, or take what was meant for another program.
                _ => {}
            }
        }
        Ok(())
    }

    fn is_denied(&self, path: &str, is_directory: bool, here: Circumstances) -> bool {
        here.denied_tree.is_some() || self.policies.denies_reading_entry(path, is_directory)
    }

    fn relative<'p>(&self, path: &'p str) -> &'p str {
        path::relative_to(path, self.tree).unwrap_or(path)
    }

    fn visit_file(&mut self, file: &str, here: Circumstances) {
        if !self.is_denied(file, false, here) {
            return;
        }
        let Some(kind) = FileKind::of(self.relative(file)) else { return };
        let is_wanted = kind.purpose == Purpose::Secrets
            || here
                .denied_tree
                .is_none_or(|at| !here.is_generated && spend(&mut self.allowances[at].files));
        if is_wanted {
            self.found.push((file.to_owned(), kind));
        }
    }

    fn visit_directory(&mut self, directory: &str, here: Circumstances) {
        let relative = self.relative(directory);
        let name = path::file_name(relative);
        let bulk = match name {
            ".git" | ".hg" | ".jj" | ".svn" => Some(Bulk::Dependencies),
            _ => bulk_of_path(&relative.to_ascii_lowercase()),
        };
        let mut inside = here;
        let mut levels = if IN_HOME.contains(&relative) { usize::MAX } else { here.levels };
        if self.is_denied(directory, true, here) {
            let is_for_secrets = bulk.is_none() && suggests_secrets(name);
            if is_for_secrets || here.denied_tree.is_none() {
                let entries = if is_for_secrets { usize::MAX } else { DENIED_TREE.entries };
                (levels, inside.denied_tree) = (usize::MAX, Some(self.allowances.len()));
                self.allowances.push(Allowance { entries, ..DENIED_TREE });
            }
        }
        match bulk {
            Some(Bulk::Dependencies) => levels = 0,
            Some(Bulk::Generated) => {
                (levels, inside.is_generated) = (levels.min(GENERATED_LEVELS), true);
            }
            None => {}
        }
        let is_spent = inside.denied_tree.is_some_and(|at| self.allowances[at].entries == 0);
        let is_led_into = || inside.denied_tree.is_none() && self.policies.leads_into(directory);
        if levels > 0 && !is_spent || is_led_into() {
            inside.levels = levels.saturating_sub(1);
            self.pending.push_back((directory.to_owned(), inside));
        }
    }

    /// Only a link that the policy is about is followed, and no link to a directory behind another.
    fn visit_link(&mut self, link: &str, here: Circumstances) {
        let is_denied = self.is_denied(link, false, here) || self.is_denied(link, true, here);
        if !is_denied && !self.policies.leads_into(link) {
            return;
        }
        match fs::metadata(path::to_os(link)) {
            Ok(target) if target.is_file() => self.visit_file(link, here),
            Ok(target) if target.is_dir() && !here.is_linked => {
                self.visit_directory(link, Circumstances { is_linked: true, ..here });
            }
            _ => {}
        }
    }
}

fn list(directory: &str, most: usize) -> Listing {
    let entries = fs::read_dir(path::to_os(directory))?.take(most.min(ENTRIES + 1));
    entries.map(|entry| entry.map(|entry| (entry.file_name(), entry.file_type()))).collect()
}

/// The listings of a large batch, except where an allowance decides how much is read.
fn list_ahead(batch: &[(String, Circumstances)]) -> Vec<Option<Listing>> {
    if !BATCH.contains(&batch.len()) {
        return Vec::new();
    }
    let list_whole = |(directory, here): &(String, Circumstances)| {
        here.denied_tree.is_none().then(|| list(directory, usize::MAX))
    };
    // The threads end here, because `run` may fork.
    let listed = ThreadPoolBuilder::new().build_scoped(ThreadBuilder::run, |pool| {
        pool.install(|| batch.par_iter().map(list_whole).collect())
    });
    listed.unwrap_or_default()
}

/// Takes one, if there is one left.
fn spend(left: &mut usize) -> bool {
    left.checked_sub(1).map(|rest| *left = rest).is_some()
}
