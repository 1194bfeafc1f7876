//! Programs that start a command in a way of their own.

use crate::follow::words::{derived, first_word};
use crate::follow::{Arguments, Process};
use crate::model::call::Dialect;
use crate::model::{path, posix_regex};
use crate::programs::common::take_variable;
use crate::programs::table;
use crate::workspace::Kind;

/// `mise exec TOOL… -- COMMAND`.
pub fn after_separator<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    process.spawn(&arguments.operands[arguments.separator.unwrap_or(0)..]);
}

/// `setarch` and `chrt` can do without the operand that comes before the command.
pub fn after_optional_operand<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let program = arguments.operands.first().filter(|first| table::knows(first.text));
    match arguments.raw.iter().position(|word| Some(word) == program) {
        Some(at) => process.spawn(&arguments.raw[at..]),
        None => process.spawn(arguments.operands.get(1..).unwrap_or_default()),
    }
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
        words => table::run_joined(process, words),
    }
}

/// `tmux send-keys` types into what is most likely a shell.
pub fn send_keys<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let Some(&first) = arguments.operands.first() else { return };
    let is_literal = arguments.has("-l");
    let typed = arguments.operands.iter().map(|key| match key.text {
        text if is_literal => text,
        "Enter" | "ENTER" | "C-m" | "C-j" | "C-c" | "C-u" | "Escape" => "\n",
        "Space" => " ",
        text => text,
    });
    // A sentence is meant for another agent. A shell would find no program by its first word.
    let prefix = starts_sentence(first.text).then_some("echo ");
    let parts: Vec<_> = prefix.into_iter().chain(typed).collect();
    process.shell(derived(process, first, &parts), Dialect::Bash, &[]);
}

fn starts_sentence(text: &str) -> bool {
    let (word, _) = first_word(text);
    let mut letters = word.chars();
    letters.next().is_some_and(|first| first.is_ascii_uppercase())
        && letters.all(|letter| letter.is_ascii_lowercase())
        && !table::knows(word)
        && !table::knows(&word.to_ascii_lowercase())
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

/// `less` gives each file to the commands that two variables name.
pub fn less<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    for variable in ["LESSOPEN", "LESSCLOSE"] {
        let Some(command) = take_variable(process, variable) else { continue };
        for &file in &arguments.operands {
            let script = command.trim_start_matches(['|', '-']).replace("%s", r#""$1""#);
            let script = derived(process, arguments.program, &[&script]);
            process.shell(script, Dialect::Bash, &[arguments.program, file]);
        }
    }
}

/// `run-parts` runs each file in a directory whose name fits.
pub fn run_parts<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has_any(&["--test", "--list"]) {
        return;
    }
    let pattern = arguments.value("--regex").map_or("^[a-zA-Z0-9_-]+$", |regex| regex.text);
    let pattern = posix_regex::compile(pattern, posix_regex::Syntax::Extended, false);
    for &directory in &arguments.operands {
        for (name, kind) in process.workspace().children(process.absolute(directory.text)) {
            if kind != Kind::Directory && pattern.as_ref().is_none_or(|it| it.is_match(&name)) {
                let file = derived(process, directory, &[&path::join(directory.text, &name)]);
                let argv: Vec<_> = std::iter::once(file).chain(arguments.values("-a")).collect();
                process.spawn(&argv);
            }
        }
    }
}
