//! One tool call, with the verdict that it should get.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Answer;
use crate::model::call::Dialect;
use crate::model::path;

/// Stands for the workspace's absolute path in a case's `command`, `input` and `cwd`.
pub const ROOT_MARK: &str = "@ROOT@";

/// A call is stopped if it is denied or unresolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Expectation {
    Allow,
    Stop,
}

/// Whose payload carries the call. The first two are Cline's hook runners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Envelope {
    Cli,
    Extension,
    Claude,
    Codex,
    Gemini,
    Copilot,
    OpenCode,
}

impl Envelope {
    fn is_clines(self) -> bool {
        matches!(self, Self::Cli | Self::Extension)
    }
}

/// One line of a corpus. Other fields are ignored, so a corpus can carry its own notes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Case {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Value>,
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shell: Option<Dialect>,
    /// Where `command` runs: absolute, or relative to the root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<Envelope>,
    /// The host masks what the call prints, so it may load a usable file.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub masked: bool,
    /// Written to a copy of the workspace first. `None` removes a file.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<Expectation>,
    /// How `expect` was arrived at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// In a saved run, what the guard said then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Answer>,
}

impl Case {
    pub fn of_command(command: impl Into<String>) -> Self {
        Self { command: Some(command.into()), ..Self::default() }
    }

    pub(super) fn from_json(line: &[u8]) -> Result<Self, String> {
        if !line.trim_ascii_start().starts_with(b"{") {
            return Err("expected a JSON object on one line".to_owned());
        }
        let case: Self = serde_json::from_slice(line)
            .map_err(|error| error.to_string().replace(" at line 1 column ", " at column "))?;
        match (&case.command, &case.tool, &case.input) {
            (_, None, _) if case.host.is_some_and(|host| !host.is_clines()) => {
                Err("a case for that `host` needs `tool` and `input`".to_owned())
            }
            (Some(_), None, None) | (None, Some(_), _) | (None, None, Some(_)) => Ok(case),
            (Some(_), ..) => {
                Err("a case has `command`, or `tool` and `input`, not both".to_owned())
            }
            (None, None, None) => Err("a case needs `command`, or `tool` and `input`".to_owned()),
        }
    }

    pub fn tool(&self) -> &str {
        self.tool.as_deref().unwrap_or("run_commands")
    }

    /// The command, or the tool with its input.
    pub fn text(&self) -> Cow<'_, str> {
        match &self.command {
            Some(command) => command.into(),
            None => {
                format!("{} {}", self.tool(), self.input.as_ref().unwrap_or(&Value::Null)).into()
            }
        }
    }

    /// The absolute directory in which the call is made.
    pub fn directory(&self, root: &str) -> String {
        match &self.cwd {
            Some(cwd) => {
                let cwd = cwd.replace(ROOT_MARK, root);
                path::normalize(&path::join(root, &path::from_native(&cwd))).into_owned()
            }
            None => root.to_owned(),
        }
    }

    /// What the host would send to its hook for this call.
    pub fn payload(&self, root: &str) -> String {
        let mut input = match &self.command {
            Some(command) => json!({ "commands": [command] }),
            None => self.input.clone().unwrap_or_default(),
        };
        each_text(&mut input, &mut |text| *text = text.replace(ROOT_MARK, root));
        let (tool, cwd) = (self.tool(), self.directory(root));
        let flat = |event: &str| json!({"hook_event_name": event, "cwd": cwd, "tool_name": tool, "tool_input": input});
        let payload = match self.host.unwrap_or(Envelope::Cli) {
            Envelope::Cli | Envelope::Extension => self.cline_payload(&input, root),
            Envelope::Claude => flat("PreToolUse"),
            Envelope::Gemini => flat("BeforeTool"),
            Envelope::Codex => {
                let mut payload = flat("PreToolUse");
                payload["turn_id"] = "1".into();
                payload
            }
            Envelope::Copilot => json!({"cwd": cwd, "toolName": tool, "toolArgs": input}),
            Envelope::OpenCode => {
                json!({"directory": cwd, "input": {"tool": tool}, "output": {"args": input}})
            }
        };
        payload.to_string()
    }

    fn cline_payload(&self, input: &Value, root: &str) -> Value {
        let parameters: Map<_, _> = (input.as_object().into_iter().flatten())
            .map(|(key, value)| (key.clone(), plain_text(value).into()))
            .collect();
        let mut payload = json!({
            "hookName": "PreToolUse",
            "taskId": "1",
            "workspaceRoots": [root],
            "preToolUse": { "toolName": self.tool(), "parameters": parameters },
        });
        if self.host != Some(Envelope::Extension) {
            payload["hookName"] = "tool_call".into();
            payload["tool_call"] = json!({ "id": "1", "name": self.tool(), "input": input });
        }
        payload
    }

    /// The bytes of one of `files`.
    pub(super) fn encode(&self, text: &str) -> Result<Vec<u8>, String> {
        let name = self.encoding.as_deref().unwrap_or("utf-8");
        let units = text.encode_utf16();
        Ok(match name.to_ascii_lowercase().replace(['-', '_'], "").as_str() {
            "utf8" => text.into(),
            "utf8sig" => format!("\u{FEFF}{text}").into(),
            "utf16" => [0xFEFF].into_iter().chain(units).flat_map(u16::to_le_bytes).collect(),
            "utf16le" => units.flat_map(u16::to_le_bytes).collect(),
            "utf16be" => units.flat_map(u16::to_be_bytes).collect(),
            bare => {
                let known = |label: &str| encoding_rs::Encoding::for_label(label.as_bytes());
                let encoding = known(name).or_else(|| known(bare));
                match encoding.ok_or_else(|| format!("unknown encoding `{name}`"))?.encode(text) {
                    (bytes, _, false) => bytes.into_owned(),
                    _ => return Err(format!("`files` holds a character that {name} lacks")),
                }
            }
        })
    }
}

/// A string's own text, or any other value's JSON.
pub(super) fn plain_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub(super) fn each_text(value: &mut Value, change: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_text(field, change)),
        _ => {}
    }
}
