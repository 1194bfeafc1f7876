//! When git is asked, and that asking is harmless.

#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use shellfence::{Dialect, Verdict};

use crate::common::{Sample, write_program};
use crate::{repository, with_branch};

fn write_script(file: &Path, body: &str) {
    write_program(file, format!("#!/bin/sh\n{body}\n"));
}

/// Every file below `directory`, with the time of its last change.
fn snapshot(directory: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let entries = ignore::WalkBuilder::new(directory).standard_filters(false).build().flatten();
    entries
        .map(|entry| (entry.path().to_owned(), entry.metadata().unwrap().modified().unwrap()))
        .collect()
}

/// Gives a repository an extension that only git knows, so that every question starts git.
fn left_to_git(sample: Sample) -> Sample {
    sample.git(&["config", "extensions.noop", "true"]);
    sample
}

/// The exit code of `shellfence check`, when `git` is a script with this body.
fn check_with_git(sample: &Sample, body: &str, command: &str) -> i32 {
    let directory = sample.home.join("bin");
    write_script(&directory.join("git"), body);
    let mut check = Command::new(env!("CARGO_BIN_EXE_shellfence"));
    check.args(["check", command]).current_dir(&sample.root).env("HOME", &sample.home);
    check.env("PATH", directory).output().unwrap().status.code().unwrap()
}

#[test]
fn git_is_asked_only_when_it_matters() {
    let sample = repository();
    let (log, git) = (sample.home.join("log"), which::which("git").unwrap());
    let body = format!("echo >> '{}'; exec '{}' \"$@\"", log.display(), git.display());
    let count = |command: &str| {
        fs::write(&log, "").unwrap();
        assert_eq!(check_with_git(&sample, &body, command), 0, "{command}");
        fs::read(&log).unwrap().len()
    };
    let show = format!("git show {}", sample.git(&["rev-parse", "HEAD"]));
    for command in [
        "git status",
        "git log --oneline | head",
        "git add README.md gone.txt",
        "git diff -- README.md",
        "git diff HEAD~1 README.md",
        "git show --stat",
        "git show HEAD:README.md",
        "git commit -m x",
        "git checkout -b x",
        "git push",
        "git fetch origin",
        "git diff --name-only",
        "git ls-files | wc -l",
        "cd \"$(git rev-parse --show-toplevel)\"",
        "git rm --cached README.md",
        "git commit --amend; git stash show; git unknown",
        "git diff | head",
        "git diff HEAD; git diff --cached; git diff HEAD~1 -- '*.js' ':!docs'",
        "git diff main~1...main; git diff missing..main",
        "git commit -am x",
        &show,
        "git show --stat 1234abc",
        "git log -p -1",
        "git log -p | head -4",
        "git grep x src",
        "git checkout HEAD~1",
        "git checkout main && git merge main~1; git switch missing",
        "git stash && git reset --hard",
        "git stash pop",
    ] {
        assert_eq!(count(command), 0, "{command}");
    }
    for command in ["git add -A", "git clean -fd", "git stash -u", "git log -p HEAD~1..HEAD"] {
        assert_eq!(count(command), 1, "{command}");
    }
}

#[test]
fn a_failure_of_git_does_not_pass() {
    let sample = left_to_git(repository());
    assert_eq!(
        check_with_git(&sample, "echo 'fatal: index file corrupt' >&2; exit 128", "git diff"),
        3
    );
    assert_eq!(check_with_git(&sample, "kill -9 $$", "git log -p -1"), 3);
    assert_eq!(check_with_git(&sample, "exit 128", "git ls-files src | xargs cat"), 3);
    assert_eq!(
        check_with_git(&sample, "echo \"fatal: bad revision 'x'\" >&2; exit 128", "git show x"),
        0
    );
}

#[test]
fn a_failure_is_not_an_empty_answer() {
    let sample = left_to_git(repository());
    assert_eq!(check_with_git(&sample, "exit 1", "git diff"), 3);
    for command in ["git show $(git rev-list -1 HEAD)", "git diff $(git merge-base HEAD HEAD~1)"] {
        assert_eq!(check_with_git(&sample, "exit 128", command), 3, "{command}");
    }
}

