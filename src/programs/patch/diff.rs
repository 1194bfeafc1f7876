//! Unified, context, normal and git diffs, read for the files that they name.

use smallvec::SmallVec;

use super::name::{self, Readings};

/// What a diff does to a file, as far as its headers say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Change {
    #[default]
    Edit,
    Create,
    Delete,
    Rename,
    Copy,
}

/// One file's part of a diff. Names still have the prefix that `-p` strips, except those of a
/// rename or a copy, which git writes without one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileDiff<'t> {
    pub change: Change,
    pub old: Readings,
    pub new: Readings,
    /// From an `Index:` line.
    pub index: Readings,
    /// It starts with `diff --git`.
    pub is_git: bool,
    pub is_link: bool,
    pub added: Vec<&'t str>,
    pub removed: Vec<&'t str>,
}

impl FileDiff<'_> {
    /// The diff that undoes this one.
    pub fn reversed(self) -> Self {
        let change = match self.change {
            Change::Create => Change::Delete,
            Change::Delete => Change::Create,
            other => other,
        };
        let Self { old, new, added, removed, .. } = self;
        Self { change, old: new, new: old, added: removed, removed: added, ..self }
    }

    fn is_named(&self) -> bool {
        [&self.old, &self.new, &self.index].iter().any(|names| !names.is_empty())
    }
}

/// The files of a diff, in order. Text around and between them is skipped, as in a mail.
pub fn files(text: &str) -> Vec<FileDiff<'_>> {
    let mut reader = Reader::default();
    for line in text.trim_start_matches('\u{FEFF}').lines() {
        if !reader.take_body(line) {
            reader.take_header(line);
        }
    }
    reader.end_git_header();
    reader.files
}

/// The lines that the current hunk still owes.
#[derive(Clone, Copy, Default)]
enum Hunk {
    #[default]
    None,
    Unified {
        old: usize,
        new: usize,
    },
    Context(usize),
}

#[derive(Default)]
struct Reader<'t> {
    files: Vec<FileDiff<'t>>,
    /// Headers that no hunk has followed yet.
    pending: FileDiff<'t>,
    hunk: Hunk,
    /// `patch` accepts a diff that is indented as a whole.
    indent: usize,
}

impl<'t> Reader<'t> {
    /// Takes a line that the current hunk owes, so that it is never read as a header.
    fn take_body(&mut self, line: &'t str) -> bool {
        let (line, _) = unindent(line, self.indent);
        let (mark, text) = line.split_at_checked(1).unwrap_or((line, ""));
        self.hunk = match (self.hunk, mark) {
            (Hunk::Unified { .. } | Hunk::Context(_), "\\") => self.hunk,
            (Hunk::Unified { old: old @ 1.., new }, "-") => Hunk::Unified { old: old - 1, new },
            (Hunk::Unified { old, new: new @ 1.. }, "+") => Hunk::Unified { old, new: new - 1 },
            (Hunk::Unified { old: old @ 1.., new: new @ 1.. }, " " | "\t" | "=" | "") => {
                Hunk::Unified { old: old - 1, new: new - 1 }
            }
            (Hunk::Context(lines @ 1..), " " | "!" | "+" | "-" | "")
                if text.is_empty() || text.starts_with([' ', '\t']) =>
            {
                Hunk::Context(lines - 1)
            }
            _ => Hunk::None,
        };
        match (self.hunk, mark, self.files.last_mut()) {
            (Hunk::None, ..) => return false,
            (Hunk::Unified { .. }, "+", Some(file)) => file.added.push(text),
            (Hunk::Unified { .. }, "-", Some(file)) => file.removed.push(text),
            _ => {}
        }
        true
    }

    fn take_header(&mut self, line: &str) {
        let (line, indent) = unindent(line, usize::MAX);
        if let Some(hunk) = hunk_start(line) {
            self.end_header();
            (self.hunk, self.indent) = (hunk, indent);
        } else if let Some(names) = line.strip_prefix("diff --git ") {
            self.end_git_header();
            let (old, new) = name::of_git_line(names);
            self.pending = FileDiff { old, new, is_git: true, ..FileDiff::default() };
        } else if !(self.pending.is_git && self.take_git_header(line) || self.take_name(line)) {
            self.end_git_header();
        }
    }

    fn take_name(&mut self, line: &str) -> bool {
        let file = &mut self.pending;
        // Mail software puts `- ` before a line that starts with a dash.
        let line = line.trim_start_matches("- ");
        let (names, if_absent, text) = match line.split_at_checked(4) {
            Some(("*** ", text)) => {
                file.new.clear();
                (&mut file.old, Change::Create, text)
            }
            Some(("+++ ", text)) => (&mut file.new, Change::Delete, text),
            // In a context diff, `---` comes second.
            Some(("--- ", text)) if !file.is_git && !file.old.is_empty() && file.new.is_empty() => {
                (&mut file.new, Change::Delete, text)
            }
            Some(("--- ", text)) => (&mut file.old, Change::Create, text),
            _ => {
                let Some(text) = line.strip_prefix("Index:") else { return false };
                file.index = name::of_header(text);
                return true;
            }
        };
        let readings = name::of_header(text);
        if readings.iter().any(|name| name == "/dev/null") {
            file.change = if_absent;
        } else if !matches!(file.change, Change::Rename | Change::Copy) {
            // Programs differ in which of two such lines they heed, so both count.
            names.truncate(MAX_READINGS);
            names.insert_many(0, readings);
            names.dedup();
        }
        true
    }

