//! Finding the directories that have a policy.

use std::fs;
use std::io::ErrorKind;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::built_in::{Files, disk};
use super::fold::fold;
use super::kept::Kept;
use super::load::read_text;
use super::reading::Place;
use super::root::{Role, Root};
use super::rules::{PATH_BYTES, Rules, Source};
use super::{GuardFiles, POLICY_NAMES, PolicyError, Site, user_policy};
use crate::model::environment::Environment;
use crate::model::path;

/// The one policy name that stays readable, as it does in Cline.
const READABLE_NAME: &str = ".clineignore";

/// A directory's active policy.
struct Found {
    /// The directory that holds it: for a linked worktree, the main checkout.
    holder: String,
    name: &'static str,
    is_link: bool,
}

/// What it means that a directory cannot be searched for a policy.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Barred {
    /// The host works there, so a policy may be hidden.
    IsAnError,
    HasNoPolicy,
}

/// The first of the policy names that exists in `directory`.
fn policy_in(directory: &str, barred: Barred) -> Result<Option<Found>, PolicyError> {
    for name in POLICY_NAMES {
        let file = path::join(directory, name);
        match fs::symlink_metadata(path::to_os(&file)) {
            Ok(metadata) => {
                let is_link = metadata.is_symlink();
                return Ok(Some(Found { holder: directory.to_owned(), name, is_link }));
            }
            Err(error) if error.kind() == ErrorKind::PermissionDenied => match barred {
                Barred::IsAnError => {
                    return Err(PolicyError::unreadable(&path::shown(&file), &error));
                }
                Barred::HasNoPolicy => break,
            },
            Err(_) => {}
        }
    }
    Ok(None)
}

/// The policy of the checkout that `directory` is a linked worktree of.
fn policy_of_main_checkout(directory: &str) -> Option<Found> {
    let follow = |from: &str, to: &str| {
        let target = path::join(from, &path::from_native(to.trim()));
        disk("/").resolve(&target, true).path.into_owned()
    };
    let pointer = read_text(&path::join(directory, ".git")).ok()?;
    let private = follow(directory, pointer.strip_prefix("gitdir:")?);
    // A submodule has a `.git` file too, but no `commondir`.
    let common = follow(&private, &read_text(&path::join(&private, "commondir")).ok()?);
    let main = path::parent(&common);
    or_copy(main, policy_in(main, Barred::HasNoPolicy).ok()?)
}

fn policy_for(directory: &str, barred: Barred) -> Result<Option<Found>, PolicyError> {
    if path::is_above_volumes(directory) {
        return Ok(None);
    }
    let found = policy_in(directory, barred)?;
    if found.as_ref().is_some_and(|found| found.name == POLICY_NAMES[0]) {
        return Ok(found);
    }
    Ok(match fs::metadata(path::to_os(&path::join(directory, ".git"))) {
        Ok(git) if git.is_dir() => or_copy(directory, found),
        Ok(_) => found.or_else(|| policy_of_main_checkout(directory)),
        Err(_) => found,
    })
}

/// On a commit from before the policy its copy holds, also over a name that it had outranked.
fn or_copy(directory: &str, found: Option<Found>) -> Option<Found> {
    let rank = POLICY_NAMES.iter().position(|&it| found.as_ref().is_some_and(|f| f.name == it));
    let kept = Kept::at(directory);
    let name = kept.policy_among(&POLICY_NAMES[..rank.unwrap_or(POLICY_NAMES.len())]);
    let name = name.filter(|name| kept.stands_in_for(name));
    name.map(|name| Found { holder: kept.holder(), name, is_link: false }).or(found)
}

/// The roots above each directory that has been asked about, outermost first.
type Lookups = FxHashMap<String, Arc<[Arc<Root>]>>;

