//! Gemini CLI.

use std::borrow::Cow;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::dialect::Shell;
use super::json::Object;
use super::lowering::{Lowered, Lowering, bounded, file_url_path, ripgrep};
use super::output::{self, Means, Output};
use super::prompt::{Attached, Prompt};
use super::sender::{Events, Sender, Sign, TOOL_KEYS, lower_flat};
use super::setup::{Form, Masking, PROGRAM, Setup, Slot, TIMEOUT};
use super::{Host, Refusal, Reply, claude};
use crate::model::access::Operation;
use crate::model::call::Syntax;
use crate::model::path;
use crate::policy::GuardFiles;
use crate::workspace::Kind;

pub const SETUP: Setup = Setup {
    name: "gemini",
    aliases: &["gemini-cli"],
    senders: &[SENDER],
    sample: |line, cwd| claude::sample("BeforeTool", "run_shell_command", line, cwd),
    form: Form::Grouped { matcher: ".*" },
    slots: &[
        Slot::before_tool("BeforeTool"),
        Slot::after_tool("AfterTool"),
        Slot::prompt("BeforeAgent"),
        Slot::session_start("SessionStart"),
    ],
    masking: Masking {
        covers_commands: true,
        sample: Some(|output, cwd| {
            let mut payload = claude::sample("AfterTool", "run_shell_command", "make", cwd);
            payload["tool_response"] = json!({"llmContent": output});
            payload
        }),
        exposed: &[],
    },
    entries: |lines| {
        let timeout = TIMEOUT * 1000;
        vec![
            json!({"name": PROGRAM, "type": "command", "command": lines.either, "timeout": timeout}),
        ]
    },
    files: GuardFiles {
        in_root: &[".gemini/settings.json"],
        in_home: &[
            "$GEMINI_CLI_HOME/.gemini/settings.json",
            ".gemini/settings.json",
            ".gemini/trustedFolders.json",
        ],
    },
    signs: &[".gemini", "GEMINI.md"],
    off_switches: &[("/hooksConfig/enabled", false), ("/hooks/enabled", false)],
    off_variable: None,
    reads_comments: true,
    needs: Some("Gemini CLI runs hooks only in a folder that you have trusted"),
};

pub const SENDER: Sender = Sender {
    host: Host::Gemini,
    recognise: |clues| match (clues.event()?, clues.hint) {
        ("BeforeTool" | "AfterTool" | "BeforeAgent", _) => Some(Sign::OwnEvent),
        ("SessionStart", Some(Host::Gemini)) => Some(Sign::Registered),
        _ => None,
    },
    lower: |payload, to| lower_flat(payload, TOOL_KEYS, &[lower], to),
    no_objection: "{}\n",
    deny,
    // Asking hangs without a terminal, and overrides the user's own deny rules.
    ask: None,
    keep_going: None,
    events: &EVENTS,
};

const EVENTS: Events = Events {
    // A setting can hand a background command's output to the model without a tool call.
    is_masked: |payload, _, declared| {
        declared
            && payload.get("tool_input").object().is_ok_and(|input| !input.is_set("is_background"))
    },
    outputs: &[Output {
        unseen: &["returnDisplay"],
        ..Output::under(
            "tool_response",
            Means::Replace { with: replace_output, withhold: |note, _| deny(note) },
        )
    }],
    prompt: Some(Prompt {
        attached: Attached::Inlined {
            within: None,
            before: "\nContent from @",
            after: ":\n",
            typed_until: Some("\n--- Content from referenced files ---"),
        },
        refuse: deny,
    }),
    add_context: claude::EVENTS.add_context,
};

fn deny(reason: &str) -> Reply {
    Reply::printing(json!({"decision": "deny", "reason": reason}))
}

/// The model gets the replacement as an error, whatever the tool's outcome was.
fn replace_output(response: Value) -> Reply {
    let failed = response.get("error").is_some_and(|error| !error.is_null());
    let (outcome, shown) = match response.get("llmContent") {
        Some(content) if !failed => {
            ("The call ran, and shows as an error only because it was masked.", content)
        }
        _ => ("The call failed.", &response),
    };
    deny(&format!("{outcome} Its output, with secrets masked:\n{}", output::as_text(shown)))
}

/// Tools whose input is only ever text.
const TEXT_TOOLS: &[&str] = &[
    "activate_skill",
    "ask_user",
    "complete_task",
    "enter_plan_mode",
    "get_internal_docs",
    "google_web_search",
    "invoke_agent",
    "update_topic",
    "web_fetch",
    "write_todos",
];

/// The host runs ripgrep only from these directories.
const TRUSTED_PROGRAMS: &[&str] = &[
    "/usr/bin",
    "/bin",
    "/usr/local/bin",
    "/usr/local/Cellar",
    "/opt/homebrew/bin",
    "/opt/homebrew/Cellar",
];

/// What it tells ripgrep to leave out.
const UNSEARCHED: &[&str] = &[
    "node_modules/",
    ".vscode/",
    ".idea/",
    "dist/",
    "build/",
    "coverage/",
    "__pycache__/",
    "*.log",
    "*.tmp",
];

/// Each layer that a path passes through inside the host decodes it again.
const DECODINGS: usize = 4;

