//! Docker Compose: the variables that it takes from `.env` and from each service's `env_file`.

use super::yaml::Node;
use super::{is_file, show, text_of, within};
use crate::follow::{Arguments, Process, secret};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::secret_gap::holds_secret;
use crate::model::value::Arg;
use crate::programs::table::nearest;

const DEFAULT_FILES: [&str; 4] =
    ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];
/// The most files of one project that are read. Includes may go round in a circle.
const MAX_FILES: usize = 64;

struct Service<'a> {
    name: &'a str,
    settings: Node<'a>,
    /// Where its relative paths start.
    directory: Arg<'a>,
}

impl<'a> Service<'a> {
    fn env_files(&self, process: &dyn Process<'a>) -> Vec<Arg<'a>> {
        let names = self.settings.paths("env_file").into_iter();
        names.map(|name| within(process, self.directory, name)).collect()
    }

    /// Each variable under `environment`. One with no value takes the project's.
    fn environment(&self) -> Vec<(&'a str, Option<&'a str>)> {
        let environment = self.settings.get("environment");
        let listed = environment.items().into_iter().filter_map(Node::text).map(|item| {
            item.split_once('=').map_or((item, None), |(name, value)| (name, Some(value)))
        });
        let mapped = environment.entries().into_iter().map(|(name, value)| {
            (name, value.text().filter(|text| !matches!(*text, "" | "~" | "null")))
        });
        listed.chain(mapped).collect()
    }
}

struct Project<'a> {
    services: Vec<Service<'a>>,
    /// The files whose variables fill in `${NAME}`.
    variable_files: Vec<Arg<'a>>,
    /// False only if every file was read, and none has a `$`.
    may_interpolate: bool,
}

impl<'a> Project<'a> {
    fn find(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Self {
        let here = arguments.program.with(".");
        let stated = arguments.values_anywhere("--project-directory").last();
        let files = compose_files(process, arguments, stated.unwrap_or(here));
        let beside_first = files.first().filter(|file| file.text != "-");
        let beside_first = beside_first.map(|&file| within(process, file, ".."));
        let directory = stated.or(beside_first).unwrap_or(here);
        let mut project = Self {
            services: Vec::new(),
            variable_files: variable_files(process, arguments, directory),
            may_interpolate: files.is_empty(),
        };
        let mut pending: Vec<_> = files.into_iter().rev().map(|file| (file, directory)).collect();
        for _ in 0..MAX_FILES {
            let Some((file, directory)) = pending.pop() else { break };
            let text = text_of(process, file);
            project.may_interpolate |= text.is_none_or(|text| text.contains('$'));
            let document = Node::parse(process.arena(), text.unwrap_or(""));
            let services = document.get("services").entries().into_iter();
            let services = services.map(|(name, settings)| Service { name, settings, directory });
            project.services.extend(services);
            for name in document.paths("include") {
                let included = within(process, directory, name);
                pending.push((included, within(process, included, "..")));
            }
        }
        project
    }
}

fn compose_files<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    start: Arg<'a>,
) -> Vec<Arg<'a>> {
    let given = arguments.parent_options.iter().filter(|given| given.name == "-f");
    let given: Vec<_> = given.filter_map(|given| given.value).collect();
    if !given.is_empty() {
        return given;
    }
    if let Some(list) = process.env("COMPOSE_FILE").filter(|list| !list.is_empty()) {
        let separator = if cfg!(windows) { ';' } else { ':' };
        return list.split(separator).map(|file| start.with(file)).collect();
    }
    let cwd = process.cwd();
    process.set_cwd(within(process, start, ".").text);
    let found = nearest(process, &DEFAULT_FILES);
    process.set_cwd(cwd);
    let Some(file) = found else { return Vec::new() };
    let stem = path::file_name(file).split('.').next().unwrap_or("");
    let overrides = ["yml", "yaml"]
        .map(|ending| within(process, start.with(file), &format!("../{stem}.override.{ending}")));
    let overrides = overrides.into_iter().filter(|&file| is_file(process, file));
    std::iter::once(start.with(file)).chain(overrides).collect()
}

fn variable_files<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    directory: Arg<'a>,
) -> Vec<Arg<'a>> {
    let given: Vec<_> = arguments.values_anywhere("--env-file").collect();
    if !given.is_empty() {
        given
    } else if let Some(list) = process.env("COMPOSE_ENV_FILES").filter(|list| !list.is_empty()) {
        list.split(',').map(|file| directory.with(file)).collect()
    } else if matches!(process.env("COMPOSE_DISABLE_ENV_FILE"), Some("1" | "true")) {
        Vec::new()
    } else {
        vec![within(process, directory, ".env")]
    }
}

/// `compose config` prints the project with its variables filled in.
pub fn config<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if arguments.has_any(&["-q", "--hash", "--no-interpolate", "--help"]) {
        return;
    }
    let project = Project::find(process, arguments);
    let mut shows_variables = project.may_interpolate || arguments.has("--environment");
    let shows_env_files = !arguments.has_any(&["--environment", "--no-env-resolution"]);
    let wanted = &arguments.operands;
    for service in &project.services {
        if process.is_finished() {
            return;
        }
        shows_variables |= service.environment().iter().any(|(_, value)| value.is_none());
        if shows_env_files && (wanted.is_empty() || wanted.iter().any(|it| it.text == service.name))
        {
            service.env_files(process).into_iter().for_each(|file| show(process, file));
        }
    }
    let is_named = arguments.values_anywhere("--env-file").next().is_some();
    for &file in project.variable_files.iter().filter(|_| shows_variables) {
        if is_named { process.touch(file, Operation::Read) } else { show(process, file) }
    }
}

/// Gives the process the secrets that the service named by the first operand starts with.
pub fn enter_service<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let Some(wanted) = arguments.operands.first() else { return };
    let project = Project::find(process, arguments);
    let mut secrets = Vec::new();
    for &file in &project.variable_files {
        secrets.extend(secret::variables(process, file));
    }
    secrets.retain(|(_, value)| holds_secret(value));
    for service in project.services.iter().filter(|service| service.name == wanted.text) {
        service.env_files(process).into_iter().for_each(|file| secret::define(process, file));
        for (name, value) in service.environment() {
            if process.is_finished() {
                return;
            }
            let is_used = |key: &str| value.map_or(key == name, |value| refers_to(value, key));
            if let Some(&(_, secret)) = secrets.iter().find(|(key, _)| is_used(key)) {
                process.set_env(name, Some(secret));
            }
        }
    }
}

/// Whether `value` has `$key` or `${key…}`.
fn refers_to(value: &str, key: &str) -> bool {
    let mut references = value.split('$').skip(1).map(|rest| rest.trim_start_matches('{'));
    references
        .any(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next() == Some(key))
}
