//! The operators of `${…}` that compute a new value from the old.

use super::parameter::{Found, Spread};
use super::{EXTGLOB, Interpreter, Quoting};
use crate::follow::Process;
use crate::follow::text::window;
use crate::languages::shell::analysis::variable::{Attributes, Value, Variable};
use crate::languages::shell::syntax::ast::{Operator, Parameter, Part, ReplaceScope, Word};
use crate::model::escapes::decode_escapes;
use crate::model::pattern::Pattern;
use crate::model::secret_gap::{changed, holds_secret};
use crate::model::value::{UNKNOWN, gap_for, is_known};

/// Matching at every position is quadratic, so a longer value is given up on.
const SEARCHED_BYTES: usize = 4 << 10;

fn boundaries(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    text.char_indices().map(|(index, _)| index).chain([text.len()])
}

fn remove<'t>(text: &'t str, pattern: &Pattern, suffix: bool, longest: bool) -> &'t str {
    if !suffix {
        let lengths = pattern.matching_prefixes(text);
        return &text[*(if longest { lengths.last() } else { lengths.first() }).unwrap_or(&0)..];
    }
    let mut starts = boundaries(text).filter(|&start| pattern.matches(&text[start..]));
    &text[..(if longest { starts.next() } else { starts.next_back() }).unwrap_or(text.len())]
}

/// In `replacement`, NUL stands for the match.
fn replace(text: &str, pattern: &Pattern, scope: ReplaceScope, replacement: &str) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for start in boundaries(text) {
        if start < done || result.len() > crate::model::limits::COMMAND_BYTES {
            continue;
        }
        let length = match scope {
            ReplaceScope::Suffix => pattern.matches(&text[start..]).then(|| text.len() - start),
            ReplaceScope::Prefix if start > 0 => break,
            ReplaceScope::Prefix => pattern.matching_prefixes(text).pop(),
            _ => {
                let longest = pattern.matching_prefixes(&text[start..]).pop();
                longest.filter(|&length| length > 0 || text.is_empty() && pattern.matches("*"))
            }
        };
        let Some(length) = length else { continue };
        result
            .extend([&text[done..start], &replacement.replace('\0', &text[start..start + length])]);
        done = start + length;
        if scope != ReplaceScope::All {
            break;
        }
    }
    result + &text[done..]
}

fn change_case(text: &str, sign: char, all: bool, only: Option<&Pattern>) -> String {
    let mut changed = String::new();
    for (index, c) in text.char_indices() {
        let applies = (all || index == 0)
            && only.is_none_or(|pattern| pattern.matches(c.encode_utf8(&mut [0; 4])));
        match sign {
            _ if !applies => changed.push(c),
            ',' => changed.extend(c.to_lowercase()),
            '~' if c.is_uppercase() => changed.extend(c.to_lowercase()),
            _ => changed.extend(c.to_uppercase()),
        }
    }
    changed
}

