//! Keeps coding agents away from the files that `.agentignore` or `.clineignore` protects.
//!
//! A [`Guard`] works out which paths a [`ToolCall`] would touch, without running it, and holds them
//! against the policy. [`hosts::Hook`] does the same from an agent's payload to its reply.
//!
//! ```
//! use shellfence::workspace::path;
//! use shellfence::{Dialect, Environment, Guard, Site, ToolCall, Verdict};
//!
//! let project = tempfile::tempdir()?;
//! std::fs::write(project.path().join(".agentignore"), ".env\n")?;
//! let root = path::from_os(project.path());
//!
//! let site = Site { roots: vec![root.clone()], directories: Vec::new() };
//! let guard = Guard::open(&site, Environment::Fixed(Default::default()))?;
//! let decide = |command| guard.decide(&ToolCall::shell(command, Dialect::Bash, &root)).verdict;
//!
//! assert_eq!(decide("cat README.md"), Verdict::Allow);
//! assert_eq!(decide("name=env; cat .$name"), Verdict::Deny);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(feature = "internals"), deny(missing_docs))]

mod cli;
mod corpus;
mod follow;
pub mod guard;
pub mod hosts;
mod languages;
mod model;
#[path = "policy/mod.rs"]
mod policy_folder;
mod programs;
mod secrets;
mod setup;
mod watchdog;
#[path = "workspace/mod.rs"]
mod workspace_folder;

#[doc(hidden)]
pub mod internals;

pub use guard::{Decision, Finding, Guard, Stop, Verdict};
pub use model::access::Permission;
pub use model::call::{Dialect, ToolCall};
pub use model::environment::Environment;
pub use policy::Site;

// These two show the crate the whole of their folder, and its users only what they list.

/// What a policy says of a path, and why one cannot be used.
pub mod policy {
    pub(crate) use crate::policy_folder::*;
    pub use crate::policy_folder::{PolicyError, Rule, Site};
}

/// How to name a project's files.
pub mod workspace {
    pub(crate) use crate::workspace_folder::*;

    /// Paths are absolute strings with `/` between their names, on every system.
    pub mod path {
        pub use crate::model::path::from_os;
    }
}
