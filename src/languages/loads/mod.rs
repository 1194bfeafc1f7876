//! What a call would make a host load: through a file that it writes, or a prompt that it hands on.
//!
//! A written file is judged by what it loads after the call and did not before, so that an import
//! which was already there does not stop an edit.

mod references;
mod written;

use std::collections::BTreeSet;

use self::references::Reference;
use crate::follow::RootProcess;
use crate::follow::text::split_digits;
use crate::model::access::Operation;
use crate::model::call::{Dialect, LoadedFile, Syntax, ToolCall};
use crate::model::environment::Environment;
use crate::model::limits::{self, Limit};
use crate::model::path;
use crate::model::value::{Arg, UNKNOWN, is_known};
use crate::workspace::{Kind, Workspace};

/// One thing that a host would do, with absolute paths.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Load {
    /// Where the path leads is part of it, so that a link which the call changes is a new load.
    File {
        path: String,
        resolved: String,
    },
    Tree(String),
    Command {
        script: String,
        directory: String,
    },
}

/// The files at one moment.
#[derive(Clone, Copy)]
enum View<'v> {
    Before(&'v Workspace),
    After(&'v ToolCall),
}

/// Works out what a host would load, and reports it.
pub(super) struct Loads<'a, 'p> {
    process: &'p mut dyn RootProcess<'a>,
    workspace: &'a Workspace,
    environment: &'a Environment,
}

impl<'a, 'p> Loads<'a, 'p> {
    pub(super) fn new(process: &'p mut dyn RootProcess<'a>, environment: &'a Environment) -> Self {
        Self { workspace: process.workspace(), process, environment }
    }

    /// Reports what the files that `call` has written would newly make a host load.
    pub(super) fn follow_written(&mut self, call: &'a ToolCall, table: &[LoadedFile]) {
        let Some(first) = call.steps.first().filter(|_| !self.process.is_finished()) else {
            return;
        };
        for file in self.affected(call, table) {
            self.process.restart(&first.cwd, "");
            let rows = table.iter().filter(|row| row.matches(&file));
            let mut syntaxes: Vec<_> = rows.flat_map(|row| row.syntaxes).copied().collect();
            syntaxes.dedup();
            let after = self.loads(View::After(call), &file, &syntaxes);
            if after.is_empty() {
                continue;
            }
            let disk = Workspace::new("/", self.workspace.deadline().clone());
            let before = self.loads(View::Before(&disk), &file, &syntaxes);
            self.process.observer().begin_loads(&file);
            after.difference(&before).for_each(|load| self.report_load(load));
        }
    }

    /// Reports what a host would load for a prompt that it expands.
    pub(super) fn expand_prompt(&mut self, text: &str, syntaxes: &[Syntax]) {
        // As if it were a file in the working directory.
        let file = path::join(self.process.cwd(), "prompt");
        for &syntax in syntaxes {
            let references = self.references_in(syntax, &file, text);
            for load in self.locate(self.workspace, syntax, &file, references) {
                self.report_load(&load);
            }
        }
    }

    /// Reports what a host would load for the skills that match `glob`, given these arguments.
    pub(super) fn expand_skill(&mut self, glob: &str, arguments: &str) {
        let words = shell_words::split(arguments)
            .unwrap_or_else(|_| arguments.split_whitespace().map(str::to_owned).collect());
        let cwd = self.process.cwd();
        for file in self.files_matching(self.workspace, cwd, glob) {
            let file = self.word_for(&file);
            self.process.touch(file, Operation::Read);
            let Some(content) = self.process.contents(file) else { continue };
            for text in content.pieces {
                if !self.process.can_hold(text.matches('$').count() * arguments.len()) {
                    return;
                }
                let text = fill_in(text, arguments, &words, path::parent(file.text));
                self.expand_prompt(&text, &[Syntax::Mention, Syntax::Command]);
            }
        }
    }

    /// All that `entry` loads, through imports of imports too.
    fn loads(&mut self, view: View<'_>, entry: &str, syntaxes: &[Syntax]) -> BTreeSet<Load> {
        let files = match view {
            View::Before(disk) => disk,
            View::After(_) => self.workspace,
        };
        let mut loads = BTreeSet::new();
        let resolved = files.resolve(entry, true).path.into_owned();
        if resolved != entry {
            loads.insert(Load::File { path: resolved.clone(), resolved: resolved.clone() });
        }
        for &syntax in syntaxes {
            let mut seen = BTreeSet::from([entry.to_owned(), resolved.clone()]);
            // Hosts differ on whether a link's imports start from it or from its target.
            let mut pending = Vec::from_iter(seen.iter().cloned());
            while let Some(file) = pending.pop().filter(|_| !self.process.is_finished()) {
                let texts = match view {
                    View::Before(disk) => Vec::from_iter(self.text_before(disk, &file)),
                    View::After(call) => self.texts_after(call, &file),
                };
                let imports = matches!(syntax, Syntax::Import | Syntax::BacktickImport);
                let holder = if imports { &file } else { entry };
                let mut references = Vec::new();
                for text in &texts {
                    references.extend(self.references_in(syntax, holder, text));
                }
                if let View::After(call) = view {
                    let scripts = self.unfollowed_writers(call, &file, &texts);
                    references
                        .extend(scripts.flat_map(|text| references::spelled_in(syntax, text)));
                }
                let found = self.locate(files, syntax, holder, references);
                for load in found.iter().filter(|_| imports) {
                    if let Load::File { path, resolved } = load {
                        let unseen = [path, resolved].into_iter().cloned();
                        pending.extend(unseen.filter(|file| seen.insert(file.clone())));
                    }
                }
                loads.extend(found);
            }
        }
        loads
    }

    fn references_in(&mut self, syntax: Syntax, file: &str, text: &str) -> Vec<Reference> {
        if text.len() > limits::COMMAND_BYTES {
            self.process.exceed(Limit::Command);
        }
        if self.process.is_finished() { Vec::new() } else { references::find(syntax, file, text) }
    }

    /// What the references in `file` lead to. A mention of nothing that exists is prose.
    fn locate(
        &mut self,
        files: &Workspace,
        syntax: Syntax,
        file: &str,
        references: Vec<Reference>,
    ) -> BTreeSet<Load> {
        let mut loads = BTreeSet::new();
        let own = path::parent(file).to_owned();
        let directories = match syntax {
            Syntax::Import | Syntax::BacktickImport | Syntax::Substitution => vec![own],
            Syntax::Setting(_) => self.projects(file).into_iter().chain([own]).collect(),
            Syntax::Mention | Syntax::Command | Syntax::Injection => self.projects(file),
        };
        if references.len() > limits::WORDS {
            self.process.exceed(Limit::Words);
        }
        let home = self.environment.home().unwrap_or_default();
        let native = |name: &str| match name.strip_prefix("~/") {
            Some(rest) => path::join(&home, rest),
            None => path::from_native(name).into_owned(),
        };
        for reference in BTreeSet::from_iter(references) {
            for directory in &directories {
                if self.process.is_finished() {
                    return loads;
                }
                let at = |name| path::normalize(&path::join(directory, &native(name))).into_owned();
                let paths = match &reference {
                    Reference::Command(script) => {
                        let script = script.replace("{{args}}", UNKNOWN);
                        loads.insert(Load::Command { script, directory: directory.clone() });
                        continue;
                    }
                    Reference::Tree(name) if files.is_directory(&at(name)) => {
                        loads.insert(Load::Tree(at(name)));
                        continue;
                    }
                    Reference::File(name) | Reference::Tree(name) => vec![at(name)],
                    Reference::Glob(glob) => {
                        let mut paths = vec![at(glob)];
                        for glob in alternatives(&native(glob)) {
                            paths.extend(self.files_matching(files, directory, &glob));
                        }
                        paths
                    }
                };
                for path in paths.into_iter().filter(|path| is_known(path)) {
                    let found = files.resolve(&path, true);
                    let is_made = found.kind.is_none() && files.is_changed(&found.path);
                    if is_made || found.kind.is_some_and(|kind| kind != Kind::Directory) {
                        loads.insert(Load::File { resolved: found.path.into_owned(), path });
                    }
                }
            }
        }
        loads
    }

    /// The directories in which a host that loads `file` may have been started.
    fn projects(&self, file: &str) -> Vec<String> {
        let mut projects = BTreeSet::from_iter(self.workspace.guarded_directories());
        let holds = |root: &str, inside| path::is_within(inside, root);
        projects.retain(|root| holds(root, file) || holds(root, self.process.cwd()));
        projects.insert(self.process.cwd().to_owned());
        let hosts_own =
            path::ancestors(file).skip(1).find(|up| path::file_name(up).starts_with('.'));
        projects.extend(hosts_own.map(|directory| path::parent(directory).to_owned()));
        // The user's own policy makes the home directory guarded, but no project.
        if let Some(home) = self.environment.home().filter(|home| home != self.process.cwd()) {
            projects.remove(&home);
        }
        projects.into_iter().collect()
    }

    fn word_for(&self, text: &str) -> Arg<'a> {
        Arg { text: self.process.arena().alloc_str(text), ..Arg::default() }
    }

    fn report_load(&mut self, load: &Load) {
        match load {
            Load::File { path, .. } => self.process.touch(self.word_for(path), Operation::Read),
            // The host leaves out what git ignores, as ripgrep does.
            Load::Tree(directory) => {
                self.process
                    .spawn(&["rg", "--hidden", ".", directory].map(|word| self.word_for(word)));
            }
            Load::Command { script, directory } => {
                let cwd = self.process.cwd();
                self.process.restart(self.word_for(directory).text, "");
                self.process.shell(self.word_for(script), Dialect::Bash, &[]);
                self.process.restart(cwd, "");
            }
        }
    }
}