#[test]
fn an_option_that_an_old_git_lacks_hides_nothing() {
    let sample = left_to_git(with_branch("certs/server.pem", "TOKEN=hidden, and changed\n"));
    let refusal = "echo 'usage: git diff-tree [--stdin] [-m]' >&2; exit 129";
    let git = which::which("git").unwrap();
    let old = format!("case \"$*\" in *--merge-base*) {refusal};; esac; exec {git:?} \"$@\"");
    assert_eq!(check_with_git(&sample, &old, "git diff main...other"), 1);
    assert_eq!(check_with_git(&sample, &old, "git diff other...main"), 0);
    assert_eq!(check_with_git(&sample, refusal, "git diff main other"), 3);
}

#[test]
fn doctor_names_a_git_that_is_too_old() {
    let sample = repository();
    let directory = sample.home.join("bin");
    for (version, is_old) in [("2.25.1", true), ("2.30.0", false), ("3.0.1.windows.1", false)] {
        write_script(&directory.join("git"), &format!("echo git version {version}"));
        let mut doctor = Command::new(env!("CARGO_BIN_EXE_shellfence"));
        doctor.arg("doctor").current_dir(&sample.root).env_clear();
        let output = doctor.env("HOME", &sample.home).env("PATH", &directory).output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert_eq!(report.contains("is too old"), is_old, "{report}");
    }
}

#[test]
fn a_git_that_closes_its_output_and_sleeps_is_ended() {
    let sample = left_to_git(repository());
    let (pid, sleep) = (sample.home.join("pid"), which::which("sleep").unwrap());
    let body = format!("echo $$ > {pid:?}; exec {sleep:?} 600 >&- 2>&-");
    assert_ne!(check_with_git(&sample, &body, "git diff"), 0);
    let probe = format!("kill -0 {} 2>&-", fs::read_to_string(pid).unwrap().trim());
    assert!(!Command::new("sh").args(["-c", &probe]).status().unwrap().success());
}

#[test]
fn a_git_that_hangs_is_given_up_on() {
    let sample = repository();
    let pipe = sample.home.join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    sample.git(&["config", "core.excludesFile", pipe.to_str().unwrap()]);
    let guard = sample.guard().with_time_limit(Duration::from_millis(600));
    let decision = guard.decide(&sample.call("git add -A", Dialect::Bash));
    assert_ne!(decision.verdict, Verdict::Allow);
    assert!(decision.message("it").unwrap().contains("takes "));
}

#[test]
fn no_configuration_makes_asking_run_or_write_anything() {
    let sample = || with_branch("src/app.js", "2\n");
    springs_no_trap(&sample());
    springs_no_trap(&left_to_git(sample()));
}

