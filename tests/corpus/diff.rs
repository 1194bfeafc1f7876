use std::fs;

use super::{Sample, column, corpus, put};

fn sample() -> Sample {
    let sample = Sample::new();
    put(&sample, "list", "cat .env\ncat docs/guide.md\nls\n");
    put(&sample, "draft", "docs/\n");
    sample
}

#[test]
fn a_draft_policy_is_compared_with_the_workspaces_own() {
    let ran = corpus(&sample(), "diff list --root ../workspace --new draft");
    let expected = "\
list:1 [list] deny → allow: cat .env
    `cat` would read .env (.agentignore:1: .env)
list:2 [list] allow → deny: cat docs/guide.md
    `cat` would read docs/guide.md (draft:1: docs/)

rule                  newly stopped  newly allowed
.agentignore:1: .env              0              1
draft:1: docs/                    1              0

2 of 3 verdicts change: 1 newly stopped, 1 newly allowed
";
    assert_eq!((ran.code, ran.out.as_str()), (1, expected));
}

#[test]
fn two_policies_are_compared_with_each_other() {
    let sample = sample();
    put(&sample, "stricter", "docs/\n.env\n");
    let ran =
        corpus(&sample, "diff list --root ../workspace --old draft --new stricter --format json");
    assert_eq!(column(&ran.json()["changes"], "command"), ["cat .env"]);
    assert_eq!(corpus(&sample, "diff list --root ../workspace --old draft --new draft").code, 0);
    assert!(corpus(&sample, "diff list --new gone").err.contains("gone"));
}

#[test]
fn a_saved_run_is_compared_with_today() {
    let sample = sample();
    corpus(&sample, "run list --root ../workspace --save saved");
    assert_eq!(corpus(&sample, "diff saved --root ../workspace").code, 0);
    sample.write(".agentignore", ".env\n*.md\n");
    let diff = corpus(&sample, "diff saved --root ../workspace --format json").json();
    assert_eq!(column(&diff["changes"], "command"), ["cat docs/guide.md"]);
    assert_eq!(column(&diff["changes"], "after"), ["deny"]);
}

#[test]
fn what_is_not_a_saved_run_of_this_version_is_refused() {
    let sample = sample();
    put(&sample, "saved", "{\"shellfence_run\": 2}\n{\"command\": \"ls\"}\n");
    assert!(corpus(&sample, "diff saved").err.contains("a saved run of version 2"));
    assert!(corpus(&sample, "diff list").err.contains("corpus run --save"));
}

#[test]
fn saving_never_replaces_an_input_or_a_good_run_with_a_failed_one() {
    let sample = sample();
    assert_eq!(corpus(&sample, "run list --save ./list").code, 2);
    assert_eq!(corpus(&sample, "run list --kinds none --save draft").code, 2);
    let read = |name| fs::read_to_string(sample.home.join(name)).unwrap();
    assert_eq!((read("list").lines().count(), read("draft").as_str()), (3, "docs/\n"));
}

#[test]
fn a_large_directory_is_copied_for_a_case_only_if_it_was_named() {
    let sample = sample();
    put(&sample, "saved", r#"{"command": "ls", "files": {"a": ""}, "verdict": "allow"}"#);
    assert_eq!(corpus(&sample, "diff saved").code, 0);
    put(&sample, "large", vec![0; 17 << 20]);
    let ran = corpus(&sample, "diff saved saved");
    assert_eq!((ran.code, ran.err.matches("name a workspace with --workspace").count()), (2, 1));
    assert_eq!(corpus(&sample, "diff saved --root .").code, 0);
    assert_eq!(corpus(&sample, "run list").code, 0);
}
