//! Patterns and pathname expansion, with bash as the reference.
#![cfg(unix)]

#[path = "common/skip.rs"]
mod skip;

use std::fmt::Write;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::Duration;

use shellfence::internals::model::limits::{Deadline, Limit};
use shellfence::internals::model::path;
use shellfence::internals::model::pattern::{self, Pattern};
use shellfence::internals::workspace::{NewEntry, Workspace, glob};
use tempfile::TempDir;

/// Long enough for any machine, however busy.
const TIME: Duration = Duration::from_secs(600);
const EXTGLOB: pattern::Options =
    pattern::Options { ignore_case: false, extglob: true, stop_at_slash: false };

/// What bash prints for `script`, unless it is older than the 5.2 that the crate follows.
fn bash(directory: &Path, script: String) -> Option<String> {
    let output = assert_cmd::Command::new("bash")
        .current_dir(directory)
        .env_remove("BASH_ENV")
        .env("LC_ALL", "C.UTF-8")
        .write_stdin(format!("shopt -s globskipdots || exit 52\n{script}"))
        .output()
        .unwrap();
    if output.status.code() == Some(52) {
        skip::note("the comparison", "bash is too old");
        return None;
    }
    Some(String::from_utf8(output.stdout).unwrap())
}

fn random_text(random: &mut fastrand::Rng, pieces: &str, most: usize) -> String {
    let pieces: Vec<_> = pieces.split(' ').collect();
    (0..random.usize(..=most)).map(|_| *random.choice(&pieces).unwrap()).collect()
}

