//! Picks a path out of a word by a role's patterns, such as `@{}` or `{}.gz->{}`.

use bumpalo::Bump;

use crate::model::path;

/// What the first alternative that matches `word` yields. One without `{}` yields nothing.
pub fn extract<'a>(arena: &'a Bump, patterns: &str, word: &'a str) -> Option<&'a str> {
    if patterns.is_empty() {
        return Some(word);
    }
    for alternative in patterns.split('|') {
        let (pattern, template) = alternative.split_once("->").unwrap_or((alternative, "{}"));
        match pattern.split_once("{}") {
            None if matches(pattern, word) => return None,
            None => {}
            Some((before, after)) => {
                if let Some(part) = skip(before, word).and_then(|rest| up_to(after, rest)) {
                    return Some(fill(arena, template, part));
                }
            }
        }
    }
    None
}

fn fill<'a>(arena: &'a Bump, template: &str, part: &'a str) -> &'a str {
    match template.split_once("{/}") {
        _ if template == "{}" => part,
        Some((before, after)) => arena.alloc_str(&[before, path::file_name(part), after].concat()),
        None => arena.alloc_str(&template.replace("{}", part)),
    }
}

/// What follows the shortest start of `text` that `pattern` matches.
fn skip<'t>(pattern: &str, text: &'t str) -> Option<&'t str> {
    let mut literals = pattern.split('*');
    let rest = text.strip_prefix(literals.next()?)?;
    literals.try_fold(rest, |rest, literal| Some(rest.split_once(literal)?.1))
}

/// What precedes the longest end of `text` that `pattern` matches.
fn up_to<'t>(pattern: &str, text: &'t str) -> Option<&'t str> {
    let Some((literal, _)) = pattern.split_once('*') else { return text.strip_suffix(pattern) };
    let (part, end) = text.split_at(text.find(literal)?);
    matches(pattern, end).then_some(part)
}

/// Whether all of `text` matches `pattern`, in which `*` is any text.
pub fn matches(pattern: &str, text: &str) -> bool {
    match pattern.rsplit_once('*') {
        Some((start, end)) => skip(start, text).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == text,
    }
}
