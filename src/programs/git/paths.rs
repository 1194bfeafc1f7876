//! A command's pathspecs: what they name outright, and what only the repository can say.

use smallvec::SmallVec;

use super::invocation::{Invocation, Use};
use crate::model::access::{Operation, Permission};
use crate::model::path;
use crate::model::value::{Arg, is_known};
use crate::workspace::Kind;
use crate::workspace::git::{Magic, Pathspec, Pathspecs, settings};

pub type Words<'a> = SmallVec<[Arg<'a>; 4]>;

/// What a command selects when no pathspec says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Whole,
    Cwd,
    Nothing,
}

/// How a command treats its pathspecs.
#[derive(Clone, Copy, Debug)]
pub struct Naming {
    pub usage: Use,
    pub scope: Scope,
    /// It may name the policy file, as `git add` and `git diff` may.
    pub spares_policy: bool,
    /// It looks only at what is on disk, so a missing path cannot stand for a directory.
    pub needs_files: bool,
    /// A directory is judged by the files that git finds in it, as in any other search.
    pub searches: bool,
}

impl Naming {
    pub const fn new(usage: Use, scope: Scope) -> Self {
        Self { usage, scope, spares_policy: false, needs_files: false, searches: false }
    }

    pub const fn sparing_policy(self) -> Self {
        Self { spares_policy: true, ..self }
    }
}

impl<'a> Invocation<'_, 'a> {
    /// `operands`, with the pathspecs of `--pathspec-from-file`.
    pub fn with_listed_paths(&mut self, operands: &[Arg<'a>]) -> Words<'a> {
        let mut words = Words::from_slice(operands);
        if let Some(list) = self.arguments.value("--pathspec-from-file") {
            words.extend(self.records_of(list, self.arguments.has("--pathspec-file-nul")));
        }
        words
    }

    /// The lines of a file, or of standard input for `-`.
    pub fn records_of(&mut self, file: Arg<'a>, by_nul: bool) -> Vec<Arg<'a>> {
        let content =
            if file.text == "-" { Some(self.process.stdin()) } else { self.process.contents(file) };
        let Some(content) = content else { return Vec::new() };
        let listed = content.source == crate::model::value::Source::Listing;
        let records = content.records(if by_nul { '\0' } else { '\n' });
        records
            .map(|record| Arg { text: record.strip_suffix('\r').unwrap_or(record), listed, ..file })
            .collect()
    }

    /// The records of standard input, if `option` says to read them.
    pub fn stdin_records(&mut self, option: &str) -> Vec<Arg<'a>> {
        if !self.arguments.has(option) {
            return Vec::new();
        }
        self.records_of(self.arguments.program.with("-"), self.arguments.has("-z"))
    }

    /// Reports the paths that `words` name outright. Gives their pathspecs if the verdict also
    /// depends on what the repository holds.
    pub fn select(&mut self, words: &[Arg<'a>], naming: Naming) -> Option<Pathspecs> {
        let global = if words.is_empty() { Magic::default() } else { self.global_magic() };
        let (mut has_included, mut is_open) = (false, false);
        for &word in words {
            let mut magic = global;
            let text = magic.take(word.text);
            if !magic.exclude {
                has_included = true;
                is_open |= !word.text.is_empty() && !self.settle(word.with(text), magic, naming);
            }
        }
        let is_implied = !has_included && (naming.scope != Scope::Nothing || !words.is_empty());
        if is_open || is_implied { self.pathspecs(words, naming.scope) } else { None }
    }

    /// Judges one pathspec by its text and the disk. False if that is not enough.
    fn settle(&mut self, word: Arg<'a>, magic: Magic, naming: Naming) -> bool {
        if magic.icase || magic.finds_wildcard(word.text) && is_known(word.text) {
            return false;
        }
        let is_elsewhere = self.process.env("GIT_WORK_TREE").is_some() && self.prefix().is_empty();
        let is_from_top = magic.top || is_elsewhere;
        let base = if is_from_top { self.top() } else { self.process.cwd() };
        let mut file = word.with(if is_from_top || word.text.contains("..") {
            self.keep(&path::normalize(&path::join(base, word.text)))
        } else {
            word.text
        });
        let absolute = self.process.absolute(file.text);
        let kind = self.process.workspace().resolve(absolute, false).kind;
        if kind == Some(Kind::Directory)
            && (file.listed || naming.searches || naming.usage != Use::Read)
        {
            return false;
        }
        // A glob comes upon ignored files too, which git may leave alone.
        if file.listed {
            let mut lacks = |permission| self.process.is_denied(absolute, permission);
            if naming.usage.reads() && lacks(Permission::Read)
                || naming.usage != Use::Read && lacks(Permission::Write)
            {
                return false;
            }
        }
        file.listed |= naming.spares_policy && kind == Some(Kind::File);
        self.report(file, naming.usage);
        match kind {
            Some(kind) => kind != Kind::Directory,
            None => naming.needs_files || !is_known(absolute),
        }
    }

    /// Reports that the directories among `words` are listed or searched.
    pub fn scan_named(&mut self, words: &[Arg<'a>]) {
        for &word in words {
            if self.process.workspace().is_directory(self.process.absolute(word.text)) {
                self.process.touch(word, Operation::List);
            }
        }
    }

    /// `words` as seen from the top. `None` if they select nothing that can be known.
    pub fn pathspecs(&mut self, words: &[Arg<'a>], scope: Scope) -> Option<Pathspecs> {
        let (top, global) = (self.repository()?.top, self.global_magic());
        let prefix = self.prefix();
        let mut pathspecs = Pathspecs::default();
        let (mut has_included, mut selects) = (false, false);
        for word in words {
            let mut magic = global;
            let text = magic.take(word.text);
            magic.literal |= !magic.glob && self.is_set("GIT_NOGLOB_PATHSPECS");
            has_included |= !magic.exclude;
            if word.text.is_empty() || !is_known(text) {
                continue;
            }
            let directory = path::join(&top, if magic.top { "" } else { prefix });
            let mut whole = path::normalize(&path::join(&directory, text)).into_owned();
            if !path::is_within(&whole, &top) {
                whole = self.process.workspace().resolve(&whole, true).path.into_owned();
            }
            let Some(relative) = path::relative_to(&whole, &top) else { continue };
            // Wildcard characters in the name of the working directory are plain text.
            let below = path::relative_to(relative, prefix).filter(|_| !prefix.is_empty());
            let (directory, text) = below.map_or(("", relative), |below| (prefix, below));
            pathspecs.push(Pathspec::new(magic, directory, text));
            selects |= !magic.exclude;
        }
        if !has_included && scope == Scope::Cwd && !prefix.is_empty() {
            pathspecs.push(Pathspec::new(Magic::default(), prefix, ""));
        }
        (selects || !has_included).then_some(pathspecs)
    }

    fn global_magic(&mut self) -> Magic {
        Magic {
            literal: self.is_set("GIT_LITERAL_PATHSPECS"),
            glob: self.is_set("GIT_GLOB_PATHSPECS"),
            icase: self.is_set("GIT_ICASE_PATHSPECS"),
            ..Magic::default()
        }
    }

    fn is_set(&mut self, variable: &str) -> bool {
        self.process.env(variable).is_some_and(settings::is_true)
    }
}
