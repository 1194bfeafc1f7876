//! Which files differ between two trees, or between a tree and the index.

use std::collections::BTreeMap;

use gix_hash::ObjectId;
use gix_index::entry::Stage;
use gix_index::extension::Tree as CachedTree;

use super::Unanswered::AskGit;
use super::{Answer, Store, require};
use crate::model::path;
use crate::workspace::git::pathspec::Pathspecs;
use crate::workspace::git::word::Word::{self, Fixed};

/// Keeps the recursion shallow.
const LONGEST_DIRECTORY: usize = 1024;
/// The bits of a mode that tell a file, a link and a submodule apart.
const TYPE_BITS: u32 = 0o170_000;
const SUBMODULE: u32 = 0o160_000;

/// A file, a link or a submodule, as one side has it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Version {
    mode: u32,
    pub id: ObjectId,
}

impl Version {
    pub fn is_submodule(&self) -> bool {
        self.mode & TYPE_BITS == SUBMODULE
    }
}

pub struct Difference {
    pub path: String,
    /// Before and after.
    pub sides: [Option<Version>; 2],
}

impl Difference {
    /// Its letter in a raw diff.
    pub fn status(&self) -> char {
        match self.sides {
            [None, _] => 'A',
            [_, None] => 'D',
            [Some(old), Some(new)] if (old.mode ^ new.mode) & TYPE_BITS != 0 => 'T',
            _ => 'M',
        }
    }
}

/// What one side has under a name.
#[derive(Clone, Copy, Default)]
enum Node<'s> {
    #[default]
    Absent,
    Leaf(Version),
    Tree(ObjectId),
    /// A directory of the index, with the tree that git last made of it.
    Staged(&'s [gix_index::Entry], Option<&'s CachedTree>),
}

impl Node<'_> {
    fn version(self) -> Option<Version> {
        if let Self::Leaf(version) = self { Some(version) } else { None }
    }

    fn is_known_to_equal(self, other: Self) -> bool {
        match (self, other) {
            (Self::Leaf(one), Self::Leaf(other)) => one == other,
            (Self::Tree(one), Self::Tree(other)) => one == other,
            (Self::Tree(id), Self::Staged(entries, Some(cached))) => {
                cached.num_entries == u32::try_from(entries.len()).ok() && cached.id == id
            }
            _ => false,
        }
    }
}

/// Each of these gives differences in git's order.
impl Store {
    /// Every file of a commit that `pathspecs` may select, and every submodule on the way.
    pub fn files_of(&self, revision: &str, pathspecs: &Pathspecs) -> Answer<Vec<Difference>> {
        let mut found = Vec::new();
        let sides = [Node::Absent, Node::Tree(self.commit(revision)?.tree)];
        self.compare("", sides, pathspecs, &mut found)?;
        Ok(found)
    }

    pub fn staged(&self, revision: &str, pathspecs: &Pathspecs) -> Answer<Vec<Difference>> {
        let (tree, index) = (self.commit(revision)?.tree, self.index()?);
        require(index.entries().iter().all(|entry| entry.stage() == Stage::Unconflicted))?;
        self.selected([Node::Tree(tree), Node::Staged(index.entries(), index.tree())], pathspecs)
    }

    pub fn between(
        &self,
        [from, to]: [&str; 2],
        from_merge_base: bool,
        pathspecs: &Pathspecs,
    ) -> Answer<Vec<Difference>> {
        let (from, to) = (self.commit(from)?, self.commit(to)?);
        let from = if from_merge_base { self.merge_base(from.id, to.id)? } else { from };
        self.selected([Node::Tree(from.tree), Node::Tree(to.tree)], pathspecs)
    }

