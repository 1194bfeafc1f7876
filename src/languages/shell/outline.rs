//! What can be told of a script from its syntax alone.

use bumpalo::Bump;

use super::syntax::ast::CommandKind;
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

/// The words of each simple command in the top-level pipeline that holds `at`.
pub fn pipeline_at(script: &str, at: Span) -> Vec<Vec<Span>> {
    let arena = Bump::new();
    let statements = syntax::parse(&arena, script, Grammar::Bash).statements;
    let pipeline = (statements.iter())
        .flat_map(|statement| statement.rest.iter().map(|(_, rest)| rest).chain([&statement.first]))
        .find(|pipeline| {
            pipeline.commands.iter().any(|c| c.span.range().contains(&at.range().start))
        });
    let commands = pipeline.iter().flat_map(|pipeline| pipeline.commands);
    let words = commands.filter_map(|command| match command.kind {
        CommandKind::Simple { words, .. } => Some(words.iter().map(|word| word.span).collect()),
        _ => None,
    });
    words.collect()
}
