//! The methods of strings, and the functions that make text.

use crate::follow::loader::{can_take_apart, starts_with};
use crate::model::secret_gap::{changed, holds_secret};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::Session;
use super::value::Value;
use crate::follow::text::{brace_fields, from_base64, split_extension};
use crate::model::bytes;
use crate::model::value::Arg;
use crate::model::{limits, path};

impl<'a> Session<'a, '_> {
    pub fn characters(&self, text: Arg<'a>) -> Vec<Value<'a>> {
        if text.text.len() > limits::WORDS {
            return vec![Value::text(crate::model::value::OBSCURED)];
        }
        text.text.split_inclusive(|_| true).map(|c| Value::Text(text.with(c))).collect()
    }

    /// The `-f` operator.
    pub fn format(&mut self, template: Value<'a>, arguments: Value<'a>) -> Value<'a> {
        let values = self.items(arguments);
        let Some(text) = template.known_text() else {
            return self.gap_after(&[template, arguments]);
        };
        let mut parts = Vec::new();
        for (stretch, field) in brace_fields(text) {
            parts.push(Value::text(stretch));
            let Some(field) = field else { continue };
            let index =
                field.split([',', ':']).next().and_then(|index| index.trim().parse::<usize>().ok());
            parts.push(match index.and_then(|index| values.get(index)) {
                Some(&value) if !field.contains([',', ':']) || value.known_text().is_some() => {
                    value
                }
                _ => self.gap_after(&[arguments]),
            });
        }
        self.concatenate(&parts)
    }

    /// `None` if the method is not followed.
    pub fn string_method(
        &mut self,
        subject: Arg<'a>,
        name: &str,
        arguments: &[Value<'a>],
    ) -> Option<Value<'a>> {
        let text = subject.text;
        let is_known = Value::Text(subject).gap().is_none();
        let is_framed = can_take_apart(text);
        let with = |text| Some(Value::Text(subject.with(text)));
        let words = self.each_text(Value::list(self.arena, arguments));
        let words = Vec::from_iter(words.iter().map(|word| word.text));
        let are_known = words.iter().all(|&word| Value::text(word).gap().is_none());
        let is_trimmed = |c: char| match words[..] {
            [] => c.is_whitespace(),
            _ => words.iter().any(|word| word.contains(c)),
        };
        let offset = |index: usize| {
            let index = usize::try_from(arguments.get(index)?.number()?).ok()?;
            Some(index).filter(|_| text.is_ascii() || is_framed)
        };
        let position = |found: Option<usize>| {
            Value::Number(found.map_or(-1, |at| text[..at].chars().count() as i64))
        };
        match (name, &words[..]) {
            ("tostring" | "clone" | "normalize", []) => with(text),
            ("tolower" | "tolowerinvariant", _) => with(self.keep(&changed(self.lower(text)))),
            ("toupper" | "toupperinvariant", _) => with(self.keep(&changed(&text.to_uppercase()))),
            ("trim", _) if are_known => with(text.trim_matches(is_trimmed)),
            ("trimstart", _) if are_known => with(text.trim_start_matches(is_trimmed)),
            ("trimend", _) if are_known => with(text.trim_end_matches(is_trimmed)),
            ("startswith", [part]) if are_known && holds_secret(text) => {
                Some(Value::of_truth(starts_with(text, part)))
            }
            ("contains" | "startswith" | "endswith" | "equals", _) if holds_secret(text) => {
                Some(Value::unknown())
            }
            ("indexof" | "lastindexof", _) if holds_secret(text) && words != ["="] => {
                Some(Value::unknown())
            }
            ("split", ["=", "2"]) if is_framed || is_known => {
                Some(self.list(text.splitn(2, '=').filter_map(with)))
            }
            _ if !(is_known || is_framed) || !are_known => None,
            ("replace", [old, new]) if text.len() * new.len() < limits::MEMORY_BYTES => {
                with(self.keep(&text.replace(old, new)))
            }
            ("substring", [_]) => with(text.get(offset(0)?..)?),
            ("substring", [_, _]) => with(text.get(offset(0)?..)?.get(..offset(1)?)?),
            ("remove", [_]) => with(text.get(..offset(0)?)?),
            ("remove", [_, _]) => {
                let (before, rest) = text.split_at_checked(offset(0)?)?;
                with(self.keep(&[before, rest.get(offset(1)?..)?].concat()))
            }
            ("insert", [_, new]) => {
                let (before, after) = text.split_at_checked(offset(0)?)?;
                with(self.keep(&[before, new, after].concat()))
            }
            ("split", []) => Some(self.list(text.split(char::is_whitespace).filter_map(with))),
            ("split", [separator]) => Some(self.list(text.split(separator).filter_map(with))),
            ("tochararray", []) => Some(self.list(self.characters(subject))),
            ("contains", [part]) => Some(Value::Bool(text.contains(part))),
            ("startswith", [part]) => Some(Value::Bool(text.starts_with(part))),
            ("endswith", [part]) => Some(Value::Bool(text.ends_with(part))),
            ("equals", [other]) => Some(Value::Bool(text == *other)),
            ("indexof", [part]) => Some(position(text.find(part))),
            ("lastindexof", [part]) => Some(position(text.rfind(part))),
            _ => None,
        }
    }

    fn bytes(&mut self, value: Value<'a>) -> Option<Vec<u8>> {
        self.items(value).into_iter().map(|item| u8::try_from(item.number()?).ok()).collect()
    }

    fn of_bytes(&self, bytes: &[u8]) -> Option<Value<'a>> {
        (bytes.len() <= limits::WORDS)
            .then(|| self.list(bytes.iter().map(|&byte| Value::Number(byte.into()))))
    }

    /// A static method that only computes. `None` if it is not followed.
    pub fn pure_function(
        &mut self,
        owner: &str,
        name: &str,
        arguments: &[Value<'a>],
    ) -> Option<Value<'a>> {
        let (&first, rest) = arguments.split_first()?;
        let all = Value::list(self.arena, arguments);
        let made = |session: &Self, text: &str| Some(Value::text(session.keep(text)));
        match (owner, name) {
            ("string", "join") => Some(self.binary("join", Value::list(self.arena, rest), first)),
            ("string", "concat") => Some(self.join(all, "")),
            ("string", "new") if rest.is_empty() => Some(self.join(all, "")),
            ("string", "format") => Some(self.format(first, Value::list(self.arena, rest))),
            ("string", "isnullorempty" | "isnullorwhitespace") => Some(Value::unknown()),
            ("regex", "replace" | "split") if rest.len() < 3 => {
                Some(self.rewrite(name, false, first, rest))
            }
            ("regex", "escape") => made(self, &regex::escape(first.known_text()?)),
            ("convert", "frombase64string") => {
                self.of_bytes(&from_base64(first.known_text()?.bytes())?)
            }
            ("convert", "tobase64string") => {
                let bytes = self.bytes(first)?;
                made(self, &STANDARD.encode(bytes))
            }
            ("convert", "tochar") => Some(self.cast("char", first)),
            ("utf8" | "ascii" | "default" | "unicode", "getstring") if rest.is_empty() => {
                let encoding =
                    if owner == "unicode" { encoding_rs::UTF_16LE } else { encoding_rs::UTF_8 };
                let bytes = self.bytes(first)?;
                made(self, &bytes::escape(encoding.decode(&bytes).0))
            }
            ("utf8" | "ascii" | "default", "getbytes") => {
                self.of_bytes(&bytes::encode_bytes(first.known_text()?))
            }
            ("unicode", "getbytes") => self.of_bytes(&Vec::from_iter(
                bytes::restore(first.known_text()?).encode_utf16().flat_map(u16::to_le_bytes),
            )),
            (_, "unescapedatastring" | "urldecode") => {
                made(self, &bytes::percent_decode(first.known_text()?))
            }
            ("path", "combine" | "join") => {
                let parts = self.items(all);
                Some(self.join_path(&parts, name == "combine"))
            }
            ("path", "getfullpath") => Some(self.each_process_file(first, |session, file| {
                Value::Text(file.with(session.full_path(file.text)))
            })),
            ("path", "changeextension") => {
                let (text, new) = (self.text_of(first), self.text_of(*rest.first()?).text);
                let stem = text.text.strip_suffix(split_extension(path::file_name(text.text)).1)?;
                let changed = [stem, ".", new.trim_start_matches('.')].concat();
                Some(Value::Text(text.with(self.keep(&changed))))
            }
            ("path", _) => self.path_part(self.text_of(first), name.strip_prefix("get")?),
            _ => None,
        }
    }

    /// With `restarts`, an absolute part replaces those before it.
    pub fn join_path(&mut self, parts: &[Value<'a>], restarts: bool) -> Value<'a> {
        self.map_all(parts, |session, parts| {
            let (mut joined, mut listed) = (String::new(), false);
            for part in parts.iter().map(|&part| session.text_of(part)) {
                let text = part.text.replace('\\', "/");
                let is_absolute = text.starts_with('/') || text.get(1..2) == Some(":");
                listed |= part.listed;
                joined = match joined.is_empty() || restarts && is_absolute {
                    true => text,
                    false => path::join(&joined, text.trim_start_matches('/')),
                };
            }
            Value::Text(Arg { text: session.keep(&joined), listed, ..Arg::default() })
        })
    }

    /// A part of a path, by any of the names that items, `Split-Path` and `IO.Path` have for it.
    pub fn path_part(&mut self, whole: Arg<'a>, name: &str) -> Option<Value<'a>> {
        let text = self.keep(&whole.text.replace('\\', "/"));
        let part = match name {
            "name" | "pschildname" | "filename" | "leaf" => path::file_name(text),
            "basename" | "leafbase" | "filenamewithoutextension" => {
                split_extension(path::file_name(text)).0
            }
            "extension" => split_extension(path::file_name(text)).1,
            "directoryname" | "psparentpath" | "parent" if text.contains('/') => path::parent(text),
            "directoryname" | "psparentpath" | "parent" => "",
            _ => return None,
        };
        // A gap may hold separators and dots, so no part of it is known to be empty.
        let is_lost = Value::text(part).gap().is_none() && (part.is_empty() || !text.contains('/'));
        let gap = Value::Text(whole).gap().filter(|_| is_lost);
        Some(Value::Text(whole.with(gap.unwrap_or(part))))
    }
}
