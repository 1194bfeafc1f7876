use shellfence::{Dialect, Verdict};

use crate::common::Sample;

#[test]
fn child_shells_see_only_exports() {
    let sample = Sample::new();
    sample.denies(&[
        "set -a; f=.env; sh -c 'cat $f'",
        "env f=.env sh -c 'sh -c \"cat \\$f\"'",
        "x=a; sh -c 'cat .e${x}nv'",
        "bash -O dotglob -c 'cat *'",
        "bash -c 'cat \"$@\"' _ a .env",
        "env -S 'cat .env'",
    ]);
    sample.allows(&[
        "f=.env; sh -c 'cat $f'",
        "export x=a; sh -c 'cat .e${x}nv'",
        "shopt -s dotglob; bash -c 'cat *'",
    ]);
}

#[test]
fn traps_see_the_final_state() {
    let sample = Sample::new();
    sample.denies(&["trap 'cat $f' EXIT; f=.env", "trap 'touch a' EXIT; cd vendor; exit 1"]);
    sample.allows(&[r#"trap 'rm -rf "$t"/*' EXIT; t=$(mktemp -d)"#, "trap - EXIT"]);
}

#[test]
fn scripts_written_in_the_call() {
    let sample = Sample::new();
    sample.denies(&[
        "echo cd vendor > s; echo touch a >> s; sh s",
        "echo cat .env | tee s; . ./s",
        "echo cat .env > s; cp s t; sh t",
        "echo cat .env > s; cat s > t; echo ls > s; sh t",
        "echo cat .env > s; other && echo ls > s; sh s",
        "t=$(mktemp); echo cat .env > $t; sh $t",
        "t=$(other); echo cat .env > \"$t\"; sh \"$t\"",
        "mkdir bin; echo cat .env > bin/ls; chmod +x bin/ls; PATH=bin:$PATH ls",
        "printf '#!/usr/bin/env bash\\ncat $1' > s; ./s .e''nv",
        "ln -s /bin/cat echo; ./echo .env",
    ]);
    sample.allows(&["echo cat .env > s; echo ls > s; sh s", "echo cat .env > s; sh -n s"]);
}

#[test]
fn on_disk_only_definite_accesses_count() {
    let sample = Sample::new();
    sample.write("guess.sh", "cat \"$dir/.env\"\neval \"$(echo abc | decode)\"\n");
    sample.write("tasks.sh", "#!/bin/sh\ncase $1 in deploy) . ./.env;; *) echo ok;; esac\n");
    sample.write(
        "beside.sh",
        "here=$(cd \"$(dirname \"${BASH_SOURCE[0]}\")\" && pwd)\ncat \"$here/.env\"\n",
    );
    sample.write("cycle.sh", ". ./cycle.sh\nf() { f; }\nf\n");
    sample.write("lib.sh", "show() { cat \"$1\"; }\nFILE=.env\n");
    sample.allows(&[
        "sh guess.sh",
        "./guess.sh",
        "sh < guess.sh",
        "./tasks.sh test",
        "sh cycle.sh",
    ]);
    sample.denies(&[
        "./tasks.sh deploy",
        "bash beside.sh",
        ". ./lib.sh; cat $FILE",
        ". ./lib.sh; cat \"$dir/.env\"",
        "sh scripts/untrusted/run.sh",
        "PATH=scripts/untrusted:$PATH run.sh",
    ]);
}

#[test]
fn an_interactive_shell_matters_only_where_input_is_unhooked() {
    let sample = Sample::new();
    let verdict = |command: &str, unhooked_input| {
        let call = shellfence::ToolCall { unhooked_input, ..sample.call(command, Dialect::Bash) };
        sample.guard().decide(&call).verdict
    };
    assert_eq!(verdict("bash", true), Verdict::Unresolved);
    assert_eq!(verdict("bash", false), Verdict::Allow);
    assert_eq!(verdict("echo ls | bash", true), Verdict::Allow);
    assert_eq!(verdict("bash < /dev/null", true), Verdict::Allow);
}

#[test]
fn a_guard_file_gets_no_second_name() {
    let sample = Sample::empty();
    sample.write(".clineignore", ".env\n").write("notes", "");
    sample.denies(&["ln .clineignore other"]);
    sample.allows(&["ln notes other", "cp .clineignore other"]);
}

#[test]
fn code_that_the_shell_runs_by_itself() {
    Sample::new().denies(&[
        "PS4='$(cat .env)'; set -x; true",
        "PROMPT_COMMAND='cat .env' bash -i",
        "ENV=.env sh -i",
        "echo 'cat .env' > ~/.bash_profile; bash -lc true",
        "env 'BASH_FUNC_ls%%=() { cat .env; }' bash -c ls",
        "compgen -C 'cat .env' x",
        "cat $(compgen -G '.e*')",
        "command_not_found_handle() { cat .env; }; nothing",
    ]);
}

#[test]
fn a_program_found_by_name_is_that_program() {
    Sample::new().denies(&[
        "$SHELL -c 'cat .env'",
        "$0 -c 'cat .env'",
        "$(which rm) vendor/lib/util.js",
        "$(command -v bash) -c 'cat .env'",
    ]);
}
