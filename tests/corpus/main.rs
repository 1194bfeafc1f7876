//! `shellfence corpus`, as a user runs it, and the project's own cases.

#[path = "../common/mod.rs"]
mod common;

mod bench;
mod diff;
mod import;
#[cfg(unix)]
mod import_calls;
mod run;

use std::fs;
use std::path::Path;

use common::Sample;
use serde_json::Value;

struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Ran {
    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}{}", self.out, self.err))
    }
}

/// Runs `shellfence corpus ARGS` in the sample's home directory, which [`put`] writes to.
fn corpus(sample: &Sample, args: &str) -> Ran {
    shellfence(sample, &sample.home, &format!("corpus {args}"))
}

fn shellfence(sample: &Sample, directory: &Path, args: &str) -> Ran {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_shellfence"))
        .args(shell_words::split(args).unwrap())
        .current_dir(directory)
        .env("HOME", &sample.home)
        .env_remove("XDG_CONFIG_HOME")
        .env_remove("XDG_STATE_HOME")
        .env_remove("XDG_DATA_HOME")
        .env_remove("CLAUDE_CONFIG_DIR")
        .env_remove("CODEX_HOME")
        .env_remove("COPILOT_HOME")
        .env_remove("GEMINI_CLI_HOME")
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn put(sample: &Sample, name: &str, contents: impl AsRef<[u8]>) {
    let file = sample.home.join(name);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, contents).unwrap();
}

fn utf16(text: &str) -> Vec<u8> {
    "\u{FEFF}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

/// One field of each item of a list.
fn column<'v>(list: &'v Value, field: &str) -> Vec<&'v str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap_or("")).collect()
}

fn own_files() -> Vec<String> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    let files = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    files.map(|file| file.display().to_string()).filter(|file| file.ends_with(".jsonl")).collect()
}

#[test]
fn every_case_of_the_project_gets_its_verdict() {
    let ran =
        corpus(&Sample::empty(), &format!("run --show 200 {}", shell_words::join(own_files())));
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
}

#[test]
fn the_projects_cases_are_many_distinct_and_labelled() {
    let mut seen = std::collections::HashSet::new();
    for file in own_files() {
        for line in fs::read_to_string(&file).unwrap().lines() {
            let mut case: serde_json::Map<_, _> = serde_json::from_str(line).unwrap();
            let (expect, label) = (case.shift_remove("expect"), case.shift_remove("label"));
            assert!(expect.is_some(), "{file}: {line}");
            assert!(
                label.is_some_and(|l| l == "traced" || l == "model-labelled"),
                "{file}: {line}"
            );
            assert!(seen.insert(Value::from(case).to_string()), "{file} repeats {line}");
        }
    }
    assert!(seen.len() >= 1500, "{} cases", seen.len());
}
