//! The rules that keep the guard running. No line lifts one, and no setting exempts from one.
//!
//! Each becomes patterns, in lists apart from a policy's own: finding where the files' links lead
//! takes system calls, which only a call that writes should pay for.

use std::sync::LazyLock;
use std::{env, fs};

use rustc_hash::FxHashMap;

use super::fold::{self, fold};
use super::list::PatternList;
use super::rules::{Extent, PATH_BYTES, Source, steps};
use super::{GuardFiles, POLICY_NAMES, Query, SETTINGS_NAME, user_policy};
use crate::model::environment::Environment;
use crate::model::limits::{self, Deadline};
use crate::model::path;
use crate::model::value::is_known;
use crate::workspace::{Kind, Workspace};

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;

const PROGRAM_ENDINGS: &[&str] =
    if cfg!(windows) { &[".exe", ".com", ".cmd", ".bat", ".ps1"] } else { &[""] };

/// What a built-in rule says, as evidence.
pub type Reason = &'static str;

const POLICY: Reason = "the policy is read-only";
pub const HOOKS: Reason = "hooks and their settings are read-only";
const GUARD: Reason = "the guard itself is read-only";

/// Names that only git may write, anywhere in a workspace.
pub static GIT_ONLY: LazyLock<PatternList<Reason>> =
    LazyLock::new(|| [(".git", "only git changes .git")].into_iter().collect());

/// What git, its extensions and the guard keep at the top of `.git`.
const GITS_OWN: &str = "\
    *head *.lock annex auto_merge bisect_* branches common commondir config* description \
    fsmonitor* gc.* git-crypt gitdir hooks index* info lfs logs merge_* modules notes_merge* \
    objects packed-refs rebase-* refs reftable remotes rr-cache sequencer shallow sharedindex.* \
    shellfence* svn worktrees";
/// How the names of loose files end that git never reads there.
const NOTES: [&str; 6] = [".md", ".txt", ".json", ".log", ".patch", ".diff"];

/// Whether a folded relative path is one that another tool keeps in `.git`, and git never reads.
pub fn is_guest_of_git(relative: &str, query: &Query<'_>) -> bool {
    static OWN: LazyLock<PatternList<()>> =
        LazyLock::new(|| GITS_OWN.split(' ').map(|name| (name, ())).collect());
    let is_git = |name: &str| name.eq_ignore_ascii_case(".git");
    let mut inside = relative.split('/').skip_while(|name| !is_git(name)).skip(1).peekable();
    let Some(top) = inside.next() else { return false };
    let is_folder = query.is_directory || inside.peek().is_some();
    is_known(top)
        && (is_folder || NOTES.iter().any(|ending| top.ends_with(ending)))
        && OWN.of_name(top).is_none()
        && !inside.any(is_git)
}

/// A view of the disk from a directory that has no link in its path.
pub fn disk(anchor: &str) -> Workspace {
    Workspace::new(anchor, Deadline::after(limits::TIME))
}

/// Absolute paths, each with all that is below it.
#[derive(Debug)]
pub struct Files(PatternList<(String, Reason)>);

impl Files {
    /// What a call may not read by name.
    pub fn unreadable(policies: impl Iterator<Item = String>) -> Self {
        Self::new(policies.map(|file| (file, "the policy file is not readable")).collect())
    }

    /// What no call may write in a root. Only a workspace has `hooks`, and settings.
    pub fn of_root(root: &str, sources: &[Source], hooks: Option<GuardFiles>) -> Self {
        let mut found = Finder::new(root);
        sources.iter().for_each(|source| found.add(&source.path, POLICY));
        found.add_spelling(&path::join(root, super::kept::FOLDER), POLICY);
        // Windows looks for a program in the working directory first.
        if cfg!(windows) && hooks.is_some() {
            found.add_program(root);
        }
        let rows = hooks.map(|hooks| {
            [
                (&POLICY_NAMES[..], POLICY),
                (&[SETTINGS_NAME], "the guard's settings are read-only"),
                (hooks.in_root, HOOKS),
            ]
        });
        for (names, reason) in rows.into_iter().flatten() {
            names.iter().for_each(|name| found.add(&path::join(root, name), reason));
        }
        Self::new(found.files)
    }

