//! What can be told of a script from its syntax alone.

use bumpalo::Bump;

use super::syntax::ast::{Command, CommandKind, List, Part, Word};
use super::syntax::{self, Grammar};
use crate::model::call::Dialect;
use crate::model::span::Span;

/// Parses a bash or zsh script and drops the tree, so that parsing can be timed.
pub fn parse_only(arena: &Bump, script: &str, dialect: Dialect) {
    let grammar = match dialect {
        Dialect::Bash => Grammar::Bash,
        Dialect::Zsh => Grammar::Zsh,
        _ => return,
    };
    std::hint::black_box(syntax::parse(arena, script, grammar));
}

/// The words of each simple command up to `at`, nested ones too, in the top-level pipeline that
/// holds it.
pub fn commands_up_to(script: &str, at: Span) -> Vec<Vec<Span>> {
    let arena = Bump::new();
    let statements = syntax::parse(&arena, script, Grammar::Bash).statements;
    let holds = |command: &Command<'_>| command.span.range().contains(&at.range().start);
    let pipeline = pipelines(statements).find(|commands| commands.iter().any(holds));
    let mut pending: Vec<_> = pipeline.unwrap_or_default().iter().collect();
    let mut found: Vec<Vec<Span>> = Vec::new();
    while let Some(command) = pending.pop() {
        if command.span.start <= at.end {
            pending.extend(nested(command, true).into_iter().flat_map(pipelines).flatten());
            if let CommandKind::Simple { words: words @ [_, ..], .. } = command.kind {
                found.push(words.iter().map(|word| word.span).collect());
            }
        }
    }
    found.sort_by_key(|words| words[0].start);
    found
}

pub(super) fn pipelines<'a>(list: List<'a>) -> impl Iterator<Item = &'a [Command<'a>]> {
    (list.iter())
        .flat_map(|statement| statement.rest.iter().map(|(_, rest)| rest).chain([&statement.first]))
        .map(|pipeline| pipeline.commands)
}

/// The bodies of the usual compound commands, and of `<( )` in a list of words. `with_values` adds
/// those of `$( )`.
pub(super) fn nested<'a>(command: &Command<'a>, with_values: bool) -> Vec<List<'a>> {
    let substitutions = |words: &'a [Word<'a>]| {
        words.iter().flat_map(|word| word.parts).filter_map(move |part| match *part {
            Part::CommandSubstitution(body) if with_values => Some(body),
            Part::ProcessInput(body) => Some(body),
            _ => None,
        })
    };
    match command.kind {
        CommandKind::Simple { words, .. } => substitutions(words).collect(),
        CommandKind::Subshell(body) | CommandKind::Group(body) => vec![body],
        CommandKind::For { words, body, .. } => {
            substitutions(words.unwrap_or_default()).chain([body]).collect()
        }
        CommandKind::While { condition, body, .. } => vec![condition, body],
        CommandKind::If { branches, otherwise } => {
            branches.iter().flat_map(|&(test, body)| [test, body]).chain([otherwise]).collect()
        }
        _ => Vec::new(),
    }
}
