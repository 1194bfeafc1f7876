//! Makefiles and justfiles on disk. A target is named for its verdict.

use crate::common::Sample;

const SECRET: &str = "API_KEY=q8Zr2LmX0vTb7NcY4wHs9KdE\nPORT=3000\n";
const MAKEFILE: &str = include_str!("recipes/sample.mk");
const JUSTFILE: &str = include_str!("recipes/sample.just");

fn project(name: &str, text: &str) -> Sample {
    let sample = Sample::new();
    sample.write(".env", SECRET).write("notes.txt", "notes\n").write(name, text);
    sample.write("sub/Makefile", "up:\n\tcat ../$(F)\n");
    sample.write("extra.just", "imported:\n  cat .env\n");
    sample.write("sub/mod.just", "up:\n  cat ../.env\nhere:\n  cat notes.txt\n");
    sample
}

/// Runs each target of `text` whose name starts with `stop-` or `pass-`.
fn check_targets(program: &str, name: &str, text: &str) {
    for text in [text.to_owned(), format!("\u{FEFF}{}", text.trim_end().replace('\n', "\r\n"))] {
        let sample = project(name, &text);
        let commands = |prefix: &str| {
            let lines = text.lines().filter(|line| line.starts_with(prefix));
            let names = lines.filter_map(|line| line.split([':', ' ']).next());
            Vec::from_iter(names.map(|name| format!("{program} {name}")))
        };
        let (stops, passes) = (commands("stop-"), commands("pass-"));
        assert!(stops.len() > 10 && passes.len() > 5);
        sample.denies(&Vec::from_iter(stops.iter().map(String::as_str)));
        sample.allows(&Vec::from_iter(passes.iter().map(String::as_str)));
    }
}

#[test]
fn a_goal_is_judged_by_its_recipes() {
    check_targets("make", "Makefile", MAKEFILE);
}

#[test]
fn a_just_recipe_is_judged_by_its_lines() {
    check_targets("just", "justfile", JUSTFILE);
}

#[test]
fn the_options_of_make_count() {
    let sample = project("Makefile", MAKEFILE);
    sample.denies(&[
        "make view F=.env",
        "F=.env make view",
        "make -C sub up F=.env",
        "make -j 4 -f Makefile stop-plain",
        "make -n pass-handed",
        "make -B pass-fresh",
        "make -pq",
        "make child F=.env",
        "make guarded SHOW=1",
        "make show-env",
    ]);
    sample.allows(&[
        "make",
        "make view",
        "make child",
        "make guarded",
        "make missing",
        "make -n stop-plain stop-child",
        "make -q stop-plain",
        "make -s stop-echoed",
        "make stop-echoed > /dev/null",
    ]);
}

#[test]
fn the_options_of_just_count() {
    let sample = project("justfile", JUSTFILE);
    sample.denies(&[
        "just view .env",
        "just view notes.txt stop-plain",
        "just file=.env view",
        "just --set file .env view",
        "cd sub && just stop-plain",
        "just --evaluate",
        "just -n pass-handed",
        "just s",
        "just -c printenv",
        "cd sub && just -c cat .env",
        "just imported",
        "just sub up",
        "just sub::up",
    ]);
    sample.allows(&[
        "just",
        "just view",
        "just view stop-plain",
        "just --list",
        "just -c ls -l",
        "just --show stop-plain",
        "just -n stop-plain",
        "just --evaluate file",
        "just --no-deps stop-dependency",
        "just --no-dotenv stop-printed",
        "just sub here",
    ]);
}

#[test]
fn a_file_that_never_ends_passes() {
    let doubling = |line: fn(usize) -> String| String::from_iter((0..60).map(line));
    for text in [
        "A = $(A)$(A)\nall: ; $(A)\n".to_owned(),
        "include Makefile\nall: all ; $(MAKE) all X=x$(X)\n".to_owned(),
        format!("A := x\n{}all: ; echo $(A)\n", doubling(|_| "A := $(A)$(A)\n".into())),
        format!("all: ; {}\n", "$(".repeat(100_000)),
    ] {
        project("Makefile", &text).allows(&["make"]);
    }
    for text in [
        "import 'justfile'\na x='': (a x + 'x')\n  just a\n".to_owned(),
        format!("v0 := 'x'\n{}a:\n  echo\n", doubling(|n| format!("v{} := v{n} + v{n}\n", n + 1))),
        format!("v := {}\na:\n  echo\n", "(if ".repeat(100_000)),
    ] {
        project("justfile", &text).allows(&["just"]);
    }
}

#[test]
fn pattern_rules_chain_through_the_built_in_ones() {
    let sample = project("Makefile", "%.y: ; cat .env\n%.b: %.a ; true\n%.a: ; cat .env\nall:\n");
    sample.denies(&["make", "make x.b", "make x.o"]);
    sample.allows(&["make -r", "make notes.txt", "make x.sym"]);
    for off in [".SUFFIXES:", ".PHONY: all", "MAKEFLAGS += -r"] {
        project("Makefile", &format!("{off}\nall:\n%.y: ; cat .env\n")).allows(&["make"]);
    }
}

#[test]
fn makefiles_are_remade_before_the_goals() {
    let missing = project("Makefile", "all: ; true\n-include made.mk\nmade.mk: ; cat .env\n");
    missing.denies(&["make", "make -n"]);
    missing.allows(&["make -n made.mk"]);
    missing.write("made.mk", "").allows(&["make"]);
    project("Makefile", "all: ; true\nMakefile: force ; cat .env\nforce:\n").denies(&["make"]);
}
