//! One git command with its repository, and the ways in which it uses a set of files.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::{exclusions, overrides};
use crate::follow::{Arguments, Process};
use crate::model::access::{Operation, Permission};
use crate::model::call::Dialect;
use crate::model::path;
use crate::model::value::{Arg, Content, is_known};
use crate::workspace::git::{
    Client, Failure, File, Files, Pathspecs, PendingChanges, Repository, Selection, settings,
};
use crate::workspace::sweep::Sweep;
use crate::workspace::{Kind, Workspace};

/// What a command does to the files that it selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// Shows, copies or stages their contents.
    Read,
    /// Replaces their contents.
    Overwrite,
    Remove,
    /// Reads and then replaces them, as a stash does.
    PutAside,
    /// Replaces them on the way to another commit, which matters only for the guard's own files.
    Move,
}

impl Use {
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::PutAside)
    }

    fn is_refused(self, process: &mut dyn Process<'_>, path: &str) -> bool {
        match self {
            Self::Move => process.is_guard_file(path),
            // Another repository inside the work tree, which is removed whole or not at all.
            _ if path.ends_with('/') => self == Self::Remove,
            _ => {
                self.reads() && process.denies_entry(path, Permission::Read)
                    || self != Self::Read && process.denies_entry(path, Permission::Write)
            }
        }
    }
}

/// What a set of files turned out to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// A revision that it rests on does not exist.
    Missing,
    Nothing,
    Files,
}

pub struct Invocation<'p, 'a> {
    pub process: &'p mut dyn Process<'a>,
    pub arguments: &'p Arguments<'a>,
    /// Found when first needed, which for most commands is never.
    client: Option<Client<'a>>,
    /// The command has entered a submodule, and so enters those inside it too.
    pub is_in_submodule: bool,
}

impl<'p, 'a> Invocation<'p, 'a> {
    pub fn new(process: &'p mut dyn Process<'a>, arguments: &'p Arguments<'a>) -> Self {
        Self { process, arguments, client: None, is_in_submodule: false }
    }

    /// The same command's view of another repository.
    pub fn of(&mut self, repository: Repository) -> Invocation<'_, 'a> {
        let client = connect(self.process, Some(repository));
        Invocation { client: Some(client), ..Invocation::new(self.process, self.arguments) }
    }