#[derive(Debug, Default)]
pub struct Roots {
    /// The site's, with the main one first, and then the user's own.
    pub of_site: Vec<Root>,
    /// Trees in which no further policy file is read.
    settled: Vec<String>,
    /// Directories whose policy, if any, is in `of_site`.
    searched: FxHashSet<String>,
    elsewhere: Mutex<Lookups>,
    home: Option<String>,
    guard_files: GuardFiles,
}

impl Roots {
    /// `stand_in` is taken for the policy of the site's first root.
    pub fn find(
        site: &Site,
        environment: &Environment,
        guard_files: GuardFiles,
        mut stand_in: Option<Source>,
    ) -> Result<Self, PolicyError> {
        let home = environment.home().map(|home| path::normalize(&home).into_owned());
        let mut roots = Self { home, guard_files, ..Self::default() };
        let named = spellings(site.roots.iter());
        let working = spellings(site.directories.iter().filter(|cwd| !site.roots.contains(cwd)));
        let mut with_policy = Vec::new();
        for start in &named {
            let innermost = roots.search_from(start, &[], &mut stand_in)?;
            with_policy.extend(innermost.filter(|directory| *directory == start.written));
            roots.settled.push(start.written.clone());
        }
        for start in &working {
            let innermost = roots.search_from(start, &with_policy, &mut None)?;
            roots.settled.extend(innermost.map(str::to_owned));
        }
        for start in if named.is_empty() { &working } else { &named } {
            roots.add_bare(start);
        }
        roots.add_home(environment)?;
        Ok(roots)
    }

