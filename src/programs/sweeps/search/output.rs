//! What a search prints.

use regex::Regex;

use super::Search;
use crate::follow::{Arguments, Process};
use crate::follow::{secret, source};
use crate::model::access::SecretSource;
use crate::model::posix_regex::{self, Syntax};
use crate::model::secret_gap::{changed, is_secret, secrets_in};
use crate::model::value::{self, Arg, Content, Partial, Source, UNKNOWN};
use crate::programs::sweeps::tree_walk::{Listing, Next, each_entry, unknown_below};
use crate::programs::sweeps::{kind_of, last_of, number};
use crate::workspace::Kind;
use crate::workspace::sweep::Entry;

/// How much text is searched for one command. Files after that may all match.
const SEARCHED_BYTES: usize = 32 << 20;
/// How many lines of one file are kept from a sweep. The rest are unknown.
const LINES_PER_FILE: usize = 50;
/// Stands for a secret when a pattern could pick a part out of it.
const ANY_SECRET: &str = "abcdefghijklmnopqrstuvwxyz_0123456789-ABCDEFGHIJKLMNOPQRSTUVWXYZ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Fixed,
    Posix(Syntax),
    /// The `regex` crate's own, which is Perl's as far as it goes.
    Perl,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shows {
    Lines,
    /// Matching lines and those around them.
    Context,
    Matches,
    Counts,
    MatchingFiles,
    OtherFiles,
    AllFiles,
    Nothing,
}

pub(super) struct Query {
    /// `None` if it is not understood, so that anything may match.
    pub(super) regex: Option<Regex>,
    pub(super) shows: Shows,
    pub(super) invert: bool,
    pub(super) numbered: bool,
    /// `None` leaves it to the number of files.
    pub(super) with_names: Option<bool>,
    pub(super) limit: Option<usize>,
    pub(super) line_end: &'static str,
    pub(super) null_after_names: bool,
}

