//! Operators, truth, and values as text.

use crate::model::secret_gap::secrets_in;
use std::cmp::Ordering;

use smallvec::SmallVec;

use super::Flow;
use super::value::{Text, Value};
use crate::follow::effort::gap_in;
use crate::languages::script::language::Language::{Awk, JavaScript, Perl, Php, Python, Ruby};
use crate::languages::script::library::{Action, ItemsAction, PathAction};
use crate::languages::script::tree::{Node, Operator};
use crate::model::limits;
use crate::model::value::{UNKNOWN, join};

/// Longer text than this is not built. No path is so long, and few commands are.
pub const TEXT_BYTES: usize = 32 << 10;

impl<'a> Flow<'a, '_> {
    /// `a + b + c + …`, which may be far longer than anything may be deep.
    pub(super) fn evaluate_chain(&mut self, mut node: &Node<'a>) -> Value<'a> {
        let mut links = SmallVec::<[_; 4]>::new();
        while let Node::Binary(operator, [left, right]) = node {
            links.push((*operator, right));
            node = left;
        }
        let mut left = self.evaluate(node);
        for (operator, right) in links.into_iter().rev() {
            left = match operator {
                Operator::And | Operator::Or | Operator::Otherwise => {
                    self.short_circuit(operator, left, right)
                }
                _ => {
                    let right = self.evaluate(right);
                    self.for_any(left, |flow, left| {
                        flow.for_any(right, |flow, right| flow.operate(operator, left, right))
                    })
                }
            };
        }
        left
    }

    fn short_circuit(
        &mut self,
        operator: Operator,
        left: Value<'a>,
        right: &Node<'a>,
    ) -> Value<'a> {
        let stops = match operator {
            Operator::And => self.truth(left).map(|truth| !truth),
            Operator::Or => self.truth(left),
            _ if left.is_opaque() || matches!(left, Value::Either(_)) => None,
            _ => Some(left != Value::Nothing),
        };
        match stops {
            Some(true) if matches!(left, Value::Regex(_)) => Value::Bool(operator == Operator::Or),
            Some(true) => left,
            Some(false) => self.evaluate(right),
            None => match (operator, self.in_doubt(|flow| flow.evaluate(right))) {
                // Either side settles a condition, whatever the other is.
                (Operator::And, right) if self.truth(right) == Some(false) => right,
                (Operator::Or, right @ Value::Bool(true)) => right,
                (_, right) => self.either(left, right),
            },
        }
    }

    fn operate(&mut self, operator: Operator, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        use Operator::*;
        let both = [left, right];
        let has_text = left.as_text().or(right.as_text()).is_some();
        let adds_text = !self.language.converts_text_to_numbers();
        match (operator, left, right) {
            (Concatenate, ..) => self.concatenate(&both),
            (Equal, ..) => Value::truth(self.equals(left, right)),
            (Less, ..) => Value::truth(self.compare(left, right).map(Ordering::is_lt)),
            (Greater, ..) => Value::truth(self.compare(left, right).map(Ordering::is_gt)),
            (In, ..) => Value::truth(self.contains(right, left)),
            (Match, ..) => self.find_match(left, right),
            (Divide, ..) if has_text && adds_text => {
                self.perform_with(Action::Path(PathAction::New), "/", &both)
            }
            (Add, Value::Text(Text { is_path: true, .. }), _) if self.language == Ruby => {
                self.operate(Divide, left, right)
            }
            (Add | Union, Value::List(_), _) | (Add, _, Value::List(_))
                if !matches!(self.language, JavaScript | Perl) =>
            {
                self.chain(&both)
            }
            // An item of Python's bytes is a number.
            (Add | Subtract | Toggle, Value::Text(byte), Value::Number(_))
                if self.language == Python && byte.text.len() == 1 =>
            {
                self.operate(operator, Value::Number(byte.text.as_bytes()[0].into()), right)
            }
            (Add, ..) if has_text && adds_text => self.concatenate(&both),
            // Modes, which the library gives as letters.
            (Union, ..) if has_text => self.concatenate(&both),
            (Modulo, Value::Text(format), _) if adds_text => {
                let values = self.as_items(right).0;
                self.printf(format, &values)
            }
            (Multiply, Value::Text(text), Value::Number(times))
                if !matches!(self.language, Php | Awk | JavaScript) =>
            {
                let fits = |times: &usize| times.saturating_mul(text.text.len()) <= 256;
                let times = usize::try_from(times).ok().filter(fits);
                times.map_or(Value::Unknown, |times| text.with(self.keep(&text.text.repeat(times))))
            }
            (Subtract, Value::List(_), Value::List(_)) => {
                let (mut items, exact) = self.items_of(left);
                items.retain(|&item| self.contains(right, item) != Some(true));
                self.store.new_list(items, exact && self.gap_of(&both) == UNKNOWN)
            }
            (Intersection, Value::List(_), Value::List(_)) => {
                self.filtered(left, |flow, item| flow.contains(right, item))
            }
            (Append, Value::List(_), _) => {
                self.perform_with(Action::Items(ItemsAction::Push), "<<", &both);
                left
            }
            (Append, Value::Stream(_), _) => {
                self.write(left, right);
                left
            }
            (Append, Value::Text(_), _) if self.language == Ruby => self.concatenate(&both),
            _ => match self.number_of(left).zip(self.number_of(right)) {
                Some((left, right)) => {
                    calculate(operator, left, right).map_or(Value::Unknown, Value::Number)
                }
                None => Value::gap(self.gap_of(&both)),
            },
        }
    }

    pub(super) fn number_of(&self, value: Value<'a>) -> Option<i64> {
        let converts = self.language.converts_text_to_numbers();
        match value {
            Value::Number(number) => Some(number),
            Value::Nothing if converts => Some(0),
            Value::Text(text) if converts => text.text.trim().parse().ok(),
            Value::List(list) if self.language == Perl => {
                self.store.lists[list.0].length()?.try_into().ok()
            }
            _ => None,
        }
    }

    fn compare(&self, left: Value<'a>, right: Value<'a>) -> Option<Ordering> {
        Some(self.number_of(left)?.cmp(&self.number_of(right)?))
    }

    pub(super) fn equals(&self, left: Value<'a>, right: Value<'a>) -> Option<bool> {
        if let Some(order) = self.compare(left, right) {
            return Some(order.is_eq());
        }
        let is_strict = !self.language.converts_text_to_numbers();
        match (left, right) {
            (Value::Text(left), Value::Text(right)) if left.is_path || right.is_path => Some(
                left.known()?.trim_start_matches("./") == right.known()?.trim_start_matches("./"),
            ),
            (Value::Text(left), Value::Text(right)) => Some(left.known()? == right.known()?),
            (Value::Bool(left), Value::Bool(right)) => Some(left == right),
            (Value::Nothing, Value::Nothing) => Some(true),
            (Value::Nothing, other) | (other, Value::Nothing) if is_strict => {
                (!other.is_opaque() && !matches!(other, Value::Either(_))).then_some(false)
            }
            _ => None,
        }
    }

    pub(super) fn contains(&mut self, container: Value<'a>, wanted: Value<'a>) -> Option<bool> {
        match container {
            Value::Text(text) => Some(text.known()?.contains(wanted.known_text()?)),
            Value::Object(object) => {
                let key = self.text_of(wanted).known()?;
                (!self.store.scopes[object.0].is_vague)
                    .then(|| self.store.get(object, key).is_some())
            }
            Value::List(list) => {
                self.spend(self.store.lists[list.0].items.len() / 8);
                let list = &self.store.lists[list.0];
                let mut answer = Some(false);
                for &item in &list.items {
                    match self.equals(item, wanted) {
                        Some(true) => return list.exact.then_some(true),
                        Some(false) => {}
                        None => answer = None,
                    }
                }
                answer
            }
            _ => None,
        }
    }

    pub(super) fn truth(&mut self, value: Value<'a>) -> Option<bool> {
        let only_nil_is_false = self.language == Ruby;
        match value {
            Value::Nothing => Some(false),
            Value::Bool(truth) => Some(truth),
            Value::Number(number) => Some(number != 0 || only_nil_is_false),
            // A secret is never empty.
            Value::Text(text) if secrets_in(text.text).any(|it| !it.is_changed) => Some(true),
            Value::Text(text) => {
                let text = text.known()?;
                let is_zero = text == "0" && self.language.converts_text_to_numbers();
                Some(only_nil_is_false || !(text.is_empty() || is_zero))
            }
            Value::List(_) if matches!(self.language, Ruby | JavaScript) => Some(true),
            Value::List(list) => self.store.lists[list.0].has_any(),
            Value::Function(_) | Value::Stream(_) => Some(true),
            Value::Regex(_) if matches!(self.language, Awk | Perl | Ruby) => {
                let record = self.lookup(self.language.topic());
                let found = self.find_match(record, value);
                self.truth(found)
            }
            Value::Either(all) => {
                let first = self.truth(all[0])?;
                all[1..].iter().all(|&other| self.truth(other) == Some(first)).then_some(first)
            }
            _ => None,
        }
    }

    pub(super) fn text_of(&mut self, value: Value<'a>) -> Text<'a> {
        Text::new(match value {
            Value::Text(text) => return text,
            Value::Number(number) => bumpalo::format!(in self.arena, "{}", number).into_bump_str(),
            Value::Nothing if !matches!(self.language, Python | JavaScript) => "",
            Value::Regex(regex) => regex.pattern,
            Value::List(_) if self.language == Perl => {
                let (mut items, exact) = self.items_of(value);
                // A list inside it is a reference, perhaps to itself.
                let is_reference =
                    |item: &Value<'a>| item.alternatives().iter().any(|one| one.is_list());
                items
                    .iter_mut()
                    .filter(|item| is_reference(item))
                    .for_each(|item| *item = Value::Unknown);
                let flat = self.store.new_list(items, exact);
                let joined = self.join_items(flat, Value::text(" "));
                return self.text_of(joined);
            }
            Value::List(_) | Value::Object(_) | Value::Either(_) | Value::Environment => {
                let others = self.without_secrets(&[value]);
                match (self.taint_of(&others), self.secrets_among(&[value])) {
                    (gap, "") => gap,
                    (gap, secrets) => join(self.arena, &[gap, secrets]),
                }
            }
            _ => UNKNOWN,
        })
    }

    /// Text that grows step by step would otherwise fill the memory with its earlier forms.
    pub(super) fn text_limit(&self) -> usize {
        if self.arena.allocated_bytes() < limits::MEMORY_BYTES / 8 { TEXT_BYTES } else { 256 }
    }

    /// The texts of `parts`, one after another.
    pub(super) fn concatenate(&mut self, parts: &[Value<'a>]) -> Value<'a> {
        if let Some(at) = parts.iter().position(|part| matches!(part, Value::Either(_))) {
            let mut whole = self.concatenate(&parts[..at]);
            for &part in &parts[at..] {
                whole = self.for_any(whole, |flow, start| {
                    flow.for_any(part, |flow, end| flow.concatenate(&[start, end]))
                });
            }
            return whole;
        }
        let texts: SmallVec<[_; 8]> = parts.iter().map(|&part| self.text_of(part)).collect();
        let listed = texts.iter().any(|text| text.listed);
        let texts: SmallVec<[_; 8]> = texts.iter().map(|text| text.text).collect();
        let length = texts.iter().map(|text| text.len()).sum::<usize>();
        self.spend(length.min(TEXT_BYTES) / 64);
        if length > self.text_limit() {
            let strongest = texts.iter().filter_map(|text| gap_in(text)).max();
            return Value::text(strongest.unwrap_or(self.obscured_gap()));
        }
        Value::Text(Text { text: join(self.arena, &texts), listed, is_path: false })
    }
}

fn calculate(operator: Operator, left: i64, right: i64) -> Option<i64> {
    match operator {
        Operator::Add => left.checked_add(right),
        Operator::Subtract => left.checked_sub(right),
        Operator::Multiply => left.checked_mul(right),
        Operator::Modulo if left >= 0 => left.checked_rem(right),
        Operator::Divide if left.checked_rem(right)? == 0 => left.checked_div(right),
        Operator::Union => Some(left | right),
        Operator::Toggle => Some(left ^ right),
        _ => None,
    }
}
