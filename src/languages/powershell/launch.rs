//! The command lines of `pwsh` and `powershell`.

use super::syntax::DASHES;
use crate::follow::source;
use crate::follow::text::from_base64;
use crate::follow::{Arguments, Process};
use crate::languages::windows::{own_path, spaced};
use crate::model::bytes;
use crate::model::call::Dialect;
use crate::model::value::{Arg, OBSCURED, gap_for, is_known};

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Command,
    CommandWithArguments,
    Encoded,
    File,
    Directory,
    Text,
}

/// Each option with a value, as its shortest and its full spelling. Any other is a switch.
const OPTIONS: [(&str, &str, Takes); 22] = [
    ("c", "command", Takes::Command),
    ("cwa", "cwa", Takes::CommandWithArguments),
    ("commandw", "commandwithargs", Takes::CommandWithArguments),
    ("e", "encodedcommand", Takes::Encoded),
    ("ec", "ec", Takes::Encoded),
    ("f", "file", Takes::File),
    ("wo", "workingdirectory", Takes::Directory),
    ("wd", "wd", Takes::Directory),
    ("ex", "executionpolicy", Takes::Text),
    ("ep", "ep", Takes::Text),
    ("encodeda", "encodedarguments", Takes::Text),
    ("ea", "ea", Takes::Text),
    ("in", "inputformat", Takes::Text),
    ("if", "if", Takes::Text),
    ("o", "outputformat", Takes::Text),
    ("of", "of", Takes::Text),
    ("w", "windowstyle", Takes::Text),
    ("v", "version", Takes::Text),
    ("config", "configurationname", Takes::Text),
    ("configurationf", "configurationfile", Takes::Text),
    ("cus", "custompipename", Takes::Text),
    ("settings", "settingsfile", Takes::Text),
];

pub fn pwsh<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.program.text.to_ascii_lowercase().ends_with(".exe") {
        process.set_env("OS", Some("Windows_NT"));
    }
    start(process, arguments, Takes::File);
}

/// Windows PowerShell, which takes an operand for a command and not for a file.
pub fn powershell<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    process.set_env("OS", Some("Windows_NT"));
    start(process, arguments, Takes::Command);
}

/// The name in `-Name`, `--Name` or `/Name`. Git Bash needs the slash doubled.
fn option_name(word: &str) -> Option<String> {
    let name = word.trim_start_matches(DASHES).trim_start_matches('/');
    let is_option = name.len() < word.len() && name.starts_with(char::is_alphabetic);
    (is_option && !name.contains(['/', '.'])).then(|| name.to_ascii_lowercase())
}

fn start<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>, mut mode: Takes) {
    let (mut words, mut encoded) = (arguments.raw, None);
    while let Some(name) = words.first().and_then(|word| option_name(word.text)) {
        words = &words[1..];
        let option = OPTIONS
            .iter()
            .find(|(short, full, _)| name.starts_with(short) && full.starts_with(&name));
        match (option.map(|option| option.2), words) {
            (None, _) if "help".starts_with(&name) => return,
            (None, _) => {}
            (Some(_), []) => return,
            (Some(Takes::Text), [_, rest @ ..]) => words = rest,
            (Some(Takes::Directory), [directory, rest @ ..]) => {
                process.chdir(directory.with(own_path(process, directory.text)));
                words = rest;
            }
            (Some(Takes::Encoded), [code, rest @ ..]) => (encoded, words) = (Some(code), rest),
            (Some(takes), _) => {
                mode = takes;
                break;
            }
        }
    }
    let arena = process.arena();
    match (mode, words) {
        _ if let Some(code) = encoded => {
            process.shell(code.with(decode(process, code.text)), Dialect::PowerShell, &[])
        }
        (_, []) if !process.has_stdin() => process.interactive(arguments.program),
        (_, [] | [Arg { text: "-", .. }, ..]) => {
            source::run(process, arguments.program.with("/dev/stdin"), |process, code| {
                process.shell(code, Dialect::PowerShell, &[]);
            });
        }
        (Takes::CommandWithArguments, [script, rest @ ..]) => {
            process.shell(*script, Dialect::PowerShell, rest);
        }
        (Takes::File, [file, rest @ ..]) => {
            let quote = |word: &Arg<'a>| {
                let name = option_name(word.text).filter(|_| word.text.starts_with('-'));
                let name = name.filter(|name| name.chars().all(char::is_alphanumeric));
                name.map_or_else(|| format!(" {}", literal(word.text)), |name| format!(" -{name}"))
            };
            let path = process.absolute(own_path(process, file.text));
            let call = format!("& {}", literal(path));
            let script = rest.iter().map(quote).fold(call, |call, word| call + &word);
            process.shell(file.with(arena.alloc_str(&script)), Dialect::PowerShell, &[]);
        }
        (_, [first, ..]) => {
            process.shell(first.with(spaced(arena, words)), Dialect::PowerShell, &[]);
        }
    }
}

/// `text` as a PowerShell string.
fn literal(text: &str) -> String {
    let escape = |c: char| (!c.is_alphanumeric()).then_some('`').into_iter().chain([c]);
    format!("\"{}\"", String::from_iter(text.chars().flat_map(escape)))
}

fn decode<'a>(process: &dyn Process<'a>, code: &'a str) -> &'a str {
    match from_base64(code.replace(char::is_whitespace, "").bytes()) {
        Some(bytes) => {
            process.arena().alloc_str(&bytes::escape(encoding_rs::UTF_16LE.decode(&bytes).0))
        }
        None if !is_known(code) && !code.contains(char::is_alphanumeric) => gap_for(code),
        None => OBSCURED,
    }
}
