//! The policy format, the built-in rules, and where policies are found.

#[path = "../common/mod.rs"]
mod common;

mod against_git;
mod built_in;
mod format;
mod lint;
mod repositories;
mod roots;
mod setup;
mod starter;
mod usable;

use common::Sample;
use shellfence::internals::model::path;
use shellfence::internals::policy::{GuardFiles, Policies, PolicyError, Query, Rule};
use shellfence::{Permission, Site};

const HOOKS: GuardFiles =
    GuardFiles { in_root: &[".host/hooks/", ".host/settings.json"], in_home: &[".host/hooks/"] };

/// A workspace that holds only this `.agentignore`.
fn with_policy(text: impl AsRef<[u8]>) -> Sample {
    let sample = Sample::empty();
    sample.write(".agentignore", text);
    sample
}

/// A sample's policies. Paths are relative to its workspace, and a directory's ends in `/`.
struct Loaded {
    policies: Policies,
    root: String,
}

fn absolute(root: &str, name: &str) -> String {
    path::normalize(&path::join(root, name)).into_owned()
}

fn try_load(sample: &Sample, roots: &[&str], directories: &[&str]) -> Result<Loaded, PolicyError> {
    let root = sample.cwd();
    let all = |names: &[&str]| names.iter().map(|name| absolute(&root, name)).collect();
    let site = Site { roots: all(roots), directories: all(directories) };
    Ok(Loaded { policies: Policies::load(&site, &sample.environment(), HOOKS)?, root })
}

fn load(sample: &Sample) -> Loaded {
    try_load(sample, &["."], &["."]).unwrap()
}

fn named(path: &str, permission: Permission, is_directory: bool) -> Query<'_> {
    Query { path, permission, is_directory, named: true, by_git: false, removal: false }
}

impl Loaded {
    fn rule(&self, name: &str, permission: Permission, adjust: fn(&mut Query)) -> Option<Rule> {
        let path = absolute(&self.root, name);
        let mut query = named(&path, permission, name.ends_with('/'));
        adjust(&mut query);
        self.policies.decide(&query).unwrap()
    }

    fn denies(&self, name: &str, permission: Permission, adjust: fn(&mut Query)) -> bool {
        self.rule(name, permission, adjust).is_some_and(|rule| rule.denies)
    }

    /// The letters of the permissions that are denied on a named path.
    fn denied(&self, name: &str) -> String {
        let all = Permission::ALL.into_iter().zip("rwxs".chars());
        all.filter(|&(permission, _)| self.denies(name, permission, |_| {}))
            .map(|it| it.1)
            .collect()
    }

    #[track_caller]
    fn expect(&self, cases: &[(&str, &str)]) {
        for (name, letters) in cases {
            assert_eq!(self.denied(name), *letters, "{name}");
        }
    }

    fn may_remove(&self, name: &str) -> bool {
        !self.denies(name, Permission::Write, |query| query.removal = true)
    }

    /// As part of a tree that is being removed.
    fn may_sweep_away(&self, name: &str) -> bool {
        let path = absolute(&self.root, name);
        let query = named(&path, Permission::Write, name.ends_with('/'));
        self.policies
            .decide_entry(&Query { named: false, removal: true, ..query })
            .unwrap()
            .is_none()
    }
}
