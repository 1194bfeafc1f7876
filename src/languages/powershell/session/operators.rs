//! Arithmetic, comparison and the operators on text.

use super::secrets::without_secret;
use crate::follow::loader::can_take_apart;
use std::cmp::Ordering;
use std::rc::Rc;

use regex::Regex;

use super::Session;
use super::command::Invocation;
use super::value::Value;
use crate::follow::text::{is_among, split_digits};
use crate::languages::windows::as_pattern;
use crate::model::limits;
use crate::model::pattern::{self, Pattern};

/// Each may have `c` or `i` before it, and those after `le` may have `not`.
const COMPARISONS: &str = "eq ne gt ge lt le like match contains in replace split";

/// A comparison operator, taken apart.
#[derive(Clone, Copy)]
pub(super) struct Comparison<'o> {
    name: &'o str,
    ignores_case: bool,
    is_negated: bool,
}

impl<'o> Comparison<'o> {
    pub fn parse(operator: &'o str) -> Option<Self> {
        [("", true), ("i", true), ("c", false)].into_iter().find_map(|(prefix, ignores_case)| {
            let signed = operator.strip_prefix(prefix)?;
            let name = signed.strip_prefix("not").unwrap_or(signed);
            let comparison = Self { name, ignores_case, is_negated: name != signed };
            is_among(name, COMPARISONS).then_some(comparison)
        })
    }
}

