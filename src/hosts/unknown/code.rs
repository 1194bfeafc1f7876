//! Tools that run a command or a piece of code.

use std::borrow::Cow;

use super::name::{Effect, Name, Words};
use crate::hosts::dialect::Shell;
use crate::hosts::json::Object;
use crate::hosts::lowering::{Lowered, Lowering};
use crate::model::credential::is_listed;
use crate::programs::table;

#[derive(Clone, Copy)]
pub enum Language {
    Shell(Shell),
    /// With a notebook's `!command` lines.
    Python,
    /// The command that takes the code as its next argument.
    Inline(&'static [&'static str]),
    /// One that is not followed, such as SQL.
    Other,
}

const JAVASCRIPT: Language = Language::Inline(&["node", "-e"]);

const LANGUAGES: &[(&str, Language)] = &[
    ("bash sh shellscript", Language::Shell(Shell::Bash)),
    ("shell zsh terminal console", Language::Shell(Shell::Terminal)),
    ("powershell pwsh", Language::Shell(Shell::PowerShell)),
    ("python python3 py ipython jupyter", Language::Python),
    ("javascript js node nodejs", JAVASCRIPT),
    ("typescript ts bun deno", Language::Inline(&["tsx", "-e"])),
    ("ruby rb", Language::Inline(&["ruby", "-e"])),
    ("perl", Language::Inline(&["perl", "-e"])),
    ("php", Language::Inline(&["php", "-r"])),
    ("lua", Language::Inline(&["lua", "-e"])),
    ("r rscript", Language::Inline(&["Rscript", "-e"])),
    ("julia", Language::Inline(&["julia", "-e"])),
    ("elixir", Language::Inline(&["elixir", "-e"])),
    ("batch bat", Language::Inline(&["cmd", "/c"])),
    ("sql cypher graphql applescript", Language::Other),
];

const LANGUAGE_KEYS: &[&str] = &["language", "lang", "languageId", "runtime", "interpreter"];
pub const DIRECTORY_KEYS: &[&str] =
    &["cwd", "workdir", "working_dir", "workingDir", "working_directory", "workingDirectory"];

/// How one call runs what it is given.
pub struct Runner {
    language: Option<Language>,
    runs_code: bool,
    runs_commands: bool,
}

impl Runner {
    /// `None` if the tool runs nothing.
    pub fn of(name: &Name, input: &Object<'_>) -> Option<Self> {
        let stated = LANGUAGE_KEYS.iter().find_map(|key| input.text(key));
        let runs_code = name.effect.map_or(stated.is_some(), |effect| effect == Effect::Run);
        let language = match stated {
            Some(stated) => {
                let stated = stated.to_lowercase();
                let found = LANGUAGES.iter().find(|(names, _)| is_listed(names, &stated));
                Some(found.map_or(Language::Other, |found| found.1))
            }
            // In a name, `batch` means several at once.
            None => LANGUAGES
                .iter()
                .find(|(names, _)| name.words.has(names) && !names.starts_with("batch"))
                .map(|found| found.1),
        };
        let runs_commands = name.runs_commands();
        (runs_code || runs_commands).then_some(Self { language, runs_code, runs_commands })
    }

    /// Moves to the call's directory, and runs a command that comes as several words.
    pub fn start(&self, input: &Object<'_>, to: &mut Lowering<'_>) -> Lowered {
        to.enter(DIRECTORY_KEYS.iter().find_map(|key| input.text(key)))?;
        let words = input.texts(&["command", "cmd", "argv", "args", "arguments"])?;
        let has_program = ["command", "cmd", "argv"].iter().any(|key| input.has(key));
        if self.runs_commands && has_program && words.len() > 1 {
            to.shell(&command_line(&words), Shell::Terminal)?;
        }
        Ok(())
    }

    /// Runs `text`, or gives `None` if `key` does not hold anything to run.
    pub fn run(&self, key: &Words, text: &str, to: &mut Lowering<'_>) -> Option<Lowered> {
        if self.runs_commands && key.ends_in("command commands cmd cmdline") {
            let shell = match self.language {
                Some(Language::Shell(Shell::PowerShell)) => Shell::PowerShell,
                _ => Shell::Terminal,
            };
            return Some(to.shell(text, shell));
        }
        let is_code = self.runs_code && key.ends_in("code script snippet source expression");
        let is_file = key.ends_in("script source") && !text.contains([' ', '\n', '(', '<']);
        (is_code && !is_file).then(|| run(self.language.unwrap_or_else(|| guess(text)), text, to))
    }
}

/// A command and its arguments as a terminal gets them. Only those with spaces are quoted.
pub fn command_line(words: &[Cow<'_, str>]) -> String {
    let spelled = words.iter().enumerate().map(|(at, word)| {
        if at > 0 && word.contains(char::is_whitespace) {
            shell_words::quote(word)
        } else {
            Cow::Borrowed(word.as_ref())
        }
    });
    spelled.collect::<Vec<_>>().join(" ")
}

fn run(language: Language, code: &str, to: &mut Lowering<'_>) -> Lowered {
    match language {
        Language::Shell(shell) => to.shell(code, shell),
        Language::Python => notebook_cell(code, to),
        Language::Inline(command) => {
            to.spawn(&[command, &[code.strip_prefix("<?php").unwrap_or(code)]].concat())
        }
        Language::Other => Ok(()),
    }
}

fn notebook_cell(code: &str, to: &mut Lowering<'_>) -> Lowered {
    if let Some((first, rest)) = code.trim_start().split_once('\n')
        && matches!(first.trim_end(), "%%bash" | "%%sh")
    {
        return to.shell(rest, Shell::Bash);
    }
    let mut python = String::new();
    for line in code.split_inclusive('\n') {
        let statement = line.trim_start();
        match statement.strip_prefix(['!', '%']) {
            Some(command) if command.starts_with(char::is_alphabetic) => {
                if statement.starts_with('!') || command.starts_with("cat ") {
                    to.shell(command, Shell::Bash)?;
                }
                python.extend([&line[..line.len() - statement.len()], "pass\n"]);
            }
            _ => python.push_str(line),
        }
    }
    to.spawn(&["python3", "-c", &python])
}

/// For a call that names no language. Most such tools are Python kernels.
fn guess(code: &str) -> Language {
    const JAVASCRIPT_SIGNS: [&str; 6] =
        ["require(", "=>", "console.", "const ", " from '", "Sync("];
    let mut words = code.split_whitespace();
    let (first, second) = (words.next().unwrap_or(""), words.next().unwrap_or(""));
    let is_command = first != "import" && table::knows(first) && !second.starts_with(['=', '(']);
    if is_command || first.starts_with("#!") && code.lines().take(1).any(|it| it.ends_with("sh")) {
        Language::Shell(Shell::Bash)
    } else if JAVASCRIPT_SIGNS.iter().any(|sign| code.contains(sign)) && !code.contains("print(") {
        JAVASCRIPT
    } else {
        Language::Python
    }
}
