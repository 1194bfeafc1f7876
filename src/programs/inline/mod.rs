//! Programs that are given code: sed, sqlite3, awk and the scripting languages.
//!
//! For awk and the scripting languages, `launch` finds the code on the command line, `read` turns
//! it into the form in `tree`, and `flow` runs that, with the meanings in `library`.

mod flow;
mod language;
mod launch;
mod library;
mod read;
mod sed;
mod sqlite;
mod tree;

use bumpalo::Bump;
pub use launch::{awk, bun, deno, deno_eval, node, perl, php, python, ruby};
pub use sed::sed;
pub use sqlite::sqlite;

/// `parts`, one after another.
fn join<'a>(arena: &'a Bump, parts: &[&str]) -> &'a str {
    let length = parts.iter().map(|part| part.len()).sum();
    let mut joined = bumpalo::collections::String::with_capacity_in(length, arena);
    joined.extend(parts.iter().copied());
    joined.into_bump_str()
}
