//! Compiling one pattern with `ignore`, respelled wherever that crate would read it unlike git.

use std::str::Chars;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::pattern::Pattern;

#[derive(Debug)]
pub struct Glob(Gitignore);

impl Glob {
    /// A matcher for the whole of a name or a relative path. `None` if the pattern is malformed
    /// or too large.
    pub fn compile(Pattern { body, shape }: Pattern<'_>) -> Option<Self> {
        // Ignoring case makes a regex of every pattern, and only a class needs it.
        let has_class = body.contains('[');
        // `ignore` needs no regex for `**/*.pem`, as it would for `/*.pem`.
        let start = if shape.anchored { "/" } else { "**/" };
        let mut line = format!("{start}{}", respell(body)?);
        if !has_class {
            line.make_ascii_lowercase();
        }
        let mut builder = GitignoreBuilder::new(".");
        builder.case_insensitive(has_class).ok()?.add_line(None, &line).ok()?;
        builder.build().ok().map(Self)
    }

    pub fn matches(&self, subject: &str) -> bool {
        self.0.matched(subject.to_ascii_lowercase(), false).is_ignore()
    }
}

/// The pattern with git's meaning in the syntax of `ignore` and ripgrep. `None` if git would match
/// nothing with it: it has an unclosed `[`, or ends in a backslash.
pub fn respell(pattern: &str) -> Option<String> {
    let mut respelled = String::with_capacity(pattern.len());
    let mut rest = pattern.chars();
    let mut stars = 0;
    while let Some(c) = rest.next() {
        stars = if c == '*' { stars + 1 } else { 0 };
        match c {
            '*' if stars > 2 => {}
            '\\' => match rest.next()? {
                '/' => respelled.push('/'),
                '\\' => respelled.push_str(r"[\]"),
                quoted => respelled.extend(['\\', quoted]),
            },
            '{' | '}' => respelled.extend(['\\', c]),
            ' ' if rest.as_str().is_empty() => respelled.push_str(r"\ "),
            '[' => respelled.push_str(&respell_class(&mut rest)?),
            _ => respelled.push(c),
        }
    }
    Some(respelled)
}

/// Takes a class from after its `[`. `ignore` knows no backslash in a class, and refuses a range
/// that runs backwards, so the members are listed one by one where they need no quoting.
fn respell_class(rest: &mut Chars<'_>) -> Option<String> {
    let negated = rest.as_str().starts_with(['!', '^']) && rest.next().is_some();
    let mut members = Vec::new();
    let mut named = String::new();
    let mut range_start = None;
    loop {
        let after = rest.as_str().get(1..).unwrap_or_default();
        let class_name = after.split_once(']').and_then(|(name, _)| {
            (name.len() > 1 && name.starts_with(':') && name.ends_with(':')).then_some(name)
        });
        match (rest.next()?, range_start.take(), class_name) {
            (']', ..) if !members.is_empty() || !named.is_empty() => break,
            ('[', _, Some(name)) => {
                named.extend(["[", name, "]"]);
                *rest = after[name.len() + 1..].chars();
            }
            ('-', Some(low), _) if !after.starts_with(']') => {
                let high =
                    rest.next().and_then(|c| if c == '\\' { rest.next() } else { Some(c) })?;
                members.extend(low..=high.min('\x7f'));
            }
            (c, ..) => {
                let member = if c == '\\' { rest.next()? } else { c };
                members.push(member);
                range_start = Some(member);
            }
        }
    }
    members.sort_by_key(|&member| (member != ']', member == '-', member));
    members.dedup();
    // A slash never matches, and keeps a leading `!` or `^` from negating.
    let guard = if matches!(members.first(), Some('!' | '^')) { "/" } else { "" };
    let dash = if members.pop_if(|last| *last == '-').is_some() { "-" } else { "" };
    let listed = String::from_iter(members);
    Some(format!("[{}{guard}{listed}{named}{dash}]", if negated { "!" } else { "" }))
}
