//! What every program and language shares while a call is followed.

mod arguments;
pub mod budget;
pub mod doubt;
pub mod effort;
pub mod listing;
pub mod loader;
mod observer;
pub mod printf;
mod process;
pub mod recipe;
pub mod regexes;
pub mod report;
pub mod secret;
pub mod source;
pub mod text;
pub mod undo;
pub mod words;
pub mod writes;

pub use arguments::{Arguments, Given, Handler};
pub use observer::Observer;
pub use process::{Printer, Process, RootProcess};
