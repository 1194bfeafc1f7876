//! PowerShell, lowered into the same [`crate::follow::Process`] calls as any program.

mod launch;
mod session;
mod syntax;

pub use launch::{powershell, pwsh};
pub use session::run_script;
