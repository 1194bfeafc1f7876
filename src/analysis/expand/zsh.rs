//! What zsh's expansion adds: glob qualifiers, parameter flags and modifiers.

use super::Interpreter;
use super::parameter::{Found, Spread};
use crate::analysis::variable::{Value, Variable};
use crate::programs::Process;
use crate::value::Arg;
use crate::workspace::{Kind, path};

/// Appends unquoted text to a pattern, with zsh's `(a|b)` as `@(a|b)` and `<1-9>` as any number.
pub fn push_pattern(pattern: &mut String, text: &str) {
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            _ if pattern.ends_with('\\') => pattern.push(c),
            '(' => pattern.push_str("@("),
            '<' if chars.as_str().contains('>') => {
                chars.find(|&c| c == '>');
                pattern.push_str("+([0-9])");
            }
            _ => pattern.push(c),
        }
    }
}

/// The argument of a flag or qualifier such as `s:,:`, which starts `text`, and what follows it.
fn delimited(text: &str) -> Option<(&str, &str)> {
    let open = text.chars().next()?;
    let close = match open {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        other => other,
    };
    text[open.len_utf8()..].split_once(close)
}

impl<'a> Interpreter<'a> {
    /// Applies the qualifiers that choose by file type, and follows one that runs code. Any other
    /// keeps every match.
    pub(super) fn qualify(
        &mut self,
        mut matches: Vec<Arg<'a>>,
        qualifiers: &'a str,
        word: Arg<'a>,
    ) -> Vec<Arg<'a>> {
        let code = qualifiers.split_once('e').and_then(|(_, rest)| Some(delimited(rest)?.0));
        if let Some(code) = code.or(qualifiers.strip_prefix('+')) {
            let names: Vec<_> = matches.iter().map(|found| found.text).collect();
            self.subshell(|shell| {
                shell.assign_value("REPLY", Value::any_of(shell.arena, &names, true));
                shell.run_code(word.with(code.trim_matches(['\'', '"'])))
            });
            return matches;
        }
        let (tests, modifiers) = qualifiers.split_once(':').unwrap_or((qualifiers, ""));
        if tests.chars().all(|c| "./@DN-".contains(c)) {
            for (sign, kind) in [('.', Kind::File), ('/', Kind::Directory), ('@', Kind::Link)] {
                let is_kind = |found: &Arg<'a>| {
                    self.workspace.resolve(self.absolute(found.text), tests.contains('-')).kind
                        == Some(kind)
                };
                matches.retain(|found| !tests.contains(sign) || is_kind(found));
            }
        }
        matches.into_iter().map(|found| found.with(self.modify(found.text, modifiers))).collect()
    }

    /// Applies modifiers such as `:h:t`.
    pub(super) fn modify(&mut self, mut text: &'a str, modifiers: &str) -> &'a str {
        for modifier in modifiers.split(':').filter(|modifier| !modifier.is_empty()) {
            let dot = text.rfind('.').filter(|&dot| !text[dot..].contains('/'));
            text = match modifier {
                "h" => path::parent(text),
                "t" => path::file_name(text),
                "r" => &text[..dot.unwrap_or(text.len())],
                "e" => dot.map_or("", |dot| &text[dot + 1..]),
                "l" => self.arena.alloc_str(&text.to_lowercase()),
                "u" => self.arena.alloc_str(&text.to_uppercase()),
                "a" | "A" | "P" => self
                    .arena
                    .alloc_str(&path::normalize(&path::join(self.state.directories[0], text))),
                _ => self.blur(text),
            };
        }
        text
    }

    /// Applies the flags of `${(flags)name}`.
    pub(super) fn apply_flags(&mut self, mut flags: &'a str, mut found: Found<'a>) -> Found<'a> {
        while let Some(flag) = flags.chars().next() {
            flags = &flags[flag.len_utf8()..];
            let mut argument = if flag == 'f' || flag == 'F' { "\n" } else { " " };
            if let Some((given, rest)) = delimited(flags).filter(|_| flag == 's' || flag == 'j') {
                (argument, flags) = (given, rest);
            }
            let arena = self.arena;
            found = match flag {
                '@' if found.spread == Spread::Joined => Found { spread: Spread::Fields, ..found },
                'f' | 's' | 'z' => {
                    let value = found.variable.value(arena);
                    let fields = value
                        .texts
                        .iter()
                        .flat_map(|text| text.split(argument))
                        .filter(|field| !field.is_empty());
                    let fields: Vec<_> =
                        fields.map(|field| Value::one(arena, field, value.listed)).collect();
                    Found {
                        variable: Variable::array(arena.alloc_slice_copy(&fields)),
                        spread: Spread::Fields,
                    }
                }
                'F' | 'j' => Found::one(Variable::scalar(
                    arena,
                    self.join_values(found.variable.elements, argument),
                )),
                'L' | 'U' => {
                    let modifier = if flag == 'L' { "l" } else { "u" };
                    Found {
                        variable: self.each_text(found, |shell, text| shell.modify(text, modifier)),
                        ..found
                    }
                }
                'e' => {
                    let expand = |shell: &mut Self, text| {
                        shell.expand_text(text).known().unwrap_or_else(|| shell.blur(text))
                    };
                    Found { variable: self.each_text(found, expand), ..found }
                }
                '@' | '=' | '~' | '^' | 'P' | 'o' | 'O' | 'u' | 'q' | 'p' => found,
                _ => Found {
                    variable: found.variable.join(self.each_text(found, Self::blur), arena),
                    ..found
                },
            };
        }
        found
    }
}
