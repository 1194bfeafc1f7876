//! Building a [`ToolCall`] from a host's tool input.

use std::borrow::Cow;
use std::path::PathBuf;

use super::Refusal;
use super::dialect::Shell;
use super::json::{ENTRIES, Object};
use super::search_request::SearchRequest;
use crate::model::access::Operation;
use crate::model::bytes;
use crate::model::call::{Action, Step, Syntax, ToolCall};
use crate::model::environment::Environment;
use crate::model::limits::{self, Deadline, Limit};
use crate::model::path;
use crate::policy::Site;
use crate::workspace::{Kind, Workspace};

/// The most memory that one call's steps may take.
pub const STEP_BYTES: usize = 2 * limits::PAYLOAD_BYTES;
/// The longest path or glob that a tool may be given. Windows takes the longest, and no more.
pub const PATH_BYTES: usize = 32 << 10;
/// The most workspace roots.
pub const ROOTS: usize = 1000;
/// About what a string takes besides its text.
const STRING_OVERHEAD: usize = 48;

pub type Lowered = Result<(), Refusal>;

pub struct Lowering<'e> {
    pub environment: &'e Environment,
    pub workspace: Workspace,
    pub call: ToolCall,
    pub site: Site,
    /// Where relative paths may start. Never empty. Each action gives a step for each.
    pub bases: Vec<String>,
    pub search: SearchRequest,
    spent: usize,
}

impl<'e> Lowering<'e> {
    /// `own_directory` is the one in which the host started the hook.
    pub fn new(environment: &'e Environment, own_directory: &str) -> Self {
        Self {
            environment,
            workspace: Workspace::new("/", Deadline::after(limits::TIME)),
            call: ToolCall::default(),
            site: Site { roots: Vec::new(), directories: vec![own_directory.to_owned()] },
            bases: vec![own_directory.to_owned()],
            search: SearchRequest::default(),
            spent: 0,
        }
    }

    /// A path that the host wrote, made absolute from the first base.
    pub fn absolute(&self, native: &str) -> String {
        absolute(&self.bases[0], native)
    }

    /// Notes the workspace roots that the host names.
    pub fn add_roots(&mut self, roots: &[impl AsRef<str>]) -> Lowered {
        if roots.len() > ROOTS {
            return Err(Refusal::Roots);
        }
        for root in roots {
            self.site.roots.push(self.absolute(bounded(root.as_ref())?));
        }
        Ok(())
    }

    /// Moves to the directory that the host names, if it names one.
    pub fn enter(&mut self, directory: Option<impl AsRef<str>>) -> Lowered {
        let Some(directory) = directory else { return Ok(()) };
        let directory = bounded(directory.as_ref())?;
        self.start_from(self.bases.iter().map(|base| absolute(base, directory)).collect());
        Ok(())
    }

    /// Replaces the bases with some absolute directories.
    pub fn start_from(&mut self, mut bases: Vec<String>) {
        bases.dedup();
        // The directory in which the hook started stays, so moving out lifts no rule.
        let known = &mut self.site.directories;
        let added: Vec<_> = bases.iter().filter(|base| !known.contains(base)).cloned().collect();
        known.splice(..0, added);
        self.bases = bases;
    }

    pub fn shell(&mut self, script: &str, shell: Shell) -> Lowered {
        if script.len() > limits::COMMAND_BYTES {
            return Err(Limit::Command.into());
        }
        shell.dialects(self.environment).iter().try_for_each(|&dialect| {
            self.push(Action::Shell { script: script.to_owned(), dialect })
        })
    }

    /// The line under `command`.
    pub fn command(&mut self, input: &Object<'_>, shell: Shell) -> Lowered {
        self.shell(&input.required("command")?, shell)
    }

    /// [`Self::command`] in the directory under the first of `keys` that is given.
    pub fn command_in(&mut self, input: &Object<'_>, keys: &[&str], shell: Shell) -> Lowered {
        self.enter(keys.iter().find_map(|key| input.text(key)))?;
        self.command(input, shell)
    }

    pub fn spawn(&mut self, argv: &[&str]) -> Lowered {
        self.push(Action::Spawn(argv.iter().map(|&word| word.to_owned()).collect()))
    }

