//! Telling a stage of a pipeline that only its first lines are read.

use super::interpreter::Interpreter;
use super::simple::bare;
use crate::languages::shell::syntax::ast::{Command, CommandKind, Descriptor, RedirectionKind};
use crate::model::value::Arg;

/// A program whose output goes straight into `head`.
#[derive(Debug)]
pub struct Cut<'a> {
    pub program: &'a str,
    pub lines: usize,
}

impl<'a> Interpreter<'a> {
    /// What `reader` does to the output of `writer`, if that is certain.
    pub fn cut_between(
        &mut self,
        writer: &Command<'a>,
        reader: &Command<'a>,
    ) -> Option<&'a Cut<'a>> {
        let CommandKind::Simple { assignments: [], words: [name, options @ ..] } = reader.kind
        else {
            return None;
        };
        let name = bare(Some(name)).filter(|&name| name == "head")?;
        let count = match options {
            [] => "10",
            [only] => {
                let option = bare(Some(only))?;
                ["--lines=", "-n", "-"].iter().find_map(|start| option.strip_prefix(start))?
            }
            [option, count] if bare(Some(option)) == Some("-n") => bare(Some(count))?,
            _ => return None,
        };
        let CommandKind::Simple { assignments: [], words } = writer.kind else { return None };
        let is_certain = count.bytes().all(|byte| byte.is_ascii_digit())
            && [writer, reader].into_iter().all(redirects_only_errors)
            && self.function(name).is_none()
            && self.state.aliases.get(name).is_none()
            && self.find_in_added_path(Arg { text: name, ..Arg::default() }).is_none();
        let cut = Cut { program: bare(words.first())?, lines: count.parse().ok()? };
        is_certain.then(|| &*self.arena.alloc(cut))
    }
}

fn redirects_only_errors(command: &Command<'_>) -> bool {
    command.redirections.iter().all(|redirection| match &redirection.kind {
        RedirectionKind::Output(target) | RedirectionKind::DuplicateOutput(target) => {
            redirection.descriptor == Descriptor::Number(2)
                && matches!(bare(Some(target)), Some("1" | "/dev/null"))
        }
        _ => false,
    })
}
