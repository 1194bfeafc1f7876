//! The one walker. It reads directories itself, because `ignore`'s sees only the disk and compiles
//! every ignore file that it meets, which costs more than a whole call may.

use std::rc::Rc;

use super::super::listing::Listing;
use crate::model::limits::Limit;
use crate::model::path;
use crate::workspace::{Kind, RealPath, Workspace};

/// Directories that tools fill. They can be huge, and hold no project of the user's.
const STORES: &str = ".git node_modules site-packages __pycache__ .cache .cargo .rustup .npm .m2";
const KERNEL_TREES: [&str; 2] = ["/proc", "/sys"];

/// Which symbolic links a walk goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Follow {
    Never,
    Root,
    Always,
}

/// Something that a walk has reached.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'e> {
    /// Where it really is: absolute, after every link that the walk followed.
    pub path: &'e str,
    /// The same, for what needs links resolved.
    pub real: &'e RealPath<'static>,
    /// The real path of the root, followed by `relative`.
    pub walked: &'e str,
    /// The way from the root. Empty for the root itself.
    pub relative: &'e str,
    /// The root as the program was given it.
    pub root: &'e str,
    pub name: &'e str,
    /// `Link` only for one that is not followed or leads nowhere.
    pub kind: Kind,
    pub depth: usize,
}

impl Entry<'_> {
    pub fn is_directory(&self) -> bool {
        self.kind == Kind::Directory
    }

    /// The path as programs print it.
    pub fn spelled(&self) -> String {
        self.spelling().concat()
    }

    /// The same in parts.
    pub fn spelling(&self) -> [&str; 3] {
        let joined = self.depth == 0 || self.root.is_empty() || self.root.ends_with('/');
        [self.root, if joined { "" } else { "/" }, self.relative]
    }
}

/// A directory that is being gone through.
struct Level {
    path: RealPath<'static>,
    /// The length of the directory's own walked path.
    walked: usize,
    listing: Rc<Listing>,
    /// The places in `listing` of what is left, last first.
    pending: Vec<usize>,
}

/// Goes through a tree as the call will find it: parents first, files before directories.
pub struct Walk<'w> {
    workspace: &'w Workspace,
    root: &'w str,
    root_length: usize,
    follow: Follow,
    max_depth: usize,
    levels: Vec<Level>,
    path: RealPath<'static>,
    walked: String,
    /// The root's kind, until the root has been given.
    first: Option<Kind>,
    /// The entry given last is a directory that is still to be entered.
    descend: bool,
}

impl<'w> Walk<'w> {
    /// A walk from the absolute path `root`, which the program was given as `written`.
    pub fn new(workspace: &'w Workspace, root: &str, written: &'w str, follow: Follow) -> Self {
        let mut found = workspace.resolve(root, follow != Follow::Never);
        if found.kind.is_none() && follow != Follow::Never {
            found = workspace.resolve(root, false);
        }
        Self {
            workspace,
            root: written,
            root_length: found.path.trim_end_matches('/').len(),
            follow,
            max_depth: usize::MAX,
            levels: Vec::new(),
            walked: found.path.to_string(),
            path: found.path.into_static(),
            first: found.kind,
            descend: false,
        }
    }

    pub fn with_max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// Leaves out what is in the directory that was given last.
    pub fn skip_directory(&mut self) {
        self.descend = false;
    }

