//! PowerShell and `cmd`, lowered into the same [`super::Process`] calls as any program.

mod cmd;
mod launch;
mod session;
mod syntax;
mod windows;

pub use cmd::{cmd, findstr, robocopy, run_cmd, xcopy};
pub use launch::{powershell, pwsh};
pub use session::run_script;
