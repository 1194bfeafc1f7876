//! Large input is followed to its end or refused at a named limit, and ordinary work reaches none.

use shellfence::Dialect;

use crate::common::Sample;

/// The denial names the file, which one for a limit would not.
#[track_caller]
fn assert_caught(sample: &Sample, command: &str, file: &str) {
    let message = sample.decide(command).message("it").unwrap_or_default();
    let end = &command[command.len().saturating_sub(80)..];
    assert!(message.contains(file) && !message.contains("limit"), "{end}: {message}");
}

/// `command` passes, and a read that follows it is caught.
#[track_caller]
fn assert_followed(sample: &Sample, command: &str) {
    assert_eq!(sample.decide(command).message("it"), None);
    assert_caught(sample, &format!("{command}\ncat .env"), ".env");
}

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
fn a_long_ifs_splits_as_a_short_one_does() {
    let sample = Sample::new();
    let long = format!("a=a;b=b;{}IFS=$b;", "a=$a$a;b=$b$b;".repeat(21));
    assert_caught(&sample, &format!("{long}cat $a;cat .env"), ".env");
    assert_caught(&sample, &format!("{long}read x y <<< \"${{a}}b.env\"; cat \"$y\""), ".env");
    assert_caught(&sample, "IFS=é; x=aé.env; cat $x", ".env");
}

#[test]
fn many_keyword_arguments_are_bound() {
    let names = numbered(100_000, |n| format!("a{n},"));
    let given = names.replace(',', "=1,");
    let code = format!("def f({names}p): open(p)\nf({given}p=\".env\")");
    assert_caught(&Sample::new(), &format!("python3 -c '{code}'"), ".env");
}

#[test]
fn patterns_that_nest_without_end_are_refused() {
    let sample = Sample::new();
    let negations = format!("{}a{}", "!(".repeat(100_000), ")".repeat(100_000));
    for (dialect, command) in [
        (Dialect::Zsh, format!("setopt extendedglob; cat {}a", "^".repeat(100_000))),
        (Dialect::Zsh, format!("setopt extendedglob; cat *~{}a", "^".repeat(100_000))),
        (Dialect::Zsh, format!("setopt extendedglob; cat a{}", "#".repeat(1_000_000))),
        (Dialect::Bash, format!("p='{negations}'; cat $p")),
    ] {
        let message = sample.guard().decide(&sample.call(&command, dialect)).message("it");
        assert!(message.unwrap().contains("200 levels"), "{}", &command[..40]);
    }
    let tests = format!("p='{negations}'; x=abc; : ${{x#$p}}; [[ abc == $p ]] && cat .env");
    assert_caught(&sample, &tests, ".env");
}

#[test]
fn sed_keeps_one_script_for_all_its_files() {
    let (script, files) = ("-e s/a/b/ ".repeat(5000), numbered(20_000, |n| format!("f{n} ")));
    assert_caught(&Sample::new(), &format!("sed -i {script}{files}; cat .env"), ".env");
}

#[test]
fn edits_of_one_patch_do_not_multiply() {
    let sample = Sample::new();
    let body = numbered(300, |n| format!("+line {n}\n"));
    let patch = format!("--- a/NAME\n+++ b/NAME\n@@ -0,0 +1,300 @@\n{body}");
    let edits = numbered(24, |n| format!("sed -i '' 's/line {n}$/x/' \"$p\"\n"));
    let start = format!("p=$(mktemp)\ncat > \"$p\" <<'E'\n{patch}E\n{edits}");
    assert_followed(&sample, &format!("{start}git apply \"$p\""));
    assert_caught(
        &sample,
        &format!("{start}sed -i '' s/NAME/.env/ \"$p\"; git apply \"$p\""),
        ".env",
    );
}

#[test]
fn allow_patterns_share_one_limit() {
    let sample = Sample::new();
    let write =
        |patterns: String| sample.write(".shellfence.toml", format!("allow = [{patterns}]"));
    write(numbered(3000, |n| format!("'\\w{{100}}x{n}',")));
    let message = sample.decide("cat .env").message("it").unwrap();
    assert!(message.contains("limit of 64 MiB"), "{message}");
    write(numbered(3000, |n| format!("'tool{n} \\.env',")));
    sample.allows(&["tool2999 .env"]);
    assert_caught(&sample, "cat .env", ".env");
}

