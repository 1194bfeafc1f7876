//! GNU make: `read` takes in the makefiles, `expand` their variables, and `build` runs the goals.

mod build;
mod expand;
mod functions;
mod implicit;
mod read;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::follow::recipe::{self, Allowance, File};
use crate::follow::{Arguments, Process};
use crate::model::secret_gap::holds_secret;
use crate::model::value::{Arg, Content, Source, UNKNOWN, is_known};

const DEFAULT_NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// The variables that make starts with.
const BUILT_IN: [(&str, &str); 12] = [
    ("MAKE", "make"),
    ("SHELL", "/bin/sh"),
    (".SHELLFLAGS", "-c"),
    ("RM", "rm -f"),
    ("CC", "cc"),
    ("CXX", "g++"),
    ("CPP", "cc -E"),
    ("AR", "ar"),
    ("LD", "ld"),
    ("MAKE_VERSION", UNKNOWN),
    ("MAKE_HOST", UNKNOWN),
    (".FEATURES", UNKNOWN),
];
/// The options that a child make inherits, by their letters and long names.
const MODES: [(char, &str); 5] = [
    ('r', "--no-builtin-rules"),
    ('n', "--dry-run"),
    ('s', "--silent"),
    ('B', "--always-make"),
    ('e', "--environment-overrides"),
];

/// Where a value comes from. A later kind is not replaced by an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    File,
    CommandLine,
    Override,
}

#[derive(Clone, Copy)]
struct Variable<'a> {
    text: &'a str,
    is_expanded: bool,
    rank: Rank,
}

#[derive(Clone, Copy)]
struct Assignment<'a> {
    name: &'a str,
    /// What stands before the `=`.
    operator: &'a str,
    value: &'a str,
    rank: Rank,
    is_exported: bool,
}

#[derive(Clone, Default)]
struct Rule<'a> {
    /// For a static pattern rule, the pattern that gives each target's stem.
    pattern: Option<&'a str>,
    prerequisites: &'a [&'a str],
    order_only: &'a [&'a str],
    recipe: Vec<&'a str>,
    is_double_colon: bool,
    /// One of make's own, whose recipe is left out.
    is_built_in: bool,
    in_project: Option<&'a str>,
}

/// All that the makefiles of one run say.
#[derive(Default)]
struct Database<'a> {
    variables: FxHashMap<&'a str, Variable<'a>>,
    /// Whether each name was last exported or unexported.
    exports: FxHashMap<&'a str, bool>,
    exports_all: bool,
    rules: Vec<Rule<'a>>,
    /// The numbers of each target's rules.
    targets: FxHashMap<&'a str, Vec<usize>>,
    patterns: Vec<(&'a str, usize)>,
    /// `.PHONY`, `.SILENT` or `.SUFFIXES` with each name that it lists, or with an empty one if it lists none.
    marks: FxHashSet<(&'a str, &'a str)>,
    /// The assignments that hold for one target.
    specific: FxHashMap<&'a str, Vec<Assignment<'a>>>,
    /// Whether each target that has been visited was remade.
    remade: FxHashMap<&'a str, bool>,
    /// Each makefile that was read or asked for.
    makefiles: Vec<&'a str>,
    /// Those are being brought up to date, which comes before the goals and ignores `-n`.
    is_remaking: bool,
    /// Some text could not be read, so a variable that seems unset may have a value.
    is_incomplete: bool,
    allowance: Allowance,
}

struct Make<'a, 'r> {
    process: &'r mut dyn Process<'a>,
    arguments: &'r Arguments<'a>,
    database: &'r mut Database<'a>,
    /// The file whose text is being followed, unless that is the call's own.
    in_project: Option<&'a str>,
}

