//! Python, JavaScript, Ruby, Perl, PHP and awk.
//!
//! `launch` finds the code on the command line, `read` turns
//! it into the form in `tree`, and `flow` runs that, with the meanings in `library`. `resolve`
//! finds the files that it imports.

mod flow;
mod language;
mod launch;
mod library;
mod read;
mod resolve;
mod tree;

pub use launch::runners::{javascript_tests, pytest};
pub use launch::{awk, bun, deno, deno_eval, node, perl, php, python, ruby};
