//! Commands that go on into a submodule.

use crate::common::Sample;
use crate::repository;

/// A repository whose last commit adds the submodule `lib`, which has a key and a note.
fn with_submodule() -> Sample {
    let sample = repository();
    sample.write("lib/key.pem", "TOKEN=hidden\n").write("lib/note.txt", "A note\n");
    sample.git(&["-C", "lib", "init", "-q"]);
    sample.git(&["-C", "lib", "add", "-A"]);
    sample.git(&["-C", "lib", "commit", "-qm", "Start"]);
    sample.git(&["submodule", "add", "-q", "./lib", "lib"]);
    sample.git(&["submodule", "absorbgitdirs"]);
    sample.git(&["commit", "-qm", "Add lib"]);
    sample
}

const REACH_CHANGES: &[&str] = &[
    "git diff --submodule=diff",
    "git -c diff.submodule=diff diff HEAD lib",
    "git -c diff.submodule=diff status -vv",
    "git reset --hard --recurse-submodules",
    "git -c submodule.recurse reset --hard",
    "git reset --merge --recurse-submodules",
    "git -c submodule.recurse checkout -f",
    "git restore --recurse-submodules lib",
    "git submodule update --force",
];

#[test]
fn uncommitted_changes_are_shown_and_discarded_only_on_request() {
    let sample = with_submodule();
    sample.write("lib/note.txt", "Another note\n").allows(REACH_CHANGES);
    sample.write("lib/key.pem", "TOKEN=hidden, and changed\n").denies(REACH_CHANGES);
    sample.allows(&[
        "git diff; git diff --submodule; git reset --hard; git submodule update --init",
        "git -c diff.submodule=diff diff --submodule=log",
        "git -c diff.submodule=diff diff --ignore-submodules",
        "git -c diff.submodule=diff commit -am x",
        "git -c diff.submodule=diff add -A",
        "git -c diff.submodule=diff diff-files -p",
        "git -c submodule.recurse reset --hard --no-recurse-submodules",
    ]);
}

#[test]
fn commits_show_what_changed_in_a_submodule() {
    let sample = with_submodule();
    for file in ["lib/key.pem", "lib/note.txt"] {
        sample.write(file, "Changed\n").git(&["-C", "lib", "commit", "-qam", "Change"]);
        sample.git(&["commit", "-qam", "Update lib"]);
    }
    sample.allows(&["git log -p -3"]);
    sample.git(&["config", "diff.submodule", "diff"]);
    sample.allows(&["git show", "git diff HEAD~1"]);
    sample.denies(&["git show HEAD~1", "git show HEAD~2", "git log -p -2", "git diff HEAD~2 HEAD"]);
}

#[test]
fn searches_and_removals_reach_its_files() {
    let sample = with_submodule();
    sample.allows(&["git grep x lib", "git grep --recurse-submodules x HEAD -- lib/note.txt"]);
    sample.denies(&[
        "git -c submodule.recurse grep x lib",
        "git grep --recurse-submodules x HEAD -- lib",
        "git rm lib",
        "git submodule deinit --all",
    ]);
}