    /// What no call may write outside the roots.
    pub fn of_user(environment: &Environment, hooks: GuardFiles) -> Self {
        // The hook may name a link to the binary.
        let binaries = env::args_os().next().map(Into::into).into_iter().chain(env::current_exe());
        let rows: [(Vec<String>, Reason); 4] = [
            (hooks.in_home.iter().filter_map(|file| environment.expand(file)).collect(), HOOKS),
            (Vec::from_iter(user_policy(environment)), POLICY),
            (Vec::from_iter(environment.state_directory()), "the guard's log is read-only"),
            (binaries.filter(|it| it.is_absolute()).map(|it| path::from_os(&it)).collect(), GUARD),
        ];
        let home = environment.home().map(|home| path::normalize(&home).into_owned());
        let real_home = home.as_deref().map(|home| disk("/").resolve(home, true).path);
        let mut found = Finder::new(real_home.as_deref().unwrap_or("/"));
        for (files, reason) in rows {
            files.iter().for_each(|file| found.add(file, reason));
        }
        // Hooks start the first program of that name on the PATH.
        for folder in env::split_paths(&environment.get("PATH").unwrap_or_default()) {
            if folder.is_absolute() {
                found.add_program(&path::from_os(&folder));
            }
        }
        Self::new(found.files)
    }

    fn new(files: Vec<(String, Reason)>) -> Self {
        // The last pattern wins, and the first reason should.
        let files = files.into_iter().rev().filter(|file| file.0.len() <= PATH_BYTES);
        Self(files.map(|file| (literal_pattern(&fold(&file.0)), file)).collect())
    }

    /// The rule for a folded path, if it is one of these files or, for the whole path, below one.
    pub fn covering(&self, path: &str, extent: Extent) -> Option<Reason> {
        self.0.find(path, extent).map(|file| file.1)
    }

    /// The rule against writing a folded path, or removing a directory that holds one of the files.
    pub fn forbids(&self, path: &str, query: &Query<'_>) -> Option<Reason> {
        let is_held = |(file, _): &&(String, Reason)| {
            fold::relative_to(&fold(file), path).is_some()
                && fs::symlink_metadata(path::to_os(file)).is_ok()
        };
        self.covering(path, Extent::WholePath)
            .or_else(|| Some(query.removal.then(|| self.0.values().iter().rfind(is_held))??.1))
    }
}

/// The pattern that matches an absolute path and no other.
fn literal_pattern(path: &str) -> String {
    let mut pattern = String::with_capacity(path.len() + 1);
    pattern.push('/');
    for c in path.trim_start_matches('/').chars() {
        pattern.extend(matches!(c, '*' | '?' | '[' | ']' | '\\').then_some('\\'));
        pattern.push(c);
    }
    pattern
}

/// Collects every path by which some files can be changed.
struct Finder<'a> {
    /// A directory with no link in its path.
    anchor: &'a str,
    disk: Workspace,
    /// Most of the files share a directory, which is looked up once.
    kinds: FxHashMap<String, Option<Kind>>,
    files: Vec<(String, Reason)>,
}

impl<'a> Finder<'a> {
    fn new(anchor: &'a str) -> Self {
        Self { anchor, disk: disk(anchor), kinds: FxHashMap::default(), files: Vec::new() }
    }

    /// Whether a normal path goes through a link, or is a directory and so may hold one.
    fn may_lead_elsewhere(&mut self, file: &str) -> bool {
        let rest = path::relative_to(file, self.anchor).unwrap_or(file.trim_start_matches('/'));
        for (steps_so_far, _) in steps(rest, Extent::WholePath) {
            let above = &file[..file.len() - rest.len() + steps_so_far.len()];
            let look_up =
                || Some(fs::symlink_metadata(path::to_os(above)).ok()?.file_type().into());
            match *self.kinds.entry(above.to_owned()).or_insert_with(look_up) {
                Some(Kind::Directory) => {}
                kind => return kind == Some(Kind::Link),
            }
        }
        true
    }

    /// Adds a file, every link on the way to its contents, and for a directory with a final `/`
    /// the targets of the links in it.
    fn add(&mut self, file: &str, reason: Reason) {
        let mut next = path::normalize(file).into_owned();
        self.add_spelling(&next, reason);
        if !self.may_lead_elsewhere(&next) {
            return;
        }
        for _ in 0..MAX_LINKS {
            let found = self.disk.resolve(&next, false);
            if found.path != next {
                self.add_spelling(&found.path, reason);
            }
            if found.kind == Some(Kind::Directory) && file.ends_with('/') {
                for (name, kind) in self.disk.children(&found.path) {
                    if kind == Kind::Link {
                        self.add(&path::join(&found.path, &name), reason);
                    }
                }
            }
            let is_link = found.kind == Some(Kind::Link);
            let Some(target) = is_link.then(|| self.disk.link_target(&found.path)).flatten() else {
                break;
            };
            next = path::join(path::parent(&found.path), &target);
            self.add_spelling(&next, reason);
        }
    }

    /// Adds each file in `folder` that the name `shellfence` could start.
    fn add_program(&mut self, folder: &str) {
        for ending in PROGRAM_ENDINGS {
            self.add_spelling(&path::join(folder, &format!("shellfence{ending}")), GUARD);
        }
    }

    fn add_spelling(&mut self, file: &str, reason: Reason) {
        self.files.push((path::normalize(file).into_owned(), reason));
    }
}
