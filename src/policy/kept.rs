//! The copy of a policy under `.git`, which is in force on a commit from before the policy.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use super::built_in::disk;
use super::{POLICY_NAMES, Policies, SETTINGS_NAME, read_text};
use crate::model::{digest, path};
use crate::workspace::git::Word::{self, Fixed};
use crate::workspace::git::{Client, Failure, Magic, Pathspec, Pathspecs, Repository};
use crate::workspace::replace;

/// Relative to the root.
pub const FOLDER: &str = ".git/shellfence";
/// The policy and what it includes, under their own names.
const POLICY: &str = "policy";
/// One line for each of the guard's files as it last was. Settings may hold tokens, so no copies.
const DIGESTS: &str = "digests";
/// By then the command that was running when a mark was made has moved what it moves.
const SETTLING: Duration = Duration::from_secs(60);

/// Something that the hook has noted beside the copy.
#[derive(Clone, Copy)]
pub enum Mark {
    /// The agent has rewritten history, so git no longer shows why the policy is missing.
    Pinned,
    /// The host that is calling has only the project's hook, which an old commit lacks.
    NoOwnHook,
    /// The user seems to have deleted the policy.
    Deleted,
}

pub struct Kept {
    root: String,
}

impl Kept {
    pub fn at(root: &str) -> Self {
        Self { root: root.to_owned() }
    }

    /// The directory that stands in for the root when the copy is read.
    pub(super) fn holder(&self) -> String {
        path::join(&path::join(&self.root, FOLDER), POLICY)
    }

    fn file(&self, name: &str) -> PathBuf {
        path::to_os(&path::join(&self.root, FOLDER)).join(name)
    }

    /// Which of `names` the copy has.
    pub fn policy_among(&self, names: &[&'static str]) -> Option<&'static str> {
        names.iter().copied().find(|name| self.file(POLICY).join(name).is_file())
    }

    fn mark_file(&self, mark: Mark) -> PathBuf {
        self.file(match mark {
            Mark::Pinned => "pinned",
            Mark::NoOwnHook => "no-own-hook",
            Mark::Deleted => "deleted",
        })
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.mark_file(mark).exists()
    }

    fn has_settled(&self, mark: Mark) -> bool {
        let made = self.mark_file(mark).metadata().and_then(|found| found.modified());
        made.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > SETTLING))
    }

    /// Does nothing where there is no copy.
    pub fn set(&self, mark: Mark, is_on: bool) {
        let file = self.mark_file(mark);
        let _ = if is_on { fs::File::create_new(file).map(drop) } else { fs::remove_file(file) };
    }

    /// Whether the missing policy `name` was committed, but not yet at `HEAD`. One that the user
    /// has deleted is in the history of `HEAD`, or in none. If git cannot say, the guard stays on.
    pub(super) fn stands_in_for(&self, name: &'static str) -> bool {
        let workspace = disk("/");
        let client = Client::new(
            &workspace,
            Some(Repository::at(&self.root, Some(path::join(&self.root, ".git")))),
        );
        let stands_in = self.has(Mark::Pinned)
            || has_had(&client, &[Fixed("HEAD")], name) != Ok(true)
                && has_had(&client, &[Fixed("--all"), Fixed("--reflog")], name) != Ok(false);
        self.set(Mark::Deleted, !stands_in);
        if self.has_settled(Mark::Deleted) {
            self.forget();
        }
        stands_in
    }

    /// Whether the guard's file `name` held `text` when the copy was made.
    pub fn knows(&self, name: &str, text: &str) -> bool {
        let wanted = digest_of(name, text);
        let digests = read_text(&path::from_os(&self.file(DIGESTS))).unwrap_or_default();
        digests.lines().any(|line| line == wanted)
    }

    pub fn forget(&self) {
        let _ = fs::remove_dir_all(self.file(""));
    }

