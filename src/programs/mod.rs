//! What an argument list means for one program. Knows nothing of hosts or rule syntax.
//!
//! A program is an entry in `grammar/programs/`. Those with a language of their own also name a
//! handler in one of the modules here.

pub mod common;
pub mod embedded;
pub mod files;
pub mod git;
pub mod launchers;
pub mod manifests;
pub mod packages;
pub mod patch;
pub mod shellfence;
pub mod sweeps;
pub mod table;
pub mod text;

pub use sweeps::{Obstacle, Retry, narrow_feeder};
