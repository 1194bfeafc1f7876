//! The project's own scripts that a manager runs unasked, and the files that it packs.

use super::manifest::{Manifest, PACKAGE};
use super::scripts::Runner;
use super::workspaces::{self, Monorepo, Selection};
use super::{Manager, has};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::Arg;
use crate::programs::common::matches_of;
use crate::workspace::sweep::{Follow, Globs, IgnoreFiles, IgnoreSources, Sweep};

/// Options with which an install runs none of the project's scripts.
const WITHOUT_SCRIPTS: &[&str] = &[
    "--ignore-scripts",
    "-g",
    "--dry-run",
    "--package-lock-only",
    "--lockfile-only",
    "--help",
    "--version",
];

/// What is left out of a package, whatever its own lists say.
const NEVER_PACKED: [&str; 6] = [".git", "node_modules", ".npmrc", ".svn", ".hg", "CVS"];

/// The scripts that an install runs in the root, and those that it runs in each member.
fn install_scripts(manager: Manager) -> (&'static str, &'static str) {
    const MEMBER: &str = "preinstall install postinstall prepare";
    const PREPARED: &str = "preinstall install postinstall preprepare prepare postprepare";
    const BUILT: &str = "preinstall install postinstall";
    match manager {
        Manager::Npm => {
            ("preinstall install postinstall prepublish preprepare prepare postprepare", MEMBER)
        }
        Manager::Pnpm => (
            "pnpm:devPreinstall preinstall install postinstall preprepare prepare postprepare",
            PREPARED,
        ),
        Manager::Bun => (PREPARED, MEMBER),
        Manager::Yarn => ("preinstall install postinstall prepublish prepare", BUILT),
        _ => (BUILT, BUILT),
    }
}

/// `npm install` and its like. The scripts of dependencies are never followed.
pub fn install<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let manager = Manager::of(arguments);
    // npm leaves the project's scripts out when it is given packages to add.
    let adds = !arguments.operands.is_empty() && manager == Manager::Npm;
    if adds || WITHOUT_SCRIPTS.iter().any(|option| has(arguments, option)) {
        return;
    }
    let Some(own) = Manifest::nearest(process, PACKAGE) else { return };
    let (in_root, in_members) = install_scripts(manager.in_project(process, &own));
    let is_own = |other: &Manifest<'_>| other.file == own.file;
    let monorepo = Monorepo::find(process, manager)
        .filter(|it| it.root == own.directory() || it.members.iter().any(is_own));
    let (root, members) = match monorepo {
        Some(Monorepo { root, .. }) if !Selection::of(arguments).filters.is_empty() => {
            (Manifest::at(process, root, PACKAGE), workspaces::selected(process, arguments))
        }
        Some(Monorepo { root, members }) => (Manifest::at(process, root, PACKAGE), members),
        None => (Some(own), Vec::new()),
    };
    let members = members.iter().map(|member| (member, in_members));
    for (package, names) in members.chain(root.iter().map(|root| (root, in_root))) {
        Runner::new(package, arguments.program).run_each(process, names);
    }
}

/// `npm install-test`.
pub fn install_and_test<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    install(process, arguments);
    super::run_script(process, arguments, arguments.program.with("test"), &[]);
}

/// `npm version NEW`.
pub fn version<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if !arguments.operands.is_empty() && !has(arguments, "--ignore-scripts") {
        for package in workspaces::selected(process, arguments) {
            Runner::new(&package, arguments.program).run_with_hooks(process, "version", &[]);
        }
    }
}

/// `npm pack` and `npm publish`, which copy the package's files into an archive.
pub fn pack<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let publishes = arguments.program.text == "publish";
    let packages = match arguments.operands.first() {
        _ if has(arguments, "--help") => Vec::new(),
        // Any other word is an archive, or a package in the registry.
        Some(spec) => {
            let directory = path::normalize(process.absolute(spec.text));
            let is_path = spec.text.contains(['.', '/']) || publishes;
            Manifest::at(process, &directory, PACKAGE).filter(|_| is_path).into_iter().collect()
        }
        None => workspaces::selected(process, arguments),
    };
    let (before, after) = match publishes {
        _ if has(arguments, "--ignore-scripts") => ("", ""),
        true => ("prepublishOnly prepack prepare", "postpack publish postpublish"),
        false => ("prepack prepare", "postpack"),
    };
    for package in packages.iter().filter(|it| !publishes || it.field("private") != Some(true)) {
        let runner = Runner::new(package, arguments.program);
        runner.run_each(process, before);
        if !has(arguments, "--dry-run") {
            read_packed(process, package, arguments.program);
        }
        runner.run_each(process, after);
    }
}

/// Reads what `files` lists, or else all that the ignore files leave. An `.npmignore` takes the
/// place of `.gitignore`, which is how most env files come to be published.
fn read_packed<'a>(process: &mut dyn Process<'a>, package: &Manifest<'a>, word: Arg<'a>) {
    let (cwd, root, workspace) = (process.cwd(), package.directory(), process.workspace());
    let has_file = |directory, name| workspace.kind(&path::join(directory, name)).is_some();
    let files = package.field::<Vec<String>>("files");
    let names = match files.is_none() && has_file(root, ".npmignore") {
        true => vec![".npmignore"],
        false => vec![".npmignore", ".gitignore"],
    };
    // A member of a monorepo also obeys the ignore files above it.
    let parents =
        files.is_none() && path::ancestors(root).skip(1).any(|at| has_file(at, "package.json"));
    let sources = IgnoreSources { names, parents, cwd: root, ..Default::default() };
    let files = files.unwrap_or_else(|| vec![".".to_owned()]);
    let negated = Globs::from_lines(files.iter().filter_map(|glob| glob.strip_prefix('!')));
    let is_left_out = std::rc::Rc::new(move |file: &str, is_directory| {
        let relative = path::relative_to(file, root).unwrap_or(file);
        relative.split('/').any(|name| NEVER_PACKED.contains(&name))
            || negated.matched(relative, is_directory).is_some()
    });
    let is_skipped = is_left_out.clone();
    let sweep = Sweep::everything(Operation::Read)
        .following(Follow::Never)
        .filtered(move |entry| !is_skipped(entry.walked, entry.is_directory()))
        .obeying(IgnoreFiles::new(workspace, sources), |_, ignored| ignored != Some(true));
    process.set_cwd(root);
    for glob in files.iter().filter(|glob| !glob.starts_with('!')) {
        let glob = process.arena().alloc_str(glob.trim_start_matches('/'));
        for found in matches_of(process, word.with(glob)) {
            let file = path::normalize(process.absolute(found.text));
            if workspace.kind(&file).is_some() && !is_left_out(&file, workspace.is_directory(&file))
            {
                process.sweep(found.as_listed(), &sweep);
            }
        }
    }
    process.set_cwd(cwd);
}
