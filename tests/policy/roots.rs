use crate::common::Sample;
use crate::{absolute, load, try_load, with_policy};

#[test]
fn only_the_first_name_is_read() {
    let sample = Sample::empty();
    load(sample.write(".clineignore", "c")).expect(&[("c", "rwxs")]);
    load(sample.write(".dlineignore", "d")).expect(&[("c", ""), ("d", "rwxs")]);
    load(sample.write(".agentignore", "")).expect(&[("c", ""), ("d", "")]);
}

#[test]
fn a_nested_policy_never_lifts_a_rule() {
    let sample = with_policy(".env");
    sample.write("api/.agentignore", "!.env\n*.py");
    let cases = |py| [("api/.env", "rwxs"), ("api/a.py", py)];
    try_load(&sample, &["."], &["api"]).unwrap().expect(&cases(""));
    try_load(&sample, &[], &["."]).unwrap().expect(&cases(""));
    try_load(&sample, &[], &["api"]).unwrap().expect(&cases("rwxs"));
    try_load(&sample, &["api"], &["api"]).unwrap().expect(&cases("rwxs"));
}

#[test]
fn below_a_root_with_no_policy_the_working_directory_finds_one() {
    let sample = Sample::empty();
    sample.write("api/.agentignore", ".env");
    try_load(&sample, &["."], &["api"]).unwrap().expect(&[("api/.env", "rwxs")]);
    load(&sample).expect(&[("api/.env", "")]);
}

#[test]
fn an_endless_working_directory_still_finds_its_root() {
    let loaded = try_load(&with_policy(".env"), &[], &[&"a/".repeat(100_000)]).unwrap();
    loaded.expect(&[(".env", "rwxs")]);
}

#[test]
fn each_root_has_its_own_policy() {
    let sample = Sample::empty();
    sample.write("a/.agentignore", "x").write("b/.agentignore", "y").write("c/x", "");
    let loaded = try_load(&sample, &["b", "c", "a"], &[]).unwrap();
    loaded.expect(&[("a/x", "rwxs"), ("a/y", ""), ("b/y", "rwxs"), ("c/x", "")]);
    loaded.expect(&[("c/.host/settings.json", "w"), ("c/.git/config", "w")]);
    let roots: Vec<_> = loaded.policies.roots().collect();
    assert_eq!(roots, ["b", "a"].map(|name| absolute(&loaded.root, name)));
}

#[test]
fn a_path_outside_the_site_answers_to_its_own_ancestors() {
    let sample = with_policy("/keys/");
    let loaded = try_load(&sample, &[], &["../home"]).unwrap();
    loaded.expect(&[("../home/keys/a", ""), ("/dev/null", "")]);
    assert!(loaded.policies.is_empty());
    loaded.expect(&[("keys/a/b", "rwxs"), (".agentignore", "rw"), ("a", "")]);
    assert!(!loaded.may_remove("./") && !loaded.policies.is_empty());
}

#[test]
fn a_root_may_be_spelled_otherwise() {
    let sample = with_policy("/keys/");
    sample.link("../alias", "workspace").link("away", "../home");
    let loaded = try_load(&sample, &["../alias"], &[]).unwrap();
    for root in ["../alias", "../workspace", "../WorkSpace"] {
        loaded
            .expect(&[(&format!("{root}/keys/a"), "rwxs"), (&format!("{root}/.clineignore"), "w")]);
    }
    assert_eq!(loaded.policies.roots().collect::<Vec<_>>(), [sample.cwd()]);
    assert_eq!(try_load(&sample, &[], &["away"]).unwrap().policies.roots().count(), 1);
}

#[test]
fn a_linked_worktree_uses_its_main_checkouts_policy() {
    let sample = Sample::empty();
    sample.git(&["init", "-q"]);
    sample.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    sample.git(&["worktree", "add", "-q", "../linked"]);
    sample.git(&["worktree", "add", "-q", "trees/inner"]);
    sample.write(".agentignore", "!include rules").write("rules", "/keys/");
    let cases = [("../linked/keys/a", "rwxs"), ("../linked/.agentignore", "w"), ("rules", "w")];
    try_load(&sample, &["../linked"], &[]).unwrap().expect(&cases);
    load(&sample).expect(&cases);
    try_load(&sample, &["."], &["trees/inner"]).unwrap().expect(&[("trees/inner/keys/a", "rwxs")]);

    sample.write("../linked/.agentignore", "");
    try_load(&sample, &["../linked"], &[]).unwrap().expect(&[("../linked/keys/a", "")]);
}

#[test]
fn the_users_own_policy_is_rooted_at_home() {
    let sample = Sample::empty();
    sample.write("../home/.config/shellfence/agentignore", ".ssh/\n~/.aws/ -r");
    sample.write("../home/project/.agentignore", "!*\nx");
    load(&sample).expect(&[
        ("../home/.ssh/id", "rwxs"),
        ("../home/.aws/credentials", "r"),
        ("../home/project/.ssh/id", "rwxs"),
        ("../home/project/x", "rwxs"),
        ("../home/notes", ""),
        (".ssh/id", ""),
        (".host/settings.json", "w"),
        (".git/config", "w"),
    ]);
}
