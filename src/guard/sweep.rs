//! Finding the first denied entry that a sweep would reach.

use std::borrow::Cow;

use crate::model::access::{Operation, Permission};
use crate::model::limits::Limit;
use crate::model::path;
use crate::policy::{POLICY_NAMES, Policies, PolicyError, Query, Rule};
use crate::workspace::sweep::{Entry, Follow, Sweep, Walk};
use crate::workspace::{Kind, Workspace};

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error(transparent)]
    Limit(#[from] Limit),
    #[error(transparent)]
    Policy(#[from] PolicyError),
}

/// An entry that the sweep reaches and may not.
pub(super) struct Denial<'d> {
    pub(super) entry: &'d Entry<'d>,
    pub(super) query: &'d Query<'d>,
    pub(super) rule: &'d Rule,
    /// The depth of the highest directory above the entry that is itself denied, or else its own.
    pub(super) top: usize,
}

/// A search of what one sweep reaches for denied entries.
pub(super) struct Search<'s> {
    pub(super) policies: &'s Policies,
    pub(super) workspace: &'s Workspace,
    pub(super) sweep: &'s Sweep<'s>,
}

/// What a search knows of one root.
struct Place<'p> {
    /// The root as written, where that is not its real path.
    alias: Option<Cow<'p, str>>,
    /// The real path that a copy of the root gets, and whether something is there already.
    landing: Option<(Cow<'p, str>, bool)>,
    /// The depth of a denied directory that the walk is in, or has just reached.
    denied_at: Option<usize>,
    /// Directories known to be under a policy.
    guarded: Vec<String>,
}

