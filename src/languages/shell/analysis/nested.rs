//! Code that is met as text: `sh -c`, `eval`, `source`, traps, and what follows a syntax error.

use std::ops::Range;

use super::interpreter::{Call, Interpreter};
use super::map::Map;
use super::state::{Options, Outcome, State};
use super::variable::Value;
use crate::follow::Process;
use crate::follow::source::{self, Provenance, Script};
use crate::follow::{doubt, secret};
use crate::languages::shell::syntax::{self, ErrorKind, Grammar};
use crate::model::access::Operation;
use crate::model::limits::{self, Limit};
use crate::model::span::Span;
use crate::model::value::{Arg, OBSCURED};

/// How the spans of the tree being followed relate to the step's own text.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    placement: Placement,
    pub provenance: Provenance,
}

#[derive(Clone, Copy, Debug)]
enum Placement {
    OwnText,
    /// Parsed from a part of the text that starts at this offset.
    Offset(u32),
    /// Parsed from other text, which this word leads to.
    Behind(Span),
}

impl Location {
    pub const OWN_TEXT: Self = Self { placement: Placement::OwnText, provenance: Provenance::Call };

    pub fn is_own_text(self) -> bool {
        matches!(self.placement, Placement::OwnText)
    }

    pub fn place(self, span: Span) -> Span {
        match self.placement {
            Placement::OwnText => span,
            Placement::Offset(offset) => {
                Span { start: span.start + offset, end: span.end + offset }
            }
            Placement::Behind(word) => word,
        }
    }
}

pub struct Trap<'a> {
    code: Arg<'a>,
    /// Where the code that set it comes from.
    set_by: Provenance,
    /// The call's count of links before and after the trap was first followed.
    links: Range<usize>,
}

impl<'a> Interpreter<'a> {
    pub fn located<T>(&mut self, location: Location, body: impl FnOnce(&mut Self) -> T) -> T {
        self.with_provenance(location.provenance, |shell| {
            shell.scoped(|shell| &mut shell.location, location, body)
        })
    }

    pub fn with_provenance<T>(
        &mut self,
        provenance: Provenance,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.scoped(|shell| &mut shell.provenance, provenance, body)
    }

    /// Runs `body` as code from `script`, if there is one.
    pub fn in_script<T>(
        &mut self,
        script: Option<Script<'a>>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let Some(Script { file, provenance, label, .. }) = script else { return body(self) };
        self.active.push(file);
        let is_detour = provenance == Provenance::Project
            && self.budget.begin_detour(self.workspace.deadline().work());
        let outer = self.behind;
        self.behind = label.or(outer);
        let result = self.with_provenance(provenance.run_by(self.provenance), |shell| {
            shell.scoped(|shell| &mut shell.script, script, body)
        });
        self.behind = outer;
        if is_detour {
            self.budget.end_detour(self.workspace.deadline().work());
        }
        self.active.pop();
        result
    }

    pub fn location_of(&self, code: Arg<'a>) -> Location {
        let placement = match Span::locate(code.text, self.text) {
            Some(_) if code.text.len() == self.text.len() => Placement::OwnText,
            Some(span) => Placement::Offset(span.start),
            None => Placement::Behind(code.span),
        };
        Location { placement, provenance: self.provenance }
    }

