//! Opening, changing and testing files.

use super::secrets::with_plain_gaps;
use crate::model::secret_gap::is_secret;
use smallvec::SmallVec;

use super::Flow;
use super::call::Call;
use super::modules::{Module, report_from};
use super::operators::TEXT_BYTES;
use super::value::{Stream, Text, Value};
use crate::follow::effort::{Effort, gap_in, is_gap};
use crate::follow::source::Provenance;
use crate::languages::run_sqlite;
use crate::languages::script::language::Language::{JavaScript, Python, Ruby};
use crate::languages::script::library::{FileAction, Output};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::{Arg, Content, OBSCURED, Source, UNKNOWN, join};
use crate::workspace::{Kind, NewEntry};

/// The names under which a path may be given.
pub const PATH: &[&str] =
    &["file", "path", "filename", "name", "src", "top", "pathname", "dotenv_path", "database"];
const TARGET: &[&str] = &["dst", "target"];

/// A file that the code writes, which a later command may run.
pub struct Written<'a> {
    pub file: Arg<'a>,
    /// What has been written and not yet reported. `None` if something else wrote it.
    text: Option<String>,
    appends: bool,
    is_reported: bool,
    by: Option<Module<'a>>,
}

impl<'a> Flow<'a, '_> {
    pub(super) fn act_on_file(&mut self, action: FileAction, call: &Call<'a>) -> Value<'a> {
        let path = self.argument(call, 0, PATH);
        match action {
            FileAction::Open => {
                let mode = self.mode(call);
                return self.open(path, mode);
            }
            FileAction::OpenAs(object) => {
                self.act_on_file(FileAction::Open, call);
                return Value::Symbol(object);
            }
            FileAction::OpenPerl => return self.open_as_perl(call),
            FileAction::OpenToWrite => return self.open(path, "w"),
            FileAction::OpenTemporary => {
                let file = self.temporary(call);
                return self.open(file, "w");
            }
            FileAction::OpenDatabase => {
                let databases = self.paths(path).into_iter().map(|database| {
                    self.report(|process| run_sqlite(process, database, ""));
                    Value::Stream(Stream::Database(database.text))
                });
                let databases: Vec<_> = databases.collect();
                return if databases.is_empty() { Value::Unknown } else { self.any_of(&databases) };
            }
            FileAction::ReadAll => {
                let stream = self.open(path, "r");
                return self.read_all(stream);
            }
            FileAction::ReadLines => {
                let stream = self.open(path, "r");
                let (lines, exact) = self.lines_of(stream);
                return self.store.new_list(lines, exact);
            }
            FileAction::WriteAll | FileAction::AppendAll => {
                let stream =
                    self.open(path, if action == FileAction::WriteAll { "w" } else { "a" });
                // `Bun.write(target, Bun.file(source))`.
                if matches!(call.at(1), Value::Text(source) if source.is_path && self.language == JavaScript)
                {
                    self.touch(call.at(1), Operation::Read);
                }
                if stream == Value::Unknown {
                    self.save(&[call.at(1)]);
                }
                self.write(stream, call.at(1));
            }
            FileAction::ReadSettings => {
                self.paths(path).into_iter().for_each(|file| self.read_unless_loaded(file))
            }
            FileAction::Touch(operation) => self.touch(path, operation),
            FileAction::TouchEach(first, operation) => {
                call.from(first).iter().for_each(|&path| self.touch(path, operation))
            }
            FileAction::Like(words, count) => {
                let target = self.argument(call, 1, TARGET);
                self.act_like(words, &[path, target][..count]);
            }
            FileAction::CopyTree => self.copy_tree(path, call),
            FileAction::MakeArchive => self.make_archive(call),
            FileAction::Unpack => {
                self.touch(path, Operation::Read);
                self.touch(self.argument(call, 1, &["extract_dir"]), Operation::Write);
            }
            FileAction::Enter => self.enter_directory(path, call.callback()),
            FileAction::LoadDotenv | FileAction::ParseDotenv => {
                let first = if path == Value::Nothing { self.find_dotenv() } else { path };
                let exports = action == FileAction::LoadDotenv;
                let variables = self.load_dotenv(&[&[first], call.from(1)].concat(), exports);
                return match self.language {
                    JavaScript if variables != Value::Unknown => {
                        let result = self.store.new_vague_object();
                        self.store.set(result, "parsed", variables);
                        Value::Object(result)
                    }
                    Python if exports => Value::Unknown,
                    _ => variables,
                };
            }
            FileAction::DotenvValue => {
                let variables = self.load_dotenv(&[path], false);
                return self.index(variables, call.at(1));
            }
            FileAction::LoadDotenvIn => {
                let name = call.at(1).or(Value::text(".env"));
                let file = self.concatenate(&[path, Value::text("/"), name]);
                self.load_dotenv(&[file], true);
            }
            FileAction::FindDotenv => {
                return if path == Value::Nothing { self.find_dotenv() } else { path };
            }
            FileAction::IsLink => {
                let workspace = self.process.workspace();
                let kind = |name| workspace.resolve(self.process.absolute(name), false).kind;
                let kind = path.known_text().and_then(kind);
                return Value::truth(kind.map(|kind| kind == Kind::Link));
            }
            FileAction::Exists | FileAction::IsFile | FileAction::IsDirectory => {
                return Value::truth(self.test_file(action, path));
            }
        }
        Value::Unknown
    }

    fn make_archive(&mut self, call: &Call<'a>) {
        let suffix = match self.argument(call, 1, &["format"]).known_text() {
            Some("zip") => ".zip",
            Some("gztar") => ".tar.gz",
            Some("bztar") => ".tar.bz2",
            Some("xztar") => ".tar.xz",
            _ => ".tar",
        };
        let stem = self.argument(call, 0, &["base_name"]);
        let archive = self.concatenate(&[stem, Value::text(suffix)]);
        self.touch(archive, Operation::Write);
        let root = self.argument(call, 2, &["root_dir"]);
        let tree = match (root, self.argument(call, 3, &["base_dir"])) {
            (Value::Nothing, Value::Nothing) => Value::text("."),
            (only, Value::Nothing) | (Value::Nothing, only) => only,
            (root, base) => self.concatenate(&[root, Value::text("/"), base]),
        };
        self.act_like(&["tar", "-cf", "/dev/null"], &[tree]);
    }

    /// A method of a connection or of its cursor, which is taken to be the connection again.
    pub(super) fn query(&mut self, database: &'a str, call: &Call<'a>) -> Value<'a> {
        for statement in call.at(0).alternatives().iter().filter_map(|one| one.as_text()) {
            let statement = self.keep(&statement.text.replace(is_gap, UNKNOWN));
            let database = self.job.code.with(database);
            self.report(|process| run_sqlite(process, database, statement));
        }
        match call.name {
            "cursor" => Value::Stream(Stream::Database(database)),
            _ => Value::Unknown,
        }
    }

    /// Every path that `value` may be or holds.
    pub(super) fn paths(&mut self, value: Value<'a>) -> SmallVec<[Arg<'a>; 1]> {
        let mut paths = SmallVec::new();
        let values =
            if value.is_list() { self.items_of(value).0.into() } else { self.parts(value) };
        for &value in values.iter().flat_map(Value::alternatives) {
            let Value::Text(text) = value else { continue };
            // PHP's filters name the file last.
            let name = text.text.split_once("/resource=").map_or(text.text, |filtered| filtered.1);
            let name = name.strip_prefix("file://").unwrap_or(name);
            let Some(path) = self.settle(Text { text: name, ..text }) else { continue };
            let is_definite = text.known().is_some() && !(text.listed && self.doubts > 0);
            let counts = is_definite || self.provenance.counts_possible_accesses();
            if !counts || name.contains("://") || name == ":memory:" {
                continue;
            }
            let elsewhere =
                self.other_directories.iter().filter(|_| !name.starts_with('/') && !text.listed);
            paths.extend(
                elsewhere.map(|directory| path.with(join(self.arena, &[directory, "/", name]))),
            );
            paths.push(path);
        }
        self.spend(paths.len() * 16);
        paths
    }

    pub(super) fn touch(&mut self, value: Value<'a>, operation: Operation) {
        for path in self.paths(value) {
            if operation != Operation::MakeDirectory {
                self.report(|process| process.touch(path, operation));
            } else if !self.process.workspace().can_enter(self.process.absolute(path.text)) {
                self.report(|process| process.touch(path, operation));
                self.process.leave(path, NewEntry::Directory);
            }
        }
    }

    /// The letters of a mode, as `fopen` has them.
    fn mode(&mut self, call: &Call<'a>) -> &'a str {
        match self.argument(call, 1, &["mode", "flag", "flags"]) {
            Value::Number(flags) => ["r", "w", "r+", "r+"][(flags & 3) as usize],
            Value::Nothing if self.has_option(call, &["write", "append", "create"]) => "w",
            mode => {
                let modes = mode.alternatives().iter().filter_map(|mode| mode.as_text());
                // What follows `:` or `|` is a compression or an encoding.
                let modes = modes.filter_map(|mode| mode.text.split([':', '|']).next());
                let letters = modes
                    .filter(|mode| mode.chars().all(|c| "rwaxcbtseU+<>".contains(c) || is_gap(c)));
                join(self.arena, &letters.collect::<SmallVec<[_; 2]>>())
            }
        }
    }

    fn open(&mut self, path: Value<'a>, mode: &str) -> Value<'a> {
        let writes = mode.contains(['w', 'a', 'x', 'c', '+', '>']);
        let reads = !writes || mode.contains(['r', '<']) || mode.contains("a+");
        match (path, path.known_text()) {
            (Value::Stream(_), _) => return path,
            (Value::Number(0), _) | (_, Some("php://stdin")) => {
                return Value::Stream(Stream::Stdin);
            }
            (Value::Number(1), _) | (_, Some("/dev/stdout" | "php://stdout" | "php://output")) => {
                return Value::Stream(Stream::Stdout);
            }
            (_, Some(name)) if self.language == Ruby && name.starts_with('|') => {
                return self.run_command(&[Value::text(&name[1..])]);
            }
            _ => {}
        }
        let mut streams = SmallVec::<[_; 1]>::new();
        for file in self.paths(path) {
            let absolute = self.process.absolute(file.text);
            if !writes && self.only_loads(file.text) {
                self.open_settings(file);
            } else if !writes && self.loader.opens(self.process, file) {
                self.needed = Effort::Contents;
            } else if reads {
                self.report(|process| process.touch(file, Operation::Read));
            }
            if writes {
                self.report(|process| process.touch(file, Operation::Write));
                self.process.leave(file, NewEntry::File);
                let appends = reads || mode.contains('a');
                let file = file.with(absolute);
                self.written.push(Written {
                    file,
                    text: None,
                    appends,
                    is_reported: false,
                    by: self.modules.current,
                });
            }
            streams.push(Value::Stream(if writes {
                Stream::Writing(self.written.len() - 1)
            } else {
                Stream::Reading(absolute)
            }));
        }
        if streams.is_empty() { Value::Unknown } else { self.any_of(&streams) }
    }

    /// `open(F, "<", path)`, `open(F, "< path")`, and the forms that start a command.
    fn open_as_perl(&mut self, call: &Call<'a>) -> Value<'a> {
        let first = self.text_of(call.at(0));
        let text = first.text.trim();
        let (mode, operands) = if call.values.len() > 1 {
            (text.split(':').next().unwrap_or(text), call.from(1).to_vec())
        } else if let Some(command) = text.strip_suffix('|') {
            ("-|", vec![first.with(command)])
        } else {
            let name = text.trim_start_matches(['+', '<', '>', '|']);
            (&text[..text.len() - name.len()], vec![first.with(name.trim_start())])
        };
        match mode.trim() {
            "-|" => self.run_command(&operands),
            "|" | "|-" => {
                self.run_child(Output::Shared, &Call::of(&operands));
                let input = operands[0].known_text().map(Stream::Into);
                input.map_or(Value::Unknown, Value::Stream)
            }
            ">>" => self.open(operands[0], "a"),
            mode => self.open(operands[0], mode),
        }
    }

    pub(super) fn append_written(&mut self, position: usize, text: &str) {
        let written = &mut self.written[position];
        written.is_reported = false;
        let all = written.text.get_or_insert_default();
        if all.len() + text.len() > TEXT_BYTES {
            all.extend(text.matches(is_secret));
            return all.push_str(if all.ends_with(UNKNOWN) { "" } else { UNKNOWN });
        }
        match gap_in(text) {
            None | Some(UNKNOWN | OBSCURED) => all.push_str(text),
            Some(_) => all.push_str(&with_plain_gaps(text)),
        }
    }

    /// Tells the rest of the call what the files written so far hold.
    pub(super) fn flush_written(&mut self) {
        self.spend(self.written.len() / 16);
        for written in self.written.iter_mut().filter(|written| !written.is_reported) {
            let content = match written.text.take() {
                Some(text) => Content::exact(self.arena.alloc_str(&text), Source::Call),
                None => Content::unknown(),
            };
            report_from(self.process, written.by, |it| {
                it.write_file(written.file, content, written.appends)
            });
            (written.appends, written.is_reported) = (true, true);
        }
    }

    /// Copying, moving, linking and removing are left to the commands that do the same.
    fn act_like(&mut self, words: &[&'a str], operands: &[Value<'a>]) {
        let code = self.job.code;
        let mut operands: Vec<_> = operands.iter().map(|&operand| self.paths(operand)).collect();
        if let (2, Some(unknown)) = (operands.len(), operands.iter_mut().rfind(|it| it.is_empty()))
        {
            unknown.push(code.with(UNKNOWN));
        }
        if self.printed.is_some() {
            return;
        }
        self.flush_written();
        let targets = operands.get(1).map_or(vec![&[][..]], |all| all.chunks(1).collect());
        for &source in &operands[0] {
            for &target in &targets {
                let options = words.iter().chain(&["--"]).map(|word| code.with(word));
                let words = [&Vec::from_iter(options.chain([source])), target].concat();
                self.report(|process| process.spawn(&words));
            }
        }
    }

    fn copy_tree(&mut self, source: Value<'a>, call: &Call<'a>) {
        let target = self.argument(call, 1, TARGET);
        let mut words =
            vec!["rsync", if self.has_option(call, &["symlinks"]) { "-rl" } else { "-rL" }];
        let ignored = self.parts(self.option(call, &["ignore"]).unwrap_or(Value::Nothing));
        for pattern in ignored.into_iter().filter_map(Value::known_text) {
            words.extend(["--exclude", pattern]);
        }
        let contents = self.concatenate(&[source, Value::text("/")]);
        self.act_like(&words, &[contents, target]);
    }

    fn enter_directory(&mut self, directory: Value<'a>, block: Option<Value<'a>>) {
        let before = self.process.cwd();
        let mut choices = self.paths(directory);
        if choices.is_empty() {
            choices.push(self.job.code.with(UNKNOWN));
        }
        self.other_directories.clear();
        for (turn, directory) in choices.into_iter().enumerate() {
            self.other_directories.extend((1..4).contains(&turn).then_some(self.process.cwd()));
            self.process.set_cwd(before);
            self.report(|process| process.chdir(directory));
        }
        if let Some(block) = block {
            self.call_with(block, &[directory]);
            self.process.set_cwd(before);
        }
    }

    /// The `.env` that a loader finds by itself. Python's looks upwards from the script.
    fn find_dotenv(&mut self) -> Value<'a> {
        let searches = self.language == Python;
        let script = self.script().filter(|_| searches).map(path::parent);
        let start = path::normalize(script.unwrap_or(self.process.cwd()));
        let candidates = path::ancestors(&start).take(if searches { usize::MAX } else { 1 });
        let mut files = candidates.map(|directory| path::join(directory, ".env"));
        let found = files.find(|file| self.process.workspace().kind(file) == Some(Kind::File));
        found.map_or(Value::Unknown, |file| Value::text(self.keep(&file)))
    }

    /// A path that is spelled out counts whether or not it exists, so its absence decides nothing.
    fn test_file(&mut self, test: FileAction, path: Value<'a>) -> Option<bool> {
        let text = path.as_text()?;
        // A project's code often makes a file only if it is missing.
        let is_decided = text.listed || self.provenance == Provenance::Project;
        let name = text.known().filter(|_| is_decided || test != FileAction::Exists)?;
        let kind = self.process.workspace().kind(self.process.absolute(name));
        match test {
            _ if kind.is_none() => text.listed.then_some(false),
            FileAction::IsFile => Some(kind == Some(Kind::File)),
            FileAction::IsDirectory => Some(kind == Some(Kind::Directory)),
            _ => Some(true),
        }
    }
}
