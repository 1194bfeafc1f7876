//! What `!usable` lets a call do with a file that a rule denies.

use super::decision::Usage;
use crate::model::access::{Operation, Permission};
use crate::model::path;
use crate::model::value::is_known;
use crate::policy::{Policies, PolicyError, Query};
use crate::workspace::Workspace;

/// What is being done to the path in question.
#[derive(Clone, Copy)]
pub(super) struct Act<'a> {
    pub(super) operation: Operation,
    /// Where a copy of it is put.
    pub(super) landing: Option<&'a str>,
    /// It is reached by walking a directory.
    pub(super) is_swept: bool,
}

impl Act<'_> {
    /// Whether it changes one file in place, and removes or renames nothing.
    pub(super) fn is_edit(self) -> bool {
        !self.is_swept && !self.operation.is_on_entry()
    }
}

/// Tells the uses of usable files apart, through one call.
pub(super) struct Usages<'g> {
    policies: &'g Policies,
    workspace: &'g Workspace,
    /// The host masks the output, but knows only the secrets of the call's own projects.
    pub(super) host_masks: bool,
    /// The command is inside `shellfence run`, which also knows the projects that it names.
    pub(super) run_masks: bool,
    /// An edit reads its file, which a copy may fill with secrets. So a call may do only one.
    has_copied: bool,
    has_edited: bool,
}

impl<'g> Usages<'g> {
    pub(super) fn new(policies: &'g Policies, workspace: &'g Workspace, host_masks: bool) -> Self {
        Self {
            policies,
            workspace,
            host_masks,
            run_masks: false,
            has_copied: false,
            has_edited: false,
        }
    }

    /// `None` unless the path of `query`, which a rule denies, is a usable file.
    pub(super) fn of(
        &mut self,
        query: &Query<'_>,
        act: Act<'_>,
    ) -> Result<Option<Usage>, PolicyError> {
        if query.is_directory || !self.policies.is_usable(query.path)? {
            return Ok(None);
        }
        let changes = act.operation.permissions().contains(&Permission::Write);
        if changes && !self.policies.is_settable(query.path)? {
            return Ok(Some(Usage::Other));
        }
        Ok(Some(match (act.operation, act.landing) {
            (Operation::Load, _) if self.masks_values_of(query.path) => Usage::MaskedLoad,
            (Operation::Load, _) => Usage::UnmaskedLoad,
            (Operation::Outline | Operation::Amend, _) => Usage::EnvCommand,
            (Operation::Write, _) if self.was_vacant(query.path) => Usage::Creation,
            (Operation::Edit, _) if self.holds_only_new_text(query.path) => {
                self.has_edited = true;
                Usage::Creation
            }
            (Operation::Read, Some(landing))
                if !self.has_edited && self.is_new_and_protected(landing)? =>
            {
                self.has_copied = true;
                Usage::Copy
            }
            _ if act.is_swept => Usage::Other,
            (Operation::Read | Operation::Mention, None) => Usage::Reading,
            (Operation::Write | Operation::Edit, _) => Usage::Change,
            _ => Usage::Other,
        }))
    }

    fn masks_values_of(&self, file: &str) -> bool {
        let holds_it = |tree| path::is_within(file, tree);
        self.run_masks || self.host_masks && self.policies.trees().any(holds_it)
    }

    pub(super) fn masks_environment(&self) -> bool {
        self.run_masks || self.host_masks
    }

    /// Whether nothing was at `path` before the call. A path with a gap may be any file.
    fn was_vacant(&self, path: &str) -> bool {
        is_known(path)
            && path::to_os(path).symlink_metadata().is_err()
            && (self.workspace.resolve(path, false).kind.is_none() || self.workspace.is_new(path))
    }

    fn holds_only_new_text(&self, path: &str) -> bool {
        !self.has_copied && self.workspace.is_new(path) && self.was_vacant(path)
    }

    fn is_new_and_protected(&self, landing: &str) -> Result<bool, PolicyError> {
        let real = self.workspace.resolve(landing, true).path;
        let rule = self.policies.decide(&Query::new(&real, Permission::Read, false))?;
        Ok(rule.is_some_and(|rule| rule.denies)
            && self.was_vacant(&real)
            && self.workspace.hard_link_source(&real).is_none()
            && self.policies.is_settable(&real)?)
    }
}
