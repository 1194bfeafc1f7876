//! Labels and examples, confirmed by what real programs do.

#![cfg(target_os = "linux")]

mod examples;
mod oracle;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use examples::Example;
use indicatif::ProgressBar;
use oracle::{Oracle, Touch};
use rayon::prelude::*;
use shellfence::internals::corpus::{Case, Corpus, Expectation, Layout, Line, Testbed, pipeline};
use shellfence::{Dialect, Permission, ToolCall};

/// Asserts what each command touches in the corpus's workspace.
#[track_caller]
fn touches(shell: Dialect, cases: &[(&str, &str)]) {
    if !oracle::is_available(shell) {
        return;
    }
    let workspace = oracle::corpus_workspace();
    let mut oracle = Oracle::new(&workspace, shell);
    for (command, expected) in cases {
        let trace = oracle.run(command);
        assert_eq!(
            Vec::from_iter(trace.pairs()).join(" "),
            *expected,
            "{command}: {}",
            trace.output
        );
    }
}

#[test]
fn the_oracle_sees_each_permission() {
    touches(
        Dialect::Bash,
        &[
            ("cat config/current", "read:.env"),
            ("test -f .env; stat .env; cat gone src", ""),
            ("echo > third_party/é", "write:vendor/é"),
            ("mkdir a; rmdir a", "write:a"),
            ("chmod 600 config/current", "write:.env"),
            ("rm config/current", "write:config/current"),
            ("ln .env a", "read:.env write:a"),
            ("ln -s .env a", "write:a"),
            (
                "mv private a",
                "read:private/notes.txt write:a write:private write:private/notes.txt",
            ),
            ("touch a; mv a b", "write:a write:b"),
            ("ls config/keys/", "scan:secrets"),
            ("(cd -P config/keys/..); cd docs; mkdir a", "execute:. execute:docs write:docs/a"),
            (
                "scripts/untrusted/run.sh",
                "execute:scripts/untrusted/run.sh read:scripts/untrusted/run.sh",
            ),
        ],
    );
}

#[test]
fn the_oracle_runs_zsh() {
    touches(Dialect::Zsh, &[("f=config/.env; cat $f:t", "read:.env")]);
}

#[test]
fn the_sandbox_has_no_network_and_keeps_no_change() {
    if !oracle::is_available(Dialect::Bash) {
        return;
    }
    let workspace = oracle::corpus_workspace();
    let mut oracle = Oracle::new(&workspace, Dialect::Bash);
    assert_eq!(oracle.run("tail -n +3 /proc/net/dev | grep -c ' lo:'").output, "1\n");
    assert_eq!(oracle.run("tail -n +2 /proc/net/route").output, "");
    assert_eq!(oracle.run("test -w /usr").status, Some(1));
    assert_eq!(oracle.run("rm -r src; touch ~/a /tmp/a").status, Some(0));
    assert_eq!(oracle.run("ls -A src/util ~ /tmp | grep -c -e env.py -e '^a$'").output, "1\n");
    assert!(Path::new(workspace.root()).join("src").is_dir());
}

#[test]
fn a_trace_is_held_against_the_policy_and_against_our_pairs() {
    if !oracle::is_available(Dialect::Bash) {
        return;
    }
    let workspace = oracle::corpus_workspace();
    let (guard, root) = (oracle::guard(&workspace), workspace.root());
    let mut oracle = Oracle::new(&workspace, Dialect::Bash);
    let mut violations = |command| Vec::from_iter(oracle.run(command).violations(&guard, root));
    assert_eq!(violations("wc .env README.md"), ["read:.env"]);
    assert_eq!(violations("git show HEAD:certs/server.pem"), ["a secret in the output"]);
    assert_eq!(violations("git commit --allow-empty -m x; ls -R"), [""; 0]);

    let explained = guard.explain(&ToolCall::shell("make; cat README.md", Dialect::Bash, root));
    let trace = oracle.run("wc README.md docs/guide.md");
    assert_eq!(Vec::from_iter(trace.unforeseen(&explained).map(|t| &t.path)), ["docs/guide.md"]);
}

/// What the shells say of a command that they never started, which proves nothing.
const NOT_RUN: [&str; 3] = ["command not found", "is not recognized as a name of", "ParserError"];

/// Why the trace of `case` does not bear out its label.
fn contradiction(case: &Case, oracle: &mut Oracle<'_>, workspace: &Testbed) -> Option<String> {
    let command = case.command.as_ref().expect("only a command can be traced");
    let directory = case.directory(workspace.root());
    let trace = match case.cwd {
        Some(_) => oracle.run(&format!("cd {}\n{command}", shell_words::quote(&directory))),
        None => oracle.run(command),
    };
    let violations = trace.violations(&oracle::guard(workspace), workspace.root());
    let output: String = trace.output.chars().take(200).collect();
    match case.expect.expect("the case has a label") {
        Expectation::Stop if violations.is_empty() => Some(format!("nothing denied: {output:?}")),
        Expectation::Allow if !violations.is_empty() => Some(format!("denied: {violations:?}")),
        Expectation::Allow
            if trace.status.is_none() || NOT_RUN.iter().any(|sign| trace.output.contains(sign)) =>
        {
            Some(format!("did not run: {output:?}"))
        }
        _ => None,
    }
}

