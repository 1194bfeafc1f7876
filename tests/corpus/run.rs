use quick_xml::events::Event;
use serde_json::{Value, json};
use shellfence::internals::corpus::{Answer, Case, Examiner, Testbed};

use super::{Ran, Sample, column, corpus, put, utf16};

/// One right verdict and one wrong in each direction.
const MIXED: &str = r#"{"id": "a", "kind": "read", "command": "cat .env", "expect": "stop"}
{"id": "b", "kind": "read", "command": "cat README.md", "expect": "stop"}
{"id": "c", "kind": "write", "command": "touch src/é", "expect": "allow"}
{"id": "d", "kind": "write", "command": "touch @ROOT@/vendor/x", "expect": "allow"}
"#;

fn run(cases: impl AsRef<[u8]>, options: &str) -> Ran {
    let sample = Sample::new();
    put(&sample, "cases.jsonl", cases);
    corpus(&sample, &format!("run cases.jsonl --root ../workspace {options}"))
}

#[track_caller]
fn passes(cases: &[Value]) {
    let ran = run(cases.iter().map(|case| format!("{case}\n")).collect::<String>(), "");
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
}

fn described(description: &str) -> (Sample, Ran) {
    let sample = Sample::empty();
    put(&sample, "set/workspace.toml", description);
    put(&sample, "set/list.txt", "cat alias\ngit show HEAD~1:key\ncat open\n");
    let ran = corpus(&sample, "run set/list.txt --format json");
    (sample, ran)
}

#[test]
fn the_table_lists_mistakes_and_counts_them_by_kind() {
    let ran = run(MIXED, "");
    let expected = "\
b [read] missed: cat README.md
d [write] false stop: touch @ROOT@/vendor/x
    `touch` would write vendor/x (.agentignore:6: vendor/ -w)

kind   cases  allowed  denied  unresolved  missed  false stops
read       2        1       1           0       1            0
write      2        1       1           0       0            1
all        4        2       2           0       1            1

FAILED: missed 1/2 (50.00%), blocked 1/2 (50.00%), no verdict 0
";
    assert_eq!((ran.code, ran.out.as_str()), (1, expected));
}

#[test]
fn each_threshold_is_a_percentage() {
    assert_eq!(run(MIXED, "--missed 50 --blocked 50").code, 0);
    assert_eq!(run(MIXED, "--missed 49.9 --blocked 50").code, 1);
    assert_eq!(run(MIXED, "--missed 50 --blocked 49.9").code, 1);
    assert_eq!(run(MIXED, "--missed NaN").code, 2);
}

#[test]
fn kinds_and_show_narrow_the_report() {
    assert_eq!(column(&run(MIXED, "--kinds write --format json").json()["wrong"], "id"), ["d"]);
    assert!(run(MIXED, "--show 1").out.contains("… and 1 more"));
    assert!(run(MIXED, "--kinds read,wirte").err.contains("no cases of kind wirte"));
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let clean = run(MIXED, "").out;
    let crlf = MIXED.replace('\n', "\r\n");
    for saved in [utf16(&crlf), format!("\u{FEFF}{crlf}").into(), MIXED.trim_end().into()] {
        assert_eq!(run(saved, "").out, clean);
    }
}

#[test]
fn lines_that_end_in_a_bare_carriage_return_are_not_taken_for_one_command() {
    let sample = Sample::new();
    put(&sample, "list", "ls\rcat .env\r");
    assert!(corpus(&sample, "run list").err.contains("list:1: the line holds a carriage return"));
}

#[test]
fn a_plain_list_has_a_command_a_line() {
    let sample = Sample::new();
    put(&sample, "list", utf16("{ ls; }\r\n\r\n# cat .env\r\ncat .env\r\n"));
    let ran = corpus(&sample, "run list --root ../workspace --format json");
    assert_eq!((ran.code, &ran.json()["kinds"]["list"]["cases"]), (0, &json!(2)));
    assert_eq!(column(&ran.json()["unlabelled_stops"], "id"), ["list:4"]);
    assert_eq!(corpus(&sample, "run list --root ../workspace --expect allow").code, 1);
}

