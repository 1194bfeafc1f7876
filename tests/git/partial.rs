//! Objects that are not here yet: those that a partial clone lacks, and those that a call fetches.

use std::fs;

use crate::common::Sample;
use crate::repository;

/// A clone with `filter`, whose last two commits change the key and then the README.
fn cloned(filter: &str) -> Sample {
    let sample = repository();
    for file in ["certs/server.pem", "README.md"] {
        sample.write(file, format!("A new {file}\n")).git(&["commit", "-qam", "Change"]);
    }
    sample.git(&["config", "uploadpack.allowFilter", "true"]);
    let origin = sample.home.join("origin");
    fs::rename(&sample.root, &origin).unwrap();
    fs::create_dir(&sample.root).unwrap();
    let url = format!("file://{}", origin.display());
    sample.git(&["clone", "-q", &format!("--filter={filter}"), &url, "."]);
    sample
}

#[test]
fn trees_that_are_not_fetched_may_hold_anything() {
    let sample = cloned("tree:0");
    sample.cannot_resolve(&[
        "git show HEAD~1",
        "git log -p",
        "git grep TOKEN HEAD~2",
        "git grep TOKEN HEAD~2:certs",
        "git diff HEAD~2 HEAD",
        "git archive HEAD~2",
        "git show $(git rev-list -1 HEAD -- certs)",
    ]);
    sample.allows(&["git diff", "git add -A", "git show missing", "git log --raw"]);
    // The step that the message offers.
    sample.git(&["log", "--raw"]);
    sample.allows(&["git show HEAD"]);
    sample.denies(&["git show HEAD~1"]);
}

#[test]
fn a_blob_that_is_not_fetched_is_known_by_its_path() {
    let sample = cloned("blob:none");
    let id = |name| sample.git(&["rev-parse", name]).trim().to_owned();
    let (key, readme) = (id("HEAD~2:certs/server.pem"), id("HEAD~3:README.md"));
    sample.denies(&[
        &format!("git show {key}"),
        &format!("git cat-file -p {key}"),
        &format!("git cat-file -e {key}; git show {}", &key[..8]),
        "git log -p",
    ]);
    sample.cannot_resolve(&[&format!("git log -p {}", "1234567890".repeat(4))]);
    sample.allows(&[
        &format!("git cat-file -p {readme}"),
        &format!("git show {}", id("HEAD")),
        "git log -p --follow -- README.md",
        "git diff HEAD~1; git diff HEAD~3...HEAD~2; git grep x HEAD~2 -- src",
        "git checkout HEAD~3; git switch missing; git show missing; git stash; git reset --hard",
    ]);
}

#[test]
fn what_the_call_fetches_may_change_any_tracked_file() {
    let sample = cloned("blob:none");
    sample.cannot_resolve(&[
        "git fetch && git diff HEAD origin/main",
        "git fetch origin pull/1/head:pr && git log -p main..pr",
        "git remote update; git log -p ..@{u}",
        "git pull && git show",
    ]);
    sample.allows(&[
        "git diff HEAD origin/main; git fetch",
        "git fetch && git diff HEAD origin/main -- src && git diff --stat origin/main",
        "git fetch && git show HEAD && git diff && git rebase origin/main",
        "git pull && git log --oneline && git diff HEAD",
    ]);
    sample.git(&["rm", "-q", "certs/server.pem"]);
    sample.allows(&["git fetch && git diff HEAD origin/main"]);
}
