use std::fs;
use std::process::Command;

use shellfence::internals::workspace::git::is_top;

use crate::common::{Sample, skip};

#[test]
fn a_repository_is_what_git_takes_for_one() {
    let id = "1".repeat(40);
    let whole = ["objects", "refs"].as_slice();
    for (head, directories, expected) in [
        (None, [].as_slice(), false),
        (None, whole, false),
        (Some("ref: refs/heads/main\n"), &["refs"], false),
        (Some("main\n"), whole, false),
        (Some("ref: refs/heads/main\n"), whole, true),
        (Some(&*id), whole, true),
    ] {
        let sample = Sample::empty();
        for name in directories.iter().chain(&[""]) {
            fs::create_dir_all(sample.root.join(".git").join(name)).unwrap();
        }
        head.map(|text| sample.write(".git/HEAD", text));
        let mut git = Command::new("git");
        git.args(["rev-parse", "--resolve-git-dir", ".git"]).current_dir(&sample.root);
        let by_git = git.output().unwrap_or_else(|_| skip::cannot_go_on("git")).status.success();
        assert_eq!(
            (is_top(&sample.root), by_git),
            (expected, expected),
            "{head:?} {directories:?}"
        );
    }
}

#[test]
#[cfg_attr(windows, ignore = "there `init` needs the binary on the PATH")]
fn an_empty_git_directory_does_not_make_a_project() {
    let sample = Sample::empty();
    fs::create_dir(sample.root.join(".git")).unwrap();
    sample.write("app/a", "");
    let mut init = Command::new(env!("CARGO_BIN_EXE_shellfence"));
    init.args(["init", "--yes", "--host=cline"]).env_clear().env("HOME", &sample.home);
    let output = init.current_dir(sample.root.join("app")).output().unwrap();
    assert!(sample.root.join("app/.agentignore").exists(), "{output:?}");
    assert!(!sample.root.join(".agentignore").exists());
}
