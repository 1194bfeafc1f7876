use shellfence::Permission;
use shellfence::internals::policy::{OnUnresolved, Settings};

use crate::common::Sample;
use crate::{absolute, load, try_load, with_policy};

/// Each case is a policy, a path, and the permissions denied on it.
#[track_caller]
fn expect(cases: &[(&str, &str, &str)]) {
    let sample = Sample::empty();
    for (policy, name, letters) in cases {
        sample.write(".agentignore", policy.replace("@ROOT@", &sample.cwd()));
        assert_eq!(load(&sample).denied(name), *letters, "{name} under {policy:?}");
    }
}

fn error_of(sample: &Sample) -> String {
    try_load(sample, &["."], &[]).err().expect("the policy is unusable").to_string()
}

#[test]
fn each_permission_has_its_own_list() {
    expect(&[
        (".env", "a/.env", "rwxs"),
        ("/.env", "a/.env", ""),
        ("docs/ -s -w", "docs/a", "ws"),
        ("*.md\n!guide.md -r", "guide.md", "wxs"),
        ("!guide.md\n*.md", "guide.md", "rwxs"),
        ("docs/\n!docs/guide.md", "docs/guide.md", "rwxs"),
        ("docs/*\n!docs/guide.md", "docs/guide.md", ""),
        ("*\n!*/\n!*.py", "src/main.py", ""),
        ("*\n!*/\n!*.py", "src/main.js", "rwxs"),
        ("*", "./", ""),
        ("out/", "out/", "rwxs"),
        ("out/", "out", ""),
        ("release notes -w", "release notes", "w"),
        (r"build\ -w", "build -w", "rwxs"),
        (r"build\ -w", "build", ""),
        ("*.{pem,key}", "a.{pem,key}", "rwxs"),
        ("*.{pem,key}", "a.pem", ""),
    ]);
}

#[test]
fn case_and_unicode_form_do_not_matter() {
    expect(&[
        (".ENV", ".env", "rwxs"),
        ("a/**/*.P?M", "A/b/c.pem", "rwxs"),
        ("[a-c]x", "BX", "rwxs"),
        ("caf\u{e9}/", "CAFE\u{301}/a", "rwxs"),
        ("cafe\u{301}*", "caf\u{e9}s", "rwxs"),
        ("caf\u{e9}/", "cafe/a", ""),
        ("secrets/", "\u{17f}ecrets/a", "rwxs"),
        ("ΚΛΕΙΔΙΆΣ", "κλειδιάς", "rwxs"),
    ]);
}

