//! Following links as the kernel does, through what the call has made as well.

use std::borrow::Cow;
use std::fs;

use super::{Kind, NewEntry, RealPath, Workspace};
use crate::model::path;

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;

/// Where a path leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resolved<'p> {
    pub path: RealPath<'p>,
    /// `None` if nothing is there.
    pub kind: Option<Kind>,
}

impl Workspace {
    /// Resolves the links in `path`; the last name's only if `follow_last` or a slash follows it.
    pub fn resolve<'p>(&self, path: &'p str, follow_last: bool) -> Resolved<'p> {
        #[cfg(windows)]
        if let Some(full) = super::aliases::in_full(path) {
            let Resolved { path, kind } = self.resolve_each_name(&full, follow_last);
            return Resolved { path: path.into_static(), kind };
        }
        self.resolve_in_folder(path, follow_last)
            .unwrap_or_else(|| self.resolve_each_name(path, follow_last))
    }

    /// Costs one `lstat` for each name below the anchor, up to the first that is missing.
    pub(super) fn resolve_each_name<'p>(&self, path: &'p str, follow_last: bool) -> Resolved<'p> {
        let (mut done, mut pending) = match path::relative_to(path, &self.anchor) {
            Some(rest) => (
                String::with_capacity(path.len()) + self.anchor.trim_end_matches('/'),
                Cow::Borrowed(rest),
            ),
            None => (String::with_capacity(path.len()), Cow::Borrowed(path)),
        };
        let mut kind = Some(Kind::Directory);
        let mut position = 0;
        let mut links = 0;
        while position < pending.len() {
            let end = pending.as_bytes()[position..]
                .iter()
                .position(|&byte| byte == b'/')
                .map_or(pending.len(), |slash| position + slash);
            let name = &pending[position..end];
            position = end + 1;
            match name {
                "" | "." => continue,
                ".." => {
                    done.truncate(done.rfind('/').unwrap_or(0));
                    let is_root = done.is_empty();
                    kind = if is_root { Some(Kind::Directory) } else { self.entry_kind(&done) };
                    continue;
                }
                _ => done.extend(["/", name]),
            }
            kind = kind.and_then(|_| self.entry_kind(&done));
            let follows = follow_last || end < pending.len();
            if !follows || kind != Some(Kind::Link) {
                continue;
            }
            links += 1;
            let Some(target) = self.link_target(&done).filter(|_| links <= MAX_LINKS) else {
                kind = None;
                continue;
            };
            done.truncate(if target.starts_with('/') { 0 } else { done.rfind('/').unwrap_or(0) });
            kind = Some(Kind::Directory);
            pending = Cow::Owned(target + &pending[end..]);
            position = 0;
        }
        if done.is_empty() {
            done.push('/');
        }
        Resolved { path: RealPath::resolved(path, done), kind }
    }

    /// The target of the link at a resolved path, as written.
    pub fn link_target(&self, path: &str) -> Option<String> {
        let original = self.copied_from(path);
        let made = self.made.borrow();
        match made.get(original.as_deref().unwrap_or(path)) {
            Some(NewEntry::Link(target)) => Some(target.clone()),
            _ => [original.as_deref(), Some(path)]
                .into_iter()
                .flatten()
                .find_map(|path| fs::read_link(path::to_os(path)).ok())
                .map(|target| path::from_os(&target)),
        }
    }

    /// The other name of a file that the call has hard-linked to `path`.
    pub fn hard_link_source(&self, path: &RealPath<'_>) -> Option<String> {
        let made = self.made.borrow();
        let mut above = path::ancestors(path).take_while(|_| self.has_hard_links.get());
        above.find_map(|above| match made.get(above)? {
            NewEntry::HardLink(source) => Some([source, &path[above.len()..]].concat()),
            _ => None,
        })
    }

    /// Where the contents of `path` are to be found: there, unless the call copied them there.
    pub fn original(&self, path: &str) -> String {
        let resolved = self.resolve(path, false).path;
        self.copied_from(&resolved).unwrap_or_else(|| resolved.into_owned())
    }

    /// Whether the call has put a copy or a hard link at or above a resolved path.
    pub(super) fn is_within_copy(&self, path: &str) -> bool {
        let made = self.made.borrow();
        self.has_new_links()
            && path::ancestors(path).any(|above| {
                matches!(made.get(above), Some(NewEntry::Copy(_) | NewEntry::HardLink(_)))
            })
    }

    pub(super) fn copied_from(&self, path: &str) -> Option<String> {
        if !self.has_new_links()
            || self.last_folder.holds(path) && !self.made.borrow().contains(path)
        {
            return None;
        }
        let made = self.made.borrow();
        let (above, nearest) =
            path::ancestors(path).find_map(|above| Some((above, made.get(above)?)))?;
        let (NewEntry::Copy(source) | NewEntry::HardLink(source)) = nearest else { return None };
        Some([source, &path[above.len()..]].concat())
    }

    /// What is at a path whose directories are resolved.
    fn entry_kind(&self, path: &str) -> Option<Kind> {
        let lookup = |path: &str| match self.made.borrow().get(path) {
            Some(NewEntry::File) => Some(Kind::File),
            Some(NewEntry::Directory) => Some(Kind::Directory),
            Some(NewEntry::Link(_)) => Some(Kind::Link),
            _ if path::is_above_volumes(path) => Some(Kind::Directory),
            _ => self.listings.kind(path),
        };
        self.copied_from(path).and_then(|original| lookup(&original)).or_else(|| lookup(path))
    }
}