    /// What `git log` finds for `words`, if they name single commits, or count off the latest few
    /// from one. The diff of a merge is left to git.
    pub fn history(&self, words: &[Word], pathspecs: &Pathspecs) -> Answer<Vec<Difference>> {
        let (mut starts, mut count, mut walks, mut heeds_merges) = (Vec::new(), None, true, false);
        for word in words {
            match word {
                Word::Revision(revision) => starts.push(revision),
                Word::Valued("--max-count=", number) => count = Some(number.parse()?),
                Fixed("--no-walk") => walks = false,
                Fixed("-c" | "-m" | "--no-merges" | "--first-parent") => heeds_merges = true,
                _ => return Err(AskGit),
            }
        }
        let commits = match (walks, count, &starts[..]) {
            (false, None, [_, ..]) => starts.iter().map(|start| self.commit(start)).collect(),
            (true, Some(count), [start]) if pathspecs.is_empty() => self.latest(start, count),
            _ => Err(AskGit),
        };
        let mut found = Vec::new();
        for commit in commits? {
            let before = match *self.parents(&commit)? {
                [] => Node::Absent,
                [parent] => Node::Tree(self.commit_at(parent)?.tree),
                _ if heeds_merges => return Err(AskGit),
                _ => continue,
            };
            found.extend(self.selected([before, Node::Tree(commit.tree)], pathspecs)?);
        }
        Ok(found)
    }

    fn selected(&self, sides: [Node<'_>; 2], pathspecs: &Pathspecs) -> Answer<Vec<Difference>> {
        require(pathspecs.match_as_in_git())?;
        let mut found = Vec::new();
        self.compare("", sides, pathspecs, &mut found)?;
        found.retain(|difference| pathspecs.matches(&difference.path));
        Ok(found)
    }

    /// Adds what differs below `directory`, which is empty or ends in `/`.
    fn compare(
        &self,
        directory: &str,
        sides: [Node<'_>; 2],
        pathspecs: &Pathspecs,
        found: &mut Vec<Difference>,
    ) -> Answer<()> {
        if sides[0].is_known_to_equal(sides[1]) {
            return Ok(());
        }
        require(directory.len() <= LONGEST_DIRECTORY)?;
        let mut children = BTreeMap::<Vec<u8>, [Node<'_>; 2]>::new();
        for (side, node) in sides.into_iter().enumerate() {
            for (name, child) in self.children(directory, node)? {
                let place = &mut children.entry(name).or_default()[side];
                // Only a damaged tree has a name twice.
                require(matches!(std::mem::replace(place, child), Node::Absent))?;
            }
        }
        children.retain(|_, [old, new]| !old.is_known_to_equal(*new));
        for (name, sides) in children {
            let path = [directory, &path::decode_bytes(&name)].concat();
            if !pathspecs.lead_to(&path) {
                continue;
            }
            if path.ends_with('/') {
                self.compare(&path, sides, pathspecs, found)?;
            } else {
                found.push(Difference { path, sides: sides.map(Node::version) });
            }
        }
        Ok(())
    }

    /// The name of a directory ends in `/`, which sorts it as git does.
    fn children<'s>(&self, directory: &str, node: Node<'s>) -> Answer<Vec<(Vec<u8>, Node<'s>)>> {
        let mut children = Vec::new();
        match node {
            Node::Absent | Node::Leaf(_) => {}
            Node::Tree(id) => {
                let mut buffer = Vec::new();
                for entry in self.object(&id, &mut buffer)?.try_into_tree_iter().ok_or(AskGit)? {
                    let entry = entry?;
                    let (id, mode) = (entry.oid.to_owned(), entry.mode.kind() as u32);
                    require(!entry.filename.is_empty() && !entry.filename.contains(&b'/'))?;
                    children.push(match entry.mode.is_tree() {
                        true => ([entry.filename, &b"/"[..]].concat(), Node::Tree(id)),
                        false => (entry.filename.to_vec(), Node::Leaf(Version { mode, id })),
                    });
                }
            }
            Node::Staged(entries, cached) => {
                let (index, start) = (self.index()?, path::encode_bytes(directory).len());
                let name = |entry: &gix_index::Entry| {
                    let below = entry.path(index).get(start..).unwrap_or_default();
                    below.split_inclusive(|&byte| byte == b'/').next().unwrap_or_default()
                };
                for group in entries.chunk_by(|one, next| name(one) == name(next)) {
                    let first = &group[0];
                    let child = match name(first).strip_suffix(b"/") {
                        Some(name) => {
                            let trees = cached.map_or(&[][..], |tree| &tree.children);
                            let at = trees.binary_search_by(|tree| tree.name[..].cmp(name));
                            Node::Staged(group, at.ok().map(|at| &trees[at]))
                        }
                        None => Node::Leaf(Version { mode: first.mode.bits(), id: first.id }),
                    };
                    children.push((name(first).to_vec(), child));
                }
            }
        }
        Ok(children)
    }
}
