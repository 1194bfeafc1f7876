//! `test`, `[ ]` and `[[ ]]`. `None` is a result that could go either way.
//!
//! Deciding a test lets a loop step round a protected file. Tests on a named file are not
//! decided, because an earlier program may have changed it. In a project's own code, a file that
//! is there is taken to stay, so that `[ -f .env ] || cp .env.example .env` changes nothing.

use super::expand::EXTGLOB;
use super::interpreter::Interpreter;
use super::state::{Options, Outcome};
use super::variable::{Attributes, Value, Variable};
use crate::follow::source::Provenance;
use crate::languages::shell::syntax::ast::{Condition, Part, Word};
use crate::model::path;
use crate::model::pattern::Pattern;
use crate::model::posix_regex::{self, Syntax};
use crate::model::value::{Arg, Partial, is_known};
use crate::workspace::{Kind, Resolved};

/// The most values of a variable for which a test is followed once each.
const TESTED_VALUES: usize = 4;
/// The most pairs of values for which a comparison is worked out.
const PAIRS: usize = 256;

/// The result, if all of `results` agree on one.
fn agreed(results: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut results = results.into_iter();
    let first = results.next()??;
    results.all(|result| result == Some(first)).then_some(first)
}

fn escape_regex(text: &str) -> String {
    text.chars()
        .flat_map(|c| r"\.^$*+?()[]{}|".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}

fn compare(left: &str, operator: &str, right: &str) -> Option<bool> {
    if !is_known(left) || !is_known(right) {
        return None;
    }
    let numbers = || Some(left.trim().parse::<i64>().ok()?.cmp(&right.trim().parse().ok()?));
    Some(match operator {
        "=" | "==" => left == right,
        "!=" => left != right,
        "-eq" => numbers()?.is_eq(),
        "-ne" => numbers()?.is_ne(),
        "-lt" => numbers()?.is_lt(),
        "-le" => numbers()?.is_le(),
        "-gt" => numbers()?.is_gt(),
        "-ge" => numbers()?.is_ge(),
        _ => return None,
    })
}

/// The first word that a condition looks at.
pub fn subject_of<'a>(condition: &Condition<'a>) -> Option<Word<'a>> {
    match *condition {
        Condition::Word(word) | Condition::Unary(_, word) | Condition::Binary(word, ..) => {
            Some(word)
        }
        Condition::Not(inner) => subject_of(inner),
        Condition::All(operands) | Condition::Any(operands) => subject_of(operands.first()?),
    }
}

/// The variable that a word is, if it is nothing else.
fn variable_of<'a>(word: &Word<'a>) -> Option<&'a str> {
    match *word.parts {
        [Part::Parameter(parameter)] | [Part::DoubleQuoted(&[Part::Parameter(parameter)])] => {
            Some(parameter.name).filter(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))
        }
        _ => None,
    }
}

impl<'a> Interpreter<'a> {
    /// Follows a test once for each value of the variable that `words` ask about, so that each
    /// branch keeps only the values that lead to it.
    pub fn with_each_value(
        &mut self,
        words: &[Word<'a>],
        test: impl FnMut(&mut Self) -> Outcome<'a>,
    ) -> Outcome<'a> {
        self.with_each_value_of(words.iter().filter_map(variable_of), test)
    }

