//! A persistent map in the arena.
//!
//! Each branch and subshell copies the shell's state, and branches are joined again. With shared
//! structure a copy is one pointer and a join costs only what differs, so long scripts stay linear.

use std::hash::BuildHasher;
use std::ptr;

use bumpalo::Bump;
use rustc_hash::FxBuildHasher;

const BITS: u32 = 2;
const WIDTH: usize = 1 << BITS;

#[derive(Clone, Copy, Debug)]
pub struct Map<'a, V>(Option<&'a Node<'a, V>>);

#[derive(Debug)]
enum Node<'a, V> {
    /// The entries whose keys have this hash.
    Leaf(u64, &'a [(&'a str, V)]),
    Branch([Map<'a, V>; WIDTH]),
}

fn slot(hash: u64, depth: u32) -> usize {
    (hash >> (depth * BITS)) as usize % WIDTH
}

fn find<V: Copy>(entries: &[(&str, V)], key: &str) -> Option<V> {
    entries.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
}

impl<'a, V: Copy + PartialEq> Map<'a, V> {
    pub const EMPTY: Self = Self(None);

    /// True only if both are the very same version.
    pub fn is(self, other: Self) -> bool {
        self.0.map(ptr::from_ref) == other.0.map(ptr::from_ref)
    }

    pub fn get(self, key: &str) -> Option<V> {
        let mut node = self.0?;
        let hash = FxBuildHasher.hash_one(key);
        let mut depth = 0;
        loop {
            match node {
                Node::Leaf(_, entries) => return find(entries, key),
                Node::Branch(children) => node = children[slot(hash, depth)].0?,
            }
            depth += 1;
        }
    }

    pub fn keys(self) -> Vec<&'a str> {
        match self.0 {
            None => Vec::new(),
            Some(Node::Leaf(_, entries)) => entries.iter().map(|entry| entry.0).collect(),
            Some(Node::Branch(children)) => {
                children.iter().flat_map(|child| child.keys()).collect()
            }
        }
    }

    pub fn set(&mut self, arena: &'a Bump, key: &'a str, value: V) {
        *self = self.with(arena, FxBuildHasher.hash_one(key), (key, value), 0);
    }

    fn with(self, arena: &'a Bump, hash: u64, entry: (&'a str, V), depth: u32) -> Self {
        let node = match self.entries_with(hash) {
            Some(entries) => {
                let mut kept = bumpalo::vec![in arena; entry];
                kept.extend(entries.iter().filter(|old| old.0 != entry.0));
                Node::Leaf(hash, kept.into_bump_slice())
            }
            None => {
                let mut children = self.children(depth);
                let child = &mut children[slot(hash, depth)];
                *child = child.with(arena, hash, entry, depth + 1);
                Node::Branch(children)
            }
        };
        Self(Some(arena.alloc(node)))
    }

    /// Combines the entries of two versions. `merge` sees only keys that may differ, and at least
    /// one value. If it changes nothing, the result [`is`](Self::is) `self`.
    pub fn join(
        self,
        other: Self,
        arena: &'a Bump,
        merge: &impl Fn(Option<V>, Option<V>) -> V,
    ) -> Self {
        self.join_at(other, arena, merge, 0)
    }

    fn join_at(
        self,
        other: Self,
        arena: &'a Bump,
        merge: &impl Fn(Option<V>, Option<V>) -> V,
        depth: u32,
    ) -> Self {
        if self.is(other) {
            return self;
        }
        if let Some(&Node::Leaf(hash, _)) = self.0.or(other.0)
            && let (Some(ours), Some(theirs)) = (self.entries_with(hash), other.entries_with(hash))
        {
            let only_theirs = theirs.iter().filter(|entry| find(ours, entry.0).is_none());
            let merged: smallvec::SmallVec<[_; 1]> = (ours.iter().chain(only_theirs))
                .map(|&(key, _)| (key, merge(find(ours, key), find(theirs, key))))
                .collect();
            if *merged == *ours {
                return self;
            }
            return Self(Some(arena.alloc(Node::Leaf(hash, arena.alloc_slice_copy(&merged)))));
        }
        let (ours, theirs) = (self.children(depth), other.children(depth));
        let joined = std::array::from_fn(|i| ours[i].join_at(theirs[i], arena, merge, depth + 1));
        if joined.iter().zip(ours).all(|(new, old): (&Self, _)| new.is(old)) {
            return self;
        }
        Self(Some(arena.alloc(Node::Branch(joined))))
    }

    /// All entries, if they all have this hash.
    fn entries_with(self, hash: u64) -> Option<&'a [(&'a str, V)]> {
        match self.0 {
            None => Some(&[]),
            Some(&Node::Leaf(own, entries)) if own == hash => Some(entries),
            Some(_) => None,
        }
    }

    /// This node seen as a branch.
    fn children(self, depth: u32) -> [Self; WIDTH] {
        let mut children = [Self::EMPTY; WIDTH];
        match self.0 {
            None => {}
            Some(&Node::Leaf(hash, _)) => children[slot(hash, depth)] = self,
            Some(&Node::Branch(own)) => children = own,
        }
        children
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_independent_and_join_by_key() {
        let arena = Bump::new();
        let mut base = Map::EMPTY;
        for number in 0..500 {
            base.set(&arena, arena.alloc_str(&format!("v{number}")), number);
        }
        let mut changed = base;
        changed.set(&arena, "v7", 1000);
        changed.set(&arena, "new", 1);
        assert_eq!((base.get("v7"), base.get("new")), (Some(7), None));

        let larger = |a: Option<i32>, b: Option<i32>| a.max(b).unwrap();
        let joined = base.join(changed, &arena, &larger);
        assert_eq!(["v7", "v8", "new"].map(|key| joined.get(key)), [1000, 8, 1].map(Some));
        assert!(joined.join(base, &arena, &larger).is(joined));
    }
}
