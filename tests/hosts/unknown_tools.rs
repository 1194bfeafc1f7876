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
    check(&json!([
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
    ]));
}

fn check(rows: &serde_json::Value) {
    let sample = Sample::new();
    for row in rows.as_array().unwrap() {
        sample.tells_apart(claude, row[0].as_str().unwrap(), json!([row[1]]), json!([row[2]]));
    }
}

#[test]
fn a_verb_in_the_servers_name_decides_nothing() {
    let (read, write) = (json!({"path": "private/notes.txt"}), json!({"path": "vendor/a"}));
    check(&json!([
        ["mcp__list-tools__read_file", read, write],
        ["mcp_list-tools_read_file", read, write],
        ["write-tools-read_file", read, write],
        ["search_write_file", write, read],
        ["read/write_file", write, read],
        ["mcp__fs__find_and_replace", write, {"path": "README.md"}],
    ]));
}

#[test]
fn code_is_followed_in_its_language() {
    let code = |language, code| json!({"language": language, "code": code});
    let (shell, python) = (code("shell", "cat .env"), code("Python", "print(open('.env').read())"));
    let node = "console.log(require('fs').readFileSync('.env', 'utf8'))";
    check(&json!([
        ["mcp__a__execute", shell, code("shell", "echo .env >> .gitignore")],
        ["mcp__a__sandbox", python, code("python", "print('.env')")],
        ["mcp__a__run_code", code("typescript", node), code("sql", "select '.env")],
        ["mcp__a__run_code", code("ruby", "puts File.read('.env')"), code("go", "package main")],
        ["mcp__a__run_code", {"code": node}, {"code": "async (page) => page.goto('/.env')"}],
        ["mcp__a__executeCode", {"code": "if 1:\n  !cat .env"}, {"code": "%time x = 1\n!ls src"}],
        ["mcp__a__run_script", {"script": "cat .env"}, {"script": "tell app \"Finder\" to beep"}],
        ["mcp__a__run", {"command": "cat", "args": [".env"]}, {"command": "ls", "args": ["src"]}],
        ["mcp__a__run", {"command": "cat api.key", "cwd": "secrets"}, {"command": "ls", "cwd": "src"}],
        ["mcp__shell__format_code", {"path": ".env"}, shell],
        ["mcp__run__create_snippet", {"path": ".env"}, python],
    ]));
}

#[test]
fn a_search_of_contents_covers_the_project_unless_it_is_elsewhere() {
    check(&json!([
        ["mcp__a__search_for_pattern", {"substring_pattern": "KEY"}, {"substring_pattern": "KEY", "relative_path": "src"}],
        ["mcp__a__search_in_files_by_text", {"searchText": "KEY"}, {"searchText": "KEY", "fileMask": "*.rs"}],
        ["mcp__a__search_code", {"path": ".", "pattern": "KEY"}, {"query": "KEY"}],
        ["mcp__a__grep", {"pattern": "KEY"}, {"pattern": "KEY", "repo": "a/b"}],
        ["mcp__a__start_search", {"path": ".", "pattern": "KEY", "searchType": "content"}, {"path": "src", "pattern": "KEY"}],
    ]));
}
