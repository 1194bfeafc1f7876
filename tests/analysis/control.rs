use crate::common::Sample;

#[test]
fn directories() {
    let sample = Sample::new();
    sample.denies(&[
        "pushd vendor; pushd /tmp; popd; touch a",
        "pushd vendor; pushd ..; pushd; touch a",
        "pushd vendor; pushd /tmp; pushd +1; touch a",
        "cd third_party && touch a",
        "cd config/keys",
        "cd -P third_party/lib/../..; cat .env",
        "mkdir /tmp/gone; rm -r /tmp/gone; cd /tmp/gone; cat .env",
        "cd /tmp /usr; cat .env",
        #[cfg(unix)]
        "mkdir -p /proc/new && cd /proc/new; cat .env",
        "mkdir ../home/a ../home/b; touch ../f; mkdir -p ../f/new; cd ../f/new; cat .env",
        "cd /tmp > /nowhere/log; cat .env",
        "cd \"$(other)\" && cat .env",
        "shopt -s lastpipe; true | cd vendor; touch a",
        "cd src; while read x; do cd ..; done; cat workspace/.env",
        "set -e; cd /nowhere || true; cat .env",
        "cd a; cd b; cd c; cd d; cd e; cd f; cd g; cd h; cd i; cd j; cd k; cat config/current",
    ]);
    sample.allows(&[
        "cd /nowhere && cat .env",
        "cd /nowhere || exit; cat .env",
        "set -e; cd /nowhere; cat .env",
        "if cd /nowhere; then cat .env; fi",
        "cd \"$(other)\" && grep -r x .",
        "d=$(mktemp -d); cd $d; echo A=1 > .env",
        "pushd -n vendor; touch a",
        "true | cd vendor; touch a",
        "mkdir -p ../new && cd ../new; echo A=1 > .env",
    ]);
}

#[test]
fn a_loop_can_step_round_a_file() {
    let sample = Sample::new();
    sample.allows(&[
        r#"for f in .env README.md; do [ "$f" = .env ] && continue; cat "$f"; done"#,
        r#"for f in certs/*; do case $f in *.pem) ;; *) cat "$f";; esac; done"#,
        r#"for f in certs/*; do [[ $f == *.md ]] && cat "$f"; done"#,
        r#"for f in certs/*; do if [[ ! $f =~ \.pem$ ]]; then cat "$f"; fi; done"#,
        r#"while read f; do [ "$f" != .env ] && cat "$f"; done < lists/all.txt"#,
        r#"for f in README.md .env; do cat "$f"; break; done"#,
        r#"for f in *; do [ -f "$f" ] && rm -r "$f"; done"#,
    ]);
    sample.denies(&[
        r#"for f in .env .env.local; do [ "$f" = .env ] && continue; cat "$f"; done"#,
        r#"for f in certs/*; do case $f in *.md) ;; *) cat "$f";; esac; done"#,
        r#"for f in $(find certs -type f); do cat "$f"; break; done"#,
        "case a in a) :;& b) cat .env;; esac",
        "[ -f .env ] || cp .env.example .env",
    ]);
}

#[test]
fn loops_carry_values() {
    Sample::new().denies(&[
        "f=x; while other; do cat $f; f=.env; done",
        "f=; for c in . e n v; do f=$f$c; done; cat $f",
        "for f in a .env; do :; done; cat $f",
        "while other; do f=.env; break; done; cat $f",
        "for i in 1; do for j in 1; do f=.env; break 2; done; f=x; done; cat $f",
        "while read f; do last=$f; done < lists/all.txt; cat $last",
        r#"while read f; do all+=("$f"); done < <(find certs -type f); cat "${all[@]}""#,
        "for i in {1..5000} .env; do cat $i; done",
        "while :; do cat .env; done",
        "select f in .env; do cat $f; done",
    ]);
}

#[test]
fn functions_and_aliases() {
    let sample = Sample::new();
    sample.denies(&[
        "f=.env; g() { local f=x; }; g; cat $f",
        "f=x; g() { f=.env; }; g; cat $f",
        "g() { local f=.env; h; }; h() { cat $f; }; g",
        "g() { f=.env; return; f=x; }; g; cat $f",
        "f=.env; local f=x; cat $f",
        "other && cat() { :; }; cat .env",
        "cat() { :; }; command cat .env",
        "cat() { :; }; unset -f cat; cat .env",
        "cat() { :; }; sh -c 'cat .env'",
        "g() { cat .env; }; export -f g; bash -c g",
        "shopt -s expand_aliases\nalias echo=cat\necho .env",
        "alias cat=echo; cat .env",
        "hash -p /bin/cat echo; echo .env",
    ]);
    sample.allows(&[
        "f=x; g() { local f=.env; }; g; cat $f",
        "g() { cat .env; }",
        "cat() { :; }; cat .env",
        "alias ls='ls -l'; ls",
        r#"walk() { for f in "$1"/*; do [ -d "$f" ] && walk "$f"; done; }; walk src"#,
    ]);
}

#[test]
fn a_test_narrows_its_variable() {
    let sample = Sample::new();
    sample.allows(&[
        r#"[ -z "$d" ] || grep -r x $d"#,
        "if [[ -d $d ]]; then grep -r x $d; fi",
        "f=.env; other && f=a; case $f in a) cat $f;; esac",
    ]);
    sample
        .denies(&[r#"[ -n "$d" ] || grep -r x $d"#, "f=.env; other && f=a; [ $f = a ] || cat $f"]);
}

#[test]
fn a_link_made_in_a_branch_may_have_either_target() {
    let sample = Sample::new();
    sample.denies(&[
        "if other; then ln -s .env l; else ln -s README.md l; fi; cat l",
        "if other; then d=src; else d=vendor/lib; fi; ln -s $d l; rm l/util.js",
        "ln -s vendor/lib l; other && ln -sfn src l; rm l/util.js",
        "other && ln -sf app.yaml config/current; cat config/current",
    ]);
    sample.allows(&[
        "ln -s vendor/lib l; ln -sfn src l; rm l/app.js",
        "if other; then ln -s .env l; else cat l; fi",
    ]);
}

#[test]
fn writing_into_a_missing_directory_does_not_make_it() {
    Sample::new().denies(&["echo x > ../missing/a; cd ../missing; cat .env"]);
}