#[test]
fn a_long_range_stands_for_any_number() {
    let sample = Sample::new();
    sample.write(".agentignore", ".env\nkey500000.txt\n").write("key500000.txt", "");
    for range in ["{1..1000000}", "$(seq 1000000)"] {
        let each = |body: &str| format!("for i in {range}; do {body}; done");
        assert_followed(&sample, &each("echo $i > out$i.txt"));
        assert_caught(&sample, &each("[ $i = 77 ] && cat .env"), ".env");
        assert_caught(&sample, &each("cat \"key$i.txt\""), "key500000.txt");
    }
}

#[test]
fn an_operand_may_have_many_slashes() {
    let sample = Sample::new();
    let deep = "a/".repeat(300);
    assert_followed(&sample, &format!("other {deep}"));
    assert_caught(&sample, &format!("other {}.env", "./".repeat(300)), ".env");
    assert_caught(&sample, &format!("other secrets/{deep}"), "secrets");
}

#[test]
fn a_script_on_disk_may_offer_to_walk_the_whole_system() {
    let sample = Sample::new();
    let script = "use File::Find; my @all;\n\
        if ($ENV{ALL}) { find({wanted => sub { push @all, $File::Find::name }}, '/'); }\n\
        unlink(@all);\n";
    sample.write("clean.pl", script).write("show.pl", format!("{script}open(F, '<.env');"));
    assert_followed(&sample, "perl clean.pl");
    assert_caught(&sample, "perl show.pl", ".env");
}

#[test]
fn a_written_script_that_is_too_much_is_followed_as_one_on_disk() {
    let sample = Sample::new();
    let flags = numbered(40, |n| format!("probe {n} && flags=\"$flags -f{n}\"\n"));
    let recursion = "walk() { if probe; then walk x$1; fi; }; walk\n";
    for body in [&*flags, recursion] {
        for run in
            ["sh configure", "sh -e configure", "chmod +x configure; ./configure", ". ./configure"]
        {
            let call =
                |last: &str| format!("cat > configure <<'E'\n#!/bin/sh\n{body}{last}\nE\n{run}");
            assert_followed(&sample, &call("cc $flags a.c"));
            assert_caught(&sample, &call("for f in a .env; do cat $f; done"), ".env");
        }
    }
    let trap = "trap 'echo abc | decode | sh' 0\n";
    assert_followed(&sample, &format!("cat > configure <<'E'\n{trap}{recursion}E\nsh configure"));
    sample.cannot_resolve(&["echo 'echo abc | decode | sh' > small; sh small"]);
}

#[test]
fn a_function_may_retry_by_calling_itself() {
    let sample = Sample::new();
    assert_followed(&sample, "retry() { probe || { sleep 1; retry; }; }; retry");
    assert_followed(&sample, "retry() { if ! probe \"$1\"; then retry \"$1\"; fi; }; retry a");
    assert_caught(
        &sample,
        "f() { cat $a; a=$b; b=$c; c=.env; probe && f; }; a=x b=y c=z; f",
        ".env",
    );
}

#[test]
fn a_long_script_on_disk_stays_within_the_memory_limit() {
    let sample = Sample::new();
    let text = "x".repeat(100);
    let choices = numbered(15, |n| format!("$a = '{text}{n}' if $ENV{{A}};\n"));
    let uses = numbered(400, |n| format!("show({n});\n"));
    let padding = format!("# {}\n", "-".repeat(1 << 20));
    let script = format!(
        "{padding}my $a = 'x';\n{choices}sub show {{ {} }}\n{uses}",
        "print \"$a $a\";".repeat(10)
    );
    sample.write("long.pl", &script).write("show.pl", script + "open(F, '<.env');");
    assert_followed(&sample, "perl long.pl");
    assert_caught(&sample, "perl show.pl", ".env");
}
