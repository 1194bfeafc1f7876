//! Claude Code.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::dialect::Shell;
use super::json::Object;
use super::lowering::{Lowered, Lowering, WITH_HIDDEN, bounded, ripgrep};
use super::output::{Means, Output};
use super::prompt::{self, Attached, Prompt};
use super::sender::{Events, Sender, Sign, TOOL_KEYS, lower_flat};
use super::setup::{Form, Masking, SHELL_PREFIX, Setup, Slot, TIMEOUT};
use super::{Host, Reply, vscode};
use crate::model::access::Operation;
use crate::model::call::Syntax;
use crate::model::{path, pattern};
use crate::policy::GuardFiles;

pub const SETUP: Setup = Setup {
    name: "claude",
    aliases: &["claude-code"],
    senders: &[SENDER],
    sample: |line, cwd| sample("PreToolUse", "Bash", line, cwd),
    form: Form::Grouped { matcher: "*" },
    slots: &[
        Slot::before_tool("PreToolUse"),
        Slot::after_tool("PostToolUse"),
        Slot::after_tool("PostToolBatch"),
        Slot::prompt("UserPromptSubmit"),
        Slot::session_start("SessionStart"),
    ],
    masking: Masking {
        // That takes the shell prefix, which the hook sees for itself.
        covers_commands: false,
        sample: Some(|output, cwd| {
            let mut payload = sample("PostToolUse", "Bash", "make", cwd);
            payload["tool_response"] = json!({"stdout": output, "stderr": ""});
            payload
        }),
        exposed: &[],
    },
    entries: |lines| {
        vec![
            lines.blocking(json!({"type": "command", "command": lines.either, "timeout": TIMEOUT})),
        ]
    },
    files: GuardFiles {
        in_root: &[".claude/settings.json", ".claude/settings.local.json"],
        in_home: &[
            "$CLAUDE_CONFIG_DIR/settings.json",
            ".claude/settings.json",
            ".claude/settings.local.json",
        ],
    },
    signs: &[".claude", "CLAUDE.md"],
    off_switches: &[("/disableAllHooks", true)],
    // `claude --bare` sets it.
    off_variable: Some("CLAUDE_CODE_SIMPLE"),
    reads_comments: false,
    needs: None,
};

pub const SENDER: Sender = Sender {
    host: Host::Claude,
    recognise: |clues| match (clues.event(), clues.hint) {
        (Some(_), _) => Some(Sign::Format),
        (None, None) if clues.has("session_id") || clues.has("tool_name") => Some(Sign::Guess),
        _ => None,
    },
    // VS Code's payloads differ by a field or two, so its tools are known here too.
    lower: |payload, to| lower_flat(payload, TOOL_KEYS, &[lower, vscode::lower], to),
    no_objection: "{}\n",
    deny: |reason| permission("deny", reason),
    ask: Some(|question| permission("ask", question)),
    keep_going: None,
    events: &EVENTS,
};

pub const EVENTS: Events = Events {
    // A failed command's output cannot be replaced afterwards, so only the prefix counts.
    // With no tool, the question is about the shell.
    is_masked: |_, to, _| matches!(&*to.call.tool, "Bash" | "") && has_our_prefix(to),
    outputs: &[
        Output {
            applies: |payload| payload.has("tool_calls"),
            unseen: &["tool_input"],
            ..Output::under("tool_calls", Means::Stop(end_run))
        },
        Output {
            applies: |payload| payload.has("error") && !payload.has("tool_response"),
            ..Output::under("error", Means::Stop(end_run))
        },
        Output::under("tool_response", Means::Replace { with: replace, withhold }),
    ],
    prompt: Some(Prompt { attached: Attached::Named(prompt::mentions), refuse: block }),
    add_context: Some(|text| {
        let added = json!({"hookEventName": "SessionStart", "additionalContext": text});
        Reply::printing(json!({"hookSpecificOutput": added}))
    }),
};

fn has_our_prefix(to: &Lowering<'_>) -> bool {
    to.environment
        .get("CLAUDE_CODE_SHELL_PREFIX")
        .is_some_and(|prefix| prefix.ends_with(SHELL_PREFIX))
}

pub fn block(reason: &str) -> Reply {
    Reply::printing(json!({"decision": "block", "reason": reason}))
}

pub fn end_run(reason: &str) -> Reply {
    Reply::printing(json!({"continue": false, "stopReason": reason, "systemMessage": reason}))
}

fn updated(output: Value) -> Value {
    json!({"hookEventName": "PostToolUse", "updatedToolOutput": output})
}

