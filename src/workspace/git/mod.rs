//! Questions about a repository. [`store`] answers the usual ones, and git the rest.
//!
//! No question makes git open a file of the work tree, and a blob is read only as stored, so no
//! filter or text conversion has a chance to run; see [`Client`] for the rest of the precautions.

mod client;
mod commits;
mod files;
mod layout;
mod pathspec;
mod pending;
mod repository;
pub mod settings;
mod store;
mod version;
mod word;
mod work_tree;

pub use client::{Client, Failure, installed};
pub use files::{File, Files, Ignored, Selection, Submodule, Tracked, Untracked, split_object};
pub use layout::is_top;
pub use pathspec::{Magic, Pathspec, Pathspecs};
pub use pending::{PendingChanges, Restaged};
pub use repository::Repository;
pub use version::too_old;
pub use word::Word;

impl Client<'_> {
    /// The selected members of `files`, as the call will find them.
    pub fn list(&self, files: &Files, selection: &mut Selection) -> Result<Vec<File>, Failure> {
        let mut exists = false;
        for reading in self.workspace.pending_git.readings(files) {
            let outcome = match &reading {
                Files::WorkTree(tracked, untracked) => {
                    self.work_tree(*tracked, untracked.as_ref(), selection)
                }
                Files::Staged(commit) => match self.staged(commit, selection) {
                    // Before the first commit, everything in the index is new.
                    Err(Failure::Missing) if commit == "HEAD" => {
                        self.work_tree(Tracked::All, None, selection)
                    }
                    outcome => outcome,
                },
                Files::Between { from, to, from_merge_base } => {
                    self.between(from, to, *from_merge_base, selection)
                }
                Files::Tree(tree) => self.tree(tree, selection),
                Files::History(words) => self.history(words, selection),
            };
            // The command, too, prints what comes before the point at which it fails.
            exists |= outcome.is_ok() || !selection.found.is_empty();
            Failure::unless_missing(outcome)?;
        }
        if exists { Ok(std::mem::take(&mut selection.found)) } else { Err(Failure::Missing) }
    }
}
