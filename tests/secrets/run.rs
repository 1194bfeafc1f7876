//! `shellfence run` and `shellfence mask`, as processes.
#![cfg(unix)]

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use crate::common::Sample;

const BINARY: &str = env!("CARGO_BIN_EXE_shellfence");
const VALUE: &str = "q7Zk2VxN9pLw4RtY8bHs3JdF6mCa";

fn project() -> Sample {
    let sample = Sample::empty();
    sample.write(".agentignore", ".env*\n").write(".env", format!("API_KEY={VALUE}\n"));
    sample
}

fn shellfence(sample: &Sample, arguments: &[&str]) -> Command {
    let mut command = sample.command(BINARY);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn start(sample: &Sample, script: &str) -> Child {
    shellfence(sample, &["run", "-c", script]).spawn().unwrap()
}

/// The exit code, stdout and stderr.
fn outcome(child: Child) -> (Option<i32>, String, String) {
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

/// Blocks until the child has printed that much.
fn expect_output(child: &mut Child, expected: &str) {
    let mut shown = vec![0; expected.len()];
    child.stdout.as_mut().unwrap().read_exact(&mut shown).unwrap();
    assert_eq!(String::from_utf8_lossy(&shown), expected);
}

fn type_in(child: &mut Child, text: &str) {
    child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
}

#[test]
fn both_streams_are_masked_and_the_status_kept() {
    let sample = project();
    let child = start(&sample, ". ./.env; echo out $API_KEY; printf %s $API_KEY >&2; exit 7");
    let expected = (Some(7), "out <masked:API_KEY>\n".into(), "<masked:API_KEY>".into());
    assert_eq!(outcome(child), expected);
}

#[test]
fn a_command_needs_no_dashes_and_no_policy() {
    let sample = Sample::empty();
    let child = shellfence(&sample, &["run", "echo", "-n", "hi"]).spawn().unwrap();
    assert_eq!(outcome(child), (Some(0), "hi".into(), String::new()));
    let (code, _, error) = outcome(shellfence(&sample, &["run", "--", "./none"]).spawn().unwrap());
    assert_eq!(code, Some(127));
    assert!(error.contains("cannot run ./none"), "{error}");
}

#[test]
fn a_prompt_appears_before_its_answer() {
    let sample = project();
    let mut child = start(&sample, "printf 'Press q'; read key; echo \" got $key\"");
    expect_output(&mut child, "Press q");
    type_in(&mut child, "x\n");
    assert_eq!(outcome(child).1, " got x\n");
}

#[test]
fn a_value_split_over_two_writes_is_masked() {
    let sample = project();
    let mut child = shellfence(&sample, &["mask"]).spawn().unwrap();
    type_in(&mut child, &format!("a {}", &VALUE[..9]));
    expect_output(&mut child, "a ");
    type_in(&mut child, &VALUE[9..]);
    assert_eq!(outcome(child), (Some(0), "<masked:API_KEY>".into(), String::new()));
}

#[test]
fn signals_pass_both_ways() {
    let sample = project();
    assert_eq!(start(&sample, "kill -TERM $$").wait().unwrap().signal(), Some(15));

    let script = "trap 'echo caught; exit 3' INT TERM; echo ready; while :; do sleep 0.05; done";
    let mut child = start(&sample, script);
    expect_output(&mut child, "ready\n");
    let kill = format!("kill -TERM {}", child.id());
    assert!(sample.command("sh").args(["-c", &kill]).status().unwrap().success());
    assert_eq!(outcome(child), (Some(3), "caught\n".into(), String::new()));
}

#[test]
fn a_closed_pipe_ends_the_command() {
    let sample = project();
    let mut child = shellfence(&sample, &["run", "--", "yes"]).spawn().unwrap();
    expect_output(&mut child, "y\n");
    child.stdout = None;
    assert_eq!(child.wait().unwrap().signal(), Some(13));
}

#[test]
fn a_background_child_neither_holds_it_up_nor_escapes() {
    let sample = project();
    let mut child = start(&sample, "exec 3<&0; (read go <&3; cat .env) & echo started");
    let mut stdin = child.stdin.take().unwrap();
    assert!(child.wait().unwrap().success());
    stdin.write_all(b"go\n").unwrap();
    assert_eq!(outcome(child).1, "started\nAPI_KEY=<masked:API_KEY>\n");
}

#[test]
fn streams_that_share_a_file_keep_their_order() {
    let sample = project();
    let log = File::create(sample.root.join("log")).unwrap();
    let script = "for n in $(seq 200); do echo out; echo err >&2; done";
    let mut command = shellfence(&sample, &["run", "--", "sh", "-c", script]);
    command.stdout(log.try_clone().unwrap()).stderr(log).status().unwrap();
    assert_eq!(fs::read_to_string(sample.root.join("log")).unwrap(), "out\nerr\n".repeat(200));
}

#[test]
fn a_value_written_meanwhile_is_masked_and_so_is_the_old_one() {
    let sample = project();
    let script = "echo start; read new; . ./.env; echo NEW_TOKEN=$new >.env; echo $new $API_KEY";
    let mut child = start(&sample, script);
    expect_output(&mut child, "start\n");
    type_in(&mut child, "Xw3Pn8Gk5Tz1Bv6Rq9Lm\n");
    assert_eq!(outcome(child).1, "<masked:NEW_TOKEN> <masked:API_KEY>\n");
}

#[test]
fn the_values_of_a_project_that_the_command_names_are_masked() {
    let sample = project();
    sample.write("../other/.agentignore", ".env\n");
    sample.write("../other/.env", "OTHER_TOKEN=Xw3Pn8Gk5Tz1Bv6Rq9Lm\n");
    for load in ["cd ../other && . ./.env", ". ../other/.env"] {
        let child = start(&sample, &format!("{load}; echo $OTHER_TOKEN"));
        assert_eq!(outcome(child).1, "<masked:OTHER_TOKEN>\n");
    }
}

#[test]
fn output_is_withheld_if_the_values_cannot_be_collected() {
    let sample = project();
    sample.write(".agentignore", "!include missing\n");
    for arguments in [&["run", "--", "cat"][..], &["mask"]] {
        let mut child = shellfence(&sample, arguments).spawn().unwrap();
        type_in(&mut child, VALUE);
        let (code, output, error) = outcome(child);
        assert_eq!((code, output.as_str()), (Some(2), ""));
        assert!(error.contains("withheld") && error.contains("missing"), "{error}");
    }
}
