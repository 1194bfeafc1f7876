//! The real hook, when the watchdog has to answer for it.

use std::io::Write;
use std::process::{Child, Command, Output, Stdio};

use serde_json::{Value, json};

use crate::common::{Sample, write_program};
use crate::other_hosts::gemini;
use crate::{BINARY, claude, text};

/// Starts the hook and sends `payload`, but never its end.
fn waiting(sample: &Sample, host: &str, payload: &str) -> Child {
    let mut hook = Command::new(BINARY);
    hook.args(["hook", "--host", host]).current_dir(&sample.root);
    hook.env_clear().env("HOME", &sample.home);
    let mut hook =
        hook.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // This is more than a pipe holds, so the hook is reading by the time that it has been written.
    let padded = payload.to_owned() + &" ".repeat(2 << 20);
    hook.stdin.as_mut().unwrap().write_all(padded.as_bytes()).unwrap();
    hook
}

fn output(mut hook: Child) -> Output {
    let _still_open = hook.stdin.take();
    hook.wait_with_output().unwrap()
}

/// The reason in Gemini CLI's deny, which must be all that was printed.
#[track_caller]
fn reason(output: &Output) -> String {
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(reply["decision"], "deny");
    reply["reason"].as_str().unwrap().to_owned()
}

#[test]
fn input_that_never_ends_is_denied_in_its_senders_format_and_logged() {
    let sample = Sample::new();
    let payload = gemini(&sample.cwd(), "glob", json!({})).to_string();
    let hooks = [("gemini", ""), ("claude", &*payload), ("windsurf", "")];
    let [expected, detected, windsurf] =
        hooks.map(|(host, payload)| waiting(&sample, host, payload)).map(output);
    assert!(reason(&expected).contains("time limit") && reason(&detected).contains("time limit"));
    assert!(windsurf.status.code() == Some(2) && text(&windsurf.stderr).contains("time limit"));
    assert_eq!(text(&sample.shellfence(&["log"], "").stdout).matches("time limit").count(), 3);
}

#[test]
fn with_no_arguments_a_first_byte_that_never_comes_is_denied() {
    let sample = Sample::new();
    let start = |input: Stdio| {
        let mut bare = Command::new(BINARY);
        bare.current_dir(&sample.root).env_clear().env("HOME", &sample.home);
        bare.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let silent = output(start(Stdio::piped()));
    assert!(text(&silent.stdout).contains("time limit"), "{silent:?}");
    let empty = output(start(Stdio::null()));
    assert!(empty.status.code() == Some(2) && text(&empty.stderr).contains("Usage:"), "{empty:?}");
}

#[test]
fn a_crash_is_a_deny() {
    let sample = Sample::new();
    for signal in ["SEGV", "BUS", "ABRT", "ILL"] {
        let hook = waiting(&sample, "gemini", "");
        sample.program("sh").args(["-c", &format!("kill -{signal} {}", hook.id())]).unwrap();
        assert!(reason(&output(hook)).contains("internal error"), "{signal}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn memory_that_the_system_refuses_is_a_deny() {
    let sample = Sample::new();
    let payload = gemini(&sample.cwd(), "glob", json!({"pattern": "a".repeat(15 << 20)}));
    let mut limited = sample.program("sh");
    limited.args(["-c", "ulimit -d 12000; exec \"$0\" hook", BINARY]);
    let output = limited.write_stdin(payload.to_string()).output().unwrap();
    assert!(reason(&output).contains("memory limit"));
}

#[test]
fn an_overrun_while_git_runs_ends_git() {
    let sample = Sample::committed();
    // With an extension that only git knows, the guard has to ask it.
    sample.git(&["config", "extensions.noop", "true"]);
    // Once it has been read from, this git rings the alarm early.
    let script = "#!/bin/sh\necho $$ > \"${0%/*}/pid\"\nyes | head -c 100000\nkill -ALRM $PPID\nexec sleep 60";
    let git = sample.home.join("git");
    write_program(&git, script);
    let search_path = format!("{}:{}", sample.home.display(), std::env::var("PATH").unwrap());
    let payload = claude(&sample.cwd(), "Bash", json!({"command": "git show HEAD"})).to_string();
    let runs: [(&[&str], _, _); 3] = [
        (&["hook"], 0, "\"permissionDecision\":\"deny\""),
        (&["check", "git show HEAD"], 1, "deny\n"),
        (&["explain", "--json", "git show HEAD"], 1, "\"verdict\":\"deny\""),
    ];
    for (args, code, verdict) in runs {
        let mut guard = sample.program(BINARY);
        let output =
            guard.args(args).env("PATH", &search_path).write_stdin(&*payload).output().unwrap();
        let printed = text(&output.stdout);
        assert!(printed.contains(verdict) && printed.contains("time limit"), "{output:?}");
        assert_eq!(output.status.code(), Some(code));
        let pid = std::fs::read_to_string(sample.home.join("pid")).unwrap();
        sample.program("sh").args(["-c", &format!("kill -0 {pid}")]).assert().failure();
    }
}

/// A static program crashes when glibc loads a name service, as each of these functions does.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn the_binary_asks_no_name_service() {
    let Some(nm) = crate::common::skip::unless_installed("nm") else { return };
    let imports =
        Command::new(nm).args(["--dynamic", "--undefined-only", BINARY]).output().unwrap();
    let imports = text(&imports.stdout);
    assert!(imports.contains(" malloc"), "{imports}");
    let families = "getpw getgr getsp getlogin initgroups getaddrinfo getnameinfo gethostby getserv \
        getproto glob wordexp dlopen";
    for family in families.split(' ') {
        assert!(!imports.contains(&format!(" {family}")), "{family} in\n{imports}");
    }
}
