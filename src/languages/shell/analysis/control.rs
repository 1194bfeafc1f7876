//! Lists, pipelines, branches and subshells.

use super::condition::subject_of;
use super::interpreter::{Frame, Interpreter};
use super::state::{Body, Function, Options, Outcome, State};
use super::stream::Stream;
use super::variable::Value;
use crate::languages::shell::syntax::ast::{
    CaseArm, Command, CommandKind, Connector, List, Pipeline, Statement, Word,
};

impl<'a> Interpreter<'a> {
    pub fn list(&mut self, list: List<'a>) -> Outcome<'a> {
        let Some((last, earlier)) = list.split_last() else { return self.ends(Some(true)) };
        for statement in earlier {
            let outcome = self.statement(statement);
            let Some(state) = self.merge(outcome) else { return Outcome::NEVER };
            self.state = state;
        }
        self.statement(last)
    }

    fn statement(&mut self, statement: &'a Statement<'a>) -> Outcome<'a> {
        if statement.background {
            self.subshell(|shell| shell.and_or(statement));
            return self.ends(Some(true));
        }
        self.and_or(statement)
    }

    fn and_or(&mut self, statement: &'a Statement<'a>) -> Outcome<'a> {
        if statement.rest.is_empty() {
            return self.pipeline(&statement.first);
        }
        let mut outcome = self.tested(|shell| shell.pipeline(&statement.first));
        for (connector, pipeline) in statement.rest {
            let (taken, skipped) = match connector {
                Connector::And => (outcome.success, Outcome { success: None, ..outcome }),
                Connector::Or => (outcome.failure, Outcome { failure: None, ..outcome }),
            };
            let Some(state) = taken else { continue };
            self.state = state;
            let run = |shell: &mut Self| shell.tested(|shell| shell.pipeline(pipeline));
            outcome = if skipped.success.is_none() && skipped.failure.is_none() {
                run(self)
            } else {
                let (ran, printed) = self.branch(run);
                self.emit_either(&[printed, Stream::EMPTY]);
                self.either(ran, skipped)
            };
        }
        outcome
    }

    /// Follows commands whose status something depends on.
    pub fn tested(&mut self, body: impl FnOnce(&mut Self) -> Outcome<'a>) -> Outcome<'a> {
        self.scoped(|shell| &mut shell.in_condition, true, body)
    }

    /// Follows commands that may not run, and holds back what they print.
    pub fn branch<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> (T, Stream<'a>) {
        let mark = self.output_mark();
        let result = self.scoped(|shell| &mut shell.in_branch, true, body);
        (result, self.take_output(mark))
    }

    /// Follows each of `choices` from the current state, of which exactly one happens.
    pub fn one_of<C>(
        &mut self,
        choices: impl ExactSizeIterator<Item = C>,
        mut body: impl FnMut(&mut Self, C) -> Outcome<'a>,
    ) -> Outcome<'a> {
        let (start, is_only) = (self.state, choices.len() == 1);
        let (mut successes, mut failures, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        let (link_count, mut links) = (self.workspace.link_count(), Vec::new());
        let mut last_arguments = Vec::new();
        for choice in choices {
            if is_only {
                return body(self, choice);
            }
            if self.is_halted() {
                break;
            }
            self.state = start;
            let (outcome, printed) = self.branch(|shell| body(shell, choice));
            let is_new =
                |state: &State<'a>, all: &[_]| !all.last().is_some_and(|last| state.is(last));
            successes.extend(outcome.success.filter(|state| is_new(state, &successes)));
            failures.extend(outcome.failure.filter(|state| is_new(state, &failures)));
            outputs.push(printed);
            last_arguments.push(self.last_argument);
            links.extend(self.workspace.withdraw_links(link_count));
        }
        links.into_iter().for_each(|(path, link)| self.workspace.record(&path, link, false));
        self.last_argument = Value::join_all(&last_arguments, self.arena);
        self.emit_either(&outputs);
        Outcome { success: self.join_all(&successes), failure: self.join_all(&failures) }
    }

    fn pipeline(&mut self, pipeline: &'a Pipeline<'a>) -> Outcome<'a> {
        let run = |shell: &mut Self| match pipeline.commands {
            [] => shell.ends(Some(true)),
            [command] => shell.command(command),
            [earlier @ .., last] => shell.stages(earlier, last),
        };
        if pipeline.negated { self.tested(run).negated() } else { run(self) }
    }

    fn stages(&mut self, earlier: &'a [Command<'a>], last: &'a Command<'a>) -> Outcome<'a> {
        let open = self.descriptors.len();
        for (command, reader) in earlier.iter().zip(earlier.iter().skip(1).chain([last])) {
            let cut = self.cut_between(command, reader);
            let printed = self.output_of(|shell| {
                shell.state.cut = cut;
                shell.stage(command)
            });
            self.descriptors.truncate(open);
            self.descriptors.push((0, printed));
        }
        let before = self.state;
        if before.options.contains(Options::LASTPIPE) {
            let outcome = self.command(last);
            // bash honours `lastpipe` only without job control, so there it may not apply.
            let unchanged = (!before.options.contains(Options::ZSH)).then_some(before);
            self.state = self.join(self.merge(outcome), unchanged).unwrap_or(before);
        } else {
            self.subshell(|shell| shell.command(last));
        }
        self.descriptors.truncate(open);
        self.ends(None)
    }

    /// Follows `body` on a copy of the state, and then the traps that it has set.
    pub fn subshell(&mut self, body: impl FnOnce(&mut Self) -> Outcome<'a>) {
        let (state, open, feed) = (self.state, self.descriptors.len(), self.feed.take());
        let frame = Frame { level: self.frame.level, ..Frame::default() };
        let outer = std::mem::replace(&mut self.frame, frame);
        let outcome = body(self);
        if !self.frame.traps.is_empty() {
            self.run_traps(outcome);
        }
        self.descriptors.truncate(open);
        (self.state, self.feed, self.frame) = (state, feed, outer);
    }

    /// Follows `body` in a subshell, and gives what it prints.
    pub fn output_of(&mut self, body: impl FnOnce(&mut Self) -> Outcome<'a>) -> Stream<'a> {
        self.collect_output(|shell| shell.subshell(body))
    }

    pub fn command(&mut self, command: &'a Command<'a>) -> Outcome<'a> {
        self.state.cut = None;
        self.stage(command)
    }

    /// Follows a command for which `state.cut` has been set.
    fn stage(&mut self, command: &'a Command<'a>) -> Outcome<'a> {
        self.budget.count_command(self.provenance);
        let waiting = self.waiting_readers.len();
        let outer = self.loading;
        self.loading = outer.enter(command);
        let outcome = self.nest(|shell| match &command.kind {
            CommandKind::Simple { assignments, words } => shell.simple(command, assignments, words),
            kind => shell.redirected(command.redirections, |shell| shell.compound(kind)),
        });
        self.loading = outer;
        if self.waiting_readers.len() > waiting {
            self.run_readers(waiting);
        }
        outcome.unwrap_or(Outcome::NEVER)
    }

    fn compound(&mut self, kind: &'a CommandKind<'a>) -> Outcome<'a> {
        match *kind {
            CommandKind::Simple { .. } => unreachable!("a simple command is not compound"),
            CommandKind::Group(list) => self.list(list),
            CommandKind::Subshell(list) => {
                self.subshell(|shell| shell.list(list));
                self.ends(None)
            }
            CommandKind::Coprocess(command) => {
                let printed = self.output_of(|shell| {
                    // Its input is whatever the call goes on to write to it.
                    shell.descriptors.push((0, Stream::OBSCURED));
                    shell.command(command)
                });
                self.coprocesses.push(printed);
                self.ends(Some(true))
            }
            CommandKind::If { branches, otherwise } => self.if_chain(branches, otherwise),
            CommandKind::Case { subject, arms } => {
                self.with_each_value(&[subject], |shell| shell.case(subject, arms))
            }
            CommandKind::While { until, condition, body } => {
                self.while_loop(until, condition, body)
            }
            CommandKind::For { name, words, body } => self.for_loop(name, words, body),
            CommandKind::ArithmeticFor { header, body } => self.arithmetic_loop(header, body),
            CommandKind::Arithmetic(word) => {
                let truth = self.arithmetic_of(word.parts).map(|number| number != 0);
                self.ends(truth)
            }
            CommandKind::Conditional(condition) => {
                self.with_each_value(subject_of(condition).as_slice(), |shell| {
                    let truth = shell.conditional(condition);
                    shell.ends(truth)
                })
            }
            CommandKind::Function { name, body } => {
                let function = Function {
                    bodies: self.arena.alloc([Body { command: body, location: self.location }]),
                    maybe_undefined: false,
                    exported: self.has_option(Options::ALLEXPORT),
                    shell: self.frame.level,
                };
                self.state.functions.set(self.arena, name, function);
                self.ends(Some(true))
            }
        }
    }

    fn if_chain(
        &mut self,
        branches: &'a [(List<'a>, List<'a>)],
        otherwise: List<'a>,
    ) -> Outcome<'a> {
        let mut taken = Vec::new();
        let mut rest = Some(self.state);
        for &(condition, body) in branches {
            let Some(state) = rest else { break };
            self.state = state;
            let outcome = self.tested(|shell| shell.list(condition));
            taken.extend(outcome.success.map(|state| (state, body)));
            rest = outcome.failure;
        }
        taken.extend(rest.map(|state| (state, otherwise)));
        self.one_of(taken.into_iter(), |shell, (state, body)| {
            shell.state = state;
            shell.list(body)
        })
    }

    fn case(&mut self, subject: Word<'a>, arms: &'a [CaseArm<'a>]) -> Outcome<'a> {
        let mut unmatched = self.expand_string(subject).texts.to_vec();
        let mut entries = Vec::new();
        for (index, arm) in arms.iter().enumerate() {
            let mut is_entered = false;
            for &pattern in arm.patterns {
                let patterns = self.expand_pattern(pattern);
                unmatched.retain(|text| {
                    let matches = self.matches(text, patterns);
                    is_entered |= matches != Some(false);
                    matches != Some(true)
                });
            }
            if is_entered {
                entries.push(&arms[index..]);
            }
        }
        if !unmatched.is_empty() {
            entries.push(&[]);
        }
        self.one_of(entries.into_iter(), Self::case_arms)
    }

    /// Follows the first of `arms`, and those after it that `;&` or `;;&` can lead to.
    fn case_arms(&mut self, arms: &'a [CaseArm<'a>]) -> Outcome<'a> {
        let Some((first, later)) = arms.split_first() else { return self.ends(Some(true)) };
        let mut outcome = self.list(first.body);
        for arm in later.iter().filter(|_| first.continues) {
            let Some(state) = self.merge(outcome) else { break };
            self.state = state;
            let (ran, printed) = self.branch(|shell| shell.list(arm.body));
            self.emit_either(&[printed, Stream::EMPTY]);
            outcome = self.either(outcome, ran);
        }
        outcome
    }
}
