//! Running a package's scripts by name.

use super::manifest::{Manifest, PACKAGE, Scripts};
use super::workspaces::{self, Monorepo, Selection, matches};
use super::{Manager, has};
use crate::follow::{Arguments, Process, source};
use crate::model::call::Dialect;
use crate::model::path;
use crate::model::value::{Arg, join};
use crate::programs::table;

/// One package, whose scripts a word of the call leads to.
pub struct Runner<'m, 'a> {
    pub package: &'m Manifest<'a>,
    pub scripts: Scripts<'a>,
    word: Arg<'a>,
    /// Where the scripts run.
    directory: &'a str,
}

impl<'m, 'a> Runner<'m, 'a> {
    pub fn new(package: &'m Manifest<'a>, word: Arg<'a>) -> Self {
        let word = Arg { listed: false, ..word };
        Self { package, scripts: package.scripts(), word, directory: package.directory() }
    }

    /// Runs one script, with `args` after its text.
    pub fn run(&self, process: &mut dyn Process<'a>, name: &str, args: &[Arg<'a>]) {
        let (arena, cwd, file) = (process.arena(), process.cwd(), self.package.file);
        for script in self.scripts.named(name) {
            let mut text = script.command;
            for arg in args {
                text.extend([" ", &shell_words::quote(arg.text)]);
            }
            let shown = path::relative_to(file, cwd).unwrap_or(file);
            let label = join(arena, &["the script `", name, "` of ", shown]);
            source::behind(process, join(arena, &[file, "#", name]), label, |process| {
                for task in &script.dependencies {
                    let argv = ["deno", "task", "-c", file, arena.alloc_str(task)];
                    process.spawn(&argv.map(|text| self.word.with(text)));
                }
                process.set_env("INIT_CWD", Some(cwd));
                process.set_env("npm_lifecycle_event", Some(arena.alloc_str(name)));
                if self.directory != cwd {
                    process.chdir(self.word.with(self.directory));
                }
                process.shell(self.word.with(arena.alloc_str(&text)), Dialect::Bash, &[]);
                process.set_cwd(cwd);
            });
        }
    }

    /// Runs each script of a list that is separated by spaces.
    pub fn run_each(&self, process: &mut dyn Process<'a>, names: &str) {
        names.split(' ').for_each(|name| self.run(process, name, &[]));
    }

    /// Runs a script between its `pre` and `post` scripts.
    pub fn run_with_hooks(&self, process: &mut dyn Process<'a>, name: &str, args: &[Arg<'a>]) {
        self.run(process, &format!("pre{name}"), &[]);
        self.run(process, name, args);
        self.run(process, &format!("post{name}"), &[]);
    }

    /// The scripts that `name` stands for. pnpm takes a regular expression, and Deno a glob.
    fn matching(&self, manager: Manager, name: &str) -> Vec<String> {
        let names = self.scripts.names().map(str::to_owned);
        match (manager, name.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'))) {
            _ if self.scripts.has(name) => vec![name.to_owned()],
            (Manager::Pnpm, Some(pattern)) => regex::Regex::new(pattern)
                .map_or(Vec::new(), |regex| names.filter(|it| regex.is_match(it)).collect()),
            (Manager::Deno, _) => names.filter(|it| matches(name, it)).collect(),
            _ => Vec::new(),
        }
    }
}

/// Runs the script `name` in each package that the options select. Returns whether any has it.
pub fn run_script<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    name: Arg<'a>,
    args: &[Arg<'a>],
) -> bool {
    let manager = Manager::of(arguments);
    let mut is_found = false;
    for mut package in workspaces::selected(process, arguments) {
        if package.is_denos() && !package.scripts().names().any(|it| matches(name.text, it)) {
            package = Manifest::at(process, package.directory(), PACKAGE).unwrap_or(package);
        }
        let mut runner = Runner::new(&package, name);
        if manager == Manager::Deno
            && let Some(directory) = arguments.value("--cwd")
        {
            runner.directory = process.absolute(directory.text);
        }
        for script in runner.matching(manager, name.text) {
            if !std::mem::replace(&mut is_found, true) {
                // The call's own words are held to the stricter rule.
                table::mention_all(process, args);
            }
            let manager = manager.in_project(process, &package);
            let args = match args {
                [Arg { text: "--", .. }, rest @ ..] if manager.drops_separator() => rest,
                _ => args,
            };
            let skips_hooks = manager == Manager::Npm && has(arguments, "--ignore-scripts");
            match manager.runs_hooks() && !skips_hooks && !package.is_denos() {
                true => runner.run_with_hooks(process, &script, args),
                false => runner.run(process, &script, args),
            }
        }
    }
    is_found
}

