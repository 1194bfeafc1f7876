//! One policy's rules in order, and which of them decides a path.

use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::glob::Glob;
use super::index::Index;
use super::line::{self, Mark, Permissions};
use super::pattern::{Pattern, Shape};
use super::{Query, Rule};
use crate::model::access::Permission;
use crate::model::span::Span;

/// No system call takes a longer path.
pub const PATH_BYTES: usize = 4096;

/// One file of a policy.
#[derive(Debug, Default)]
pub struct Source {
    /// As messages show it.
    pub name: String,
    pub path: String,
    pub text: String,
}

/// Where a line is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub source: u16,
    pub offset: u32,
    pub line: u32,
}

/// One reading of one line. It owns no text, so that loading allocates nothing for each line.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub position: Position,
    /// In the line's source, or if `respelled` in [`Rules::respelled`].
    pub body: Span,
    pub respelled: bool,
    pub shape: Shape,
    pub permissions: Permissions,
    pub denies: bool,
    /// `!relax` has left it no permission, but searches that start above it still skip it.
    pub only_hides: bool,
}

/// How much of a path is still to be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    WholePath,
    /// The directory that holds it is known to be allowed.
    LastName,
}

#[derive(Debug, Default)]
pub struct Rules {
    /// The policy file first, then what it includes.
    pub sources: Vec<Source>,
    /// Patterns that are not a stretch of their line: second readings, and folded ones.
    pub respelled: String,
    pub entries: Vec<Entry>,
    /// The entries of directives such as `!disposable`, which have no permission.
    pub marked: Vec<(Mark, usize)>,
    pub index: Index,
    compiled: RwLock<FxHashMap<usize, Option<Glob>>>,
}

impl Rules {
    /// Adds a folded pattern, unless it names nothing. `text` is that of its source.
    pub fn push(
        &mut self,
        pattern: &str,
        permissions: Permissions,
        denies: bool,
        position: Position,
        text: &str,
    ) -> Option<usize> {
        let Pattern { body, shape } = Pattern::new(pattern);
        if body.is_empty() || body.ends_with('/') {
            return None;
        }
        let in_source = Span::locate(body, text);
        let body = in_source.unwrap_or_else(|| {
            self.respelled.push_str(body);
            Span::new(self.respelled.len() - body.len(), self.respelled.len())
        });
        let respelled = in_source.is_none();
        let only_hides = false;
        self.entries.push(Entry {
            position,
            body,
            respelled,
            shape,
            permissions,
            denies,
            only_hides,
        });
        Some(self.entries.len() - 1)
    }

    /// Makes the rules ready to decide, once all have been added.
    pub fn indexed(mut self) -> Self {
        self.index = Index::new(self.entries.iter().map(|entry| self.pattern(entry)));
        self
    }