fn replace(output: Value) -> Reply {
    Reply::printing(json!({"hookSpecificOutput": updated(output)}))
}

/// The host ignores a replacement that lacks the shape of the tool's own result, so the run ends too.
fn withhold(note: &str, blanked: Option<Value>) -> Reply {
    let output =
        blanked.unwrap_or_else(|| json!({"stdout": note, "stderr": "", "interrupted": false}));
    Reply::printing(
        json!({"continue": false, "stopReason": note, "hookSpecificOutput": updated(output)}),
    )
}

fn permission(decision: &str, reason: &str) -> Reply {
    Reply::printing(json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }}))
}

/// A payload in Claude Code's format that runs a command line.
pub fn sample(event: &str, tool: &str, line: &str, cwd: &str) -> Value {
    let input = json!({"command": line});
    json!({"hook_event_name": event, "cwd": cwd, "tool_name": tool, "tool_input": input})
}

/// Tools whose input is only ever text.
const TEXT_TOOLS: &[&str] = &[
    "Agent",
    "AskUserQuestion",
    "EnterPlanMode",
    "ExitPlanMode",
    "PushNotification",
    "ReportFindings",
    "SendMessage",
    "Task",
    "TaskCreate",
    "TaskUpdate",
    "TodoWrite",
    "ToolSearch",
    "WebFetch",
    "WebSearch",
];

/// `None` for a tool that Claude Code does not have.
pub fn lower(tool: &str, input: &Object<'_>, to: &mut Lowering<'_>) -> Option<Lowered> {
    const FILE: &[&str] = &["file_path", "notebook_path", "path"];
    Some(match tool {
        "Bash" => to.command(input, Shell::UsersPosix),
        "Monitor" if input.has("command") => to.command(input, Shell::UsersPosix),
        "PowerShell" => to.command(input, Shell::PowerShell),
        "Read" | "NotebookRead" => to.files(input, FILE, Operation::Read),
        "Write" => to.files(input, FILE, Operation::Write),
        "Edit" | "MultiEdit" | "NotebookEdit" => to.files(input, FILE, Operation::Edit),
        "Skill" => skill(
            &input.text("skill").unwrap_or_default(),
            &input.text("args").unwrap_or_default(),
            to,
        ),
        "SlashCommand" => {
            let line = input.text("command").unwrap_or_default();
            let (name, arguments) = line.split_once(' ').unwrap_or((&line, ""));
            skill(name, arguments, to)
        }
        // The prompt comes back later as if the user had typed it.
        "CronCreate" | "ScheduleWakeup" => {
            to.prompt(input.text("prompt").unwrap_or_default(), &[Syntax::Mention])
        }
        "Grep" => grep(input, to),
        "Glob" | "LS" => to.list(input, &["path"], "pattern"),
        _ if TEXT_TOOLS.contains(&tool) => Ok(()),
        _ => return None,
    })
}

/// The host runs the commands in a skill's text and inlines its `@path`s, with no call to the hook.
fn skill(name: &str, arguments: &str, to: &mut Lowering<'_>) -> Lowered {
    let name = pattern::escaped(&bounded(name)?.trim().trim_start_matches('/').replace(':', "/"));
    let projects = path::ancestors(&to.bases[0]).map(str::to_owned).chain(to.environment.home());
    let mut folders = BTreeSet::from_iter(projects.map(|project| path::join(&project, ".claude")));
    folders.extend(to.environment.directory("CLAUDE_CONFIG_DIR"));
    for folder in folders.iter().map(|folder| pattern::escaped(folder)) {
        to.skill(format!("{folder}/skills/{name}/SKILL.md"), arguments)?;
        to.skill(format!("{folder}/commands/**/{name}.md"), arguments)?;
    }
    Ok(())
}

fn grep(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let list = input.text("glob").unwrap_or_default();
    // Globs are separated by spaces, and by commas in a word that has no braces.
    let globs = bounded(&list)?.split_whitespace().flat_map(|word| {
        let has_braces = word.contains('{') && word.contains('}');
        word.split(move |c| c == ',' && !has_braces)
    });
    let globs: Vec<_> = globs.filter(|glob| !glob.is_empty()).collect();
    to.ask_for(input, &globs, &["-l"]);
    let mut command = ripgrep(WITH_HIDDEN, &globs);
    command.extend(input.text("type").map(|name| format!("--type={name}")));
    to.search(&command, &input.required("pattern")?, &input.texts(&["path", "paths"])?)
}