impl<'a> Interpreter<'a> {
    pub(super) fn operate(&mut self, parameter: &'a Parameter<'a>, found: Found<'a>) -> Found<'a> {
        let arena = self.arena;
        let variable = match parameter.operator {
            Operator::None | Operator::Fallback { .. } => found.variable,
            Operator::Length if found.spread != Spread::One => {
                return Found::one(self.count(found.variable));
            }
            Operator::Length => self.each_text(found, |shell, text| {
                if is_known(text) { shell.number(text.chars().count()) } else { UNKNOWN }
            }),
            Operator::Keys if found.variable.has(Attributes::ASSOCIATIVE) => {
                Variable::array(found.variable.keys)
            }
            Operator::Keys => {
                let indices = (0..found.variable.elements.len()).map(|index| self.number(index));
                Variable::of_texts(arena, indices, false)
            }
            Operator::Names => {
                let mut names = self.env_names();
                names.retain(|name| name.starts_with(parameter.name));
                names.sort_unstable();
                let variable = Variable::of_texts(arena, names, false);
                return Found { variable, spread: Spread::Fields };
            }
            Operator::Remove { suffix, longest, pattern } => {
                self.with_patterns(found, pattern, false, |text, cut| {
                    remove(text, cut, suffix, longest)
                })
            }
            Operator::Replace { scope, pattern, replacement } => {
                let readings = self.read(replacement.parts, Quoting::None);
                let replacements = self.flatten(&readings, |piece| match piece.globs {
                    true => arena.alloc_str(&piece.text.replace('&', "\0")),
                    false => piece.text,
                });
                // `${KEY//?/*}` leaves nothing of a secret.
                let takes_all =
                    scope == ReplaceScope::All && matches!(pattern.parts, [Part::Literal("?")]);
                let replace_by = |new: &&str| {
                    self.with_patterns(found, pattern, takes_all, |text, pattern| {
                        arena.alloc_str(&replace(text, pattern, scope, new))
                    })
                };
                let results = replacements.texts.iter().map(replace_by);
                let replaced = results.reduce(|all, one| all.join(one, arena));
                replaced.filter(|_| !found.variable.elements.is_empty()).unwrap_or(found.variable)
            }
            Operator::Substring { offset, length } => {
                self.substring(parameter.name, found, offset, length)
            }
            Operator::ChangeCase { sign, all, pattern: Word { parts: [], .. } } => self
                .each_text(found, |_, text| arena.alloc_str(&change_case(text, sign, all, None))),
            Operator::ChangeCase { sign, all, pattern } => {
                self.with_patterns(found, pattern, false, |text, only| {
                    arena.alloc_str(&change_case(text, sign, all, Some(only)))
                })
            }
            Operator::Transform(letter) => {
                self.each_text(found, |shell, text| shell.transform(letter, text))
            }
            Operator::Modifiers(letters) => {
                self.each_text(found, |shell, text| shell.modify(text, letters))
            }
            Operator::Invalid(word) => {
                self.expand_string(word);
                self.each_text(found, Self::blur)
            }
        };
        if self.secrets.is_empty() || matches!(parameter.operator, Operator::None) {
            return Found { variable, ..found };
        }
        let mark = |value: Value<'a>| value.map(arena, |text| self.keep(changed(text)));
        Found { variable: variable.map(arena, mark), ..found }
    }

    pub(super) fn each_text(
        &mut self,
        found: Found<'a>,
        mut change: impl FnMut(&mut Self, &'a str) -> &'a str,
    ) -> Variable<'a> {
        let arena = self.arena;
        let mut variable = found.variable;
        if found.spread == Spread::One {
            variable = Variable::scalar(arena, variable.value(arena));
        }
        variable.map(arena, |value| {
            value.map(arena, |text| if self.is_halted() { UNKNOWN } else { change(self, text) })
        })
    }

    /// What an operator that is not followed may leave.
    pub(super) fn or_blurred(&mut self, found: Found<'a>) -> Variable<'a> {
        found.variable.join(self.each_text(found, Self::blur), self.arena)
    }

    fn with_patterns(
        &mut self,
        found: Found<'a>,
        pattern: Word<'a>,
        takes_all: bool,
        change: impl Fn(&'a str, &Pattern) -> &'a str,
    ) -> Variable<'a> {
        let mut all: Option<Variable<'a>> = None;
        for source in self.expand_pattern(pattern).texts {
            let pattern = Pattern::new(source, EXTGLOB);
            let mut changed = self.each_text(found, |shell, text| match text.len() {
                // One character of a pattern would take the whole of a secret's gap.
                _ if holds_secret(text) && source.contains(['?', '[']) && !takes_all => {
                    shell.blur(text)
                }
                ..=SEARCHED_BYTES if pattern.can_afford(text) => change(text, &pattern),
                _ => shell.blur(text),
            });
            // A pattern with a gap may match where its placeholder does not.
            if !is_known(source) {
                changed = changed.join(self.each_text(found, Self::blur), self.arena);
            }
            all = Some(all.map_or(changed, |all| all.join(changed, self.arena)));
        }
        all.unwrap_or(found.variable)
    }

    fn substring(
        &mut self,
        name: &'a str,
        found: Found<'a>,
        offset: Word<'a>,
        length: Option<Word<'a>>,
    ) -> Variable<'a> {
        let arena = self.arena;
        let mut numbers = |word: Word<'a>| {
            let expression = self.expand_joined(word.parts, Quoting::Double);
            let texts = self.arithmetic_value(expression).texts;
            Vec::from_iter(texts.iter().map(|text| text.parse::<i64>().ok()))
        };
        let offsets = numbers(offset);
        let lengths = length.map_or(vec![Some(None)], |word| {
            numbers(word).iter().map(|length| length.map(Some)).collect()
        });
        let windows =
            offsets.iter().flat_map(|offset| lengths.iter().map(move |length| offset.zip(*length)));
        let cut = |window| match window {
            Some((offset, length)) => self.cut(name, found, offset, length),
            None => self.or_blurred(found).with(Attributes::UNORDERED),
        };
        windows.map(cut).reduce(|all, one| all.join(one, arena)).unwrap_or(found.variable)
    }

    fn cut(
        &mut self,
        name: &'a str,
        found: Found<'a>,
        offset: i64,
        length: Option<i64>,
    ) -> Variable<'a> {
        let arena = self.arena;
        if found.spread == Spread::One {
            return self.each_text(found, |_, text| {
                let cuts: Vec<_> = boundaries(text).collect();
                let taken = window(cuts.len() - 1, offset, length);
                let part = &text[cuts[taken.start]..cuts[taken.end]];
                if is_known(text) || !is_known(part) { part } else { gap_for(text) }
            });
        }
        if found.variable.has(Attributes::UNORDERED) {
            let any_one = (length == Some(1)).then(|| found.variable.element(None, arena));
            return any_one.unwrap_or(found.variable);
        }
        let mut elements = found.variable.elements.to_vec();
        if matches!(name, "@" | "*") {
            elements.insert(0, self.value_of("0"));
        }
        Variable::array(arena.alloc_slice_copy(&elements[window(elements.len(), offset, length)]))
    }

    fn transform(&mut self, letter: char, text: &'a str) -> &'a str {
        let changed = match letter {
            'U' | 'u' => change_case(text, '^', letter == 'U', None),
            'L' => change_case(text, ',', true, None),
            'Q' => format!("'{}'", text.replace('\'', r"'\''")),
            'E' | 'P' => decode_escapes(text).into_owned(),
            _ => return self.blur(text),
        };
        let changed = self.arena.alloc_str(&changed);
        if letter == 'P' { self.expand_text(changed).known().unwrap_or(UNKNOWN) } else { changed }
    }
}
