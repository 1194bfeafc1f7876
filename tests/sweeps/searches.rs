use crate::common::Sample;

#[test]
fn grep_reads_what_its_filters_leave() {
    let sample = Sample::new();
    sample.denies(&[
        "grep -r x .",
        "grep -r x",
        "echo | grep -r x",
        "rgrep x certs",
        "grep -d recurse x certs",
        "grep -r x private",
        "grep -R x config",
        "grep -r x config/keys/",
        "grep -r --exclude='*.pem' --include='s*' x certs",
        "grep -r --exclude='*.md' --include='*.py' x certs",
        "grep -r --exclude-dir=services/api x services",
        "grep -r --exclude-dir=certs x certs/",
        "grep -r --exclude=\"$(date)\" x certs",
        "grep -r --include=\"$(whoami).pem\" x certs",
        "grep -e x .env",
    ]);
    sample.allows(&[
        "grep x certs",
        "grep -r x config src",
        "grep -r --include='*.py' x .",
        "grep -r --include='s*' --exclude='*.pem' x certs",
        "grep -r --exclude-dir=api/ x services",
        "grep -r --include=\"$(whoami).py\" x certs",
        "grep --include='*.py' x .env",
        "grep -5 .env README.md",
        "grep -r x ''",
    ]);
}

#[test]
fn only_a_named_directory_needs_scan() {
    let sample = Sample::new();
    sample.denies(&["grep -r x coverage", "rg --files coverage", "cd coverage; ls", "du secrets"]);
    sample.allows(&["grep -r x cov*", "grep -r --include='*.info' x .", "ls -R", "ls -d secrets"]);
}

#[test]
fn ripgrep_skips_hidden_and_ignored_files() {
    let sample = Sample::committed();
    sample.denies(&[
        "rg x",
        "rg x < /dev/null",
        "rg -uu x services",
        "rg -u -g '!*.pem' x",
        "rg -g .env x services",
        "rg -L x config",
        "rg x private",
        "rg --type-add 'key:*.pem' -t key x",
        "echo x | rg -f - -g '!*.md'",
        "rg --pre rm x vendor",
    ]);
    sample.allows(&[
        "rg -g '!*.pem' x",
        "rg -g '!certs/**' x @ROOT@",
        "rg --iglob '!*.PEM' --hidden x",
        "rg --hidden x services",
        "rg -u x services",
        "rg -g '*.{js,py}' x",
        "rg -t py x",
        "rg --max-depth 1 x",
        "rg --files -uu",
        "echo | rg x",
        "rg '--old|--new' src",
    ]);
}

#[test]
fn gitignore_counts_only_in_a_repository() {
    let sample = Sample::new();
    sample.denies(&["rg -g '!*.pem' x", "rg --hidden x services"]);
    sample.allows(&["rg --no-require-git -g '!*.pem' x"]);
    sample.write(".ignore", "\u{feff}secrets/\r\nprivate\r\n*.pem\r\n").allows(&["rg x"]);
    sample.write("certs/.rgignore", "!server.pem\n").denies(&["rg x"]);
}

#[test]
fn ignore_files_are_taken_as_the_call_leaves_them() {
    let sample = Sample::committed();
    sample.denies(&[
        "echo '!.env' > .ignore; rg x services",
        "echo '!.env' >> .gitignore; rg x services",
        "rm .gitignore; rg --hidden x services",
        "RIPGREP_CONFIG_PATH=.env rg x src",
        "echo -uu > /tmp/rgrc; RIPGREP_CONFIG_PATH=/tmp/rgrc rg x services",
    ]);
    sample.allows(&["echo dist >> .gitignore; rg --hidden x services"]);
}

#[test]
fn ag_and_ack_have_their_own_defaults() {
    let sample = Sample::new();
    sample.denies(&[
        "ag x",
        "ag -C 2 x",
        "ag -a --ignore '*.pem' x certs",
        "ag -U --ignore '*.pem' x",
        "ag --hidden x services",
        "ack x services",
    ]);
    sample.allows(&[
        "ag --ignore '*.pem' x",
        "ag x services",
        "ag --python x",
        "ag -G 'js$' x",
        "ack -f",
    ]);
}

#[test]
fn diff_reads_the_files_that_both_sides_have() {
    let sample = Sample::new();
    sample.write("old/README.md", "").write("older/server.pem", "");
    sample.denies(&[
        "diff certs older",
        "diff -rN certs old",
        "diff -r services later",
        "diff .env src",
    ]);
    sample.allows(&["diff -r certs old", "diff -r -x '*.pem' certs older", "diff -N services src"]);
}

#[test]
fn searches_print_what_really_matches() {
    let sample = Sample::new();
    sample.denies(&[
        "grep -rl exports src vendor | xargs sed -i s/a/b/",
        "grep -rL ready src vendor | xargs rm",
        "rg -l0 -w exports vendor | xargs -0 rm",
        "grep -rn exports vendor | cut -d: -f1 | xargs rm",
        "rg --files certs | xargs cat",
        "grep env lists/all.txt | xargs cat",
        "ls -A | grep -x '\\.env' | xargs cat",
        "cat $(echo 'see .env now' | grep -o '\\.[a-z]*')",
        "ls certs | grep \"$(whoami)\" | sed 's|^|certs/|' | xargs cat",
    ]);
    sample.allows(&[
        "grep -rl ready src vendor | xargs sed -i s/a/b/",
        "grep -rL exports src vendor | xargs rm",
        "rg -lw export vendor | xargs -r rm",
        "grep -v env lists/all.txt | xargs cat",
        "grep -m1 . lists/all.txt | xargs cat",
        "ls -A | grep -iE 'readme|EXAMPLE$' | xargs cat",
    ]);
}

#[test]
fn listings_print_names_as_the_programs_do() {
    let sample = Sample::new();
    sample.denies(&[
        "ls -a | xargs cat",
        "cd certs; ls | xargs cat",
        "ls certs/* | xargs cat",
        "du -a certs | cut -f2 | xargs cat",
        "tree -fi certs | xargs cat",
    ]);
    sample.allows(&[
        "ls | xargs cat",
        "ls -A -I '.env*' | xargs cat",
        "du certs | cut -f2 | xargs cat",
    ]);
}

#[test]
fn an_ignore_file_that_is_denied_is_not_looked_at() {
    let sample = Sample::new();
    sample.write("certs/.ignore", "*.pem\n");
    sample.allows(&["rg x certs", "fd -t f . certs -X cat"]);
    sample.write(".agentignore", "*.pem\n.ignore\n");
    sample.denies(&[
        "rg x certs",
        "fd -t f . certs -X cat",
        "rg --ignore-file certs/.ignore x src",
    ]);
}
