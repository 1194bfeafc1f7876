use shellfence::internals::policy::{RemarkKind, lint};

use crate::{Loaded, absolute, load, try_load, with_policy};

/// Whether the file is usable, and whether it is settable.
fn uses(loaded: &Loaded, name: &str) -> (bool, bool) {
    let path = absolute(&loaded.root, name);
    (loaded.policies.is_usable(&path).unwrap(), loaded.policies.is_settable(&path).unwrap())
}

#[test]
fn the_directive_marks_files_and_lifts_nothing() {
    let policy =
        "!usable .env\n.env*\nkeys/\nvendor/ -w\n!usable keys/deploy\n!usable .agentignore";
    let loaded = load(&with_policy(policy));
    loaded.expect(&[(".env", "rwxs"), ("keys/deploy", "rwxs")]);
    for name in [".env", "api/.ENV", "keys/deploy"] {
        assert_eq!(uses(&loaded, name), (true, true), "{name}");
    }
    for name in [".env.local", "keys/.env", "keys/other", ".agentignore", "../.env"] {
        assert_eq!(uses(&loaded, name), (false, false), "{name}");
    }
    for name in ["vendor/.env", ".host/hooks/.env", ".git/.env"] {
        assert_eq!(uses(&loaded, name), (true, false), "{name}");
    }
}

#[test]
fn each_policy_that_denies_a_file_must_mark_it() {
    let sample = with_policy(".env");
    sample.write("api/.agentignore", ".env\n!usable .env");
    let loaded = try_load(&sample, &["api"], &[]).unwrap();
    assert_eq!(uses(&loaded, "api/.env"), (false, false));
    assert!(lint(&loaded.policies).iter().any(|it| it.message.contains("another policy")));
    let loaded =
        try_load(sample.write(".agentignore", ".env\n!usable .env"), &["api"], &[]).unwrap();
    assert_eq!((uses(&loaded, "api/.env"), lint(&loaded.policies)), ((true, true), vec![]));
}

#[test]
fn a_project_cannot_make_usable_what_the_user_denies() {
    let sample = with_policy("");
    sample.write(sample.home.join(".config/shellfence/agentignore"), ".env");
    sample.write(sample.home.join("app/.agentignore"), ".env*\n!usable .env*");
    let app = sample.home.join("app").to_str().unwrap().to_owned();
    let loaded = try_load(&sample, &[&app], &[]).unwrap();
    assert_eq!(uses(&loaded, &format!("{app}/.env")), (false, false));
    assert_eq!(uses(&loaded, &format!("{app}/.env.local")), (true, true));
}

#[test]
fn a_directive_that_marks_nothing_is_reported() {
    for line in ["", " .env -r", " .env # keys", " .env .env.local", " ~/.env", " .env.{a,b}"] {
        let remarks = lint(&load(&with_policy(format!(".env\n!usable{line}"))).policies);
        let found = Vec::from_iter(remarks.iter().map(|remark| (remark.line, remark.kind)));
        assert_eq!(found, [(2, RemarkKind::NoEffect)], "{line}");
    }
}