    pub fn pattern(&self, entry: &Entry) -> Pattern<'_> {
        let source = usize::from(entry.position.source);
        let text = if entry.respelled { &self.respelled } else { &self.sources[source].text };
        Pattern { body: &text[entry.body.range()], shape: entry.shape }
    }

    /// The line at `position`, as written.
    pub fn line(&self, position: Position) -> &str {
        let source = &self.sources[usize::from(position.source)];
        line::lines(&source.text[position.offset as usize..]).next().unwrap_or_default()
    }

    pub fn evidence(&self, entry: &Entry) -> Rule {
        Rule {
            file: Some(self.sources[usize::from(entry.position.source)].name.clone()),
            line: Some(entry.position.line as usize),
            text: self.line(entry.position).to_owned(),
            denies: entry.denies,
        }
    }

    /// The rule that decides a folded path relative to the root: the first denial from the top
    /// down, as in git, or else the deepest `!` line.
    pub fn decide(&self, path: &str, query: &Query<'_>, extent: Extent) -> Option<&Entry> {
        if self.entries.is_empty() {
            return None;
        }
        let permission = Permissions::from(query.permission);
        let mut lifted = None;
        for (path_so_far, name) in steps(path, extent) {
            let is_last = path_so_far.len() == path.len();
            let is_directory = query.is_directory || !is_last;
            // Trying each ancestor of an endless path against each glob would be quadratic.
            let tries_anchored = is_last || path_so_far.len() <= PATH_BYTES;
            let found = self.index.last_match(path_so_far, name, |at| {
                let entry = &self.entries[at];
                entry.permissions.contains(permission)
                    && (tries_anchored || !entry.shape.anchored)
                    && self.matches(at, path_so_far, name, is_directory)
                    && (entry.shape.anchored || !self.is_disposed_of(path_so_far, query))
            });
            match found.map(|at| &self.entries[at]) {
                Some(entry) if entry.denies => return Some(entry),
                other => lifted = other.or(lifted),
            }
        }
        lifted
    }

    /// The rule that denies a folded relative path, whatever the circumstances.
    pub fn denial(&self, path: &str, permission: Permission, is_directory: bool) -> Option<&Entry> {
        let query = Query { named: true, ..Query::new(path, permission, is_directory) };
        self.decide(path, &query, Extent::WholePath).filter(|entry| entry.denies)
    }

    /// Whether `path` is going along with a disposable directory above it.
    fn is_disposed_of(&self, path: &str, query: &Query<'_>) -> bool {
        let is_swept_away = query.removal && !query.named && query.permission == Permission::Write;
        is_swept_away
            && path.len() <= PATH_BYTES
            && (path.rsplit_once('/')).is_some_and(|(above, _)| {
                self.marks(Mark::Disposable, above, true).next().is_some()
            })
    }

    /// Whether `!usable` marks a folded relative path. A pattern that is only a name does not reach
    /// into a directory in which `permission` is denied.
    pub fn is_usable(&self, path: &str, permission: Permission) -> bool {
        let is_shut_in = |marked: &str| {
            let above = marked.rsplit_once('/');
            above.is_some_and(|(above, _)| self.denial(above, permission, true).is_some())
        };
        path.len() <= PATH_BYTES
            && (self.marks(Mark::Usable, path, false))
                .any(|(entry, marked)| entry.shape.anchored || !is_shut_in(marked))
    }

    /// Each directive that marks a folded relative path or a directory above it, with what it marks.
    fn marks<'p>(
        &self,
        mark: Mark,
        path: &'p str,
        is_directory: bool,
    ) -> impl Iterator<Item = (&Entry, &'p str)> {
        self.marked.iter().filter(move |it| it.0 == mark).filter_map(move |&(_, at)| {
            let (marked, _) = steps(path, Extent::WholePath).find(|(above, name)| {
                self.matches(at, above, name, is_directory || above.len() < path.len())
            })?;
            Some((&self.entries[at], marked))
        })
    }

    /// Whether the entry at `at` matches `path` itself, whose last name is `name`.
    pub fn matches(&self, at: usize, path: &str, name: &str, is_directory: bool) -> bool {
        let entry = &self.entries[at];
        if entry.shape.directory_only && !is_directory {
            return false;
        }
        let subject = if entry.shape.anchored { path } else { name };
        let pattern = self.pattern(entry);
        if !pattern.may_match(subject) {
            return false;
        }
        // A glob that cannot be built errs on the side of denying.
        let test =
            |glob: &Option<Glob>| glob.as_ref().map_or(entry.denies, |it| it.matches(subject));
        let known = self.compiled.read().unwrap_or_else(PoisonError::into_inner).get(&at).map(test);
        known.unwrap_or_else(|| {
            let mut compiled = self.compiled.write().unwrap_or_else(PoisonError::into_inner);
            test(compiled.entry(at).or_insert_with(|| Glob::compile(pattern)))
        })
    }

    /// The patterns that deny any of `permissions`.
    pub fn denying(&self, permissions: Permissions) -> impl Iterator<Item = Pattern<'_>> {
        let denies =
            move |entry: &&Entry| entry.denies && entry.permissions.intersects(permissions);
        self.entries.iter().filter(denies).map(|entry| self.pattern(entry))
    }
}

/// Each directory on the way to a relative path, and then the path, with their last names.
pub fn steps(path: &str, extent: Extent) -> impl Iterator<Item = (&str, &str)> {
    let mut start = match extent {
        Extent::WholePath => 0,
        Extent::LastName => path.bytes().rposition(|byte| byte == b'/').map_or(0, |at| at + 1),
    };
    std::iter::from_fn(move || {
        let rest = path.get(start..).filter(|rest| !rest.is_empty())?;
        let name = &rest[..rest.bytes().position(|byte| byte == b'/').unwrap_or(rest.len())];
        start += name.len() + 1;
        Some((&path[..start - 1], name))
    })
}
