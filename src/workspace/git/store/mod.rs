//! The index, references and objects, read here because a git process costs more than all the rest
//! of a call.
//!
//! Only the usual repository and the usual question are understood. Anything else, and any error,
//! is [`Unanswered::AskGit`], so that git's own answer or complaint decides.

mod revisions;
pub(super) mod trees;

use std::cell::{Cell, OnceCell};
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use gix_hash::{Kind, oid};
use gix_object::{Data, Find};

use super::repository::Repository;
use super::settings::{self, Settings};
use crate::model::path;
use crate::workspace::Workspace;

/// The bytes of objects that one question may read. git has caches that make it the faster for more.
const OBJECT_BYTES: usize = 4 << 20;
/// What finding an object costs, in the same unit.
const LOOKUP_BYTES: usize = 2 << 10;

pub(super) enum Unanswered {
    /// There is no such revision.
    Missing,
    AskGit,
}

impl<E: std::error::Error> From<E> for Unanswered {
    fn from(_: E) -> Self {
        Self::AskGit
    }
}

pub(super) type Answer<T> = Result<T, Unanswered>;

/// Leaves the question to git unless `is_understood`.
pub(super) fn require(is_understood: bool) -> Answer<()> {
    if is_understood { Ok(()) } else { Err(Unanswered::AskGit) }
}

pub(super) struct Store {
    /// The directory of this work tree's own files.
    own: PathBuf,
    /// The one that all work trees share.
    shared: PathBuf,
    hash: Kind,
    /// Those of the repository's own file.
    settings: Settings,
    references: gix_ref::file::Store,
    index: OnceCell<Option<gix_index::State>>,
    objects: OnceCell<Option<gix_odb::Handle>>,
    has_whole_history: OnceCell<bool>,
    bytes_left: Cell<usize>,
}

impl Store {
    /// `None` if the repository has a format that is not known here.
    pub(super) fn open(workspace: &Workspace, repository: &Repository) -> Option<Self> {
        let (own, shared) = repository.directories(workspace)?;
        let settings = settings::read(workspace, &path::join(&shared, "config"))?;
        let mut hash = Kind::Sha1;
        for (key, value) in &settings {
            match (key.strip_prefix("extensions."), value.as_str()) {
                (Some("objectformat"), "sha256") => hash = Kind::Sha256,
                (Some("objectformat"), "sha1") | (Some("refstorage"), "files") => {}
                (Some("worktreeconfig" | "partialclone" | "relativeworktrees") | None, _) => {}
                _ => return None,
            }
        }
        let [own, shared] = [own, shared].map(|directory| path::to_os(&directory).into_owned());
        let options = gix_ref::store::init::Options {
            prohibit_windows_device_names: cfg!(windows),
            ..Default::default()
        };
        let references = gix_ref::file::Store::for_linked_worktree_opts(
            own.clone(),
            shared.clone(),
            hash,
            options,
        );
        let (index, objects, has_whole_history, bytes_left) = Default::default();
        Some(Self {
            own,
            shared,
            hash,
            settings,
            references,
            index,
            objects,
            has_whole_history,
            bytes_left,
        })
    }

    /// Each question has an allowance of its own.
    pub(super) fn answer<T>(&self, question: impl FnOnce(&Self) -> Answer<T>) -> Answer<T> {
        self.bytes_left.set(OBJECT_BYTES);
        question(self)
    }

    /// The index, unless it is split or sparse and so does not list every file.
    pub(super) fn index(&self) -> Answer<&gix_index::State> {
        let read = || -> Answer<_> {
            let file = self.own.join("index");
            // Opening a FIFO would block.
            require(file.is_file())?;
            let options =
                gix_index::decode::Options { thread_limit: Some(1), ..Default::default() };
            let bytes = std::fs::read(file)?;
            let (index, _) =
                gix_index::State::from_bytes(&bytes, UNIX_EPOCH.into(), self.hash, options)?;
            require(index.link().is_none() && !index.is_sparse())?;
            Ok(index)
        };
        self.index.get_or_init(|| read().ok()).as_ref().ok_or(Unanswered::AskGit)
    }

    /// The objects, unless `git replace` has put some in the place of others.
    fn objects(&self) -> Answer<&gix_odb::Handle> {
        let open = || -> Answer<_> {
            require(!self.shared.join("refs/replace").exists())?;
            if let Some(packed) = self.references.cached_packed_buffer()? {
                require(packed.iter_prefixed("refs/replace/".into())?.next().is_none())?;
            }
            Ok(gix_odb::at(self.shared.join("objects"), self.hash)?)
        };
        self.objects.get_or_init(|| open().ok()).as_ref().ok_or(Unanswered::AskGit)
    }

    fn object<'b>(&self, id: &oid, buffer: &'b mut Vec<u8>) -> Answer<Data<'b>> {
        let object = self.objects()?.try_find(id, buffer)?.ok_or(Unanswered::AskGit)?;
        let left = self.bytes_left.get().checked_sub(object.data.len() + LOOKUP_BYTES);
        self.bytes_left.set(left.ok_or(Unanswered::AskGit)?);
        Ok(object)
    }
}

/// For gix's own walks, which would pass over a commit that is absent.
impl Find for Store {
    fn try_find<'b>(
        &self,
        id: &oid,
        buffer: &'b mut Vec<u8>,
    ) -> gix_error::Result<Option<Data<'b>>> {
        let left_to_git = |_| gix_error::Error::from_error(std::fmt::Error);
        self.object(id, buffer).map(Some).map_err(left_to_git)
    }
}
