use crate::common::Sample;

#[test]
fn text_tools_are_evaluated() {
    let sample = Sample::new();
    sample.denies(&[
        "cat $(echo vne. | rev)",
        r"cat $(printf '\056env')",
        r"cat $(echo -e '\0056env')",
        "cat $(printf .e; printf nv)",
        "cat $(printf .e; other && printf x; printf nv)",
        "cat $(echo 2e656e76 | xxd -r -p)",
        "cat $(echo .rai | tr a-z n-za-m)",
        "cat $(echo x:.env | cut -d: -f2)",
        "cat $(echo x.env | cut -c2-)",
        "cat $(readlink config/current | cut -c4-)",
        "cat $(realpath config/current)",
        "cat $(tail -1 lists/all.txt)",
        "cat $(< lists/all.txt)",
        "cat $(sort lists/all.txt | head -1)",
        "cat $(echo .env | tee /dev/null)",
        "export F=.env; cat $(printenv F)",
        "wc -l lists/all.txt | cat; cat $(cat <<< .env)",
    ]);
    sample.allows(&[
        "cat $(head -1 lists/all.txt)",
        "cat $(echo x:.env | cut -d: -f1)",
        "cat $(echo .env > /dev/null; echo README.md)",
        "cat $(echo .env >&2)",
        "touch out$(echo .env | wc -c)",
    ]);
}

#[test]
fn xargs_and_parallel() {
    let sample = Sample::new();
    sample.denies(&[
        "echo \"'.env'\" | xargs cat",
        "printf a,.env | xargs -d, cat",
        "xargs -a lists/all.txt cat",
        "echo README.md vendor/a | xargs -n2 cp",
        "echo a .env | xargs -n1 sh -c 'cat $0'",
        "echo cat .env | xargs env",
        "echo .env | xargs | xargs cat",
        "true | xargs cat .env",
        "find . -name '*.nothing' | xargs grep -r TOKEN",
        "parallel cat ::: a .env",
        "parallel cat :::: lists/all.txt",
        "parallel 'cat {1}{2}' ::: .e ::: nv",
        "parallel ::: 'cat .env'",
        "echo .env.example | parallel cat {.}",
    ]);
    sample.allows(&[
        "echo vendor/lib/util.js a | xargs -n2 cp",
        "printf '' | xargs -r cat .env",
        "find . -name '*.nothing' | xargs -r grep -r TOKEN",
        "find . -name '*.nothing' | xargs -I{} cat .env",
        "parallel echo ::: .env",
    ]);
}

#[test]
fn descriptors_and_process_substitution() {
    let sample = Sample::new();
    sample.denies(&[
        "xargs cat < <(echo .env)",
        "source <(echo cat .env)",
        "echo .env > >(xargs cat)",
        "echo .env | tee >(xargs cat)",
        "exec 3< vendor/lib/util.js; echo x > /dev/fd/3",
        "exec 3> run.sh; echo cat .env >&3; sh run.sh",
        "echo cat .env | bash /dev/stdin",
        "echo .env | { read f; cat $f; }",
        "{ echo .env >&2; } 2>&1 | xargs cat",
        r#"{ cat "$(echo note >&2; echo .env)"; } 2>&1"#,
    ]);
    sample.allows(&[
        "diff <(echo .env) <(echo secrets)",
        "echo .env > >(cat)",
        "cat /dev/stdin < README.md",
    ]);
}

#[test]
fn a_coprocess_is_read_through_its_descriptor() {
    let sample = Sample::new();
    sample.denies(&[
        "coproc { echo .env; }; read f <&${COPROC[0]}; cat $f",
        "coproc names { echo .env; }; read -u \"${names[0]}\" f; cat $f",
    ]);
    let in_zsh = ["coproc echo .env; read -p f; cat $f", "coproc echo .env; read f <&p; cat $f"];
    sample.expect(shellfence::Dialect::Zsh, shellfence::Verdict::Deny, &in_zsh);
    sample.cannot_resolve(&["coproc bash; echo 'cat .env' >&${COPROC[1]}"]);
    sample.allows(&[
        "coproc { echo README.md; }; read f <&${COPROC[0]}; cat $f",
        "coproc bc; echo 1+1 >&${COPROC[1]}; read sum <&${COPROC[0]}; echo $sum",
    ]);
}
