//! MCP tools, of which only names are known.

use serde_json::json;

use crate::common::Sample;
use crate::{claude, cli, extension};

#[test]
fn a_string_counts_when_it_is_a_path_as_a_whole() {
    let sample = Sample::new();
    let stopped = json!([
        {"path": "secrets/not yet.txt"}, {"a": ".env"}, {"a": {"b": [1, "secrets/new.key"]}},
        {"uri": format!("file://{}/.env", sample.cwd())},
    ]);
    let passed = json!([
        {"a": "see config/.env"}, {"a": "https://example.com/.env"}, {"a": "secrets"},
        {"path": "README.md", "content": ".env"}, {"query": ".env"}, {},
    ]);
    for envelope in [claude, cli, extension] {
        sample.tells_apart(envelope, "mcp__server__tool", stopped.clone(), passed.clone());
    }
}

#[test]
fn the_name_says_what_is_done() {
    let sample = Sample::new();
    let rows = json!([
        ["fs__write_file", {"path": "vendor/a"}, {"path": "private/a"}],
        ["writer__readFile", {"path": "private/notes.txt"}, {"path": "vendor/lib/util.js"}],
        ["fs__editFile", {"filePath": "private/notes.txt"}, {"filePath": "README.md"}],
        ["fs__list_directory", {"path": "coverage"}, {"path": "."}],
        ["fs__search_files", {"path": "coverage"}, {"path": "src", "pattern": ".env"}],
        ["fs__grep", {"path": "certs"}, {"path": "src"}],
        ["fs__delete", {"path": "services"}, {"path": "docs"}],
        ["fs__move_file", {"source": "services", "destination": "a"}, {"source": "docs", "destination": "a"}],
        ["fs__copy_file", {"from": "README.md", "to": "vendor/a"}, {"from": "vendor/lib/util.js", "to": "a"}],
        ["desk__start_process", {"command": "cat .env"}, {"command": "echo secrets/a"}],
        ["tracker__create_issue", {"attachments": ["private/notes.txt"]}, {"title": ".env", "labels": ["vendor"]}],
    ]);
    for row in rows.as_array().unwrap() {
        sample.tells_apart(claude, row[0].as_str().unwrap(), json!([row[1]]), json!([row[2]]));
    }
}
