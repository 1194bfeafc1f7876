//! Loops: one round at a time while that is cheap, and then to a fixed point.

use super::interpreter::Interpreter;
use super::state::{Outcome, State};
use super::stream::Stream;
use super::variable::{Attributes, Value, Variable};
use crate::follow::writes::Moment;
use crate::languages::shell::syntax::ast::{List, Word};
use crate::model::value::is_known;
use crate::workspace::Effects;

/// The most items of a list that are followed one by one.
pub const SEPARATE_ITEMS: usize = 2000;
/// The most rounds that are followed one by one because the condition is known to hold.
const COUNTED_ROUNDS: usize = 128;
/// Rounds of joining before variables that still change become unknown.
const JOINED_ROUNDS: usize = 3;
/// `cd ..` settles only at the top, so moving directories get more rounds.
const MOVING_ROUNDS: usize = 16;

/// The states in which `break` and `continue` leave one loop's body.
#[derive(Default)]
pub struct Jumps<'a> {
    pub breaks: Vec<State<'a>>,
    pub continues: Vec<State<'a>>,
}

/// How far a `while read` loop has come through its input.
#[derive(Clone, Copy, Default)]
pub struct Feed<'a> {
    /// The records not yet read, and whether they are `listed`. `None` before the first `read`.
    pub rest: Option<(&'a [&'a str], bool)>,
    pub has_read: bool,
    /// This round's `read` has taken exactly one record.
    pub advanced: bool,
}

/// What a loop gathers over its rounds.
#[derive(Default)]
struct Rounds<'a> {
    exits: Vec<State<'a>>,
    outputs: Vec<Stream<'a>>,
    /// A round takes more than [`SEPARATE_ITEMS`] at once.
    is_long: bool,
    /// The state in which the last such round began, and what the call had done by then.
    last_long: Option<(State<'a>, (Effects, Moment))>,
}

