//! `rg`.

use ignore::types::TypesBuilder;

use super::output::{Language, Query, Shows, is_lower_case};
use super::{Search, has_malformed_option, path_operands};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::{self, Arg, Content, Partial};
use crate::programs::sweeps::exec::Matches;
use crate::programs::sweeps::tree_walk::{Next, each_entry};
use crate::programs::sweeps::{ignoring, last_of, list_file, number, quote};
use crate::programs::table;
use crate::workspace::Kind;
use crate::workspace::sweep::{Entry, Exclusion, Globs, Sweep};

static EXCLUSION: Exclusion = Exclusion {
    lead: "",
    option: |unwanted| {
        let glob = unwanted.path("/").replace('{', "[{]").replace('}', "[}]");
        format!("-g {}", quote(&format!("!{glob}")))
    },
    root: Some(|root, cwd| path::relative_to(root, cwd).unwrap_or(root)),
};

pub fn rg<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let only_informs = arguments.has_any(&["--help", "-V", "--type-list", "--generate"]);
    let has_job = !arguments.operands.is_empty() || arguments.has_any(PATTERN_OPTIONS);
    if only_informs
        || !has_job
        || has_malformed_option(arguments)
        || run_with_config(process, arguments)
    {
        return;
    }
    plan(process, arguments).report(process, arguments, Some(&EXCLUSION));
    if let Some(preprocessor) = arguments.value("--pre").filter(|pre| !pre.text.is_empty()) {
        preprocess(process, arguments, preprocessor);
    }
    process.print_later(print, arguments);
}

const PATTERN_OPTIONS: &[&str] = &["-e", "--file", "--files"];

/// Runs the command again behind the options in the user's configuration file, if there is one.
fn run_with_config<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> bool {
    let file = process.env("RIPGREP_CONFIG_PATH").filter(|_| !arguments.has("--no-config"));
    let Some(file) = file.filter(|file| !file.is_empty()) else { return false };
    let program = arguments.program;
    let mut argv = vec![program, program.with("--no-config")];
    process.touch(program.with(file), Operation::Read);
    let lines = list_file(process, program.with(file), '\n');
    let words = lines.iter().map(|line| line.with(line.text.trim()));
    argv.extend(words.filter(|word| !word.text.is_empty() && !word.text.starts_with('#')));
    argv.extend(arguments.raw);
    let argv = process.arena().alloc_slice_copy(&argv);
    table::run(process, "rg", argv)
}

fn preprocess<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>, program: Arg<'a>) {
    let search = plan(process, arguments);
    let Some(sweep) = &search.sweep else { return };
    let mut files = Matches::default();
    for root in search.paths() {
        each_entry(process, root, search.written(root), sweep, |process, entry| {
            if entry.kind == Kind::File {
                files.add(process, root, entry);
            }
            Next::Enter
        });
    }
    for file in files.telling(process) {
        process.spawn(&[program, file]);
    }
}

fn plan<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Search<'a> {
    let paths = path_operands(arguments, PATTERN_OPTIONS);
    let lists = arguments.has("--files");
    let patterns_on_stdin = arguments.values("--file").any(|file| file.text == "-");
    if paths.is_empty() && !lists && !patterns_on_stdin && process.has_stdin() {
        return Search::new(arguments, paths, None);
    }
    let follows = last_of(arguments, &["-L", "--no-follow"]) == Some("-L");
    let mut sweep = Sweep::everything(if lists { Operation::List } else { Operation::Read })
        .following_all(follows);
    sweep.max_depth = number(arguments, "--max-depth").unwrap_or(usize::MAX);

    let unrestricted = arguments.options.iter().filter(|given| given.name == "-u").count();
    let shows_hidden =
        unrestricted > 1 || last_of(arguments, &["--hidden", "--no-hidden"]) == Some("--hidden");
    let sources = ignoring::sources(process, arguments, ".rgignore");
    let ignore_files = ignoring::open(process, arguments, sources);
    let (globs, types, cwd) = (globs(arguments), Types::new(arguments), process.cwd());
    let selects_by_glob = globs.has_plain_line();
    let admits = move |entry: &Entry<'_>, ignored: Option<bool>| {
        match globs.matched(&ignoring::glob_subject(entry, cwd), entry.is_directory()) {
            Some(included) => return included,
            None if selects_by_glob && !entry.is_directory() => return false,
            None => {}
        }
        let by_type = types.matched(entry);
        let is_shown = by_type == Some(true) || shows_hidden || !ignoring::is_hidden(entry);
        by_type != Some(false) && ignored.map_or(is_shown, |ignored| !ignored)
    };
    Search::new(arguments, paths, Some(sweep.obeying(ignore_files, admits)))
}

