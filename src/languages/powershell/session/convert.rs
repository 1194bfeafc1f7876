//! Values as items, text and truth, and what is assumed where they are not followed.

use rustc_hash::FxHashSet;

use super::Session;
use super::value::{ALTERNATIVES, Value};
use crate::follow::doubt;
use crate::model::limits::{self, Limit};
use crate::model::value::{Arg, Content, OBSCURED, Source, UNKNOWN};

/// Text that a loop keeps adding to is given up at this length, to keep memory linear.
const GROWN_BYTES: usize = 4096;

impl<'a> Session<'a, '_> {
    /// What a pipeline would get. An item that may be absent has no output as an alternative.
    pub fn items(&mut self, value: Value<'a>) -> Vec<Value<'a>> {
        let (mut items, mut pending) = (Vec::new(), vec![(value, false)]);
        let (mut seen, mut shared) = (FxHashSet::default(), FxHashSet::default());
        let has_list = |values: &[Value<'a>]| {
            values.len() > ALTERNATIVES
                || values.iter().any(|one| matches!(one, Value::List([_, ..])))
        };
        while let Some((value, is_optional)) = pending.pop().filter(|_| self.step()) {
            match value {
                Value::List(inner) if is_optional && !seen.insert(std::ptr::from_ref(inner)) => {}
                Value::List(inner) => {
                    pending.extend(inner.iter().rev().map(|&one| (one, is_optional)))
                }
                Value::Shared(table) if !shared.insert(table) => items.push(Value::UNORDERED),
                Value::Shared(table) => {
                    pending.push((self.store.get((table, "value")), is_optional))
                }
                Value::Either(inner) if has_list(inner) => {
                    pending.extend(inner.iter().rev().map(|&one| (one, true)));
                }
                _ if items.len() == limits::WORDS * 10 => self.exceed(Limit::Words),
                _ => items.push(if is_optional { value.optional(self.arena) } else { value }),
            }
        }
        items
    }

    /// Every single value that may be in `value`.
    pub fn leaves(&mut self, value: Value<'a>) -> Vec<Value<'a>> {
        let items = self.items(value);
        let leaves = items.iter().flat_map(Value::alternatives);
        leaves.copied().filter(|one| !one.is_nothing()).collect()
    }

    /// Applies `change` to each alternative.
    pub fn map(
        &mut self,
        value: Value<'a>,
        mut change: impl FnMut(&mut Self, Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let Value::Either(alternatives) = value else { return change(self, value) };
        let mut results = Vec::new();
        for &one in alternatives {
            results.extend(self.step().then(|| change(self, one)));
        }
        self.any_of(results)
    }

    /// Applies `change` to each alternative of each item.
    pub fn map_items(
        &mut self,
        value: Value<'a>,
        mut change: impl FnMut(&mut Self, Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let mut change_present = |session: &mut Self, one: Value<'a>| {
            if one.is_nothing() { one } else { change(session, one) }
        };
        let mut results = self.items(value);
        for item in results.iter_mut().filter(|item| !item.is(&Value::UNORDERED)) {
            *item = self.map(*item, &mut change_present);
        }
        self.output(results)
    }

    /// Applies `change` to each choice of one alternative from each of `values`.
    pub fn map_all(
        &mut self,
        values: &[Value<'a>],
        mut change: impl FnMut(&mut Self, &[Value<'a>]) -> Value<'a>,
    ) -> Value<'a> {
        let count =
            values.iter().map(|one| one.alternatives().len()).fold(1, usize::saturating_mul);
        if count > ALTERNATIVES * ALTERNATIVES {
            self.unresolved("it has more possible values than the guard can follow");
            return self.obscured(values);
        }
        let mut results = Vec::new();
        for mut index in 0..count {
            let choose = |value: &Value<'a>| {
                let alternatives = value.alternatives();
                let chosen = alternatives[index % alternatives.len()];
                index /= alternatives.len();
                chosen
            };
            let chosen = Vec::from_iter(values.iter().map(choose));
            results.extend(self.step().then(|| change(self, &chosen)));
        }
        self.any_of(results)
    }

    /// The text of a value that is not a list and has no alternatives.
    pub fn text_of(&self, value: Value<'a>) -> Arg<'a> {
        let text = match value {
            Value::Text(text) => return text,
            Value::Item(item) => return item.path,
            Value::Unset | Value::Null | Value::List([]) => "",
            Value::Bool(true) => "True",
            Value::Bool(false) => "False",
            Value::Number(number) => self.keep(&number.to_string()),
            Value::Block(block) => block.source,
            Value::Table(table) => self.table_text(table),
            Value::Stream(_) | Value::Type(_) => UNKNOWN,
            Value::List(_) | Value::Shared(_) | Value::Either(_) => OBSCURED,
        };
        Arg { text, ..Arg::default() }
    }

    /// The text of each leaf.
    pub fn each_text(&mut self, value: Value<'a>) -> Vec<Arg<'a>> {
        self.leaves(value).into_iter().map(|leaf| self.text_of(leaf)).collect()
    }

    /// Each text that `value` may give as a whole.
    pub fn texts(&mut self, value: Value<'a>) -> Vec<Arg<'a>> {
        let whole = self.string(value);
        self.each_text(whole)
    }

    pub fn string(&mut self, value: Value<'a>) -> Value<'a> {
        if !value.alternatives().iter().any(|one| matches!(one, Value::List(_))) {
            return self.join(value, "");
        }
        let separators = self.variable("ofs");
        self.map(separators, |session, separator| {
            session.join(value, session.text_of(separator).text)
        })
    }

    pub fn join(&mut self, value: Value<'a>, separator: &str) -> Value<'a> {
        self.map(value, |session, one| {
            let Value::List(_) = one else { return Value::Text(session.text_of(one)) };
            let items = session.items(one);
            session.join_items(&items, separator)
        })
    }

    fn join_items(&mut self, items: &[Value<'a>], separator: &str) -> Value<'a> {
        let (mut texts, mut listed) = (vec![None::<String>], false);
        for item in items {
            let choices = item.alternatives();
            let count = texts.len();
            if count * choices.len() > ALTERNATIVES || !self.step() {
                return self.obscured(items);
            }
            (1..choices.len()).for_each(|_| texts.extend_from_within(..count));
            for (texts, &choice) in
                texts.chunks_mut(count).zip(choices).filter(|(_, one)| !one.is_nothing())
            {
                let part = self.text_of(choice);
                listed |= part.listed;
                for text in texts {
                    let before = if text.is_some() { separator } else { "" };
                    text.get_or_insert_default().extend([before, part.text]);
                }
            }
            if texts.iter().flatten().map(String::len).sum::<usize>() > limits::PAYLOAD_BYTES {
                return self.obscured(items);
            }
        }
        let origin = Arg { listed, ..Arg::default() };
        let texts = texts.into_iter().map(|text| self.keep(&text.unwrap_or_default()));
        self.any_of(texts.map(|text| Value::Text(origin.with(text))))
    }

    pub fn concatenate(&mut self, parts: &[Value<'a>]) -> Value<'a> {
        let parts = Vec::from_iter(parts.iter().map(|&part| self.string(part)));
        let is_long =
            |part: &Value<'a>| matches!(part, Value::Text(text) if text.text.len() > GROWN_BYTES);
        if self.loops > 0 && parts.iter().flat_map(Value::alternatives).any(is_long) {
            return self.obscured(&parts);
        }
        self.join_items(&parts, "")
    }

    pub fn truth(&mut self, value: Value<'a>) -> Option<bool> {
        let mut truths = value.alternatives().iter().map(|&one| match one {
            _ if one.gap().is_some() => None,
            Value::Unset | Value::Null => Some(false),
            Value::Bool(truth) => Some(truth),
            Value::Number(number) => Some(number != 0),
            Value::Text(text) => Some(!text.text.is_empty()),
            Value::List(_) => match self.items(one)[..] {
                [] => Some(false),
                [only] => self.truth(only),
                ref several => several.iter().all(Value::is_single).then_some(true),
            },
            // The file may not be there.
            Value::Item(item) => item.is_directory.map(|_| true),
            _ => Some(true),
        });
        let first = truths.next()?;
        first.filter(|_| truths.all(|other| other == first))
    }

    /// The lines of a file or of a program's output.
    pub fn lines(&mut self, content: &Content<'a>) -> Value<'a> {
        let origin = Arg { listed: content.source == Source::Listing, ..Arg::default() };
        let line = |text: &'a str| {
            let line = Value::Text(origin.with(text.trim_end_matches('\r')));
            if content.exact { line } else { line.optional(self.arena) }
        };
        let lines = Vec::from_iter(content.records('\n').take(limits::WORDS + 1).map(line));
        self.allowance += lines.len() * super::STEPS_PER_ITEM;
        if lines.len() > limits::WORDS {
            Value::text(OBSCURED)
        } else {
            Value::output(self.arena, &lines)
        }
    }

    /// What writing each item and `end` gives.
    pub fn content(&mut self, value: Value<'a>, end: &str) -> Content<'a> {
        let items = self.items(value);
        let texts = self.each_text(value);
        let is_listing = !texts.is_empty() && texts.iter().all(|text| text.listed);
        let source = if is_listing { Source::Listing } else { Source::Call };
        let pieces = texts.iter().map(|text| [text.text, end].concat());
        if items.iter().any(|item| matches!(item, Value::Either(_))) {
            return Content::any_of(pieces.map(|piece| self.keep(&piece)), source);
        }
        Content::exact(self.keep(&String::from_iter(pieces)), source)
    }

    /// The gap for something made from `values` in a way that is not followed.
    pub fn obscured(&mut self, values: &[Value<'a>]) -> Value<'a> {
        let leaves = self.leaves(Value::list(self.arena, values));
        Value::text(leaves.iter().filter_map(Value::gap).fold(OBSCURED, Ord::max))
    }

    /// The gap for something from outside that `values` may flow into.
    pub fn gap_after(&mut self, values: &[Value<'a>]) -> Value<'a> {
        let mut gap = UNKNOWN;
        for text in self.each_text(Value::list(self.arena, values)) {
            let slashed = self.keep(&text.text.replace('\\', "/"));
            gap = gap.max(doubt::gap_after(self.process, slashed));
        }
        Value::text(gap)
    }

    /// The gap for an operation on `subject` that is not followed.
    pub fn unfollowed(&mut self, subject: Value<'a>, others: &[Value<'a>]) -> Value<'a> {
        let all = [&[subject], others].concat();
        let is_own_text = self.leaves(subject).iter().any(|leaf| leaf.known_text().is_some());
        if is_own_text { self.obscured(&all) } else { self.gap_after(&all) }
    }
}
