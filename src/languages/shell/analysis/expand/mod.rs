//! Word expansion, in the shell's order: braces, tildes and substitutions, fields, pathnames.

mod brace;
mod fields;
mod line;
mod operators;
mod parameter;
mod splice;
mod tilde;
mod zsh;

use smallvec::{SmallVec, smallvec};

use super::interpreter::{Interpreter, SCRIPT_VALUES};
use super::state::Options;
use super::variable::{Attributes, Value, Variable};
use crate::languages::shell::syntax::ast::{
    Assigned, CommandKind, List, Part, RedirectionKind, Word,
};
use crate::model::access::Operation;
use crate::model::limits::{self, Limit};
use crate::model::pattern;
use crate::model::value::{OBSCURED, Source, UNKNOWN, is_known};

pub const EXTGLOB: pattern::Options =
    pattern::Options { extglob: true, ignore_case: false, stop_at_slash: false };

/// Inside a loop, the most readings of a word for which every combination is followed.
const LOOP_COMBINATIONS: usize = 4096;

/// In one word, the most expansions with several values that are combined with each other.
const FORKS: usize = 8;
/// After as many, a variable that may be unset is only unknown. A gap is checked as empty too.
const FORKS_FOR_UNSET: usize = 3;

/// A stretch of a word after substitution, marked with what may still happen to it.
#[derive(Clone, Copy)]
struct Piece<'a> {
    text: &'a str,
    /// `IFS` divides it into fields.
    splits: bool,
    /// Its wildcards are active.
    globs: bool,
    /// It is the next element of `"$@"` or an array.
    starts_field: bool,
}

impl<'a> Piece<'a> {
    fn quoted(text: &'a str) -> Self {
        Self { text, splits: false, globs: false, starts_field: false }
    }
}

type Reading<'a> = SmallVec<[Piece<'a>; 3]>;

/// Every way in which a word may come out.
struct Readings<'a> {
    all: SmallVec<[Reading<'a>; 1]>,
    /// Some part of it came from a glob, a listing or a file.
    listed: bool,
    /// How many of its expansions have had several values.
    forks: usize,
}

impl<'a> Readings<'a> {
    fn new() -> Self {
        Self { all: smallvec![Reading::new()], listed: false, forks: 0 }
    }

    fn push(&mut self, piece: Piece<'a>) {
        self.all.iter_mut().for_each(|reading| reading.push(piece));
    }
}

/// How the text around a part is quoted.
#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    None,
    /// Unquoted, in the word of `${name:-word}`, where even literal text is split.
    Nested,
    Double,
    /// Unquoted, in an assignment, where a tilde also counts after a colon.
    Assignment,
}

impl<'a> Interpreter<'a> {
    /// Expands a word that is neither split nor globbed.
    pub fn expand_string(&mut self, word: Word<'a>) -> Value<'a> {
        self.expand_joined(word.parts, Quoting::None)
    }

    pub fn expand_assigned(&mut self, word: Word<'a>) -> Value<'a> {
        self.expand_joined(word.parts, Quoting::Assignment)
    }

    fn expand_joined(&mut self, parts: &'a [Part<'a>], quoting: Quoting) -> Value<'a> {
        let readings = self.read(parts, quoting);
        self.flatten(&readings, |piece| piece.text)
    }