impl<'a> Session<'a, '_> {
    pub fn unary(&mut self, operator: &str, operand: Value<'a>) -> Value<'a> {
        match operator {
            "not" => Value::of_truth(self.truth(operand).map(|truth| !truth)),
            "join" => self.join(operand, ""),
            "split" => {
                let trimmed = self.map_items(operand, |session, one| {
                    Value::text(session.text_of(one).text.trim())
                });
                self.binary("split", trimmed, Value::text(r"\s+"))
            }
            "-" | "+" => self.binary(operator, Value::Number(0), operand),
            _ => self.obscured(&[operand]),
        }
    }

    pub fn binary(&mut self, operator: &str, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        if operator == "+" && left.alternatives().iter().all(|one| matches!(one, Value::List(_))) {
            return self.list([left, right]);
        }
        let comparison = Comparison::parse(operator);
        self.map_all(&[left, right], |session, sides| match comparison {
            Some(comparison) => session.compare(comparison, sides[0], sides[1]),
            None => session.compute(operator, sides[0], sides[1]),
        })
    }

    fn compute(&mut self, operator: &str, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        match (operator, left, right) {
            ("+", Value::Null, _) => right,
            ("+", Value::List(_), _) => self.list([left, right]),
            ("+", Value::Table(a), Value::Table(b)) => {
                self.table([self.store.entries(a), self.store.entries(b)].concat())
            }
            ("+", Value::Text(_), Value::List(_)) if left.gap().is_some() => {
                self.list([left, right])
            }
            ("+", Value::Text(_) | Value::Item(_), _) => self.concatenate(&[left, right]),
            ("*", Value::Text(_), Value::Number(count @ 0..=1024)) => {
                self.concatenate(&vec![left; count as usize])
            }
            ("join", ..) => {
                let separators = self.texts(right);
                let joined = Vec::from_iter(separators.iter().map(|by| self.join(left, by.text)));
                self.any_of(joined)
            }
            ("f", ..) => self.format(left, right),
            ("as", _, Value::Type(name)) => {
                let cast = self.cast(name, left);
                self.any_of([cast, Value::Null])
            }
            ("is" | "isnot", Value::Item(item), Value::Type(name))
                if matches!(name, "io.fileinfo" | "io.directoryinfo") =>
            {
                let wants_directory = (name == "io.directoryinfo") == (operator == "is");
                Value::of_truth(item.is_directory.map(|actual| actual == wants_directory))
            }
            ("is" | "isnot", ..) => Value::unknown(),
            ("xor", ..) => {
                Value::of_truth(self.truth(left).zip(self.truth(right)).map(|(a, b)| a != b))
            }
            _ => match left.number().zip(right.number()) {
                Some((first, last))
                    if operator == ".." && first.abs_diff(last) < limits::WORDS as u64 / 10 =>
                {
                    let step = if first < last { 1 } else { -1 };
                    let indices = 0..=first.abs_diff(last) as i64;
                    self.list(indices.map(|index| Value::Number(first + index * step)))
                }
                Some((a, b)) => arithmetic(operator, a, b).map_or(Value::unknown(), Value::Number),
                None => self.unfollowed(left, &[right]),
            },
        }
    }

    fn compare(&mut self, how: Comparison<'_>, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        match how.name {
            "replace" | "split" => {
                let arguments = self.items(right);
                self.map_all(&arguments, |session, arguments| {
                    session.map_items(left, |session, one| {
                        session.rewrite(how.name, how.ignores_case, one, arguments)
                    })
                })
            }
            "in" | "contains" => {
                let (list, sought) = if how.name == "in" { (right, left) } else { (left, right) };
                let equal = Comparison { name: "eq", is_negated: false, ..how };
                let found = self.compare(equal, self.list([list]), sought);
                let is_there = match &self.items(found)[..] {
                    [] => Some(false),
                    found => found.iter().any(Value::is_single).then_some(true),
                };
                Value::of_truth(is_there.map(|is_there| is_there != how.is_negated))
            }
            _ if matches!(left, Value::List([_, ..])) => {
                let kept =
                    self.map_items(left, |session, one| match session.test(how, one, right) {
                        Some(true) => one,
                        Some(false) => Value::NOTHING,
                        None => one.optional(session.arena),
                    });
                self.list([kept])
            }
            // No output is null, but an empty array gives an empty array.
            _ if left.is_nothing() => Value::unknown(),
            _ => match self.test(how, left, right) {
                Some(holds) => Value::Bool(holds),
                // What is unknown may be a list, of which this keeps some.
                None if left.gap().is_some() => without_secret(self.gap_after(&[left])),
                None => Value::unknown(),
            },
        }
    }

    fn test(&mut self, how: Comparison<'_>, left: Value<'a>, right: Value<'a>) -> Option<bool> {
        // Where nothing matches, the secret itself still may.
        if let ("match", Value::Text(line), Some(pattern)) = (how.name, left, right.known_text())
            && can_take_apart(line.text)
        {
            let is_found = self.search(line.text, pattern, how.ignores_case)?;
            return is_found.then_some(!how.is_negated);
        }
        if how.name == "match" && (left.gap().is_some() || right.gap().is_some()) {
            let groups = self.unfollowed(left, &[]);
            self.set_variable("matches", groups);
        }
        if left.gap().is_some() || right.gap().is_some() || matches!(right, Value::List(_)) {
            return None;
        }
        let (subject, other) = (self.text_of(left).text, self.text_of(right).text);
        let holds = match how.name {
            "like" => {
                let ignore_case = how.ignores_case;
                let options = pattern::Options { ignore_case, ..pattern::Options::default() };
                let pattern = if other == "*.*" { other.to_owned() } else { as_pattern(other) };
                Pattern::new(&pattern, options).matches(subject)
            }
            "match" => self.search(subject, other, how.ignores_case)?,
            _ => {
                let is_equality = matches!(how.name, "eq" | "ne");
                let order = match (left, right) {
                    (Value::Null, Value::Null) => Ordering::Equal,
                    (Value::Null, _) | (_, Value::Null) if is_equality => Ordering::Less,
                    (Value::Bool(truth), _) => truth.cmp(&self.truth(right)?),
                    (Value::Number(number), _) => number.cmp(&right.number()?),
                    // The order of text depends on the culture.
                    (Value::Text(_), _) if is_equality => match how.ignores_case {
                        true => subject.to_lowercase().cmp(&other.to_lowercase()),
                        false => subject.cmp(other),
                    },
                    _ => return None,
                };
                let holding = match order {
                    Ordering::Less => ["lt", "le", "ne"],
                    Ordering::Equal => ["eq", "le", "ge"],
                    Ordering::Greater => ["gt", "ge", "ne"],
                };
                holding.contains(&how.name)
            }
        };
        Some(holds != how.is_negated)
    }

    /// `None` for what only .NET's patterns can say, such as looking behind.
    pub fn regex(&mut self, pattern: &'a str, ignores_case: bool) -> Option<Rc<Regex>> {
        self.regexes.get(pattern, ignores_case, |pattern| Some(pattern.to_owned()))
    }

    /// Whether `pattern` occurs in `subject`. Sets `$Matches`.
    fn search(&mut self, subject: &'a str, pattern: &'a str, ignores_case: bool) -> Option<bool> {
        let Some(regex) = self.regex(pattern, ignores_case) else {
            let groups = self.obscured(&[]);
            self.set_variable("matches", groups);
            return None;
        };
        let Some(captures) = regex.captures(subject) else { return Some(false) };
        let mut groups = Vec::new();
        for (index, (name, group)) in regex.capture_names().zip(captures.iter()).enumerate() {
            let key = self.keep(&name.map_or(index.to_string(), str::to_owned));
            groups.extend(group.map(|group| (key, Value::text(group.as_str()))));
        }
        let groups = self.table(groups);
        self.set_variable("matches", groups);
        Some(true)
    }

    /// `-replace` or `-split` on one value.
    pub fn rewrite(
        &mut self,
        name: &str,
        ignores_case: bool,
        subject: Value<'a>,
        arguments: &[Value<'a>],
    ) -> Value<'a> {
        let text = self.text_of(subject);
        let pattern =
            arguments.first().filter(|_| subject.gap().is_none() || can_take_apart(text.text));
        let regex = pattern.and_then(|pattern| self.regex(pattern.known_text()?, ignores_case));
        let part = |part| Value::Text(text.with(part));
        match (name, regex, arguments) {
            ("replace", _, [_, Value::Block(block)]) => {
                let run = |session: &mut Self| session.invoke(block, Invocation::with(&[]));
                let result = self.with_item(Value::unknown(), run);
                self.unfollowed(subject, &[result])
            }
            ("replace", Some(regex), [_] | [_, Value::Text(_) | Value::Number(_)]) => {
                let with = arguments.get(1).map_or("", |&with| self.text_of(with).text);
                if text.text.len().saturating_mul(with.len()) > limits::MEMORY_BYTES {
                    return self.obscured(&[]);
                }
                part(self.keep(&regex.replace_all(text.text, replacement(with))))
            }
            ("split", Some(regex), [_]) if regex.captures_len() == 1 => {
                self.list(regex.split(text.text).map(part))
            }
            ("split", Some(regex), [_, Value::Number(count @ 1..)]) => {
                self.list(regex.splitn(text.text, *count as usize).map(part))
            }
            ("split", ..) => self.unfollowed(Value::Text(text), &[]),
            _ => self.unfollowed(Value::Text(text), arguments.get(1..).unwrap_or_default()),
        }
    }
}

/// .NET's replacement text in the syntax of `regex`, where `$1a` would be one name.
fn replacement(text: &str) -> String {
    let (mut result, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('$') {
        let digits = split_digits(after).0.len();
        let (group, length) = match after.chars().next() {
            _ if digits > 0 => (format!("${{{}}}", &after[..digits]), digits),
            Some('&' | '_') => ("${0}".to_owned(), 1),
            Some('{') => ("$".to_owned(), 0),
            next => ("$$".to_owned(), usize::from(next == Some('$'))),
        };
        result.extend([before, &group]);
        rest = &after[length..];
    }
    result + rest
}

fn arithmetic(operator: &str, a: i64, b: i64) -> Option<i64> {
    match operator {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "/" => a.checked_div(b).filter(|_| a % b == 0),
        "%" => a.checked_rem(b),
        "band" => Some(a & b),
        "bor" => Some(a | b),
        "bxor" => Some(a ^ b),
        "shl" => a.checked_shl(b.try_into().ok()?),
        "shr" => a.checked_shr(b.try_into().ok()?),
        _ => None,
    }
}
