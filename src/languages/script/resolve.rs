//! Which of the project's files an import names. A dependency is never one of them.

use crate::follow::Process;
use crate::follow::text::is_among;
use crate::model::path;
use crate::model::value::is_known;
use crate::workspace::Kind;

pub const MODULE_PATH: &str = "PYTHONPATH";
const DEPENDENCIES: &str = "node_modules site-packages dist-packages";
/// The most used of Python's own modules. Not looking for them spares most programs every search.
const STANDARD: &str = "__future__ abc argparse ast asyncio base64 collections contextlib copy csv \
    dataclasses datetime decimal enum functools glob hashlib importlib inspect io itertools json \
    logging math os pathlib pickle pprint random re shlex shutil socket sqlite3 string struct \
    subprocess sys tempfile textwrap threading time traceback typing unittest urllib uuid warnings";
const EXTENSIONS: [&str; 8] = [".js", ".ts", ".mjs", ".cjs", ".tsx", ".jsx", ".mts", ".cts"];

#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub file: &'a str,
    /// The last part of a Python module's name.
    pub name: &'a str,
}

pub fn is_file(process: &dyn Process<'_>, file: &str) -> bool {
    process.workspace().kind(file) == Some(Kind::File)
}

pub fn is_dependency(file: &str) -> bool {
    file.split('/').any(|name| is_among(name, DEPENDENCIES))
}

pub fn is_javascript(file: &str) -> bool {
    EXTENSIONS.iter().any(|extension| file.ends_with(extension))
}

/// The module `name` after each package that it is in, or nothing if it is not the project's.
/// A relative name starts at `directory`, and any other at one of `roots` or of `PYTHONPATH`.
pub fn python<'a>(
    process: &mut dyn Process<'a>,
    name: &str,
    directory: &'a str,
    roots: &[&'a str],
) -> Vec<Found<'a>> {
    let arena = process.arena();
    // A test runner gives `conftest.py` by its path.
    if name.starts_with('/') {
        return vec![Found { file: arena.alloc_str(name), name: "conftest" }];
    }
    let dotted = name.trim_start_matches('.');
    if let Some(levels) = (name.len() - dotted.len()).checked_sub(1) {
        let directory = path::normalize(directory);
        let package = path::ancestors(&directory).nth(levels).unwrap_or("/");
        let file = arena.alloc_str(&path::join(package, "__init__.py"));
        let own = Found { file, name: arena.alloc_str(path::file_name(package)) };
        return match dotted {
            "" if !is_dependency(package) => vec![own],
            _ => python_below(process, package, dotted).unwrap_or_default(),
        };
    }
    let first = name.split('.').next().unwrap_or(name);
    if process.workspace().made_count() == 0 && is_among(first, STANDARD) {
        return Vec::new();
    }
    let added = process.env(MODULE_PATH).into_iter().flat_map(|added| added.split(':'));
    let mut roots = roots.iter().copied().chain(added).map(|root| process.absolute(root));
    roots.find_map(|root| python_below(process, root, name)).unwrap_or_default()
}

fn python_below<'a>(process: &dyn Process<'a>, root: &str, name: &str) -> Option<Vec<Found<'a>>> {
    let (mut start, mut found) = (path::normalize(root).into_owned(), Vec::new());
    if !is_known(root) || is_dependency(&start) || name.is_empty() {
        return None;
    }
    for name in name.split('.') {
        start = path::join(&start, name);
        let (package, plain) = (format!("{start}/__init__.py"), format!("{start}.py"));
        let is_directory = process.workspace().is_directory(&start);
        let file = match is_directory && is_file(process, &package) {
            false if is_file(process, &plain) => plain,
            _ if is_directory => package,
            _ => return None,
        };
        let arena = process.arena();
        found.push(Found { file: arena.alloc_str(&file), name: arena.alloc_str(name) });
    }
    Some(found)
}

/// The file that a relative or absolute `specifier` names from `directory`.
pub fn javascript<'a>(
    process: &dyn Process<'a>,
    specifier: &str,
    directory: &str,
) -> Option<Found<'a>> {
    let specifier = specifier.strip_prefix("file://").unwrap_or(specifier);
    if !specifier.starts_with(['.', '/']) {
        return None;
    }
    let start = path::normalize(&path::join(directory, specifier)).into_owned();
    if !is_known(&start) || is_dependency(&start) || start.ends_with(".json") {
        return None;
    }
    // TypeScript names a module by the file that it is compiled to.
    let compiled = start.strip_suffix("js").filter(|_| is_javascript(&start));
    let sources = compiled.into_iter().flat_map(|it| [format!("{it}ts"), format!("{it}tsx")]);
    let completed = ["", "/index"].into_iter().flat_map(|index| {
        let start = &start;
        EXTENSIONS.iter().map(move |extension| format!("{start}{index}{extension}"))
    });
    let exact =
        Some(start.clone()).filter(|file| is_javascript(file) || process.workspace().is_new(file));
    let mut files = exact.into_iter().chain(sources).chain(completed);
    let file = files.find(|file| is_file(process, file))?;
    Some(Found { file: process.arena().alloc_str(&file), name: "" })
}
