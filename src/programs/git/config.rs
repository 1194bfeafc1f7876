//! Settings and variables that make git run a command, or open a file.

use super::invocation::{Invocation, run_configured};
use super::overrides;
use crate::follow::Arguments;
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::{Arg, UNKNOWN, is_known};

/// Settings that hold a command, by section and name. `*` is any name.
const COMMANDS: &[(&str, &[&str])] = &[
    ("browser", &["cmd"]),
    (
        "core",
        &[
            "pager",
            "editor",
            "sshcommand",
            "fsmonitor",
            "askpass",
            "gitproxy",
            "alternaterefscommand",
        ],
    ),
    ("credential", &["helper"]),
    ("diff", &["external", "command", "textconv"]),
    ("difftool", &["cmd"]),
    ("filter", &["clean", "smudge", "process"]),
    ("gpg", &["program", "defaultkeycommand"]),
    ("hook", &["command"]),
    ("interactive", &["difffilter"]),
    ("man", &["cmd"]),
    ("merge", &["driver"]),
    ("mergetool", &["cmd"]),
    ("pager", &["*"]),
    ("remote", &["uploadpack", "receivepack"]),
    ("sendemail", &["tocmd", "cccmd", "headercmd", "sendmailcmd"]),
    ("sequence", &["editor"]),
    ("submodule", &["update"]),
    ("tar", &["command"]),
    ("trailer", &["cmd", "command"]),
    ("uploadpack", &["packobjectshook"]),
];

/// Settings that name a file whose contents git may show or commit.
const READ_FILES: &[(&str, &[&str])] = &[
    ("blame", &["ignorerevsfile"]),
    ("commit", &["template"]),
    ("core", &["excludesfile", "attributesfile"]),
    ("diff", &["orderfile"]),
    ("format", &["signaturefile"]),
    ("include", &["path"]),
    ("includeif", &["path"]),
    ("mailmap", &["file"]),
];

/// Variables that hold a command, with the subcommands that may run it.
const COMMAND_VARIABLES: &[(&[&str], &[&str])] = &[
    (
        &["GIT_PAGER", "PAGER"],
        &[
            "log", "show", "diff", "grep", "blame", "branch", "tag", "reflog", "shortlog", "stash",
            "config", "help",
        ],
    ),
    (&["GIT_EXTERNAL_DIFF"], &["diff", "log", "show"]),
    (
        &["GIT_EDITOR", "VISUAL", "EDITOR"],
        &["commit", "rebase", "merge", "revert", "cherry-pick", "tag", "notes", "config"],
    ),
    (&["GIT_SEQUENCE_EDITOR"], &["rebase"]),
    (
        &["GIT_SSH_COMMAND", "GIT_ASKPASS"],
        &["clone", "fetch", "pull", "push", "ls-remote", "submodule"],
    ),
];

/// Variables that name a file.
const FILE_VARIABLES: [(&str, Operation); 4] = [
    ("GIT_CONFIG_GLOBAL", Operation::Read),
    ("GIT_CONFIG_SYSTEM", Operation::Read),
    ("GIT_INDEX_FILE", Operation::Write),
    ("GIT_TRACE", Operation::Write),
];

fn is_among(key: &str, settings: &[(&str, &[&str])]) -> bool {
    let (section, name) = (key.split('.').next(), key.rsplit('.').next().unwrap_or(key));
    settings
        .iter()
        .any(|(known, names)| section == Some(known) && (names.contains(&name) || *names == ["*"]))
}

/// Follows what the settings and variables of one command make it run or open.
pub(super) fn follow_for_command<'a>(git: &mut Invocation<'_, 'a>, command: Arg<'a>) {
    for (name, operation) in FILE_VARIABLES {
        if let Some(file) = git.process.env(name).filter(|file| !file.is_empty())
            && !(name == "GIT_INDEX_FILE" && is_own_index(git, file))
        {
            git.process.touch(command.with(file), operation);
        }
    }
    for (key, value) in overrides::for_command(git.process) {
        follow(git, &key, command.with(value));
    }
    let is_paged = git.arguments.has("--paginate");
    for (names, commands) in COMMAND_VARIABLES {
        if (commands.contains(&command.text) || is_paged && names.contains(&"PAGER"))
            && let Some(script) = names.iter().find_map(|name| git.process.env(name))
        {
            run_aside(git, command.with(script));
        }
    }
}

/// Whether `file` is an index inside `.git`, such as git names for the hooks that it runs.
fn is_own_index<'a>(git: &Invocation<'_, 'a>, file: &'a str) -> bool {
    let file = git.process.workspace().resolve(git.process.absolute(file), true).path;
    file.rsplit_once("/.git/").is_some_and(|(_, inside)| {
        path::file_name(&file).contains("index") && !inside.split('/').any(|part| part == "hooks")
    })
}

/// Follows one setting, whose `key` is in lower case.
pub(super) fn follow<'a>(git: &mut Invocation<'_, 'a>, key: &str, value: Arg<'a>) {
    if is_among(key, READ_FILES) {
        let in_home = value.text.strip_prefix("~/").zip(git.process.env("HOME"));
        let file = in_home.map_or(value.text, |(rest, home)| git.keep(&path::join(home, rest)));
        git.process.touch(value.with(file), Operation::Read);
    } else if is_among(key, COMMANDS) {
        run_aside(git, value.with(value.text.trim_start_matches('!')));
    }
}