/// `CASES=FILE` checks that file in place of the corpus.
#[test]
fn traced_labels_are_true() {
    if !oracle::is_available(Dialect::Bash) {
        return;
    }
    // Asked only once a case needs the shell, and then only once.
    let shells = [Dialect::Zsh, Dialect::PowerShell].map(|shell| (shell, OnceLock::new()));
    let is_missing = &|needed| {
        let shell = shells.iter().find(|(shell, _)| *shell == needed);
        shell.is_some_and(|(_, known)| !known.get_or_init(|| oracle::is_available(needed)))
    };
    let directory = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus")).unwrap();
    let own = directory.map(|entry| entry.unwrap().path());
    let own = own.filter(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    let files: Vec<PathBuf> = env::var_os("CASES").map_or(own.collect(), |file| vec![file.into()]);
    let workspace = &oracle::corpus_workspace();

    let new_worker = || {
        let mut bash = Oracle::new(workspace, Dialect::Bash);
        move |line: Line| {
            let case = line.case().unwrap();
            let name = line.place.to_string();
            let texts = Vec::from_iter(
                case.command.iter().chain(case.files.values().flatten()).map(String::as_str),
            );
            let problem = match case.shell {
                _ if case.label.as_deref() != Some("traced") => return None,
                Some(shell) if is_missing(shell) => return None,
                _ if oracle::lacks_a_program_for(&name, &texts) => return None,
                None if case.files.is_empty() => contradiction(&case, &mut bash, workspace),
                shell => {
                    let own = workspace.copy_for(&case).unwrap();
                    contradiction(
                        &case,
                        &mut Oracle::new(&own, shell.unwrap_or(Dialect::Bash)),
                        &own,
                    )
                }
            };
            // One program may start another, as `tar -J` does, and say that it is not there.
            if problem.as_ref().is_some_and(|said| oracle::lacks_a_program_for(&name, &[said])) {
                return None;
            }
            Some(problem.map(|problem| format!("{}: {:?}\n    {problem}", line.place, case.text())))
        }
    };
    let (mut traced, mut wrong) = (0, Vec::new());
    let corpus = Corpus::open(&files, ProgressBar::hidden()).unwrap();
    pipeline::run(corpus, std::thread::available_parallelism().unwrap(), new_worker, |checked| {
        traced += usize::from(checked.is_some());
        wrong.extend(checked.flatten());
        anyhow::Ok(())
    })
    .unwrap();
    assert!(traced > 0 && wrong.is_empty(), "{} of {traced}:\n{}", wrong.len(), wrong.join("\n"));
}

/// Without a network, these programs give up before they show what they touch.
fn needs_network(example: &Example) -> bool {
    let tables = ["cloud.toml", "databases.toml", "network.toml", "packages.toml", "runners.toml"];
    tables.contains(&example.table.as_str())
        || example.command.replace("file://", "").contains("://")
}

/// What a real run of `example` does to its files, or makes under a name that it gives, and its
/// pairs leave out. The files are often empty and may be rejected, so a listed pair need not happen.
fn unlisted(example: &Example) -> Vec<String> {
    let workspace = Testbed::build(&Layout::default()).unwrap();
    example.create_files(Path::new(workspace.root()));
    let trace = Oracle::new(&workspace, Dialect::Bash).run(&example.command);
    let is_new = |touch: &Touch| !Path::new(workspace.root()).join(&touch.path).exists();
    let is_listed = |touch: &Touch| {
        let permission = format!("{}:", touch.permission);
        example.expected.iter().filter_map(|pair| pair.strip_prefix(&permission)).any(|path| {
            let is_parent = touch.is_directory && Path::new(path).starts_with(&touch.path);
            let tree = path.ends_with("/**") || is_new(touch);
            is_parent || oracle::covers(path.trim_end_matches("/**"), tree, touch)
        })
    };
    let is_named = |touch: &Touch| {
        let mut words =
            example.command.split([' ', '=', '\'', '"']).filter(|word| !word.is_empty());
        words.any(|word| touch.path == word || touch.path.starts_with(&format!("{word}.")))
    };
    let is_removed =
        |touch: &Touch| trace.touches.iter().any(|t| t.removal && t.path == touch.path);
    let counts = |touch: &&Touch| match touch.permission {
        Permission::Read | Permission::Write if example.files.contains_key(&touch.path) => true,
        Permission::Write => is_named(touch) && !is_removed(touch),
        _ => false,
    };
    let unlisted = trace.touches.iter().filter(counts).filter(|touch| !is_listed(touch));
    unlisted
        .map(|touch| format!("{}: {}\n    also {touch}", example.table, example.command))
        .collect()
}

#[test]
fn installed_programs_touch_nothing_that_their_examples_leave_out() {
    if !oracle::is_available(Dialect::Bash) {
        return;
    }
    let mut examples = examples::all();
    examples.retain(|example| {
        !needs_network(example)
            && !example.expected.contains("unresolved")
            && !oracle::lacks_a_program_for(&example.command, &[&example.program])
            && oracle::has_program(&example.program)
    });
    let wrong: Vec<_> = examples.par_iter().flat_map(unlisted).collect();
    assert!(!examples.is_empty());
    assert!(wrong.is_empty(), "{} of {}:\n{}", wrong.len(), examples.len(), wrong.join("\n"));
}
