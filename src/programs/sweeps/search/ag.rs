//! `ag` and `ack`.

use super::output::{Language, Query, Shows, is_lower_case};
use super::ripgrep::Types;
use super::{Search, path_operands};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::posix_regex;
use crate::model::value::{Arg, Content};
use crate::programs::sweeps::{ignoring, number, quote};
use crate::workspace::sweep::{Exclusion, Globs, IgnoreSources, Sweep};

static EXCLUSION: Exclusion = Exclusion {
    lead: "",
    option: |unwanted| format!("--ignore={}", quote(&unwanted.name)),
    root: None,
};

/// The file types that both programs have an option for, with the name that `rg` gives each.
const TYPES: &[(&str, &str)] = &[
    ("--cc", "c"),
    ("--cpp", "cpp"),
    ("--csharp", "csharp"),
    ("--css", "css"),
    ("--go", "go"),
    ("--html", "html"),
    ("--java", "java"),
    ("--js", "js"),
    ("--json", "json"),
    ("--kotlin", "kotlin"),
    ("--markdown", "markdown"),
    ("--md", "markdown"),
    ("--perl", "perl"),
    ("--php", "php"),
    ("--python", "py"),
    ("--ruby", "ruby"),
    ("--rust", "rust"),
    ("--sql", "sql"),
    ("--swift", "swift"),
    ("--ts", "ts"),
    ("--xml", "xml"),
    ("--yaml", "yaml"),
];

const ACK_SKIPS: &[&str] = &[".git", ".hg", ".svn", "CVS", "node_modules", "__pycache__"];
/// With these, a search only lists files.
const LISTING_OPTIONS: &[&str] = &["-g", "--files"];

pub fn ag<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if has_job(arguments) {
        plan_ag(process, arguments).report(process, arguments, Some(&EXCLUSION));
        process.print_later(|process, arguments| print(process, arguments, plan_ag), arguments);
    }
}

pub fn ack<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if has_job(arguments) {
        plan_ack(process, arguments).report(process, arguments, None);
        process.print_later(|process, arguments| print(process, arguments, plan_ack), arguments);
    }
}

fn has_job(arguments: &Arguments<'_>) -> bool {
    !arguments.operands.is_empty() || arguments.has_any(&["-e", "-g", "--files"])
}

/// The number after `-C` and its like is optional, so the table takes it for an operand.
fn without_context_counts<'a>(arguments: &Arguments<'a>) -> Arguments<'a> {
    let mut arguments = arguments.clone();
    for given in arguments.options.iter_mut().rev() {
        let next = arguments.operands.get(given.position);
        let is_count = next.is_some_and(|next| next.text.parse::<u32>().is_ok());
        if matches!(given.name, "-A" | "-B" | "-C") && given.value.is_none() && is_count {
            given.value = Some(arguments.operands.remove(given.position));
        }
    }
    arguments
}

/// The search that the options common to both programs ask for.
fn plan<'a>(process: &dyn Process<'a>, arguments: &Arguments<'a>) -> Search<'a> {
    let arguments = &without_context_counts(arguments);
    let paths = path_operands(arguments, &["-e", "-g", "--files"]);
    let lists = arguments.has_any(LISTING_OPTIONS);
    if paths.is_empty() && !lists && process.has_stdin() {
        return Search::new(arguments, paths, None);
    }
    let mut sweep = Sweep::everything(if lists { Operation::List } else { Operation::Read })
        .following_all(arguments.has("--follow"));
    let depth = if arguments.has("-n") { Some(0) } else { number(arguments, "--depth") };
    sweep.max_depth = depth.map_or(usize::MAX, |depth| depth.saturating_add(1));

    let chosen = TYPES.iter().filter(|(option, name)| {
        arguments.has(option)
            || arguments.values("--type").any(|t| t.text == &option[2..] || t.text == *name)
    });
    let choices: Vec<_> = chosen.map(|&(_, name)| (name, true)).collect();
    let types = Types::choose(&choices, std::iter::empty());
    // With these, `ag` drops the patterns of its own command line too.
    let ignored = arguments.values("--ignore").filter(|_| !arguments.has_any(&["-a", "-u", "-t"]));
    let ignored = Globs::from_lines(ignored.map(|pattern| pattern.text));
    let by_path = arguments.value("-G").or(arguments.value("-g")).filter(|_| !arguments.has("-v"));
    let by_path = by_path.and_then(|Arg { text, .. }| posix_regex::compile_translated(text, true));
    let sweep = sweep.filtered(move |entry| {
        ignored.matched(entry.relative, entry.is_directory()) != Some(true)
            && types.matched(entry) != Some(false)
            && (entry.is_directory()
                || by_path.as_ref().is_none_or(|r| r.is_match(&entry.spelled())))
    });
    Search::new(arguments, paths, Some(sweep))
}

fn plan_ag<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Search<'a> {
    plan(process, arguments).narrowed(|sweep| {
        let mut sources = IgnoreSources { outside_git: true, ..IgnoreSources::default() };
        if !arguments.has_any(&["-u", "-a", "-t"]) {
            sources.names.push(".ignore");
            if !arguments.has("-U") {
                sources.git_names = vec![".gitignore", ".git/info/exclude", ".hgignore"];
                sources.global = ignoring::global_directories(process);
            }
            let named = arguments.values("-p");
            sources.named = named.filter_map(|file| process.contents(file)?.known()).collect();
        }
        let ignore_files = ignoring::open(process, arguments, sources);
        let shows_hidden = arguments.has_any(&["-u", "--hidden"]);
        sweep.obeying(ignore_files, move |entry, ignored| {
            (shows_hidden || !ignoring::is_hidden(entry)) && ignored != Some(true)
        })
    })
}

fn plan_ack<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Search<'a> {
    plan(process, arguments).narrowed(|sweep| {
        let filters: Vec<_> = arguments.values("--ignore-file").map(|filter| filter.text).collect();
        sweep.filtered(move |entry| {
            let is_filtered = |filter: &&str| match filter.split_once(':') {
                Some(("is", name)) => entry.name == name,
                Some(("ext", all)) => (entry.name.rsplit_once('.'))
                    .is_some_and(|(_, own)| all.split(',').any(|extension| extension == own)),
                _ => false,
            };
            match entry.is_directory() {
                true => !ACK_SKIPS.contains(&entry.name),
                false => !filters.iter().any(is_filtered),
            }
        })
    })
}

fn print<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    plan: fn(&mut dyn Process<'a>, &Arguments<'a>) -> Search<'a>,
) -> Option<Content<'a>> {
    let arguments = &without_context_counts(arguments);
    let language = if arguments.has("-Q") { Language::Fixed } else { Language::Perl };
    let ignore_case = arguments.has("-i") || (!arguments.has("-s") && is_lower_case(arguments));
    let mut query = Query::new(process, arguments, language, ignore_case);
    if arguments.has_any(LISTING_OPTIONS) {
        query.shows = Shows::AllFiles;
    }
    // Their defaults for case differ, so a guess could drop a line that is really printed.
    if query.invert || query.shows == Shows::OtherFiles {
        query.regex = None;
    }
    let search = plan(process, arguments);
    query.numbered = search.sweep.is_some();
    query.print(process, &search)
}
