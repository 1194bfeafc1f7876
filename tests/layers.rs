//! The source keeps the shape that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

/// Each folder may use only those before it.
const LAYERS: &[&str] = &[
    "model",
    "watchdog",
    "workspace",
    "policy",
    "follow",
    "programs",
    "languages",
    "guard",
    "secrets",
    "hosts",
    "setup",
    "corpus",
    "cli",
];

/// The files of `src` that belong to no layer.
const TOP: &[&str] = &["lib", "main", "internals"];

/// The modules of `languages` that are no language themselves.
const SHARED_BY_LANGUAGES: &[&str] = &["call", "handlers", "loads", "windows"];

/// For each module that has a file, such as `guard::judge`, the other such modules that it names.
type Uses = BTreeMap<String, BTreeSet<String>>;

fn uses() -> Uses {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut texts = BTreeMap::new();
    for entry in ignore::WalkBuilder::new(&source).standard_filters(false).build() {
        let file = entry.unwrap().into_path();
        if file.extension().is_some_and(|extension| extension == "rs") {
            let relative = file.strip_prefix(&source).unwrap().with_extension("");
            let names = relative.iter().map(|name| name.to_str().unwrap());
            let module = Vec::from_iter(names.filter(|&name| name != "mod")).join("::");
            texts.insert(module, fs::read_to_string(file).unwrap());
        }
    }
    texts.retain(|module, _| !TOP.contains(&module.as_str()));
    uses_in(&texts)
}

fn uses_in(texts: &BTreeMap<String, String>) -> Uses {
    let not_code = Regex::new(r"(?m)^\s*//.*|pub\(in [^)]*\)|(?s)#\[cfg\(test\)\]\s*mod \w+ \{.*");
    let path = Regex::new(r"\buse\s+((?:crate|super|self)::[^;]*)|\b((?:crate|super)::[\w:]+)");
    let (not_code, path) = (not_code.unwrap(), path.unwrap());
    let used_by = |module: &str, text| {
        let code = not_code.replace_all(text, "");
        let written =
            path.captures_iter(&code).flat_map(|found| flatten(found.extract::<1>().1[0]));
        let used = written.map(|written| {
            let mut target = absolute(module, &written);
            // What is left of a path through `lib.rs` is its first name, which is no layer.
            while target.len() > 1 && !texts.contains_key(&target.join("::")) {
                target.pop();
            }
            target.join("::")
        });
        used.filter(|target| target != module).collect()
    };
    texts.iter().map(|(module, text)| (module.clone(), used_by(module, text))).collect()
}

/// The paths in a tree such as `a::{b, c::{d, e}}`.
fn flatten(tree: &str) -> Vec<String> {
    let (mut paths, mut prefixes, mut path) = (Vec::new(), vec![String::new()], String::new());
    for character in tree.chars().chain([',']) {
        match character {
            '{' => prefixes.push(path.clone()),
            ',' | '}' => {
                paths.extend(Some(path).filter(|path| Some(path) != prefixes.last()));
                prefixes.truncate(prefixes.len() - usize::from(character == '}'));
                path = prefixes.last().unwrap().clone();
            }
            _ if character.is_whitespace() && Some(&path) == prefixes.last() => {}
            _ => path.push(character),
        }
    }
    paths
}

fn absolute<'t>(module: &'t str, written: &'t str) -> Vec<&'t str> {
    let mut names = Vec::from_iter(module.split("::"));
    for name in written.split("::").filter_map(|name| name.split_whitespace().next()) {
        match name {
            "crate" => names.clear(),
            "super" => drop(names.pop()),
            "self" => {}
            _ => names.push(name),
        }
    }
    names
}

#[track_caller]
fn assert_none(is_fault: impl Fn(&str, &str) -> bool) {
    let uses = uses();
    let pairs = uses.iter().flat_map(|(user, used)| used.iter().map(move |used| (user, used)));
    let faults = pairs.filter(|(user, used)| is_fault(user, used));
    let faults = Vec::from_iter(faults.map(|(user, used)| format!("{user} uses {used}")));
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn is_in(module: &str, folder: &str) -> bool {
    module.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

/// The modules of `folder` that lie on a circle, or between two.
fn circles(mut uses: Uses, folder: &str) -> Uses {
    uses.retain(|module, _| is_in(module, folder));
    assert!(!uses.is_empty(), "there is no {folder}");
    loop {
        let before = uses.clone();
        uses.retain(|module, used| {
            used.retain(|used| before.contains_key(used));
            !used.is_empty() && before.values().any(|used| used.contains(module))
        });
        if uses == before {
            return uses;
        }
    }
}

#[test]
fn each_folder_uses_only_those_above_it() {
    let layer = |module: &str| LAYERS.iter().position(|layer| is_in(module, layer));
    assert_none(|user, used| layer(user).zip(layer(used)).is_none_or(|(user, used)| used > user));
}

#[test]
fn languages_do_not_use_one_another() {
    fn language(module: &str) -> Option<&str> {
        let name = module.strip_prefix("languages::")?.split("::").next()?;
        (!SHARED_BY_LANGUAGES.contains(&name)).then_some(name)
    }
    assert_none(|user, used| language(user).zip(language(used)).is_some_and(|(a, b)| a != b));
}

#[test]
fn the_guard_and_git_have_no_import_circle() {
    let uses = uses();
    let found = ["guard", "programs::git", "workspace::git"].map(|f| circles(uses.clone(), f));
    assert!(found.iter().all(Uses::is_empty), "{found:#?}");
}

#[test]
fn imports_are_seen_however_they_are_written() {
    let texts = [
        ("a", "// crate::b::y\npub use self::x::X;"),
        ("a::x", "use crate::{\n    b::{self as c, y::Y},\n};\nfn f() { super::g() }"),
        ("b", ""),
        ("b::y", ""),
    ];
    let uses = uses_in(&texts.map(|(module, text)| (module.into(), text.into())).into());
    assert_eq!(Vec::from_iter(&uses["a"]), ["a::x"]);
    assert_eq!(Vec::from_iter(&uses["a::x"]), ["a", "b", "b::y"]);
    assert_eq!(circles(uses.clone(), "a").len(), 2);
    assert!(circles(uses, "b").is_empty());
}
