//! What a revision names: a reference, an id or `@{upstream}`, with any `~N` and `^N` after it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gix_hash::{ObjectId, Prefix};
use gix_object::{FindHeader, Kind};
use gix_ref::{Reference, Target};
use rustc_hash::FxHashSet;

use super::Unanswered::{AskGit, Missing};
use super::{Answer, Store, require};
use crate::model::path;
use crate::workspace::git::settings;

/// What git puts around a short name, in the order in which it tries them.
const PLACES: [(&str, &str); 6] = [
    ("", ""),
    ("refs/", ""),
    ("refs/tags/", ""),
    ("refs/heads/", ""),
    ("refs/remotes/", ""),
    ("refs/remotes/", "/HEAD"),
];

/// How many symbolic references git follows in a row.
const MAX_LINKS: usize = 5;
const SHORTEST_ID: usize = 4;

pub(super) struct Commit {
    pub id: ObjectId,
    pub tree: ObjectId,
    parents: Vec<ObjectId>,
    /// When it was committed, if that can be read.
    seconds: Option<u32>,
}

impl Store {
    pub fn is_blob(&self, revision: &str) -> Answer<bool> {
        let header = self.objects()?.try_header(&self.resolve(revision)?)?;
        Ok(header.ok_or(AskGit)?.kind == Kind::Blob)
    }

    /// The full name of the branch `name` of each remote that has one.
    pub fn remote_branches(&self, name: &str) -> Answer<Vec<String>> {
        require(is_plain(name))?;
        let mut found = Vec::new();
        for reference in self.references.iter()?.prefixed("refs/remotes/".try_into()?)? {
            let full = path::decode_bytes(reference?.name.as_bstr()).into_owned();
            if full.splitn(4, '/').nth(3) == Some(name) {
                found.push(full);
            }
        }
        Ok(found)
    }

    pub(super) fn commit(&self, revision: &str) -> Answer<Commit> {
        self.commit_at(self.resolve(revision)?)
    }

    /// The commit that `id` is, or is a tag of.
    pub(super) fn commit_at(&self, mut id: ObjectId) -> Answer<Commit> {
        let mut buffer = Vec::new();
        loop {
            let object = self.object(&id, &mut buffer)?;
            if let Some(mut commit) = object.try_into_commit_iter() {
                let parents = commit.parent_ids().collect();
                let seconds = commit
                    .committer()
                    .ok()
                    .and_then(|who| who.time.split(' ').next()?.parse().ok());
                return Ok(Commit { id, tree: commit.tree_id()?, parents, seconds });
            }
            id = object.try_into_tag_iter().ok_or(AskGit)?.target_id()?;
        }
    }

