//! The tools of the Cline extension up to version 3, and Dline's additions to them.

use std::borrow::Cow;

use crate::hosts::dialect::Shell;
use crate::hosts::json::Object;
use crate::hosts::lowering::{Lowered, Lowering, absolute, bounded, ripgrep};
use crate::hosts::{Refusal, unknown};
use crate::model::access::Operation;
use crate::model::path;

/// `None` for a tool that is not one of these.
pub(super) fn lower(tool: &str, input: &Object<'_>, to: &mut Lowering<'_>) -> Option<Lowered> {
    let mut files =
        |operation| paths(input, to)?.iter().try_for_each(|path| to.file(path, operation));
    Some(match tool {
        "read_file" | "find_references" => files(Operation::Read),
        "write_to_file" | "new_rule" => files(Operation::Write),
        "replace_in_file" | "rename" => files(Operation::Edit),
        "list_files" => files(Operation::List),
        "list_code_definition_names" => list_definitions(input, to),
        "search_files" => search_files(input, to),
        "replace_text" => replace_text(input, to),
        "execute_command" => execute_command(input, to),
        "browser_action" | "web_fetch" => to.open_url(&input.text("url").unwrap_or_default()),
        "use_mcp_tool" => {
            unknown::lower(&input.text("tool_name").unwrap_or_default(), input.get("arguments"), to)
        }
        _ => return None,
    })
}

/// Every path that the input may mean.
fn paths<'a>(input: &Object<'a>, to: &Lowering<'_>) -> Result<Vec<Cow<'a, str>>, Refusal> {
    let mut paths = Vec::new();
    for written in
        ["path", "absolutePath", "file_path"].into_iter().filter_map(|key| input.text(key))
    {
        if let Some((roots, rest)) = in_named_root(bounded(&written)?, to) {
            paths.extend(roots.iter().map(|root| absolute(root, rest).into()));
        }
        paths.push(written);
    }
    if paths.is_empty() { Err(Refusal::Missing("path")) } else { Ok(paths) }
}

/// Splits `@name:rest`. The payload does not name its roots, but a name is most often the last
/// part of a root's path; otherwise it may be any of them.
fn in_named_root<'t>(text: &'t str, to: &Lowering<'_>) -> Option<(Vec<String>, &'t str)> {
    let (name, rest) = text.strip_prefix('@')?.split_once(':')?;
    let roots = if to.site.roots.is_empty() { &to.bases } else { &to.site.roots };
    let named: Vec<_> =
        roots.iter().filter(|root| path::file_name(root) == name).cloned().collect();
    Some((if named.is_empty() { roots.clone() } else { named }, rest.trim()))
}

/// Parses the source files directly in a directory, and shows their definitions.
fn list_definitions(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let sources = "*.{c,cpp,cs,go,h,hpp,java,js,jsx,kt,php,py,rb,rs,swift,ts,tsx}";
    let paths = paths(input, to)?;
    to.search(&ripgrep(&["--max-depth=1"], &[sources]), ".", &paths)
}

fn search_files(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    // The host always passes a glob, and one that matches overrides ripgrep's ignore files.
    let glob = input.text("file_pattern").unwrap_or("*".into());
    to.ask_for(input, &input.texts(&["file_pattern"])?, &[]);
    let paths = paths(input, to)?;
    to.search(&ripgrep(&[], &[glob]), &input.text("regex").unwrap_or_default(), &paths)
}

fn replace_text(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let pattern = input.text("file_pattern").unwrap_or("*".into());
    let at_any_depth = if pattern.contains('/') { "" } else { "**/" };
    let operation = if input.is_set("dry_run") { Operation::Read } else { Operation::Edit };
    to.glob(&format!("{at_any_depth}{pattern}"), operation)
}

fn execute_command(input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
    let written = input.required("command")?;
    let mut command = &*written;
    if let Some((roots, rest)) = in_named_root(command, to) {
        // With a single root the prefix stays, and the shell runs whatever follows its word.
        to.shell(command, Shell::Terminal)?;
        to.start_from(roots);
        command = rest;
    }
    let directory = input.text("workdirectory");
    match directory.as_deref().and_then(|directory| in_named_root(directory, to)) {
        Some((roots, rest)) => {
            to.start_from(roots);
            to.enter(Some(rest))?;
        }
        None => to.enter(directory.as_deref())?,
    }
    to.shell(command, Shell::Terminal)
}
