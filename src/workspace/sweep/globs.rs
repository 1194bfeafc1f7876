//! Lists of gitignore lines, as ignore files and `rg --glob` give them.

use std::cell::OnceCell;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::model::bytes;
use crate::model::path;

#[derive(Debug)]
struct Line {
    text: String,
    ignore_case: bool,
    /// Text that occurs in the last name of every match.
    literal: String,
    /// Compiling costs far more than a walk of a small tree, so it waits for `literal` to occur.
    compiled: OnceCell<Option<Gitignore>>,
}

impl Line {
    fn matches(&self, relative: &str, name: &str, is_directory: bool) -> bool {
        let compile = || {
            let mut builder = GitignoreBuilder::new(".");
            builder.case_insensitive(self.ignore_case).ok()?;
            builder.add_line(None, &bytes::restore(&self.text)).ok()?.build().ok()
        };
        let matches =
            |compiled: &Gitignore| !compiled.matched(path::to_os(relative), is_directory).is_none();
        name.contains(&self.literal)
            && self.compiled.get_or_init(compile).as_ref().is_some_and(matches)
    }
}

#[derive(Debug, Default)]
pub struct Globs {
    lines: Vec<Line>,
}

impl Globs {
    pub fn from_lines<'t>(lines: impl IntoIterator<Item = &'t str>) -> Self {
        let mut globs = Self::default();
        lines.into_iter().for_each(|line| globs.add(line, false));
        globs
    }

    pub fn add(&mut self, line: &str, ignore_case: bool) {
        if line.trim().is_empty() || line.starts_with('#') {
            return;
        }
        let literal = if ignore_case { "" } else { required_literal(line) }.to_owned();
        let compiled = OnceCell::new();
        self.lines.push(Line { text: line.to_owned(), ignore_case, literal, compiled });
    }

    /// Whether any line lacks a leading `!`.
    pub fn has_plain_line(&self) -> bool {
        self.lines.iter().any(|line| !line.text.starts_with('!'))
    }

    /// What the last line that matches says: true for a plain line, false for a `!` line.
    pub fn matched(&self, relative: &str, is_directory: bool) -> Option<bool> {
        if self.lines.is_empty() {
            return None;
        }
        let name = path::file_name(relative);
        let line = self.lines.iter().rfind(|line| line.matches(relative, name, is_directory))?;
        Some(!line.text.starts_with('!'))
    }
}

fn required_literal(line: &str) -> &str {
    let pattern = line.strip_prefix('!').unwrap_or(line).trim_end().trim_end_matches('/');
    let tail = pattern.rsplit([']', '}', '\\', '/']).next().unwrap_or("");
    let runs = tail.split(['*', '?', '[', '{']).filter(|run| run.is_ascii());
    runs.max_by_key(|run| run.len()).unwrap_or("")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waiting_to_compile_changes_no_answer() {
        let pieces = ["a", "b", "/", "*", "**", "?", "[ab]", "{a,b/}", "\\a", "!", " ", ".", "["];
        let paths = ["a", "b", "ab", "a/b", "b/a/ab", "a.b", "a/.", "a b", "!a", "a/a[", "ba/b"];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..400 {
            let line: String =
                (0..random.usize(1..5)).filter_map(|_| random.choice(pieces)).collect();
            let mut builder = GitignoreBuilder::new(".");
            let Ok(Ok(whole)) = builder.add_line(None, &line).map(|added| added.build()) else {
                continue;
            };
            let lazy = Globs::from_lines([&*line]);
            for (path, is_directory) in paths.iter().flat_map(|path| [(path, true), (path, false)])
            {
                let expected = whole.matched(path, is_directory);
                let expected = (!expected.is_none()).then(|| expected.is_ignore());
                assert_eq!(lazy.matched(path, is_directory), expected, "{line:?} on {path}");
            }
        }
    }
}
