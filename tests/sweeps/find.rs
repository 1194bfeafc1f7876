use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use shellfence::{Dialect, Verdict};

use crate::common::Sample;

#[test]
fn actions_apply_to_what_the_expression_selects() {
    let sample = Sample::new();
    sample.denies(&[
        "find -iname '*.PEM' -exec cat {} +",
        "find . -name '*.md' -o -name '*.pem' -ok cat {} \\;",
        "find certs ! -name '*.md' -type f -execdir cat {} +",
        "find . -regex '.*/server\\.\\(pem\\|crt\\)' -exec cat {} +",
        "find . -regextype posix-extended -regex '.*(js|ts)' -delete",
        "find src -false , -fprint vendor/list",
        "find certs -type d -exec cat {}/server.pem \\;",
        "find certs -name '*.pem' -printf '%h/%f\\0' | xargs -0 cat",
        "find -L config -name api.key | xargs cat",
        "find config -type l -exec cat {} +",
        "find secrets",
    ]);
    sample.allows(&[
        "find . -name '*.pem' -o -name '*.md' -exec cat {} +",
        "find . -regex 'server.pem' -exec cat {} +",
        "find . -maxdepth 1 -name '*.pem' -exec cat {} +",
        "find . -mindepth 3 -name '*.pem' -exec cat {} +",
        "find config -type f -exec cat {} +",
        "find config -name api.key | xargs cat",
        "find . -name missing -exec cat .env \\;",
        "find . -name .env -exec cat {}",
        "find secrets -maxdepth 0",
    ]);
}

#[test]
fn pruning_holds_only_where_it_is_certain() {
    let sample = Sample::new();
    sample.allows(&["find . -path ./vendor -prune -o -name '*.js' -exec rm {} +"]);
    sample.denies(&[
        "find . -path vendor -prune -o -name '*.js' -exec rm {} +",
        "find . -path ./vendor -prune -o -name '*.js' -delete",
        "find . -name \"$(whoami)\" -prune -o -name '*.js' -exec rm {} +",
        "find . -exec test -e {}/skip \\; -prune -o -name '*.js' -exec rm {} +",
        "find certs -exec false \\; -o -exec cat {} +",
        "find certs -xattrname x -exec cat {} +",
    ]);
}

#[test]
fn metadata_is_read_from_the_files() {
    let sample = Sample::new();
    let key = sample.root.join("certs/server.pem");
    fs::set_permissions(&key, fs::Permissions::from_mode(0o640)).unwrap();
    let age = Duration::from_secs(10 * 24 * 3600 + 3600);
    File::open(&key).unwrap().set_modified(SystemTime::now() - age).unwrap();
    let reading = |test: &str| format!("find certs -name '*.pem' {test} -exec cat {{}} +");
    for (yes, no) in [
        ("-size 13c", "-size +13c"),
        ("-size 1M", "-size -1M"),
        ("-mtime 10", "-mtime +10"),
        ("-mtime -11", "-mtime -10"),
        ("-mmin +60", "-mmin -60"),
        ("-perm 640", "-perm 644"),
        ("-perm -u=rw,g=r", "-perm /o+r"),
        ("! -empty", "-empty"),
        ("! -newer README.md", "-newer README.md"),
        ("-newermt 2001-01-01", "-newermt '2 days ago'"),
        ("-links 1", "-executable"),
        ("-samefile certs/server.pem", "-samefile README.md"),
        ("-user \"$(whoami)\"", "-uid 4000000000"),
    ] {
        sample.denies(&[&reading(yes)]);
        sample.allows(&[&reading(no)]);
    }
}

#[test]
fn fd_selects_and_runs_like_find() {
    let sample = Sample::committed();
    sample.denies(&[
        "fd -e pem -x cat",
        "fd server certs -X cat {}",
        "fd -u -g .env | xargs cat",
        "fd '^.env$' -x cat {} \\; -HI",
        "fd README certs -x cat {//}/server.pem",
        "fd . secrets",
    ]);
    sample.allows(&[
        "fd -e md -x cat",
        "fd -H '^.env$' -x cat",
        "fd -t f -E '*.pem' -X cat",
        "fd Server -x cat",
        "fd -e pem -x echo {/.}",
    ]);
}

#[test]
fn one_denied_file_among_very_many_is_found() {
    let sample = Sample::new();
    for number in 0..6_000 {
        sample.write(format!("many/{number}.txt"), "");
    }
    let command = "find many -type f -exec sh -c 'wc -l \"$1\"' _ {} \\;";
    sample.allows(&[command]);
    sample.write("many/z/.env.txt", "").denies(&[command]);
}

#[test]
fn a_protected_file_past_the_cap_is_caught_behind_others_like_it() {
    let sample = Sample::new();
    for number in 0..5_100 {
        sample.write(format!("many/{number}.txt"), "");
    }
    for number in 0..40 {
        sample.write(format!("many/y{number}.pem"), "").write(format!("vendor/{number}.js"), "");
    }
    let find = r#"find many -type f -exec sh -c 'case $1 in */z*) cat "$1";; esac' _ {} \;"#;
    let powershell = "gci many | % { if ($_.Name -eq 'z.pem') { gc $_ } }";
    // The first loop uses up the allowance, so that the names are taken together.
    let script = "python3 -c 'import glob
names = glob.glob(\"many/*.txt\")
for a in names:
    for b in names: pass
for name in glob.glob(\"vendor/*.js\") + glob.glob(\"many/z*\") + names:
    print(open(name).read())'";
    sample.allows(&[find]);
    sample.write("many/z.pem", "");
    sample.denies(&[find]);
    sample.expect(Dialect::PowerShell, Verdict::Deny, &[powershell]);
    assert_ne!(sample.decide(script).verdict, Verdict::Allow);
}
