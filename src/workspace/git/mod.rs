//! Asking git about a repository.
//!
//! Every question is about names. None makes git open a file of the work tree or a blob, so no
//! filter or text conversion has a chance to run; see [`Client`] for the rest of the precautions.

mod client;
mod commits;
mod files;
mod layout;
mod pathspec;
mod pending;
mod repository;
pub mod settings;
mod version;
mod work_tree;

pub use client::{Client, Failure, Word, installed};
pub use files::{File, Files, Ignored, Selection, Submodule, Tracked, Untracked, split_object};
pub use layout::is_top;
pub use pathspec::{Magic, Pathspec, Pathspecs};
pub use pending::{PendingChanges, Restaged};
pub use repository::Repository;
pub use version::too_old;

impl Client<'_> {
    /// The selected members of `files`, as the call will find them.
    pub fn list(&self, files: &Files, selection: &mut Selection<'_>) -> Result<Vec<File>, Failure> {
        let (mut found, mut exists) = (Vec::new(), false);
        for reading in self.workspace.pending_git.readings(files) {
            let outcome = match &reading {
                Files::WorkTree(tracked, untracked) => {
                    self.work_tree(*tracked, untracked.as_ref(), selection, &mut found)
                }
                Files::Staged(commit) => match self.staged(commit, selection, &mut found) {
                    // Before the first commit, everything in the index is new.
                    Err(Failure::Missing) if commit == "HEAD" => {
                        self.work_tree(Tracked::All, None, selection, &mut found)
                    }
                    outcome => outcome,
                },
                Files::Between { from, to, from_merge_base } => {
                    self.between(from, to, *from_merge_base, selection, &mut found)
                }
                Files::Tree(tree) => self.tree(tree, selection, &mut found),
                Files::History(words) => self.history(words, selection, &mut found),
            };
            // The command, too, prints what comes before the point at which it fails.
            exists |= outcome.is_ok() || !found.is_empty();
            Failure::unless_missing(outcome)?;
        }
        if exists { Ok(found) } else { Err(Failure::Missing) }
    }
}
