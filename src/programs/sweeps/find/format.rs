//! The formats of `find -printf`.

use crate::model::path;
use crate::model::value::UNKNOWN;
use crate::workspace::sweep::Entry;

pub(super) const LINE: &str = "%p\n";
pub(super) const NULL_TERMINATED: &str = "%p\0";
/// The columns of `-ls`.
pub(super) const LONG: &str = "%i %k %M %n %u %g %s %Tb %Td %TR %p\n";

/// What is printed for `entry`, with a gap for each field that is not part of its path.
pub(super) fn expand(format: &str, entry: &Entry<'_>) -> String {
    let mut text = String::with_capacity(entry.root.len() + entry.relative.len() + format.len());
    let mut chars = format.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => {
                let digits = std::iter::from_fn(|| chars.next_if(|c| c.is_digit(8))).take(3);
                let code =
                    digits.filter_map(|c| c.to_digit(8)).reduce(|code, next| code * 8 + next);
                text.extend(code.and_then(char::from_u32).or_else(|| match chars.next()? {
                    'n' => Some('\n'),
                    't' => Some('\t'),
                    'r' => Some('\r'),
                    other => Some(other),
                }));
            }
            '%' => {
                while chars.next_if(|c| c.is_ascii_digit() || "-+#. ".contains(*c)).is_some() {}
                match chars.next() {
                    Some('p') => text.extend(entry.spelling()),
                    Some('h') => text.push_str(path::parent(&entry.spelled())),
                    Some('P') => text.push_str(entry.relative),
                    Some('f') => text.push_str(entry.name),
                    Some('H') => text.push_str(entry.root),
                    Some('%') => text.push('%'),
                    field => {
                        chars.next_if(|_| matches!(field, Some('A' | 'B' | 'C' | 'T')));
                        text.push_str(UNKNOWN);
                    }
                }
            }
            _ => text.push(c),
        }
    }
    text
}