/// The globs that the first `{a,b}` in `glob` stands for. Any further one counts as `*`.
fn alternatives(glob: &str) -> Vec<String> {
    let braces = |text| {
        let (before, rest) = str::split_once(text, '{')?;
        rest.split_once('}').map(|(inside, after)| (before, inside, after))
    };
    let Some((before, inside, mut rest)) = braces(glob) else { return vec![glob.to_owned()] };
    let mut after = String::new();
    while let Some((plain, _, next)) = braces(rest) {
        after.extend([plain, "*"]);
        rest = next;
    }
    inside.split(',').map(|choice| [before, choice, &after, rest].concat()).collect()
}

/// A skill's text with `$ARGUMENTS`, `$ARGUMENTS[N]`, `$N` and its directory put in.
fn fill_in(text: &str, arguments: &str, words: &[String], directory: &str) -> String {
    let mut parts = text.split('$');
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let indexed = part.strip_prefix("ARGUMENTS[").and_then(|rest| rest.split_once(']'));
        let (index, rest) = indexed.unwrap_or(split_digits(part));
        let named = |name, value| Some([value, part.strip_prefix(name)?]);
        let word = index.parse().ok().and_then(|index: usize| words.get(index));
        filled.extend(
            (word.map(|word| [word.as_str(), rest]))
                .or_else(|| named("ARGUMENTS", arguments))
                .or_else(|| named("{CLAUDE_SKILL_DIR}", directory))
                .unwrap_or(["$", part]),
        );
    }
    filled
}
