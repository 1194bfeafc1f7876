//! Code that runs other code: `eval`, imports and calls by name.

use super::Flow;
use super::call::Call;
use super::store::GLOBALS;
use super::value::{ScopeId, Value};
use crate::follow::source;
use crate::languages::script::language::Language::{JavaScript, Python};
use crate::languages::script::library::{self, Action, CodeAction, FileAction};
use crate::languages::script::read::read;
use crate::languages::script::resolve::MODULE_PATH;
use crate::model::access::Operation;
use crate::model::value::{OBSCURED, UNKNOWN};
use crate::model::{limits, path};

/// The variable that holds what `argparse` would give.
const OPTIONS: &str = "<options>";

impl<'a> Flow<'a, '_> {
    pub(super) fn act_on_code(&mut self, action: CodeAction, call: &Call<'a>) -> Value<'a> {
        let first = call.at(0);
        match action {
            CodeAction::Evaluate => return self.evaluate_text(first),
            CodeAction::EvaluateLast => {
                _ = self.evaluate_text(call.at(call.values.len().saturating_sub(1)))
            }
            CodeAction::Load => {
                self.touch(first, Operation::Run);
                self.load_file(first);
            }
            CodeAction::Import => return self.import_from(first, self.script_directory()),
            CodeAction::Export => self.export(call),
            CodeAction::DefaultExport => {
                let Value::Object(exports) = first else { return first };
                return self.store.get(exports, "default").unwrap_or(first);
            }
            CodeAction::ImportAll => {
                first.known_text().into_iter().for_each(|name| self.import_all(name))
            }
            CodeAction::AddModulePath => {
                let earlier = Value::text(self.process.env(MODULE_PATH).unwrap_or(""));
                let all = self.concatenate(&[first, Value::text(":"), earlier]);
                self.set_environment_variable(Value::text(MODULE_PATH), all);
            }
            CodeAction::Member => {
                if let Some(name) = call.at(1).known_text() {
                    return self.member(first, name);
                }
                self.escape_all(first, Value::Unknown);
            }
            CodeAction::Call => return self.call_with(first, call.from(1)),
            CodeAction::Bind => return self.bind_arguments(call),
            CodeAction::Then => return self.call_with(call.at(1), &[first]),
            CodeAction::Define => {
                if let Some(name) = first.known_text() {
                    self.store.set(GLOBALS, name, call.at(1));
                }
            }
            CodeAction::AddOption => self.add_option(call),
            CodeAction::Options => return Value::Object(self.options()),
        }
        Value::Unknown
    }

    pub(super) fn evaluate_text(&mut self, code: Value<'a>) -> Value<'a> {
        let Some(code) = self.settle_value(code) else { return Value::Unknown };
        // Code that evaluates itself would go on for ever.
        let identity = code.text.as_ptr().addr();
        if code.text == UNKNOWN || self.active.contains(&identity) {
            return Value::Unknown;
        }
        if code.text.contains(OBSCURED)
            || self.active.len() >= limits::NESTING
            || self.is_over_allowance()
        {
            let reason = "it runs code that is built in a way the guard cannot follow";
            self.unresolved(code.text, reason);
            return Value::Unknown;
        }
        self.spend(code.text.len() / 16);
        let program =
            read(code.text, self.language, self.arena).map_err(|limit| self.exceed(limit));
        let Ok(program) = program else { return Value::Unknown };
        self.active.push(identity);
        let value = self.evaluate(&program);
        self.active.pop();
        self.jump = None;
        value
    }

    fn load_file(&mut self, path: Value<'a>) {
        self.touch(path, Operation::Read);
        self.flush_written();
        for file in self.paths(path) {
            let is_new = self.fetched.insert(self.process.absolute(file.text));
            let Some(script) = source::peek(self.process, file).filter(|_| is_new) else {
                continue;
            };
            let caller = self.provenance;
            self.provenance = script.provenance.run_by(caller);
            for &code in script.texts {
                self.records += code.len() / 256;
                self.evaluate_text(Value::text(code));
            }
            self.provenance = caller;
        }
    }

    /// Follows a Ruby, Perl or PHP library that the call itself has written.
    fn load_if_written(&mut self, module: &'a str) {
        let workspace = self.process.workspace();
        if workspace.made_count() == 0 || matches!(self.language, Python | JavaScript) {
            return;
        }
        let start = path::join(self.script_directory(), module);
        let files = ["", ".rb"].map(|ending| [&path::normalize(&start), ending].concat());
        if let Some(file) = files.iter().find(|file| workspace.is_new(file)) {
            let (scope, file) = (self.store.new_scope(None), Value::text(self.keep(file)));
            self.in_scope(scope, |flow| flow.load_file(file));
        }
    }

    /// What a dependency does is out of sight, but a file named as a module is read.
    pub(super) fn import_from(&mut self, module: Value<'a>, directory: &'a str) -> Value<'a> {
        let name = self.text_of(module);
        self.load_if_written(name.text);
        let is_file = name.text.starts_with(['.', '/']) || name.text.starts_with("file:");
        let is_path = self.language != Python && (is_file || name.known().is_none());
        if is_path {
            self.paths(module).into_iter().for_each(|file| self.read_unless_loaded(file));
        }
        let local = name.known().and_then(|name| self.local_module(name, directory));
        if local.is_some() || is_path {
            return local.unwrap_or(Value::Unknown);
        }
        let Some(name) = name.known() else { return Value::Unknown };
        let name =
            ["node:", "npm:"].iter().find_map(|scheme| name.strip_prefix(scheme)).unwrap_or(name);
        let loads = Action::File(FileAction::LoadDotenv);
        if library::function(self.language, name) == Some(loads) {
            self.perform_with(loads, name, &[]);
        }
        match self.language {
            Python | JavaScript => self.symbol(name),
            _ => Value::Unknown,
        }
    }

    fn options(&mut self) -> ScopeId {
        if let Some(Value::Object(options)) = self.store.get(GLOBALS, OPTIONS) {
            return options;
        }
        let options = self.store.new_vague_object();
        self.store.set(GLOBALS, OPTIONS, Value::Object(options));
        options
    }

    /// An option has the value that the command line gives it, or else its default.
    fn add_option(&mut self, call: &Call<'a>) {
        let spellings: Vec<_> =
            call.from(1).iter().filter_map(|value| value.known_text()).collect();
        let Some(longest) = spellings.iter().max_by_key(|spelling| spelling.len()) else { return };
        let words = self.job.argv.get(1..).unwrap_or_default();
        let given = words.iter().enumerate().find_map(|(at, word)| {
            let mut halves = word.text.splitn(2, '=');
            let (name, attached) = (halves.next()?, halves.next());
            spellings.contains(&name).then(|| attached.or(words.get(at + 1).map(|next| next.text)))
        });
        let value = match (given, self.option(call, &["default"])) {
            _ if self.option(call, &["action", "nargs"]).is_some() => Value::Unknown,
            (Some(Some(given)), _) => Value::text(given),
            (None, Some(default)) if longest.starts_with('-') => default,
            _ => Value::Unknown,
        };
        let value = match self.option(call, &["type"]) {
            Some(convert) if matches!(value, Value::Text(_)) => self.call_with(convert, &[value]),
            _ => value,
        };
        let name = self.option(call, &["dest"]).and_then(Value::known_text);
        let name =
            name.unwrap_or_else(|| self.keep(&longest.trim_start_matches('-').replace('-', "_")));
        let options = self.options();
        self.store.set(options, name, value);
    }
}
