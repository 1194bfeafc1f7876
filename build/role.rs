//! The syntax of roles, such as `read`, `edit-tree...` and `read[,](@{})+write({}->{}.gz)`.

use crate::Operation;
use crate::schema::{List, Verb};

#[derive(Clone, Debug, Default)]
pub struct Role {
    pub actions: Vec<Action>,
    pub repeats: bool,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub verb: Verb,
    pub tree: bool,
    pub list: List,
    pub patterns: String,
}

impl Role {
    pub fn takes_rest(&self) -> bool {
        self.actions.iter().any(|action| action.verb.takes_rest())
    }
}

/// Parses roles separated by spaces.
pub fn sequence(text: &str) -> Result<Vec<Role>, String> {
    let roles =
        outside_parentheses(text, char::is_whitespace).map(role).collect::<Result<Vec<_>, _>>()?;
    if roles.iter().filter(|role| role.repeats || role.takes_rest()).count() > 1 {
        return Err(format!("only one role in `{text}` may take several words"));
    }
    if roles.iter().rev().skip(1).any(Role::takes_rest) {
        return Err(format!("the command must come last in `{text}`"));
    }
    Ok(roles)
}

pub fn role(text: &str) -> Result<Role, String> {
    let (text, repeats) = text.strip_suffix("...").map_or((text, false), |text| (text, true));
    let actions = if text == "text" {
        Vec::new()
    } else {
        outside_parentheses(text, |c| c == '+').map(action).collect::<Result<_, _>>()?
    };
    Ok(Role { actions, repeats })
}

fn action(text: &str) -> Result<Action, String> {
    let (name, patterns) = enclosed(text, '(', ')');
    let (name, list) = enclosed(name, '[', ']');
    let (name, tree) = name.strip_suffix("-tree").map_or((name, false), |name| (name, true));
    let verb = match name {
        "read" => Verb::Do(Operation::Read),
        "write" => Verb::Do(Operation::Write),
        "edit" => Verb::Do(Operation::Edit),
        "remove" => Verb::Do(Operation::Remove),
        "relink" => Verb::Do(Operation::Relink),
        "list" => Verb::Do(Operation::List),
        "search" => Verb::Do(Operation::Search),
        "load" if !tree => Verb::Do(Operation::Load),
        "mkdir" if !tree => Verb::Do(Operation::MakeDirectory),
        "enter" if !tree => Verb::Do(Operation::Enter),
        "run" if !tree => Verb::Do(Operation::Run),
        "mention" if !tree => Verb::Do(Operation::Mention),
        "destination" if !tree => Verb::Destination,
        "yield" if !tree => Verb::Yield,
        "keep" if !tree => Verb::Keep,
        "exclude" if !tree => Verb::Exclude,
        "chdir" if !tree => Verb::Chdir,
        "env" if !tree => Verb::Env,
        "shell" if !tree => Verb::Shell,
        "command" if text == name => Verb::Command,
        "env-command" if text == name => Verb::EnvCommand,
        "shell-words" if text == name => Verb::ShellWords,
        _ => return Err(format!("unknown key or role `{text}`")),
    };
    let list = match list {
        "" => List::Single,
        "," => List::Separated(','),
        ":" => List::Separated(':'),
        ";" => List::Separated(';'),
        "words" => List::Separated(' '),
        "lines" => List::File('\n'),
        "nul" => List::File('\0'),
        "existing" => List::Existing,
        "glob" => List::Glob,
        _ => return Err(format!("unknown list `[{list}]`")),
    };
    let captures = |pattern: &str| pattern.split("->").next().unwrap_or("").matches("{}").count();
    if !patterns.is_empty() && patterns.split('|').map(captures).max() != Some(1) {
        return Err(format!("`({patterns})` needs a `{{}}`, and at most one in each alternative"));
    }
    Ok(Action { verb, tree, list, patterns: patterns.to_owned() })
}

/// Splits at each separator that is not part of a pattern.
fn outside_parentheses(text: &str, is_separator: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut is_inside = false;
    let splits = move |c| {
        is_inside = c == '(' || is_inside && c != ')';
        !is_inside && is_separator(c)
    };
    text.split(splits).filter(|part| !part.is_empty())
}

/// Splits `name(inner)`.
fn enclosed(text: &str, open: char, close: char) -> (&str, &str) {
    text.strip_suffix(close).and_then(|text| text.split_once(open)).unwrap_or((text, ""))
}