impl<'a> Interpreter<'a> {
    pub fn for_loop(
        &mut self,
        name: &'a str,
        words: Option<&'a [Word<'a>]>,
        body: List<'a>,
    ) -> Outcome<'a> {
        let items = match words {
            Some(words) => self.expand_array(words),
            None => self.lookup("@"),
        };
        let is_certain = !items.has(Attributes::DOUBTS);
        let mut values = items.elements.to_vec();
        if !is_certain
            && values.iter().map(|value| value.texts.len()).sum::<usize>() <= SEPARATE_ITEMS
        {
            let split =
                |all: Value<'a>| all.texts.chunks(1).map(move |texts| Value { texts, ..all });
            values = values.into_iter().flat_map(split).collect();
        }

        let mut rounds = Rounds::default();
        let mut rest = &*values;
        while let [item, later @ ..] = rest
            && values.len() <= SEPARATE_ITEMS
            && self.budget.can_afford_detail()
            && item.texts.iter().any(|text| is_known(text))
        {
            if !is_certain {
                rounds.exits.push(self.state);
            }
            self.assign_value(name, *item);
            rest = later;
            let next = self.round(body, &mut rounds);
            if is_certain {
                rounds.outputs.drain(..).for_each(|printed| self.emit(printed));
            }
            match next {
                Some(state) => self.state = state,
                None if is_certain => return self.leave_loop(rounds),
                // Another item may come first.
                None => self.state = rounds.exits.first().copied().unwrap_or(self.state),
            }
        }
        if rest.is_empty() {
            rounds.exits.push(self.state);
            return self.leave_loop(rounds);
        }
        let any_item = Value::join_all(rest, self.arena);
        rounds.is_long = any_item.texts.len() > SEPARATE_ITEMS;
        let take_item = |shell: &mut Self| {
            let before = shell.state;
            shell.assign_value(name, any_item);
            Outcome { success: Some(shell.state), failure: Some(before) }
        };
        self.repeat(rounds, take_item, body, |_| {})
    }

    pub fn while_loop(&mut self, until: bool, condition: List<'a>, body: List<'a>) -> Outcome<'a> {
        let test = |shell: &mut Self| {
            let outcome = shell.tested(|shell| shell.list(condition));
            if until { outcome.negated() } else { outcome }
        };
        self.repeat(Rounds::default(), test, body, |_| {})
    }

    pub fn arithmetic_loop(
        &mut self,
        [start, test, step]: &'a [Word<'a>; 3],
        body: List<'a>,
    ) -> Outcome<'a> {
        self.arithmetic_of(start.parts);
        let test = |shell: &mut Self| {
            let text = shell.expand_string(*test);
            let is_absent = text.known().is_some_and(|text| text.trim().is_empty());
            let truth = shell.arithmetic(text).map(|number| is_absent || number != 0);
            shell.ends(truth)
        };
        self.repeat(Rounds::default(), test, body, |shell| {
            shell.arithmetic_of(step.parts);
        })
    }

    fn repeat(
        &mut self,
        mut rounds: Rounds<'a>,
        mut test: impl FnMut(&mut Self) -> Outcome<'a>,
        body: List<'a>,
        mut step: impl FnMut(&mut Self),
    ) -> Outcome<'a> {
        let (outer_feed, mut feed) = (self.feed.take(), Feed::default());
        let (mut counted, mut joined, mut is_last) = (0, 0, false);
        while !self.is_halted() {
            let start = self.state;
            self.feed = Some(Feed { rest: feed.rest, ..Feed::default() });
            self.frame.loops.push(Jumps::default());
            let outcome = test(self);
            let jumps = self.frame.loops.pop().unwrap_or_default();
            feed = self.feed.take().unwrap_or_default();
            rounds.exits.extend(outcome.failure);
            rounds.exits.extend(jumps.breaks.into_iter().chain(jumps.continues));
            // A listing may end at any record.
            let may_end = feed.advanced && feed.rest.is_some_and(|(_, listed)| listed);
            rounds.exits.extend(may_end.then_some(start));
            let Some(state) = outcome.success else { break };
            self.state = state;
            rounds.is_long |= feed.rest.is_some_and(|(rest, _)| rest.len() > SEPARATE_ITEMS);
            if rounds.is_long && self.repeats_long_round(&mut rounds) {
                break;
            }

            // The loop's own `read` is what consumes its input, not the programs in its body.
            let open = self.descriptors.len();
            if feed.rest.is_some() {
                let input = self.descriptor(0);
                self.descriptors.push((0, Stream::Shared(self.arena.alloc(input))));
            }
            let next = self.round(body, &mut rounds);
            self.descriptors.truncate(open);
            // After a `break`, another record may still have come first.
            let Some(next) = next.or(feed.advanced.then_some(start)) else { break };
            self.state = next;
            step(self);

            let is_counting =
                outcome.failure.is_none() && counted < COUNTED_ROUNDS && !self.state.is(&start);
            if feed.advanced || is_counting && joined == 0 && self.budget.can_afford_detail() {
                counted += 1;
                continue;
            }
            let next = self.join(Some(start), Some(self.state)).unwrap_or(start);
            if is_last || next.is(&start) {
                rounds.exits.extend(outcome.failure.map(|_| next));
                break;
            }
            joined += 1;
            let is_moving = next.directories.len() > start.directories.len();
            let allowed = if is_moving { MOVING_ROUNDS } else { JOINED_ROUNDS };
            is_last = joined >= allowed
                || !self.budget.can_afford_detail()
                || self.provenance.has_small_budget() && !is_moving;
            self.state = if is_last { self.widen(start, next) } else { next };
        }
        self.feed = outer_feed;
        self.leave_loop(rounds)
    }

    /// Whether the round about to begin has nothing new to show: the one before began with every
    /// value that this one has, and left the files as they were.
    fn repeats_long_round(&self, rounds: &mut Rounds<'a>) -> bool {
        let done = self.workspace.effects().map(|effects| (effects, self.writes.now()));
        let last = std::mem::replace(&mut rounds.last_long, done.map(|done| (self.state, done)));
        last.is_some_and(|(earlier, then)| done == Some(then) && self.adds_nothing_to(earlier))
    }

    /// `next`, in which each variable that has grown since `start` may be anything.
    fn widen(&self, start: State<'a>, next: State<'a>) -> State<'a> {
        let arena = self.arena;
        let blur =
            |grown: Variable<'a>| grown.map(arena, |value| value.join(Value::UNKNOWN, arena));
        start.join(next, arena, blur)
    }

    /// Follows the body once, and gives the state in which the next round would start.
    fn round(&mut self, body: List<'a>, rounds: &mut Rounds<'a>) -> Option<State<'a>> {
        self.frame.loops.push(Jumps::default());
        let (outcome, printed) = self.branch(|shell| shell.list(body));
        let jumps = self.frame.loops.pop().unwrap_or_default();
        rounds.exits.extend(jumps.breaks);
        rounds.outputs.push(printed);
        self.join(self.merge(outcome), self.join_all(&jumps.continues))
    }

    fn leave_loop(&mut self, rounds: Rounds<'a>) -> Outcome<'a> {
        self.emit_either(&rounds.outputs);
        self.join_all(&rounds.exits).map_or(Outcome::NEVER, |state| Outcome::of(state, None))
    }
}
