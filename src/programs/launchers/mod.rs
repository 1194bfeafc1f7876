//! Programs that start others: shells, `env`, `xargs` and `parallel`.

mod env;
mod parallel;
mod shell;
mod xargs;

pub use env::env;
pub use parallel::parallel;
pub use shell::{sh, zsh};
pub use xargs::xargs;
