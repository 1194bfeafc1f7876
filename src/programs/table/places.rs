//! Finds the files that a program uses without being told, from a word such as
//! `--config|$TOOL_HOME/config|~/.tool/config`.

use super::extract::matches;
use crate::follow::source::Provenance;
use crate::follow::{Arguments, Process};
use crate::model::path;
use crate::model::value::is_known;

/// The paths of the first alternative whose option and variables are all set.
pub fn resolve<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    alternatives: &'a str,
) -> Vec<&'a str> {
    let mut places = alternatives.split('|');
    places.find_map(|place| paths(process, arguments, place)).unwrap_or_default()
}

/// Whether the call itself points the program at a file, by an option or a variable that it sets.
/// A project's own scripts do not count.
pub fn is_moved<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    alternatives: &'a str,
) -> bool {
    let mut starts = alternatives.split('|').filter_map(|place| place.split(['/', '.']).next());
    process.provenance() != Provenance::Project
        && starts.any(|start| match start.strip_prefix('$') {
            Some(name) => variable(process, name)
                .is_some_and(|value| !process.tests_inherited(name, &|old| old == value)),
            None => start.starts_with('-') && arguments.values_anywhere(start).next().is_some(),
        })
}

fn paths<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    place: &'a str,
) -> Option<Vec<&'a str>> {
    if let Some(list) = place.strip_prefix('$').and_then(|name| name.strip_suffix("...")) {
        let separator = if cfg!(windows) { ';' } else { ':' };
        return Some(variable(process, list)?.split(separator).collect());
    }
    if let Some(name) = place.strip_prefix("^/") {
        return nearest(process, &[name]).map(|file| vec![file]);
    }
    let part = |part: &'a str| match part.as_bytes() {
        b"~" => variable(process, "HOME").or_else(|| variable(process, "USERPROFILE")),
        [b'$', ..] => variable(process, &part[1..]),
        [b'-', _, ..] => arguments.values_anywhere(part).last().map(|value| value.text),
        _ => Some(part),
    };
    let parts = place.split('/').map(part).collect::<Option<Vec<_>>>()?;
    let file = &*process.arena().alloc_str(&parts.join("/"));
    let pattern = path::file_name(place);
    if !pattern.contains('*') {
        return Some(vec![file]);
    }
    let directory = path::parent(process.absolute(file));
    let children = process.workspace().children(directory).into_iter();
    let found = children.filter(|(name, _)| matches(pattern, name));
    Some(
        found.map(|(name, _)| &*process.arena().alloc_str(&path::join(directory, &name))).collect(),
    )
}

fn variable<'a>(process: &mut dyn Process<'a>, name: &str) -> Option<&'a str> {
    process.env(name).filter(|value| !value.is_empty())
}

/// The first of `names` in the working directory, or in the closest one above that has any.
pub fn nearest<'a>(process: &dyn Process<'a>, names: &[&str]) -> Option<&'a str> {
    let cwd = Some(process.cwd()).filter(|cwd| is_known(cwd))?;
    let directories = path::ancestors(cwd);
    let mut files = directories.flat_map(|at| names.iter().map(move |name| path::join(at, name)));
    let file = files.find(|file| process.workspace().kind(file).is_some())?;
    Some(process.arena().alloc_str(&file))
}
