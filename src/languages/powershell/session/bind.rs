//! Matching a command's arguments to its parameters.

use super::Session;
use super::value::Value;
use crate::languages::powershell::syntax::{Word, WordKind};
use crate::model::span::Span;

/// One word of a command, evaluated.
#[derive(Clone, Copy)]
pub(super) struct Argument<'a> {
    pub kind: WordKind<'a>,
    pub value: Option<Value<'a>>,
    pub span: Span,
}

/// A parameter of a cmdlet or a function.
#[derive(Clone, Copy)]
pub(super) struct Formal<'f> {
    /// Its name and aliases, joined by `|`.
    pub names: &'f str,
    pub is_switch: bool,
    pub is_positional: bool,
}

/// The value that a parameter was given.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    /// The name or alias that was used.
    pub name: &'a str,
    pub value: Value<'a>,
    pub span: Span,
}

pub(super) struct Binding<'a> {
    /// One for each parameter.
    pub given: Vec<Option<Given<'a>>>,
    /// What no parameter took.
    pub rest: Vec<Given<'a>>,
}

/// The parameter that `written` names in full, or else the first that it abbreviates.
fn find<'f>(formals: &[Formal<'f>], written: &str) -> Option<(usize, &'f str)> {
    let names = || {
        (formals.iter().enumerate())
            .flat_map(|(index, formal)| formal.names.split('|').map(move |name| (index, name)))
    };
    let starts = |name: &str| {
        name.get(..written.len()).is_some_and(|start| start.eq_ignore_ascii_case(written))
    };
    names()
        .find(|(_, name)| name.eq_ignore_ascii_case(written))
        .or_else(|| names().find(|(_, name)| starts(name)))
}

pub fn bind<'a>(formals: &[Formal<'a>], arguments: &[Argument<'a>]) -> Binding<'a> {
    let (mut given, mut loose) = (vec![None; formals.len()], Vec::new());
    let mut arguments = arguments.iter().peekable();
    while let Some(&Argument { kind, value, span }) = arguments.next() {
        let unnamed = value.map(|value| Given { name: "", value, span });
        let WordKind::Parameter(written) = kind else {
            let is_dashes = value.and_then(Value::known_text) == Some("--");
            loose.extend(unnamed.filter(|_| kind == WordKind::Quoted || !is_dashes));
            continue;
        };
        let Some((index, name)) = find(formals, written.trim_end_matches(':')) else {
            loose.extend(unnamed);
            continue;
        };
        given[index] = match value {
            Some(value) if !formals[index].is_switch || written.ends_with(':') => {
                Some(Given { name, value, span })
            }
            _ if formals[index].is_switch => {
                loose.extend(unnamed);
                Some(Given { name, value: Value::Bool(true), span })
            }
            _ => arguments
                .next_if(|next| !matches!(next.kind, WordKind::Parameter(_)))
                .and_then(|next| Some(Given { name, value: next.value?, span: next.span })),
        };
    }
    let mut loose = loose.into_iter();
    for (formal, given) in formals.iter().zip(&mut given) {
        if formal.is_positional && given.is_none() {
            *given = loose.next();
        }
    }
    Binding { given, rest: loose.collect() }
}

impl<'a> Session<'a, '_> {
    pub fn positional(&self, values: &[Value<'a>]) -> Vec<Argument<'a>> {
        let argument =
            |&value| Argument { kind: WordKind::Quoted, value: Some(value), span: self.at };
        values.iter().map(argument).collect()
    }

    pub fn arguments(&mut self, words: &[Word<'a>]) -> Vec<Argument<'a>> {
        let mut arguments = Vec::new();
        for word in words {
            let (span, value) =
                (self.place(word.source), word.value.map(|node| self.evaluate(&node)));
            match (word.kind, value) {
                (WordKind::Splat, Some(value)) => {
                    let is_args = word.source.eq_ignore_ascii_case("@args");
                    arguments.extend(self.splat(value, is_args, span));
                }
                (kind, _) => arguments.push(Argument { kind, value, span }),
            }
        }
        arguments
    }

    /// Only `$args` remembers which of its words were parameters.
    fn splat(&mut self, value: Value<'a>, is_args: bool, span: Span) -> Vec<Argument<'a>> {
        let mut arguments = Vec::new();
        let mut named = Vec::<(&'a str, Value<'a>)>::new();
        for item in self.items(value) {
            for &one in item.alternatives() {
                if let Value::Table(table) = one {
                    named.extend(self.store.entries(table));
                }
            }
            let name = item.known_text().and_then(|word| word.strip_prefix('-'));
            if let Some(name) = name.filter(|name| is_args && name.starts_with(char::is_alphabetic))
            {
                arguments.push(Argument { kind: WordKind::Parameter(name), value: None, span });
            } else if !item.alternatives().iter().any(|one| matches!(one, Value::Table(_))) {
                arguments.push(Argument { kind: WordKind::Bare, value: Some(item), span });
            }
        }
        named.sort_by_key(|(name, _)| *name);
        for same in named.chunk_by(|a, b| a.0 == b.0) {
            let kind = WordKind::Parameter(self.keep(&format!("{}:", same[0].0)));
            let value = Some(self.any_of(same.iter().map(|one| one.1)));
            arguments.push(Argument { kind, value, span });
        }
        arguments
    }
}
