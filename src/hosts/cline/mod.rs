//! Cline's CLI and extension, and Dline, which shares the extension's envelope.

mod commands;
mod legacy;
mod search;

use std::path::PathBuf;

use serde_json::json;
use unicode_normalization::UnicodeNormalization;

use super::dialect::Shell;
use super::json::{Json, Object};
use super::lowering::{Lowered, Lowering};
use super::output::{Means, Output};
use super::prompt::{Attached, Prompt};
use super::sender::{Events, Sender, Sign};
use super::setup::{Form, MARKER, Masking, Setup, Slot};
use super::{Host, Refusal, Reply, edits, plugin, unknown};
use crate::model::access::Operation;
use crate::model::environment::Environment;
use crate::model::path;
use crate::policy::GuardFiles;

pub const SETUP: Setup = Setup {
    name: "cline",
    aliases: &[],
    senders: &[EXTENSION, CLI, PLUGIN],
    sample: |line, _| {
        let tool = json!({"toolName": "execute_command", "parameters": {"command": line}});
        json!({"hookName": "PreToolUse", "preToolUse": tool})
    },
    form: Form::Script,
    slots: &[
        Slot::before_tool("PreToolUse"),
        Slot::after_tool("PostToolUse"),
        Slot::prompt("UserPromptSubmit"),
        Slot::session_start("TaskStart"),
    ],
    masking: Masking {
        // The CLI's plugin does.
        covers_commands: true,
        sample: Some(|output, _| {
            let result = json!({"output": [{"query": "make", "result": output, "success": true}]});
            json!({"toolCall": {"toolName": "run_commands"}, "result": result})
        }),
        exposed: &["in the extension, all tool output, unless a command runs under \
            `shellfence run`; a leak that its hook is shown ends the task. Cline CLI masks"],
    },
    entries: |_| Vec::new(),
    files: GuardFiles {
        in_root: &[
            ".clinerules/hooks/",
            ".clinerules.before-shellfence/hooks/",
            ".cline/hooks/",
            ".cline/plugins/",
        ],
        in_home: &[
            "$DOCUMENTS/Cline/Hooks/",
            "Documents/Cline/Hooks/",
            "Cline/Hooks/",
            "Documents/Cline.before-shellfence/Hooks/",
            ".cline/hooks/",
            ".cline/plugins/",
            ".cline/data/globalState.json",
            ".cline/data/settings/global-settings.json",
        ],
    },
    signs: &[".clinerules", ".cline", ".clineignore", "Documents/Cline"],
    off_switches: &[("/hooksEnabled", false)],
    off_variable: None,
    reads_comments: false,
    needs: None,
};

const EXTENSION: Sender = Sender {
    host: Host::Cline,
    recognise: |clues| {
        let has_envelope =
            ["hookName", "preToolUse", "clineVersion"].iter().any(|key| clues.has(key));
        (has_envelope && !clues.has("tool_call")).then_some(Sign::OwnEnvelope)
    },
    lower: lower_extension,
    no_objection: "{\"cancel\":false}\n",
    deny: cancel,
    ask: None,
    keep_going: None,
    events: &Events {
        outputs: &[Output {
            unseen: &["parameters"],
            ..Output::under("postToolUse", Means::Stop(cancel))
        }],
        prompt: Some(Prompt {
            attached: Attached::Inlined {
                within: Some("userPromptSubmit"),
                before: "<file_content path=\"",
                after: "\">",
                typed_until: None,
            },
            refuse: cancel,
        }),
        add_context: Some(|text| {
            Reply::printing(json!({"cancel": false, "contextModification": text}))
        }),
        ..Events::NONE
    },
};

fn cancel(reason: &str) -> Reply {
    Reply::printing(json!({"cancel": true, "errorMessage": reason}))
}

const CLI: Sender = Sender {
    host: Host::Cline,
    recognise: |clues| {
        let is_its_own = clues.has("tool_call") || clues.has("hookName") && clues.has("agent_id");
        is_its_own.then_some(Sign::OwnEnvelope)
    },
    lower: lower_cli,
    // Its other file hooks can only watch, so the plugin takes those events.
    events: &Events { is_masked: plugin::EVENTS.is_masked, ..Events::NONE },
    // The tool rejects the empty input, and the model is shown the reason.
    // An MCP tool may accept it, and of two hooks that replace the input the last wins.
    keep_going: Some(|reason, tool, roots, environment| {
        (STRICT_TOOLS.contains(&tool) && other_hook(roots, environment).is_none())
            .then(|| Reply::printing(json!({"overrideInput": {}, "context": reason})))
    }),
    ..EXTENSION
};

