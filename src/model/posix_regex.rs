//! POSIX regular expressions, translated for the `regex` crate.

use std::iter::Peekable;
use std::str::Chars;

use regex::Regex;

use crate::model::pattern::RegexBudget;
use crate::model::{limits, value};

/// Bounds the time that one pattern can take to compile.
const COMPILED_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Basic,
    Extended,
    /// The default of `find -regex`: basic, but with bare `+` and `?` and no intervals.
    Emacs,
}

/// `None` if the pattern is invalid, has a gap or needs something that `regex` lacks.
pub fn compile(pattern: &str, syntax: Syntax, ignore_case: bool) -> Option<Regex> {
    compile_translated(&translate(pattern, syntax)?, ignore_case)
}

/// Compiles a pattern that is in the `regex` crate's own syntax.
pub fn compile_translated(pattern: &str, ignore_case: bool) -> Option<Regex> {
    compile_within(&mut RegexBudget::default(), pattern, ignore_case)
}

/// As [`compile_translated`], for one of many patterns that are kept.
pub fn compile_within(budget: &mut RegexBudget, pattern: &str, ignore_case: bool) -> Option<Regex> {
    let pattern = value::is_known(pattern).then_some(pattern)?;
    budget
        .compile(pattern, COMPILED_BYTES, |builder| {
            builder.case_insensitive(ignore_case).dot_matches_new_line(true)
        })
        .ok()
}

/// `pattern` in the `regex` crate's syntax, with GNU's extensions. Groups keep their numbers.
pub fn translate(pattern: &str, syntax: Syntax) -> Option<String> {
    let bare_operators = match syntax {
        Syntax::Basic => "",
        Syntax::Extended => "()|+?{",
        Syntax::Emacs => "+?",
    };
    let mut translated = String::with_capacity(pattern.len() + 8);
    let mut chars = pattern.chars().peekable();
    // Where the last thing that can be repeated starts, and whether it already has been.
    let mut atom: Option<(usize, bool)> = None;
    let (mut groups, mut rewrapped) = (Vec::new(), 0);
    while let Some(first) = chars.next() {
        let escaped = first == '\\';
        let c = if escaped { chars.next()? } else { first };
        let is_operator = match c {
            '{' if syntax == Syntax::Emacs => false,
            '(' | ')' | '|' | '+' | '?' | '{' => escaped != bare_operators.contains(c),
            '*' | '.' | '[' | '^' | '$' => !escaped,
            _ => false,
        };
        let start = translated.len();
        let repetition = match c {
            '*' | '+' | '?' if is_operator => Some(c.to_string()),
            '{' if is_operator => interval(&mut chars, syntax),
            _ => None,
        };
        match (repetition, atom) {
            (Some(repetition), Some((from, repeated))) => {
                // `a+?` repeats twice here, where `regex` would make it lazy.
                if repeated {
                    rewrapped += 1;
                    if rewrapped > limits::NESTING {
                        return None;
                    }
                    translated.insert_str(from, "(?:");
                    translated.push(')');
                }
                translated.push_str(&repetition);
                atom = Some((from, true));
                continue;
            }
            (Some(_), None) if syntax == Syntax::Extended || c == '{' => return None,
            _ => {}
        }
        let at_start = atom.is_none();
        atom = Some((start, false));
        match c {
            '(' | '|' if is_operator => {
                groups.extend((c == '(').then_some(start));
                translated.push(c);
                atom = None;
            }
            ')' if is_operator && !groups.is_empty() => {
                translated.push(c);
                atom = groups.pop().map(|from| (from, false));
            }
            ')' | '{' if is_operator && syntax != Syntax::Extended => return None,
            '^' if is_operator && (at_start || syntax == Syntax::Extended) => {
                translated.push(c);
                atom = None;
            }
            '$' if is_operator && (syntax == Syntax::Extended || ends_branch(chars.clone())) => {
                translated.push(c);
            }
            '.' if is_operator => translated.push(c),
            '[' if is_operator => bracket(&mut chars, &mut translated)?,
            'w' | 'W' | 's' | 'S' | 'b' | 'B' | '<' | '>' | 'n' | 't' if escaped => {
                translated.extend(['\\', c]);
            }
            '`' if escaped => translated.push_str(r"\A"),
            '\'' if escaped => translated.push_str(r"\z"),
            // Back-references, and escapes on which programs disagree.
            _ if escaped && c.is_ascii_alphanumeric() => return None,
            _ => push_literal(&mut translated, c),
        }
    }
    groups.is_empty().then_some(translated)
}

