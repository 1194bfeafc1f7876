//! Any bytes as a policy file: it loads or is refused, and never lifts the built-in rules.

#![no_main]

use std::sync::LazyLock;

use shellfence::internals::model::path;
use shellfence::internals::policy::{self, Query};
use shellfence::internals::setup::policy::rgignore;
use shellfence::{Guard, Permission, Site};
use shellfence_fuzz::Sample;

static SAMPLE: LazyLock<Sample> = LazyLock::new(Sample::new);

const PATHS: [&str; 5] = [".env", "secrets/db/password.txt", "src", "a/b/É [x].pem", "a/a/a/a/a"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let root = SAMPLE.write(".agentignore", bytes).cwd();
    let site = Site { roots: vec![root.clone()], directories: Vec::new() };
    let Ok(guard) = Guard::open(&site, SAMPLE.environment()) else { return };
    let policies = guard.policies();
    let is_denied = |name: &str, permission, is_directory| {
        let path = &path::join(&root, name);
        let query =
            Query { path, permission, is_directory, named: true, by_git: false, removal: false };
        policies.may_deny_below(path, permission);
        policies.decide(&query).map_or(true, |rule| rule.is_some_and(|rule| rule.denies))
    };
    for (name, permission) in PATHS.iter().zip(Permission::ALL.into_iter().cycle()) {
        is_denied(name, permission, !name.contains('.'));
    }
    assert!(is_denied(".agentignore", Permission::Write, false));
    policy::lint(policies);
    rgignore::mirrored("", policies, &root);
});
