//! The ignore files that `rg`, `fd` and `ag` obey, read as a walk comes to need them.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Entry, Globs, MayRead};
use crate::model::path;
use crate::workspace::Workspace;

/// Which ignore files a program reads.
#[derive(Clone, Debug, Default)]
pub struct IgnoreSources<'a> {
    /// Looked for in each directory, strongest first.
    pub names: Vec<&'a str>,
    /// Weaker than `names`, and read only inside a repository, up to its top.
    pub git_names: Vec<&'a str>,
    /// `git_names` count outside a repository too.
    pub outside_git: bool,
    /// Directories above the root are looked at too.
    pub parents: bool,
    /// The home and configuration directories, if git's global ignore file counts.
    pub global: Option<(&'a str, &'a str)>,
    /// The texts of files named on the command line, which are the weakest.
    pub named: Vec<&'a str>,
    /// What `named` and the global file are relative to.
    pub cwd: &'a str,
    /// Absolute paths that the call rewrites before the walk, with what they will hold.
    pub rewritten: Vec<(String, String)>,
}

struct Directory {
    path: String,
    /// One for each of `names`, then one for each of `git_names`.
    files: Vec<Globs>,
    is_repository: bool,
    parent: Option<Rc<Directory>>,
}

pub struct IgnoreFiles<'a> {
    workspace: &'a Workspace,
    sources: IgnoreSources<'a>,
    named: Globs,
    global: OnceCell<Globs>,
    directories: RefCell<FxHashMap<String, Rc<Directory>>>,
}

impl<'a> IgnoreFiles<'a> {
    pub fn new(workspace: &'a Workspace, sources: IgnoreSources<'a>) -> Self {
        let named = Globs::from_lines(sources.named.iter().flat_map(|text| text.lines()));
        Self { workspace, sources, named, global: OnceCell::new(), directories: RefCell::default() }
    }

    /// True if `entry` is ignored, false if a `!` line brings it back. An ignore file that may
    /// not be read counts as empty.
    pub fn matched(&self, entry: &Entry<'_>, may_read: &mut MayRead<'_>) -> Option<bool> {
        let sources = &self.sources;
        let matched = |globs: &Globs, base: &str| {
            let relative = path::relative_to(entry.walked, base).unwrap_or(entry.relative);
            globs.matched(relative, entry.is_directory())
        };
        let nearest = self.directory(path::parent(entry.walked), may_read);
        let all = || std::iter::successors(Some(&*nearest), |below| below.parent.as_deref());
        let top = all().position(|directory| directory.is_repository);
        let reach = if sources.parents { usize::MAX } else { entry.depth };
        let git_reach = match top {
            _ if sources.outside_git => reach,
            Some(top) => reach.min(top + 1),
            None => 0,
        };
        let reaches = sources.names.iter().map(|_| reach);
        let reaches = reaches.chain(sources.git_names.iter().map(|_| git_reach));
        let in_directories = reaches.enumerate().find_map(|(file, reach)| {
            all().take(reach).find_map(|directory| matched(&directory.files[file], &directory.path))
        });
        in_directories
            .or_else(|| (git_reach > 0).then(|| matched(self.global(may_read), sources.cwd))?)
            .or_else(|| matched(&self.named, sources.cwd))
    }

    fn directory(&self, at: &str, may_read: &mut MayRead<'_>) -> Rc<Directory> {
        let mut known = self.directories.borrow_mut();
        let missing: Vec<_> =
            path::ancestors(at).take_while(|at| !known.contains_key(*at)).collect();
        for at in missing.into_iter().rev() {
            let parent = known.get(path::parent(at)).cloned();
            known.insert(at.to_owned(), Rc::new(self.load(at, parent, may_read)));
        }
        Rc::clone(&known[at])
    }

    fn load(
        &self,
        at: &str,
        parent: Option<Rc<Directory>>,
        may_read: &mut MayRead<'_>,
    ) -> Directory {
        let Self { sources, .. } = self;
        // Unlike git, these programs take any `.git` for a repository, even an empty one.
        let git = path::join(at, ".git");
        let is_repository = !sources.git_names.is_empty() && path::to_os(&git).exists();
        let files = sources.names.iter().chain(&sources.git_names).map(|name| {
            let is_absent = name.starts_with(".git/") && !is_repository;
            if is_absent { Globs::default() } else { self.read(&path::join(at, name), may_read) }
        });
        Directory { path: at.to_owned(), files: files.collect(), is_repository, parent }
    }

    fn read(&self, file: &str, may_read: &mut MayRead<'_>) -> Globs {
        Globs::from_lines(self.text(file, may_read).unwrap_or_default().lines())
    }

    fn text(&self, file: &str, may_read: &mut MayRead<'_>) -> Option<String> {
        match self.sources.rewritten.iter().find(|(rewritten, _)| rewritten == file) {
            Some((_, text)) => Some(text.clone()),
            // Most are missing, which one system call can tell.
            None if !path::to_os(file).exists()
                && !self.workspace.has_made_in(path::parent(file)) =>
            {
                None
            }
            None => self.workspace.read_text(file, may_read).ok(),
        }
    }

    fn global(&self, may_read: &mut MayRead<'_>) -> &Globs {
        self.global.get_or_init(|| {
            let Some((home, config)) = self.sources.global else { return Globs::default() };
            let configured = [path::join(home, ".gitconfig"), path::join(config, "git/config")]
                .iter()
                .find_map(|file| excludes_file(&self.text(file, may_read)?, home));
            self.read(&configured.unwrap_or_else(|| path::join(config, "git/ignore")), may_read)
        })
    }
}

fn excludes_file(git_config: &str, home: &str) -> Option<String> {
    let mut settings = git_config.lines().filter_map(|line| line.split_once('='));
    let (_, file) = settings.find(|(key, _)| key.trim().eq_ignore_ascii_case("excludesfile"))?;
    let file = file.trim().trim_matches('"');
    Some(path::join(home, file.strip_prefix("~/").unwrap_or(file)))
}
