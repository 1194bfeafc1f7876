//! The packages of a monorepo, and those that a command selects.

use saphyr_parser::{Event, Parser};
use serde_json::Value;

use super::manifest::{Manifest, strings};
use super::{Manager, given, has};
use crate::follow::{Arguments, Process};
use crate::model::path;
use crate::model::pattern::{self, Pattern};
use crate::model::value::{Arg, is_known};
use crate::workspace::Kind;

pub struct Monorepo<'a> {
    pub root: &'a str,
    pub members: Vec<Manifest<'a>>,
}

impl<'a> Monorepo<'a> {
    /// The one that the working directory is in.
    pub fn find(process: &mut dyn Process<'a>, manager: Manager) -> Option<Self> {
        let cwd = Some(process.cwd()).filter(|cwd| is_known(cwd))?;
        let (root, globs) = path::ancestors(cwd)
            .find_map(|root| Some((root, member_globs(process, manager, root)?)))?;
        let mut directories = Vec::new();
        for glob in &globs {
            let mut found = Vec::new();
            let parts: Vec<_> = glob.trim_start_matches('!').split('/').collect();
            expand(process, root, &parts, &mut found);
            match glob.starts_with('!') {
                true => directories.retain(|directory| !found.contains(directory)),
                false => directories.append(&mut found),
            }
        }
        directories.sort_unstable();
        directories.dedup();
        let members = directories.iter().filter(|&directory| directory != root);
        let members = members.filter_map(|at| Manifest::at(process, at, manager.manifests()));
        Some(Self { root, members: members.collect() })
    }
}

/// The options with which a command asks for other packages than the nearest.
pub struct Selection<'a> {
    pub filters: Vec<&'a str>,
    wants_members: bool,
    wants_root: bool,
}

impl<'a> Selection<'a> {
    pub fn of(arguments: &Arguments<'a>) -> Self {
        let manager = Manager::of(arguments);
        let [filter, all, root] = match manager {
            Manager::Npm => ["-w", "--workspaces", "--include-workspace-root"],
            Manager::Pnpm => ["-F", "-r", "-w"],
            Manager::Bun | Manager::Other => ["-F", "--workspaces", ""],
            Manager::Deno => ["-f", "-r", "-r"],
            Manager::Yarn | Manager::Berry => ["", "", ""],
        };
        let filters = given(arguments, filter).filter_map(|option| Some(option.value?.text));
        let filters: Vec<_> = filters.collect();
        let wants_members = has(arguments, all) || !filters.is_empty();
        let wants_root = has(arguments, root) && (wants_members || manager == Manager::Pnpm);
        Self { filters, wants_members, wants_root }
    }

    pub fn is_default(&self) -> bool {
        !self.wants_members && !self.wants_root
    }
}

/// The packages that a command with these options works on.
pub fn selected<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Vec<Manifest<'a>> {
    let (manager, selection) = (Manager::of(arguments), Selection::of(arguments));
    let cwd = process.cwd();
    if selection.is_default() {
        let own = match (manager, arguments.value("-c")) {
            (Manager::Deno, Some(file)) => Manifest::at(process, cwd, &[file.text]),
            // npm does not look above its `--prefix`.
            (Manager::Npm, _) if has(arguments, "-C") => {
                Manifest::at(process, cwd, manager.manifests())
            }
            _ => Manifest::nearest(process, manager.manifests()),
        };
        return own.into_iter().collect();
    }
    let Selection { filters, wants_members, wants_root } = selection;
    let Some(Monorepo { root, mut members }) = Monorepo::find(process, manager) else {
        let own = Manifest::nearest(process, manager.manifests()).into_iter();
        return own.filter(|own| passes(cwd, own, &filters)).collect();
    };
    members.retain(|member| wants_members && passes(cwd, member, &filters));
    // Only pnpm's filters reach the root.
    let may_be_root = manager == Manager::Pnpm && filters.iter().any(|it| !it.starts_with('!'));
    let root = Manifest::at(process, root, manager.manifests());
    members.extend(root.filter(|root| wants_root || may_be_root && passes(cwd, root, &filters)));
    members
}

