//! Commands that go on into submodules. Each is a repository of its own, and is asked in turn.

use std::collections::{BTreeMap, BTreeSet};

use super::invocation::{Invocation, Use};
use super::paths::Scope;
use super::selection::is_verbose;
use crate::follow::Arguments;
use crate::model::path;
use crate::model::value::Arg;
use crate::workspace::git::Word::{self, Fixed};
use crate::workspace::git::{Files, Pathspecs, Repository, Submodule, Tracked};

impl<'a> Invocation<'_, 'a> {
    pub fn recurses(&mut self) -> bool {
        self.is_on_or_set("--recurse-submodules", "--no-recurse-submodules", "submodule.recurse")
    }

    /// Whether a diff has the lines of a submodule's files, and not only its commits.
    fn shows_submodule_diffs(&mut self) -> bool {
        let last = |name| self.arguments.options.iter().rfind(|given| given.name == name);
        if last("--ignore-submodules")
            .is_some_and(|given| given.value.is_none_or(|which| which.text == "all"))
        {
            return false;
        }
        match last("--submodule") {
            Some(given) => given.value.is_some_and(|form| !matches!(form.text, "short" | "log")),
            // Plumbing and patches for mail take no notice of the setting.
            None => {
                let command = self.arguments.program.text;
                !command.starts_with("diff-")
                    && !matches!(command, "format-patch" | "send-email")
                    && self.may_be("diff.submodule", "diff")
            }
        }
    }

    /// Whether the command so uses the files of the submodules that are among `files`.
    fn enters(&mut self, files: &Files, usage: Use) -> bool {
        let discards = usage == Use::Overwrite && matches!(files, Files::WorkTree(..));
        match self.arguments.program.text {
            "grep" => matches!(files, Files::Tree(_)) && self.recurses(),
            "checkout" | "switch" | "restore" | "reset" | "read-tree" => {
                discards && self.recurses()
            }
            "update" => discards,
            "add" | "stage" | "archive" | "bundle" | "create" | "clone" | "fetch" | "pull"
            | "push" | "fast-export" | "pack-objects" | "cat-file" | "checkout-index" => false,
            // What it stages is a submodule's commit. Only the diff of `--verbose` goes further.
            "commit" => is_verbose(self) && self.shows_submodule_diffs(),
            _ => usage == Use::Read && self.shows_submodule_diffs(),
        }
    }

    /// The absolute paths in `submodules`, which were met among `files`, that may not be so used.
    pub(super) fn protected_in_submodules(
        &mut self,
        submodules: &[Submodule],
        (files, pathspecs): (&Files, &Pathspecs),
        usage: Use,
    ) -> Vec<&'a str> {
        let top = self.top();
        if usage == Use::Remove {
            // It goes whole, with its ignored files.
            let whole = |one: &Submodule| self.keep(&(path::join(top, &one.path) + "/"));
            return submodules.iter().map(whole).collect();
        }
        if submodules.is_empty() || !self.is_in_submodule && !self.enters(files, usage) {
            return Vec::new();
        }
        let mut by_path: BTreeMap<&str, Vec<&[String]>> = BTreeMap::new();
        for one in submodules {
            by_path.entry(&one.path).or_default().push(&one.commits);
        }
        let mut protected = Vec::new();
        for (name, commits) in by_path {
            let Some(repository) = self.submodule(name) else { continue };
            // Only a search takes its pathspecs along.
            let is_search = self.arguments.program.text == "grep";
            let counts = |file: &str| !is_search || pathspecs.matches(&format!("{name}/{file}"));
            let inner = &mut self.of(repository);
            inner.is_in_submodule = true;
            for files in reached(files, &commits, usage) {
                protected.extend(inner.protected(&files, &Pathspecs::default(), usage, &counts).0);
            }
        }
        protected
    }

    /// The repository of the submodule at `name`, which git keeps even if it is not checked out.
    fn submodule(&mut self, name: &str) -> Option<Repository> {
        let (workspace, outer) = (self.process.workspace(), self.repository()?);
        let top = path::join(&outer.top, name);
        let found =
            Repository::named(workspace, &path::join(&top, ".git"), &top).or_else(|| {
                let (own, _) = outer.directories(workspace)?;
                Repository::named(workspace, &format!("{own}/modules/{name}"), &top)
            })?;
        Some(Repository { home: top, ..found })
    }
}

/// What stands for `files` inside a submodule, given its commits at each place where it was met.
fn reached(files: &Files, commits: &[&[String]], usage: Use) -> Vec<Files> {
    match (files, commits) {
        _ if usage != Use::Read => vec![Files::MODIFIED, Files::staged()],
        (Files::WorkTree(Tracked::Changed | Tracked::Modified, _), [[commit], ..]) => {
            vec![Files::MODIFIED, Files::Staged(commit.clone())]
        }
        (_, [[only]]) => vec![Files::Tree(only.clone())],
        (_, [[from, to]]) => vec![Files::between(from, to)],
        // One question for many changes: whatever differs between two was changed on the way.
        _ => {
            let commits: BTreeSet<_> = commits.iter().copied().flatten().collect();
            let commits = commits.into_iter().map(|commit| Word::revision(commit));
            let start = [Fixed("-m"), Fixed("--ignore-missing")];
            vec![Files::History(start.into_iter().chain(commits).collect())]
        }
    }
}

/// `submodule update --force` throws away what is uncommitted in each submodule.
pub fn update<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if arguments.has("--force") {
        use_each(git, &arguments.operands, Use::Overwrite);
    }
}

pub fn deinit<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    if arguments.has("--all") {
        use_each(git, &[], Use::Remove);
    }
}

/// Reports a use of the submodules that `paths` select, and of no other file.
pub(super) fn use_each<'a>(git: &mut Invocation<'_, 'a>, paths: &[Arg<'a>], usage: Use) {
    if let Some(pathspecs) = git.pathspecs(paths, Scope::Whole) {
        git.judge_where(&Files::INDEX, &pathspecs, usage, &|_| false);
    }
}
