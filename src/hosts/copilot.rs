//! GitHub Copilot CLI. Under a hook from Claude's settings its tools take Claude's names, and
//! keep their own arguments.

use super::dialect::Shell;
use super::json::Object;
use super::lowering::{Lowered, Lowering, WITH_HIDDEN, ripgrep};
use super::setup::{Form, Setup};
use crate::model::access::Operation;
use crate::policy::GuardFiles;

/// Copilot in VS Code reads the same files.
pub const SETUP: Setup = Setup {
    name: "copilot",
    form: Form::Listed { events: &["preToolUse"], versioned: true },
    files: GuardFiles {
        in_root: &[
            ".github/hooks/",
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
        ],
        in_home: &[
            "$COPILOT_HOME/hooks/",
            "$COPILOT_HOME/config.json",
            "$COPILOT_HOME/settings.json",
            ".copilot/hooks/",
            ".copilot/config.json",
            ".copilot/settings.json",
        ],
    },
    signs: &[".copilot", ".github/copilot-instructions.md", ".github/hooks"],
    off_switches: &[("/disableAllHooks", true)],
    reads_comments: false,
    needs: Some("Copilot CLI runs a project's hooks only in a folder that you have trusted"),
};

/// Tools whose input is only ever text.
const TEXT_TOOLS: &[&str] =
    &["ask_user", "report_intent", "skill", "store_memory", "task", "update_todo", "web_search"];

/// `None` for a tool that Copilot CLI does not have.
pub fn lower(tool: &str, input: &Object<'_>, to: &mut Lowering<'_>) -> Option<Lowered> {
    const FILE: &[&str] = &["path", "file_path"];
    Some(match tool {
        "bash" => to.command(input, Shell::Bash),
        "Bash" => to.command(input, Shell::Platform),
        "powershell" => to.command(input, Shell::PowerShell),
        "write_bash" => to.shell(&input.text("input").unwrap_or_default(), Shell::Bash),
        "write_powershell" => to.shell(&input.text("input").unwrap_or_default(), Shell::PowerShell),
        // Given a directory, `view` lists it.
        "view" | "Read" => {
            to.files(input, FILE, Operation::Read).and_then(|()| to.list_directories(input, FILE))
        }
        "create" | "Write" => to.files(input, FILE, Operation::Write),
        "apply_patch" => to.patch_in(input, &["input", "patch"]),
        "Edit" if !input.has("path") && !input.has("file_path") => {
            to.patch_in(input, &["input", "patch"])
        }
        "edit" | "Edit" => to.files(input, FILE, Operation::Edit),
        "str_replace_editor" => {
            let operation = match input.text("command").as_deref() {
                Some("view") => Operation::Read,
                Some("create") => Operation::Write,
                _ => Operation::Edit,
            };
            to.files(input, FILE, operation)
        }
        "grep" | "rg" | "Grep" => grep(input, to),
        "glob" | "Glob" => to.list(input, &["paths", "path"], "pattern"),
        _ if TEXT_TOOLS.contains(&tool) => Ok(()),
        _ => return None,
    })
}

fn grep(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let mut command = ripgrep(WITH_HIDDEN, &input.texts(&["glob"])?);
    command.extend(input.text("type").map(|name| format!("--type={name}")));
    to.search(&command, &input.required("pattern")?, &input.texts(&["paths", "path"])?)
}