/// Follows a pager, an editor or the like, whose input and output are not the command's.
fn run_aside<'a>(git: &mut Invocation<'_, 'a>, script: Arg<'a>) {
    // Most are a bare program with flags, such as `less -R`, and inherited by every command.
    let is_bare = script.text.split(' ').enumerate().all(|(at, word)| {
        (at == 0 || word.starts_with('-'))
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_:".contains(&byte))
    });
    if is_bare {
        return;
    }
    let (cwd, top) = (git.process.cwd(), git.top());
    git.process.capture(&mut |process| {
        let mut inner: Vec<_> = overrides::for_command(process);
        inner.retain(|(key, _)| key.starts_with("alias."));
        // A git that the script starts would otherwise lead straight back here.
        let names = COMMAND_VARIABLES
            .iter()
            .flat_map(|(names, _)| *names)
            .chain(&[overrides::PARAMETERS, "GIT_CONFIG_COUNT"]);
        let saved: Vec<_> = names.map(|&name| (name, process.env(name))).collect();
        saved.iter().for_each(|(name, _)| process.set_env(name, None));
        inner.iter().for_each(|(key, value)| {
            overrides::set_for_command(process, &format!("{key}={value}"))
        });
        process.set_cwd(top);
        // It stands for the file that an editor or a filter is given.
        run_configured(process, script, &[script.with("/dev/null")]);
        process.set_cwd(cwd);
        saved.into_iter().for_each(|(name, value)| process.set_env(name, value));
    });
}

/// What the alias `name` may stand for.
pub(super) fn aliases(git: &mut Invocation<'_, '_>, name: &str) -> Vec<String> {
    let mut values = git.setting(&format!("alias.{}", name.to_lowercase()));
    if values.iter().any(|value| value == UNKNOWN) {
        let reason = format!(
            "`git {name}` may be an alias in settings that the guard cannot read before the call runs"
        );
        git.process.unresolved(git.arguments.program, &reason);
    }
    values.retain(|value| value != UNKNOWN);
    values.dedup();
    values
}

/// Parts of the keys whose values may hold a credential.
const CREDENTIAL_KEYS: [&str; 8] =
    ["url", "remote", "http", "token", "pass", "secret", "credential", "insteadof"];

/// Reports the files whose settings are printed, in the scope that the options choose.
fn show_settings<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let home = git.process.env("HOME").unwrap_or("/");
    for (file, _) in git.settings_files(home) {
        let scope = match path::file_name(&file) {
            "gitconfig" => "--system",
            _ if file.contains(".git/") => "--local",
            _ => "--global",
        };
        let is_chosen =
            arguments.has(scope) || !arguments.has_any(&["--system", "--local", "--global"]);
        if is_chosen && git.process.workspace().kind(&file).is_some() {
            let file = arguments.program.with(git.keep(&file));
            git.process.touch(file, Operation::Read);
        }
    }
}

/// `git config`, in its old form and with subcommands.
pub fn config<'a>(git: &mut Invocation<'_, 'a>, arguments: &Arguments<'a>) {
    let (verb, operands) = match arguments.operands.split_first() {
        Some((verb, rest))
            if !verb.text.contains('.') && is_known(verb.text) && !arguments.has("--change") =>
        {
            (verb.text, rest)
        }
        _ => ("", &arguments.operands[..]),
    };
    let mut leading = arguments.options.iter().filter(|given| given.position == 0);
    let has_other_mode = leading.any(|given| matches!(given.name, "--get" | "--change"));
    let sets = operands.len() > 1 && matches!(verb, "" | "set") && !has_other_mode;
    let writes = sets || arguments.has("--change") || !matches!(verb, "" | "get" | "list");
    let file = git.value_or_variable("--file", "GIT_CONFIG");
    if let Some(file) = file.filter(|file| file.text != "-") {
        let is_own = path::normalize(git.process.absolute(file.text)).ends_with("/.git/config");
        git.process.touch(file, if writes && !is_own { Operation::Edit } else { Operation::Read });
    }
    if let Some(blob) = arguments.value("--blob") {
        git.read_object(blob);
    } else if file.is_none() && !writes && !arguments.has("--name-only") {
        let may_be_credential = |key: &Arg| {
            let key = key.text.to_lowercase();
            CREDENTIAL_KEYS.iter().any(|part| key.contains(part)) || key.contains('*') || key == "."
        };
        if verb == "list" || arguments.has("--list") || operands.iter().any(may_be_credential) {
            show_settings(git, arguments);
        }
    }
    if let (true, [key, value, ..]) = (sets, operands) {
        let key = key.text.to_lowercase();
        git.pending().note_setting(&key, value.text);
        // Later commands will run it unseen, so now is the time.
        if !key.contains(UNKNOWN) {
            follow(git, &key, *value);
        }
    } else if let (true, [key, ..]) = (writes, operands)
        && !key.text.starts_with("alias.")
    {
        // Removing a value uncovers a weaker one.
        git.pending().note_setting(key.text, UNKNOWN);
    }
}
