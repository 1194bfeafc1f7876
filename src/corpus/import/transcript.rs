//! The transcripts of Claude Code, Codex and Cline.
//!
//! Each record says by its own shape which agent wrote it, so one reader serves all three.

use std::io;
use std::sync::LazyLock;
use std::time::SystemTime;

use regex::Regex;
use serde_json::{Value, json};

use super::{Entry, Found, Lines, from_epoch};
use crate::corpus::{Case, Place, examiner};
use crate::model::call::{Action, Dialect};
use crate::model::environment::Environment;
use crate::model::path;

/// One JSON record a line: Claude Code's sessions and Codex's rollouts.
pub(super) fn read_lines(lines: impl Lines, found: Found<'_>) -> io::Result<()> {
    let mut cwd = None;
    for line in lines {
        let (place, line) = line?;
        if !line.trim_ascii().is_empty() {
            Reader { place, cwd: &mut cwd, time: None, found }.parse(&line);
        }
    }
    Ok(())
}

/// One JSON document: Cline's messages.
pub(super) fn read_document(json: &[u8], place: Place, found: Found<'_>) {
    Reader { place, cwd: &mut None, time: None, found }.parse(json);
}

struct Reader<'r> {
    place: Place,
    /// The session's directory, as last stated.
    cwd: &'r mut Option<String>,
    time: Option<SystemTime>,
    found: Found<'r>,
}

impl Reader<'_> {
    fn parse(&mut self, json: &[u8]) {
        // JavaScript writes half a surrogate pair where it cuts a long output short.
        let parsed = serde_json::from_slice(json).or_else(|error| {
            serde_json::from_str(&without_lone_surrogates(json)).map_err(|_| error)
        });
        match parsed {
            Ok(record) => self.record(&record, true),
            Err(error) => (self.found)(Err(self.place.bad(error))),
        }
    }

    fn record(&mut self, record: &Value, by_agent: bool) {
        let by_agent = record["role"].as_str().map_or(by_agent, |role| role == "assistant");
        match record {
            Value::Array(items) => {
                return items.iter().for_each(|item| self.record(item, by_agent));
            }
            Value::String(text) => return self.cline_text(text, by_agent),
            Value::Object(_) => self.note_context(record),
            _ => return,
        }
        let name = record["name"].as_str().unwrap_or_default();
        match record["type"].as_str().unwrap_or_default() {
            "tool_use" => self.tool_use(name, &record["input"]),
            "text" => self.record(&record["text"], by_agent),
            // Cline's ui_messages.json marks a command that needs approval.
            "ask" | "say" if record["ask"] == "command" || record["say"] == "command" => {
                let text = record["text"].as_str().unwrap_or_default();
                self.emit("cline", text.trim_end_matches("REQ_APP"), None, None);
            }
            "function_call" if CODEX_SHELLS.contains(&name) => {
                let arguments = record["arguments"].as_str().map(serde_json::from_str);
                self.codex(&arguments.and_then(Result::ok).unwrap_or_default());
            }
            "local_shell_call" => self.codex(&record["action"]),
            "custom_tool_call" if name == "exec" => {
                script_calls(record["input"].as_str().unwrap_or_default())
                    .for_each(|arguments| self.codex(&arguments));
            }
            // These quote or repeat other records.
            "tool_result" | "event_msg" | "compacted" => {}
            _ => (["payload", "message", "messages", "content", "items"].iter())
                .for_each(|key| self.record(&record[key], by_agent)),
        }
    }

    fn note_context(&mut self, record: &Value) {
        if let Some(cwd) = record["cwd"].as_str() {
            *self.cwd = Some(cwd.to_owned());
        }
        let written = record["timestamp"].as_str().and_then(|t| humantime::parse_rfc3339(t).ok());
        let counted = || from_epoch(record["ts"].as_u64()? / 1000);
        self.time = written.or_else(counted).or(self.time);
    }

    fn tool_use(&mut self, name: &str, input: &Value) {
        let command = input["command"].as_str().unwrap_or_default();
        match name {
            "Bash" => self.emit("claude-code", command, None, None),
            "PowerShell" => self.emit("claude-code", command, Some(Dialect::PowerShell), None),
            "execute_command" => self.emit("cline", command, None, None),
            "run_commands" => self.run_commands(input),
            _ => {}
        }
    }

    /// The hook's reader knows this tool's many shapes, and joins split here-documents.
    fn run_commands(&mut self, input: &Value) {
        let case = Case { input: Some(input.clone()), ..Case::default() };
        let read = examiner::through_cline(&case, "/", &Environment::Fixed([].into()));
        for step in read.into_iter().flat_map(|(_, call)| call.steps) {
            match step.action {
                Action::Shell { script, .. } => self.emit("cline", &script, None, None),
                Action::Spawn(argv) => self.emit("cline", &shell_words::join(argv), None, None),
                _ => {}
            }
        }
    }

    /// Older Cline versions write tool calls as tags in the model's text, and tell the model
    /// its directory in the user's.
    fn cline_text(&mut self, text: &str, by_agent: bool) {
        if by_agent {
            for call in text.split("<execute_command>").skip(1) {
                let command = between(call, "<command>", "</command>").unwrap_or_default();
                self.emit("cline", command.trim(), None, None);
            }
        } else if let Some(cwd) = between(text, "# Current Working Directory (", ") Files") {
            *self.cwd = Some(cwd.to_owned());
        }
    }

    fn codex(&mut self, arguments: &Value) {
        let either = |keys: [&str; 2]| keys.map(|key| &arguments[key]).into_iter();
        let directory = either(["workdir", "working_directory"]).find_map(Value::as_str);
        match either(["cmd", "command"]).find(|command| !command.is_null()) {
            Some(Value::String(script)) => {
                let shell = arguments["shell"].as_str().and_then(dialect_of);
                self.emit("codex", script, shell, directory);
            }
            Some(Value::Array(words)) => {
                let argv: Vec<_> = words.iter().filter_map(Value::as_str).collect();
                match (argv.first().copied().and_then(dialect_of), &argv[..]) {
                    (Some(shell), [_, "-c" | "-lc" | "-Command", script]) => {
                        self.emit("codex", script, Some(shell), directory);
                    }
                    _ => self.emit("codex", &shell_words::join(argv), None, directory),
                }
            }
            _ => (self.found)(Err(self.place.bad("a shell call whose command is not a literal"))),
        }
    }

    fn emit(&mut self, kind: &str, command: &str, shell: Option<Dialect>, below: Option<&str>) {
        if command.trim().is_empty() {
            return;
        }
        let cwd = match (self.cwd.as_deref(), below) {
            (Some(cwd), Some(below)) => {
                Some(path::join(&path::from_native(cwd), &path::from_native(below)))
            }
            (cwd, below) => cwd.or(below).map(str::to_owned),
        };
        let id = Some(self.place.to_string().into());
        let shell = shell.filter(|&shell| shell != Dialect::Bash);
        let case = Case { id, kind: kind.to_owned(), shell, cwd, ..Case::of_command(command) };
        (self.found)(Ok(Entry { case, time: self.time }));
    }
}

