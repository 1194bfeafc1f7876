//! Agents' transcripts.
//!
//! Each record says by its own shape which agent wrote it, so one reader serves them all.

use std::io;
use std::sync::LazyLock;
use std::time::SystemTime;

use regex::Regex;
use serde_json::{Value, json};

use super::{Entry, Found, Lines, file_tools, from_epoch, parse_time};
use crate::corpus::{Case, Envelope, Place, examiner};
use crate::model::call::{Action, Dialect};
use crate::model::environment::Environment;
use crate::model::path;

/// One JSON record a line. `cwd` holds until a record gives another.
pub(super) fn read_lines(
    lines: impl Lines,
    mut cwd: Option<String>,
    found: Found<'_>,
) -> io::Result<()> {
    for line in lines {
        let (place, line) = line?;
        if !line.trim_ascii().is_empty() {
            Reader { place, cwd: &mut cwd, time: None, call_id: None, found }.parse(&line);
        }
    }
    Ok(())
}

/// One JSON document: Cline's messages, an older Gemini CLI's session or OpenCode's export.
pub(super) fn read_document(json: &[u8], place: Place, mut cwd: Option<String>, found: Found<'_>) {
    Reader { place, cwd: &mut cwd, time: None, call_id: None, found }.parse(json);
}

/// The keys under which a record holds others. `data` has a Claude Code subagent's message.
const CONTAINERS: [&str; 8] =
    ["payload", "data", "$set", "message", "messages", "content", "items", "parts"];