/// `npm run NAME`, and the same in each manager that runs nothing but scripts this way.
pub fn run<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let Some((&name, args)) = arguments.operands.split_first() else { return };
    if !run_script(process, arguments, name, args) {
        run_default(process, arguments, name, args);
    }
}

/// `deno task NAME`.
pub fn deno_task<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    match arguments.has("--eval") {
        true => table::run_joined(process, &arguments.operands),
        false => run(process, arguments),
    }
}

/// `npm test`, and the other commands that run the script of their own name.
pub fn run_own_name<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let name = arguments.program;
    let name = if matches!(name.text, "t" | "tst") { name.with("test") } else { name };
    if !run_script(process, arguments, name, &arguments.operands) {
        run_default(process, arguments, name, &arguments.operands);
    }
}

/// What npm and pnpm do for a script that the package lacks.
fn run_default<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    name: Arg<'a>,
    args: &[Arg<'a>],
) {
    table::mention_all(process, args);
    match name.text {
        "env" => process.spawn(&[name]),
        "restart" => {
            run_script(process, arguments, name.with("stop"), &[]);
            run_script(process, arguments, name.with("start"), args);
        }
        _ => {}
    }
}

/// `pnpm NAME` and `yarn NAME`: a script, or else an installed program.
pub fn run_or_exec<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    match arguments.operands.split_first() {
        Some((&name, args)) if run_script(process, arguments, name, args) => {}
        Some(_) => exec(process, arguments),
        None => {}
    }
}

/// `yarn` alone installs.
pub fn yarn<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    match arguments.operands.is_empty() {
        true => super::lifecycle::install(process, arguments),
        false => run_or_exec(process, arguments),
    }
}

/// Starts a program here, or in each package that the options select.
pub fn exec<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let start = |process: &mut dyn Process<'a>| match has(arguments, "-c") {
        true => table::run_joined(process, &arguments.operands),
        false => process.spawn(&arguments.operands),
    };
    let packages = match Selection::of(arguments).is_default() {
        true => Vec::new(),
        false => workspaces::selected(process, arguments),
    };
    in_each(process, arguments.program, &packages, start);
}

/// `yarn workspace NAME COMMAND`.
pub fn yarn_workspace<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if let Some((name, command)) = arguments.operands.split_first() {
        yarn_in_members(process, arguments, &[name.text], command);
    }
}

/// `yarn workspaces foreach COMMAND`, and Yarn 1's `yarn workspaces run COMMAND`.
pub fn yarn_workspaces<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let excluded = arguments.values("--exclude").map(|it| join(process.arena(), &["!", it.text]));
    let filters: Vec<_> = arguments.values("--include").map(|it| it.text).chain(excluded).collect();
    yarn_in_members(process, arguments, &filters, &arguments.operands);
}

fn yarn_in_members<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    filters: &[&str],
    command: &[Arg<'a>],
) {
    let mut members = Monorepo::find(process, Manager::Yarn).map_or(Vec::new(), |it| it.members);
    members.retain(|member| workspaces::passes(process.cwd(), member, filters));
    let argv = [&[arguments.program.with("yarn")], command].concat();
    match members.is_empty() && command.first().is_some_and(|word| !table::knows(word.text)) {
        // The scripts here are not the ones that are meant.
        true => table::mention_all(process, command),
        false => in_each(process, arguments.program, &members, |process| process.spawn(&argv)),
    }
}

/// Does `work` in each package's directory. If none is known, it is done here, where its words
/// are still worth judging.
fn in_each<'a>(
    process: &mut dyn Process<'a>,
    word: Arg<'a>,
    packages: &[Manifest<'a>],
    work: impl Fn(&mut dyn Process<'a>),
) {
    if packages.is_empty() {
        return work(process);
    }
    for package in packages {
        process.chdir(word.with(package.directory()));
        work(process);
    }
}