    pub fn patch(&mut self, patch: Cow<'_, str>) -> Lowered {
        // Each file that a patch changes is remembered while the rest are judged.
        if memchr::memmem::find_iter(patch.as_bytes(), "*** ").nth(ENTRIES).is_some() {
            return Err(Refusal::Entries);
        }
        self.push(Action::Patch(patch.into_owned()))
    }

    /// The patches under any of `keys`, of which there must be one.
    pub fn patch_in(&mut self, input: &Object<'_>, keys: &[&'static str]) -> Lowered {
        input.required_texts(keys)?.into_iter().try_for_each(|patch| self.patch(patch))
    }

    /// A prompt that the host expands.
    pub fn prompt(&mut self, text: Cow<'_, str>, syntaxes: &'static [Syntax]) -> Lowered {
        self.push(Action::Prompt { text: text.into_owned(), syntaxes })
    }

    /// A use of the skills whose files match an absolute glob.
    pub fn skill(&mut self, glob: String, arguments: &str) -> Lowered {
        bounded(&glob)?;
        self.push(Action::Skill { glob, arguments: arguments.to_owned() })
    }

    pub fn file(&mut self, native: &str, operation: Operation) -> Lowered {
        let path = path::from_native(bounded(native)?).into_owned();
        self.push(Action::File { path, operation })
    }

    /// [`Self::file`] for a host that may or may not take `~` for the home directory.
    pub fn file_or_home(&mut self, native: &str, operation: Operation) -> Lowered {
        if let Some(expanded) = self.below_home(native) {
            self.file(&expanded, operation)?;
        }
        self.file(native, operation)
    }

    /// The paths under any of `keys`, of which there must be one.
    pub fn files(
        &mut self,
        input: &Object<'_>,
        keys: &[&'static str],
        operation: Operation,
    ) -> Lowered {
        input.required_texts(keys)?.iter().try_for_each(|path| self.file_or_home(path, operation))
    }

    /// Removes a file, or a directory with all that is in it.
    pub fn remove(&mut self, native: &str) -> Lowered {
        self.spawn(&["rm", "-r", "--", &path::from_native(bounded(native)?)])
    }

    /// A URL that a tool opens. Only a `file:` URL is an access.
    pub fn open_url(&mut self, url: &str) -> Lowered {
        file_url_path(url).map_or(Ok(()), |path| self.file(&path, Operation::Read))
    }

    pub fn glob(&mut self, pattern: &str, operation: Operation) -> Lowered {
        self.push(Action::Glob { pattern: bounded(pattern)?.to_owned(), operation })
    }

    /// [`Self::list_below`] for the directories under `keys` and the glob under `pattern_key`.
    pub fn list(&mut self, input: &Object<'_>, keys: &[&str], pattern_key: &str) -> Lowered {
        self.list_below(&input.texts(keys)?, input.text(pattern_key))
    }

    /// Reads the paths under `keys`, and lists those that are directories.
    pub fn read_or_list(&mut self, input: &Object<'_>, keys: &[&'static str]) -> Lowered {
        self.files(input, keys, Operation::Read)?;
        for path in input.texts(keys)? {
            if self.kind(&path)? == Some(Kind::Directory) {
                self.file(&path, Operation::List)?;
            }
        }
        Ok(())
    }

    /// Lists the names that match a glob below each directory, or below the base if there is none.
    pub fn list_below(
        &mut self,
        directories: &[Cow<'_, str>],
        pattern: Option<Cow<'_, str>>,
    ) -> Lowered {
        let pattern = pattern.unwrap_or_default();
        let literal = pattern.split(['*', '?', '[', '{']).next().unwrap_or_default();
        let named = literal.rfind(std::path::is_separator).map_or("", |slash| &literal[..=slash]);
        for directory in or_base(directories) {
            let listed = path::join(&path::from_native(directory), &path::from_native(named));
            self.file_or_home(&listed, Operation::List)?;
        }
        Ok(())
    }

    /// Notes what else a search asks for, as in [`SearchRequest::new`].
    pub fn ask_for(&mut self, input: &Object<'_>, globs: &[impl AsRef<str>], habits: &[&str]) {
        self.search = SearchRequest::new(input, globs, habits);
    }

    /// A search of `paths`, or of the base if there is none. `command` is the `rg`, `grep` or
    /// `git grep` command, without pattern or paths, that visits the same files.
    pub fn search(
        &mut self,
        command: &[impl AsRef<str>],
        pattern: &str,
        paths: &[Cow<'_, str>],
    ) -> Lowered {
        command.iter().try_for_each(|word| bounded(word.as_ref()).map(drop))?;
        let words = command.iter().map(AsRef::as_ref).chain(["-e", pattern, "--"]);
        let mut argv: Vec<_> = words.map(str::to_owned).collect();
        for native in or_base(paths) {
            self.file_or_home(native, Operation::Search)?;
            argv.extend(self.below_home(native));
            argv.push(path::from_native(native).into_owned());
        }
        self.push(Action::Search(argv))
    }

    /// What a path that the host wrote leads to, from the first base that has it.
    pub fn kind(&self, native: &str) -> Result<Option<Kind>, Refusal> {
        self.workspace.deadline().check()?;
        let native = bounded(native)?;
        Ok(self.bases.iter().find_map(|base| self.workspace.kind(&absolute(base, native))))
    }

    /// Where the host would find `program` on its `PATH`.
    pub fn find_program(&self, program: &str) -> Option<PathBuf> {
        which::which_in(program, self.environment.get("PATH"), path::to_os(&self.bases[0])).ok()
    }

    fn below_home(&self, native: &str) -> Option<String> {
        let rest = native
            .strip_prefix('~')
            .filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))?;
        Some(self.environment.home()? + &path::from_native(rest))
    }

    fn push(&mut self, action: Action) -> Lowered {
        let size = match &action {
            Action::Spawn(argv) | Action::Search(argv) => {
                argv.iter().map(|word| word.len() + STRING_OVERHEAD).sum()
            }
            Action::Shell { script: text, .. }
            | Action::File { path: text, .. }
            | Action::Glob { pattern: text, .. }
            | Action::Prompt { text, .. }
            | Action::Patch(text) => text.len() + STRING_OVERHEAD,
            Action::Skill { glob, arguments } => glob.len() + arguments.len() + STRING_OVERHEAD,
        };
        let count = match &action {
            Action::File { path, .. } if path.starts_with('/') => 1,
            _ => self.bases.len(),
        };
        for (index, action) in std::iter::repeat_n(action, count).enumerate() {
            self.spend(size + self.bases[index].len())?;
            self.call.steps.push(Step { cwd: self.bases[index].clone(), action });
        }
        Ok(())
    }

    fn spend(&mut self, bytes: usize) -> Lowered {
        self.spent += bytes + STRING_OVERHEAD;
        if self.spent > STEP_BYTES {
            return Err(Refusal::Size);
        }
        Ok(self.workspace.deadline().check()?)
    }
}

