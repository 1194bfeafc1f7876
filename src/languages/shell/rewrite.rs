//! A script written again so that it uses a usable file through `shellfence`. The guard checks
//! each result before it offers it. `binary` is the guard's own, as a word of the script's dialect.

mod unshown;

use std::borrow::Cow;
use std::ops::Range;

use bumpalo::Bump;

pub use self::unshown::unshown;
use super::outline;
use super::syntax::ast::{Command, CommandKind, List, Part, RedirectionKind, Word};
use super::syntax::{self, Grammar};
use crate::follow::text::is_among;
use crate::model::call::Dialect;
use crate::model::credential::MARKER_START;
use crate::model::dotenv;
use crate::model::span::Span;

/// Programs that do the same with standard input as with their last operand.
const FILTERS: &str = "awk cat cut egrep fgrep gawk grep head less more nl rg sed sort tac tail \
    tr uniq wc";
/// Programs that read each of several files once, so that a pipe can stand for one.
const COMPARERS: &str = "cmp comm diff join paste sdiff";
/// Builtins that show or load variables. No program of that name could do their job.
const BUILTINS: &str = ". declare eval export readonly set source typeset";

/// One operand of `env set`.
pub struct Setting {
    /// `KEY=VALUE`, without a value that the shell is still to expand.
    pub pair: String,
    /// The word as it is written, if there is such a value.
    unexpanded: Option<String>,
}

pub fn words_of(settings: &[Setting], dialect: Dialect) -> String {
    let word = |it: &Setting| it.unexpanded.clone().unwrap_or(quote(&it.pair, dialect).into());
    Vec::from_iter(settings.iter().map(word)).join(" ")
}

/// `text` as one word.
pub fn quote(text: &str, dialect: Dialect) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./:=+".contains(c);
    match dialect {
        _ if text.chars().all(is_plain) && !text.is_empty() && !text.starts_with('=') => {
            text.into()
        }
        Dialect::Bash | Dialect::Zsh => format!("'{}'", text.replace('\'', r"'\''")).into(),
        Dialect::PowerShell => format!("'{}'", text.replace('\'', "''")).into(),
        Dialect::Cmd => format!("\"{text}\"").into(),
    }
}

/// Ways to run `script` with its output masked, the plainest first.
pub fn masked(script: &str, dialect: Dialect, binary: &str) -> Vec<String> {
    let script = script.trim();
    let quoted = quote(script, dialect);
    let whole = match dialect {
        Dialect::Bash => Some(format!("{binary} run -c {quoted}")),
        Dialect::Zsh => Some(format!("{binary} run -- zsh -c {quoted}")),
        // Windows PowerShell drops the double quotes in a program's argument.
        Dialect::PowerShell if cfg!(windows) && script.contains('"') => None,
        Dialect::PowerShell => {
            let shell = if cfg!(windows) { "powershell" } else { "pwsh" };
            Some(format!("{binary} run -- {shell} -NoProfile -Command {quoted}"))
        }
        Dialect::Cmd => {
            (!script.contains(['"', '\n'])).then(|| format!("{binary} run -- cmd /c {quoted}"))
        }
    };
    let is_posix = matches!(dialect, Dialect::Bash | Dialect::Zsh);
    let prefixed =
        (is_posix && is_one_program(script)).then(|| format!("{binary} run -- {script}"));
    prefixed.into_iter().chain(whole).collect()
}

/// `script` with `binary` in place of each command that is called `name`.
pub fn respelled(script: &str, name: &str, binary: &str) -> String {
    let arena = Bump::new();
    let statements = syntax::parse(&arena, script, Grammar::Bash).statements;
    let places = script.rmatch_indices(name).map(|(start, _)| Span::new(start, start + name.len()));
    let is_command = |&at: &Span| {
        pipeline_at(statements, at).into_iter().flatten().any(|command| {
            matches!(command.kind, CommandKind::Simple { words: [first, ..], .. } if first.span == at)
        })
    };
    places
        .filter(is_command)
        .fold(script.to_owned(), |script, at| splice(&script, at.range(), binary))
}

fn is_one_program(script: &str) -> bool {
    let arena = Bump::new();
    let statements = syntax::parse(&arena, script, Grammar::Bash).statements;
    let Some([command]) = pipeline_at(statements, Span::new(0, 1)) else { return false };
    command.span.range() == (0..script.len())
        && command.redirections.is_empty()
        && !script.contains(['$', '`'])
        && matches!(command.kind, CommandKind::Simple { assignments: [], words: [first, ..] }
            if first.span.start == 0 && !is_among(&script[first.span.range()], BUILTINS))
}

