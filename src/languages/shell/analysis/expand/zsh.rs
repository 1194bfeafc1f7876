//! What zsh's expansion adds: glob qualifiers, parameter flags and modifiers.

use super::parameter::{Found, Spread};
use super::{EXTGLOB, Interpreter};
use crate::follow::Process;
use crate::follow::text::split_extension;

use crate::languages::shell::analysis::variable::{Attributes, Value, Variable};
use crate::model::access::Operation;
use crate::model::limits::{self, Limit};
use crate::model::path;
use crate::model::pattern::{self, Pattern};
use crate::model::value::Arg;
use crate::workspace::Kind;

/// Appends unquoted text to a pattern, with zsh's `(a|b)` as `@(a|b)` and `<1-9>` as any number.
pub fn push_pattern(pattern: &mut String, text: &str) {
    let mut chars = text.chars();
    let after_ranges = text.rfind('>').map_or(text.len(), |last| text.len() - last - 1);
    while let Some(c) = chars.next() {
        match c {
            _ if pattern.ends_with('\\') => pattern.push(c),
            '(' => pattern.push_str("@("),
            '<' if chars.as_str().len() > after_ranges => {
                chars.find(|&c| c == '>');
                pattern.push_str("+([0-9])");
            }
            _ => pattern.push(c),
        }
    }
}

/// Appends a pattern that matches only `text`, with `extendedglob` set.
pub fn push_quoted(pattern: &mut String, text: &str) {
    let mut escaped = String::new();
    pattern::push_escaped(&mut escaped, text);
    pattern.push_str(&escaped.replace('~', r"\~").replace('#', r"\#"));
}

/// A pattern with `extendedglob`'s `^a`, `a~b`, `a#` and `(#i)`, in terms of bash's.
#[derive(Default)]
pub struct Extended {
    pub pattern: String,
    pub ignores_case: bool,
    excluded: Vec<Pattern>,
}

impl Extended {
    /// `text` is what [`push_pattern`] has made.
    pub fn parse(text: &str) -> Result<Self, Limit> {
        let (mut parts, mut ignores_case) = (vec![String::new()], false);
        // Where each open group starts, and whether it is one that `^` has opened.
        let mut groups = Vec::<(usize, bool)>::new();
        let (mut atom, mut rest, mut repeats) = (0, text, 0);
        while let Some(c) = rest.chars().next() {
            if groups.len().max(repeats) > limits::NESTING {
                return Err(Limit::Nesting);
            }
            let out = parts.last_mut().expect("there is always a part");
            let length = match c {
                '\\' => 1 + rest[1..].chars().next().map_or(0, char::len_utf8),
                '[' => {
                    let closer = rest.bytes().take(1024).skip(2).position(|byte| byte == b']');
                    closer.map_or(1, |at| at + 3)
                }
                '@' if rest.starts_with("@(#") => rest.find(')').map_or(rest.len(), |at| at + 1),
                '@' | '+' if rest[1..].starts_with('(') => 2,
                '#' if rest.starts_with("##") => 2,
                _ => c.len_utf8(),
            };
            let token;
            (token, rest) = rest.split_at(length);
            while matches!(token, "/" | "|" | ")" | "~") && groups.pop_if(|group| group.1).is_some()
            {
                out.push(')');
            }
            let start = out.len();
            match token {
                "^" | "@(" | "+(" => {
                    groups.push((start, token == "^"));
                    out.push_str(if token == "^" { "!(" } else { token });
                }
                // `(a/)#` is any number of directories.
                "#" | "##" if out.ends_with("/)") => out.replace_range(atom.., "**/"),
                "#" | "##" => {
                    out.insert_str(atom, if token == "#" { "*(" } else { "+(" });
                    out.push(')');
                    repeats += 1;
                    continue;
                }
                "~" if groups.is_empty() && start > 0 && !rest.is_empty() => {
                    parts.push(String::new())
                }
                // Inside a group, what is left out is let in.
                "~" if !groups.is_empty() => out.push('|'),
                _ if token.starts_with("@(#") => ignores_case |= token.contains(['i', 'l']),
                _ => out.push_str(token),
            }
            let group = if token == ")" { groups.pop() } else { None };
            atom = group.map_or(start, |group| group.0).min(parts[parts.len() - 1].len());
        }
        let unclosed = groups.iter().filter(|group| group.1).count();
        parts.last_mut().expect("there is always a part").push_str(&")".repeat(unclosed));
        // Only a name with a wildcard is compared, and so can ignore case.
        parts[0].push_str(if ignores_case { "@()" } else { "" });
        let excluded = parts[1..].iter().map(|part| Pattern::for_names(part, EXTGLOB));
        let excluded = excluded.collect::<Result<_, _>>()?;
        Ok(Self { pattern: parts.swap_remove(0), ignores_case, excluded })
    }

    pub fn keeps(&self, path: &str) -> bool {
        !self.excluded.iter().any(|excluded| excluded.matches(path))
    }
}

