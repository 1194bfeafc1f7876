//! String methods and formatting.

use super::Flow;
use super::call::Call;
use super::value::{Text, Value};
use crate::follow::effort::gap_in;
use crate::follow::loader;
use crate::follow::printf::Directive;
use crate::follow::text::brace_fields;
use crate::languages::script::language::Language::{Awk, Python};
use crate::languages::script::library::TextAction as T;

impl<'a> Flow<'a, '_> {
    pub(super) fn act_on_text(&mut self, action: T, call: &Call<'a>) -> Value<'a> {
        let second = call.at(1).known_text();
        match action {
            T::Characters => return self.characters(&call.values),
            T::Decode => return self.decode(call.at(0), second.unwrap_or("")),
            T::DecodeAs(encoding) => return self.decode(call.at(0), encoding),
            T::ExpandVariables => return self.expand_variables(call.at(0)),
            T::Json => return self.parse_json(call.at(0)),
            T::Position if call.at(0).is_list() => {
                let is_absent = self.contains(call.at(0), call.at(1)) == Some(false);
                return if is_absent { Value::Number(-1) } else { Value::Unknown };
            }
            _ => {}
        }
        let subject = self.text_of(call.at(0));
        let text = subject.text;
        self.spend(text.len() / 64);
        let is_trimmed = |c: char| second.map_or(c.is_whitespace(), |set| set.contains(c));
        let changed = match action {
            T::Trim => Some(text.trim_matches(is_trimmed)),
            T::TrimStart => Some(text.trim_start_matches(is_trimmed)),
            T::TrimEnd => Some(text.trim_end_matches(is_trimmed)),
            T::Lower => Some(self.edited(&text.to_lowercase())),
            T::Upper => Some(self.edited(&text.to_uppercase())),
            T::RemovePrefix => second.map(|prefix| text.strip_prefix(prefix).unwrap_or(text)),
            T::RemoveSuffix => second.map(|suffix| text.strip_suffix(suffix).unwrap_or(text)),
            T::StartsWith
                if let (Some(prefix), 2) = (second, call.values.len())
                    && let Some(truth) = loader::starts_with(text, prefix) =>
            {
                return Value::Bool(truth);
            }
            T::StartsWith => return self.has_affix(subject, call, |text, it| text.starts_with(it)),
            T::EndsWith => return self.has_affix(subject, call, |text, it| text.ends_with(it)),
            T::Format => return self.format(subject, call),
            T::Printf => return self.printf(subject, call.from(1)),
            T::Quote => Some(self.keep(&shell_words::quote(text))),
            T::ShellWords => {
                let words = shell_words::split(text).unwrap_or_default();
                let words = words.iter().map(|word| subject.with(self.keep(word))).collect();
                return self.store.new_list(words, true);
            }
            _ if subject.known().is_none() => None,
            T::Position => {
                let first = i64::from(self.language == Awk);
                let position =
                    |wanted| text.find(wanted).map_or(-1, |at| text[..at].chars().count() as i64);
                return second
                    .filter(|_| call.values.len() == 2)
                    .map_or(Value::Unknown, |wanted| Value::Number(position(wanted) + first));
            }
            T::Substring => return self.substring(call),
            T::CodePoint => {
                let position = usize::try_from(call.at(1).number().unwrap_or(0)).ok();
                let character = position.and_then(|at| text.chars().nth(at));
                return character.map_or(Value::Unknown, |c| Value::Number(u32::from(c).into()));
            }
            T::Number => {
                let radix = call.at(1).number().unwrap_or(10).clamp(2, 36) as u32;
                return i64::from_str_radix(text.trim(), radix)
                    .map_or(Value::Unknown, Value::Number);
            }
            _ => second
                .zip(call.at(2).known_text())
                .map(|(from, to)| self.keep(&super::decode::translate(text, from, to))),
        };
        let Some(changed) = changed else { return self.obscured(&[call.at(0)]) };
        subject.with(changed)
    }

    fn has_affix(
        &mut self,
        subject: Text<'a>,
        call: &Call<'a>,
        has: fn(&str, &str) -> bool,
    ) -> Value<'a> {
        let Some(text) = subject.known() else { return Value::Unknown };
        let mut answer = Some(false);
        for &given in call.from(1) {
            let (affixes, exact) = self.as_items(given);
            for affix in affixes {
                match affix.known_text().map(|affix| has(text, affix)) {
                    Some(true) if exact && answer.is_some() => return Value::Bool(true),
                    Some(false) => {}
                    _ => answer = None,
                }
            }
        }
        Value::truth(answer)
    }

    fn substring(&mut self, call: &Call<'a>) -> Value<'a> {
        let start = match self.number_of(call.at(1)) {
            Some(start) => {
                Value::Number(if self.language == Awk { start.max(1) - 1 } else { start })
            }
            None => Value::Unknown,
        };
        let rest = self.slice(call.at(0), [start, Value::Nothing, Value::Nothing]);
        self.slice(rest, [Value::Nothing, call.at(2), Value::Nothing])
    }

    /// Python's `format`.
    fn format(&mut self, format: Text<'a>, call: &Call<'a>) -> Value<'a> {
        let (mut parts, mut next) = (Vec::new(), 0);
        for (stretch, field) in brace_fields(format.text) {
            parts.push(format.with(stretch));
            let Some(field) = field else { continue };
            let name = field.split([':', '!']).next().unwrap_or(field);
            next += usize::from(name.is_empty());
            parts.push(match name.parse::<usize>() {
                Ok(position) => call.at(position.saturating_add(1)),
                Err(_) if name.is_empty() => call.at(next),
                Err(_) => self
                    .option(call, &[name])
                    .unwrap_or_else(|| Value::gap(self.taint_of(call.from(1)))),
            });
        }
        self.concatenate(&parts)
    }

    pub(super) fn printf(&mut self, format: Text<'a>, values: &[Value<'a>]) -> Value<'a> {
        if gap_in(format.text) == Some(format.text) {
            return Value::gap(self.taint_of(&[values, &[Value::Text(format)]].concat()));
        }
        let (mut parts, mut rest, mut unused) = (Vec::new(), format.text, values.iter().copied());
        while let Some((before, mut after)) = rest.split_once('%') {
            parts.push(format.with(before));
            let mut named = None;
            if self.language == Python
                && let Some(inside) = after.strip_prefix('(')
            {
                let (name, following) = inside.split_once(')').unwrap_or((inside, ""));
                named = values.first().map(|&map| self.member(map, name));
                after = following;
            }
            let mut has_unknown_size = false;
            let star = || {
                let size = unused.next().and_then(|size| usize::try_from(size.number()?).ok());
                has_unknown_size |= size.is_none();
                size.unwrap_or(0)
            };
            let Some((directive, following)) = Directive::parse(after, star) else {
                parts.push(Value::gap(self.taint_of(values)));
                return self.concatenate(&parts);
            };
            let value = match directive.letter {
                '%' => Value::text("%"),
                _ => named.or_else(|| unused.next()).unwrap_or(Value::Unknown),
            };
            parts.push(match (directive.letter, value) {
                ('c', Value::Number(_)) => self.characters(&[value]),
                _ if has_unknown_size => Value::gap(self.taint_of(&[value])),
                ('s', Value::Text(text)) if !directive.is_plain() => {
                    text.with(self.keep(&directive.fit(text.text)))
                }
                ('s' | 'c' | '%', _) => value,
                ('d' | 'i', Value::Number(_)) if directive.is_plain() => value,
                _ => Value::gap(self.taint_of(&[value])),
            });
            rest = following;
        }
        parts.push(format.with(rest));
        self.concatenate(&parts)
    }
}
