//! The languages in which a call can be written, as peers. Each turns text into what a
//! [`crate::follow::Process`] can do.

mod call;
pub mod cmd;
mod handlers;
pub mod just;
mod loads;
pub mod make;
pub mod powershell;
pub mod script;
pub mod sed;
pub mod shell;
pub mod sql;
mod windows;

pub use call::follow;
// All that one language may ask of another, besides what a `Process` offers.
use cmd::run_cmd;
use powershell::run_script as run_powershell;
use sed::{edit as edit_in_place, unescape as unescape_as_sed};
use sql::sqlite::run as run_sqlite;