const PLUGIN: Sender = Sender {
    recognise: |clues| {
        (clues.has("plugin_event") && clues.hint == Some(Host::Cline)).then_some(Sign::OwnEnvelope)
    },
    events: &plugin::EVENTS,
    ..EXTENSION
};

const DLINE: Sender = Sender {
    host: Host::Dline,
    recognise: |clues| (EXTENSION.recognise)(clues).filter(|_| clues.hint == Some(Host::Dline)),
    ..EXTENSION
};

pub const DLINE_SETUP: Setup = Setup {
    name: "dline",
    senders: &[DLINE],
    masking: Masking {
        covers_commands: false,
        sample: None,
        exposed: &["all tool output, unless a command runs under `shellfence run`; a leak that \
            the hook is shown ends the task"],
    },
    files: GuardFiles {
        in_root: &[".agents/hooks/", ".agents.before-shellfence/hooks/"],
        in_home: &[
            "$DOCUMENTS/dline/hooks/",
            "Documents/dline/hooks/",
            "dline/hooks/",
            "Documents/dline.before-shellfence/hooks/",
        ],
    },
    signs: &[".dlineignore", ".dline", ".agents/hooks", "Documents/dline"],
    off_switches: &[],
    ..SETUP
};

/// The extensions with which Cline CLI runs a file named `PreToolUse`.
const HOOK_EXTENSIONS: &[&str] =
    &["", "sh", "bash", "zsh", "js", "mjs", "cjs", "ts", "mts", "cts", "py", "ps1"];

/// The tools that are known to reject an empty input.
const STRICT_TOOLS: &[&str] =
    &["run_commands", "read_files", "editor", "apply_patch", "search_codebase"];

/// Tools whose input is only ever text.
const TEXT_TOOLS: &[&str] = &[
    "ask_question",
    "ask_followup_question",
    "attempt_completion",
    "submit_and_exit",
    "skills",
    "use_skill",
    "spawn_agent",
    "use_subagents",
    "new_task",
    "plan_mode_respond",
    "act_mode_respond",
    "focus_chain",
    "condense",
    "summarize_task",
    "report_bug",
    "web_search",
    "kill_command",
    "ux_verifier",
];

const FILE_KEYS: &[&str] = &["", "path", "file_path", "filePath", "files", "paths", "file_paths"];

/// A hook besides ours that Cline CLI would run before a tool.
pub fn other_hook(roots: &[String], environment: &Environment) -> Option<PathBuf> {
    let home = environment.home();
    let in_roots = roots.iter().map(|root| (root, SETUP.files.in_root));
    let directories = in_roots
        .chain(home.iter().map(|home| (home, SETUP.files.in_home)))
        .flat_map(|(base, listed)| {
            // A displaced hook is run by ours, and only for a call that passes.
            let names = listed.iter().filter(|name| !name.contains(".before-shellfence/"));
            names.map(move |name| path::join(base, name))
        })
        .filter(|directory| directory.to_lowercase().ends_with("hooks/"));
    let entries = directories
        .flat_map(|directory| std::fs::read_dir(path::to_os(&directory)))
        .flatten()
        .flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()))
        .map(|entry| entry.path())
        .find(|file| {
            let extension = file.extension().unwrap_or_default();
            file.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("PreToolUse"))
                && HOOK_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
                && !std::fs::read_to_string(file).is_ok_and(|text| text.contains(MARKER))
        })
}

fn lower_cli(payload: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let call = payload.get("tool_call").object()?;
    to.call.tool = call.text("name").ok_or(Refusal::NoTool)?.into_owned();
    to.add_roots(&payload.texts(&["workspaceRoots"])?)?;
    // Commands run where the hook does. `read_files` may start from the root instead.
    let is_in_root = to.site.roots.iter().any(|root| path::is_within(&to.bases[0], root));
    if !is_in_root || to.call.tool == "read_files" {
        add_primary_root(to);
    }
    lower_tool(call.get("input"), Shell::Platform, to)
}

