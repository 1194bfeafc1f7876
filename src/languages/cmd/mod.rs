//! Follows `cmd` command lines and batch files. No condition is decided and no `goto` is taken:
//! every command may run.

mod files;
mod syntax;
mod variables;

pub use files::{findstr, robocopy, xcopy};

use crate::model::secret_gap::holds_secret;
use std::iter::repeat;

use self::files::{COMMANDS, Words, own};
use self::syntax::{Command, Parser, Parts};
use self::variables::{LINE_BYTES, Variables};
use super::windows::{self, kind_of, own_argument, spaced, split_command_line};
use crate::follow::source::{self, Provenance};
use crate::follow::text::is_among;
use crate::follow::{Arguments, Process, secret};
use crate::model::access::Operation;
use crate::model::call::Dialect;
use crate::model::limits::{self, Limit};
use crate::model::path;
use crate::model::value::{Arg, Content, Source, UNKNOWN, is_known};
use crate::programs::table;
use crate::workspace::Kind;

/// Follows a `cmd` command line.
pub fn run_cmd<'a>(process: &mut dyn Process<'a>, script: Arg<'a>) {
    Shell::new(process, script).run_text(process, script.text, true);
}

/// The `cmd` program.
pub fn cmd<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let attached = |word: &Arg<'a>| {
        let name = word.text.strip_prefix('/')?.trim_start_matches('/');
        name.strip_prefix(['c', 'C', 'k', 'K', 'r', 'R'])
    };
    process.set_env("OS", Some("Windows_NT"));
    let Some((at, first)) =
        arguments.raw.iter().enumerate().find_map(|(at, word)| Some((at, attached(word)?)))
    else {
        process.interactive(arguments.program);
        source::run(process, arguments.program.with("/dev/stdin"), |process, code| {
            process.shell(code, Dialect::Cmd, &[]);
        });
        return;
    };
    let line = match (first, &arguments.raw[at + 1..]) {
        ("", [only]) => *only,
        (_, words) => {
            let mut line = first.to_owned();
            for word in words {
                let quote = if word.text.contains(' ') { "\"" } else { "" };
                line.extend([" ", quote, word.text, quote]);
            }
            arguments.raw[at].with(process.arena().alloc_str(&line))
        }
    };
    process.shell(line, Dialect::Cmd, &[]);
}

struct Shell<'a> {
    script: Arg<'a>,
    /// The command that is being followed.
    at: Arg<'a>,
    directories: Vec<&'a str>,
    pushed: Vec<Vec<&'a str>>,
    variables: Variables<'a>,
    /// The batch files that are running.
    files: Vec<&'a str>,
    is_conditional: bool,
    provenance: Provenance,
    depth: usize,
}

impl<'a> Shell<'a> {
    fn new(process: &dyn Process<'a>, script: Arg<'a>) -> Self {
        Self {
            script,
            at: script,
            directories: vec![process.cwd()],
            pushed: Vec::new(),
            variables: Variables::default(),
            files: Vec::new(),
            is_conditional: false,
            provenance: Provenance::Call,
            depth: 0,
        }
    }

    /// Without `expands`, the text is what expansion has given.
    fn run_text(&mut self, process: &mut dyn Process<'a>, text: &'a str, expands: bool) {
        let mut parser = Parser::new(text);
        while let Ok(Some(line)) = parser.line().map_err(|limit| process.exceed(limit)) {
            self.run(process, &line, expands);
            if expands {
                self.variables.end_line();
            }
        }
    }

    fn run(&mut self, process: &mut dyn Process<'a>, command: &Command<'a>, expands: bool) {
        if self.depth > 4 * limits::NESTING {
            process.exceed(Limit::Nesting);
        }
        if process.is_finished() {
            return;
        }
        self.depth += 1;
        limits::with_stack(self.depth, || match command {
            Command::Simple(text) => self.simple(process, text, expands),
            Command::Sequence(commands) => {
                commands.iter().for_each(|one| self.run(process, one, expands))
            }
            Command::Conditional(commands) => self.maybe(process, commands, expands),
            Command::Pipeline(stages) => {
                for stage in &stages[..stages.len() - 1] {
                    let output = process.capture(&mut |process| {
                        self.maybe(process, std::slice::from_ref(stage), expands)
                    });
                    process.set_stdin(output);
                }
                self.maybe(process, &stages[stages.len() - 1..], expands);
                process.close_stdin();
            }
            Command::For { options, variable, set, body } => {
                if self.loads_dotenv(process, options, set, body) {
                    return;
                }
                for (letters, item) in self.loop_items(process, options, *variable, set) {
                    let outer = self.variables.letters.len();
                    self.variables.letters.extend(letters.map(|letter| (letter, item)));
                    self.maybe(process, std::slice::from_ref(body), true);
                    self.variables.letters.truncate(outer);
                }
            }
        });
        self.depth -= 1;
    }

