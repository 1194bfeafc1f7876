//! Programs that take a small language, in which only the words that name files or start commands
//! are followed.

pub mod editor;
pub mod snippet;
pub mod structured;
mod variables;
