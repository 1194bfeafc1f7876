//! Pathspecs, once they are relative to the top of the work tree.

use std::cell::OnceCell;

use crate::model::pattern::{self, Pattern};

/// As many pathspecs as can be held against every file of a repository.
const FEW: usize = 64;

/// What `:(…)` says about a pathspec.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Magic {
    pub top: bool,
    pub literal: bool,
    pub glob: bool,
    pub icase: bool,
    pub exclude: bool,
    /// It asks for attributes. They are not looked up: it may select anything that its text does.
    pub attr: bool,
}

impl Magic {
    /// Adds the magic at the start of `text`, and gives what follows it.
    pub fn take<'t>(&mut self, text: &'t str) -> &'t str {
        let Some(rest) = text.strip_prefix(':').filter(|_| !self.literal) else { return text };
        if let Some((words, rest)) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            for word in words.split(',') {
                match word {
                    "top" => self.top = true,
                    "literal" => self.literal = true,
                    "glob" => self.glob = true,
                    "icase" => self.icase = true,
                    "exclude" => self.exclude = true,
                    _ => self.attr |= word.starts_with("attr:"),
                }
            }
            return rest;
        }
        let (signs, rest) = rest.split_at(rest.find(|c| !"/!^".contains(c)).unwrap_or(rest.len()));
        self.top |= signs.contains('/');
        self.exclude |= signs.contains(['!', '^']);
        rest.strip_prefix(':').unwrap_or(rest)
    }

    pub fn finds_wildcard(self, text: &str) -> bool {
        !self.literal && text.contains(['*', '?', '[', '\\'])
    }
}

#[derive(Clone, Debug)]
pub struct Pathspec {
    magic: Magic,
    /// Selects itself and everything below it. Empty for the top.
    path: String,
    /// The same as a pattern, if it has a wildcard.
    wildcard: Option<String>,
    compiled: OnceCell<Pattern>,
}

impl Pathspec {
    /// `text` in `directory`. Both are normal and relative, and only `text` can have wildcards.
    pub fn new(magic: Magic, directory: &str, text: &str) -> Self {
        let slash = if directory.is_empty() || text.is_empty() { "" } else { "/" };
        let wildcard = magic.finds_wildcard(text).then(|| {
            let mut wildcard = String::new();
            for c in directory.chars() {
                wildcard.extend("*?[\\".contains(c).then_some('\\').into_iter().chain([c]));
            }
            wildcard + slash + text
        });
        Self { magic, path: [directory, slash, text].concat(), wildcard, compiled: OnceCell::new() }
    }

    fn matches(&self, path: &str) -> bool {
        let Magic { icase, glob, .. } = self.magic;
        let is_below = path.split_at_checked(self.path.len()).is_some_and(|(start, rest)| {
            (start == self.path || icase && start.eq_ignore_ascii_case(&self.path))
                && (start.is_empty() || rest.is_empty() || rest.starts_with('/'))
        });
        let options = pattern::Options { ignore_case: icase, stop_at_slash: glob, extglob: false };
        is_below
            || self.wildcard.as_ref().is_some_and(|wildcard| {
                self.compiled.get_or_init(|| Pattern::new(wildcard, options)).matches(path)
            })
    }

    fn spelled(&self) -> impl Iterator<Item = String> {
        let word = |is_set, word| if is_set { word } else { "" };
        let shared =
            [word(self.magic.icase, ",icase"), word(self.magic.exclude, ",exclude")].concat();
        let glob = word(self.magic.glob, ",glob");
        // `:(top)` with nothing after it upsets some versions of git.
        let literal = match self.path.as_str() {
            "" => format!(":(top{shared})*"),
            path => format!(":(top,literal{shared}){path}"),
        };
        let wildcard = self.wildcard.as_ref().map(|text| format!(":(top{glob}{shared}){text}"));
        std::iter::once(literal).chain(wildcard)
    }
}

/// A command's pathspecs. With none, everything is selected.
#[derive(Clone, Debug, Default)]
pub struct Pathspecs(Vec<Pathspec>);

impl Pathspecs {
    pub fn push(&mut self, pathspec: Pathspec) {
        if !(pathspec.magic.exclude && pathspec.magic.attr) {
            self.0.push(pathspec);
        }
    }

    pub fn matches(&self, path: &str) -> bool {
        let mut included = self.0.iter().filter(|one| !one.magic.exclude).peekable();
        (included.peek().is_none() || included.any(|one| one.matches(path)))
            && !self.0.iter().any(|one| one.magic.exclude && one.matches(path))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether [`Self::matches`] is quick, and surely selects just what git does. git goes by bytes,
    /// and on macOS composes accents first.
    pub(super) fn match_as_in_git(&self) -> bool {
        let is_simple = |one: &Pathspec| {
            let is_star = |text: &String| !one.magic.glob && !text.contains(['?', '[', '\\']);
            one.path.is_ascii() && !one.magic.icase && one.wildcard.as_ref().is_none_or(is_star)
        };
        self.0.len() <= FEW && self.0.iter().all(is_simple)
    }

    /// Whether each one selects a path and all that is below it, and nothing else.
    pub fn are_plain(&self) -> bool {
        self.0.iter().all(|one| !one.magic.exclude && one.wildcard.is_none())
    }

    /// Whether git's walk comes upon `path`. It compares only the letters before any wildcard,
    /// and takes an exclusion for a reason to look too.
    pub fn lead_to(&self, path: &str) -> bool {
        let agrees = |one: &Pathspec| {
            let start = one.path.bytes().take_while(|byte| !b"*?[\\".contains(byte));
            start.zip(path.bytes()).all(|(a, b)| a.eq_ignore_ascii_case(&b))
        };
        self.0.iter().all(|one| one.magic.exclude) || self.0.iter().any(agrees)
    }

    pub(super) fn spelled(&self) -> impl Iterator<Item = String> {
        self.0.iter().flat_map(Pathspec::spelled)
    }
}