/// Whether `filters` select `package`. Those that start with `!` leave packages out.
pub fn passes(cwd: &str, package: &Manifest<'_>, filters: &[&str]) -> bool {
    let mut wanted = filters.iter().filter(|filter| !filter.starts_with('!')).peekable();
    let mut unwanted = filters.iter().filter_map(|filter| filter.strip_prefix('!'));
    (wanted.peek().is_none() || wanted.any(|filter| selects(cwd, package, filter)))
        && !unwanted.any(|filter| selects(cwd, package, filter))
}

/// A filter is a name or a directory, either as a glob. What it adds by `...` is not worked out.
fn selects(cwd: &str, package: &Manifest<'_>, filter: &str) -> bool {
    let filter = filter.trim_start_matches("...").trim_end_matches("...");
    let filter = filter.trim_start_matches('{').trim_end_matches('}');
    let name = package.field::<String>("name").unwrap_or_default();
    let directory = path::join(cwd, filter);
    let directory = path::normalize(&directory);
    [name.as_str(), path::file_name(&name)].iter().any(|name| matches(filter, name))
        || matches(&directory, package.directory()) && filter.contains(['/', '.'])
        || directory == package.directory()
        || directory == path::parent(package.directory()) && filter != "."
}

/// Whether `text` matches a glob whose `*` is any text.
pub fn matches(glob: &str, text: &str) -> bool {
    match pattern::has_wildcard(glob, false) {
        true => Pattern::new(glob, pattern::Options::default()).matches(text),
        false => glob == text,
    }
}

/// The globs for the members, if `directory` is the root of a monorepo.
fn member_globs<'a>(
    process: &mut dyn Process<'a>,
    manager: Manager,
    directory: &str,
) -> Option<Vec<String>> {
    if matches!(manager, Manager::Pnpm | Manager::Other) {
        let file = process.arena().alloc_str(&path::join(directory, "pnpm-workspace.yaml"));
        let yaml = process.contents(Arg::default().with(file));
        if yaml.is_some() || manager == Manager::Pnpm {
            return Some(listed_packages(yaml?.pieces.last()?));
        }
    }
    let manifest = Manifest::at(process, directory, manager.manifests())?;
    let list: Value =
        manifest.field(if manifest.is_denos() { "workspace" } else { "workspaces" })?;
    Some(strings(list.get("packages").or(list.get("members")).unwrap_or(&list)))
}

/// The list under `packages` in `pnpm-workspace.yaml`.
fn listed_packages(yaml: &str) -> Vec<String> {
    let events = Parser::new_from_str(yaml).map_while(Result::ok).map(|(event, _)| event);
    let list = events.skip_while(|it| !matches!(it, Event::Scalar(key, ..) if key == "packages"));
    let texts = list.skip(2).map_while(|event| match event {
        Event::Scalar(text, ..) => Some(text.into_owned()),
        _ => None,
    });
    texts.collect()
}

/// Adds the directories that match the `parts` of a glob. Unlike the shell's, its `**` stays out
/// of `node_modules`, which is most of a project.
fn expand(process: &mut dyn Process<'_>, directory: &str, parts: &[&str], found: &mut Vec<String>) {
    let plain = parts.iter().take_while(|part| !pattern::has_wildcard(part, false)).count();
    let directory = path::join(directory, &parts[..plain].join("/"));
    let directory = path::normalize(&directory);
    let Some((&part, rest)) = parts[plain..].split_first() else {
        return found.push(directory.into_owned());
    };
    if part == "**" {
        let rest = &rest[rest.iter().take_while(|&&part| part == "**").count()..];
        expand(process, &directory, rest, found);
    }
    for (name, kind) in process.workspace().children(&directory) {
        let is_searched =
            kind == Kind::Directory && name != "node_modules" && !name.starts_with('.');
        if is_searched && matches(part, &name) && !process.is_finished() {
            let rest = if part == "**" { &parts[plain..] } else { rest };
            expand(process, &path::join(&directory, &name), rest, found);
        }
    }
}
