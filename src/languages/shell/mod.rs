//! bash and zsh.

pub mod analysis;
pub mod syntax;
