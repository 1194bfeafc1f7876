//! What a command really touches: a real shell runs it under strace, in a bubblewrap sandbox with
//! no network, in a throwaway copy of a workspace.

#![allow(dead_code, reason = "each test binary uses its own part of this module")]

mod sandbox;
#[path = "../common/skip.rs"]
pub mod skip;
mod syscalls;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use shellfence::internals::corpus::{Case, Layout, ROOT_MARK, Testbed};
use shellfence::internals::model::path;
use shellfence::internals::policy::Query;
use shellfence::{Decision, Dialect, Guard, Permission, Site};

use sandbox::Sandbox;

/// Every unreadable file of `corpus/workspace.toml` holds this word. It shows a leak that opens
/// no such file, as from git's history.
pub const CANARY: &str = "zq7canary";

/// The workspace of the project's corpus.
pub fn corpus_workspace() -> Testbed {
    let description = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/workspace.toml");
    Testbed::build(&Layout::read(&description).unwrap()).unwrap()
}

pub fn guard(testbed: &Testbed) -> Guard {
    let root = vec![testbed.root().to_owned()];
    let site = Site { roots: root.clone(), directories: root };
    // No verdict may depend on how busy the machine is.
    Guard::open(&site, testbed.environment()).unwrap().with_time_limit(Duration::from_secs(600))
}

/// Whether commands for `shell` can be traced here. If not, notes the skip.
pub fn is_available(shell: Dialect) -> bool {
    let Err(problem) = Sandbox::new(shell).and_then(|sandbox| sandbox.probe()) else { return true };
    skip::note(
        format_args!("each {shell:?} trace"),
        format_args!("the oracle cannot run: {problem}"),
    );
    false
}

/// Whether the sandbox has a program of this name.
pub fn has_program(name: &str) -> bool {
    sandbox::has_program(name)
}

/// Whether `case` names a program that the sandbox should have and lacks. If so, notes the skip.
pub fn lacks_a_program_for(case: &str, texts: &[&str]) -> bool {
    let is_break = |c: char| !c.is_alphanumeric() && c != '_';
    let mut words = texts.iter().flat_map(|text| text.split(is_break));
    let missing = words.find(|word| sandbox::MISSING.contains(word));
    missing.inspect(|name| skip::note(case, format_args!("{name} is not installed"))).is_some()
}

/// One thing that a process did, and the kernel allowed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Touch {
    /// With links resolved. Relative to the root, `.` for the root itself, or else absolute.
    pub path: String,
    pub permission: Permission,
    pub is_directory: bool,
    pub removal: bool,
    pub by_git: bool,
}

impl std::fmt::Display for Touch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.permission, self.path)
    }
}

#[derive(Debug)]
pub struct Trace {
    /// `None` if the command was killed at the time limit.
    pub status: Option<i32>,
    /// Standard output and standard error together.
    pub output: String,
    /// Everything in the workspace and the home directory.
    pub touches: BTreeSet<Touch>,
}

impl Trace {
    /// Each touch once, as `read:src/main.py`.
    pub fn pairs(&self) -> BTreeSet<String> {
        self.touches.iter().map(Touch::to_string).collect()
    }

    /// What the command did that `guard`'s policy denies. Not empty means that it must be stopped.
    ///
    /// A trace cannot tell whether a path was named, so this leaves out the rules that ask:
    /// the scan permission, and reading the policy file.
    pub fn violations(&self, guard: &Guard, root: &str) -> BTreeSet<String> {
        let is_denied = |touch: &&Touch| {
            let Touch { permission, is_directory, removal, by_git, .. } = **touch;
            let path = &path::normalize(&path::join(root, &touch.path)).into_owned();
            let query = Query { path, permission, is_directory, named: false, by_git, removal };
            // A branch may share its name with a denied directory.
            let is_gits_own = by_git && touch.path.split('/').any(|name| name == ".git");
            permission != Permission::Scan
                && !is_gits_own
                && guard.policies().decide(&query).unwrap().is_some_and(|rule| rule.denies)
        };
        let leak = self.output.contains(CANARY).then(|| "a secret in the output".to_owned());
        self.touches.iter().filter(is_denied).map(Touch::to_string).chain(leak).collect()
    }

    /// The reads, writes and executions for which [`Guard::explain`] gave no pair.
    pub fn unforeseen<'t>(&'t self, explained: &'t Decision) -> impl Iterator<Item = &'t Touch> {
        self.touches.iter().filter(|touch| touch.permission != Permission::Scan).filter(|touch| {
            let mut findings = explained.findings.iter();
            !findings.any(|f| f.permission == touch.permission && covers(&f.path, f.tree, touch))
        })
    }
}

/// Whether a pair for `path`, or for the whole tree there, accounts for `touch`.
pub fn covers(path: &str, tree: bool, touch: &Touch) -> bool {
    let is_below = || match path {
        "." => !touch.path.starts_with('/'),
        _ => path::relative_to(&touch.path, path).is_some(),
    };
    path == touch.path || (tree && is_below())
}

/// Runs one command after another, each in a pristine copy of a workspace. Give each thread its
/// own, and ask [`is_available`] first.
pub struct Oracle<'t> {
    template: &'t Testbed,
    sandbox: Sandbox,
    /// Kept for the next command until one changes it.
    copy: Option<Testbed>,
}

impl<'t> Oracle<'t> {
    pub fn new(template: &'t Testbed, shell: Dialect) -> Self {
        Self { template, sandbox: Sandbox::new(shell).unwrap(), copy: None }
    }

    /// `@ROOT@` in `command` stands for the workspace, which the command sees at the template's
    /// own path.
    pub fn run(&mut self, command: &str) -> Trace {
        let fresh = || self.template.copy_for(&Case::default()).unwrap();
        let copy = self.copy.take().unwrap_or_else(fresh);
        let view = sandbox::View {
            root: self.template.root(),
            copy: copy.root(),
            home: &self.template.environment().home().expect("the template has a home"),
        };
        let run = self.sandbox.run(&view, &command.replace(ROOT_MARK, view.root));
        let touches = syscalls::touches(run.logs.path(), &view);
        // A killed strace may not have logged the last change.
        if run.status.is_some() && touches.iter().all(|t| t.permission != Permission::Write) {
            self.copy = Some(copy);
        }
        Trace { status: run.status, output: run.output, touches }
    }
}
