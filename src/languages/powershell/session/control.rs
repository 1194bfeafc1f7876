//! Statements: sequence, branches, loops and jumps.

use rustc_hash::FxHashMap;

use super::Session;
use super::command::Invocation;
use super::store::{GLOBALS, Mark};
use super::value::Value;
use crate::languages::powershell::syntax::{Jump, Node, Switch};

/// Rounds of a loop whose condition is known to hold.
const KNOWN_ROUNDS: usize = 2_000;
/// Further rounds in which a loop's state may settle.
const UNKNOWN_ROUNDS: usize = 8;

impl<'a> Session<'a, '_> {
    /// What `node` writes as a statement.
    pub fn statement(&mut self, node: &Node<'a>) -> Value<'a> {
        let value = self.evaluate(node);
        let is_silent = matches!(node, Node::Assign(..) | Node::Increment { .. });
        if is_silent { Value::NOTHING } else { value }
    }

    pub fn statements(&mut self, nodes: &[Node<'a>]) -> Value<'a> {
        self.sequence(nodes.len(), |session, index| session.statement(&nodes[index]))
    }

    /// Collects the output of `count` steps, up to the first that jumps.
    fn sequence(
        &mut self,
        count: usize,
        mut step: impl FnMut(&mut Self, usize) -> Value<'a>,
    ) -> Value<'a> {
        let (jumps, mut output) = (self.possible_jumps.len(), Vec::new());
        for index in 0..count {
            if self.jump.is_some() || self.is_halted {
                break;
            }
            let may_be_skipped = self.possible_jumps.len() > jumps;
            match step(self, index) {
                Value::List([]) => {}
                value if may_be_skipped => output.push(value.optional(self.arena)),
                value => output.push(value),
            }
        }
        Value::output(self.arena, &output)
    }

    /// Follows `count` arms of which one is taken, and joins what they leave.
    pub fn branch(
        &mut self,
        count: usize,
        mut arm: impl FnMut(&mut Self, usize) -> Value<'a>,
    ) -> Value<'a> {
        if count == 1 {
            return arm(self, 0);
        }
        let (start, outer) = (self.store.mark(), self.possible_jumps.len());
        let (mut results, mut endings, mut jumps) = (Vec::new(), Vec::new(), Vec::new());
        let mut changes = FxHashMap::<_, Vec<_>>::default();
        for index in 0..count {
            results.push(arm(self, index));
            let (possible, marks): (Vec<_>, Vec<_>) = self.possible_jumps.drain(outer..).unzip();
            self.store.blend(self.arena, &marks);
            jumps.extend(possible);
            endings.push(self.jump.take());
            for (slot, value) in self.store.undo(start) {
                changes.entry(slot).or_default().push(value);
            }
        }
        for (slot, mut values) in changes {
            if values.len() < count {
                values.insert(0, self.store.get(slot));
            }
            self.store.set(slot, self.any_of(values));
        }
        match endings.first() {
            Some(&first) if endings.iter().all(|&other| other == first) => self.jump = first,
            _ => jumps.extend(endings.into_iter().flatten()),
        }
        let end = self.store.mark();
        let kinds = Jump::ALL.into_iter().filter(|kind| jumps.contains(kind));
        self.possible_jumps.extend(kinds.map(|kind| (kind, end)));
        self.any_of(results)
    }

    pub fn maybe(&mut self, mut work: impl FnMut(&mut Self) -> Value<'a>) -> Value<'a> {
        self.branch(2, |session, arm| if arm == 0 { work(session) } else { Value::NOTHING })
    }

    /// Runs `work`, at whose end jumps of these kinds arrive.
    pub fn catching(
        &mut self,
        kinds: &[Jump],
        work: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> Value<'a> {
        let outer = self.possible_jumps.len();
        let value = work(self);
        let arrived = self.possible_jumps.extract_if(outer.., |(kind, _)| kinds.contains(kind));
        let marks: Vec<Mark> = arrived.map(|(_, mark)| mark).collect();
        self.jump.take_if(|jump| kinds.contains(jump));
        // A jump that an earlier one may have passed over is no longer certain.
        if let Some(jump) = self.jump.take_if(|_| !marks.is_empty()) {
            self.possible_jumps.push((jump, self.store.mark()));
        }
        self.store.blend(self.arena, &marks);
        value
    }

    /// Runs `body` for each item of `collection`.
    pub fn for_each(
        &mut self,
        collection: Value<'a>,
        mut body: impl FnMut(&mut Self, Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let items = self.items(collection);
        self.loops += 1;
        let output = self.sequence(items.len(), |session, index| {
            let item = items[index];
            if item.is_single() {
                return body(session, item);
            }
            // A gap may be many items, and the second sees what the first has left.
            let is_many = item.alternatives().iter().any(|one| one.gap().is_some());
            let rounds = if is_many && !session.is_over_allowance() { 2 } else { 1 };
            let item = item.present(session.arena);
            if item.is_nothing() {
                return Value::UNORDERED;
            }
            session.sequence(rounds, |session, _| session.maybe(|session| body(session, item)))
        });
        self.loops -= 1;
        output
    }

    fn round(&mut self, body: &Node<'a>) -> Value<'a> {
        self.catching(&[Jump::Continue], |session| session.statement(body))
    }

    pub fn foreach(&mut self, [variable, collection, body]: &[Node<'a>; 3]) -> Value<'a> {
        let collection = self.evaluate(collection);
        self.catching(&[Jump::Break], |session| {
            session.for_each(collection, |session, item| {
                session.assign(variable, item);
                session.round(body)
            })
        })
    }

    pub fn while_loop(&mut self, parts: &[Node<'a>; 3], body_first: bool) -> Value<'a> {
        let [condition, body, step] = parts;
        let round = |session: &mut Self| {
            let output = session.round(body);
            session.statements(std::slice::from_ref(step));
            output
        };
        self.loops += 1;
        let output = self.catching(&[Jump::Break], |session| {
            let (outer, mut output) = (session.possible_jumps.len(), Vec::new());
            while session.jump.is_none() && session.step() {
                let is_unchecked = body_first && output.is_empty();
                let holds = if is_unchecked { Some(true) } else { session.holds(condition) };
                let is_followed = session.possible_jumps.len() == outer
                    && (output.is_empty()
                        || output.len() < KNOWN_ROUNDS && !session.is_over_allowance());
                match holds {
                    Some(false) => break,
                    Some(true) if is_followed => output.push(round(session)),
                    _ => {
                        output.push(session.until_settled(|session| {
                            let output = round(session);
                            session.statements(std::slice::from_ref(condition));
                            output
                        }));
                        break;
                    }
                }
            }
            session.list(output)
        });
        self.loops -= 1;
        output
    }

    /// Follows any number of rounds. A number that changes becomes unknown at once, and text
    /// that keeps changing becomes obscured.
    fn until_settled(&mut self, mut round: impl FnMut(&mut Self) -> Value<'a>) -> Value<'a> {
        // A loop that climbs from the working directory settles only at the root.
        let depth = self.process.cwd().matches('/').take(3 * UNKNOWN_ROUNDS).count();
        let rounds = if self.is_over_allowance() { 2 } else { UNKNOWN_ROUNDS.max(depth + 4) };
        let mut output = Vec::new();
        for left in (0..rounds).rev() {
            let start = self.store.mark();
            output.push(self.maybe(&mut round));
            let changed = Vec::from_iter(self.store.since(start).map(|(slot, _)| slot));
            if changed.is_empty() {
                break;
            }
            for slot in changed {
                let value = self.store.get(slot);
                let widen = |&one| match one {
                    Value::Number(_) => Value::unknown(),
                    _ => one,
                };
                let mut widened = Vec::from_iter(value.alternatives().iter().map(widen));
                let has_text = || widened.iter().any(|one| one.known_text().is_some());
                if left == 1 && slot.0 >= GLOBALS && has_text() {
                    widened.push(self.obscured(&[value]));
                }
                self.store.set(slot, self.any_of(widened));
            }
        }
        self.list(output)
    }

    fn holds(&mut self, condition: &Node<'a>) -> Option<bool> {
        let value = self.evaluate(condition);
        self.truth(value)
    }

    pub fn if_statement(&mut self, arms: &[(Node<'a>, Node<'a>)]) -> Value<'a> {
        let mut possible = Vec::new();
        let mut is_exhaustive = false;
        for (condition, body) in arms {
            let holds = self.holds(condition);
            possible.extend((holds != Some(false)).then_some(body));
            is_exhaustive = holds == Some(true);
            if is_exhaustive {
                break;
            }
        }
        possible.extend((!is_exhaustive).then_some(&Node::EMPTY));
        self.branch(possible.len(), |session, arm| session.statement(possible[arm]))
    }

    fn if_holds(&mut self, holds: Option<bool>, body: &Node<'a>) -> Value<'a> {
        match holds {
            Some(true) => self.statement(body),
            Some(false) => Value::NOTHING,
            None => self.maybe(|session| session.statement(body)),
        }
    }

    pub fn switch(&mut self, switch: &Switch<'a>) -> Value<'a> {
        let subject = self.evaluate(&switch.subject);
        let subject = if subject.is_nothing() { Value::Null } else { subject };
        let clauses = |session: &mut Self, item| {
            let mut is_unmatched = Some(true);
            let labelled = session.sequence(switch.clauses.len(), |session, index| {
                let (Some(label), body) = &switch.clauses[index] else { return Value::NOTHING };
                let matches = match session.evaluate(label) {
                    Value::Block(test) => session.invoke(test, Invocation::INLINE),
                    label => session.binary(switch.operator, item, label),
                };
                let holds = session.truth(matches);
                if holds != Some(false) && is_unmatched != Some(false) {
                    is_unmatched = holds.map(|_| false);
                }
                session.if_holds(holds, body)
            });
            let default =
                switch.clauses.iter().find(|(label, _)| label.is_none() && session.jump.is_none());
            let default = default.map(|(_, body)| session.if_holds(is_unmatched, body));
            session.list([labelled].into_iter().chain(default))
        };
        let output = self.catching(&[Jump::Break], |session| {
            session.for_each(subject, |session, item| {
                session.with_item(item, |session| {
                    session.catching(&[Jump::Continue], |session| clauses(session, item))
                })
            })
        });
        let items = self.items(output);
        Value::output(self.arena, &items)
    }

    pub fn try_statement(
        &mut self,
        body: &Node<'a>,
        handlers: &[Node<'a>],
        last: &Node<'a>,
    ) -> Value<'a> {
        let start = self.store.mark();
        let output = self.statement(body);
        let jump = self.jump.take();
        // Any statement of the body may have been the last to run.
        let passed = Vec::from_iter(self.store.since(start).filter(|(slot, _)| slot.0 >= GLOBALS));
        let passes_on = handlers.is_empty() && !matches!(last, Node::Statements([]));
        let handlers = if passes_on { &[Node::EMPTY] } else { handlers };
        let handled = self.branch(handlers.len() + 1, |session, arm| {
            let Some(handler) = handlers.get(arm) else {
                session.jump = jump;
                return output;
            };
            session.store.admit(session.arena, passed.clone());
            let handled = session.with_item(Value::unknown(), |session| session.statement(handler));
            session.any_of([output, handled])
        });
        let jump = self.jump.take();
        let cleaned = self.statement(last);
        self.jump = self.jump.or(jump);
        if cleaned.is_nothing() { handled } else { self.list([handled, cleaned]) }
    }

    /// Pipelines joined by `&&` and `||`, whose status is never known.
    pub fn chain(&mut self, links: &[(bool, Node<'a>)]) -> Value<'a> {
        let mut marks = Vec::new();
        let output = self.sequence(links.len(), |session, index| match &links[index] {
            (_, first) if index == 0 => session.statement(first),
            (true, link) => session.maybe(|session| session.statement(link)),
            (false, link) => {
                marks.push(session.store.mark());
                session.statement(link).optional(session.arena)
            }
        });
        self.store.blend(self.arena, &marks);
        output
    }
}
