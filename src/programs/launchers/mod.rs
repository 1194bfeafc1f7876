//! Programs that start others: shells, `env`, `xargs` and `parallel`.

pub mod container;
mod env;
mod parallel;
mod shell;
pub mod start;
mod xargs;

pub use env::env;
pub use parallel::parallel;
pub use shell::{sh, zsh};
pub use xargs::xargs;