impl Search<'_> {
    /// Gives `found` one denial for each denied file or directory, for as long as it returns true.
    pub(super) fn run(
        &self,
        root: &str,
        written: &str,
        found: &mut dyn FnMut(&Denial<'_>) -> bool,
    ) -> Result<(), Failure> {
        if self.permissions().is_empty() {
            return Ok(());
        }
        let sweep = self.sweep;
        let mut walk =
            Walk::new(self.workspace, root, written, sweep.follow).with_max_depth(sweep.max_depth);
        let mut place = self.place(root);
        while let Some(entry) = walk.advance()? {
            place.denied_at.take_if(|depth| *depth >= entry.depth);
            if entry.is_directory() && !self.admits(&entry) {
                walk.skip_directory();
                continue;
            }
            let mut goes_on = true;
            self.inspect(&entry, &mut place, &mut |denial| {
                // A file's filters cost more than its rules, so they are asked only now.
                goes_on = goes_on && (!self.admits(&entry) || found(denial));
            })?;
            if !goes_on {
                break;
            } else if !entry.is_directory() {
                continue;
            }
            // What is reached through a link may be denied under the name that leads to it.
            let is_named_otherwise = (place.alias.as_deref().into_iter().chain([entry.walked]))
                .any(|name| is_within(name, &place.guarded) && name != entry.path);
            match self.course(&entry, &place) {
                Course::Enter => {}
                Course::Skip => walk.skip_directory(),
                Course::Scout => {
                    // Where no policy holds, only a write can be denied: to a file of the guard's.
                    let writes = self.permissions().contains(&Permission::Write)
                        || place.landing.as_ref().is_some_and(|(_, exists)| *exists);
                    let skims = !writes && !is_named_otherwise;
                    walk.scout(&mut place.guarded, &POLICY_NAMES, skims);
                }
            }
        }
        Ok(())
    }

    fn admits(&self, entry: &Entry<'_>) -> bool {
        self.sweep.admits(entry, &mut |file| {
            let real = self.workspace.resolve(file, true).path;
            [file, &self.workspace.original(&real)].into_iter().all(|path| {
                let query = Query::new(path, Permission::Read, false);
                matches!(self.denying_rule(&query, false), Ok(None))
            })
        })
    }

    /// What each entry below the root needs.
    fn permissions(&self) -> &'static [Permission] {
        match self.sweep.operation {
            // These are judged at the root alone.
            Operation::MakeDirectory | Operation::List | Operation::Search => &[],
            Operation::Relink => Operation::ReadEntry.permissions(),
            operation => operation.permissions(),
        }
    }

    fn place<'p>(&'p self, root: &'p str) -> Place<'p> {
        let real = self.workspace.resolve(root, true).path;
        let landing = self.sweep.landing.map(|landing| self.workspace.resolve(landing, true));
        let trees = self.policies.trees().filter(|_| !self.policies.is_empty());
        let mut guarded: Vec<_> = trees.map(str::to_owned).collect();
        for start in [Some(&real), landing.as_ref().map(|found| &found.path)].into_iter().flatten()
        {
            if !is_within(start, &guarded) {
                let has_policy = |directory: &&str| {
                    POLICY_NAMES
                        .iter()
                        .any(|name| path::to_os(&path::join(directory, name)).exists())
                };
                guarded.extend(path::ancestors(start).find(has_policy).map(str::to_owned));
            }
        }
        Place {
            // `..` after a link leads somewhere else than its text says.
            alias: Some(path::normalize(root))
                .filter(|alias| *alias != real && !root.contains("..")),
            landing: landing.map(|found| (found.path.into(), found.kind.is_some())),
            denied_at: None,
            guarded,
        }
    }

    /// Gives `found` each way in which `entry` is denied.
    fn inspect(
        &self,
        entry: &Entry<'_>,
        place: &mut Place<'_>,
        found: &mut dyn FnMut(&Denial<'_>),
    ) -> Result<(), PolicyError> {
        let operation = self.sweep.operation;
        let on_entry = operation.is_on_entry();
        let is_touched = match entry.kind {
            Kind::File => true,
            Kind::Link => on_entry,
            Kind::Other => on_entry || operation == Operation::Write,
            Kind::Directory => {
                (on_entry || operation == Operation::Write) && !self.sweep.is_filtered()
            }
        };
        let base = Query {
            removal: operation == Operation::Remove && is_touched,
            ..Query::new(entry.path, Permission::Write, entry.is_directory())
        };
        let is_linked = entry.path != entry.walked;
        let hard_link =
            self.workspace.hard_link_source(entry.real).filter(|_| operation != Operation::Remove);
        let parent_is_allowed =
            entry.depth > 0 && place.denied_at.is_none() && !is_linked && hard_link.is_none();
        let alias = place.alias.as_ref().map(|alias| below(alias, entry));
        let spellings = [
            Some(entry.path),
            is_linked.then_some(entry.walked),
            alias.as_deref(),
            hard_link.as_deref(),
        ];
        for path in spellings.into_iter().flatten().filter(|_| is_touched || entry.is_directory()) {
            for &permission in self.permissions() {
                let query = &Query { path, permission, ..base };
                let Some(rule) = &self.denying_rule(query, parent_is_allowed)? else { continue };
                let top = *place.denied_at.get_or_insert(entry.depth);
                if is_touched && entry.depth > 0 {
                    found(&Denial { entry, query, rule, top });
                }
            }
        }
        let Some((landing, exists)) = place.landing.as_ref().filter(|_| entry.depth > 0) else {
            return Ok(());
        };
        let written = below(landing, entry);
        let real = exists.then(|| self.workspace.resolve(&written, true));
        if entry.is_directory() && real.as_ref().is_some_and(|real| real.kind.is_some()) {
            return Ok(());
        }
        let real = real.as_ref().map(|real| &*real.path).filter(|real| *real != written);
        for path in [&*written].into_iter().chain(real) {
            // A repository that goes to a new place whole is not being changed.
            let query = &Query { path, by_git: !exists, removal: false, ..base };
            if let Some(rule) = &self.denying_rule(query, !exists)? {
                found(&Denial { entry, query, rule, top: entry.depth });
            }
        }
        Ok(())
    }

    fn denying_rule(
        &self,
        query: &Query<'_>,
        parent_is_allowed: bool,
    ) -> Result<Option<Rule>, PolicyError> {
        if parent_is_allowed {
            return self.policies.decide_entry(query);
        }
        Ok(self.policies.decide(query)?.filter(|rule| rule.denies))
    }

    fn course(&self, directory: &Entry<'_>, place: &Place<'_>) -> Course {
        let guarded = &place.guarded;
        let holds_guarded = |at: &str| guarded.iter().any(|top| path::is_within(top, at));
        let landing = place.landing.as_ref().map(|(landing, _)| below(landing, directory));
        if landing.as_ref().is_some_and(|at| is_within(at, guarded) || holds_guarded(at)) {
            return Course::Enter;
        }
        if is_within(directory.path, guarded) {
            let may_deny =
                |&permission: &Permission| self.policies.may_deny_below(directory.path, permission);
            let goes_by_other_names = self.sweep.follow == Follow::Always || place.alias.is_some();
            if goes_by_other_names || self.permissions().iter().any(may_deny) {
                return Course::Enter;
            } else if landing.is_none() {
                return Course::Skip;
            }
        }
        Course::Scout
    }
}

/// How the walk goes on from a directory.
enum Course {
    Enter,
    Skip,
    /// No rule is known to hold there, but another project may lie below.
    Scout,
}

fn is_within(path: &str, directories: &[String]) -> bool {
    directories.iter().any(|directory| path::is_within(path, directory))
}

/// Where `entry` would be if its root were at `root`.
fn below(root: &str, entry: &Entry<'_>) -> String {
    if entry.depth == 0 { root.to_owned() } else { path::join(root, entry.relative) }
}