const CODEX_SHELLS: [&str; 4] = ["exec_command", "shell_command", "shell", "container.exec"];

fn dialect_of(program: &str) -> Option<Dialect> {
    match program.rsplit(['/', '\\']).next()?.trim_end_matches(".exe") {
        "bash" | "sh" => Some(Dialect::Bash),
        "zsh" => Some(Dialect::Zsh),
        "pwsh" | "powershell" => Some(Dialect::PowerShell),
        _ => None,
    }
}

fn between<'t>(text: &'t str, open: &str, close: &str) -> Option<&'t str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

/// The literal arguments of each `tools.exec_command({…})` in a script of Codex's code mode.
fn script_calls(script: &str) -> impl Iterator<Item = Value> {
    const PATTERN: &str =
        r#"(?s)\b(cmd|workdir)["']?\s*:\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`\\]*`)\s*[,}]"#;
    static FIELD: LazyLock<Regex> = LazyLock::new(|| Regex::new(PATTERN).expect("it is valid"));
    script.split("tools.exec_command(").skip(1).map(|call| {
        let mut arguments = json!({});
        for (_, [key, literal]) in FIELD.captures_iter(call).map(|found| found.extract()) {
            if arguments[key].is_null() {
                arguments[key] = string_literal(literal).into();
            }
        }
        arguments
    })
}

fn string_literal(literal: &str) -> Option<String> {
    if literal.starts_with('`') {
        return (!literal.contains("${")).then(|| literal.trim_matches('`').to_owned());
    }
    jsonc_parser::parse_to_serde_value(literal, &Default::default()).ok()
}

fn without_lone_surrogates(json: &[u8]) -> String {
    const PATTERN: &str = r"(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.";
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(PATTERN).expect("it is valid"));
    let mend =
        |found: &regex::Captures<'_>| found.get(1).map_or(&found[0], |_| "\u{FFFD}").to_owned();
    ESCAPE.replace_all(&String::from_utf8_lossy(json), mend).into_owned()
}
