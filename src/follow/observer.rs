//! Where the accesses of a call are reported.

use crate::model::access::{Access, Exposure, Origin, Permission};
use crate::model::limits::Limit;
use crate::workspace::sweep::Sweep;

/// Receives what a call would do, and answers the few questions that need a policy.
pub trait Observer {
    /// What follows belongs to this step of the call.
    fn begin_step(&mut self, index: usize);

    /// What follows is done by a host when it loads the file at this absolute path.
    fn begin_loads(&mut self, file: &str);

    fn access(&mut self, access: &Access<'_>);

    /// `root` has no gap. `written` is the root as the program was given it.
    fn sweep(&mut self, root: &Access<'_>, written: &str, sweep: &Sweep<'_>);

    fn exposes(&mut self, exposure: Exposure<'_>, origin: Origin<'_>);

    /// Says whether the output of what follows is masked, and gives the setting to restore.
    fn set_masked(&mut self, masked: bool) -> bool;

    fn unresolved(&mut self, reason: &str, origin: Origin<'_>);

    /// Offers the command at `origin` with `words` appended, if it is the one just denied.
    fn suggest(&mut self, words: &str, origin: Origin<'_>);

    fn exceed(&mut self, limit: Limit);

    /// Asked before any file is read, so that no denied file ever is.
    fn is_denied(&mut self, path: &str, permission: Permission) -> bool;

    /// As [`Self::is_denied`] for a file's normal path, without following links.
    fn denies_entry(&mut self, path: &str, permission: Permission) -> bool;

    /// Whether the file may not be read, but may be loaded, under each name that it is denied by.
    fn is_usable(&mut self, path: &str) -> bool;

    fn is_guard_file(&mut self, path: &str) -> bool;

    /// True once nothing further could change the result.
    fn is_settled(&self) -> bool;
}
