//! The project's own modules, which Python and JavaScript import.
//!
//! A module's top level runs when it is imported, and its functions when they are called. Both are
//! [`Provenance::Project`] code, with an allowance of their own, unless the call wrote the module.

use super::Flow;
use super::call::Call;
use super::store::Branch;
use super::value::{ScopeId, Value};
use crate::follow::Process;
use crate::follow::source::{self, Provenance, Script};
use crate::languages::script::language::Language::{JavaScript, Python};
use crate::languages::script::read::read;
use crate::languages::script::resolve::{self, Found};
use crate::model::path;

/// How many modules one program's imports may open, and how much text they may have in all.
const COUNT: usize = 32;
const BYTES: usize = 256 * 1024;
/// The steps that they may take in all.
const STEPS: usize = 100_000;
/// The variable that holds a JavaScript module's `module`, whatever the code does with that name.
const RECORD: &str = "<record>";

#[derive(Clone, Copy)]
pub struct Module<'a> {
    /// For a Python package without `__init__.py`, the file that it would have.
    pub script: Script<'a>,
    pub scope: ScopeId,
}

#[derive(Default)]
pub struct Modules<'a> {
    loaded: Vec<Module<'a>>,
    /// The one whose code is running, if that is not the program's own.
    pub current: Option<Module<'a>>,
    bytes: usize,
    /// The count of steps of whichever is not running: the program, or its modules.
    paused_steps: usize,
}

impl Module<'_> {
    fn is_on_disk(&self) -> bool {
        self.script.provenance == Provenance::Project
    }
}

/// Runs `act` so that what it reports is known to come from `module`.
pub fn report_from<'a, T>(
    process: &mut dyn Process<'a>,
    module: Option<Module<'a>>,
    act: impl FnOnce(&mut dyn Process<'a>) -> T,
) -> Option<T> {
    let Some(module) = module.filter(Module::is_on_disk) else { return Some(act(process)) };
    let (mut act, mut result) = (Some(act), None);
    process.inside(module.script, &mut |process| result = act.take().map(|act| act(process)));
    result
}

