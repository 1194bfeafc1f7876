//! The interpreter as a program's model sees it.

use bumpalo::Bump;

use super::interpreter::Interpreter;
use super::secrets::Sink;
use super::state::{Options, State};
use super::stream::Stream;
use super::variable::{Attributes, Variable};
use crate::follow::secret::{self, Secrets};
use crate::model::secret_gap::holds_secret;

use crate::follow::report::{self, Reporter};
use crate::follow::source::{Provenance, Script};
use crate::follow::{Arguments, Handler, Observer, Printer, Process, RootProcess};
use crate::languages::handlers::HANDLERS;
use crate::languages::shell::syntax::ast::{Part, Word};
use crate::languages::{run_cmd, run_powershell};
use crate::model::access::{Exposure, Operation, Origin, Permission};
use crate::model::call::Dialect;
use crate::model::environment::Platform;
use crate::model::limits::Limit;
use crate::model::span::Span;
use crate::model::value::{Arg, Content};
use crate::programs::shellfence;
use crate::workspace::sweep::Sweep;
use crate::workspace::{NewEntry, Workspace};

impl<'a> Process<'a> for Interpreter<'a> {
    fn arena(&self) -> &'a Bump {
        self.arena
    }

    fn workspace(&self) -> &'a Workspace {
        self.workspace
    }

    fn platform(&self) -> Platform {
        self.environment.platform()
    }

    fn cwd(&self) -> &'a str {
        self.cwd
    }

    fn absolute(&self, path: &'a str) -> &'a str {
        self.join_cwd(path)
    }

    fn env(&mut self, name: &str) -> Option<&'a str> {
        let variable = self.binding(name);
        let inherited = if name == "PWD" { Some(self.cwd) } else { self.inherited_text(name) };
        let keeps_inherited = match inherited.is_some_and(holds_secret) {
            true => variable.has(Attributes::MAYBE_INHERITED),
            // Programs are looked up by it, exported or not.
            false if name == "PATH" => self.state.variables.get(name).is_none(),
            false => !variable.has(Attributes::EXPORTED),
        };
        if keeps_inherited {
            return inherited;
        }
        match variable.elements.first()?.texts {
            [only] => Some(only),
            several => Some(self.blur(self.arena.alloc_str(&several.join(" ")))),
        }
    }

    fn env_names(&mut self) -> Vec<&'a str> {
        let mut names = self.state.variables.keys();
        names.extend(self.environment.names().iter().map(|name| &*self.arena.alloc_str(name)));
        names.sort_unstable();
        names.dedup();
        names
    }

    fn tests_inherited(&self, name: &str, test: &dyn Fn(&str) -> bool) -> bool {
        self.environment.get(name).is_some_and(|value| test(&value))
    }

    fn secrets(&self) -> &Secrets<'a> {
        &self.secrets
    }

    fn expose(&mut self, exposure: Exposure<'a>) {
        if !self.muted {
            let origin = self.origin_of(self.word_in_command(""));
            self.observer.exposes(exposure, origin);
        }
    }

    fn set_env(&mut self, name: &'a str, value: Option<&'a str>) {
        let variable = value.map_or(Variable::UNSET, |text| self.scalar(text));
        self.bind(name, variable.with(Attributes::EXPORTED));
    }

    fn clear_env(&mut self) {
        let mut names = self.state.variables.keys();
        names.retain(|name| self.binding(name).has(Attributes::EXPORTED));
        names.extend(self.environment.names().iter().map(|name| &*self.arena.alloc_str(name)));
        // A new shell makes up some variables again, such as `PATH` and what `~` stands for.
        for name in names.into_iter().filter(|&name| name != "PWD") {
            let kept = Some(self.lookup(name)).filter(|old| !old.texts().any(holds_secret));
            self.bind(
                name,
                kept.unwrap_or(Variable::UNSET)
                    .with(Attributes::EXPORTED | Attributes::MAYBE_UNSET),
            );
        }
    }

    fn chdir(&mut self, directory: Arg<'a>) {
        self.touch(directory, Operation::Enter);
        let written = self.join_cwd(directory.text);
        // A link that is in doubt stays in the path, so that each access follows all its targets.
        self.cwd = match self.workspace.other_resolutions(written).is_empty() {
            true => self.keep(self.workspace.resolve(written, true).path),
            false => written,
        };
    }

    fn set_cwd(&mut self, directory: &'a str) {
        self.cwd = directory;
    }

    fn has_stdin(&self) -> bool {
        !matches!(self.descriptor(0), Stream::Terminal | Stream::Null)
    }

    fn stdin(&mut self) -> Content<'a> {
        self.force(self.descriptor(0))
    }

    fn set_stdin(&mut self, content: Content<'a>) {
        self.descriptors.push((0, Stream::of_content(&content, self.arena)));
    }

    fn close_stdin(&mut self) {
        self.descriptors.push((0, Stream::Null));
    }

    fn attribute(&mut self, program: &'a str, command: Option<Span>) {
        self.program = program;
        if self.location.is_own_text() {
            self.command = command;
        }
    }

    fn touch(&mut self, path: Arg<'a>, operation: Operation) {
        if operation == Operation::Read {
            if self.loads(path) {
                return;
            }
            self.notice_environ(path.text);
        }
        self.notice_secrets_at(path, operation);
        report::touch(self, path, operation);
    }

    fn sweep(&mut self, root: Arg<'a>, sweep: &Sweep<'a>) {
        if sweep.operation != Operation::Read || !self.loads(root) {
            self.notice_secrets_at(root, sweep.operation);
            report::sweep(self, root, sweep);
        }
    }

    fn leave(&mut self, path: Arg<'a>, made: NewEntry) {
        if let Some(path) = report::path_to_report(self, path) {
            self.workspace.record(path, made, !self.in_branch);
        }
    }

    fn write_file(&mut self, path: Arg<'a>, content: Content<'a>, append: bool) {
        self.touch(path, Operation::Write);
        self.leave(path, NewEntry::File);
        let written = Stream::of_content(&content, self.arena);
        self.record_write(self.join_cwd(path.text), written, append);
    }

    fn copy_stdin_to(&mut self, path: Arg<'a>, append: bool) {
        self.touch(path, Operation::Write);
        self.leave(path, NewEntry::File);
        self.record_write(self.join_cwd(path.text), self.descriptor(0), append);
    }

    fn rewrite_later(&mut self, printer: Printer, arguments: &Arguments<'a>) {
        self.record_rewrites(printer, arguments);
    }

    fn contents(&mut self, path: Arg<'a>) -> Option<Content<'a>> {
        let stream = self.file_stream(self.join_cwd(path.text), self.writes.now())?;
        Some(self.force(stream))
    }

    fn upstream_files(&mut self, path: Arg<'a>) -> Vec<&'a str> {
        let file = self.file_now(self.join_cwd(path.text));
        self.files_behind(if path.text == "-" { self.descriptor(0) } else { file })
    }

    fn has_written(&self, path: &'a str) -> bool {
        !self.writes_to(path).is_empty()
    }

    fn provenance(&self) -> Provenance {
        self.provenance
    }

    fn inside(&mut self, script: Script<'a>, body: &mut dyn FnMut(&mut dyn Process<'a>)) {
        self.in_script(Some(script), |shell| body(shell));
    }

    fn is_following(&self, file: &str) -> bool {
        self.active.contains(&file)
    }

    fn admits_import(&mut self, bytes: usize) -> bool {
        let provenance = self.provenance();
        self.budget.admits_import(provenance, bytes)
    }

    fn is_denied(&mut self, path: &'a str, permission: Permission) -> bool {
        self.observer.is_denied(self.join_cwd(path), permission)
    }

    fn denies_entry(&mut self, path: &str, permission: Permission) -> bool {
        self.observer.denies_entry(path, permission)
    }

    fn is_usable(&mut self, path: &'a str) -> bool {
        match self.provenance.counts(Operation::Load) {
            true => self.observer.is_usable(self.join_cwd(path)),
            false => self.is_denied(path, Permission::Read),
        }
    }

    fn is_guard_file(&mut self, path: &str) -> bool {
        self.observer.is_guard_file(&crate::model::path::join(self.cwd, path))
    }

    fn handler(&self, number: u16) -> Handler {
        HANDLERS[usize::from(number)]
    }

    fn set_masked(&mut self, masked: bool) -> bool {
        self.observer.set_masked(masked)
    }

    fn own_binary(&self) -> Option<String> {
        // An alias may or may not be in force, so its name is followed as a program too.
        let is_hidden = self.state.aliases.get(shellfence::NAME).is_some();
        shellfence::own_binary(self.environment).filter(|_| !is_hidden)
    }

    fn spawn(&mut self, argv: &[Arg<'a>]) {
        self.state.cut = None;
        secret::used_as_name(self, argv.first().map_or("", |name| name.text));
        self.run_program(self.arena.alloc_slice_copy(argv));
    }

    fn shell(&mut self, script: Arg<'a>, dialect: Dialect, args: &[Arg<'a>]) {
        let saved = (self.state, self.cwd, self.program, self.command);
        self.nest(|shell| {
            shell.located(shell.location_of(script), |shell| match dialect {
                Dialect::Bash => shell.run_shell(script, Options::BASH, args),
                Dialect::Zsh => shell.run_shell(script, Options::ZSH_DEFAULTS, args),
                Dialect::PowerShell => run_powershell(shell, script, args),
                Dialect::Cmd => run_cmd(shell, script),
            });
        });
        (self.state, self.cwd, self.program, self.command) = saved;
        self.has_printed = true;
    }

    fn capture(&mut self, children: &mut dyn FnMut(&mut dyn Process<'a>)) -> Content<'a> {
        let has_printed = self.has_printed;
        let printed = self.collect_output(|shell| children(shell));
        let content = self.force(printed);
        self.has_printed = has_printed;
        content
    }

    fn discard_output(&mut self, children: &mut dyn FnMut(&mut dyn Process<'a>)) {
        self.printing_to(Sink::Nowhere, |shell| children(shell));
    }

    fn lines_read(&self) -> Option<usize> {
        self.state.cut.filter(|cut| cut.program == self.program).map(|cut| cut.lines)
    }

    fn output_matters(&self) -> bool {
        self.output.is_some() || !self.secrets.is_empty() && self.sink != Sink::Nowhere
    }

    fn print(&mut self, content: Content<'a>) {
        self.has_printed = true;
        self.emit(Stream::of_content(&content, self.arena));
    }

    fn print_later(&mut self, printer: Printer, arguments: &Arguments<'a>) {
        self.has_printed = true;
        self.emit_later(Some((printer, arguments)), self.program, arguments.raw);
    }

    fn interactive(&mut self, program: Arg<'a>) {
        if self.unhooked_input && matches!(self.descriptor(0), Stream::Terminal) {
            let reason = "it starts an interactive program whose input the guard would not see";
            self.unresolved(program, reason);
        }
    }

    fn unresolved(&mut self, at: Arg<'a>, reason: &str) {
        if !self.muted && self.provenance.reports_doubt() {
            let origin = self.origin_of(at);
            match self.budget.held_back() {
                Some(held) => held.push((reason.to_owned(), origin)),
                None => self.observer.unresolved(reason, origin),
            }
        }
    }

    fn suggest(&mut self, words: &str) {
        let origin = self.origin_of(Arg::default());
        self.observer.suggest(words, origin);
    }

    fn exceed(&mut self, limit: Limit) {
        self.halt(limit);
    }

    fn is_finished(&mut self) -> bool {
        self.is_halted()
    }
}

impl<'a> RootProcess<'a> for Interpreter<'a> {
    fn observer(&mut self) -> &mut dyn Observer {
        self.observer
    }

    fn restart(&mut self, cwd: &'a str, text: &'a str) {
        self.cwd = self.keep(crate::model::path::normalize(cwd));
        self.state = State::new(self.arena.alloc_slice_copy(&[self.cwd]));
        self.text = text;
        self.sink = Sink::Terminal;
    }

    fn expand_glob(&mut self, pattern: &'a str) -> Vec<Arg<'a>> {
        self.state.options |= Options::DOTGLOB | Options::GLOBSTAR;
        let word = Word { parts: self.arena.alloc([Part::Literal(pattern)]), ..Word::default() };
        self.expand_line(&[word]).all_words().collect()
    }

    fn can_hold(&mut self, bytes: usize) -> bool {
        self.has_room_for(bytes)
    }
}

impl<'a> Reporter<'a> for Interpreter<'a> {
    fn is_muted(&self) -> bool {
        self.muted
    }

    fn origin_of(&self, at: Arg<'a>) -> Origin<'a> {
        // Code in a string or a here-document is borrowed from the text, which places it exactly.
        let is_inside_word = at.text.len() + 2 < at.span.range().len();
        let exact =
            Span::locate(at.text, self.text).filter(|_| is_inside_word && !at.text.is_empty());
        let span =
            exact.filter(|exact| at.span.range().contains(&exact.range().start)).unwrap_or(at.span);
        Origin { program: self.program, span, command: self.command, behind: self.behind }
    }

    fn files_open_at(&self, descriptor: u32) -> &'a [&'a str] {
        match self.descriptor(descriptor) {
            Stream::Files { paths, .. } => paths,
            _ => &[],
        }
    }
}