    /// Follows `script` in a new shell that starts in the modelled program's directory.
    pub fn run_shell(&mut self, script: Arg<'a>, options: Options, args: &[Arg<'a>]) {
        self.subshell(|shell| {
            shell.frame.level = shell.frame.level.saturating_add(1);
            shell.state = State {
                variables: shell.state.variables,
                functions: shell.state.functions,
                aliases: Map::EMPTY,
                options,
                ..State::new(shell.arena.alloc_slice_copy(&[shell.cwd]))
            };
            if let Some((name, arguments)) = args.split_first() {
                shell.assign_value("0", shell.one(name.text));
                shell.set_positional(arguments);
            }
            let outer =
                (std::mem::take(&mut shell.program), std::mem::take(&mut shell.in_condition));
            let outcome = shell.run_script(script);
            (shell.program, shell.in_condition) = outer;
            outcome
        });
    }

    /// Follows `code` in the current shell.
    pub fn run_code(&mut self, code: Arg<'a>) -> Outcome<'a> {
        if code.text.len() > limits::COMMAND_BYTES {
            self.halt(Limit::Command);
            return Outcome::NEVER;
        }
        if !code.text.is_ascii() && code.text.contains(OBSCURED) {
            self.unresolved(code, "it runs code that is built in a way the guard cannot follow");
        }
        let grammar = if self.is_zsh() { Grammar::Zsh } else { Grammar::Bash };
        let script = syntax::parse(self.arena, code.text, grammar);
        self.located(self.location_of(code), |shell| {
            let outcome = shell.list(script.statements);
            let Some(error) = script.error else { return outcome };
            match error.kind {
                ErrorKind::TooDeep => shell.halt(Limit::Nesting),
                ErrorKind::TooLarge => shell.halt(Limit::Memory),
                ErrorKind::Expected(_) => {}
            }
            let Some(state) = shell.merge(outcome) else { return outcome };
            shell.state = state;
            shell.check_words(code.with(code.text.get(error.unparsed_from..).unwrap_or(code.text)));
            shell.ends(None)
        })
    }

    /// Takes each word of text that does not parse as a possible path.
    fn check_words(&mut self, rest: Arg<'a>) {
        if !self.provenance.counts_possible_accesses() {
            return;
        }
        for (word, operation) in doubt::unparsed_words(rest.text, ";|&()<>`={},") {
            if self.is_halted() {
                return;
            }
            let span = Span::locate(word, self.text).unwrap_or(rest.span);
            let text = self.arena.alloc_str(&word.replace(['"', '\'', '\\'], ""));
            self.in_each_directory(|shell| {
                shell.touch(Arg { text, span, listed: false }, operation)
            });
        }
    }

    /// Expands text as the shell does a prompt string or a subscript, running what is in it.
    pub fn expand_text(&mut self, text: &'a str) -> Value<'a> {
        if !text.contains(['$', '`']) {
            return self.one(text);
        }
        let Some(word) = syntax::parse_expansions(self.arena, text) else {
            self.halt(Limit::Nesting);
            return Value::UNKNOWN;
        };
        let location = self.location_of(self.word_in_command(text));
        self.nest(|shell| shell.located(location, |shell| shell.expand_string(word)))
            .unwrap_or(Value::UNKNOWN)
    }

    /// Follows a prompt variable as it is set, since the shell may use it at any later point.
    pub fn run_prompt(&mut self, name: &str, value: Value<'a>) {
        for text in value.texts.iter().filter(|text| !text.contains(name)) {
            self.output_of(|shell| {
                if name == "PROMPT_COMMAND" {
                    return shell.run_code(shell.word_in_command(text));
                }
                shell.expand_text(text);
                Outcome::NEVER
            });
        }
    }

    pub fn source(&mut self, args: &'a [Arg<'a>]) -> Outcome<'a> {
        let Some((&file, arguments)) = args.split_first() else { return self.ends(Some(false)) };
        let file = self.find_in_added_path(file).unwrap_or(file);
        let before = self.state;
        let arguments = Some(arguments).filter(|given| !given.is_empty());
        let outcome = self.one_of(before.directories.iter(), |shell, &directory| {
            let script = shell.in_directory(directory, |shell| {
                if !shell.is_usable(file.text) {
                    return source::load(shell, file);
                }
                shell.touch(file, Operation::Load);
                secret::open(shell, file);
                source::peek(shell, file)
            });
            let hidden = vec![("BASH_SOURCE", shell.binding("BASH_SOURCE"))];
            shell.bind("BASH_SOURCE", shell.scalar(file.text));
            shell.in_script(script, |shell| {
                shell.with_arguments(Call { hidden, ..Call::default() }, arguments, |shell| {
                    match script.map_or(&[][..], |script| script.texts) {
                        [] => shell.ends(None),
                        texts => shell
                            .one_of(texts.iter(), |shell, text| shell.run_script(file.with(text))),
                    }
                })
            })
        });
        // What a file does is followed only in part, so its status is never relied on.
        Outcome::of(self.merge(outcome).unwrap_or(before), None)
    }

    pub fn trap(&mut self, args: &'a [Arg<'a>]) {
        let Some((&code, signals)) = args.split_first() else { return };
        if code.text.starts_with('-') {
            return;
        }
        let before = self.workspace.link_count();
        if signals.iter().any(|signal| !matches!(signal.text, "EXIT" | "exit" | "0")) {
            // It can fire before the state changes any further.
            self.output_of(|shell| shell.run_code(code));
        }
        let links = before..self.workspace.link_count();
        self.frame.traps.push(Trap { code, set_by: self.provenance, links });
    }

    /// Follows each trap in the states in which the shell can end.
    pub fn run_traps(&mut self, outcome: Outcome<'a>) {
        let Some(state) = self.join(self.merge(outcome), self.join_all(&self.frame.exits)) else {
            return;
        };
        let (provenance, command) = (self.provenance, self.command);
        for Trap { code, set_by, links } in std::mem::take(&mut self.frame.traps) {
            (self.state, self.provenance, self.command) =
                (state, set_by, command.or(Some(code.span)));
            // It fires at one time or the other, and so does not meet its own links.
            let count = self.workspace.link_count();
            let own =
                self.workspace.withdraw_links(if count == links.end { links.start } else { count });
            self.nest(|shell| shell.subshell(|shell| shell.run_code(code)));
            own.into_iter().for_each(|(path, link)| self.workspace.record(&path, link, false));
        }
        (self.provenance, self.command) = (provenance, command);
    }
}
