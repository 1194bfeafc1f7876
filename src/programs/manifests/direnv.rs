//! direnv: the variables of the nearest `.envrc`, and of the dotenv files that it loads.

use super::{text_of, within};
use crate::follow::{Arguments, Process, secret};
use crate::model::secret_gap::holds_secret;
use crate::model::value::{Arg, Content, Source};
use crate::programs::table::nearest;

/// `direnv exec DIRECTORY COMMAND`.
pub fn exec<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let Some((&directory, command)) = arguments.operands.split_first() else { return };
    for file in files(process, directory) {
        secret::define(process, file);
    }
    process.spawn(command);
}

/// `direnv export SHELL` prints assignments, which show a secret unless a shell takes them in.
pub fn export<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let mut script = String::new();
    for file in files(process, arguments.program.with(".")) {
        let variables = secret::variables(process, file).into_iter();
        for (name, value) in variables.filter(|(_, value)| holds_secret(value)) {
            script.extend(["export ", name, "='", &value.replace('\'', ""), "'\n"]);
        }
    }
    if !script.is_empty() {
        process.print(Content::exact(process.arena().alloc_str(&script), Source::Outside));
    }
}

fn files<'a>(process: &mut dyn Process<'a>, directory: Arg<'a>) -> Vec<Arg<'a>> {
    let cwd = process.cwd();
    process.set_cwd(within(process, directory, ".").text);
    let found = nearest(process, &[".envrc"]);
    process.set_cwd(cwd);
    let Some(envrc) = found.map(|file| directory.with(file)) else { return Vec::new() };
    let text = secret::open(process, envrc).or_else(|| text_of(process, envrc)).unwrap_or("");
    let loaded = text.lines().filter_map(|line| {
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
        let default = match words.next()? {
            "dotenv" | "dotenv_if_exists" => Some(".env"),
            "source_env" | "source_env_if_exists" | "source" | "." => None,
            _ => return None,
        };
        words.next().map(|name| name.trim_matches(['"', '\''])).or(default)
    });
    let beside = within(process, envrc, "..");
    std::iter::once(envrc).chain(loaded.map(|name| within(process, beside, name))).collect()
}