fn lower_extension(payload: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let call = payload.get("preToolUse").object()?;
    to.call.tool =
        call.text("toolName").or_else(|| call.text("tool")).ok_or(Refusal::NoTool)?.into_owned();
    to.add_roots(&payload.texts(&["workspaceRoots"])?)?;
    // The roots may be another window's, so the hook's own directory stays a candidate.
    add_primary_root(to);
    lower_tool(call.get("parameters"), Shell::Terminal, to)
}

fn add_primary_root(to: &mut Lowering<'_>) {
    to.start_from(to.bases.iter().chain(to.site.roots.first()).cloned().collect());
}

fn lower_tool(input: Json<'_>, shell: Shell, to: &mut Lowering<'_>) -> Lowered {
    let tool = to.call.tool.clone();
    match tool.as_str() {
        "run_commands" => commands::lower(input, shell, to),
        "read_files" => read_files(input, to),
        "search_codebase" => search::lower(input, to),
        "editor" => {
            let fields = input.object()?;
            let reads = fields.text("old_text").is_some() || fields.has("insert_line");
            let path = fields.text("path").ok_or(Refusal::Missing("path"))?;
            to.file(&path, if reads { Operation::Edit } else { Operation::Write })
        }
        "apply_patch" => {
            to.patch(input.text().map_or_else(|| input.object()?.required("input"), Ok)?)
        }
        "fetch_web_content" => Ok(()),
        _ if TEXT_TOOLS.contains(&tool.as_str())
            || tool.starts_with("team_") && !tool.contains("__") =>
        {
            Ok(())
        }
        _ => legacy::lower(&tool, &input.object()?, to)
            .unwrap_or_else(|| unknown::lower(&tool, input, to)),
    }?;
    edits::note(input, to)
}

/// The tool takes the first of many shapes that fits, so every path in any of them counts.
fn read_files(input: Json<'_>, to: &mut Lowering<'_>) -> Lowered {
    let mut read = |key: &str, text: &str| {
        if text.is_empty() || !FILE_KEYS.contains(&key) {
            return Ok(());
        }
        to.file(text, Operation::Read)?;
        lookalikes(text, to)?.iter().try_for_each(|path| to.file(path, Operation::Read))
    };
    input.each_string(|key, text| match Json::embedded(text) {
        Some(inner) if FILE_KEYS.contains(&key) => inner.each_string(&mut read),
        _ => read(key, text),
    })?;
    if to.call.steps.is_empty() { Err(Refusal::Missing("path")) } else { Ok(()) }
}

/// The files that `read_files` may open in place of one that does not exist.
fn lookalikes(native: &str, to: &Lowering<'_>) -> Result<Vec<String>, Refusal> {
    if native.is_ascii() && !native.contains([' ', '\'']) || to.kind(native)?.is_some() {
        return Ok(Vec::new());
    }
    let folded = |name: &str| -> String {
        let plain = |c: char| match c {
            '\u{2019}' => '\'',
            _ if c.is_whitespace() => ' ',
            _ => c,
        };
        name.nfc().map(plain).collect()
    };
    let mut found = Vec::new();
    for base in &to.bases {
        let mut candidates = vec!["/".to_owned()];
        for name in super::lowering::absolute(base, native).split('/').skip(1) {
            let wanted = folded(name);
            let matches = |directory: &String| -> Vec<String> {
                if name.is_ascii() && !name.contains([' ', '\'']) {
                    return vec![path::join(directory, name)];
                }
                let names = to.workspace.children(directory).into_iter().map(|(name, _)| name);
                names
                    .filter(|name| folded(name) == wanted)
                    .map(|name| path::join(directory, &name))
                    .collect()
            };
            candidates = candidates.iter().flat_map(matches).collect();
            candidates.retain(|candidate| to.workspace.kind(candidate).is_some());
            to.workspace.deadline().check()?;
            if candidates.is_empty() {
                break;
            }
        }
        found.extend(candidates);
    }
    Ok(found)
}

/// Runs `lower` on a value that should be a list. The extension sends one as its JSON, and Cline
/// itself decodes a string that holds an array before the tool sees it.
fn with_list(value: Json<'_>, mut lower: impl FnMut(&[Json<'_>]) -> Lowered) -> Lowered {
    let text = value.text().unwrap_or_default();
    match Json::embedded(&text) {
        Some(array) if array.is_array() => lower(&array.items()?),
        Some(object) => lower(&[object, value]),
        None => lower(&value.items()?),
    }
}
