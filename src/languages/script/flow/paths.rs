//! Building paths and taking them apart.

use super::Flow;
use super::call::Call;
use super::value::{Text, Value};
use crate::follow::effort::gap_in;
use crate::follow::text::{split_extension, split_name};
use crate::languages::script::language::Language::{Python, Ruby};
use crate::languages::script::library::PathAction;
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::{UNKNOWN, join};

/// Stands for any fresh temporary file or directory.
const TEMPORARY: &str = "/tmp/tmp.XXXXXXXXXX";

/// Where the suffix of a path's last name starts. A leading dot starts none.
fn suffix_start(text: &str) -> usize {
    text.len() - split_extension(split_name(text).1.trim_start_matches('.')).1.len()
}

impl<'a> Flow<'a, '_> {
    /// A fresh name in the directory that is given, which is thereby written.
    pub(super) fn temporary(&mut self, call: &Call<'a>) -> Value<'a> {
        let directory = self.argument(call, 0, &["dir", "DIR"]);
        if !matches!(directory, Value::Text(_) | Value::Either(_)) {
            return Value::text(TEMPORARY);
        }
        let name = Value::text(path::file_name(TEMPORARY));
        let fresh = self.join_paths(&[directory, name], true, Value::Text);
        self.touch(fresh, Operation::Write);
        fresh
    }

    pub(super) fn act_on_path(&mut self, action: PathAction, call: &Call<'a>) -> Value<'a> {
        let first = self.text_of(call.at(0));
        let (text, name) = (first.text, path::file_name(first.text));
        let plain = Text { is_path: false, ..first };
        match action {
            PathAction::Join | PathAction::Append | PathAction::New => {
                let (restarts, is_path) = (action != PathAction::Append, action == PathAction::New);
                self.join_paths(&call.values, restarts, |it| Value::Text(Text { is_path, ..it }))
            }
            PathAction::Absolute => {
                let mut parts = vec![Value::text(self.process.cwd())];
                parts.extend(call.values.iter().map(|&part| {
                    if self.language == Ruby { self.expand_home(part) } else { part }
                }));
                let is_path = first.is_path
                    || (call.values.is_empty() && call.name == "cwd" && self.language == Python);
                let arena = self.arena;
                self.join_paths(&parts, true, |joined| {
                    let normal =
                        joined.known().map(|known| &*arena.alloc_str(&path::normalize(known)));
                    Text { is_path, ..joined }.with(normal.unwrap_or(joined.text))
                })
            }
            PathAction::Url if call.values.len() < 2 || text.contains("://") => call.at(0),
            PathAction::Url => {
                let base = self.text_of(call.at(1));
                let directory = &base.text[..base.text.rfind('/').unwrap_or(base.text.len())];
                self.join_paths(&[base.with(directory), call.at(0)], true, Value::Text)
            }
            PathAction::ExpandHome => self.expand_home(call.at(0)),
            PathAction::Home => Text { is_path: self.language == Python, ..Text::new("") }
                .with(self.process.env("HOME").unwrap_or(UNKNOWN)),
            PathAction::Temporary => self.temporary(call),
            PathAction::TemporaryFrom => {
                let directory = self.concatenate(&[call.at(0), Value::text("XXXXXX")]);
                self.touch(directory, Operation::MakeDirectory);
                directory
            }
            PathAction::Relative if first.known().is_none() => call.at(0),
            PathAction::Relative => {
                let base = self.text_of(call.at(1).or(Value::text("."))).text;
                let [whole, base] =
                    [text, base].map(|text| path::normalize(self.process.absolute(text)));
                path::relative_to(&whole, &base).map_or(call.at(0), |rest| {
                    first.with(self.keep(if rest.is_empty() { "." } else { rest }))
                })
            }
            PathAction::Parent | PathAction::Parents if Text::new(name).known().is_none() => {
                self.parent(first)
            }
            PathAction::Parent => {
                let levels = call.at(1).number().unwrap_or(1).min(64);
                first.with((0..levels).fold(text, |text, _| path::parent(text)))
            }
            PathAction::Parents => {
                let parents = std::iter::successors(Some(text), |&text| {
                    (path::parent(text) != text).then(|| path::parent(text))
                });
                self.store
                    .new_list(parents.skip(1).map(|parent| first.with(parent)).collect(), true)
            }
            PathAction::Name => {
                let suffix = call.at(1).known_text().unwrap_or("");
                plain.with(name.strip_suffix(suffix).unwrap_or(name))
            }
            PathAction::Stem => plain.with(&name[..suffix_start(name)]),
            PathAction::Suffix => self.suffix(plain),
            PathAction::SplitName => {
                let parts = vec![self.parent(first), plain.with(name)];
                self.store.new_list(parts, true)
            }
            PathAction::SplitSuffix => {
                let parts = vec![plain.with(&text[..suffix_start(text)]), self.suffix(plain)];
                self.store.new_list(parts, true)
            }
            PathAction::WithName => {
                let parent = self.parent(first);
                self.join_paths(&[parent, call.at(1)], true, Value::Text)
            }
            PathAction::WithSuffix => first.with(join(
                self.arena,
                &[&text[..suffix_start(text)], self.text_of(call.at(1)).text],
            )),
            PathAction::Parts => {
                let names = text.split('/').filter(|name| !matches!(*name, "" | "."));
                let parts = text.starts_with('/').then_some("/").into_iter().chain(names);
                self.store
                    .new_list(parts.map(|part| plain.with(part)).collect(), first.known().is_some())
            }
        }
    }

    /// A gap in the last name may hold slashes of its own.
    fn parent(&self, path: Text<'a>) -> Value<'a> {
        path.with(match gap_in(path::file_name(path.text)) {
            Some(gap) => &path.text[..path.text.rfind(gap).map_or(0, |at| at + gap.len())],
            None => path::parent(path.text),
        })
    }

    fn suffix(&mut self, path: Text<'a>) -> Value<'a> {
        match &path.text[suffix_start(path.text)..] {
            "" if path.known().is_none() => Value::gap(self.gap_of(&[Value::Text(path)])),
            suffix => path.with(suffix),
        }
    }

    fn expand_home(&mut self, value: Value<'a>) -> Value<'a> {
        let Value::Text(text) = value else { return value };
        let rest =
            text.text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let Some(rest) = rest else { return value };
        text.with(join(self.arena, &[self.process.env("HOME").unwrap_or(UNKNOWN), rest]))
    }

    /// Joins `parts`, starting afresh at an absolute one if `restarts`.
    fn join_paths(
        &mut self,
        parts: &[Value<'a>],
        restarts: bool,
        finish: impl Fn(Text<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let mut whole = Value::text("");
        for &part in
            parts.iter().filter(|part| !matches!(part, Value::Nothing | Value::Function(_)))
        {
            whole = self.for_any(whole, |flow, start| {
                flow.for_any(part, |flow, part| {
                    let (start, end) = (flow.text_of(start), flow.text_of(part));
                    if start.text.is_empty() || (restarts && end.text.starts_with('/')) {
                        return Value::Text(end);
                    }
                    let slash = Value::text(if start.text.ends_with('/') { "" } else { "/" });
                    let joined = flow.concatenate(&[Value::Text(start), slash, Value::Text(end)]);
                    Value::Text(Text { is_path: start.is_path, ..flow.text_of(joined) })
                })
            });
        }
        self.for_any(whole, |flow, whole| {
            let whole = flow.text_of(whole);
            finish(if whole.text.is_empty() { Text::new(".") } else { whole })
        })
    }
}