fn assert_matching_agrees_with_bash(pattern_pieces: &str, text_pieces: &str) {
    let mut random = fastrand::Rng::with_seed(1);
    let cases: Vec<_> = (0..6000)
        .map(|_| {
            let options = pattern::Options { ignore_case: random.bool(), ..EXTGLOB };
            (
                random_text(&mut random, pattern_pieces, 4),
                random_text(&mut random, text_pieces, 3),
                options,
            )
        })
        .collect();
    let mut script = String::new();
    for (pattern, text, options) in &cases {
        let switch = if options.ignore_case { 's' } else { 'u' };
        writeln!(
            script,
            "shopt -{switch} nocasematch; p='{pattern}'; [[ '{text}' == $p ]]; echo $?"
        )
        .unwrap();
    }
    let Some(output) = bash(Path::new("/"), script) else { return };
    assert_eq!(output.lines().count(), cases.len());
    let wrong: Vec<_> = (cases.iter().zip(output.lines()))
        .filter(|((pattern, text, options), status)| {
            Pattern::new(pattern, *options).matches(text) != (*status == "0")
        })
        .collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn wildcards_and_brackets_agree_with_bash() {
    assert_matching_agrees_with_bash(
        r"a B é * * ? \* ] [ab] [!a] [^b] [a-c] []a] [a-] [[:upper:]] [![:alpha:]] [[.a.]] [\]]",
        "a b B é É * ] - 1",
    );
}

#[test]
fn groups_agree_with_bash() {
    // No bare `*`: bash 5.2 mismatches one before a group that takes no text.
    assert_matching_agrees_with_bash(
        "a b ? @(a|b) ?(a) *(a|bb) +(ab|b) !(a) !(a*|b) @(|a) !(!(a)) +(?(a)b) @(a(|)) *(!(b))",
        "a a b b ab (|)",
    );
}

#[test]
fn what_is_not_closed_is_text() {
    assert!(Pattern::new("*[a", EXTGLOB).matches("x[a"));
    assert!(Pattern::new("?@(a|b", EXTGLOB).matches("x@(a|b"));
    assert!(!Pattern::new("@(a|b", EXTGLOB).matches("a"));
    assert!(Pattern::new("@(a)", pattern::Options::default()).matches("@(a)"));
}

#[test]
fn only_a_double_star_crosses_a_slash() {
    let options = pattern::Options { stop_at_slash: true, ..Default::default() };
    let matches = |pattern, text| Pattern::new(pattern, options).matches(text);
    assert!(matches("a/*", "a/b") && !matches("a/*", "a/b/c"));
    assert!(matches("**/c", "c") && matches("**/c", "a/b/c") && !matches("**/c", "ac"));
    assert!(matches("a/**/c", "a/c") && matches("a/**/**/c", "a/b/b/c"));
    assert!(matches("a/**", "a/b/c") && !matches("a**", "a/b"));
    assert!(!matches("a?b", "a/b") && !matches("a[!x]b", "a/b"));
}

#[test]
fn prefixes_come_shortest_first() {
    assert_eq!(Pattern::new("*/", EXTGLOB).matching_prefixes("é/b/c"), [3, 5]);
    assert_eq!(Pattern::new("!(a)", EXTGLOB).matching_prefixes("ab"), [0, 2]);
}

#[test]
fn escaped_text_matches_only_itself() {
    let text = r"@(a|b)*?[!a-z]\";
    let mut escaped = String::new();
    pattern::push_escaped(&mut escaped, text);
    assert!(Pattern::new(&escaped, EXTGLOB).matches(text));
    assert!(!pattern::has_wildcard(&escaped, true) && pattern::has_wildcard(text, true));
    assert!(!pattern::has_wildcard("[", true) && !pattern::has_wildcard("+(a)", false));
    assert_eq!(pattern::unescape(&escaped), text);
}

#[test]
fn hostile_patterns_finish() {
    let nested = |opener: &str, depth| opener.repeat(depth) + "a" + &")".repeat(depth) + "b";
    for pattern in
        ["*a".repeat(50) + "b", nested("*(", 50_000), nested("!(*", 20), "[".repeat(50_000)]
    {
        assert!(!Pattern::new(&pattern, EXTGLOB).matches(&"a".repeat(60)));
    }
}

fn tree() -> (TempDir, String) {
    let directory = TempDir::new().unwrap();
    let root = directory.path().canonicalize().unwrap();
    for file in
        [".env", "x.rs", "Y.RS", "s p", "a/x.rs", "a/.env", "a/b/x.rs", "a-b/c", ".h/x.rs", "[a]/f"]
    {
        fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
        fs::write(root.join(file), "").unwrap();
    }
    for (target, link) in [("a/b", "link"), ("..", "a/b/up"), ("missing", "broken")] {
        symlink(target, root.join(link)).unwrap();
    }
    (directory, path::from_os(&root))
}

fn expand(root: &str, pattern: &str, options: glob::Options) -> Result<glob::Expansion, Limit> {
    glob::expand(&Workspace::new("/", Deadline::after(TIME)), root, pattern, options)
}

#[test]
fn expansion_agrees_with_bash() {
    let (directory, root) = tree();
    let patterns = r"* .* */ */* */.* .*/* *.rs *.env ?env [.]env .e* \.e* */x.rs */b/ a/* a//* ./* *//x.rs
        a/../*.rs link/../* */../x.rs missing/*  x.rs/* b* b*/ \[a]/* [a]/* A/* y.* a\/* */./x.rs
        ** **/ **/x.rs **/*.rs a/** a/**/ a/**/x.rs ./**/x.rs **/**/x.rs **/b/* **/.env link/** a** missing/** **/b/**
        @(.env|x.rs) !(x.rs) !(a).env ?(a).env *(?) .!(h) @(a|link)/x.rs @(a/b|x.rs) @(*|.h)";
    let patterns: Vec<_> = patterns.split_whitespace().collect();
    let mut wrong = Vec::new();
    for bits in 0..8 {
        let [dotglob, globstar, nocaseglob] = [1, 2, 4].map(|bit| bits & bit != 0);
        let options = glob::Options { dotglob, globstar, nocaseglob, extglob: true };
        let mut script = "shopt -s extglob nullglob\n".to_owned();
        for (on, name) in [(dotglob, "dotglob"), (globstar, "globstar"), (nocaseglob, "nocaseglob")]
        {
            writeln!(script, "shopt -{} {name}", if on { 's' } else { 'u' }).unwrap();
        }
        script.extend(patterns.iter().map(|pattern| format!("echo {pattern}\n")));
        let Some(output) = bash(directory.path(), script) else { return };
        assert_eq!(output.lines().count(), patterns.len());
        for (pattern, expected) in patterns.iter().zip(output.lines()) {
            let found = expand(&root, pattern, options).unwrap().matches.join(" ");
            if found != expected {
                wrong.push(format!("{pattern} with options {bits}: {found} != {expected}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_named_directory_ends_before_the_first_wildcard() {
    let (_directory, root) = tree();
    let named = |pattern| expand(&root, pattern, Default::default()).unwrap().named_directory;
    assert_eq!([r"\[a]/b/*/c", "*/b", "/x*"].map(named), ["[a]/b/", "", "/"]);
}

#[test]
fn what_the_call_has_made_is_matched() {
    let (_directory, root) = tree();
    let workspace = Workspace::new("/", Deadline::after(TIME));
    workspace.record(&format!("{root}/new/x.rs"), NewEntry::File, true);
    workspace.record(&format!("{root}/next"), NewEntry::Link("a".into()), true);
    let expansion = glob::expand(&workspace, &root, "n*/*.rs", Default::default());
    assert_eq!(expansion.unwrap().matches, ["new/x.rs", "next/x.rs"]);
}

#[test]
fn endless_expansions_are_refused() {
    let (_directory, root) = tree();
    for number in 0..400 {
        fs::create_dir(format!("{root}/a-b/{number}")).unwrap();
    }
    let workspace = Workspace::new(&root, Deadline::after(TIME));
    assert_eq!(
        glob::expand(&workspace, &root, "a-b/*/../*", Default::default()),
        Err(Limit::Words)
    );
    let workspace = Workspace::new(&root, Deadline::after(Duration::ZERO));
    let fruitless = glob::expand(&workspace, &root, "a-b/*/../*/../*/../*/x", Default::default());
    assert_eq!(fruitless, Err(Limit::Time));
}
