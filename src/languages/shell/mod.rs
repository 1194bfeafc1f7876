//! bash and zsh.

pub mod analysis;
pub mod outline;
pub mod rewrite;
pub mod syntax;
