//! Seeded random policies, with `git check-ignore` as the reference.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};

use fastrand::Rng;
use shellfence::Permission;

use crate::common::Sample;
use crate::{absolute, load, named};

const NAMES: [&str; 12] =
    ["a", "b", "ab", "Bc", ".a", "a.b", "ab.cde", "{a,b}", "a b", "]", "-", "a!^"];
/// None has a second reading, which git knows nothing of.
const GLOBS: [&str; 26] = [
    "*",
    "*",
    "**",
    "**",
    "***",
    "?",
    "??",
    "a*",
    "*b",
    "*.b",
    "*.cde",
    "ab.c*",
    "a*b",
    "*b*",
    "A",
    "[a-b]",
    "[!a]*",
    "[b-a]",
    "[]-]",
    "[a-]*",
    "[[:alpha:]]c",
    "a[#!][x^]",
    "[[:punct:]a]",
    "a?*",
    "{a,?}",
    "*.*e",
];
/// For `!` lines only.
const MALFORMED: [&str; 6] = ["[a", r"[\]]", r"[a\-c]", r"\a", r"a\", r"a[\!][\^]"];
const SLIPS: [&str; 7] = [" # note", " -q", " -r", " -sw", r"\*", r"\b", ", b"];

fn pick<'n>(rng: &mut Rng, choices: &[&'n str]) -> &'n str {
    choices[rng.usize(..choices.len())]
}

fn line(rng: &mut Rng, lifts: bool) -> String {
    let depth = [1, 1, 1, 2, 2, 3][rng.usize(..6)];
    let names: Vec<_> = (0..depth)
        .map(|_| match rng.u8(..10) {
            0 if lifts => pick(rng, &MALFORMED),
            0..5 => pick(rng, &NAMES),
            _ => pick(rng, &GLOBS),
        })
        .collect();
    let slashes = ["", "", "", "/"];
    let negation = if lifts { "!" } else { "" };
    [negation, pick(rng, &slashes), &names.join("/"), pick(rng, &slashes)].concat()
}

fn policy(rng: &mut Rng) -> Vec<String> {
    (0..rng.usize(1..7))
        .map(|_| rng.u8(..3) == 0)
        .collect::<Vec<_>>()
        .iter()
        .map(|&lifts| line(rng, lifts))
        .collect()
}

/// Fills the workspace, and returns each path with a `/` after those of directories.
fn plant(sample: &Sample, rng: &mut Rng) -> Vec<String> {
    let mut paths = BTreeSet::new();
    for _ in 0..60 {
        let mut path = String::new();
        for _ in 0..rng.usize(1..5) {
            path += pick(rng, &NAMES);
            paths.insert(path.clone());
            path += "/";
        }
    }
    let plant_one = |path: &String| {
        let directory = format!("{path}/");
        if paths.iter().any(|other| other.starts_with(&directory)) {
            fs::create_dir_all(sample.root.join(path)).unwrap();
            return directory;
        }
        sample.write(path, "");
        path.clone()
    };
    paths.iter().map(plant_one).collect()
}

#[test]
fn denials_agree_with_git_check_ignore() {
    let (sample, rng) = (Sample::empty(), &mut Rng::with_seed(1));
    sample.git(&["init", "-q"]);
    let paths = plant(&sample, rng);
    let list: String = paths.iter().flat_map(|path| [path.trim_end_matches('/'), "\0"]).collect();
    sample.write("../list", list);
    let mut denials = 0;
    for _ in 0..400 {
        let text = policy(rng).join("\n");
        let loaded = load(sample.write(".agentignore", &text).write(".gitignore", &text));
        let output = (sample.command("git"))
            .args(["-c", "core.ignoreCase", "check-ignore", "--no-index", "--stdin", "-z"])
            .stdin(File::open(sample.root.join("../list")).unwrap())
            .output()
            .unwrap();
        assert!(output.stderr.is_empty(), "{output:?}");
        let ignored: HashSet<_> = str::from_utf8(&output.stdout).unwrap().split('\0').collect();
        for path in &paths {
            let expected = ignored.contains(path.trim_end_matches('/'));
            assert_eq!(loaded.denies(path, Permission::Read, |_| {}), expected, "{path}\n{text}");
            denials += usize::from(expected);
        }
    }
    assert!((0.1..0.9).contains(&(denials as f64 / (400 * paths.len()) as f64)));
}

#[test]
fn adding_a_deny_line_never_lifts_a_denial() {
    let (sample, rng) = (Sample::empty(), &mut Rng::with_seed(2));
    let paths = plant(&sample, rng);
    for _ in 0..150 {
        let mut lines = policy(rng);
        let before = load(sample.write(".agentignore", lines.join("\n")));
        let added = line(rng, false) + if rng.bool() { pick(rng, &SLIPS) } else { "" };
        lines.insert(rng.usize(..=lines.len()), added);
        let after = load(sample.write(".agentignore", lines.join("\n")));
        for path in &paths {
            let denied = after.denied(path);
            assert!(
                before.denied(path).chars().all(|one| denied.contains(one)),
                "{path} {lines:?}"
            );
        }
    }
}

#[test]
fn the_shortcuts_for_walks_agree_with_deciding_each_path() {
    let (sample, rng) = (Sample::empty(), &mut Rng::with_seed(3));
    let paths = plant(&sample, rng);
    for _ in 0..200 {
        let text = policy(rng).join("\n");
        let loaded = load(sample.write(".agentignore", &text));
        for path in &paths {
            let (whole, parent) = (absolute(&loaded.root, path), format!("{path}/../"));
            if loaded.denies(&parent, Permission::Read, |_| {}) {
                continue;
            }
            let denied = loaded.denies(path, Permission::Read, |_| {});
            let query = named(&whole, Permission::Read, path.ends_with('/'));
            assert_eq!(loaded.policies.decide_entry(&query).unwrap().is_some(), denied);
            let mut above = shellfence::internals::model::path::ancestors(&whole).skip(1);
            let foreseen = above.all(|it| loaded.policies.may_deny_below(it, Permission::Read));
            assert!(foreseen || !denied, "{path}\n{text}");
        }
    }
}
