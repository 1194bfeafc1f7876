//! Starting a shell.

use crate::follow::source;
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::call::Dialect;
use crate::model::path;
use crate::model::value::{Arg, Content, Source};
use crate::programs::table;

const PROFILES: [&str; 5] = [".bash_profile", ".bash_login", ".profile", ".bashrc", ".zshrc"];

pub fn sh<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    start(process, arguments, Dialect::Bash);
}

pub fn zsh<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    start(process, arguments, Dialect::Zsh);
}

/// Commands that do what the shell's options and environment have it do first.
fn prelude<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> String {
    let interactive = arguments.has("-i").then(|| process.env("ENV")).flatten();
    let named = arguments.values("--rcfile").map(|file| file.text);
    let startup = process.env("BASH_ENV").into_iter().chain(interactive).chain(named);
    let mut commands: Vec<_> =
        startup.map(|file| format!("unset BASH_ENV; . {}\n", shell_words::quote(file))).collect();
    let home = process.env("HOME").filter(|_| arguments.has_any(&["-l", "-i"]));
    for file in home.into_iter().flat_map(|home| PROFILES.map(|name| path::join(home, name))) {
        // The user's own are not the call's doing.
        if process.workspace().is_changed(&process.workspace().resolve(&file, true).path) {
            commands.push(format!(". {}\n", shell_words::quote(&file)));
        }
    }
    for name in
        arguments.values("-O").chain(arguments.values("-o")).filter(|name| name.text != "pipefail")
    {
        commands.push(format!("shopt -s {}\n", shell_words::quote(name.text)));
    }
    commands.extend(arguments.has("-e").then(|| "set -e\n".to_owned()));
    commands.extend(arguments.has("-k").then(|| "set -k\n".to_owned()));
    commands.extend(arguments.has_any(&["-x", "-v"]).then(|| "set -x\n".to_owned()));
    commands.concat()
}

fn start<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>, dialect: Dialect) {
    let operands = match &*arguments.operands {
        [Arg { text: "-", .. }, rest @ ..] => rest,
        all => all,
    };
    let prelude = prelude(process, arguments);
    let run = |process: &mut dyn Process<'a>, code: Arg<'a>, args: &[Arg<'a>]| {
        if !process.is_finished() {
            let text = if prelude.is_empty() {
                code.text
            } else {
                process.arena().alloc_str(&[&prelude, code.text].concat())
            };
            process.shell(code.with(text), dialect, args);
        }
    };
    match operands {
        _ if arguments.has_any(&["--version", "--help"]) => {}
        [file, ..] if arguments.has("-n") && !arguments.has("-c") => {
            process.touch(*file, Operation::Read);
        }
        _ if arguments.has("-n") => {}
        [code] if arguments.has("-c") => run(process, *code, &[arguments.program]),
        [code, rest @ ..] if arguments.has("-c") => run(process, *code, rest),
        [file, rest @ ..] if !arguments.has("-s") => {
            table::mention_all(process, rest);
            source::run(process, *file, |process, code| run(process, code, operands));
        }
        _ if !process.has_stdin() => {
            process.interactive(arguments.program);
            run(process, arguments.program.with(""), &[]);
        }
        _ => source::run(process, arguments.program.with("/dev/stdin"), |process, code| {
            process.set_stdin(Content::exact("", Source::Outside));
            run(process, code, &[&[arguments.program], operands].concat());
        }),
    }
}