struct Reader<'r> {
    place: Place,
    /// The session's directory, as last stated.
    cwd: &'r mut Option<String>,
    time: Option<SystemTime>,
    call_id: Option<String>,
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
            "tool.execution_start" => {
                let data = &record["data"];
                self.note_context(data);
                let tool = data["toolName"].as_str().unwrap_or_default();
                self.call(Envelope::Copilot, tool, &data["arguments"]);
            }
            "tool" => {
                let tool = record["tool"].as_str().unwrap_or_default();
                self.call(Envelope::OpenCode, tool, &record["state"]["input"]);
            }
            "gemini" => {
                for call in record["toolCalls"].as_array().into_iter().flatten() {
                    self.note_context(call);
                    let tool = call["name"].as_str().unwrap_or_default();
                    self.call(Envelope::Gemini, tool, &call["args"]);
                }
            }
            "text" => self.record(&record["text"], by_agent),
            // Cline's ui_messages.json marks a command that needs approval.
            "ask" | "say" if record["ask"] == "command" || record["say"] == "command" => {
                let text = record["text"].as_str().unwrap_or_default();
                self.emit(Envelope::Extension, text.trim_end_matches("REQ_APP"), None, None);
            }
            "function_call" => {
                let arguments = record["arguments"].as_str().map(serde_json::from_str);
                let arguments: Value = arguments.and_then(Result::ok).unwrap_or_default();
                if CODEX_SHELLS.contains(&name) {
                    self.codex(&arguments);
                } else {
                    self.call(Envelope::Codex, name, &arguments);
                }
            }
            "local_shell_call" => self.codex(&record["action"]),
            "custom_tool_call" if name == "exec" => {
                script_calls(record["input"].as_str().unwrap_or_default())
                    .for_each(|arguments| self.codex(&arguments));
            }
            "custom_tool_call" => self.call(Envelope::Codex, name, &record["input"]),
            // These quote or repeat other records.
            "tool_result" | "event_msg" | "compacted" => {}
            kind if kind.starts_with("tool.") || kind.starts_with("hook.") => {}
            _ => CONTAINERS.iter().for_each(|key| self.record(&record[key], by_agent)),
        }
    }

    fn note_context(&mut self, record: &Value) {
        let places = [&record["cwd"], &record["context"]["cwd"], &record["info"]["directory"]];
        if let Some(cwd) = places.into_iter().find_map(Value::as_str) {
            *self.cwd = Some(cwd.to_owned());
        }
        let written = record["timestamp"].as_str().and_then(parse_time);
        let counts = [&record["ts"], &record["info"]["time"]["created"]];
        let counted = || from_epoch(counts.into_iter().find_map(Value::as_u64)? / 1000);
        self.time = written.or_else(counted).or(self.time);
        let id = ["call_id", "toolCallId", "id"].iter().find_map(|key| record[key].as_str());
        self.call_id = id.map(str::to_owned);
    }

    /// Claude Code and Cline write the same record.
    fn tool_use(&mut self, name: &str, input: &Value) {
        let mut clines = [Envelope::Cli, Envelope::Extension].into_iter();
        match name {
            "run_commands" => self.run_commands(input),
            "execute_command" => self.call(Envelope::Extension, name, input),
            _ => {
                let host = clines.find(|&host| file_tools::is_file_tool(host, name));
                self.call(host.unwrap_or(Envelope::Claude), name, input);
            }
        }
    }

    fn call(&mut self, host: Envelope, tool: &str, input: &Value) {
        // Older versions of Copilot CLI write the arguments as a string of JSON.
        let embedded = input.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let input = embedded.as_ref().filter(|it| it.is_object()).unwrap_or(input);
        let shell = match tool {
            "Bash" | "bash" | "run_shell_command" | "execute_command" => Dialect::Bash,
            "PowerShell" | "powershell" => Dialect::PowerShell,
            // A call that was cut off before its arguments came never reached a hook.
            _ if tool.is_empty() || input.is_null() || *input == json!({}) => return,
            _ => {
                let is_kept = file_tools::is_file_tool(host, tool);
                let input = is_kept.then(|| file_tools::without_contents(host, tool, input));
                let case = Case {
                    tool: Some(tool.to_owned()),
                    input,
                    host: Some(host),
                    ..Case::default()
                };
                return self.give(host, case, None);
            }
        };
        let below = ["workdir", "dir_path", "directory"].iter().find_map(|key| input[key].as_str());
        self.emit(host, input["command"].as_str().unwrap_or_default(), Some(shell), below);
    }

    /// The hook's reader knows this tool's many shapes, and joins split here-documents.
    fn run_commands(&mut self, input: &Value) {
        let case = Case { input: Some(input.clone()), ..Case::default() };
        let read = examiner::through_hook(&case, "/", &Environment::Fixed([].into()));
        for step in read.into_iter().flat_map(|(_, call)| call.steps) {
            match step.action {
                Action::Shell { script, .. } => self.emit(Envelope::Cli, &script, None, None),
                Action::Spawn(argv) => {
                    self.emit(Envelope::Cli, &shell_words::join(argv), None, None)
                }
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
                self.emit(Envelope::Extension, command.trim(), None, None);
            }
            for tool in ["read_file", "write_to_file", "replace_in_file", "list_files"] {
                for call in text.split(&format!("<{tool}>")).skip(1) {
                    if let Some(file) = between(call, "<path>", "</path>") {
                        self.call(Envelope::Extension, tool, &json!({"path": file.trim()}));
                    }
                }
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
                self.emit(Envelope::Codex, script, shell, directory);
            }
            Some(Value::Array(words)) => {
                let argv: Vec<_> = words.iter().filter_map(Value::as_str).collect();
                match (argv.first().copied().and_then(dialect_of), &argv[..]) {
                    (Some(shell), [_, "-c" | "-lc" | "-Command", script]) => {
                        self.emit(Envelope::Codex, script, Some(shell), directory);
                    }
                    _ => self.emit(Envelope::Codex, &shell_words::join(argv), None, directory),
                }
            }
            _ => (self.found)(Err(self.place.bad("a shell call whose command is not a literal"))),
        }
    }

    fn emit(&mut self, host: Envelope, command: &str, shell: Option<Dialect>, below: Option<&str>) {
        if command.trim().is_empty() {
            return;
        }
        let shell = shell.filter(|&shell| shell != Dialect::Bash);
        // As each host is once `init` has set it up.
        let masked = match host {
            Envelope::Claude => shell.is_none(),
            Envelope::Codex | Envelope::Extension => false,
            Envelope::Cli | Envelope::Gemini | Envelope::Copilot | Envelope::OpenCode => true,
        };
        self.give(host, Case { shell, masked, ..Case::of_command(command) }, below);
    }

    fn give(&mut self, host: Envelope, case: Case, below: Option<&str>) {
        let cwd = match (self.cwd.as_deref(), below) {
            (Some(cwd), Some(below)) => {
                Some(path::join(&path::from_native(cwd), &path::from_native(below)))
            }
            (cwd, below) => cwd.or(below).map(str::to_owned),
        };
        let kind = match host {
            Envelope::Cli | Envelope::Extension => "cline",
            Envelope::Claude => "claude-code",
            Envelope::Codex => "codex",
            Envelope::Gemini => "gemini",
            Envelope::Copilot => "copilot",
            Envelope::OpenCode => "opencode",
        };
        let id = Some(self.place.to_string().into());
        let case = Case { id, kind: kind.to_owned(), cwd, ..case };
        (self.found)(Ok(Entry { case, time: self.time, call_id: self.call_id.clone() }));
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
