//! What git commands are stopped. `certs/server.pem` is committed; the other secrets are ignored.

#[path = "../common/mod.rs"]
mod common;

mod asking;
mod changing;
mod first_lines;
mod listing;
mod partial;
mod reading;
mod settings;
mod showing;
mod submodules;

use common::Sample;

/// Two commits: everything, then an edit of the README.
fn repository() -> Sample {
    let sample = Sample::committed();
    sample.write("README.md", "# Sample\nMore.\n").git(&["commit", "-qam", "Say more"]);
    sample
}

/// [`repository`] with an uncommitted change to one file.
fn with_change(file: &str) -> Sample {
    let sample = repository();
    sample.write(file, "TOKEN=hidden, and changed\n");
    sample
}

/// [`repository`] with a branch `other` that changes one file.
fn with_branch(file: &str, text: &str) -> Sample {
    let sample = repository();
    sample.git(&["checkout", "-qb", "other"]);
    sample.write(file, text).git(&["add", "-f", file]);
    sample.git(&["commit", "-qm", "Change"]);
    sample.git(&["checkout", "-q", "main"]);
    sample
}
