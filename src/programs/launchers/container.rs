//! `docker run`: a container sees this machine's files only through its mounts.

use rustc_hash::FxHashMap;

use crate::follow::text::is_among;
use crate::follow::{Arguments, Process, secret};
use crate::model::access::{Operation, SecretSource};
use crate::model::secret_gap::{holds_secret, secrets_in};
use crate::model::value::{Arg, is_gap};
use crate::programs::manifests::compose;
use crate::programs::table;

/// How many names deep a mount point is looked for.
const MOUNT_DEPTH: usize = 32;

/// Stands for a directory of the image.
const NOWHERE: &str = "/nonexistent";

/// Absolute sources by their place in the container.
type Mounts<'a> = FxHashMap<&'a str, &'a str>;

pub fn run<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let mounts = mounts(process, arguments);
    let has_secrets = pass_variables(process, arguments, false);
    if mounts.is_empty() {
        // None of this machine's files are in there, so only a variable can get out.
        if has_secrets {
            process.set_cwd(NOWHERE);
            process.spawn(&command(arguments));
        }
        return;
    }
    // The image decides, and usually picks the directory that the project is mounted on.
    let directories = mounts.iter().filter(|(_, source)| process.workspace().is_directory(source));
    let outermost = directories.min_by_key(|&(target, _)| (target.len(), target));
    process.set_cwd(outermost.map_or("/", |(_, source)| source));
    start(process, arguments, &mounts);
}

/// A service usually has the project mounted at its working directory already.
pub fn compose_run<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let mounts = mounts(process, arguments);
    enter_service(process, arguments);
    start(process, arguments, &mounts);
}

pub fn compose_exec<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    enter_service(process, arguments);
    process.spawn(&command(arguments));
}

pub fn exec<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    pass_variables(process, arguments, false);
    process.spawn(&command(arguments));
}

/// What is started in the image or container that the first operand names.
fn command<'a>(arguments: &Arguments<'a>) -> Vec<Arg<'a>> {
    let words = arguments.operands.iter().skip(1).copied();
    arguments.value("--entrypoint").into_iter().chain(words).collect()
}

fn enter_service<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    if may_print_a_variable(arguments) {
        compose::enter_service(process, arguments);
        pass_variables(process, arguments, true);
    }
}

/// Most commands cannot, and are spared the work of finding the variables.
fn may_print_a_variable(arguments: &Arguments<'_>) -> bool {
    command(arguments).iter().any(|word| {
        word.text.contains("env") || word.text.contains('$') || is_among(word.text, "set export")
    })
}

fn start<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>, mounts: &Mounts<'a>) {
    let on_host = |word: Arg<'a>| word.with(process.arena().alloc_str(&on_host(word.text, mounts)));
    let argv: Vec<_> = command(arguments).into_iter().map(on_host).collect();
    if let Some(directory) = arguments.value("-w").map(on_host)
        && directory.text.starts_with('/')
    {
        process.set_cwd(directory.text);
    }
    // The image may have an entry point, which takes the first word as an argument.
    table::mention_all(process, &argv[..argv.len().min(1)]);
    process.spawn(&argv);
}

/// A container gets only the variables that `-e` and `--env-file` give it, and a service those
/// that its files do. Returns whether its command could print a secret among them.
fn pass_variables<'a>(
    process: &mut dyn Process<'a>,
    arguments: &Arguments<'a>,
    is_service: bool,
) -> bool {
    if !may_print_a_variable(arguments) {
        return false;
    }
    for name in process.env_names() {
        let gap = process.env(name).and_then(|value| secrets_in(value).next());
        let Some(origin) = gap.and_then(|gap| process.secrets().origin(gap)) else { continue };
        let is_passed = arguments.values("-e").any(|given| given.text == name)
            || is_service && origin != (name, SecretSource::Inherited);
        if !is_passed {
            process.set_env(name, None);
        }
    }
    arguments.values("--env-file").for_each(|file| secret::define(process, file));
    for (name, value) in arguments.values("-e").filter_map(|given| given.text.split_once('=')) {
        process.set_env(name, Some(value));
    }
    holds_secret(secret::environment(process))
}

fn mounts<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Mounts<'a> {
    let volumes = arguments.values("-v").filter_map(volume);
    let mut mounts = Mounts::default();
    for (source, target) in volumes.chain(arguments.values("--mount").filter_map(bind_mount)) {
        process.touch(source, Operation::Mention);
        mounts.insert(target.trim_end_matches('/'), process.absolute(source.text));
    }
    mounts
}

/// `source:target[:options]`, unless the source is the name of a volume.
fn volume(spec: Arg<'_>) -> Option<(Arg<'_>, &str)> {
    let mut fields = spec.text.split(':');
    let source =
        fields.next().filter(|text| text.starts_with(['/', '.']) || text.starts_with(is_gap));
    Some((spec.with(source?), fields.next()?))
}

/// `type=bind,source=…,target=…`.
fn bind_mount(spec: Arg<'_>) -> Option<(Arg<'_>, &str)> {
    let field = |names: &[&str]| {
        let mut fields = spec.text.split(',').filter_map(|field| field.split_once('='));
        fields.find(|(name, _)| names.contains(name)).map(|(_, value)| value)
    };
    field(&["type"]).filter(|&kind| kind == "bind")?;
    Some((spec.with(field(&["source", "src"])?), field(&["target", "destination", "dst"])?))
}

/// `text`, which may be a script, with each mounted path replaced by its source.
fn on_host(text: &str, mounts: &Mounts) -> String {
    let is_delimiter = |c: char| c.is_whitespace() || "'\"=;|&<>(),".contains(c);
    let mut mapped = String::new();
    for token in text.split_inclusive(is_delimiter) {
        let path = token.trim_end_matches(is_delimiter);
        let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]).skip(1);
        let found = ends
            .take(MOUNT_DEPTH)
            .filter_map(|end| Some([*mounts.get(&path[..end])?, &token[end..]]));
        mapped.extend(found.last().unwrap_or([token, ""]));
    }
    mapped
}