/// A path or a glob, if it is within [`PATH_BYTES`].
pub fn bounded(path: &str) -> Result<&str, Refusal> {
    if path.len() > PATH_BYTES { Err(Refusal::PathLength) } else { Ok(path) }
}

pub fn absolute(base: &str, native: &str) -> String {
    path::normalize(&path::join(base, &path::from_native(native))).into_owned()
}

fn or_base<'p>(paths: &'p [Cow<'_, str>]) -> impl Iterator<Item = &'p str> {
    paths.iter().map(AsRef::as_ref).chain(paths.is_empty().then_some("."))
}

/// The native path in a `file:` URL.
pub fn file_url_path(url: &str) -> Option<String> {
    let (_, rest) =
        url.trim().split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let rest = rest.split(['?', '#']).next()?;
    let path =
        rest.strip_prefix("//").map_or(rest, |rest| rest.strip_prefix("localhost").unwrap_or(rest));
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    let path = if has_drive { path.trim_start_matches('/') } else { path };
    Some(bytes::percent_decode(path))
}

/// The options with which most hosts run ripgrep.
pub const WITH_HIDDEN: &[&str] = &["--hidden", "--glob=!.git"];

/// A ripgrep command with `options`, and `--glob` for each of `globs`.
pub fn ripgrep(options: &[&str], globs: &[impl AsRef<str>]) -> Vec<String> {
    let fixed = ["rg"].iter().chain(options).map(|&word| word.to_owned());
    fixed.chain(globs.iter().map(|glob| format!("--glob={}", glob.as_ref()))).collect()
}