#[test]
fn a_slip_still_protects_what_it_means() {
    expect(&[
        (".env # keys", ".env", "rwxs"),
        (".env // keys", ".env", "rwxs"),
        ("docs/ -w # frozen", "docs/a", "w"),
        ("a#b", "a", ""),
        ("./secrets", "secrets/a", "rwxs"),
        ("./secrets", "src/secrets/a", ""),
        ("a//b", "a/b", "rwxs"),
        (r"src\data\tree.json", "src/data/tree.json", "rwxs"),
        (r".\keys\", "keys/a", "rwxs"),
        (r"certs\*.pem", "certs/a.pem", "rwxs"),
        (r"\*.env", "a/prod.env", "rwxs"),
        (r".env.\*", ".env.local", "rwxs"),
        (r"\#notes", "#notes", "rwxs"),
        ("a/ -q", "a/b", "rwxs"),
        ("a/ -R -w", "a/b", "rwxs"),
        ("a/ –w", "a/b", "rwxs"),
        ("\"my keys/\"", "my keys/a", "rwxs"),
        ("- `.env`", ".env", "rwxs"),
        (".env, *.pem", "a.pem", "rwxs"),
        ("@ROOT@/keys/", "keys/a", "rwxs"),
        ("app/[slug]/keys.ts", "app/[slug]/keys.ts", "rwxs"),
        ("a[b", "a[b", "rwxs"),
    ]);
}

#[test]
fn a_slip_never_lifts_anything() {
    expect(&[
        (".env*\n!.env.example # a sample", ".env.example", "rwxs"),
        ("*.md\n!./a.md", "a.md", "rwxs"),
        ("a*\n!a[b", "a[b", "rwxs"),
        ("./a.md\n!a.md", "a.md", ""),
    ]);
}

#[test]
fn files_as_people_save_them_read_the_same() {
    let clean = "# clés\n.env\nclé/ -r\n!.env -x";
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        let text = format!("\u{FEFF}{}\r\n", clean.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>()
    };
    let saved = [
        clean.into(),
        format!("\u{FEFF}{clean}").into(),
        clean.replace('\n', "\r").into(),
        clean.replace('\n', " \t\r\n\u{A0} ").into(),
        b"# cl\xe9s\n.env\ncl\xc3\xa9/ -r\n!.env -x".to_vec(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in saved {
        let loaded = load(&with_policy(&bytes));
        loaded.expect(&[(".env", "rws"), ("clé/a", "r")]);
        let rule = loaded.rule("clé/a", Permission::Read, |_| {}).unwrap();
        assert_eq!(rule.to_string(), ".agentignore:3: clé/ -r");
    }
}

#[test]
fn a_line_that_cannot_be_decoded_is_named() {
    let appended_by_powershell = b"a\n.\0e\0n\0v\0\r\0\n\0".as_slice();
    for bytes in [b"a\ncl\xe9/\n", appended_by_powershell] {
        assert!(
            error_of(&with_policy(bytes)).starts_with(".agentignore:2: this line is not UTF-8")
        );
    }
}

#[test]
fn a_file_in_two_encodings_is_refused() {
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16 = |text: &str| text.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>();
        for (before, added, after) in [
            ("a\r\n", ".env\r\n", ""),
            ("a\r\n", ".env\n", ""),
            ("a\r\n", "*.pem\n", ""),
            ("a\r\n", "clés\n", ""),
            ("a\r\n", ".env", ""),
            ("a\r\n", ".env\r\n", "b\r\n"),
            ("a\r\n# note", "\n.env\n", ""),
        ] {
            let bytes = [utf16("\u{FEFF}"), utf16(before), added.into(), utf16(after)].concat();
            let error = error_of(&with_policy(bytes));
            assert!(error.contains("UTF-16, but UTF-8 text was added at line 2"), "{error}");
        }
        let names = utf16("\u{FEFF}# 同上\n秘密/\nਪੰਜਾਬ\nключи\n上\n密钥");
        load(&with_policy(names)).expect(&[("秘密/a", "rwxs"), ("密钥", "rwxs")]);
    }
    assert!(error_of(&with_policy(b"a\n.\0e\0n\0v\0\r\0\n\0")).contains("PowerShell's `>>`"));
}

#[test]
fn includes_nest_in_place_and_tolerate_cycles() {
    let sample = with_policy("*.txt\n!include rules/a\n!b.key");
    sample.write("rules/a", "!a.txt\n!include /rules/b\n");
    sample.write("rules/b", "!include rules/a\n/*.key\n!include .agentignore");
    let loaded = load(&sample);
    loaded.expect(&[("a.txt", ""), ("a.key", "rwxs"), ("b.key", ""), ("rules/b", "w")]);
    let rule = loaded.rule("a.key", Permission::Read, |_| {}).unwrap();
    assert_eq!(rule.to_string(), "rules/b:2: /*.key");
}

#[test]
fn an_unusable_policy_names_its_file_and_line() {
    let sample = with_policy("a\n!include gone");
    assert!(error_of(&sample).starts_with(".agentignore:2: cannot include gone"));
    sample.write("gone/file", "");
    assert!(error_of(&sample).ends_with("not a regular file"));
    assert!(error_of(&with_policy("a".repeat(5000))).contains("over the limit"));

    let dangling = Sample::empty();
    dangling.link(".agentignore", "gone");
    assert!(error_of(&dangling).starts_with(".agentignore: cannot be read"));
}

#[test]
fn includes_that_double_at_each_level_are_refused() {
    let sample = with_policy("!include 0");
    for level in 0..40 {
        sample.write(level.to_string(), format!("!include {0}\n!include {0}", level + 1));
    }
    sample.write("40", "");
    assert!(error_of(&sample).ends_with("too many included files"));
}

#[test]
fn an_endless_path_is_still_decided() {
    let loaded = load(&with_policy("**/x/**/y?\n.env"));
    let deep = "a/".repeat(50_000);
    assert!(loaded.denies(&format!("{deep}.env"), Permission::Read, |_| {}));
    assert!(!loaded.denies(&format!("{deep}b"), Permission::Read, |_| {}));
}

#[test]
fn a_walk_is_needed_only_where_a_rule_can_reach() {
    let sample = with_policy("/config/prod/*.yml\n/keys/\n.env* -s");
    let policies = load(&sample).policies;
    let below = |name| policies.may_deny_below(&absolute(&sample.cwd(), name), Permission::Read);
    assert_eq!([".", "config", "Config/prod", "keys/a", ".."].map(below), [true; 5]);
    assert_eq!(["src", "config/dev", "config/prod/old", "con"].map(below), [false; 4]);
}

#[test]
fn settings_exempt_whole_commands_only() {
    let sample = Sample::empty();
    assert_eq!(Settings::load(&sample.cwd()).unwrap().unresolved, OnUnresolved::Ask);
    let text = "\u{FEFF}unresolved = 'deny'\r\nallow = ['source \\.env', 'a|b .*']\r\n";
    let settings = Settings::load(&sample.write(".shellfence.toml", text).cwd()).unwrap();
    assert_eq!(settings.unresolved, OnUnresolved::Deny);
    assert!(["source .env", "a", "b c"].iter().all(|command| settings.exempts(command)));
    assert!(!["source .env.local", "a b", "x b c"].iter().any(|command| settings.exempts(command)));
}

#[test]
fn bad_settings_name_their_line() {
    for text in ["\nallow = ['a)|(b']", "\nalow = []", "\nunresolved = 'maybe'", "\nallow = 'a'"] {
        let error = Settings::load(&Sample::empty().write(".shellfence.toml", text).cwd());
        assert_eq!(error.unwrap_err().file, ".shellfence.toml:2", "{text}");
    }
}

#[test]
fn no_text_makes_loading_or_linting_panic() {
    let pieces: Vec<_> = r#"a B é İ ẞ * ** ? [ ] [: :] [:x:] - ! ^ \ / . .. ~/ { , # " -r !relax"#
        .split(' ')
        .chain([" ", "\u{A0}", "\n", "\r", "\u{301}", "\u{FDD0}"])
        .collect();
    let (sample, mut rng) = (Sample::empty(), fastrand::Rng::with_seed(4));
    let mut text =
        |length| -> String { (0..length).map(|_| *rng.choice(&pieces).unwrap()).collect() };
    for _ in 0..500 {
        let policy = text(24);
        let loaded = load(sample.write(".agentignore", format!("{policy}\nlast")));
        shellfence::internals::policy::lint(&loaded.policies);
        shellfence::internals::setup::policy::rgignore::mirrored(
            &policy,
            &loaded.policies,
            &loaded.root,
        );
        loaded.denied(&policy.replace("..", "a"));
        assert_eq!(loaded.denied("last"), "rwxs", "{policy:?}");
    }
}