fn globs(arguments: &Arguments<'_>) -> Globs {
    let mut globs = Globs::default();
    let all_ignore_case = arguments.has("--glob-case-insensitive");
    for (option, ignore_case) in [("-g", all_ignore_case), ("--iglob", true)] {
        for Arg { text, .. } in arguments.values(option) {
            // An exclusion with a gap may exclude nothing, and an inclusion anything that fits.
            if value::is_known(text) || !text.starts_with('!') {
                globs.add(&Partial(text).to_glob(), ignore_case);
            }
        }
    }
    globs
}

/// The files that `--type` and `--type-not` select.
#[derive(Default)]
pub(super) struct Types {
    globs: Globs,
    selects: bool,
}

impl Types {
    fn new(arguments: &Arguments<'_>) -> Self {
        let choices = arguments.options.iter().filter(|given| matches!(given.name, "-t" | "-T"));
        let choices = choices.filter_map(|given| Some((given.value?.text, given.name == "-t")));
        let added = arguments.values("--type-add").map(|definition| definition.text);
        Self::choose(&choices.collect::<Vec<_>>(), added)
    }

    /// Each choice is a type's name, with whether it is wanted.
    pub(super) fn choose<'t>(
        choices: &[(&str, bool)],
        added: impl Iterator<Item = &'t str>,
    ) -> Self {
        let mut types = Self::default();
        if choices.is_empty() {
            return types;
        }
        let mut builder = TypesBuilder::new();
        builder.add_defaults();
        // `rg` refuses a bad definition, and then searches nothing.
        added.for_each(|definition| drop(builder.add_def(definition)));
        let definitions = builder.definitions();
        for &(name, wanted) in choices {
            types.selects |= wanted && value::is_known(name);
            let chosen = definitions.iter().filter(|known| name == "all" || known.name() == name);
            for glob in chosen.flat_map(|definition| definition.globs()) {
                types.globs.add(&[if wanted { "" } else { "!" }, glob].concat(), false);
            }
        }
        types
    }

    /// Whether a file is wanted, if the types have a say.
    pub(super) fn matched(&self, entry: &Entry<'_>) -> Option<bool> {
        let is_file = !entry.is_directory();
        is_file.then(|| self.globs.matched(entry.name, false).or(self.selects.then_some(false)))?
    }
}

fn print<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Content<'a>> {
    let reshapes = ["--json", "--vimgrep", "--column", "-b", "-r", "--heading", "-p", "--trim"];
    if arguments.has_any(&reshapes) && !arguments.has_any(&["-l", "--files"]) {
        return None;
    }
    let language = if arguments.has("-F") { Language::Fixed } else { Language::Perl };
    let ignore_case = match last_of(arguments, &["-i", "-s", "-S"]) {
        Some("-S") => is_lower_case(arguments),
        case => case == Some("-i"),
    };
    let mut query = Query::new(process, arguments, language, ignore_case);
    if arguments.has("--files") {
        query.shows = Shows::AllFiles;
    }
    if arguments.has_any(&["-U", "-z", "--pre", "-E", "--crlf"]) {
        query.regex = None;
    }
    if arguments.has("--null-data") {
        query.line_end = "\0";
    }
    let search = plan(process, arguments);
    query.print(process, &search)
}
