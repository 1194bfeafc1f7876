//! `echo`, `printf` and `seq`.

use super::from_words;
use crate::follow::printf::Directive;
use crate::follow::{Arguments, Process};
use crate::model::escapes::{decode_as_echo, decode_escapes};
use crate::model::limits;
use crate::model::value::{ANY_NUMBER, Arg, Content, OBSCURED, Source, UNKNOWN};
use crate::programs::common::Output;

pub fn echo<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    let is_option = |arg: &&Arg<'a>| {
        arg.text
            .strip_prefix('-')
            .is_some_and(|rest| !rest.is_empty() && rest.chars().all(|c| "neE".contains(c)))
    };
    let options: Vec<_> = arguments.raw.iter().take_while(is_option).map(|arg| arg.text).collect();
    let words: Vec<_> = arguments.raw[options.len()..].iter().map(|arg| arg.text).collect();
    let has = |letter| options.iter().any(|option| option.contains(letter));
    let plain = words.join(" ") + if has('n') { "" } else { "\n" };
    let decoded = decode_as_echo(&plain);
    let mut content = from_words(process, arguments.raw, &decoded);
    // The `echo` of sh and zsh decodes escapes unasked, and that of bash does not.
    if decoded != plain && !has('e') {
        content.pieces.push(process.arena().alloc_str(&plain));
        content.exact = false;
    }
    Some(content)
}

/// What `printf` prints for its arguments, the first of which is the format.
pub fn printf(args: &[Arg<'_>]) -> String {
    let skipped = usize::from(args.first().is_some_and(|first| first.text == "--"));
    let mut values = args[skipped..].iter().map(|arg| arg.text);
    let format = values.next().unwrap_or("");
    let mut printed = String::new();
    loop {
        let (mut rest, left) = (format, values.len());
        while let Some((before, directive)) = rest.split_once('%') {
            printed += &decode_escapes(before);
            rest = convert(directive, &mut || values.next().unwrap_or(""), &mut printed);
            if printed.len() > limits::COMMAND_BYTES {
                return printed + OBSCURED;
            }
        }
        printed += &decode_escapes(rest);
        if values.len() == 0 || values.len() == left {
            return printed;
        }
    }
}

/// Prints one directive, and gives the format after it.
fn convert<'f, 'v>(
    directive: &'f str,
    next: &mut dyn FnMut() -> &'v str,
    printed: &mut String,
) -> &'f str {
    let Some((directive, rest)) = Directive::parse(directive, || next().parse().unwrap_or(0))
    else {
        return "";
    };
    let letter = directive.letter;
    let value = if letter == '%' { "%" } else { next() };
    let integer = || match value.strip_prefix(['\'', '"']) {
        Some(quoted) => quoted.chars().next().map(|c| i64::from(u32::from(c))),
        None if value.is_empty() => Some(0),
        None => value.parse::<i64>().ok(),
    };
    let text = match letter {
        '%' | 's' | 'c' => Some(value.to_owned()),
        'b' => Some(decode_as_echo(value)),
        'q' | 'Q' => Some(shell_words::quote(value).into_owned()),
        'd' | 'i' | 'u' => integer().map(|number| number.to_string()),
        'o' => integer().map(|number| format!("{number:o}")),
        'x' => integer().map(|number| format!("{number:x}")),
        'X' => integer().map(|number| format!("{number:X}")),
        _ => None,
    };
    printed.push_str(&directive.fit(text.as_deref().unwrap_or(UNKNOWN)));
    match letter {
        '(' => rest.split_once(")T").map_or("", |(_, rest)| rest),
        _ => rest,
    }
}

/// A long sequence is left unknown: numbers name nothing that a short one does not.
pub fn seq<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Output<'a> {
    const LONGEST: i64 = 1000;
    let numbers: Option<Vec<i32>> =
        arguments.operands.iter().map(|arg| arg.text.parse().ok()).collect();
    let (first, step, last) = match *numbers.filter(|_| arguments.options.is_empty())? {
        [last] => (1, 1, last),
        [first, last] => (first, 1, last),
        [first, step, last] => (first, step, last),
        _ => return None,
    };
    let (first, step) = (i64::from(first), i64::from(step));
    let steps = (i64::from(last) - first).checked_div(step)?;
    if steps >= LONGEST {
        let line = process.arena().alloc_str(&[ANY_NUMBER, "\n"].concat());
        return Some(Content::exact(line, Source::Outside));
    }
    let lines: Vec<_> = (0..=steps).map(|index| format!("{}\n", first + index * step)).collect();
    Some(Content::exact(process.arena().alloc_str(&lines.concat()), Source::Outside))
}
