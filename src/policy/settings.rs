//! A root's `.shellfence.toml`, which is read only when a call is about to be stopped.

use std::io::ErrorKind;

use regex::Regex;
use serde::Deserialize;
use toml::Spanned;

use super::load::read_text;
use super::{PolicyError, SETTINGS_NAME, line};
use crate::model::path;
use crate::model::pattern::RegexBudget;

/// The most that one `allow` pattern may compile to.
const PATTERN_BYTES: usize = 10 << 20;

/// What `.shellfence.toml` says to do with a call that could not be followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnUnresolved {
    #[default]
    Ask,
    Deny,
    Allow,
}

/// A root's `.shellfence.toml`.
#[derive(Debug, Default)]
pub struct Settings {
    pub unresolved: OnUnresolved,
    allow: Vec<Regex>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    unresolved: OnUnresolved,
    allow: Vec<Spanned<String>>,
}

impl Settings {
    /// The defaults if there is no such file.
    pub fn load(root: &str) -> Result<Self, PolicyError> {
        match read_text(&path::join(root, SETTINGS_NAME)) {
            Ok(text) => Self::parse(&text),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(PolicyError::unreadable(SETTINGS_NAME, &error)),
        }
    }

    fn parse(text: &str) -> Result<Self, PolicyError> {
        let error_at = |offset: usize, problem: String| {
            let line = line::lines(&text[..text.floor_char_boundary(offset)]).count();
            PolicyError { file: format!("{SETTINGS_NAME}:{line}"), problem }
        };
        let written: Written = toml::from_str(text).map_err(|error| {
            error_at(error.span().unwrap_or_default().start, error.message().to_owned())
        })?;
        let mut budget = RegexBudget::default();
        let compile = |pattern: &Spanned<String>| {
            whole_match(pattern.get_ref(), &mut budget).map_err(|error| {
                if let regex::Error::CompiledTooBig(limit) = error {
                    let problem = format!(
                        "compiling `allow` up to here takes more than the limit of {} MiB",
                        limit >> 20
                    );
                    return error_at(pattern.span().start, problem);
                }
                let cause = error.to_string();
                let cause = cause.rsplit("error: ").next().unwrap_or_default();
                let problem =
                    format!("`{}` is not a regular expression: {cause}", pattern.get_ref());
                error_at(pattern.span().start, problem)
            })
        };
        let allow = written.allow.iter().map(compile).collect::<Result<_, _>>()?;
        Ok(Self { unresolved: written.unresolved, allow })
    }

    /// Whether an `allow` pattern matches the whole of a simple command's text.
    pub fn exempts(&self, command: &str) -> bool {
        self.allow.iter().any(|pattern| pattern.is_match(command.trim()))
    }
}

fn whole_match(pattern: &str, budget: &mut RegexBudget) -> Result<Regex, regex::Error> {
    // `a)|(b` would slip out of the anchors, so a pattern with a group must also stand alone.
    if pattern.contains(')') {
        RegexBudget::default().compile(pattern, PATTERN_BYTES, |builder| builder)?;
    }
    budget.compile(&format!("^(?:{pattern})$"), PATTERN_BYTES, |builder| builder)
}