/// `text` after the modifier `s/old/new/` or `gs/old/new/`.
fn substituted(text: &str, modifier: &str) -> Option<String> {
    let (old, rest) = delimited(modifier.trim_start_matches('g').strip_prefix('s')?)?;
    let new = rest.strip_suffix('/').unwrap_or(rest);
    let is_plain = !old.is_empty()
        && !modifier.contains(['\\', '$', '&'])
        && !new.contains('/')
        && modifier.contains("s/");
    let count = if modifier.starts_with('g') { usize::MAX } else { 1 };
    (is_plain && text.len() * new.len() < limits::COMMAND_BYTES)
        .then(|| text.replacen(old, new, count))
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
        let qualifiers = qualifiers.strip_prefix("#q").unwrap_or(qualifiers);
        let code = qualifiers.split_once('e').filter(|(before, _)| !before.contains(':'));
        let code = code.and_then(|(_, rest)| Some(delimited(rest)?.0));
        if let Some(code) = code.or(qualifiers.strip_prefix('+')) {
            let names: Vec<_> = matches.iter().map(|found| found.text).collect();
            self.subshell(|shell| {
                shell.assign_value("REPLY", Value::any_of(shell.arena, &names, true));
                shell.run_code(word.with(code.trim_matches(['\'', '"'])))
            });
            return matches;
        }
        let (tests, modifiers) = qualifiers.split_once(':').unwrap_or((qualifiers, ""));
        let (tests, is_negated) =
            tests.strip_prefix('^').map_or((tests, false), |rest| (rest, true));
        if tests.chars().all(|c| "./@DN-".contains(c)) {
            for (sign, kind) in [('.', Kind::File), ('/', Kind::Directory), ('@', Kind::Link)] {
                let is_kind = |found: &Arg<'a>| {
                    self.workspace.resolve(self.absolute(found.text), tests.contains('-')).kind
                        == Some(kind)
                };
                matches.retain(|found| !tests.contains(sign) || is_kind(found) != is_negated);
            }
        }
        matches.into_iter().map(|found| found.with(self.modify(found.text, modifiers))).collect()
    }

    /// Applies modifiers such as `:h:t`.
    pub(super) fn modify(&mut self, mut text: &'a str, modifiers: &str) -> &'a str {
        for modifier in modifiers.split(':').filter(|modifier| !modifier.is_empty()) {
            let (stem, extension) = split_extension(text);
            text = match modifier {
                "h" => path::parent(text),
                "t" => path::file_name(text),
                "r" => stem,
                "e" => extension.trim_start_matches('.'),
                "l" => self.arena.alloc_str(&text.to_lowercase()),
                "u" => self.arena.alloc_str(&text.to_uppercase()),
                "a" | "A" | "P" => self
                    .arena
                    .alloc_str(&path::normalize(&path::join(self.state.directories[0], text))),
                _ if let Some(changed) = substituted(text, modifier) => {
                    self.arena.alloc_str(&changed)
                }
                _ => self.blur(text),
            };
        }
        text
    }

    /// The subscripts that bash lacks: a range, a part of a string, and `$mapfile[path]`.
    pub(super) fn zsh_subscript(
        &mut self,
        name: &'a str,
        subscript: Value<'a>,
    ) -> Option<Found<'a>> {
        let (variable, arena) = (self.lookup(name), self.arena);
        if !self.is_zsh() || variable.has(Attributes::ASSOCIATIVE) {
            return None;
        }
        if name == "mapfile" {
            for &text in subscript.texts {
                let file = Arg { listed: subscript.listed, ..self.word_in_command(text) };
                self.in_each_directory(|shell| shell.touch(file, Operation::Read));
            }
            return None;
        }
        let text = subscript.known()?;
        let bounds =
            text.split_once(',').or((variable.elements.len() == 1).then_some((text, text)))?;
        let bounds = [bounds.0, bounds.1].map(|bound| self.arithmetic(self.one(bound)));
        let range = |count: usize| {
            let from_start = |bound: i64| if bound < 0 { bound + count as i64 + 1 } else { bound };
            let [first, last] =
                [bounds[0]?, bounds[1]?].map(|bound| from_start(bound).max(0) as usize);
            Some((first.max(1) - 1).min(last).min(count)..last.min(count))
        };
        if variable.elements.len() != 1 {
            let kept = range(variable.elements.len()).filter(|_| !variable.has(Attributes::DOUBTS));
            let variable = kept.map_or(variable, |kept| Variable::array(&variable.elements[kept]));
            return Some(Found { variable, spread: Spread::Joined });
        }
        // An array of one element cannot be told from a string, so the whole stays possible.
        let parts = self.each_text(Found::one(variable), |shell, text| {
            match range(text.len()).filter(|_| text.is_ascii()) {
                Some(kept) => &text[kept],
                None => shell.blur(text),
            }
        });
        Some(Found::one(variable.join(parts, arena)))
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
            match flag {
                '@' if found.spread == Spread::Joined => found.spread = Spread::Fields,
                'f' | 's' | 'z' => {
                    let value = found.variable.value(arena);
                    let fields = value.texts.iter().flat_map(|text| text.split(argument));
                    let fields = fields.filter(|field| !field.is_empty());
                    found.variable = Variable::of_texts(arena, fields, value.listed);
                    found.spread = Spread::Fields;
                }
                'F' | 'j' => {
                    let joined = self.join_values(found.variable.elements, argument);
                    found = Found::one(Variable::scalar(arena, joined));
                }
                'L' => {
                    found.variable = self.each_text(found, |shell, text| shell.modify(text, "l"))
                }
                'U' => {
                    found.variable = self.each_text(found, |shell, text| shell.modify(text, "u"))
                }
                'e' => {
                    found.variable = self.each_text(found, |shell, text| {
                        shell.expand_text(text).known().unwrap_or_else(|| shell.blur(text))
                    });
                }
                '@' | '=' | '~' | '^' | 'P' | 'o' | 'O' | 'u' | 'q' | 'p' => {}
                _ => found.variable = self.or_blurred(found),
            }
        }
        found
    }
}
