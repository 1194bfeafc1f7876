//! Starting scripts and native programs.

use super::Session;
use super::bind::Argument;
use super::command::Invocation;
use super::store::ENVIRONMENT;
use super::value::{ALTERNATIVES, Value};
use crate::follow::effort::{Effort, gap_in};
use crate::languages::powershell::syntax::WordKind;
use crate::languages::windows::{self, expand, own_argument, own_path};
use crate::model::secret_gap::holds_secret;
use crate::model::value::{Arg, Content, OBSCURED, UNKNOWN};
use crate::model::{path, pattern};
use crate::programs::table;
use crate::workspace::Kind;

/// The possible argument lists of one command.
type Lines<'a> = Vec<Vec<Arg<'a>>>;

impl<'a> Session<'a, '_> {
    /// A command that is no function and none of the cmdlets that are modelled.
    pub fn run_external(&mut self, name: Arg<'a>, invocation: Invocation<'_, 'a>) -> Value<'a> {
        self.process.attribute("", Some(self.at));
        let is_path = name.text.contains(['/', '\\']);
        let program =
            if is_path { self.paths(Value::Text(name)).pop().unwrap_or(name) } else { name };
        let with_extension = self.keep(&format!("{}.ps1", program.text));
        if invocation.is_dotted && is_path || self.lower(program.text).ends_with(".ps1") {
            return self.run_file(program, invocation);
        }
        if is_path && windows::kind_of(self.process, with_extension) == Some(Kind::File) {
            return self.run_file(program.with(with_extension), invocation);
        }
        let bare = self.lower(path::file_name(program.text)).trim_end_matches(".exe");
        if !matches!(bare, "pwsh" | "powershell") {
            let values =
                self.list(invocation.arguments.iter().filter_map(|argument| argument.value));
            self.run_blocks(values, invocation.input.unwrap_or(Value::unknown()));
        }
        let mut lines = vec![vec![program]];
        for argument in invocation.arguments {
            self.located(argument.span, |session| session.add_argument(&mut lines, argument));
        }
        // What an unknown program does with its input matters only to its output.
        let input = invocation
            .input
            .filter(|_| is_path || table::knows(bare) || self.effort == Effort::Contents);
        let is_input_dropped = input.is_none() && invocation.input.is_some();
        let input = input.map(|input| self.content(input, "\n"));
        let output =
            self.branch(lines.len(), |session, index| session.spawn(&lines[index], input.clone()));
        if is_input_dropped { Value::text(Effort::Contents.gap()) } else { output }
    }

    fn add_argument(&mut self, lines: &mut Lines<'a>, argument: &Argument<'a>) {
        let value = argument.value.unwrap_or(Value::NOTHING);
        let value = match argument.kind {
            WordKind::Parameter(name) => {
                let parts = [Value::text("-"), Value::text(name), self.join(value, ",")];
                self.concatenate(&parts)
            }
            WordKind::Joined => self.join(value, ","),
            _ => value,
        };
        for item in self.items(value) {
            let choices = item.alternatives().iter().map(|&one| self.words(one, argument.kind));
            let mut choices = Vec::from_iter(choices);
            // Past a point, all the words that may be there are taken to be.
            if lines.len() * choices.len() > ALTERNATIVES / 8 {
                choices = vec![choices.concat()];
            }
            let count = lines.len();
            (1..choices.len()).for_each(|_| lines.extend_from_within(..count));
            for (lines, words) in lines.chunks_mut(count).zip(&choices) {
                lines.iter_mut().for_each(|line| line.extend(words));
            }
        }
    }

    fn words(&mut self, value: Value<'a>, kind: WordKind<'a>) -> Vec<Arg<'a>> {
        let word = match value {
            Value::Null | Value::List(_) => None,
            _ => self.settle(self.text_of(value)),
        };
        let Some(mut word) = word else { return Vec::new() };
        if word.text == "~" || word.text.starts_with("~/") || word.text.starts_with("~\\") {
            return self.paths(Value::Text(word));
        }
        word.text = own_argument(self.process, word.text);
        let is_wildcard = kind == WordKind::Bare
            && matches!(value, Value::Text(_))
            && !word.listed
            && gap_in(word.text).is_none()
            && pattern::has_wildcard(word.text, false);
        let matches =
            if is_wildcard { expand(self.process, word, self.is_windows) } else { Vec::new() };
        if matches.is_empty() { vec![word] } else { matches }
    }

    fn spawn(&mut self, argv: &[Arg<'a>], input: Option<Content<'a>>) -> Value<'a> {
        self.require(self.effort_for_writes);
        for (name, value) in self.store.entries(ENVIRONMENT) {
            let text = match self.texts(value)[..] {
                [only] => only.text,
                ref several => several
                    .iter()
                    .map(|one| one.text)
                    .find(|it| holds_secret(it))
                    .unwrap_or(OBSCURED),
            };
            self.require(Effort::needed_for(text));
            self.process.set_env(name, Some(text));
        }
        match input {
            Some(content) => {
                content.pieces.iter().for_each(|piece| self.require(Effort::needed_for(piece)));
                self.process.set_stdin(content);
                self.has_piped = true;
            }
            None if self.has_piped => self.process.close_stdin(),
            None => {}
        }
        if self.is_halted || argv[0].text == UNKNOWN && argv.len() == 1 {
            return Value::unknown();
        }
        if let Some(gap) = self.gap_if_put_off(Effort::Names) {
            self.process.discard_output(&mut |process| windows::start(process, argv));
            // Where a secret in the output goes can be seen only if that is worked out.
            if !self.process.secrets().is_empty() {
                self.require(Effort::Names);
            }
            return gap;
        }
        let output = windows::capture(self.process, self.provenance, &mut |process| {
            windows::start(process, argv)
        });
        self.lines(&output)
    }

    /// Starts a program whose arguments are one command line.
    pub fn start_process(
        &mut self,
        program: Value<'a>,
        line: Option<Value<'a>>,
        directory: Option<Value<'a>>,
    ) {
        let (programs, lines) = (self.texts(program), self.texts(line.unwrap_or(Value::NOTHING)));
        self.in_each_location(|session| {
            for directory in session.paths(directory.unwrap_or(Value::NOTHING)) {
                session.process.chdir(directory);
            }
            let pairs = programs.iter().flat_map(|&one| lines.iter().map(move |&line| (one, line)));
            for (program, line) in pairs {
                let settled = session.settle(program).zip(session.settle(line));
                let Some((program, line)) = settled else { break };
                let words = windows::split_command_line(session.arena, line.text);
                let mut argv = vec![program.with(own_path(session.process, program.text))];
                // A document is opened by whatever program is registered for it.
                table::mention_all(session.process, &argv);
                let own = |word: &&'a str| line.with(own_argument(session.process, word));
                argv.extend(words.iter().map(own));
                // It may share this console.
                let output = session.spawn(&argv, None);
                session.show(&[output]);
            }
            Value::NOTHING
        });
    }
}
