//! `shellfence log`.

use std::fs;

use serde_json::json;
use shellfence::internals::Journal;

use crate::common::Sample;
use crate::{cli, text};

fn call(sample: &Sample, command: &str) -> String {
    let payload = cli(&sample.cwd(), "run_commands", json!([command])).to_string();
    text(&sample.shellfence(&["hook"], payload).stdout).to_owned()
}

#[test]
fn the_log_has_reasons_and_no_contents() {
    let sample = Sample::new();
    call(&sample, "cat README.md");
    assert_eq!(text(&sample.shellfence(&["log"], "").stdout), "No call has been stopped.\n");
    call(&sample, "echo hunter2 > 'vendor/\x1b[2J'");
    call(&sample, "grep -r hunter2 certs");
    let log = sample.shellfence(&["log"], "").stdout;
    assert!(
        text(&log).contains("would write vendor/\\u{1b}[2J")
            && text(&log).contains("certs/server.pem")
    );
    assert!(!text(&log).contains("hunter2") && !log.contains(&0x1b));
    assert_eq!(
        text(&sample.shellfence(&["log", "--json", "-n", "1"], "").stdout).lines().count(),
        1
    );
}

#[test]
fn concurrent_hooks_keep_the_log_whole_and_bounded() {
    let sample = Sample::new();
    let mut answer = sample.answer(cli, "read_files", json!(".env"));
    answer.reason = Some("x".repeat(5000));
    let journal = Journal::of(&sample.environment()).unwrap();
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| (0..500).for_each(|_| journal.record(&answer, "/").unwrap()));
        }
    });
    let files = fs::read_dir(sample.home.join(".local/state/shellfence")).unwrap();
    let kept: String =
        files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert!((256 << 10..600 << 10).contains(&kept.len()), "{}", kept.len());
    assert_eq!(journal.entries().unwrap().len(), kept.lines().count());
}

#[cfg(unix)]
#[test]
fn the_log_is_private_and_cannot_change_a_verdict() {
    use std::os::unix::fs::PermissionsExt;
    let sample = Sample::new();
    let denied = call(&sample, "cat .env");
    let log = sample.home.join(".local/state/shellfence/log.jsonl");
    assert_eq!(log.metadata().unwrap().permissions().mode() & 0o077, 0);
    fs::remove_file(&log).unwrap();
    sample.program("mkfifo").arg(&log).assert().success();
    assert_eq!(call(&sample, "cat .env"), denied);
    fs::remove_dir_all(sample.home.join(".local")).unwrap();
    fs::write(sample.home.join(".local"), "").unwrap();
    assert_eq!(call(&sample, "cat .env"), denied);
    assert_eq!(call(&sample, "ls"), "{\"cancel\":false}\n");
}