    pub fn keep(&self, text: &str) -> &'a str {
        self.process.arena().alloc_str(text)
    }

    pub fn pending(&self) -> &'a PendingChanges {
        &self.process.workspace().pending_git
    }

    /// Whether a flag is given, and not taken back by a later `negation`.
    pub fn is_on(&self, name: &str, negation: &str) -> bool {
        let mut names = self.arguments.options.iter().map(|given| given.name);
        names.rfind(|given| [name, negation].contains(given)) == Some(name)
    }

    /// The value of an option, or else of the variable that stands in for it.
    pub fn value_or_variable(&mut self, name: &str, variable: &str) -> Option<Arg<'a>> {
        let program = self.arguments.program;
        self.arguments.value(name).or_else(|| Some(program.with(self.process.env(variable)?)))
    }

    pub fn is_dry_run(&self) -> bool {
        self.is_on("--dry-run", "--no-dry-run")
    }

    pub fn client(&mut self) -> &Client<'a> {
        self.client.get_or_insert_with(|| {
            let repository = locate(self.process);
            connect(self.process, repository)
        })
    }

    pub fn repository(&mut self) -> Option<Repository> {
        self.client().repository.clone()
    }

    /// The top of the work tree, or the working directory if there is no repository.
    pub fn top(&mut self) -> &'a str {
        self.repository().map_or(self.process.cwd(), |repository| self.keep(&repository.top))
    }

    /// The way from the top to the working directory. Empty if that is outside the work tree.
    pub fn prefix(&mut self) -> &'a str {
        let cwd = self.process.workspace().resolve(self.process.cwd(), true).path;
        let top = self.top();
        self.keep(path::relative_to(&cwd, top).unwrap_or(""))
    }

    pub fn run_at_top(&mut self, script: Arg<'a>, args: &[Arg<'a>]) {
        let (cwd, top) = (self.process.cwd(), self.top());
        self.process.set_cwd(top);
        run_configured(self.process, script, args);
        self.process.set_cwd(cwd);
    }

    /// What git answered. A failure leaves the call unresolved.
    pub fn answer<T: Default>(&mut self, answer: Result<T, Failure>) -> T {
        Failure::unless_missing(answer).unwrap_or_else(|failure| {
            self.process.unresolved(self.arguments.program, &failure.to_string());
            T::default()
        })
    }

    /// Every selected member of `files`.
    pub fn list(&mut self, files: &Files, pathspecs: &Pathspecs) -> Result<Vec<File>, Failure> {
        self.client();
        let Some(client) = &self.client else { return Ok(Vec::new()) };
        let may_read = &mut |file: &str| is_readable(self.process, file);
        Failure::unless_missing(
            client.list(files, &mut Selection::new(pathspecs, &mut |_| true, may_read)),
        )
    }

    /// Reports a use of the selected members of `files`.
    pub fn judge(&mut self, files: &Files, pathspecs: &Pathspecs, usage: Use) -> Found {
        self.judge_where(files, pathspecs, usage, &|_| true)
    }

    pub fn judge_all(&mut self, files: &Files, usage: Use) -> Found {
        self.judge(files, &Pathspecs::default(), usage)
    }

    /// The same, for the paths from the top that `counts`.
    pub fn judge_where(
        &mut self,
        files: &Files,
        pathspecs: &Pathspecs,
        usage: Use,
        counts: &dyn Fn(&str) -> bool,
    ) -> Found {
        let (protected, found) = self.protected(files, pathspecs, usage, counts);
        self.report_protected(&protected, usage);
        // What is about to arrive may change any protected file that is tracked.
        if usage == Use::Read
            && protected.is_empty()
            && self.pending().awaits_fetch(files, found == Found::Missing)
            && !self.protected(&Files::INDEX, pathspecs, usage, counts).0.is_empty()
        {
            let reason = "what it fetches may change a protected file; fetch in a call of its own";
            self.process.unresolved(self.arguments.program, reason);
        }
        found
    }

    /// Reports a use of what [`Self::protected`] has found, and offers the command without it.
    pub fn report_protected(&mut self, protected: &[&'a str], usage: Use) {
        for path in protected {
            self.report(self.arguments.program.with(path).as_listed(), usage);
        }
        if !protected.is_empty() {
            let top = self.top();
            let is_refused = |process: &mut dyn Process<'a>, name: &str| {
                usage.is_refused(process, &path::join(top, name))
            };
            let names = protected.iter().filter_map(|file| path::relative_to(file, top));
            exclusions::suggest(self.process, self.arguments, &Vec::from_iter(names), &is_refused);
        }
    }

    /// The absolute paths of those members that may not be so used.
    pub fn protected(
        &mut self,
        files: &Files,
        pathspecs: &Pathspecs,
        usage: Use,
        counts: &dyn Fn(&str) -> bool,
    ) -> (Vec<&'a str>, Found) {
        let repository = self.repository().filter(|_| !self.process.is_finished());
        let (Some(Repository { top, home, .. }), Some(client)) = (repository, &self.client) else {
            return (Vec::new(), Found::Nothing);
        };
        // With another work tree, a name stands for a file there and for what is committed.
        let bases = if usage == Use::Read && top != home { vec![top, home] } else { vec![top] };
        let mut found = Found::Nothing;
        let process = RefCell::new(&mut *self.process);
        let may_read = &mut |file: &str| is_readable(*process.borrow_mut(), file);
        let mut wanted = |name: &str| {
            found = Found::Files;
            counts(name)
                && bases
                    .iter()
                    .any(|base| usage.is_refused(*process.borrow_mut(), &path::join(base, name)))
        };
        let mut selection = Selection::new(pathspecs, &mut wanted, may_read);
        selection.enough = if usage == Use::Read { 1 } else { usize::MAX };
        let answer = client.list(files, &mut selection);
        let submodules = selection.submodules;
        if answer == Err(Failure::Missing) {
            found = Found::Missing;
        }
        let members = self.answer(answer);
        let paths =
            members.iter().flat_map(|file| bases.iter().map(|base| path::join(base, &file.path)));
        let mut protected: Vec<_> = paths.map(|path| self.keep(&path)).collect();
        protected.extend(self.protected_in_submodules(&submodules, (files, pathspecs), usage));
        (protected, found)
    }

    /// Reports a use of one path. git acts on links themselves, and never through them.
    pub fn report(&mut self, file: Arg<'a>, usage: Use) {
        if usage.reads() {
            self.process.touch(file, Operation::ReadEntry);
        }
        if usage == Use::Read {
            return;
        }
        let absolute = self.process.absolute(file.text);
        if usage != Use::Remove && file.listed && self.process.is_guard_file(absolute) {
            let name = path::relative_to(absolute, self.top()).unwrap_or(file.text);
            let reason = format!(
                "`git {}` would change {name}, which the guard depends on",
                self.arguments.program.text
            );
            self.process.unresolved(self.arguments.program, &reason);
        } else if file.listed && file.text.ends_with('/') {
            self.process.sweep(file, &Sweep::everything(Operation::Remove));
        } else if usage == Use::Remove
            || self.process.workspace().resolve(absolute, false).kind == Some(Kind::Link)
        {
            self.process.touch(file, Operation::Remove);
        } else {
            self.process.touch(file, Operation::Write);
        }
    }
}

