//! `grep` and the names that stand for it with an option.

use super::output::{Language, Query};
use super::{Search, has_malformed_option, path_operands};
use crate::follow::source::Provenance;
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::posix_regex::Syntax;
use crate::model::value::Content;
use crate::programs::sweeps::wildcard::{Truth, Wildcard};
use crate::programs::sweeps::{kind_of, last_of, list_file, quote};
use crate::workspace::Kind;
use crate::workspace::sweep::{Exclusion, Sweep};

static EXCLUSION: Exclusion = Exclusion {
    lead: "",
    option: |unwanted| {
        let suffix = if unwanted.is_directory { "-dir" } else { "" };
        format!("--exclude{suffix}={}", quote(&unwanted.name))
    },
    root: None,
};

pub fn grep<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has_any(&["--help", "-V"]) || has_malformed_option(arguments) {
        return;
    }
    // A project's own check that a key is set, as `grep -q KEY .env`, shows nothing.
    if !arguments.has("-q") || process.provenance() != Provenance::Project {
        plan(process, arguments).report(process, arguments, Some(&EXCLUSION));
    }
    process.print_later(print, arguments);
}

#[derive(Default)]
struct Filters<'a> {
    /// Each with whether it includes. The last that matches decides.
    files: Vec<(Wildcard<'a>, bool)>,
    excluded_directories: Vec<Wildcard<'a>>,
}

impl<'a> Filters<'a> {
    fn new(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Self {
        let mut filters = Self::default();
        for given in &arguments.options {
            let Some(value) = given.value else { continue };
            match given.name {
                "--include" => filters.files.push((Wildcard::new(value.text), true)),
                "--exclude" => filters.files.push((Wildcard::new(value.text), false)),
                "--exclude-from" => filters.files.extend(
                    list_file(process, value, '\n').iter().map(|l| (Wildcard::new(l.text), false)),
                ),
                "--exclude-dir" => {
                    let pattern = Wildcard::new(value.text.trim_end_matches('/'));
                    filters.excluded_directories.push(pattern);
                }
                _ => {}
            }
        }
        filters
    }

    fn is_empty(&self) -> bool {
        self.files.is_empty() && self.excluded_directories.is_empty()
    }

    /// `name` is a last name for what the walk finds, and the whole of an operand.
    fn admits(&self, name: &str, is_directory: bool) -> bool {
        if is_directory {
            let mut patterns = self.excluded_directories.iter();
            return !patterns.any(|pattern| pattern.matches_tail(name) == Truth::Yes);
        }
        let decisive = self.files.iter().rfind(|(pattern, includes)| {
            pattern.matches_tail(name) >= if *includes { Truth::Maybe } else { Truth::Yes }
        });
        let has_no_leading_include = self.files.first().is_none_or(|&(_, includes)| !includes);
        decisive.map_or(has_no_leading_include, |&(_, includes)| includes)
    }
}

fn plan<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Search<'a> {
    let is_recursive = arguments.has_any(&["-r", "-R"])
        || arguments.value("-d").is_some_and(|action| !matches!(action.text, "read" | "skip"))
        || path::file_name(arguments.program.text) == "rgrep";
    let sweep =
        is_recursive.then(|| Sweep::everything(Operation::Read).following_all(arguments.has("-R")));
    let mut search = Search::new(arguments, path_operands(arguments, &["-e", "--file"]), sweep);
    let filters = Filters::new(process, arguments);
    if filters.is_empty() {
        return search;
    }
    if !search.is_implicit {
        search.inputs.retain(|&mut input| {
            kind_of(process, input, true)
                .is_none_or(|kind| filters.admits(input.text, kind == Kind::Directory))
        });
    }
    search.narrowed(|sweep| {
        sweep.filtered(move |entry| filters.admits(entry.name, entry.is_directory()))
    })
}

fn print<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Content<'a>> {
    if arguments.has_any(&["-b", "-T"]) {
        return None;
    }
    let program = path::file_name(arguments.program.text);
    let language = match last_of(arguments, &["-E", "-F", "-G", "-P"]).unwrap_or(program) {
        "-E" | "egrep" => Language::Posix(Syntax::Extended),
        "-F" | "fgrep" => Language::Fixed,
        "-P" => Language::Perl,
        _ => Language::Posix(Syntax::Basic),
    };
    let ignore_case = last_of(arguments, &["-i", "--no-ignore-case"]) == Some("-i");
    let mut query = Query::new(process, arguments, language, ignore_case);
    if arguments.has("-z") {
        query.line_end = "\0";
    }
    let search = plan(process, arguments);
    query.print(process, &search)
}
