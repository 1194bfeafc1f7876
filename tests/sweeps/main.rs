//! Programs that walk directories: what they reach, and what is suggested instead.
#![cfg(unix)]

mod archives;
#[path = "../common/mod.rs"]
mod common;
mod copies;
mod find;
mod narrowing;
mod searches;
mod sets;
mod walking;
