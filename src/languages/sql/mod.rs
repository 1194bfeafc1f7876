//! Database clients: the statements and client commands by which they reach files.

mod clients;
pub mod sqlite;

pub use clients::{client, duckdb};
pub use sqlite::sqlite;
