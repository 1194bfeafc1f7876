//! Which files commits and trees hold or change.

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;

use super::client::{Client, Failure};
use super::files::{Selection, Submodule, split_object};
use super::store::trees::Difference;
use super::word::Word::{self, Fixed};

const SUBMODULE_MODE: &str = "160000";
/// Names, modes and ids, found by comparing ids alone.
const RAW: [Word; 8] = [
    Fixed("--raw"),
    Fixed("-r"),
    Fixed("-z"),
    Fixed("--no-abbrev"),
    Fixed("--no-renames"),
    Fixed("--no-ext-diff"),
    Fixed("--no-textconv"),
    Fixed("--ignore-submodules=none"),
];
const FROM_TOP: &[String] = &[String::new()];
const QUIET_LOG: [Word; 4] =
    [Fixed("--format="), Fixed("--no-color"), Fixed("--no-notes"), Fixed("--no-decorate")];

/// What goes before the names in the tree `name`, to make them start at the top.
fn prefix_of(name: &str) -> String {
    match split_object(name).map_or("", |(_, path)| path.trim_end_matches('/')) {
        "" => String::new(),
        directory => format!("{directory}/"),
    }
}

impl Client<'_> {
    pub(super) fn staged(&self, commit: &str, selection: &mut Selection) -> Result<(), Failure> {
        if let Some(found) = self.read(|store| store.staged(commit, selection.pathspecs)) {
            return found.map(|found| Changes::new(selection).take_all(&found));
        }
        let words = [Fixed("--cached"), Word::revision(commit)];
        self.changes("diff-index", &words, FROM_TOP, selection)
    }

    pub(super) fn between(
        &self,
        from: &str,
        to: &str,
        from_merge_base: bool,
        selection: &mut Selection,
    ) -> Result<(), Failure> {
        if from == to {
            return Ok(());
        }
        let found =
            self.read(|store| store.between([from, to], from_merge_base, selection.pathspecs));
        if let Some(found) = found {
            return found.map(|found| Changes::new(selection).take_all(&found));
        }
        let mut prefixes = vec![prefix_of(from), prefix_of(to)];
        prefixes.dedup();
        let words = [Fixed("--merge-base"), Word::revision(from), Word::revision(to)];
        let words = &words[usize::from(!from_merge_base)..];
        match self.changes("diff-tree", words, &prefixes, selection) {
            // git declines to choose among several merge bases, and an old one lacks the option.
            Err(Failure::Other(_)) if from_merge_base => {
                self.history(&[Word::Revision(format!("{from}..{to}")), Fixed("-c")], selection)
            }
            outcome => outcome,
        }
    }

    pub(super) fn history(&self, words: &[Word], selection: &mut Selection) -> Result<(), Failure> {
        if let Some(found) = self.read(|store| store.history(words, selection.pathspecs)) {
            return found.map(|found| Changes::new(selection).until_enough().take_all(&found));
        }
        // git follows one path or refuses.
        let can_follow = selection.pathspecs.spelled().count() == 1;
        let mut words = [&QUIET_LOG, words].concat();
        words.retain(|word| can_follow || *word != Fixed("--follow"));
        self.changes("log", &words, FROM_TOP, selection)
    }

    pub(super) fn tree(&self, tree: &str, selection: &mut Selection) -> Result<(), Failure> {
        if let Some(found) = self.read(|store| store.files_of(tree, selection.pathspecs)) {
            for file in found? {
                let commits = Change::of(&file).commits;
                if !commits.is_empty() {
                    selection.submodules.push(Submodule { path: file.path, commits });
                } else if selection.pathspecs.matches(&file.path) {
                    selection.offer(&file.path, ' ');
                }
            }
            return Ok(());
        }
        let prefix = prefix_of(tree);
        // `ls-tree` knows neither wildcards nor magic.
        let words = [Fixed("ls-tree"), Fixed("-r"), Fixed("-z"), Word::revision(tree)];
        self.records(&words, None, &mut |record| {
            let (details, name) = record.split_once('\t').unwrap_or_default();
            if details.starts_with(SUBMODULE_MODE) {
                let commits = details.split(' ').skip(2).map(str::to_owned).collect();
                selection.submodules.push(Submodule { path: [&prefix, name].concat(), commits });
            } else if !name.is_empty() && selection.pathspecs.matches(name) {
                selection.offer(&[&prefix, name].concat(), ' ');
            }
            ControlFlow::Continue(())
        })
    }

    /// The paths that the blob `id` has: in the index if it is there, or else in history.
    /// None for any other kind of object.
    pub fn paths_of(&self, id: &str) -> Result<Vec<String>, Failure> {
        let kind = [Fixed("cat-file"), Fixed("-t"), Word::revision(id)];
        let by_git = || self.text(&kind, None).map(|kind| kind.trim() == "blob");
        let is_fetched = match self.read(|store| store.is_blob(id)).unwrap_or_else(by_git) {
            Ok(true) => true,
            Err(Failure::NotFetched) => false,
            // An earlier command of the call may fetch the blob that a short id stands for.
            Err(Failure::Missing) if self.is_partial() => true,
            Ok(false) | Err(Failure::Missing) => return Ok(Vec::new()),
            Err(failure) => return Err(failure),
        };
        let (id, mut paths) = (id.to_ascii_lowercase(), Vec::new());
        self.records(&[Fixed("ls-files"), Fixed("-s"), Fixed("-z")], None, &mut |record| {
            if let Some((details, path)) = record.split_once('\t')
                && details.split(' ').nth(1).is_some_and(|whole| whole.starts_with(&id))
            {
                paths.push(path.to_owned());
            }
            ControlFlow::Continue(())
        })?;
        if paths.is_empty() {
            paths.extend(self.path_in_history(&id)?);
        }
        if paths.is_empty() && !is_fetched { Err(Failure::NotFetched) } else { Ok(paths) }
    }

    /// The full name of the branch `name` of each remote that has one.
    pub fn remote_branches(&self, name: &str) -> Result<Vec<String>, Failure> {
        self.read(|store| store.remote_branches(name)).unwrap_or_else(|| {
            let pattern = Word::Valued("refs/remotes/*/", name.to_owned());
            let words = [Fixed("for-each-ref"), Fixed("--format=%(refname)"), pattern];
            Ok(self.text(&words, None)?.lines().map(str::to_owned).collect())
        })
    }

    /// The latest path of the blob `id`. `--find-object` would need blobs that a partial clone lacks.
    fn path_in_history(&self, id: &str) -> Result<Option<String>, Failure> {
        let everything = ["--all", "--reflog", "-m"].map(Fixed);
        let words = [&[Fixed("log")][..], &RAW, &QUIET_LOG, &everything].concat();
        let (mut has_id, mut path) = (None, None);
        self.records(&words, None, &mut |record| {
            match has_id.take() {
                Some(true) => path = Some(record.to_owned()),
                None if Change::parse(record).is_some() => {
                    has_id = Some(record.split(' ').skip(2).any(|side| side.starts_with(id)));
                }
                _ => {}
            }
            if path.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(path)
    }

    /// Runs a command that prints raw diffs.
    fn changes(
        &self,
        command: &'static str,
        words: &[Word],
        prefixes: &[String],
        selection: &mut Selection,
    ) -> Result<(), Failure> {
        let words = [&[Fixed(command)][..], &RAW, words].concat();
        let pathspecs = selection.pathspecs;
        let changes = Changes { prefixes, ..Changes::new(selection) };
        let mut changes = if command == "log" { changes.until_enough() } else { changes };
        let mut change = Change::default();
        self.records(&words, Some(pathspecs), &mut |record| {
            if change.names == 0 {
                change = Change::parse(record).unwrap_or_default();
                return ControlFlow::Continue(());
            }
            change.names -= 1;
            changes.take(&mut change, record)
        })
    }
}

/// Puts into a selection each file whose contents differ, once.
struct Changes<'c, 's> {
    selection: &'c mut Selection<'s>,
    /// What goes before a name, for each side on which that differs.
    prefixes: &'c [String],
    enough: usize,
    seen: FxHashSet<String>,
}

impl<'c, 's> Changes<'c, 's> {
    fn new(selection: &'c mut Selection<'s>) -> Self {
        Self { selection, prefixes: FROM_TOP, enough: usize::MAX, seen: FxHashSet::default() }
    }

    fn until_enough(self) -> Self {
        Self { enough: self.selection.enough, ..self }
    }

    fn take(&mut self, change: &mut Change, name: &str) -> ControlFlow<()> {
        if !change.commits.is_empty() {
            let commits = std::mem::take(&mut change.commits);
            let path = [&self.prefixes[0], name].concat();
            self.selection.submodules.push(Submodule { path, commits });
        }
        if change.has_contents && !self.seen.contains(name) {
            self.seen.insert(name.to_owned());
            for prefix in self.prefixes {
                self.selection.offer(&[prefix, name].concat(), change.status);
            }
        }
        if self.selection.found.len() >= self.enough {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn take_all(mut self, found: &[Difference]) {
        let _ = found.iter().try_for_each(|one| self.take(&mut Change::of(one), &one.path));
    }
}

/// The record before a name in a raw diff: `:100644 100644 <id> <id> M`.
#[derive(Default)]
struct Change {
    status: char,
    /// How many names follow.
    names: usize,
    /// False for a submodule, and for a change of mode alone.
    has_contents: bool,
    /// The sides that are a submodule.
    commits: Vec<String>,
}

impl Change {
    fn of(difference: &Difference) -> Self {
        let [old, new] = difference.sides.map(|side| side.map(|version| version.id));
        let versions = || difference.sides.iter().flatten();
        let linked = versions().filter(|version| version.is_submodule());
        Self {
            status: difference.status(),
            names: 1,
            has_contents: old != new && versions().any(|version| !version.is_submodule()),
            commits: linked.map(|version| version.id.to_string()).collect(),
        }
    }

    fn parse(record: &str) -> Option<Self> {
        let record = record.trim_start();
        let fields = record.trim_start_matches(':');
        let sides = Some(record.len() - fields.len()).filter(|&parents| parents > 0)? + 1;
        let fields: smallvec::SmallVec<[&str; 7]> = fields.split(' ').collect();
        let (modes, ids) = (fields.get(..sides)?, fields.get(sides..2 * sides)?);
        let status = fields.get(2 * sides)?.chars().next()?;
        let names = if sides == 2 && matches!(status, 'R' | 'C') { 2 } else { 1 };
        let is_file = modes.iter().any(|mode| !matches!(*mode, SUBMODULE_MODE | "000000"));
        let differs = names == 2 || status == 'U' || ids.iter().any(|id| *id != ids[0]);
        let linked = modes.iter().zip(ids).filter(|(mode, _)| **mode == SUBMODULE_MODE);
        let commits = linked.map(|(_, id)| (*id).to_owned()).collect();
        Some(Self { status, names, has_contents: is_file && differs, commits })
    }
}
