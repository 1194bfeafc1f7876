//! Directory listings, globs and walks.

use super::Flow;
use super::call::Call;
use super::files::PATH;
use super::loops::Visit;
use super::store::GLOBALS;
use super::value::{Text, Value};
use crate::follow::effort::Effort;
use crate::languages::script::language::Language::{Perl, Python};
use crate::languages::script::library::ListingAction;
use crate::model::access::Operation;
use crate::model::limits::Limit;
use crate::model::path;
use crate::model::pattern::{self, Pattern};
use crate::model::value::join;
use crate::workspace::{Kind, glob};

fn listed(text: &str, is_path: bool) -> Value<'_> {
    Value::Text(Text { text, listed: true, is_path })
}

impl<'a, 'p> Flow<'a, 'p> {
    pub(super) fn act_on_directory(&mut self, action: ListingAction, call: &Call<'a>) -> Value<'a> {
        match action {
            ListingAction::Glob => return self.glob_each(call),
            ListingAction::Visit => return self.visit_as_perl(call),
            _ => {}
        }
        let directory = match self.argument(call, 0, PATH) {
            Value::Nothing => Text::new("."),
            directory => self.text_of(directory),
        };
        let gives_paths =
            action != ListingAction::Names || self.has_option(call, &["withFileTypes"]);
        let pattern = match action {
            ListingAction::Walk => {
                self.touch(Value::Text(directory), Operation::List);
                return Value::Walk(self.arena.alloc(directory));
            }
            ListingAction::GlobIn => self.text_of(call.at(1)).text,
            ListingAction::GlobAnywhereIn => {
                join(self.arena, &["**/", self.text_of(call.at(1)).text])
            }
            _ if action == ListingAction::Tree || self.has_option(call, &["recursive"]) => "**/*",
            _ => "*",
        };
        let options = glob::Options { dotglob: true, globstar: true, ..glob::Options::default() };
        let (mut names, exact) = self.expand(directory, pattern, options);
        if gives_paths {
            names.iter_mut().for_each(|name| *name = self.below(directory.text, name));
        }
        self.store
            .new_list(names.into_iter().map(|name| listed(name, gives_paths)).collect(), exact)
    }

    fn below(&self, directory: &'a str, name: &'a str) -> &'a str {
        match directory {
            "." if self.language == Python => name,
            _ => self.joined(directory, name),
        }
    }

