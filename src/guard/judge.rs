//! Holding each access against the policy.

use crate::access::{Access, Origin};
use crate::limits::Limit;
use crate::policy::{Policies, PolicyError, Query};
use crate::workspace::Workspace;

pub(super) struct Judge<'g> {
    pub(super) policies: &'g Policies,
    pub(super) workspace: &'g Workspace,
}

impl Judge<'_> {
    /// Judges one access, as written and after links. Returns whether it is denied.
    pub(super) fn judge(&mut self, _access: &Access<'_>) -> bool {
        todo!()
    }

    /// Judges one resolved path that a sweep has reached, and keeps a finding only if it is
    /// denied. Returns whether it is.
    pub(super) fn judge_reached(&mut self, _query: &Query<'_>, _origin: Origin<'_>) -> bool {
        todo!()
    }

    /// Offers replacements for the words of the simple command whose sweep was just denied,
    /// best first. The guard suggests the first with which the whole call passes.
    pub(super) fn offer(&mut self, _commands: Vec<String>) {
        todo!()
    }

    /// The call's own text at `origin.command`.
    pub(super) fn command_text(&self, _origin: Origin<'_>) -> Option<&str> {
        todo!()
    }

    pub(super) fn exceed(&mut self, _limit: Limit) {
        todo!()
    }

    pub(super) fn fail(&mut self, _error: PolicyError) {
        todo!()
    }
}