impl<'a> Flow<'a, '_> {
    /// Runs `act` on behalf of the code that is running.
    pub(super) fn report<T>(&mut self, act: impl FnOnce(&mut dyn Process<'a>) -> T) -> Option<T> {
        report_from(self.process, self.modules.current, act)
    }

    /// The file that the running code is in.
    pub(super) fn script(&self) -> Option<&'a str> {
        self.modules.current.map(|module| module.script.file).or(self.job.script)
    }

    pub(super) fn script_directory(&self) -> &'a str {
        self.script().map_or(self.process.cwd(), path::parent)
    }

    /// Whether the running code is imported from the disk. It may pass no limit of the call's.
    pub(super) fn is_imported(&self) -> bool {
        self.modules.current.is_some_and(|module| module.is_on_disk())
    }

    pub(super) fn is_over_import_allowance(&self) -> bool {
        self.is_imported() && self.steps > STEPS
    }

    /// Whether an exit here ends a project's code, as one after a usage message does.
    pub(super) fn is_sure_to_exit(&self) -> bool {
        self.provenance == Provenance::Project
            && self.active.is_empty()
            && self.store.branch == Branch::default()
    }

    /// The module that `scope` lies in.
    pub(super) fn module_of(&self, scope: ScopeId) -> Option<Module<'a>> {
        self.modules.loaded.first()?;
        let scopes = std::iter::successors(Some(scope), |scope| self.store.scopes[scope.0].outer);
        let outermost = scopes.last()?;
        self.modules.loaded.iter().copied().find(|module| module.scope == outermost)
    }

    pub(super) fn is_imported_scope(&self, scope: ScopeId) -> bool {
        self.module_of(scope).is_some_and(|module| module.is_on_disk())
    }

    /// Runs code that lies in `module`, or in the program itself.
    pub(super) fn in_module(&mut self, module: Option<Module<'a>>, run: impl FnOnce(&mut Self)) {
        let (outer, provenance) = (self.modules.current, self.provenance);
        if module.map(|it| it.scope) == outer.map(|it| it.scope) {
            return run(self);
        }
        let own = self.process.provenance();
        self.switch_to(module, module.map_or(own, |it| it.script.provenance.run_by(own)));
        run(self);
        self.switch_to(outer, provenance);
    }

    fn switch_to(&mut self, module: Option<Module<'a>>, provenance: Provenance) {
        let was_imported = self.is_imported();
        (self.modules.current, self.provenance) = (module, provenance);
        if was_imported != self.is_imported() {
            std::mem::swap(&mut self.steps, &mut self.modules.paused_steps);
            self.next_check = self.steps;
            self.is_halted = self.process.is_finished() || self.is_over_import_allowance();
        }
    }

    /// The value of the project's module `name`, for code in `directory`.
    pub(super) fn local_module(&mut self, name: &str, directory: &'a str) -> Option<Value<'a>> {
        let found = match self.language {
            Python => resolve::python(self.process, name, directory, &self.job.roots),
            JavaScript => Vec::from_iter(resolve::javascript(self.process, name, directory)),
            _ => return None,
        };
        // Each package on the way is run, and has the next as a member.
        let mut last = None;
        for found in found {
            let module = self.load_module(found)?;
            if let Some(Value::Object(package)) = last {
                self.store.set(package, found.name, module);
            }
            last = Some(module);
        }
        last
    }

    /// `from package import name`, where `name` is a module that has not been imported.
    pub(super) fn submodule(&mut self, package: ScopeId, name: &str) -> Option<Value<'a>> {
        let file = self.modules.loaded.iter().find(|module| module.scope == package)?.script.file;
        let directory = file.strip_suffix("/__init__.py")?;
        self.local_module(&format!(".{name}"), directory)
    }

    fn load_module(&mut self, Found { file, name }: Found<'a>) -> Option<Value<'a>> {
        let resolved = self.keep(&self.process.workspace().resolve(file, true).path);
        if let Some(module) = self.modules.loaded.iter().find(|it| it.script.file == resolved) {
            return Some(self.exports_of(module.scope));
        }
        let module =
            Module { script: self.read_module(resolved)?, scope: self.store.new_vague_object() };
        self.modules.loaded.push(module);
        if self.language == Python {
            self.store.set(module.scope, "__name__", Value::text(name));
        } else {
            let (record, exports) = (self.store.new_vague_object(), self.store.new_vague_object());
            self.store.set(record, "exports", Value::Object(exports));
            self.store.set(module.scope, "exports", Value::Object(exports));
            self.store.set(module.scope, "module", Value::Object(record));
            self.store.set(module.scope, RECORD, Value::Object(record));
        }
        self.in_module(Some(module), |flow| {
            let (doubts, loops) = (flow.doubts, std::mem::take(&mut flow.loops));
            for &code in module.script.texts {
                flow.in_scope(module.scope, |flow| flow.run_module_text(code));
            }
            (flow.doubts, flow.loops) = (doubts, loops);
        });
        Some(self.exports_of(module.scope))
    }

    fn run_module_text(&mut self, code: &'a str) {
        if !self.is_imported() {
            self.records += code.len() / 256;
            self.evaluate_text(Value::text(code));
        } else if let Ok(program) = read(code, self.language, self.arena) {
            self.evaluate(&program);
            self.jump = None;
        }
    }

    fn read_module(&mut self, file: &'a str) -> Option<Script<'a>> {
        self.flush_written();
        let relative = path::relative_to(file, self.process.cwd()).unwrap_or(file);
        let label = Some(self.keep(&format!("the module {relative}")));
        let empty = Script { file, texts: &[], provenance: Provenance::Project, label };
        if self.process.workspace().kind(file).is_none() {
            return Some(empty);
        }
        if !self.process.has_written(file) {
            if self.modules.loaded.len() >= COUNT || !self.job.follows_imports {
                return None;
            }
            let size = source::open(self.process, file).and_then(|it| it.metadata()).ok()?.len();
            let size = usize::try_from(size).ok()?;
            if size > BYTES - self.modules.bytes || !self.process.admits_import(size) {
                return None;
            }
            self.modules.bytes += size;
        }
        let script = source::peek(self.process, self.job.code.with(file))?;
        let is_own = script.provenance < Provenance::Disk && !self.is_imported();
        Some(if is_own { script } else { Script { texts: script.texts, ..empty } })
    }

    fn exports_of(&self, scope: ScopeId) -> Value<'a> {
        match self.store.get(scope, RECORD) {
            Some(Value::Object(record)) => {
                self.store.get(record, "exports").unwrap_or(Value::Unknown)
            }
            _ => Value::Object(scope),
        }
    }

    /// JavaScript's `export`: a name and its value, or else a module to pass on whole.
    pub(super) fn export(&mut self, call: &Call<'a>) {
        let exports = self.modules.current.map(|module| self.exports_of(module.scope));
        match (exports, call.at(0)) {
            (Some(exports), name @ Value::Text(_)) => self.put_entry(exports, name, call.at(1)),
            (Some(Value::Object(exports)), all @ Value::Object(_)) => self.merge(exports, all),
            _ => {}
        }
    }

    /// Python's `from name import *`.
    pub(super) fn import_all(&mut self, name: &'a str) {
        let Some(Value::Object(module)) = self.local_module(name, self.script_directory()) else {
            return self.wildcards.extend(Some(name).filter(|_| self.wildcards.len() < 16));
        };
        for (name, value) in Vec::from_iter(self.store.entries(module)) {
            self.spend(1);
            if !name.starts_with('_') {
                self.store.set(self.frame.scope, name, value);
            }
        }
    }
}
