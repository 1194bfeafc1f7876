//! The one walker. It reads directories itself, because `ignore`'s sees only the disk and compiles
//! every ignore file that it meets, which costs more than a whole call may.

use std::fs;
use std::ops::{Bound, Range};

use crate::model::limits::Limit;
use crate::model::path;
use crate::workspace::{Kind, NewEntry, RealPath, Workspace};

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
        let joined = self.depth == 0 || self.root.is_empty() || self.root.ends_with('/');
        [self.root, if joined { "" } else { "/" }, self.relative].concat()
    }
}

/// A directory that is being gone through.
#[derive(Default)]
struct Level {
    path: RealPath<'static>,
    /// The length of the directory's own walked path.
    walked: usize,
    names: String,
    /// What is left, last first, with each name as a range of `names`.
    children: Vec<(Range<usize>, Kind)>,
}

impl Level {
    fn add(&mut self, name: &str, kind: Kind) {
        self.children.push((self.names.len()..self.names.len() + name.len(), kind));
        self.names.push_str(name);
    }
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
        let mut level = self.read_directory();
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
        let is_guarded =
            level.children.iter().any(|(name, kind)| is_sign(&level.names[name.clone()], *kind))
                || has_jumped && path::ancestors(&self.path).any(has_policy);
        let is_whole = is_guarded || !skims || self.workspace.has_made_in(&self.path);
        if !is_whole {
            let follows = self.follow == Follow::Always;
            level.children.retain(|it| it.1 == Kind::Directory || follows && it.1 == Kind::Link);
        }
        guarded.extend(is_guarded.then(|| self.path.to_string()));
        self.descend = false;
        self.enter(level);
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
        let mut level = Level::default();
        for name in names {
            if let Some(kind) = self.workspace.resolve(&path::join(&self.path, name), false).kind {
                level.add(name, kind);
            }
        }
        self.enter(level);
    }

    /// The next entry. A missing root gives none, and an unreadable directory is empty.
    pub fn advance(&mut self) -> Result<Option<Entry<'_>>, Limit> {
        if let Some(kind) = self.first.take() {
            return Ok(Some(self.give(kind, None)));
        }
        if std::mem::take(&mut self.descend) {
            self.enter(self.read_directory());
        }
        while let Some(level) = self.levels.last_mut() {
            self.workspace.deadline().check()?;
            let Some((name, mut kind)) = level.children.pop() else {
                self.levels.pop();
                continue;
            };
            let name = &level.names[name];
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

    fn enter(&mut self, mut level: Level) {
        let names = level.names.as_bytes();
        let key = |(name, kind): &(Range<usize>, Kind)| {
            (*kind == Kind::Directory, &names[name.start..name.end])
        };
        level.children.sort_unstable_by(|a, b| key(b).cmp(&key(a)));
        level.path = self.path.clone();
        level.walked = self.walked.trim_end_matches('/').len();
        self.levels.push(level);
    }

    fn read_directory(&self) -> Level {
        let mut level = Level::default();
        if self.workspace.has_made_in(&self.path) {
            for (name, kind) in self.workspace.children(&self.path) {
                level.add(&name, kind);
            }
            return level;
        }
        for entry in fs::read_dir(path::to_os(&self.path)).into_iter().flatten().flatten() {
            let kind = entry.file_type().map_or(Kind::Other, Kind::from);
            level.add(&path::decode(&entry.file_name()), kind);
        }
        level
    }
}

impl Workspace {
    /// Whether a resolved directory will hold anything that is not on disk yet.
    pub fn has_made_in(&self, directory: &str) -> bool {
        let made = self.made.borrow();
        if made.is_empty() {
            return false;
        }
        let prefix = path::join(directory, "");
        let mut below = made.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
        below.next().is_some_and(|(path, _)| path.starts_with(&prefix))
            || path::ancestors(directory).any(|above| {
                matches!(made.get(above), Some(NewEntry::Copy(_) | NewEntry::HardLink(_)))
            })
    }
}