    /// Adds the policies at and above `start`, and returns the innermost directory that has one.
    /// `named` are the named roots that have a policy of their own.
    fn search_from<'s>(
        &mut self,
        start: &'s Spelled,
        named: &[&str],
        stand_in: &mut Option<Source>,
    ) -> Result<Option<&'s str>, PolicyError> {
        let mut innermost = None;
        for directory in path::ancestors(&start.written).filter(|it| it.len() <= PATH_BYTES) {
            if self.searched.insert(directory.to_owned()) {
                let is_nested = named.iter().any(|root| path::is_within(directory, root));
                self.search(directory, start.written == start.real, is_nested, stand_in.take())?;
            }
            let is_here = |root: &Root| root.relative(&fold(directory)) == Some("");
            innermost = innermost.or(self.of_site.iter().any(is_here).then_some(directory));
        }
        Ok(innermost)
    }

    fn search(
        &mut self,
        directory: &str,
        is_real: bool,
        is_nested: bool,
        stand_in: Option<Source>,
    ) -> Result<(), PolicyError> {
        // Below a named root's policy only a linked worktree is a root, being a workspace of its own.
        if is_nested && policy_of_main_checkout(directory).is_none() {
            return Ok(());
        }
        let absent =
            || Found { holder: directory.to_owned(), name: POLICY_NAMES[0], is_link: false };
        let found = policy_for(directory, Barred::IsAnError)?;
        let Some(found) = found.or_else(|| stand_in.is_some().then(absent)) else { return Ok(()) };
        let real = if is_real { directory } else { &disk("/").resolve(directory, true).path };
        let at = self.of_site.iter().position(|root| root.path == real);
        if at.is_none() {
            let is_main = self.of_site.is_empty();
            self.of_site.push(self.open(real, &found, is_main, stand_in)?);
        }
        let at = at.unwrap_or(self.of_site.len() - 1);
        self.of_site[at].add_spelling(directory);
        Ok(())
    }

    fn open(
        &self,
        directory: &str,
        found: &Found,
        is_main: bool,
        stand_in: Option<Source>,
    ) -> Result<Root, PolicyError> {
        let file = path::join(&found.holder, found.name);
        let source = match stand_in {
            Some(source) => source,
            None if is_main => Source::read(found.name, file.clone())?,
            None => Source::read(&path::shown(&file), file.clone())?,
        };
        let rules = Rules::load(source, Place { root: &found.holder, home: self.home.as_deref() })?;
        let mut root = Root::new(directory, Role::Workspace, rules, self.guard_files);
        if found.name != READABLE_NAME {
            let has_target = found.is_link || !path::is_within(&file, directory);
            let target = has_target.then(|| disk("/").resolve(&file, true).path.into_owned());
            root.unreadable = Some(Files::unreadable(target.into_iter().chain([file])));
        }
        Ok(root)
    }

    fn add_bare(&mut self, start: &Spelled) {
        if let Some(root) = self.of_site.iter_mut().find(|root| root.path == start.real) {
            return root.add_spelling(&start.written);
        }
        let owns_git = !self.of_site.iter().any(|root| path::is_within(&start.real, &root.path));
        let role = Role::Bare { owns_git };
        let mut root = Root::new(&start.real, role, Rules::default(), self.guard_files);
        root.add_spelling(&start.written);
        self.of_site.push(root);
    }

    fn add_home(&mut self, environment: &Environment) -> Result<(), PolicyError> {
        let (Some(home), Some(file)) = (&self.home, user_policy(environment)) else {
            return Ok(());
        };
        if fs::symlink_metadata(path::to_os(&file)).is_err() {
            return Ok(());
        }
        let place = Place { root: home, home: Some(home) };
        let rules = Rules::load(Source::read(&path::shown(&file), file.clone())?, place)?;
        let real = disk("/").resolve(home, true).path;
        let mut root = Root::new(&real, Role::Home, rules, self.guard_files);
        root.add_spelling(home);
        self.of_site.push(root);
        Ok(())
    }

    /// Whether every policy that governs `path`, or anything below it, is already loaded.
    pub fn is_settled(&self, path: &str) -> bool {
        self.settled.iter().any(|tree| path::is_within(path, tree))
    }

    pub fn found_elsewhere(&self) -> bool {
        self.lookups().values().any(|roots| !roots.is_empty())
    }

    /// The roots at and above `directory` that are not the site's. Each directory is searched once.
    pub fn above(&self, directory: &str) -> Result<Arc<[Arc<Root>]>, PolicyError> {
        let mut lookups = self.lookups();
        if let Some(roots) = lookups.get(directory) {
            return Ok(Arc::clone(roots));
        }
        let mut roots: Arc<[Arc<Root>]> = Arc::default();
        let mut inward: Vec<_> = path::ancestors(directory).collect();
        while let Some(above) = inward.pop() {
            if let Some(known) = lookups.get(above) {
                roots = Arc::clone(known);
                continue;
            }
            if !self.searched.contains(above) && !path::is_above_volumes(above) {
                if !path::to_os(above).is_dir() {
                    break;
                }
                if let Some(found) = policy_for(above, Barred::HasNoPolicy)? {
                    let root = Arc::new(self.open(above, &found, false, None)?);
                    roots = roots.iter().cloned().chain([root]).collect();
                }
            }
            lookups.insert(above.to_owned(), Arc::clone(&roots));
        }
        lookups.insert(directory.to_owned(), Arc::clone(&roots));
        Ok(roots)
    }

    fn lookups(&self) -> MutexGuard<'_, Lookups> {
        self.elsewhere.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One way to write a directory of the site.
struct Spelled {
    written: String,
    real: String,
}

/// Each directory with its links resolved, and then as written if that differs.
fn spellings<'s>(directories: impl Iterator<Item = &'s String>) -> Vec<Spelled> {
    let mut all: Vec<Spelled> = Vec::new();
    for directory in directories {
        let written = path::normalize(directory);
        if all.iter().any(|known| known.written == written) {
            continue;
        }
        let resolved_above = all.iter().find(|known| path::is_within(directory, &known.real));
        let real =
            disk(resolved_above.map_or("/", |known| &known.real)).resolve(directory, true).path;
        all.push(Spelled { written: real.to_string(), real: real.to_string() });
        if written != real {
            all.push(Spelled { written: written.into_owned(), real: real.into_owned() });
        }
    }
    all
}