fn springs_no_trap(sample: &Sample) {
    let (trap, sprung) = (sample.home.join("trap"), sample.home.join("sprung"));
    let body = format!("echo \"$0 $*\" >> '{}'", sprung.display());
    write_script(&trap, &body);
    let trap = trap.to_str().unwrap();
    // A signed commit, so that there is a signature to check.
    let commit = sample.git(&["cat-file", "commit", "HEAD"]);
    let signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----\n\n";
    sample.write("../commit", commit.replacen("\n\n", signature, 1));
    let signed = sample.git(&["hash-object", "-w", "-t", "commit", "../commit"]);
    sample.git(&["update-ref", "HEAD", signed.trim()]);
    // An index older than its files makes git open them all to see if they have changed.
    let index = fs::File::options().write(true).open(sample.root.join(".git/index")).unwrap();
    index.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1)).unwrap();
    sample
        .write("src/main.py", "changed\n")
        .write(".git/info/attributes", "* filter=t diff=t merge=t\n");
    for hook in
        ["post-index-change", "reference-transaction", "post-checkout", "fsmonitor-watchman"]
    {
        write_script(&sample.root.join(".git/hooks").join(hook), &body);
    }
    let programs = [
        "core.fsmonitor",
        "core.pager",
        "pager.log",
        "core.sshCommand",
        "core.askPass",
        "core.alternateRefsCommand",
        "credential.helper",
        "filter.t.clean",
        "filter.t.smudge",
        "diff.t.textconv",
        "diff.t.command",
        "diff.external",
        "merge.t.driver",
        "gpg.program",
        "remote.origin.uploadpack",
    ];
    let others = [
        ("log.showSignature", "true"),
        ("format.pretty", "%G?"),
        ("log.diffMerges", "remerge"),
        ("protocol.allow", "always"),
        ("remote.origin.url", "."),
        ("remote.origin.promisor", "true"),
        ("core.untrackedCache", "true"),
    ];
    for (key, value) in programs.map(|key| (key, trap)).into_iter().chain(others) {
        sample.git(&["config", key, value]);
    }
    sample.write(
        "../home/.gitconfig",
        format!("[trace2]\nnormalTarget = {0}\neventTarget = {0}\n", sprung.display()),
    );

    let scratch = sample.home.parent().unwrap();
    let before = snapshot(scratch);
    let missing = "1234567890123456789012345678901234567890";
    sample.allows(&[
        "git diff; git diff HEAD; git diff main...other; git status -vv",
        "git add -A; git commit -av; git stash -u; git clean -fd; git reset --hard other",
        "git log -p -m -1 --show-signature --format=%G? --textconv --ext-diff; git show --remerge-diff; git log -p -S x -- src",
        "git grep --textconv -l ready src | xargs cat; cat $(git status --porcelain) $(git ls-files -m)",
        "git checkout other; git switch missing; git unknown; git show $(git rev-list -1 --alternate-refs HEAD)",
        &format!("GIT_TRACE={0} GIT_EXEC_PATH=. PATH=. git -c core.fsmonitor={trap} diff", sprung.display()),
        &format!("git log -p -1 --end-of-options; git archive -- --output={0}; git show --stdin <<< --output={0}", sprung.display()),
    ]);
    sample.cannot_resolve(&[&format!("git show {missing}"), &format!("git cat-file -p {missing}")]);
    assert_eq!(fs::read_to_string(&sprung).unwrap_or_default(), "");
    assert_eq!(snapshot(scratch), before);

    fs::remove_file(sample.home.join(".gitconfig")).unwrap();
    sample.git(&["diff-files"]);
    assert!(sprung.exists(), "the trap must work on an ordinary git");
}

#[test]
fn a_long_history_is_gone_through_once() {
    let sample = repository();
    let mut import = Command::new("git")
        .args(["fast-import", "--quiet"])
        .current_dir(&sample.root)
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let commit = |n: u32| {
        format!(
            "commit refs/heads/long\ncommitter A <a@example.com> {n} +0000\ndata 0\nM 644 inline d{}/f{}\ndata 5\n{n:05}\n",
            n % 20,
            n % 300
        )
    };
    let commits: String = (1..=5000).map(commit).collect();
    import.stdin.take().unwrap().write_all(commits.as_bytes()).unwrap();
    assert!(import.wait().unwrap().success());
    sample.allows(&["git log -p long"]);
    sample.denies(&["git log -p long main"]);
}

#[test]
fn an_ignore_file_that_may_not_be_read_counts_as_empty() {
    let sample = repository();
    sample.write("docs/.gitignore", "*.pem\n");
    sample.git(&["add", "docs/.gitignore"]);
    sample.git(&["commit", "-qm", "Ignore keys"]);
    sample.write("docs/a.pem", "").write(".agentignore", "*.pem -r\n");
    let command = "echo b >> .gitignore; git add docs";
    sample.allows(&[command]);
    sample.write(".agentignore", "*.pem -r\ndocs/.gitignore -r\n");
    sample.denies(&[command]);
}
