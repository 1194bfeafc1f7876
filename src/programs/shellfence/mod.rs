//! The guard's own commands. They get their leave only from a name that would start this binary.

use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::call::Dialect;
use crate::model::environment::Environment;
use crate::model::path;
use crate::model::value::{Arg, is_known};
use crate::policy::POLICY_NAMES;
use crate::workspace::Kind;

pub const NAME: &str = "shellfence";

/// This process's binary. In a program that embeds the library, the one on the inherited `PATH`.
pub fn own_binary(environment: &Environment) -> Option<String> {
    let running = std::env::current_exe().ok();
    let binary = running.filter(|file| file.file_stem().is_some_and(|stem| stem == NAME));
    let installed = || which::which_in_global(NAME, environment.get("PATH")).ok()?.next();
    Some(path::from_os(&binary.or_else(installed)?))
}

/// `run -- COMMAND…` and `run -c SCRIPT`.
pub fn run<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let masks = starts_own_binary(process, arguments) && is_under_a_policy(process);
    let was_masked = process.set_masked(true);
    process.set_masked(was_masked || masks);
    match arguments.value("-c") {
        Some(script) => process.shell(script, Dialect::Bash, &arguments.operands),
        None => process.spawn(&arguments.operands),
    }
    process.set_masked(was_masked);
}

/// `env show FILE`.
pub fn show<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let is_own = starts_own_binary(process, arguments);
    for &file in &arguments.operands {
        process.touch(file, if is_own { Operation::Outline } else { Operation::Read });
    }
}

/// `env set FILE KEY=VALUE…`.
pub fn set<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let is_own = starts_own_binary(process, arguments);
    if let Some(&file) = arguments.operands.first() {
        process.touch(file, if is_own { Operation::Amend } else { Operation::Edit });
    }
}

/// `allow`, which writes the guard's state.
pub fn allow<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let names = ["HOME", "USERPROFILE", "XDG_STATE_HOME", "LOCALAPPDATA"].into_iter();
    let variables = names.filter_map(|name| Some((name.into(), process.env(name)?.into())));
    let state = Environment::Fixed(variables.collect()).state_directory();
    match state.filter(|state| !arguments.has("-h") && process.is_guard_file(state)) {
        Some(state) => {
            let state = process.arena().alloc_str(&state);
            process.touch(arguments.program.with(state), Operation::Write);
        }
        // The call has changed those variables, which is no way round.
        None => super::files::reconfigure_guard(process, arguments),
    }
}

/// No command that the table knows. One that cannot be told may be `allow`.
pub fn other<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.operands.first().is_some_and(|command| !is_known(command.text)) {
        allow(process, arguments);
    }
}

/// Whether an unknown program's words are those of `allow`. It may be a copy of this binary, or
/// a wrapper.
pub fn may_be_allow(argv: &[Arg<'_>]) -> bool {
    let picks = |word: &Arg<'_>| word.text == "--last" || word.text.starts_with("--call");
    argv.iter().skip_while(|word| word.text != "allow").any(picks)
        || argv.iter().any(|word| word.text.contains("shellfence allow --"))
}

/// `run` finds the values to mask from its working directory.
fn is_under_a_policy(process: &dyn Process<'_>) -> bool {
    let workspace = process.workspace();
    let (cwd, guarded) =
        (workspace.resolve(process.cwd(), true).path, workspace.guarded_directories());
    let has_policy = |directory: &str| {
        guarded.iter().any(|root| root == directory)
            || POLICY_NAMES
                .iter()
                .any(|name| workspace.kind(&path::join(directory, name)).is_some())
    };
    is_known(&cwd) && path::ancestors(&cwd).any(has_policy)
}

/// The shell has dealt with functions and aliases before a program's model is asked.
fn starts_own_binary<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> bool {
    let workspace = process.workspace();
    let real = |file: &str| workspace.resolve(file, true).path.into_owned();
    let name = arguments.command.text;
    let started = match name.contains('/') {
        true => Some(process.absolute(name).to_owned()),
        false => search_path(process, name),
    };
    started.zip(process.own_binary()).is_some_and(|(started, own)| {
        is_known(&started) && real(&started) == real(&own) && !workspace.is_changed(&real(&own))
    })
}

/// The first file of this name on `PATH`, as the call leaves both. `None` if that cannot be told.
fn search_path(process: &mut dyn Process<'_>, name: &str) -> Option<String> {
    let has_suffix = name.ends_with(std::env::consts::EXE_SUFFIX);
    let name = [name, if has_suffix { "" } else { std::env::consts::EXE_SUFFIX }].concat();
    let directories = process.env("PATH")?;
    for directory in std::env::split_paths(directories) {
        let directory = path::from_native(directory.to_str()?).into_owned();
        let file = path::join(&path::join(process.cwd(), &directory), &name);
        if !is_known(&file) {
            return None;
        } else if process.workspace().kind(&file) == Some(Kind::File) {
            return Some(file);
        }
    }
    None
}
