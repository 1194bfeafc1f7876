//! sed: the files on its command line, and those that its script names.

mod machine;
mod script;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

pub use self::machine::unescape;
use self::machine::{Outcome, Settings};
use self::script::{Commands, Verb};
use crate::follow::words::derived;
use crate::follow::{Arguments, Given, Process};
use crate::model::access::Operation;
use crate::model::call::Dialect;
use crate::model::path;
use crate::model::posix_regex::Syntax;
use crate::model::value::{Arg, Content, OBSCURED, Source, UNKNOWN};
use crate::programs::text;
use crate::workspace::NewEntry;

/// The most lines of inexact output that are kept with their repeats.
const REPEATED_LINES: usize = 1000;

/// A command line, with the script told from the files.
struct Invocation<'a, 'i> {
    arguments: &'i Arguments<'a>,
    /// Each `-e` and `-f` joined, since the text of `a\` may go on in the next one.
    script: Option<Arg<'a>>,
    files: &'i [Arg<'a>],
    /// The backup suffix, if files are edited in place.
    in_place: Option<&'a str>,
}

pub fn sed<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has_any(&["--help", "--version"]) {
        return;
    }
    let invocation = Invocation::new(process, arguments);
    for &file in invocation.files {
        match invocation.in_place {
            Some(suffix) => edit(process, file, suffix),
            None if file.text == "-" => {}
            None => process.touch(file, Operation::Read),
        }
    }
    if invocation.in_place.is_some() {
        let (options, operands) = (invocation.fewest_options(), invocation.files.into());
        process.rewrite_later(output, &Arguments { operands, options, ..*arguments });
    }
    if !arguments.has("--sandbox") {
        invocation.follow_script(process);
    }
    if invocation.in_place.is_some() {
        process.print(Content::exact("", Source::Call));
    } else if process.output_matters() {
        process.print_later(output, arguments);
    }
}

/// Reports an edit in place, and the backup that `suffix` asks for.
pub fn edit<'a>(process: &mut dyn Process<'a>, file: Arg<'a>, suffix: &str) {
    process.touch(file, Operation::Edit);
    if suffix.is_empty() {
        return;
    }
    let backup = match suffix.contains('*') {
        true => file.with(process.arena().alloc_str(&suffix.replace('*', file.text))),
        false => derived(process, file, &[file.text, suffix]),
    };
    process.touch(backup, Operation::Write);
    process.leave(backup, NewEntry::Copy(path::join(process.cwd(), file.text)));
}

/// What sed prints, or leaves in a file that it edits.
fn output<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Content<'a>> {
    let invocation = Invocation::new(process, arguments);

    let input = text::input(process, invocation.files);
    let outcome = invocation.run(process, &input)?;
    let text = &*process.arena().alloc_str(&outcome.output);
    Some(match outcome.exact {
        true => Content::exact(text, input.source),
        false => {
            let lines = text.split_inclusive(invocation.terminator()).collect();
            Content::any_of(without_repeats(lines), input.source)
        }
    })
}

/// An edit may fail, so the next one reads every earlier version and the lines would double each
/// time. A line stays wherever its neighbours are new, since a patch's headers come in pairs.
fn without_repeats(lines: Vec<&str>) -> Vec<&str> {
    if lines.len() <= REPEATED_LINES {
        return lines;
    }
    let mut seen = FxHashSet::default();
    let around = |index: usize| &lines[index.saturating_sub(1)..lines.len().min(index + 2)];
    (0..lines.len()).filter(|&index| seen.insert(around(index))).map(|index| lines[index]).collect()
}

