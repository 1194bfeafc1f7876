//! `docker run`: a container sees this machine's files only through its mounts.

use crate::access::Operation;
use crate::programs::{Arguments, Process, table};
use crate::value::{Arg, GAPS};

struct Mount<'a> {
    /// Absolute.
    source: &'a str,
    target: &'a str,
}

pub fn run<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let volumes = arguments.values("-v").filter_map(volume);
    let mut mounts = Vec::new();
    for (source, target) in volumes.chain(arguments.values("--mount").filter_map(bind_mount)) {
        process.touch(source, Operation::Mention);
        let target = target.trim_end_matches('/');
        if !target.is_empty() {
            mounts.push(Mount { source: process.absolute(source.text), target });
        }
    }
    if mounts.is_empty() {
        return;
    }
    mounts.sort_by_key(|mount| std::cmp::Reverse(mount.target.len()));

    let command = arguments.value("--entrypoint").into_iter();
    let mut argv = Vec::new();
    for word in command.chain(arguments.operands.iter().skip(1).copied()) {
        argv.push(word.with(on_host(process, word.text, &mounts)));
    }
    let directory = match arguments.value("-w") {
        Some(directory) => Some(on_host(process, directory.text, &mounts)),
        // The image decides, and usually picks the directory that the project is mounted on.
        None => (mounts.iter().rev().map(|mount| mount.source))
            .find(|source| process.workspace().is_directory(source)),
    };
    process.set_cwd(directory.filter(|directory| directory.starts_with('/')).unwrap_or("/"));
    // The image may have an entry point, which takes the first word as an argument.
    table::mention_all(process, &argv[..argv.len().min(1)]);
    process.spawn(&argv);
}

/// `source:target[:options]`, unless the source is the name of a volume.
fn volume(spec: Arg<'_>) -> Option<(Arg<'_>, &str)> {
    let mut fields = spec.text.split(':');
    let source =
        fields.next().filter(|text| text.starts_with(['/', '.']) || text.starts_with(GAPS));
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
fn on_host<'a>(process: &mut dyn Process<'a>, text: &'a str, mounts: &[Mount<'a>]) -> &'a str {
    let is_delimiter = |c: char| c.is_whitespace() || "'\"=;|&<>(),".contains(c);
    let mut mapped = String::new();
    for token in text.split_inclusive(is_delimiter) {
        if process.is_finished() {
            break;
        }
        let inside = mounts.iter().find_map(|mount| {
            let rest = token.strip_prefix(mount.target)?;
            rest.chars()
                .next()
                .is_none_or(|c| c == '/' || is_delimiter(c))
                .then_some([mount.source, rest])
        });
        mapped.extend(inside.unwrap_or([token, ""]));
    }
    process.arena().alloc_str(&mapped)
}
