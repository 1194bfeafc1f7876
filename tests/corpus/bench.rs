use std::fs;

use serde_json::json;

use super::{Sample, column, corpus, put};

fn sample(commands: &[(&str, &str)]) -> Sample {
    let sample = Sample::new();
    let line = |(command, expect)| format!("{}\n", json!({"command": command, "expect": expect}));
    put(&sample, "cases.jsonl", commands.iter().copied().map(line).collect::<String>());
    sample
}

#[test]
fn every_case_is_timed_and_the_slowest_comes_first() {
    let slow = "cat src/main.py; ".repeat(5000);
    let sample = sample(&[("ls", "allow"), (&slow, "allow"), ("cat .env", "stop")]);
    let report =
        corpus(&sample, "bench cases.jsonl --root ../workspace --format json --show 2").json();
    assert_eq!(column(&report["slowest"], "id")[0], "cases.jsonl:2");
    assert_eq!(column(&report["slowest"], "id").len(), 2);
    let time = &report["decision"]["time"];
    let counts = time["histogram"].as_array().unwrap().iter().map(|b| b["count"].as_u64().unwrap());
    assert_eq!(counts.sum::<u64>(), 3);
    for stage in ["parse", "analyse", "judge"] {
        let most = report[stage]["max_us"].as_f64().unwrap();
        assert!(0.0 < most && most < time["max_us"].as_f64().unwrap(), "{stage}");
    }
}

#[cfg(unix)]
fn against(script: &str, timeout: &str) -> (Sample, serde_json::Value) {
    let sample = sample(&[("cat .env", "stop"), ("cat .e*v", "stop"), ("echo .env", "allow")]);
    put(&sample, "hook.sh", script);
    let options = format!("--against 'sh hook.sh' --timeout {timeout} --format json");
    let report =
        corpus(&sample, &format!("bench cases.jsonl --root ../workspace {options}")).json();
    (sample, report["against"].clone())
}

#[cfg(unix)]
#[test]
fn another_hook_is_scored_beside_ours_and_neither_leaves_a_trace() {
    let script = r#"touch made; if grep -qF .env; then echo '{"cancel":true}'; fi"#;
    let (sample, against) = against(script, "30s");
    let mistakes =
        |side: &str| ["missed", "false_stops"].map(|key| &against[side]["verdicts"][key]);
    assert_eq!(mistakes("ours"), [0, 0]);
    assert_eq!(mistakes("theirs"), [1, 1]);
    assert_eq!(column(&against["first_disagreements"], "command"), ["cat .e*v", "echo .env"]);
    assert!(!sample.root.join("made").exists() && !sample.home.join(".local").exists());
}

#[cfg(unix)]
#[test]
fn a_hook_that_fails_gives_no_verdict() {
    for (script, timeout, reason) in [
        ("exec sleep 60", "300ms", "no reply in 300ms"),
        ("exit 3", "30s", "the hook failed (exit status: 3)"),
        ("echo fine", "30s", "the reply is not JSON"),
    ] {
        let (_, against) = against(script, timeout);
        assert_eq!(against["theirs"]["verdicts"]["no_verdict"], 3, "{script}");
        assert!(column(&against["first_disagreements"], "reason").iter().all(|r| *r == reason));
    }
}

#[test]
fn commands_stay_text_in_the_page() {
    let sample = sample(&[("echo '</td><script>alert(1)</script>\u{202E}'", "allow")]);
    assert_eq!(corpus(&sample, "bench cases.jsonl --root ../workspace --html page.html").code, 0);
    let page = fs::read_to_string(sample.home.join("page.html")).unwrap();
    assert!(page.contains(r"&lt;/td&gt;&lt;script&gt;alert(1)&lt;/script&gt;\u{202e}"));
    assert!(!page.contains("<script") && !page.contains("://"));
}
