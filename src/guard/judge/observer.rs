//! The judge as the analysis sees it.

use super::{Judge, Mode};
use crate::follow::Observer;
use crate::guard::decision::Stop;
use crate::model::access::{
    Access, Exposed, Exposure, Operation, Origin, Permission, SecretSource,
};
use crate::model::limits::Limit;
use crate::model::path;
use crate::model::value::Partial;
use crate::policy::Query;
use crate::workspace::Kind;
use crate::workspace::sweep::Sweep;

impl Observer for Judge<'_> {
    fn begin_step(&mut self, index: usize) {
        self.step = index;
    }

    fn begin_loads(&mut self, file: &str) {
        self.loaded_by = Some(self.shown(file));
        // The host runs these commands itself, later, and masks none of them.
        self.usages.host_masks = false;
    }

    fn access(&mut self, access: &Access<'_>) {
        self.in_every_case(|judge| {
            judge.judge(access, None);
        });
    }

    fn sweep(&mut self, root: &Access<'_>, written: &str, sweep: &Sweep<'_>) {
        self.in_tree = true;
        self.keeps_meaning = sweep.keeps_meaning.filter(|_| sweep.operation == Operation::Edit);
        // Only the sweep that causes the stop has narrower commands to offer.
        self.stopped_command = None;
        self.in_every_case(|judge| judge.judge_sweep(root, written, sweep));
        (self.in_tree, self.keeps_meaning) = (false, None);
    }

    fn exposes(&mut self, Exposure { key, from, how }: Exposure<'_>, origin: Origin<'_>) {
        let file = match from {
            SecretSource::Loaded(file) => Some(file),
            SecretSource::Inherited
                if how == Exposed::Printed && self.usages.masks_environment() =>
            {
                return;
            }
            SecretSource::Inherited => None,
        };
        let root = self.policies.main_root();
        if self.stop.is_none() && !self.is_exempt(file.unwrap_or(root), origin) {
            self.stop = Some(Stop::Exposes {
                key: Partial(key).shown(),
                file: file.map(|file| self.shown(&path::normalize(file))),
                how,
                behind: origin.behind.map(|label| Partial(label).shown()),
                step: self.step,
                span: origin.span,
                suggestion: None,
            });
        }
    }

    fn set_masked(&mut self, masked: bool) -> bool {
        std::mem::replace(&mut self.usages.run_masks, masked)
    }

    fn unresolved(&mut self, reason: &str, origin: Origin<'_>) {
        let root = self.policies.main_root();
        let exempts = |command| self.exemptions.exempts(command, root) == Ok(true);
        if self.unresolved.is_none() && !self.command_text(origin).is_some_and(exempts) {
            let reason = match &self.loaded_by {
                Some(file) => format!("in a command that the host would run for {file}, {reason}"),
                None => reason.to_owned(),
            };
            self.unresolved = Some(Stop::Unresolved { reason, step: self.step, span: origin.span });
        }
    }

    fn suggest(&mut self, words: &str, origin: Origin<'_>) {
        if let Some(command) =
            self.command_text(origin).filter(|_| origin.command == self.stopped_command)
        {
            self.offer(&format!("{command} {words}"));
        }
    }

    fn exceed(&mut self, limit: Limit) {
        self.stop.get_or_insert_with(|| Stop::Failure { reason: limit.to_string() });
    }

    fn is_denied(&mut self, path: &str, permission: Permission) -> bool {
        let resolved = self.workspace.resolve(path, true);
        let is_directory = resolved.kind == Some(Kind::Directory);
        let query = |path| Query::new(path, permission, is_directory);
        let written = path::normalize(path);
        self.denies(&query(&resolved.path))
            || written != resolved.path && self.denies(&query(&written))
    }

    fn denies_entry(&mut self, path: &str, permission: Permission) -> bool {
        self.denies(&Query::new(path, permission, false))
    }

    fn is_usable(&mut self, path: &str) -> bool {
        let (real, written) = (self.workspace.resolve(path, true).path, path::normalize(path));
        let original = self.workspace.original(&real);
        let mut names = vec![&*real, &*written, &*original];
        names.retain(|name| self.denies_entry(name, Permission::Read));
        let is_usable = |name: &&str| {
            self.policies.is_usable(name).map_err(|error| self.fail(error)).unwrap_or(false)
        };
        !names.is_empty() && names.iter().all(is_usable)
    }

    fn is_guard_file(&mut self, path: &str) -> bool {
        self.policies.is_guard_file(&path::normalize(path))
    }

    fn is_settled(&self) -> bool {
        self.stop.is_some() && self.mode != Mode::Explain
    }
}
