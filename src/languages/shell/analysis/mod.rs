//! An abstract interpreter for shell syntax trees. Knows nothing of hosts or rule syntax.
//!
//! It follows a call as the shell would, but with sets of values where the shell has one, and
//! tells an [`crate::follow::Observer`] of each access. It runs nothing.

mod arithmetic;
mod builtins;
mod condition;
mod control;
mod doubt;
mod expand;
mod external;
mod files;
mod head;
mod interpreter;
mod loading;
mod loops;
mod map;
mod nested;
mod process;
mod redirect;
mod secrets;
mod separators;
mod simple;
mod state;
mod stream;
mod trial;
mod variable;
mod variables;

pub(in crate::languages) use interpreter::Interpreter;