fn locate(process: &mut dyn Process<'_>) -> Option<Repository> {
    let workspace = process.workspace();
    let mut directory = |name| {
        let value = process.env(name).filter(|value| !value.is_empty())?;
        Some(workspace.resolve(process.absolute(value), true).path.into_owned())
    };
    let (git_dir, work_tree) = (directory("GIT_DIR"), directory("GIT_WORK_TREE"));
    let cwd = workspace.resolve(process.cwd(), true).path;
    let mut repository = match git_dir {
        Some(git_dir) => Repository::named(workspace, &git_dir, &cwd),
        None if is_known(&cwd) => Repository::discover(workspace, &cwd),
        None => None,
    }?;
    if let Some(top) = work_tree.or_else(|| configured_work_tree(workspace, &repository)) {
        repository.top = top;
    }
    Some(repository)
}

/// Where `core.worktree` puts the work tree. git takes it only from the repository's own file.
fn configured_work_tree(workspace: &Workspace, repository: &Repository) -> Option<String> {
    let git_dir = repository.git_dir.as_ref()?;
    let mut all = settings::read(workspace, &path::join(git_dir, "config")).unwrap_or_default();
    all.extend(workspace.pending_git.settings());
    let (_, top) = all.iter().rfind(|(key, top)| key == "core.worktree" && is_known(top))?;
    Some(workspace.resolve(&path::join(git_dir, top), true).path.into_owned())
}

fn connect<'a>(process: &mut dyn Process<'a>, repository: Option<Repository>) -> Client<'a> {
    let workspace = process.workspace();
    let variables = (Client::PASSED_VARIABLES.iter())
        .filter_map(|&name| {
            let value = process.env(name).filter(|value| !value.is_empty() && is_known(value))?;
            Some((name, process.absolute(value).to_owned()))
        })
        .collect();
    let settings = (overrides::from_call(process).into_iter())
        .filter_map(|(key, value)| {
            let key = Client::PASSED_SETTINGS.into_iter().find(|passed| *passed == key)?;
            // An ignore file that is not known may ignore nothing.
            if !is_known(value) {
                return (key == "core.excludesfile").then(|| (key, "/dev/null".to_owned()));
            }
            (!process.is_denied(value, Permission::Read)).then(|| (key, value.to_owned()))
        })
        .collect();
    let rewritten = (workspace.changed().into_iter())
        .filter(|file| path::file_name(file) == ".gitignore")
        .map(|file| {
            let text = Arg { text: process.arena().alloc_str(&file), ..Arg::default() };
            let text = process.contents(text).filter(|_| !workspace.may_be_gone(&file));
            (file, text.map(|content| surely_ignored(&content)).unwrap_or_default())
        })
        .collect();
    let mut client = Client::new(workspace, repository);
    (client.variables, client.settings, client.rewritten) = (variables, settings, rewritten);
    client
}

/// An ignore file that ignores no more than any of the texts that it may hold.
fn surely_ignored(content: &Content<'_>) -> String {
    if content.exact {
        return content.pieces.concat();
    }
    // A lone piece that is not exact may also be absent.
    let [first, _, ..] = content.pieces[..] else { return String::new() };
    let mut shared: FxHashSet<_> = first.lines().collect();
    for text in &content.pieces {
        shared = text.lines().filter(|line| shared.contains(line)).collect();
    }
    let kept = first.lines().filter(|line| shared.contains(line));
    let brought_back =
        content.records('\n').filter(|line| line.starts_with('!') && !shared.contains(line));
    kept.chain(brought_back).flat_map(|line| [line, "\n"]).collect()
}

fn is_readable(process: &mut dyn Process<'_>, file: &str) -> bool {
    let file = process.arena().alloc_str(file);
    !process.is_denied(file, Permission::Read)
}

/// Runs a configured command as git does: in a shell, with `args` after it.
pub fn run_configured<'a>(process: &mut dyn Process<'a>, script: Arg<'a>, args: &[Arg<'a>]) {
    let with_args = bumpalo::format!(in process.arena(), "{} \"$@\"", script.text).into_bump_str();
    let argv = [&[script.with("sh")], args].concat();
    let script = if args.is_empty() { script } else { script.with(with_args) };
    process.shell(script, Dialect::Bash, &argv);
}