pub fn follow<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has_any(&["-v", "-h"]) {
        return;
    }
    let evaluated =
        arguments.values("-E").map(|it| File { texts: vec![it.text], in_project: None });
    let mut files: Vec<_> = evaluated.map(|file| ("", file)).collect();
    let is_alias = is_lower_case_an_alias(process);
    let defaults = DEFAULT_NAMES.into_iter().filter(|&name| name != "makefile" || !is_alias);
    let read = |name: Arg<'a>| Some((name.text, File::read(process, name)?));
    if arguments.has("-f") {
        files.extend(arguments.values("-f").filter_map(read));
    } else {
        files.extend(defaults.map(|name| arguments.program.with(name)).find_map(read));
    }
    let Some((_, first)) = files.first() else { return };
    let is_projects = files.iter().all(|(_, file)| file.in_project.is_some());
    let words = Vec::from_iter(arguments.operands.iter().map(|word| word.text));
    let mut database = Database::default();
    let mut make = Make { process, arguments, database: &mut database, in_project: None };
    let part = format!("the run `{}`", [&["make"], &words[..]].concat().join(" "));
    make.within(first.in_project.filter(|_| is_projects), &part, |make| {
        let goals = make.start(&words);
        files.iter().for_each(|(name, file)| make.read_file(name, file));
        make.finish(goals);
    });
}

/// Whether `makefile` opens only because the disk ignores case. Make then goes by `Makefile`, and
/// so do the rules that remake it.
fn is_lower_case_an_alias(process: &dyn Process<'_>) -> bool {
    let workspace = process.workspace();
    workspace.kind(process.absolute("makefile")).is_some() && {
        let children = workspace.children(process.absolute("."));
        let is_listed = |name: &str| children.iter().any(|(child, _)| child == name);
        is_listed("Makefile") && !is_listed("makefile")
    }
}