    /// Enters the directory that was given last, which is not known to be under a policy. If it
    /// is under one of `policy_names` after all, it joins `guarded`. If not, and the walk only
    /// `skims`, just the entries that may lead to a policy are given. Returns whether all are.
    pub fn scout(&mut self, guarded: &mut Vec<String>, policy_names: &[&str], skims: bool) -> bool {
        if !self.descend {
            return true;
        }
        let is_store = STORES.split(' ').any(|name| name == path::file_name(&self.path));
        if skims && is_store || KERNEL_TREES.contains(&&*self.path) {
            self.descend_towards(guarded);
            return false;
        }
        let listing = self.workspace.listing(&self.path);
        // A linked work tree, whose `.git` is a file, has its main checkout's policy.
        let is_sign =
            |name: &str, kind| policy_names.contains(&name) || name == ".git" && kind == Kind::File;
        let has_policy = |directory: &str| {
            policy_names.iter().chain(&[".git"]).any(|name| {
                self.workspace
                    .kind(&path::join(directory, name))
                    .is_some_and(|it| is_sign(name, it))
            })
        };
        // The root, and what a link leads to, have ancestors that the walk has not seen.
        let has_jumped = self.levels.last().is_none_or(|up| up.path != path::parent(&self.path));
        let is_guarded = listing.iter().any(|(name, kind)| is_sign(name, kind))
            || has_jumped && path::ancestors(&self.path).any(has_policy);
        let is_whole = is_guarded || !skims || self.workspace.has_made_in(&self.path);
        let follows = self.follow == Follow::Always;
        guarded.extend(is_guarded.then(|| self.path.to_string()));
        self.descend = false;
        self.enter(listing, |kind| is_whole || follows && kind == Kind::Link);
        is_whole
    }

    /// Enters the directory that was given last without reading it: the walk goes only towards
    /// those of `goals` that lie below it, and to what the call has made there.
    fn descend_towards(&mut self, goals: &[String]) {
        self.descend = false;
        let made = self.workspace.made_below(&self.path);
        let mut names: Vec<_> = (goals.iter().chain(made.iter().map(|(made, _)| made)))
            .filter_map(|goal| path::relative_to(goal, &self.path)?.split('/').next())
            .filter(|name| !name.is_empty())
            .collect();
        names.sort_unstable();
        names.dedup();
        let with_kind =
            |name| Some((name, self.workspace.resolve(&path::join(&self.path, name), false).kind?));
        let listing = names.into_iter().filter_map(with_kind).collect();
        self.enter(Rc::new(listing), |_| true);
    }

    /// The next entry. A missing root gives none, and an unreadable directory is empty.
    pub fn advance(&mut self) -> Result<Option<Entry<'_>>, Limit> {
        if let Some(kind) = self.first.take() {
            return Ok(Some(self.give(kind, None)));
        }
        if std::mem::take(&mut self.descend) {
            self.enter(self.workspace.listing(&self.path), |_| true);
        }
        while let Some(level) = self.levels.last_mut() {
            self.workspace.deadline().check()?;
            let Some(index) = level.pending.pop() else {
                self.levels.pop();
                continue;
            };
            let (name, mut kind) = level.listing.entry(index);
            self.walked.truncate(level.walked);
            self.walked.extend(["/", name]);
            self.path.set_to_child(&level.path, name);
            let name_start = level.walked + 1;
            if kind == Kind::Link && self.follow == Follow::Always {
                let target = self.workspace.resolve(&self.path, true);
                if self.levels.iter().any(|level| level.path == target.path) {
                    continue;
                }
                if let Some(target_kind) = target.kind {
                    (self.path, kind) = (target.path.into_static(), target_kind);
                }
            }
            return Ok(Some(self.give(kind, Some(name_start))));
        }
        Ok(None)
    }

    fn give(&mut self, kind: Kind, name_start: Option<usize>) -> Entry<'_> {
        let depth = self.levels.len();
        self.descend = kind == Kind::Directory && depth < self.max_depth;
        Entry {
            path: &self.path,
            real: &self.path,
            walked: &self.walked,
            relative: self.walked.get(self.root_length + 1..).unwrap_or(""),
            root: self.root,
            name: name_start.map_or_else(|| path::file_name(self.root), |at| &self.walked[at..]),
            kind,
            depth,
        }
    }

    /// Goes on to the directories in `listing`, and before them to the other entries that it `gives`.
    fn enter(&mut self, listing: Rc<Listing>, gives: impl Fn(Kind) -> bool) {
        let backwards = || (0..listing.len()).rev().map(|index| (index, listing.entry(index).1));
        let directories = backwards().filter(|&(_, kind)| kind == Kind::Directory);
        let others = backwards().filter(|&(_, kind)| kind != Kind::Directory && gives(kind));
        let pending = directories.chain(others).map(|(index, _)| index).collect();
        let walked = self.walked.trim_end_matches('/').len();
        self.levels.push(Level { path: self.path.clone(), walked, listing, pending });
    }
}