fn push_literal(translated: &mut String, c: char) {
    translated.push_str(&regex::escape(c.encode_utf8(&mut [0; 4])));
}

fn ends_branch(mut rest: Peekable<Chars<'_>>) -> bool {
    matches!((rest.next(), rest.next()), (None, _) | (Some('\\'), Some(')' | '|')))
}

/// Takes the rest of `{m,n}`, or nothing if that is not what follows.
fn interval(chars: &mut Peekable<Chars<'_>>, syntax: Syntax) -> Option<String> {
    let mut rest = chars.clone();
    let bounds: String =
        std::iter::from_fn(|| rest.next_if(|c| c.is_ascii_digit() || *c == ',')).collect();
    if syntax == Syntax::Basic {
        rest.next_if_eq(&'\\')?;
    }
    rest.next_if(|&c| c == '}' && !bounds.is_empty())?;
    *chars = rest;
    Some(format!("{{{}{bounds}}}", if bounds.starts_with(',') { "0" } else { "" }))
}

/// Takes the rest of a bracket expression, in which a backslash is an ordinary character.
fn bracket(chars: &mut Peekable<Chars<'_>>, translated: &mut String) -> Option<()> {
    translated.push('[');
    translated.extend(chars.next_if_eq(&'^'));
    let start = translated.len();
    loop {
        match chars.next()? {
            ']' if translated.len() > start => break,
            '[' if matches!(chars.peek(), Some('.' | '=')) => return None,
            '[' if chars.peek() == Some(&':') => {
                let class: String = chars.by_ref().take_while(|&c| c != ']').collect();
                translated.extend(["[", &class, "]"]);
            }
            c => {
                push_literal(translated, c);
                let mut ahead = chars.clone();
                if let (Some('-'), Some(last)) = (ahead.next(), ahead.next())
                    && last != ']'
                {
                    translated.push('-');
                    push_literal(translated, last);
                    *chars = ahead;
                }
            }
        }
    }
    translated.push(']');
    Some(())
}

#[cfg(test)]
mod tests {
    use super::Syntax::{Basic, Emacs, Extended};
    use super::*;

    #[track_caller]
    fn check(syntax: Syntax, pattern: &str, yes: &str, no: &str) {
        let regex = compile(pattern, syntax, false).unwrap();
        assert!(regex.is_match(yes) && !regex.is_match(no), "{pattern} became {regex}");
    }

    #[test]
    fn each_syntax_has_its_own_operators() {
        check(Basic, r"^\(a\|b\)\{2\}c\+$", "abcc", "acc");
        check(Basic, "a+(b|c)?{1}", "a+(b|c)?{1}", "ab");
        check(Extended, "^(a|b){,2}c+$", "cc", "aaac");
        check(Extended, r"a\+\(b{", "a+(b{", "aab");
        check(Emacs, r".*\.\(c\|h\)+$", "x.ch", "x.o");
    }

    #[test]
    fn basic_operators_are_literal_out_of_place() {
        check(Basic, "*a^b$c", "*a^b$c", "abc");
        check(Basic, r"^*\|x$\|^y", "*", "ay x.");
    }

    #[test]
    fn brackets_hold_no_escapes_or_set_operations() {
        check(Basic, r"^[]\&&a-c[:digit:]-]*$", r"]\&b7-", "d");
        check(Extended, "[^]~~[]", "a", "]~[");
    }

    #[test]
    fn a_second_repetition_is_not_laziness() {
        check(Extended, "^a+?b", "b", "cb");
    }

    #[test]
    fn what_cannot_be_translated_is_refused() {
        for pattern in [r"\(a\)\1", r"\(a", "[a", "a\\", r"\d", "[[.a.]]", value::UNKNOWN] {
            assert!(compile(pattern, Basic, false).is_none(), "{pattern}");
        }
    }
}