    fn take_git_header(&mut self, line: &str) -> bool {
        let file = &mut self.pending;
        let words: SmallVec<[&str; 3]> = line.splitn(3, ' ').collect();
        match words[..] {
            [verb @ ("rename" | "copy"), side, text] => {
                file.change = if verb == "copy" { Change::Copy } else { Change::Rename };
                let is_old = matches!(side, "from" | "old");
                *(if is_old { &mut file.old } else { &mut file.new }) = name::of_whole(text);
            }
            ["new", "file", _] => file.change = Change::Create,
            ["deleted", "file", _] => file.change = Change::Delete,
            ["old" | "new", "mode", _] | ["index" | "similarity" | "dissimilarity", ..] => {}
            _ => return false,
        }
        file.is_link |= line.trim_end().ends_with(" 120000");
        true
    }

    fn end_header(&mut self) {
        let file = std::mem::take(&mut self.pending);
        if file.is_named() {
            self.files.push(file);
        }
    }

    /// A git header acts even with no hunk: it may rename a file, or change its mode.
    fn end_git_header(&mut self) {
        if self.pending.is_git {
            self.end_header();
        }
    }
}

/// Earlier readings of a name that are kept when another header gives it again.
const MAX_READINGS: usize = 6;

/// Removes up to `limit` columns of indentation, as `patch` counts them.
fn unindent(line: &str, limit: usize) -> (&str, usize) {
    let mut columns = 0;
    for (at, byte) in line.bytes().enumerate() {
        match byte {
            b' ' | b'X' if columns < limit => columns += 1,
            b'\t' if columns < limit => columns = (columns / 8 + 1) * 8,
            _ => return (&line[at..], columns),
        }
    }
    ("", columns)
}

fn hunk_start(line: &str) -> Option<Hunk> {
    if let Some(ranges) = line.strip_prefix("@@ -") {
        let length = |range: &str| match range.trim_end().split_once(',') {
            Some((_, length)) => length.parse().unwrap_or(0),
            None => 1,
        };
        let (old, new) = ranges.split('@').next()?.split_once('+').unwrap_or_default();
        return Some(Hunk::Unified { old: length(old), new: length(new) });
    }
    let context = [("*** ", " ****"), ("--- ", " ----")]
        .iter()
        .find_map(|(before, after)| line_count(line.strip_prefix(before)?.strip_suffix(after)?));
    let is_normal = || {
        line.split_once(['a', 'c', 'd', 'i']).is_some_and(|(old, new)| {
            line_count(old).is_some() && (new.is_empty() || line_count(new).is_some())
        })
    };
    context
        .map(Hunk::Context)
        .or((line.starts_with("********") || is_normal()).then_some(Hunk::None))
}

/// How many lines `3` or `3,7` spans.
fn line_count(range: &str) -> Option<usize> {
    let (first, last) = range.split_once(',').unwrap_or((range, range));
    let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
    Some(last.saturating_add(1).saturating_sub(first.max(1)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn names(text: &str) -> Vec<String> {
        files(text)
            .iter()
            .map(|file| format!("{}>{}", file.old.join("|"), file.new.join("|")))
            .collect()
    }

    #[test]
    fn body_lines_are_never_headers() {
        let hunk = "@@ -1 +1 @@\n--- x\n+++ y\n";
        assert_eq!(names(&format!("--- a\n+++ b\n{hunk}{hunk}")), ["a>b"]);
        assert_eq!(names(&format!("--- a\n+++ b\n{hunk}--- c\n+++ d\n{hunk}")), ["a>b", "c>d"]);
        let hunk = "***************\n*** 1,2 ****\n  --- x\n! a\n--- 1,2 ----\n  --- x\n! b\n";
        assert_eq!(names(&format!("*** a\n--- b\n{hunk}{hunk}")), ["a>b"]);
    }

    #[test]
    fn a_git_header_needs_no_hunk() {
        assert_eq!(
            names("diff --git a/x y b/x y\nold mode 100644\nnew mode 100755\n"),
            ["a/x y>b/x y"]
        );
        assert_eq!(names("diff --git a/x b/y\nrename from x\nrename to y\n"), ["x>y"]);
        assert!(names("--- a\n+++ b\n").is_empty());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_bodies_leave_the_names_alone(bodies in prop::collection::vec("(--|\\+\\+|@@|diff --git|é|a/b| |-1|\"){0,6}", 1..6)) {
            let lines = |mark| bodies.iter().map(|body| format!("{mark}{body}\n")).collect::<String>();
            let hunk = format!("@@ -1,{0} +1,{0} @@\n{1}{2}", bodies.len(), lines('-'), lines('+'));
            prop_assert_eq!(names(&format!("--- a\n+++ b\n{hunk}--- c\n+++ d\n{hunk}")), ["a>b", "c>d"]);
        }
    }
}