    fn joined(&self, directory: &'a str, name: &'a str) -> &'a str {
        join(self.arena, &[directory.strip_suffix('/').unwrap_or(directory), "/", name])
    }

    /// What `pattern` matches in `directory`, relative to that, and whether that is exact.
    fn expand(
        &mut self,
        directory: Text<'a>,
        pattern: &'a str,
        options: glob::Options,
    ) -> (Vec<&'a str>, bool) {
        // On Windows, Python's patterns take either slash, and ignore case.
        let (pattern, options) = match cfg!(windows) && self.language == Python {
            true => (
                self.keep(&pattern.replace('\\', "/")),
                glob::Options { nocaseglob: true, ..options },
            ),
            false => (pattern, options),
        };
        let literal = &pattern[..pattern.find(['*', '?', '[', '(']).unwrap_or(pattern.len())];
        let named = match literal.rfind('/') {
            _ if literal == pattern => None,
            Some(slash) if literal.starts_with('/') => Some(&literal[..=slash]),
            Some(slash) => Some(self.below(directory.text, &literal[..slash])),
            None => Some(directory.text),
        };
        if let Some(named) = named {
            self.touch(directory.with(named), Operation::List);
        }
        let gap = self.gap_of(&[Value::Text(directory), Value::text(pattern)]);
        let root = self.process.absolute(directory.text);
        if self.effort == Effort::Literals {
            return (vec![gap.max(Effort::Names.gap())], false);
        }
        if Text::new(root).known().is_none() || Text::new(pattern).known().is_none() {
            return (vec![gap], false);
        }
        // In a script on disk, a name that is listed behind an undecided condition does not count.
        let is_in_doubt = !self.provenance.counts_possible_accesses() && self.doubts > 0;
        if is_in_doubt && root == "/" {
            return (vec![gap], false);
        }
        self.flush_written();
        match glob::expand(self.process.workspace(), root, pattern, options) {
            Ok(expansion) => {
                let source = join(self.arena, &[root, "/", pattern]);
                self.count_records(source, expansion.matches.len());
                (expansion.matches.iter().map(|name| self.keep(name)).collect(), true)
            }
            Err(Limit::Words) if is_in_doubt => (vec![gap], false),
            Err(limit) => {
                self.exceed(limit);
                (Vec::new(), true)
            }
        }
    }

    fn glob_each(&mut self, call: &Call<'a>) -> Value<'a> {
        let directory = self
            .option(call, &["cwd", "root_dir", "base"])
            .map_or(Text::new("."), |it| self.text_of(it));
        let options = glob::Options {
            dotglob: self.has_option(call, &["dot", "include_hidden"])
                || call.at(1) == Value::Symbol("File.FNM_DOTMATCH"),
            globstar: self.language != Python || self.has_option(call, &["recursive"]),
            extglob: self.language != Python,
            nocaseglob: false,
        };
        let ignored =
            self.option(call, &["ignore", "exclude"]).map(|patterns| self.parts(patterns));
        let matching = pattern::Options { extglob: true, stop_at_slash: true, ignore_case: false };
        let ignored: Vec<_> = ignored
            .iter()
            .flatten()
            .filter_map(|it| Pattern::for_names(it.known_text()?, matching).ok())
            .collect();
        let (mut found, mut exact) = (Vec::new(), true);
        for patterns in self.parts(self.argument(call, 0, &["pathname"])) {
            let patterns = self.text_of(patterns).text;
            for pattern in patterns.split(|c| c == ' ' && self.language == Perl).collect::<Vec<_>>()
            {
                let pattern = match options.extglob && pattern.contains('{') {
                    true => {
                        self.keep(&pattern.replace('{', "@(").replace(',', "|").replace('}', ")"))
                    }
                    false => pattern,
                };
                let (names, is_exact) = self.expand(directory, pattern, options);
                exact &= is_exact;
                let is_ignored = |name| ignored.iter().any(|ignored| ignored.matches(name));
                found.extend(names.into_iter().filter(|&name| !is_ignored(name)));
            }
        }
        let is_absolute = self.has_option(call, &["absolute"]);
        let root = self.process.absolute(directory.text);
        let found = found
            .into_iter()
            .map(|name| listed(if is_absolute { self.below(root, name) } else { name }, false));
        self.store.new_list(found.collect(), exact)
    }

    /// A directory's subdirectories and other entries. A link to a directory counts as one.
    fn entries(&mut self, directory: &'a str) -> [Vec<Value<'a>>; 2] {
        let (absolute, workspace) = (self.process.absolute(directory), self.process.workspace());
        let children = workspace.children(absolute);
        self.count_records(absolute, children.len());
        let mut entries = [Vec::new(), Vec::new()];
        for (name, kind) in children {
            let is_directory = kind == Kind::Directory
                || (kind == Kind::Link && workspace.is_directory(&path::join(absolute, &name)));
            entries[usize::from(!is_directory)].push(listed(self.keep(&name), false));
        }
        entries
    }

    /// `os.walk`, which goes on into whatever the loop leaves in its list of directories.
    pub(super) fn walk(&mut self, root: Text<'a>, visit: Visit<'_, 'a, 'p>) {
        if self.effort == Effort::Literals || root.known().is_none() {
            let gap = self.gap_of(&[Value::Text(root)]);
            let is_early = self.effort == Effort::Literals;
            let name = listed(if is_early { gap.max(Effort::Names.gap()) } else { gap }, false);
            return self.uncounted(|flow| {
                let names = [(); 2].map(|()| flow.store.new_list(vec![name], false));
                let item = flow.store.new_list(vec![name, names[0], names[1]], true);
                visit(flow, item);
            });
        }
        self.flush_written();
        let mut pending = vec![root.text];
        while let Some(directory) = pending.pop() {
            let [directories, files] =
                self.entries(directory).map(|names| self.store.new_list(names, true));
            let item = self
                .store
                .new_list(vec![listed(directory, root.is_path), directories, files], true);
            visit(self, item);
            if !self.goes_on() {
                break;
            }
            for name in
                self.items_of(directories).0.iter().rev().filter_map(|name| name.known_text())
            {
                let below = self.joined(directory, name);
                let resolved =
                    self.process.workspace().resolve(self.process.absolute(below), false);
                if resolved.kind == Some(Kind::Directory) && !matches!(name, "" | "." | "..") {
                    pending.push(below);
                }
            }
        }
    }

    /// File::Find, which enters each directory and names each entry in `$_`.
    fn visit_as_perl(&mut self, call: &Call<'a>) -> Value<'a> {
        let wanted = self.option(call, &["wanted"]).unwrap_or(call.at(0));
        let (stays, cwd) = (self.has_option(call, &["no_chdir"]), self.process.cwd());
        for &root in call.from(1) {
            let tree = self.act_on_directory(
                ListingAction::Tree,
                &Call { values: [root][..].into(), ..Call::default() },
            );
            self.each(tree, &mut |flow, entry| {
                let whole = flow.text_of(entry);
                flow.store.set(GLOBALS, "$File::Find::name", entry);
                flow.store.set(GLOBALS, "$File::Find::dir", whole.with(path::parent(whole.text)));
                let topic = if stays { entry } else { whole.with(path::file_name(whole.text)) };
                flow.store.set(GLOBALS, "$_", topic);
                if !stays && whole.known().is_some() {
                    flow.process.set_cwd(flow.process.absolute(path::parent(whole.text)));
                }
                flow.call_with(wanted, &[]);
                flow.process.set_cwd(cwd);
            });
        }
        Value::Unknown
    }
}