/// `script` with `env show` in place of the file that the word at `at` reads.
pub fn shown(script: &str, at: Span, binary: &str) -> Option<String> {
    let arena = Bump::new();
    let pipeline = pipeline_at(syntax::parse(&arena, script, Grammar::Bash).statements, at)?;
    let position = pipeline.iter().position(|command| holds(command.span, at))?;
    let command = &pipeline[position];
    let show = format!("{binary} env show {}", one_file(script, at)?);
    let substituted = splice(script, at.range(), &format!("<({show})"));
    let is_input = command.redirections.iter().any(
        |redirection| matches!(redirection.kind, RedirectionKind::Input(word) if word.span == at),
    );
    if is_input {
        let before = script[..at.range().start].trim_end();
        return Some(splice(script, before.len()..at.range().end, &format!(" <({show})")));
    }
    let CommandKind::Simple { words, assignments } = command.kind else { return None };
    let texts = texts_of(script, command);
    let index = words.iter().position(|word| word.span == at)?;
    let is_filter = is_among(texts[0], FILTERS);
    // A search and a stream editor take their program before their files.
    let has_program = is_among(texts[0], "awk egrep fgrep gawk grep rg sed");
    let operands = texts[1..index.max(1)].iter().filter(|text| !text.starts_with('-'));
    let has_other_file = operands.skip(usize::from(has_program)).any(|text| text.contains('.'));
    // With these a search ignores its standard input.
    let is_recursive = |text: &&str| {
        has_program
            && !text.starts_with("--")
            && text.starts_with('-')
            && text.contains(['r', 'R'])
            && texts[0].ends_with("grep")
    };
    let is_last_and_only = index > 0 && index + 1 == words.len() && !has_other_file;
    if is_filter
        && is_last_and_only
        && position == 0
        && assignments.is_empty()
        && !texts.iter().any(is_recursive)
    {
        let start = words[0].span.range().start;
        let filter = script[start..at.range().start].trim_end();
        let piped = if filter == "cat" { show } else { format!("{show} | {filter}") };
        return Some(splice(script, start..at.range().end, &piped));
    }
    (is_filter || is_among(texts[0], COMPARERS)).then_some(substituted)
}

/// `script` with `env set` in place of the pipeline that writes the file at `at`, and what it sets.
pub fn set(script: &str, at: Span, binary: &str) -> Option<(String, Vec<Setting>)> {
    let arena = Bump::new();
    let pipeline = pipeline_at(syntax::parse(&arena, script, Grammar::Bash).statements, at)?;
    let (first, last) = (pipeline.first()?, pipeline.last()?);
    let texts = |command| texts_of(script, command);
    if pipeline.len() > 2 || pipeline.len() == 2 && texts(last).first() != Some(&"tee") {
        return None;
    }
    let mut script = Cow::Borrowed(script);
    let settings = match texts(first).split_first()? {
        (&("echo" | "printf"), words) => printed_settings(words)?,
        // `[ -f .env ] || cp .env.example .env` means to keep a file that is there.
        (&"cp", [source, _]) if !source.starts_with('-') => {
            let program_end = first.span.range().start + "cp".len();
            return script
                .is_char_boundary(program_end)
                .then(|| (splice(&script, program_end..program_end, " -n"), Vec::new()));
        }
        (&("sed" | "perl"), words) => substituted_settings(words).filter(|all| !all.is_empty())?,
        (&("cat" | "tee"), _) => {
            let body = here_document(first)?;
            let settings = settings_in(&text_of(body)?, "");
            // The line after the body is its delimiter.
            let rest = script.get(body.span.range().end..)?;
            let end = script.len() - rest.split_once('\n').map_or(0, |(_, after)| after.len());
            script = splice(&script, body.span.range().start..end, "").into();
            settings
        }
        _ => return None,
    };
    let words = words_of(&settings, Dialect::Bash);
    let command = format!("{binary} env set {} {words}", one_file(&script, at)?);
    let replaced = first.span.range().start..last.span.range().end;
    script.get(replaced.clone())?;
    // A blank line or a comment before a setting is left out.
    let leads_a_setting = script[replaced.end..].contains('=');
    let command = if settings.is_empty() { leads_a_setting.then_some("true")? } else { &command };
    Some((splice(&script, replaced, command).trim_end().to_owned(), settings))
}