impl<'a, 'i> Invocation<'a, 'i> {
    fn new(process: &mut dyn Process<'a>, arguments: &'i Arguments<'a>) -> Self {
        let mut pieces = SmallVec::<[Arg<'a>; 2]>::new();
        let (mut files, mut in_place) = (&arguments.operands[..], None);
        let mut has_script = false;
        for given in &arguments.options {
            has_script |= matches!(given.name, "-e" | "-f");
            match (given.name, given.value) {
                ("-e", Some(piece)) => pieces.push(piece),
                ("-f", Some(file)) => {
                    let contents = text::input(process, &[file]);
                    pieces.extend(contents.pieces.iter().map(|text| file.with(text)));
                }
                ("-i", suffix) => in_place = Some(suffix.map_or("", |it| it.text)),
                _ => {}
            }
        }
        // BSD's -i takes the next word. No script starts with a dot, and an empty one is useless.
        if let [suffix, script, _, ..] = files
            && in_place == Some("")
            && !has_script
            && (suffix.text.is_empty() || suffix.text.starts_with(['.', '~', '_']))
            && !Commands::new(script.text).any(
                |it| matches!(it.verb, Verb::Invalid(text) if crate::model::value::is_known(text)),
            )
        {
            in_place = Some(suffix.text);
            files = &files[1..];
        }
        if !has_script && let [script, rest @ ..] = files {
            pieces.push(*script);
            files = rest;
        }
        let script = match pieces[..] {
            [first, _, ..] => {
                let texts: Vec<_> = pieces.iter().map(|piece| piece.text).collect();
                Some(first.with(process.arena().alloc_str(&texts.join("\n"))))
            }
            _ => pieces.pop(),
        };
        Self { arguments, script, files, in_place }
    }

    fn terminator(&self) -> char {
        if self.arguments.has("-z") { '\0' } else { '\n' }
    }

    /// The options that decide the output, with the script in one piece.
    fn fewest_options(&self) -> SmallVec<[Given<'a>; 4]> {
        let flags = ["-n", "-E", "-z"].into_iter().filter(|name| self.arguments.has(name));
        let options = flags.map(|name| (name, None)).chain([("-e", self.script)]);
        options.map(|(name, value)| Given { name, value, position: 0 }).collect()
    }

    fn follow_script(&self, process: &mut dyn Process<'a>) {
        let Some(script) = self.script else { return };
        let script = Arg { listed: false, ..script };
        let mut runs_input = false;
        for command in Commands::new(script.text) {
            match command.verb {
                Verb::Letter('r' | 'R', file) => process.touch(script.with(file), Operation::Read),
                Verb::Letter('w' | 'W', file) => write(process, script.with(file)),
                Verb::Letter('e', "") => runs_input = true,
                Verb::Letter('e', command) => {
                    let command = process.arena().alloc_str(&unescape(command));
                    process.shell(script.with(command), Dialect::Bash, &[]);
                }
                Verb::Substitute { replacement, flags, file, .. } => {
                    runs_input |= flags.contains('e');
                    if flags.contains('e') {
                        let command = process.arena().alloc_str(&any_expansion(replacement));
                        process.shell(script.with(command), Dialect::Bash, &[]);
                    }
                    if let Some(file) = file {
                        write(process, script.with(file));
                    }
                }
                Verb::Invalid(OBSCURED) => {
                    process.unresolved(script, "sed's script could not be worked out");
                }
                _ => {}
            }
        }
        if runs_input {
            let input = text::input(process, self.files);
            let commands = match self.run(process, &input) {
                Some(outcome) => outcome.shell_commands,
                None => input.records(self.terminator()).map(str::to_owned).collect(),
            };
            for command in commands {
                process.shell(script.with(process.arena().alloc_str(&command)), Dialect::Bash, &[]);
            }
        }
    }

    fn run(&self, process: &dyn Process<'a>, input: &Content<'a>) -> Option<Outcome> {
        let script = self.script?.text;
        let settings = Settings {
            quiet: self.arguments.has("-n") || script.starts_with("#n\n"),
            syntax: if self.arguments.has("-E") { Syntax::Extended } else { Syntax::Basic },
            terminator: self.terminator(),
        };
        machine::run(script, settings, input, process.workspace().deadline())
    }
}

fn write<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) {
    if !matches!(file.text, "/dev/stdout" | "/dev/stderr") {
        process.write_file(file, Content::unknown(), false);
    }
}

/// A replacement with a gap for whatever it takes from the match.
fn any_expansion(replacement: &str) -> String {
    let groups = (0..10).map(|number| format!("\\{number}"));
    let gapped =
        groups.fold(replacement.replace('&', UNKNOWN), |text, group| text.replace(&group, UNKNOWN));
    unescape(&gapped)
}
