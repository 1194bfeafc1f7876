//! Commands that the code starts.

use super::Flow;
use super::call::Call;
use super::value::{Stream, Value};
use crate::follow::Process;
use crate::follow::effort::Effort;
use crate::languages::script::library::Output;
use crate::model::call::Dialect;
use crate::model::value::{Arg, Content, Source};

impl<'a> Flow<'a, '_> {
    /// Runs a command and gives what it prints.
    pub(super) fn run_command(&mut self, words: &[Value<'a>]) -> Value<'a> {
        self.run_child(Output::Captured, &Call::of(words))
    }

    pub(super) fn run_child(&mut self, output: Output, call: &Call<'a>) -> Value<'a> {
        let is_captured = match self.option(call, &["stdio"]) {
            Some(stdio) => stdio.known_text() != Some("inherit"),
            None => {
                output == Output::Captured || self.has_option(call, &["capture_output", "stdout"])
            }
        };
        // A child's own output has been passed on already.
        if self.printed.is_some() && !is_captured {
            return Value::Unknown;
        }
        self.flush_written();
        let cwd = self.process.cwd();
        let outputs: Vec<_> = (self.commands(call).into_iter())
            .map(|(words, uses_shell)| {
                self.process.set_cwd(cwd);
                self.start(&words, uses_shell, is_captured, call)
            })
            .collect();
        self.process.set_cwd(cwd);
        if outputs.is_empty() { Value::Unknown } else { self.any_of(&outputs) }
    }

    /// Each argument list that the call may give, and whether it is one line for a shell.
    fn commands(&mut self, call: &Call<'a>) -> Vec<(Vec<Arg<'a>>, bool)> {
        let mut given = call.values.to_vec();
        given.retain(|value| {
            !matches!(value, Value::Object(_) | Value::Function(_) | Value::Nothing)
        });
        given.extend(self.option(call, &["args", "cmd", "command"]));
        let wants_shell = self.has_option(call, &["shell"]);
        // Of arguments with several possible values, the first are taken together, and so on.
        let choose =
            |value: Value<'a>, turn: usize| value.alternatives()[turn % value.alternatives().len()];
        let (mut commands, mut turns) = (Vec::new(), 1);
        while commands.len() < turns {
            let mut words = Vec::new();
            let mut is_line = given.len() == 1;
            for &value in &given {
                turns = turns.max(value.alternatives().len());
                let chosen = choose(value, commands.len());
                is_line &= !chosen.is_list();
                words.extend(self.as_items(chosen).0);
            }
            turns = words.iter().map(|word| word.alternatives().len()).fold(turns, usize::max);
            let mut words: Vec<_> =
                words.into_iter().map(|word| choose(word, commands.len())).collect();
            if wants_shell && words.len() > 1 {
                let list = self.store.new_list(words, true);
                words = vec![self.join_items(list, Value::text(" "))];
            }
            let words: Vec<_> = words.into_iter().map(|word| self.settle_value(word)).collect();
            let words: Option<Vec<_>> = words.into_iter().collect();
            commands.push((words.unwrap_or_default(), is_line || wants_shell));
        }
        commands.retain(|command| !command.0.is_empty());
        commands
    }

    fn start(
        &mut self,
        words: &[Arg<'a>],
        uses_shell: bool,
        is_captured: bool,
        call: &Call<'a>,
    ) -> Value<'a> {
        self.spend(64 + words.len());
        if let Some(directory) =
            self.option(call, &["cwd", "chdir"]).filter(|&directory| directory != Value::Nothing)
        {
            let Some(directory) = self.settle_value(directory) else { return Value::Unknown };
            self.report(|process| process.chdir(directory));
        }
        if let Some(Value::Object(variables)) = self.option(call, &["env"]) {
            for (name, value) in Vec::from_iter(self.store.entries(variables)) {
                self.set_environment_variable(Value::text(name), value);
            }
        }
        let mut own_input = None;
        if let Some(input) = self.option(call, &["input", "stdin_data"]) {
            let Some(input) = self.settle_value(input) else { return Value::Unknown };
            own_input = Some(self.process.stdin());
            let source = if input.listed { Source::Listing } else { Source::Call };
            self.process.set_stdin(Content::exact(input.text, source));
        }
        if self.option(call, &["stdin"]) == Some(Value::Symbol("subprocess.PIPE")) {
            let line = if uses_shell {
                words[0].text
            } else {
                self.keep(&shell_words::join(words.iter().map(|word| word.text)))
            };
            self.report(|process| process.shell(words[0].with(line), Dialect::Bash, &[]));
            return Value::Stream(Stream::Into(line));
        }
        let mut run = |process: &mut dyn Process<'a>| match uses_shell {
            true => process.shell(words[0], Dialect::Bash, &[]),
            false => process.spawn(words),
        };
        // Capturing works the output out, which is spared while nothing could see it.
        let output =
            if is_captured && (self.effort > Effort::Literals || self.process.output_matters()) {
                let output = self.report(|process| process.capture(&mut run));
                let output = output.unwrap_or_else(Content::unknown);
                self.value_of_content(&output)
            } else {
                self.report(run);
                Value::gap(if is_captured { Effort::Names } else { Effort::Literals }.gap())
            };
        if let Some(input) = own_input {
            self.process.set_stdin(input);
        }
        output
    }
}
