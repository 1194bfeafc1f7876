//! What `rg`, `fd` and `ag` share: ignore files, hidden entries and globs.

use crate::follow::source;
use crate::follow::{Arguments, Process};
use crate::model::{path, value};
use crate::workspace::sweep::{Entry, IgnoreFiles, IgnoreSources};

/// The ignore files that the options of `rg` or `fd` leave in force. `own` is the program's own.
pub(super) fn sources<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    own: &'static str,
) -> IgnoreSources<'a> {
    let mut sources = IgnoreSources {
        outside_git: arguments.has("--no-require-git"),
        parents: !arguments.has("--no-ignore-parent"),
        ..IgnoreSources::default()
    };
    if !arguments.has("--no-ignore-files") {
        let named = arguments.values("--ignore-file");
        sources.named = named.filter_map(|file| process.contents(file)?.known()).collect();
    }
    if arguments.has_any(&["--no-ignore", "-u"]) {
        return sources;
    }
    if !arguments.has("--no-ignore-dot") {
        sources.names = vec![own, ".ignore"];
    }
    if !arguments.has("--no-ignore-vcs") {
        sources.git_names.push(".gitignore");
        if !arguments.has("--no-ignore-exclude") {
            sources.git_names.push(".git/info/exclude");
        }
        if !arguments.has("--no-ignore-global") {
            sources.global = global_directories(process);
        }
    }
    sources
}

pub(super) fn global_directories<'a>(process: &mut dyn Process<'a>) -> Option<(&'a str, &'a str)> {
    let home = process.env("HOME").filter(|home| home.starts_with('/'))?;
    let config = process.env("XDG_CONFIG_HOME").filter(|config| config.starts_with('/'));
    Some((home, config.unwrap_or_else(|| process.arena().alloc_str(&path::join(home, ".config")))))
}

/// Opens `sources` as they will be when the program runs.
pub(super) fn open<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    mut sources: IgnoreSources<'a>,
) -> IgnoreFiles<'a> {
    let workspace = process.workspace();
    for file in workspace.changed() {
        if !sources.names.iter().chain(&sources.git_names).any(|name| file.ends_with(name)) {
            continue;
        }
        let content = process.contents(arguments.program.with(process.arena().alloc_str(&file)));
        let on_disk = content.as_ref().and_then(|_| source::read_text(process, &file).ok());
        let text = match content.as_ref().and_then(value::Content::known) {
            Some(written) if Some(written) != on_disk.as_deref() => written.to_owned(),
            // Removed, or changed in an unknown way: only its `!` lines can be counted on.
            _ => (content.iter().flat_map(|content| content.records('\n')))
                .filter(|line| line.starts_with('!'))
                .flat_map(|line| [line, "\n"])
                .collect(),
        };
        sources.rewritten.push((file, text));
    }
    sources.cwd = process.cwd();
    IgnoreFiles::new(workspace, sources)
}

/// The path that a command-line glob is held against: as spelled, but from the working directory.
pub(super) fn glob_subject(entry: &Entry<'_>, cwd: &str) -> String {
    let spelled = entry.spelled();
    path::relative_to(&spelled, cwd).unwrap_or(&spelled).trim_start_matches("./").to_owned()
}

pub(super) fn is_hidden(entry: &Entry<'_>) -> bool {
    entry.name.starts_with('.')
}
