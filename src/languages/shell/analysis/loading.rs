//! Telling a load of a usable file from a read.
//!
//! A file is loaded if only text filters see it on its way into variables or words. Its secrets are
//! gaps from then on, so whatever prints them later is still caught.

use super::builtins::declares;
use super::interpreter::Interpreter;
use super::simple::bare;
use crate::follow::text::is_among;
use crate::follow::{Process, secret};
use crate::languages::shell::syntax::ast::{Command, CommandKind, List};
use crate::model::access::Operation;
use crate::model::value::Arg;

/// What may stand in a substitution that loads a file.
const PICKERS: &str = "cat grep egrep fgrep rg sed awk gawk cut tr head tail sort uniq tac xargs \
                       paste jq envsubst echo printf true :";

/// What the command that is being followed may load.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loading {
    Nothing,
    /// Its substitutions go to variables.
    Words,
    /// So does its input, which `read` takes.
    Input,
    /// It is a filter in such a substitution.
    Operands,
}

fn name_of<'a>(command: &Command<'a>) -> Option<&'a str> {
    let CommandKind::Simple { words, .. } = command.kind else { return None };
    bare(words.first())
}

fn commands_in<'a>(list: List<'a>) -> impl Iterator<Item = &'a Command<'a>> {
    list.iter().flat_map(|statement| {
        let later = statement.rest.iter().flat_map(|(_, pipeline)| pipeline.commands);
        statement.first.commands.iter().chain(later)
    })
}

/// `$(<file)` has no name.
fn is_picker(command: &Command<'_>) -> bool {
    matches!(command.kind, CommandKind::Simple { words: [], .. })
        || name_of(command).is_some_and(|name| is_among(name, PICKERS))
}

impl Loading {
    /// The state for `command`, which is met in this one.
    pub fn enter(self, command: &Command<'_>) -> Self {
        match (command.kind, name_of(command)) {
            _ if self == Self::Operands && is_picker(command) => self,
            (CommandKind::While { condition, .. }, _)
                if commands_in(condition).next().and_then(name_of) == Some("read") =>
            {
                Self::Input
            }
            (_, Some("read" | "mapfile" | "readarray")) => Self::Input,
            (_, Some("env" | "eval" | "source" | ".")) => Self::Words,
            (_, Some(name)) if declares(name) => Self::Words,
            _ => Self::Nothing,
        }
    }
}

impl<'a> Interpreter<'a> {
    /// Follows the `body` of a substitution. One that gives a `word` may also pick a value out of
    /// a file for any program, but not hand it the whole file.
    pub fn substituting<T>(
        &mut self,
        list: List<'a>,
        is_word: bool,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let picks = || commands_in(list).any(|it| name_of(it).is_some_and(|name| name != "cat"));
        let may_load = (self.loading != Loading::Nothing || is_word && picks())
            && commands_in(list).all(is_picker);
        let progress = |shell: &Self| (shell.workspace.made_count(), shell.loaded.len());
        let (made, loaded) = progress(self);
        let loading = if may_load { Loading::Operands } else { Loading::Nothing };
        let result = self.scoped(|shell| &mut shell.loading, loading, body);
        // A filter that also writes a file, as `sort -o` does, may have put the contents there.
        for file in self.loaded.split_off(loaded) {
            if progress(self).0 != made {
                crate::follow::report::touch(self, file, Operation::Read);
            }
        }
        result
    }

    /// Reports a read of `file` as a load, if it is one. Returns whether it is.
    pub fn loads(&mut self, file: Arg<'a>) -> bool {
        let is_load = matches!(self.loading, Loading::Input | Loading::Operands)
            && (self.program.is_empty() || is_among(self.program, PICKERS))
            && !self.muted
            && self.is_usable(file.text);
        if is_load {
            self.touch(file, Operation::Load);
            secret::open(self, file);
            if self.loading == Loading::Operands {
                self.loaded.push(file.with(self.absolute(file.text)));
            }
        }
        is_load
    }
}
