//! The grammar of one line of a policy file.

use std::fmt;

use crate::model::access::Permission;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Permissions: u8 {
        const READ = 1;
        const WRITE = 2;
        const EXECUTE = 4;
        const SCAN = 8;
    }
}

impl From<Permission> for Permissions {
    fn from(permission: Permission) -> Self {
        match permission {
            Permission::Read => Self::READ,
            Permission::Write => Self::WRITE,
            Permission::Execute => Self::EXECUTE,
            Permission::Scan => Self::SCAN,
        }
    }
}

/// As written after a pattern: nothing for all four.
impl fmt::Display for Permissions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_all() {
            return Ok(());
        }
        let named = Self::LETTERS.iter().zip(Self::all()).filter(|(_, one)| self.contains(*one));
        write!(f, " -{}", String::from_iter(named.map(|(&letter, _)| char::from(letter))))
    }
}

impl Permissions {
    const LETTERS: [u8; 4] = *b"rwxs";

    fn from_letter(letter: u8) -> Option<Self> {
        Self::from_bits(1 << Self::LETTERS.iter().position(|&known| known == letter)?)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line<'t> {
    /// Empty, or a comment.
    Blank,
    Deny(&'t str, Permissions),
    Lift(&'t str, Permissions),
    Include(&'t str),
    /// The earlier deny lines with just this pattern stop nothing, and only hide from searches.
    Relax(&'t str),
    Mark(Mark, &'t str),
}

/// What a directive says of the paths that its pattern matches. A new one needs a variant, a row in
/// [`MARKS`], and a caller of `Rules::marks`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// Directories that may be removed although rules match file names inside them.
    Disposable,
    /// Files that programs may load, although they may not be shown.
    Usable,
}

const MARKS: &[(&str, Mark)] = &[("disposable", Mark::Disposable), ("usable", Mark::Usable)];

impl<'t> Line<'t> {
    /// `text` is one of [`lines`].
    pub fn parse(text: &'t str) -> Self {
        if text.is_empty() || text.starts_with('#') {
            return Self::Blank;
        }
        let Some(negated) = text.strip_prefix('!') else {
            let (pattern, permissions) = split_attributes(text);
            return Self::Deny(pattern, permissions);
        };
        match negated.split_once([' ', '\t']) {
            Some(("include", file)) => Self::Include(file.trim_start()),
            Some(("relax", pattern)) => Self::Relax(pattern.trim_start()),
            Some((word, pattern))
                if let Some(&(_, mark)) = MARKS.iter().find(|it| it.0 == word) =>
            {
                Self::Mark(mark, pattern.trim_start())
            }
            _ => {
                let (pattern, permissions) = split_attributes(negated);
                Self::Lift(pattern, permissions)
            }
        }
    }
}

/// Each line of a file, trimmed. LF, CRLF and a lone CR all end a line.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = crate::model::bytes::find2(b'\n', b'\r', text.as_bytes());
        rest = end.map(|end| text[end..].strip_prefix("\r\n").unwrap_or(&text[end + 1..]));
        Some(trim(&text[..end.unwrap_or(text.len())]))
    })
}

/// Drops what cannot be seen from both ends, but keeps a final space that a backslash quotes.
fn trim(line: &str) -> &str {
    let is_invisible = |c: char| {
        c.is_whitespace()
            || matches!(c, '\u{1A}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}')
    };
    let line = line.trim_start_matches(is_invisible);
    let trimmed = line.trim_end_matches(is_invisible);
    let quoted_space = line[trimmed.len()..].starts_with(' ') && ends_in_escape(trimmed);
    &line[..trimmed.len() + usize::from(quoted_space)]
}

/// Whether the character after `text` would be quoted by a backslash.
pub fn ends_in_escape(text: &str) -> bool {
    text.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
}

/// The pattern, and the permissions that the attributes after it name: all four if there are none.
pub fn split_attributes(mut text: &str) -> (&str, Permissions) {
    let mut named = Permissions::empty();
    loop {
        let letters = text.bytes().rev().map_while(Permissions::from_letter);
        let (count, these) = letters.fold((0, named), |(count, all), one| (count + 1, all | one));
        let Some(before) = text[..text.len() - count].strip_suffix('-') else { break };
        let pattern = before.trim_end();
        if count == 0 || pattern.len() == before.len() || ends_in_escape(pattern) {
            break;
        }
        (text, named) = (pattern, these);
    }
    (text, if named.is_empty() { Permissions::all() } else { named })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attributes_come_off_the_end() {
        let (all, scan) = (Permissions::all(), Permissions::SCAN);
        assert_eq!(Line::parse("a/ -sw"), Line::Deny("a/", scan | Permissions::WRITE));
        assert_eq!(Line::parse("a/\t-s  -w"), Line::Deny("a/", scan | Permissions::WRITE));
        assert_eq!(Line::parse("release notes -s"), Line::Deny("release notes", scan));
        assert_eq!(Line::parse(r"build\ -w"), Line::Deny(r"build\ -w", all));
        assert_eq!(Line::parse("a/ -rq"), Line::Deny("a/ -rq", all));
        assert_eq!(Line::parse("-s"), Line::Deny("-s", all));
        assert_eq!(Line::parse("!a.log -s"), Line::Lift("a.log", scan));
        assert_eq!(Line::parse("!include a -s"), Line::Include("a -s"));
        assert_eq!(Line::parse("!include"), Line::Lift("include", all));
    }

    #[test]
    fn every_line_ending_counts_once() {
        let all: Vec<_> = lines("a\r\n\r\n b \rc\\  \n\u{FEFF}d").collect();
        assert_eq!(all, ["a", "", "b", "c\\ ", "d"]);
    }
}
