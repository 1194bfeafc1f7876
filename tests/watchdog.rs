//! Whatever the code is doing, one reply is given and no child is left.
//!
//! No input is known to overrun, so each test runs this program again as a process that does.

use std::hint::black_box;
use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use shellfence::internals::model::limits::{self, PROCESS_BYTES};
use shellfence::internals::watchdog::{self, Overrun};

#[global_allocator]
static ALLOCATOR: watchdog::Allocator = watchdog::Allocator;

const SOON: Duration = Duration::from_secs(1);
const NEVER: Duration = Duration::from_secs(3600);
const STOPPED: u8 = 7;

fn reply(text: &str, exit_code: u8) {
    watchdog::claim_reply(exit_code);
    std::io::stderr().write_all(text.as_bytes()).unwrap();
}

fn watch(time: Duration) {
    watchdog::watch(time, |overrun| reply(&format!("{overrun:?}"), STOPPED));
}

/// Runs `work` in a process of its own, and gives that process's reply and exit code.
fn outcome(work: impl FnOnce()) -> (String, Option<i32>) {
    if std::env::var_os("IS_WATCHED").is_some() {
        work();
        std::process::exit(0);
    }
    let Output { status, stderr, .. } = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env("IS_WATCHED", "1")
        .stdin(Stdio::null())
        .output()
        .unwrap();
    (String::from_utf8(stderr).unwrap(), status.code())
}

#[track_caller]
fn is_stopped(overrun: Overrun, work: impl FnOnce()) {
    let watched = || {
        watch(if overrun == Overrun::Time { SOON } else { NEVER });
        work();
    };
    assert_eq!(outcome(watched), (format!("{overrun:?}"), Some(STOPPED.into())));
}

fn spin() {
    while black_box(true) {
        black_box(vec![0u8; 4000]);
    }
}

#[test]
fn a_loop_that_never_polls() {
    is_stopped(Overrun::Time, spin);
}

#[test]
fn one_huge_allocation() {
    is_stopped(Overrun::Memory, || drop(black_box(vec![0u8; PROCESS_BYTES])));
}

#[test]
fn many_allocations_on_another_thread() {
    let hoard = || black_box(Vec::from_iter((0..512).map(|_| Vec::<u8>::with_capacity(1 << 20))));
    is_stopped(Overrun::Memory, || drop(std::thread::spawn(hoard).join()));
}

#[test]
fn a_recursion_that_keeps_growing_its_stack() {
    fn descend(depth: usize) {
        limits::with_stack(depth, || {
            let frame = black_box([0u8; 32 << 10]);
            if depth < 20_000 {
                descend(depth + 1);
            }
            black_box(&frame);
        });
    }
    is_stopped(Overrun::Memory, || descend(0));
}

#[test]
fn memory_that_is_given_back_is_not_held_against_the_process() {
    let churn = || {
        watch(NEVER);
        for _ in 0..1000 {
            black_box(Vec::<u8>::with_capacity(1 << 20)).reserve(2 << 20);
        }
        reply("done", 0);
    };
    assert_eq!(outcome(churn), ("done".into(), Some(0)));
}

#[test]
fn a_stack_overflow() {
    fn descend(depth: usize) -> usize {
        if black_box(true) { black_box(descend(depth + 1)) } else { depth }
    }
    is_stopped(Overrun::Crash, || _ = descend(0));
}

#[test]
#[allow(unsafe_code, reason = "safe code has no such fault")]
fn a_bad_address() {
    let unmapped = std::ptr::without_provenance_mut::<u8>(black_box(16));
    is_stopped(Overrun::Crash, || unsafe { unmapped.write_volatile(1) });
}

#[test]
#[cfg_attr(windows, ignore = "Windows calls no handler for an abort")]
fn an_abort() {
    is_stopped(Overrun::Crash, || std::process::abort());
}

#[test]
fn a_hang_after_the_reply_adds_nothing_and_keeps_its_exit_code() {
    let hang = || {
        watch(SOON);
        reply("Time", STOPPED);
        spin();
    };
    // The two replies are alike, so that it does not matter which comes first.
    assert_eq!(outcome(hang), ("Time".into(), Some(STOPPED.into())));
}

#[test]
fn an_overrun_after_the_reply_adds_nothing_and_keeps_its_exit_code() {
    let overrun = || {
        watch(NEVER);
        reply("done", 3);
        black_box(vec![0u8; PROCESS_BYTES]);
    };
    assert_eq!(outcome(overrun), ("done".into(), Some(3)));
}

#[test]
fn last_words_that_hang_are_cut_short() {
    let hang = || {
        watchdog::watch(SOON, |_| {
            while black_box(true) {
                std::thread::sleep(NEVER);
            }
        });
        spin();
    };
    assert_eq!(outcome(hang), (String::new(), Some(2)));
}

#[cfg(unix)]
#[test]
fn a_child_that_is_waited_for_is_ended() {
    let wait = || {
        // It shares the reply's stream, so one that is left behind is heard.
        let script = "sleep 60 2>&-; echo left behind >&2";
        let mut command = Command::new("sh");
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.args(["-c", script]).spawn().unwrap();
        let _leash = watchdog::Leash::on(&child);
        watch(SOON);
        child.wait().unwrap();
        spin();
    };
    assert_eq!(outcome(wait), ("Time".into(), Some(STOPPED.into())));
}
