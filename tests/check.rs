//! `check`, `explain` and `lint`, run as a user runs them.

mod common;

use assert_cmd::cargo::cargo_bin_cmd;
use common::Sample;
use serde_json::{Value, json};

struct Ran {
    status: i32,
    out: String,
    errors: String,
}

impl Ran {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

fn run_with_input(sample: &Sample, args: &[&str], input: impl Into<Vec<u8>>) -> Ran {
    let mut command = cargo_bin_cmd!("shellfence");
    command.current_dir(&sample.root).env_clear().env("HOME", &sample.home);
    let output = command.args(args).write_stdin(input).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let status = output.status.code().unwrap();
    Ran { status, out: text(output.stdout), errors: text(output.stderr) }
}

fn run(sample: &Sample, args: &[&str]) -> Ran {
    run_with_input(sample, args, "")
}

/// The stretches of an explanation that are marked with `^`.
fn underlined(explanation: &str) -> Vec<&str> {
    let lines: Vec<_> = explanation.lines().collect();
    let marked =
        lines.windows(2).filter_map(|pair| pair[0].get(pair[1].find('^')?..=pair[1].rfind('^')?));
    marked.collect()
}

#[test]
fn the_exit_status_is_the_verdict() {
    let sample = Sample::new();
    for subcommand in ["check", "explain"] {
        let status = |command| run(&sample, &[subcommand, command]).status;
        assert_eq!(["cat README.md", "", "cat .env"].map(status), [0, 0, 1]);
        assert_eq!(status("echo Y2F0 | openssl enc -d -rc4 -k x | sh"), 3);
        assert_eq!(run(&sample, &[subcommand]).status, 2);
    }
    assert_eq!(run(&sample, &["check", "ls"]).out, "allow\n");
    assert!(run(&sample, &["check", "cat .env"]).out.contains("(.agentignore:1: .env)"));
}

#[test]
fn a_broken_policy_or_a_missing_directory_is_an_error() {
    let sample = Sample::new();
    let missing = run(&sample, &["check", "--root", "gone", "ls"]);
    assert!(missing.status == 2 && missing.errors.contains("gone"));
    sample.write(".agentignore", "\n!include gone");
    for args in [&["check", "ls"][..], &["explain", "ls"], &["lint"]] {
        let ran = run(&sample, args);
        assert!(ran.status == 2 && ran.errors.contains(".agentignore:2"), "{}", ran.errors);
    }
    let ran = run(&sample, &["check", "--json", "ls"]);
    assert_eq!((ran.status, &ran.json()["stop"]["cause"]), (2, &json!("policy")));
}

#[test]
fn having_no_policy_is_said() {
    let ran = run(&Sample::empty(), &["check", "cat .env"]);
    assert!(ran.status == 0 && ran.errors.contains("no policy"));
    assert_eq!(run(&Sample::empty(), &["lint"]).status, 2);
}

#[test]
fn root_and_cwd_say_where_the_command_runs() {
    let sample = Sample::new();
    sample.write("src/.agentignore", "*.py");
    let status = |args: &[&str]| run(&sample, &[&["check"], args].concat()).status;
    assert_eq!(status(&["--cwd", "private", "cat notes.txt"]), 1);
    assert_eq!(status(&["--cwd", "src", "cat main.py"]), 1);
    assert_eq!(status(&["--root", ".", "--cwd", "src", "cat main.py"]), 0);
    assert_eq!(status(&["--root", "src", "cat main.py"]), 1);
}

#[test]
fn a_dash_reads_standard_input() {
    let sample = Sample::new();
    let status = |input: Vec<u8>| run_with_input(&sample, &["check", "-"], input).status;
    let utf16 = "\u{FEFF}cat .env\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(["ls\ncat .env\n".into(), "cat .env\r\n".into(), utf16].map(status), [1; 3]);
    assert_eq!(status("ls\n".into()), 0);
    let oversized = run_with_input(&sample, &["check", "-"], " ".repeat((4 << 20) + 1));
    assert!(oversized.status == 1 && oversized.out.contains("4 MiB"));
}

#[test]
fn json_has_each_pair_with_its_span_and_rule() {
    let report = run(&Sample::new(), &["explain", "--json", "cat README.md .env"]).json();
    let findings = report["findings"].as_array().unwrap();
    let find = |path| findings.iter().find(|finding| finding["path"] == path).unwrap();
    assert_eq!(report["verdict"], "deny");
    assert_eq!(find(".env")["span"], json!({"start": 14, "end": 18}));
    assert_eq!(find(".env")["rule"]["line"], 1);
    assert_eq!(find("README.md")["rule"], Value::Null);
}

#[test]
fn explain_underlines_the_denied_word() {
    let sample = Sample::new();
    let ran = run(&sample, &["explain", "ls\ncat .env.example certs/server.pem > out"]);
    assert_eq!(underlined(&ran.out), ["certs/server.pem"]);
    for expected in ["2 | cat .env.example", ".agentignore:3: !.env.example", "write out"] {
        assert!(ran.out.contains(expected), "{}", ran.out);
    }
}

#[test]
fn control_characters_are_escaped_and_marks_stay_in_place() {
    let sample = Sample::new();
    let command = "cat\t'\x1b[2J\u{9b}\u{202e}\r' .env";
    let ran = run(&sample, &["explain", command]);
    assert_eq!(underlined(&ran.out), [".env"]);
    for out in [ran.out, run(&sample, &["explain", "--json", command]).out] {
        assert!(!out.contains(['\x1b', '\u{9b}', '\u{202e}', '\r', '\t']), "{out:?}");
    }
}

#[test]
fn the_explanation_of_a_long_line_grows_linearly() {
    let sample = Sample::new();
    let length = |count: usize| {
        let words: String = (0..count).map(|number| format!("é{number:05} ")).collect();
        let ran = run_with_input(&sample, &["explain", "-"], format!("cat {words}"));
        assert!(ran.out.contains(&format!("read é{:05}", count - 1)));
        ran.out.len()
    };
    assert!(length(1000) < 12 * length(100));
}

#[test]
fn lint_names_the_file_and_line() {
    let sample = Sample::new();
    assert_eq!(run(&sample, &["lint"]).status, 0);
    sample.write(".agentignore", "!include rules").write("rules", "a\n.env # \x1b[2J");
    let ran = run(&sample, &["lint"]);
    assert!(ran.out.starts_with("rules:2: second-reading: .env # \\u{1b}[2J\n"), "{}", ran.out);
    let remark = &run(&sample, &["lint", "--json"]).json()[0];
    assert_eq!((ran.status, &remark["file"], &remark["line"]), (1, &json!("rules"), &json!(2)));

    let ran = run(sample.write(".shellfence.toml", "allow = ['(']"), &["lint"]);
    assert!(ran.status == 2 && ran.errors.contains(".shellfence.toml:1"));
}
