//! Simple commands: from words to a function, a builtin or a program.

use smallvec::SmallVec;

use super::builtins;
use super::interpreter::{Call, Interpreter};
use super::secrets::Sink;
use super::state::{Body, Function, Options, Outcome};
use super::stream::Stream;
use super::variable::{Attributes, Value, Variable};
use crate::follow::secret;
use crate::languages::shell::syntax::ast::{Assigned, Assignment, Command, Part, Word};
use crate::model::path;
use crate::model::span::Span;
use crate::model::value::{Arg, is_known};

/// The function that bash calls for a program that it cannot find.
const NOT_FOUND: &str = "command_not_found_handle";

/// Once detail has run out, how often a function in a script on disk is still followed.
const SCRIPT_VISITS: u32 = 2;

/// The text of a word that is written out, unquoted.
pub fn bare<'a>(word: Option<&Word<'a>>) -> Option<&'a str> {
    match word?.parts {
        [Part::Literal(text)] => Some(text),
        _ => None,
    }
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

impl<'a> Interpreter<'a> {
    pub fn simple(
        &mut self,
        command: &'a Command<'a>,
        assignments: &'a [Assignment<'a>],
        words: &'a [Word<'a>],
    ) -> Outcome<'a> {
        let span = match (assignments, words) {
            ([], [first, ..]) => Span { end: words[words.len() - 1].span.end, ..first.span },
            (_, [.., last]) => Span { end: last.span.end, ..command.span },
            (_, []) => command.span,
        };
        let span = if self.location.is_own_text() { Some(span) } else { self.command };
        let outer = std::mem::replace(&mut self.command, span);
        let outcome = match bare(words.first()) {
            Some(name) if builtins::declares(name) && self.function(name).is_none() => self
                .redirected(command.redirections, |shell| shell.declare_words(name, &words[1..])),
            Some("exec") if words.len() == 1 => self.redirect_shell(command.redirections),
            Some("[" | "test") => self
                .with_each_value(words, |shell| shell.expand_and_run(command, assignments, words)),
            _ => self.expand_and_run(command, assignments, words),
        };
        self.command = outer;
        outcome
    }

    fn expand_and_run(
        &mut self,
        command: &'a Command<'a>,
        assignments: &'a [Assignment<'a>],
        words: &'a [Word<'a>],
    ) -> Outcome<'a> {
        let (name, options) = (bare(words.first()), self.state.options);
        if name == Some("noglob") {
            self.state.options |= Options::NOGLOB;
        }
        let line = self.expand_line(words);
        self.state.options = options;
        let alias = name.and_then(|name| self.state.aliases.get(name));
        self.redirected(command.redirections, |shell| {
            shell.one_of(line.variants(shell.arena), |shell, argv| {
                if !options.contains(Options::KEYWORD) {
                    return shell.assign_and_run(assignments, argv, alias);
                }
                // The option only may be on, and a quoted word is no assignment.
                let moved = shell.with_keywords_assigned(assignments, argv);
                let choices = [(assignments, argv), moved].into_iter();
                shell.one_of(choices, |shell, (given, argv)| {
                    shell.assign_and_run(given, argv, alias)
                })
            })
        })
    }

    /// A command as `set -k` has it, with each `name=value` among its words as an assignment.
    fn with_keywords_assigned(
        &self,
        assignments: &[Assignment<'a>],
        argv: &[Arg<'a>],
    ) -> (&'a [Assignment<'a>], &'a [Arg<'a>]) {
        let (mut assignments, mut words) = (assignments.to_vec(), Vec::new());

        for &arg in argv {
            let Some((name, text)) = arg.text.split_once('=').filter(|(name, _)| is_name(name))
            else {
                words.push(arg);
                continue;
            };
            let parts = self.arena.alloc([Part::Quoted(text)]);
            let value = Assigned::Scalar(Word { parts, span: arg.span });
            assignments.push(Assignment { name, index: None, append: false, value });
        }
        (self.arena.alloc_slice_copy(&assignments), self.arena.alloc_slice_copy(&words))
    }

    fn assign_and_run(
        &mut self,
        assignments: &'a [Assignment<'a>],
        argv: &'a [Arg<'a>],
        alias: Option<Value<'a>>,
    ) -> Outcome<'a> {
        let Some(last) = argv.last() else {
            assignments.iter().for_each(|assignment| self.assign(assignment));
            return self.ends(None);
        };
        self.trace(argv.iter().map(|arg| arg.text));
        // It is what a filter has made of a loaded file, and `eval` or `source` runs it.
        if secret::define_all_behind(self, argv[0]) {
            return self.ends(None);
        }
        let mut hidden = SmallVec::<[_; 2]>::new();
        for assignment in assignments {
            hidden.push((assignment.name, self.binding(assignment.name)));
            self.assign(assignment);
            self.add_attributes(assignment.name, Attributes::EXPORTED);
        }
        let outcome = match alias.filter(|_| !self.active.contains(&argv[0].text)) {
            // Whether aliases are on depends on the terminal, so the plain command counts too.
            Some(alias) => {
                self.one_of([Some(alias), None].into_iter(), |shell, alias| match alias {
                    Some(alias) => shell.run_alias(alias, argv),
                    None => shell.run(argv),
                })
            }
            None if assignments.is_empty() => self.run(argv),
            // A program's model sees one value of each variable.
            None => {
                self.with_each_value_of(assignments.iter().map(|a| a.name), |shell| shell.run(argv))
            }
        };
        self.last_argument = Value::one(self.arena, last.text, last.listed);
        self.unhide(&hidden, outcome)
    }

    /// Gives variables back the bindings that a prefix assignment or `local` hid.
    fn unhide(&self, hidden: &[(&'a str, Variable<'a>)], outcome: Outcome<'a>) -> Outcome<'a> {
        if hidden.is_empty() {
            return outcome;
        }
        outcome.map(|mut state| {
            for &(name, variable) in hidden.iter().rev() {
                state.variables.set(self.arena, name, variable);
            }
            state
        })
    }

    fn run_alias(&mut self, alias: Value<'a>, argv: &'a [Arg<'a>]) -> Outcome<'a> {
        let arguments = shell_words::join(argv[1..].iter().map(|arg| arg.text));
        let arguments = &*self.arena.alloc_str(&arguments);
        self.active.push(argv[0].text);
        let outcome = self.one_of(alias.texts.iter(), |shell, text| {
            let code = shell.concat(&[text, " ", arguments]);
            shell.run_code(argv[0].with(code))
        });
        self.active.pop();
        outcome
    }

    /// The function that `name` may stand for in this shell.
    pub fn function(&self, name: &str) -> Option<Function<'a>> {
        let function =
            self.state.functions.get(name).filter(|function| !function.bodies.is_empty())?;
        if function.shell == self.frame.level {
            return Some(function);
        }
        // Only bash imports an exported function, and `sh` may be another shell.
        function.exported.then_some(Function { maybe_undefined: true, ..function })
    }

    fn run(&mut self, argv: &'a [Arg<'a>]) -> Outcome<'a> {
        let Some(function) = self.function(argv[0].text) else { return self.run_command(argv) };
        let choices = 0..function.bodies.len() + usize::from(function.maybe_undefined);
        self.one_of(choices, |shell, choice| match function.bodies.get(choice) {
            Some(body) => shell.call(*body, argv),
            None => shell.run_command(argv),
        })
    }

    /// Runs a builtin or a program, passing over functions.
    pub fn run_command(&mut self, argv: &'a [Arg<'a>]) -> Outcome<'a> {
        if argv.is_empty() {
            return self.ends(Some(true));
        }
        if let Some(outcome) = self.builtin(argv) {
            return outcome;
        }
        if self.has_option(Options::AUTOCD) && argv.len() == 1 {
            let directory = path::join(self.state.directories[0], argv[0].text);
            if self.workspace.is_directory(&directory) {
                return self.cd(argv);
            }
        }
        self.in_each_directory(|shell| shell.run_through_each_link(argv));
        if let Some(handler) = self.function(NOT_FOUND) {
            let argv = &*self.arena.alloc_slice_copy(&[&[argv[0].with(NOT_FOUND)], argv].concat());
            self.subshell(|shell| {
                // Only a handler that this one defines could add anything.
                shell.state.functions.set(shell.arena, NOT_FOUND, Function::UNDEFINED);
                shell.one_of(handler.bodies.iter(), |shell, body| shell.call(*body, argv))
            });
        }
        self.ends(self.has_made_directories(argv).then_some(true))
    }

    /// Models a program, and again with each link that may have been replaced back in its place.
    /// One that leaves files behind is not repeated, since it would meet its own work.
    fn run_through_each_link(&mut self, argv: &'a [Arg<'a>]) {
        let workspace = self.workspace;
        let progress =
            |shell: &Self| (workspace.made_count(), workspace.link_count(), shell.writes.now());
        let before = progress(self);
        self.run_program(argv);
        if progress(self) == before {
            workspace.with_replaced_links(|| {
                self.printing_to(Sink::Nowhere, |shell| shell.run_program(argv));
                !self.is_halted()
            });
        }
    }

    /// Whether `argv` is a `mkdir -p` that succeeds, so that `mkdir -p x && cd x` leaves only `x`.
    fn has_made_directories(&self, argv: &[Arg<'a>]) -> bool {
        let [Arg { text: "mkdir", .. }, Arg { text: "-p", .. }, operands @ ..] = argv else {
            return false;
        };
        let is_made = |directory: &&str| {
            operands.iter().all(|arg| {
                is_known(arg.text) && self.workspace.can_enter(&path::join(directory, arg.text))
            })
        };
        !operands.is_empty() && self.state.directories.iter().all(is_made)
    }

    /// Models a process once for each directory that the shell may be in.
    pub fn in_each_directory(&mut self, mut body: impl FnMut(&mut Self)) {
        let state = self.state;
        self.one_of(state.directories.iter(), |shell, &directory| {
            shell.in_directory(directory, &mut body);
            Outcome::NEVER
        });
        self.state = state;
    }

    fn call(&mut self, body: Body<'a>, argv: &'a [Arg<'a>]) -> Outcome<'a> {
        let name = argv[0].text;
        let is_capped = body.location.provenance.run_by(self.provenance).has_small_budget();
        if is_capped && self.has_seen_enough_of(name) || self.repeats_itself(argv) {
            self.emit(Stream::UNKNOWN);
            return self.ends(None);
        }
        let recursions = self.recursions.len();
        if self.in_branch && self.active.contains(&name) {
            self.recursions.push((argv, self.state));
        }
        self.active.push(name);
        let loops = std::mem::take(&mut self.frame.loops);
        let outcome = self.with_arguments(
            Call { is_function: true, ..Call::default() },
            Some(&argv[1..]),
            |shell| shell.located(body.location, |shell| shell.command(body.command)),
        );
        self.frame.loops = loops;
        self.recursions.truncate(recursions);
        self.active.pop();
        outcome
    }

    /// Whether a function that may call itself, as one that retries does, has nothing new to show:
    /// an enclosing call had the same arguments and every value that this one has.
    fn repeats_itself(&self, argv: &[Arg<'a>]) -> bool {
        self.recursions
            .iter()
            .any(|&(earlier, state)| earlier == argv && self.adds_nothing_to(state))
    }

    /// A large script calls its helpers in more ways than can be followed, and may recurse.
    fn has_seen_enough_of(&mut self, name: &'a str) -> bool {
        if self.active.contains(&name) {
            return true;
        }
        if self.budget.can_afford_detail() {
            return false;
        }
        let visits = self.visits.entry(name).or_default();
        *visits += 1;
        *visits > SCRIPT_VISITS
    }

    /// Follows the body of a function or sourced file, which `return` can leave.
    pub fn with_arguments(
        &mut self,
        mut call: Call<'a>,
        arguments: Option<&[Arg<'a>]>,
        body: impl FnOnce(&mut Self) -> Outcome<'a>,
    ) -> Outcome<'a> {
        if let Some(arguments) = arguments {
            call.hidden.push(("@", self.binding("@")));
            self.set_positional(arguments);
        }
        self.frame.calls.push(call);
        let outcome = body(self);
        let call = self.frame.calls.pop().unwrap_or_default();
        self.unhide(&call.hidden, self.either(outcome, call.returns))
    }
}
