//! How the interpreter follows shell commands, and where it stops.

#[path = "../common/mod.rs"]
mod common;

mod control;
mod doubt;
mod expansion;
mod limits;
mod nested;
mod reserved;
mod scale;
mod settings;
mod streams;
mod values;
mod zsh;
