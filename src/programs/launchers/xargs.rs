//! `xargs`.

use bumpalo::Bump;

use crate::follow::{Arguments, Process};
use crate::model::escapes::decode_escapes;
use crate::model::path;
use crate::model::value::{Arg, Content, Source};
use crate::programs::text;

/// Splits a line as `xargs` does by default: quotes and backslashes count, and blanks separate
/// unless the line is `whole`.
fn split_line(line: &str, whole: bool, found: &mut dyn FnMut(&str)) {
    let (mut word, mut has_word, mut quote) = (String::new(), false, None);
    let mut chars = line.trim_start().chars();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, '\\') => word.extend(chars.next()),
            (None, ' ' | '\t') if !whole => {
                if std::mem::take(&mut has_word) {
                    found(&std::mem::take(&mut word));
                }
                continue;
            }
            _ => word.push(c),
        }
        has_word = true;
    }
    if has_word {
        found(&word);
    }
}

/// The items of some input, and how many there are up to the end of each line that has any.
#[derive(Default)]
struct Items<'a> {
    all: Vec<&'a str>,
    line_ends: Vec<usize>,
}

impl<'a> Items<'a> {
    fn read(arena: &'a Bump, pieces: &[&'a str], delimiter: Option<char>, whole: bool) -> Self {
        let is_special = |byte| matches!(byte, b' ' | b'\t' | b'\'' | b'"' | b'\\' | 0);
        let mut items = Self::default();
        for record in pieces.iter().flat_map(|it| it.split_terminator(delimiter.unwrap_or('\n'))) {
            let before = items.all.len();
            if delimiter.is_some() || !record.bytes().any(is_special) {
                items.all.extend(Some(record).filter(|record| !record.is_empty()));
            } else {
                // A NUL ends the argument that it is in.
                split_line(record, whole, &mut |word| {
                    items.all.push(arena.alloc_str(word.split('\0').next().unwrap_or(word)))
                });
            }
            items.line_ends.extend((items.all.len() > before).then_some(items.all.len()));
        }
        items
    }

    /// The items of each `count` lines.
    fn by_lines(&self, count: usize) -> Vec<&[&'a str]> {
        let ends = self.line_ends.chunks(count).filter_map(<[_]>::last);
        ends.scan(0, |start, &end| Some(&self.all[std::mem::replace(start, end)..end])).collect()
    }
}

pub fn xargs<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let content = text::input(process, arguments.value("-a").as_slice());
    if !arguments.has("-a") {
        process.close_stdin();
    }
    let delimiter =
        arguments.value("-d").and_then(|given| decode_escapes(given.text).chars().next());
    let delimiter = delimiter.or(arguments.has("-0").then_some('\0'));
    let marker =
        ["-I", "-i", "-J"].iter().find_map(|name| arguments.value(name)).map(|given| given.text);
    let marker = marker.or(arguments.has("-i").then_some("{}")).filter(|marker| !marker.is_empty());
    let count = |name| arguments.value(name)?.text.parse::<usize>().ok().filter(|&n| n > 0);
    let lines_per_run = count("-L").or(count("-l")).or(arguments.has("-l").then_some(1));

    let echo = [arguments.program.with("echo")];
    let command = if arguments.operands.is_empty() { &echo } else { &*arguments.operands };
    let item = |text| Arg { text, listed: content.source != Source::Call, ..arguments.program };
    // A shell takes its arguments by position, so where any item may come first, each does.
    // `echo` makes one text of them, which differs with each.
    let name = path::file_name(command[0].text);
    let is_one_run = content.source == Source::Listing && !name.ends_with("sh") && name != "echo";
    let inputs: Vec<_> = match is_one_run || content.pieces.is_empty() {
        true => vec![&*content.pieces],
        false => content.pieces.chunks(1).collect(),
    };

    let start = |process: &mut dyn Process<'a>, pieces: &[&'a str]| {
        let items = Items::read(process.arena(), pieces, delimiter, marker.is_some());
        let all = &*items.all;
        let runs = match (marker, count("-n"), lines_per_run) {
            (Some(_), ..) => all.chunks(1).collect(),
            _ if all.is_empty() => Vec::from_iter((!arguments.has("-r")).then_some(all)),
            (_, Some(size), _) => all.chunks(size).collect(),
            (_, _, Some(size)) => items.by_lines(size),
            _ => vec![all],
        };
        for run in runs {
            let fill = |word: &Arg<'a>| match marker.filter(|marker| word.text.contains(marker)) {
                Some(marker) if word.text == marker => Arg { span: word.span, ..item(run[0]) },
                Some(marker) => Arg {
                    span: word.span,
                    ..item(process.arena().alloc_str(&word.text.replace(marker, run[0])))
                },
                None => *word,
            };
            let appended = run.iter().filter(|_| marker.is_none()).map(|text| item(text));
            let argv: Vec<_> = command.iter().map(fill).chain(appended).collect();
            process.spawn(&argv);
            if process.is_finished() {
                return;
            }
        }
    };
    // With nothing to run, there is no output either.
    let mut output = Content::any_of([], Source::Listing);
    for pieces in &inputs {
        if inputs.len() == 1 || !process.output_matters() {
            start(process, pieces);
            continue;
        }
        // Any of the inputs may be the only one, so their outputs are not joined.
        let printed = process.capture(&mut |process| start(process, pieces));
        output.source = output.source.max(printed.source);
        output.pieces.extend(printed.pieces);
    }
    process.print(output);
}
