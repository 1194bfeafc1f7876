use crate::common::Sample;

#[test]
fn files_and_backups() {
    let sample = Sample::new();
    sample.denies(&[
        "sed -n 1,80p .env",
        "sed -e p README.md .env",
        "sed -f .env README.md",
        "sed -i s/1/2/ vendor/lib/util.js",
        "sed -ni p vendor/lib/util.js",
        "sed -i '' s/1/2/ vendor/lib/util.js",
        "sed -i .bak s/1/2/ .env.example",
        "sed -i '' .env",
        "sed -e s/a/b/ -i .env",
        "sed --in-place='vendor/*' s/a/b/ README.md",
    ]);
    sample.allows(&[
        "sed -n 1,80p vendor/lib/util.js",
        "sed /.env/d README.md",
        "sed -i '' 's|secrets/api.key|KEY|' README.md",
        "sed -i .bak 's|x|secrets/api.key|' README.md",
        r#"sed -i '' "${LINE}s|x|/secrets/y|" README.md"#,
    ]);
}

#[test]
fn an_edited_script() {
    let sample = Sample::new();
    sample.denies(&[
        "echo 'cat xenv' > a.sh; sed -i s/x/./ a.sh; sh a.sh",
        r#"sed -i '1i open(".env")' src/main.py; python3 src/main.py"#,
    ]);
    sample.allows(&[r#"sed -i '1i print(".env")' src/main.py; python3 src/main.py"#]);
}

#[test]
fn commands_that_name_files() {
    let sample = Sample::new();
    sample.denies(&[
        "sed '1r .env' README.md",
        "sed -n '/x/{p;R .env\n}' README.md",
        "sed 's/[/]/x/w vendor/a' README.md",
        r"sed -n '\,a,I!W vendor/a' README.md",
        "sed '1e cat .env' README.md",
        "sed 's/.*/cat .env/e' README.md",
        "echo cat .env | sed e",
        "echo env | sed 's/.*/cat .&/e'",
        "echo 'r .env' | sed -f - README.md",
    ]);
    sample.allows(&[
        "sed '1a r .env' README.md",
        r"sed -e '1i\' -e 'w vendor/a' README.md",
        "sed 's/a/b;w vendor/;# r .env' README.md",
        "sed -n 'w /dev/stdout' README.md",
        "sed --sandbox 'r .env' README.md",
    ]);
}

#[test]
fn output() {
    let sample = Sample::new();
    sample.denies(&[
        r#"cat "$(echo xenv | sed s/x/./)""#,
        r#"cat "$(echo vne. | sed -E 's/(.)(.)(.)(.)/\4\3\2\1/')""#,
        r#"cat "$(echo .fow | sed y/fow/env/)""#,
        "cat $(sed -n 2p lists/all.txt)",
        "cat $(sed -n '1h;2{G;p}' lists/all.txt)",
        r"cat $(echo .ENV | sed 's/.*/\L&/')",
        "find . -type f | sed -n 1p | xargs cat",
    ]);
    sample.allows(&[
        "cat $(sed -n 1p lists/all.txt)",
        "cat $(sed 1q lists/all.txt)",
        "cat $(sed '$d' lists/all.txt)",
        "cat $(sed /env/,+1d lists/all.txt)",
        r#"cat "$(echo .env | sed 's/$/.example/')""#,
        r"find . -type f | sed -n '/\.py$/p' | xargs cat",
    ]);
}
