//! Secret values: collecting them, masking them, and using them unseen.

#[path = "../common/mod.rs"]
mod common;
mod env_command;
mod env_file;
mod masker;
mod run;
mod shell;
mod usable;
mod values;