    /// Expands a word into a pattern, in which quoted wildcards stand for themselves.
    pub fn expand_pattern(&mut self, word: Word<'a>) -> Value<'a> {
        self.expand_escaped(word, |text| {
            let mut escaped = String::new();
            pattern::push_escaped(&mut escaped, text);
            escaped
        })
    }

    /// Expands a word, and passes its quoted stretches through `escape`.
    pub fn expand_escaped(&mut self, word: Word<'a>, escape: impl Fn(&str) -> String) -> Value<'a> {
        let (readings, arena) = (self.read(word.parts, Quoting::None), self.arena);
        self.flatten(&readings, |piece| {
            if piece.globs { piece.text } else { arena.alloc_str(&escape(piece.text)) }
        })
    }

    /// Evaluates the inside of `$(( ))` or `(( ))`.
    pub fn arithmetic_of(&mut self, parts: &'a [Part<'a>]) -> Option<i64> {
        let expression = self.expand_joined(parts, Quoting::Double);
        self.arithmetic(expression)
    }

    /// Every concatenation of one text from each of `values`.
    pub fn join_values(&mut self, values: &[Value<'a>], separator: &'a str) -> Value<'a> {
        let mut readings = Readings::new();
        for (index, &value) in values.iter().enumerate() {
            readings.push(Piece::quoted(if index == 0 { "" } else { separator }));
            self.append_value(&mut readings, value, Piece::quoted(""));
        }
        self.flatten(&readings, |piece| piece.text)
    }

    fn flatten(
        &mut self,
        readings: &Readings<'a>,
        text_of: impl Fn(Piece<'a>) -> &'a str,
    ) -> Value<'a> {
        let mut texts = SmallVec::<[&str; 2]>::new();
        for reading in &readings.all {
            let mut parts = SmallVec::<[&str; 4]>::new();
            for &piece in reading {
                parts.extend(piece.starts_field.then_some(" "));
                parts.push(text_of(piece));
            }
            texts.push(self.concat(&parts));
        }
        Value::any_of(self.arena, &texts, readings.listed)
    }

    fn read(&mut self, parts: &[Part<'a>], quoting: Quoting) -> Readings<'a> {
        let mut readings = Readings::new();
        self.read_into(&mut readings, parts, quoting);
        self.close_splices(&mut readings);
        readings
    }

    fn read_into(&mut self, readings: &mut Readings<'a>, parts: &[Part<'a>], quoting: Quoting) {
        let is_quoted = quoting == Quoting::Double;
        for (index, part) in parts.iter().enumerate() {
            match *part {
                Part::Literal(text) if !is_quoted => {
                    let place = (index == 0, index + 1 == parts.len());
                    self.read_literal(readings, text, quoting, place);
                }
                Part::Literal(text) | Part::Quoted(text) => readings.push(Piece::quoted(text)),
                Part::DoubleQuoted([]) => readings.push(Piece::quoted("")),
                Part::DoubleQuoted(inner) => self.read_into(readings, inner, Quoting::Double),
                Part::Parameter(parameter) => {
                    self.nest(|shell| shell.read_parameter(readings, parameter, is_quoted));
                }
                Part::CommandSubstitution(list) => {
                    let value = self.substitute(list);
                    let globs = !is_quoted && self.has_option(Options::GLOB_EXPANSIONS);
                    let like = Piece { splits: !is_quoted, globs, ..Piece::quoted("") };
                    self.append_value(readings, value, like);
                }
                Part::ProcessInput(list) => {
                    readings.push(Piece::quoted(self.substitute_input(list)))
                }
                Part::ProcessOutput(list) => {
                    readings.push(Piece::quoted(self.substitute_output(list)))
                }
                Part::Arithmetic(inner) => {
                    let expression = self.nest(|shell| shell.expand_joined(inner, Quoting::Double));
                    let value = self.arithmetic_value(expression.unwrap_or(Value::UNKNOWN));
                    self.append_value(readings, value, Piece::quoted(""));
                }
                Part::Assignment(assignment) => {
                    readings.push(Piece::quoted(self.concat(&[assignment.name, "="])));
                    let mut value = Value::UNKNOWN;
                    match assignment.value {
                        Assigned::Scalar(word) => value = self.expand_assigned(word),
                        Assigned::Array(items) => {
                            for &(_, word) in items {
                                self.expand_string(word);
                            }
                        }
                    }
                    self.append_value(readings, value, Piece::quoted(""));
                }
                Part::GlobQualifiers(_) => {}
            }
        }
    }

    /// Follows `$( )` and gives its value.
    fn substitute(&mut self, list: List<'a>) -> Value<'a> {
        let printed = self.substituting(list, true, |shell| match file_to_read(list) {
            Some(word) => shell.open_file(word, Operation::Read, false),
            None => shell.output_of(|shell| shell.list(list)),
        });
        let content = self.force(printed).map(|piece| {
            let text = piece.trim_end_matches('\n');
            if text.contains('\0') { self.arena.alloc_str(&text.replace('\0', "")) } else { text }
        });
        // What is written beside a gap is still spelled out.
        let listed =
            content.source != Source::Call && content.pieces.iter().any(|piece| is_known(piece));
        Value::any_of(self.arena, &content.pieces, listed)
    }

    /// Appends `value`, with the marks of `like`.
    fn append_value(&mut self, readings: &mut Readings<'a>, value: Value<'a>, like: Piece<'a>) {
        readings.listed |= value.listed;
        let choice = |text: &&'a str| smallvec![Piece { text, ..like }];
        let choices: SmallVec<[Reading<'a>; 1]> = value.texts.iter().map(choice).collect();
        self.append_choices(readings, &choices);
    }

    /// In a script on disk, a value that only may be empty is unknown, so that `"$dir"/*` is never
    /// taken for `/*`. Once detail has run out, so is any value that is in doubt.
    fn definite(&self, choices: &[Reading<'a>]) -> Option<Vec<Reading<'a>>> {
        let applies = !self.provenance.counts_possible_accesses() && choices.len() > 1;
        let first = choices.iter().flatten().next().filter(|_| applies)?;
        let unknown = smallvec![Piece { text: UNKNOWN, ..*first }];
        let is_kept =
            |choice: &&Reading<'a>| choice.iter().any(|piece| !matches!(piece.text, "" | UNKNOWN));
        let is_detailed = self.budget.can_afford_detail();
        let mut kept: Vec<_> =
            choices.iter().filter(|it| is_detailed && is_kept(it)).cloned().collect();
        kept.extend((kept.len() < choices.len()).then_some(unknown));
        Some(kept)
    }

    /// Whether `choices` may multiply the readings. If not, it appends them in a cheaper way,
    /// since a here-document can hold hundreds of variables.
    fn fork(&mut self, readings: &mut Readings<'a>, choices: &[Reading<'a>]) -> bool {
        let mut pieces = choices.iter().flatten();
        if readings.forks >= FORKS_FOR_UNSET
            && pieces.all(|piece| matches!(piece.text, "" | UNKNOWN))
        {
            readings.push(Piece::quoted(UNKNOWN));
            return false;
        }
        readings.forks += 1;
        if readings.forks <= FORKS {
            return true;
        }
        // The combinations that are left out come from the call's own text.
        if readings.forks == FORKS + 1 {
            readings.all.push(smallvec![Piece::quoted(OBSCURED)]);
        }
        let held = readings.all.len() * readings.all[0].len();
        if self.has_room_for(2 * held * size_of::<Piece<'a>>()) {
            let pairs = readings.all.iter_mut().zip(choices.iter().cycle());
            pairs.for_each(|(reading, choice)| reading.extend_from_slice(choice));
        }
        false
    }

    fn append_choices(&mut self, readings: &mut Readings<'a>, choices: &[Reading<'a>]) {
        let settled = self.definite(choices);
        let choices = settled.as_deref().unwrap_or(choices);
        if choices.len() > 1 && !self.fork(readings, choices) {
            return;
        }
        let (before, product) = (readings.all.len(), readings.all.len() * choices.len());
        let multiplies = before > 1 && choices.len() > 1;
        if self.provenance.has_small_budget() && multiplies && product > SCRIPT_VALUES {
            return readings.push(Piece::quoted(UNKNOWN));
        }
        // `all="$all $f"` would square on every round, so there each need appear only once.
        let is_complete = product <= LOOP_COMBINATIONS || self.frame.loops.is_empty();
        let count = if is_complete { product } else { before.max(choices.len()) };
        // Any number of files may be listed, as long as they are not multiplied.
        if count > limits::WORDS && (multiplies || !readings.listed) {
            return self.halt(Limit::Words);
        }
        let longest = |all: &[Reading<'a>]| all.iter().map(SmallVec::len).max().unwrap_or(0);
        let pieces = count * (longest(&readings.all) + longest(choices));
        if !self.has_room_for(2 * pieces * size_of::<Piece<'a>>()) {
            return;
        }
        if let [only] = choices {
            return readings.all.iter_mut().for_each(|reading| reading.extend_from_slice(only));
        }
        let combine = |index: usize| {
            let start = if is_complete { index / choices.len() } else { index % before };
            readings.all[start].iter().chain(&choices[index % choices.len()]).copied().collect()
        };
        readings.all = (0..count).map(combine).collect();
    }
}

/// The elements of an array as separate fields. Programs treat operands alike, so where there are
/// many combinations each value need appear in only one reading.
fn array_readings<'a>(array: Variable<'a>, like: Piece<'a>) -> Vec<Reading<'a>> {
    let counts = || array.elements.iter().map(|value| value.texts.len());
    let product = counts().fold(1, usize::saturating_mul);
    let is_complete = product <= line::COMBINATIONS;
    let rounds = if is_complete { product } else { counts().max().unwrap_or(1) };
    let is_long = rounds * array.elements.len() > limits::WORDS;
    let reading = |round: usize| {
        let values = array.elements.iter().filter(|value| !is_long || round < value.texts.len());
        let mut rest = round;
        let piece = |(index, value): (usize, &Value<'a>)| {
            let text = value.texts[rest % value.texts.len()];
            if is_complete {
                rest /= value.texts.len();
            }
            Piece { text, starts_field: index > 0, ..like }
        };
        values.enumerate().map(piece).collect()
    };
    let empty = array.has(Attributes::MAYBE_UNSET).then(Reading::new);
    (0..rounds).map(reading).chain(empty).collect()
}

/// The file of `$(< file)`.
fn file_to_read<'a>(list: List<'a>) -> Option<Word<'a>> {
    let [statement] = list else { return None };
    let ([], [command]) = (statement.rest, statement.first.commands) else { return None };
    let CommandKind::Simple { assignments: [], words: [] } = command.kind else { return None };
    let [only] = command.redirections else { return None };
    if let RedirectionKind::Input(word) = only.kind { Some(word) } else { None }
}
