//! The command that is offered for a host's own search finds what the search would have.

use serde_json::json;

use crate::claude;
use crate::common::Sample;

#[test]
fn an_offer_keeps_the_meaning_of_the_search() {
    let sample = Sample::empty();
    sample.write(".agentignore", "keys.*").write("keys.ts", "needle").write("keys.py", "needle");
    sample.write(".ci/a.ts", "NEEDLE\nnext\n").write("b.py", "needle\n");
    let search_path = std::env::var("PATH").unwrap();
    for (input, expected) in [
        (json!({"pattern": "needle", "-i": true, "glob": "*.{ts,js}"}), ".ci/a.ts\n"),
        (json!({"pattern": "needle", "type": "py", "output_mode": "content"}), "b.py:1:needle\n"),
        (
            json!({"pattern": "NEE+DLE", "output_mode": "content", "-A": 1}),
            ".ci/a.ts:1:NEEDLE\n.ci/a.ts-2-next\n",
        ),
    ] {
        // With no `rg` on the PATH, the offer is a `grep`.
        for known in ["", &search_path] {
            let payload = claude(&sample.cwd(), "Grep", input.clone()).to_string();
            let reason = sample.with_variable("PATH", known).answer(payload.as_bytes()).reason;
            let reason = reason.unwrap();
            let (_, command) = reason.split_once("This passes: ").expect(&reason);
            let output = sample.command("bash").args(["-c", command]).output().unwrap();
            let found = crate::text(&output.stdout).replace(&(sample.cwd() + "/"), "");
            assert_eq!(found.replace("./", ""), expected, "{command}");
        }
    }
}

#[test]
fn a_search_of_a_usable_file_is_offered_its_outline() {
    let sample = Sample::empty();
    sample.write(".agentignore", ".env\n!usable .env").write(".env", "PORT=80\nTOKEN=hidden\n");
    let input = json!({"pattern": "port", "path": ".env", "-i": true, "output_mode": "content"});
    let payload = claude(&sample.cwd(), "Grep", input).to_string();
    let answer = sample.shellfence(&["hook"], payload);
    let reply: serde_json::Value = serde_json::from_slice(&answer.stdout).unwrap();
    let reason = reply["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap();
    let (_, command) = reason.split_once("This passes: ").expect(reason);
    let output = sample.command("bash").args(["-c", command]).output().unwrap();
    assert_eq!(crate::text(&output.stdout), "1:PORT=80\n", "{command}");
}
