//! What `init`, `uninstall` and `doctor` do: registering hooks, and writing a first policy.

pub mod hooks;
pub mod policy;
mod seal;
