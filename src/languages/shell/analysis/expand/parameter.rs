//! `$name` and `${…}`: finding the parameter, and choosing between it and a fallback.

use super::{Interpreter, Piece, Quoting, Reading, Readings, array_readings};
use crate::follow::secret;
use crate::languages::shell::analysis::state::Options;
use crate::languages::shell::analysis::variable::{Attributes, Value, Variable};
use crate::languages::shell::analysis::variables::split_subscript;
use crate::languages::shell::syntax::ast::{Fallback, Operator, Parameter, Part, Word};
use crate::model::value::{Partial, UNKNOWN, gap_for, is_known};

/// How many elements an expansion takes, and what becomes of them in double quotes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spread {
    One,
    /// `@`: a field each.
    Fields,
    /// `*`: one string.
    Joined,
}

/// A parameter's elements, before or after its operator.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub variable: Variable<'a>,
    pub spread: Spread,
}

impl<'a> Found<'a> {
    pub fn one(variable: Variable<'a>) -> Self {
        Self { variable, spread: Spread::One }
    }
}

/// Where an expansion stands in its word.
#[derive(Clone, Copy)]
struct Context<'a> {
    /// The marks that its text gets.
    like: Piece<'a>,
    is_quoted: bool,
}

impl<'a> Context<'a> {
    /// Unquoted, an empty value leaves no field even where nothing is split.
    fn reading(self, text: &'a str) -> Reading<'a> {
        let splits = self.like.splits || !self.is_quoted && text.is_empty();
        Reading::from_slice(&[Piece { text, splits, ..self.like }])
    }
}

impl<'a> Interpreter<'a> {
    pub(super) fn read_parameter(
        &mut self,
        readings: &mut Readings<'a>,
        parameter: &'a Parameter<'a>,
        is_quoted: bool,
    ) {
        let options = self.state.options;
        let like = Piece {
            splits: !is_quoted && options.contains(Options::SPLIT_PARAMETERS)
                || parameter.flags.contains('='),
            globs: !is_quoted
                && (options.contains(Options::GLOB_EXPANSIONS) || parameter.flags.contains('~')),
            ..Piece::quoted("")
        };
        let context = Context { like, is_quoted };
        let found = self.find(parameter);
        let listed = &mut readings.listed;
        let choices = if let Operator::Fallback { kind, colon, word } = parameter.operator {
            self.fall_back(parameter.name, found, (kind, colon, word), context, listed)
        } else {
            let found = self.operate(parameter, found);
            let found = self.apply_flags(parameter.flags, found);
            self.spread(found, context, listed)
        };
        self.append_choices(readings, &choices);
    }

    fn spread(
        &mut self,
        found: Found<'a>,
        context: Context<'a>,
        listed: &mut bool,
    ) -> Vec<Reading<'a>> {
        *listed |= found.variable.elements.iter().any(|value| value.listed);
        let whole = match found.spread {
            Spread::One => found.variable.value(self.arena),
            Spread::Joined if context.is_quoted => {
                let separators = self.field_separators()[0];
                let separator = &separators[..separators.ceil_char_boundary(1)];
                let all = self.join_values(found.variable.elements, separator);
                let attributes = found.variable.attributes - Attributes::SPARSE;
                let present = Variable { attributes, ..found.variable };
                match present.has(Attributes::UNORDERED) {
                    // Any element may be the only one.
                    true => all.join(present.value(self.arena), self.arena),
                    false => all,
                }
            }
            _ => return array_readings(found.variable, context.like),
        };
        whole.texts.iter().map(|text| context.reading(text)).collect()
    }

