//! The hosts' file tools, and what is kept of their input: never a file's contents.

use serde_json::{Value, json};

use crate::corpus::Envelope;

/// The keys that say where a tool looks, and for what. Any other text is dropped.
const KEPT_KEYS: &[&str] = &[
    "absolute_path",
    "absolutePath",
    "dir_path",
    "directory",
    "exclude",
    "exclude_pattern",
    "file_filtering_options",
    "file_path",
    "file_paths",
    "file_pattern",
    "filePath",
    "files",
    "glob",
    "include",
    "include_pattern",
    "notebook_path",
    "output_mode",
    "path",
    "paths",
    "pattern",
    "queries",
    "regex",
    "type",
];

/// The lines of a patch that name its files.
const PATCH_HEADERS: [&str; 6] =
    ["Begin Patch", "End Patch", "Add File: ", "Update File: ", "Delete File: ", "Move to: "];

pub(super) fn is_file_tool(host: Envelope, tool: &str) -> bool {
    let tools = match host {
        Envelope::Claude => "Read Write Edit MultiEdit NotebookRead NotebookEdit Grep Glob LS",
        Envelope::Codex => "apply_patch view_image",
        Envelope::Gemini => {
            "read_file read_many_files write_file replace list_directory glob grep_search \
             search_file_content"
        }
        Envelope::Copilot => "view create edit str_replace_editor apply_patch grep rg glob",
        Envelope::OpenCode => "read write edit multiedit apply_patch patch grep glob list",
        Envelope::Cli => "read_files editor apply_patch search_codebase",
        Envelope::Extension => {
            "read_file write_to_file replace_in_file list_files search_files \
             list_code_definition_names"
        }
    };
    tools.split(' ').any(|known| known == tool)
}

pub(super) fn without_contents(host: Envelope, tool: &str, input: &Value) -> Value {
    if tool.ends_with("patch") {
        let mut texts = ["input", "patch", "patchText"].iter().map(|key| &input[key]);
        let patch = input.as_str().or_else(|| texts.find_map(Value::as_str)).unwrap_or_default();
        let key = if host == Envelope::OpenCode { "patchText" } else { "input" };
        return json!({ key: headers_of(patch) });
    }
    let Some(fields) = input.as_object() else {
        // Cline's readers also take a bare path or query, or a list of them.
        let is_bare = matches!(tool, "read_files" | "search_codebase");
        return if is_bare { input.clone() } else { json!({}) };
    };
    let kept = fields.iter().filter_map(|(key, value)| {
        let value = match (key.as_str(), value) {
            (_, Value::Bool(_) | Value::Number(_)) => value.clone(),
            // These two tell an edit from a write.
            ("old_text", Value::String(text)) if !text.is_empty() => "…".into(),
            ("command", _) if tool == "str_replace_editor" => value.clone(),
            (key, _) => KEPT_KEYS.contains(&key).then(|| value.clone())?,
        };
        Some((key.clone(), value))
    });
    Value::Object(kept.collect())
}

fn headers_of(patch: &str) -> String {
    let is_header = |line: &&str| {
        let rest = line.strip_prefix("*** ").unwrap_or_default();
        PATCH_HEADERS.iter().any(|header| rest.starts_with(header))
    };
    Vec::from_iter(patch.trim().lines().filter(is_header)).join("\n")
}
