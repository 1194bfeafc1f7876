//! `git log -p | head` is judged by the commits that it gets to.

use shellfence::Verdict;

use crate::common::Sample;

/// A change to the protected file, and then `count` commits that print as little as can be.
fn behind(count: usize) -> Sample {
    let sample = crate::with_change("certs/server.pem");
    sample.git(&["commit", "-qam", "Rotate"]);
    for _ in 0..count {
        sample.git(&["commit", "-q", "--allow-empty", "--allow-empty-message", "-m", ""]);
    }
    sample
}

#[test]
fn no_line_of_a_protected_file_is_among_those_that_pass() {
    let sample = behind(3);
    for options in [
        "-p",
        "-p --oneline",
        "-p --format=%h",
        "-p --format=format:%N",
        "-p --pretty=short",
        "-p --format=",
        "-p --pretty=format:",
        "-p --skip=2",
        "-p -9 --stat",
        "-p --reverse",
        "-p -Shidden",
        "-p --diff-filter=M",
        "-p -- certs",
        "-p -z --oneline",
    ] {
        let printed = sample.git(&Vec::from_iter(["log"].into_iter().chain(options.split(' '))));
        let first = printed.lines().position(|line| line.contains("server.pem")).unwrap();
        let command = format!("git log {options} | head -{}", first + 1);
        assert_eq!(sample.decide(&command).verdict, Verdict::Deny, "{command}");
    }
    sample.allows(&[
        "git log -p | head",
        "git log -p | head -12 | tail -3",
        "git --no-pager log -p --stat --all 2>&1 | head -n 12",
        "git log -p --oneline 2>/dev/null | head --lines=3",
        "git log -p -3 | head -n500",
    ]);
    sample.git(&["config", "format.pretty", "oneline"]);
    sample.allows(&["git log -p | head -3"]);
    sample.denies(&["git log -p | head -4"]);
    sample.git(&["config", "pretty.none", "tformat:"]);
    sample.denies(&["git log -p --pretty=none | head -1"]);
    sample.git(&["config", "format.pretty", "none"]);
    sample.denies(&["git log -p | head -1"]);
}

#[test]
fn only_a_plain_head_right_after_git_cuts_it_short() {
    behind(3).denies(&[
        "git log -p | head -n -1",
        "git log -p | head -1 -n 500",
        "git log -p | head -c 5000",
        "git log -p | head -z",
        "git log -p | head -1k",
        "git log -p | head -n $(nproc)",
        "git log -p | head -1 - -",
        "git log -p | head -1 < <(cat >&2)",
        "git log -p | { head -1; cat; }",
        "git log -p | grep TOKEN | head -1",
        "git log -p | tee out | head -1",
        "git log -p >out | head -1",
        "git log -p >&2 | head -1",
        "git log -p --output=out | head -1",
        "git log -p -n -1 | head -20",
        "git log --oneline $(git log -p >&2) | head -1",
        "head() { cat; }; git log -p | head -1",
        "alias head=cat\ngit log -p | head",
        "git() { command git \"$@\" >&2; }; git log -p | head -1",
        "printf '#!/bin/sh\\ncat' > head; chmod +x head; PATH=.:$PATH; git log -p | head -1",
        "sh -c 'git log -p >&2' | head -1",
        "pwsh -c 'git log -p > out' | head -1",
        "git bisect run git log -p | head -1",
        "git reset --soft HEAD~2 && git log -p | head -12",
        "git -c log.follow=true log -p certs/server.pem | head -1",
        "git whatchanged -p | head -4",
        "git log -p | head -1; git log -p",
    ]);
}
