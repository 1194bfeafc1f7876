//! Looking through a workspace for what a policy should name.

use std::collections::VecDeque;

use super::built_in::disk;
use super::bulk::{self, Bulk};
use crate::model::path;
use crate::workspace::Kind;

/// The walk is breadth first, so in a huge tree it is the deepest entries that go unseen.
const ENTRIES: usize = 200_000;

pub struct Found<'f> {
    /// Relative to the root.
    pub path: &'f str,
    pub absolute: &'f str,
    pub is_directory: bool,
    /// It is a tree that a package manager fills. Only the top level of one is visited.
    pub is_dependencies: bool,
    pub is_in_dependencies: bool,
}

/// Visits what is below `root`, and enters each directory for which `visit` returns true.
pub fn walk(root: &str, mut visit: impl FnMut(&Found<'_>) -> bool) {
    let disk = disk("/");
    let mut pending = VecDeque::from([(root.to_owned(), false)]);
    let mut seen = 0;
    while let Some((directory, is_in_dependencies)) = pending.pop_front().filter(|_| seen < ENTRIES)
    {
        for (name, kind) in disk.children(&directory) {
            seen += 1;
            let absolute = path::join(&directory, &name);
            let path = path::relative_to(&absolute, root).unwrap_or_default();
            let is_directory = kind == Kind::Directory;
            let may_enter = is_directory && !is_in_dependencies && name != ".git";
            let is_dependencies = may_enter
                && (bulk::is_virtual_environment(&absolute)
                    || bulk::of_path(&path.to_ascii_lowercase()) == Some(Bulk::Dependencies));
            let found = Found {
                path,
                absolute: &absolute,
                is_directory,
                is_dependencies,
                is_in_dependencies,
            };
            if visit(&found) && may_enter {
                pending.push_back((absolute, is_dependencies));
            }
        }
    }
}

/// A pattern for one relative path. Whatever could be read as syntax becomes a wildcard or is quoted.
pub fn exact_pattern(path: &str) -> String {
    let mut pattern = String::from("/");
    for c in path.chars() {
        match c {
            '[' | ']' | '?' | ' ' => pattern.extend(['\\', c]),
            '*' | '\\' | ',' | ';' | '{' => pattern.push('?'),
            _ if c.is_ascii_graphic() || c.is_alphanumeric() => pattern.push(c),
            _ if pattern.ends_with('*') => {}
            _ => pattern.push('*'),
        }
    }
    pattern
}