/// Each assignment in the dotenv text `new` that `old` does not have.
pub fn settings_in(new: &str, old: &str) -> Vec<Setting> {
    let pairs = |text| {
        let entries = dotenv::entries(text).filter(|entry| !entry.is_commented_out);
        entries.map(|entry| format!("{}={}", entry.key, entry.value))
    };
    let kept: std::collections::BTreeSet<_> = pairs(old).collect();
    let added = pairs(new).filter(|pair| !kept.contains(pair) && !pair.contains(MARKER_START));
    added.map(|pair| Setting { pair, unexpanded: None }).collect()
}

/// What `echo` or `printf` sets with these words.
fn printed_settings(words: &[&str]) -> Option<Vec<Setting>> {
    let mut settings = Vec::new();
    for &word in words.iter().filter(|word| !word.starts_with('-')) {
        let text = shell_words::split(word).ok()?.join(" ");
        if text.contains("=%") || text.contains("=\"%") {
            return None;
        } else if word.contains(['$', '`']) && !word.starts_with('\'') {
            // The shell is still to expand it, so it is kept as it is written.
            let (key, value) = text.split_once('=')?;
            let is_one_pair = dotenv::is_portable_key(key)
                && !value.starts_with(['"', '\''])
                && !word.contains(r"\n");
            let setting = Setting { pair: format!("{key}="), unexpanded: Some(word.to_owned()) };
            settings.push(is_one_pair.then_some(setting)?);
        } else {
            settings.extend(settings_in(&text.replace(r"\n", "\n"), ""));
        }
    }
    Some(settings)
}

/// What the words of `sed -i 's/^KEY=.*/KEY=VALUE/'` set.
fn substituted_settings(words: &[&str]) -> Option<Vec<Setting>> {
    let mut settings = Vec::new();
    for word in words {
        let text = shell_words::split(word).ok()?.join(" ");
        let Some(rest) =
            text.strip_prefix('s').filter(|rest| rest.starts_with(['/', '|', '#', '@', ',']))
        else {
            continue;
        };
        let [_, _, replacement, "" | "g"] = rest.split(&rest[..1]).collect::<Vec<_>>()[..] else {
            return None;
        };
        let found = settings_in(replacement, "");
        if found.is_empty() || replacement.contains(['$', '`', '\\', '&']) {
            return None;
        }
        settings.extend(found);
    }
    Some(settings)
}

/// The words of a simple command, as they are written.
fn texts_of<'s>(script: &'s str, command: &Command<'_>) -> Vec<&'s str> {
    match command.kind {
        CommandKind::Simple { words, .. } => {
            words.iter().map(|word| &script[word.span.range()]).collect()
        }
        _ => Vec::new(),
    }
}

fn here_document<'a>(command: &Command<'a>) -> Option<Word<'a>> {
    command.redirections.iter().find_map(|redirection| match redirection.kind {
        RedirectionKind::HereDocument(body) => Some(body.get()),
        _ => None,
    })
}

/// The text of a here-document that expands nothing.
fn text_of(body: Word<'_>) -> Option<String> {
    let text = |part: &Part<'_>| match *part {
        Part::Quoted(text) => Some(text.to_owned()),
        _ => None,
    };
    body.parts.iter().map(text).collect()
}

/// The word at `at`, unless it may stand for other files too.
fn one_file(script: &str, at: Span) -> Option<&str> {
    script
        .get(at.range())
        .filter(|word| !word.is_empty() && !word.contains(['$', '`', '*', '?', '[', '{']))
}

fn holds(span: Span, at: Span) -> bool {
    span.range().contains(&at.range().start)
}

fn splice(script: &str, range: Range<usize>, text: &str) -> String {
    [&script[..range.start], text, &script[range.end..]].concat()
}

/// The innermost pipeline that holds `at`. One in `$( )` does not count, since the script
/// then uses what it reads and does not just show it.
fn pipeline_at<'a>(mut list: List<'a>, at: Span) -> Option<&'a [Command<'a>]> {
    let find = |list: List<'a>| {
        outline::pipelines(list).find_map(|pipeline| {
            Some((pipeline, pipeline.iter().find(|command| holds(command.span, at))?))
        })
    };
    loop {
        let (pipeline, command) = find(list)?;
        match outline::nested(command, false).into_iter().find(|&list| find(list).is_some()) {
            Some(holding) => list = holding,
            None => return Some(pipeline),
        }
    }
}