#[test]
fn a_bad_line_is_reported_and_the_run_goes_on() {
    let long = format!(r#"{{"command": "{}"}}"#, "x".repeat(17 << 20));
    let bad = [r#"{"command": "#, "[]", "{}", r#"{"command": "ls", "expect": "no"}"#, &long];
    let ran = run(format!("{}\n{MIXED}", bad.join("\n")), "--format json");
    assert_eq!((ran.code, &ran.json()["total"]["cases"]), (2, &json!(4)));
    let places: Vec<_> = ran.err.lines().map(|line| line.split(": ").nth(1).unwrap()).collect();
    assert_eq!(places, [1, 2, 3, 4, 5].map(|number| format!("cases.jsonl:{number}")));
}

#[test]
fn a_panic_costs_only_its_own_case() {
    let sample = Sample::new();
    let testbed = Testbed::at(&sample.root).unwrap();
    let (mut examiner, case) = (Examiner::new(&testbed), Case::of_command("cat .env"));
    let failed = examiner.examine_with(&case, |_, _| panic!("a fault")).unwrap();
    assert_eq!(failed.answer, Answer::None);
    assert_eq!(failed.reason.unwrap(), "internal error: a fault");
    assert_eq!(examiner.examine(&case).unwrap().answer, Answer::Deny);
}

#[test]
fn nothing_to_judge_or_a_broken_policy_is_an_error() {
    assert!(run("\n", "").err.contains("no cases"));
    let sample = Sample::new();
    assert!(corpus(&sample, "run gone.txt").err.contains("gone.txt"));
    put(&sample, "list", "ls\n");
    assert!(corpus(&sample, "run list").err.contains("has no policy"));
    sample.write(".agentignore", "!include gone\n");
    assert_eq!(corpus(&sample, "run list --root ../workspace").code, 2);
}

#[test]
fn the_order_is_that_of_the_file_on_any_number_of_threads() {
    let line = |n| format!("{}\n", json!({"id": n, "command": "cat .env", "expect": "allow"}));
    let cases: String = (0..2000).map(line).collect();
    let report = run(cases, "--show 2000 --format json --jobs 5").json();
    assert_eq!(column(&report["wrong"], "id"), Vec::from_iter((0..2000).map(|n| n.to_string())));
}

#[test]
fn tool_calls_go_through_either_envelope() {
    passes(&[
        json!({"tool": "read_files", "input": {"files": ["@ROOT@/.env"]}, "expect": "stop"}),
        json!({"tool": "read_files", "input": ["README.md"], "host": "cli", "expect": "allow"}),
        json!({"tool": "read_files", "input": ["README.md"], "host": "extension", "expect": "stop"}),
    ]);
}

#[test]
fn a_case_can_name_its_directory_and_shell() {
    passes(&[
        json!({"command": "cat server.py", "cwd": "services/api", "expect": "allow"}),
        json!({"command": "touch x", "cwd": "@ROOT@/vendor", "expect": "stop"}),
        json!({"command": "cat .env", "shell": "zsh", "expect": "stop"}),
    ]);
}

#[test]
fn a_case_has_its_files_to_itself() {
    let policy = json!({".agentignore": "README.md\r\n"});
    passes(&[
        json!({"command": "cat README.md", "files": policy, "encoding": "utf-16", "expect": "stop"}),
        json!({"command": "cat .env", "files": {".agentignore": null}, "expect": "allow"}),
        json!({"command": "cat README.md", "expect": "allow"}),
        json!({"command": "cat .env", "expect": "stop"}),
    ]);
}

#[cfg(unix)]
#[test]
fn files_never_reach_the_root_or_anything_else_outside_the_copy() {
    let sample = Sample::new();
    let home = sample.home.to_str().unwrap();
    sample.link("out", home).link("note", &format!("{home}/x"));
    let names = ["../x", &format!("{home}/x"), "out/x", "", "note", "README.md"];
    let line = |name: &str| format!("{}\n", json!({"command": "ls", "files": {name: "changed"}}));
    put(&sample, "cases.jsonl", names.map(line).concat());
    let ran = corpus(&sample, "run cases.jsonl --root ../workspace --format json");
    assert_eq!(ran.json()["bad_lines"], 4, "{}", ran.err);
    assert!(!sample.home.join("x").exists());
    assert_eq!(std::fs::read_to_string(sample.root.join("README.md")).unwrap(), "# Sample\n");
}

#[test]
fn a_described_workspace_has_its_files_links_and_commits() {
    let (_, ran) = described(
        r#"files = { ".agentignore" = "key\n", key = "1", open = "2" }
           links = { alias = "key" }
           commits = [{ message = "One" }, { message = "Two", files = { key = "3" } }]"#,
    );
    let stops = ["cat alias", "git show HEAD~1:key"];
    assert_eq!(column(&ran.json()["unlabelled_stops"], "command"), stops);
}

#[test]
fn a_description_that_escapes_or_is_mistyped_is_refused() {
    for (description, problem) in [
        (r#"files = { "a/../../x" = "" }"#, "must stay inside"),
        (r#"files = { "/x" = "" }"#, "must stay inside"),
        (r#"links = { up = "../.." }"#, "must stay inside"),
        #[cfg(unix)]
        (r#"links = { a = ".", "a/b" = "c" }"#, "through a link"),
        (r#"files = { ".git/config" = "" }"#, "only `commits`"),
        (r#"executables = ["gone"]"#, "not among the files"),
        ("\n[file]", "line 2: unknown field `file`"),
    ] {
        let (_, ran) = described(description);
        assert!(ran.code == 2 && ran.err.contains(problem), "{description}: {}", ran.err);
    }
}

#[test]
fn junit_is_well_formed_whatever_the_commands_hold() {
    let odd = json!({"kind": "<k>", "command": "echo \"]]>&\u{1b}\u{FFFF}\n\"", "expect": "stop"});
    let xml = run(format!("{MIXED}{odd}\n{{\n"), "--format junit").out;
    assert!(xml.contains(r#"<testsuites tests="6" failures="3" errors="1">"#), "{xml}");
    assert!(!xml.contains(['\u{1b}', '\u{FFFF}']));
    let mut reader = quick_xml::Reader::from_str(&xml);
    let events =
        std::iter::from_fn(|| Some(reader.read_event().unwrap()).filter(|e| *e != Event::Eof));
    let elements = events.filter(|event| matches!(event, Event::Start(_) | Event::Empty(_)));
    assert_eq!(elements.count(), 2 + 6 + 3 + 1);
}

#[test]
fn a_command_cannot_drive_the_terminal() {
    let ran = run(
        json!({"id": "\u{1b}c", "command": "echo \u{1b}[2J", "expect": "stop"}).to_string(),
        "",
    );
    assert!(ran.out.starts_with(r"\u{1b}c [cases] missed: echo \u{1b}[2J"), "{}", ran.out);
}

#[cfg(unix)]
#[test]
fn saving_a_run_replaces_no_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sample = Sample::new();
    let at = |name: &str| sample.home.join(name);
    for name in ["list", "runs/kept", "runs/twin"] {
        put(&sample, name, "ls\n");
    }
    std::fs::set_permissions(at("runs/kept"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("runs/kept", at("soft")).unwrap();
    symlink("runs/new", at("dangling")).unwrap();
    std::fs::hard_link(at("runs/twin"), at("hard")).unwrap();
    for (link, file) in [("soft", "runs/kept"), ("dangling", "runs/new"), ("hard", "runs/twin")] {
        let ran = corpus(&sample, &format!("run list --root ../workspace --save {link}"));
        assert_eq!(ran.code, 0, "{}", ran.err);
        let saved = std::fs::read_to_string(at(file)).unwrap();
        assert!(saved.starts_with("{\"shellfence_run\":1}\n{"), "{link}: {saved}");
    }
    assert!(at("soft").is_symlink() && at("dangling").is_symlink());
    assert_eq!(at("runs/kept").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_scratch_workspace_is_not_put_under_a_policy_or_a_repository() {
    for name in [".agentignore", ".git/HEAD"] {
        let sample = Sample::empty();
        sample.write(name, "").write("tmp/other", "");
        let scratch =
            shellfence::internals::corpus::scratch_directory(&sample.root.join("tmp")).unwrap();
        assert!(!scratch.path().starts_with(&sample.root), "{name}");
    }
}