impl Query {
    /// Reads the options whose meaning all the search programs share.
    pub(super) fn new<'a>(
        process: &mut dyn Process<'a>,
        arguments: &Arguments<'a>,
        language: Language,
        ignore_case: bool,
    ) -> Self {
        let has_context = arguments.has_any(&["-A", "-B", "-C", "--passthru"])
            || arguments.options.iter().any(|given| given.name.ends_with(char::is_numeric));
        let shows = match () {
            () if arguments.has("-q") => Shows::Nothing,
            () if arguments.has("-l") => Shows::MatchingFiles,
            () if arguments.has("--files-without-match") => Shows::OtherFiles,
            () if arguments.has("-c") => Shows::Counts,
            () if arguments.has("-o") => Shows::Matches,
            () if has_context => Shows::Context,
            () => Shows::Lines,
        };
        let names = last_of(arguments, &["-H", "--no-filename"]);
        Self {
            regex: expression(process, arguments, language)
                .and_then(|expression| posix_regex::compile_translated(&expression, ignore_case)),
            shows,
            invert: arguments.has("-v"),
            numbered: arguments.has("--line-number"),
            with_names: names.map(|name| name == "-H"),
            limit: number(arguments, "-m"),
            line_end: "\n",
            null_after_names: arguments.has("--null"),
        }
    }

    /// Whether `line` is selected, if that can be told.
    fn selects(&self, line: &str) -> Option<bool> {
        let regex = self.regex.as_ref().filter(|_| value::is_laid_out(line))?;
        Some(regex.is_match(line) != self.invert)
    }

    /// Whether what a secret in `line` really is could change what is printed for it.
    fn depends_on_secret(&self, process: &dyn Process<'_>, regex: &Regex, line: &str) -> bool {
        let printed = |line: &str| match self.shows {
            Shows::Matches => regex.find_iter(line).map(|found| found.len()).sum(),
            _ => usize::from(regex.is_match(line)),
        };
        let differs = |value: &str| printed(&line.replace(is_secret, value)) != printed(line);
        secrets_in(line).any(|gap| match process.secrets().origin(gap) {
            _ if self.shows == Shows::Matches && differs(ANY_SECRET) => true,
            Some((key, SecretSource::Inherited)) => process.tests_inherited(key, &differs),
            _ => false,
        })
    }

    /// Adds a gap to each line that [`Self::depends_on_secret`], so that it may be printed.
    fn with_doubts<'a>(&self, process: &dyn Process<'a>, input: Content<'a>) -> Content<'a> {
        let Some(regex) = self.regex.as_ref().filter(|_| !process.secrets().is_empty()) else {
            return input;
        };
        let mark = |line: &str| match self.depends_on_secret(process, regex, line) {
            true if self.shows == Shows::Matches => {
                [&changed(line), UNKNOWN, self.line_end].concat()
            }
            true => [line, UNKNOWN, self.line_end].concat(),
            false => [line, self.line_end].concat(),
        };
        input.map(|piece| {
            let lines: String = piece.split_terminator(self.line_end).map(mark).collect();
            process.arena().alloc_str(&lines)
        })
    }

    /// The records printed for one input, and whether they are exactly these, in this order.
    fn records(&self, name: &str, with_name: bool, input: &Content<'_>) -> (Vec<String>, bool) {
        let end_of_name = |usual| if self.null_after_names { "\0" } else { usual };
        let prefix = if with_name { [name, end_of_name(":")].concat() } else { String::new() };
        let mut lines = input.pieces.iter().flat_map(|piece| piece.split_terminator(self.line_end));
        let name_if = |shown: bool| {
            (shown.then(|| [name, end_of_name("\n")].concat()).into_iter().collect(), false)
        };
        match self.shows {
            Shows::Nothing => return (Vec::new(), true),
            Shows::Counts => return (vec![[&prefix, UNKNOWN, "\n"].concat()], true),
            Shows::AllFiles => return name_if(true),
            Shows::MatchingFiles => return name_if(lines.any(|l| self.selects(l) != Some(false))),
            Shows::OtherFiles => {
                return name_if(!input.exact || !lines.any(|l| self.selects(l) == Some(true)));
            }
            Shows::Lines | Shows::Context | Shows::Matches => {}
        }
        let mut records = Vec::new();
        let mut exact = input.exact && self.shows != Shows::Context && self.regex.is_some();
        let mut certain = 0;
        for (index, line) in lines.enumerate() {
            let selected = self.selects(line);
            if exact && Some(certain) == self.limit {
                break;
            } else if selected == Some(false) && self.shows != Shows::Context {
                continue;
            }
            if selected == Some(true) {
                certain += 1;
            }
            // A line with a gap may be left out, but a wholly unknown one stands for that too.
            exact &= selected.is_some() || Partial(line).may_be_empty();
            let number = match (self.numbered, input.exact) {
                (true, true) => format!("{}:", index + 1),
                (true, false) => [UNKNOWN, ":"].concat(),
                (false, _) => String::new(),
            };
            let mut add =
                |text: &str| records.push([&prefix, &number, text, self.line_end].concat());
            match &self.regex {
                Some(regex) if self.shows == Shows::Matches && selected.is_some() => {
                    regex.find_iter(line).filter(|m| !m.is_empty()).for_each(|m| add(m.as_str()));
                }
                _ => add(line),
            }
        }
        (records, exact)
    }

    /// `None` if the output is not understood.
    pub(super) fn print<'a>(
        &self,
        process: &mut dyn Process<'a>,
        search: &Search<'a>,
    ) -> Option<Content<'a>> {
        if self.regex.is_none() && self.shows == Shows::Matches {
            return None;
        }
        let is_tree = |process: &dyn Process<'a>, input: Arg<'a>| {
            search.sweep.is_some()
                && (kind_of(process, input, true) == Some(Kind::Directory)
                    || !value::is_known(input.text))
        };
        let arena = process.arena();
        if let [input] = search.inputs[..]
            && matches!(self.shows, Shows::Lines | Shows::Context | Shows::Matches | Shows::Counts)
            && !is_tree(process, input)
        {
            let content =
                if input.text == "-" { process.stdin() } else { process.contents(input)? };
            let content = self.with_doubts(process, content);
            let (records, exact) =
                self.records(input.text, self.with_names == Some(true), &content);
            return Some(match exact {
                true => Content::exact(arena.alloc_str(&records.concat()), content.source),
                false => {
                    Content::any_of(records.iter().map(|r| &*arena.alloc_str(r)), content.source)
                }
            });
        }
        let mut files = Files { query: self, listing: Listing::default(), budget: SEARCHED_BYTES };
        for &input in &search.inputs {
            match &search.sweep {
                _ if input.text == "-" => {
                    let content = process.stdin();
                    let content = self.with_doubts(process, content);
                    files.add(process, "(standard input)", &content, usize::MAX);
                }
                Some(sweep) if is_tree(process, input) => {
                    let written = search.written(input);
                    if !each_entry(process, input, written, sweep, |p, e| files.add_entry(p, e)) {
                        files.add(process, &unknown_below(written), &Content::unknown(), 1);
                    }
                }
                _ if kind_of(process, input, true) == Some(Kind::Directory) => {}
                _ => {
                    let file = process.absolute(input.text);
                    files.add_file(process, input.text, file, usize::MAX);
                }
            }
        }
        Some(files.listing.into_content())
    }
}

