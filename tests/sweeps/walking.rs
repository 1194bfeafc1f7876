use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;
use std::time::Duration;

use shellfence::{Dialect, Verdict};

use crate::common::Sample;

#[test]
fn loops_and_pipes_do_not_hold_a_walk_up() {
    let sample = Sample::new();
    sample.link("src/again", ".").link("src/a", "b").link("src/b", "a").link("src/gone", "nowhere");
    let pipes = ["src/pipe", "src/.ignore"].map(|name| sample.root.join(name));
    assert!(Command::new("mkfifo").args(pipes).status().unwrap().success());
    sample.allows(&["grep -R x src", "rg -L -l x src | xargs wc", "find -L src -exec wc {} +"]);
    sample.link("src/up", "..").denies(&["grep -R x src"]);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "the file system takes only UTF-8")]
fn names_need_not_be_utf8() {
    let sample = Sample::new();
    sample.write(OsStr::from_bytes(b"odd/caf\xe9/\xff.pem"), "");
    sample.denies(&["grep -r x odd", "rg x odd", "find odd -type f | xargs cat"]);
    sample.allows(&["grep -r --exclude='*.pem' x odd"]);
}

#[test]
fn a_sweep_from_above_reaches_the_workspace() {
    let sample = Sample::new();
    sample.denies(&["grep -r x ..", "tar c ..", "find .. -name server.pem | xargs cat"]);
    sample.allows(&[
        "grep -r --include='*.py' x ..",
        "grep -r --exclude-dir=workspace x ..",
        "grep -r x ~",
    ]);
}

#[test]
fn another_project_keeps_its_own_rules() {
    let sample = Sample::new();
    let other = sample.home.join("projects/other");
    fs::create_dir_all(other.join("sub")).unwrap();
    fs::write(other.join(".agentignore"), "token\n").unwrap();
    fs::write(other.join("sub/token"), "").unwrap();
    sample.denies(&["grep -r x ~/projects", "grep -r x ~/projects/other/sub"]);
    sample.allows(&["grep -r --exclude=token x ~/projects"]);
}

#[test]
fn another_project_is_found_however_much_comes_first() {
    let sample = Sample::new();
    for number in 0..300 {
        for file in 0..17 {
            sample.write(format!("../a/{number}/{file}"), "");
        }
    }
    sample.write("../a/z/.agentignore", "token\n").write("../a/z/sub/token", "");
    sample.write("../b/file", "").link("../b/link", "../a/z/sub");
    sample.denies(&[
        "grep -r x ../a",
        "grep -r --exclude-dir=workspace x ..",
        "grep -R x ../b",
        "rg x ../a",
        "tar c ../a",
        "cp -r ../a ../copy",
        "rm -r ../a",
        "find ../a -name token | xargs cat",
        "find ../a -name token -exec cat {} +",
    ]);
    sample.allows(&[
        "grep -r --exclude=token x ../a",
        "grep -r x ../b",
        "find ../a -name 1 | xargs wc",
    ]);
}

#[test]
fn a_rule_on_a_link_covers_what_is_reached_through_it() {
    let sample = Sample::empty();
    sample.write(".agentignore", "/current/*.json\n").write("v1/a.json", "").link("current", "v1");
    sample.denies(&["grep -r x current", "grep -R x ."]);
    sample.allows(&["grep -r x ."]);
}

#[test]
fn a_walk_that_runs_out_of_time_is_denied() {
    let sample = Sample::new();
    for number in 0..200 {
        sample.write(format!("src/{number}"), "");
    }
    let guard = sample.guard().with_time_limit(Duration::ZERO);
    assert_eq!(guard.decide(&sample.call("grep -r x src", Dialect::Bash)).verdict, Verdict::Deny);
}
