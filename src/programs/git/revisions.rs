//! Revisions: telling them from paths, and the objects that they name.

use super::invocation::{Found, Invocation, Use};
use crate::model::access::{Operation, Permission};
use crate::model::path;
use crate::model::value::{Arg, OBSCURED, is_known};
use crate::workspace::Kind;
use crate::workspace::git::{Files, Pathspecs, Repository, Restaged, split_object};

/// The id in `name`, if it may be a blob's: a blob has no other name without a path in it.
pub fn possible_blob(name: &str) -> Option<&str> {
    let id = ["^{blob}", "^{}", "^{object}"]
        .iter()
        .find_map(|peel| name.strip_suffix(peel))
        .unwrap_or(name);
    ((4..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(id)
}

/// The two ends of `A..B`, `A...B`, `A^!` or `A^-`, as the files that differ between them.
pub fn range(revision: &str) -> Option<Files> {
    let or_head = |end: &str| if end.is_empty() { "HEAD" } else { end }.to_owned();
    if split_object(revision).is_some() {
        return None;
    }
    if let Some((from, to)) = revision.split_once("..") {
        let after_third = to.strip_prefix('.');
        let (from, to) = (or_head(from), or_head(after_third.unwrap_or(to)));
        return Some(Files::Between { from, to, from_merge_base: after_third.is_some() });
    }
    let (commit, parent) = revision
        .strip_suffix("^!")
        .map(|commit| (commit, ""))
        .or_else(|| revision.split_once("^-"))?;
    Some(Files::between(&format!("{commit}^{parent}"), commit))
}

impl<'p, 'a> Invocation<'p, 'a> {
    /// The operands after the first `skipped`, as revisions and pathspecs. Without `--`, the
    /// paths start at the first that looks like one: git refuses a word that could be either.
    pub fn revisions_and_paths(&self, skipped: usize) -> (&'p [Arg<'a>], &'p [Arg<'a>]) {
        let operands = self.arguments.operands.get(skipped..).unwrap_or_default();
        operands.split_at(match self.arguments.separator {
            Some(separator) if separator >= skipped => separator - skipped,
            _ => operands.iter().take_while(|word| !self.looks_like_path(word.text)).count(),
        })
    }

    fn looks_like_path(&self, text: &'a str) -> bool {
        if [":(", ":!", ":^"].iter().any(|magic| text.starts_with(magic)) || text == ":/" {
            return true;
        }
        let workspace = self.process.workspace();
        if let Some(from_top) = text.strip_prefix(":/") {
            let mut bases = path::ancestors(self.process.cwd());
            return from_top.contains('*')
                || bases.any(|base| workspace.kind(&path::join(base, from_top)).is_some());
        }
        // Windows would take `:.env` or `src:.env` for a stream of a directory that exists.
        if cfg!(windows) && text.contains(':') {
            return matches!(text.as_bytes(), [_, b':', b'/' | b'\\', ..]);
        }
        !text.contains([':', '{']) && text.contains(['*', '?', '['])
            || !text.is_empty()
                && workspace.resolve(self.process.absolute(text), false).kind.is_some()
    }

    /// Reports the file that `REV:path` names, if `name` has that form. Gives the name with its
    /// path from the top, and whether the work tree has a file there.
    pub fn read_named_object(&mut self, name: Arg<'a>) -> Option<(&'a str, bool)> {
        let (revision, file) = split_object(name.text)?;
        let is_relative =
            file == "." || file == ".." || file.starts_with("./") || file.starts_with("../");
        let prefix = if is_relative { self.prefix() } else { "" };
        let from_top = path::normalize(&format!("/{prefix}/{file}"))[1..].to_owned();
        let home =
            self.repository().map_or(self.process.cwd(), |repository| self.keep(&repository.home));
        let file = name.with(self.keep(path::join(home, &from_top).trim_end_matches('/')));
        let kind = self.process.workspace().resolve(file.text, false).kind;
        if kind == Some(Kind::Directory) {
            self.process.touch(file, Operation::List);
        } else {
            self.report(file, Use::Read);
        }
        let is_file = kind.is_some_and(|kind| kind != Kind::Directory);
        Some((self.keep(&format!("{revision}:{from_top}")), is_file))
    }

    /// Reports the file that `name` is a version of, if it is a blob's id. Contents that an
    /// allowed file also has are no secret.
    pub fn read_blob(&mut self, name: Arg<'a>) {
        let Some(id) = possible_blob(name.text) else { return };
        let Some(Repository { home, .. }) = self.repository() else { return };
        let paths = self.client().paths_of(id);
        let paths = self.answer(paths);
        let paths: Vec<_> = paths.iter().map(|file| self.keep(&path::join(&home, file))).collect();
        if paths.iter().all(|file| self.process.is_denied(file, Permission::Read)) {
            paths.into_iter().for_each(|file| self.report(name.with(file), Use::Read));
        }
    }

    /// Reports the file that an object's name stands for, in either form.
    pub fn read_object(&mut self, name: Arg<'a>) {
        if self.read_named_object(name).is_none() && self.is_followed(name) {
            self.read_blob(name);
        }
    }

    /// Whether a revision is known. One that is not may be a path, and is reported as one.
    pub fn is_followed(&mut self, revision: Arg<'a>) -> bool {
        if revision.text.contains(OBSCURED) {
            let reason = "it uses a revision that is built in a way the guard cannot follow";
            self.process.unresolved(revision, reason);
        } else if !is_known(revision.text) {
            self.process.touch(revision, Operation::Mention);
        }
        is_known(revision.text) && !revision.text.is_empty()
    }

    /// Reports a read of the selected files of a commit or a tree.
    pub fn read_tree(&mut self, tree: Arg<'a>, pathspecs: &Pathspecs) {
        let (name, is_file) = self.read_named_object(tree).unwrap_or((tree.text, false));
        if !is_file
            && self.is_followed(tree.with(name))
            && self.judge(&Files::Tree(name.to_owned()), pathspecs, Use::Read) == Found::Missing
        {
            self.read_blob(tree);
        }
    }

    /// Reports a use of what earlier commands of the call have changed in the index, by the
    /// changes that `counts`.
    pub fn judge_restaged(
        &mut self,
        pathspecs: &Pathspecs,
        usage: Use,
        counts: impl Fn(&Restaged) -> bool,
    ) {
        let is_selected = |file: &str| pathspecs.matches(file);
        for restaged in self.pending().restaged() {
            if counts(&restaged) && self.top() == restaged.top {
                self.judge_where(&restaged.files, &restaged.pathspecs, usage, &is_selected);
            }
        }
    }

    /// Reports a read of what is staged, by the call or before it.
    pub fn read_staged(&mut self, pathspecs: &Pathspecs) {
        self.judge(&Files::staged(), pathspecs, Use::Read);
        self.judge_restaged(pathspecs, Use::Read, |_| true);
    }

    /// Reports a read of the commits that the call itself makes, if `revisions` may reach them.
    pub fn read_new_commits(&mut self, revisions: &[Arg<'a>], pathspecs: &Pathspecs) {
        let reaches_head = |revision: &Arg<'_>| {
            revision.text.rsplit("..").next().is_some_and(|end| matches!(end, "" | "HEAD" | "@"))
        };
        if self.pending().has_committed.get()
            && (revisions.is_empty() || revisions.iter().any(reaches_head))
        {
            self.read_staged(pathspecs);
        }
    }
}
