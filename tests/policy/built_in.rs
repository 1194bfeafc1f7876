use shellfence::Permission::{Read, Write};
use shellfence::internals::model::path;

use crate::common::Sample;
use crate::{absolute, load, with_policy};

#[test]
fn the_guard_cannot_be_switched_off() {
    let binary = path::from_os(&std::env::current_exe().unwrap());
    load(&with_policy("!*\n!.git/ -w")).expect(&[
        (".agentignore", "rw"),
        (".AgentIgnore", "rw"),
        (".dlineignore", "w"),
        (".clineignore", "w"),
        (".shellfence.toml", "w"),
        (".host/hooks/new", "w"),
        (".HOST/settings.json", "w"),
        (".host/notes.md", ""),
        ("src/.agentignore", ""),
        (".agentignore.bak", ""),
        ("../home/.host/hooks/new", "w"),
        ("../home/.config/shellfence/agentignore", "w"),
        ("../home/.local/state/shellfence/log", "w"),
        ("../home/.bashrc", ""),
        (&binary, "w"),
    ]);
}

#[test]
fn with_no_policy_nothing_is_denied() {
    let loaded = load(&Sample::empty());
    loaded.expect(&[(".agentignore", ""), (".git/config", ""), ("../home/.host/hooks/a", "")]);
    assert!(loaded.policies.is_empty());
    assert!(!load(&with_policy("")).policies.is_empty());
}

#[test]
fn the_policy_is_unreadable_only_when_named() {
    let loaded = load(&with_policy(""));
    assert!(!loaded.denies(".agentignore", Read, |query| query.named = false));
    assert!(!loaded.denies(".agentignore", Read, |query| query.by_git = true));
    assert!(loaded.denies(".agentignore", Write, |query| query.by_git = true));
    load(Sample::empty().write(".clineignore", "")).expect(&[(".clineignore", "w")]);
}

#[test]
fn only_git_changes_dot_git() {
    let loaded = load(&with_policy(""));
    loaded.expect(&[(".git", "w"), (".GIT/config", "w"), ("a/.git/b", "w"), (".github/a", "")]);
    loaded.expect(&[(".git/index.lock", "w")]);
    let guests = [".git/tool/a", ".git/tool/", "a/.git/tool/b/c", ".git/PR_BODY.md"];
    loaded.expect(&guests.map(|name| (name, "")));
    let own = [".git/Hooks/a.md", ".git/info/", ".git/commondir/", ".git/new", ".git/a/.git/b/c"];
    loaded.expect(&own.map(|name| (name, "w")));
    assert!(!loaded.denies(".git/index", Write, |query| query.by_git = true));
    assert!(loaded.may_remove(".git/index.lock"));
    assert!(!loaded.may_remove("a/.git/"));
    assert!(loaded.may_sweep_away("a/.git/") && loaded.may_sweep_away("a/.git/HEAD"));
    assert!(!loaded.may_sweep_away(".git/"));
}

#[test]
fn a_directory_that_holds_a_guard_file_cannot_be_removed() {
    let sample = with_policy("!include rules/deep/a");
    sample.write("rules/deep/a", "").write("src/a", "");
    assert!(load(&sample).may_remove(".host/"));
    let loaded = load(sample.write(".host/settings.json", "{}"));
    assert_eq!([".host/", "rules/", "./", "../"].map(|name| loaded.may_remove(name)), [false; 4]);
    assert!(loaded.may_remove("src/"));
    loaded.expect(&[(".host/", ""), ("rules/", "")]);
}

#[test]
fn a_link_protects_its_target() {
    let sample = Sample::empty();
    sample.write("shared/rules", "").write("scripts/hook.sh", "").write("tools/host/hooks/a", "");
    sample.link("shared/current", "rules").link(".agentignore", "shared/current");
    sample.link(".host", "tools/host").link(".host/hooks/b", "../../../scripts/hook.sh");
    sample.link(".host/settings.json", "../../unwritten.json");
    let loaded = load(&sample);
    loaded.expect(&[
        ("shared/rules", "rw"),
        ("shared/current", "w"),
        ("tools/host/hooks/a", "w"),
        ("scripts/hook.sh", "w"),
        ("unwritten.json", "w"),
        ("scripts/other.sh", ""),
    ]);
    assert!(!loaded.may_remove(".host"));
    let is_guard_file = |name| loaded.policies.is_guard_file(&absolute(&loaded.root, name));
    assert_eq!(["scripts/hook.sh", ".git/config", "a"].map(is_guard_file), [true, false, false]);
}

#[test]
fn a_guard_file_is_named_literally() {
    let sample = with_policy("!include [a]{b,c}/É !d");
    let loaded = load(sample.write("[a]{b,c}/É !d", ""));
    loaded.expect(&[("[a]{b,c}/É !d", "w"), ("[A]{b,c}/é !d", "w"), ("ab/É !d", "")]);
}

#[test]
fn a_built_in_rule_decides_before_any_line() {
    let sample = with_policy("hooks/\n");
    let loaded = crate::try_load(sample.write("inner/a", ""), &[".", "inner"], &[]).unwrap();
    let is_built_in =
        |name, permission| loaded.rule(name, permission, |_| {}).unwrap().is_built_in();
    assert!(is_built_in("inner/.host/hooks/a", Write));
    assert!(!is_built_in("inner/.host/hooks/a", Read));
    assert!(!is_built_in("hooks/a", Write));
}