    /// Follows `body` once for each value of the first of `names` that has several.
    pub fn with_each_value_of(
        &mut self,
        mut names: impl Iterator<Item = &'a str>,
        mut body: impl FnMut(&mut Self) -> Outcome<'a>,
    ) -> Outcome<'a> {
        let in_doubt = |name: &'a str| {
            let (variable, value) = (self.lookup(name), self.value_of(name));
            let is_plain = variable.elements.len() == 1
                && name != "PWD"
                && !self.binding(name).has(Attributes::REFERENCE);
            (is_plain && (2..=TESTED_VALUES).contains(&value.texts.len()))
                .then_some((name, variable, value))
        };
        let found = names.find_map(in_doubt).filter(|_| self.budget.can_afford_detail());
        let Some((name, variable, value)) = found else { return body(self) };
        self.one_of(value.texts.chunks(1), |shell, texts| {
            let may_be_unset = variable.has(Attributes::MAYBE_UNSET) && texts == [""];
            let narrowed = Variable::scalar(shell.arena, Value { texts, ..value })
                .with(variable.attributes - Attributes::MAYBE_UNSET);
            shell.bind(name, narrowed.with_if(Attributes::MAYBE_UNSET, may_be_unset));
            body(shell)
        })
    }

    /// Whether `text` matches, whichever of `patterns` applies.
    pub fn matches(&self, text: &str, patterns: Value<'a>) -> Option<bool> {
        let may_ignore_case = self.has_option(Options::NOCASEMATCH);
        agreed(patterns.texts.iter().map(|&pattern| {
            let is_zsh_group = self.is_zsh() && pattern.contains('(');
            if pattern == "*" {
                return Some(true);
            }

            let is_decidable =
                is_known(text) && is_known(pattern) && !may_ignore_case && !is_zsh_group;
            let pattern = is_decidable.then(|| Pattern::new(pattern, EXTGLOB))?;
            pattern.can_afford(text).then(|| pattern.matches(text))
        }))
    }

    /// The `test` builtin, without its `]`.
    pub fn test(&mut self, args: &[Arg<'a>]) -> Option<bool> {
        match args {
            [] => Some(false),
            [only] => self.unary("-n", *only),
            [left, operator, right] if left.text != "!" => {
                compare(left.text, operator.text, right.text)
            }
            [not, rest @ ..] if not.text == "!" && rest.len() <= 3 => {
                self.test(rest).map(|truth| !truth)
            }
            [operator, operand] => self.unary(operator.text, *operand),
            _ => None,
        }
    }

    fn unary(&mut self, operator: &str, operand: Arg<'a>) -> Option<bool> {
        let text = operand.text;
        let is_trusted = self.provenance == Provenance::Project;
        let wanted = match operator {
            "-n" | "-z" => {
                let is_decided = text.is_empty() || !Partial(text).may_be_empty();
                return is_decided.then_some(text.is_empty() == (operator == "-z"));
            }
            "-v" => {
                self.expand_text(text);
                return None;
            }
            "-f" | "-d" | "-e" | "-s" | "-r" | "-w" | "-x" if text.is_empty() => {
                return Some(false);
            }
            "-e" | "-r" if is_trusted => return self.unary("-f", operand).filter(|&is| is),
            "-f" => Kind::File,
            "-d" => Kind::Directory,
            "-L" | "-h" => Kind::Link,
            _ => return None,
        };
        agreed(self.state.directories.iter().map(|directory| {
            let file = path::join(directory, text);
            let Resolved { path, kind } = self.workspace.resolve(&file, wanted != Kind::Link);
            // An unmatched glob is not a file, and ends a walk that recurses over `"$1"/*`.
            let is_unmatched = kind.is_none() && text.ends_with('*');
            let is_decided = (operand.listed || is_trusted)
                && kind.is_some()
                && !self.workspace.may_be_gone(&path);
            (is_decided || is_unmatched && is_known(&file)).then_some(kind == Some(wanted))
        }))
    }

    /// `[[ ]]`. Every operand is expanded, whether or not the shell would get to it.
    pub fn conditional(&mut self, condition: &'a Condition<'a>) -> Option<bool> {
        let result = self.nest(|shell| match *condition {
            Condition::Word(word) => shell.unary_word("-n", word),
            Condition::Unary(operator, word) => shell.unary_word(operator, word),
            Condition::Binary(left, operator, right) => shell.binary(left, operator, right),
            Condition::Not(inner) => shell.conditional(inner).map(|truth| !truth),
            Condition::All(operands) | Condition::Any(operands) => {
                let decisive = matches!(condition, Condition::Any(_));
                let results: Vec<_> =
                    operands.iter().map(|operand| shell.conditional(operand)).collect();
                results.contains(&Some(decisive)).then_some(decisive).or(agreed(results))
            }
        });
        result.flatten()
    }

    fn unary_word(&mut self, operator: &str, word: Word<'a>) -> Option<bool> {
        let value = self.expand_string(word);
        let operand = |text| Arg { text, listed: value.listed, ..Arg::default() };
        agreed(Vec::from_iter(value.texts.iter().map(|text| self.unary(operator, operand(text)))))
    }

    fn binary(&mut self, left: Word<'a>, operator: &str, right: Word<'a>) -> Option<bool> {
        let mut left = self.expand_string(left);
        let mut right = match operator {
            "=" | "==" | "!=" => self.expand_pattern(right),
            "=~" => self.expand_escaped(right, escape_regex),
            _ => self.expand_string(right),
        };
        if matches!(operator, "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge") {
            (left, right) = (self.arithmetic_value(left), self.arithmetic_value(right));
        }
        match operator {
            "=~" => self.match_regex(left, right),
            _ if left.texts.len() * right.texts.len() > PAIRS => None,
            "=" | "==" | "!=" => agreed(left.texts.iter().map(|text| self.matches(text, right)))
                .map(|truth| truth != (operator == "!=")),
            _ => agreed(left.texts.iter().flat_map(|left| {
                right.texts.iter().map(move |right| compare(left, operator, right))
            })),
        }
    }

    /// `=~`, which also sets `BASH_REMATCH`.
    fn match_regex(&mut self, subject: Value<'a>, pattern: Value<'a>) -> Option<bool> {
        let is_plain = !self.has_option(Options::NOCASEMATCH);
        let is_of_use = is_plain && subject.texts.iter().any(|text| is_known(text));
        let translate = |pattern: &str| posix_regex::translate(pattern, Syntax::Extended);
        let pattern = pattern.known().filter(|_| is_of_use);
        let regex = pattern.and_then(|pattern| self.regexes.get(pattern, false, translate));
        let (mut arrays, mut results) = (Vec::new(), Vec::new());
        for &text in subject.texts {
            let Some(regex) = regex.as_ref().filter(|_| is_known(text)) else {
                let gap = self.blur(text);
                arrays.push(self.scalar(gap).with(Attributes::UNORDERED));
                results.push(None);
                continue;
            };
            let captures = regex.captures(text);
            let groups = captures.iter().flat_map(|captures| captures.iter());
            let groups = groups.map(|group| group.map_or("", |group| group.as_str()));
            arrays.push(Variable::of_texts(self.arena, groups, false));
            results.push(Some(captures.is_some()));
        }
        // A gap stands for each of the groups that the known subjects have.
        let width = arrays.iter().map(|array| array.elements.len()).max().unwrap_or(0);
        let widened = |array: Variable<'a>| match array.has(Attributes::UNORDERED) && width > 1 {
            true => Variable::array(self.arena.alloc_slice_fill_copy(width, array.elements[0])),
            false => array,
        };
        let joined = arrays.into_iter().map(widened).reduce(|all, one| all.join(one, self.arena));
        self.bind("BASH_REMATCH", joined.unwrap_or(Variable::UNSET));
        agreed(results)
    }
}
