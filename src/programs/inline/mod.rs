//! Programs that are given code: sed, sqlite3, awk and the scripting languages.

mod sed;

pub use sed::sed;
