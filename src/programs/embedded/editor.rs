//! `ed`, `ex` and `vim`, whose commands read and write files and start shells.

use crate::follow::words::{last_name, literals, piped};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::call::Dialect;
use crate::model::path;
use crate::model::value::{self, Arg};
use crate::programs::common::create;

pub fn ed<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let script = piped(process, arguments.program);
    let mut session = Session::open(process, arguments.operands.to_vec(), None);
    session.is_scripted = is_known_script(&script);
    session.run(process, &script);
    session.close(process, arguments.program, false);
}

pub fn vim<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let name = path::file_name(arguments.program.text);
    let mut commands: Vec<_> = arguments.values("--cmd").chain(arguments.values("-c")).collect();
    let mut files = Vec::new();
    for &operand in arguments.operands.iter().filter(|operand| operand.text != "-") {
        match operand.text.strip_prefix('+') {
            Some(command) => commands.push(operand.with(command)),
            None => files.push(operand),
        }
    }
    let mut session = Session::open(process, files, Some('|'));
    if name == "ex" || arguments.has("-e") {
        let script = piped(process, arguments.program);
        session.is_scripted = is_known_script(&script);
        commands.extend(script);
    }
    session.run(process, &commands);
    let is_read_only = name.ends_with("view") || arguments.has_any(&["-R", "-M", "-m"]);
    session.close(process, arguments.program, is_read_only);
}

fn is_known_script(script: &[Arg]) -> bool {
    !script.is_empty() && script.iter().all(|piece| value::is_known(piece.text))
}

struct Session<'a> {
    /// What a write with no name would change, and has not yet been reported.
    unsaved: Vec<Arg<'a>>,
    /// What separates commands on one line.
    separator: Option<char>,
    /// The commands at hand are all there will be.
    is_scripted: bool,
    is_inserting: bool,
}

impl<'a> Session<'a> {
    fn open(process: &mut dyn Process<'a>, files: Vec<Arg<'a>>, separator: Option<char>) -> Self {
        for &file in &files {
            read(process, file);
        }
        Self { unsaved: files, separator, is_scripted: false, is_inserting: false }
    }

    fn run(&mut self, process: &mut dyn Process<'a>, script: &[Arg<'a>]) {
        for line in script.iter().flat_map(|text| text.text.lines().map(|line| text.with(line))) {
            if self.is_inserting {
                self.is_inserting = line.text != ".";
                continue;
            }
            let mut rest = Some(line.text);
            while let Some(text) = rest {
                rest = self.command(process, line.with(text));
            }
        }
    }

    /// Follows the first command in `line`, and returns the others.
    fn command(&mut self, process: &mut dyn Process<'a>, line: Arg<'a>) -> Option<&'a str> {
        let text = without_range(line.text);
        let (name, argument) =
            text.split_at(text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len()));
        let is_forced = self.separator.is_some() && !name.is_empty();
        let argument = argument.strip_prefix('!').filter(|_| is_forced).unwrap_or(argument).trim();
        if matches!(name, "g" | "v" | "global" | "sil" | "silent" | "argdo" | "bufdo" | "windo") {
            return Some(argument);
        }
        let split = self.separator.filter(|_| !argument.starts_with('!'));
        let split = split.and_then(|separator| argument.split_once(separator));
        let file = split.map_or(argument, |(file, _)| file).trim_start_matches('>').trim();
        let file = line.with(file);
        match name {
            "" | "ter" | "term" | "terminal" if !file.text.is_empty() => {
                let script = file.with(file.text.trim_start_matches('!'));
                process.shell(script, Dialect::Bash, &[]);
            }
            "a" | "i" | "c" | "append" | "insert" | "change" => self.is_inserting = true,
            "r" | "read" | "so" | "source" | "view" => read(process, file),
            "f" | "file" => self.unsaved.push(file),
            "e" | "E" | "edit" | "sp" | "split" | "vs" | "vsplit" | "new" | "tabe" | "tabedit" => {
                read(process, file);
                self.unsaved.push(file);
            }
            "w" | "W" | "write" | "wa" | "wall" | "up" | "update" | "sav" | "saveas" => {
                self.write(process, file);
            }
            "wq" | "wqa" | "wqall" | "x" | "xa" | "xit" | "exit" => {
                self.write(process, file);
                self.is_scripted = true;
            }
            "q" | "Q" | "qa" | "qall" | "quit" | "cq" => self.is_scripted = true,
            "call" | "echo" | "let" | "put" => follow_calls(process, file),
            _ => {}
        }
        split.map(|(_, rest)| rest)
    }

    fn write(&mut self, process: &mut dyn Process<'a>, file: Arg<'a>) {
        match file.text.strip_prefix('!') {
            Some(script) => process.shell(file.with(script), Dialect::Bash, &[]),
            None if file.text.is_empty() => self.save(process),
            None => create(process, file),
        }
    }

    fn save(&mut self, process: &mut dyn Process<'a>) {
        for file in self.unsaved.drain(..).filter(|file| !file.text.starts_with('!')) {
            create(process, file);
        }
    }

    fn close(mut self, process: &mut dyn Process<'a>, program: Arg<'a>, is_read_only: bool) {
        if !self.is_scripted && !is_read_only {
            self.save(process);
        }
        if !self.is_scripted && !process.has_stdin() {
            process.interactive(program);
        }
    }
}

/// Reads a file, or the output of `!command`.
fn read<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) {
    match file.text.strip_prefix('!') {
        Some(script) => process.shell(file.with(script), Dialect::Bash, &[]),
        None => process.touch(file, Operation::Read),
    }
}

fn follow_calls<'a>(process: &mut dyn Process<'a>, expression: Arg<'a>) {
    for (before, literal) in literals(expression.text, '\'').chain(literals(expression.text, '"')) {
        match last_name(before) {
            "readfile" => process.touch(expression.with(literal), Operation::Read),
            "system" | "systemlist" => process.shell(expression.with(literal), Dialect::Bash, &[]),
            _ => {}
        }
    }
}

/// What follows addresses such as `1,$` and `/pattern/+1`.
fn without_range(mut line: &str) -> &str {
    loop {
        line = line.trim_start_matches(|c: char| c.is_ascii_digit() || ": \t,;.$%+-".contains(c));
        let Some(delimiter) = line.chars().next().filter(|c| matches!(c, '/' | '?')) else {
            return line;
        };
        line = line[1..].split_once(delimiter).map_or("", |(_, rest)| rest);
    }
}