/// `None` for a tool that Gemini CLI does not have.
fn lower(tool: &str, input: &Object<'_>, to: &mut Lowering<'_>) -> Option<Lowered> {
    Some(match tool {
        "run_shell_command" => run_shell_command(input, to),
        "read_file" => file(input, Operation::Read, to),
        "write_file" => file(input, Operation::Write, to),
        "replace" => replace(input, to),
        "read_many_files" => read_many_files(input, to),
        "list_directory" | "glob" => {
            directories(input).and_then(|found| to.list_below(&found, input.text("pattern")))
        }
        "grep_search" | "search_file_content" => grep_search(input, to),
        // The fact is added to a `GEMINI.md`.
        "save_memory" => {
            to.prompt(input.text("fact").unwrap_or_default(), &[Syntax::BacktickImport])
        }
        _ if TEXT_TOOLS.contains(&tool) || tool.starts_with("tracker_") => Ok(()),
        _ => return None,
    })
}

/// A path as written, and each thing that the host may rewrite it to after the hook has run.
fn readings(written: &str) -> Vec<Cow<'static, str>> {
    let clean = written.replace('\0', "");
    let unmentioned =
        clean.strip_prefix('@').map(|rest| rest.trim_start_matches(['/', '\\']).to_owned());
    let mut all = Vec::new();
    for mut reading in [file_url_path(&clean), unmentioned, Some(clean)].into_iter().flatten() {
        for _ in 0..DECODINGS {
            let Ok(Cow::Owned(decoded)) = percent_decode_str(&reading).decode_utf8() else { break };
            all.push(std::mem::replace(&mut reading, decoded).into());
        }
        all.push(reading.into());
    }
    all
}

fn readings_of(texts: &[Cow<'_, str>]) -> Result<Vec<Cow<'static, str>>, Refusal> {
    bounded(&texts.concat())?;
    Ok(texts.iter().flat_map(|text| readings(text)).collect())
}

fn directories(input: &Object<'_>) -> Result<Vec<Cow<'static, str>>, Refusal> {
    readings_of(&input.texts(&["dir_path", "path", "directory"])?)
}

fn file(input: &Object<'_>, operation: Operation, to: &mut Lowering<'_>) -> Lowered {
    let paths = readings_of(&input.required_texts(&["file_path", "absolute_path"])?)?;
    paths.iter().try_for_each(|path| to.file(path, operation))
}

/// In place of a relative path that does not exist, the host takes a file whose path ends with it.
fn replace(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    file(input, Operation::Edit, to)?;
    for reading in readings_of(&input.texts(&["file_path"])?)? {
        let suffix = path::from_native(&reading);
        if !suffix.starts_with('/') && to.kind(&reading)?.is_none() {
            let mut pattern = String::from(if suffix.contains('/') { "**/*" } else { "**/" });
            for c in suffix.chars() {
                pattern.extend("*?[]{}()\\".contains(c).then_some('\\').into_iter().chain([c]));
            }
            to.glob(&pattern, Operation::Edit)?;
        }
    }
    Ok(())
}

fn read_many_files(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    for pattern in readings_of(&input.required_texts(&["include", "paths"])?)? {
        match to.kind(&pattern)? {
            Some(Kind::Directory) => to.search(&["grep", "-r"], ".", &[pattern])?,
            Some(_) => to.file(&pattern, Operation::Read)?,
            None => to.glob(&pattern.replace('\\', "/"), Operation::Read)?,
        }
    }
    Ok(())
}

fn run_shell_command(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let directories = directories(input)?;
    if !directories.is_empty() {
        to.start_from(directories.iter().map(|directory| to.absolute(directory)).collect());
    }
    to.command(input, Shell::Platform)
}

/// Runs ripgrep if there is one that the host trusts, or else `git grep`, or else `grep`.
fn grep_search(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let pattern = input.required("pattern")?;
    let mut globs = input.texts(&["include_pattern", "include"])?;
    to.ask_for(input, &globs, &["-i"]);
    let paths = directories(input)?;
    let is_trusted =
        |rg: PathBuf| TRUSTED_PROGRAMS.iter().any(|directory| rg.starts_with(directory));
    if to.find_program("rg").and_then(|rg| rg.canonicalize().ok()).is_some_and(is_trusted) {
        if input.is_set("no_ignore") {
            return to.search(&ripgrep(&["--no-ignore"], &globs), &pattern, &paths);
        }
        globs.extend(UNSEARCHED.iter().map(|glob| format!("!{glob}").into()));
        return to.search(&ripgrep(&[], &globs), &pattern, &paths);
    }
    if pattern.starts_with('-') {
        return Err(Refusal::OptionAsQuery);
    }
    let has_repository = |above| to.workspace.kind(&path::join(above, ".git")).is_some();
    if !path::ancestors(&to.bases[0]).any(has_repository) {
        let filters = globs.iter().map(|glob| format!("--include={glob}"));
        let command: Vec<_> = ["grep", "-r", "--exclude-dir=node_modules"]
            .map(String::from)
            .into_iter()
            .chain(filters)
            .collect();
        return to.search(&command, &pattern, &paths);
    }
    paths.iter().try_for_each(|path| to.file(path, Operation::Search))?;
    let pathspecs = match (&paths[..], &globs[..]) {
        (_, []) => paths,
        ([], _) => globs,
        (_, [glob, ..]) => {
            paths.iter().map(|directory| path::join(directory, glob).into()).collect()
        }
    };
    to.search(&["git", "grep", "--untracked"], &pattern, &pathspecs)
}
