//! GitHub Copilot in VS Code, from its documentation. It is set up with [`super::copilot`].

use super::dialect::Shell;
use super::json::Object;
use super::lowering::{Lowered, Lowering, WITH_HIDDEN, ripgrep};
use super::output::{Means, Output};
use super::sender::{Events, Sender, Sign};
use super::{Host, Refusal, claude, unknown};
use crate::model::access::Operation;
use crate::model::path;

pub const SENDER: Sender = Sender {
    host: Host::Copilot,
    recognise: |clues| {
        let is_its_own = match clues.event() {
            Some(_) => clues.has("timestamp") && clues.has("tool_use_id"),
            None => clues.has("hookEventName"),
        };
        is_its_own.then_some(Sign::Variant)
    },
    events: &Events {
        outputs: &[Output::under("tool_response", Means::Stop(claude::end_run))],
        add_context: claude::EVENTS.add_context,
        ..Events::NONE
    },
    ..claude::SENDER
};

/// Tools whose input is only ever text.
const TEXT_TOOLS: &[&str] =
    &["manage_todo_list", "runSubagent", "semantic_search", "think", "ask_questions"];

/// `None` for a tool that VS Code does not have.
pub fn lower(tool: &str, input: &Object<'_>, to: &mut Lowering<'_>) -> Option<Lowered> {
    const FILE: &[&str] = &["filePath", "files", "path"];
    Some(match tool {
        "run_in_terminal" | "runInTerminal" | "runTerminalCommand" | "send_to_terminal" => {
            to.command(input, Shell::Terminal)
        }
        "create_and_run_task" | "createAndRunTask" => run_task(input, to),
        "read_file" | "readFile" | "view_image" => to.files(input, FILE, Operation::Read),
        "create_file" | "createFile" => to.files(input, FILE, Operation::Write),
        "create_directory" => to.files(input, &["dirPath"], Operation::MakeDirectory),
        "replace_string_in_file" | "insert_edit_into_file" | "edit_notebook_file" | "editFiles" => {
            to.files(input, FILE, Operation::Edit)
        }
        "multi_replace_string_in_file" => replace_many(input, to),
        "apply_patch" => to.patch_in(input, &["input"]),
        "list_dir" => to.list(input, &["path"], "pattern"),
        "file_search" => to.list(input, &[], "query"),
        "grep_search" => grep_search(input, to),
        _ if TEXT_TOOLS.contains(&tool) => Ok(()),
        _ => return None,
    })
}

fn run_task(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let task = input.get("task").object()?;
    task.required("command")?;
    to.enter(input.text("workspaceFolder"))?;
    to.file(".vscode/tasks.json", Operation::Write)?;
    let folder = to.absolute(".");
    let expand = |text: &str| text.replace("${workspaceFolder}", &folder);
    let words = task.texts(&["command", "args"])?;
    let words: Vec<_> = words.iter().map(|word| expand(word).into()).collect();
    to.enter(task.get("options").object()?.text("cwd").map(|cwd| expand(&cwd)))?;
    to.shell(&unknown::command_line(&words), Shell::Terminal)
}

fn replace_many(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let replacements = input.get("replacements").items()?;
    if replacements.is_empty() {
        return Err(Refusal::Missing("replacements"));
    }
    replacements.iter().try_for_each(|one| to.files(&one.object()?, &["filePath"], Operation::Edit))
}

fn grep_search(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let mut options = WITH_HIDDEN.to_vec();
    options.extend(input.is_set("includeIgnoredFiles").then_some("--no-ignore"));
    let (mut globs, mut paths) = (Vec::new(), Vec::new());
    // The pattern is a glob or a path, and may be absolute.
    if let Some(include) = input.text("includePattern") {
        if to.kind(&include)?.is_some() {
            paths.push(include);
        } else if path::from_native(&include).starts_with('/') {
            return to.glob(&include, Operation::Read);
        } else {
            globs.push(include);
        }
    }
    to.ask_for(input, &globs, &["-i", "-F"]);
    to.search(&ripgrep(&options, &globs), &input.required("query")?, &paths)
}
