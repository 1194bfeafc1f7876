//! Steps that the table and the programs with code of their own both take.

use crate::follow::Process;
use crate::model::access::Operation;
use crate::model::pattern;
use crate::model::value::{self, Arg, Content};
use crate::workspace::{NewEntry, glob};

/// What a printer gives: `None` if it cannot tell what the program prints.
pub type Output<'a> = Option<Content<'a>>;

pub fn create<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) {
    process.touch(file, Operation::Write);
    process.leave(file, NewEntry::File);
}

/// Creates the file whose name is `parts` joined.
pub fn create_derived<'a>(process: &mut dyn Process<'a>, origin: Arg<'a>, parts: &[&str]) {
    let file = crate::follow::words::derived(process, origin, parts);
    create(process, file);
}

pub fn make_directory<'a>(process: &mut dyn Process<'a>, directory: Arg<'a>) {
    process.touch(directory, Operation::MakeDirectory);
    process.leave(directory, NewEntry::Directory);
}

/// The words of `line`, split as a shell would but not expanded.
pub fn split_words<'a>(process: &dyn Process<'a>, line: Arg<'a>) -> Vec<Arg<'a>> {
    let words = shell_words::split(line.text).unwrap_or_default();
    words.iter().map(|word| line.with(process.arena().alloc_str(word))).collect()
}

/// Expands a glob as most programs do, with `**`.
pub fn matches_of<'a>(process: &mut dyn Process<'a>, word: Arg<'a>) -> Vec<Arg<'a>> {
    if !pattern::has_wildcard(word.text, false) || !value::is_known(word.text) {
        return vec![word];
    }
    let options = glob::Options { globstar: true, ..glob::Options::default() };
    let arena = process.arena();
    match glob::expand(process.workspace(), process.cwd(), word.text, options) {
        Ok(found) => {
            found.matches.iter().map(|name| word.with(arena.alloc_str(name)).as_listed()).collect()
        }
        Err(limit) => {
            process.exceed(limit);
            Vec::new()
        }
    }
}

/// A variable's value. It is then unset, so that a pager which starts this program again ends.
pub fn take_variable<'a>(process: &mut dyn Process<'a>, name: &'a str) -> Option<&'a str> {
    let value = process.env(name)?;
    process.set_env(name, None);
    Some(value)
}

/// The records of a list file, or of standard input for `-`. Reports no access.
pub fn list_file<'a>(
    process: &mut dyn Process<'a>,
    file: Arg<'a>,
    terminator: char,
) -> Vec<Arg<'a>> {
    let content = if file.text == "-" { Some(process.stdin()) } else { process.contents(file) };
    let Some(content) = content else { return Vec::new() };
    let listed = content.source == value::Source::Listing;
    let records = content.records(terminator).map(|record| record.trim_end_matches('\r'));
    records.filter(|text| !text.is_empty()).map(|text| Arg { text, listed, ..file }).collect()
}
