//! Keeps coding agents away from the files that `.agentignore` or `.clineignore` protects.
//!
//! Data flows one way: host payload, tool call, syntax tree, accesses, policy, verdict, reply.

pub mod cli;
pub mod corpus;
pub mod follow;
pub mod guard;
pub mod hosts;
pub mod languages;
pub mod model;
pub mod policy;
pub mod programs;
pub mod setup;
pub mod watchdog;
pub mod workspace;

pub use guard::{Decision, Finding, Guard, Stop, Verdict};
pub use model::access::Permission;
pub use model::call::{Dialect, ToolCall};
pub use model::environment::Environment;
pub use policy::Site;
