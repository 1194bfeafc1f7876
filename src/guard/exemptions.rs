//! What the roots' `.shellfence.toml` files say about a call that is about to be stopped.

use std::cell::OnceCell;

use crate::model::path;
use crate::policy::{OnUnresolved, Policies, PolicyError, Settings};

/// Reads the files on first use, so that a call that passes never pays for them.
pub(super) struct Exemptions<'g> {
    policies: &'g Policies,
    by_root: OnceCell<Result<Vec<(&'g str, Settings)>, PolicyError>>,
}

impl<'g> Exemptions<'g> {
    pub(super) fn new(policies: &'g Policies) -> Self {
        Self { policies, by_root: OnceCell::new() }
    }

    fn load(&self) -> Result<&[(&'g str, Settings)], PolicyError> {
        let load = || self.policies.roots().map(|root| Ok((root, Settings::load(root)?))).collect();
        self.by_root.get_or_init(load).as_deref().map_err(Clone::clone)
    }

    /// Every root that holds `path` must exempt the command, so that a nested root lifts nothing.
    pub(super) fn exempts(&self, command: &str, path: &str) -> Result<bool, PolicyError> {
        let holds_path = |root| path::is_within(path, root);
        let mut holding = self.load()?.iter().filter(|(root, _)| holds_path(root)).peekable();
        Ok(holding.peek().is_some() && holding.all(|(_, settings)| settings.exempts(command)))
    }

    /// The strictest of the roots' settings.
    pub(super) fn on_unresolved(&self) -> Result<OnUnresolved, PolicyError> {
        let settings = self.load()?.iter().map(|(_, settings)| settings.unresolved);
        let strictness = |setting: &OnUnresolved| match setting {
            OnUnresolved::Allow => 0,
            OnUnresolved::Ask => 1,
            OnUnresolved::Deny => 2,
        };
        Ok(settings.max_by_key(strictness).unwrap_or_default())
    }
}