    fn find(&mut self, parameter: &'a Parameter<'a>) -> Found<'a> {
        if let Some(inner) = parameter.inner {
            return Found::one(Variable::scalar(self.arena, self.expand_string(inner)));
        }
        let subscript = parameter.index.map(|index| match *index.parts {
            [Part::Literal(text)] => self.one(text),
            _ => self.expand_string(index),
        });
        let found = self.select(parameter.name, subscript);
        let is_indirect = parameter.indirect || parameter.flags.contains('P');
        if !is_indirect || matches!(parameter.operator, Operator::Keys | Operator::Names) {
            return found;
        }
        let names = found.variable.value(self.arena).texts;
        let arena = self.arena;
        let targets = names.iter().map(|name| self.select_by_text(name));
        let joined = targets
            .reduce(|all, one| Found { variable: all.variable.join(one.variable, arena), ..all });
        joined.unwrap_or(found)
    }

    /// The parameter that text such as `name` or `name[1]` refers to.
    fn select_by_text(&mut self, text: &'a str) -> Found<'a> {
        match split_subscript(text) {
            Some((name, subscript)) => {
                let subscript = self.expand_text(subscript);
                self.select(name, Some(subscript))
            }
            None if is_known(text) => self.select(text, None),
            None => Found::one(self.scalar(gap_for(text))),
        }
    }

    fn select(&mut self, name: &'a str, subscript: Option<Value<'a>>) -> Found<'a> {
        let all = |variable, spread| Found { variable, spread };
        if let Some(number) = name.parse::<i64>().ok().filter(|&number| number > 0) {
            return Found::one(self.lookup("@").element(Some(number - 1), self.arena));
        }
        match (name, subscript.and_then(Value::known)) {
            ("@", _) => all(self.lookup("@"), Spread::Fields),
            ("*", _) => all(self.lookup("@"), Spread::Joined),
            ("#", _) => Found::one(self.count(self.lookup("@"))),
            (_, Some("@")) => all(self.lookup(name), Spread::Fields),
            (_, Some("*")) => all(self.lookup(name), Spread::Joined),
            _ if let Some(found) = subscript.and_then(|at| self.zsh_subscript(name, at)) => found,
            _ if let Some(subscript) = subscript => {
                let (array, slot) = (self.lookup(name), self.slot(name, subscript));
                Found::one(self.element_at(array, slot))
            }
            _ => match self.lookup(name) {
                array if array.elements.len() > 1 && self.is_zsh() => all(array, Spread::Joined),
                array => Found::one(array.element(Some(0), self.arena)),
            },
        }
    }

    /// The number of elements, as a variable.
    pub(super) fn count(&self, array: Variable<'a>) -> Variable<'a> {
        let is_sure = !array.has(Attributes::DOUBTS)
            && array.elements.iter().flat_map(|value| value.texts).all(|text| is_known(text));
        self.scalar(if is_sure { self.number(array.elements.len()) } else { UNKNOWN })
    }

    fn fall_back(
        &mut self,
        name: &'a str,
        found: Found<'a>,
        (kind, colon, word): (Fallback, bool, Word<'a>),
        context: Context<'a>,
        listed: &mut bool,
    ) -> Vec<Reading<'a>> {
        let (variable, arena) = (found.variable, self.arena);
        let texts = match variable.elements {
            [only] => only.texts,
            _ => &[],
        };
        let may_be_empty = texts.iter().any(|text| Partial(text).may_be_empty());
        let may_lack = variable.elements.is_empty()
            || variable.has(Attributes::MAYBE_UNSET)
            || colon && may_be_empty;
        let may_have = !(variable.elements.is_empty() || colon && texts == [""]);
        let mut present =
            Variable { attributes: variable.attributes - Attributes::MAYBE_UNSET, ..variable };
        if colon && may_have && texts.contains(&"") {
            let filled: Vec<_> = texts.iter().copied().filter(|text| !text.is_empty()).collect();
            present =
                Variable::scalar(arena, Value::any_of(arena, &filled, variable.elements[0].listed));
        }

        let mut choices = Vec::new();
        match kind {
            Fallback::UseAlternative => choices.extend(may_lack.then(|| context.reading(""))),
            _ if may_have => {
                choices = self.spread(Found { variable: present, ..found }, context, listed)
            }
            _ => {}
        }
        if if kind == Fallback::UseAlternative { may_have } else { may_lack } {
            let quoting = if context.is_quoted { Quoting::Double } else { Quoting::Nested };
            let mut fallback = self.read(word.parts, quoting);
            for reading in fallback.all.iter_mut().filter(|reading| reading.is_empty()) {
                *reading = context.reading("");
            }
            if kind == Fallback::AssignDefault {
                let value = self.flatten(&fallback, |piece| piece.text);
                let value = if may_have { present.value(arena).join(value, arena) } else { value };
                self.assign_value(name, value);
            }
            if kind == Fallback::Error {
                for piece in fallback.all.iter().flatten() {
                    secret::shown(self, piece.text);
                }
            } else {
                *listed |= fallback.listed;
                choices.extend(fallback.all);
            }
        }
        if choices.is_empty() {
            choices.push(context.reading(UNKNOWN));
        }
        choices
    }
}
