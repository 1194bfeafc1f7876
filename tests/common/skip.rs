//! The one way to leave out a test or a case that this machine cannot run.

#![allow(dead_code, reason = "each test binary uses its own part of this module")]

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;

/// Says that `what` is left out of the running test. With `NO_SKIPS` set, the test fails instead.
#[track_caller]
pub fn note(what: impl Display, why: impl Display) {
    let thread = std::thread::current();
    let test = thread.name().map(|name| format!(" in {name}")).unwrap_or_default();
    let notice = format!("SKIPPED{test}: {what}, because {why}\n");
    assert!(std::env::var_os("NO_SKIPS").is_none(), "NO_SKIPS is set\n{notice}");
    // Unlike `eprintln!`, this is shown for a test that passes.
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
}

/// Fails a test that cannot do without `what`. `scripts/wine` counts it as skipped.
#[track_caller]
pub fn cannot_go_on(what: &str) -> ! {
    panic!("the test needs {what}")
}

/// Where a program is installed. If it is not, notes that what needs it is skipped.
#[track_caller]
pub fn unless_installed(program: &str) -> Option<PathBuf> {
    let found = which::which(program).ok();
    if found.is_none() {
        note(format_args!("what needs {program}"), "it is not installed");
    }
    found
}