impl<'a> Make<'a, '_> {
    /// Sets the variables that come before any makefile, and gives the goals among `words`.
    fn start(&mut self, words: &[&'a str]) -> Vec<&'a str> {
        for (name, text) in BUILT_IN {
            let inherited = self.process.env(name).filter(|_| name != "SHELL");
            self.define(name, inherited.unwrap_or(text));
        }
        let inherited = self.process.env("MAKEFLAGS").unwrap_or_default();
        let inherited = shell_words::split(inherited).unwrap_or_default();
        let inherited = Vec::from_iter(inherited.iter().map(|word| self.keep(word)));
        let (mut flags, mut settings, mut goals) = (Vec::new(), Vec::new(), Vec::new());
        for (index, &word) in inherited.iter().chain(words).enumerate() {
            match Assignment::parse(word, Rank::CommandLine).filter(|_| !word.starts_with('-')) {
                Some(assignment) => {
                    self.assign(Assignment { is_exported: true, ..assignment });
                    settings.push(word);
                }
                None if index < inherited.len() => flags.push(word),
                // `-j` may take its number from the next word.
                None if self.arguments.has("-j") && word.parse::<u32>().is_ok() => {}
                None => goals.push(word),
            }
        }
        let given = MODES.iter().filter(|(letter, _)| self.arguments.has(&format!("-{letter}")));
        flags.extend(given.map(|&(_, name)| name));
        self.define("MAKEFLAGS", self.keep(&flags.join(" ")));
        self.define("MAKEOVERRIDES", self.keep(&shell_words::join(settings)));
        self.define("MAKECMDGOALS", self.keep(&goals.join(" ")));
        self.define("CURDIR", self.process.cwd());
        self.define("MAKEFILE_LIST", "");
        let level = self.process.env("MAKELEVEL").and_then(|it| it.parse::<u8>().ok()).unwrap_or(0);
        self.define("MAKELEVEL", self.keep(&level.to_string()));
        self.process.set_env("MAKELEVEL", Some(self.keep(&level.saturating_add(1).to_string())));
        goals
    }

    fn finish(&mut self, mut goals: Vec<&'a str>) {
        if self.arguments.has("-p") {
            let texts =
                self.database.variables.iter().map(|(name, it)| [name, " = ", it.text].concat());
            self.show(self.keep(&Vec::from_iter(texts).join("\n")));
        }
        if goals.is_empty() {
            goals.extend(self.value(".DEFAULT_GOAL").split_whitespace());
        }
        self.add_built_in_rules();
        self.export_variables();
        self.remake_makefiles(&goals);
        if !self.arguments.has_any(&["-q", "-t"]) {
            goals.into_iter().for_each(|goal| _ = self.build(goal));
        }
        if self.database.allowance.is_spent() {
            let reason = "its makefile expands too far to be followed";
            self.process.unresolved(self.arguments.program, reason);
        }
    }

    /// One that is also a goal waits for its turn.
    fn remake_makefiles(&mut self, goals: &[&'a str]) {
        self.database.is_remaking = true;
        for name in std::mem::take(&mut self.database.makefiles) {
            if !matches!(name, "" | "-") && !goals.contains(&name) {
                self.build(name);
            }
        }
        self.database.is_remaking = false;
    }

    fn export_variables(&mut self) {
        let exports_all = self.database.exports_all || self.is_target(".EXPORT_ALL_VARIABLES");
        let mut names = Vec::from_iter(self.database.variables.keys().copied());
        names.sort_unstable();
        for name in names.into_iter().filter(|name| !name.starts_with("MAKE") && *name != "SHELL") {
            match self.database.exports.get(name).copied() {
                Some(false) => self.process.set_env(name, None),
                None if !exports_all && self.process.env(name).is_none() => {}
                _ => self.export(name),
            }
        }
        let flags = [self.value("MAKEFLAGS"), self.value("MAKEOVERRIDES")].join(" ");
        self.process.set_env("MAKEFLAGS", Some(self.keep(&flags)));
    }

    fn export(&mut self, name: &'a str) {
        let value = self.value(name);
        self.process.set_env(name, Some(value));
    }

    /// Whether one of [`MODES`] is on. A makefile may add to `MAKEFLAGS` too.
    fn has_mode(&self, letter: char) -> bool {
        let flags = self.database.variables.get("MAKEFLAGS").map_or("", |it| it.text);
        flags.split_whitespace().any(|word| match word.starts_with("--") {
            true => MODES.contains(&(letter, word)) || (letter, word) == ('s', "--quiet"),
            false => word.contains(letter) && !word.contains(['/', '=', '$', 'O', 'I']),
        })
    }

    fn within(
        &mut self,
        in_project: Option<&'a str>,
        part: &str,
        mut body: impl FnMut(&mut Make<'a, '_>),
    ) {
        let (arguments, database) = (self.arguments, &mut *self.database);
        recipe::within(self.process, in_project, part, |process| {
            body(&mut Make { process, arguments, database, in_project });
        });
    }

    /// Runs `body` one level deeper, if the limits allow that.
    fn nested<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.process.is_finished() || !self.database.allowance.descend() {
            return None;
        }
        let result = body(self);
        self.database.allowance.ascend();
        Some(result)
    }

    /// Prints a line of make's own.
    fn show(&mut self, line: &'a str) {
        if holds_secret(line) || self.has_mode('n') && self.process.output_matters() {
            let line = self.keep(&format!("{line}\n"));
            self.process.print(Content::exact(line, Source::Outside));
        }
    }

    fn shell(&mut self) -> Vec<&'a str> {
        let words = [self.value("SHELL"), self.value(".SHELLFLAGS")];
        words.iter().flat_map(|text| text.split_whitespace()).collect()
    }

    fn is_target(&self, name: &str) -> bool {
        self.database.targets.contains_key(name)
    }

    fn exists(&self, file: &'a str) -> bool {
        let (path, workspace) = (self.process.absolute(file), self.process.workspace());
        is_known(path) && workspace.kind(path).is_some() && !workspace.may_be_gone(path)
    }

    fn word(&self, text: &'a str) -> Arg<'a> {
        self.arguments.program.with(text)
    }

    fn keep(&self, text: &str) -> &'a str {
        self.process.arena().alloc_str(text)
    }
}
