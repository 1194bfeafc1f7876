//! `cd`, `pushd` and `popd`.

use smallvec::SmallVec;

use super::Switches;
use crate::follow::Process;
use crate::languages::shell::analysis::interpreter::Interpreter;
use crate::languages::shell::analysis::state::{Directories, Options, Outcome, State};
use crate::languages::shell::analysis::variable::{Value, Variable};
use crate::model::access::Operation;
use crate::model::limits::PATH_DEPTH;
use crate::model::path;
use crate::model::value::{Arg, UNKNOWN, is_known};
use crate::workspace::Kind;

/// Each `cd` that may fail doubles the possible directories. Past this many, those that do not
/// exist are merged into one unknown directory.
const DIRECTORIES: usize = 16;

/// Where a change of directory may lead.
#[derive(Default)]
struct Move<'a> {
    targets: SmallVec<[&'a str; 1]>,
    may_fail: bool,
}

impl<'a> Interpreter<'a> {
    pub fn cd(&mut self, args: &'a [Arg<'a>]) -> Outcome<'a> {
        let switches = Switches::parse(args, "");
        let is_physical = switches.has('P') || self.has_option(Options::PHYSICAL);
        let operand = switches.operands.first();
        let at = operand.copied().unwrap_or(self.word_in_command(""));
        let texts = match operand {
            None => self.value_of("HOME").texts,
            Some(Arg { text: "-", .. }) => self.value_of("OLDPWD").texts,
            Some(operand) => std::slice::from_ref(&operand.text),
        };
        let mut found = Move { may_fail: switches.operands.len() > 1, ..Move::default() };
        for &directory in self.state.directories {
            for text in texts {
                self.in_directory(directory, |shell| {
                    shell.enter(at.with(text), is_physical, &mut found)
                });
            }
        }
        // What a script on disk does after an untested `cd` has failed is not definite.
        let goes_on =
            self.provenance.counts_possible_accesses() && !self.has_option(Options::ERREXIT);
        let stays = found.may_fail && (self.in_condition || goes_on);
        Outcome {
            success: Some(self.moved_to(&found.targets)),
            failure: stays.then_some(self.state),
        }
    }

    fn enter(&mut self, mut target: Arg<'a>, is_physical: bool, found: &mut Move<'a>) {
        let searched =
            self.search_cdpath(target.text).or_else(|| self.cdable_variable(target.text));
        target.text = searched.unwrap_or(target.text);
        let written = self.absolute(target.text);
        if !is_physical && self.may_go_up_physically(target.text) {
            self.enter(target, true, found);
        }
        // `cd link/..` is logical, unless that leads nowhere.
        let mut directory = self.keep(path::normalize(written));
        let mut resolved = self.workspace.resolve(directory, true);
        if is_physical
            || resolved.kind.is_none()
                && written.contains("..")
                && self.workspace.is_directory(written)
        {
            resolved = self.workspace.resolve(written, true);
            directory = self.keep(resolved.path.clone());
        }
        let shown = target.with(if is_known(directory) { directory } else { target.text });
        self.scoped(|shell| &mut shell.program, "cd", |shell| shell.touch(shown, Operation::Enter));
        let exists =
            resolved.kind == Some(Kind::Directory) && self.workspace.can_enter(&resolved.path);
        found.may_fail |= !exists;
        if resolved.kind.is_none() && self.state.directories.len() > DIRECTORIES {
            let above = self.state.directories[0].trim_end_matches(UNKNOWN).trim_end_matches('/');
            directory = self.concat(&[above, "/", UNKNOWN]);
        }
        found.targets.push(directory);
        let others = self.workspace.other_resolutions(written);
        found.targets.extend(others.iter().map(|other| &*self.arena.alloc_str(other)));
    }

    /// Whether the `..` in `target` may be taken as the kernel takes it, and then leads elsewhere.
    /// bash does so if a directory on the logical way is missing. So does a new shell that
    /// starts behind a link and is not told its `PWD`, as under `env -i`.
    fn may_go_up_physically(&self, target: &'a str) -> bool {
        if !target.contains("..") {
            return false;
        }
        let written = self.absolute(target);
        let is_new_shell = self.frame.level > 0
            && self.state.previous.is_empty()
            && self.workspace.resolve(self.cwd, true).path != self.cwd;
        let is_missing = |(end, _)| !self.workspace.is_directory(&path::normalize(&written[..end]));
        let (logical, physical) = (path::normalize(written), self.workspace.resolve(written, true));
        physical.kind == Some(Kind::Directory)
            && physical.path != self.workspace.resolve(&logical, true).path
            && (is_new_shell || written.match_indices("/..").take(PATH_DEPTH).any(is_missing))
    }

    fn search_cdpath(&mut self, name: &'a str) -> Option<&'a str> {
        if matches!(name.split('/').next(), Some("" | "." | "..")) {
            return None;
        }
        let entries =
            self.value_of("CDPATH").texts.iter().filter(|text| !text.is_empty() && is_known(text));
        entries.flat_map(|text| text.split(':')).find_map(|entry| {
            let candidate = self.concat(&[if entry.is_empty() { "." } else { entry }, "/", name]);
            self.workspace.is_directory(self.absolute(candidate)).then_some(candidate)
        })
    }

    fn cdable_variable(&self, name: &'a str) -> Option<&'a str> {
        let applies = self.has_option(Options::CDABLE_VARS)
            && !self.workspace.is_directory(self.absolute(name));
        self.value_of(applies.then_some(name)?).known()
    }

    fn moved_to(&self, targets: &[&'a str]) -> State<'a> {
        let directories = Value::any_of(self.arena, targets, false).texts;
        let mut state = State { directories, previous: self.state.directories, ..self.state };
        for name in ["PWD", "OLDPWD"] {
            if state.variables.get(name).is_some() {
                state.variables.set(self.arena, name, Variable::INHERITED);
            }
        }
        state
    }

    pub(super) fn pushd(&mut self, args: &'a [Arg<'a>]) -> Outcome<'a> {
        let (here, stack, arena) = (self.state.directories, self.state.stack, self.arena);
        let is_rotation = |arg: &Arg<'a>| {
            arg.text == "-n" || arg.text.starts_with(['+', '-']) && arg.text.parse::<i32>().is_ok()
        };
        let pushed =
            |below: &[Directories<'a>]| &*arena.alloc_slice_copy(&[below, &[here]].concat());
        match (args, stack) {
            ([], [below @ .., top]) => {
                Outcome::of(State { stack: pushed(below), ..self.moved_to(top) }, Some(true))
            }
            ([], []) => self.ends(Some(false)),
            ([Arg { text: "-n", .. }, directory], _) => {
                let entered = self.cd(std::slice::from_ref(directory)).success;
                let saved = entered.map_or(here, |state| state.directories);
                let stack = arena.alloc_slice_copy(&[stack, &[saved]].concat());
                Outcome::of(State { stack, ..self.state }, None)
            }
            _ if args.iter().any(is_rotation) => self.shuffled(),
            _ => {
                let (stack, outcome) = (pushed(stack), self.cd(args));
                let success = outcome.success.map(|state| State { stack, ..state });
                Outcome { success, ..outcome }
            }
        }
    }

    pub(super) fn popd(&mut self, args: &'a [Arg<'a>]) -> Outcome<'a> {
        match self.state.stack {
            [] => self.ends(Some(false)),
            [below @ .., top] if args.is_empty() => {
                Outcome::of(State { stack: below, ..self.moved_to(top) }, Some(true))
            }
            _ => self.shuffled(),
        }
    }

    /// After a rotation, the shell and every entry of its stack may be any of their directories.
    fn shuffled(&self) -> Outcome<'a> {
        let state = self.moved_to(&[self.state.directories, &self.state.stack.concat()].concat());
        let stack = self.arena.alloc_slice_fill_copy(state.stack.len() + 1, state.directories);
        Outcome::of(State { stack, ..state }, None)
    }
}