    /// Runs commands of which any number, from the first on, may really run.
    fn maybe(&mut self, process: &mut dyn Process<'a>, commands: &[Command<'a>], expands: bool) {
        let outer = std::mem::replace(&mut self.is_conditional, true);
        let mut passed = Vec::new();
        for command in commands {
            passed.extend(self.directories.clone());
            self.run(process, command, expands);
        }
        self.is_conditional = outer;
        self.directories.extend(passed);
        self.directories.sort_unstable();
        self.directories.dedup();
    }

    /// Follows `for /f %%a in (.env) do set %%a` on a usable file, and says whether it is that.
    fn loads_dotenv(
        &mut self,
        process: &mut dyn Process<'a>,
        options: &str,
        set: &'a str,
        body: &Command<'a>,
    ) -> bool {
        if !options.to_ascii_lowercase().contains("/f") || !only_sets_variables(body) {
            return false;
        }
        let ([directory], [set]) =
            (&self.directories[..], &self.variables.expand(process, set)[..])
        else {
            return false;
        };
        process.set_cwd(directory);
        let [word] = self.words(process, set.text)[..] else { return false };
        let file = own(process, word);
        let is_usable = process.is_usable(file.text);
        if is_usable {
            secret::load(process, file);
        }
        is_usable
    }

    /// Each value of a loop's variable, and the letters that may hold it.
    fn loop_items(
        &mut self,
        process: &mut dyn Process<'a>,
        options: &'a str,
        variable: char,
        set: &'a str,
    ) -> Vec<(std::ops::RangeInclusive<char>, Arg<'a>)> {
        let options = split_command_line(process.arena(), options);
        let has = |name: &str| options.iter().any(|option| option.eq_ignore_ascii_case(name));
        let mentions = |text: &str| options.iter().any(|option| option.contains(text));
        let root = *options.last().filter(|root| !root.starts_with('/')).unwrap_or(&".");
        let kind = if has("/d") { "d" } else { "f,l" };
        let mut items = Vec::new();
        for directory in self.directories.clone() {
            process.set_cwd(directory);
            for set in self.variables.expand(process, set) {
                let set = self.at.with(set.text.trim());
                let mut found = Vec::new();
                if has("/f") && set.text.starts_with(['\'', '`']) {
                    let command = Parts::of(set.text.trim_matches(['\'', '`']));
                    let line = process.arena().alloc_str(&command.line);
                    found.push(windows::capture(process, self.provenance, &mut |process| {
                        self.run_text(process, line, false)
                    }));
                }
                for word in self.words(process, if found.is_empty() { set.text } else { "" }) {
                    if has("/r") {
                        let wanted = windows::below(process.arena(), word.with(root), word.text);
                        found.push(
                            process
                                .capture(&mut |process| files::find(process, wanted, kind, true)),
                        );
                    } else if has("/f") {
                        found.push(Content::exact(word.text, Source::Call));
                        if !set.text.starts_with('"') || mentions("usebackq") {
                            process.touch(own(process, word), Operation::Read);
                            found.extend(process.contents(own(process, word)));
                        }
                    } else if has("/l") {
                        items.push(word.with(UNKNOWN));
                    } else {
                        items.extend(files::matches(process, word));
                    }
                }
                for content in found {
                    let origin = Arg { listed: content.source == Source::Listing, ..self.at };
                    for line in content.records('\n').map(str::trim_end) {
                        let fields = line.split([' ', '\t', ',', ';', '=']);
                        let fields = fields.filter(|field| has("/f") && *field != line);
                        items.extend(fields.chain([line]).map(|text| origin.with(text)));
                    }
                }
            }
        }
        // `tokens=` fills the letters after the variable too.
        let extra = if mentions("tokens=") { 3 } else { 0 };
        let last = char::from_u32(u32::from(variable) + extra).unwrap_or(variable);
        items.into_iter().map(|item| (variable..=last, item)).collect()
    }

    /// Words as the built-in commands divide them.
    fn words(&self, process: &dyn Process<'a>, text: &str) -> Vec<Arg<'a>> {
        let mut is_quoted = false;
        let words = text.split(|c: char| {
            is_quoted ^= c == '"';
            !is_quoted && (c.is_whitespace() || ",;=".contains(c))
        });
        let keep = |word: &str| self.word(process.arena().alloc_str(&word.replace('"', "")));
        words.filter(|word| !word.is_empty()).map(keep).collect()
    }

    /// In a file from disk only definite accesses count.
    fn word(&self, text: &'a str) -> Arg<'a> {
        let counts = self.provenance.counts_possible_accesses() || is_known(text);
        self.at.with(if counts { text } else { UNKNOWN })
    }

    fn simple(&mut self, process: &mut dyn Process<'a>, text: &'a str, expands: bool) {
        self.at.span = windows::place(self.script, text).unwrap_or(self.at.span);
        let mut reached = Vec::new();
        for directory in self.directories.clone() {
            process.set_cwd(directory);
            if !expands || !text.contains(['%', '!']) {
                self.directories = vec![directory];
                self.redirected(process, &Parts::of(text));
                reached.append(&mut self.directories);
                continue;
            }
            for reading in self.variables.expand(process, text) {
                (self.directories, self.at.listed) = (vec![directory], reading.listed);
                self.run_text(process, reading.text, false);
                reached.append(&mut self.directories);
            }
            self.at.listed = false;
        }
        reached.sort_unstable();
        reached.dedup();
        self.directories = reached;
    }

    fn redirected(&mut self, process: &mut dyn Process<'a>, parts: &Parts) {
        let line = &*process.arena().alloc_str(&parts.line);
        let is_file = |(_, target): &&(&str, String)| !target.eq_ignore_ascii_case("nul");
        let mut outputs = Vec::new();
        process.attribute("", None);
        for (operator, target) in parts.redirections.iter().filter(is_file) {
            let file = own(process, self.word(process.arena().alloc_str(target)));
            if *operator != "<" {
                outputs.push((file, *operator == ">>"));
                continue;
            }
            process.touch(file, Operation::Read);
            let content = process.contents(file).unwrap_or(Content::unknown());
            process.set_stdin(content);
        }
        if outputs.is_empty() {
            return self.command(process, line);
        }
        let cwd = process.cwd();
        let output = process.capture(&mut |process| self.command(process, line));
        process.set_cwd(cwd);
        process.attribute("", None);
        outputs
            .into_iter()
            .for_each(|(file, append)| process.write_file(file, output.clone(), append));
    }

    fn command(&mut self, process: &mut dyn Process<'a>, line: &'a str) {
        let line = line.trim_start();
        // A built-in's name also ends where a path or an option starts, as in `cd..` and `dir/s`.
        let (name, rest) =
            line.split_at(line.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(line.len()));
        let is_built_in = rest.is_empty()
            || rest.starts_with([' ', '\t', ',', ';', '=', '(', '"'])
            || rest.starts_with(['.', '\\', '/']) && kind_of(process, name).is_none();
        let name = &*process.arena().alloc_str(&name.to_ascii_lowercase());
        let words = Words::of(process, &self.words(process, rest));
        process.attribute(name, Some(self.at.span));
        match name {
            _ if line.is_empty() => {}
            _ if !is_built_in => self.external(process, line),
            "echo" => {
                let text = process.arena().alloc_str(&format!("{}\n", rest.get(1..).unwrap_or("")));
                process.print(Content::exact(text, Source::Call));
            }
            "set" => self.set(process, rest.trim_start()),
            "cd" | "chdir" | "pushd" => {
                self.pushed.extend((name == "pushd").then(|| self.directories.clone()));
                let written = self.word(spaced(process.arena(), &words.operands));
                for directory in files::matches(process, written) {
                    process.touch(directory, Operation::Enter);
                    if kind_of(process, directory.text) == Some(Kind::Directory) {
                        self.directories.clear();
                    }
                    let entered = path::normalize(process.absolute(directory.text));
                    self.directories.push(process.arena().alloc_str(&entered));
                }
            }
            "popd" => self.directories = self.pushed.pop().unwrap_or(self.directories.clone()),
            "call" | "start" if line.len() > LINE_BYTES => {
                process.unresolved(self.at, "it passes on a line that is longer than cmd takes")
            }
            "call" => self.run_text(process, rest, true),
            "start" => {
                let mut line = rest.trim_start();
                if let Some(title) = line.strip_prefix('"') {
                    line = title.split_once('"').map_or("", |(_, rest)| rest.trim_start());
                }
                while line.starts_with('/') {
                    line = line.split_once(' ').map_or("", |(_, rest)| rest.trim_start());
                }
                let documents =
                    Vec::from_iter(words.operands.iter().take(2).map(|&word| own(process, word)));
                table::mention_all(process, &documents);
                self.run_text(process, line, false);
            }
            "title" | "goto" | "exit" | "pause" | "cls" | "setlocal" | "endlocal" | "shift"
            | "color" => {}
            _ => match COMMANDS.iter().find(|(names, _)| is_among(name, names)) {
                Some((_, model)) => model(process, &words),
                None => self.external(process, line),
            },
        }
    }

    fn set(&mut self, process: &mut dyn Process<'a>, text: &'a str) {
        let option_length = if text.starts_with('/') { 2 } else { 0 };
        let (option, text) = text.split_at_checked(option_length).unwrap_or_default();
        let text = text.trim_start();
        let text = text
            .strip_prefix('"')
            .map_or(text, |rest| rest.rsplit_once('"').map_or(rest, |(inside, _)| inside));
        let Some((name, mut value)) = text.split_once('=') else {
            if option.is_empty() {
                list_variables(process, text.trim_end());
            }
            return;
        };
        if !option.is_empty() {
            let input = Some(process.stdin()).filter(|_| option.eq_ignore_ascii_case("/p"));
            value =
                input.and_then(|input| input.records('\n').next()).unwrap_or(UNKNOWN).trim_end();
        }
        self.variables.set(name, value, !self.is_conditional);
        process.set_env(name, Some(value));
    }

    fn external(&mut self, process: &mut dyn Process<'a>, line: &'a str) {
        let words = split_command_line(process.arena(), line);
        let mut argv =
            Vec::from_iter(words.into_iter().map(|word| self.word(own_argument(process, word))));
        let Some(program) = argv.first_mut() else { return };
        *program = own(process, *program);
        let named = *program;
        let batch_file = ["", ".bat", ".cmd"].into_iter().find_map(|extension| {
            let file = &*process.arena().alloc_str(&[named.text, extension].concat());
            let is_batch =
                [".bat", ".cmd"].iter().any(|end| file.to_ascii_lowercase().ends_with(end));
            (is_batch && kind_of(process, file) == Some(Kind::File)).then(|| named.with(file))
        });
        match batch_file {
            Some(file) => self.run_file(process, file, &argv[1..]),
            None => windows::start(process, &argv),
        }
    }

    fn run_file(&mut self, process: &mut dyn Process<'a>, file: Arg<'a>, args: &[Arg<'a>]) {
        table::mention_all(process, args);
        let path = process.absolute(file.text);
        let script = windows::load_script(process, file).filter(|_| !self.files.contains(&path));
        let Some(script) = script else { return };
        let all = file.with(spaced(process.arena(), args));
        let given = [&[file.with(path)], args].concat().into_iter().chain(repeat(file.with("")));
        let letters = ('0'..='9').zip(given).chain([('*', all)]).collect();
        let outer = (std::mem::replace(&mut self.variables.letters, letters), self.provenance);
        self.provenance = script.provenance.run_by(self.provenance);
        self.files.push(path);
        script.texts.iter().for_each(|text| self.run_text(process, text, true));
        self.files.pop();
        (self.variables.letters, self.provenance) = outer;
    }
}

/// Whether all that `command` does is to set variables that a loop names.
fn only_sets_variables(command: &Command<'_>) -> bool {
    match command {
        Command::Simple(text) => {
            let (name, rest) =
                text.trim().trim_start_matches('@').split_once(' ').unwrap_or_default();
            name.eq_ignore_ascii_case("set")
                && rest.trim_start_matches([' ', '"']).starts_with('%')
                && Parts::of(text).redirections.is_empty()
        }
        Command::Sequence(all) | Command::Conditional(all) => all.iter().all(only_sets_variables),
        Command::Pipeline(_) | Command::For { .. } => false,
    }
}

/// `set` with no value prints the variables whose names start with `prefix`.
fn list_variables(process: &mut dyn Process<'_>, prefix: &str) {
    let prefix = prefix.to_uppercase();
    let lines = secret::environment(process).split_inclusive('\n');
    let lines = Vec::from_iter(lines.filter(|line| line.to_uppercase().starts_with(&prefix)));
    if lines.iter().any(|line| holds_secret(line)) {
        process.print(Content::any_of(lines, Source::Outside));
    }
}