    pub(super) fn parents<'c>(&self, commit: &'c Commit) -> Answer<&'c [ObjectId]> {
        self.require_whole_history()?;
        Ok(&commit.parents)
    }

    /// The first commits that `git log` lists. It goes on with the newest that it has met, and of
    /// equals with the one that it met first.
    pub(super) fn latest(&self, start: &str, count: usize) -> Answer<Vec<Commit>> {
        let start = self.commit(start)?;
        let mut met = FxHashSet::from_iter([start.id]);
        let (mut waiting, mut listed) = (BTreeMap::from([((Reverse(0), 0), start)]), Vec::new());
        while listed.len() < count
            && let Some((_, commit)) = waiting.pop_first()
        {
            for &id in self.parents(&commit)? {
                if met.insert(id) {
                    let parent = self.commit_at(id)?;
                    waiting.insert((Reverse(parent.seconds.ok_or(AskGit)?), met.len()), parent);
                }
            }
            listed.push(commit);
        }
        Ok(listed)
    }

    /// Grafts and a shallow clone give commits other parents than those that they name.
    fn require_whole_history(&self) -> Answer<()> {
        let is_there = |name: &&str| self.shared.join(name).exists();
        require(
            *self
                .has_whole_history
                .get_or_init(|| !["shallow", "info/grafts"].iter().any(is_there)),
        )
    }

    /// The merge base of two commits, if they have just one.
    pub(super) fn merge_base(&self, one: ObjectId, other: ObjectId) -> Answer<Commit> {
        self.require_whole_history()?;
        let mut graph = gix_revision::Graph::new(self, None);
        let bases = gix_revision::merge_base(one, &[other], &mut graph)?.ok_or(AskGit)?;
        require(bases.len() == 1)?;
        self.commit_at(*bases.first())
    }

    fn resolve(&self, revision: &str) -> Answer<ObjectId> {
        let (name, mut steps) =
            revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        require(steps.bytes().all(|byte| matches!(byte, b'~' | b'^' | b'0'..=b'9')))?;
        let mut id = self.named(name)?;
        while let Some((sign, rest)) = steps.split_at_checked(1) {
            let digits;
            (digits, steps) = rest.split_at(rest.find(['~', '^']).unwrap_or(rest.len()));
            let number: usize = if digits.is_empty() { 1 } else { digits.parse()? };
            let (generations, parent) = if sign == "~" { (number, 1) } else { (1, number) };
            require(number > 0)?;
            for _ in 0..generations {
                id = *self.parents(&self.commit_at(id)?)?.get(parent - 1).ok_or(Missing)?;
            }
        }
        Ok(id)
    }

    fn named(&self, name: &str) -> Answer<ObjectId> {
        match name {
            "@" => self.named("HEAD"),
            "@{u}" | "@{upstream}" => self.target(&self.upstream()?)?.ok_or(AskGit),
            "refs/stash@{0}" => self.target("refs/stash")?.ok_or(Missing),
            _ if name.len() == self.hash.len_in_hex() && is_id(name) => {
                let id = ObjectId::from_hex(name.to_ascii_lowercase().as_bytes())?;
                self.objects()?.try_header(&id)?.map_or_else(|| self.absent(name), |_| Ok(id))
            }
            _ => self.by_reference(name)?.map_or_else(|| self.by_short_id(name), Ok),
        }
    }

    fn by_reference(&self, name: &str) -> Answer<Option<ObjectId>> {
        let is_full = name == "HEAD" || name.starts_with("refs/");
        require(is_plain(name))?;
        // `FETCH_HEAD` and its like, and the references of other work trees.
        require(!name.starts_with("worktrees/") && !name.starts_with("main-worktree/"))?;
        require(is_full || !self.own.join(name).is_file() && !self.shared.join(name).is_file())?;
        for (before, after) in &PLACES[usize::from(!is_full)..] {
            if let Some(id) = self.target(&[before, name, after].concat())? {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    fn by_short_id(&self, name: &str) -> Answer<ObjectId> {
        // What `git describe` prints ends in an id too.
        require(!name.rsplit_once("-g").is_some_and(|(_, end)| is_id(end)))?;
        if !is_id(name) {
            return Err(Missing);
        }
        require(name.len() < self.hash.len_in_hex())?;
        let padded = format!("{:0<1$}", name.to_ascii_lowercase(), self.hash.len_in_hex());
        let prefix = Prefix::new(&ObjectId::from_hex(padded.as_bytes())?, name.len())?;
        match self.objects()?.lookup_prefix(prefix, None)? {
            Some(only) => only.map_err(|()| AskGit),
            None => self.absent(name),
        }
    }

    /// Says that the id, which gix has not found, is missing, if git would not find it either.
    fn absent(&self, id: &str) -> Answer<ObjectId> {
        // git knows the empty tree without an object, and a partial clone may yet fetch any.
        let empty_tree = ObjectId::empty_tree(self.hash).to_string();
        require(!empty_tree.starts_with(&id.to_ascii_lowercase()))?;
        require(!settings::promise_objects(&self.settings))?;
        // gix takes a relative path in an alternate's own list from the wrong directory.
        let alternates = self.objects()?.store_ref().alternate_db_paths()?;
        require(alternates.iter().all(|directory| directory.is_dir()))?;
        Err(Missing)
    }

    /// The reference with just this full name.
    fn reference(&self, name: &str) -> Answer<Option<Reference>> {
        Ok(self.references.try_find(name)?.filter(|found| found.name.as_bstr() == name))
    }

    /// Where the reference with this full name leads, if it exists.
    fn target(&self, name: &str) -> Answer<Option<ObjectId>> {
        let Some(mut reference) = self.reference(name)? else { return Ok(None) };
        for _ in 0..MAX_LINKS {
            match reference.target {
                Target::Object(id) => return Ok(Some(id)),
                Target::Symbolic(next) => {
                    reference = self.reference(str::from_utf8(next.as_bstr())?)?.ok_or(AskGit)?;
                }
            }
        }
        Err(AskGit)
    }

    /// The full name of the current branch's upstream, if it is set up as `git clone` does it.
    fn upstream(&self) -> Answer<String> {
        let head = self.reference("HEAD")?.ok_or(AskGit)?;
        let head = str::from_utf8(head.target.try_name().ok_or(AskGit)?.as_bstr())?;
        let branch = head.strip_prefix("refs/heads/").ok_or(AskGit)?;
        let reads_more = |key: &str| key.starts_with("include") || key.ends_with(".worktreeconfig");
        require(!self.settings.iter().any(|(key, _)| reads_more(key)))?;
        let only = |key: String| {
            let key = key.to_lowercase();
            let mut values = self.settings.iter().filter(|(known, _)| *known == key);
            values.next().filter(|_| values.next().is_none()).map(|(_, value)| value).ok_or(AskGit)
        };
        let remote = only(format!("branch.{branch}.remote"))?;
        let merged = only(format!("branch.{branch}.merge"))?;
        let merged = merged.strip_prefix("refs/heads/").ok_or(AskGit)?;
        let refspec = only(format!("remote.{remote}.fetch"))?;
        let maps = |name| *refspec == format!("+refs/heads/{name}:refs/remotes/{remote}/{name}");
        require(maps("*") || maps(merged))?;
        Ok(format!("refs/remotes/{remote}/{merged}"))
    }
}

/// Whether `name` has nothing that git's syntax of revisions or patterns gives a meaning.
fn is_plain(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./+".contains(&byte);
    name.bytes().all(is_plain)
        && !name.contains("..")
        && name.split('/').all(|part| !part.is_empty() && !part.starts_with(['.', '-']))
}

fn is_id(name: &str) -> bool {
    name.len() >= SHORTEST_ID && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}
