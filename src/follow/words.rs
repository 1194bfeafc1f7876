//! Making words from other words, and from the text that the call supplies.

use crate::follow::Process;
use crate::follow::source::{self, Provenance};
use crate::model::value::{Arg, join};

/// `parts` joined, as a word from the same place as `origin`.
pub fn derived<'a>(process: &dyn Process<'a>, origin: Arg<'a>, parts: &[&str]) -> Arg<'a> {
    origin.with(join(process.arena(), parts))
}

/// The text on standard input, as words from the same place as `origin`.
pub fn piped<'a>(process: &mut dyn Process<'a>, origin: Arg<'a>) -> Vec<Arg<'a>> {
    if !process.has_stdin() {
        return Vec::new();
    }
    process.stdin().pieces.iter().map(|piece| origin.with(piece)).collect()
}

/// What `file` holds, if the call itself supplies that. `-` is standard input.
pub fn own_text<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) -> Vec<Arg<'a>> {
    if file.text == "-" {
        return piped(process, file);
    }
    // Asking this first spares an ordinary build the reading of its files.
    let is_supplied =
        file.text.starts_with("/dev/") || process.has_written(process.absolute(file.text));
    let script = is_supplied.then(|| source::peek(process, file)).flatten();
    let script = script.filter(|script| script.provenance != Provenance::Disk);
    script.iter().flat_map(|script| script.texts).map(|text| file.with(text)).collect()
}

/// Each string in `quote`s, after the text that leads up to it from the one before.
pub fn literals(text: &str, quote: char) -> impl Iterator<Item = (&str, &str)> {
    let mut parts = text.split(quote);
    std::iter::from_fn(move || parts.next().zip(parts.next()))
}

/// The last name in `code`, such as `io.open` in `x = io.open(`.
pub fn last_name(code: &str) -> &str {
    let code = code.trim_end_matches(|c: char| c.is_whitespace() || "([!".contains(c));
    code.rsplit(|c: char| !c.is_alphanumeric() && c != '_' && c != '.').next().unwrap_or("")
}

/// The first word of `line`, and the rest.
pub fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim()))
}
