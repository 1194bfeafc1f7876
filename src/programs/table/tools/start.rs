//! Programs that start a command in a way of their own.

use super::derived;
use crate::call::Dialect;
use crate::programs::table::act::start;
use crate::programs::table::schema::Verb;
use crate::programs::{Arguments, Process};

/// `mise exec TOOL… -- COMMAND`.
pub fn after_separator<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    process.spawn(&arguments.operands[arguments.separator.unwrap_or(0)..]);
}

/// `uv run` and `coverage run` take a Python script or module as well as a program.
pub fn python_or_program<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let Some(&first) = arguments.operands.first() else { return };
    let interpreter: &[&str] = match first.text {
        _ if arguments.has("-m") => &["python", "-m"],
        name if name == "-" || name.ends_with(".py") || arguments.has("-s") => &["python"],
        _ => &[],
    };
    let interpreter = interpreter.iter().map(|&word| first.with(word));
    process.spawn(&interpreter.chain(arguments.operands.iter().copied()).collect::<Vec<_>>());
}

/// A remote command touches nothing here, unless the host is this machine.
pub fn ssh<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let Some((destination, command)) = arguments.operands.split_first() else { return };
    let host = destination.text.rsplit(['@', '/']).next().unwrap_or("");
    if !matches!(host, "localhost" | "127.0.0.1" | "::1") || arguments.has_any(&["-N", "-G"]) {
        return;
    }
    if let Some(home) = process.env("HOME").filter(|home| home.starts_with('/')) {
        process.set_cwd(home);
    }
    match command {
        [] => process.spawn(&[destination.with("sh")]),
        words => start(process, Verb::ShellWords, words),
    }
}

/// `tmux send-keys` types into what is most likely a shell.
pub fn send_keys<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let Some(&first) = arguments.operands.first() else { return };
    let typed = arguments.operands.iter().map(|key| match key.text {
        text if arguments.has("-l") => text,
        "Enter" | "ENTER" | "C-m" | "C-j" | "C-c" | "C-u" | "Escape" | ";" => "\n",
        "Space" => " ",
        text => text,
    });
    process.shell(derived(process, first, &typed.collect::<Vec<_>>()), Dialect::Bash, &[]);
}

/// So does `screen -X stuff`.
pub fn screen<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if let [command, keys] = arguments.operands[..]
        && command.text == "stuff"
    {
        let typed = keys.text.replace(r"\n", "\n").replace("^M", "\n").replace('\r', "\n");
        process.shell(derived(process, keys, &[&typed]), Dialect::Bash, &[]);
    }
}
