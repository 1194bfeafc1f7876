//! GNU `parallel`.

use crate::follow::text::{split_digits, split_extension};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::call::Dialect;
use crate::model::escapes::decode_escapes;
use crate::model::limits::{self, Limit};
use crate::model::path;
use crate::model::value::{Arg, Source};
use crate::programs::text;

fn is_separator(arg: &Arg<'_>) -> bool {
    matches!(arg.text, ":::" | "::::" | ":::+" | "::::+")
}

/// What a replacement string such as `{}`, `{/.}` or `{2}` stands for, given without its braces.
fn replacement(inside: &str, inputs: &[Arg<'_>]) -> Option<String> {
    let (digits, modifier) = split_digits(inside);
    let chosen = match digits.parse::<usize>() {
        Ok(number) => inputs.get(number.checked_sub(1)?..number)?,
        Err(_) => inputs,
    };
    let change: fn(&str) -> &str = match modifier {
        "" => |text| text,
        "." => |text| split_extension(text).0,
        "/" => path::file_name,
        "//" => path::parent,
        "/." => |text| split_extension(path::file_name(text)).0,
        _ => return None,
    };
    Some(shell_words::join(chosen.iter().map(|input| change(input.text))))
}

/// The command line for one job. With no command, the inputs are the command.
fn job(template: &str, inputs: &[Arg<'_>]) -> String {
    if template.is_empty() {
        return inputs.iter().map(|input| input.text).collect::<Vec<_>>().join(" ");
    }
    let mut pieces = template.split('{');
    let (mut line, mut is_used) = (pieces.next().unwrap_or("").to_owned(), false);
    for piece in pieces {
        let closed = piece.split_once('}');
        match closed.and_then(|(inside, rest)| Some((replacement(inside, inputs)?, rest))) {
            Some((value, rest)) => {
                line.extend([&value, rest]);
                is_used = true;
            }
            None => line.extend(["{", piece]),
        }
    }
    if is_used { line } else { format!("{line} {}", replacement("", inputs).unwrap_or_default()) }
}

/// The lines of a file, or of standard input.
fn read_source<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    file: Option<Arg<'a>>,
) -> Vec<Arg<'a>> {
    file.into_iter()
        .filter(|file| file.text != "-")
        .for_each(|file| process.touch(file, Operation::Read));
    let content = text::input(process, file.as_slice());
    let item = |text| Arg { text, listed: content.source != Source::Call, ..arguments.program };
    content.records(if arguments.has("-0") { '\0' } else { '\n' }).map(item).collect()
}

pub fn parallel<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let words = &*arguments.operands;
    let (command, lists) =
        words.split_at(words.iter().position(is_separator).unwrap_or(words.len()));
    let mut sources: Vec<_> =
        arguments.values("-a").map(|file| read_source(process, arguments, Some(file))).collect();
    for list in lists.chunk_by(|_, next| !is_separator(next)) {
        match list[0].text.starts_with("::::") {
            true => sources
                .extend(list[1..].iter().map(|&file| read_source(process, arguments, Some(file)))),
            false => sources.push(list[1..].to_vec()),
        }
    }
    if arguments.has("--pipe") {
        sources = vec![vec![arguments.program.with("-")]];
    } else {
        if sources.is_empty() {
            sources.push(read_source(process, arguments, None));
        }
        process.close_stdin();
    }

    let marker = arguments.value("-I").map_or("{}", |marker| marker.text);
    let words = command.iter().map(|word| match word.text.replace(marker, "{}") {
        word if arguments.has("-q") && !word.contains('{') => {
            shell_words::quote(&word).into_owned()
        }
        word => word,
    });
    let template = words.collect::<Vec<_>>().join(" ");
    let jobs = sources.iter().map(Vec::len).fold(1, usize::saturating_mul);
    if jobs > limits::WORDS {
        return process.exceed(Limit::Words);
    }
    for mut index in 0..jobs {
        let mut inputs = Vec::new();
        for source in &sources {
            inputs.push(source[index % source.len()]);
            index /= source.len();
        }
        if let Some(separator) = arguments.value("-C") {
            let separator = decode_escapes(separator.text);
            inputs = inputs
                .iter()
                .flat_map(|input| input.text.split(&*separator).map(|column| input.with(column)))
                .collect();
        }
        let line = process.arena().alloc_str(&job(&template, &inputs));
        process.shell(command.first().unwrap_or(&arguments.program).with(line), Dialect::Bash, &[]);
        if process.is_finished() {
            return;
        }
    }
}
