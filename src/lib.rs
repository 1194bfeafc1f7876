//! Keeps coding agents away from the files that `.agentignore` or `.clineignore` protects.
//!
//! Data flows one way: host payload, tool call, syntax tree, accesses, policy, verdict, reply.

pub mod access;
pub mod analysis;
mod bytes;
pub mod call;
pub mod cli;
pub mod corpus;
pub mod environment;
pub mod guard;
pub mod hosts;
pub mod limits;
pub mod policy;
pub mod programs;
pub mod span;
pub mod syntax;
pub mod value;
pub mod watchdog;
pub mod workspace;

pub use access::Permission;
pub use call::{Dialect, ToolCall};
pub use environment::Environment;
pub use guard::{Decision, Finding, Guard, Stop, Verdict};
pub use policy::Site;
