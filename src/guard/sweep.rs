//! Finding the first denied entry that a sweep would reach.

use super::judge::Judge;
use crate::access::Access;
use crate::workspace::sweep::Sweep;

/// `root` has no gap, and its operation is the sweep's. `written` is the root as the program
/// was given it.
pub(super) fn judge(judge: &mut Judge<'_>, root: &Access<'_>, _written: &str, _sweep: &Sweep<'_>) {
    judge.judge(root);
}