/// The output of a search of several files.
struct Files<'q, 'a> {
    query: &'q Query,
    listing: Listing<'a>,
    budget: usize,
}

impl<'a> Files<'_, 'a> {
    fn add(&mut self, process: &dyn Process<'a>, name: &str, content: &Content<'_>, most: usize) {
        let with_name = self.query.with_names != Some(false);
        let (mut records, _) = self.query.records(name, with_name, content);
        if records.len() > most {
            records.truncate(most);
            records.extend(self.query.records(name, with_name, &Content::unknown()).0);
        }
        records.iter().for_each(|record| self.listing.add(process, &[record]));
    }

    fn add_file(&mut self, process: &mut dyn Process<'a>, name: &str, file: &str, most: usize) {
        if let Some(text) = secret::loaded_text(process, file) {
            let content = self.query.with_doubts(process, Content::exact(text, Source::Outside));
            return self.add(process, name, &content, usize::MAX);
        }
        let text = self.read(process, file);
        let content = Content::exact(text.as_deref().unwrap_or(UNKNOWN), Source::Outside);
        self.add(process, name, &content, most);
    }

    fn add_entry(&mut self, process: &mut dyn Process<'a>, entry: &Entry<'_>) -> Next {
        if entry.kind == Kind::File {
            self.add_file(process, &entry.spelled(), entry.path, LINES_PER_FILE);
        }
        Next::Enter
    }

    /// The text that the program will find in a file, if the guard may and can know it.
    fn read(&mut self, process: &mut dyn Process<'a>, file: &str) -> Option<String> {
        let workspace = process.workspace();
        if self.budget == 0 || self.query.shows == Shows::AllFiles || self.query.regex.is_none() {
            return None;
        }
        if workspace.is_changed(&workspace.resolve(file, true).path) {
            return None;
        }
        let text = match source::read_text(process, file) {
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => return None,
            text => text.ok(),
        };
        // Opening a file costs about as much as searching a few pages of it.
        self.budget = self.budget.saturating_sub(text.as_ref().map_or(0, String::len) + (8 << 10));
        text
    }
}

/// All the patterns of a search as one expression for the `regex` crate.
fn expression<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    language: Language,
) -> Option<String> {
    let mut patterns: Vec<_> = arguments.values("-e").map(|pattern| pattern.text).collect();
    for file in arguments.values("--file") {
        patterns.extend(process.contents(file)?.known()?.lines());
    }
    if !arguments.has_any(&["-e", "--file"]) {
        patterns.push(arguments.operands.first()?.text);
    }
    let translate = |pattern| match language {
        Language::Fixed => Some(regex::escape(pattern)),
        Language::Posix(syntax) => posix_regex::translate(pattern, syntax),
        Language::Perl => Some(pattern.to_owned()),
    };
    let branches = patterns.iter().flat_map(|pattern| pattern.split('\n')).map(translate);
    let any = branches.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())?.join(")|(?:");
    Some(match () {
        () if arguments.has("-x") => format!("^(?:(?:{any}))$"),
        () if arguments.has("-w") => format!(r"\b{{start-half}}(?:(?:{any}))\b{{end-half}}"),
        () => format!("(?:{any})"),
    })
}

/// Whether a search that is "smart" about case ignores it.
pub(super) fn is_lower_case(arguments: &Arguments<'_>) -> bool {
    let pattern = arguments.value("-e").or(arguments.operands.first().copied());
    let mut parts = pattern.map_or("", |pattern| pattern.text).split('\\');
    let unescaped = parts.next().unwrap_or("").chars().chain(parts.flat_map(|p| p.chars().skip(1)));
    !unescaped.into_iter().any(char::is_uppercase)
}