    /// Each file appears whole, and the policy after what it includes, since hooks run side by side.
    fn store(&self, policy: &[(&str, &str)], digests: &str) -> io::Result<()> {
        let copies = policy.iter().rev().map(|&(name, text)| (self.file(POLICY).join(name), text));
        for (file, text) in copies.chain([(self.file(DIGESTS), digests)]) {
            if read_text(&path::from_os(&file)).is_ok_and(|stored| stored == text) {
                continue;
            }
            fs::create_dir_all(file.parent().unwrap_or(&file))?;
            let mut draft = replace::draft_for(&file, ".tmp")?;
            io::Write::write_all(&mut draft, text.as_bytes())?;
            replace::put_in_place(draft, &file)?;
        }
        for name in POLICY_NAMES.iter().filter(|&name| policy.iter().all(|file| file.0 != *name)) {
            let _ = fs::remove_file(self.file(POLICY).join(name));
        }
        Ok(())
    }
}

/// Whether any commit that `revisions` reach has the file `name`.
pub fn has_had(client: &Client<'_>, revisions: &[Word], name: &str) -> Result<bool, Failure> {
    let words = [&[Fixed("rev-list"), Fixed("-1"), Fixed("--full-history")], revisions].concat();
    Ok(!Failure::unless_missing(client.text(&words, Some(&only(name))))?.is_empty())
}

/// Selects the file `name`, which is relative to the top.
pub fn only(name: &str) -> Pathspecs {
    let mut pathspecs = Pathspecs::default();
    pathspecs.push(Pathspec::new(Magic { literal: true, ..Magic::default() }, "", name));
    pathspecs
}

/// git may change line endings on the way to the work tree.
fn digest_of(name: &str, text: &str) -> String {
    digest::of(&format!("{name}\0{}", text.trim_start_matches('\u{feff}').replace('\r', "")))
}

impl Policies {
    /// Changes whenever a policy's text does, or a copy takes its place.
    pub fn version(&self) -> u64 {
        let mut hasher = rustc_hash::FxBuildHasher.build_hasher();
        for source in self.roots.of_site.iter().flat_map(|root| &root.rules.sources) {
            (&source.path, &source.text).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Whether the policy of `root` is its copy.
    pub fn is_on_copy(&self, root: &str) -> bool {
        let holder = Kept::at(root).holder();
        self.files().any(|file| path::is_within(file, &holder))
    }

    /// Brings the copy for `root` up to date, or drops one that cannot be.
    pub fn keep_copy(&self, root: &str) {
        if self.is_on_copy(root) || !path::to_os(&path::join(root, ".git/HEAD")).is_file() {
            return;
        }
        let kept = Kept::at(root);
        let own = self.roots.of_site.iter().filter(|found| found.path == root);
        let sources = own.flat_map(|found| &found.rules.sources);
        let policy: Option<Vec<_>> =
            sources.map(|it| Some((path::relative_to(&it.path, root)?, &*it.text))).collect();
        let Some(policy) = policy.filter(|files| !files.is_empty()) else { return kept.forget() };

        let mut names: Vec<_> = policy.iter().map(|file| file.0.to_owned()).collect();
        for &listed in POLICY_NAMES.iter().chain(&[SETTINGS_NAME]).chain(self.guard_files.in_root) {
            names.push(listed.to_owned());
            let inside = fs::read_dir(path::to_os(&path::join(root, listed))).into_iter().flatten();
            let name = |entry: fs::DirEntry| [listed, &path::decode(&entry.file_name())].concat();
            // In order, so that the digests are not written again when nothing has changed.
            names.extend(inside.flatten().map(name).collect::<BTreeSet<_>>());
        }
        let line = |name: &String| Some(digest_of(name, &read_text(&path::join(root, name)).ok()?));
        let digests: Vec<_> = names.iter().filter_map(line).collect();
        if kept.store(&policy, &digests.join("\n")).is_err() {
            kept.forget();
        }
        kept.set(Mark::Deleted, false);
        if kept.has_settled(Mark::Pinned) {
            kept.set(Mark::Pinned, false);
        }
    }
}
